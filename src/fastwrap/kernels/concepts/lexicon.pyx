# Builds and searches a `Lexicon` (locale.pxd), which maps words and phrases to integers.
#
# It works like a trie whose edges are tokens, where a token is a run of letters or one other character. Adding "New
# York" also adds "New" and "New " as ONLY_A_PREFIX, so a search can stop at the first miss.

cdef enum:
    ONLY_A_PREFIX = -1


cdef inline const uint8_t* token_end(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step over a run of letters, or one other character."""
    cdef const uint8_t* after = p
    if not is_word_letter(read_code_point(&after)):
        return after
    p = after
    while p < end and is_word_letter(read_code_point(&after)):
        p = after
    return p


cdef int add_phrase(Lexicon* lexicon, Slice phrase, int32_t value) except -1 nogil:
    cdef const uint8_t* p = phrase.start
    cdef int32_t entry = -1
    while p < phrase.end:
        p = token_end(p, phrase.end)
        entry = intern_name(&lexicon.entries, slice_of(phrase.start, p))
        if entry == lexicon.values.size:
            append_int(&lexicon.values, ONLY_A_PREFIX)
    if entry >= 0:
        lexicon.values.data[entry] = value
    return 0


cdef const uint8_t* longest_phrase(
    const Lexicon* lexicon, const uint8_t* start, const uint8_t* end, int32_t* value
) noexcept nogil:
    """Return the end of the longest phrase at `start` and store its value, or return NULL."""
    cdef const uint8_t* p = start
    cdef const uint8_t* longest = NULL
    cdef int32_t entry
    while p < end:
        p = token_end(p, end)
        entry = find_name(&lexicon.entries, slice_of(start, p))
        if entry < 0:
            break
        if lexicon.values.data[entry] != ONLY_A_PREFIX:
            longest, value[0] = p, lexicon.values.data[entry]
    return longest


cdef inline bint has_phrase(const Lexicon* lexicon, Slice phrase, int32_t* value) noexcept nogil:
    """Return whether the lexicon has exactly this phrase, and if so store its value."""
    cdef int32_t entry = find_name(&lexicon.entries, phrase)
    if entry < 0 or lexicon.values.data[entry] == ONLY_A_PREFIX:
        return False
    value[0] = lexicon.values.data[entry]
    return True


cdef void free_lexicon(Lexicon* lexicon) noexcept nogil:
    free_names(&lexicon.entries)
    free(lexicon.values.data)
