# Copies text while escaping some of its bytes, and writes JSON strings that way.
#
# Text is copied a chunk (16 bytes) at a time, which may read past its end. So the text must lie in a `Bytes` buffer
# (memory.pxd), which has room for that. In a mask, bit i stands for byte i of a chunk.

cdef inline uint32_t control_bytes(Chunk chunk) noexcept nogil:
    """Return a mask of the ASCII bytes below the space."""
    return mask_of(signed_below(chunk, c' ')) & ~mask_of(signed_below(chunk, 0))


cdef inline bint keep_plain_bytes(Bytes* out, Slice* text, Chunk chunk, uint32_t special) noexcept nogil:
    """Copy `chunk`, the start of `text`, up to the first byte in the mask `special`, and advance `text` as far.

    Return whether the text now starts with a special byte. The caller has reserved room in `out`.
    """
    cdef Py_ssize_t plain
    store(out.data + out.size, chunk)
    if not special and text.end - text.start > 16:  # a branch, so that the next load need not wait for this one
        out.size += 16
        text.start += 16
        return False
    # Bit 16 ends the run at the end of the chunk if no byte is special.
    plain = min(<Py_ssize_t>lowest_bit(special | 0x10000), text.end - text.start)
    out.size += plain
    text.start += plain
    return plain < 16 and text.start < text.end


cdef int append_json_escape(Bytes* out, uint8_t byte) except -1 nogil:
    cdef const char* digits = "0123456789abcdef"
    cdef const char* letters = "btn_fr"  # for the bytes 8 to 13; JSON has no letter for 11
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
