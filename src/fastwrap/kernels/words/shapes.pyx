# What a phrase's edges and place say of it, whatever its words.

cpdef enum Shape:
    FILLS_ELEMENT, SPLITS_WORD, SPLITS_AT_SIGN, OPENS_MID_PHRASE, CLOSES_MID_PHRASE, HAS_LINES, IS_IN_TITLE, IS_A_LABEL
    HOLDS_SEVERAL


@cython.final
cdef class Shaper:
    """For one attribute on one page. `labels` has the stop of the label that starts at a token."""

    cdef Phrasing page
    cdef dict labels
    cdef int32_t title_stop
    cdef tuple joiners  # of the items of a list; none for one value

    def __cinit__(self, Phrasing page not None, dict labels not None, int32_t title_stop, tuple joiners not None):
        self.page, self.labels, self.title_stop, self.joiners = page, labels, title_stop, joiners

    cdef int holds_several(self, int32_t first, int32_t stop) except -1:
        cdef int32_t at
        for at in range(first + 1, stop - 1):
            if self.page.sign_at(at) in (c',', c';', c'|') or self.page.word(at) in self.joiners:
                return True
        return False

    def shapes(self, int32_t first, int32_t stop, bint is_shaped, bint is_item):
        """A bit for each. A phrase that `is_shaped` by a pattern may well stand inside a sentence."""
        cdef Phrasing page = self.page
        cdef const int32_t* cut = page.cut
        cdef int opening, closing, after, found = 0
        page.check(first - 1, first + 1)
        page.check(stop, stop + 1)
        opening, closing = EDGE_CUT if page.is_colon(first - 1) else cut[first], cut[stop]
        after = cut[stop + 1] if stop + 1 < page.count else LINE_CUT
        if stop in self.labels or closing == SPACE_CUT and page.is_colon(stop + 1) and page.is_colon(first - 1):
            closing = EDGE_CUT
        if self.joiners:
            opening = max(opening, SEPARATOR_CUT * (page.word(first - 1) in self.joiners))
            closing = max(closing, SEPARATOR_CUT * (page.word(stop) in self.joiners))
            found |= (not is_item and self.holds_several(first, stop)) << HOLDS_SEVERAL
        if opening >= EDGE_CUT and closing >= EDGE_CUT:
            found |= 1 << FILLS_ELEMENT
        elif IN_WORD in (opening, closing):
            found |= 1 << SPLITS_WORD
        elif opening == TOUCHING and cut[first - 1] == TOUCHING or (
                closing == TOUCHING and page.flags[stop] & SIGN and after == TOUCHING):
            found |= 1 << SPLITS_AT_SIGN
        if not is_shaped:
            found |= (opening <= SPACE_CUT) << OPENS_MID_PHRASE | (closing <= SPACE_CUT) << CLOSES_MID_PHRASE
            found |= (page.cut_after(first, LINE_CUT) < stop) << HAS_LINES
        if first < self.title_stop:
            found |= 1 << IS_IN_TITLE
        elif self.labels.get(first) == stop or page.is_colon(stop) and after >= EDGE_CUT:
            found |= 1 << IS_A_LABEL
        return found
