# Spots token patterns. A pattern is a tree of steps. Each step maps the set of positions that were reached from one
# start to the next such set, and a set is one machine word, so nothing backtracks.

cpdef enum StepKind:
    FLAG_STEP  # a token with one of the flags `a`
    NUMBER_STEP  # digits with a value from `a` to `b`, and exactly `c` of them unless that is 0
    PHRASE_STEP  # a phrase of the trie below the node `a`
    MARK_STEP  # a span of the marks numbered `a`
    SEQUENCE_STEP, CHOICE_STEP  # of the steps `a` and `b`
    REPEAT_STEP  # the step `a`, from `b` to `c` times
    CUT_STEP  # no token: the cut here is at least `a`
    TOUCH_STEP  # no token: there is no space here
    UNLESS_STEP  # no token: the step `a` does not match here


cdef enum:
    LONGEST_MATCH_TOKENS = 63

LONGEST_MATCH = LONGEST_MATCH_TOKENS


cdef struct TokenStep:
    int32_t kind, a, b, c


cdef struct Book:
    Names vocabulary
    Names edges  # of the trie: a node and a word; the edge's number is the node that it leads to
    Ints is_phrase  # for each node
    Ints steps


cdef struct Spotting:
    const Book* book
    const Characters* text
    const int32_t* start
    const int32_t* end
    const int32_t* flags
    const int32_t* cut
    Py_ssize_t count
    Ints folded  # each token's word in lower case, or -1 if the vocabulary lacks it
    Ints exact  # as it is written, if that is another word
    Ints marks  # sorted pairs of a first token and a stop, one list after another
    Ints mark_bounds
    Py_ssize_t mark_hint


cdef inline int32_t follow(const Book* book, int32_t node, int32_t word) noexcept nogil:
    cdef int32_t key[2]
    key[0], key[1] = node, word
    return find_name(&book.edges, slice_of(<uint8_t*>key, <uint8_t*>key + 8)) if word >= 0 else -1


cdef int spell_word(Bytes* out, const Characters* text, int32_t start, int32_t end, bint folds) except -1 nogil:
    cdef uint32_t code
    cdef int32_t index
    out.size = 0
    for index in range(start, end):
        code = character_at(text, index)
        code = c"'" if is_apostrophe(code) else to_lower_case(code) if folds else code
        if code < 128:
            append_byte(out, code)
        else:
            code = code << 8 | 128
            append_bytes(out, &code, 4)
    return 0


cdef uint64_t phrases_at(Spotting* s, int32_t node, Py_ssize_t at, int length) noexcept nogil:
    if node < 0 or length > LONGEST_MATCH_TOKENS:
        return 0
    return (<uint64_t>s.book.is_phrase.data[node] << length
            | phrases_at(s, follow(s.book, node, s.folded.data[at]), at + 1, length + 1)
            | phrases_at(s, follow(s.book, node, s.exact.data[at]), at + 1, length + 1))


cdef uint64_t marks_at(Spotting* s, int32_t which, Py_ssize_t at) noexcept nogil:
    cdef const int32_t* pairs = s.marks.data + s.mark_bounds.data[which]
    cdef Py_ssize_t count = (s.mark_bounds.data[which + 1] - s.mark_bounds.data[which]) // 2
    cdef Py_ssize_t index = seek(pairs, 2, count, at, &s.mark_hint)
    cdef uint64_t found = 0
    while index < count and pairs[2 * index] == at and pairs[2 * index + 1] - at <= LONGEST_MATCH_TOKENS:
        found |= 1ULL << (pairs[2 * index + 1] - at)
        index += 1
    return found


cdef bint is_number_in(Spotting* s, const TokenStep* step, Py_ssize_t at) noexcept nogil:
    cdef int64_t value = 0
    cdef int32_t offset
    if not s.flags[at] & DIGITS or step.c and s.end[at] - s.start[at] != step.c:
        return False
    for offset in range(s.start[at], s.end[at]):
        value = min(value * 10 + digit_of(character_at(s.text, offset)), INT32_MAX)
    return step.a <= value <= step.b


cdef inline uint64_t lengths_at(Spotting* s, const TokenStep* step, Py_ssize_t at) noexcept nogil:
    if step.kind == CUT_STEP:
        return at == s.count or s.cut[at] >= step.a
    if step.kind == UNLESS_STEP:
        return not advance(s, step.a, at, 1)
    if at == s.count:
        return 0
    if step.kind == FLAG_STEP:
        return 2 * (s.flags[at] & step.a != 0)
    if step.kind == PHRASE_STEP:
        return phrases_at(s, step.a, at, 0)
    if step.kind == MARK_STEP:
        return marks_at(s, step.a, at)
    if step.kind == NUMBER_STEP:
        return 2 * is_number_in(s, step, at)
    return not s.flags[at] & (SPACED | LINE_BREAK)


cdef uint64_t advance(Spotting* s, int32_t number, Py_ssize_t origin, uint64_t reached) noexcept nogil:
    """Bit n of a set stands for the token n after `origin`."""
    cdef const TokenStep* step = <const TokenStep*>s.book.steps.data + number
    cdef uint64_t found = 0
    cdef int offset
    if step.kind == SEQUENCE_STEP:
        reached = advance(s, step.a, origin, reached)
        return reached and advance(s, step.b, origin, reached)
    if step.kind == CHOICE_STEP:
        return advance(s, step.a, origin, reached) | advance(s, step.b, origin, reached)
    if step.kind == REPEAT_STEP:
        for offset in range(step.c + 1):
            if offset >= step.b:
                reached &= ~found
                found |= reached
            if not reached or offset == step.c:
                break
            reached = advance(s, step.a, origin, reached)
        return found
    while reached:
        offset = lowest_bit(reached)
        reached &= reached - 1
        found |= lengths_at(s, step, origin + offset) << offset
    return found


cdef int look_up_words(Spotting* s) except -1 nogil:
    cdef Bytes spelling = Bytes(NULL, 0, 0)
    cdef Py_ssize_t index
    fill_ints(&s.folded, s.count, -1)
    fill_ints(&s.exact, s.count, -1)
    for index in range(s.count):
        if not s.flags[index] & LINE_BREAK:
            spell_word(&spelling, s.text, s.start[index], s.end[index], True)
            s.folded.data[index] = find_name(&s.book.vocabulary, contents(&spelling))
        if s.flags[index] & (CAPITAL_WORD | UPPER_WORD | MIXED_WORD | ONE_CAPITAL):
            spell_word(&spelling, s.text, s.start[index], s.end[index], False)
            s.exact.data[index] = find_name(&s.book.vocabulary, contents(&spelling))
    free(spelling.data)
    return 0


@cython.final
cdef class PhraseBook:
    """The vocabulary, the phrases and the steps of a model's patterns. A word in lower case matches in any case."""

    cdef Book book
    cdef Bytes spelling
    cdef Bytes openings  # for each word, 64 bits: the patterns, modulo 64, that it can start
    cdef Ints patterns  # pairs: the step, and the flags of the tokens that can start it whatever their word

    def __dealloc__(self):
        free_names(&self.book.vocabulary)
        free_names(&self.book.edges)
        free(self.book.is_phrase.data)
        free(self.book.steps.data)
        free(self.spelling.data)
        free(self.openings.data)
        free(self.patterns.data)

    cdef int32_t word_number(self, str word) except -1:
        cdef Characters text = characters_of(word)
        cdef uint64_t nothing = 0
        spell_word(&self.spelling, &text, 0, text.size, False)
        cdef int32_t number = intern_name(&self.book.vocabulary, contents(&self.spelling))
        if 8 * number == self.openings.size:
            append_bytes(&self.openings, &nothing, 8)
        return number

    cdef int32_t branch(self, int32_t node, int32_t word) except -1:
        cdef int32_t key[2]
        key[0], key[1] = node, word
        node = intern_name(&self.book.edges, slice_of(<uint8_t*>key, <uint8_t*>key + 8))
        if node == self.book.is_phrase.size:
            append_int(&self.book.is_phrase, False)
        return node

    def add_phrases(self, phrases):
        """Returns the root of their trie, and the words that start them."""
        cdef int32_t root = self.branch(-1, self.book.is_phrase.size), node
        first_words = set()
        for phrase in phrases:
            words, node = [self.word_number(word) for word in split_words(phrase)], root
            first_words.update(words[:1])
            for word in words:
                node = self.branch(node, word)
            self.book.is_phrase.data[node] = node != root
        return root, first_words

    def add_step(self, int32_t kind, int32_t a=0, int32_t b=0, int32_t c=0):
        for value in (kind, a, b, c):
            append_int(&self.book.steps, value)
        return self.book.steps.size // 4 - 1

    def add_pattern(self, int32_t step, int32_t first_flags, first_words):
        cdef int32_t number = self.patterns.size // 2, word
        for word in first_words:
            (<uint64_t*>self.openings.data)[word] |= 1ULL << (number & 63)
        append_int(&self.patterns, step)
        append_int(&self.patterns, first_flags)
        return number

    def spot(self, Tokens tokens not None, list marks not None):
        """`marks` has sorted starts and ends in the text for each number that a MARK_STEP uses."""
        return Spotted(self, tokens, marks)


@cython.final
cdef class Spotted:
    """For each pattern of a book, a dict from a token to the lengths of the matches that start there, as bits.

    A pattern is looked for when it is first asked about.
    """

    cdef PhraseBook book
    cdef Tokens tokens
    cdef Spotting s
    cdef list known

    def __cinit__(self, PhraseBook book not None, Tokens tokens not None, list marks not None):
        cdef Spotting* s = &self.s
        cdef Phrase mark
        self.book, self.tokens, self.known = book, tokens, [None] * (book.patterns.size // 2)
        s.book, s.text, s.count = &book.book, &tokens.text, tokens.start.size
        s.start, s.end, s.flags, s.cut = tokens.start.data, tokens.end.data, tokens.flags.data, tokens.cut.data
        append_int(&s.mark_bounds, 0)
        for spans in marks:
            for start, end in spans:
                mark = tokens.exactly(start, end)
                if mark.stop:
                    append_int(&s.marks, mark.first)
                    append_int(&s.marks, mark.stop)
            append_int(&s.mark_bounds, s.marks.size)
        with nogil:
            look_up_words(s)

    def __dealloc__(self):
        free(self.s.folded.data)
        free(self.s.exact.data)
        free(self.s.marks.data)
        free(self.s.mark_bounds.data)

    def __len__(self):
        return len(self.known)

    cdef inline uint64_t lengths(self, Py_ssize_t number, Py_ssize_t at) noexcept:
        cdef Spotting* s = &self.s
        cdef const int32_t* pattern = self.book.patterns.data + 2 * number
        cdef const uint64_t* openings = <const uint64_t*>self.book.openings.data
        cdef uint64_t bit = 1ULL << (number & 63)
        if (s.flags[at] & pattern[1] or s.folded.data[at] >= 0 and openings[s.folded.data[at]] & bit
                or s.exact.data[at] >= 0 and openings[s.exact.data[at]] & bit):
            return advance(s, pattern[0], at, 1) & ~1ULL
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
            for index in range(self.s.count):
                lengths = self.lengths(number, index)
                if lengths:
                    found[index] = lengths
            self.known[number] = found
        return self.known[number]


cpdef list longest_matches(dict matches):
    """Those that lie in no other."""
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
