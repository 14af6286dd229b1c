# Tells a table of data from a table that only lays out a page, and writes the attribute `tabledata`.
#
# `tabledata` is JSON, such as {"caption": null, "rows": [["Arc", "40"]], "header": ["Name", "Price"]}. The table is
# given as a `View` (view.pyx), which has the text of its nodes and the output buffer. A `RowCursor`
# (html/table_rows.pyx) walks its rows, and knows which cell occupies each column.

cdef enum TableKind:
    LAYOUT_TABLE
    ONE_ROW_TABLE
    DATA_TABLE


cdef enum:  # limits for one cell, beyond which it looks like part of a page's layout
    MOST_PLAIN_NODES = 60
    MOST_PLAIN_BLOCKS = 8
    MOST_HEADED_NODES = 400  # if the table has headers


cdef struct CellContent:
    bint has_text
    bint is_page_like  # it is large, or has a heading, a form or the like
    bint has_table


cdef CellContent look_into_cell(const Nodes* nodes, int32_t cell) noexcept nogil:
    cdef CellContent found = CellContent(False, nodes.last[cell] - cell > MOST_PLAIN_NODES, False)
    cdef int32_t node, blocks = 0
    for node in range(cell + 1, min(nodes.last[cell], cell + MOST_HEADED_NODES) + 1):
        found.has_table |= nodes.tag[node] == T_TABLE
        found.has_text |= nodes.tag[node] == T_LEAF
        found.is_page_like |= nodes.tag[node] in (T_H1, T_H2, T_H3, T_PRE, T_FORM, T_BLOCKQUOTE)
        blocks += is_block(nodes, node)
    found.is_page_like |= blocks > MOST_PLAIN_BLOCKS
    return found


cdef TableKind kind_of_table(const Tree* tree, int32_t table) noexcept nogil:
    """Return what kind of table this is, judging by its role, its headers, and the size and content of its cells.

    A table with another inside it has data only if its first row is all headers.
    """
    cdef const Nodes* nodes = &tree.nodes
    # `filled` counts the current row's cells that have text.
    cdef int32_t node = table + 1, rows = 0, columns = 0, filled = 0
    cdef bint has_header = False, is_page_like = False, has_table = False, starts_with_headers = True, is_header
    cdef CellContent content
    cdef Slice role
    if find_written(tree, table, "role", &role) and (is_word(role, "presentation") or is_word(role, "none")):
        return LAYOUT_TABLE
    if is_code_table(tree, table):
        return LAYOUT_TABLE
    while node <= nodes.last[table]:
        if nodes.tag[node] in (T_THEAD, T_TBODY, T_TFOOT, T_TR):
            filled, node = 0, node + 1
            continue
        content = look_into_cell(nodes, node)
        if nodes.tag[node] in (T_LEAF, T_TABLE) or nodes.last[node] - node > MOST_HEADED_NODES:
            return LAYOUT_TABLE
        if is_cell(nodes, node) and nodes.tag[nodes.parent[node]] == T_TR:
            if content.has_text:
                if not filled:
                    rows += 1
                filled += 1
            columns = max(columns, filled)
            is_header = nodes.tag[node] == T_TH or nodes.tag[nodes.parent[nodes.parent[node]]] == T_THEAD
            has_header |= content.has_text and is_header
            starts_with_headers &= rows > 1 or not content.has_text or is_header and not content.has_table
            is_page_like |= content.is_page_like
            has_table |= content.has_table
        elif content.has_text and (nodes.tag[node] != T_CAPTION or nodes.parent[node] != table):
            return LAYOUT_TABLE
        node = nodes.last[node] + 1
    if has_table and not (starts_with_headers and columns > 1) or not has_header and (is_page_like or columns < 2):
        return LAYOUT_TABLE
    return DATA_TABLE if rows > 1 or has_header and columns > 1 else ONE_ROW_TABLE


cdef inline RowCursor rows_in_view(View* view, int32_t table) noexcept nogil:
    return rows_of(view.tree, table, &view.occupants, view.marks.data, view.budget)


cdef int32_t find_header(View* view, int32_t width, Ints* cells) except -2 nogil:
    """List the cell in each column of each header row, and return the last header row, or -1 if there is none."""
    cdef RowCursor rows = rows_in_view(view, view.first)
    cdef int32_t last_row = last_header_row(rows, width), column
    cells.size = 0
    while last_row >= 0 and rows.row != last_row and go_to_next_row(&rows):
        if shows_text(view, rows.row):
            for column in range(width):
                append_int(cells, occupant(&rows.grid, column))
    return last_row


cdef int join_header(View* view, const Ints* cells, int32_t width, int32_t column, Bytes* joined) except -1 nogil:
    """Put a column's name into `joined`: the texts of its header cells, from the `cells` that `find_header` listed."""
    cdef int32_t previous = -1
    cdef Py_ssize_t index = column
    joined.size = 0
    reserve_bytes(joined, 0)
    while index < cells.size:
        if cells.data[index] not in (-1, previous) and shows_text(view, cells.data[index]):
            if joined.size:
                append_byte(joined, c' ')
            append_slice(joined, text_in_view(view, cells.data[index]))
        previous, index = cells.data[index], index + width
    return spend(view.budget, 4 * joined.size)


cdef int append_cell(View* view, int32_t cell, Bytes* scratch) except -1 nogil:
    """Append a cell's text as a JSON string. A cell with no text, such as a tick, gives its image's `alt`."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node
    cdef Slice description
    if shows_text(view, cell):
        return append_json_string(&view.out, text_in_view(view, cell))
    if is_left_out(view, cell):
        return append_text(&view.out, '""')
    scratch.size = 0
    reserve_bytes(scratch, 0)
    spend(view.budget, 4 * (nodes.last[cell] - cell))
    for node in range(cell + 1, nodes.last[cell] + 1):
        if nodes.tag[node] == T_IMG and not scratch.size and find_written(view.tree, node, "alt", &description):
            append_value(scratch, description, description.end)
    return append_json_string(&view.out, without_spaces(contents(scratch)))


cdef int append_caption(View* view, int32_t table) except -1 nogil:
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node = table + 1
    while node <= nodes.last[table]:
        if nodes.tag[node] == T_CAPTION and shows_text(view, node):
            return append_json_string(&view.out, text_in_view(view, node))
        node = nodes.last[node] + 1
    return append_text(&view.out, "null")


cdef int append_data_row(View* view, const Grid* grid, int32_t width, Bytes* scratch) except -1 nogil:
    cdef Py_ssize_t start
    cdef int32_t column
    append_text(&view.out, "[" if view.out.data[view.out.size - 1] == c'[' else ", [")
    for column in range(width):
        start = view.out.size
        append_text(&view.out, ", " if column else "")
        if occupant(grid, column) < 0:
            append_text(&view.out, '""')
        else:
            append_cell(view, occupant(grid, column), scratch)
        spend(view.budget, 4 * (view.out.size - start))
    return append_byte(&view.out, c']')


cdef int write_table_data(View* view, Ints* header_cells, Bytes* scratch) except -1 nogil:
    """Write the view's table to `view.out` as JSON. A cell that spans several columns or rows is repeated in each."""
    cdef int32_t table = view.first, column
    cdef RowCursor rows = rows_in_view(view, table)
    cdef int32_t width = width_of_table(rows)
    cdef int32_t header_end = find_header(view, width, header_cells)
    cdef bint is_in_header = header_end >= 0
    append_text(&view.out, '{"caption": ')
    append_caption(view, table)
    append_text(&view.out, ', "rows": [')
    while go_to_next_row(&rows):
        if is_in_header:
            is_in_header = rows.row != header_end
        elif shows_text(view, rows.row):
            append_data_row(view, &rows.grid, width, scratch)
    append_text(&view.out, '], "header": [')
    if header_cells.size:
        for column in range(width):
            append_text(&view.out, ", " if column else "")
            join_header(view, header_cells, width, column, scratch)
            append_json_string(&view.out, contents(scratch))
    return append_text(&view.out, "]}")
