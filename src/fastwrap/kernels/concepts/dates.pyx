# Dates as a locale writes them, and ISO dates. A year has four digits; a century is not guessed.

cdef struct DatePart:
    int32_t value
    int digits  # 0 for the name of a month
    uint32_t mark  # the one `.`, `/` or `-` after it; WORDY if a word such as "of" follows; otherwise 0


cdef enum:
    WORDY = 1
    JOINS_RANGE = 1  # the value of such a word among the locale's date words


cdef int64_t days_since_1970(int64_t year, int month, int day) noexcept nogil:
    year -= month <= 2  # a year that starts in March has its leap day last
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * ((month + 9) % 12) + 2) // 5 + day - 719469


cdef void civil_date(int64_t days, int* year, int* month, int* day) noexcept nogil:
    year[0], month[0] = (days + 719162) * 400 // 146097 + 2, 12
    while days_since_1970(year[0], 1, 1) > days:
        year[0] -= 1
    while days_since_1970(year[0], month[0], 1) > days:
        month[0] -= 1
    day[0] = days - days_since_1970(year[0], month[0], 1) + 1


cdef const uint8_t* read_date_part(
    const Lexicon* lexicons, const Locale* locale, const uint8_t* p, const uint8_t* end, DatePart* part
) noexcept nogil:
    part.value = part.digits = part.mark = 0
    while digit_of(code_at(p, end)) >= 0:
        if part.digits == 4:
            return NULL
        part.value = part.value * 10 + digit_of(read_code_point(&p))
        part.digits += 1
    return p if part.digits else longest_phrase(&lexicons[locale.months], p, end, &part.value)


cdef const uint8_t* skip_date_glue(
    const Lexicon* lexicons, const Locale* locale, const uint8_t* p, const uint8_t* end, DatePart* part
) noexcept nogil:
    cdef const uint8_t* after
    cdef uint32_t code
    cdef int32_t value
    cdef int _turn
    for _turn in range(6):
        code = code_at(p, end)
        if code in (c'.', c'/', c'-') and part.mark == 0:
            part.mark = code
        if code in (c'.', c'/', c'-', c',', c'\n', 0x200E, 0x200F) or is_any_space(code):
            read_code_point(&p)
            continue
        after = longest_phrase(&lexicons[locale.date_words], p, end, &value)
        if after == NULL or value == JOINS_RANGE or longest_phrase(&lexicons[locale.months], p, end, &value) != NULL:
            break
        p, part.mark = after, WORDY
    return p


cdef bint arrange_date(const Locale* locale, const DatePart* parts, Reading* out) noexcept nogil:
    cdef bint year_first = parts[0].digits == 4, is_named = not (parts[0].digits and parts[1].digits)
    cdef const DatePart* year = &parts[0 if year_first else 2]
    cdef bint month_first = year_first or not parts[0].digits or not is_named and locale.date_order == MONTH_FIRST
    cdef const DatePart* month = &parts[year_first + (not month_first)]
    cdef const DatePart* day = &parts[year_first + month_first]
    if year.digits != 4 or not 1 <= day.digits <= 2 or month.digits > 2:
        return False
    if not is_named and (not parts[0].mark or parts[0].mark != parts[1].mark
                         or not year_first and (parts[0].mark == WORDY or locale.date_order == YEAR_FIRST)):
        return False
    out.is_valid = year.value >= 1 and 1 <= month.value <= 12 and day.value >= 1
    if out.is_valid:
        out.number = out.integer = days_since_1970(year.value, month.value, day.value)
        out.is_valid = out.integer < days_since_1970(year.value + month.value // 12, month.value % 12 + 1, 1)
    return True


cdef bint read_date(
    const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* start, Reading* out
) noexcept nogil:
    cdef DatePart parts[3]
    cdef const uint8_t* p = start
    cdef const uint8_t* after
    cdef int32_t at
    for at in range(3):
        p = read_date_part(lexicons, locale, p, text.end, &parts[at])
        if p == NULL:
            return False
        if at < 2:
            p = skip_date_glue(lexicons, locale, p, text.end, &parts[at])
    if not arrange_date(locale, parts, out):
        return False
    after = longest_phrase(&lexicons[locale.date_words], p, text.end, &at)
    out.text = slice_of(start, p if after == NULL or at == JOINS_RANGE else after)
    return True


cdef Slice word_before(Slice text, const uint8_t* p) noexcept nogil:
    """The run of letters, the run of digits, or the one sign that comes before `p`, spaces and dots aside."""
    cdef Slice word
    while is_any_space(code_before(text.start, p)) or code_before(text.start, p) == c'.':
        p = step_back(p)
    word = slice_of(p, p)
    while is_word_letter(code_before(text.start, word.start)) and p - word.start < 32:
        word.start = step_back(word.start)
    while word.end - word.start < 4 and digit_of(code_before(text.start, word.start)) >= 0:
        word.start = step_back(word.start)
    if word.start == p and p > text.start:
        word.start = step_back(p)
    return word


cdef bint continues_a_range(const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* p) noexcept nogil:
    """Whether a day or a month and then a dash or a "to" come first, as in 3-5 March 2021."""
    cdef Slice word = word_before(text, p)
    cdef int32_t value = 0
    if longest_phrase(&lexicons[locale.date_words], word.start, word.end, &value) != word.end or value != JOINS_RANGE:
        return False
    word = word_before(text, word.start)
    if 1 <= count_digits(word.start, word.end) <= 2:
        return code_before(text.start, word.start) != c':'
    return longest_phrase(&lexicons[locale.months], word.start, word.end, &value) == word.end


cdef bint next_date(
    const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* p, Reading* out
) noexcept nogil:
    """Find the next thing from `p` on that is or looks like a date."""
    while p < text.end:
        if read_date(lexicons, locale, text, p, out):
            out.is_valid &= not continues_a_range(lexicons, locale, text, p)
            return True
        if digit_of(code_at(p, text.end)) < 0:
            p = token_end(p, text.end)
        else:
            while digit_of(code_at(p, text.end)) >= 0:
                read_code_point(&p)
    return False
