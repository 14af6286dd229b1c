# `subjson`: finds the value in a text, and proposes what a query selects from it.

cdef enum:
    WORTH_KEEPING = 1024  # bytes of JSON


cdef int is_json_ld(Run* run, Span text) except -1 nogil:
    cdef Slice kind
    if text.kind != STRING or text.last < 0:
        return text.kind == STRING and text.last == UNREAD_JSON_LD
    if run.nodes.tag[text.first] != T_SCRIPT or not find_written(run.tree, text.first, "type", &kind):
        return False
    run.scratch.size = 0
    append_value(&run.scratch, kind, kind.end)
    kind = without_spaces(contents(&run.scratch))
    return has_prefix(kind.start, kind.end, "application/ld+json")


cdef int keep_spelled(Run* run, Span* text) except -1 nogil:
    """Move what the reader has spelled into the text buffer, and point `text` at it."""
    cdef int32_t start = run.text.utf8.size
    append_slice(&run.text.utf8, contents(&run.json.spelled))
    append_byte(&run.text.utf8, 0)
    spend(run.allowance, 8 + run.json.spelled.size)
    text.kind, text.start, text.end = STRING, start, run.text.utf8.size - 1
    return 0


cdef int find_root(Run* run, JsonDocument* document, Span text, bint is_inner) except -1 nogil:
    """Its text may first have to be decoded: if all its quotes are references, or if it is a string in code."""
    cdef Slice whole = text_slice(run, text)
    cdef const uint8_t* p = skip_wrapping(whole.start, whole.end)
    cdef Members members = Members(JSON_ARRAY, 0, text.end, 0)
    cdef JsonValue value
    cdef const uint8_t* after
    document.root_start, document.containers.size, run.json.spelled.size = -1, 0, 0
    if p == whole.end:
        return 0
    if p[0] | 32 != c'{':
        if read_value(&run.json, &members, p, &value) == whole.end and (
                value.kind != JSON_NULL or is_exactly(slice_of(p, whole.end), "null")):
            document.root_start, document.root_end = p - run.text.utf8.data, text.end
            return 0
        p = find_literal(p, whole.end)
    if p == NULL or is_quote(p[0]):
        if p == NULL or is_inner or read_string(&run.json, p, whole.end, &value) == NULL:
            return 0
        append_unescaped(&run.json.spelled, source_of(&run.json, value))
        keep_spelled(run, &text)
        return find_root(run, document, text, True)
    after = p
    while after < whole.end and (after[0] | 32 == c'{' or is_space(after[0])):
        after += 1
    if has_prefix(after, whole.end, "&") and not is_inner:
        append_dereferenced(&run.json.spelled, slice_of(p, whole.end))
        keep_spelled(run, &text)
        return find_root(run, document, text, True)
    document.root_end = list_containers(&document.containers, run.text.utf8.data, p - run.text.utf8.data, text.end)
    document.root_start = p - run.text.utf8.data if document.root_end >= 0 else -1
    return 0


cdef const JsonDocument* document_in(Run* run, Span text) except NULL nogil:
    """The largest texts of a page are gone through only once."""
    cdef JsonDocument* document = &run.documents[<int>KEPT_DOCUMENTS]
    cdef JsonDocument* kept
    cdef Py_ssize_t size = text.end - text.start, at
    for at in range(KEPT_DOCUMENTS if size >= WORTH_KEEPING else 0):
        kept = &run.documents[at]
        if kept.start == text.start and kept.end == text.end:
            return kept
        if kept.end - kept.start < size:
            document, size = kept, kept.end - kept.start
    document.start, document.end, document.has_references = text.start, text.end, is_json_ld(run, text)
    run.json.document = document
    spend(run.allowance, 20 + ((text.end - text.start) >> 2))
    find_root(run, document, text, False)
    return document


cdef JsonValue root_of(const Json* j) noexcept nogil:
    cdef Members members = Members(JSON_ARRAY, 0, j.document.root_end, 0)
    cdef JsonValue root
    read_value(j, &members, j.text.data + j.document.root_start, &root)
    return root


cdef int list_by_library(Run* run, const Rule* rule, JsonValue subject, bint is_whole, Span origin) except -1 with gil:
    """jmespath gets plain JSON, which is kept for the page's other queries."""
    cdef dict kept = (<dict>run.page_notes).setdefault("json", {})
    cdef Spans* found = &run.slots[rule.slot].spans
    query = (<object>run.program.tables).library_queries[rule.query]
    place = (subject.start, subject.end) if subject.kind in (JSON_OBJECT, JSON_ARRAY) else None
    if place is None or place not in kept:
        run.json.spelled.size = 0
        spell_json(&run.json, subject, 0)
        if run.json.is_broken:
            return 0
        if len(kept) > KEPT_DOCUMENTS:
            kept.clear()
        kept[place] = query.loaded(to_bytes(&run.json.spelled))
    spend(run.allowance, 1000 + 2 * (subject.end - subject.start))
    for value, is_number in query.select(kept[place], is_whole):
        run.json.spelled.size, origin.last = 0, A_JSON_NUMBER if is_number else READ_JSON
        append_slice(&run.json.spelled, slice_of_bytes(value))
        keep_spelled(run, &origin)
        append_span(found, origin)
    return 0


cdef int list_value(Run* run, const Rule* rule, JsonValue value, Span origin) except -1 nogil:
    cdef Json* j = &run.json
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Slice text
    if value.kind == JSON_NULL:
        return 0
    if value.kind in (JSON_OBJECT, JSON_ARRAY) and rule.keeps_source and not run.program.keeps_all:
        origin.last = UNREAD_JSON_LD if j.document.has_references else READ_JSON
        return append_span(found, span_of(STRING, origin.first, origin.last, value.start, value.end))
    j.spelled.size, origin.last = 0, A_JSON_NUMBER if is_json_number(value) else READ_JSON
    if is_json_text(value):
        string_text(j, value, 0, &text)
        append_slice(&j.spelled, text)
    else:
        spell_json(j, value, 0)
    keep_spelled(run, &origin)
    return append_span(found, origin)


cdef int list_selected(Run* run, const Rule* rule, Span origin) except -1 nogil:
    """Into the rule's slot. A list gives its items."""
    cdef const Query* query = &run.program.queries[rule.query]
    cdef Json* j = &run.json
    cdef JsonValue root = root_of(j), result, _key, item
    cdef Members members
    j.values.size = j.pending.size = j.is_declined = 0
    evaluate_query(j, query.root, root, &result)
    if j.is_broken:
        return 0
    if j.is_declined or query.is_partial:
        return list_by_library(run, rule, root if j.is_declined else result, j.is_declined, origin)
    if not is_json_list(result):
        return list_value(run, rule, result, origin)
    members = members_of(result)
    while next_member(j, &members, &_key, &item):
        list_value(run, rule, item, origin)
    return 0


cdef int propose_json(Run* run, Search* search) except -1 nogil:
    cdef Json* j = &run.json
    cdef Spans* found = &run.slots[search.rule.slot].spans
    cdef Span text, origin = span_of(STRING, search.source.first, READ_JSON, 0, 0)
    cdef Py_ssize_t at
    text_of(run, search.source, &text)
    text = trimmed(run, text)
    if text.start == text.end:
        return 0
    j.text, j.allowance = &run.text.utf8, run.allowance
    j.nodes, j.strings = run.program.query_nodes, run.program.strings
    j.document = document_in(run, text)
    j.is_broken, found.size = j.document.root_start < 0, 0
    if not j.is_broken:
        list_selected(run, search.rule, origin)
    if j.is_broken:
        run.slots[search.rule.slot].state[1] += 1
        return append_int(&run.unreadable, search.rule.key) if search.rule.key >= 0 else 0
    for at in range(found.size):
        if search.kept.size < search.stop:
            propose(run, search, found.data[at])
    return 0
