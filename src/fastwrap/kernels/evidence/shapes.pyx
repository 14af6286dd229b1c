# What a phrase's edges and place say of it, whatever its words.

cpdef enum Shape:
    FILLS_ELEMENT, SPLITS_WORD, SPLITS_AT_SIGN, OPENS_MID_PHRASE, CLOSES_MID_PHRASE, HAS_LINES, IS_IN_TITLE, IS_A_LABEL
    HOLDS_SEVERAL, AT_BASE_RATE, IS_NEAR_HEADLINE, IS_BEFORE_HEADLINE
    # These need more than the phrase's neighbours.
    IS_TEMPLATE, IS_PART_OF_A_MATCH, IS_REPEATED, IS_WRAPPED, IS_PASSED_OVER


cdef enum:
    SHAPE_COUNT = 17
    LONGEST_GARBLED = 5  # tokens


cdef bint holds_several(Phrasing page, Phrase phrase) except -1:
    cdef int32_t index
    for index in range(phrase.first + 1, phrase.stop - 1):
        if page.sign_at(index) in (c',', c';', c'|') or page.is_joiner(index):
            return True
    return False


cdef int shapes_of(Labels labels, Phrase phrase, bint is_shaped, bint is_list, bint is_item) except -1:
    """A bit for each. A phrase that `is_shaped` by a pattern may well stand inside a sentence."""
    cdef Phrasing page = labels.page
    cdef const int32_t* cut = page.cut
    cdef int32_t first = phrase.first, stop = phrase.stop
    cdef int opening = EDGE_CUT if page.is_colon(first - 1) else cut[first], closing = cut[stop]
    cdef int after = cut[stop + 1] if stop + 1 < page.count else LINE_CUT, found = 1 << AT_BASE_RATE
    if labels.starts_at(stop) or closing == SPACE_CUT and page.is_colon(stop + 1) and page.is_colon(first - 1):
        closing = EDGE_CUT
    if is_list:
        opening = max(opening, SEPARATOR_CUT * page.is_joiner(first - 1))
        closing = max(closing, SEPARATOR_CUT * page.is_joiner(stop))
        found |= (not is_item and holds_several(page, phrase)) << HOLDS_SEVERAL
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
    if first < page.title_stop:
        found |= 1 << IS_IN_TITLE
    elif labels.stops.data[first] == stop or page.is_colon(stop) and after >= EDGE_CUT:
        found |= 1 << IS_A_LABEL
    return found


cdef bint joins_digits(Phrasing page, Phrase phrase) noexcept:
    """As the text of $12<sup>99</sup> does, which is 1299."""
    cdef int32_t index
    if phrase.stop - phrase.first <= LONGEST_GARBLED:
        for index in range(phrase.first, phrase.stop + 1):
            if page.flags[index - 1] & page.flags[index] & DIGITS and not page.flags[index] & SPACED:
                return True
    return False


def fingerprint(str text not None):
    return crc32(text.encode())


cdef bint is_template(Phrasing page, Phrase phrase, template) except -1:
    """Whether the pieces at both its ends have their fingerprints there."""
    cdef int level = SEPARATOR_CUT if phrase.first < page.title_stop else EDGE_CUT
    cdef Phrase piece
    cdef int32_t token
    for token in (phrase.first, phrase.stop - 1):
        piece = page.piece_around(token, level)
        if piece.stop and fingerprint(page.text_of(piece)) not in template:
            return False
    return True
