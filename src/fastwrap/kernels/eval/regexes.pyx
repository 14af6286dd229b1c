# String paths. RE2 runs them, unless the expression is a plain chain of character classes, which is matched here
# without the GIL. A chain that meets a character it cannot judge, or backtracks too much, hands the text to RE2.

cdef enum Verdict:
    FAILS, HOLDS, ASK_RE2


cdef enum:
    MOST_MARKS = 32
    RE2_CALL_STEPS = 300
    RE2_STEP_NANOSECONDS = 8
    LONGEST_UNTIMED = 4096  # bytes of text


cdef struct Chain:
    const Program* program
    const Link* links_end
    Slice text
    int64_t patience
    const uint8_t* marks[MOST_MARKS]  # where the target and each variable start and end


cdef inline Verdict step_over(const Link* link, const uint8_t* members, const uint8_t** cursor) noexcept nogil:
    cdef const uint8_t* after = cursor[0]
    cdef uint32_t code = read_code_point(&after)
    if code >= 128 and link.wide == UNKNOWN_WIDE:
        return ASK_RE2
    if not (members[code] != 0 if code < 128 else link.wide == ALL_WIDE or <uint32_t>link.wide == code):
        return FAILS
    cursor[0] = after
    return HOLDS


cdef Verdict match_repeat(Chain* chain, const Link* link, const uint8_t* p) noexcept nogil:
    cdef const uint8_t* members = chain.program.strings[link.members].start
    cdef int32_t count = 0
    cdef Verdict verdict
    while True:
        if link.kind == LAZY_REPEAT and count >= link.least:
            verdict = match_links(chain, link + 1, p)
            if verdict != FAILS:
                return verdict
        verdict = step_over(link, members, &p) if count < link.most and p < chain.text.end else FAILS
        if verdict == ASK_RE2:
            return verdict
        if verdict == FAILS:
            break
        count += 1
    chain.patience -= count
    while link.kind == REPEAT and count >= link.least:
        verdict = match_links(chain, link + 1, p)
        if verdict != FAILS or count == link.least:
            return verdict
        count -= 1
        p = step_back(p)
    return FAILS


cdef Verdict match_links(Chain* chain, const Link* link, const uint8_t* p) noexcept nogil:
    chain.patience -= 1
    if chain.patience < 0:
        return ASK_RE2
    while link != chain.links_end:
        if link.kind in (REPEAT, LAZY_REPEAT):
            return match_repeat(chain, link, p)
        if link.kind == MARK:
            chain.marks[link.least] = p
        elif link.kind == TEXT_START or link.kind == LINE_START:
            if p != chain.text.start and (link.kind == TEXT_START or p[-1] != c'\n'):
                return FAILS
        elif p != chain.text.end and (link.kind == TEXT_END or p[0] != c'\n'):
            return FAILS
        link += 1
    chain.marks[MOST_MARKS - 1] = p
    return HOLDS


cdef inline const uint8_t* next_opening(const Chain* chain, const Link* link, const uint8_t* p) noexcept nogil:
    """Skip the characters that no match can start with."""
    cdef const uint8_t* members
    while link.kind == MARK and link + 1 != chain.links_end:
        link += 1
    if link.kind not in (REPEAT, LAZY_REPEAT) or not link.least:
        return p
    members = chain.program.strings[link.members].start
    while p < chain.text.end and not members[p[0]]:
        p += 1
    return p


cdef int find_by_chain(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """False if RE2 must do it."""
    cdef const Link* links = run.program.links + regex.first_link
    cdef Chain chain
    cdef const uint8_t* p
    cdef Verdict verdict
    cdef int mark
    chain.program, chain.links_end, chain.text = run.program, links + regex.link_count, text_slice(run, text)
    chain.patience = 500 + 8 * <int64_t>(text.end - text.start)
    p = chain.text.start
    while most:
        p = next_opening(&chain, links, p)
        verdict = match_links(&chain, links, p)
        if verdict == ASK_RE2:
            return False
        if verdict == HOLDS and (chain.marks[MOST_MARKS - 1] != p or regex.whole):
            for mark in range(2 + 2 * regex.variable_count):
                append_int(found, chain.marks[mark] - run.text.utf8.data)
            p = chain.marks[MOST_MARKS - 1]
            most -= 1
        elif p != chain.text.end:
            read_code_point(&p)
        else:
            break
        if links.kind == TEXT_START:
            break
    return True


cdef int charge_time(Run* run, int64_t* since) except -1 nogil:
    """RE2 may read on to the end of the text for every match, and does not tell. So its time is what it costs."""
    cdef timespec now
    cdef int64_t earlier = since[0]
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    since[0] = now.tv_sec * 1_000_000_000LL + now.tv_nsec
    return spend(run.allowance, (since[0] - earlier) // RE2_STEP_NANOSECONDS) if earlier else 0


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
    for offsets in (<list>run.program.matchers)[index].find(view, is_marked):
        if count % 8 == 7 and is_timed:
            charge_time(run, &since)
        count += 1
        spend(run.allowance, 0 if is_timed else RE2_CALL_STEPS)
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
    return charge_time(run, &since) if is_timed else spend(run.allowance, RE2_CALL_STEPS)


cdef int find_one_concept(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """The expression is a concept and nothing else, so each mention is the match and all of its groups."""
    cdef Py_ssize_t at, _group
    run.mentions.size = 0
    find_concept(run, run.program.numbers[regex.first_concept], text, &run.mentions, most)
    for at in range(0, run.mentions.size, 2):
        for _group in range(1 + regex.variable_count):
            append_int(found, run.mentions.data[at])
            append_int(found, run.mentions.data[at + 1])
    return 0


cdef int find_matches(Run* run, int32_t index, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """Replace `found` by up to `most` matches: for each, the offsets of the target and then of each variable."""
    cdef const Regex* regex = &run.program.regexes[index]
    cdef Slice literal = run.program.strings[regex.literal]
    found.size = 0
    if not most:
        return 0
    spend(run.allowance, 1 + ((text.end - text.start) >> 1))
    if literal.start != literal.end and memmem(
            run.text.utf8.data + text.start, text.end - text.start, literal.start, literal.end - literal.start) == NULL:
        return 0
    if regex.is_one_concept:
        return find_one_concept(run, regex, text, found, most)
    if not regex.link_count or not find_by_chain(run, regex, text, found, most):
        found.size = 0
        find_by_re2(run, index, text, found, most)
    return 0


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
