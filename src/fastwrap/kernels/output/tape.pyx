# The cells of tape.pxd, and how a record becomes rows.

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
    """Also days or microseconds since 1970, or a boolean."""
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


cdef inline bint is_container(const Cell* cell) noexcept nogil:
    return cell.kind in (LIST_CELL, OBJECT_CELL, MAP_CELL)


cdef inline const Cell* after_values(const Cell* cell, Py_ssize_t count) noexcept nogil:
    while count:
        count += (cell.size if is_container(cell) else 0) - 1
        cell += 1
    return cell


cdef inline int remark(Tape* tape, int32_t key, Tally counter, int32_t amount) except -1 nogil:
    append_int(&tape.remarks, key)
    append_int(&tape.remarks, counter)
    return append_int(&tape.remarks, amount)


cdef inline void begin_tape(Tape* tape, Bytes* text) noexcept nogil:
    tape.text = text
    tape.record.size = tape.rows.size = tape.inherited.size = tape.row_count = tape.remarks.size = 0


cdef const Cell* flatten(
    Tape* tape, const Cell* holder, Py_ssize_t levels, int32_t inherited, int64_t row_cost, Budget* budget
) except NULL nogil:
    """Add the rows of an object that lies so many levels above them, and return the cell after it.

    Its last key leads on toward the rows, and each of them repeats its other keys.
    """
    cdef const Cell* step = after_values(holder + 1, holder.size - (levels > 0))
    cdef const Cell* cell
    cdef Py_ssize_t base = tape.inherited.size, count, _item
    if not levels:
        spend(budget, row_cost)
        tape.row_count += 1
        add_cell(&tape.rows, OBJECT_CELL, holder.key, 0, inherited + holder.size)
        add_cells(&tape.rows, tape.inherited.data, tape.inherited.data + base)
        add_cells(&tape.rows, holder + 1, step)
        return step
    add_cells(&tape.inherited, holder + 1, step)
    cell = holder + 1
    while cell != step:
        row_cost += 16 + (2 * cell.size if cell.kind == TEXT_CELL else 0)
        cell += 1
    count = step.size if step.kind == LIST_CELL else step.kind == OBJECT_CELL
    remark(tape, step.key, SEEN, 1)
    remark(tape, step.key, FILLED, count > 0)
    cell += step.kind != OBJECT_CELL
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
