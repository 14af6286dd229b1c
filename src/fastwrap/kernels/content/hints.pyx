# Turns an element's markup into hints about whether it is main content, and loads the weights that judge them.
#
# A hint is a named group of tags and words: "menu" is given by "nav" or "dropdown" in a class, an id, a role or an
# itemprop. An element's hints are one bit each in a 64-bit set. concepts/main_content_hints.txt lists them, and a
# `Judgement` (judge.pxd) holds them in a hash table. A word's key is its first eight letters as one integer.
#
# The hints are inputs of a small neural network, and so are the measures, which are numbers such as a block's share of
# links. Its two outputs are the votes: `handed_down` counts for all that is in a block, and `own` only for the block's
# own text. A row of weights has one number for each of the `NEURONS`.

cdef enum:  # the first two hints have no words
    HIDDEN_HINT = 1
    UNREAD_HINT = 2  # hidden from screen readers


cdef inline Py_ssize_t slot_of_word(const Judgement* judgement, uint64_t word) noexcept nogil:
    """Return the slot of the hash table that holds `word`, or else the empty slot where it belongs."""
    cdef Py_ssize_t slot = (word * 0x9E3779B97F4A7C15ULL >> 40) & (HINT_SLOTS - 1)  # multiplicative hashing
    while judgement.words[slot] and judgement.words[slot] != word:
        slot = (slot + 1) & (HINT_SLOTS - 1)
    return slot


cdef inline uint64_t hints_in_words(const Judgement* judgement, Slice value, const uint8_t* limit) noexcept nogil:
    """Return the hints that the words of an attribute's value give. A capital begins a word, as in relatedPosts.

    Only the first 63 bytes are read; later classes are mostly for styling.
    """
    cdef Py_ssize_t size = min(value.end - value.start, 63), index
    # `letters`, `capitals`, `starts` and `ends` have a bit for each byte of the value.
    cdef uint64_t letters = 0, capitals = 0, starts, ends, word, hints = 0
    cdef uint8_t copy[80]  # in lower case, with room to load past the end
    cdef Chunk chunk
    # A chunk is 16 bytes. `folded` puts them in lower case, and `mask_of` gives a bit for each byte that passes a test.
    for index in range(0, size, 16):  # in ASCII, { follows z and [ follows Z
        chunk = load(value.start + index, limit)
        store(copy + index, folded(chunk))
        letters |= <uint64_t>(mask_of(signed_below(folded(chunk), c'{'))
                              & ~mask_of(signed_below(folded(chunk), c'a'))) << index
        capitals |= <uint64_t>mask_of(signed_below(chunk, c'[')) << index
    letters &= (1ULL << size) - 1
    capitals &= letters
    # A word starts at a letter after no letter, or at a capital after no capital. The next bit of `ends` stops it.
    starts = letters & ~(letters << 1) | capitals & ~(capitals << 1)
    ends = starts | ~letters
    while starts:
        index, starts = lowest_bit(starts), starts & (starts - 1)
        # Load eight bytes, and clear those past the end of the word.
        word = load_word(copy + index) & ~0ULL >> 64 - 8 * min(1 + lowest_bit(ends >> index >> 1), 8)
        index = slot_of_word(judgement, word)
        hints |= <uint64_t>(judgement.words[index] != 0) << judgement.word_hints[index]
    return hints


cdef inline uint64_t hints_of(
    const Judgement* judgement, const Tree* tree, int32_t node, uint64_t* class_start
) noexcept nogil:
    """Return the hints of an element, and copy the first eight bytes of its class to `class_start`.

    regions.pyx uses those bytes to tell which elements look alike.
    """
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


cdef float* weights_in_row(Judgement* judgement, Py_ssize_t row) noexcept:
    """Return where a row of the weights is stored. Rows 0 to 2 are the bias and the two votes."""
    if row >= 3 + MEASURES:
        return judgement.by_hint[row - 3 - MEASURES]
    if row >= 3:
        return judgement.by_measure[row - 3]
    if row == 2:
        return &judgement.own[0]
    return &judgement.handed_down[0] if row == 1 else &judgement.bias[0]


@cython.final
cdef class Judge:
    """Holds a Judgement for Python."""

    cdef Judgement judgement

    def __cinit__(self, list hints, list weights):
        """Load the words and `<tags>` of each hint, and the weights.

        `weights` has a row for the bias, for each of the two votes, for each measure and for each hint, in that order.
        """
        cdef Judgement* judgement = &self.judgement
        cdef Py_ssize_t number, index
        cdef float* row
        if len(hints) > MOST_HINTS or 2 * sum(map(len, hints)) > HINT_SLOTS:
            raise ValueError("there are too many hints")
        if weights and [len(values) for values in weights] != [NEURONS] * (3 + MEASURES + len(hints)):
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
