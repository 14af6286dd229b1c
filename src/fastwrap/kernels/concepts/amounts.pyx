# What stands round the digits of a number: a currency, a magnitude such as "million", and the ways to write a minus.

cpdef enum:  # the flags of a currency in its lexicon
    USUAL_CURRENCY = 1  # it is not also an ordinary word or name, as TOP and PHP are
    HOME_CURRENCY = 2  # of the locale's country
    HAS_NO_FRACTIONS = 4  # in everyday prices, as the yen and the rupiah
    HAS_THOUSANDTHS = 8  # as the Kuwaiti dinar

cpdef enum Trust:  # when a word beside a number is its magnitude; otherwise the number is not read
    ALWAYS_SCALES
    SCALES_MONEY  # if there is a currency on either side
    SCALES_BEFORE_CURRENCY
    UNIT_OR_SCALE  # the same, but with no currency at all it is a unit, and is passed over
    NEVER_SCALES
    SCALES_COUNTS  # a letter that also ends names, such as the K of 18K gold; `letter_scales` decides

cdef enum Polarity:
    POSITIVE, NEGATIVE, UNCLEAR


cdef struct Amount:
    const uint8_t* start  # these move outward as more of it is found
    const uint8_t* end
    Digits digits
    int exponent


def magnitude_entry(int exponent, Trust touching, Trust apart):
    """The value of a word in a lexicon of magnitudes."""
    return (exponent & 0xFF) | touching << 8 | apart << 12


cdef inline const uint8_t* currency_after(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Where it ends, or NULL. The dot of an abbreviation may come first."""
    cdef int32_t _value
    return phrase_at(
        passage, passage.locale.currencies, skip_gap(passage, p + (code_at(p, passage.end) == c'.')), &_value)


cdef inline const uint8_t* currency_before(const Passage* passage, const uint8_t* p) noexcept nogil:
    cdef int32_t _value
    return phrase_before(passage, passage.locale.currencies, skip_gap_back(passage, p), &_value)


cdef inline const uint8_t* before_minus(const Passage* passage, const uint8_t* p) noexcept nogil:
    p = skip_gap_back(passage, p)
    return skip_gap_back(passage, step_back(p)) if is_minus(code_before(passage.start, p)) else p


cdef bint is_money(const Passage* passage, const uint8_t* start, const uint8_t* end) noexcept nogil:
    return currency_before(passage, before_minus(passage, start)) != NULL or currency_after(passage, end) != NULL


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x2E80 <= code <= 0x9FFF


cdef inline bint joins_its_words(uint32_t code) noexcept nogil:
    """Thai, Lao, Burmese, Khmer and Korean put what is counted directly after the magnitude."""
    return 0xE00 <= code <= 0xEFF or 0x1000 <= code <= 0x109F or 0x1780 <= code <= 0x17FF or 0xAC00 <= code <= 0xD7A3


cdef const uint8_t* find_magnitude(const Passage* passage, const uint8_t* start, int32_t* entry) noexcept nogil:
    """The end of the magnitude at `start`, or NULL. It may be run together with a currency, as in MEUR or 만원."""
    cdef const Lexicon* magnitudes = &passage.lexicons[passage.locale.magnitudes]
    cdef const uint8_t* p = start
    cdef const uint8_t* end = phrase_at(passage, passage.locale.magnitudes, start, entry)
    cdef const uint8_t* currency
    cdef uint32_t first = code_at(start, passage.end), following
    cdef int32_t _value
    if end == NULL and not is_unicode_letter(first):
        return NULL
    currency = phrase_at(passage, passage.locale.currencies, start, &_value)
    if currency != NULL and (end == NULL or currency > end):
        return NULL
    if end == NULL:
        while p - start < LONGEST_SIGN and is_word_letter(code_at(p, passage.end)):
            read_code_point(&p)
            if has_phrase(magnitudes, slice_of(start, p), &_value):
                currency = phrase_at(passage, passage.locale.currencies, p, &_value)
                if joins_its_words(first) or currency != NULL and currency - p > 1:
                    end = p
                    has_phrase(magnitudes, slice_of(start, p), entry)
        if end == NULL:
            return NULL
    following = code_at(end, passage.end)
    if following == c'2' or following == c'3' or superscript_digit(following) >= 0:
        if end == start + 1 and lowered(start[0]) == c'm':  # square metres
            return NULL
    if joins_its_words(following) and currency_after(passage, end) == NULL and (
            phrase_at(passage, passage.locale.magnitudes, end, &_value) == NULL):
        entry[0] = entry[0] & 0xFF | NEVER_SCALES << 8 | NEVER_SCALES << 12
    return end


cdef bint is_beside_counted_word(const Passage* passage, const uint8_t* start, const uint8_t* end) noexcept nogil:
    """Return whether an amount says what it counts, as in `12K views` or `Followers: 12K`."""
    cdef int32_t _value
    start = skip_gap_back(passage, start)
    start -= code_before(passage.start, start) == c'\n'
    start -= code_before(passage.start, start) == c':'
    end = skip_gap(passage, end + has_prefix(end, passage.end, "+"))
    end += has_prefix(end, passage.end, "\n")
    return (phrase_at(passage, passage.locale.counted_words, end, &_value) != NULL
            or phrase_before(passage, passage.locale.counted_words, start, &_value) != NULL)


cdef bint is_beside_word(const Passage* passage, const uint8_t* start, const uint8_t* end) noexcept nogil:
    start, end = skip_gap_back(passage, start), skip_gap(passage, end)
    if code_before(passage.start, start) in (c'.', c':', c'-'):
        start -= 1
    end += has_prefix(end, passage.end, "-")
    return (is_unicode_letter(code_before(passage.start, start)) or code_before(passage.start, start) == c'#'
            or is_unicode_letter(code_at(end, passage.end)))


cdef bint letter_scales(const Passage* passage, const Amount* amount, const uint8_t* end) noexcept nogil:
    """Return whether the letter that ends at `end` is a magnitude, and no part of a name such as 4K TV or Apt 4B."""
    cdef const Digits* digits = &amount.digits
    cdef uint8_t letter = end[-1]
    cdef int figure = 0, index
    if is_money(passage, amount.start, end) or is_beside_counted_word(passage, amount.start, end):
        return True
    if digits.count - digits.decimals > 3:  # a larger magnitude would have been used
        return False
    if digits.decimals:
        return True
    if is_beside_word(passage, amount.start, end):
        return False
    for index in range(digits.count):
        figure = 10 * figure + digits.spelled[index] - c'0'
    if letter == c'K':
        return figure not in (4, 8, 14, 18, 22, 24)  # screens and carats
    return letter == c'k' or letter == c'M' or figure >= 100


cdef bint apply_magnitude(
    const Passage* passage, Amount* amount, int32_t entry, bint is_apart, const uint8_t* start, const uint8_t* end
) noexcept nogil:
    """Widen the amount to `start` and `end`, unless the word there turns out to be a unit."""
    cdef int trust = entry >> (12 if is_apart else 8) & 15
    if trust == UNIT_OR_SCALE and not is_money(passage, start, end):
        return False
    if trust == SCALES_MONEY:
        amount.digits.is_valid &= is_money(passage, start, end)
    elif trust == SCALES_BEFORE_CURRENCY or trust == UNIT_OR_SCALE:
        amount.digits.is_valid &= currency_after(passage, end) != NULL
    elif trust == SCALES_COUNTS:
        amount.digits.is_valid &= letter_scales(passage, amount, end)
    elif trust != ALWAYS_SCALES:
        amount.digits.is_valid = False
    amount.start, amount.end = start, end
    amount.exponent += <int8_t>(entry & 0xFF)
    return True


cdef void read_magnitudes(const Passage* passage, Amount* amount) noexcept nogil:
    cdef const uint8_t* p
    cdef const uint8_t* end
    cdef const uint8_t* digits_end = amount.end
    cdef int32_t entry
    if passage.lexicons[passage.locale.leading_magnitudes].values.size:
        end = before_minus(passage, amount.start)
        p = phrase_before(passage, passage.locale.leading_magnitudes, end, &entry)
        if p != NULL:
            has_phrase(&passage.lexicons[passage.locale.leading_magnitudes], slice_of(p, end), &entry)
            apply_magnitude(passage, amount, entry, end != amount.start, p, amount.end)
    while amount.exponent <= LARGEST_EXPONENT:  # they multiply, as in 2 lakh crore
        p = skip_gap(passage, amount.end)
        end = find_magnitude(passage, p, &entry)
        if end == NULL and has_prefix(p, passage.end, "-") and p == amount.end:  # a $3-million house
            end = find_magnitude(passage, p + 1, &entry)
            end = end if end != NULL and end - p > 4 else NULL
        if end == NULL or not apply_magnitude(passage, amount, entry, p != amount.end, amount.start, end):
            break
    amount.digits.is_valid &= -2 <= amount.exponent <= LARGEST_EXPONENT
    if amount.exponent < 0 and amount.digits.decimals == amount.digits.count:
        amount.digits.is_valid = False  # .99¢ is written for 99 cents, and says a hundredth of that
    if amount.end != digits_end and is_digit_at(passage, amount.end):
        amount.digits.is_valid = False  # 1万2000 and 4k7 are each one number
        amount.end = skip_digits(passage, amount.end)


cdef Polarity judge_minus(const Passage* passage, Amount* amount, const uint8_t* minus) noexcept nogil:
    """A dash that has only a currency or a gap between it and the amount."""
    cdef const uint8_t* after = minus
    cdef const uint8_t* before = minus
    cdef const uint8_t* currency
    cdef uint32_t code = read_code_point(&after), earlier
    cdef int32_t value = 0
    while is_direction_mark(code_at(after, passage.end)):
        read_code_point(&after)
    while is_direction_mark(code_before(passage.start, before)):
        before = step_back(before)
    earlier = code_before(passage.start, before)
    currency = phrase_before(passage, passage.locale.currencies, before, &value)
    if currency != NULL:
        if digit_of(code_before(passage.start, skip_gap_back(passage, currency))) >= 0:
            return POSITIVE  # 10€-20€
        if is_unicode_letter(earlier) and not (amount.digits.has_marks or amount.exponent or value & USUAL_CURRENCY):
            return UNCLEAR
        amount.start = currency if is_unicode_letter(earlier) or is_any_space(code_at(after, passage.end)) else minus
        return NEGATIVE
    if is_alphanumeric(earlier) or earlier == c'%' and digit_of(
            code_before(passage.start, skip_gap_back(passage, before - 1))) >= 0:
        return POSITIVE
    if is_any_space(code_at(after, passage.end)) and (code != 0x2212 or before != passage.start):
        # Before an amount and nothing else, it may be a minus or a bullet.
        return UNCLEAR if before == passage.start and ends_passage(passage, amount.end) else POSITIVE
    amount.start = minus
    return NEGATIVE


cdef inline const uint8_t* past_currency(const Passage* passage, const uint8_t* p) noexcept nogil:
    cdef const uint8_t* after = currency_after(passage, p)
    return skip_gap(passage, p if after == NULL else after)


cdef inline bint ends_passage(const Passage* passage, const uint8_t* p) noexcept nogil:
    return past_currency(passage, p) == passage.end


cdef Polarity judge_brackets(const Passage* passage, Amount* amount, const uint8_t* opening) noexcept nogil:
    """They are a minus round a whole amount that has a currency or fills a table cell."""
    cdef const uint8_t* closing = past_currency(passage, amount.end)
    cdef const uint8_t* start = currency_before(passage, opening)
    cdef bint fills_cell = seam_at(passage, opening) == CELL
    cdef int32_t _entry
    if code_at(closing, passage.end) != c')':
        # A share in brackets may be an aside or a loss, and an open bracket may close in the next cell.
        return UNCLEAR if fills_cell and code_at(closing, passage.end) in (0, c'\n', c'%') else POSITIVE
    if fills_cell:
        amount.start, amount.end = opening, closing + 1
        return NEGATIVE
    if code_at(closing + 1, passage.end) == c'%' or (
            find_magnitude(passage, skip_gap(passage, closing + 1), &_entry) != NULL):
        return UNCLEAR  # accounts write (5.2)% and $(1.2) million
    if skip_gap_back(passage, opening if start == NULL else start) != passage.start:
        return UNCLEAR if start != NULL and skip_gap_back(passage, opening) == opening else POSITIVE
    if not ends_passage(passage, closing + 1):
        return UNCLEAR if start != NULL or closing[1] == c'*' else POSITIVE
    if not is_money(passage, amount.start, amount.end) and not is_money(passage, opening, closing + 1):
        return POSITIVE
    amount.start, amount.end = passage.start, passage.end
    return NEGATIVE


cdef bint has_unclear_arrow(const Passage* passage, const Amount* amount) noexcept nogil:
    """An arrow down may mean a fall by that much. In Japanese accounts, so may a triangle that points up."""
    cdef const uint8_t* currency = currency_before(passage, amount.start)
    cdef uint32_t arrow = code_before(
        passage.start, skip_gap_back(passage, amount.start if currency == NULL else currency))
    if arrow == 0x25B2 or arrow == 0x25B3:
        return passage.locale.has_triangle_minus or is_han(code_before(passage.start, amount.end)) or is_han(
            code_at(amount.end, passage.end)) or currency != NULL and code_at(currency, passage.end) in (0xA5, 0xFFE5)
    return arrow in (0x2193, 0x25BC, 0x25BD, 0x25BE)


cdef Polarity read_leading_sign(const Passage* passage, Amount* amount, const uint8_t* digits) noexcept nogil:
    cdef const uint8_t* sign = digits
    cdef const uint8_t* after
    cdef uint32_t code
    while sign > passage.start and amount.start - sign < LONGEST_SIGN:
        after, sign = sign, step_back(sign)
        code = code_at(sign, after)
        if not is_minus(code) and code != c'(':
            continue
        if sign >= amount.start:  # between a leading magnitude and its digits
            if skip_gap(passage, after) == digits:
                return NEGATIVE
        elif skip_gap(passage, after) == amount.start or past_currency(passage, after) == amount.start:
            return judge_brackets(passage, amount, sign) if code == c'(' else judge_minus(passage, amount, sign)
        elif code != c'(' and after[0] == c'%' and after + 1 == amount.start:  # Turkish has -%5,2
            return judge_minus(passage, amount, sign)
        else:
            break
    return UNCLEAR if has_unclear_arrow(passage, amount) else POSITIVE


cdef Polarity read_trailing_minus(const Passage* passage, Amount* amount) noexcept nogil:
    """Few locales write one. Elsewhere it may be a bookkeeper's minus, or a range with no end."""
    cdef const uint8_t* after = amount.end
    if code_at(after, passage.end) not in (c'-', 0x2212):
        return POSITIVE
    read_code_point(&after)
    if not ends_passage(passage, after) and code_at(after, passage.end) != c'\n':
        return POSITIVE
    if not amount.digits.decimals and not is_money(passage, amount.start, after):
        return POSITIVE
    amount.end = after
    return NEGATIVE if passage.locale.has_trailing_minus else UNCLEAR
