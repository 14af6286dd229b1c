# Matches the usual regular expressions by backtracking, without the GIL.
#
# plan/regex_instructions.py compiles a regex to a list of instructions (Instruction, in plan.pxd). REPEAT takes some
# characters of a class, FORK tries two ways, and MARK notes where a group starts or ends: `[0-9]+` is MARK, REPEAT,
# MARK. RE2 has said which characters each class has, and a "wide" character is one outside ASCII. A match that
# backtracks too much or nests too deeply is left to RE2. The `match_` and `step_` functions return a Verdict.

cdef enum Verdict:
    FAILS, HOLDS, ASK_RE2


cdef enum:
    MOST_MARKS = 32
    DEEPEST_MATCH = 1000  # nested calls of `match_from`
    IN_WIDE_CLASS = 2  # in a table of `wide_classes`, where 0 is not yet known and 1 is outside the class


cdef struct MatchState:
    const Program* program
    const Instruction* instructions_end  # just after the regex's last instruction
    Slice text
    int64_t steps_left  # how much more work is allowed before RE2 takes over
    int depth
    const uint8_t* hopeless_to  # no match starts before this
    const uint8_t* match_end
    const uint8_t* marks[MOST_MARKS]  # where the target and each variable start and end


cdef int learn_member(const Program* program, int32_t wide_class, uint32_t code) except -1 with gil:
    """Ask RE2 whether a class has a character. The answer goes into the class's table."""
    (<object>program.tables).wide_classes[wide_class].learn(code)
    return 0


cdef int step_over_wide(const Program* program, const Instruction* instruction, const uint8_t** cursor) except -1 nogil:
    """Like `step_over`, for a character outside ASCII."""
    cdef const uint8_t* after = cursor[0]
    cdef uint32_t code = read_code_point(&after)
    cdef Slice known
    if instruction.wide == UNKNOWN_WIDE:
        known = program.wide_classes[instruction.wide_class]
        if code >= known.end - known.start:
            return ASK_RE2
        if not known.start[code]:
            learn_member(program, instruction.wide_class, code)
        if known.start[code] != IN_WIDE_CLASS:
            return FAILS
    elif instruction.wide != ALL_WIDE and <uint32_t>instruction.wide != code:
        return FAILS
    cursor[0] = after
    return HOLDS


cdef inline int step_over(
    const MatchState* state, const Instruction* instruction, const uint8_t** cursor
) except -1 nogil:
    """Move the cursor over one character, if that is in the instruction's class."""
    if cursor[0] == state.text.end or not state.program.strings[instruction.members].start[cursor[0][0]]:
        return FAILS
    if cursor[0][0] >= 0x80:
        return step_over_wide(state.program, instruction, cursor)
    cursor[0] += 1
    return HOLDS


cdef int match_repeat(MatchState* state, const Instruction* instruction, const uint8_t* p) except -1 nogil:
    """Match a REPEAT or LAZY_REPEAT at `p`, and all the instructions after it."""
    cdef int32_t count = 0
    cdef int verdict
    while True:
        if instruction.kind == LAZY_REPEAT and count >= instruction.least:
            verdict = match_from(state, instruction + 1, p)
            if verdict != FAILS:
                return verdict
        verdict = step_over(state, instruction, &p) if count < instruction.most else <int>FAILS
        if verdict == ASK_RE2:
            return verdict
        if verdict == FAILS:
            break
        count += 1
    state.steps_left -= count
    if instruction.leads:
        state.hopeless_to = p
    while instruction.kind == REPEAT and count >= instruction.least:
        verdict = match_from(state, instruction + 1, p) if may_start(state, instruction + 1, p) else <int>FAILS
        if verdict != FAILS or count == instruction.least:
            return verdict
        count -= 1
        p = step_back(p)
    return FAILS


cdef inline int is_in_word(uint32_t code, bint knows_unicode) except -1 nogil:
    return (code < 128 or knows_unicode) and is_word_character(code)


cdef inline int is_at(const MatchState* state, int32_t kind, const uint8_t* p) except -1 nogil:
    """Return whether an assertion, such as the start of a line or a word boundary, holds at `p`."""
    cdef bint is_edge
    if kind in (TEXT_START, LINE_START):
        return p == state.text.start or kind == LINE_START and p[-1] == c'\n'
    if kind in (TEXT_END, LINE_END):
        return p == state.text.end or kind == LINE_END and p[0] == c'\n'
    if kind not in (WORD_EDGE, ASCII_WORD_EDGE, NO_ASCII_WORD_EDGE):
        return unknown_kind("link", kind)
    is_edge = (is_in_word(code_before(state.text.start, p), kind == WORD_EDGE) != 0) != (
        is_in_word(code_at(p, state.text.end), kind == WORD_EDGE) != 0)
    return is_edge != (kind == NO_ASCII_WORD_EDGE)


cdef inline bint may_start(const MatchState* state, const Instruction* instruction, const uint8_t* p) noexcept nogil:
    """Return False if the byte at `p` already shows that the instructions from this one on fail."""
    if instruction == state.instructions_end or instruction.first_bytes < 0:
        return True
    return p != state.text.end and state.program.strings[instruction.first_bytes].start[p[0]]


cdef inline int run_instructions(MatchState* state, const Instruction* instruction, const uint8_t* p) except -1 nogil:
    """Run the instructions from `instruction` to the end. Only `match_from` calls this."""
    cdef const uint8_t* earlier
    cdef const Instruction* preferred
    cdef int verdict
    while instruction != state.instructions_end:
        if instruction.kind == REPEAT and instruction.least == instruction.most == 1:
            verdict = step_over(state, instruction, &p)
            if verdict != HOLDS:
                return verdict
        elif instruction.kind in (REPEAT, LAZY_REPEAT):
            return match_repeat(state, instruction, p)
        elif instruction.kind in (FORK, LAZY_FORK):
            if not may_start(state, instruction, p):
                return FAILS
            preferred = instruction + (1 if instruction.kind == FORK else instruction.least)
            verdict = match_from(state, preferred, p) if may_start(state, preferred, p) else <int>FAILS
            if verdict != FAILS:
                return verdict
            state.steps_left -= 1
            instruction += instruction.least - 1 if instruction.kind == FORK else 0
        elif instruction.kind == JUMP:
            instruction += instruction.least - 1
        elif instruction.kind == MARK:
            earlier, state.marks[instruction.least] = state.marks[instruction.least], p
            verdict = match_from(state, instruction + 1, p)
            if verdict == FAILS:
                state.marks[instruction.least] = earlier
            return verdict
        elif not is_at(state, instruction.kind, p):
            return FAILS
        instruction += 1
    state.match_end = p
    return HOLDS


cdef int match_from(MatchState* state, const Instruction* instruction, const uint8_t* p) except -1 nogil:
    """Match the instructions from `instruction` on at `p`, or give ASK_RE2 if a limit is reached."""
    cdef int verdict
    state.steps_left -= 1
    if state.steps_left < 0 or state.depth == DEEPEST_MATCH:
        return ASK_RE2
    state.depth += 1
    verdict = run_instructions(state, instruction, p)
    state.depth -= 1
    return verdict


cdef inline uint32_t bytes_in_range(Chunk chunk, const uint8_t* bounds) noexcept nogil:
    """Return a bit for each byte of the chunk that is at least bounds[0] and below bounds[1]."""
    return ~mask_of(signed_below(chunk, bounds[0])) & mask_of(signed_below(chunk, bounds[1]))


cdef inline const uint8_t* next_opening(const Program* program, const Regex* regex, Slice rest) noexcept nogil:
    """Return the first position in `rest` at which a match may start, or NULL."""
    cdef const uint8_t* flags
    cdef const uint8_t* second_flags
    cdef const uint8_t* first
    cdef const uint8_t* p = rest.start
    cdef Chunk chunk
    cdef uint32_t hits
    if regex.prefix >= 0:
        return find_text(p, rest.end, program.strings[regex.prefix])
    if regex.openings < 0:
        return p
    flags, second_flags = program.strings[regex.openings].start, program.strings[regex.second_bytes].start
    while p < rest.end:
        chunk = load_whole(p)
        # Two ranges follow the 256 flags. They, and the bytes from 0x7F up, narrow down which flags to look at.
        hits = bytes_in_range(chunk, flags + 256) | bytes_in_range(chunk, flags + 258)
        hits |= mask_of(either(signed_below(chunk, 0), equal(chunk, 0x7F)))
        while hits:
            first = p + lowest_bit(hits)
            if first >= rest.end:
                return NULL
            if flags[first[0]] and (first[0] >= 0x80 or first + 1 == rest.end or second_flags[first[1]]):
                return first
            hits &= hits - 1
        p += min(rest.end - p, 16)
    return NULL


cdef int find_by_instructions(Run* run, const Regex* regex, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """Append the offsets of up to `most` matches to `found`. Return False if RE2 must do the search instead."""
    cdef const Instruction* instructions = run.program.links + regex.first_link
    cdef int mark_count = 2 + 2 * regex.variable_count, mark, verdict
    cdef MatchState state
    cdef const uint8_t* p
    state.program = run.program
    state.instructions_end = instructions + regex.link_count
    state.text = text_slice(run, text)
    state.steps_left, state.depth = 500 + 8 * <int64_t>(text.end - text.start), 0
    p = state.text.start
    while most:
        if instructions.kind != TEXT_START:
            p = next_opening(run.program, regex, slice_of(p, state.text.end))
        if p == NULL:
            break
        for mark in range(mark_count):
            state.marks[mark] = NULL
        state.hopeless_to = p
        verdict = match_from(&state, instructions, p)
        if verdict == ASK_RE2:
            return False
        if verdict == HOLDS and (state.match_end != p or regex.whole):
            if state.marks[0] != NULL:  # the target's group has taken part
                for mark in range(mark_count):
                    append_int(found, state.marks[mark] - run.text.utf8.data if state.marks[mark] != NULL else -1)
                most -= 1
            p = state.match_end
        elif verdict == FAILS and state.hopeless_to > p:
            p = state.hopeless_to
        elif p != state.text.end:
            read_code_point(&p)
        else:
            break
        if instructions.kind == TEXT_START:
            break
    return True
