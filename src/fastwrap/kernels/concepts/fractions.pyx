# Reads a quantity as recipes write it: 2, 0.5, 1/2, ½, 1 1/2 or 1½.
#
# A `Passage` is the text with its locale, and the value goes into a `Reading` (both in passage.pyx).

cdef double value_of_fraction_sign(uint32_t code) noexcept nogil:
    """Return the value of a character such as ½, or 0 for any other character."""
    cdef const char* numerators = "111121234151357"  # of ⅐ to ⅞, in Unicode's order
    cdef const char* denominators = "79:335555668888"  # the colon follows 9 in ASCII, and stands for 10
    if 0xBC <= code <= 0xBE:  # ¼ ½ ¾
        return (code - 0xBB) / 4.0
    if 0x2150 <= code <= 0x215E:
        return <double>(numerators[code - 0x2150] - c'0') / (denominators[code - 0x2150] - c'0')
    return 0


cdef const uint8_t* read_fraction_at(const Passage* passage, const uint8_t* p, double* value) noexcept nogil:
    """Read a fraction below 1, such as ½ or 3/4, and return its end, or NULL if there is none at `p`."""
    cdef int32_t numerator, denominator
    value[0] = value_of_fraction_sign(code_at(p, passage.end))
    if value[0]:
        read_code_point(&p)
        return p
    p = read_short_integer(passage, p, 2, &numerator)
    if p == NULL or code_at(p, passage.end) not in (c'/', 0x2044):  # U+2044 is the fraction slash
        return NULL
    read_code_point(&p)
    p = read_short_integer(passage, p, 2, &denominator)
    # Other denominators are rare in quantities, and 11/12 may as well be 1 1/2 without its space, or a date.
    if p == NULL or not 0 < numerator < denominator or denominator > 10 and denominator not in (16, 32, 64):
        return NULL
    value[0] = <double>numerator / denominator
    return p


cdef const uint8_t* find_quantity(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the place of the next digit or fraction sign, or the passage's end."""
    while p < passage.end and not is_digit_at(passage, p) and not is_fraction(code_at(p, passage.end)):
        read_code_point(&p)
    return p


cdef bint read_mixed_fraction(const Passage* passage, Reading* out) noexcept nogil:
    """Return whether the passage's only quantity is a fraction, which may have a whole number before it."""
    cdef const uint8_t* start = find_quantity(passage, passage.start)
    cdef const uint8_t* end = read_fraction_at(passage, start, &out.number)
    cdef uint32_t before = code_before(passage.start, start)
    cdef int32_t whole = 0
    if is_minus(before) or before in (c'.', c','):
        return False
    if end == NULL:
        end = read_short_integer(passage, start, 6, &whole)
        if end == NULL or is_digit_at(passage, end):
            return False
        end = read_fraction_at(passage, skip_gap(passage, end) + has_prefix(end, passage.end, "-"), &out.number)
    if end == NULL or find_quantity(passage, end) != passage.end:
        return False
    out.number += whole
    return True


cdef bint has_fraction_in_words(const Passage* passage, const uint8_t* end) noexcept nogil:
    """Return whether words such as "and a half" follow the number that ends here. It is then not the quantity."""
    cdef const uint8_t* p = skip_gap(passage, end)
    if not has_prefix(p, passage.end, "and "):
        return False
    p += 4
    return (has_prefix(p, passage.end, "a ") or has_prefix(p, passage.end, "half") or has_prefix(p, passage.end, "one")
            or has_prefix(p, passage.end, "two") or has_prefix(p, passage.end, "three"))
