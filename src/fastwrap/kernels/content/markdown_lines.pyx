# The lines of Markdown: what divides them, and what each begins with inside lists and quotes.

cdef enum:
    DEEPEST_MARKDOWN = 8  # lists and quotes; readers stop at some such depth


cdef enum Break:  # what must come before the next ink
    NO_BREAK, SPACE_BREAK, HARD_BREAK, BLOCK_BREAK


cdef enum LineSoFar:  # for what could start a block
    NOTHING_SO_FAR, DIGITS_SO_FAR, MORE_SO_FAR


cdef struct Indent:  # an item of a list, or a quote
    int32_t node
    int32_t holder  # the list; -1 for a quote
    int32_t number  # of the next item; -1 for bullets
    int32_t width


cdef struct Markdown:
    View* view
    Bytes* out
    const BaseUrl* base
    PyObject* charset
    Bytes* scratch
    Indent indents[<int>DEEPEST_MARKDOWN]
    int depth
    int begun  # so many of the indents have had their marker written
    int32_t ended_list  # of the item that was the last thing written, or -1
    Break pending
    LineSoFar line
    int margin  # spaces at the start of a line of code that is no fenced block
    bint has_pending_rule
    int heading  # its level, until its text begins
    bint is_in_heading
    bint is_in_cell
    int bold  # how many such elements are open
    int italic
    int code
    int verbatim
    int stars  # of the emphasis that is open; they never nest, so that no reader can pair them otherwise
    Py_ssize_t stars_start
    bint are_stars_in_link
    Py_ssize_t code_start  # -1 if no code span is open
    bint has_code_ended
    int32_t link  # the `a` that is still to be written, or -1
    bint is_link_open
    bint is_link_styled  # by an element around it


cdef inline void ask_break(Markdown* m, Break wanted) noexcept nogil:
    if m.is_in_cell or wanted == HARD_BREAK and (m.is_in_heading or m.is_link_open):
        wanted = SPACE_BREAK
    m.pending = max(m.pending, wanted)


cdef int append_repeated(Bytes* out, uint8_t byte, Py_ssize_t count) except -1 nogil:
    reserve_bytes(out, count)
    memset(out.data + out.size, byte, count)
    out.size += count
    return 0


cdef int new_line(Markdown* m, bint is_blank) except -1 nogil:
    cdef Py_ssize_t start = m.out.size + 1
    cdef int at
    append_byte(m.out, c'\n')
    for at in range(m.begun):
        append_text(m.out, "> ") if m.indents[at].holder < 0 else append_repeated(m.out, c' ', m.indents[at].width)
    while is_blank and m.out.size > start and m.out.data[m.out.size - 1] == c' ':
        m.out.size -= 1
    return spend(m.view.budget, 2 * (m.out.size - start))


cdef inline bint follows_closely(const Markdown* m) noexcept nogil:
    """An item needs no blank line after the one before it, nor at the start of a list in an item."""
    if m.begun == m.depth or m.indents[m.begun].holder < 0:
        return False
    if m.indents[m.begun].holder == m.ended_list:
        return True
    return m.begun and m.indents[m.begun - 1].holder >= 0 and m.indents[m.begun].number in (-1, 1) and m.ended_list < 0


cdef int write_marker(Markdown* m, Indent* indent) except -1 nogil:
    cdef Py_ssize_t start = m.out.size
    if indent.holder < 0 or indent.number < 0:
        append_text(m.out, "> " if indent.holder < 0 else "- ")
    else:
        append_digits(m.out, indent.number, 1)
        append_text(m.out, ". ")
        indent.number += 1
    indent.width = m.out.size - start
    return 0


cdef int begin_block(Markdown* m) except -1 nogil:
    if m.out.size:
        if m.has_pending_rule and not m.begun:
            append_text(m.out, "\n\n---")
            m.ended_list = -1
        if not follows_closely(m):
            new_line(m, True)
        new_line(m, False)
    while m.begun < m.depth:
        write_marker(m, &m.indents[m.begun])
        m.begun += 1
    m.pending, m.line, m.ended_list, m.has_pending_rule, m.is_in_heading = NO_BREAK, NOTHING_SO_FAR, -1, False, False
    return 0


cdef int write_break(Markdown* m) except -1 nogil:
    if m.pending == BLOCK_BREAK:
        begin_block(m)
        if m.heading:
            append_repeated(m.out, c'#', m.heading)
            append_byte(m.out, c' ')
            m.heading, m.is_in_heading, m.line = 0, True, MORE_SO_FAR
    elif m.pending == HARD_BREAK:
        append_text(m.out, "  ")
        new_line(m, False)
        m.line = NOTHING_SO_FAR
    elif m.pending == SPACE_BREAK and m.out.data[m.out.size - 1] != c' ':
        append_byte(m.out, c' ')
        m.line = MORE_SO_FAR
    while m.margin and m.pending >= HARD_BREAK:
        append_text(m.out, "\xc2\xa0")
        m.margin -= 1
    m.pending, m.margin = NO_BREAK, 0
    return 0


cdef inline bint is_list_element(int32_t tag) noexcept nogil:
    return tag in (T_UL, T_OL)


cdef inline int32_t list_around(const Nodes* nodes, int32_t item) noexcept nogil:
    """Templates put an element between the two."""
    cdef int32_t parent = nodes.parent[item], outer = nodes.parent[parent]
    return outer if outer >= 0 and is_list_element(nodes.tag[outer]) and not (
        is_list_element(nodes.tag[parent]) or nodes.tag[parent] == T_LI) else parent


cdef void open_indent(Markdown* m, int32_t node) noexcept nogil:
    cdef const Tree* tree = m.view.tree
    cdef int32_t holder = list_around(&tree.nodes, node) if tree.nodes.tag[node] == T_LI and node else -1
    cdef Indent* indent
    cdef Slice _written
    if m.depth == DEEPEST_MARKDOWN or m.is_in_cell:
        return
    indent = &m.indents[m.depth]
    if holder >= 0 and holder != indent.holder:
        indent.number = count_written(tree, holder, "start", 1_000_000) if tree.nodes.tag[holder] == T_OL else -1
    if holder >= 0 and indent.number >= 0 and find_written(tree, node, "value", &_written):
        indent.number = count_written(tree, node, "value", 1_000_000)
    indent.node, indent.holder = node, holder
    m.depth += 1


cdef void close_indent(Markdown* m, int32_t node) noexcept nogil:
    """Editors write an item's inner list after it, not in it."""
    cdef const Nodes* nodes = &m.view.tree.nodes
    cdef int32_t following = nodes.last[node] + 1
    if not m.depth or m.indents[m.depth - 1].node != node:
        return
    if following <= m.view.last and nodes.parent[following] == m.indents[m.depth - 1].holder and (
            is_list_element(nodes.tag[following]) and shows_text(m.view, following)):
        m.indents[m.depth - 1].node = following
        return
    m.depth -= 1
    if m.begun > m.depth:
        m.begun, m.ended_list = m.depth, m.indents[m.depth].holder
