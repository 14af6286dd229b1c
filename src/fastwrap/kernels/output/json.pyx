# The tape as JSON.

cdef int append_json_string(Bytes* out, Slice text) except -1 nogil:
    """Memory must be readable for a chunk past the end of `text`, as it is in every Bytes."""
    cdef const uint8_t* p = text.start
    cdef Py_ssize_t plain
    cdef Chunk chunk
    cdef char escape[8]
    append_byte(out, c'"')
    while p < text.end:
        reserve_bytes(out, 16)
        chunk = load(p, p + 16)
        store(out.data + out.size, chunk)
        plain = lowest_bit(0x10000 | mask_of(either(equal(chunk, c'"'), equal(chunk, c'\\')))
                           | mask_of(signed_below(chunk, c' ')) & ~mask_of(signed_below(chunk, 0)))
        plain = min(plain, text.end - p)
        out.size += plain
        p += plain
        if plain < 16 and p < text.end:
            if p[0] == c'\n' or p[0] >= c' ':
                append_byte(out, c'\\')
                append_byte(out, c'n' if p[0] == c'\n' else p[0])
            else:
                append_bytes(out, escape, snprintf(escape, sizeof(escape), "\\u%04x", p[0]))
            p += 1
    return append_byte(out, c'"')


def json_string(str text not None):
    cdef bytes padded = text.encode() + bytes(16)
    cdef Slice spelled = slice_of_bytes(padded)
    cdef Bytes out = Bytes(NULL, 0, 0)
    try:
        append_json_string(&out, slice_of(spelled.start, spelled.end - 16))
        return to_bytes(&out)
    finally:
        free(out.data)


cdef int append_json_typed(Bytes* out, const Cell* cell) except -1 nogil:
    cdef char spelled[48]
    cdef int size, year, month, day, at
    cdef bint is_whole = True
    if cell.kind == INTEGER_CELL:
        return append_bytes(out, spelled, snprintf(spelled, sizeof(spelled), "%lld", <long long>cell_integer(cell)))
    if cell.kind == DATE_CELL:
        civil_date(cell_integer(cell), &year, &month, &day)
        return append_bytes(out, spelled, snprintf(spelled, sizeof(spelled), '"%04d-%02d-%02d"', year, month, day))
    size = snprintf(spelled, sizeof(spelled), "%.15g", cell_number(cell))
    if strtod(spelled, NULL) != cell_number(cell):
        size = snprintf(spelled, sizeof(spelled), "%.17g", cell_number(cell))
    for at in range(size):
        is_whole &= is_digit(spelled[at]) or spelled[at] == c'-'
        if spelled[at] == c',':  # the program may have set a C locale
            spelled[at] = c'.'
    append_bytes(out, spelled, size)
    return append_text(out, ".0") if is_whole else 0


cdef struct JsonContainer:
    int32_t left  # how many of its members are still to come
    bint is_object


cdef const Cell* append_json_members(Bytes* out, Run* run, const Cell* cell) except NULL nogil:
    """Append what is inside a list or an object, and its closing bracket. Returns the cell after it."""
    cdef JsonContainer container = JsonContainer(cell.size, cell.kind == OBJECT_CELL)
    cdef Bytes* outer = &run.scratch
    outer.size = 0
    while True:
        if not container.left:
            append_byte(out, c'}' if container.is_object else c']')
            if not outer.size:
                return cell + 1
            pop_bytes(outer, &container, sizeof(JsonContainer))
        else:
            cell += 1
            container.left -= 1
            if container.is_object:
                append_slice(out, run.program.json_keys[cell.key])
            if open_json_value(out, run, cell):
                append_bytes(outer, &container, sizeof(JsonContainer))
                container = JsonContainer(cell.size, cell.kind == OBJECT_CELL)
                continue
        if container.left:
            append_text(out, ", ")


cdef inline int open_json_value(Bytes* out, const Run* run, const Cell* cell) except -1 nogil:
    """Append a plain value or an opening bracket, and say whether it was a bracket."""
    if cell.kind == LIST_CELL or cell.kind == OBJECT_CELL:
        append_byte(out, c'[' if cell.kind == LIST_CELL else c'{')
        return True
    if cell.kind == TEXT_CELL:
        append_json_string(out, cell_text(run, cell))
    elif cell.kind == NULL_CELL:
        append_text(out, "null")
    else:
        append_json_typed(out, cell)
    return False


cdef const Cell* append_json(Bytes* out, Run* run, const Cell* cell) except NULL nogil:
    """Append one value and return the cell after it."""
    return append_json_members(out, run, cell) if open_json_value(out, run, cell) else cell + 1


cdef int append_json_lines(Bytes* out, Run* run, const Tape* tape, Slice opening) except -1 nogil:
    """Append a line per row. `opening` is the brace and the members that come before the wrapper's."""
    cdef const Cell* row = tape.cells
    cdef Py_ssize_t _row
    for _row in range(tape.row_count):
        append_slice(out, opening)
        if row.size and opening.end - opening.start > 1:
            append_text(out, ", ")
        row = append_json_members(out, run, row)
        append_byte(out, c'\n')
    return 0
