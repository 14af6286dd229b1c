# Works out which columns and rows each cell of a table covers, given `colspan` and `rowspan`.
#
# A caller goes through a table in order: `begin_section` for each `thead`, `tbody` or `tfoot`, `place_cell` for each
# cell, and `end_row` after each row. The `Grid` holds only what covers the present row.

cdef enum:  # HTML's own limits
    MOST_COLSPAN = 1000
    MOST_ROWSPAN = 65534


cdef struct Grid:
    Ints* occupants  # two integers for each column: a cell's node, and the last row that the cell covers
    int32_t row  # the present row, counted within its section, since a rowspan ends with the section
    int32_t column  # the first column of the cell that was placed last
    int32_t width  # how many columns that cell covers


cdef int32_t number_in(const Tree* tree, int32_t node, const char* name, int32_t most) noexcept nogil:
    """Return the number in an attribute such as `colspan`, capped at `most`, or 1 if there is no number."""
    cdef Slice value
    cdef Character character
    cdef int32_t number = -1
    cdef bint has_sign = False
    if not tree.nodes.attributes[node] or not find_written(tree, node, name, &value):
        return 1
    value.start = skip_space_characters(value.start, value.end)
    while value.start < value.end:
        value.start = read_character(value.start, value.end, REFERENCES | IN_ATTRIBUTE, &character)
        if is_digit(character.utf8[0]):
            number = min(max(number, 0) * 10 + character.utf8[0] - c'0', most)
        elif character.utf8[0] == c'+' and number < 0 and not has_sign:
            has_sign = True
        else:
            break
    return 1 if number < 0 else number


cdef inline bint is_cell(const Nodes* nodes, int32_t node) noexcept nogil:
    return nodes.tag[node] == T_TD or nodes.tag[node] == T_TH


cdef inline void begin_section(Grid* grid) noexcept nogil:
    grid.occupants.size = grid.row = grid.column = grid.width = 0


cdef inline void end_row(Grid* grid) noexcept nogil:
    grid.row += 1
    grid.column = grid.width = 0


cdef inline int32_t occupant(const Grid* grid, int32_t column) noexcept nogil:
    """Return the cell that covers a column of the present row, or -1."""
    if 2 * column < grid.occupants.size and grid.occupants.data[2 * column + 1] >= grid.row:
        return grid.occupants.data[2 * column]
    return -1


cdef int place_cell(Grid* grid, const Tree* tree, int32_t cell) except -1 nogil:
    """Give the row's next cell its columns, and return the last row that it covers."""
    cdef int32_t height = number_in(tree, cell, "rowspan", MOST_ROWSPAN), column
    cdef int32_t last_row = grid.row + height - 1 if height else INT32_MAX  # rowspan=0 covers the rest of the section
    grid.column += grid.width
    while occupant(grid, grid.column) >= 0:
        grid.column += 1
    grid.width = max(1, number_in(tree, cell, "colspan", MOST_COLSPAN))
    while grid.occupants.size < 2 * (grid.column + grid.width):
        append_int(grid.occupants, -1)
    for column in range(grid.column, grid.column + grid.width):
        if grid.occupants.data[2 * column + 1] > last_row:
            continue  # the cell crosses a taller one from above, which must go on pushing later cells aside
        grid.occupants.data[2 * column], grid.occupants.data[2 * column + 1] = cell, last_row
    return last_row
