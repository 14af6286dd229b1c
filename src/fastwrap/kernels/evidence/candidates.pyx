# Finds and weighs the candidates for one attribute of a domain model, such as a product's price, on one page.
#
# A candidate is a phrase (a run of tokens) that may be the attribute's value. Each piece of evidence, such as a label
# or a pattern, has a number, and a `Reach` (reaches.pyx) that proposes phrases and rates how well it matches any
# phrase. A hit is such a number with a strength up to 1. A `Shape` (shapes.pyx) is built-in evidence about a phrase's
# edges and place. `Odds` (odds.pyx) turns a phrase's hits into log odds.

cpdef enum Role:  # of a piece of evidence
    PROPOSES = 1  # the phrases that it finds become candidates
    SHAPES = 2  # it says where a value starts and ends
    VOUCHES = 4  # it speaks for a value even if that is on most pages of a site
    MARKS_ITEM = 8  # a full match is one item of a list, whatever commas it has


cdef double HALF_NEAR = 150  # tokens after the headline at which being near it has half its strength


@cython.final
@cython.no_gc
cdef class Candidate:
    cdef readonly int32_t start, stop  # in tokens; 0 for a value that is not in the text
    cdef readonly double log_odds
    cdef readonly str text
    cdef readonly object value
    cdef object held_hits  # packed as bytes until `hits` is read, which is rare

    def __cinit__(self, int32_t start, int32_t stop, double log_odds, str text not None, value, hits):
        self.start, self.stop, self.log_odds = start, stop, log_odds
        self.text, self.value, self.held_hits = text, value, hits

    @property
    def hits(self):
        """Return the evidence that matches, as pairs of a number and a strength."""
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
        """Return a copy with other log odds and hits."""
        return Candidate(self.start, self.stop, log_odds, self.text, self.value, hits)

    cpdef bint overlaps(self, Candidate other) except -1:
        if other is None:
            raise TypeError("expected a candidate")
        return self.start < other.stop and other.start < self.stop


@cython.final
@cython.internal
cdef class Proposals:
    """The phrases that one attribute's evidence proposes on one page.

    A shaped match is a phrase that is found by evidence with the role SHAPES.
    """

    cdef PhraseList phrases
    cdef list reaches
    cdef Ints numbers  # of the evidence of each reach
    cdef bytearray inside  # for each token, whether a shaped match goes on over its start
    cdef dict counts  # how often the text of each shaped match occurs after the title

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
        """Fill in `inside` and `counts` from the shaped matches."""
        cdef Py_ssize_t index
        cdef Phrase match
        self.inside, self.counts = bytearray(page.count + 1), {}
        shaped.sort_distinct()
        for index in range(shaped.count()):
            match = shaped.at(index)
            page.check(match.first, match.stop)
            memset(<uint8_t*>self.inside + match.first + 1, 1, match.stop - match.first - 1)
            if match.first >= page.title_stop:
                text = page.text_of(match)
                self.counts[text] = self.counts.get(text, 0) + 1
        return 0


@cython.final
cdef class Weigher:
    """Finds and weighs the candidates of one attribute.

    `shapes` has for each Shape the number of its evidence, or -1, and a strength. A phrase whose log odds are below
    `hopeless` is dropped before its text is looked at. A phrase that does not exceed `floor` is dropped before its
    value is read. `approximate` takes a phrase's text and hits, and returns further hits.
    """

    cdef Odds odds
    cdef bytes roles  # the Role flags of each piece of evidence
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
        """Add a hit for each Shape whose bit is set in `shapes`, if the attribute has evidence for it."""
        cdef Hit hit
        while shapes:
            hit, shapes = self.shapes[lowest_bit(shapes)], shapes & (shapes - 1)
            if hit.number >= 0:
                hits.add(hit.number, hit.strength)
        return 0

    cdef int add_matches(self, HitList hits, Proposals proposals, Phrase phrase) except -1:
        """Add a hit for each piece of evidence that matches the phrase, and return the union of their roles."""
        cdef const uint8_t* roles = self.roles
        cdef Py_ssize_t index
        cdef int32_t number
        cdef double strength
        cdef int matched_roles = 0
        for index in range(proposals.numbers.size):
            number, strength = proposals.numbers.data[index], (<Reach>proposals.reaches[index]).strength(phrase)
            if strength:
                hits.add(number, strength)
                matched_roles |= roles[number] if strength == 1 else roles[number] & ~MARKS_ITEM
        return matched_roles

    cdef int add_template(self, HitList hits, int roles) except -1:
        """Add the hit for a phrase in the site's template, which is the text that is on most of its pages.

        All pages of a site can be about one brand, so the hit is weak if other evidence VOUCHES for the phrase.
        """
        if self.shapes[<int>IS_TEMPLATE].number >= 0:
            hits.add(self.shapes[<int>IS_TEMPLATE].number, 1 if not roles & VOUCHES else 0.5 if self.is_list else 0.12)
        return 0

    cdef int add_place(self, HitList hits, int32_t distance) except -1:
        """Add the hit for a phrase that starts `distance` tokens after the headline; before it, if negative."""
        if distance < 0:
            return self.add_shapes(hits, 1 << IS_BEFORE_HEADLINE)
        if self.shapes[<int>IS_NEAR_HEADLINE].number >= 0:
            hits.add(self.shapes[<int>IS_NEAR_HEADLINE].number, HALF_NEAR / (HALF_NEAR + distance))
        return 0

    def candidates(self, Labels labels not None, list found not None, typed, template, set wrapped not None,
                   set given, int32_t headline, bint keeps_unlikely):
        """Return the Candidates among the `given` phrases, or else among those that are proposed or `wrapped`.

        `found` has the evidence, as pairs of a number and a Reach.
        `typed` takes a phrase's first token, stop and text, and returns its value, or None if it cannot be the
        attribute. If `typed` is None, any text can be.
        `template` has the fingerprints of the texts that are on most pages of the site.
        `wrapped` has the phrases that a wrapper learned for the site finds.
        `headline` is a token, or -1 if the distance from it says nothing.
        """
        cdef Phrasing page = labels.page
        cdef Proposals proposals = Proposals(page, found, self.roles, given is not None)
        cdef const uint8_t* inside = proposals.inside
        cdef HitList hits = HitList()
        cdef list candidates = []
        cdef Py_ssize_t index
        cdef Phrase phrase
        cdef int roles
        cdef double log_odds
        cdef bint is_wrapped, has_wrapper = bool(wrapped), has_template = bool(template)
        for first, stop in wrapped if given is None else given:
            proposals.phrases.add(Phrase(first, stop))
        proposals.phrases.sort_distinct()
        for index in range(proposals.phrases.count()):
            phrase = proposals.phrases.at(index)
            hits.held.size = 0
            if phrase.first <= 0 or phrase.stop >= page.count or phrase.stop - phrase.first > self.longest:
                continue
            roles = self.add_matches(hits, proposals, phrase)
            self.add_shapes(hits, shapes_of(labels, phrase, roles & SHAPES, self.is_list, roles & MARKS_ITEM))
            is_wrapped = has_wrapper and (phrase.first, phrase.stop) in wrapped
            if not (keeps_unlikely or is_wrapped) and self.odds.of_hits(hits) < self.hopeless:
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
            if log_odds > self.floor or keeps_unlikely:
                value = text if page.is_plain else written
                if typed is not None:
                    value = typed(phrase.first, phrase.stop, text)
                if value is not None:
                    packed = to_bytes(&hits.held)
                    candidates.append(Candidate(phrase.first, phrase.stop, log_odds, text, value, packed))
        return candidates
