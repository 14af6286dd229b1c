# Dates as a locale writes them, and ISO dates. A year has four digits; a century is not guessed.

cdef struct DatePart:
    int32_t value
    int digits  # 0 for the name of a month
    uint32_t mark  # the one `.`, `/` or `-` after it; WORDY if a word such as "of" follows; otherwise 0


cdef enum:
    WORDY = 1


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
    cdef int32_t _value
    cdef int _turn
    for _turn in range(6):
        code = code_at(p, end)
        if code in (c'.', c'/', c'-') and part.mark == 0:
            part.mark = code
        if code in (c'.', c'/', c'-', c',', c'\n', 0x200E, 0x200F) or is_any_space(code):
            read_code_point(&p)
            continue
        after = longest_phrase(&lexicons[locale.date_words], p, end, &_value)
        if after == NULL or longest_phrase(&lexicons[locale.months], p, end, &_value) != NULL:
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
    out.text = slice_of(start, p if after == NULL else after)
    return True


cdef bint continues_a_range(Slice text, const uint8_t* p) noexcept nogil:
    """Whether a day and a dash come first, as in 3-5 March 2021."""
    cdef int dashes = 0, digits = 0
    cdef uint32_t code
    while p > text.start and digits < 3:
        p = step_back(p)
        code = code_at(p, text.end)
        if digit_of(code) >= 0:
            digits += 1
        elif digits:
            return dashes == 1 and code != c':'
        elif code == c'-' or code == 0x2013:
            dashes += 1
        elif code != c'.' and not is_any_space(code):
            return False
    return dashes == 1 and 1 <= digits <= 2


cdef bint next_date(
    const Lexicon* lexicons, const Locale* locale, Slice text, const uint8_t* p, Reading* out
) noexcept nogil:
    """Find the next thing from `p` on that is or looks like a date."""
    while p < text.end:
        if read_date(lexicons, locale, text, p, out):
            out.is_valid &= not continues_a_range(text, p)
            return True
        if digit_of(code_at(p, text.end)) < 0:
            p = token_end(p, text.end)
        else:
            while digit_of(code_at(p, text.end)) >= 0:
                read_code_point(&p)
    return False
