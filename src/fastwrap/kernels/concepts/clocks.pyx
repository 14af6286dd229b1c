# Reads the time of day that stands beside a date, and its time zone, as in "2:30 pm EST".
#
# A `Passage` (passage.pyx) is the text with its locale. Here the locale's `type_words` lists words such as "pm" and
# "Uhr", each with a ClockWord, and `zones` lists the names of time zones. A period is a part of the day, such as AM or
# PM. Functions that read take a position and return the position after what they have read.

cpdef enum ClockWord:  # "am", "pm", a word such as "at night", the h of 14h30, and 分
    BEFORE_NOON, AFTER_NOON, UNCLEAR_PERIOD, HOUR_MARK, MINUTE_MARK

cpdef enum:  # the values in `zones`; a name with a known offset has its minutes from UTC plus ZONE_BIAS
    OWN_ZONE = 0  # a name such as ET, for the zone that the wrapper states
    OTHER_ZONE = 1  # a word that speaks of a zone, and does not say its offset
    ZONE_BIAS = 2000

cdef int64_t DAY = 86_400_000_000LL  # microseconds


cdef struct Clock:
    int64_t microseconds  # since midnight
    bint has_offset
    int32_t offset  # seconds from UTC
    bint is_valid


cdef const uint8_t* read_short_integer(
    const Passage* passage, const uint8_t* p, int most, int32_t* value
) noexcept nogil:
    """Read up to `most` digits into `value`, and return their end, or NULL if there is no digit."""
    cdef int count = 0
    value[0] = 0
    while count < most and is_digit_at(passage, p):
        value[0], count = 10 * value[0] + digit_of(read_code_point(&p)), count + 1
    return p if count else NULL


cdef const uint8_t* read_fraction(const Passage* passage, const uint8_t* p, int32_t* microseconds) noexcept nogil:
    """Read the digits after a decimal mark as millionths, and return their end."""
    cdef int32_t scale = 100_000
    microseconds[0] = 0
    while is_digit_at(passage, p):
        microseconds[0], scale = microseconds[0] + scale * digit_of(read_code_point(&p)), scale // 10
    return p


cdef const uint8_t* read_offset(
    const Passage* passage, const uint8_t* start, bint is_sure, Clock* clock
) noexcept nogil:
    """Read an offset from UTC such as +02:00 into `clock`, and return its end, or `start` if there is none.

    Unless the caller `is_sure` that an offset may stand here, a minus needs four digits in a row. It could otherwise
    start the end of a range, as in 09:00-11:00.
    """
    cdef const uint8_t* p = start
    cdef uint32_t sign = read_code_point(&p) if p < passage.end else 0
    if is_sure and sign == c'+':
        p = skip_gap(passage, p)
    cdef int digits = count_digits(p, passage.end)
    cdef int32_t hours, minutes = 0
    # U+2212 is the minus sign.
    if sign not in (c'+', c'-', 0x2212) or digits not in (1, 2, 4) or not (is_sure or sign == c'+' or digits == 4):
        return start
    p = read_short_integer(passage, p, 2, &hours)
    if digits == 4 or has_prefix(p, passage.end, ":") and count_digits(p + 1, passage.end) == 2:
        p = read_short_integer(passage, p + (digits != 4), 2, &minutes)
    if has_prefix(p, passage.end, ":"):
        return start
    clock.is_valid &= hours <= 14 and minutes < 60  # no zone is further from UTC
    clock.is_valid &= not (has_prefix(p, passage.end, ".") and is_digit_at(passage, p + 1))  # UTC+5.5 or +5.30
    clock.has_offset, clock.offset = True, (hours * 3600 + minutes * 60) * (1 if sign == c'+' else -1)
    return p


cdef bint mentions_zone(const Passage* passage, const uint8_t* after_clock, const Lexicon* zones) noexcept nogil:
    """Return whether a zone other than OWN_ZONE is named within 40 bytes after a time."""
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
    """Read the offset or the zone's name at `start` into `clock`, and return its end, or `start` if there is none.

    A zone whose offset is not known makes the clock invalid.
    """
    cdef const uint8_t* p = skip_gap(passage, start)
    cdef const uint8_t* after = read_offset(passage, p, is_sure, clock)
    cdef int32_t value
    if after != p:
        return after
    p += has_prefix(p, passage.end, "(")
    after = longest_phrase(zones, p, passage.end, &value)
    if after != NULL and value != OTHER_ZONE:
        clock.has_offset, clock.offset = value != OWN_ZONE, 60 * (value - ZONE_BIAS)
        # An offset may follow the name of UTC, as in GMT+2.
        return read_offset(passage, skip_gap(passage, after), True, clock) if value == ZONE_BIAS else after
    after = p
    while after < passage.end and c'A' <= after[0] <= c'Z':
        after += 1
    if 2 <= after - p <= 5 and after[-1] == c'T' and not is_word_letter(code_at(after, passage.end)):
        clock.is_valid = False  # an unknown abbreviation, such as IST
    clock.is_valid &= not mentions_zone(passage, p, zones)
    return start


cdef inline const uint8_t* clock_word(const Passage* passage, const uint8_t* p, int32_t* word) noexcept nogil:
    """Store the ClockWord that follows `p` in `word` and return its end. If none follows, store -1 and return `p`."""
    cdef const uint8_t* after = phrase_at(passage, passage.locale.type_words, skip_gap(passage, p), word)
    if after == NULL:
        word[0] = -1
    return p if after == NULL else after


cdef void set_clock(Clock* clock, const int32_t* parts, int32_t period) noexcept nogil:
    """Set the clock from `parts`: hours, minutes, seconds and microseconds. `period` is a ClockWord or -1."""
    cdef int64_t hours = parts[0]
    if hours <= 12 and period in (BEFORE_NOON, AFTER_NOON):
        hours = hours % 12 + 12 * (period == AFTER_NOON)
    clock.is_valid &= hours < 24 and parts[1] < 60 and parts[2] < 60 and period != UNCLEAR_PERIOD
    clock.microseconds = ((hours * 60 + parts[1]) * 60 + parts[2]) * 1_000_000 + parts[3]


cdef inline bint may_lead_clock(const uint8_t* word, const uint8_t* word_end) noexcept nogil:
    """Return whether a clock word before a time can be its period, as in East Asian languages.

    The English "a" and the German "am" mean something else there.
    """
    return word_end - word > 2 or word_end - word == 2 and memcmp(word, b"am", 2) != 0


cdef const uint8_t* read_clock(
    const Passage* passage, const uint8_t* start, const Lexicon* zones, Clock* clock
) noexcept nogil:
    """Read a time such as 14:30, 2:30:15 pm, 14.30 Uhr, 14h30 or 2 pm, and its zone. Return the end, or NULL."""
    cdef int32_t parts[4]  # hours, minutes, seconds, microseconds
    cdef const uint8_t* p = read_short_integer(passage, start, 2, &parts[0])
    cdef const uint8_t* after
    cdef uint32_t mark = code_at(p, passage.end)
    cdef int32_t count = 1, word, period = -1
    parts[1] = parts[2] = parts[3] = 0
    while count < 3 and mark in (c':', c'.') and code_at(p, passage.end) == mark and (
            count_digits(p + 1, passage.end) == 2):
        p, count = read_short_integer(passage, p + 1, 2, &parts[count]), count + 1
    if count == 3 and code_at(p, passage.end) in (c'.', c',') and is_digit_at(passage, p + 1):
        p = read_fraction(passage, p + 1, &parts[3])
    after = clock_word(passage, p, &word)
    if is_digit_at(passage, p) or (word < 0 or word == MINUTE_MARK) and (count == 1 or mark != c':'):
        return NULL
    while word in (HOUR_MARK, MINUTE_MARK):
        p = skip_gap(passage, after)
        if count == 1 + (word == MINUTE_MARK) and 1 <= count_digits(p, passage.end) <= 2:
            p, count = read_short_integer(passage, p, 2, &parts[count]), count + 1
        after = clock_word(passage, p, &word)
    p, period = after, word
    after = phrase_before(passage, passage.locale.type_words, skip_gap_back(passage, start), &word)
    if period < 0 and after != NULL and may_lead_clock(after, skip_gap_back(passage, start)):
        phrase_at(passage, passage.locale.type_words, after, &period)
    clock.is_valid, clock.has_offset = True, False
    set_clock(clock, parts, period)
    return read_zone(passage, p, zones, count == 3 or code_before(passage.start, start) == c'T', clock)


cdef bint find_only_clock(const Passage* whole, Slice date, const Lexicon* zones, Clock* clock) noexcept nogil:
    """Return whether the passage has exactly one time and that time is valid, and store it in `clock`.

    The time may lie inside the `date`, as in Jun 2 08:15:00 2022.
    """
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
            clock[0] = found
            count += 1 + continues_a_range(&passage, p)  # the end of a range counts as two times
        p = skip_digits(&passage, p) if after == NULL else after
    p = whole.start
    while p < date.start and count == 1 and not clock.has_offset:  # East Asian languages name the zone first
        count += p[0] >= 0x80 and longest_phrase(zones, p, whole.end, &_value) != NULL
        p = token_end(p, whole.end)
    return count == 1 and clock.is_valid
