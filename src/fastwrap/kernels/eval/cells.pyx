# `subcell`. One pass over a table lays out its grid, and notes for each row the cells in the wanted columns.
#
# The rule's slot has, in `ints` by row, where that row's cells start in `more` (plus one); they end with -1.

cdef enum:  # HTML's own limits
    MOST_COLSPAN = 1000
    MOST_ROWSPAN = 65534


cdef struct Grid:
    Ints* occupants  # for each column, a cell and the last row that it covers
    int32_t row
    Ints* wanted  # the columns, in order; none until the header has been seen
    bint any_cells  # a header need be no `th`, and so a later one must stand where the first did
    bint may_be_decorated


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


cdef inline bint is_decoration(uint32_t code) noexcept nogil:
    """Whitespace, footnote marks, arrows, shapes and the glyphs of icon fonts."""
    return (code in (c'\n', c'*', c':', 0x2C4, 0x2C5, 0x200B, 0x2020, 0x2021, 0x2139, 0x2303, 0x2304, 0x24D8, 0xFE0F)
            or is_any_space(code) or is_direction_mark(code) or 0x2190 <= code <= 0x21FF or 0x23F4 <= code <= 0x23F7
            or 0x25A0 <= code <= 0x25FF or 0x27F0 <= code <= 0x297F or 0x2B00 <= code <= 0x2BFF
            or 0xE000 <= code <= 0xF8FF or 0x1F53C <= code <= 0x1F53D)


cdef int is_decorated_header(Run* run, const Rule* rule, int32_t cell) except -1 nogil:
    """Whether it is the wanted header with nothing more than decoration, and perhaps a closing footnote."""
    cdef Slice wanted = run.program.strings[run.program.tests[rule.header].value]
    cdef int32_t node = run.nodes.last[cell]
    cdef Span span
    cdef Slice text
    text_of(run, node_span(run, cell), &span)
    while node > cell:
        if run.nodes.tag[node] == T_SUP:
            span.end = max(span.start, run.text.start.data[node])
        node = run.nodes.parent[node]
    text = text_slice(run, span)
    while text.start < text.end and is_decoration(code_at(text.start, text.end)) and text.start[0] != wanted.start[0]:
        read_code_point(&text.start)
    while wanted.start < wanted.end:
        if text.start == text.end or wanted.start[0] != (c' ' if text.start[0] == c'\n' else text.start[0]):
            return False
        text.start, wanted.start = text.start + 1, wanted.start + 1
    while text.start < text.end:
        if not is_decoration(read_code_point(&text.start)):
            return False
    return True


cdef int is_wanted_header(Run* run, const Rule* rule, const Grid* grid, int32_t cell, int32_t column) except -1 nogil:
    cdef Py_ssize_t hint = 0, at
    if grid.any_cells and grid.wanted.size:
        at = seek(grid.wanted.data, 1, grid.wanted.size, column, &hint)
        if at == grid.wanted.size or grid.wanted.data[at] != column:
            return False
    if grid.may_be_decorated:
        return is_decorated_header(run, rule, cell)
    return passes(run, rule.header, node_span(run, cell))


cdef int place_cells(Run* run, const Rule* rule, Grid* grid, int32_t row, bint is_header) except -1 nogil:
    """Give the row's cells their columns, and say whether any of them is the wanted header."""
    cdef Ints* occupants = grid.occupants
    cdef int32_t cell = row + 1, column = 0, width, height, at
    cdef Py_ssize_t base = run.stack.size
    cdef bint is_wanted
    while cell <= run.nodes.last[row]:
        if is_cell(run, cell):
            while 2 * column < occupants.size and occupants.data[2 * column + 1] >= grid.row:
                column += 1
            width = max(1, span_attribute(run, cell, rule.first, MOST_COLSPAN))
            height = span_attribute(run, cell, rule.last, MOST_ROWSPAN)
            is_wanted = is_header and is_wanted_header(run, rule, grid, cell, column)
            while occupants.size < 2 * (column + width):
                append_int(occupants, -1)
            for at in range(column, column + width):
                occupants.data[2 * at] = cell
                occupants.data[2 * at + 1] = grid.row + height - 1 if height else INT32_MAX
                if is_wanted:
                    append_int(&run.stack, at)
            column += width
        cell = run.nodes.last[cell] + 1
    spend(run.allowance, 1 + column)
    if run.stack.size == base:
        return False
    grid.wanted.size = 0
    for at in range(base, run.stack.size):
        append_int(grid.wanted, run.stack.data[at])
    run.stack.size = base
    return True


cdef int note_row(Run* run, Slot* slot, const Grid* grid, int32_t row, bint has_cells) except -1 nogil:
    cdef int32_t column, cell, previous = -1
    cdef Py_ssize_t at
    slot.ints.data[row] = slot.more.size + 1
    for at in range(grid.wanted.size if has_cells else 0):
        column = grid.wanted.data[at]
        if 2 * column < grid.occupants.size:
            cell = grid.occupants.data[2 * column]
            if grid.occupants.data[2 * column + 1] >= grid.row and cell != previous:
                append_int(&slot.more, cell)
                previous = cell
    spend(run.allowance, grid.wanted.size)
    return append_int(&slot.more, -1)


cdef int lay_out_table(Run* run, const Rule* rule, int32_t table, bint any_cells, bint decorated) except -1 nogil:
    """Say whether the wanted columns were found."""
    cdef int32_t section = table + 1, row, headers
    cdef bint is_header, has_data = False
    cdef Grid grid = Grid(&run.grid, 0, &run.wanted_columns, any_cells, decorated)
    grid.wanted.size = 0
    if rule.column >= 0:
        append_int(grid.wanted, rule.column)
    while section <= run.nodes.last[table]:
        grid.occupants.size = grid.row = 0  # a rowspan ends with its section
        row = section + 1
        while row <= run.nodes.last[section]:
            if run.nodes.tag[row] == T_TR:
                headers = count_headers(run, row, any_cells) if rule.header >= 0 else 0
                is_header = place_cells(run, rule, &grid, row, headers > 0)
                # One `th` beside empty cells is more likely a row's own header than the table's.
                is_header |= headers == INT32_MAX or not any_cells and not has_data and headers > 1
                has_data |= not is_header and grid.wanted.size > 0
                note_row(run, &run.slots[rule.slot], &grid, row, not is_header)
                grid.row += 1
            row = run.nodes.last[row] + 1
        section = run.nodes.last[section] + 1
    return grid.wanted.size > 0


cdef int propose_cells(Run* run, Search* search) except -1 nogil:
    cdef Slot* slot = &run.slots[search.rule.slot]
    cdef int32_t row = search.source.first, table, at
    cdef Py_ssize_t base = search.kept.size
    cdef int attempt
    if search.source.kind != NODE or run.nodes.tag[row] != T_TR or row == 0 or run.nodes.parent[row] == 0:
        return 0
    table = run.nodes.parent[run.nodes.parent[row]]
    if not slot.ints.size:
        fill_ints(&slot.ints, run.nodes.count, 0)
    for attempt in range(0 if slot.ints.data[row] else 4):  # the surest kind of header first
        if lay_out_table(run, search.rule, table, attempt >= 2, attempt % 2):
            break
    at = slot.ints.data[row] - 1
    while slot.more.data[at] >= 0:
        propose(run, search, node_span(run, slot.more.data[at]))
        at += 1
    return sort_once_each(search.kept, base, &run.spare)
