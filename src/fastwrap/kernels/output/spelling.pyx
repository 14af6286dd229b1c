# What the text formats share: the names of keys, and how a value that is no text is spelled.

cpdef enum XmlRole:
    XML_ELEMENT, XML_TEXT, XML_ATTRIBUTE
    XML_FLAG  # an attribute that is written only if it is true


cdef struct OutputKey:
    Slice name  # as the format writes it; for JSON and CSV, in quotes and with a colon
    XmlRole role
    bint many


cdef int append_integer(Bytes* out, int64_t integer) except -1 nogil:
    if integer < 0:
        append_byte(out, c'-')
    return append_digits(out, 0 - <uint64_t>integer if integer < 0 else <uint64_t>integer, 1)


cdef int append_number(Bytes* out, double number) except -1 nogil:
    """With the fewest digits that give it back, and never like an integer."""
    cdef char spelled[48]
    cdef int64_t cents = <int64_t>(number * 100 + 0.5) if 0 < number < 1e12 else 0
    cdef int size = 0, digits, index
    cdef bint is_whole = True
    if cents and cents / 100.0 == number:
        append_digits(out, cents // 100, 1)
        append_byte(out, c'.')
        return append_digits(out, cents % 100, 2) if cents % 10 else append_digits(out, cents // 10 % 10, 1)
    for digits in range(15, 18):
        size = snprintf(spelled, sizeof(spelled), "%.*g", digits, number)
        if strtod(spelled, NULL) == number:
            break
    for index in range(size):
        is_whole &= is_digit(spelled[index]) or spelled[index] == c'-'
        if spelled[index] == c',':  # the program may have set a C locale
            spelled[index] = c'.'
    append_bytes(out, spelled, size)
    return append_text(out, ".0") if is_whole else 0


cdef inline int append_part(Bytes* out, uint8_t separator, int64_t number, int digits) except -1 nogil:
    append_byte(out, separator)
    return append_digits(out, number, digits)


cdef int append_day(Bytes* out, int64_t days) except -1 nogil:
    cdef int year, month, day
    civil_date(days, &year, &month, &day)
    append_digits(out, year, 4)
    append_part(out, c'-', month, 2)
    return append_part(out, c'-', day, 2)


cdef int append_time(Bytes* out, int64_t microseconds) except -1 nogil:
    cdef int64_t day = 86_400_000_000LL
    cdef int64_t within = (microseconds % day + day) % day, seconds = within // 1_000_000
    append_day(out, (microseconds - within) // day)
    append_part(out, c'T', seconds // 3600, 2)
    append_part(out, c':', seconds // 60 % 60, 2)
    append_part(out, c':', seconds % 60, 2)
    if within % 1_000_000:
        append_part(out, c'.', within % 1_000_000, 6)
    return append_byte(out, c'Z')


cdef int append_duration(Bytes* out, int64_t microseconds) except -1 nogil:
    """As ISO 8601 has it, in hours, minutes and seconds."""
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
    if cell.kind == INTEGER_CELL:
        return append_integer(out, cell_integer(cell))
    if cell.kind == NUMBER_CELL:
        return append_number(out, cell_number(cell))
    if cell.kind == BOOLEAN_CELL:
        return append_text(out, "true" if cell_integer(cell) else "false")
    if cell.kind == DATE_CELL:
        return append_day(out, cell_integer(cell))
    if cell.kind == TIME_CELL:
        return append_time(out, cell_integer(cell))
    if cell.kind == DURATION_CELL:
        return append_duration(out, cell_integer(cell))
    return unknown_kind("cell", cell.kind)
