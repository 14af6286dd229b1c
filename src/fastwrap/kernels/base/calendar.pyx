# Days of the Gregorian calendar.

cdef int64_t days_since_1970(int64_t year, int month, int day) noexcept nogil:
    year -= month <= 2  # a year that starts in March has its leap day last
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * ((month + 9) % 12) + 2) // 5 + day - 719469


cdef bint is_real_day(int64_t year, int month, int day) noexcept nogil:
    return (year >= 1 and 1 <= month <= 12 and day >= 1
            and days_since_1970(year, month, day) < days_since_1970(year + month // 12, month % 12 + 1, 1))


cdef void civil_date(int64_t days, int* year, int* month, int* day) noexcept nogil:
    year[0] = (days + 719162) * 400 // 146097 + 2
    while days_since_1970(year[0], 1, 1) > days:
        year[0] -= 1
    month[0] = min(12, (days - days_since_1970(year[0], 1, 1)) // 29 + 1)
    while days_since_1970(year[0], month[0], 1) > days:
        month[0] -= 1
    day[0] = days - days_since_1970(year[0], month[0], 1) + 1
