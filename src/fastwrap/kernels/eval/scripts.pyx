# Evaluates `subjson`: finds the JSON values in a text, and proposes what a JMESPath query selects from them.
#
# The text may be plain JSON, or code that holds values, such as `var data = {...};` or `JSON.parse("...")`. A
# JsonDocument (kernels/json/) says where the value in hand, its root, lies in the text. `run.json` is the reader, and
# its buffer `spelled` takes decoded or serialised text. `is_inner` means that a text has been decoded once already, and
# is not to be decoded again.

cdef enum:
    WORTH_KEEPING = 1024  # bytes of JSON


cdef int is_json_ld(Run* run, Span text) except -1 nogil:
    """Return whether a text comes from a JSON-LD script and still has its character references."""
    cdef Slice kind
    if text.kind != STRING or text.origin < 0:
        return text.kind == STRING and text.origin == UNREAD_JSON_LD
    if run.nodes.tag[text.first] != T_SCRIPT or not find_written(run.tree, text.first, "type", &kind):
        return False
    run.scratch.size = 0
    append_value(&run.scratch, kind, kind.end)
    kind = without_spaces(contents(&run.scratch))
    return has_prefix(kind.start, kind.end, "application/ld+json")


cdef int store_json_output(Run* run, Span* text) except -1 nogil:
    """Copy the reader's output, `run.json.spelled`, into the text buffer, and point `text` at the copy."""
    cdef int32_t start = run.text.utf8.size
    append_slice(&run.text.utf8, contents(&run.json.spelled))
    append_byte(&run.text.utf8, 0)
    spend(run.budget, 8 + run.json.spelled.size)
    text.kind, text.start, text.end = STRING, start, run.text.utf8.size - 1
    return 0


cdef int take_container(Run* run, JsonDocument* document, const uint8_t* p, Span text, bint is_inner) except -1 nogil:
    """Make the object or array at `p` the document's root.

    If its quotes are written as character references, its text is decoded first.
    """
    cdef const uint8_t* end = run.text.utf8.data + text.end
    cdef const uint8_t* after = p
    cdef int32_t start = p - run.text.utf8.data
    # `| 32` turns `[` into `{`.
    while after < end and (after[0] | 32 == c'{' or is_space(after[0])):
        after += 1
    if has_prefix(after, end, "&") and not is_inner:
        append_dereferenced(&run.json.spelled, slice_of(p, end))
        return take_decoded(run, document, text, -1)
    document.rest = document.root_end = list_containers(&document.containers, run.text.utf8.data, start, text.end)
    document.root_start = start if document.root_end >= 0 else -1
    return 0


cdef int take_decoded(Run* run, JsonDocument* document, Span text, int32_t rest) except -1 nogil:
    """Find the document's root in the text that the reader has just decoded. The search is to go on at `rest`."""
    cdef bint is_in_code = document.is_in_code
    store_json_output(run, &text)
    find_root(run, document, text, True)
    document.rest, document.is_in_code = rest, is_in_code
    return 0


cdef int find_in_code(Run* run, JsonDocument* document, Span text, bint is_inner) except -1 nogil:
    """Make the first value in a piece of code the document's root. `root_start` is -1 if there is none."""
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
            return take_decoded(run, document, text, value.end + 1)
        take_container(run, document, p, text, is_inner)
        if document.rest < 0 or stands_alone(run.text.utf8.data + document.rest, end, is_argument):
            return 0
        p, document.root_start, document.rest = run.text.utf8.data + document.rest, -1, -1
        document.is_in_code = True


cdef int find_root(Run* run, JsonDocument* document, Span text, bint is_inner) except -1 nogil:
    """Find the first value of a text, which is JSON or code, and make it the document's root."""
    cdef Slice whole = text_slice(run, text)
    cdef const uint8_t* p = skip_wrapping(whole.start, whole.end)
    cdef Members members = Members(JSON_ARRAY, 0, text.end, 0)
    cdef JsonValue value
    document.root_start, document.containers.size, run.json.spelled.size = -1, 0, 0
    document.rest, document.is_in_code = -1, False
    if p == whole.end:
        return 0
    if p[0] | 32 == c'{':  # or `[`
        return take_container(run, document, p, text, is_inner)
    if read_value(&run.json, &members, p, &value) == whole.end and (
            value.kind != JSON_NULL or is_exactly(slice_of(p, whole.end), "null")):
        document.root_start, document.root_end = p - run.text.utf8.data, text.end
        return 0
    document.is_in_code, text.start = True, p - run.text.utf8.data
    return find_in_code(run, document, text, is_inner)


cdef const JsonDocument* document_in(Run* run, Span text) except NULL nogil:
    """Return the document of a text. Those of the page's largest texts are kept, so each is read only once."""
    cdef JsonDocument* document = &run.documents[<int>KEPT_DOCUMENTS]
    cdef JsonDocument* kept
    cdef Py_ssize_t size = text.end - text.start, index
    if size >= WORTH_KEEPING:
        for index in range(KEPT_DOCUMENTS):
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


cdef JsonValue root_of(const Json* reader) noexcept nogil:
    cdef Members members = Members(JSON_ARRAY, 0, reader.document.root_end, 0)
    cdef JsonValue root
    read_value(reader, &members, reader.text.data + reader.document.root_start, &root)
    return root


cdef inline int32_t origin_of_parts(const Json* reader) noexcept nogil:
    """Return the `origin` (spans.pyx) of the texts that are taken from the reader's document."""
    return ITEM_JSON if reader.document.is_item else READ_JSON


cdef int list_by_library(Run* run, const Rule* rule, JsonValue subject, bint is_whole, Span target) except -1 with gil:
    """Append to the rule's slot what the jmespath library selects from `subject`.

    With `is_whole` it runs the whole query, and otherwise the part that the kernel has left. The parsed JSON is kept
    for the page's other queries.
    """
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
        store_json_output(run, &target)
        append_span(found, target)
    return 0


cdef int list_value(Run* run, const Rule* rule, JsonValue value, Span target) except -1 nogil:
    """Append one selected value to the rule's slot, as a text. A null gives nothing."""
    cdef Json* reader = &run.json
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Slice text
    if value.kind == JSON_NULL:
        reader.has_computed |= value.null_cause == COMPUTED
        return 0
    if value.kind in (JSON_OBJECT, JSON_ARRAY) and rule.keeps_source and not run.program.keeps_all:
        target.origin = UNREAD_JSON_LD if reader.document.has_references else origin_of_parts(reader)
        return append_span(found, span_of(STRING, target.first, target.origin, value.start, value.end))
    reader.spelled.size, target.origin = 0, A_JSON_NUMBER if is_json_number(value) else origin_of_parts(reader)
    if is_json_text(value):
        string_text(reader, value, 0, &text)
        append_slice(&reader.spelled, text)
    else:
        serialise_json(reader, value, 0)
    store_json_output(run, &target)
    return append_span(found, target)


cdef int list_selected(Run* run, const Rule* rule, Span target) except -1 nogil:
    """Run the rule's query on the document, and append the result to the rule's slot. A list gives its items."""
    cdef const Query* query = &run.program.queries[rule.query]
    cdef Json* reader = &run.json
    cdef JsonValue root = root_of(reader), result, _key, item
    cdef Members members
    reader.values.size = reader.pending.size = reader.is_declined = 0
    evaluate_query(reader, query.root, root, &result)
    if reader.is_broken:
        return 0
    if reader.is_declined or query.is_partial:
        return list_by_library(run, rule, root if reader.is_declined else result, reader.is_declined, target)
    if not is_json_list(result):
        return list_value(run, rule, result, target)
    members = members_of(result)
    while next_member(reader, &members, &_key, &item):
        list_value(run, rule, item, target)
    return 0


cdef inline Json* begin_json(Run* run) noexcept nogil:
    cdef Json* reader = &run.json
    reader.text, reader.budget, reader.document = &run.text.utf8, run.budget, NULL
    reader.nodes, reader.strings = run.program.query_nodes, run.program.strings
    return reader


cdef int go_to_further_value(Run* run, Span* text, bint* is_broken) except -1 nogil:
    """Look for another value after the one in hand, and return whether any of the text was left to search.

    The reader's document then says whether a value was found.
    """
    cdef Json* reader = &run.json
    cdef JsonDocument* further = &run.documents[<int>KEPT_DOCUMENTS]
    if not 0 <= reader.document.rest < text.end:
        return False
    further.has_references, further.is_in_code = reader.document.has_references, reader.document.is_in_code
    further.is_item, text.start, reader.document = False, reader.document.rest, further
    find_in_code(run, further, text[0], False)
    spend(run.budget, 20 + (((further.rest if further.rest >= 0 else text.end) - text.start) >> 1))
    # Members after the end mean that a bracket has closed too soon.
    if further.root_start < 0 and not further.is_in_code:
        is_broken[0] |= has_prefix(text_slice(run, trimmed(run, text[0])).start, text_slice(run, text[0]).end, ",")
    return True


cdef int list_from_text(Run* run, const Rule* rule, Span source, bint reads_code) except -1 nogil:
    """Fill the rule's slot from each value in the text.

    Return whether it gave nothing and was not all readable. A text that is code is passed over unless `reads_code`.
    """
    cdef Json* reader = &run.json
    cdef Spans* found = &run.slots[rule.slot].spans
    cdef Span text, target = span_of(STRING, source.first, READ_JSON, 0, 0)
    cdef bint is_broken
    cdef Py_ssize_t size
    found.size = 0
    text_of(run, source, &text)
    text = trimmed(run, text)
    if text.start == text.end:
        return False
    reader.document = document_in(run, text)
    if reader.document.is_in_code and not reads_code:
        return False
    is_broken = reader.document.root_start < 0
    while reader.document.root_start >= 0:
        reader.is_broken, reader.has_computed, size = False, False, found.size
        list_selected(run, rule, target)
        is_broken |= reader.is_broken or reader.has_computed
        found.size = size if reader.is_broken else found.size
        if not go_to_further_value(run, &text, &is_broken):
            break
    return is_broken and not found.size


cdef int plain_json_answers(Run* run, const Rule* rule) except -1 nogil:
    """Return whether any of the page's scripts that is plain JSON gives the rule a value.

    Scripts that are code are then ignored, because trackers have a `name` and a `url` too.
    """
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
    cdef Json* reader = begin_json(run)
    cdef Py_ssize_t index
    cdef bint has_rivals = rule.scripts >= 0 and instances_of(run, rule.scripts).size > 1
    cdef bint is_unreadable
    is_unreadable = list_from_text(run, rule, search.source, not has_rivals)
    if has_rivals and not found.size and reader.document != NULL and reader.document.is_in_code:
        is_unreadable = not plain_json_answers(run, rule) and list_from_text(run, rule, search.source, True)
        found.size = 0 if run.slots[rule.slot].state.rule.plain_json_answers else found.size
    if is_unreadable:
        run.slots[rule.slot].counts.unreadable += 1
        return append_int(&run.unreadable, rule.key) if rule.key >= 0 else 0
    for index in range(found.size):
        if search.kept.size < search.stop:
            propose(run, search, found.data[index])
    return 0
