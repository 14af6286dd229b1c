# Writes the values on a tape (tape.pxd) as Parquet's data pages, one for each leaf of the column tree (columns.pyx).
#
# Parquet stores only the values that are not null, and describes the nesting by two levels for each entry. The
# repetition level says at which depth of list the entry starts a new item, or is 0 for a new row. The definition level
# counts how many of the optional or repeated things on the way to the entry are present.

cdef inline int end_level_run(Levels* levels) except -1 nogil:
    """Write the present run as Parquet's RLE has it: twice its length as a varint, and then its level."""
    cdef uint64_t header = levels.count << 1
    while header >= 128:
        append_byte(&levels.runs, header & 127 | 128)
        header >>= 7
    append_byte(&levels.runs, header)
    levels.count = 0
    return append_byte(&levels.runs, levels.level)


cdef inline int append_level(Levels* levels, int32_t level) except -1 nogil:
    if level != levels.level and levels.count:
        end_level_run(levels)
    levels.level = level
    levels.count += 1
    return 0


cdef inline int append_levels(OutputColumn* leaf, int32_t repetition, int32_t definition) except -1 nogil:
    leaf.length += 1
    append_level(&leaf.repetitions, repetition)
    return append_level(&leaf.definitions, definition)


cdef int append_absence(OutputColumn* column, int32_t repetition, int32_t definition) except -1 nogil:
    """Note a null or an empty list in every leaf column under `column`."""
    cdef Py_ssize_t index
    for index in range(column.size):
        if column[index].size == 1:
            append_levels(column + index, repetition, definition)
    return 0


cdef inline bint is_less(const Cell* a, const Cell* b) noexcept nogil:
    return cell_number(a) < cell_number(b) if a.kind == NUMBER_CELL else cell_integer(a) < cell_integer(b)


cdef inline int append_parquet_value(OutputColumn* leaf, const Cell* cell) except -1 nogil:
    """Append a value of fixed width, and update the column's least and greatest value."""
    if not leaf.value_count or is_less(cell, &leaf.least):
        leaf.least = cell[0]
    if not leaf.value_count or is_less(&leaf.most, cell):
        leaf.most = cell[0]
    return append_fixed(leaf, leaf.value_count, cell_integer(cell))


cdef const Cell* append_parquet(
    OutputColumn* column, Tape* tape, const OutputKey* keys, const Cell* cell, int32_t repetition, int32_t definition
) except NULL nogil:
    """Append the value at `cell`, and return the cell after it. `definition` is the level that a null would have."""
    cdef const Cell* after = cell + 1
    cdef OutputColumn* child = column + 1
    cdef Py_ssize_t start = column.values.size
    cdef int32_t member, size
    if cell.kind == NULL_CELL or column.kind in (LIST_COLUMN, MAP_COLUMN) and not cell.size:
        append_absence(column, repetition, definition + (cell.kind != NULL_CELL))
    elif column.kind == LIST_COLUMN:
        for member in range(cell.size):
            after = append_parquet(child, tape, keys, after, child.list_depth if member else repetition, definition + 2)
    elif column.kind == MAP_COLUMN:  # a key cannot be null, and so has one level less
        for member in range(cell.size):
            after = append_parquet(child + (member & 1), tape, keys, after,
                                   child.list_depth if member > 1 else repetition, definition + 1 + (member & 1))
    elif column.kind == STRUCT_COLUMN:
        for _ in range(cell.size):
            after = append_parquet(child, tape, keys, after, repetition, definition + 1)
            child += child.size
    else:
        append_levels(column, repetition, definition + 1)
        if column.kind == STRING_COLUMN:
            append_bytes(&column.values, &cell.size, 4)
            append_slice(&column.values, cell_text(tape, cell))
        elif column.kind == JSON_COLUMN:
            append_bytes(&column.values, &cell.size, 4)  # holds the place of the size, which is set below
            after = append_json(&column.values, tape, keys, cell)
            size = column.values.size - start - 4
            memcpy(column.values.data + start, &size, 4)
        else:
            append_parquet_value(column, cell)
        column.value_count += 1
    return after


cdef bytes level_section(Levels* levels):
    """Return the levels as a data page holds them: their size in four bytes, and then the runs."""
    if levels.count:
        end_level_run(levels)
    return (<object>levels.runs.size).to_bytes(4, "little") + to_bytes(&levels.runs)


cdef inline bint sorts_before(Slice a, Slice b) noexcept nogil:
    cdef int order = memcmp(a.start, b.start, min(a.end - a.start, b.end - b.start))
    return order < 0 if order else a.end - a.start < b.end - b.start


cdef tuple text_bounds(const OutputColumn* leaf):
    """Return the least and the greatest text of a column that has some, in the order of their bytes."""
    cdef Slice text = slice_of(NULL, leaf.values.data), least = text, most = text
    cdef int32_t size
    cdef Py_ssize_t index
    for index in range(leaf.value_count):
        memcpy(&size, text.end, 4)
        text = slice_of(text.end + 4, text.end + 4 + size)
        if not index or sorts_before(text, least):
            least = text
        if not index or sorts_before(most, text):
            most = text
    return slice_to_str(least), slice_to_str(most)


cdef tuple parquet_page(OutputColumn* leaf):
    """Return a column's page as bytes, its counts of levels and of values, and its least and greatest value.

    The last two come as a pair, which is empty for booleans, for texts in lists, and for a column with no values.
    """
    reserve_bytes(&leaf.values, 0)
    values = PyMemoryView_FromMemory(<char*>leaf.values.data, leaf.values.size, PyBUF_READ)
    repetitions = level_section(&leaf.repetitions) if leaf.list_depth else b""
    bounds = ()
    if leaf.value_count and leaf.kind == NUMBER_COLUMN:
        bounds = cell_number(&leaf.least), cell_number(&leaf.most)
    elif leaf.value_count and leaf.kind not in (STRING_COLUMN, JSON_COLUMN, BOOLEAN_COLUMN):
        bounds = cell_integer(&leaf.least), cell_integer(&leaf.most)
    elif leaf.value_count and leaf.kind == STRING_COLUMN and not leaf.list_depth:
        bounds = text_bounds(leaf)
    return b"".join([repetitions, level_section(&leaf.definitions), values]), leaf.length, leaf.value_count, bounds
