# Writes and reads the cells of the tape, a record as a flat array (tape.pxd), and flattens a record into rows.
#
# For example, {"shop": "A", "item": [{"n": 1}, {"n": 2}]} flattened by one level gives a row for each item, and both
# rows repeat the shop.

cdef inline Cell* add_cell(Cells* cells, int32_t kind, int32_t key, int32_t start, int32_t size) except NULL nogil:
    cdef Cell* cell
    if unlikely(cells.size == cells.capacity):
        cells.data = <Cell*>grown(cells.data, &cells.capacity, cells.size + 1, sizeof(Cell))
    cell = &cells.data[cells.size]
    cell.kind, cell.key, cell.start, cell.size = kind, key, start, size
    cells.size += 1
    return cell


cdef inline int add_cells(Cells* cells, const Cell* start, const Cell* end) except -1 nogil:
    if unlikely(cells.size + (end - start) > cells.capacity):
        cells.data = <Cell*>grown(cells.data, &cells.capacity, cells.size + (end - start), sizeof(Cell))
    if start != end:
        memcpy(cells.data + cells.size, start, (end - start) * sizeof(Cell))
    cells.size += end - start
    return 0


cdef inline int add_integer(Cells* cells, int32_t kind, int32_t key, int64_t integer) except -1 nogil:
    """Append a cell that holds 64 bits: an integer, a boolean, or a count of days or microseconds."""
    memcpy(&add_cell(cells, kind, key, 0, 0).start, &integer, 8)
    return 0


cdef inline int add_number(Cells* cells, int32_t key, double number) except -1 nogil:
    memcpy(&add_cell(cells, NUMBER_CELL, key, 0, 0).start, &number, 8)
    return 0


cdef inline int64_t cell_integer(const Cell* cell) noexcept nogil:
    cdef int64_t integer
    memcpy(&integer, &cell.start, 8)
    return integer


cdef inline double cell_number(const Cell* cell) noexcept nogil:
    cdef double number
    memcpy(&number, &cell.start, 8)
    return number


cdef inline Slice cell_text(const Tape* tape, const Cell* cell) noexcept nogil:
    return slice_of(tape.text.data + cell.start, tape.text.data + cell.start + cell.size)


cdef inline bint cell_has_text(const Cell* cell) noexcept nogil:
    return cell.kind in (TEXT_CELL, JSON_CELL)


cdef inline bint is_container(const Cell* cell) noexcept nogil:
    return cell.kind in (LIST_CELL, OBJECT_CELL, MAP_CELL)


cdef inline const Cell* after_values(const Cell* cell, Py_ssize_t count) noexcept nogil:
    """Return the cell after `count` values, with all that is nested in them."""
    while count:
        count += (cell.size if is_container(cell) else 0) - 1
        cell += 1
    return cell


cdef inline int remark(Tape* tape, int32_t key, Tally counter, int32_t amount) except -1 nogil:
    """Note an amount to add to one of a key's counters in the report."""
    append_int(&tape.remarks, key)
    append_int(&tape.remarks, counter)
    return append_int(&tape.remarks, amount)


cdef inline void begin_tape(Tape* tape, Bytes* text) noexcept nogil:
    tape.text = text
    tape.record.size = tape.rows.size = tape.inherited.size = tape.row_count = tape.remarks.size = 0


cdef const Cell* flatten(
    Tape* tape, const Cell* holder, Py_ssize_t levels, int32_t inherited, int64_t row_cost, Budget* budget
) except NULL nogil:
    """Add the rows of the object `holder`, which lies `levels` above them, and return the cell after the object.

    The object's last key leads on toward the rows, and each row repeats the object's other keys. `inherited` is how
    many members a row takes from further up, and `row_cost` is the work to charge for copying those.
    """
    # The value of the last key; or, for an object that is itself a row, the cell after the object.
    cdef const Cell* descent = after_values(holder + 1, holder.size - (levels > 0))
    cdef const Cell* cell
    cdef Py_ssize_t base = tape.inherited.size, count, _item
    if not levels:
        spend(budget, row_cost)
        tape.row_count += 1
        add_cell(&tape.rows, OBJECT_CELL, holder.key, 0, inherited + holder.size)
        add_cells(&tape.rows, tape.inherited.data, tape.inherited.data + base)
        add_cells(&tape.rows, holder + 1, descent)
        return descent
    add_cells(&tape.inherited, holder + 1, descent)
    cell = holder + 1
    while cell != descent:
        row_cost += 16 + (2 * cell.size if cell_has_text(cell) else 0)
        cell += 1
    count = descent.size if descent.kind == LIST_CELL else descent.kind == OBJECT_CELL  # a null has none
    remark(tape, descent.key, SEEN, 1)
    remark(tape, descent.key, FILLED, count > 0)
    cell += descent.kind != OBJECT_CELL  # step over the cell of a list or a null
    for _item in range(count):
        cell = flatten(tape, cell, levels - 1, inherited + holder.size - 1, row_cost, budget)
    tape.inherited.size = base
    return cell


cdef void free_tape(Tape* tape) noexcept nogil:
    free(tape.record.data)
    free(tape.rows.data)
    free(tape.inherited.data)
    free(tape.remarks.data)
    free(tape.outer.data)
