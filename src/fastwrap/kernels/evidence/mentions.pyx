# Finds the phrases whose words also stand in a few chosen elements, such as the page's title.
#
# If the title is "Arc Lamp | Shop", then "Arc lamp" in the body is mentioned there, which is evidence that it is the
# product's name. The chosen elements are called sources. `Reach` is declared in reaches.pyx, and `Phrase`, a run of
# tokens, in words/tokens.pyx.

cdef enum:
    LONGEST_MENTIONING = 2000  # characters of the sources that are compared
    FULL_MENTION = 30  # characters from which a longer phrase gains no more strength


@cython.final
cdef class MentionReach(Reach):
    """The mentions on one page. Texts are compared in lower case, without signs, and with a space around each word."""

    cdef PhraseList sources, proposed
    cdef Ints text, wanted  # code points: of the sources, and of the phrase that was last looked for
    cdef Ints word_starts  # the offset in `text` of the space before each word
    cdef set boundaries  # offsets in `text` where a source starts or ends, or a separator was

    def __cinit__(self, Phrasing page, list sources not None):
        cdef PhraseList parts = PhraseList()
        cdef int32_t first, stop, index
        self.sources, self.boundaries = PhraseList(), {0}
        for first, stop in sources:
            page.check(first, stop)
            self.sources.add(Phrase(first, stop))
            page.add_pieces(parts, SEPARATOR_CUT, Phrase(first, stop))
        append_int(&self.text, c' ')
        for index in range(parts.count()):
            self.append_words(&self.text, parts.at(index), LONGEST_MENTIONING)
            self.boundaries.add(self.text.size - 1)
        for index in range(self.text.size - 1):
            if self.text.data[index] == c' ':
                append_int(&self.word_starts, index)

    def __dealloc__(self):
        free(self.text.data)
        free(self.wanted.data)
        free(self.word_starts.data)

    cdef bint append_words(self, Ints* out, Phrase phrase, Py_ssize_t most) except -1:
        """Append a phrase's words in lower case, each followed by a space.

        Return False if `out` would outgrow `most`.
        """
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

    cdef Py_ssize_t offset_of(self, Phrase phrase) except -2:
        """Return the offset in `text` at which a phrase is first mentioned, or -1.

        One character alone does not count.
        """
        cdef Py_ssize_t number, offset
        self.wanted.size = 0
        append_int(&self.wanted, c' ')
        if not self.append_words(&self.wanted, phrase, self.text.size) or self.wanted.size < 4:
            return -1
        for number in range(self.word_starts.size):
            offset = self.word_starts.data[number]
            if offset + self.wanted.size <= self.text.size and self.text.data[offset + 1] == self.wanted.data[1]:
                if not memcmp(self.text.data + offset, self.wanted.data, self.wanted.size * sizeof(int32_t)):
                    return offset
        return -1

    cdef double strength(self, Phrase phrase) except -1:
        """Return 0 if the phrase is not mentioned, and otherwise a strength of up to 1.

        A mention is stronger if it is long, lies between separators, or comes at the very start.
        """
        cdef Py_ssize_t offset = self.offset_of(phrase), end = offset + self.wanted.size, number
        if offset < 0:
            return 0
        cdef bint opens = offset in self.boundaries, closes = end - 1 in self.boundaries
        cdef double size = min(1.0, self.wanted.size / <double>FULL_MENTION)
        cdef double strength = 0.35 + 0.25 * size + 0.1 * opens + 0.15 * closes + 0.15 * (offset == 0)
        if offset and opens and end == self.text.size:  # where a site's name stands
            strength *= 0.6
        for number in range(self.sources.count()):
            if self.sources.at(number).first <= phrase.first < self.sources.at(number).stop:
                return strength * 0.6  # the phrase is in a source, so it only mentions itself
        return strength

    cdef int find_mentions(self) except -1:
        """Fill in `proposed` with the page's mentioned elements and lines, and with the parts of the sources."""
        cdef PhraseList pieces = PhraseList()
        cdef Py_ssize_t index
        self.proposed = PhraseList()
        self.page.add_pieces(pieces, EDGE_CUT, Phrase(0, self.page.count - 1))
        self.page.add_pieces(pieces, LINE_CUT, Phrase(0, self.page.count - 1))
        for index in range(pieces.count()):
            if self.offset_of(pieces.at(index)) >= 0:
                self.proposed.add(pieces.at(index))
        for index in range(self.sources.count()):
            self.page.add_pieces(self.proposed, SEPARATOR_CUT, self.sources.at(index))
            self.page.add_endings(self.proposed, self.sources.at(index))
        return 0

    cdef int propose(self, PhraseList found) except -1:
        cdef Py_ssize_t index
        if self.proposed is None:
            self.find_mentions()
        for index in range(self.proposed.count()):
            found.add(self.proposed.at(index))
        return 0
