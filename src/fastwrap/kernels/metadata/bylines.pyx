# Divides a byline into the pieces that may be names: "By A. Quill and O. Renn, 4 May" gives "A. Quill" and "O. Renn".
#
# Pieces end at signs, at numbers and at the words of concepts/byline_words.txt. Whether a piece is an author is left to
# the network (authors.pyx).

cpdef enum BylineWord:
    NAME_PART  # any word that is not listed
    JOINING_WORD  # as "and" or a comma, between two names
    DIVIDING_WORD  # as "by" or "updated", which is never in a name
    LEADING_WORD  # as "von", which leads to a name and may also be inside one
    SUFFIX_WORD  # as "Jr.", which belongs to the name before it
    TITLE_WORD  # as "PhD", which is dropped


cdef enum:
    MOST_BYLINE_NAMES = 64
    MOST_NAME_WORDS = 8


cdef struct BylineName:
    Value value
    int32_t element  # that holds it, or -1
    int32_t block  # the index of its block, or -1
    uint32_t look  # a hash of the markup around it, which the names of one list share
    bint is_joined  # only a joining word stands between it and the name before
    bint fills_element
    uint64_t words_before[2]  # the nearer first; 0 for none
    uint64_t word_after


cdef struct BylineSplitter:  # what carries over from one text node to the next
    int32_t element
    int32_t block
    uint32_t look
    bint is_joined
    bint is_after_name  # only joining words have come since the last name
    uint64_t words_before[2]


cdef inline BylineName* byline_name_at(const PageFacts* facts, Py_ssize_t index) noexcept nogil:
    return <BylineName*>facts.names.data + index


cdef inline Py_ssize_t byline_name_count(const PageFacts* facts) noexcept nogil:
    return facts.names.size // sizeof(BylineName)


cdef inline bint is_byline_sign(uint32_t code) noexcept nogil:
    if code < 128:
        return code in b",;&/+|():[]*>"
    # Dots, dashes, and the signs of Chinese and Japanese.
    return code in (0xB7, 0xBB, 0x2013, 0x2014, 0x2022, 0x3001, 0xFF0C, 0xFF0F, 0xFF1A, 0xFF5C)


cdef bint next_byline_token(Slice* rest, Slice* token) noexcept nogil:
    """Move the next sign or word of `rest` into `token`, and return whether there was one."""
    rest.start += rest.start < rest.end and rest.start[0] == c' '
    token.start = rest.start
    if rest.start < rest.end and not is_byline_sign(read_code_point(&rest.start)):
        while rest.start < rest.end and rest.start[0] != c' ' and not is_byline_sign(code_at(rest.start, rest.end)):
            read_code_point(&rest.start)
    token.end = rest.start
    return token.start != token.end


cdef BylineWord kind_of_token(const ModelWeights* model, Slice token, Slice rest) noexcept nogil:
    cdef uint32_t first = code_at(token.start, token.end)
    cdef int32_t kind = NAME_PART
    cdef Slice word = slice_of(token.start, token.end - (token.end[-1] == c'.'))
    cdef const uint8_t* p = token.start
    cdef int letters = 0
    if is_byline_sign(first):
        return JOINING_WORD if first in (c',', c';', c'&', c'/', c'+', 0x3001, 0xFF0C) else DIVIDING_WORD
    while p < token.end:
        letters += is_unicode_letter(read_code_point(&p))
    if not letters or digit_of(first) >= 0 and letters < 4 or find_byte(token.start, token.end, c'@') != token.end:
        return DIVIDING_WORD
    if is_word(word, "date") and has_prefix(rest.start, rest.end, ":"):  # with no colon, it may be a surname
        return DIVIDING_WORD
    if has_phrase(&model.lexicons[<int>BYLINE_LEXICON], word, &kind):
        return <BylineWord>kind
    if has_phrase(&model.lexicons[<int>MONTH_LEXICON], word, &kind) and rest.end - rest.start > 1 and (
            is_digit(rest.start[1])):
        return DIVIDING_WORD
    return NAME_PART


cdef inline uint64_t word_of_token(Slice token) noexcept nogil:
    cdef SplitText split
    split_stored_prose(token, &split)
    return split.words[0] if split.count else word_of(token)


cdef bint ends_with_word(Slice name) noexcept nogil:
    """Return whether a whole word is before the last byte, a full stop. One after "Jr" or an initial is the name's."""
    cdef const uint8_t* p = name.end - 1
    cdef int letters = 0
    while letters < 3 and is_unicode_letter(code_before(name.start, p)):
        p, letters = step_back(p), letters + 1
    return letters == 3


cdef inline bint is_han_word(Slice word) noexcept nogil:
    """Return whether a word has room for two Chinese characters, of three bytes each, and starts with one."""
    return word.end - word.start >= 6 and 0x4E00 <= code_at(word.start, word.end) <= 0x9FFF


cdef inline bint is_in_chinese(const PageFacts* facts) noexcept nogil:
    cdef Slice language = text_of_value(facts, facts.language)
    return has_prefix(language.start, language.end, "zh")


cdef bint starts_another_name(const PageFacts* facts, Value name, Slice token) noexcept nogil:
    """Return whether a space divides two names. It does in Chinese, whose names have none, but not in Japanese."""
    return is_in_chinese(facts) and is_han_word(text_of_value(facts, name)) and is_han_word(token)


cdef int end_name(PageFacts* facts, BylineSplitter* splitter, BylineName* name, int word_count) except -1 nogil:
    if 0 < word_count <= MOST_NAME_WORDS and byline_name_count(facts) < MOST_BYLINE_NAMES:
        if facts.values.data[name.value.end - 1] == c'.' and ends_with_word(text_of_value(facts, name.value)):
            name.value.end -= 1
        append_bytes(&facts.names, name, sizeof(BylineName))
        splitter.is_after_name, splitter.is_joined = True, False
    elif word_count:
        splitter.is_after_name = splitter.is_joined = False
    return 0


cdef int split_byline(PageFacts* facts, BylineSplitter* splitter, Value byline) except -1 nogil:
    """Append the possible names in a text to `facts.names`."""
    cdef Slice rest = text_of_value(facts, byline), token
    cdef BylineName name
    cdef BylineWord kind
    cdef int word_count = 0
    cdef Py_ssize_t first_new = byline_name_count(facts)
    while next_byline_token(&rest, &token):
        kind = kind_of_token(facts.analysis.model, token, rest)
        if kind == SUFFIX_WORD and not word_count and byline_name_count(facts) > first_new and splitter.is_after_name:
            byline_name_at(facts, byline_name_count(facts) - 1).value.end = token.end - facts.values.data
            splitter.is_joined = False
        elif kind in (NAME_PART, SUFFIX_WORD) or kind == LEADING_WORD and word_count:
            if word_count and starts_another_name(facts, name.value, token):
                name.word_after = word_of_token(token)
                end_name(facts, splitter, &name, word_count)
                word_count, splitter.is_joined = 0, splitter.is_after_name
            if not word_count:
                name.value.start = token.start - facts.values.data
                name.element, name.block = splitter.element, splitter.block
                name.look, name.is_joined, name.word_after = splitter.look, splitter.is_joined, 0
                name.words_before = splitter.words_before
            name.value.end, word_count = token.end - facts.values.data, word_count + 1
            name.fills_element = size_of_value(name.value) == size_of_value(byline)
        else:
            name.word_after = word_of_token(token)
            end_name(facts, splitter, &name, word_count)
            word_count = 0
            splitter.is_after_name &= kind in (JOINING_WORD, TITLE_WORD)
            splitter.is_joined = splitter.is_after_name and (splitter.is_joined or kind == JOINING_WORD)
        splitter.words_before[1], splitter.words_before[0] = splitter.words_before[0], word_of_token(token)
    return end_name(facts, splitter, &name, word_count)
