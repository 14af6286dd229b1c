# The phrases whose words stand in a few elements, such as the title.

cdef enum:
    LONGEST_MENTIONING = 2000  # characters
    FULL_MENTION = 30


@cython.final
cdef class MentionReach(Reach):
    """Texts are compared in lower case and without their signs, with a space before and after each word."""

    cdef PhraseList sources, proposed
    cdef Ints text, spelled
    cdef Ints word_starts
    cdef set joints  # in the text, where a separator was

    def __cinit__(self, Phrasing page, list sources not None):
        cdef PhraseList parts = PhraseList()
        cdef int32_t first, stop, at
        self.sources, self.joints = PhraseList(), {0}
        for first, stop in sources:
            page.check(first, stop)
            self.sources.add(Phrase(first, stop))
            page.add_pieces(parts, SEPARATOR_CUT, Phrase(first, stop))
        append_int(&self.text, c' ')
        for at in range(parts.count()):
            self.spell(&self.text, parts.at(at), LONGEST_MENTIONING)
            self.joints.add(self.text.size - 1)
        for at in range(self.text.size - 1):
            if self.text.data[at] == c' ':
                append_int(&self.word_starts, at)

    def __dealloc__(self):
        free(self.text.data)
        free(self.spelled.data)
        free(self.word_starts.data)

    cdef bint spell(self, Ints* out, Phrase phrase, Py_ssize_t most) except -1:
        """After a space. False if `out` would grow past `most`."""
        cdef Phrasing page = self.page
        cdef int32_t token, index
        for token in range(phrase.first, phrase.stop):
            if page.flags[token] & (ANY_WORD | DIGITS):
                if out.size + page.end[token] - page.start[token] >= most:
                    return False
                for index in range(page.start[token], page.end[token]):
                    append_int(out, to_lower_case(character_at(&page.tokens.text, index)))
                goes_on = page.flags[token + 1] & (ANY_WORD | DIGITS) and page.start[token + 1] == page.end[token]
                if token + 1 == phrase.stop or not goes_on:
                    append_int(out, c' ')
        return True

    cdef Py_ssize_t place_of(self, Phrase phrase) except -2:
        cdef Py_ssize_t number, at
        self.spelled.size = 0
        append_int(&self.spelled, c' ')
        if not self.spell(&self.spelled, phrase, self.text.size) or self.spelled.size < 4:
            return -1
        for number in range(self.word_starts.size):
            at = self.word_starts.data[number]
            if at + self.spelled.size <= self.text.size and self.text.data[at + 1] == self.spelled.data[1]:
                if not memcmp(self.text.data + at, self.spelled.data, self.spelled.size * sizeof(int32_t)):
                    return at
        return -1

    cdef double strength(self, Phrase phrase) except -1:
        """More for a long phrase, for one between separators, and for one at the very start."""
        cdef Py_ssize_t at = self.place_of(phrase), end = at + self.spelled.size, number
        if at < 0:
            return 0
        cdef bint opens = at in self.joints, closes = end - 1 in self.joints
        cdef double size = min(1.0, self.spelled.size / <double>FULL_MENTION)
        cdef double strength = 0.35 + 0.25 * size + 0.1 * opens + 0.15 * closes + 0.15 * (at == 0)
        if at and opens and end == self.text.size:  # where a site's name stands
            strength *= 0.6
        for number in range(self.sources.count()):
            if self.sources.at(number).first <= phrase.first < self.sources.at(number).stop:
                return strength * 0.6
        return strength

    cdef int find_mentions(self) except -1:
        cdef PhraseList pieces = PhraseList()
        cdef Py_ssize_t at
        self.proposed = PhraseList()
        self.page.add_pieces(pieces, EDGE_CUT, Phrase(0, self.page.count - 1))
        self.page.add_pieces(pieces, LINE_CUT, Phrase(0, self.page.count - 1))
        for at in range(pieces.count()):
            if self.place_of(pieces.at(at)) >= 0:
                self.proposed.add(pieces.at(at))
        for at in range(self.sources.count()):
            self.page.add_pieces(self.proposed, SEPARATOR_CUT, self.sources.at(at))
            self.page.add_endings(self.proposed, self.sources.at(at))
        return 0

    cdef int propose(self, PhraseList found) except -1:
        cdef Py_ssize_t at
        if self.proposed is None:
            self.find_mentions()
        for at in range(self.proposed.count()):
            found.add(self.proposed.at(at))
        return 0
