# Converts between dates of the Gregorian calendar and counts of days since 1970-01-01.

cdef int64_t days_since_1970(int64_t year, int month, int day) noexcept nogil:
    """Return the number of days from 1970-01-01 to a date. An earlier date gives a negative number."""
    year -= month <= 2  # a year that starts in March has its leap day last
    # The months from March on have 153 days in every five. 719469 is what the rest of the sum gives for 1970-01-01.
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * ((month + 9) % 12) + 2) // 5 + day - 719469


cdef bint is_real_day(int64_t year, int month, int day) noexcept nogil:
    """Return whether the date exists. February 30 does not, for example."""
    return (year >= 1 and 1 <= month <= 12 and day >= 1
            and days_since_1970(year, month, day) < days_since_1970(year + month // 12, month % 12 + 1, 1))


cdef void civil_date(int64_t days, int* year, int* month, int* day) noexcept nogil:
    """Set `year`, `month` and `day` to the date that lies `days` after 1970-01-01."""
    # The year and the month are guessed high and then counted down. Year 1 began 719162 days before 1970, and 400 years
    # have 146097 days.
    year[0] = (days + 719162) * 400 // 146097 + 2
    while days_since_1970(year[0], 1, 1) > days:
        year[0] -= 1
    month[0] = min(12, (days - days_since_1970(year[0], 1, 1)) // 29 + 1)
    while days_since_1970(year[0], month[0], 1) > days:
        month[0] -= 1
    day[0] = days - days_since_1970(year[0], month[0], 1) + 1
