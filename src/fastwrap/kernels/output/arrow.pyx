# The tape as Arrow buffers. The columns form a tree in preorder, in the order in which the tape has their values.

cpdef enum ColumnKind:
    STRING_COLUMN, LIST_COLUMN, STRUCT_COLUMN, JSON_COLUMN, INTEGER_COLUMN, NUMBER_COLUMN, DATE_COLUMN


cdef struct ArrowColumn:
    int32_t kind
    int32_t size  # of its subtree, itself included
    Py_ssize_t length
    Bytes validity
    Ints offsets
    Bytes values


cdef inline int append_validity(ArrowColumn* column, bint valid) except -1 nogil:
    if not column.length & 7:
        append_byte(&column.validity, 0)
    column.validity.data[column.length >> 3] |= valid << (column.length & 7)
    column.length += 1
    return 0


cdef int append_null(ArrowColumn* column) except -1 nogil:
    cdef ArrowColumn* child = column + 1
    cdef int64_t zero = 0
    append_validity(column, False)
    if column.kind == STRUCT_COLUMN:
        while child != column + column.size:
            append_null(child)
            child += child.size
    elif column.kind >= INTEGER_COLUMN:
        append_bytes(&column.values, &zero, 4 if column.kind == DATE_COLUMN else 8)
    else:
        append_int(&column.offsets, child.length if column.kind == LIST_COLUMN else column.values.size)
    return 0


cdef const Cell* append_arrow(ArrowColumn* column, Run* run, const Cell* cell) except NULL nogil:
    """Append one value and return the cell after it."""
    cdef const Cell* after = cell + 1
    cdef ArrowColumn* child = column + 1
    cdef int32_t days, _member
    if cell.kind == NULL_CELL:
        append_null(column)
        return after
    append_validity(column, True)
    if column.kind == STRING_COLUMN:
        append_slice(&column.values, cell_text(run, cell))
        append_int(&column.offsets, column.values.size)
    elif column.kind == DATE_COLUMN:
        days = cell_integer(cell)
        append_bytes(&column.values, &days, 4)
    elif column.kind >= INTEGER_COLUMN:
        append_bytes(&column.values, &cell.start, 8)
    elif column.kind == JSON_COLUMN:
        after = append_json(&column.values, run, cell)
        append_int(&column.offsets, column.values.size)
    elif column.kind == LIST_COLUMN:
        for _member in range(cell.size):
            after = append_arrow(child, run, after)
        append_int(&column.offsets, child.length)
    else:
        for _member in range(cell.size):
            after = append_arrow(child, run, after)
            child += child.size
    return after


cdef int clear_column(ArrowColumn* column) except -1 nogil:
    column.length = column.validity.size = column.offsets.size = column.values.size = 0
    return append_int(&column.offsets, 0)


cdef tuple column_buffers(const ArrowColumn* column):
    offsets = PyBytes_FromStringAndSize(<const char*>column.offsets.data, column.offsets.size * sizeof(int32_t))
    return column.length, to_bytes(&column.validity), offsets, to_bytes(&column.values)


cdef void free_column(ArrowColumn* column) noexcept nogil:
    free(column.validity.data)
    free(column.offsets.data)
    free(column.values.data)
