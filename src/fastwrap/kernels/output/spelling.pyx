# Formats numbers, booleans, dates, times and durations as text, for the JSON, CSV and XML writers.
#
# It also declares `OutputKey`, which says how those writers name one key of the schema. A `Cell` is one value
# (tape.pxd).

cpdef enum XmlRole:
    XML_ELEMENT, XML_TEXT, XML_ATTRIBUTE
    XML_FLAG  # an attribute that is written only if it is true


cdef struct OutputKey:
    Slice name  # as the format writes it; for JSON and CSV, in quotes and with a colon
    XmlRole role
    bint many  # the key holds a list


cdef int append_integer(Bytes* out, int64_t integer) except -1 nogil:
    if integer < 0:
        append_byte(out, c'-')
    return append_digits(out, 0 - <uint64_t>integer if integer < 0 else <uint64_t>integer, 1)


cdef int append_number(Bytes* out, double number) except -1 nogil:
    """Append a double with the fewest digits that read back as the same value. A whole number gets ".0"."""
    cdef char formatted[48]
    cdef int64_t cents = <int64_t>(number * 100 + 0.5) if 0 < number < 1e12 else 0
    cdef int size = 0, digits, index
    cdef bint is_whole = True
    if cents and cents / 100.0 == number:  # a shortcut for prices, which avoids snprintf
        append_digits(out, cents // 100, 1)
        append_byte(out, c'.')
        return append_digits(out, cents % 100, 2) if cents % 10 else append_digits(out, cents // 10 % 10, 1)
    for digits in range(15, 18):
        size = snprintf(formatted, sizeof(formatted), "%.*g", digits, number)
        if strtod(formatted, NULL) == number:
            break
    for index in range(size):
        is_whole &= is_digit(formatted[index]) or formatted[index] == c'-'
        if formatted[index] == c',':  # the program may have set a C locale
            formatted[index] = c'.'
    append_bytes(out, formatted, size)
    return append_text(out, ".0") if is_whole else 0


cdef inline int append_part(Bytes* out, uint8_t separator, int64_t number, int digits) except -1 nogil:
    append_byte(out, separator)
    return append_digits(out, number, digits)


cdef int append_day(Bytes* out, int64_t days) except -1 nogil:
    """Append a count of days since 1970 as a date such as 2020-01-02."""
    cdef int year, month, day
    civil_date(days, &year, &month, &day)
    append_digits(out, year, 4)
    append_part(out, c'-', month, 2)
    return append_part(out, c'-', day, 2)


cdef int append_time(Bytes* out, int64_t microseconds) except -1 nogil:
    """Append microseconds since 1970 as a time such as 2020-01-02T03:04:05."""
    cdef int64_t microseconds_per_day = 86_400_000_000LL
    cdef int64_t time_of_day = (microseconds % microseconds_per_day + microseconds_per_day) % microseconds_per_day
    cdef int64_t seconds = time_of_day // 1_000_000
    append_day(out, (microseconds - time_of_day) // microseconds_per_day)
    append_part(out, c'T', seconds // 3600, 2)
    append_part(out, c':', seconds // 60 % 60, 2)
    append_part(out, c':', seconds % 60, 2)
    if time_of_day % 1_000_000:
        append_part(out, c'.', time_of_day % 1_000_000, 6)
    return 0


cdef int append_decimal(Bytes* out, int64_t millionths) except -1 nogil:
    """Append a decimal with two places, as money has, or with more if it needs them."""
    cdef int64_t size = -millionths if millionths < 0 else millionths, fraction = size % MILLION
    cdef int places = 6
    while places > 2 and not fraction % 10:
        fraction, places = fraction // 10, places - 1
    if millionths < 0:
        append_byte(out, c'-')
    append_digits(out, size // MILLION, 1)
    return append_part(out, c'.', fraction, places)


cdef int append_duration(Bytes* out, int64_t microseconds) except -1 nogil:
    """Append a duration as ISO 8601 has it, in hours, minutes and seconds: PT1H30M."""
    cdef int64_t size = -microseconds if microseconds < 0 else microseconds, rest = size % 60_000_000
    append_text(out, "-PT" if microseconds < 0 else "PT")
    if size >= 3_600_000_000LL:
        append_digits(out, size // 3_600_000_000LL, 1)
        append_byte(out, c'H')
    if size // 60_000_000 % 60:
        append_digits(out, size // 60_000_000 % 60, 1)
        append_byte(out, c'M')
    if rest or not size:
        append_digits(out, rest // 1_000_000, 1)
        if rest % 1_000_000:
            append_part(out, c'.', rest % 1_000_000, 6)
        append_byte(out, c'S')
    return 0


cdef int append_typed(Bytes* out, const Cell* cell) except -1 nogil:
    """Append the value of a cell that is no text, null or container."""
    if cell.kind == INTEGER_CELL:
        return append_integer(out, cell_integer(cell))
    if cell.kind == NUMBER_CELL:
        return append_number(out, cell_number(cell))
    if cell.kind == BOOLEAN_CELL:
        return append_text(out, "true" if cell_integer(cell) else "false")
    if cell.kind == DATE_CELL:
        return append_day(out, cell_integer(cell))
    if cell.kind == TIME_CELL:
        append_time(out, cell_integer(cell))
        return append_byte(out, c'Z')
    if cell.kind == LOCAL_TIME_CELL:
        return append_time(out, cell_integer(cell))
    if cell.kind == DECIMAL_CELL:
        return append_decimal(out, cell_integer(cell))
    if cell.kind == DURATION_CELL:
        return append_duration(out, cell_integer(cell))
    return unknown_kind("cell", cell.kind)
