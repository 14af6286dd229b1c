# Stops the scan of a page once the rest of the page can no longer change the result.
#
# A watch (Watch, in plan.pxd) is what one rule waits for. It is settled when the rule has the nodes that it needs, or
# when none of its tags is still to come. The scanner pauses now and then to check, and stops when all watches are
# settled. To probe is to run a rule's path on the partial tree. plan/watches.py says which programs allow this.

cdef enum:
    PAUSE_BYTES = 1024  # the least distance between two pauses
    LEAST_PAGE_BYTES = 4096  # a smaller page is scanned whole
    MOST_TAGS_READ = 100  # in the search for a watch's last tag
    LONGEST_TAG_READ = 4096  # bytes
    MOST_PROBING_STEPS = 6000  # of work, for all the probes of a page


cdef struct Settling:
    Scanner* scanner
    Run* run
    const Program* program
    Budget budget  # a separate budget, so that probing costs the page nothing
    bint has_begun_run  # at this pause
    Py_ssize_t watch  # the first watch that is not yet settled
    int32_t bare_roots[2]  # `html` and `body`, if they had no attributes when a watch was settled; otherwise -1
    const uint8_t* last_tag  # the last start tag of that watch: NULL until sought, and a passed place if none


cdef inline Slice watched_name(const Program* program, int32_t number) noexcept nogil:
    return program.strings[program.tags[program.numbers[number]]]


cdef int has_first_nodes(Settling* settling, const Watch* watch) except -1 nogil:
    """Return whether the watch's path already selects as many complete nodes, or attributes, as it needs.

    A node is complete once another has begun outside it.
    """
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


cdef int may_be_watched_tag(Settling* settling, const Watch* watch, const uint8_t* name_end) except -1 nogil:
    """Return whether the start tag whose name ends at `name_end` may have the attribute that the watch asks for."""
    cdef Bytes* decoded = &settling.scanner.scratch
    cdef Slice value, word = settling.program.strings[watch.word]
    cdef AttributeCursor cursor
    cursor.at, cursor.limit = name_end, name_end + min(settling.scanner.tree.source.end - name_end, LONGEST_TAG_READ)
    cdef bint has_attribute = find_attribute(&cursor, settling.program.strings[watch.attribute], &value)
    if cursor.at == cursor.limit or not has_attribute or word.start == word.end:
        return has_attribute or cursor.at == cursor.limit
    decoded.size = 0
    reserve_bytes(decoded, 0)
    append_value(decoded, value, cursor.limit)
    return find_first(decoded.data, decoded.data + decoded.size, word) != NULL


cdef int find_last_tag(Settling* settling, const Watch* watch, Slice name) except -1 nogil:
    """Move `settling.last_tag` on to the last start tag of this name that the watch may be waiting for."""
    cdef const uint8_t* end = settling.scanner.tree.source.end
    cdef const uint8_t* found = last_start_tag(settling.last_tag + 1, end, end, name)
    cdef int _count
    if watch.attribute >= 0:
        for _count in range(MOST_TAGS_READ):
            if found == NULL or may_be_watched_tag(settling, watch, found + 1 + (name.end - name.start)):
                break
            found = last_start_tag(settling.last_tag + 1, found, end, name)
    if found != NULL:
        settling.last_tag = found
    return 0


cdef int is_past_its_tags(Settling* settling, const Watch* watch) except -1 nogil:
    """Return whether no tag of the watch starts in the rest of the page, and none is open that must be closed."""
    cdef Scanner* scanner = settling.scanner
    cdef Py_ssize_t index
    cdef int32_t number, tag
    if settling.last_tag == NULL:
        settling.last_tag = scanner.resume - 1
        for number in range(watch.first_tag, watch.first_tag + watch.tag_count):
            find_last_tag(settling, watch, watched_name(settling.program, number))
    if settling.last_tag >= scanner.resume:
        return False
    for number in range(watch.first_tag, watch.first_tag + (0 if watch.may_be_open else watch.tag_count)):
        tag = find_tag(scanner.tree, watched_name(settling.program, number))
        for index in range(scanner.current + 1 - scanner.stack):
            if scanner.nodes.tag[scanner.stack[index].node] == tag:
                return False
    return True


cdef inline bint has_new_root_attributes(const Settling* settling) noexcept nogil:
    """Return whether a second `html` or `body` tag has added attributes since a watch was settled."""
    cdef int index
    for index in range(2):
        if settling.bare_roots[index] >= 0 and settling.scanner.nodes.attributes[settling.bare_roots[index]]:
            return True
    return False


cdef Py_ssize_t next_pause(Settling* settling) except -1 nogil:
    """Return the offset at which to pause next: 0 if every watch is settled, and INT32_MAX to scan to the end."""
    cdef Scanner* scanner = settling.scanner
    cdef Py_ssize_t offset = scanner.resume - scanner.tree.source.start
    cdef const Watch* watch
    if not may_yet_be_quiet(scanner) or has_new_root_attributes(settling):
        return INT32_MAX
    if not is_quiet(scanner):
        return offset + PAUSE_BYTES + offset // 16
    settling.has_begun_run = False
    while settling.watch < settling.program.watch_count:
        watch = &settling.program.watches[settling.watch]
        if may_probe(settling, watch):
            # What the head lacks is often not there at all, and a look for its tag is quicker than the scan.
            if not has_first_nodes(settling, watch) and not (
                    scanner.body and watch.tag_count and is_past_its_tags(settling, watch)):
                return offset + PAUSE_BYTES + offset // 4
        elif not watch.tag_count:
            return INT32_MAX
        elif not is_past_its_tags(settling, watch):
            return max(settling.last_tag + 1 - scanner.tree.source.start, offset + PAUSE_BYTES + offset // 16)
        settling.watch, settling.last_tag = settling.watch + 1, NULL
        settling.bare_roots[0] = -1 if scanner.nodes.attributes[0] else 0
        settling.bare_roots[1] = -1 if not scanner.body or scanner.nodes.attributes[scanner.body] else scanner.body
    return 0


cdef int scan_as_needed(
    Scanner* scanner, Tree* tree, Slice source, Syntax syntax, Run* run, const Program* program, Budget* budget
) except -1 nogil:
    """Scan a page into `tree`, as far as the program needs."""
    cdef Settling settling
    cdef Py_ssize_t pause = PAUSE_BYTES
    cdef const uint32_t* inherited = program.inherited if program.inherited != NULL else INHERITED
    if not MAY_SKIP or program.keeps_all:
        return scan(scanner, tree, source, syntax, budget, False)
    if not program.watch_count or source.end - source.start < LEAST_PAGE_BYTES:
        return scan_to(scanner, tree, source, syntax, budget, False, INT32_MAX, inherited)
    settling.scanner, settling.run, settling.program, settling.budget = scanner, run, program, budget[0]
    settling.budget.work = settling.budget.work_left = INT64_MAX
    settling.watch, settling.last_tag, settling.bare_roots[0], settling.bare_roots[1] = 0, NULL, -1, -1
    scan_to(scanner, tree, source, syntax, budget, False, pause, inherited)
    while scanner.resume != NULL:
        pause = next_pause(&settling)
        if not pause:
            break
        resume_scan(scanner, pause)
    return 0
