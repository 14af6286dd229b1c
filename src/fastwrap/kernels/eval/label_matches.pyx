# Judges the matches of `label("...")`, a landmark that finds a value by the words that label it.
#
# A regex finds the words, and this file looks at what stands around each match. A match is exact if it is the whole
# label: `Price` is exact in `Price: 40`, but not in `List Price: 40`. Rules prefer targets with exact labels. Offsets
# are bytes in the run's text buffer, `text` is the Span that was searched, and a leaf is a text node.

cdef enum:
    LONGEST_LABEL_GAP = 32  # bytes of spaces and signs that are stepped over in the search for a neighbouring word


cdef int32_t leaf_around(const Run* run, Span text, int32_t offset) noexcept nogil:
    """Return the text node that holds an offset, or -1 if `text` is a string with no nodes."""
    cdef Py_ssize_t hint = 0
    cdef int32_t leaf
    if text.kind != TEXT or text.first > text.last:
        return -1
    leaf = text.first - 1 + seek(run.text.start.data + text.first, 1, text.last + 1 - text.first, offset + 1, &hint)
    return leaf if leaf >= text.first and run.nodes.tag[leaf] == T_LEAF else -1


cdef Slice text_node_around(const Run* run, Span text, int32_t offset) noexcept nogil:
    """Return the part of `text` that lies in the same text node as the offset. A string counts as one node."""
    cdef int32_t leaf = leaf_around(run, text, offset)
    if leaf >= 0:
        text.start, text.end = max(text.start, run.text.start.data[leaf]), min(text.end, run.text.end.data[leaf])
    return text_slice(run, text)


cdef bint fills_its_element(const Nodes* nodes, int32_t leaf) noexcept nogil:
    """Return whether a text node is all that its element holds, apart from a footnote."""
    cdef int32_t element = nodes.parent[leaf]
    return element == leaf - 1 and (
        nodes.last[element] == leaf or nodes.tag[leaf + 1] == T_SUP and nodes.last[element] == nodes.last[leaf + 1])


cdef inline bint is_spaced_letter(uint32_t code) noexcept nogil:
    """Return whether a character is a letter of a word, and not of a script that joins words, as Thai does."""
    return is_word_letter(code) and not joins_its_words(code)


cdef bint splits_word(const Run* run, Span text, int32_t offset) noexcept nogil:
    """Return whether the offset lies between two letters, or two digits, of one text node."""
    cdef const uint8_t* p = run.text.utf8.data + offset
    cdef Slice whole = text_slice(run, text)
    cdef uint32_t before = code_before(whole.start, p), after = code_at(p, whole.end)
    if is_spaced_letter(before) and is_spaced_letter(after) or digit_of(before) >= 0 and digit_of(after) >= 0:
        return text_node_around(run, text, offset).start != p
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
    spend(run.budget, 8 * matches.size)
    matches.size = kept
    return 0


cdef inline bint is_footnote_sign(uint32_t code) noexcept nogil:
    return code in (c'*', 0x2020, 0x2021)  # dagger, double dagger


cdef const uint8_t* skip_label_gap(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after the spaces and direction marks at `p`."""
    cdef const uint8_t* start = p
    while p - start < LONGEST_LABEL_GAP and (is_unicode_space(code_at(p, end)) or is_direction_mark(code_at(p, end))):
        read_code_point(&p)
    return p


cdef int32_t end_with_signs(const Run* run, Span text, int32_t label_end) noexcept nogil:
    """Return the end of the footnote signs and the colon that follow a label, or `label_end` if none follow."""
    cdef const uint8_t* utf8 = run.text.utf8.data
    cdef const uint8_t* end = utf8 + text.end
    cdef const uint8_t* signs_end = utf8 + label_end
    cdef const uint8_t* p
    while signs_end - utf8 < label_end + LONGEST_LABEL_GAP and is_footnote_sign(code_at(signs_end, end)):
        read_code_point(&signs_end)
    p = skip_label_gap(signs_end, end)
    if code_at(p, end) != c':' and code_at(p, end) != 0xFF1A:  # fullwidth colon
        return signs_end - utf8
    read_code_point(&p)
    signs_end = p
    p += has_prefix(p, end, " ")
    if is_direction_mark(code_at(p, end)):
        read_code_point(&p)
        return p - utf8
    return signs_end - utf8


cdef inline bint divides_phrases(uint32_t code) noexcept nogil:
    # The code points are the middle dot, bullet, ideographic comma, fullwidth comma and fullwidth colon.
    return code in (c'\n', c'|', c',', c';', c':', 0xB7, 0x2022, 0x3001, 0xFF0C, 0xFF1A)


cdef bint follows_word(Slice node_text, const uint8_t* label_start) noexcept nogil:
    """Return whether a letter or digit comes shortly before the label, with no sign that divides phrases between."""
    cdef const uint8_t* p = label_start
    cdef uint32_t code
    while p > node_text.start and label_start - p < LONGEST_LABEL_GAP:
        code = code_before(node_text.start, p)
        if is_alphanumeric(code) or divides_phrases(code):
            return is_alphanumeric(code)
        p = step_back(p)
    return False


cdef bint precedes_word(Slice node_text, const uint8_t* label_end) noexcept nogil:
    """Return whether a letter or digit comes shortly after the label, on the same line."""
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
    cdef int32_t leaf = leaf_around(run, text, start)
    if follows_word(text_node_around(run, text, start), utf8 + start):
        return False
    if utf8[end - 1] == c':' or end_with_signs(run, text, end) != end:
        return True
    if precedes_word(text_node_around(run, text, end - 1), utf8 + end):
        return False
    # A word in lower case between two elements is running text, as in `from <b>9</b> and from <b>12</b>`.
    return leaf < 0 or fills_its_element(run.nodes, leaf) or not is_unicode_lower(code_at(utf8 + start, utf8 + end))


cdef int32_t element_of_label(const Run* run, Span text, const int32_t* match) noexcept nogil:
    """Return the element that holds exactly this label and nothing else, or -1."""
    cdef int32_t leaf = leaf_around(run, text, match[0])
    if leaf < 0 or not fills_its_element(run.nodes, leaf) or not is_exact_label(run, text, match[0], match[1]):
        return -1
    if precedes_word(text_node_around(run, text, match[0]), run.text.utf8.data + match[1]):
        return -1
    return run.nodes.parent[leaf]


cdef bint is_rival_of(const Run* run, Span text, int32_t start, int32_t label_element) noexcept nogil:
    """Return whether the match at `start` is in another label of the same list, such as another `dt` or `th`."""
    cdef const Nodes* nodes = run.nodes
    cdef int32_t leaf = leaf_around(run, text, start), element
    if leaf < 0 or label_element <= 0:
        return False
    element = nodes.parent[leaf]
    return element > 0 and nodes.tag[element] == nodes.tag[label_element] and (
        nodes.parent[nodes.parent[element]] == nodes.parent[nodes.parent[label_element]])


cdef int is_any_label_exact(Run* run, Span text, const Ints* matches) except -1 nogil:
    cdef Py_ssize_t index
    for index in range(0, matches.size, 2):
        spend(run.budget, 64)
        if is_exact_label(run, text, matches.data[index], matches.data[index + 1]):
            return True
    return False
