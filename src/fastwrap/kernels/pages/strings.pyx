# Encodes a page that is given as a Python str in UTF-8.
#
# A str is an array of code units that are 1, 2 or 4 bytes wide, one for each character. Markup is mostly ASCII, which
# is copied here a block of units at a time; CPython's own encoder goes a character at a time.

ctypedef fused CodeUnit:
    uint8_t
    uint16_t
    uint32_t


cdef enum:
    UNIT_BLOCK = 32


cdef inline bint narrow_block(uint8_t* target, const CodeUnit* units) noexcept nogil:
    """Copy the low bytes of a block of units, and return whether all were ASCII. The compiler vectorises this."""
    cdef uint8_t narrowed[<int>UNIT_BLOCK]
    cdef CodeUnit any_bits = 0
    cdef int index
    for index in range(UNIT_BLOCK):
        any_bits |= units[index]
        narrowed[index] = <uint8_t>units[index]
    memcpy(target, narrowed, UNIT_BLOCK)
    return any_bits < 0x80


cdef int append_units(Bytes* out, const CodeUnit* units, Py_ssize_t count) except -1 nogil:
    """Append the units as UTF-8. Half of a surrogate pair becomes a broken sequence, which the HTML parser replaces."""
    cdef Py_ssize_t start = 0, index
    cdef Character character
    cdef uint8_t* target
    reserve_bytes(out, count + count // 32)
    while start < count:
        reserve_bytes(out, 4 * UNIT_BLOCK)
        target = out.data + out.size
        if count - start >= UNIT_BLOCK and narrow_block(target, units + start):
            target += UNIT_BLOCK
        else:
            for index in range(start, min(start + UNIT_BLOCK, count)):
                if units[index] < 0x80:
                    target[0], target = <uint8_t>units[index], target + 1
                else:
                    encode_character(units[index], &character)
                    memcpy(target, character.utf8, 4)
                    target += character.size
        out.size, start = target - out.data, start + UNIT_BLOCK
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
