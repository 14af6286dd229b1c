# Divides a page's tokens into phrases that could be values, and relates phrases to the elements around them.
#
# A `Phrase` is the tokens from `first` up to but not including `stop`, and a `Cut` rates how clearly the text is
# divided before a token (both in tokens.pyx). A piece is the phrase between two neighbouring cuts of at least some
# level: at SEPARATOR_CUT, "Oslo, Norway" has the pieces "Oslo" and "Norway". A sign is a token such as "," or "$". A
# joiner is a word such as "and" between the items of a list.

cdef enum:
    MOST_ENDINGS = 4  # cuts of each level that are tried as the end of a value
    LONGEST_BRACKET = 1000  # tokens
    LONGEST_JOINER = 3  # characters
    JOINER_SEARCH_TOKENS = 30  # how far into a piece joiners are looked for

cdef frozenset JOINERS = frozenset(("and", "&", "or", "/", "und", "et", "y"))  # of the items of a list


cdef inline uint32_t opening_of(uint32_t closing) noexcept nogil:
    """Return the bracket or quotation mark that `closing` closes, or 0. U+201C and U+201D are “ and ”."""
    return c'(' if closing == c')' else c'[' if closing == c']' else 0x201C if closing == 0x201D else (
        closing if closing == c'"' else 0)


cdef int compare_phrases(const void* one, const void* other) noexcept nogil:
    cdef const Phrase* a = <const Phrase*>one
    cdef const Phrase* b = <const Phrase*>other
    return a.first - b.first or a.stop - b.stop


@cython.final
@cython.internal
cdef class PhraseList:
    """A growable array of Phrase."""

    cdef Ints pairs

    def __dealloc__(self):
        free(self.pairs.data)

    cdef inline Py_ssize_t count(self) noexcept:
        return self.pairs.size // 2

    cdef inline Phrase at(self, Py_ssize_t number) noexcept:
        return (<Phrase*>self.pairs.data)[number]

    cdef inline int add(self, Phrase phrase) except -1:
        """Append a phrase, unless it is empty."""
        if phrase.first < phrase.stop:
            append_int(&self.pairs, phrase.first)
            append_int(&self.pairs, phrase.stop)
        return 0

    cdef void sort_distinct(self) noexcept:
        cdef Phrase* phrases = <Phrase*>self.pairs.data
        cdef Py_ssize_t index, kept = 0
        if self.count() > 1:
            qsort(phrases, self.count(), sizeof(Phrase), compare_phrases)
        for index in range(self.count()):
            if not kept or compare_phrases(&phrases[index], &phrases[kept - 1]):
                phrases[kept] = phrases[index]
                kept += 1
        self.pairs.size = 2 * kept

    cdef list spans(self):
        cdef Py_ssize_t index
        return [(self.at(index).first, self.at(index).stop) for index in range(self.count())]


@cython.final
cdef class Phrasing:
    """One page's tokens, with the operations on phrases that the search for values needs."""

    cdef Tokens tokens
    cdef const Tree* tree
    cdef const Nodes* nodes
    cdef const int32_t* start  # this and the next four are the columns of `tokens`
    cdef const int32_t* end
    cdef const int32_t* flags
    cdef const int32_t* cut
    cdef const int32_t* leaf
    cdef int32_t count  # of tokens
    cdef int32_t title_stop  # the token after the page's title, or 0
    cdef bint is_plain  # the page is plain text, not HTML
    cdef Ints cuts[3]  # the tokens whose cut is at least SEPARATOR_CUT, EDGE_CUT and LINE_CUT

    def __cinit__(self, Tokens tokens not None, bint is_plain):
        cdef int32_t index, level
        self.tokens, self.is_plain, self.count = tokens, is_plain, tokens.start.size
        self.tree, self.nodes = &tokens.page.tree, &tokens.page.tree.nodes
        self.start, self.end, self.leaf = tokens.start.data, tokens.end.data, tokens.leaf.data
        self.flags, self.cut = tokens.flags.data, tokens.cut.data
        for index in range(self.count):
            for level in range(SEPARATOR_CUT, self.cut[index] + 1):
                append_int(&self.cuts[level - SEPARATOR_CUT], index)
        self.title_stop = self.title[1]

    def __dealloc__(self):
        cdef int level
        for level in range(3):
            free(self.cuts[level].data)

    @property
    def title(self):
        """Return the first token and the stop of the page's title, or (0, 0)."""
        has_title = self.nodes.count > 1 and self.nodes.tag[1] == T_HEAD and not self.is_empty(1)
        return self.span_of_node(1) if has_title else (0, 0)

    cdef inline int check(self, int32_t first, int32_t stop) except -1:
        if not (0 <= first <= self.count and 0 <= stop <= self.count):
            raise IndexError("there is no such token")
        return 0

    cdef inline int check_phrase(self, Phrase phrase) except -1:
        """Raise IndexError unless the phrase has tokens, and a token on each side."""
        if not 0 < phrase.first < phrase.stop < self.count:
            raise IndexError("there is no such phrase")
        return 0

    cdef inline const Ints* cuts_of(self, int level) except NULL:
        if not SEPARATOR_CUT <= level <= LINE_CUT:
            raise ValueError("there is no such cut")
        return &self.cuts[level - SEPARATOR_CUT]

    cdef inline uint32_t sign_at(self, int32_t token) noexcept:
        """Return the character of a token that is a sign, or 0 for any other token."""
        if 0 <= token < self.count and self.flags[token] & SIGN:
            return character_at(&self.tokens.text, self.start[token])
        return 0

    cpdef bint is_colon(self, int32_t token) noexcept:
        return self.sign_at(token) in (c':', 0xFF1A) and self.flags[token] & SEPARATOR  # U+FF1A is a wide colon

    cdef inline str text_of(self, Phrase phrase):
        return self.tokens.source[self.start[phrase.first]:self.end[phrase.stop - 1]]

    cdef int32_t count_words(self, Phrase phrase) noexcept:
        """Return the number of words in a phrase, where only whitespace divides words."""
        cdef int32_t index, count = 1
        for index in range(phrase.first + 1, phrase.stop):
            count += self.flags[index] & SPACED != 0
        return count

    cdef bint is_spaced_plainly(self, Phrase phrase) noexcept:
        """Return whether at most one ordinary space lies between any two tokens of a phrase."""
        cdef int32_t index, gap
        for index in range(phrase.first, phrase.stop - 1):
            gap = self.start[index + 1] - self.end[index]
            if gap > 1 or gap == 1 and character_at(&self.tokens.text, self.end[index]) != c' ':
                return False
        return True

    cdef inline bint is_joiner(self, int32_t token) except -1:
        is_short = self.end[token] - self.start[token] <= LONGEST_JOINER
        return is_short and self.text_of(Phrase(token, token + 1)) in JOINERS

    cdef inline bint is_empty(self, int32_t node) noexcept:
        return self.tokens.page.layout.start.data[node] == self.tokens.page.layout.end.data[node]

    cdef inline Phrase of_node(self, int32_t node) noexcept:
        """Return the tokens of a node's text."""
        cdef const Text* layout = &self.tokens.page.layout
        return self.tokens.touched(layout.start.data[node], layout.end.data[node])

    def span_of_node(self, int32_t node):
        self.tokens.page.check(node)
        cdef Phrase phrase = self.of_node(node)
        return phrase.first, phrase.stop

    cpdef int32_t holder(self, int32_t first, int32_t stop) except -2:
        """Return the innermost element around the tokens from `first` to `stop`."""
        self.check(first, first + 1)
        self.check(stop - 1, stop)
        cdef int32_t node = common_ancestor(self.nodes, self.leaf[first], self.leaf[stop - 1])
        return node if self.nodes.tag[node] else self.nodes.parent[node]  # tag 0 is a text node

    cpdef int32_t cut_after(self, int32_t token, int level) except -1:
        """Return the first token after `token` whose cut is at least `level`, or else the page's last token."""
        cdef const Ints* cuts = self.cuts_of(level)
        return cuts.data[min(count_up_to(cuts.data, cuts.size, token), cuts.size - 1)]

    cpdef int32_t cut_before(self, int32_t token, int level) except -1:
        """Return the last token up to and including `token` whose cut is at least `level`."""
        cdef const Ints* cuts = self.cuts_of(level)
        return cuts.data[max(count_up_to(cuts.data, cuts.size, token) - 1, 0)]

    cdef bint has_sign(self, int32_t first, int32_t stop, uint32_t sign) noexcept:
        cdef int32_t index
        for index in range(first, stop):
            if self.sign_at(index) == sign:
                return True
        return False

    cdef bint closes_inside(self, int32_t first, int32_t stop) noexcept:
        """Return whether the tokens have a closing bracket, other than those at their very end."""
        while stop > first and self.sign_at(stop - 1) == c')':
            stop -= 1
        return self.has_sign(first, stop, c')')

    cdef Phrase trim(self, int32_t first, int32_t stop) noexcept:
        """Return the phrase without the separators and line breaks at its ends, or (0, 0) if nothing is left.

        A bracket stays if its partner stays. So does the full stop of a sentence that fills an element.
        """
        cdef uint32_t sign
        # Limits the searches for a partner, or a run of brackets would take quadratic time.
        cdef int tries = MOST_ENDINGS
        while first < stop and self.flags[first] & (LINE_BREAK | SEPARATOR):
            if self.sign_at(first) == c'(' and tries:
                if self.closes_inside(first, min(stop, first + LONGEST_BRACKET)):
                    break
                tries -= 1
            first += 1
        while first < stop and self.flags[stop - 1] & (LINE_BREAK | SEPARATOR):
            sign = self.sign_at(stop - 1)
            if opening_of(sign) and tries > -MOST_ENDINGS:
                if self.has_sign(max(first, stop - LONGEST_BRACKET), stop - 1, opening_of(sign)):
                    break
                tries -= 1
            if not self.is_plain and sign == c'.' and min(self.cut[first], self.cut[stop]) >= EDGE_CUT:
                break
            stop -= 1
        return Phrase(first, stop) if first < stop else Phrase(0, 0)

    cdef Phrase piece_around(self, int32_t token, int level) except *:
        """Return the trimmed piece around a token, between cuts of at least `level`."""
        return self.trim(self.cut_before(token, level), self.cut_after(token, level))

    def trimmed(self, int32_t first, int32_t stop):
        self.check(first, stop)
        return span_or_none(self.trim(first, stop))

    def trimmed_spans(self, characters):
        """Return the distinct trimmed phrases that these pairs of a start and an end in the text touch."""
        cdef dict found = {}
        cdef Phrase phrase
        for start, end in characters:
            phrase = self.tokens.touched(start, end)
            found[span_or_none(self.trim(phrase.first, phrase.stop))] = None
        found.pop(None, None)
        return list(found)

    cdef int add_pieces(self, PhraseList found, int level, Phrase whole, bint keeps_signs=False) except -1:
        """Add to `found` the trimmed pieces of `whole` between cuts of at least `level`.

        With `keeps_signs`, a piece is trimmed only if a line break starts or ends it.
        """
        cdef const Ints* cuts = self.cuts_of(level)
        cdef int32_t first = whole.first, end
        cdef Py_ssize_t index = count_up_to(cuts.data, cuts.size, first)
        while first < whole.stop:
            end = min(cuts.data[index], whole.stop) if index < cuts.size else whole.stop
            if not (self.flags[first] | self.flags[end - 1]) & (LINE_BREAK | SEPARATOR * (not keeps_signs)):
                found.add(Phrase(first, end))
            elif end - first > 1:
                found.add(self.trim(first, end))
            first, index = end, index + 1
        return 0

    def pieces(self, int level, int32_t first=0, int32_t stop=-1, bint keeps_signs=False):
        """Return the first token and the stop of each piece that `add_pieces` finds, by default on the whole page."""
        cdef PhraseList found = PhraseList()
        stop = self.count - 1 if stop < 0 else stop
        self.check(first, stop)
        self.add_pieces(found, level, Phrase(first, stop), keeps_signs)
        return found.spans()

    cdef int add_endings(self, PhraseList found, Phrase whole) except -1:
        """Add to `found` the beginnings of `whole`: all of it, its first line, and up to each of its first cuts."""
        cdef const Ints* cuts
        cdef Py_ssize_t start, index
        cdef int level
        found.add(self.trim(whole.first, whole.stop))
        found.add(self.trim(whole.first, min(whole.stop, self.cut_after(whole.first, LINE_CUT))))
        for level in range(SEPARATOR_CUT, LINE_CUT):
            cuts = self.cuts_of(level)
            start = count_up_to(cuts.data, cuts.size, whole.first)
            for index in range(start, min(start + MOST_ENDINGS, cuts.size)):
                if cuts.data[index] < whole.stop:
                    found.add(self.trim(whole.first, cuts.data[index]))
        return 0

    cdef int add_items(self, PhraseList found, Phrase whole) except -1:
        """Add to `found` the possible items of a list in `whole`, divided by elements or by separators and joiners."""
        cdef PhraseList pieces = PhraseList()
        cdef Phrase piece
        cdef Py_ssize_t number
        cdef int32_t token
        self.add_pieces(found, EDGE_CUT, whole)
        self.add_pieces(pieces, SEPARATOR_CUT, whole)
        for number in range(pieces.count()):
            piece = pieces.at(number)
            for token in range(piece.first, min(piece.stop, piece.first + JOINER_SEARCH_TOKENS)):
                if self.is_joiner(token):
                    found.add(Phrase(piece.first, token))
                    piece.first = token + 1
            found.add(piece)
        return 0

    cdef inline int add_values(self, PhraseList found, Phrase whole, bint is_list) except -1:
        """Add to `found` the possible values in `whole`."""
        return self.add_items(found, whole) if is_list else self.add_endings(found, whole)


cdef inline int32_t common_ancestor(const Nodes* nodes, int32_t one, int32_t other) noexcept nogil:
    cdef int32_t node = min(one, other)
    while nodes.last[node] < max(one, other):
        node = nodes.parent[node]
    return node
