# Goes through a table's rows in the order in which a browser shows them, and tells which rows are its header.
#
# `tabledata`, Markdown, `subcell`, `infer` and the learner all take their headers from here. Tables, rows and cells are
# nodes of the flat page (flat_page.pxd), a section is a `thead`, `tbody` or `tfoot`, and a heading is a `th` cell. The
# `Grid` (grid.pyx) says which cell covers each column of the present row.

cdef struct RowCursor:
    const Tree* tree
    const uint8_t* marks  # a NodeMark (visibility.pyx) for each node, or NULL
    Budget* budget
    Grid grid  # holds the cells of the present row
    int32_t table
    int32_t row  # the present row, or the table before the first row
    int32_t width  # up to the last column that a cell starts in, so far
    bint is_in_foot  # the rows of a `tfoot` come last, wherever they are written
    bint has_span  # some cell of the present row spans several rows or columns
    bint had_span  # the same for the row before it


cdef struct RowHeadings:
    int32_t count  # of the row's `th` cells, or 0 if one of its other cells has text
    int32_t cells  # how many `td` and `th` cells the row has
    bint ends_with_heading


cdef inline RowCursor rows_of(
    const Tree* tree, int32_t table, Ints* occupants, const uint8_t* marks, Budget* budget
) noexcept nogil:
    """Return a cursor before a table's first row. `occupants` is room for the grid."""
    return RowCursor(tree, marks, budget, Grid(occupants, 0, 0, 0), table, table, 0, False, False, False)


cdef inline int32_t next_row(const Nodes* nodes, int32_t table, int32_t after) noexcept nogil:
    """Return the row that is written after a row or a section, or the first if `after` is the table. -1 is none."""
    cdef int32_t node = table + 1 if after == table else nodes.last[after] + 1
    while node <= nodes.last[table] and nodes.tag[node] != T_TR:
        node = node + 1 if nodes.tag[node] in (T_THEAD, T_TBODY, T_TFOOT) else nodes.last[node] + 1
    return node if node <= nodes.last[table] else -1


cdef int32_t next_row_shown(const Nodes* nodes, RowCursor* rows) noexcept nogil:
    """Return the next row, or -1. It passes over the table twice, and takes the rows of `tfoot` the second time."""
    cdef int32_t row = next_row(nodes, rows.table, rows.row)
    while row >= 0 and (nodes.tag[nodes.parent[row]] == T_TFOOT) != rows.is_in_foot or row < 0 and not rows.is_in_foot:
        rows.is_in_foot |= row < 0
        row = next_row(nodes, rows.table, row if row >= 0 else rows.table)
    return row


cdef bint is_removed(const RowCursor* rows, int32_t node) noexcept nogil:
    """Return whether a row or a cell has no place in the grid. Marks inside an unread element are not valid."""
    cdef int32_t parent = rows.tree.nodes.parent[node]
    if rows.marks == NULL:
        return False
    if parent != rows.table and (is_unread(rows.marks[parent]) or is_removed(rows, parent)):
        return rows.tree.nodes.tag[node] == T_TR or rows.marks[parent] == REMOVED
    return rows.marks[node] == REMOVED


cdef int move_to_row(Grid* grid, const Nodes* nodes, int32_t table, int32_t previous, int32_t row) except -1 nogil:
    """Move a grid on to a row. `previous` is the row before it, or the table. No span reaches into a new section."""
    if previous == table or nodes.parent[row] != nodes.parent[previous]:
        begin_section(grid)
    else:
        end_row(grid)
    return 0


cdef int begin_next_row(RowCursor* rows) except -1 nogil:
    """Return whether there is another row. Its cells are not yet in the grid."""
    cdef const Nodes* nodes = &rows.tree.nodes
    cdef int32_t row = next_row_shown(nodes, rows)
    cdef int32_t previous = rows.row
    while row >= 0 and is_removed(rows, row):
        rows.row = row
        row = next_row_shown(nodes, rows)
    if row < 0:
        return False
    move_to_row(&rows.grid, nodes, rows.table, previous, row)
    rows.row, rows.had_span, rows.has_span = row, rows.has_span, False
    return True


cdef int go_to_next_row(RowCursor* rows) except -1 nogil:
    """Return whether there is another row, and put its cells into the grid."""
    cdef const Nodes* nodes = &rows.tree.nodes
    cdef int32_t cell
    if not begin_next_row(rows):
        return False
    cell = rows.row + 1
    while cell <= nodes.last[rows.row]:
        if is_cell(nodes, cell) and not is_removed(rows, cell):
            rows.has_span |= place_cell(&rows.grid, rows.tree, cell) > rows.grid.row or rows.grid.width > 1
            rows.width = max(rows.width, rows.grid.column + 1)
            spend(rows.budget, 10 + 16 * rows.grid.width)
        cell = nodes.last[cell] + 1
    spend(rows.budget, 8 * rows.width)
    return True


cdef int32_t width_of_table(RowCursor rows) except -1 nogil:
    while go_to_next_row(&rows):
        pass
    return rows.width


cdef int holds_text(const Nodes* nodes, int32_t root, const uint8_t* marks, Budget* budget) except -1 nogil:
    """Return whether a subtree has a text node or a formula that `marks` does not leave unread."""
    cdef int32_t node = root
    while node <= nodes.last[root]:
        spend(budget, 1)
        if marks != NULL and is_unread(marks[node]):
            node = nodes.last[node]
        elif nodes.tag[node] == T_LEAF or marks != NULL and marks[node] == FORMULA:
            return True
        node += 1
    return False


cdef int count_headings(
    const Nodes* nodes, int32_t row, const uint8_t* marks, Budget* budget, RowHeadings* headings
) except -1 nogil:
    cdef int32_t cell = row + 1
    cdef bint has_data = False
    headings[0] = RowHeadings(0, 0, False)
    while cell <= nodes.last[row]:
        if is_cell(nodes, cell):
            headings.ends_with_heading = nodes.tag[cell] == T_TH
            headings.count += headings.ends_with_heading
            headings.cells += 1
        if nodes.tag[cell] != T_TH and not has_data:
            has_data = holds_text(nodes, cell, marks, budget)
        cell = nodes.last[cell] + 1
    if has_data:
        headings.count = 0
    return 0


cdef int has_only_headings(const RowCursor* rows) except -1 nogil:
    """Return whether only `th` cells of the present row have text. One `th` before empty cells is a row's label."""
    cdef RowHeadings headings
    count_headings(&rows.tree.nodes, rows.row, rows.marks, rows.budget, &headings)
    return headings.count > 1 or headings.count == 1 and headings.ends_with_heading


cdef bint is_all_bold(const Nodes* nodes, int32_t row) noexcept nogil:
    """Return whether a row has something in a `b` or `strong`, and no text outside of those."""
    cdef int32_t node = row + 1
    cdef bint has_text = False
    while node <= nodes.last[row] and nodes.tag[node] != T_LEAF:
        has_text |= nodes.tag[node] in (T_B, T_STRONG) and nodes.last[node] > node
        node = nodes.last[node] + 1 if nodes.tag[node] in (T_B, T_STRONG) else node + 1
    return has_text and node > nodes.last[row]


cdef bint is_in_closed_head(const Nodes* nodes, int32_t row) noexcept nogil:
    """Return whether a row is in a `thead` that other rows follow. Any other `thead` lacks its end tag."""
    cdef int32_t section = nodes.parent[row]
    return nodes.tag[section] == T_THEAD and next_row(nodes, nodes.parent[section], section) >= 0


cdef int begins_header(const RowCursor* rows) except -1 nogil:
    """Return whether the present row, which is the first, is a header. An editor that has no `th` makes it bold."""
    cdef const Nodes* nodes = &rows.tree.nodes
    cdef int32_t second = next_row(nodes, rows.table, rows.row)
    if nodes.tag[nodes.parent[rows.row]] == T_THEAD or has_only_headings(rows):
        return True
    return second >= 0 and is_all_bold(nodes, rows.row) and not is_all_bold(nodes, second)


cdef int continues_header(const RowCursor* rows, int32_t width) except -1 nogil:
    """Return whether the present row is a further level of the header. One cell across the table heads a group."""
    if is_in_closed_head(&rows.tree.nodes, rows.row):
        return True
    return rows.had_span and has_only_headings(rows) and occupant(&rows.grid, 0) != occupant(&rows.grid, width - 1)


cdef int32_t last_header_row(RowCursor rows, int32_t width) except -2 nogil:
    """Return the last row of a table's header, or -1 if the table has no header. Rows with no text do not count."""
    cdef int32_t last_row = -1
    while go_to_next_row(&rows):
        if not holds_text(&rows.tree.nodes, rows.row, rows.marks, rows.budget):
            continue
        if not (continues_header(&rows, width) if last_row >= 0 else begins_header(&rows)):
            break
        last_row = rows.row
    return last_row
