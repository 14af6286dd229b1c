# `subjson`: finds the value in a text, and proposes what a query selects from it.

cdef enum:
    WORTH_KEEPING = 1024  # bytes of JSON


cdef int is_json_ld(Run* run, Span text) except -1 nogil:
    cdef Slice kind
    if text.kind != STRING or text.origin < 0:
        return text.kind == STRING and text.origin == UNREAD_JSON_LD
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
    spend(run.budget, 8 + run.json.spelled.size)
    text.kind, text.start, text.end = STRING, start, run.text.utf8.size - 1
    return 0


cdef int take_container(Run* run, JsonDocument* document, const uint8_t* p, Span text, bint is_inner) except -1 nogil:
    """Its text first has to be decoded if all its quotes are references."""
    cdef const uint8_t* end = run.text.utf8.data + text.end
    cdef const uint8_t* after = p
    cdef int32_t start = p - run.text.utf8.data
    while after < end and (after[0] | 32 == c'{' or is_space(after[0])):
        after += 1
    if has_prefix(after, end, "&") and not is_inner:
        append_dereferenced(&run.json.spelled, slice_of(p, end))
        return take_spelled(run, document, text, -1)
    document.rest = document.root_end = list_containers(&document.containers, run.text.utf8.data, start, text.end)
    document.root_start = start if document.root_end >= 0 else -1
    return 0


cdef int take_spelled(Run* run, JsonDocument* document, Span text, int32_t rest) except -1 nogil:
    cdef bint is_in_code = document.is_in_code
    keep_spelled(run, &text)
    find_root(run, document, text, True)
    document.rest, document.is_in_code = rest, is_in_code
    return 0


cdef int find_in_code(Run* run, JsonDocument* document, Span text, bint is_inner) except -1 nogil:
    """The next value from the start of the text on."""
    cdef const uint8_t* p = run.text.utf8.data + text.start
    cdef const uint8_t* end = run.text.utf8.data + text.end
    cdef bint is_argument = False
    cdef JsonValue value
    document.root_start = document.rest = -1
    run.json.spelled.size = 0
    while True:
        p = find_literal(p, end, not document.is_in_code, &is_argument)
        if p == NULL:
            return 0
        if is_quote(p[0]):
            if is_inner or read_string(&run.json, p, end, &value) == NULL:
                return 0
            append_unescaped(&run.json.spelled, source_of(&run.json, value))
            return take_spelled(run, document, text, value.end + 1)
        take_container(run, document, p, text, is_inner)
        if document.rest < 0 or stands_alone(run.text.utf8.data + document.rest, end, is_argument):
            return 0
        p, document.root_start, document.rest = run.text.utf8.data + document.rest, -1, -1
        document.is_in_code = True


cdef int find_root(Run* run, JsonDocument* document, Span text, bint is_inner) except -1 nogil:
    cdef Slice whole = text_slice(run, text)
    cdef const uint8_t* p = skip_wrapping(whole.start, whole.end)
    cdef Members members = Members(JSON_ARRAY, 0, text.end, 0)
    cdef JsonValue value
    document.root_start, document.containers.size, run.json.spelled.size = -1, 0, 0
    document.rest, document.is_in_code = -1, False
    if p == whole.end:
        return 0
    if p[0] | 32 == c'{':
        return take_container(run, document, p, text, is_inner)
    if read_value(&run.json, &members, p, &value) == whole.end and (
            value.kind != JSON_NULL or is_exactly(slice_of(p, whole.end), "null")):
        document.root_start, document.root_end = p - run.text.utf8.data, text.end
        return 0
    document.is_in_code, text.start = True, p - run.text.utf8.data
    return find_in_code(run, document, text, is_inner)


cdef const JsonDocument* document_in(Run* run, Span text) except NULL nogil:
    """The largest texts of a page are gone through only once."""
    cdef JsonDocument* document = &run.documents[<int>KEPT_DOCUMENTS]
    cdef JsonDocument* kept
    cdef Py_ssize_t size = text.end - text.start, index
    for index in range(KEPT_DOCUMENTS if size >= WORTH_KEEPING else 0):
        kept = &run.documents[index]
        if kept.start == text.start and kept.end == text.end:
            return kept
        if kept.end - kept.start < size:
            document, size = kept, kept.end - kept.start
    document.start, document.end, document.has_references = text.start, text.end, is_json_ld(run, text)
    document.is_item, run.json.document = text.kind == STRING and text.origin == ITEM_JSON, document
    spend(run.budget, 20 + ((text.end - text.start) >> 2))
    find_root(run, document, text, False)
    return document


cdef JsonValue root_of(const Json* j) noexcept nogil:
    cdef Members members = Members(JSON_ARRAY, 0, j.document.root_end, 0)
    cdef JsonValue root
    read_value(j, &members, j.text.data + j.document.root_start, &root)
    return root


cdef inline int32_t origin_of_parts(const Json* j) noexcept nogil:
    return ITEM_JSON if j.document.is_item else READ_JSON


cdef int list_by_library(Run* run, const Rule* rule, JsonValue subject, bint is_whole, Span target) except -1 with gil:
    """jmespath gets plain JSON, which is kept for the page's other queries."""
    cdef dict kept = (<dict>run.page_notes).setdefault("json", {})
    cdef Spans* found = &run.slots[rule.slot].spans
    query = (<object>run.program.tables).library_queries[rule.query]
    place = (subject.start, subject.end) if subject.kind in (JSON_OBJECT, JSON_ARRAY) else None
    if place is None or place not in kept:
        run.json.spelled.size = 0
        serialise_json(&run.json, subject, 0)
        if run.json.is_broken:
            return 0
        if len(kept) > KEPT_DOCUMENTS:
            kept.clear()
        kept[place] = query.loaded(to_bytes(&run.json.spelled))
    spend(run.budget, 1000 + 2 * (subject.end - subject.start))
    for value, is_number in query.select(kept[place], is_whole):
        run.json.spelled.size, target.origin = 0, A_JSON_NUMBER if is_number else origin_of_parts(&run.json)
        append_slice(&run.json.spelled, slice_of_bytes(value))
        keep_spelled(run, &target)
        append_span(found, target)
    return 0


cdef int list_value(Run* run, const Rule* rule, JsonValue value, Span target) except -1 nogil:
    cdef Json* j = &run.json
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Slice text
    if value.kind == JSON_NULL:
        j.has_computed |= value.null_cause == COMPUTED
        return 0
    if value.kind in (JSON_OBJECT, JSON_ARRAY) and rule.keeps_source and not run.program.keeps_all:
        target.origin = UNREAD_JSON_LD if j.document.has_references else origin_of_parts(j)
        return append_span(found, span_of(STRING, target.first, target.origin, value.start, value.end))
    j.spelled.size, target.origin = 0, A_JSON_NUMBER if is_json_number(value) else origin_of_parts(j)
    if is_json_text(value):
        string_text(j, value, 0, &text)
        append_slice(&j.spelled, text)
    else:
        serialise_json(j, value, 0)
    keep_spelled(run, &target)
    return append_span(found, target)


cdef int list_selected(Run* run, const Rule* rule, Span target) except -1 nogil:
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
        return list_by_library(run, rule, root if j.is_declined else result, j.is_declined, target)
    if not is_json_list(result):
        return list_value(run, rule, result, target)
    members = members_of(result)
    while next_member(j, &members, &_key, &item):
        list_value(run, rule, item, target)
    return 0


cdef inline Json* begin_json(Run* run) noexcept nogil:
    cdef Json* j = &run.json
    j.text, j.budget, j.document = &run.text.utf8, run.budget, NULL
    j.nodes, j.strings = run.program.query_nodes, run.program.strings
    return j


cdef int go_to_further_value(Run* run, Span* text, bint* is_broken) except -1 nogil:
    """Whether any of the text is left. The reader's document then says whether that has a value."""
    cdef Json* j = &run.json
    cdef JsonDocument* further = &run.documents[<int>KEPT_DOCUMENTS]
    if not 0 <= j.document.rest < text.end:
        return False
    further.has_references, further.is_in_code = j.document.has_references, j.document.is_in_code
    further.is_item, text.start, j.document = False, j.document.rest, further
    find_in_code(run, further, text[0], False)
    spend(run.budget, 20 + (((further.rest if further.rest >= 0 else text.end) - text.start) >> 1))
    # Members after the end mean that a bracket has closed too soon.
    if further.root_start < 0 and not further.is_in_code:
        is_broken[0] |= has_prefix(text_slice(run, trimmed(run, text[0])).start, text_slice(run, text[0]).end, ",")
    return True


cdef int list_from_text(Run* run, const Rule* rule, Span source, bint reads_code) except -1 nogil:
    """Fill the rule's slot from each value in the text. Returns whether it gave nothing and was not all readable."""
    cdef Json* j = &run.json
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Span text, target = span_of(STRING, source.first, READ_JSON, 0, 0)
    cdef bint is_broken
    cdef Py_ssize_t size
    found.size = 0
    text_of(run, source, &text)
    text = trimmed(run, text)
    if text.start == text.end:
        return False
    j.document = document_in(run, text)
    if j.document.is_in_code and not reads_code:
        return False
    is_broken = j.document.root_start < 0
    while j.document.root_start >= 0:
        j.is_broken, j.has_computed, size = False, False, found.size
        list_selected(run, rule, target)
        is_broken |= j.is_broken or j.has_computed
        found.size = size if j.is_broken else found.size
        if not go_to_further_value(run, &text, &is_broken):
            break
    return is_broken and not found.size


cdef int plain_json_answers(Run* run, const Rule* rule) except -1 nogil:
    """Whether one of the page's scripts that is no code gives a value. Trackers have a `name` and a `url` too."""
    cdef RuleState* state = &run.slots[rule.slot].state.rule
    cdef Py_ssize_t index
    if not state.has_asked_plain_json:
        state.has_asked_plain_json = True
        for index in range(instances_of(run, rule.scripts).size):
            if not state.plain_json_answers:
                list_from_text(run, rule, instances_of(run, rule.scripts).data[index], False)
                state.plain_json_answers = run.slots[rule.slot].spans.size > 0
    return state.plain_json_answers


cdef int propose_json(Run* run, Search* search) except -1 nogil:
    cdef const Rule* rule = search.rule
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Json* j = begin_json(run)
    cdef Py_ssize_t at
    cdef bint has_rivals = rule.scripts >= 0 and instances_of(run, rule.scripts).size > 1
    cdef bint is_unreadable
    is_unreadable = list_from_text(run, rule, search.source, not has_rivals)
    if has_rivals and not found.size and j.document != NULL and j.document.is_in_code:
        is_unreadable = not plain_json_answers(run, rule) and list_from_text(run, rule, search.source, True)
        found.size = 0 if run.slots[rule.slot].state.rule.plain_json_answers else found.size
    if is_unreadable:
        run.slots[rule.slot].counts.unreadable += 1
        return append_int(&run.unreadable, rule.key) if rule.key >= 0 else 0
    for at in range(found.size):
        if search.kept.size < search.stop:
            propose(run, search, found.data[at])
    return 0
