# A view as CommonMark, with GitHub's tables.

cdef enum:
    LONGEST_LANGUAGE = 30


cdef Slice language_of_code(const Tree* tree, int32_t node) noexcept nogil:
    """By a class `language-x` of the element or of its first child."""
    cdef Slice rest, name
    cdef int32_t each
    for each in range(node, min(node + 1, tree.nodes.last[node]) + 1):
        if not find_written(tree, each, "class", &rest):
            continue
        while next_word(&rest, &name):
            if has_prefix(name.start, name.end, "language-") or has_prefix(name.start, name.end, "lang-"):
                rest.start = name.start = find_byte(name.start, name.end, c'-') + 1
                while rest.start < name.end and (
                        is_letter(rest.start[0]) or is_digit(rest.start[0]) or rest.start[0] in b"+#-"):
                    rest.start += 1
                return slice_of(name.start, min(rest.start, name.start + LONGEST_LANGUAGE))
    return slice_of(NULL, NULL)


cdef int write_fenced(Markdown* m, int32_t node) except -1 nogil:
    cdef Slice text = text_in_view(m.view, node)
    cdef Py_ssize_t ticks = max(3, 1 + longest_ticks(text))
    cdef const uint8_t* end
    cdef const uint8_t* line_feed = find_byte(text.start, text.end, c'\n')
    while text.start > m.view.text.utf8.data and text.start[-1] in b" \t":
        text.start -= 1
    close_inline(m)
    begin_block(m)
    append_repeated(m.out, c'`', ticks)
    append_slice(m.out, language_of_code(m.view.tree, node))
    while text.start < text.end:
        line_feed = line_feed if line_feed >= text.start else find_byte(text.start, text.end, c'\n')
        end = find_byte(text.start, line_feed, c'\r')
        new_line(m, end == text.start)
        append_slice(m.out, slice_of(text.start, end))
        text.start = end + 1
    new_line(m, False)
    m.pending = BLOCK_BREAK
    return append_repeated(m.out, c'`', ticks)


cdef int holds_markup(Markdown* m, int32_t node) except -1 nogil:
    """A link with text, or a table. A fenced block can have neither."""
    cdef const Nodes* nodes = &m.view.tree.nodes
    cdef int32_t inner = node
    spend(m.view.budget, nodes.last[node] - node)
    while inner <= nodes.last[node]:
        if nodes.tag[inner] == T_A and shows_text(m.view, inner) and read_address(m, inner, "href"):
            return True
        if nodes.tag[inner] == T_TABLE and shows_text(m.view, inner) and (
                kind_of_table(m.view.tree, inner) == DATA_TABLE):
            return True
        inner = nodes.last[inner] + 1 if is_left_out(m.view, inner) else inner + 1
    return False


cdef int write_row(Markdown* m, const RowCursor* rows, int32_t width) except -1 nogil:
    """A cell that spans several places stands in the first. A reader fills up a row that is short."""
    cdef const Nodes* nodes = &m.view.tree.nodes
    cdef int32_t column, cell, previous = rows.row
    append_byte(m.out, c'|')
    m.is_in_cell = True
    for column in range(width):
        cell = occupant(&rows.grid, column)
        append_byte(m.out, c' ')
        m.pending, m.line = NO_BREAK, MORE_SO_FAR
        if cell > previous:
            write_nodes(m, cell, nodes.last[cell])
            close_inline(m)
            previous = cell
        append_text(m.out, "|" if m.out.data[m.out.size - 1] == c' ' else " |")
    m.is_in_cell = False
    return spend(m.view.budget, 8 * width)


cdef int write_filler_row(Markdown* m, const char* cell, int32_t width) except -1 nogil:
    cdef int32_t _column
    append_byte(m.out, c'|')
    for _column in range(width):
        append_text(m.out, cell)
    return 0


cdef int write_table(Markdown* m, int32_t table) except -1 nogil:
    cdef const Nodes* nodes = &m.view.tree.nodes
    cdef int32_t width, node = table + 1
    cdef RowCursor rows = rows_in_view(m.view, table)
    cdef bint is_first = True, is_header
    while node <= nodes.last[table]:
        if nodes.tag[node] == T_CAPTION:
            write_nodes(m, node, nodes.last[node])
        node = nodes.last[node] + 1
    width = width_of_table(rows)
    close_inline(m)
    begin_block(m)
    while go_to_next_row(&rows):
        is_header = is_first and begins_header(&rows)
        if is_first:
            write_row(m, &rows, width) if is_header else write_filler_row(m, " |", width)
            new_line(m, False)
            write_filler_row(m, " --- |", width)
        if not is_header:
            new_line(m, False)
            write_row(m, &rows, width)
        is_first = False
    m.pending = BLOCK_BREAK
    return 0


cdef inline bint is_code_element(const Tree* tree, int32_t tag) noexcept nogil:
    if tag >= KNOWN_TAGS:
        return is_word(tag_name(tree, tag), "kbd") or is_word(tag_name(tree, tag), "samp")
    return tag in (T_CODE, T_TT) or traits_of(tag) & VERBATIM


cdef inline void count_styles(Markdown* m, int32_t tag, int step) noexcept nogil:
    m.bold += step * (tag in (T_B, T_STRONG))
    m.italic += step * (tag in (T_I, T_EM))
    m.verbatim += step * (traits_of(tag) & VERBATIM != 0)
    if is_code_element(m.view.tree, tag):
        m.code += step
        m.has_code_ended |= not m.code


cdef int end_link(Markdown* m) except -1 nogil:
    if m.link >= 0 and not m.is_link_open and m.view.is_whole:  # it has only an icon
        begin_markdown_ink(m, c']', False, True)
    close_link(m)
    m.link = -1
    return 0


cdef int enter_element(Markdown* m, int32_t node) except -1 nogil:
    """Whether what is in it is still to be written."""
    cdef const Tree* tree = m.view.tree
    cdef int32_t tag = tree.nodes.tag[node]
    if tag == T_BR:
        ask_break(m, BLOCK_BREAK if m.pending == HARD_BREAK and not m.verbatim else HARD_BREAK)
    elif is_block(&tree.nodes, node):
        ask_break(m, BLOCK_BREAK)
        if traits_of(tag) & VERBATIM and not (m.is_in_cell or m.verbatim) and shows_text(m.view, node) and (
                not holds_markup(m, node)):
            return write_fenced(m, node)
        if tag == T_TABLE and not m.is_in_cell and shows_text(m.view, node) and (
                kind_of_table(tree, node) != LAYOUT_TABLE):
            return write_table(m, node)
        if tag in (T_LI, T_BLOCKQUOTE):
            open_indent(m, node)
        elif traits_of(tag) & HEADING and not m.is_in_cell:
            m.heading = tag - T_H1 + 1
        m.has_pending_rule |= tag == T_HR and not (m.depth or m.is_in_cell)
    elif tag == T_IMG:
        write_image(m, node)
    elif tag == T_A and read_address(m, node, "href"):
        end_link(m)
        m.link, m.is_link_styled = node, m.bold or m.italic
    count_styles(m, tag, 1)
    return True


cdef int leave_element(Markdown* m, int32_t node) except -1 nogil:
    cdef int32_t tag = m.view.tree.nodes.tag[node]
    if node == m.link:
        end_link(m)
    count_styles(m, tag, -1)
    if tag != T_BR and is_block(&m.view.tree.nodes, node):
        ask_break(m, BLOCK_BREAK)
        close_indent(m, node)
        m.heading = 0 if traits_of(tag) & HEADING else m.heading
    return 0


cdef int write_leaf(Markdown* m, int32_t leaf) except -1 nogil:
    """With the whitespace before it."""
    cdef Slice text = text_in_view(m.view, leaf)
    if text.start == text.end:
        return 0
    if m.verbatim or not m.pending:
        text.start = m.view.text.utf8.data + skip_blank_back(m.view.text.utf8.data, m.view.text.start.data[leaf], 0)
    return write_text(m, text)


cdef int write_nodes(Markdown* m, int32_t first, int32_t last) except -1 nogil:
    cdef const Nodes* nodes = &m.view.tree.nodes
    cdef int32_t outside = nodes.parent[first], innermost = outside, node = first
    while True:
        while innermost != (nodes.parent[node] if node <= last else outside):
            leave_element(m, innermost)
            innermost = nodes.parent[innermost]
        if node > last:
            return 0
        if is_left_out(m.view, node):
            ask_break(m, BLOCK_BREAK if is_block(nodes, node) else NO_BREAK)
        elif nodes.tag[node] == T_LEAF:
            write_leaf(m, node)
        elif enter_element(m, node):
            innermost = node
        node = node + 1 if innermost == node else nodes.last[node] + 1


cdef int write_markdown(View* view, const BaseUrl* base, PyObject* charset, Bytes* scratch) except -1 nogil:
    cdef Markdown m
    cdef int index
    memset(&m, 0, sizeof(Markdown))
    m.view, m.out, m.base, m.charset, m.scratch = view, &view.out, base, charset, scratch
    m.pending, m.ended_list, m.code_start, m.link = BLOCK_BREAK, -1, -1, -1
    for index in range(DEEPEST_MARKDOWN):
        m.indents[index].holder = -1
    write_nodes(&m, view.first, view.last)
    return close_inline(&m)
