# The tape as Arrow buffers. The columns form a tree in preorder, in the order in which the tape has their values.

cpdef enum ColumnKind:
    STRING_COLUMN, LIST_COLUMN, STRUCT_COLUMN, JSON_COLUMN
    INTEGER_COLUMN, NUMBER_COLUMN, DATE_COLUMN, TIME_COLUMN, BOOLEAN_COLUMN


cdef struct OutputColumn:
    int32_t kind
    int32_t size  # of its subtree, itself included
    Py_ssize_t length
    Bytes validity
    Ints offsets
    Bytes values


cdef inline int append_bit(Bytes* bits, Py_ssize_t count, bint bit) except -1 nogil:
    if not count & 7:
        append_byte(bits, 0)
    bits.data[count >> 3] |= bit << (count & 7)
    return 0


cdef inline int append_fixed(OutputColumn* column, int64_t value) except -1 nogil:
    """A number comes as its bits."""
    cdef int32_t days = <int32_t>value
    if column.kind == DATE_COLUMN:
        return append_bytes(&column.values, &days, 4)
    if column.kind == BOOLEAN_COLUMN:
        return append_bit(&column.values, column.length - 1, value != 0)
    if column.kind in (INTEGER_COLUMN, NUMBER_COLUMN, TIME_COLUMN):
        return append_bytes(&column.values, &value, 8)
    return unknown_kind("column", column.kind)


cdef int append_null(OutputColumn* column) except -1 nogil:
    cdef OutputColumn* child = column + 1
    append_bit(&column.validity, column.length, False)
    column.length += 1
    if column.kind == STRUCT_COLUMN:
        while child != column + column.size:
            append_null(child)
            child += child.size
        return 0
    if column.kind == LIST_COLUMN:
        return append_int(&column.offsets, child.length)
    if column.kind in (STRING_COLUMN, JSON_COLUMN):
        return append_int(&column.offsets, column.values.size)
    return append_fixed(column, 0)


cdef const Cell* append_arrow(
    OutputColumn* column, Tape* tape, const OutputKey* keys, const Cell* cell
) except NULL nogil:
    """Append one value and return the cell after it."""
    cdef const Cell* after = cell + 1
    cdef OutputColumn* child = column + 1
    cdef int32_t _member
    if cell.kind == NULL_CELL:
        append_null(column)
        return after
    append_bit(&column.validity, column.length, True)
    column.length += 1
    if column.kind == STRING_COLUMN:
        append_slice(&column.values, cell_text(tape, cell))
        append_int(&column.offsets, column.values.size)
    elif column.kind == JSON_COLUMN:
        after = append_json(&column.values, tape, keys, cell)
        append_int(&column.offsets, column.values.size)
    elif column.kind == LIST_COLUMN:
        for _member in range(cell.size):
            after = append_arrow(child, tape, keys, after)
        append_int(&column.offsets, child.length)
    elif column.kind == STRUCT_COLUMN:
        for _member in range(cell.size):
            after = append_arrow(child, tape, keys, after)
            child += child.size
    else:
        append_fixed(column, cell_integer(cell))
    return after


cdef int clear_column(OutputColumn* column) except -1 nogil:
    column.length = column.validity.size = column.offsets.size = column.values.size = 0
    return append_int(&column.offsets, 0)


cdef tuple column_buffers(const OutputColumn* column):
    offsets = PyBytes_FromStringAndSize(<const char*>column.offsets.data, column.offsets.size * sizeof(int32_t))
    return column.length, to_bytes(&column.validity), offsets, to_bytes(&column.values)


cdef void free_column(OutputColumn* column) noexcept nogil:
    free(column.validity.data)
    free(column.offsets.data)
    free(column.values.data)
