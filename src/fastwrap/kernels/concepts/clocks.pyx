# The time of day that stands beside a date, and its zone.

cpdef enum ClockWord:
    BEFORE_NOON, AFTER_NOON, UNCLEAR_PERIOD, HOUR_MARK, MINUTE_MARK

cpdef enum:  # the value of a zone's name is its minutes from UTC plus the bias
    OWN_ZONE = 0
    OTHER_ZONE = 1  # a word that speaks of a zone, and does not say its offset
    ZONE_BIAS = 2000

cdef int64_t DAY = 86_400_000_000LL


cdef struct Clock:
    int64_t microseconds
    bint has_offset
    int32_t offset  # seconds from UTC
    bint is_valid


cdef const uint8_t* read_small(const Passage* passage, const uint8_t* p, int most, int32_t* value) noexcept nogil:
    """Up to so many digits. NULL if there is none."""
    cdef int count = 0
    value[0] = 0
    while count < most and is_digit_at(passage, p):
        value[0], count = 10 * value[0] + digit_of(read_code_point(&p)), count + 1
    return p if count else NULL


cdef const uint8_t* read_fraction(const Passage* passage, const uint8_t* p, int32_t* microseconds) noexcept nogil:
    cdef int32_t scale = 100_000
    microseconds[0] = 0
    while is_digit_at(passage, p):
        microseconds[0], scale = microseconds[0] + scale * digit_of(read_code_point(&p)), scale // 10
    return p


cdef const uint8_t* read_offset(
    const Passage* passage, const uint8_t* start, bint is_sure, Clock* clock
) noexcept nogil:
    """Unless it `is_sure` to be one, a minus may start the end of a range, as in 09:00-11:00."""
    cdef const uint8_t* p = start
    cdef uint32_t sign = read_code_point(&p) if p < passage.end else 0
    if is_sure and sign == c'+':
        p = skip_gap(passage, p)
    cdef int digits = count_digits(p, passage.end)
    cdef int32_t hours, minutes = 0
    if sign not in (c'+', c'-', 0x2212) or digits not in (1, 2, 4) or not (is_sure or sign == c'+' or digits == 4):
        return start
    p = read_small(passage, p, 2, &hours)
    if digits == 4 or has_prefix(p, passage.end, ":") and count_digits(p + 1, passage.end) == 2:
        p = read_small(passage, p + (digits != 4), 2, &minutes)
    if has_prefix(p, passage.end, ":"):
        return start
    clock.is_valid &= hours <= 14 and minutes < 60
    clock.is_valid &= not (has_prefix(p, passage.end, ".") and is_digit_at(passage, p + 1))  # UTC+5.5 or +5.30
    clock.has_offset, clock.offset = True, (hours * 3600 + minutes * 60) * (1 if sign == c'+' else -1)
    return p


cdef bint speaks_of_zone(const Passage* passage, const uint8_t* after_clock, const Lexicon* zones) noexcept nogil:
    """Soon after a time."""
    cdef const uint8_t* p = after_clock
    cdef int32_t value
    while p < passage.end and p - after_clock < 40:
        if longest_phrase(zones, p, passage.end, &value) != NULL and value != OWN_ZONE:
            return True
        p = token_end(p, passage.end)
    return False


cdef const uint8_t* read_zone(
    const Passage* passage, const uint8_t* start, const Lexicon* zones, bint is_sure, Clock* clock
) noexcept nogil:
    cdef const uint8_t* p = skip_gap(passage, start)
    cdef const uint8_t* after = read_offset(passage, p, is_sure, clock)
    cdef int32_t value
    if after != p:
        return after
    p += has_prefix(p, passage.end, "(")
    after = longest_phrase(zones, p, passage.end, &value)
    if after != NULL and value != OTHER_ZONE:
        clock.has_offset, clock.offset = value != OWN_ZONE, 60 * (value - ZONE_BIAS)
        return read_offset(passage, skip_gap(passage, after), True, clock) if value == ZONE_BIAS else after
    after = p
    while after < passage.end and c'A' <= after[0] <= c'Z':
        after += 1
    if 2 <= after - p <= 5 and after[-1] == c'T' and not is_word_letter(code_at(after, passage.end)):
        clock.is_valid = False  # a zone that is not known
    clock.is_valid &= not speaks_of_zone(passage, p, zones)
    return start


cdef inline const uint8_t* clock_word(const Passage* passage, const uint8_t* p, int32_t* word) noexcept nogil:
    """Its end; or `p`, and -1 for the word."""
    cdef const uint8_t* after = phrase_at(passage, passage.locale.type_words, skip_gap(passage, p), word)
    if after == NULL:
        word[0] = -1
    return p if after == NULL else after


cdef void set_clock(Clock* clock, const int32_t* parts, int32_t period) noexcept nogil:
    """From hours, minutes, seconds and microseconds."""
    cdef int64_t hours = parts[0]
    if hours <= 12 and period in (BEFORE_NOON, AFTER_NOON):
        hours = hours % 12 + 12 * (period == AFTER_NOON)
    clock.is_valid &= hours < 24 and parts[1] < 60 and parts[2] < 60 and period != UNCLEAR_PERIOD
    clock.microseconds = ((hours * 60 + parts[1]) * 60 + parts[2]) * 1_000_000 + parts[3]


cdef inline bint may_lead_clock(const uint8_t* word, const uint8_t* word_end) noexcept nogil:
    """East Asian languages put PM before the time. The English "a" and the German "am" there mean something else."""
    return word_end - word > 2 or word_end - word == 2 and memcmp(word, b"am", 2) != 0


cdef const uint8_t* read_clock(
    const Passage* passage, const uint8_t* start, const Lexicon* zones, Clock* clock
) noexcept nogil:
    """14:30, 2:30:15 pm, 14.30 Uhr, 14h30 or 2 pm. NULL if none starts here."""
    cdef int32_t parts[4]
    cdef const uint8_t* p = read_small(passage, start, 2, &parts[0])
    cdef const uint8_t* after
    cdef uint32_t mark = code_at(p, passage.end)
    cdef int32_t count = 1, word, period = -1
    parts[1] = parts[2] = parts[3] = 0
    while count < 3 and mark in (c':', c'.') and code_at(p, passage.end) == mark and (
            count_digits(p + 1, passage.end) == 2):
        p, count = read_small(passage, p + 1, 2, &parts[count]), count + 1
    if count == 3 and code_at(p, passage.end) in (c'.', c',') and is_digit_at(passage, p + 1):
        p = read_fraction(passage, p + 1, &parts[3])
    after = clock_word(passage, p, &word)
    if is_digit_at(passage, p) or (word < 0 or word == MINUTE_MARK) and (count == 1 or mark != c':'):
        return NULL
    while word in (HOUR_MARK, MINUTE_MARK):
        p = skip_gap(passage, after)
        if count == 1 + (word == MINUTE_MARK) and 1 <= count_digits(p, passage.end) <= 2:
            p, count = read_small(passage, p, 2, &parts[count]), count + 1
        after = clock_word(passage, p, &word)
    p, period = after, word
    after = phrase_before(passage, passage.locale.type_words, skip_gap_back(passage, start), &word)
    if period < 0 and after != NULL and may_lead_clock(after, skip_gap_back(passage, start)):
        phrase_at(passage, passage.locale.type_words, after, &period)
    clock.is_valid, clock.has_offset = True, False
    set_clock(clock, parts, period)
    return read_zone(passage, p, zones, count == 3 or code_before(passage.start, start) == c'T', clock)


cdef bint find_only_clock(const Passage* whole, Slice date, const Lexicon* zones, Clock* clock) noexcept nogil:
    """It may lie inside the date, as C writes it."""
    cdef Passage passage = whole[0]
    cdef const uint8_t* p = passage.start
    cdef const uint8_t* after
    cdef int count = 0
    cdef int32_t _value
    cdef Clock found
    while p < passage.end:
        if not is_digit_at(&passage, p):
            read_code_point(&p)
            continue
        after = NULL
        passage.start = date.end if p >= date.end else p if p >= date.start else whole.start
        if not date.start <= p < date.end or has_prefix(skip_digits(&passage, p), passage.end, ":"):
            after = read_clock(&passage, p, zones, &found)
        if after != NULL:
            clock[0], count = found, count + 1 + continues_a_range(&passage, p)
        p = skip_digits(&passage, p) if after == NULL else after
    p = whole.start
    while p < date.start and count == 1 and not clock.has_offset:  # East Asian languages name the zone first
        count += p[0] >= 0x80 and longest_phrase(zones, p, whole.end, &_value) != NULL
        p = token_end(p, whole.end)
    return count == 1 and clock.is_valid
