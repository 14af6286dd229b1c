# Attribute conditions.

cdef bint has_word(Slice text, Slice word) noexcept nogil:
    cdef const uint8_t* p = text.start
    cdef Py_ssize_t size = word.end - word.start
    while text.end - p >= size:
        p = find_byte(p, text.end, word.start[0])
        if text.end - p < size:
            break
        if ((p == text.start or is_space(p[-1])) and (p + size == text.end or is_space(p[size]))
                and memcmp(p, word.start, size) == 0):
            return True
        p += 1
    return False


cdef int includes(Run* run, const Test* test, Span text) except -1 nogil:
    """Nested nodes ask about nested texts, so the slot remembers the last search: its start, its stop, and a hit."""
    cdef int64_t* searched = run.slots[test.slot].state
    cdef Slice wanted = run.program.strings[test.value]
    cdef Py_ssize_t size = wanted.end - wanted.start
    cdef const uint8_t* hit
    if text.end - text.start < size:
        return False
    if not searched[0] <= text.start <= (searched[1] - size if searched[2] else searched[1] - (text.end - text.start)):
        hit = <const uint8_t*>memmem(run.text.utf8.data + text.start, text.end - text.start, wanted.start, size)
        searched[0], searched[2] = text.start, hit != NULL
        searched[1] = text.end if hit == NULL else hit + size - run.text.utf8.data
        spend(run.allowance, (searched[1] - searched[0]) >> 3)
    return searched[2] and searched[1] <= text.end


cdef int value_passes(Run* run, const Test* test, Span value) except -1 nogil:
    if test.kind == HAS_WORD:
        spend(run.allowance, (value.end - value.start) >> 3)
        return has_word(text_slice(run, value), run.program.strings[test.value])
    if test.kind == EQUALS:
        return slices_equal(text_slice(run, value), run.program.strings[test.value])
    if test.kind == INCLUDES:
        return includes(run, test, value)
    if test.kind == MATCHES:
        find_matches(run, test.regex, value, &run.slots[test.slot].ints, 1)
        return run.slots[test.slot].ints.size != 0
    return True


cdef int passes(Run* run, int32_t index, Span span) except -1 nogil:
    cdef const Test* test = &run.program.tests[index]
    cdef Span value
    spend(run.allowance, 1)
    if test.kind == BOTH:
        return passes(run, test.left, span) and passes(run, test.right, span)
    return attribute_of(run, test.attribute, span, &value) and value_passes(run, test, value)
