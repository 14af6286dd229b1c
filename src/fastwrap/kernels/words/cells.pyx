# The cells of a page's tables. A table is worked out when it is first asked about.

cdef struct PlacedCell:  # those of a row follow each other
    int32_t node, table, row, column
    int32_t height  # in rows
    int32_t rows  # of its table
    int32_t row_first, row_stop  # the cells of its row
    int32_t top  # the node of the first cell that starts in its column
    int32_t below  # the next cell that starts in its column, or -1


@cython.final
cdef class TableCells:
    cdef PageTree page
    cdef Bytes placed
    cdef Ints around  # for each node, the innermost td or th that holds it, or -1
    cdef Ints numbers  # for each node, where it is in `placed`, or -1
    cdef Ints occupants, lowest  # for each column of the table that is being placed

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

    def __bool__(self):
        return next_with_tag(&self.page.tree.nodes, 0, T_TR) < self.page.tree.nodes.count

    cdef inline int32_t count(self) noexcept:
        return self.placed.size // sizeof(PlacedCell)

    cdef inline PlacedCell* at(self, int32_t number) noexcept:
        return <PlacedCell*>self.placed.data + number

    cdef int place_row(self, Grid* grid, int32_t table, int32_t row, int32_t number) except -1:
        cdef const Nodes* nodes = &self.page.tree.nodes
        cdef int32_t node = row + 1, first = self.count(), at, last_row
        cdef PlacedCell cell
        while node <= nodes.last[row]:
            if is_cell(nodes, node):
                last_row = place_cell(grid, &self.page.tree, node)
                cell = PlacedCell(node, table, number, grid.column, min(last_row - grid.row, MOST_ROWSPAN) + 1,
                                  0, first, 0, node, -1)
                while self.lowest.size <= grid.column:
                    append_int(&self.lowest, -1)
                if self.lowest.data[grid.column] >= 0:
                    self.at(self.lowest.data[grid.column]).below = self.count()
                    cell.top = self.at(self.lowest.data[grid.column]).top
                self.numbers.data[node] = self.lowest.data[grid.column] = self.count()
                append_bytes(&self.placed, &cell, sizeof(cell))
            node = nodes.last[node] + 1
        for at in range(first, self.count()):
            self.at(at).row_stop = self.count()
        end_row(grid)
        return 0

    cdef int place_table(self, int32_t table) except -1:
        cdef const Nodes* nodes = &self.page.tree.nodes
        cdef Grid grid = Grid(&self.occupants, 0, 0, 0)
        cdef int32_t section = table + 1, rows = 0, first = self.count(), row, section_first, at
        self.lowest.size = 0
        while section <= nodes.last[table]:
            begin_section(&grid)
            row, section_first = section + 1, self.count()
            while row <= nodes.last[section]:
                if nodes.tag[row] == T_TR:
                    self.place_row(&grid, table, row, rows)
                    rows += 1
                row = nodes.last[row] + 1
            for at in range(section_first, self.count()):
                self.at(at).height = min(self.at(at).height, rows - self.at(at).row)
            section = nodes.last[section] + 1
        for at in range(first, self.count()):
            self.at(at).rows = rows
        return 0

    cdef int32_t number_around(self, int32_t node) except -2:
        """That of the innermost cell, or -1."""
        cdef const Nodes* nodes = &self.page.tree.nodes
        cdef int32_t cell = self.around.data[node], table = cell
        if cell < 0:
            return -1
        if self.numbers.data[cell] < 0:
            for _ in range(3):
                table = max(nodes.parent[table], 0)
            if nodes.tag[table] == T_TABLE and nodes.tag[nodes.parent[cell]] == T_TR:
                self.place_table(table)
        return self.numbers.data[cell]

    def cell_around(self, int32_t node):
        """The innermost: its node, table, row and first column, how many rows it spans, and that column's top."""
        self.page.check(node)
        cdef int32_t number = self.number_around(node)
        if number < 0:
            return None
        cdef const PlacedCell* cell = self.at(number)
        return cell.node, cell.table, cell.row, cell.column, cell.height, cell.top
