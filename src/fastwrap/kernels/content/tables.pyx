# Tells a table of data from one that lays out a page, and spells `tabledata`.

cdef enum TableKind:
    LAYOUT_TABLE
    ONE_ROW_TABLE
    DATA_TABLE


cdef enum:  # of one cell
    MOST_PLAIN_NODES = 60
    MOST_PLAIN_BLOCKS = 8
    MOST_HEADED_NODES = 400  # if the table has headers


cdef struct CellContent:
    bint has_text
    bint is_page_like  # it has what a column of a page has
    bint has_table


cdef CellContent look_into_cell(const Nodes* nodes, int32_t cell) noexcept nogil:
    cdef CellContent found = CellContent(False, nodes.last[cell] - cell > MOST_PLAIN_NODES, False)
    cdef int32_t node, blocks = 0
    for node in range(cell + 1, nodes.last[cell] + 1):
        if nodes.tag[node] == T_TABLE:
            found.has_table = True
            break
        found.has_text |= nodes.tag[node] == T_LEAF
        found.is_page_like |= nodes.tag[node] in (T_H1, T_H2, T_H3, T_PRE, T_FORM, T_BLOCKQUOTE)
        blocks += is_block(nodes, node)
    found.is_page_like |= blocks > MOST_PLAIN_BLOCKS
    return found


cdef inline int32_t next_row(const Nodes* nodes, int32_t table, int32_t after) noexcept nogil:
    """From the table or a row, in a table that has no other inside. -1 after the last."""
    cdef int32_t node = table + 1 if after == table else nodes.last[after] + 1
    while node <= nodes.last[table] and nodes.tag[node] != T_TR:
        node = node + 1 if nodes.tag[node] in (T_THEAD, T_TBODY, T_TFOOT) else nodes.last[node] + 1
    return node if node <= nodes.last[table] else -1


cdef TableKind kind_of_table(const Tree* tree, int32_t table) noexcept nogil:
    cdef const Nodes* nodes = &tree.nodes
    cdef int32_t node = table + 1, rows = 0, columns = 0, filled = 0, largest = 0
    cdef bint has_header = False, is_page_like = False
    cdef CellContent content
    cdef Slice role
    if find_written(tree, table, "role", &role) and (is_word(role, "presentation") or is_word(role, "none")):
        return LAYOUT_TABLE
    while node <= nodes.last[table]:
        if nodes.tag[node] in (T_THEAD, T_TBODY, T_TFOOT, T_TR):
            filled, node = 0, node + 1
            continue
        content = look_into_cell(nodes, node)
        if content.has_table or nodes.tag[node] in (T_LEAF, T_TABLE):
            return LAYOUT_TABLE
        if is_cell(nodes, node) and nodes.tag[nodes.parent[node]] == T_TR:
            rows, filled = rows + (content.has_text and not filled), filled + content.has_text
            columns, largest = max(columns, filled), max(largest, nodes.last[node] - node)
            has_header |= content.has_text and (
                nodes.tag[node] == T_TH or nodes.tag[nodes.parent[nodes.parent[node]]] == T_THEAD)
            is_page_like |= content.is_page_like
        elif content.has_text and (nodes.tag[node] != T_CAPTION or nodes.parent[node] != table):
            return LAYOUT_TABLE
        node = nodes.last[node] + 1
    if largest > MOST_HEADED_NODES or not has_header and (is_page_like or columns < 2):
        return LAYOUT_TABLE
    return DATA_TABLE if rows > 1 or has_header and columns > 1 else ONE_ROW_TABLE


cdef bint is_all_bold(const Nodes* nodes, int32_t row) noexcept nogil:
    cdef int32_t node = row + 1
    cdef bint has_text = False
    while node <= nodes.last[row] and nodes.tag[node] != T_LEAF:
        has_text |= nodes.tag[node] in (T_B, T_STRONG) and nodes.last[node] > node
        node = nodes.last[node] + 1 if nodes.tag[node] in (T_B, T_STRONG) else node + 1
    return has_text and node > nodes.last[row]


cdef struct RowCursor:
    Grid grid
    int32_t table
    int32_t row
    int32_t width  # up to the last column that a cell starts in, so far
    bint is_in_foot  # those rows come last, wherever they are written
    bint has_span  # of this row's cells
    bint had_span  # and of those of the row before


cdef inline RowCursor rows_of(View* view, int32_t table) noexcept nogil:
    return RowCursor(Grid(&view.occupants, 0, 0, 0), table, table, 0, False, False, False)


cdef int32_t next_row_shown(const Nodes* nodes, RowCursor* rows) noexcept nogil:
    cdef int32_t row = next_row(nodes, rows.table, rows.row)
    while row >= 0 and (nodes.tag[nodes.parent[row]] == T_TFOOT) != rows.is_in_foot or row < 0 and not rows.is_in_foot:
        rows.is_in_foot |= row < 0
        row = next_row(nodes, rows.table, row if row >= 0 else rows.table)
    return row


cdef int go_to_next_row(View* view, RowCursor* rows) except -1 nogil:
    """Whether there is one. Its cells are then in the grid."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t row = next_row_shown(nodes, rows), cell = row + 1
    if row < 0:
        return False
    if rows.row == rows.table or nodes.parent[row] != nodes.parent[rows.row]:
        begin_section(&rows.grid)
    else:
        end_row(&rows.grid)
    rows.row, rows.had_span, rows.has_span = row, rows.has_span, False
    while cell <= nodes.last[row]:
        if is_cell(nodes, cell):
            rows.has_span |= place_cell(&rows.grid, view.tree, cell) > rows.grid.row or rows.grid.width > 1
            rows.width = max(rows.width, rows.grid.column + 1)
            spend(view.budget, 10 + 16 * rows.grid.width)
        cell = nodes.last[cell] + 1
    spend(view.budget, 8 * rows.width)
    return True


cdef int32_t width_of_table(View* view, int32_t table) except -1 nogil:
    cdef RowCursor rows = rows_of(view, table)
    while go_to_next_row(view, &rows):
        pass
    return rows.width


cdef bint has_only_headings(const View* view, int32_t row) noexcept nogil:
    """One `th` before empty cells is the label of a row."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t cell = row + 1, headings = 0, last_tag = T_TH
    while cell <= nodes.last[row]:
        if nodes.tag[cell] != T_TH and shows_text(view, cell):
            return False
        if is_cell(nodes, cell):
            headings, last_tag = headings + (nodes.tag[cell] == T_TH), nodes.tag[cell]
        cell = nodes.last[cell] + 1
    return headings > 1 or headings and last_tag == T_TH


cdef bint begins_header(const View* view, const RowCursor* rows) noexcept nogil:
    """An editor that has no `th` makes the first row bold."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t second = next_row(nodes, rows.table, rows.row)
    if nodes.tag[nodes.parent[rows.row]] == T_THEAD or has_only_headings(view, rows.row):
        return True
    return second >= 0 and is_all_bold(nodes, rows.row) and not is_all_bold(nodes, second)


cdef bint continues_header(const View* view, const RowCursor* rows, int32_t width) noexcept nogil:
    """A `thead` with no row after it was never closed, and one cell across the table heads a group of rows."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t section = nodes.parent[rows.row]
    if nodes.tag[section] == T_THEAD and next_row(nodes, rows.table, section) >= 0:
        return True
    return rows.had_span and has_only_headings(view, rows.row) and (
        occupant(&rows.grid, 0) != occupant(&rows.grid, width - 1))


cdef int32_t find_header(View* view, int32_t width, Ints* cells) except -2 nogil:
    """List the cell in each column of each header row, and return the last header row, or -1 if there is none."""
    cdef RowCursor rows = rows_of(view, view.first)
    cdef int32_t last_row = -1, column
    cells.size = 0
    while go_to_next_row(view, &rows):
        if not shows_text(view, rows.row):
            continue
        if not (continues_header(view, &rows, width) if cells.size else begins_header(view, &rows)):
            break
        for column in range(width):
            append_int(cells, occupant(&rows.grid, column))
        last_row = rows.row
    return last_row


cdef int join_header(View* view, const Ints* cells, int32_t width, int32_t column, Bytes* joined) except -1 nogil:
    """Spell the name of a column from the `cells` that `find_header` has listed."""
    cdef int32_t previous = -1
    cdef Py_ssize_t at = column
    joined.size = 0
    reserve_bytes(joined, 0)
    while at < cells.size:
        if cells.data[at] not in (-1, previous) and shows_text(view, cells.data[at]):
            if joined.size:
                append_byte(joined, c' ')
            append_slice(joined, text_in_view(view, cells.data[at]))
        previous, at = cells.data[at], at + width
    return spend(view.budget, 4 * joined.size)


cdef int append_cell(View* view, int32_t cell, Bytes* scratch) except -1 nogil:
    """A cell with no text, such as a tick, says what its picture does."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node
    cdef Slice description
    if shows_text(view, cell):
        return append_json_string(&view.out, text_in_view(view, cell))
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
    """Of the table that the view is. A cell that spans several places is in each of them."""
    cdef int32_t table = view.first, width = width_of_table(view, table), column
    cdef RowCursor rows = rows_of(view, table)
    cdef int32_t last_header_row = find_header(view, width, header_cells)
    cdef bint is_in_header = last_header_row >= 0
    append_text(&view.out, '{"caption": ')
    append_caption(view, table)
    append_text(&view.out, ', "rows": [')
    while go_to_next_row(view, &rows):
        if is_in_header:
            is_in_header = rows.row != last_header_row
        elif shows_text(view, rows.row):
            append_data_row(view, &rows.grid, width, scratch)
    append_text(&view.out, '], "header": [')
    for column in range(width if header_cells.size else 0):
        append_text(&view.out, ", " if column else "")
        join_header(view, header_cells, width, column, scratch)
        append_json_string(&view.out, contents(scratch))
    return append_text(&view.out, "]}")
