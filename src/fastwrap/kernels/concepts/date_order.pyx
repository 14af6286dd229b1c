# Finds out whether a page puts the day or the month first in its dates.
#
# A date such as 25/03/2024 allows only one order, and so shows how to read 02/03/2024 on the same page. A date's mark
# is the `/`, `.` or `-` between its numbers. Each mark is judged separately.

cdef enum:  # flags; dates with each of the three marks have their own pair
    SHOWS_DAY_FIRST = 1
    SHOWS_MONTH_FIRST = 2
    HINTS_DAY_FIRST = 1 << 6  # some date starts with a number over 12, whatever its mark and its year


cdef struct NumericDate:
    const uint8_t* end
    uint8_t mark  # between its parts; 0 if there is no date
    int orders  # the flag of the one order that its numbers allow, or 0
    bint has_short_year


cdef inline int shift_for_mark(uint8_t mark) noexcept nogil:
    """Return how many bits to the left the SHOWS flags of dates with this mark lie."""
    return 0 if mark == c'/' else 2 if mark == c'.' else 4


cdef NumericDate next_numeric_date(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the next date from `p` on: three numbers that are joined by one mark and end in a year."""
    cdef int32_t values[3]
    cdef int sizes[3]  # in digits
    cdef int count, orders
    cdef uint8_t mark
    cdef bint has_one_mark
    while True:
        while p < end and not is_digit(p[0]):
            p += 1
        if p == end:
            return NumericDate(end, 0, 0, False)
        count, mark, has_one_mark = 0, 0, True
        while count < 3:
            values[count] = sizes[count] = 0
            while p < end and is_digit(p[0]):
                values[count], sizes[count], p = values[count] % 1000 * 10 + p[0] - c'0', sizes[count] + 1, p + 1
            count += 1
            if count == 3 or end - p < 2 or p[0] not in b"/.-" or not is_digit(p[1]):
                break
            has_one_mark, mark, p = has_one_mark and mark in (0, p[0]), p[0], p + 1
        if count < 3 or not has_one_mark or sizes[0] > 2 or sizes[1] > 2 or sizes[2] != 4 and (
                sizes[2] != 2 or mark != c'/'):
            continue
        if end - p >= 2 and p[0] == mark and is_digit(p[1]):  # a version or a serial number
            continue
        if 1 <= min(values[0], values[1]) <= 12 and max(values[0], values[1]) <= 31 and (
                1000 <= values[2] < 3000 or sizes[2] == 2):
            orders = SHOWS_DAY_FIRST if values[0] > 12 else SHOWS_MONTH_FIRST if values[1] > 12 else 0
            return NumericDate(p, mark, orders, sizes[2] == 2)


cdef const uint8_t* after_markup(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step to the end of the tag or the comment at `p`. A script or a style is skipped with its content."""
    cdef const char* closing = NULL
    if has_prefix(p, end, "<script"):
        closing = "</script"
    elif has_prefix(p, end, "<style"):
        closing = "</style"
    elif has_prefix(p, end, "<!--"):
        p = find_text(p, end, slice_of_word("-->"))
        return end if p == NULL else p
    while closing != NULL and p < end and not has_prefix(p, end, closing):
        p = find_pair(p + 1, end, c'<', c'/')
    return find_byte(p, end, c'>')


cdef int32_t date_orders_in(Slice source) noexcept nogil:
    """Return the flags of all dates between the tags of a page.

    The source is searched, and not the tree, because the scanner stops as soon as the wrapper's fields are settled.
    """
    cdef const uint8_t* p = source.start
    cdef const uint8_t* tag
    cdef int32_t orders = 0
    cdef NumericDate date
    while p < source.end:
        tag = find_byte(p, source.end, c'<')
        while tag - p >= 8:  # the length of 1/2/2024
            date = next_numeric_date(p, tag)
            if not date.has_short_year:  # 25/03/24 may also start with its year
                orders |= date.orders << shift_for_mark(date.mark)
            if date.orders == SHOWS_DAY_FIRST:
                orders |= HINTS_DAY_FIRST
            p = date.end
        p = after_markup(tag, source.end) if tag < source.end else tag
    return orders
