# Copying text a chunk at a time, up to the bytes that must be escaped. The text lies in a Bytes.

cdef inline uint32_t control_bytes(Chunk chunk) noexcept nogil:
    return mask_of(signed_below(chunk, c' ')) & ~mask_of(signed_below(chunk, 0))


cdef inline bint keep_plain_bytes(Bytes* out, Slice* text, Chunk chunk, uint32_t special) noexcept nogil:
    """Copy the text's first chunk up to a special byte, and say whether the rest now starts with one."""
    cdef Py_ssize_t plain = min(<Py_ssize_t>lowest_bit(special | 0x10000), text.end - text.start)
    store(out.data + out.size, chunk)
    out.size += plain
    text.start += plain
    return plain < 16 and text.start < text.end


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
