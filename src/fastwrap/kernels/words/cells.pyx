# Works out the row and the column of each table cell on a page, and which header cells are over it.
#
# To lay out a table is to place its cells on a grid, allowing for `colspan` and `rowspan`. That happens when one of its
# cells is first asked about. A cell's number is its index in `placed`, and is not the number of its node.
#
# A `RowCursor` walks the rows of a table, and its `row` is the node of the present `tr`. Its `Grid` knows which columns
# are taken, and `grid.row` counts from 0 in each thead, tbody or tfoot. `nodes.last[node]` is the last node in a node.

cdef struct PlacedCell:  # the cells of a row have consecutive numbers
    int32_t node, table, row, column
    int32_t height  # in rows
    int32_t rows  # how many its table has
    int32_t row_first, row_stop  # the numbers of the cells of its row; the stop is exclusive
    int32_t below  # the number of the next cell that starts in its column, or -1
    int32_t header  # the number of the nearest header cell over its first column, or -1
    bint is_in_header


@cython.final
cdef class TableCells:
    """The cells of all tables on one page. It is false if the page has no table row."""

    cdef PageTree page
    cdef Bytes placed  # an array of PlacedCell
    cdef Ints around  # for each node, the innermost td or th that holds it, or -1
    cdef Ints numbers  # for each node that is a cell, its number, or -1 until its table is laid out
    # For each column of the table that is being laid out:
    cdef Ints occupants  # the Grid's record of the cell that covers it
    cdef Ints lowest  # the number of the last cell that has started in it
    cdef Ints headers  # the number of the last header cell that covers it

    def __cinit__(self, PageTree page not None):
        cdef const Nodes* nodes = &page.tree.nodes
        cdef int32_t node
        self.page = page
        fill_ints(&self.around, nodes.count, -1)
        fill_ints(&self.numbers, nodes.count, -1)
        for node in range(1, nodes.count):
            self.around.data[node] = node if is_cell(nodes, node) else self.around.data[nodes.parent[node]]

    def __dealloc__(self):
        free(self.placed.data)
        free(self.around.data)
        free(self.numbers.data)
        free(self.occupants.data)
        free(self.lowest.data)
        free(self.headers.data)

    def __bool__(self):
        return next_with_tag(&self.page.tree.nodes, 0, T_TR) < self.page.tree.nodes.count

    cdef inline int32_t count(self) noexcept:
        return self.placed.size // sizeof(PlacedCell)

    cdef inline PlacedCell* at(self, int32_t number) noexcept:
        return <PlacedCell*>self.placed.data + number

    cdef int add_cell(self, PlacedCell cell, int32_t width) except -1:
        """Append a cell that is `width` columns wide, and link it to its header and to the cell above it."""
        cdef int32_t number = self.count(), column
        while self.lowest.size < cell.column + width:
            append_int(&self.lowest, -1)
            append_int(&self.headers, -1)
        cell.header = self.headers.data[cell.column]
        append_bytes(&self.placed, &cell, sizeof(cell))
        if self.lowest.data[cell.column] >= 0:
            self.at(self.lowest.data[cell.column]).below = number
        self.numbers.data[cell.node] = self.lowest.data[cell.column] = number
        if cell.is_in_header:
            for column in range(cell.column, cell.column + width):
                self.headers.data[column] = number
        return 0

    cdef int place_row(self, RowCursor* rows, int32_t row_number, bint is_in_header) except -1:
        cdef const Nodes* nodes = &self.page.tree.nodes
        cdef Grid* grid = &rows.grid
        cdef int32_t node = rows.row + 1, first = self.count(), number, height
        while node <= nodes.last[rows.row]:
            if is_cell(nodes, node):
                # `place_cell` sets `grid.column` and `grid.width`, and returns the last row that the cell covers.
                height = min(place_cell(grid, rows.tree, node) - grid.row, MOST_ROWSPAN) + 1
                self.add_cell(PlacedCell(node=node, table=rows.table, row=row_number, column=grid.column, height=height,
                                         rows=0, row_first=first, row_stop=0, below=-1, header=-1,
                                         is_in_header=is_in_header), grid.width)
            node = nodes.last[node] + 1
        for number in range(first, self.count()):
            self.at(number).row_stop = self.count()
        return 0

    cdef void end_section(self, int32_t first_cell, int32_t row_stop) noexcept:
        """Cut each `rowspan` of a section (a thead, tbody or tfoot) at the section's end."""
        cdef int32_t number
        for number in range(first_cell, self.count()):
            self.at(number).height = min(self.at(number).height, row_stop - self.at(number).row)

    cdef int place_table(self, int32_t table) except -1:
        cdef Budget unlimited = Budget(0, 0, 0, 0, INT64_MAX, INT64_MAX, 0)
        cdef RowCursor rows = rows_of(&self.page.tree, table, &self.occupants, NULL, &unlimited)
        cdef int32_t header_end = last_header_row(rows, width_of_table(rows))  # the node of a `tr`, or -1
        cdef int32_t row_count = 0, first = self.count(), section_first = first, number
        cdef bint is_in_header = header_end >= 0
        self.lowest.size = self.headers.size = 0
        while begin_next_row(&rows):
            if rows.grid.row == 0:  # a new section begins
                self.end_section(section_first, row_count)
                section_first = self.count()
            self.place_row(&rows, row_count, is_in_header)
            is_in_header &= rows.row != header_end
            row_count += 1
        self.end_section(section_first, row_count)
        for number in range(first, self.count()):
            self.at(number).rows = row_count
        return 0

    cdef int32_t number_around(self, int32_t node) except -2:
        """Return the number of the innermost cell that holds a node, or -1."""
        cdef const Nodes* nodes = &self.page.tree.nodes
        cdef int32_t cell = self.around.data[node], row, section, table
        if cell < 0:
            return -1
        row = nodes.parent[cell]
        section = max(nodes.parent[row], 0)
        table = max(nodes.parent[section], 0)
        if self.numbers.data[cell] < 0 and nodes.tag[table] == T_TABLE and nodes.tag[row] == T_TR:
            if nodes.tag[section] in (T_THEAD, T_TBODY, T_TFOOT):
                self.place_table(table)
        return self.numbers.data[cell]

    def cell_around(self, int32_t node):
        """Return the node, table, row, first column and height of the innermost cell that holds a node, or None."""
        self.page.check(node)
        cdef int32_t number = self.number_around(node)
        if number < 0:
            return None
        cdef const PlacedCell* cell = self.at(number)
        return cell.node, cell.table, cell.row, cell.column, cell.height

    def headers_over(self, int32_t node):
        """Return the header cells over the data cell that holds a node, from the top down."""
        self.page.check(node)
        cdef int32_t number = self.number_around(node)
        path = []
        if number >= 0 and not self.at(number).is_in_header:
            while self.at(number).header >= 0:
                number = self.at(number).header
                path.append(self.at(number).node)
        return path[::-1]
