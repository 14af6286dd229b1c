# Reads a duration in one of three forms: ISO 8601's PT1H30M, a stopwatch's 1:30:00, or "1 hour 30 minutes".
#
# Months and years have no fixed length, so they are not read. A `Passage` (passage.pyx) is the text with its locale.
# Here the locale's `type_words` gives the seconds in each unit, 0 for a word such as "half", and JOINS_UNITS for "and".
# `phrase_at` and `read_short_integer` return the end of what they read, or NULL. `has_prefix` ignores ASCII case.

cpdef enum:
    JOINS_UNITS = 2  # no unit has so many seconds


cdef double LONGEST_DURATION = 1e12  # seconds
cdef int LONGEST_ABBREVIATION = 3  # bytes, as in "hrs"


cdef inline bint starts_fraction(const Passage* passage, const uint8_t* p) noexcept nogil:
    return code_at(p, passage.end) in (c'.', c',') and is_digit_at(passage, p + 1)


cdef const uint8_t* find_iso_duration(const Passage* passage) noexcept nogil:
    """Return the position of the P that starts an ISO 8601 duration, or NULL.

    Near misses such as `pt5m` and `PT-5M` are found too, so that they are refused and not read as "5m".
    """
    cdef const uint8_t* p = passage.start
    cdef const uint8_t* quantity
    while p < passage.end:
        if p[0] == c'P' or (p[0] == c'p' and p == skip_spaces(passage.start, passage.end)):
            quantity = p + 1 + has_prefix(p, passage.end, "pt")
            quantity += code_at(quantity, passage.end) in (c'-', c'+')
            if is_digit_at(passage, quantity) or starts_fraction(passage, quantity):
                return p
        p = token_end(p, passage.end)
    return NULL


cdef double read_iso_duration(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the seconds in an ISO 8601 duration, or -1 if it is not valid. `p` is just after the P."""
    cdef double total = 0, quantity, unit, last_unit = INFINITY
    cdef bint in_time = False
    cdef int32_t whole, fraction
    while p < passage.end and not is_space(p[0]):
        if p[0] == c'T' and not in_time:
            in_time, p = True, p + 1
            continue
        whole = fraction = 0
        if not starts_fraction(passage, p):
            p = read_short_integer(passage, p, 9, &whole)
        if p != NULL and code_at(p, passage.end) in (c'.', c','):
            p = read_fraction(passage, p + 1, &fraction)
        if p == NULL or p == passage.end:
            return -1
        quantity = whole + fraction / 1e6
        if in_time:
            unit = 3600 if p[0] == c'H' else 60 if p[0] == c'M' else 1 if p[0] == c'S' else 0
        else:
            unit = 604_800 if p[0] == c'W' else 86_400 if p[0] == c'D' else 0
        if not in_time and p[0] in b"YM" and not quantity:  # zero years or months do no harm
            last_unit = min(last_unit, 1e9)  # longer than any other unit
        elif not 0 < unit < last_unit:
            return -1
        else:
            total, last_unit = total + quantity * unit, unit
        p += 1
    return total if last_unit != INFINITY and skip_spaces(p, passage.end) == passage.end else -1


cdef double read_stopwatch(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the seconds in the H:MM:SS at `p`, or -1. Two parts are refused: 1:30 may be hours or minutes."""
    cdef int32_t parts[4]  # hours, minutes, seconds, microseconds
    cdef int index
    if is_minus(code_before(passage.start, p)):
        return -1
    p = read_short_integer(passage, p, 4, &parts[0])
    parts[3] = 0
    for index in range(1, 3):
        if p == NULL or not has_prefix(p, passage.end, ":") or count_digits(p + 1, passage.end) != 2:
            return -1
        p = read_short_integer(passage, p + 1, 2, &parts[index])
    if has_prefix(p, passage.end, "."):
        p = read_fraction(passage, p + 1, &parts[3])
    if parts[1] > 59 or parts[2] > 59 or find_digits(passage, p) != passage.end:
        return -1
    return (parts[0] * 60 + parts[1]) * 60 + parts[2] + parts[3] / 1e6


cdef bint is_uncounted(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether a word at `p` adds time without digits, as "half" and the "hour" of "an hour and 5 minutes" do."""
    cdef int32_t unit, following
    cdef const uint8_t* after = phrase_at(passage, passage.locale.type_words, p, &unit)
    if after == NULL or unit == JOINS_UNITS:
        return False
    if unit == 0 or (unit == 3600 and after - p > LONGEST_ABBREVIATION):
        return True
    # "Same day: 2 hours" adds no time, but "a day and 2 hours" does.
    after = phrase_at(passage, passage.locale.type_words, skip_gap(passage, after), &following)
    return after != NULL and following == JOINS_UNITS


cdef bint may_join_parts(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return whether the word or sign at `p` may stand inside one duration, as "and" may. "Or" and a dash may not."""
    cdef int32_t word
    if p[0] in b",.&" or (p[0] != c'\n' and skip_gap(passage, p) != p):
        return True
    return phrase_at(passage, passage.locale.type_words, p, &word) != NULL and word == JOINS_UNITS


cdef double read_with_units(const Passage* passage) noexcept nogil:
    """Return the seconds in a text such as "1 hour 30 minutes", or -1.

    Every number needs a unit that is smaller than the unit before it, so a range or a sum is refused.
    """
    cdef const uint8_t* p = passage.start
    cdef double total = 0
    cdef int32_t unit, last_unit = INT32_MAX
    cdef bint has_ended = False  # a further number would be that of another duration
    cdef Digits digits
    cdef Reading quantity
    while p < passage.end:
        if not is_digit_at(passage, p):
            if is_fraction(code_at(p, passage.end)) or is_uncounted(passage, p):
                return -1
            has_ended |= last_unit != INT32_MAX and not may_join_parts(passage, p)
            p = token_end(p, passage.end)
            continue
        if has_ended or has_leading_mark(passage, p) or is_minus(code_before(passage.start, p)):
            return -1
        p = skip_gap(passage, read_digits(passage, p, &digits))
        p = phrase_at(passage, passage.locale.type_words, p + has_prefix(p, passage.end, "-"), &unit)
        if p == NULL or not digits.is_valid or unit == JOINS_UNITS or not 0 < unit < last_unit:
            return -1
        evaluate_digits(&digits, 0, False, &quantity)
        total, last_unit = total + quantity.number * unit, unit
    return total if last_unit != INT32_MAX else -1


cdef bint read_duration(const Passage* passage, Reading* out) noexcept nogil:
    """Return whether the passage is a duration, and store its microseconds in `out.integer`.

    Only ISO 8601's form can be negative.
    """
    cdef const uint8_t* iso = find_iso_duration(passage)
    cdef const uint8_t* digits = find_digits(passage, passage.start)
    cdef bint is_negative = False
    cdef double seconds
    if iso != NULL and iso < digits:
        seconds = read_iso_duration(passage, iso + 1)
        is_negative = is_minus(code_before(passage.start, iso))
        if is_negative and step_back(iso) != skip_spaces(passage.start, passage.end):  # it may be a hyphen
            return False
    else:
        seconds = read_stopwatch(passage, digits)
        if seconds < 0:
            seconds = read_with_units(passage)
    if not 0 <= seconds < LONGEST_DURATION:
        return False
    out.integer = <int64_t>floor(seconds * 1e6 + 0.5) * (-1 if is_negative else 1)
    return True
