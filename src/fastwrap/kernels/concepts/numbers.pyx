# Numbers as a locale writes them. What the locale would not write is no number; nothing is guessed.

cpdef enum DateOrder:
    DAY_FIRST, MONTH_FIRST, YEAR_FIRST


cdef enum:
    MOST_DIGITS = 64


cdef struct Locale:
    int32_t decimal, group, inner_group_size, date_order
    int32_t currencies, magnitudes, months, date_words  # lexicons


cdef struct Reading:
    Slice text
    bint is_valid
    bint is_integer
    int64_t integer  # for a date, days since 1970
    double number


cdef inline int digit_of(uint32_t code) noexcept nogil:
    return digit_value(code) if code >= 128 else <int>code - c'0' if is_digit(code) else -1


cdef inline bint is_any_space(uint32_t code) noexcept nogil:
    return code == c' ' or code == 0xA0 or 0x2000 <= code <= 0x200A or code == 0x202F or code == 0x3000


cdef inline bint is_apostrophe(uint32_t code) noexcept nogil:
    return code in (0x27, 0x60, 0xB4, 0x2BC, 0x2018, 0x2019)


cdef inline bint is_fraction(uint32_t code) noexcept nogil:
    return 0xBC <= code <= 0xBE or 0x2150 <= code <= 0x215E


cdef inline bint is_alphanumeric(uint32_t code) noexcept nogil:
    return is_unicode_letter(code) or digit_of(code) >= 0


cdef inline bint is_decimal_mark(const Locale* locale, uint32_t code) noexcept nogil:
    return code == <uint32_t>locale.decimal or code == 0x66B


cdef inline bint is_group_mark(const Locale* locale, uint32_t code) noexcept nogil:
    if is_any_space(locale.group):
        return is_any_space(code)
    return is_apostrophe(code) if is_apostrophe(locale.group) else code == <uint32_t>locale.group or code == 0x66C


cdef inline const uint8_t* skip_any_spaces(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while is_any_space(code_at(p, end)):
        read_code_point(&p)
    return p


cdef inline int count_digits(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef int count = 0
    while p < end and count < 4 and digit_of(read_code_point(&p)) >= 0:
        count += 1
    return count


cdef const uint8_t* find_minus(
    const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* p
) noexcept nogil:
    """The minus that belongs to the number at `p`: directly before it or before its currency. Otherwise NULL."""
    cdef const uint8_t* minus = p
    cdef const uint8_t* after
    cdef int32_t _value
    while minus > text.start and p - minus < 24:
        after, minus = minus, step_back(minus)
        if code_at(minus, p) in (c'-', 0x2011, 0x2013, 0x2212, 0xFE63, 0xFF0D):
            if after != p:
                after = longest_phrase(&lexicons[locale.currencies], after, p, &_value)
            if after == NULL or skip_any_spaces(after, p) != p or is_alphanumeric(code_before(text.start, minus)):
                return NULL
            return minus
    return NULL


cdef void evaluate_digits(char* digits, int count, int decimals, bint is_negative, Reading* out) noexcept nogil:
    cdef uint64_t whole = 0
    cdef int at
    out.is_integer = decimals != 3  # 1.000 may well be another locale's thousand
    for at in range(count):
        if at >= count - decimals:
            out.is_integer &= digits[at] == c'0'
        elif whole > <uint64_t>(INT64_MAX - (digits[at] - c'0')) // 10:
            out.is_integer = False
        else:
            whole = whole * 10 + (digits[at] - c'0')
    out.integer = -<int64_t>whole if is_negative else <int64_t>whole
    if count <= 15:
        out.number = 0
        for at in range(count):
            out.number = out.number * 10 + (digits[at] - c'0')
        out.number /= pow(10, decimals)  # both are exact, so the quotient is rounded correctly
    else:
        snprintf(digits + count, 16, "e-%d", decimals)  # with no decimal point, the C locale cannot matter
        out.number = strtod(digits, NULL)
    if is_negative and out.number:
        out.number = -out.number


cdef const uint8_t* read_digits(
    const Locale* locale, const uint8_t* p, Slice text, bint minus, Reading* out
) noexcept nogil:
    """Step over digits and the marks between them, and judge whether the locale would write them so."""
    cdef char digits[MOST_DIGITS + 16]
    cdef int count = 0, in_group = 0, groups = 0, decimals = -1, digit
    cdef const uint8_t* after = p
    cdef uint32_t code
    cdef bint is_valid = True
    while p < text.end:
        code = read_code_point(&after)
        digit = digit_of(code)
        if digit >= 0:
            is_valid &= count < MOST_DIGITS
            count = min(count + 1, <int>MOST_DIGITS)
            digits[count - 1] = c'0' + digit
            if decimals >= 0:
                decimals += 1
            else:
                in_group += 1
        elif digit_of(code_at(after, text.end)) < 0:
            break
        elif is_decimal_mark(locale, code):
            is_valid &= decimals < 0
            decimals = 0
        elif is_group_mark(locale, code):
            is_valid &= decimals < 0 and digits[0] != c'0' and (
                in_group == 3 or in_group == locale.inner_group_size or in_group < 3 and not groups)
            groups, in_group = groups + 1, 0
        elif code == c'.' or code == c',' or is_apostrophe(code):
            is_valid = False
        elif is_any_space(code) and decimals < 0 and in_group <= 3 and count_digits(after, text.end) == 3:
            is_valid, in_group = False, 0  # 1 299 may be one number or two
        else:
            break
        p = after
    out.is_valid = is_valid and (not groups or in_group == 3)
    if out.is_valid:
        evaluate_digits(digits, count, max(decimals, 0), minus, out)
    return p


cdef bint next_number(
    const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* p, Reading* out
) noexcept nogil:
    """Find the next thing from `p` on that is or looks like a number."""
    cdef const uint8_t* after = p
    cdef const uint8_t* minus
    cdef uint32_t code = 0, earlier
    cdef int32_t _value
    while p < text.end:
        code = read_code_point(&after)
        if digit_of(code) >= 0 or is_fraction(code):
            break
        p = after
    if p == text.end:
        return False
    if is_fraction(code):
        out.text, out.is_valid = slice_of(p, after), False
        return True
    code = code_before(text.start, p)
    earlier = code_before(text.start, step_back(p)) if code else 0
    if (code == c'.' or code == c',') and not is_alphanumeric(earlier) and earlier != code:
        p -= 1  # as in $.99, but not No.5 or ...5
    minus = find_minus(lexicons, locale, text, p)
    if p[0] < c'0' and (not is_decimal_mark(locale, p[0]) or p[0] == c',' and minus == p - 1):  # -,99 may be 0,99
        after = read_digits(locale, p + 1, text, False, out)
        out.is_valid = False
    else:
        after = read_digits(locale, p, text, minus != NULL, out)
    out.text = slice_of(p if minus == NULL else minus, after)
    p = skip_any_spaces(after, text.end)
    # Apart from its number, m is more often metres than millions.
    if longest_phrase(&lexicons[locale.magnitudes], p, text.end, &_value) != NULL and (p == after or not _value):
        out.is_valid = False
    return True
