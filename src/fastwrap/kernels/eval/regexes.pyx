# Finds the matches of a regex in a text, by the cheapest means that can do it.
#
# `find_matches` is the entry point. It first looks for a literal that every match must have, then tries the kernel's
# own matcher (regex_instructions.pyx), and calls RE2 if that cannot run the regex or gives up. A match is a series of
# offsets in the run's text buffer: the start and end of the target, and then of each variable's group.

cdef enum:
    RE2_CALL_STEPS = 300  # what a call or a match costs, in steps of the page's work budget
    RE2_STEP_NANOSECONDS = 8  # the time that counts as one step
    LONGEST_UNTIMED = 4096  # bytes of text


cdef int charge_time(Run* run, int64_t* since) except -1 nogil:
    """Charge the budget for the CPU time since `since`, unless that is 0, and set `since` to now.

    RE2 may read on to the end of the text for every match, and does not tell. So its time is what it costs.
    """
    cdef timespec now
    cdef int64_t earlier = since[0]
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    since[0] = now.tv_sec * 1_000_000_000LL + now.tv_nsec
    return spend(run.budget, (since[0] - earlier) // RE2_STEP_NANOSECONDS) if earlier else 0


cdef int find_by_re2(Run* run, int32_t index, Span text, Ints* found, Py_ssize_t most) except -1 with gil:
    """Append up to `most` matches of regex `index` to `found`, using RE2. marks.pyx explains the marked text."""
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
        # The offsets are the start and end of the whole match, of the target, and of each variable's group.
        if spans[2] < 0 or spans[0] == spans[1] and not regex.whole:
            continue
        for offset in spans[2:]:
            append_int(found, text.start + offset if offset >= 0 else -1)
        most -= 1
        if not most:
            break
    return charge_time(run, &since) if is_timed else spend(run.budget, RE2_CALL_STEPS)


cdef int find_one_concept(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """Append the matches of a regex that is just one concept. Each mention is the target and every group."""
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
    """Return how many offsets one match of the regex has."""
    return 2 + 2 * run.program.regexes[regex].variable_count


cdef inline bint bind_groups(Run* run, int32_t index, Span text, const int32_t* offsets) noexcept nogil:
    """Bind the regex's variables to their groups in one match. Return False if a group took no part in it."""
    cdef const Regex* regex = &run.program.regexes[index]
    cdef int32_t group
    for group in range(regex.variable_count):
        offsets += 2
        if offsets[0] < 0:
            return False
        run.variables.data[run.program.numbers[regex.first_variable + group]] = part_of(text, offsets[0], offsets[1])
    return True
