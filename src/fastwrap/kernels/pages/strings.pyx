# A str as UTF-8. Markup is mostly ASCII, which goes a block at a time here, and a character at a time in CPython.

ctypedef fused CodeUnit:
    uint8_t
    uint16_t
    uint32_t


cdef enum:
    UNIT_BLOCK = 32


cdef inline bint narrow_block(uint8_t* to, const CodeUnit* units) noexcept nogil:
    """Whether all are ASCII. The compiler makes vector code of this."""
    cdef uint8_t narrowed[<int>UNIT_BLOCK]
    cdef CodeUnit any_bits = 0
    cdef int index
    for index in range(UNIT_BLOCK):
        any_bits |= units[index]
        narrowed[index] = <uint8_t>units[index]
    memcpy(to, narrowed, UNIT_BLOCK)
    return any_bits < 0x80


cdef int append_units(Bytes* out, const CodeUnit* units, Py_ssize_t count) except -1 nogil:
    """Half of a surrogate pair becomes a broken sequence, which the scanner replaces."""
    cdef Py_ssize_t start = 0, index
    cdef Character character
    cdef uint8_t* to
    reserve_bytes(out, count + count // 32)
    while start < count:
        reserve_bytes(out, 4 * UNIT_BLOCK)
        to = out.data + out.size
        if count - start >= UNIT_BLOCK and narrow_block(to, units + start):
            to += UNIT_BLOCK
        else:
            for index in range(start, min(start + UNIT_BLOCK, count)):
                if units[index] < 0x80:
                    to[0], to = <uint8_t>units[index], to + 1
                else:
                    encode_character(units[index], &character)
                    memcpy(to, character.utf8, 4)
                    to += character.size
        out.size, start = to - out.data, start + UNIT_BLOCK
    return 0


cdef int append_page_text(Bytes* out, text) except -1:
    cdef const void* units = PyUnicode_DATA(text)
    cdef Py_ssize_t count = PyUnicode_GET_LENGTH(text)
    cdef int width = PyUnicode_KIND(text)
    with nogil:
        if width == 1:
            return append_units(out, <const uint8_t*>units, count)
        if width == 2:
            return append_units(out, <const uint16_t*>units, count)
        return append_units(out, <const uint32_t*>units, count)
