# Turns markup and text into the words that the page model's networks take as inputs (page_model.pxd).
#
# A word is the first eight bytes of a run of letters, in lower case, as one integer. A hint is a named group of tags
# and words: "menu" is given by "nav" or "dropdown" in a class. Hints let a rare word count like the common ones of its
# group. concepts/page_hints.txt lists them, and an element's hints are one bit each in a 64-bit set.

cdef enum:  # the first four hints
    HIDDEN_HINT = 1
    UNSPOKEN_HINT = 2  # hidden from screen readers
    POPUP_HINT = 4
    NOTATION_HINT = 8  # it may need a NodeMark (marks.pyx)


cdef enum:
    MOST_SPLIT_WORDS = 12
    SPLIT_BYTES = 63  # later classes are mostly for styling, and the start of a text says the most


cdef struct SplitText:
    uint64_t words[<int>MOST_SPLIT_WORDS]
    int count
    int capitalised  # how many words start with an ASCII capital
    int numbers  # how many words are digits


cdef struct WordSet:  # a Bloom filter with one hash
    uint64_t bits[8]


cdef inline uint64_t shape_of_number(uint64_t digits, int size) noexcept nogil:
    """Return the word that stands for a number: "year", or a zero for each digit, up to five."""
    if size == 4 and digits & 0xFFFF in (0x3931, 0x3032):  # it starts with 19 or 20
        return word_of(slice_of_word("year"))
    return 0x3030303030ULL >> 8 * (5 - min(size, 5))


cdef inline void split_words(Slice text, const uint8_t* limit, bint is_prose, SplitText* split) noexcept nogil:
    """Split the start of a text into words. Memory must be readable up to `limit`.

    In markup, a capital begins a word, as in relatedPosts. In prose, numbers and letters outside ASCII count too.
    """
    cdef Py_ssize_t size = min(text.end - text.start, <Py_ssize_t>SPLIT_BYTES), index
    # Each of these has a bit for each byte of the text.
    cdef uint64_t letters = 0, capitals = 0, digits = 0, starts, ends, word
    cdef uint8_t copy[80]  # in lower case, with room to load past the end
    cdef Chunk chunk
    cdef int length
    for index in range(0, size, 16):  # in ASCII, { follows z, [ follows Z and : follows 9
        chunk = load(text.start + index, limit)
        store(copy + index, folded(chunk))
        letters |= <uint64_t>(mask_of(signed_below(folded(chunk), c'{'))
                              & ~mask_of(signed_below(folded(chunk), c'a'))) << index
        capitals |= <uint64_t>(mask_of(signed_below(chunk, c'[')) & ~mask_of(signed_below(chunk, 0))) << index
        if is_prose:
            letters |= <uint64_t>mask_of(signed_below(chunk, 0)) << index
            digits |= <uint64_t>(mask_of(signed_below(chunk, c':')) & ~mask_of(signed_below(chunk, c'0'))) << index
    letters, digits = letters & (1ULL << size) - 1, digits & (1ULL << size) - 1
    capitals &= letters
    starts = letters & ~(letters << 1) | digits & ~(digits << 1)
    if not is_prose:
        starts |= capitals & ~(capitals << 1)
    ends = starts | ~(letters | digits)
    split.count = split.capitalised = split.numbers = 0
    while starts and split.count < MOST_SPLIT_WORDS:
        index, starts = lowest_bit(starts), starts & (starts - 1)
        length = 1 + lowest_bit(ends >> index >> 1)
        word = load_word(copy + index) & ~0ULL >> 64 - 8 * min(length, 8)  # eight bytes, cleared past the word's end
        if is_prose and digits >> index & 1:
            word = shape_of_number(word, length)
            split.numbers += 1
        split.capitalised += capitals >> index & 1
        split.words[split.count] = word
        split.count += 1


cdef void split_prose(Slice text, const uint8_t* limit, SplitText* split) noexcept nogil:
    split_words(text, limit, True, split)


cdef inline void split_stored_prose(Slice text, SplitText* split) noexcept nogil:
    """Like `split_prose`, for a text in a Bytes, whose spare room allows loading past its end."""
    split_prose(text, text.end + 16, split)


cdef void add_words_of_name(Inputs* inputs, int group, Slice name, int most) noexcept nogil:
    """Add the words of an identifier or a path, such as `article:published_time` or `NewsArticle`."""
    cdef SplitText split
    cdef int index
    split_words(name, name.end, False, &split)
    for index in range(min(split.count, most)):
        add_word(inputs, group, split.words[index])


cdef void add_words_of_link(Inputs* inputs, Slice url, const uint8_t* limit, int most) noexcept nogil:
    """Add the first words of a URL's path. Memory must be readable up to `limit`."""
    cdef SplitText split
    cdef int index
    cdef const uint8_t* slashes = find_pair(url.start, min(url.start + 8, url.end), c'/', c'/')
    if slashes < min(url.start + 8, url.end):
        url.start = find_byte(slashes + 2, url.end, c'/')
    if has_prefix(url.start, url.end, "#"):
        add_flag(inputs, "anchor")
    split_words(slice_of(url.start, min(url.end, url.start + 32 * most)), limit, False, &split)
    for index in range(min(split.count, most)):
        add_word(inputs, LINK_WORD, split.words[index])


cdef inline uint64_t add_class_words(
    const ModelWeights* model, Inputs* inputs, int group, Slice value, const uint8_t* limit
) noexcept nogil:
    """Add the words of an attribute such as `class`, and return the hints that they give."""
    cdef SplitText split
    cdef uint64_t hints = 0
    cdef int index
    split_words(value, limit, False, &split)
    for index in range(split.count):
        hints |= 1ULL << number_of_word(&model.hint_words, 0, split.words[index]) >> 1
        if inputs.word_count < MOST_WORDS // 2:
            inputs.words[inputs.word_count], inputs.groups[inputs.word_count] = split.words[index], group
            inputs.word_count += split.words[index] > 0xFFFF  # words of one or two letters are mostly for styling
    return hints


cdef uint64_t hints_in_name(const ModelWeights* model, Slice name) noexcept nogil:
    cdef Inputs unused
    unused.word_count = MOST_WORDS
    return add_class_words(model, &unused, CLASS_WORD, name, name.end)


cdef uint64_t add_markup_words(
    const ModelWeights* model, const Tree* tree, int32_t node, int group, Inputs* inputs
) noexcept nogil:
    """Add the words of an element's attributes, and return the element's hints."""
    cdef int32_t tag = tree.nodes.tag[node]
    cdef uint64_t hints = model.tag_hints[min(tag, <int32_t>KNOWN_TAGS)]
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Appearance appearance
    cdef Visibility visibility
    cdef Slice name
    memset(&appearance, 0, sizeof(Appearance))
    while next_attribute(&cursor, &attribute):
        name = attribute.name
        if (is_word(name, "class") or is_word(name, "id") or is_word(name, "role") or is_word(name, "itemprop")
                or is_word(name, "rel") or is_word(name, "data-testid")):
            hints |= add_class_words(model, inputs, group, attribute.value, cursor.limit)
        elif is_word(name, "href"):
            add_words_of_link(inputs, attribute.value, cursor.limit, 1)
        elif is_word(name, "aria-hidden") and is_word(attribute.value, "true"):
            hints |= UNSPOKEN_HINT
        note_appearance(&appearance, &attribute)
    if appearance.style.start or appearance.classes.end - appearance.classes.start > SPLIT_BYTES:
        hints |= NOTATION_HINT
    if tag != T_DIALOG and not (appearance.has_hidden or appearance.style.start or appearance.role.start):
        return hints
    appearance.classes.end = appearance.classes.start  # their words have been added
    visibility = visibility_from(&appearance, tag)
    return hints | (POPUP_HINT if visibility == POPUP else HIDDEN_HINT if visibility else 0)


cdef inline void add_hint_words(const ModelWeights* model, Inputs* inputs, int group, uint64_t hints) noexcept nogil:
    hints &= ~<uint64_t>NOTATION_HINT
    while hints:
        add_word(inputs, group, model.hint_names[lowest_bit(hints)])
        hints &= hints - 1


cdef inline uint64_t kind_of_sign(uint8_t byte) noexcept nogil:
    """Return the word that stands for a text's first or last byte. Letters and digits stand for their class."""
    if is_letter(byte):
        return c'a' if byte & 32 else c'A'
    return c'0' if is_digit(byte) else byte


cdef inline uint32_t bit_of_word(uint64_t word) noexcept nogil:
    return word * 0x9E3779B97F4A7C15ULL >> 55


cdef inline bint is_in_word_set(const WordSet* words, uint64_t word) noexcept nogil:
    return words.bits[bit_of_word(word) >> 6] >> (bit_of_word(word) & 63) & 1


cdef void add_to_word_set(WordSet* words, Slice text) noexcept nogil:
    """Add the words of a text's first hundred or so bytes."""
    cdef SplitText split
    cdef int index, _part
    for _part in range(3):
        split_prose(text, text.end, &split)
        for index in range(split.count):
            words.bits[bit_of_word(split.words[index]) >> 6] |= 1ULL << (bit_of_word(split.words[index]) & 63)
        text.start = find_byte(min(text.start + 32, text.end), text.end, c' ')


cdef inline float share_in(const WordSet* words, const SplitText* split) noexcept nogil:
    cdef int index, count = 0
    for index in range(split.count):
        count += is_in_word_set(words, split.words[index])
    return count / (split.count + <float>0.5)


cdef inline bint is_given_name(const ModelWeights* model, uint64_t word) noexcept nogil:
    return number_of_word(&model.given_names, 0, word)
