# Reads what stands around the digits of a number: a currency, a magnitude such as "million", and a minus.
#
# In "-$3.5 million" the digits are 3.5, the magnitude gives the exponent 6, and the dash makes the amount negative. A
# `Passage` (passage.pyx) is the text with its locale, and a gap is a run of spaces and direction marks. Currencies and
# magnitudes are looked up in the locale's lexicons, which are word lists with an integer for each word. A number that
# could be read in two ways is marked as invalid, not guessed.

cpdef enum:  # the flags of a currency in its lexicon
    USUAL_CURRENCY = 1  # its sign is not also an ordinary word or name, as TOP and PHP are
    HOME_CURRENCY = 2  # of the locale's country
    HAS_NO_FRACTIONS = 4  # in everyday prices, as the yen and the rupiah
    HAS_THOUSANDTHS = 8  # as the Kuwaiti dinar

cpdef enum Trust:  # when a word beside a number is its magnitude; otherwise the number is not read
    ALWAYS_SCALES
    SCALES_MONEY  # if there is a currency on either side
    SCALES_BEFORE_CURRENCY
    UNIT_OR_SCALE  # like SCALES_BEFORE_CURRENCY, but with no currency at all the word is a unit and is ignored
    NEVER_SCALES
    SCALES_COUNTS  # a letter that also ends names, such as the K of 18K gold; `letter_scales` decides

cdef enum Polarity:  # an UNCLEAR sign makes the number invalid
    POSITIVE, NEGATIVE, UNCLEAR


cdef struct Amount:
    const uint8_t* start  # `start` and `end` move outward as a magnitude or a sign is found
    const uint8_t* end
    Digits digits
    int exponent  # the power of ten that the magnitudes multiply the digits by


def magnitude_entry(int exponent, Trust touching, Trust apart):
    """Return the integer that a lexicon of magnitudes stores for a word.

    Bits 0-7 are the signed exponent. Bits 8-11 are the Trust when the word touches the digits, as in "5k", and bits
    12-15 are the Trust when it stands apart, as in "5 k".
    """
    return (exponent & 0xFF) | touching << 8 | apart << 12


cdef inline const uint8_t* currency_after(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the end of the currency that follows `p`, or NULL. An abbreviation's dot and a gap may come first."""
    cdef int32_t _value
    return phrase_at(
        passage, passage.locale.currencies, skip_gap(passage, p + (code_at(p, passage.end) == c'.')), &_value)


cdef inline const uint8_t* currency_before(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the start of the currency that precedes `p`, or NULL. A gap may come between."""
    cdef int32_t _value
    return phrase_before(passage, passage.locale.currencies, skip_gap_back(passage, p), &_value)


cdef inline const uint8_t* before_minus(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Step back from `p` over a gap, and over a minus and the gap before that if there is one."""
    p = skip_gap_back(passage, p)
    return skip_gap_back(passage, step_back(p)) if is_minus(code_before(passage.start, p)) else p


cdef bint is_money(const Passage* passage, const uint8_t* start, const uint8_t* end) noexcept nogil:
    """Return whether a currency stands before `start` or after `end`."""
    return currency_before(passage, before_minus(passage, start)) != NULL or currency_after(passage, end) != NULL


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x2E80 <= code <= 0x9FFF  # Chinese characters, and the Japanese kana among them


cdef inline bint joins_its_words(uint32_t code) noexcept nogil:
    """Return whether a character is Thai, Lao, Burmese, Khmer or Korean, which attach a word to the one before it."""
    return 0xE00 <= code <= 0xEFF or 0x1000 <= code <= 0x109F or 0x1780 <= code <= 0x17FF or 0xAC00 <= code <= 0xD7A3


cdef const uint8_t* find_magnitude(const Passage* passage, const uint8_t* start, int32_t* entry) noexcept nogil:
    """Return the end of the magnitude at `start` and store its `magnitude_entry` in `entry`, or return NULL.

    The magnitude may be run together with a currency, as in MEUR or 만원.
    """
    cdef const Lexicon* magnitudes = &passage.lexicons[passage.locale.magnitudes]
    cdef const uint8_t* p = start
    cdef const uint8_t* end = phrase_at(passage, passage.locale.magnitudes, start, entry)
    cdef const uint8_t* currency
    cdef uint32_t first = code_at(start, passage.end), following
    cdef int32_t _value
    if end == NULL and not is_unicode_letter(first):
        return NULL
    currency = phrase_at(passage, passage.locale.currencies, start, &_value)
    if currency != NULL and (end == NULL or currency > end):  # the word is a currency instead
        return NULL
    if end == NULL:  # try each beginning of the word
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
        entry[0] = entry[0] & 0xFF | NEVER_SCALES << 8 | NEVER_SCALES << 12  # it may only begin another word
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
    """Return whether a letter stands on either side, or a # in front, as in `4K TV` or `#4B`."""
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
    cdef int number = 0, index
    if is_money(passage, amount.start, end) or is_beside_counted_word(passage, amount.start, end):
        return True
    if digits.count - digits.decimals > 3:  # a larger magnitude would have been used
        return False
    if digits.decimals:
        return True
    if is_beside_word(passage, amount.start, end):
        return False
    for index in range(digits.count):
        number = 10 * number + digits.ascii[index] - c'0'
    if letter == c'K':
        return number not in (4, 8, 14, 18, 22, 24)  # screens and carats
    return letter == c'k' or letter == c'M' or number >= 100


cdef bint apply_magnitude(
    const Passage* passage, Amount* amount, int32_t entry, bint is_apart, const uint8_t* start, const uint8_t* end
) noexcept nogil:
    """Apply the magnitude `entry` and widen the amount to `start` and `end`. Return False if the word is a unit.

    A magnitude that is not trusted in this place makes the amount invalid.
    """
    cdef int trust = entry >> (12 if is_apart else 8) & 15  # see `magnitude_entry`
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
    """Extend the amount over the magnitudes before and after its digits, and add up their exponents."""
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
    amount.digits.is_valid &= -2 <= amount.exponent <= LARGEST_EXPONENT  # -2 is for cents
    if amount.exponent < 0 and amount.digits.decimals == amount.digits.count:
        amount.digits.is_valid = False  # .99¢ is written for 99 cents, and says a hundredth of that
    if amount.end != digits_end and is_digit_at(passage, amount.end):
        amount.digits.is_valid = False  # 1万2000 and 4k7 are each one number
        amount.end = skip_digits(passage, amount.end)


cdef Polarity judge_minus(const Passage* passage, Amount* amount, const uint8_t* minus) noexcept nogil:
    """Return the sign that the dash at `minus` gives the amount, and extend the amount over a real minus.

    Only a currency, a gap or a percent sign lies between the dash and the amount.
    """
    cdef const uint8_t* after = minus
    cdef const uint8_t* before = minus
    cdef const uint8_t* currency
    cdef uint32_t code = read_code_point(&after), earlier
    cdef int32_t flags = 0
    while is_direction_mark(code_at(after, passage.end)):
        read_code_point(&after)
    while is_direction_mark(code_before(passage.start, before)):
        before = step_back(before)
    earlier = code_before(passage.start, before)
    currency = phrase_before(passage, passage.locale.currencies, before, &flags)
    if currency != NULL:
        if digit_of(code_before(passage.start, skip_gap_back(passage, currency))) >= 0:
            return POSITIVE  # 10€-20€
        if is_unicode_letter(earlier) and not (amount.digits.has_marks or amount.exponent or flags & USUAL_CURRENCY):
            return UNCLEAR
        amount.start = currency if is_unicode_letter(earlier) or is_any_space(code_at(after, passage.end)) else minus
        return NEGATIVE
    if is_alphanumeric(earlier) or earlier == c'%' and digit_of(
            code_before(passage.start, skip_gap_back(passage, before - 1))) >= 0:
        return POSITIVE
    if is_any_space(code_at(after, passage.end)) and (code != 0x2212 or before != passage.start):  # U+2212 is −
        # A spaced dash before an amount and nothing else may be a minus or a bullet.
        return UNCLEAR if before == passage.start and ends_passage(passage, amount.end) else POSITIVE
    amount.start = minus
    return NEGATIVE


cdef inline const uint8_t* past_currency(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the position after the currency, if any, and the gap that follow `p`."""
    cdef const uint8_t* after = currency_after(passage, p)
    return skip_gap(passage, p if after == NULL else after)


cdef inline bint ends_passage(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether at most a currency and gaps follow `p`."""
    return past_currency(passage, p) == passage.end


cdef Polarity judge_brackets(const Passage* passage, Amount* amount, const uint8_t* opening) noexcept nogil:
    """Return the sign that the bracket at `opening` gives the amount, and extend a negative amount over the brackets.

    Accounts write a loss as ($500). Brackets mean a minus only if they fill a table cell, or if they hold money and
    fill the passage.
    """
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
    """Return whether an arrow before the amount may stand for a minus.

    A down arrow may mean a fall by that much. In Japanese accounts, so may a triangle that points up.
    """
    cdef const uint8_t* currency = currency_before(passage, amount.start)
    cdef uint32_t arrow = code_before(
        passage.start, skip_gap_back(passage, amount.start if currency == NULL else currency))
    if arrow == 0x25B2 or arrow == 0x25B3:  # ▲ △; U+00A5 and U+FFE5 below are yen signs
        return passage.locale.has_triangle_minus or is_han(code_before(passage.start, amount.end)) or is_han(
            code_at(amount.end, passage.end)) or currency != NULL and code_at(currency, passage.end) in (0xA5, 0xFFE5)
    return arrow in (0x2193, 0x25BC, 0x25BD, 0x25BE)  # ↓ ▼ ▽ ▾


cdef Polarity read_leading_sign(const Passage* passage, Amount* amount, const uint8_t* digits) noexcept nogil:
    """Return the sign that a dash, a bracket or an arrow before the amount gives it. The digits start at `digits`."""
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
    """Return the sign that a minus after the amount gives it, as in 12.50-, and extend the amount over that minus.

    Few locales write a minus there. Elsewhere it may be a bookkeeper's minus or a range with no end, so it is UNCLEAR.
    """
    cdef const uint8_t* after = amount.end
    if code_at(after, passage.end) not in (c'-', 0x2212):  # U+2212 is −
        return POSITIVE
    read_code_point(&after)
    if not ends_passage(passage, after) and code_at(after, passage.end) != c'\n':
        return POSITIVE
    if not amount.digits.decimals and not is_money(passage, amount.start, after):
        return POSITIVE
    amount.end = after
    return NEGATIVE if passage.locale.has_trailing_minus else UNCLEAR
