# Finds a phrase's shapes: what its edges and its place say about whether it is a value, whatever its words are.
#
# For example, a phrase that fills an element is a likely value, and a phrase that splits a word is not. Each Shape is a
# bit in a set, and infer/candidates.py ties it to a piece of evidence. `Phrase`, a run of tokens, and `Cut`, which
# rates how clearly the text is divided before a token, are declared in words/tokens.pyx.

cpdef enum Shape:
    FILLS_ELEMENT, SPLITS_WORD, SPLITS_AT_SIGN, OPENS_MID_PHRASE, CLOSES_MID_PHRASE, HAS_LINES, IS_IN_TITLE, IS_A_LABEL
    HOLDS_SEVERAL  # items of a list
    IS_IN_A_FIELD  # it has the form of a value, and its line has a label, whatever the label says
    AT_BASE_RATE  # true of every phrase
    # candidates.pyx finds the rest, which need more than the phrase's neighbours.
    IS_NEAR_HEADLINE, IS_BEFORE_HEADLINE
    IS_TEMPLATE  # its text is on most pages of the site
    IS_PART_OF_A_MATCH, IS_REPEATED
    IS_WRAPPED, IS_PASSED_OVER  # a wrapper learned for the site finds this phrase, or finds only others


cdef enum:
    SHAPE_COUNT = 18  # the number of members of Shape
    LONGEST_FIELD = 16  # tokens from a label's colon to a value in its line
    LONGEST_GARBLED = 5  # tokens of a phrase that `joins_digits` still checks


cdef bint holds_several(Phrasing page, Phrase phrase) except -1:
    """Return whether a comma, a semicolon, a bar or a word such as "and" stands inside the phrase."""
    cdef int32_t index
    for index in range(phrase.first + 1, phrase.stop - 1):
        if page.sign_at(index) in (c',', c';', c'|') or page.is_joiner(index):
            return True
    return False


cdef bint is_in_a_field(Phrasing page, int32_t first) noexcept:
    """Return whether a token follows a short label with a colon, which opens its line or is the whole line above."""
    cdef int32_t token = first - 1
    if token > 0 and page.flags[token] & LINE_BREAK:
        token -= 1
        if not page.is_colon(token):
            return False
    while token > 0 and first - token <= LONGEST_FIELD and not page.flags[token] & LINE_BREAK:
        if page.is_colon(token) and not page.flags[token - 1] & DIGITS:
            return token - page.cut_before(token - 1, LINE_CUT) <= LONGEST_LABEL // 2
        token -= 1
    return False


cdef int shapes_of(Labels labels, Phrase phrase, bint is_shaped, bint is_list, bint is_item) except -1:
    """Return a bit for each Shape that the phrase's own tokens and neighbours show.

    `is_shaped` says that evidence such as a pattern gave the phrase its edges, so it may well stand inside a sentence.
    `is_item` says that it is known to be one item of a list.
    """
    cdef Phrasing page = labels.page
    cdef const int32_t* cut = page.cut
    cdef int32_t first = phrase.first, stop = phrase.stop
    cdef int start_cut = EDGE_CUT if page.is_colon(first - 1) else cut[first], end_cut = cut[stop]
    cdef int next_cut = cut[stop + 1] if stop + 1 < page.count else LINE_CUT, shapes = 1 << AT_BASE_RATE
    if labels.starts_at(stop) or end_cut == SPACE_CUT and page.is_colon(stop + 1) and page.is_colon(first - 1):
        end_cut = EDGE_CUT
    if is_list:  # a word such as "and" counts as a separator
        start_cut = max(start_cut, SEPARATOR_CUT * page.is_joiner(first - 1))
        end_cut = max(end_cut, SEPARATOR_CUT * page.is_joiner(stop))
        shapes |= (not is_item and holds_several(page, phrase)) << HOLDS_SEVERAL
    if start_cut >= EDGE_CUT and end_cut >= EDGE_CUT:
        shapes |= 1 << FILLS_ELEMENT
    elif IN_WORD in (start_cut, end_cut):
        shapes |= 1 << SPLITS_WORD
    elif start_cut == TOUCHING and cut[first - 1] == TOUCHING or (
            end_cut == TOUCHING and page.flags[stop] & SIGN and next_cut == TOUCHING):
        shapes |= 1 << SPLITS_AT_SIGN
    if is_shaped:
        shapes |= (first >= page.title_stop and is_in_a_field(page, first)) << IS_IN_A_FIELD
    else:
        shapes |= (start_cut <= SPACE_CUT) << OPENS_MID_PHRASE | (end_cut <= SPACE_CUT) << CLOSES_MID_PHRASE
        shapes |= (page.cut_after(first, LINE_CUT) < stop) << HAS_LINES
    if first < page.title_stop:
        shapes |= 1 << IS_IN_TITLE
    elif labels.stops.data[first] == stop or page.is_colon(stop) and next_cut >= EDGE_CUT:
        shapes |= 1 << IS_A_LABEL
    return shapes


cdef bint joins_digits(Phrasing page, Phrase phrase) noexcept:
    """Return whether markup alone divides digits in or beside a short phrase: $12<sup>99</sup> reads as 1299."""
    cdef int32_t index
    if phrase.stop - phrase.first <= LONGEST_GARBLED:
        for index in range(phrase.first, phrase.stop + 1):
            if page.flags[index - 1] & page.flags[index] & DIGITS and not page.flags[index] & SPACED:
                return True
    return False


def fingerprint(str text not None):
    return crc32(text.encode())


cdef bint is_template(Phrasing page, Phrase phrase, template) except -1:
    """Return whether the texts around both ends of a phrase are on most pages of the site.

    `template` has the fingerprints of such texts.
    """
    cdef int level = SEPARATOR_CUT if phrase.first < page.title_stop else EDGE_CUT
    cdef Phrase piece
    cdef int32_t token
    for token in (phrase.first, phrase.stop - 1):
        piece = page.piece_around(token, level)
        if piece.stop and fingerprint(page.text_of(piece)) not in template:
            return False
    return True
