# Reads the digits of a number: their groups, their decimals, and cents that are set as a superscript.
#
# In English, "1,299.50" has the group mark "," and the decimal mark ".". It becomes a `Digits` with the text "129950"
# and two decimals. "Raised" means set as a superscript. A `Passage` is the text with its locale, and its seams say
# where markup such as `sup` starts (both in passage.pyx).

cdef enum:
    MOST_DIGITS = 64
    LARGEST_EXPONENT = 24


cdef struct Digits:
    char ascii[MOST_DIGITS + LARGEST_EXPONENT + 16]  # without marks; with room for zeros and an exponent
    int count
    int decimals  # how many of them follow the decimal mark
    bint has_marks  # a decimal mark or a group mark
    bint is_valid  # the locale would write a number so


cdef inline bint is_decimal_mark(const Locale* locale, uint32_t code) noexcept nogil:
    return code == <uint32_t>locale.decimal or code == 0x66B  # the Arabic decimal separator


cdef inline bint is_group_mark(const Locale* locale, uint32_t code) noexcept nogil:
    if code == 0x66C:  # the Arabic thousands separator
        return True
    if is_any_space(locale.group):
        return is_any_space(code)
    return is_apostrophe(code) if is_apostrophe(locale.group) else code == <uint32_t>locale.group


cdef inline int superscript_digit(uint32_t code) noexcept nogil:
    """Return the value of a superscript digit such as ², or -1 for any other character."""
    if code in (0xB2, 0xB3, 0xB9):  # ² ³ ¹
        return code - 0xB0 if code != 0xB9 else 1
    return <int>code - 0x2070 if code == 0x2070 or 0x2074 <= code <= 0x2079 else -1  # ⁰, and ⁴ to ⁹


cdef inline bint starts_raised(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether a `sup` element starts at `p`."""
    return seam_at(passage, p) in (RAISED, NOTE)


cdef const uint8_t* read_digits(const Passage* passage, const uint8_t* p, Digits* digits) noexcept nogil:
    """Read digits and the marks between them into `digits`, and return their end."""
    cdef const Locale* locale = passage.locale
    cdef int count = 0, in_group = 0, groups = 0, decimals = -1, digit  # `decimals` is -1 before the decimal mark
    cdef const uint8_t* after = p
    cdef uint32_t code
    cdef bint is_valid = True
    while p < passage.end and not (count and starts_raised(passage, p)):
        code = read_code_point(&after)
        digit = digit_of(code)
        if digit >= 0:
            is_valid &= count < MOST_DIGITS and seam_at(passage, p) != JOINED
            count = min(count + 1, <int>MOST_DIGITS)
            digits.ascii[count - 1] = c'0' + digit
            if decimals >= 0:
                decimals += 1
            else:
                in_group += 1
        elif not is_digit_at(passage, after) or count and starts_raised(passage, after):
            break
        elif is_decimal_mark(locale, code):
            is_valid &= decimals < 0
            decimals = 0
        elif is_group_mark(locale, code):
            is_valid &= decimals < 0 and count > 0 and digits.ascii[0] != c'0' and (
                in_group == 3 or in_group == locale.inner_group_size or in_group < 3 and not groups)
            groups, in_group = groups + 1, 0
        elif code == c'.' or code == c',' or is_apostrophe(code):
            is_valid = False
        elif is_any_space(code) and decimals < 0 and in_group <= 3 and count_digits(after, passage.end) == 3:
            is_valid, in_group = False, 0  # 1 299 may be one number or two
        else:
            break
        p = after
    digits.count = count
    digits.decimals = max(decimals, 0)
    digits.has_marks = groups > 0 or decimals > 0
    digits.is_valid = is_valid and (not groups or in_group == 3)
    return p


cdef struct Superscript:
    const uint8_t* end
    int count  # of its digits
    int value  # of its last two digits
    bint has_sign  # as an exponent may
    bint has_currency


cdef bint read_superscript(const Passage* passage, const uint8_t* p, Superscript* raised) noexcept nogil:
    """Return whether raised digits follow a number that ends at `p`, and read them into `raised`.

    Examples are 18<sup>49</sup>, 18.<sup>49</sup> and 10⁶.
    """
    cdef const uint8_t* after
    cdef bint is_markup
    cdef int digit
    cdef int32_t _value
    if code_at(p, passage.end) in (c'.', c',') and not starts_raised(passage, p):
        p += 1
    p = skip_gap(passage, p)
    is_markup = seam_at(passage, p) == RAISED
    raised.count = raised.value = raised.has_currency = 0
    raised.has_sign = code_at(p, passage.end) in (0x207A, 0x207B) or is_markup and (  # ⁺ ⁻
        p[0] == c'+' or is_minus(code_at(p, passage.end)))
    if raised.has_sign or is_markup and p[0] in (c'.', c','):
        read_code_point(&p)
    elif is_markup:
        after = phrase_at(passage, passage.locale.currencies, p, &_value)
        if after != NULL:
            p, raised.has_currency = after, True
    while p < passage.end:
        after = p
        digit = digit_of(read_code_point(&after)) if is_markup else superscript_digit(read_code_point(&after))
        if digit < 0:
            break
        raised.has_sign |= raised.count > 0 and seam_at(passage, p) != NO_SEAM
        raised.count += 1
        raised.value = (10 * raised.value + digit) % 100
        p = after
    raised.end = p
    return raised.count > 0


cdef inline bint is_minus(uint32_t code) noexcept nogil:
    """Return whether a character is a hyphen, a figure or en dash, or a minus sign of any width."""
    return code in (c'-', 0x2010, 0x2011, 0x2012, 0x2013, 0x2212, 0xFE63, 0xFF0D)


cdef bint are_cents(const Digits* digits, const Superscript* raised) noexcept nogil:
    """Return whether two raised digits are probably cents, when there is no currency to go by.

    Typical cents such as 99 and 50 always count. Others may be a power of 2 or 10, or a footnote on a long number.
    """
    cdef bint is_base = (digits.count == 1 and digits.ascii[0] == c'2'
                         or digits.count == 2 and memcmp(digits.ascii, b"10", 2) == 0)
    return raised.value % 10 == 9 or raised.value in (0, 50, 90, 95) or digits.count <= 3 and not is_base


cdef void take_superscript(Digits* digits, const Superscript* raised, bint is_money) noexcept nogil:
    """Append raised digits to the number as its cents, ignore them as a footnote, or mark the number as invalid."""
    if raised.has_sign or digits.count > MOST_DIGITS - 2:
        digits.is_valid = False
    elif digits.decimals:
        # After a whole price it is a footnote, but fuel is priced with a raised 9.
        digits.is_valid &= is_money and digits.decimals == 2 and raised.value != 9
    else:
        digits.is_valid &= raised.count == 2 and (is_money or are_cents(digits, raised))
        digits.ascii[digits.count] = c'0' + raised.value // 10
        digits.ascii[digits.count + 1] = c'0' + raised.value % 10
        digits.count, digits.decimals, digits.has_marks = digits.count + 2, 2, True


cdef void evaluate_digits(Digits* digits, int exponent, bint is_negative, Reading* out) noexcept nogil:
    """Store the digits times ten to the `exponent` in `out`, as a float and, if it is whole, as an integer."""
    cdef char* ascii = digits.ascii
    cdef int count = digits.count, decimals = digits.decimals - exponent, index
    cdef uint64_t whole = 0
    out.is_integer = digits.decimals != 3 or exponent != 0  # 1.000 may well be another locale's thousand
    while decimals < 0:
        ascii[count] = c'0'
        count, decimals = count + 1, decimals + 1
    for index in range(count):
        if index >= count - decimals:
            out.is_integer &= ascii[index] == c'0'
        elif whole > <uint64_t>(INT64_MAX - (ascii[index] - c'0')) // 10:
            out.is_integer = False
        else:
            whole = whole * 10 + (ascii[index] - c'0')
    out.integer = -<int64_t>whole if is_negative else <int64_t>whole
    if count <= 15:  # a double holds so many digits exactly
        out.number = 0
        for index in range(count):
            out.number = out.number * 10 + (ascii[index] - c'0')
        out.number /= pow(10, decimals)  # both are exact, so the quotient is rounded correctly
    else:
        snprintf(ascii + count, 16, "e-%d", decimals)  # with no decimal point, the C locale cannot matter
        out.number = strtod(ascii, NULL)
    if is_negative and out.number:
        out.number = -out.number
