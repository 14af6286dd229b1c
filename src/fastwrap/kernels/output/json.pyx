# Writes the values on a tape (tape.pxd) as JSON.
#
# Records can nest too deeply for recursion, so the open lists and objects are kept on the stack `tape.outer`.

cdef struct JsonContainer:
    int32_t left  # how many of its members are still to come
    int32_t kind


cdef inline int append_json_scalar(Bytes* out, const Tape* tape, const Cell* cell) except -1 nogil:
    if cell.kind == TEXT_CELL:
        return append_json_string(out, cell_text(tape, cell))
    if cell.kind == NULL_CELL:
        return append_text(out, "null")
    if cell.kind == JSON_CELL:
        return append_slice(out, cell_text(tape, cell))
    if cell.kind not in (DATE_CELL, TIME_CELL, LOCAL_TIME_CELL, DURATION_CELL):
        return append_typed(out, cell)
    append_byte(out, c'"')
    append_typed(out, cell)
    return append_byte(out, c'"')


cdef const Cell* append_json(Bytes* out, Tape* tape, const OutputKey* keys, const Cell* cell) except NULL nogil:
    """Append the value at `cell`, and return the cell after the value."""
    cdef JsonContainer container = JsonContainer(1, LIST_CELL)
    cdef Py_ssize_t base = tape.outer.size
    while True:
        container.left -= 1
        if container.kind == OBJECT_CELL:
            append_slice(out, keys[cell.key].name)
        if is_container(cell):
            append_byte(out, c'[' if cell.kind == LIST_CELL else c'{')
            append_bytes(&tape.outer, &container, sizeof(JsonContainer))
            container = JsonContainer(cell.size, cell.kind)
            cell += 1
            if container.left:
                continue
        else:
            append_json_scalar(out, tape, cell)
            cell += 1
        while not container.left:
            if tape.outer.size == base:
                return cell
            append_byte(out, c']' if container.kind == LIST_CELL else c'}')
            pop_bytes(&tape.outer, &container, sizeof(JsonContainer))
        # A map's members are keys and values in turn, so an odd number is left after a key.
        append_text(out, ": " if container.kind == MAP_CELL and container.left & 1 else ", ")
