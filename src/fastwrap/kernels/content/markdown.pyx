# Writes part of a page as CommonMark, with GitHub's tables.
#
# `write_markdown` walks the nodes of a `View` (view.pyx), which is a range of nodes with some perhaps left out. This
# file handles elements, code blocks and tables. markdown_inline.pyx writes the text, and markdown_lines.pyx the line
# breaks; it also declares the writer's state, `Markdown`. A leaf is a text node.
#
# Each node has a mark (marks.pyx). Most are SHOWN. A node that is LEFT_OUT parts the text around it like a space, and
# one that is REMOVED leaves no trace; `is_left_out` is true of both. Other marks, such as FORMULA, need a notation.

cdef enum:
    LONGEST_LANGUAGE = 30


cdef Slice language_named_by(const Tree* tree, int32_t element) noexcept nogil:
    """Return the language that an element names, as in `data-lang="c"` or a class `language-c`, or an empty slice."""
    cdef Slice rest, name
    if find_written(tree, element, "data-language", &name) or find_written(tree, element, "data-lang", &name):
        return name
    if find_written(tree, element, "class", &rest):
        while next_word(&rest, &name):
            if has_prefix(name.start, name.end, "language-") or has_prefix(name.start, name.end, "lang-"):
                return slice_of(find_byte(name.start, name.end, c'-') + 1, name.end)
            if has_prefix(name.start, name.end, "highlight-source-"):
                return slice_of(name.start + 17, name.end)
            if has_prefix(name.start, name.end, "highlight-") and not is_word(name, "highlight-default") and (
                    is_word(without_spaces(rest), "notranslate")):  # Sphinx
                return slice_of(name.start + 10, name.end)
            if (is_word(name, "brush:") or is_word(name, "sourcecode")) and next_word(&rest, &name):
                return name
    return slice_of(NULL, NULL)


cdef Slice language_of_code(const Tree* tree, int32_t node) noexcept nogil:
    """Return the language that a code block, its first child or one of the two elements around it names.

    The parts of a table, which may hold the line numbers, do not count as such elements.
    """
    cdef Slice name = language_named_by(tree, min(node + 1, tree.nodes.last[node]))
    cdef const uint8_t* end
    cdef int levels = 0
    while name.start == name.end and node >= 0 and levels < 3:
        levels += tree.nodes.tag[node] not in (T_TD, T_TR, T_TBODY, T_TABLE)
        name, node = language_named_by(tree, node), tree.nodes.parent[node]
    end = name.start
    while end < name.end and end - name.start < LONGEST_LANGUAGE and (
            is_letter(end[0]) or is_digit(end[0]) or end[0] in b"+#-"):
        end += 1
    return slice_of(name.start, end)


cdef int write_fenced(Markdown* writer, int32_t node) except -1 nogil:
    """Write an element's text as a fenced code block. Return 0."""
    cdef Slice text = text_in_view(writer.view, node)
    cdef Py_ssize_t ticks = max(3, 1 + longest_ticks(text))
    cdef const uint8_t* end
    cdef const uint8_t* line_feed = find_byte(text.start, text.end, c'\n')
    while text.start > writer.view.text.utf8.data and text.start[-1] in b" \t":
        text.start -= 1
    close_inline(writer)
    begin_block(writer)
    append_repeated(writer.out, c'`', ticks)
    append_slice(writer.out, language_of_code(writer.view.tree, node))
    while text.start < text.end:
        line_feed = line_feed if line_feed >= text.start else find_byte(text.start, text.end, c'\n')
        end = find_byte(text.start, line_feed, c'\r')
        new_line(writer, end == text.start)
        append_slice(writer.out, slice_of(text.start, end))
        text.start = end + 1
    new_line(writer, False)
    writer.pending = BLOCK_BREAK
    return append_repeated(writer.out, c'`', ticks)


cdef int holds_markup(Markdown* writer, int32_t node) except -1 nogil:
    """Return whether an element holds a link with text or a table of data. A fenced block can show neither."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef int32_t inner = node
    spend(writer.view.budget, nodes.last[node] - node)
    while inner <= nodes.last[node]:
        if nodes.tag[inner] == T_A and shows_text(writer.view, inner) and read_address(writer, inner):
            return True
        if nodes.tag[inner] == T_TABLE and shows_text(writer.view, inner) and (
                kind_of_table(writer.view.tree, inner) == DATA_TABLE):
            return True
        if is_left_out(writer.view, inner) or writer.view.marks.data[inner] == FORMULA:
            inner = nodes.last[inner]
        inner += 1
    return False


cdef int write_row(Markdown* writer, const RowCursor* rows, int32_t width) except -1 nogil:
    """Write the current row of a table. A cell that spans several columns or rows is written only in the first."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef int32_t column, cell, previous = rows.row
    append_byte(writer.out, c'|')
    writer.is_in_cell = True
    for column in range(width):
        cell = occupant(&rows.grid, column)
        append_byte(writer.out, c' ')
        writer.pending, writer.line = NO_BREAK, LINE_HAS_TEXT
        if cell > previous and not is_left_out(writer.view, rows.row):
            write_nodes(writer, cell, nodes.last[cell])
            close_inline(writer)
            previous = cell
        append_text(writer.out, "|" if writer.out.data[writer.out.size - 1] == c' ' else " |")
    writer.is_in_cell = False
    return spend(writer.view.budget, 8 * width)


cdef int write_filler_row(Markdown* writer, const char* cell, int32_t width) except -1 nogil:
    """Write a row that repeats `cell`: an empty header, or the dashes under the header."""
    cdef int32_t _column
    append_byte(writer.out, c'|')
    for _column in range(width):
        append_text(writer.out, cell)
    return 0


cdef int write_table(Markdown* writer, int32_t table) except -1 nogil:
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef int32_t width, node = table + 1
    cdef RowCursor rows = rows_in_view(writer.view, table)
    cdef bint is_first = True, is_header
    while node <= nodes.last[table]:
        if nodes.tag[node] == T_CAPTION:
            write_nodes(writer, node, nodes.last[node])
        node = nodes.last[node] + 1
    width = width_of_table(rows)
    close_inline(writer)
    begin_block(writer)
    while go_to_next_row(&rows):
        is_header = is_first and begins_header(&rows)
        if is_first:
            if is_header:
                write_row(writer, &rows, width)
            else:  # Markdown has no table without a header
                write_filler_row(writer, " |", width)
            new_line(writer, False)
            write_filler_row(writer, " --- |", width)
        if not is_header:
            new_line(writer, False)
            write_row(writer, &rows, width)
        is_first = False
    writer.pending = BLOCK_BREAK
    return 0


cdef inline void count_styles(Markdown* writer, int32_t tag, int step) noexcept nogil:
    """Update the counts of open styles. `step` is 1 on entering an element and -1 on leaving it."""
    writer.bold += step * (tag in (T_B, T_STRONG))
    writer.italic += step * (tag in (T_I, T_EM))
    writer.verbatim += step * (traits_of(tag) & VERBATIM != 0)
    if is_code_element(writer.view.tree, tag):
        writer.code += step
        writer.has_code_ended |= not writer.code


cdef int end_link(Markdown* writer) except -1 nogil:
    """Finish the current link. Except in main content, even a link with no text is written."""
    if writer.link >= 0 and not writer.is_link_open and not writer.view.is_main_content:  # it has only an icon
        begin_inline(writer, first=c']', is_code=False, may_open_link=True)
    close_link(writer)
    writer.link = -1
    return 0


cdef int enter_element(Markdown* writer, int32_t node) except -1 nogil:
    """Handle the start of an element, and return whether its children are still to be written."""
    cdef const Tree* tree = writer.view.tree
    cdef int32_t tag = tree.nodes.tag[node]
    if tag == T_BR:
        ask_break(writer, BLOCK_BREAK if writer.pending == HARD_BREAK and not writer.verbatim else HARD_BREAK)
    elif is_block(&tree.nodes, node):
        ask_break(writer, BLOCK_BREAK)
        if traits_of(tag) & VERBATIM and not (writer.is_in_cell or writer.verbatim) and (
                shows_text(writer.view, node) and not holds_markup(writer, node)):
            return write_fenced(writer, node)  # 0, since the whole element is written
        if tag == T_TABLE and not writer.is_in_cell and shows_text(writer.view, node) and (
                kind_of_table(tree, node) != LAYOUT_TABLE):
            return write_table(writer, node)  # likewise
        if tag in (T_LI, T_BLOCKQUOTE):
            open_indent(writer, node)
        elif traits_of(tag) & HEADING and not writer.is_in_cell:
            writer.heading = tag - T_H1 + 1
        writer.has_pending_rule |= tag == T_HR and not (writer.depth or writer.is_in_cell)
    elif tag == T_IMG:
        write_image(writer, node)
    elif is_player_element(tree, node) and write_player(writer, node):
        return False
    elif tag == T_A and read_address(writer, node):
        end_link(writer)
        writer.link, writer.is_link_styled = node, writer.bold or writer.italic
    count_styles(writer, tag, 1)
    return True


cdef int leave_element(Markdown* writer, int32_t node) except -1 nogil:
    cdef int32_t tag = writer.view.tree.nodes.tag[node]
    if node == writer.link:
        end_link(writer)
    count_styles(writer, tag, -1)
    if tag != T_BR and is_block(&writer.view.tree.nodes, node):
        ask_break(writer, BLOCK_BREAK)
        close_indent(writer, node)
        writer.heading = 0 if traits_of(tag) & HEADING else writer.heading
    return 0


cdef int write_leaf(Markdown* writer, int32_t leaf) except -1 nogil:
    """Write a text node, with the whitespace before it."""
    cdef Slice text = text_in_view(writer.view, leaf)
    if text.start == text.end:
        return 0
    if writer.verbatim or not writer.pending:
        text.start = writer.view.text.utf8.data + skip_blank_back(
            writer.view.text.utf8.data, writer.view.text.start.data[leaf], 0)
    return write_text(writer, text)


cdef int write_struck(Markdown* writer, Slice text) except -1 nogil:
    """Write text that the view has put between tildes. A parser sees those as marks only beside spaces or signs."""
    cdef Py_ssize_t start = writer.out.size
    if start and (is_surely_word(last_written(writer)) or last_written(writer) > 126 or last_written(writer) in b"~*"):
        ask_break(writer, SPACE_BREAK)
    begin_inline(writer, first=c'~', is_code=False, may_open_link=True)
    append_text(writer.out, "~~")
    writer.line = LINE_HAS_TEXT
    write_with_formulas(writer, slice_of(text.start + 2, text.end - 2))
    append_text(writer.out, "~~")
    if text.end == contents(&writer.view.text.utf8).end or text.end[0] not in b".,;:!?)":
        ask_break(writer, SPACE_BREAK)
    return 0


cdef int write_marked(Markdown* writer, int32_t node) except -1 nogil:
    """Write a node that has a NodeMark as one piece, from the notation that the view's text has for it."""
    cdef View* view = writer.view
    cdef uint8_t mark = view.marks.data[node]
    cdef Slice text = text_in_view(view, node)
    cdef int32_t link = link_in(&view.tree.nodes, node) if mark in (RAISED_TEXT, STRUCK_TEXT) else -1
    if mark == CODE_BLOCK and not writer.is_in_cell:
        ask_break(writer, BLOCK_BREAK)
        return write_fenced(writer, node)
    if text.start > view.text.utf8.data and is_space(text.start[-1]):
        ask_break(writer, SPACE_BREAK)
    if link >= 0 and read_address(writer, link):
        end_link(writer)
        writer.link, writer.is_link_styled = link, writer.bold or writer.italic
    if mark == CHECKBOX and writer.link < 0:
        write_break(writer)
        append_slice(writer.out, text)
        writer.line = LINE_HAS_TEXT
    elif mark == STRUCK_TEXT:
        write_struck(writer, text)
    else:
        writer.code += mark == CODE_BLOCK
        write_text(writer, text)
        writer.code -= mark == CODE_BLOCK
    return end_link(writer) if link >= 0 and link == writer.link else 0


cdef int write_nodes(Markdown* writer, int32_t first, int32_t last) except -1 nogil:
    """Write the nodes `first` to `last` in document order, entering and leaving each element."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef int32_t outside = nodes.parent[first], innermost = outside, node = first
    while True:
        while innermost != (nodes.parent[node] if node <= last else outside):
            leave_element(writer, innermost)
            innermost = nodes.parent[innermost]
        if node > last:
            return 0
        if is_left_out(writer.view, node):
            if writer.view.marks.data[node] == LEFT_OUT and is_block(nodes, node):
                ask_break(writer, BLOCK_BREAK)
        elif writer.view.marks.data[node] == FORMULA and not shows_text(writer.view, node):
            pass
        elif writer.view.marks.data[node] != SHOWN and shows_text(writer.view, node):
            write_marked(writer, node)
        elif nodes.tag[node] == T_LEAF:
            write_leaf(writer, node)
        elif enter_element(writer, node):
            innermost = node
        node = node + 1 if innermost == node else nodes.last[node] + 1


cdef int write_markdown(View* view, const BaseUrl* base, PyObject* charset, Bytes* scratch) except -1 nogil:
    """Write the view to `view.out`. Links are resolved against `base`."""
    cdef Markdown writer
    cdef int index
    memset(&writer, 0, sizeof(Markdown))
    writer.view, writer.out, writer.base, writer.charset, writer.scratch = view, &view.out, base, charset, scratch
    writer.pending = BLOCK_BREAK
    writer.ended_list = writer.code_start = writer.link = -1
    for index in range(DEEPEST_MARKDOWN):
        writer.indents[index].list_node = -1
    write_nodes(&writer, view.first, view.last)
    return close_inline(&writer)
