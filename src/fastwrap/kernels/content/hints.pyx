# What an element's tag, class and id hint at, as a bit for each kind.

cdef enum:  # the first two hints have no words
    HIDDEN_HINT = 1
    UNREAD_HINT = 2


cdef inline Py_ssize_t slot_of_word(const Judgement* judgement, uint64_t word) noexcept nogil:
    cdef Py_ssize_t at = (word * 0x9E3779B97F4A7C15ULL >> 40) & (HINT_SLOTS - 1)
    while judgement.words[at] and judgement.words[at] != word:
        at = (at + 1) & (HINT_SLOTS - 1)
    return at


cdef inline uint64_t hints_in_words(const Judgement* judgement, Slice value, const uint8_t* limit) noexcept nogil:
    """Of its first 63 bytes; later classes are mostly for the look. A capital begins a word, as in relatedPosts."""
    cdef Py_ssize_t size = min(value.end - value.start, 63), index
    cdef uint64_t letters = 0, capitals = 0, starts, ends, word, hints = 0
    cdef uint8_t copy[80]
    cdef Chunk chunk
    for index in range(0, size, 16):
        chunk = load(value.start + index, limit)
        store(copy + index, folded(chunk))
        letters |= <uint64_t>(mask_of(signed_below(folded(chunk), c'{'))
                              & ~mask_of(signed_below(folded(chunk), c'a'))) << index
        capitals |= <uint64_t>mask_of(signed_below(chunk, c'[')) << index
    letters &= (1ULL << size) - 1
    capitals &= letters
    starts = letters & ~(letters << 1) | capitals & ~(capitals << 1)
    ends = starts | ~letters
    while starts:
        index, starts = lowest_bit(starts), starts & (starts - 1)
        word = load_word(copy + index) & ~0ULL >> 64 - 8 * min(1 + lowest_bit(ends >> index >> 1), 8)
        index = slot_of_word(judgement, word)
        hints |= <uint64_t>(judgement.words[index] != 0) << judgement.word_hints[index]
    return hints


cdef inline uint64_t hints_of(
    const Judgement* judgement, const Tree* tree, int32_t node, uint64_t* class_start
) noexcept nogil:
    cdef uint64_t hints = judgement.tag_hints[min(tree.nodes.tag[node], <int32_t>KNOWN_TAGS)]
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Slice name
    while next_attribute(&cursor, &attribute):
        name = attribute.name
        if is_word(name, "class"):
            hints |= hints_in_words(judgement, attribute.value, cursor.limit)
            memcpy(class_start, attribute.value.start, min(attribute.value.end - attribute.value.start, 8))
        elif is_word(name, "id") or is_word(name, "role") or is_word(name, "itemprop"):
            hints |= hints_in_words(judgement, attribute.value, cursor.limit)
        elif is_hiding_attribute(&attribute):
            hints |= HIDDEN_HINT
        elif is_word(name, "aria-hidden") and is_word(attribute.value, "true"):
            hints |= UNREAD_HINT
    return hints


cdef float* weights_in_row(Judgement* judgement, Py_ssize_t number) noexcept:
    if number >= 3 + MEASURES:
        return judgement.by_hint[number - 3 - MEASURES]
    if number >= 3:
        return judgement.by_measure[number - 3]
    return &judgement.own[0] if number == 2 else &judgement.handed_down[0] if number else &judgement.bias[0]


@cython.final
cdef class Judge:
    cdef Judgement judgement

    def __cinit__(self, list hints, list weights):
        """`weights` has a row for the bias, each vote, each measure and each hint, in that order."""
        cdef Judgement* judgement = &self.judgement
        cdef Py_ssize_t number, index
        cdef float* row
        if len(hints) > MOST_HINTS or 2 * sum(map(len, hints)) > HINT_SLOTS:
            raise ValueError("there are too many hints")
        if weights and [len(each) for each in weights] != [NEURONS] * (3 + MEASURES + len(hints)):
            raise ValueError("the weights are not for these hints")
        for number, words in enumerate(hints):
            for word in map(str.encode, words):
                if word.startswith(b"<"):
                    name = word[1:-1]
                    index = find_name(&known_names, slice_of_bytes(name))
                    judgement.tag_hints[index if index > 0 else KNOWN_TAGS] |= 1ULL << number
                else:
                    key = int.from_bytes(word[:8], "little")
                    index = slot_of_word(judgement, key)
                    judgement.words[index], judgement.word_hints[index] = key, number
        for number in range(len(weights)):
            row = weights_in_row(judgement, number)
            for index in range(NEURONS):
                row[index] = weights[number][index]
