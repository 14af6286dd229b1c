# Writes the values on a tape (tape.pxd) into Arrow's buffers: a validity bitmap, offsets and values for each column.
#
# Columns (columns.pyx) lie in preorder, so a column's first child is `column + 1`, and a child's next sibling is `child
# + child.size`.

cdef inline int append_arrow_value(OutputColumn* column, int64_t value) except -1 nogil:
    """Append a value of fixed width. Arrow's decimals have 128 bits, so their upper half repeats the sign."""
    cdef int64_t upper_half = -1 if value < 0 else 0
    append_fixed(column, column.length - 1, value)
    return append_bytes(&column.values, &upper_half, 8) if column.kind == DECIMAL_COLUMN else 0


cdef int append_null(OutputColumn* column) except -1 nogil:
    cdef OutputColumn* child = column + 1
    append_bit(&column.validity, column.length, False)
    column.length += 1
    if column.kind == STRUCT_COLUMN:
        while child != column + column.size:
            append_null(child)
            child += child.size
        return 0
    if column.kind in (LIST_COLUMN, MAP_COLUMN):
        return append_int(&column.offsets, child.length)
    if column.kind in (STRING_COLUMN, JSON_COLUMN):
        return append_int(&column.offsets, column.values.size)
    return append_arrow_value(column, 0)


cdef const Cell* append_arrow(
    OutputColumn* column, Tape* tape, const OutputKey* keys, const Cell* cell
) except NULL nogil:
    """Append the value at `cell` to the column, and return the cell after the value."""
    cdef const Cell* after = cell + 1
    cdef OutputColumn* child = column + 1
    cdef int32_t member, _member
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
    elif column.kind in (LIST_COLUMN, MAP_COLUMN):
        for member in range(cell.size):
            # A map's members go to its two children in turn. A list has only one child.
            after = append_arrow(child + (member & (column.kind == MAP_COLUMN)), tape, keys, after)
        append_int(&column.offsets, child.length)
    elif column.kind == STRUCT_COLUMN:
        for _member in range(cell.size):
            after = append_arrow(child, tape, keys, after)
            child += child.size
    else:
        append_arrow_value(column, cell_integer(cell))
    return after


cdef tuple column_buffers(const OutputColumn* column):
    """Return a column's length, and then its validity bitmap, offsets and values as bytes."""
    offsets = PyBytes_FromStringAndSize(<const char*>column.offsets.data, column.offsets.size * sizeof(int32_t))
    return column.length, to_bytes(&column.validity), offsets, to_bytes(&column.values)
