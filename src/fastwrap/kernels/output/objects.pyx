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


cdef inline object read_scalar(const Run* run, const Cell* cell):
    if cell.kind == TEXT_CELL:
        return read_str(cell_text(run, cell))
    if cell.kind == DATE_CELL:
        return read_day(cell_integer(cell))
    if cell.kind == INTEGER_CELL:
        return cell_integer(cell)
    return <object>cell_number(cell) if cell.kind == NUMBER_CELL else None


cdef struct Container:
    PyObject* items  # a list or a dict, which the one around it keeps alive
    Py_ssize_t count
    Py_ssize_t size
    bint is_list


cdef list read_rows(Run* run, const Tape* tape):
    cdef list rows = PyList_New(tape.row_count)
    cdef Container container = Container(<PyObject*>rows, 0, tape.row_count, True)
    cdef Bytes* outer = &run.scratch  # the containers around that one
    cdef const Cell* cell
    cdef Py_ssize_t at
    outer.size = 0
    for at in range(tape.size):
        cell = &tape.cells[at]
        while container.count == container.size:
            pop_bytes(outer, &container, sizeof(Container))
        if cell.kind == LIST_CELL:
            value = PyList_New(cell.size)
        else:
            value = {} if cell.kind == OBJECT_CELL else read_scalar(run, cell)
        if container.is_list:
            Py_INCREF(value)
            PyList_SET_ITEM(<object>container.items, container.count, value)
        else:
            (<dict>container.items)[(<list>run.program.keys)[cell.key]] = value
        container.count += 1
        if cell.kind == LIST_CELL or cell.kind == OBJECT_CELL:
            append_bytes(outer, &container, sizeof(Container))
            container = Container(<PyObject*>value, 0, cell.size, cell.kind == LIST_CELL)
    return rows
