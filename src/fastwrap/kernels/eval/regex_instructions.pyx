# The usual regular expressions, matched here by backtracking, without the GIL. What a class holds, RE2 has said. A
# match that backtracks too much or nests too deeply is left to RE2 as well.

cdef enum Verdict:
    FAILS, HOLDS, ASK_RE2


cdef enum:
    MOST_MARKS = 32
    DEEPEST_MATCH = 1000


cdef struct Chain:
    const Program* program
    const Instruction* links_end
    Slice text
    int64_t patience
    int depth
    const uint8_t* hopeless_to  # no match starts before this
    const uint8_t* match_end
    const uint8_t* marks[MOST_MARKS]  # where the target and each variable start and end


cdef int learn_member(const Program* program, int32_t wide_class, uint32_t code) except -1 with gil:
    (<object>program.tables).wide_classes[wide_class].learn(code)
    return 0


cdef int step_over_wide(const Program* program, const Instruction* link, const uint8_t** cursor) except -1 nogil:
    cdef const uint8_t* after = cursor[0]
    cdef uint32_t code = read_code_point(&after)
    cdef Slice known
    if link.wide == UNKNOWN_WIDE:
        known = program.wide_classes[link.wide_class]
        if code >= known.end - known.start:
            return ASK_RE2
        if not known.start[code]:
            learn_member(program, link.wide_class, code)
        if known.start[code] != 2:
            return FAILS
    elif link.wide != ALL_WIDE and <uint32_t>link.wide != code:
        return FAILS
    cursor[0] = after
    return HOLDS


cdef inline int step_over(const Chain* chain, const Instruction* link, const uint8_t** cursor) except -1 nogil:
    if cursor[0] == chain.text.end or not chain.program.strings[link.members].start[cursor[0][0]]:
        return FAILS
    if cursor[0][0] >= 0x80:
        return step_over_wide(chain.program, link, cursor)
    cursor[0] += 1
    return HOLDS


cdef int match_repeat(Chain* chain, const Instruction* link, const uint8_t* p) except -1 nogil:
    cdef int32_t count = 0
    cdef int verdict
    while True:
        if link.kind == LAZY_REPEAT and count >= link.least:
            verdict = match_links(chain, link + 1, p)
            if verdict != FAILS:
                return verdict
        verdict = step_over(chain, link, &p) if count < link.most else <int>FAILS
        if verdict == ASK_RE2:
            return verdict
        if verdict == FAILS:
            break
        count += 1
    chain.patience -= count
    if link.leads:
        chain.hopeless_to = p
    while link.kind == REPEAT and count >= link.least:
        verdict = match_links(chain, link + 1, p)
        if verdict != FAILS or count == link.least:
            return verdict
        count -= 1
        p = step_back(p)
    return FAILS


cdef inline int is_in_word(uint32_t code, bint knows_unicode) except -1 nogil:
    return (code < 128 or knows_unicode) and is_word_character(code)


cdef inline int is_at(const Chain* chain, int32_t kind, const uint8_t* p) except -1 nogil:
    cdef bint is_edge
    if kind in (TEXT_START, LINE_START):
        return p == chain.text.start or kind == LINE_START and p[-1] == c'\n'
    if kind in (TEXT_END, LINE_END):
        return p == chain.text.end or kind == LINE_END and p[0] == c'\n'
    if kind not in (WORD_EDGE, ASCII_WORD_EDGE, NO_ASCII_WORD_EDGE):
        return unknown_kind("link", kind)
    is_edge = (is_in_word(code_before(chain.text.start, p), kind == WORD_EDGE) != 0) != (
        is_in_word(code_at(p, chain.text.end), kind == WORD_EDGE) != 0)
    return is_edge != (kind == NO_ASCII_WORD_EDGE)


cdef inline bint may_start(const Chain* chain, const Instruction* link, const uint8_t* p) noexcept nogil:
    if link == chain.links_end or link.kind != REPEAT or not link.least:
        return True
    return p != chain.text.end and chain.program.strings[link.members].start[p[0]]


cdef inline int follow_links(Chain* chain, const Instruction* link, const uint8_t* p) except -1 nogil:
    cdef const uint8_t* earlier
    cdef const Instruction* preferred
    cdef int verdict
    while link != chain.links_end:
        if link.kind == REPEAT and link.least == link.most == 1:
            verdict = step_over(chain, link, &p)
            if verdict != HOLDS:
                return verdict
        elif link.kind in (REPEAT, LAZY_REPEAT):
            return match_repeat(chain, link, p)
        elif link.kind in (FORK, LAZY_FORK):
            preferred = link + (1 if link.kind == FORK else link.least)
            verdict = match_links(chain, preferred, p) if may_start(chain, preferred, p) else <int>FAILS
            if verdict != FAILS:
                return verdict
            chain.patience -= 1
            link += link.least - 1 if link.kind == FORK else 0
        elif link.kind == JUMP:
            link += link.least - 1
        elif link.kind == MARK:
            earlier, chain.marks[link.least] = chain.marks[link.least], p
            verdict = match_links(chain, link + 1, p)
            if verdict == FAILS:
                chain.marks[link.least] = earlier
            return verdict
        elif not is_at(chain, link.kind, p):
            return FAILS
        link += 1
    chain.match_end = p
    return HOLDS


cdef int match_links(Chain* chain, const Instruction* link, const uint8_t* p) except -1 nogil:
    cdef int verdict
    chain.patience -= 1
    if chain.patience < 0 or chain.depth == DEEPEST_MATCH:
        return ASK_RE2
    chain.depth += 1
    verdict = follow_links(chain, link, p)
    chain.depth -= 1
    return verdict


cdef inline uint32_t bytes_in_range(Chunk chunk, const uint8_t* bounds) noexcept nogil:
    return ~mask_of(signed_below(chunk, bounds[0])) & mask_of(signed_below(chunk, bounds[1]))


cdef inline const uint8_t* next_opening(const Program* program, const Regex* regex, Slice rest) noexcept nogil:
    """Skip the characters that no match can start with. NULL if that is all of them."""
    cdef const uint8_t* flags
    cdef const uint8_t* p = rest.start
    cdef Chunk chunk
    cdef uint32_t hits
    if regex.prefix >= 0:
        return find_text(p, rest.end, program.strings[regex.prefix])
    if regex.openings < 0:
        return p
    flags = program.strings[regex.openings].start
    while p < rest.end:
        chunk = load_whole(p)
        hits = bytes_in_range(chunk, flags + 256) | bytes_in_range(chunk, flags + 258)
        hits |= mask_of(either(signed_below(chunk, 0), equal(chunk, 0x7F)))
        while hits:
            if flags[p[lowest_bit(hits)]]:
                return p + lowest_bit(hits) if p + lowest_bit(hits) < rest.end else NULL
            hits &= hits - 1
        p += min(rest.end - p, 16)
    return NULL


cdef int find_by_instructions(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """False if RE2 must do it."""
    cdef const Instruction* links = run.program.links + regex.first_link
    cdef int mark_count = 2 + 2 * regex.variable_count, mark, verdict
    cdef Chain chain
    cdef const uint8_t* p
    chain.program, chain.links_end, chain.text = run.program, links + regex.link_count, text_slice(run, text)
    chain.patience, chain.depth = 500 + 8 * <int64_t>(text.end - text.start), 0
    p = chain.text.start
    while most:
        if links.kind != TEXT_START:
            p = next_opening(run.program, regex, slice_of(p, chain.text.end))
        if p == NULL:
            break
        for mark in range(mark_count):
            chain.marks[mark] = NULL
        chain.hopeless_to = p
        verdict = match_links(&chain, links, p)
        if verdict == ASK_RE2:
            return False
        if verdict == HOLDS and (chain.match_end != p or regex.whole):
            if chain.marks[0] != NULL:  # the target's group has taken part
                for mark in range(mark_count):
                    append_int(found, chain.marks[mark] - run.text.utf8.data if chain.marks[mark] != NULL else -1)
                most -= 1
            p = chain.match_end
        elif verdict == FAILS and chain.hopeless_to > p:
            p = chain.hopeless_to
        elif p != chain.text.end:
            read_code_point(&p)
        else:
            break
        if links.kind == TEXT_START:
            break
    return True
