# Reads dates as a locale writes them, and ISO dates.
#
# A date is three parts, each a number or a month's name, with glue between them: punctuation, spaces, or words such as
# "of". A year must have four digits; a century is not guessed. The text comes as a `Passage` and the result goes into a
# `Reading` (both in passage.pyx). What looks like a date but is impossible, ambiguous or part of a range is still
# found, with `is_valid` false.

cdef struct DatePart:
    int32_t value
    int digits  # how many; 0 for the name of a month
    uint32_t mark  # the one `.`, `/` or `-` after it; WORDY if a word such as "of" follows; otherwise 0


cdef enum:
    WORDY = 1

cpdef enum DateWord:  # the values of a locale's date words
    JOINS_PARTS, JOINS_RANGE  # as "of" does, and as a dash does


cdef const uint8_t* read_date_part(const Passage* passage, const uint8_t* p, DatePart* part) noexcept nogil:
    """Read a number of up to four digits or a month's name into `part`, and return its end, or NULL."""
    part.value = part.digits = part.mark = 0
    while is_digit_at(passage, p) and not (part.digits and seam_at(passage, p) != NO_SEAM):
        if part.digits == 4:
            return NULL
        part.value = part.value * 10 + digit_of(read_code_point(&p))
        part.digits += 1
    if part.digits < 4 and is_digit_at(passage, p):  # markup divides the digits, and only a year is surely whole
        return NULL
    return p if part.digits else phrase_at(passage, passage.locale.months, p, &part.value)


cdef const uint8_t* skip_date_glue(const Passage* passage, const uint8_t* p, DatePart* part) noexcept nogil:
    """Step over what joins `part` to the next part, and note it in `part.mark`."""
    cdef const uint8_t* after
    cdef uint32_t code
    cdef int32_t value
    cdef int _turn
    for _turn in range(8):
        code = code_at(p, passage.end)
        if code in (c'.', c'/', c'-') and part.mark == 0:
            part.mark = code
        # U+060C is the Arabic comma.
        if code in (c'.', c'/', c'-', c',', c'\n', 0x60C) or is_any_space(code) or is_direction_mark(code):
            read_code_point(&p)
            continue
        after = phrase_at(passage, passage.locale.date_words, p, &value)
        if after == NULL or value == JOINS_RANGE or phrase_at(passage, passage.locale.months, p, &value) != NULL:
            break
        p, part.mark = after, WORDY
    return p


cdef const uint8_t* skip_time_of_day(const Passage* passage, const uint8_t* start) noexcept nogil:
    """Step over a time and its zone, if any. C and Java put them before the year: Jun 2 08:15:00 +0000 2022."""
    cdef const uint8_t* p = skip_digits(passage, start)
    cdef const uint8_t* word
    cdef int _turn
    if not 1 <= p - start <= 2 or code_at(p, passage.end) != c':':
        return start
    while code_at(p, passage.end) in (c':', c'.') and is_digit_at(passage, p + 1):
        p = skip_digits(passage, p + 1)
    for _turn in range(2):  # PM, and then the zone
        p = word = skip_gap(passage, p)
        while p - word < 5 and c'A' <= code_at(p, passage.end) <= c'Z':
            p += 1
        if code_at(p, passage.end) in (c'+', c'-') and is_digit_at(passage, p + 1):
            p = skip_digits(passage, p + 1)
            p = skip_digits(passage, p + 1) if code_at(p, passage.end) == c':' else p
    return skip_gap(passage, p)


cdef bint arrange_date(const Locale* locale, const DatePart* parts, Reading* out) noexcept nogil:
    """Decide which of three parts are the year, the month and the day, and store the date in `out`.

    Return False if the parts do not have the form of a date.
    """
    cdef bint year_first = parts[0].digits == 4, has_month_name = not (parts[0].digits and parts[1].digits)
    cdef DatePart year = parts[0 if year_first else 2]
    cdef bint month_first = year_first or not parts[0].digits or not has_month_name and (
        locale.date_order in (MONTH_FIRST, MONTH_FIRST_UNLESS_DOTTED)
        or locale.date_order == EITHER_ORDER and parts[1].value > 12)
    # The month and the day are the two parts that the year leaves.
    cdef const DatePart* month = &parts[year_first + (not month_first)]
    cdef const DatePart* day = &parts[year_first + month_first]
    if year.digits != 4 or not 1 <= day.digits <= 2 or month.digits > 2:
        return False
    if not has_month_name and (not parts[0].mark or parts[0].mark != parts[1].mark
                               or not year_first and (parts[0].mark == WORDY or locale.date_order == YEAR_FIRST)):
        return False
    out.is_valid = year.value >= 1 and 1 <= month.value <= 12 and day.value >= 1
    if not (year_first or has_month_name) and (
            locale.date_order == EITHER_ORDER
            or locale.date_order == MONTH_FIRST_UNLESS_DOTTED and parts[0].mark == c'.'):
        out.is_valid &= day.value > 12 or day.value == month.value  # otherwise the order is in doubt
    if locale.first_foreign_year <= year.value <= locale.last_foreign_year:
        year.value += locale.calendar_offset
        out.is_valid &= locale.calendar_offset != 0
    if out.is_valid:
        out.number = out.integer = days_since_1970(year.value, month.value, day.value)
        out.is_valid = is_real_day(year.value, month.value, day.value)
    return True


cdef bint starts_a_range(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether a dash and another day come next, as in 2021 March 3-5."""
    cdef int32_t value = JOINS_PARTS
    p = phrase_at(passage, passage.locale.date_words, p, &value)
    if p == NULL or value != JOINS_RANGE or not 1 <= count_digits(p, passage.end) <= 2:
        return False
    return code_at(skip_digits(passage, p), passage.end) not in (c':', c'-')


cdef bint is_of_the_hijra(const Passage* passage, const uint8_t* date_end) noexcept nogil:
    """Return whether "AH" follows a date, which puts it in the Islamic calendar."""
    cdef const uint8_t* era = skip_gap(passage, date_end)
    return has_prefix(era, passage.end, "ah") and era[0] == c'A' and token_end(era, passage.end) == era + 2


cdef bint read_date(const Passage* passage, const uint8_t* start, Reading* out) noexcept nogil:
    """Return whether something with the form of a date begins at `start`, and read it into `out`."""
    cdef DatePart parts[3]
    cdef const uint8_t* p = start
    cdef const uint8_t* after
    cdef int32_t index, word_kind = JOINS_PARTS
    for index in range(3):
        p = read_date_part(passage, p, &parts[index])
        if p == NULL:
            return False
        if index < 2:
            p = skip_date_glue(passage, p, &parts[index])
        if index == 1 and not (parts[0].digits and parts[1].digits) and parts[0].digits != 4:
            p = skip_time_of_day(passage, p)
    if not arrange_date(passage.locale, parts, out):
        return False
    after = phrase_at(passage, passage.locale.date_words, p, &word_kind)
    out.text = slice_of(start, p if after == NULL or word_kind == JOINS_RANGE else after)
    out.is_valid &= not is_of_the_hijra(passage, out.text.end)
    out.is_valid &= parts[2].digits == 4 or not starts_a_range(passage, out.text.end)
    return True


cdef Slice word_before(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the run of letters, the run of digits or the one sign that comes before `p`, ignoring spaces and dots."""
    cdef Slice word
    while is_any_space(code_before(passage.start, p)) or code_before(passage.start, p) == c'.':
        p = step_back(p)
    word = slice_of(p, p)
    while is_word_letter(code_before(passage.start, word.start)) and p - word.start < 32:
        word.start = step_back(word.start)
    while word.end - word.start < 4 and digit_of(code_before(passage.start, word.start)) >= 0:
        word.start = step_back(word.start)
    if word.start == p and p > passage.start:
        word.start = step_back(p)
    return word


cdef bint continues_a_range(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether another day or month comes before `p`, as in 3-5 March 2021 or 3, 4 March 2021."""
    cdef Slice joiner = word_before(passage, p), word
    cdef bint is_list = code_at(joiner.start, joiner.end) in (c',', c'/')
    cdef int32_t value = JOINS_PARTS
    if joiner.start == joiner.end:
        return False
    has_phrase(&passage.lexicons[passage.locale.date_words], joiner, &value)
    if value != JOINS_RANGE and not is_list:
        return False
    word = word_before(passage, joiner.start)
    if 1 <= count_digits(word.start, word.end) <= 2:
        return code_before(passage.start, word.start) != c':'
    if word.start == word.end or not has_phrase(&passage.lexicons[passage.locale.months], word, &value):
        return False
    # Before a comma the word may be a weekday, as "mar" is in Spanish; a month would have its day before it.
    word = word_before(passage, word.start)
    return not is_list or 1 <= count_digits(word.start, word.end) <= 2


cdef bint next_date(const Passage* passage, const uint8_t* p, Reading* out) noexcept nogil:
    """Read the next thing from `p` on that is or looks like a date into `out`. Return False if there is none."""
    while p < passage.end:
        if read_date(passage, p, out):
            out.is_valid &= not continues_a_range(passage, p)
            return True
        p = skip_digits(passage, p) if is_digit_at(passage, p) else token_end(p, passage.end)
    return False


cdef bint read_only_date(const Passage* passage, Reading* out) noexcept nogil:
    """Return whether the passage has exactly one date and that date is valid, and store it in `out`."""
    cdef Reading other
    return next_date(passage, passage.start, out) and out.is_valid and not next_date(passage, out.text.end, &other)
