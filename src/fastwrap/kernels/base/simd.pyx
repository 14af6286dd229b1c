# Declares the SIMD primitives of simd.h, and builds byte searches and helpers for `Slice` (memory.pxd) on them.
#
# A chunk is 16 bytes that are tested at once. A test such as `equal` gives a chunk of flags, and `mask_of` packs those
# into a mask, in which bit i stands for byte i. So the first comma in a chunk is at
#     lowest_bit(mask_of(equal(chunk, c',')))

cdef extern from "simd.h" nogil:
    const char* SIMD_NAME "FW_SIMD"
    const bint EXACT_BUFFERS "FASTWRAP_EXACT_BUFFERS"  # set in test builds, whose arrays get no spare room

    ctypedef struct Chunk "fw_chunk":
        pass

    ctypedef struct TagMasks "fw_tag_masks":  # masks over 64 bytes
        uint64_t quotes, equals, closers, blanks, rare  # `"`; `=`; `>`; a space; and `'`, `/`, controls or non-ASCII

    bint likely "fw_likely"(bint condition)
    bint unlikely "fw_unlikely"(bint condition)
    Chunk load "fw_load"(const uint8_t* p, const uint8_t* limit)  # bytes from `limit` on read as NUL
    Chunk load_whole "fw_load_whole"(const uint8_t* p)  # all 16 bytes must be readable
    void store "fw_store"(uint8_t* p, Chunk chunk)
    Chunk equal "fw_equal"(Chunk chunk, uint8_t byte)
    Chunk signed_below "fw_signed_below"(Chunk chunk, int8_t byte)  # bytes outside ASCII are negative
    Chunk either "fw_either"(Chunk a, Chunk b)
    Chunk both "fw_both"(Chunk a, Chunk b)
    Chunk folded "fw_folded"(Chunk chunk)  # sets bit 5 of each byte, which makes a capital letter small
    Chunk spaces "fw_spaces"(Chunk chunk)
    uint32_t mask_of "fw_mask"(Chunk chunk)
    uint64_t load_word "fw_load_word"(const uint8_t* p)  # eight bytes, the first one lowest
    void classify_tag "fw_classify_tag"(const uint8_t* p, TagMasks* masks, bint wide)
    uint64_t prefix_parity "fw_prefix_parity"(uint64_t bits, bint wide)  # bit i is the XOR of the bits 0 to i
    bint has_wide "fw_has_wide"()
    void hold_on_to_memory "fw_hold_on_to_memory"()  # tells glibc to keep freed memory for reuse
    uint32_t equal_ints "fw_equal_ints"(const int32_t* items, int32_t value)  # a mask over 32 items
    void add_rows "fw_add_rows"(  # `width` is 8, 16, 24 or 32
        float* sums, const float* start, int width, const float* table, const int32_t* rows, const float* factors,
        int count, bint rectifies)
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    int leading_zeros "__builtin_clzll"(uint64_t bits)
    int count_bits "fw_count_bits"(uint64_t bits)


cdef extern from "<string.h>" nogil:
    void* memmem(const void* text, size_t size, const void* wanted, size_t wanted_size)


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef bint WIDE = has_wide() and getenv("FASTWRAP_NO_AVX2") == NULL  # whether to use the AVX2 code


cdef inline Slice slice_of(const uint8_t* start, const uint8_t* end) noexcept nogil:
    cdef Slice result
    result.start = start
    result.end = end
    return result


cdef inline Slice slice_of_word(const char* word) noexcept nogil:
    return slice_of(<const uint8_t*>word, <const uint8_t*>word + strlen(word))


cdef inline Slice slice_of_bytes(bytes data) noexcept:
    cdef const uint8_t* start = data
    return slice_of(start, start + len(data))


cdef inline Slice slice_of_buffer(data) except *:
    """Return a slice over all of a bytes object or a bytearray."""
    cdef const uint8_t* start = <const uint8_t*><const char*>data
    return slice_of(start, start + len(data))


cdef inline bytes slice_to_bytes(Slice text):
    return PyBytes_FromStringAndSize(<const char*>text.start, text.end - text.start)


cdef inline str slice_to_str(Slice text):
    return PyUnicode_DecodeUTF8(<const char*>text.start, text.end - text.start, NULL)


cdef inline bint slices_equal(Slice a, Slice b) noexcept nogil:
    cdef Py_ssize_t size = a.end - a.start
    return size == b.end - b.start and (not size or memcmp(a.start, b.start, size) == 0)


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte <= 32 and (0x100003600ULL >> byte) & 1  # the bits of tab, LF, form feed, CR and space


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 32) - c'a') < 26


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c'0') < 10


cdef inline uint8_t lowered(uint8_t byte) noexcept nogil:
    return byte | (32 if <uint8_t>(byte - c'A') < 26 else 0)


cdef inline bint has_prefix(const uint8_t* p, const uint8_t* end, const char* word) noexcept nogil:
    """Return whether the bytes at `p` start with the lower-case `word`, in any ASCII case."""
    while word[0]:
        if p >= end or lowered(p[0]) != <uint8_t>word[0]:
            return False
        p += 1
        word += 1
    return True


cdef inline bint is_word(Slice text, const char* word) noexcept nogil:
    """Return whether `text` equals the lower-case `word`, in any ASCII case."""
    return <size_t>(text.end - text.start) == strlen(word) and has_prefix(text.start, text.end, word)


cdef inline bint has_text(Slice whole, const char* part) noexcept nogil:
    """Return whether a short text holds the lower-case `part`, in any ASCII case."""
    while whole.start < whole.end and not has_prefix(whole.start, whole.end, part):
        whole.start += 1
    return whole.start < whole.end


cdef inline const uint8_t* find_byte(const uint8_t* p, const uint8_t* end, uint8_t byte) noexcept nogil:
    """Return the first place of `byte`, or `end`. Most hits are near, where memchr costs more than it saves."""
    cdef uint64_t hits = 0
    cdef int index
    if likely(end - p >= 64):
        for index in range(0, 64, 16):
            hits |= <uint64_t>mask_of(equal(load_whole(p + index), byte)) << index
        if likely(hits != 0):
            return p + lowest_bit(hits)
        p += 64
    p = <const uint8_t*>memchr(p, byte, end - p) if p < end else NULL
    return p if p != NULL else end


cdef inline const uint8_t* skip_spaces(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef uint32_t others
    while True:
        others = mask_of(spaces(load(p, end))) ^ 0xFFFF
        if others:
            return p + lowest_bit(others)
        p += 16


cdef inline const uint8_t* find_pair(const uint8_t* p, const uint8_t* end, uint8_t a, uint8_t b) noexcept nogil:
    """Return the first place where the byte `a` is followed by `b`, or `end`."""
    cdef uint64_t hits
    cdef int offset
    while end - p > 64:
        hits = 0
        for offset in range(0, 64, 16):
            hits |= <uint64_t>mask_of(
                both(equal(load_whole(p + offset), a), equal(load_whole(p + offset + 1), b))) << offset
        if hits:
            return p + lowest_bit(hits)
        p += 64
    while end - p > 1:
        if p[0] == a and p[1] == b:
            return p
        p += 1
    return end


cdef inline const uint8_t* find_wide_byte(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the first byte outside ASCII, or `end`."""
    cdef uint32_t hits
    while end - p >= 64 and not mask_of(signed_below(either(
            either(load_whole(p), load_whole(p + 16)), either(load_whole(p + 32), load_whole(p + 48))), 0)):
        p += 64
    while p < end:
        hits = mask_of(signed_below(load(p, end), 0))
        if hits:
            return p + lowest_bit(hits)
        p += 16
    return end


cdef inline Slice without_spaces(Slice text) noexcept nogil:
    """Return `text` with the ASCII whitespace at both its ends removed."""
    while text.start < text.end and is_space(text.start[0]):
        text.start += 1
    while text.start < text.end and is_space(text.end[-1]):
        text.end -= 1
    return text


cdef bint next_word(Slice* rest, Slice* word) noexcept nogil:
    """Move the first whitespace-separated word of `rest` into `word`. Return whether there was a word."""
    rest[0] = without_spaces(rest[0])
    word.start = rest.start
    while rest.start < rest.end and not is_space(rest.start[0]):
        rest.start += 1
    word.end = rest.start
    return word.start != word.end


cdef inline const uint8_t* find_text(const uint8_t* p, const uint8_t* end, Slice wanted) noexcept nogil:
    """Return the first place of `wanted`, which must not be empty, or NULL.

    Only places where the first and the last byte match are compared. memmem is slow to start, so it takes over only
    after many such places have failed.
    """
    cdef Py_ssize_t size = wanted.end - wanted.start, misses_left = 16
    cdef uint32_t hits
    while end - p >= size:
        hits = mask_of(both(equal(load(p, end), wanted.start[0]), equal(load(p + size - 1, end), wanted.end[-1])))
        while hits:
            if end - p - lowest_bit(hits) >= size and memcmp(p + lowest_bit(hits), wanted.start, size) == 0:
                return p + lowest_bit(hits)
            hits &= hits - 1
            misses_left -= 1
        if unlikely(misses_left < 0):
            return <const uint8_t*>memmem(p, end - p, wanted.start, size)
        p += min(end - p, 16)
    return NULL
