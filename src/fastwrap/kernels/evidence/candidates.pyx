# An attribute's candidates: every phrase that some evidence proposes, with all the evidence that it has.

cpdef enum Role:  # of a piece of evidence
    PROPOSES = 1
    SHAPES = 2  # it says where a value starts and ends
    VOUCHES = 4  # for a value that is on most pages of a site
    MARKS_ITEM = 8  # a full match is one item of a list, whatever commas it has


cdef double HALF_NEAR = 150  # tokens after the headline


@cython.final
@cython.no_gc
cdef class Candidate:
    cdef readonly int32_t start, stop  # in tokens; 0 for a value that is not in the text
    cdef readonly double log_odds
    cdef readonly str text
    cdef readonly object value
    cdef object held_hits  # as bytes until they are asked for, which few are

    def __cinit__(self, int32_t start, int32_t stop, double log_odds, str text not None, value, hits):
        self.start, self.stop, self.log_odds = start, stop, log_odds
        self.text, self.value, self.held_hits = text, value, hits

    @property
    def hits(self):
        cdef HitList hits
        if type(self.held_hits) is bytes:
            hits = HitList()
            append_slice(&hits.held, slice_of_bytes(self.held_hits))
            self.held_hits = hits.pairs()
        return self.held_hits

    @property
    def span(self):
        return self.start, self.stop

    def weighed(self, double log_odds, hits):
        return Candidate(self.start, self.stop, log_odds, self.text, self.value, hits)

    cpdef bint overlaps(self, Candidate other) except -1:
        if other is None:
            raise TypeError("expected a candidate")
        return self.start < other.stop and other.start < self.stop


@cython.final
@cython.internal
cdef class Proposals:
    """One attribute's on one page."""

    cdef PhraseList phrases
    cdef list reaches
    cdef Ints numbers  # of their evidence
    cdef bytearray inside  # for each token, whether a shaped match goes on over its start
    cdef dict counts  # of the texts of those matches

    def __cinit__(self, Phrasing page, list found, bytes roles, bint only_shaped):
        cdef PhraseList shaped = PhraseList()
        cdef Reach reach
        cdef int32_t number
        self.phrases, self.reaches = PhraseList(), []
        for number, reach in found:
            if reach is None or reach.page is not page or not 0 <= number < len(roles):
                raise ValueError("this is not evidence of that attribute on that page")
            self.reaches.append(reach)
            append_int(&self.numbers, number)
            if roles[number] & SHAPES:
                reach.propose(shaped)
            if roles[number] & PROPOSES and not only_shaped:
                reach.propose(self.phrases)
        self.note_matches(page, shaped)

    def __dealloc__(self):
        free(self.numbers.data)

    cdef int note_matches(self, Phrasing page, PhraseList shaped) except -1:
        cdef Py_ssize_t at
        cdef Phrase match
        self.inside, self.counts = bytearray(page.count + 1), {}
        shaped.sort_distinct()
        for at in range(shaped.count()):
            match = shaped.at(at)
            page.check(match.first, match.stop)
            memset(<uint8_t*>self.inside + match.first + 1, 1, match.stop - match.first - 1)
            if match.first >= page.title_stop:
                text = page.text_of(match)
                self.counts[text] = self.counts.get(text, 0) + 1
        return 0


@cython.final
cdef class Weigher:
    """For one attribute.

    `shapes` has for each Shape the number of its evidence, or -1, and a strength. A phrase below `hopeless` is given up
    before its text is looked at, and one up to `floor` before its value is. `approximate` gives further hits.
    """

    cdef Odds odds
    cdef bytes roles
    cdef Hit shapes[SHAPE_COUNT]
    cdef int64_t longest  # tokens
    cdef double least_words, most_words
    cdef double hopeless, floor
    cdef bint is_list, is_text
    cdef object approximate

    def __cinit__(self, Odds odds not None, bytes roles not None, shapes, *, int64_t longest, words,
                  double hopeless, double floor, bint is_list, bint is_text, approximate):
        cdef int shape
        self.odds, self.roles, self.longest, self.hopeless, self.floor = odds, roles, longest, hopeless, floor
        self.is_list, self.is_text, self.approximate = is_list, is_text, approximate
        self.least_words, self.most_words = words
        for shape in range(SHAPE_COUNT):
            self.shapes[shape].number, self.shapes[shape].strength = shapes[shape]

    cdef int add_shapes(self, HitList hits, int shapes) except -1:
        cdef Hit own
        while shapes:
            own, shapes = self.shapes[lowest_bit(shapes)], shapes & (shapes - 1)
            if own.number >= 0:
                hits.add(own.number, own.strength)
        return 0

    cdef int add_matches(self, HitList hits, Proposals proposals, Phrase phrase) except -1:
        """Returns the roles of the evidence that matches."""
        cdef const uint8_t* roles = self.roles
        cdef Py_ssize_t index
        cdef int32_t number
        cdef double strength
        cdef int found = 0
        for index in range(proposals.numbers.size):
            number, strength = proposals.numbers.data[index], (<Reach>proposals.reaches[index]).strength(phrase)
            if strength:
                hits.add(number, strength)
                found |= roles[number] if strength == 1 else roles[number] & ~MARKS_ITEM
        return found

    cdef int add_template(self, HitList hits, int roles) except -1:
        """All pages of a site can be about one make, so a value with good reasons loses little."""
        if self.shapes[<int>IS_TEMPLATE].number >= 0:
            hits.add(self.shapes[<int>IS_TEMPLATE].number, 1 if not roles & VOUCHES else 0.5 if self.is_list else 0.12)
        return 0

    cdef int add_place(self, HitList hits, int32_t distance) except -1:
        """By the distance from the headline."""
        if distance < 0:
            return self.add_shapes(hits, 1 << IS_BEFORE_HEADLINE)
        if self.shapes[<int>IS_NEAR_HEADLINE].number >= 0:
            hits.add(self.shapes[<int>IS_NEAR_HEADLINE].number, HALF_NEAR / (HALF_NEAR + distance))
        return 0

    def candidates(self, Labels labels not None, list found not None, typed, template, set wrapped not None,
                   set given, int32_t headline, bint keeps_hopeless):
        """Of the `given` phrases, or else of those that are `found`: pairs of a number and a Reach.

        `typed` takes a phrase's first token, stop and text, and gives None if that cannot be the attribute.
        Without it, any text can.
        `headline` is a token, or -1 if the distance from it says nothing.
        """
        cdef Phrasing page = labels.page
        cdef Proposals proposals = Proposals(page, found, self.roles, given is not None)
        cdef const uint8_t* inside = proposals.inside
        cdef HitList hits = HitList()
        cdef list candidates = []
        cdef Py_ssize_t at
        cdef Phrase phrase
        cdef int roles
        cdef double log_odds
        cdef bint is_wrapped, has_wrapper = bool(wrapped), has_template = bool(template)
        for first, stop in wrapped if given is None else given:
            proposals.phrases.add(Phrase(first, stop))
        proposals.phrases.sort_distinct()
        for at in range(proposals.phrases.count()):
            phrase, hits.held.size = proposals.phrases.at(at), 0
            if phrase.first <= 0 or phrase.stop >= page.count or phrase.stop - phrase.first > self.longest:
                continue
            roles = self.add_matches(hits, proposals, phrase)
            self.add_shapes(hits, shapes_of(labels, phrase, roles & SHAPES, self.is_list, roles & MARKS_ITEM))
            is_wrapped = has_wrapper and (phrase.first, phrase.stop) in wrapped
            if not (keeps_hopeless or is_wrapped) and self.odds.of_hits(hits) < self.hopeless:
                continue
            words = page.count_words(phrase)
            if not self.least_words <= words <= self.most_words or self.is_text and joins_digits(page, phrase):
                continue
            written = page.text_of(phrase)
            if has_template and is_template(page, phrase, template):
                self.add_template(hits, roles)
            self.add_shapes(hits, (inside[phrase.first] | inside[phrase.stop]) << IS_PART_OF_A_MATCH
                            | <bint>(proposals.counts.get(written, 0) > 1) << IS_REPEATED
                            | has_wrapper << (IS_WRAPPED if is_wrapped else IS_PASSED_OVER))
            if headline >= 0:
                self.add_place(hits, phrase.first - headline)
            text = written if page.is_spaced_plainly(phrase) else " ".join(written.split())
            if self.approximate is not None:
                hits.add_pairs(self.approximate(text, hits.pairs()))
            log_odds = self.odds.of_hits(hits)
            if log_odds > self.floor or keeps_hopeless:
                value = text if page.is_plain else written
                if typed is not None:
                    value = typed(phrase.first, phrase.stop, text)
                if value is not None:
                    packed = to_bytes(&hits.held)
                    candidates.append(Candidate(phrase.first, phrase.stop, log_odds, text, value, packed))
        return candidates
