# Reads amounts of money that are not written as the page's locale writes numbers.
#
# Money is often written as its currency's country writes it, whatever the language of the page: an English page may
# have "€ 49,99" or "19€99". `Amount` and the flags of currencies are declared in amounts.pyx, and `Passage`, the text
# with its locale, in passage.pyx.

cdef int32_t currency_flags(const Passage* passage, const Amount* amount) noexcept nogil:
    """Return the flags of the currency beside the digits, or -1 if there is none."""
    cdef int32_t currencies = passage.locale.currencies, flags = -1, _entry
    cdef const uint8_t* after = skip_gap(passage, amount.end)
    cdef const uint8_t* magnitude_end
    if phrase_before(passage, currencies, before_minus(passage, amount.start), &flags) != NULL:
        return flags
    magnitude_end = find_magnitude(passage, after, &_entry)
    phrase_at(passage, currencies, after if magnitude_end == NULL else skip_gap(passage, magnitude_end), &flags)
    return flags


cdef uint32_t mark_before_dash(const Passage* passage, const Amount* amount) noexcept nogil:
    """Return the decimal mark of an amount that has a dash for its cents, as 1.299,- has, or else 0."""
    cdef uint32_t mark = code_at(amount.end, passage.end)
    return mark if mark in (c'.', c',') and is_minus(code_at(amount.end + 1, passage.end)) else 0


cdef bint may_be_thousands(const Passage* passage, const Amount* amount) noexcept nogil:
    """Return whether the locale's decimal mark may group thousands, as in 1.299 € on an English page."""
    cdef const Digits* digits = &amount.digits
    cdef int32_t flags, _entry
    if digits.decimals != 3 or not 4 <= digits.count <= 6 or digits.ascii[0] == c'0':
        return False
    if mark_before_dash(passage, amount):
        return True
    flags = currency_flags(passage, amount)
    if flags < 0 or flags & HAS_THOUSANDTHS or find_magnitude(passage, skip_gap(passage, amount.end), &_entry) != NULL:
        return False
    if flags & HAS_NO_FRACTIONS:
        return True
    # Fuel is priced in thousandths.
    return passage.locale.source == STATED_BY_PAGE and not (flags & HOME_CURRENCY and digits.count == 4)


cdef void read_in_other_notation(const Passage* passage, Amount* amount) noexcept nogil:
    """Read digits that the locale would not write, if they are money and can mean only one thing, as € 49,99 can."""
    cdef const char* marks = ",." ", " ",'" ".," ". " ".'"  # pairs of a decimal mark and a group mark
    cdef int32_t flags = currency_flags(passage, amount)
    cdef Locale other_locale = passage.locale[0]
    cdef Passage other = passage[0]
    cdef Digits digits
    cdef Py_ssize_t index
    cdef uint32_t decimal_mark = mark_before_dash(passage, amount)
    cdef bint has_several_marks
    if flags < 0 and not passage.is_price and not decimal_mark or not is_digit_at(passage, amount.start):
        return
    other.locale = &other_locale
    for index in range(0, <Py_ssize_t>strlen(marks), 2):
        other_locale.decimal, other_locale.group = marks[index], marks[index + 1]
        other_locale.inner_group_size = 2 if other_locale.group == c',' else 3  # India has 1,50,000
        if read_digits(&other, amount.start, &digits) != amount.end or not digits.is_valid:
            continue
        has_several_marks = count_characters(amount.start, amount.end) >= digits.count + 2
        if 1 <= digits.decimals <= 2 or not digits.decimals and other_locale.group != c' ' and (
                has_several_marks or flags > 0 and flags & HAS_NO_FRACTIONS or decimal_mark == <uint32_t>marks[index]):
            amount.digits = digits
            return


cdef void read_cents_after_sign(const Passage* passage, Amount* amount) noexcept nogil:
    """Extend the amount over the cents of 19€99, where the currency stands in place of the decimal mark."""
    cdef Digits* digits = &amount.digits
    cdef const uint8_t* cents
    cdef const uint8_t* end
    cdef int32_t _flags
    if digits.decimals or digits.count > MOST_DIGITS - 2:
        return
    cents = phrase_at(passage, passage.locale.currencies, skip_gap(passage, amount.end), &_flags)
    if cents == NULL:
        return
    if seam_at(passage, skip_gap(passage, cents)) == RAISED:
        cents = skip_gap(passage, cents)
    elif is_any_space(code_at(amount.end, passage.end)) or seam_at(passage, cents) == NOTE:
        return
    if count_digits(cents, passage.end) != 2 or not is_digit(cents[0]) or not is_digit(cents[1]):
        return
    end = cents + 2
    if is_money(passage, amount.start, end) or code_at(end, passage.end) == c'%' or (
            is_word_letter(code_at(end, passage.end)) and seam_at(passage, cents) != RAISED):
        return
    digits.ascii[digits.count], digits.ascii[digits.count + 1] = cents[0], cents[1]
    digits.count, digits.decimals, digits.has_marks = digits.count + 2, 2, True
    amount.end = end
