# How fully one piece of evidence matches any phrase of a page, from 0 to 1.

# An element says less about a phrase that is only its beginning, and less again about one further in.
cdef double OPENS_ELEMENT = 0.85, IN_ELEMENT = 0.6, IN_ZONE = 0.55


cpdef enum:
    LONGEST_MARKED = 60  # tokens of an element whose class still says what is in it


cpdef enum Cover:  # what elements say of the phrases in them
    ALL_ALIKE, ONE_VALUE, SOME_VALUES, ONE_ITEM


cdef class Reach:
    cdef double strength(self, int32_t first, int32_t stop) except -1:
        return 0


@cython.final
cdef class MatchReach(Reach):
    """The matches of a pattern, as a PhraseBook gives them."""

    cdef dict matches

    def __cinit__(self, dict matches not None):
        self.matches = matches

    cdef double strength(self, int32_t first, int32_t stop) except -1:
        return stop - first <= LONGEST_MATCH_TOKENS and <uint64_t>self.matches.get(first, 0) >> (stop - first) & 1


@cython.final
cdef class EdgeReach(Reach):
    """The phrases that start, or that stop, at one of these tokens."""

    cdef set edges
    cdef bint are_stops

    def __cinit__(self, set edges not None, bint are_stops):
        self.edges, self.are_stops = edges, are_stops

    cdef double strength(self, int32_t first, int32_t stop) except -1:
        return (stop if self.are_stops else first) in self.edges


@cython.final
cdef class ZoneReach(Reach):
    """What follows labels: for each, a first token, a stop and a strength."""

    cdef dict best  # by token

    def __cinit__(self, zones, bint is_list):
        cdef int32_t first, stop, at
        cdef double strength
        self.best = {}
        for first, stop, strength in zones:
            further = (strength * (1 if is_list else IN_ZONE), stop)
            for at in range(first, min(stop, first + LONGEST_MARKED)):
                own = (strength, stop) if at == first else further
                self.best[at] = max(self.best.get(at, own), own)

    cdef double strength(self, int32_t first, int32_t stop) except -1:
        """A pattern may go on over the zone's end, as an address does over its lines."""
        strength, limit = self.best.get(first, (0, 0))
        return strength if stop <= limit or strength > IN_ZONE else 0


@cython.final
cdef class ElementReach(Reach):
    """The tokens of some elements, in order."""

    cdef bytearray covered  # 2 where one opens
    cdef set whole
    cdef Cover cover

    def __cinit__(self, Phrasing page not None, list spans not None, Cover cover):
        cdef int32_t first, stop, reached = 0
        self.covered, self.whole, self.cover = bytearray(page.count + 1), set(spans), cover
        cdef uint8_t* covered = self.covered
        for first, stop in spans:
            page.check(first, stop)
            if stop > reached:
                memset(covered + first, 1, max(stop - first, 0))
                reached = stop
        for first, _stop in spans:
            covered[first] = 2

    cdef double strength(self, int32_t first, int32_t stop) except -1:
        cdef const uint8_t* covered = self.covered
        if stop >= len(self.covered) or not covered[first]:
            return 0
        if self.cover == ALL_ALIKE or covered[first] == 2 and (first, stop) in self.whole:
            return 1
        if self.cover == ONE_ITEM:
            return IN_ELEMENT
        if not covered[stop - 1]:
            return 0
        return OPENS_ELEMENT if covered[first] == 2 or self.cover == SOME_VALUES else IN_ELEMENT


@cython.final
cdef class MentionReach(Reach):
    """The phrases that have only words of the `sources`, which are few. A function rates those."""

    cdef Phrasing page
    cdef Names known
    cdef Bytes spelling
    cdef object rate

    def __cinit__(self, Phrasing page not None, list sources not None, rate):
        cdef int32_t first, stop, at
        self.page, self.rate = page, rate
        for first, stop in sources:
            page.check(first, stop)
            for at in range(first, stop):
                if self.spell(at):
                    intern_name(&self.known, contents(&self.spelling))

    def __dealloc__(self):
        free_names(&self.known)
        free(self.spelling.data)

    cdef int spell(self, int32_t token) except -1:
        """False unless it is a word or a number."""
        if not self.page.flags[token] & (ANY_WORD | DIGITS):
            return False
        spell_word(&self.spelling, &self.page.tokens.text, self.page.start[token], self.page.end[token], True)
        return True

    cdef double strength(self, int32_t first, int32_t stop) except -1:
        cdef int32_t at
        for at in range(first, stop):
            if self.spell(at) and find_name(&self.known, contents(&self.spelling)) < 0:
                return 0
        return self.rate(first, stop)

    def pieces(self, int level):
        """The stretches between cuts that it matches."""
        return [span for span in self.page.pieces(level) if self.strength(span[0], span[1])]


def hits_of_phrases(Phrasing page not None, set spans not None, list reaches not None, int64_t longest):
    """Each phrase in order, with the evidence that matches it. That comes as pairs of a number and a Reach."""
    cdef list found = [], hits
    cdef int32_t first, stop
    cdef double strength
    cdef Reach reach
    for first, stop in sorted(spans):
        if 0 < first < stop < page.count and stop - first <= longest:
            hits = []
            for number, reach in reaches:
                if reach is not None and (strength := reach.strength(first, stop)):
                    hits.append((number, strength))
            found.append((first, stop, hits))
    return found
