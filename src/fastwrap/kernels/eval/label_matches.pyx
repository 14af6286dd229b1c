# The landmark `label("...")`. Its regex finds the words; this file judges each match by what stands around it.

cdef enum:
    LONGEST_LABEL_GAP = 32  # bytes of spaces and signs that are stepped over in the search for a neighbouring word


cdef Slice text_node_around(const Run* run, Span text, int32_t offset, bint* is_only_child) noexcept nogil:
    """Return the part of `text` that lies in the same text node as the offset. A string counts as one node."""
    cdef Py_ssize_t hint = 0
    cdef int32_t leaf, parent
    is_only_child[0] = True
    if text.kind == TEXT and text.first <= text.last:
        leaf = text.first - 1 + seek(
            run.text.start.data + text.first, 1, text.last + 1 - text.first, offset + 1, &hint)
        if leaf >= text.first and run.nodes.tag[leaf] == T_LEAF:
            parent = run.nodes.parent[leaf]
            is_only_child[0] = parent == leaf - 1 and run.nodes.last[parent] == leaf
            text.start, text.end = max(text.start, run.text.start.data[leaf]), min(text.end, run.text.end.data[leaf])
    return text_slice(run, text)


cdef inline bint is_spaced_letter(uint32_t code) noexcept nogil:
    return is_word_letter(code) and not joins_its_words(code)


cdef bint splits_word(const Run* run, Span text, int32_t offset) noexcept nogil:
    """Return whether the offset lies between two letters, or two digits, of one text node."""
    cdef const uint8_t* p = run.text.utf8.data + offset
    cdef Slice whole = text_slice(run, text)
    cdef uint32_t before = code_before(whole.start, p), after = code_at(p, whole.end)
    cdef bint _is_only_child
    if is_spaced_letter(before) and is_spaced_letter(after) or digit_of(before) >= 0 and digit_of(after) >= 0:
        return text_node_around(run, text, offset, &_is_only_child).start != p
    return False


cdef int keep_whole_words(Run* run, Span text, Ints* matches) except -1 nogil:
    """Drop the matches, each a start and an end, that begin or end inside a word."""
    cdef Py_ssize_t kept = 0, index
    cdef int32_t start, end
    for index in range(0, matches.size, 2):
        start, end = matches.data[index], matches.data[index + 1]
        if not splits_word(run, text, start) and not splits_word(run, text, end):
            matches.data[kept], matches.data[kept + 1] = start, end
            kept += 2
    spend(run.allowance, 8 * matches.size)
    matches.size = kept
    return 0


cdef int32_t end_with_colon(const Run* run, Span text, int32_t label_end) noexcept nogil:
    """Return the end of the colon that follows a label, or `label_end` if none follows."""
    cdef const uint8_t* utf8 = run.text.utf8.data
    cdef const uint8_t* p = utf8 + label_end
    cdef const uint8_t* end = utf8 + text.end
    while p - utf8 < label_end + LONGEST_LABEL_GAP and is_unicode_space(code_at(p, end)):
        read_code_point(&p)
    if code_at(p, end) != c':' and code_at(p, end) != 0xFF1A:
        return label_end
    read_code_point(&p)
    return p - utf8


cdef inline bint divides_phrases(uint32_t code) noexcept nogil:
    return code in (c'\n', c'|', c',', c';', c':', 0xB7, 0x2022, 0x3001, 0xFF0C, 0xFF1A)


cdef bint follows_word(Slice node_text, const uint8_t* label_start) noexcept nogil:
    cdef const uint8_t* p = label_start
    cdef uint32_t code
    while p > node_text.start and label_start - p < LONGEST_LABEL_GAP:
        code = code_before(node_text.start, p)
        if is_alphanumeric(code) or divides_phrases(code):
            return is_alphanumeric(code)
        p = step_back(p)
    return False


cdef bint precedes_word(Slice node_text, const uint8_t* label_end) noexcept nogil:
    cdef const uint8_t* p = label_end
    cdef uint32_t code
    while p < node_text.end and p - label_end < LONGEST_LABEL_GAP:
        code = read_code_point(&p)
        if is_alphanumeric(code) or code == c'\n':
            return is_alphanumeric(code)
    return False


cdef bint is_exact_label(const Run* run, Span text, int32_t start, int32_t end) noexcept nogil:
    """Return whether a match is the whole of a label, as `Price` is not in `List Price` or in `Price range`."""
    cdef const uint8_t* utf8 = run.text.utf8.data
    cdef bint is_only_child
    if follows_word(text_node_around(run, text, start, &is_only_child), utf8 + start):
        return False
    if utf8[end - 1] == c':' or end_with_colon(run, text, end) != end:
        return True
    if precedes_word(text_node_around(run, text, end - 1, &is_only_child), utf8 + end):
        return False
    # A word in lower case between two elements is running text, as in `from <b>9</b> and from <b>12</b>`.
    return is_only_child or not is_unicode_lower(code_at(utf8 + start, utf8 + end))


cdef int is_any_label_exact(Run* run, Span text, const Ints* matches) except -1 nogil:
    cdef Py_ssize_t index
    for index in range(0, matches.size, 2):
        spend(run.allowance, 64)
        if is_exact_label(run, text, matches.data[index], matches.data[index + 1]):
            return True
    return False
