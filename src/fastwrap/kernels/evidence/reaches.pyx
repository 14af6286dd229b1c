# What one piece of evidence finds on a page: the phrases that it proposes, and how fully, up to 1, it matches any.

# An element says less about a phrase that is only its beginning, and less again about one further in.
cdef double OPENS_ELEMENT = 0.85, IN_ELEMENT = 0.6, IN_ZONE = 0.55


cpdef enum:
    LONGEST_MARKED = 60  # tokens of an element whose class still says what is in it


cpdef enum Cover:  # what elements say of the phrases in them
    ALL_ALIKE, ONE_VALUE, SOME_VALUES, ONE_ITEM


cdef class Reach:
    cdef Phrasing page

    def __cinit__(self, Phrasing page not None, *_):
        self.page = page

    cdef int propose(self, PhraseList found) except -1:
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        return 0


cdef class PatternReach(Reach):
    """One that proposes nothing is only tried where others do."""

    cdef Spotted spotted
    cdef Py_ssize_t pattern

    def __cinit__(self, Phrasing page, Spotted spotted not None, Py_ssize_t pattern, *_):
        spotted.check(pattern)
        if spotted.tokens is not page.tokens:
            raise ValueError("these are the matches of another page")
        self.spotted, self.pattern = spotted, pattern

    cdef inline dict matches(self):
        return self.spotted[self.pattern]


@cython.final
cdef class MatchReach(PatternReach):
    cdef int32_t tried  # the token at which the pattern has these `lengths`
    cdef uint64_t lengths

    cdef int propose(self, PhraseList found) except -1:
        for first, stop in longest_matches(self.matches()):
            found.add(Phrase(first, stop))
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        cdef int32_t length = phrase.stop - phrase.first
        if phrase.first != self.tried:
            self.tried, self.lengths = phrase.first, self.spotted.lengths(self.pattern, phrase.first)
        return length <= LONGEST_MATCH_TOKENS and self.lengths >> length & 1


@cython.final
cdef class NeighbourReach(PatternReach):
    """Proposes the short pieces that hold a match. How alike they are is measured later."""

    cdef int propose(self, PhraseList found) except -1:
        cdef Phrase piece
        cdef int level
        for token in self.matches():
            for level in range(SEPARATOR_CUT, LINE_CUT):
                piece = self.page.piece_around(token, level)
                if piece.stop - piece.first <= LONGEST_MARKED:
                    found.add(piece)
        return 0


@cython.final
cdef class LeftReach(PatternReach):
    """The phrases that follow a match. A line break may come between."""

    cdef set starts

    def __cinit__(self, Phrasing page, *_):
        cdef uint64_t lengths
        cdef int32_t first, stop
        self.starts = set()
        for first, lengths in self.matches().items():
            while lengths:
                stop, lengths = first + lowest_bit(lengths), lengths & (lengths - 1)
                self.starts.add(stop)
                self.starts.add(stop + (stop < page.count and page.flags[stop] & LINE_BREAK != 0))

    cdef int propose(self, PhraseList found) except -1:
        cdef int32_t at
        for at in self.starts:
            if at < self.page.count and not self.page.flags[at] & (LINE_BREAK | SEPARATOR):
                self.page.add_endings(found, Phrase(at, self.page.cut_after(at, LINE_CUT)))
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        return phrase.first in self.starts


@cython.final
cdef class RightReach(PatternReach):
    """The phrases that precede a match. A line break may come between."""

    cdef int propose(self, PhraseList found) except -1:
        cdef Phrasing page = self.page
        cdef int32_t start, stop
        cdef int level
        for start in self.matches():
            for stop in range(max(start - (start > 0 and page.flags[start - 1] & LINE_BREAK != 0), 1), start + 1):
                for level in range(SEPARATOR_CUT, LINE_CUT):
                    found.add(page.trim(page.cut_before(stop - 1, level), stop))
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        if self.spotted.lengths(self.pattern, phrase.stop):
            return 1
        is_at_break = phrase.stop + 1 < self.page.count and self.page.flags[phrase.stop] & LINE_BREAK
        return is_at_break and self.spotted.lengths(self.pattern, phrase.stop + 1) != 0


@cython.final
cdef class LabelReach(PatternReach):
    """What the matches of a label name. `void` has the stop of text that is struck out or hidden, by its start."""

    cdef PhraseList zones
    cdef dict best  # by token: the strength, and the stop of that zone
    cdef bint is_list

    def __cinit__(self, Phrasing page, _spotted, _pattern, Labels labels not None, dict void not None, bint is_list):
        cdef int32_t first, stop, index
        cdef double strength
        cdef list zones = []
        self.zones, self.best, self.is_list = PhraseList(), {}, is_list
        for first, stop in longest_matches(self.matches()):
            if 0 < first and stop < page.count:
                labels.add_zones(zones, Phrase(first, stop))
        for first, stop, strength in zones:
            index = void.get(first, 0)
            first = index if 0 < index < stop else first
            self.zones.add(Phrase(first, stop))
            own, further = (strength, stop), (strength * (1 if is_list else IN_ZONE), stop)
            for index in range(first, min(stop, first + LONGEST_MARKED)):
                if self.best.setdefault(index, own) < own:
                    self.best[index] = own
                own = further

    cdef int propose(self, PhraseList found) except -1:
        cdef Py_ssize_t at
        for at in range(self.zones.count()):
            self.page.add_values(found, self.zones.at(at), self.is_list)
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        """A pattern may go on over the zone's end, as an address does over its lines."""
        cdef double strength
        cdef int32_t limit
        strength, limit = self.best.get(phrase.first, (0, 0))
        return strength if phrase.stop <= limit or strength > IN_ZONE else 0


@cython.final
cdef class ElementReach(Reach):
    """The tokens of some elements, in order. Those of over `longest` tokens propose no part of themselves."""

    cdef bytearray covered  # 2 where one opens
    cdef list spans
    cdef set whole
    cdef Cover cover
    cdef int64_t longest

    def __cinit__(self, Phrasing page, list spans not None, Cover cover, int64_t longest=0):
        cdef int32_t first, stop, reached = 0
        self.covered, self.spans, self.cover, self.longest = bytearray(page.count + 1), spans, cover, longest
        self.whole = set() if cover == ALL_ALIKE else set(spans)
        cdef uint8_t* covered = self.covered
        for first, stop in spans:
            page.check(first, stop)
            if stop > reached:
                memset(covered + first, 1, max(stop - first, 0))
                reached = stop
        for first, _stop in spans:
            covered[first] = 2

    cdef int propose(self, PhraseList found) except -1:
        cdef int32_t first, stop
        for first, stop in self.spans:
            if self.cover == ONE_ITEM:
                found.add(Phrase(first, stop))
            elif self.cover == ALL_ALIKE:
                self.page.add_pieces(found, LINE_CUT, Phrase(first, stop))
            elif stop - first <= self.longest:
                self.page.add_values(found, Phrase(first, stop), self.cover == SOME_VALUES)
                if stop - first <= LONGEST_MARKED:
                    self.page.add_pieces(found, EDGE_CUT, Phrase(first, stop))
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        cdef const uint8_t* covered = self.covered
        if not covered[phrase.first]:
            return 0
        if self.cover == ALL_ALIKE or covered[phrase.first] == 2 and (phrase.first, phrase.stop) in self.whole:
            return 1
        if self.cover == ONE_ITEM:
            return IN_ELEMENT
        if not covered[phrase.stop - 1]:
            return 0
        return OPENS_ELEMENT if covered[phrase.first] == 2 or self.cover == SOME_VALUES else IN_ELEMENT
