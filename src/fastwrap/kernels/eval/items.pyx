# Evaluates `subitem`, which gives the items that a page describes in JSON-LD, microdata or RDFa.
#
# An item is an object of structured data, such as a schema.org Product. The page's items are read into one Graph
# (items/graph.pyx), once for all rules, and each target is an item serialised as JSON. If the rule's parent is a text
# and not a node, that text is read as JSON-LD by itself.

cdef int read_page_items(Run* run) except -1 nogil:
    """Read the items of all three syntaxes into `run.graph`, in one pass over the elements."""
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
    """Return whether an item has a type that is in lexicon `wanted`, or any type for ANY_TYPED_ITEM."""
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
    """Return whether a rule that asks for the types `wanted` takes this item from the nodes of `scope`.

    An item that only refers to another is taken only if it is outermost and the other item is not taken.
    """
    cdef bint is_outermost = item.holder < 0 or not scope.first <= item_at(graph, item.holder).node <= scope.last
    cdef const Item* meant = item_at(graph, item.meant) if item.meant >= 0 else NULL
    if not item.size or meant != NULL and not (is_outermost and item.size > 1):
        return False
    if meant != NULL and scope.first <= meant.node <= scope.last and is_wanted_item(run, graph, meant, wanted, scope):
        return False
    return is_outermost if wanted == OUTERMOST_ITEMS else has_wanted_type(run, graph, item, wanted)


cdef int count_unreadable(Run* run, const Rule* rule, const Graph* graph, Span scope) except -1 nogil:
    """Count, for the report, the JSON-LD scripts inside `scope` that could not be read."""
    cdef Py_ssize_t hint = 0, index = seek(graph.unreadable.data, 1, graph.unreadable.size, scope.first, &hint)
    while index < graph.unreadable.size and graph.unreadable.data[index] <= scope.last:
        run.slots[rule.slot].counts.unreadable += 1
        if rule.key >= 0:
            append_int(&run.unreadable, rule.key)
        index += 1
    return 0


cdef int propose_items(Run* run, Search* search) except -1 nogil:
    """Propose the JSON of each wanted item inside the rule's source as a target."""
    cdef const Rule* rule = search.rule
    cdef Span scope = search.source, text
    cdef Graph* graph = &run.graph
    cdef RuleState* state = &run.slots[rule.slot].state.rule
    cdef Speller speller
    cdef Py_ssize_t index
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
    index = item_count(graph)
    if index:
        index = seek(&item_at(graph, 0).node, sizeof(Item) // sizeof(int32_t), index, scope.first, &state.item_hint)
    while index < item_count(graph) and item_at(graph, index).node <= scope.last and search.kept.size < search.stop:
        if is_wanted_item(run, graph, item_at(graph, index), rule.item_types, scope):
            run.json.spelled.size, text = 0, span_of(STRING, item_at(graph, index).node, ITEM_JSON, 0, 0)
            serialise_item(&speller, index, 0, False)
            store_json_output(run, &text)
            propose(run, search, text)
        spend(run.budget, 2)
        index += 1
    if graph == &run.graph:
        state.item_share_used = share_of(graph) - speller.share
    return 0
