# The tape as Python objects.

cdef enum:
    ORDINAL_OF_1970 = 719163


cdef inline str read_str(Slice text):
    """Memory is readable for a chunk past the end of `text`."""
    cdef Py_ssize_t size = text.end - text.start, at
    cdef uint32_t wide = 0
    cdef str made
    for at in range(0, size, 16):
        wide |= mask_of(signed_below(load_whole(text.start + at), 0)) & ((1U << min(size - at, 16)) - 1)
    if wide or size < 2:
        return slice_to_str(text)
    made = PyUnicode_New(size, 127)
    memcpy(PyUnicode_DATA(made), text.start, size)
    return made


cdef object date_from_ordinal = None  # loaded late, since few wrappers have dates


cdef object read_day(int64_t days):
    global date_from_ordinal
    if date_from_ordinal is None:
        from datetime import date
        date_from_ordinal = date.fromordinal
    return date_from_ordinal(days + ORDINAL_OF_1970)


cdef object read_object(const Run* run, const Cell** cursor):
    cdef const Cell* cell = cursor[0]
    cdef Py_ssize_t at
    cdef dict members
    cdef list items
    cursor[0] += 1
    if cell.kind == TEXT_CELL:
        return read_str(cell_text(run, cell))
    if cell.kind == OBJECT_CELL:
        members = {}
        for _ in range(cell.size):
            key = (<list>run.program.keys)[cursor[0].key]
            members[key] = read_object(run, cursor)
        return members
    if cell.kind == LIST_CELL:
        items = PyList_New(cell.size)
        for at in range(cell.size):
            item = read_object(run, cursor)
            Py_INCREF(item)
            PyList_SET_ITEM(items, at, item)
        return items
    if cell.kind == DATE_CELL:
        return read_day(cell_integer(cell))
    if cell.kind == INTEGER_CELL:
        return cell_integer(cell)
    return <object>cell_number(cell) if cell.kind == NUMBER_CELL else None


cdef list read_rows(const Run* run, const Tape* tape):
    cdef const Cell* cursor = tape.cells
    return [read_object(run, &cursor) for _ in range(tape.row_count)]
