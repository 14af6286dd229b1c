# Finds and reads numbers as a locale writes them.
#
# `next_number` is the entry point. It reads the digits (digits.pyx, money.pyx), then magnitudes such as "million" and
# the sign (amounts.pyx). The text comes as a `Passage` and the result goes into a `Reading` (both in passage.pyx).
# Nothing is guessed: what the locale would not write is found with `is_valid` false.

cdef inline bint is_fraction(uint32_t code) noexcept nogil:
    """Return whether a character is a fraction (¼ to ¾, ⅐ to ⅟) or a subscript digit (₀ to ₉)."""
    return 0xBC <= code <= 0xBE or 0x2150 <= code <= 0x215F or 0x2080 <= code <= 0x2089


cdef bint is_annotation(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether the digits at `p` are a footnote's mark, or the exponent of a unit."""
    cdef uint32_t earlier = code_before(passage.start, p)
    cdef Seam seam = seam_at(passage, p)
    if seam == NOTE or seam == RAISED and is_unicode_letter(earlier):
        return True
    return earlier == c'[' and starts_raised(passage, p - 1)


cdef const uint8_t* find_digits(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the position of the next digit or fraction, or the passage's end.

    Footnote marks, exponents of units and subscripts after a letter, as in CO₂, are skipped.
    """
    cdef const uint8_t* after = p
    cdef uint32_t code
    while p < passage.end:
        code = read_code_point(&after)
        if digit_of(code) >= 0:
            if not is_annotation(passage, p):
                break
            while is_digit_at(passage, after) and seam_at(passage, after) == NO_SEAM:
                read_code_point(&after)
        elif is_fraction(code) and not (code >= 0x2080 and code <= 0x2089 and is_unicode_letter(
                code_before(passage.start, p))):
            break
        p = after
    return p


cdef bint has_leading_mark(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether a decimal mark leads the digits at `p`, as in .99 but not in No.5, ...5 or S/.45."""
    cdef uint32_t mark = code_before(passage.start, p), earlier
    cdef int32_t _value
    if mark != c'.' and mark != c',':
        return False
    earlier = code_before(passage.start, p - 1)
    if is_alphanumeric(earlier) or earlier in (mark, c'/', c')'):
        return False
    return phrase_before(passage, passage.locale.currencies, p, &_value) == NULL


cdef bint next_number(const Passage* passage, const uint8_t* p, Reading* out) noexcept nogil:
    """Read the next thing from `p` on that is or looks like a number into `out`. Return False if there is none."""
    cdef Amount amount
    cdef Superscript raised
    cdef Polarity polarity
    p = find_digits(passage, p)
    if p == passage.end:
        return False
    if not is_digit_at(passage, p):  # a fraction such as ½
        out.text, out.is_valid = slice_of(p, token_end(p, passage.end)), False
        return True
    if has_leading_mark(passage, p):
        p -= 1
    amount.start, amount.exponent = p, 0
    amount.end = read_digits(passage, p, &amount.digits)
    if amount.digits.is_valid and may_be_thousands(passage, &amount):
        amount.digits.is_valid = False
    if not amount.digits.is_valid:
        read_in_other_notation(passage, &amount)
    if p[0] == c',' and is_minus(code_before(passage.start, p)):  # -,99 may be 0,99
        amount.digits.is_valid = False
    if read_superscript(passage, amount.end, &raised):
        take_superscript(&amount.digits, &raised, raised.has_currency or is_money(passage, p, raised.end))
        amount.end = raised.end
    elif is_fraction(code_at(skip_gap(passage, amount.end), passage.end)):
        amount.digits.is_valid = False
    else:
        read_cents_after_sign(passage, &amount)
    read_magnitudes(passage, &amount)
    polarity = read_leading_sign(passage, &amount, p)
    if polarity == POSITIVE:
        polarity = read_trailing_minus(passage, &amount)
    out.text, out.is_valid = slice_of(amount.start, amount.end), amount.digits.is_valid and polarity != UNCLEAR
    if out.is_valid:
        evaluate_digits(&amount.digits, amount.exponent, polarity == NEGATIVE, out)
    return True
