# Declares the columns of the output, and the buffers in which arrow.pyx and parquet.pyx collect their values.
#
# The columns form a tree, since a list or a struct has columns inside it. They lie in one array in preorder, which is
# also the order in which the tape (tape.pxd) has their values.

cpdef enum ColumnKind:
    STRING_COLUMN, LIST_COLUMN, STRUCT_COLUMN, JSON_COLUMN
    MAP_COLUMN  # its two children hold the keys and the values
    INTEGER_COLUMN, NUMBER_COLUMN, DATE_COLUMN, TIME_COLUMN, DURATION_COLUMN, BOOLEAN_COLUMN
    DECIMAL_COLUMN, LOCAL_TIME_COLUMN


cdef struct Levels:  # Parquet's repetition or definition levels, run-length encoded
    Bytes runs  # the finished runs, each a count and a level
    int32_t level  # of the run that is not yet written
    int64_t count  # the length of that run


cdef struct OutputColumn:
    int32_t kind
    int32_t size  # of its subtree, itself included
    int32_t list_depth  # how many lists it lies in
    Py_ssize_t length  # nulls included
    Bytes values
    Bytes validity  # this and `offsets` are for Arrow, and the rest for Parquet
    Ints offsets
    Levels repetitions
    Levels definitions
    Py_ssize_t value_count  # nulls not included
    Cell least  # the smallest and the largest value, for Parquet's statistics
    Cell most


cdef inline int append_bit(Bytes* bits, Py_ssize_t count, bint bit) except -1 nogil:
    """Append a bit to a bitmap that has `count` bits so far."""
    if not count & 7:
        append_byte(bits, 0)
    bits.data[count >> 3] |= bit << (count & 7)
    return 0


cdef inline int append_fixed(OutputColumn* column, Py_ssize_t count, int64_t value) except -1 nogil:
    """Append a value of fixed width to a column that has `count` values so far. A double is passed as its bits."""
    cdef int32_t days = <int32_t>value
    if column.kind == DATE_COLUMN:
        return append_bytes(&column.values, &days, 4)
    if column.kind == BOOLEAN_COLUMN:
        return append_bit(&column.values, count, value != 0)
    if column.kind in (INTEGER_COLUMN, NUMBER_COLUMN, DECIMAL_COLUMN, TIME_COLUMN, LOCAL_TIME_COLUMN, DURATION_COLUMN):
        return append_bytes(&column.values, &value, 8)
    return unknown_kind("column", column.kind)


cdef int clear_column(OutputColumn* column) except -1 nogil:
    column.length = column.value_count = column.validity.size = column.offsets.size = column.values.size = 0
    column.repetitions.runs.size = column.repetitions.count = 0
    column.definitions.runs.size = column.definitions.count = 0
    return append_int(&column.offsets, 0)


cdef void free_column(OutputColumn* column) noexcept nogil:
    free(column.validity.data)
    free(column.offsets.data)
    free(column.values.data)
    free(column.repetitions.runs.data)
    free(column.definitions.runs.data)
