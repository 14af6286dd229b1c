# Values of a @type. One that does not read is a null.

cdef int find_base(Run* run) except -1 nogil:
    cdef const Tree* tree = run.whole_tree
    cdef int32_t node = next_with_tag(&tree.nodes, 0, T_BASE)
    cdef Slice href
    run.knows_base = True
    begin_base(&run.base, run.url, &run.scratch)
    while node < tree.nodes.count and not find_written(tree, node, "href", &href):
        node = next_with_tag(&tree.nodes, node + 1, T_BASE)
    if node < tree.nodes.count:
        run.scratch.size = 0
        append_value(&run.scratch, href, href.end)
        move_base(&run.base, &run.scratch, <Charset>run.charset)
    return 0


cdef inline int resolve_url(Run* run, Span* text) except -1 nogil:
    """With nothing to resolve it by, a link stays as it is written."""
    cdef int32_t start = run.text.utf8.size
    if unlikely(not run.knows_base):
        find_base(run)
    if not run.base.href.size:
        return True
    reserve_bytes(&run.text.utf8, room_for_link(&run.base, text.end - text.start))
    spend(run.allowance, 100)
    if not append_link(&run.text.utf8, &run.base, text_slice(run, text[0]), <Charset>run.charset):
        return False
    text.start, text.end = start, run.text.utf8.size
    return True


cdef int read_only_value(Run* run, const Pattern* pattern, Span text, Reading* reading) except -1 nogil:
    cdef const Concept* reader = run.program.concepts + pattern.reader
    cdef Reading other
    spend(run.allowance, 16 + 2 * (text.end - text.start))
    return (first_reading(run, reader, text, reading) and reading.is_valid
            and (pattern.type != INTEGER_VALUE or reading.is_integer)
            and not next_reading(run, reader, text_slice(run, text), reading.text.end, &other))


cdef int add_typed_cell(Run* run, Tape* tape, int32_t key, const Pattern* pattern, Span text) except -1 nogil:
    cdef Reading reading
    if not (resolve_url(run, &text) if pattern.type == URL_VALUE else read_only_value(run, pattern, text, &reading)):
        add_cell(&tape.record, NULL_CELL, key, 0, 0)
        return remark(tape, key, MISTYPED, text.start != text.end)
    if pattern.type == URL_VALUE:
        return add_text_cell(run, tape, key, text)
    if pattern.type == NUMBER_VALUE:
        return add_number(&tape.record, key, reading.number)
    if pattern.type == INTEGER_VALUE:
        return add_integer(&tape.record, INTEGER_CELL, key, reading.integer)
    if pattern.type == DATE_VALUE:
        return add_integer(&tape.record, DATE_CELL, key, reading.integer)
    return unknown_kind("type", pattern.type)
