# Writes the rows on a tape (tape.pxd) as CSV.
#
# A nested object is spread over the columns that Arrow would give it (columns.pyx), and a list is written as JSON text.
# A text that a spreadsheet would run as a formula gets an apostrophe in front.

cdef bint is_negative_figure(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether the text is a minus, alone or before digits with single points or commas between them."""
    if p[0] != c'-':
        return False
    p += 1
    while p < end and (is_digit(p[0]) or p[0] in b".," and is_digit(p[-1])):
        p += 1
    return p == end and p[-1] not in b".,"


cdef bint would_run_as_formula(Slice text) noexcept nogil:
    """Return whether a spreadsheet might take the text for a formula."""
    cdef const uint8_t* p = text.start
    cdef uint32_t code = c' '
    if p == text.end or p[0] in b"\t\r":
        return p != text.end
    # Skip whitespace. The codes are next line, Ogham space, line and paragraph separator, and mathematical space.
    while p < text.end and (
            code <= c' ' or is_any_space(code) or code in (0x85, 0x1680, 0x2028, 0x2029, 0x205F)):
        code = read_code_point(&p)
    return (code in (c'=', c'+', c'-', c'@', 0xFF1D, 0xFF0B, 0xFF0D, 0xFF20)  # and their full-width forms
            and not is_negative_figure(text.start, text.end))


cdef bint needs_quotes(Slice text) noexcept nogil:
    cdef Chunk chunk
    cdef uint32_t hits
    while text.start < text.end:
        chunk = load(text.start, text.end)
        hits = mask_of(either(either(equal(chunk, c','), equal(chunk, c'"')),
                              either(equal(chunk, c'\n'), equal(chunk, c'\r'))))
        if hits:
            return True
        text.start += 16
    return False


cdef int append_csv_text(Bytes* out, Slice text) except -1 nogil:
    cdef bint is_quoted = needs_quotes(text)
    cdef Chunk chunk
    reserve_bytes(out, 2 * (text.end - text.start) + 3)
    if is_quoted:
        write_byte(out, c'"')
    if would_run_as_formula(text):
        write_byte(out, c"'")
    while text.start < text.end:
        chunk = load_whole(text.start)
        if keep_plain_bytes(out, &text, chunk, mask_of(equal(chunk, c'"'))):
            write_byte(out, c'"')
            write_byte(out, c'"')
            text.start += 1
    if is_quoted:
        write_byte(out, c'"')
    return 0


cdef int append_empty_fields(Bytes* out, const OutputColumn* column) except -1 nogil:
    cdef const OutputColumn* child = column + 1
    if column.kind != STRUCT_COLUMN:
        return append_byte(out, c',')
    while child != column + column.size:
        append_empty_fields(out, child)
        child += child.size
    return 0


cdef const Cell* append_csv_fields(
    Bytes* out, OutputColumn* column, Tape* tape, const OutputKey* keys, const Cell* cell
) except NULL nogil:
    """Append the value at `cell` as fields, each with a comma after it, and return the cell after the value.

    The column's `values` serve as scratch.
    """
    cdef const Cell* after = cell + 1
    cdef OutputColumn* child = column + 1
    cdef int32_t _member
    if cell.kind == NULL_CELL:
        append_empty_fields(out, column)
        return after
    if column.kind == STRUCT_COLUMN:
        for _member in range(cell.size):
            after = append_csv_fields(out, child, tape, keys, after)
            child += child.size
        return after
    if is_container(cell):
        after = append_json(&column.values, tape, keys, cell)
        append_csv_text(out, contents(&column.values))
        column.values.size = 0
    elif cell_has_text(cell):
        append_csv_text(out, cell_text(tape, cell))
    else:
        append_typed(out, cell)
    append_byte(out, c',')
    return after


cdef inline int end_csv_line(Bytes* out) except -1 nogil:
    """Replace the comma after the last field with a line end."""
    out.size -= 1
    return append_text(out, "\r\n")


def csv_line(list texts):
    cdef Bytes out = Bytes(NULL, 0, 0), text = Bytes(NULL, 0, 0)
    try:
        for field in texts:
            text.size = 0
            append_str(&text, field)
            append_csv_text(&out, contents(&text))
            append_byte(&out, c',')
        end_csv_line(&out)
        return to_bytes(&out)
    finally:
        free(out.data)
        free(text.data)
