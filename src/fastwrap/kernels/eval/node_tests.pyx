# Evaluates a test on one node: a condition on an attribute or the tag, or a combination of tests.
#
# A test (Test, in plan.pxd) is a part of a selector, such as `[href^="/"]` or `:not(.ad)`. `passes` is the entry point.
# The tests of a node's place in the tree are in structure.pyx.

cdef bint has_word(Slice text, Slice word) noexcept nogil:
    """Return whether `word` is one of the words of a text, which whitespace separates."""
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
    """Return whether a text holds the test's string. Nested nodes have nested texts, so the last search may answer."""
    cdef TestState* previous = &run.slots[test.slot].state.test
    cdef Slice wanted = run.program.strings[test.value]
    cdef Py_ssize_t size = wanted.end - wanted.start
    cdef const uint8_t* hit
    if text.end - text.start < size or not size:
        return not size
    if not previous.search_start <= text.start <= previous.search_stop - (
            size if previous.has_hit else text.end - text.start):
        hit = find_text(run.text.utf8.data + text.start, run.text.utf8.data + text.end, wanted)
        previous.search_start, previous.has_hit = text.start, hit != NULL
        previous.search_stop = text.end if hit == NULL else hit + size - run.text.utf8.data
        spend(run.budget, (previous.search_stop - previous.search_start) >> 3)
    return previous.has_hit and previous.search_stop <= text.end


cdef int value_passes(Run* run, const Test* test, Span value) except -1 nogil:
    """Return whether an attribute's value passes a test."""
    cdef Slice text = text_slice(run, value), wanted
    if test.kind == HAS_ATTRIBUTE:
        return True
    if test.kind == MATCHES:
        find_matches(run, test.regex, value, &run.slots[test.slot].ints, 1)
        return run.slots[test.slot].ints.size != 0
    wanted = run.program.strings[test.value]
    if text.end - text.start < wanted.end - wanted.start:
        return False
    if test.kind == HAS_WORD:
        spend(run.budget, (value.end - value.start) >> 3)
        return has_word(text, wanted)
    if test.kind == INCLUDES:
        return includes(run, test, value)
    if test.kind == STARTS_WITH:
        text.end = text.start + (wanted.end - wanted.start)
    elif test.kind == ENDS_WITH:
        text.start = text.end - (wanted.end - wanted.start)
    return slices_equal(text, wanted)


cdef inline bint is_named(const Run* run, int32_t wanted, bint leaves, int32_t node) noexcept nogil:
    """Return whether a node has the program's tag `wanted`, which may be ANY_ELEMENT. A text node gives `leaves`."""
    cdef int32_t tag = run.nodes.tag[node]
    return leaves if tag == T_LEAF else run.tags.data[wanted] == tag if wanted >= 0 else wanted == ANY_ELEMENT


cdef int passes(Run* run, int32_t index, Span span) except -1 nogil:
    """Return whether a span passes test number `index`."""
    cdef const Test* test = &run.program.tests[index]
    cdef Span value
    spend(run.budget, 1)
    if test.kind in (HAS_ATTRIBUTE, EQUALS, INCLUDES, HAS_WORD, STARTS_WITH, ENDS_WITH, MATCHES):
        if test.folding == ALWAYS_FOLD or test.folding == FOLD_IN_QUIRKS and run.tree.quirks:
            test = &run.program.tests[test.folded]
        return attribute_of(run, test.attribute, span, &value) and value_passes(run, test, value)
    if test.kind == BOTH:
        return passes(run, test.left, span) and passes(run, test.right, span)
    if test.kind == EITHER:
        return passes(run, test.left, span) or passes(run, test.right, span)
    if test.kind == NEGATED:
        return not passes(run, test.left, span)
    if test.kind == IS_NAMED:
        return is_named(run, test.tag, test.leaves, span.first)
    return place_passes(run, test, span.first)
