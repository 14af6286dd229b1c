# Declares the state of the Markdown writer, and writes line breaks and the prefixes of lists and quotes.
#
# Breaks are not written at once. `ask_break` keeps the strongest that was asked for, and `write_break` writes it when
# visible text comes, so empty elements leave no blank lines. Each open list item or quote is an `Indent`. Its marker
# ("- ", "1. " or "> ") starts its first line, and its later lines are indented to match.

cdef enum:
    DEEPEST_MARKDOWN = 8  # nested lists and quotes; Markdown parsers stop at some such depth


cdef enum Break:  # what must come before the next visible text; a hard break is a new line within a block
    NO_BREAK, SPACE_BREAK, HARD_BREAK, BLOCK_BREAK


cdef enum LineSoFar:  # what the current line holds, which decides whether a sign would start a block
    LINE_IS_EMPTY, LINE_HAS_DIGITS, LINE_HAS_TEXT


cdef struct Indent:  # an item of a list, or a quote
    int32_t node
    int32_t list_node  # the list; -1 for a quote
    int32_t number  # of the next item; -1 for bullets
    int32_t width  # of its marker


cdef struct Markdown:
    View* view
    Bytes* out
    const BaseUrl* base  # what links are resolved against
    PyObject* charset  # the page's, for encoding links
    Bytes* scratch  # holds a URL or an image's description
    Indent indents[<int>DEEPEST_MARKDOWN]
    int depth  # how many of the indents are open
    int begun  # how many of the indents have had their marker written
    int32_t ended_list  # the list whose item was the last thing written, or -1
    Break pending
    LineSoFar line
    int margin  # spaces at the start of a line of code that is no fenced block
    bint has_pending_rule  # an `hr` is still to be written
    int heading  # the level of a heading whose text has not begun, or 0
    bint is_in_heading
    bint is_in_cell
    int bold  # this and the next three count the open elements of their kind
    int italic
    int code
    int verbatim  # elements such as `pre`, which keep their whitespace
    int stars  # asterisks of the open emphasis; emphasis never nests, so that no parser can pair them otherwise
    Py_ssize_t stars_start  # their offset in `out`
    bint are_stars_in_link
    Py_ssize_t code_start  # the offset in `out` of the open code span, or -1
    bint has_code_ended  # the element of that span has ended, though the span is not closed yet
    bint has_open_underscore  # a formula in this block has an underscore that a parser may take to open emphasis
    int32_t link  # the `a` that is still to be written, or -1
    bint is_link_open  # its [ has been written
    bint is_link_styled  # an element around it makes it bold or italic


cdef inline void ask_break(Markdown* writer, Break wanted) noexcept nogil:
    """Ask for at least this break before the next text. Where a line cannot break, ask for a space."""
    if writer.is_in_cell or wanted == HARD_BREAK and (writer.is_in_heading or writer.is_link_open):
        wanted = SPACE_BREAK
    writer.pending = max(writer.pending, wanted)


cdef int new_line(Markdown* writer, bint is_blank) except -1 nogil:
    """Start a line with the prefixes of the open lists and quotes. A blank line gets no trailing spaces."""
    cdef Py_ssize_t start = writer.out.size + 1
    cdef int level
    append_byte(writer.out, c'\n')
    for level in range(writer.begun):
        if writer.indents[level].list_node < 0:
            append_text(writer.out, "> ")
        else:
            append_repeated(writer.out, c' ', writer.indents[level].width)
    while is_blank and writer.out.size > start and writer.out.data[writer.out.size - 1] == c' ':
        writer.out.size -= 1
    return spend(writer.view.budget, 2 * (writer.out.size - start))


cdef inline bint follows_closely(const Markdown* writer) noexcept nogil:
    """Return whether the next block needs no blank line: it is a list's next item, or starts a list inside an item."""
    if writer.begun == writer.depth or writer.indents[writer.begun].list_node < 0:
        return False
    if writer.indents[writer.begun].list_node == writer.ended_list:
        return True
    return (writer.begun and writer.indents[writer.begun - 1].list_node >= 0
            and writer.indents[writer.begun].number in (-1, 1) and writer.ended_list < 0)


cdef int write_marker(Markdown* writer, Indent* indent) except -1 nogil:
    cdef Py_ssize_t start = writer.out.size
    if indent.list_node < 0 or indent.number < 0:
        append_text(writer.out, "> " if indent.list_node < 0 else "- ")
    else:
        append_digits(writer.out, indent.number, 1)
        append_text(writer.out, ". ")
        indent.number += 1
    indent.width = writer.out.size - start
    return 0


cdef int begin_block(Markdown* writer) except -1 nogil:
    """Start a block: write a pending rule, the line breaks, and the markers of items and quotes that begin here."""
    if writer.out.size:
        if writer.has_pending_rule and not writer.begun:
            append_text(writer.out, "\n\n---")
            writer.ended_list = -1
        if not follows_closely(writer):
            new_line(writer, True)
        new_line(writer, False)
    while writer.begun < writer.depth:
        write_marker(writer, &writer.indents[writer.begun])
        writer.begun += 1
    writer.pending = NO_BREAK
    writer.line = LINE_IS_EMPTY
    writer.ended_list = -1
    writer.has_pending_rule = writer.is_in_heading = writer.has_open_underscore = False
    return 0


cdef int write_break(Markdown* writer) except -1 nogil:
    """Write the pending break, and the # marks or the margin that follow it."""
    if writer.pending == BLOCK_BREAK:
        begin_block(writer)
        if writer.heading:
            append_repeated(writer.out, c'#', writer.heading)
            append_byte(writer.out, c' ')
            writer.heading, writer.is_in_heading, writer.line = 0, True, LINE_HAS_TEXT
    elif writer.pending == HARD_BREAK:
        append_text(writer.out, "  ")
        new_line(writer, False)
        writer.line = LINE_IS_EMPTY
    elif writer.pending == SPACE_BREAK and writer.out.data[writer.out.size - 1] != c' ':
        append_byte(writer.out, c' ')
        writer.line = LINE_HAS_TEXT
    while writer.margin and writer.pending >= HARD_BREAK:
        append_text(writer.out, "\xc2\xa0")  # a no-break space, since a parser drops ordinary ones here
        writer.margin -= 1
    writer.pending, writer.margin = NO_BREAK, 0
    return 0


cdef inline bint is_list_element(int32_t tag) noexcept nogil:
    return tag in (T_UL, T_OL)


cdef inline int32_t list_around(const Nodes* nodes, int32_t item) noexcept nogil:
    """Return the list that an item belongs to. Some pages put another element between the two."""
    cdef int32_t parent = nodes.parent[item], outer = nodes.parent[parent]
    return outer if outer >= 0 and is_list_element(nodes.tag[outer]) and not (
        is_list_element(nodes.tag[parent]) or nodes.tag[parent] == T_LI) else parent


cdef void open_indent(Markdown* writer, int32_t node) noexcept nogil:
    """Open an indent for a list item or a quote, and work out the item's number."""
    cdef const Tree* tree = writer.view.tree
    cdef int32_t list_node = list_around(&tree.nodes, node) if tree.nodes.tag[node] == T_LI and node else -1
    cdef Indent* indent
    cdef Slice _written
    if writer.depth == DEEPEST_MARKDOWN or writer.is_in_cell:
        return
    indent = &writer.indents[writer.depth]
    if list_node >= 0 and list_node != indent.list_node:
        indent.number = number_in(tree, list_node, "start", 1_000_000) if tree.nodes.tag[list_node] == T_OL else -1
    if list_node >= 0 and indent.number >= 0 and find_written(tree, node, "value", &_written):
        indent.number = number_in(tree, node, "value", 1_000_000)
    indent.node, indent.list_node = node, list_node
    writer.depth += 1


cdef void close_indent(Markdown* writer, int32_t node) noexcept nogil:
    """Close the indent that `node` opened, if any.

    Some editors write an item's inner list after the item, not in it. The indent then stays open over that list.
    """
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef int32_t following = nodes.last[node] + 1
    if not writer.depth or writer.indents[writer.depth - 1].node != node:
        return
    if following <= writer.view.last and nodes.parent[following] == writer.indents[writer.depth - 1].list_node and (
            is_list_element(nodes.tag[following]) and shows_text(writer.view, following)):
        writer.indents[writer.depth - 1].node = following
        return
    writer.depth -= 1
    if writer.begun > writer.depth:
        writer.begun, writer.ended_list = writer.depth, writer.indents[writer.depth].list_node
