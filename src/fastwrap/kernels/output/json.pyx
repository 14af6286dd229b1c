# The tape as JSON. In every format, memory is readable for a chunk past any text, since that is in a Bytes.

cdef int append_json_escape(Bytes* out, uint8_t byte) except -1 nogil:
    cdef const char* digits = "0123456789abcdef"
    cdef const char* letters = "btn_fr"
    append_byte(out, c'\\')
    if byte >= c' ':
        return append_byte(out, byte)
    if byte in b"\b\t\n\f\r":
        return append_byte(out, letters[byte - 8])
    append_text(out, "u00")
    append_byte(out, digits[byte >> 4])
    return append_byte(out, digits[byte & 15])


cdef inline int append_json_string(Bytes* out, Slice text) except -1 nogil:
    cdef Chunk chunk
    append_byte(out, c'"')
    while text.start < text.end:
        reserve_bytes(out, 16)
        chunk = load_whole(text.start)
        if keep_plain_bytes(
                out, &text, chunk, mask_of(either(equal(chunk, c'"'), equal(chunk, c'\\'))) | control_bytes(chunk)):
            append_json_escape(out, text.start[0])
            text.start += 1
    return append_byte(out, c'"')


cdef struct JsonContainer:
    int32_t left  # how many of its members are still to come
    bint is_object


cdef inline int append_json_scalar(Bytes* out, const Tape* tape, const Cell* cell) except -1 nogil:
    if cell.kind == TEXT_CELL:
        return append_json_string(out, cell_text(tape, cell))
    if cell.kind == NULL_CELL:
        return append_text(out, "null")
    if cell.kind not in (DATE_CELL, TIME_CELL):
        return append_typed(out, cell)
    append_byte(out, c'"')
    append_typed(out, cell)
    return append_byte(out, c'"')


cdef const Cell* append_json(Bytes* out, Tape* tape, const OutputKey* keys, const Cell* cell) except NULL nogil:
    """Append one value and return the cell after it."""
    cdef JsonContainer container = JsonContainer(1, False)
    cdef Py_ssize_t base = tape.outer.size
    while True:
        container.left -= 1
        if container.is_object:
            append_slice(out, keys[cell.key].name)
        if is_container(cell):
            append_byte(out, c'{' if cell.kind == OBJECT_CELL else c'[')
            append_bytes(&tape.outer, &container, sizeof(JsonContainer))
            container = JsonContainer(cell.size, cell.kind == OBJECT_CELL)
            cell += 1
            if container.left:
                continue
        else:
            append_json_scalar(out, tape, cell)
            cell += 1
        while not container.left:
            if tape.outer.size == base:
                return cell
            append_byte(out, c'}' if container.is_object else c']')
            pop_bytes(&tape.outer, &container, sizeof(JsonContainer))
        append_text(out, ", ")
