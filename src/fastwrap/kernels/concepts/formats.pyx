# Reads dates, times and durations by a format with the directives of strptime, such as "%d.%m.%Y %H:%M".
#
# The text comes as a `Passage` and the date goes into a `Reading` (both in passage.pyx); the time goes into a `Clock`
# (clocks.pyx). `zones` lists the names of time zones, and is NULL if only a date is wanted.

cdef struct Formatted:  # what the directives have read so far
    int32_t year, month, day, day_of_year, period  # `period` is a ClockWord such as AFTER_NOON, or -1
    int32_t time[4]  # hours, minutes, seconds, microseconds
    int64_t seconds  # since 1970, or -1
    int time_digits  # the most digits that the next %H, %M or %S takes


cdef inline int place_in_time(uint8_t letter) noexcept nogil:
    """Return the index in `Formatted.time` of the directive %H, %I, %M or %S."""
    return 1 if letter == c'M' else 2 if letter == c'S' else 0


cdef const uint8_t* read_directive(
    const Passage* passage, const uint8_t* p, uint8_t letter, const Lexicon* zones, Formatted* found, Clock* clock
) noexcept nogil:
    """Read what the directive %`letter` stands for into `found` or `clock`. Return its end, or NULL if it is absent."""
    cdef const uint8_t* after = p
    if letter in b"Yy":
        after = read_short_integer(passage, p, 4 if letter == c'Y' else 2, &found.year)
        found.year += 0 if letter == c'Y' else 2000 if found.year < 69 else 1900  # as strptime does
        return after if count_digits(p, passage.end) >= (4 if letter == c'Y' else 2) else NULL
    if letter in b"md":
        return read_short_integer(passage, p, 2, &found.month if letter == c'm' else &found.day)
    if letter in b"HIMS":
        after = read_short_integer(passage, p, found.time_digits, &found.time[place_in_time(letter)])
        found.time_digits = 2
        return after
    if letter == c'j':
        return read_short_integer(passage, p, 3, &found.day_of_year)
    if letter in b"bB":
        return phrase_at(passage, passage.locale.months, p, &found.month)
    if letter in b"aA":  # any word passes for the weekday
        return token_end(p, passage.end) if is_unicode_letter(code_at(p, passage.end)) else NULL
    if letter == c'f':
        after = read_fraction(passage, p, &found.time[3])
    elif letter == c's' and skip_digits(passage, p) - p <= 11:
        found.seconds = 0
        while is_digit_at(passage, after):
            found.seconds = 10 * found.seconds + digit_of(read_code_point(&after))
    elif letter == c'%':
        after += has_prefix(p, passage.end, "%")
    elif letter in b"pz" and zones == NULL:  # a date has no use for them
        while after < passage.end and not is_space(after[0]):
            after += 1
    elif letter == c'p':
        after = clock_word(passage, p, &found.period)
    elif letter == c'z':
        after = read_zone(passage, p, zones, True, clock)
    return after if after != p else NULL


cdef const uint8_t* read_directives(
    const Passage* passage, const uint8_t* p, Slice pattern, const Lexicon* zones, Formatted* found, Clock* clock
) noexcept nogil:
    """Match the whole format at `p`, and fill `found` and `clock`. Return the end of the match, or NULL."""
    cdef const uint8_t* gap
    while pattern.start < pattern.end and p != NULL:
        if pattern.start[0] == c'%':
            pattern.start += 1
            p = read_directive(passage, p, pattern.start[0], zones, found, clock)
        elif pattern.start[0] == c' ':
            gap = p
            while is_unicode_space(code_at(p, passage.end)):
                read_code_point(&p)
            p = p if p != gap else NULL
        else:
            p = p + 1 if p < passage.end and lowered(p[0]) == lowered(pattern.start[0]) else NULL
        pattern.start += 1
    if p == NULL or is_digit_at(passage, p) and digit_of(code_before(passage.start, p)) >= 0:
        return NULL
    return p


cdef const uint8_t* match_format(
    const Passage* passage, const uint8_t* p, Slice pattern, const Lexicon* zones, Reading* out, Clock* clock
) noexcept nogil:
    """Match the format of a date at `p`, and fill `out` and `clock`. Return the end of the match, or NULL."""
    cdef Formatted found
    memset(&found, 0, sizeof(Formatted))
    found.period = found.seconds = -1
    found.time_digits, clock.is_valid, clock.has_offset = 2, True, False
    p = read_directives(passage, p, pattern, zones, &found, clock)
    if p == NULL:
        return NULL
    if found.seconds >= 0:
        out.integer = found.seconds // 86_400  # seconds in a day
        clock.microseconds = found.seconds % 86_400 * 1_000_000 + found.time[3]
        clock.has_offset, clock.offset = True, 0
        return p
    if zones != NULL and found.period < 0:  # what the format does not expect must not be passed over
        p = clock_word(passage, p, &found.period)
    if zones != NULL and not clock.has_offset:
        p = read_zone(passage, p, zones, False, clock)
    set_clock(clock, found.time, found.period)
    if found.day_of_year:
        out.integer = days_since_1970(found.year, 1, found.day_of_year)
        clock.is_valid &= found.year > 0 and out.integer < days_since_1970(found.year + 1, 1, 1)
    else:
        out.integer = days_since_1970(found.year, found.month, found.day)
        clock.is_valid &= is_real_day(found.year, found.month, found.day)
    return p


cdef bint read_formatted(
    const Passage* passage, Slice pattern, const Lexicon* zones, Reading* out, Clock* clock
) noexcept nogil:
    """Return whether the format matches at exactly one place and gives a valid value. Fill `out` and `clock`."""
    cdef const uint8_t* p = passage.start
    cdef const uint8_t* after
    cdef int count = 0
    cdef Reading reading = out[0]
    cdef Clock found
    while p < passage.end:
        after = match_format(passage, p, pattern, zones, &reading, &found)
        if after != NULL:
            out[0], clock[0], count = reading, found, count + 1
        p = after if after != NULL and after > p else (
            skip_digits(passage, p) if is_digit_at(passage, p) else token_end(p, passage.end))
    return count == 1 and clock.is_valid


cdef bint read_formatted_duration(const Passage* passage, Slice pattern, Reading* out) noexcept nogil:
    """Return whether a format such as "%M:%S" takes in all of the text's digits, and store the microseconds in `out`.

    The first unit may count past the next larger one, as in 125:30. The format has the larger units first.
    """
    cdef const uint8_t* first_digit = find_digits(passage, passage.start)
    cdef const uint8_t* p = passage.start
    cdef const uint8_t* after = NULL
    cdef int first_unit = place_in_time(find_byte(pattern.start, pattern.end, c'%')[1]), unit
    cdef Formatted found
    cdef Clock _clock
    if first_digit == passage.end or is_minus(code_before(passage.start, first_digit)):
        return False
    while after == NULL and p <= first_digit:
        memset(&found, 0, sizeof(Formatted))
        found.time_digits = 6
        after = read_directives(passage, p, pattern, NULL, &found, &_clock)
        p = max(p + 1, min(token_end(p, passage.end), first_digit))
    if after == NULL or find_digits(passage, after) != passage.end:
        return False
    for unit in range(first_unit + 1, 3):
        if found.time[unit] > 59:
            return False
    out.integer = ((found.time[0] * 60LL + found.time[1]) * 60 + found.time[2]) * 1_000_000 + found.time[3]
    return True
