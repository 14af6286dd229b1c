# String paths. RE2 runs those that chains.pyx cannot, or gives up on.

cdef enum:
    RE2_CALL_STEPS = 300
    RE2_STEP_NANOSECONDS = 8
    LONGEST_UNTIMED = 4096  # bytes of text


cdef int charge_time(Run* run, int64_t* since) except -1 nogil:
    """RE2 may read on to the end of the text for every match, and does not tell. So its time is what it costs."""
    cdef timespec now
    cdef int64_t earlier = since[0]
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    since[0] = now.tv_sec * 1_000_000_000LL + now.tv_nsec
    return spend(run.budget, (since[0] - earlier) // RE2_STEP_NANOSECONDS) if earlier else 0


cdef int find_by_re2(Run* run, int32_t index, Span text, Ints* found, Py_ssize_t most) except -1 with gil:
    cdef const Regex* regex = &run.program.regexes[index]
    cdef Slice searched = text_slice(run, text)
    cdef bint is_marked = regex.concept_count or regex.has_boundaries and has_wide_word(searched)
    cdef bint is_timed = text.end - text.start > LONGEST_UNTIMED
    cdef int64_t since = 0
    cdef int32_t offset
    cdef Py_ssize_t count = 0
    cdef MarkCursor cursor
    if is_marked:
        mark_text(run, regex, text)
        searched = contents(&run.marked)
        cursor = MarkCursor(searched, searched.start, 0)
    if is_timed:
        charge_time(run, &since)
    view = PyMemoryView_FromMemory(<char*>searched.start, searched.end - searched.start, PyBUF_READ)
    for offsets in (<object>run.program.tables).matchers[index].find(view, is_marked):
        if count % 8 == 7 and is_timed:
            charge_time(run, &since)
        count += 1
        spend(run.budget, 0 if is_timed else RE2_CALL_STEPS)
        if not is_marked:
            spans = offsets
        else:
            spans = [unmarked_offset(&cursor, offset) if offset >= 0 else -1 for offset in offsets]
        if spans[2] < 0 or spans[0] == spans[1] and not regex.whole:
            continue
        for offset in spans[2:]:
            append_int(found, text.start + offset if offset >= 0 else -1)
        most -= 1
        if not most:
            break
    return charge_time(run, &since) if is_timed else spend(run.budget, RE2_CALL_STEPS)


cdef int find_one_concept(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """The expression is a concept and nothing else, so each mention is the match and all of its groups."""
    cdef Py_ssize_t index, _group
    run.mentions.size = 0
    find_concept(run, run.program.numbers[regex.first_concept], text, &run.mentions, most)
    for index in range(0, run.mentions.size, 2):
        for _group in range(1 + regex.variable_count):
            append_int(found, run.mentions.data[index])
            append_int(found, run.mentions.data[index + 1])
    return 0


cdef int find_matches(Run* run, int32_t index, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """Replace `found` by up to `most` matches: for each, the offsets of the target and then of each variable."""
    cdef const Regex* regex = &run.program.regexes[index]
    cdef Slice literal = run.program.strings[regex.literal]
    found.size = 0
    if not most:
        return 0
    spend(run.budget, 1 + ((text.end - text.start) >> 1))
    if literal.start != literal.end and find_text(
            run.text.utf8.data + text.start, run.text.utf8.data + text.end, literal) == NULL:
        return 0
    if regex.is_one_concept:
        return find_one_concept(run, regex, text, found, most)
    if regex.is_label:
        most = INT32_MAX
    if not regex.link_count or not find_by_instructions(run, regex, text, found, most):
        found.size = 0
        find_by_re2(run, index, text, found, most)
    return keep_whole_words(run, text, found) if regex.is_label else 0


cdef inline Py_ssize_t match_width(const Run* run, int32_t regex) noexcept nogil:
    return 2 + 2 * run.program.regexes[regex].variable_count


cdef inline bint bind_groups(Run* run, int32_t index, Span text, const int32_t* offsets) noexcept nogil:
    """Give the variables their groups of one match. False if a group took no part in it."""
    cdef const Regex* regex = &run.program.regexes[index]
    cdef int32_t at
    for at in range(regex.variable_count):
        offsets += 2
        if offsets[0] < 0:
            return False
        run.variables.data[run.program.numbers[regex.first_variable + at]] = part_of(text, offsets[0], offsets[1])
    return True
