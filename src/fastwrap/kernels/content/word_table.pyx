# Implements `WordTable` (page_model.pxd), in which the page model looks up thousands of words for each page.
#
# A word is in one of two slots, and both are read. So a search has no branch that the processor could mispredict.

cdef enum:
    NUMBER_BITS = 0xFFFF
    MOST_EVICTIONS = 500


cdef inline uint64_t key_of_word(int group, uint64_t word) noexcept nogil:
    """Return a hash in the high 48 bits."""
    cdef uint64_t mixed = (word + group * 0xC2B2AE3D27D4EB4FULL) * 0x9E3779B97F4A7C15ULL
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15ULL & ~<uint64_t>NUMBER_BITS


cdef inline uint64_t* first_slot_of(const WordTable* table, uint64_t key) noexcept nogil:
    return &table.slots[key >> 44 & table.mask]


cdef inline uint64_t* second_slot_of(const WordTable* table, uint64_t key) noexcept nogil:
    return &table.slots[key >> 24 & table.mask]


cdef inline int32_t number_of_word(const WordTable* table, int group, uint64_t word) noexcept nogil:
    """Return a word's number, or 0 if the table does not have it."""
    cdef uint64_t key = key_of_word(group, word)
    # The slot that has the word differs from its key only in the low bits, and so gives the smaller difference.
    cdef uint64_t difference = min(first_slot_of(table, key)[0] ^ key, second_slot_of(table, key)[0] ^ key)
    return difference * (difference <= NUMBER_BITS)


cdef bint place_entry(WordTable* table, uint64_t entry) noexcept nogil:
    """Put an entry into one of its slots, moving others to their other slots. Return False if one is left over."""
    cdef uint64_t* slot = first_slot_of(table, entry)
    cdef int _move
    for _move in range(MOST_EVICTIONS):
        slot[0], entry = entry, slot[0]
        if not entry:
            return True
        slot = second_slot_of(table, entry) if slot == first_slot_of(table, entry) else first_slot_of(table, entry)
    return False


cdef int fill_word_table(WordTable* table, words) except -1:
    """Fill the table from triples of a group, the bytes of a word, and its number. Of two alike, the last counts."""
    cdef dict numbers = {key_of_word(group, word_of(slice_of_bytes(word))): number for group, word, number in words}
    cdef uint32_t size = 16
    cdef bint is_complete = False
    while not is_complete:
        size *= 2
        if 2 * size < 5 * len(numbers):  # such a table fails when it is about half full
            continue
        table.slots = <uint64_t*>resized(table.slots, size, sizeof(uint64_t))
        table.mask, is_complete = size - 1, True
        memset(table.slots, 0, size * sizeof(uint64_t))
        for key, number in numbers.items():
            is_complete = is_complete and place_entry(table, <uint64_t>key | <uint16_t>number)
    return 0
