# `subcell`. One pass over a table lays out its grid, and notes for each row the cells in the wanted columns.
#
# The rule's slot has, in `ints` by row, where that row's cells start in `more` (plus one); they end with -1.

cdef enum:  # HTML's own limits
    MOST_COLSPAN = 1000
    MOST_ROWSPAN = 65534


cdef struct Grid:
    Ints* occupants  # for each column, a cell and the last row that it covers
    int32_t row
    int32_t first_column  # the wanted ones; -1 until the header has been seen
    int32_t last_column
    bint keeps_columns  # a later header must stand where the first did


cdef int32_t span_attribute(Run* run, int32_t cell, int32_t attribute, int32_t most) except -1 nogil:
    cdef Span value
    cdef int32_t number = 0, at
    if not attribute_of(run, attribute, node_span(run, cell), &value):
        return 1
    at = trimmed(run, value).start
    at += at < value.end and run.text.utf8.data[at] == c'+'
    if at == value.end or not is_digit(run.text.utf8.data[at]):
        return 1
    while at < value.end and is_digit(run.text.utf8.data[at]):
        number = min(number * 10 + run.text.utf8.data[at] - c'0', most)
        at += 1
    return number


cdef inline bint is_cell(const Run* run, int32_t node) noexcept nogil:
    return run.nodes.tag[node] == T_TD or run.nodes.tag[node] == T_TH


cdef int count_headers(Run* run, int32_t row, bint any_cells) except -1 nogil:
    """0 unless the row is in the `thead` or its only cells with text are `th`. With `any_cells`, several cells do."""
    cdef int32_t cell = row + 1, cells = 0, headers = 0
    cdef Span text
    if run.nodes.tag[run.nodes.parent[row]] == T_THEAD:
        return INT32_MAX
    while cell <= run.nodes.last[row]:
        cells += is_cell(run, cell)
        headers += run.nodes.tag[cell] == T_TH
        if run.nodes.tag[cell] == T_TD and not any_cells:
            text_of(run, node_span(run, cell), &text)
            if text.start != text.end:
                return 0
        cell = run.nodes.last[cell] + 1
    if any_cells:
        return cells if cells > 1 else 0
    return INT32_MAX if headers and headers == cells else headers


cdef int place_cells(Run* run, const Rule* rule, Grid* grid, int32_t row, bint is_header) except -1 nogil:
    """Give the row's cells their columns, and say whether one of them is the wanted header."""
    cdef Ints* occupants = grid.occupants
    cdef int32_t cell = row + 1, column = 0, width, height, at
    cdef bint found = False
    while cell <= run.nodes.last[row]:
        if is_cell(run, cell):
            while 2 * column < occupants.size and occupants.data[2 * column + 1] >= grid.row:
                column += 1
            width = max(1, span_attribute(run, cell, rule.first, MOST_COLSPAN))
            height = span_attribute(run, cell, rule.last, MOST_ROWSPAN)
            while occupants.size < 2 * (column + width):
                append_int(occupants, -1)
            for at in range(column, column + width):
                occupants.data[2 * at] = cell
                occupants.data[2 * at + 1] = grid.row + height - 1 if height else INT32_MAX
            if (is_header and not found and (not grid.keeps_columns or grid.first_column in (-1, column))
                    and passes(run, rule.header, node_span(run, cell))):
                found, grid.first_column, grid.last_column = True, column, column + width - 1
            column += width
        cell = run.nodes.last[cell] + 1
    spend(run.allowance, 1 + column)
    return found


cdef int note_row(Run* run, Slot* slot, const Grid* grid, int32_t row, bint has_cells) except -1 nogil:
    cdef int32_t column, cell, previous = -1
    slot.ints.data[row] = slot.more.size + 1
    if has_cells and grid.first_column >= 0:
        spend(run.allowance, grid.last_column - grid.first_column)
        for column in range(grid.first_column, min(grid.last_column + 1, grid.occupants.size // 2)):
            cell = grid.occupants.data[2 * column]
            if grid.occupants.data[2 * column + 1] >= grid.row and cell != previous:
                append_int(&slot.more, cell)
                previous = cell
    return append_int(&slot.more, -1)


cdef int lay_out_table(Run* run, const Rule* rule, int32_t table, bint any_cells) except -1 nogil:
    """Say whether the wanted columns were found."""
    cdef int32_t section = table + 1, row, headers
    cdef bint is_header, has_data = False
    cdef Grid grid = Grid(&run.grid, 0, rule.column, rule.column, any_cells)
    while section <= run.nodes.last[table]:
        grid.occupants.size = grid.row = 0  # a rowspan ends with its section
        row = section + 1
        while row <= run.nodes.last[section]:
            if run.nodes.tag[row] == T_TR:
                headers = count_headers(run, row, any_cells) if rule.header >= 0 else 0
                is_header = place_cells(run, rule, &grid, row, headers > 0)
                # One `th` beside empty cells is more likely a row's own header than the table's.
                is_header |= headers == INT32_MAX or not any_cells and not has_data and headers > 1
                has_data |= not is_header and grid.first_column >= 0
                note_row(run, &run.slots[rule.slot], &grid, row, not is_header)
                grid.row += 1
            row = run.nodes.last[row] + 1
        section = row
    return grid.first_column >= 0


cdef int propose_cells(Run* run, Search* search) except -1 nogil:
    cdef Slot* slot = &run.slots[search.rule.slot]
    cdef int32_t row = search.source.first, table, at
    cdef Py_ssize_t base = search.kept.size
    if search.source.kind != NODE or run.nodes.tag[row] != T_TR:
        return 0
    table = run.nodes.parent[run.nodes.parent[row]]
    if not slot.ints.size:
        fill_ints(&slot.ints, run.nodes.count, 0)
    if not slot.ints.data[row] and not lay_out_table(run, search.rule, table, False):
        lay_out_table(run, search.rule, table, True)
    at = slot.ints.data[row] - 1
    while slot.more.data[at] >= 0:
        propose(run, search, node_span(run, slot.more.data[at]))
        at += 1
    return sort_once_each(search.kept, base, &run.spare)
