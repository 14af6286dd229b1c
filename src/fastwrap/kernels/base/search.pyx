# Searches a whole page or file for a word, in any ASCII case, at the speed of the cache.
#
# Three bytes of the word (a Probe) are compared at 64 places at once, and only the places that pass are looked at.

cdef extern from "simd.h" nogil:
    ctypedef struct Probe "fw_probe":
        uint8_t first, second, third
        int second_at, third_at

    const uint8_t* search_blocks "fw_search_blocks"(
        bint wide, const uint8_t* p, long count, long step, Probe probe, uint64_t* hits)


cdef inline Probe probe_for(Slice word) noexcept nogil:
    cdef int last = word.end - word.start - 1, middle = last >> 1
    return Probe(word.start[0] | 32, word.start[middle] | 32, word.start[last] | 32, middle, last)


cdef inline bint is_word_at(const uint8_t* p, Slice word) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(word.end - word.start):
        if lowered(p[index]) != lowered(word.start[index]):
            return False
    return True


cdef const uint8_t* find_first(const uint8_t* p, const uint8_t* end, Slice word) noexcept nogil:
    """Return the first place of `word`, which must not be empty, or NULL."""
    cdef Probe probe = probe_for(word)
    cdef const uint8_t* block
    cdef uint64_t hits = 0
    while end - p >= 64 + probe.third_at:
        block = search_blocks(WIDE, p, (end - p - probe.third_at) >> 6, 64, probe, &hits)
        if block == NULL:
            p += (end - p - probe.third_at) >> 6 << 6
            break
        while hits:
            if is_word_at(block + lowest_bit(hits), word):
                return block + lowest_bit(hits)
            hits &= hits - 1
        p = block + 64
    while end - p > probe.third_at:
        if is_word_at(p, word):
            return p
        p += 1
    return NULL


cdef const uint8_t* find_last(const uint8_t* start, const uint8_t* end, Slice word) noexcept nogil:
    """Return the last place of `word`, which must not be empty, or NULL."""
    cdef Probe probe = probe_for(word)
    cdef Py_ssize_t places = end - start - probe.third_at  # that are left to try, from `start` on
    cdef const uint8_t* block
    cdef uint64_t hits = 0
    while places >= 64:
        block = search_blocks(WIDE, start + places - 64, places >> 6, -64, probe, &hits)
        if block == NULL:
            places &= 63
            break
        while hits:
            if is_word_at(block + 63 - leading_zeros(hits), word):
                return block + 63 - leading_zeros(hits)
            hits ^= 1ULL << (63 - leading_zeros(hits))
        places = block - start
    while places > 0:
        places -= 1
        if is_word_at(start + places, word):
            return start + places
    return NULL
