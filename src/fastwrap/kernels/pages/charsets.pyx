# Converts text in a legacy charset, such as windows-1252 or Shift_JIS, to UTF-8.
#
# "The library" is the slower Python decoder in fastwrap/base/charsets.py. Each charset has a table that caches the
# library's answer for every character of one or two bytes that has turned up. Any other sequence is irregular, and goes
# to the library each time.

cdef uint32_t NOT_YET_KNOWN = 0
cdef uint32_t IRREGULAR = 0xFFFFFFFFU


@cython.final
@cython.internal
cdef class Charset:
    cdef str name
    cdef bint is_utf8
    cdef bint is_unicode  # so the queries of its links are in UTF-8
    cdef uint32_t* table  # UTF-8 by byte, and from 0x8000 on by pair; NULL for a UTF, or if ASCII bytes can change

    def __cinit__(self, str name):
        self.name, self.is_utf8, self.is_unicode = name, name == "utf-8", name.startswith("utf-")
        if not self.is_unicode and charsets.keeps_ascii(name):
            self.table = <uint32_t*>resized(NULL, 1 << 16, sizeof(uint32_t))
            memset(self.table, 0, sizeof(uint32_t) << 16)

    def __dealloc__(self):
        free(self.table)


cdef dict known_charsets = {}


cdef Charset charset_named(str name):
    if name not in known_charsets:
        known_charsets.setdefault(name, Charset(name))
    return known_charsets[name]


cdef Charset UTF8 = charset_named("utf-8")


cdef int learn_character(Charset charset, const uint8_t* p, int size, int32_t code) except -1 with gil:
    """Decode the `size` bytes at `p` with the library, and store their UTF-8, or IRREGULAR, in table[code]."""
    cdef str decoded = charsets.decoded(slice_to_bytes(slice_of(p, p + size)), charset.name)
    cdef bytes encoded = decoded.encode().ljust(4, b"\0")
    cdef uint32_t entry = IRREGULAR
    if len(decoded) == 1 and decoded != "\ufffd":  # the replacement character marks an error
        memcpy(&entry, <const char*>encoded, 4)
    charset.table[code] = entry
    return 0


cdef int append_by_library(Bytes* out, Charset charset, Slice source) except -1 with gil:
    return append_str(out, charsets.decoded(slice_to_bytes(source), charset.name))


cdef const uint8_t* append_legacy_character(
    Bytes* out, Charset charset, const uint8_t* p, const uint8_t* end
) except NULL nogil:
    """Append the non-ASCII character at `p`, and return where to go on. `out` must have room for four bytes."""
    cdef const uint8_t* stop = p + 1
    cdef int32_t code = p[0]
    if unlikely(charset.table[code] == NOT_YET_KNOWN):
        learn_character(charset, p, 1, code)
    if charset.table[code] == IRREGULAR and stop < end:
        code, stop = code << 8 | p[1], p + 2
        if unlikely(charset.table[code] == NOT_YET_KNOWN):
            learn_character(charset, p, 2, code)
    if likely(charset.table[code] != IRREGULAR):
        memcpy(out.data + out.size, &charset.table[code], 4)
        out.size += utf8_size(out.data[out.size])
        return stop
    stop = p + 1
    # The library gets at least 64 bytes, up to a byte that cannot be part of a longer character.
    while stop < end and (stop[-1] >= c'@' or is_digit(stop[-1]) or stop - p < 64):
        stop += 1
    append_by_library(out, charset, slice_of(p, stop))
    return stop


cdef int append_by_table(Bytes* out, Charset charset, Slice source) except -1 nogil:
    cdef const uint8_t* p = source.start
    cdef const uint8_t* wide
    reserve_bytes(out, source.end - p)
    while p < source.end:
        wide = find_wide_byte(p, source.end)
        append_bytes(out, p, wide - p)
        p = wide
        while p < source.end and p[0] >= 0x80:
            reserve_bytes(out, 4)
            p = append_legacy_character(out, charset, p, source.end)
    return 0
