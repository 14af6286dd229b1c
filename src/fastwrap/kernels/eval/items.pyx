# `subitem`. The page's items are read once for all rules. A text as the parent is read as JSON-LD by itself.

cdef int read_page_items(Run* run) except -1 nogil:
    """Read all three syntaxes in one pass over the elements."""
    cdef Marking* marking = &run.marking
    cdef int32_t node, microdata_scope = -1
    cdef Annotated element
    begin_graph(&run.graph)
    marking.properties.size = marking.referrers.size = marking.subjects.size = marking.described.size = 0
    marking.has_vocabulary = False
    clear_names(&marking.prefixes)
    for node in range(run.nodes.count):
        if not run.nodes.attributes[node]:
            continue
        if run.nodes.tag[node] == T_SCRIPT and is_json_ld(run, span_of(STRING, node, node, 0, 0)):
            read_json_ld(run, &run.graph, node_span(run, node))
        read_annotations(run.tree, node, &element)
        if unlikely(element.present):
            microdata_scope = read_microdata(run, &element, scope_at(run, microdata_scope, node))
            read_rdfa(run, &element)
    if marking.referrers.size:
        follow_item_references(run)
    spend(run.budget, 4 * run.nodes.count)
    return resolve_references(&run.graph)


cdef int has_wanted_type(Run* run, const Graph* graph, const Item* item, int32_t wanted) except -1 nogil:
    cdef int32_t entry = item.named[<int>TYPE_KEY], _value
    cdef bint is_list = entry >= 0 and datum_at(graph, entry).kind == LIST_DATUM
    cdef const Datum* datum
    cdef Py_ssize_t index
    entry = datum_at(graph, entry).start if is_list else entry
    while entry >= 0:
        datum = datum_at(graph, entry)
        if datum.kind == TEXT_DATUM:
            run.scratch.size = 0
            append_slice(&run.scratch, datum_text(graph, datum))
            for index in range(run.scratch.size):
                run.scratch.data[index] = lowered(run.scratch.data[index])
            spend(run.budget, 4 + run.scratch.size)
            if wanted == ANY_TYPED_ITEM or has_phrase(&run.program.lexicons[wanted], contents(&run.scratch), &_value):
                return True
        entry = datum.next if is_list else -1
    return False


cdef int is_wanted_item(Run* run, const Graph* graph, const Item* item, int32_t wanted, Span scope) except -1 nogil:
    """One that only names another counts where that one does not."""
    cdef bint is_outermost = item.holder < 0 or not scope.first <= item_at(graph, item.holder).node <= scope.last
    cdef const Item* meant = item_at(graph, item.meant) if item.meant >= 0 else NULL
    if not item.size or meant != NULL and not (is_outermost and item.size > 1):
        return False
    if meant != NULL and scope.first <= meant.node <= scope.last and is_wanted_item(run, graph, meant, wanted, scope):
        return False
    return is_outermost if wanted == OUTERMOST_ITEMS else has_wanted_type(run, graph, item, wanted)


cdef int count_unreadable(Run* run, const Rule* rule, const Graph* graph, Span scope) except -1 nogil:
    cdef Py_ssize_t hint = 0, at = seek(graph.unreadable.data, 1, graph.unreadable.size, scope.first, &hint)
    while at < graph.unreadable.size and graph.unreadable.data[at] <= scope.last:
        run.slots[rule.slot].counts.unreadable += 1
        if rule.key >= 0:
            append_int(&run.unreadable, rule.key)
        at += 1
    return 0


cdef int propose_items(Run* run, Search* search) except -1 nogil:
    cdef const Rule* rule = search.rule
    cdef Span scope = search.source, text
    cdef Graph* graph = &run.graph
    cdef RuleState* state = &run.slots[rule.slot].state.rule
    cdef Speller speller
    cdef Py_ssize_t at
    if not is_nodes(scope.kind) or run.tree.syntax == JSON_SYNTAX and scope.first <= run.nodes.last[0]:
        graph = &run.text_graph
        begin_graph(graph)
        read_json_ld(run, graph, scope)
        resolve_references(graph)
        scope.last = scope.first
    elif not graph.is_read:
        read_page_items(run)
    count_unreadable(run, rule, graph, scope)
    speller = Speller(graph, &run.json.spelled, run.budget, share_of(graph) - state.item_share_used, 0, 0)
    at = item_count(graph)
    if at:
        at = seek(&item_at(graph, 0).node, sizeof(Item) // sizeof(int32_t), at, scope.first, &state.item_hint)
    while at < item_count(graph) and item_at(graph, at).node <= scope.last and search.kept.size < search.stop:
        if is_wanted_item(run, graph, item_at(graph, at), rule.item_types, scope):
            run.json.spelled.size, text = 0, span_of(STRING, item_at(graph, at).node, ITEM_JSON, 0, 0)
            serialise_item(&speller, at, 0, False)
            keep_spelled(run, &text)
            propose(run, search, text)
        spend(run.budget, 2)
        at += 1
    if graph == &run.graph:
        state.item_share_used = share_of(graph) - speller.share
    return 0
