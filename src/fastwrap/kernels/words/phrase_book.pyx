# Finds where the token patterns of a domain model match among a page's tokens (tokens.pyx).
#
# A pattern is like a regex over tokens, and is stored as a tree of steps. For one starting token, each step maps the
# set of positions reached so far to the next such set. A set is a 64-bit integer, so nothing backtracks. The result is
# a set of lengths: 0b1010 means matches of one token and of three. Literal phrases lie in a trie of words. A mark is a
# span of text that was found beforehand, for example by a regex.

cpdef enum StepKind:  # what a step matches; `a`, `b` and `c` are the fields of its TokenStep
    FLAG_STEP  # a token with one of the flags `a`
    NUMBER_STEP  # digits with a value from `a` to `b`, and exactly `c` of them unless that is 0
    PHRASE_STEP  # a phrase of the trie below the node `a`
    MARK_STEP  # a span of the marks numbered `a`
    SEQUENCE_STEP, CHOICE_STEP  # of the steps `a` and `b`
    REPEAT_STEP  # the step `a`, from `b` to `c` times
    CUT_STEP  # no token: the Cut here (tokens.pyx) is at least `a`
    TOUCH_STEP  # no token: there is no space here
    UNLESS_STEP  # no token: the step `a` does not match here


cdef enum:
    LONGEST_MATCH_TOKENS = 63  # the highest bit of a set

LONGEST_MATCH = LONGEST_MATCH_TOKENS


cdef struct TokenStep:
    int32_t kind, a, b, c


cdef struct Book:
    Names vocabulary  # numbers each word of the phrases
    Names edges  # of the trie, keyed by a node and a word; an edge's number is the node that it leads to
    Ints is_phrase  # for each node, whether a phrase ends there
    Ints steps  # an array of TokenStep


cdef struct Spotting:  # the state of a search on one page
    const Book* book
    const Characters* text
    const int32_t* start  # this and the next three are the columns of Tokens
    const int32_t* end
    const int32_t* flags
    const int32_t* cut
    Py_ssize_t count  # of tokens
    Ints folded  # the number of each token's word in lower case, or -1 if the vocabulary lacks it
    Ints exact  # the same for the word as it is written, if it has capitals; otherwise -1
    Ints marks  # sorted pairs of a first token and a stop, one list after another
    Ints mark_bounds  # where each of those lists starts, and where the last ends
    Py_ssize_t mark_hint  # where the last search among the marks ended


cdef inline int32_t follow(const Book* book, int32_t node, int32_t word) noexcept nogil:
    """Return the trie node that `word` leads to from `node`, or -1."""
    cdef int32_t key[2]
    key[0], key[1] = node, word
    return find_name(&book.edges, slice_of(<uint8_t*>key, <uint8_t*>key + 8)) if word >= 0 else -1


cdef int encode_word(Bytes* out, const Characters* text, int32_t start, int32_t end, bint folds) except -1 nogil:
    """Replace `out` by a word's key in the vocabulary. All apostrophes are alike, and `folds` makes it lower case."""
    cdef uint32_t code
    cdef int32_t index
    out.size = 0
    for index in range(start, end):
        code = character_at(text, index)
        code = c"'" if is_apostrophe(code) else to_lower_case(code) if folds else code
        if code < 128:
            append_byte(out, code)
        else:
            code = code << 8 | 128  # four bytes, of which the lowest is not ASCII
            append_bytes(out, &code, 4)
    return 0


cdef uint64_t phrases_at(Spotting* search, int32_t node, Py_ssize_t token, int length) noexcept nogil:
    """Return the set of lengths of the phrases that go on from `node` at `token`, with `length` tokens behind them."""
    if node < 0 or length > LONGEST_MATCH_TOKENS:
        return 0
    return (<uint64_t>search.book.is_phrase.data[node] << length
            | phrases_at(search, follow(search.book, node, search.folded.data[token]), token + 1, length + 1)
            | phrases_at(search, follow(search.book, node, search.exact.data[token]), token + 1, length + 1))


cdef uint64_t marks_at(Spotting* search, int32_t which, Py_ssize_t token) noexcept nogil:
    """Return the set of lengths of the marks in the list `which` that start at `token`."""
    cdef const int32_t* pairs = search.marks.data + search.mark_bounds.data[which]
    cdef Py_ssize_t count = (search.mark_bounds.data[which + 1] - search.mark_bounds.data[which]) // 2
    cdef Py_ssize_t index = seek(pairs, 2, count, token, &search.mark_hint)
    cdef uint64_t found = 0
    while index < count and pairs[2 * index] == token and pairs[2 * index + 1] - token <= LONGEST_MATCH_TOKENS:
        found |= 1ULL << (pairs[2 * index + 1] - token)
        index += 1
    return found


cdef bint is_number_in(Spotting* search, const TokenStep* step, Py_ssize_t token) noexcept nogil:
    """Return whether a token satisfies a NUMBER_STEP."""
    cdef int64_t value = 0
    cdef int32_t offset
    if not search.flags[token] & DIGITS or step.c and search.end[token] - search.start[token] != step.c:
        return False
    for offset in range(search.start[token], search.end[token]):
        value = min(value * 10 + digit_of(character_at(search.text, offset)), INT32_MAX)
    return step.a <= value <= step.b


cdef inline uint64_t lengths_at(Spotting* search, const TokenStep* step, Py_ssize_t token) noexcept nogil:
    """Return the set of lengths with which a step that is no sequence, choice or repeat matches at `token`.

    So 0 is no match, 1 is a match of no tokens, and 2 is a match of one token.
    """
    if step.kind == CUT_STEP:
        return token == search.count or search.cut[token] >= step.a
    if step.kind == UNLESS_STEP:
        return not advance(search, step.a, token, 1)
    if token == search.count:
        return 0
    if step.kind == FLAG_STEP:
        return 2 * (search.flags[token] & step.a != 0)
    if step.kind == PHRASE_STEP:
        return phrases_at(search, step.a, token, 0)
    if step.kind == MARK_STEP:
        return marks_at(search, step.a, token)
    if step.kind == NUMBER_STEP:
        return 2 * is_number_in(search, step, token)
    return not search.flags[token] & (SPACED | LINE_BREAK)  # TOUCH_STEP


cdef uint64_t advance(Spotting* search, int32_t number, Py_ssize_t origin, uint64_t reached) noexcept nogil:
    """Return the positions that the step `number` leads to from the positions `reached`.

    Bit n of either set stands for the position n tokens after `origin`.
    """
    cdef const TokenStep* step = <const TokenStep*>search.book.steps.data + number
    cdef uint64_t found = 0
    cdef int offset, repeats
    if step.kind == SEQUENCE_STEP:
        reached = advance(search, step.a, origin, reached)
        return reached and advance(search, step.b, origin, reached)
    if step.kind == CHOICE_STEP:
        return advance(search, step.a, origin, reached) | advance(search, step.b, origin, reached)
    if step.kind == REPEAT_STEP:
        for repeats in range(step.c + 1):
            if repeats >= step.b:
                reached &= ~found
                found |= reached
            if not reached or repeats == step.c:
                break
            reached = advance(search, step.a, origin, reached)
        return found
    while reached:
        offset = lowest_bit(reached)
        reached &= reached - 1
        found |= lengths_at(search, step, origin + offset) << offset
    return found


cdef int look_up_words(Spotting* search) except -1 nogil:
    """Fill in `search.folded` and `search.exact`."""
    cdef Bytes word_key = Bytes(NULL, 0, 0)
    cdef Py_ssize_t index
    fill_ints(&search.folded, search.count, -1)
    fill_ints(&search.exact, search.count, -1)
    try:
        for index in range(search.count):
            if not search.flags[index] & LINE_BREAK:
                encode_word(&word_key, search.text, search.start[index], search.end[index], True)
                search.folded.data[index] = find_name(&search.book.vocabulary, contents(&word_key))
            if search.flags[index] & (CAPITAL_WORD | UPPER_WORD | MIXED_WORD | ONE_CAPITAL):
                encode_word(&word_key, search.text, search.start[index], search.end[index], False)
                search.exact.data[index] = find_name(&search.book.vocabulary, contents(&word_key))
    finally:
        free(word_key.data)
    return 0


@cython.final
cdef class PhraseBook:
    """The vocabulary, the phrases and the steps of a model's patterns. A word in lower case matches in any case."""

    cdef Book book
    cdef Bytes word_key
    cdef Bytes openings  # for each word, 64 bits: the patterns, modulo 64, that it can start
    cdef Ints patterns  # pairs: the step, and the flags of the tokens that can start it whatever their word

    def __dealloc__(self):
        free_names(&self.book.vocabulary)
        free_names(&self.book.edges)
        free(self.book.is_phrase.data)
        free(self.book.steps.data)
        free(self.word_key.data)
        free(self.openings.data)
        free(self.patterns.data)

    cdef int32_t word_number(self, str word) except -1:
        """Return a word's number in the vocabulary, adding the word if it is new."""
        cdef Characters text = characters_of(word)
        cdef uint64_t nothing = 0
        encode_word(&self.word_key, &text, 0, text.size, False)
        cdef int32_t number = intern_name(&self.book.vocabulary, contents(&self.word_key))
        if 8 * number == self.openings.size:
            append_bytes(&self.openings, &nothing, 8)
        return number

    cdef int32_t branch(self, int32_t node, int32_t word) except -1:
        """Return the trie node that `word` leads to from `node`, adding the node if it is new."""
        cdef int32_t key[2]
        key[0], key[1] = node, word
        node = intern_name(&self.book.edges, slice_of(<uint8_t*>key, <uint8_t*>key + 8))
        if node == self.book.is_phrase.size:
            append_int(&self.book.is_phrase, False)
        return node

    def add_phrases(self, phrases):
        """Build a trie of the phrases. Return its root, and the numbers of the words that start a phrase."""
        cdef int32_t root = self.branch(-1, self.book.is_phrase.size), node  # no other edge has this key
        first_words = set()
        for phrase in phrases:
            words, node = [self.word_number(word) for word in split_words(phrase)], root
            first_words.update(words[:1])
            for word in words:
                node = self.branch(node, word)
            self.book.is_phrase.data[node] = node != root
        return root, first_words

    def add_step(self, int32_t kind, int32_t a=0, int32_t b=0, int32_t c=0):
        """Add a step of a StepKind, and return its number."""
        for value in (kind, a, b, c):
            append_int(&self.book.steps, value)
        return self.book.steps.size // 4 - 1

    def add_pattern(self, int32_t step, int32_t first_flags, first_words):
        """Add the pattern whose tree has the root `step`, and return its number.

        The pattern is tried only at tokens that have one of `first_flags` or are one of `first_words`.
        """
        cdef int32_t number = self.patterns.size // 2, word
        for word in first_words:
            (<uint64_t*>self.openings.data)[word] |= 1ULL << (number & 63)
        append_int(&self.patterns, step)
        append_int(&self.patterns, first_flags)
        return number

    def spot(self, Tokens tokens not None, list marks not None):
        """Return the matches of all patterns on a page.

        For each number that a MARK_STEP uses, `marks` has a sorted list of starts and ends in the text.
        """
        return Spotted(self, tokens, marks)


@cython.final
cdef class Spotted:
    """The matches on one page. `spotted[pattern]` is a dict from a token to the set of lengths that match there.

    A pattern is searched for when it is first asked about.
    """

    cdef PhraseBook book
    cdef Tokens tokens
    cdef Spotting search
    cdef list known  # each pattern's dict, or None until it is asked for

    def __cinit__(self, PhraseBook book not None, Tokens tokens not None, list marks not None):
        cdef Spotting* search = &self.search
        cdef Phrase mark
        self.book, self.tokens, self.known = book, tokens, [None] * (book.patterns.size // 2)
        search.book, search.text, search.count = &book.book, &tokens.text, tokens.start.size
        search.start, search.end = tokens.start.data, tokens.end.data
        search.flags, search.cut = tokens.flags.data, tokens.cut.data
        append_int(&search.mark_bounds, 0)
        for spans in marks:
            for start, end in spans:
                mark = tokens.exactly(start, end)
                if mark.stop:
                    append_int(&search.marks, mark.first)
                    append_int(&search.marks, mark.stop)
            append_int(&search.mark_bounds, search.marks.size)
        with nogil:
            look_up_words(search)

    def __dealloc__(self):
        free(self.search.folded.data)
        free(self.search.exact.data)
        free(self.search.marks.data)
        free(self.search.mark_bounds.data)

    def __len__(self):
        return len(self.known)

    cdef inline uint64_t lengths(self, Py_ssize_t number, Py_ssize_t token) noexcept:
        """Return the set of lengths, other than 0, with which the pattern `number` matches at `token`."""
        cdef Spotting* search = &self.search
        cdef const int32_t* pattern = self.book.patterns.data + 2 * number  # its root step, and its first flags
        cdef const uint64_t* openings = <const uint64_t*>self.book.openings.data
        cdef uint64_t bit = 1ULL << (number & 63)
        if (search.flags[token] & pattern[1]
                or search.folded.data[token] >= 0 and openings[search.folded.data[token]] & bit
                or search.exact.data[token] >= 0 and openings[search.exact.data[token]] & bit):
            return advance(search, pattern[0], token, 1) & ~1ULL
        return 0

    cdef int check(self, Py_ssize_t number) except -1:
        if not 0 <= number < len(self.known):
            raise IndexError("there is no such pattern")
        return 0

    def __getitem__(self, Py_ssize_t number):
        cdef dict found = {}
        cdef Py_ssize_t index
        cdef uint64_t lengths
        self.check(number)
        if self.known[number] is None:
            for index in range(self.search.count):
                lengths = self.lengths(number, index)
                if lengths:
                    found[index] = lengths
            self.known[number] = found
        return self.known[number]


cpdef list longest_matches(dict matches):
    """Return the first token and the stop of each match that lies inside no other. `matches` is a dict of Spotted."""
    cdef list found = []
    cdef int32_t first, stop, reached = 0
    cdef uint64_t lengths
    for first, lengths in matches.items():
        stop = first
        while lengths > 1:
            stop, lengths = stop + 1, lengths >> 1
        if stop > reached:
            found.append((first, stop))
            reached = stop
    return found
