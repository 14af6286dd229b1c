# Copies a text with marks in the places that RE2 cannot find by itself.
#
# Those are the ends of each mention of a concept (such as a number or a date) that a regex refers to, and word
# boundaries outside ASCII. A mark is one of the 32 noncharacters from U+FDD0 to U+FDEF, and plan/marks.py rewrites the
# regex to match them. Offsets in the marked copy are then turned back into offsets in the text.

cpdef enum:
    MOST_MENTIONS = 15  # concepts in a regex; a mention of the n-th opens with mark 2n, and closes with 2n + 1

cdef enum:
    BOUNDARY_MARK = 31
    MARK_BYTES = 3  # in UTF-8, mark n is EF B7 and then 0x90 + n


cdef struct MarkCursor:
    Slice marked
    const uint8_t* at
    int32_t marks_before  # how many marks stand before `at`


cdef inline bint is_mark_at(const uint8_t* p) noexcept nogil:
    return p[0] == 0xEF and p[1] == 0xB7 and 0x90 <= p[2] <= 0xAF


cdef inline int append_mark(Bytes* out, int mark) except -1 nogil:
    append_text(out, "\xef\xb7")
    return append_byte(out, 0x90 + mark)


cdef inline int is_word_character(uint32_t code) except -1 nogil:
    if code < 128:
        return is_letter(code) or is_digit(code) or code == c'_'
    return is_alphanumeric(code) or character_traits(code) & IS_MARK


cdef int has_wide_word(Slice text) except -1 nogil:
    """Return whether a text has a word character outside ASCII, where RE2's own \\b would be wrong."""
    cdef const uint8_t* p = text.start
    while p < text.end:
        if p[0] < 0x80:
            p += 1
        elif is_word_character(read_code_point(&p)):
            return True
    return False


cdef int mark_mentions(Run* run, const int32_t** cursors, int count, int32_t offset, bint closing) except -1 nogil:
    """Append a mark for each concept whose next mention opens, or with `closing` closes, at `offset`.

    Each concept has a cursor into its list of starts and ends in `run.mentions`. A -1 ends each list, so the parity of
    a cursor, less the number of earlier lists, tells a start from an end.
    """
    cdef int number
    for number in range(count):
        if cursors[number][0] == offset and ((cursors[number] - run.mentions.data - number) & 1) == closing:
            append_mark(&run.marked, 2 * number + closing)
            cursors[number] += 1
    return 0


cdef int mark_text(Run* run, const Regex* regex, Span text) except -1 nogil:
    """Write the marked copy of a text to `run.marked`.

    At one place, mentions close before a word boundary and open after it. A boundary has a mark for each side.
    """
    cdef Py_ssize_t firsts[MOST_MENTIONS]
    cdef const int32_t* cursors[MOST_MENTIONS]
    cdef const uint8_t* p
    cdef const uint8_t* after
    cdef int32_t offset = text.start
    cdef bint was_word = False, in_word
    cdef int number
    run.mentions.size = run.marked.size = 0
    for number in range(regex.concept_count):
        firsts[number] = run.mentions.size
        find_concept(run, run.program.numbers[regex.first_concept + number], text, &run.mentions, INT32_MAX)
        append_int(&run.mentions, -1)
    for number in range(regex.concept_count):
        cursors[number] = run.mentions.data + firsts[number]
    reserve_bytes(&run.marked, text.end - text.start)
    while True:
        p = after = run.text.utf8.data + offset
        in_word = offset < text.end and is_word_character(read_code_point(&after))
        mark_mentions(run, cursors, regex.concept_count, offset, True)
        if regex.has_boundaries and in_word != was_word:
            append_mark(&run.marked, BOUNDARY_MARK)
            append_mark(&run.marked, BOUNDARY_MARK)
        if offset == text.end:
            return spend(run.budget, text.end - text.start)
        mark_mentions(run, cursors, regex.concept_count, offset, False)
        # A mark that the text itself has becomes U+FFFD, the replacement character.
        append_bytes(&run.marked, <const uint8_t*>b"\xef\xbf\xbd" if is_mark_at(p) else p, after - p)
        offset, was_word = offset + (after - p), in_word


cdef int32_t unmarked_offset(MarkCursor* cursor, int32_t offset) noexcept nogil:
    """Return the offset in the original text for an offset in the marked copy.

    Matches come in order, so the cursor never goes far.
    """
    cdef const uint8_t* wanted = cursor.marked.start + offset
    while cursor.at < wanted:
        cursor.marks_before += is_mark_at(cursor.at)
        cursor.at += 1
    while cursor.at > wanted:
        cursor.at -= 1
        cursor.marks_before -= is_mark_at(cursor.at)
    return offset - MARK_BYTES * cursor.marks_before
