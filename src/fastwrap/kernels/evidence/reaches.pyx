# Declares `Reach`, which is what one piece of evidence finds on one page, and its main kinds.
#
# Evidence is a clue to an attribute's value, such as "follows the label Price". Its reach proposes phrases as
# candidates, and gives any phrase a strength from 0 to 1 for how well the evidence matches it. A `Phrase` is a run of
# tokens (words/tokens.pyx), `page` is a Phrasing (words/phrases.pyx), and a `Spotted` holds the matches of token
# patterns (words/phrase_book.pyx). A zone is the run of tokens that a label names (labels.pyx).

# An element says less about a phrase that is only its beginning, and less again about one further in.
# IN_ZONE is likewise for a phrase that starts further in a label's zone.
cdef double OPENS_ELEMENT = 0.85, IN_ELEMENT = 0.6, IN_ZONE = 0.55


cpdef enum:
    LONGEST_MARKED = 60  # tokens of an element whose class still says what is in it


cpdef enum Cover:  # what elements say of the phrases in them
    ALL_ALIKE  # every phrase that starts inside matches fully
    ONE_VALUE  # an element holds one value
    SOME_VALUES  # an element holds a list
    ONE_ITEM  # each element is one item of a list


cdef class Reach:
    cdef Phrasing page

    def __cinit__(self, Phrasing page not None, *_):
        self.page = page

    cdef int propose(self, PhraseList found) except -1:
        """Add to `found` the phrases that this evidence suggests as values."""
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        """Return how well this evidence matches a phrase, from 0 to 1."""
        return 0


cdef class PatternReach(Reach):
    """The base of the reaches that rest on a token pattern.

    The whole page is searched only if `matches` is called. Otherwise the pattern is tried only at the phrases that
    other evidence proposes.
    """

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
    """The phrases that the pattern itself matches."""

    cdef int32_t tried  # the token at which the pattern was last tried
    cdef uint64_t lengths  # of the matches there, a bit for each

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
    """Proposes the short phrases around a match, and gives no strength.

    Their likeness to examples is measured later.
    """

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
                if stop < page.count and page.flags[stop] & LINE_BREAK:
                    self.starts.add(stop + 1)

    cdef int propose(self, PhraseList found) except -1:
        cdef int32_t token
        for token in self.starts:
            if token < self.page.count and not self.page.flags[token] & (LINE_BREAK | SEPARATOR):
                self.page.add_endings(found, Phrase(token, self.page.cut_after(token, LINE_CUT)))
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
            # A phrase stops at the match, or at a line break just before the match.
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
    """The phrases in the zones that a label's matches name.

    `void` maps the first token of text that is struck out or hidden to its stop. A zone that starts with such text
    skips it.
    """

    cdef PhraseList zones
    cdef dict best  # for each token in a zone: the best strength of a phrase that starts there, and that zone's stop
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
            entry, later_entry = (strength, stop), (strength * (1 if is_list else IN_ZONE), stop)
            for index in range(first, min(stop, first + LONGEST_MARKED)):
                if self.best.setdefault(index, entry) < entry:
                    self.best[index] = entry
                entry = later_entry

    cdef int propose(self, PhraseList found) except -1:
        cdef Py_ssize_t index
        for index in range(self.zones.count()):
            self.page.add_values(found, self.zones.at(index), self.is_list)
        return 0

    cdef double strength(self, Phrase phrase) except -1:
        """Return the strength at the phrase's first token.

        A phrase with a strength above IN_ZONE may run past the zone's end, as an address does over its lines.
        """
        cdef double strength
        cdef int32_t limit
        strength, limit = self.best.get(phrase.first, (0, 0))
        return strength if phrase.stop <= limit or strength > IN_ZONE else 0


@cython.final
cdef class ElementReach(Reach):
    """The phrases in some elements, whose first tokens and stops `spans` has in order.

    With ONE_VALUE or SOME_VALUES, an element of over `longest` tokens proposes nothing.
    """

    cdef bytearray covered  # for each token: 2 if an element starts there, 1 if it is further in one, or else 0
    cdef list spans
    cdef set whole  # the spans, for looking up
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
