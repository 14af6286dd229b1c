# Evaluates `subcell`, which finds the cell of a table row under a given header or in a given column.
#
# One pass over a table lays out its grid, with rowspan and colspan, and notes each row's cells in the wanted columns.
# The notes are kept in the rule's slot (slots.pyx): `more` has each row's cells followed by -1, and `ints[row]` is
# where they start in `more`, plus one. So 0 means that the table has not been laid out.

cdef struct ColumnSearch:
    Grid grid
    Ints* wanted  # the columns, in order; none until the header has been seen
    bint any_cells  # a header need not be a `th`, and so a later header must stand where the first did
    bint may_be_decorated  # a header may have sort arrows, footnote marks and the like around its text


cdef enum RowRole:
    DATA_ROW
    POSSIBLE_HEADER  # it is a header if it has the wanted one
    LIKELY_HEADER  # several `th` beside empty cells; it is a header also if no data has come before it
    SURE_HEADER


cdef int role_of_row(Run* run, int32_t row, bint any_cells) except -1 nogil:
    """Return a row's RowRole. With `any_cells`, any row of several cells may be a header."""
    cdef int32_t section = run.nodes.parent[row]
    cdef RowHeadings headings
    if run.nodes.tag[section] == T_THEAD and row == section + 1 or is_in_closed_head(run.nodes, row):
        return SURE_HEADER
    count_headings(run.nodes, row, NULL, run.budget, &headings)
    if any_cells:
        return POSSIBLE_HEADER if headings.cells > 1 else DATA_ROW
    if not headings.count:
        return DATA_ROW
    # One `th` beside empty cells is more likely a row's own label than the table's header.
    return SURE_HEADER if headings.count == headings.cells else LIKELY_HEADER if headings.count > 1 else POSSIBLE_HEADER


cdef inline bint is_decoration(uint32_t code) noexcept nogil:
    """Return whether a character is whitespace, a footnote mark, an arrow, a shape or a glyph of an icon font."""
    # Single characters: two arrowheads, zero-width space, dagger, double dagger, information sign, two more
    # arrowheads, circled i, emoji selector. Ranges: arrows, media triangles, geometric shapes, supplemental arrows
    # (with Braille between them), more symbols and arrows, private use, emoji triangles.
    return (code in (c'\n', c'*', c':', 0x2C4, 0x2C5, 0x200B, 0x2020, 0x2021, 0x2139, 0x2303, 0x2304, 0x24D8, 0xFE0F)
            or is_any_space(code) or is_direction_mark(code) or 0x2190 <= code <= 0x21FF or 0x23F4 <= code <= 0x23F7
            or 0x25A0 <= code <= 0x25FF or 0x27F0 <= code <= 0x297F or 0x2B00 <= code <= 0x2BFF
            or 0xE000 <= code <= 0xF8FF or 0x1F53C <= code <= 0x1F53D)


cdef int is_decorated_header(Run* run, const Rule* rule, int32_t cell) except -1 nogil:
    """Return whether a cell has the wanted header's text, apart from decoration and a closing `sup` footnote."""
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


cdef int is_wanted_header(Run* run, const Rule* rule, const ColumnSearch* columns, int32_t cell) except -1 nogil:
    cdef Py_ssize_t hint = 0, index
    if columns.any_cells and columns.wanted.size:
        index = seek(columns.wanted.data, 1, columns.wanted.size, columns.grid.column, &hint)
        if index == columns.wanted.size or columns.wanted.data[index] != columns.grid.column:
            return False
    if columns.may_be_decorated:
        return is_decorated_header(run, rule, cell)
    return passes(run, rule.header, node_span(run, cell))


cdef int place_cells(Run* run, const Rule* rule, ColumnSearch* columns, int32_t row, bint is_header) except -1 nogil:
    """Give the row's cells their columns, and return whether any is the wanted header.

    If so, the columns of those cells replace `columns.wanted`.
    """
    cdef Grid* grid = &columns.grid
    cdef int32_t cell = row + 1, index
    cdef Py_ssize_t base = run.stack.size
    while cell <= run.nodes.last[row]:
        if is_cell(run.nodes, cell):
            place_cell(grid, run.tree, cell)
            if is_header and is_wanted_header(run, rule, columns, cell):
                for index in range(grid.column, grid.column + grid.width):
                    append_int(&run.stack, index)
        cell = run.nodes.last[cell] + 1
    spend(run.budget, 1 + grid.column + grid.width)
    if run.stack.size == base:
        return False
    columns.wanted.size = 0
    for index in range(base, run.stack.size):
        append_int(columns.wanted, run.stack.data[index])
    run.stack.size = base
    return True


cdef int note_row(Run* run, Slot* slot, const ColumnSearch* columns, int32_t row, bint has_cells) except -1 nogil:
    """Note in the slot the row's cells in the wanted columns, or no cells unless `has_cells`."""
    cdef int32_t cell, previous = -1
    cdef Py_ssize_t index
    slot.ints.data[row] = slot.more.size + 1
    if has_cells:
        for index in range(columns.wanted.size):
            cell = occupant(&columns.grid, columns.wanted.data[index])
            if cell >= 0 and cell != previous:
                append_int(&slot.more, cell)
                previous = cell
    spend(run.budget, columns.wanted.size)
    return append_int(&slot.more, -1)


cdef int lay_out_table(Run* run, const Rule* rule, int32_t table, bint any_cells, bint decorated) except -1 nogil:
    """Note the wanted cells of every row, and return whether the wanted columns were found."""
    cdef int32_t section = table + 1, row, role
    cdef bint is_header, has_data = False
    cdef ColumnSearch columns = ColumnSearch(Grid(&run.grid, 0, 0, 0), &run.wanted_columns, any_cells, decorated)
    columns.wanted.size = 0
    if rule.column >= 0:
        append_int(columns.wanted, rule.column)
    while section <= run.nodes.last[table]:
        begin_section(&columns.grid)
        row = section + 1
        while row <= run.nodes.last[section]:
            if run.nodes.tag[row] == T_TR:
                role = role_of_row(run, row, any_cells) if rule.header >= 0 else <int>DATA_ROW
                is_header = place_cells(run, rule, &columns, row, role != DATA_ROW)
                is_header |= role == SURE_HEADER or role == LIKELY_HEADER and not has_data
                has_data |= not is_header and columns.wanted.size > 0
                note_row(run, &run.slots[rule.slot], &columns, row, not is_header)
                end_row(&columns.grid)
            row = run.nodes.last[row] + 1
        section = run.nodes.last[section] + 1
    return columns.wanted.size > 0


cdef bint is_same_name(Slice header, Slice wanted) noexcept nogil:
    """Return whether two names are equal, where a line feed in `header` counts as a space."""
    cdef Py_ssize_t index
    if header.end - header.start != wanted.end - wanted.start:
        return False
    for index in range(header.end - header.start):
        if wanted.start[index] != (c' ' if header.start[index] == c'\n' else header.start[index]):
            return False
    return True


cdef int lay_out_by_column_names(Run* run, const Rule* rule, int32_t table, bint as_read) except -1 nogil:
    """Like `lay_out_table`, but look for the header among the names of whole columns, which join their header rows.

    With `as_read`, the names are those of `tabledata`, which has no hidden text and writes km^2.
    """
    cdef Slice wanted = run.program.strings[run.program.tests[rule.header].value]
    cdef View* view = &run.view
    cdef ColumnSearch columns
    cdef RowCursor rows
    cdef int32_t width, header_end, column
    cdef bint is_in_header = True
    if not is_data_table(run, table):
        return False
    begin_view(view, run.tree, table, run.nodes.last[table], run.budget)
    if as_read:
        mark_view(view)
    lay_out_view(view, table + 1 if as_read else INT32_MAX, &run.scratch)
    rows = rows_in_view(view, table)
    width = width_of_table(rows)
    header_end = find_header(view, width, &run.grid)
    columns.wanted, run.wanted_columns.size = &run.wanted_columns, 0
    if header_end >= 0:
        for column in range(width):
            join_header(view, &run.grid, width, column, &run.scratch)
            if is_same_name(contents(&run.scratch), wanted):
                append_int(columns.wanted, column)
    while columns.wanted.size and go_to_next_row(&rows):
        columns.grid = rows.grid
        note_row(run, &run.slots[rule.slot], &columns, rows.row, not is_in_header)
        is_in_header &= rows.row != header_end
    return columns.wanted.size > 0


cdef int find_columns(Run* run, const Rule* rule, int32_t table) except -1 nogil:
    """Lay out a table by the surest kind of header that it has, and return whether the columns were found."""
    return (lay_out_table(run, rule, table, any_cells=False, decorated=False)
            or lay_out_table(run, rule, table, any_cells=False, decorated=True)
            or lay_out_by_column_names(run, rule, table, as_read=False)
            or lay_out_by_column_names(run, rule, table, as_read=True)
            or lay_out_table(run, rule, table, any_cells=True, decorated=False)
            or lay_out_table(run, rule, table, any_cells=True, decorated=True))


cdef int propose_cells(Run* run, Search* search) except -1 nogil:
    """Propose the wanted cells as the rule's targets, if its source is a table row."""
    cdef Slot* slot = &run.slots[search.rule.slot]
    cdef int32_t row = search.source.first, table, index
    cdef Py_ssize_t base = search.kept.size
    if search.source.kind != NODE or run.nodes.tag[row] != T_TR or row == 0 or run.nodes.parent[row] == 0:
        return 0
    table = run.nodes.parent[run.nodes.parent[row]]
    if not slot.ints.size:
        fill_ints(&slot.ints, run.nodes.count, 0)
    if not slot.ints.data[row]:
        find_columns(run, search.rule, table)
    index = slot.ints.data[row] - 1
    while slot.more.data[index] >= 0:
        propose(run, search, node_span(run, slot.more.data[index]))
        index += 1
    return sort_once_each(search.kept, base, &run.spare)
