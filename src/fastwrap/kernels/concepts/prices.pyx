# Finds the currency of an amount, from the signs and codes beside it.
#
# A currency is the three letters of its ISO code, packed a byte each into an integer. Here the locale's `type_words`
# maps each sign, such as € or USD, to that integer. `Passage`, the text with its locale, is declared in passage.pyx.

cdef inline int32_t code_between(const Passage* passage, const uint8_t* start, const uint8_t* end) noexcept nogil:
    """Return the currency that the text from `start` to `end` names: 0 if it could be several, -1 if it names none.

    Bit 30 is set if the text is the ISO code itself, so that the code compares greater than any sign.
    """
    cdef int32_t code = -1
    if start != NULL and end != NULL:
        has_phrase(&passage.lexicons[passage.locale.type_words], slice_of(start, end), &code)
    if code > 0 and end - start == 3 and code == start[0] << 16 | start[1] << 8 | start[2]:
        return code | 1 << 30
    return code


cdef int32_t currency_of(const Passage* passage, Slice amount) noexcept nogil:
    """Return the currency of an amount, or 0 if it is unknown.

    The signs before and after the digits must agree, unless only one of them is a code, as in $5 CAD.
    """
    cdef const uint8_t* p = before_minus(passage, find_digits(passage, amount.start))
    cdef int32_t before, after = -1, _value
    # First the sign before the digits.
    p = skip_gap_back(passage, p - (code_before(passage.start, p) in (c'(', c'.') and p > amount.start))
    before = code_between(passage, phrase_before(passage, passage.locale.type_words, p, &_value), p)
    if before >= 0:  # a code may precede that sign, as in CAD $5
        p = skip_gap_back(passage, phrase_before(passage, passage.locale.type_words, p, &_value))
        after = code_between(passage, phrase_before(passage, passage.locale.type_words, p, &_value), p)
        before = after if after >> 30 > 0 else before
        if after < 0 and p > passage.start and is_letter(p[-1]) and not is_any_space(code_at(p, passage.end)):
            before = 0  # as in CDN$
    # Then the sign after the digits: inside the amount, or else beyond it.
    p = amount.end
    while p > amount.start and code_before(amount.start, p) in (c')', c'-', 0x2212):  # U+2212 is −
        p = step_back(p)
    if p - amount.start > 3 and is_digit(p[-1]) and is_digit(p[-2]):  # as in 19€99
        p = skip_gap_back(passage, p - 2) if before < 0 else p
    after = code_between(passage, phrase_before(passage, passage.locale.type_words, p, &_value), p)
    if after < 0:
        p = amount.end + (code_at(amount.end, passage.end) in (c'.', c','))
        if p != amount.end and is_minus(code_at(p, passage.end)):
            read_code_point(&p)
        p = skip_gap(passage, p)
        p += has_prefix(p, passage.end, "(")
        after = code_between(passage, p, phrase_at(passage, passage.locale.type_words, p, &_value))
    if before > 0 and after > 0 and before >> 30 == after >> 30 and before != after:
        return 0
    return max(before, after, 0) & 0xFFFFFF  # without bit 30
