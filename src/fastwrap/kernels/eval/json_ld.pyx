# Reads JSON-LD into a graph of items.
#
# Each JSON object becomes an Item and each value a Datum (both in items/graph.pyx), and they are known by number. The
# `read_ld_` functions return the number of the datum that they made. A name that the `@context` does not define is
# taken to be schema.org's.

cdef struct LdPlace:  # where a value stands in JSON-LD
    int32_t node  # the script
    int32_t holder  # the item that has the value, or -1
    int depth
    bint is_type  # the value belongs to `@type`
    int32_t context  # in the run's contexts, or -1


cdef int identify(Run* run, Graph* graph, int32_t number) except -1 nogil:
    """Set the identity of item `number` from its `@id`, so that references to the item can be resolved.

    A relative and an absolute id may be the same. A blank id, such as `_:b0`, holds only within its script.
    """
    cdef const Datum* written = first_text(graph, item_at(graph, number).named[<int>ID_KEY])
    cdef Span address = span_of(STRING, 0, 0, run.text.utf8.size, 0)
    cdef Py_ssize_t size = run.text.utf8.size
    if written == NULL or written.start == written.end:
        return 0
    if has_prefix(datum_text(graph, written).start, datum_text(graph, written).end, "_:"):
        append_digits(&run.text.utf8, item_at(graph, number).node, 1)
    append_slice(&run.text.utf8, datum_text(graph, written))
    address.end = run.text.utf8.size
    if graph.text.data[written.start] in b"#/":
        resolve_url(run, &address)
    item_at(graph, number).identity = intern_name(&graph.ids, text_slice(run, address))
    run.text.utf8.size = size
    return 0


cdef int32_t read_ld_list(Run* run, Graph* graph, JsonValue value, LdPlace place) except -1 nogil:
    cdef int32_t entries = new_datum(graph, LIST_DATUM, -1, -1), entry
    cdef Members members = members_of(value)
    cdef JsonValue _key, item
    while next_member(&run.json, &members, &_key, &item):
        entry = read_ld_value(run, graph, item, place)
        add_entry(graph, entries, entry)
    return entries


cdef int32_t context_of_object(Run* run, JsonValue value, int32_t outer) except -2 nogil:
    """Read an object's `@context` ahead of its other keys, and return the context that holds in the object.

    A context also holds for the keys that are written before it.
    """
    cdef Members members = members_of(value)
    cdef JsonValue key, member
    cdef Slice name
    while next_member(&run.json, &members, &key, &member):
        key_text(&run.json, key, 0, &name)
        if is_exactly(name, "@context"):
            return read_context(run, member, outer)
    return outer


cdef bint is_address(Slice text) noexcept nogil:
    """Return whether an `id` looks like a URL or a fragment, and not like a row number that other things may share."""
    return (find_byte(text.start, text.end, c'#') != text.end or find_byte(text.start, text.end, c'/') != text.end
            or find_byte(text.start, text.end, c':') != text.end)


cdef int resolve_id_alias(Graph* graph, int32_t item) except -1 nogil:
    """Copy an item's `id` to `@id`, if it has no `@id` and the `id` looks like an address."""
    cdef int32_t written = item_at(graph, item).named[<int>ID_ALIAS_KEY], copy
    if written < 0 or item_at(graph, item).named[<int>ID_KEY] >= 0 or datum_at(graph, written).kind != TEXT_DATUM:
        return 0
    if is_address(datum_text(graph, datum_at(graph, written))):
        copy = copy_datum(graph, written)
        add_member(graph, item, ID_KEY, copy)
    return 0


cdef int32_t read_ld_object(Run* run, Graph* graph, JsonValue value, LdPlace place) except -1 nogil:
    """Read an object as an item. An object with `@value`, `@list` or `@set` only wraps a value, and gives that."""
    cdef int32_t item = new_item(graph, place.node, place.holder), key_number, datum, wrapped_datum = -1, item_total
    cdef bint is_outermost = place.holder < 0 and place.depth <= 2, is_type
    cdef Members members = members_of(value)
    cdef JsonValue key, member, aliased_type = NO_VALUE
    cdef Slice name
    if is_outermost:
        place.context = context_of_object(run, value, place.context)
    while next_member(&run.json, &members, &key, &member):
        key_text(&run.json, key, 0, &name)
        if is_exactly(name, "@context"):
            if not is_outermost:
                place.context = read_context(run, member, place.context)
            continue
        expand_term(run, place.context, &name)
        if is_exactly(name, "@value") or is_exactly(name, "@list") or is_exactly(name, "@set"):
            wrapped_datum = read_ld_value(run, graph, member, place)
        elif place.holder < 0 and (is_exactly(name, "@graph") or is_exactly(name, "@included")):
            read_ld_value(run, graph, member, place)
        else:
            key_number = intern_name(&graph.keys, without_vocabulary(name))
            is_type, item_total = key_number == TYPE_KEY, item_count(graph)
            datum = read_ld_value(run, graph, member, LdPlace(place.node, item, place.depth, is_type, place.context))
            add_member(graph, item, key_number, datum)
            if key_number == TYPE_ALIAS_KEY and item_count(graph) == item_total:  # it holds no object
                aliased_type = member
    if wrapped_datum >= 0:
        item_at(graph, item).size, item_at(graph, item).named[<int>TYPE_KEY] = 0, -1
        return wrapped_datum
    if item_at(graph, item).named[<int>TYPE_KEY] < 0 and aliased_type.kind in (JSON_STRING, JSON_ARRAY):
        datum = read_ld_value(run, graph, aliased_type, LdPlace(place.node, item, place.depth, True, place.context))
        add_member(graph, item, TYPE_KEY, datum)
    resolve_id_alias(graph, item)
    identify(run, graph, item)
    return new_datum(graph, OWN_ITEM, item, 0)


cdef int32_t read_ld_value(Run* run, Graph* graph, JsonValue value, LdPlace place) except -1 nogil:
    cdef int32_t start = graph.text.size
    cdef Slice text
    place.depth += 1
    run.json.is_broken |= place.depth > DEEPEST_SPELLING
    if value.kind == JSON_OBJECT:
        return read_ld_object(run, graph, value, place)
    if value.kind == JSON_ARRAY:
        return read_ld_list(run, graph, value, place)
    if value.kind == JSON_STRING:
        string_text(&run.json, value, 0, &text)
        if place.is_type:
            text = without_spaces(text)
            expand_term(run, place.context, &text)
            text = without_vocabulary(text)
        return new_text(graph, text)
    if value.kind == JSON_NUMBER:
        append_json_number(&graph.text, source_of(&run.json, value))
    else:
        append_text(&graph.text, "true" if value.kind == JSON_TRUE else "false" if value.kind == JSON_FALSE else "null")
    return new_datum(graph, LITERAL_DATUM, start, graph.text.size)


cdef int read_json_ld(Run* run, Graph* graph, Span source) except -1 nogil:
    """Read each JSON value in the source's text into the graph, and note the source if any is unreadable.

    A broken value gives no item at all, since its members may have slipped into the wrong objects.
    """
    cdef Json* reader = begin_json(run)
    cdef Py_ssize_t size
    cdef bint is_broken
    cdef Span text
    text_of(run, source, &text)
    text = trimmed(run, text)
    if text.start == text.end:
        return 0
    reader.document = document_in(run, text)
    is_broken = reader.document.root_start < 0
    while reader.document.root_start >= 0:
        reader.is_broken, size = False, graph.items.size
        clear_contexts(&run.contexts)
        read_ld_value(run, graph, root_of(reader), LdPlace(source.first, -1, 0, False, -1))
        if reader.is_broken:
            is_broken, graph.items.size = True, size
        if not go_to_further_value(run, &text, &is_broken):
            break
    return append_int(&graph.unreadable, source.first) if is_broken else 0
