# Scanning no further than the fields need. plan/watches.py says which programs allow that, and what a rule awaits.

cdef enum:
    PAUSE_BYTES = 1024  # the least between two looks
    LEAST_PAGE_BYTES = 4096
    MOST_PROBING_STEPS = 6000


cdef struct Settling:
    Scanner* scanner
    Run* run
    const Program* program
    Budget budget  # of its own, so that looking costs the page nothing
    bint has_begun_run  # at this pause
    Py_ssize_t watch  # those before it are settled for good
    int32_t bare_roots[2]  # `html` and `body`, if they had no attributes when a watch was settled; otherwise -1
    const uint8_t* last_tag  # for that watch, once it has been sought; if there is none, a place already passed


cdef inline Slice watched_name(const Program* program, int32_t number) noexcept nogil:
    return program.strings[program.tags[program.numbers[number]]]


cdef int has_first_nodes(Settling* settling, const Watch* watch) except -1 nogil:
    """A node is whole once another has begun outside it."""
    cdef Run* run = settling.run
    cdef int32_t attribute = settling.program.steps[watch.path].attribute
    cdef Py_ssize_t count = 0, index
    cdef const Ints* nodes
    cdef Span value
    if not settling.has_begun_run:
        begin_run(run, settling.program, settling.scanner.tree, &settling.budget, True)
        settling.has_begun_run = True
    nodes = select(run, watch.path, node_span(run, 0), INT32_MAX if attribute >= 0 else watch.needed)
    for index in range(nodes.size):
        if attribute < 0 and run.nodes.last[nodes.data[index]] == run.nodes.count - 1:
            break
        if attribute < 0 or attribute_of(run, attribute, node_span(run, nodes.data[index]), &value):
            count += 1
        if count == watch.needed:
            return True
    return False


cdef inline bint may_probe(const Settling* settling, const Watch* watch) noexcept nogil:
    return (watch.path >= 0 and not (watch.hides_extras and settling.program.counts_extras)
            and settling.budget.work - settling.budget.work_left < MOST_PROBING_STEPS)


cdef bint is_past_its_tags(Settling* settling, const Watch* watch) noexcept nogil:
    cdef Scanner* s = settling.scanner
    cdef const uint8_t* found
    cdef Py_ssize_t index
    cdef int32_t number, tag
    if settling.last_tag == NULL:
        settling.last_tag = s.resume - 1
        for number in range(watch.first_tag, watch.first_tag + watch.tag_count):
            found = last_start_tag(settling.last_tag + 1, s.tree.source.end, watched_name(settling.program, number))
            settling.last_tag = settling.last_tag if found == NULL else found
    if settling.last_tag >= s.resume:
        return False
    for number in range(watch.first_tag, watch.first_tag + (0 if watch.may_be_open else watch.tag_count)):
        tag = find_tag(s.tree, watched_name(settling.program, number))
        for index in range(s.current + 1 - s.stack):
            if s.nodes.tag[s.stack[index].node] == tag:
                return False
    return True


cdef inline bint has_new_root_attributes(const Settling* settling) noexcept nogil:
    cdef int index
    for index in range(2):
        if settling.bare_roots[index] >= 0 and settling.scanner.nodes.attributes[settling.bare_roots[index]]:
            return True
    return False


cdef Py_ssize_t next_pause(Settling* settling) except -1 nogil:
    """0 if every watch is settled."""
    cdef Scanner* s = settling.scanner
    cdef Py_ssize_t offset = s.resume - s.tree.source.start
    cdef const Watch* watch
    if not may_yet_be_quiet(s) or has_new_root_attributes(settling):
        return INT32_MAX
    if not is_quiet(s):
        return offset + PAUSE_BYTES + offset // 16
    settling.has_begun_run = False
    while settling.watch < settling.program.watch_count:
        watch = &settling.program.watches[settling.watch]
        if may_probe(settling, watch):
            # What the head lacks is often not there at all, and a look for its tag is quicker than the scan.
            if not has_first_nodes(settling, watch) and not (
                    s.body and watch.tag_count and is_past_its_tags(settling, watch)):
                return offset + PAUSE_BYTES + offset // 4
        elif not watch.tag_count:
            return INT32_MAX
        elif not is_past_its_tags(settling, watch):
            return max(settling.last_tag + 1 - s.tree.source.start, offset + PAUSE_BYTES + offset // 16)
        settling.watch, settling.last_tag = settling.watch + 1, NULL
        settling.bare_roots[0] = -1 if s.nodes.attributes[0] else 0
        settling.bare_roots[1] = -1 if not s.body or s.nodes.attributes[s.body] else s.body
    return 0


cdef int scan_as_needed(
    Scanner* s, Tree* tree, Slice source, Syntax syntax, Run* run, const Program* program, Budget* budget
) except -1 nogil:
    cdef Settling settling
    cdef Py_ssize_t pause = PAUSE_BYTES
    if not program.watch_count or program.keeps_all or source.end - source.start < LEAST_PAGE_BYTES:
        return scan(s, tree, source, syntax, budget, False)
    settling.scanner, settling.run, settling.program, settling.budget = s, run, program, budget[0]
    settling.budget.work = settling.budget.work_left = INT64_MAX
    settling.watch, settling.last_tag, settling.bare_roots[0], settling.bare_roots[1] = 0, NULL, -1, -1
    scan_to(s, tree, source, syntax, budget, False, pause)
    while s.resume != NULL:
        pause = next_pause(&settling)
        if not pause:
            break
        resume_scan(s, pause)
    return 0
