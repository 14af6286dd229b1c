# Microdata and RDFa Lite into a graph of items, in one pass over the elements that also meets the JSON-LD.

cdef enum Annotation:
    ITEMSCOPE, ITEMTYPE, ITEMPROP, ITEMID, ITEMREF, TYPEOF, PROPERTY, RESOURCE, ABOUT, PREFIX, ANNOTATIONS


cdef struct Annotated:  # an element
    int32_t node
    uint32_t present  # a bit for each annotation
    Slice values[<int>ANNOTATIONS]


cdef struct MarkedProperty:  # of microdata, for `itemref` to find
    int32_t node
    int32_t owner  # the item around it, or -1
    int32_t key
    int32_t datum
    int32_t last_taker


cdef inline int annotation_named(Slice name) noexcept nogil:
    cdef uint8_t first = name.start[0] | 32
    if first == c'i' and name.end - name.start >= 6:
        return (ITEMPROP if is_word(name, "itemprop") else ITEMSCOPE if is_word(name, "itemscope")
                else ITEMTYPE if is_word(name, "itemtype") else ITEMID if is_word(name, "itemid")
                else ITEMREF if is_word(name, "itemref") else -1)
    if first == c'p':
        return PROPERTY if is_word(name, "property") else PREFIX if is_word(name, "prefix") else -1
    if first == c't':
        return TYPEOF if is_word(name, "typeof") else -1
    if first == c'r':
        return RESOURCE if is_word(name, "resource") else -1
    return ABOUT if first == c'a' and is_word(name, "about") else -1


cdef inline void read_annotations(const Tree* tree, int32_t node, Annotated* element) noexcept nogil:
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef int which
    element.node, element.present = node, 0
    while next_attribute(&cursor, &attribute):
        which = annotation_named(attribute.name)
        if unlikely(which >= 0) and not element.present >> which & 1:
            element.present |= 1 << which
            element.values[which] = attribute.value


cdef inline bint is_annotated(const Annotated* element, int which) noexcept nogil:
    return element.present >> which & 1


cdef int decode_words(Run* run, Slice written, Slice* decoded) except -1 nogil:
    run.marking.words.size = 0
    reserve_bytes(&run.marking.words, 0)
    append_value(&run.marking.words, written, written.end)
    decoded[0] = contents(&run.marking.words)
    return 0


cdef Slice short_name(const Run* run, Slice name) noexcept nogil:
    cdef const uint8_t* colon = find_byte(name.start, name.end, c':')
    if colon != name.end and find_name(&run.marking.prefixes, slice_of(name.start, colon + 1)) >= 0:
        return slice_of(colon + 1, name.end)
    return without_vocabulary(name)


cdef int note_prefixes(Run* run, Slice written) except -1 nogil:
    cdef Slice rest, prefix, address
    decode_words(run, written, &rest)
    while next_word(&rest, &prefix) and next_word(&rest, &address):
        if without_vocabulary(address).start == address.end:
            intern_name(&run.marking.prefixes, prefix)
    return 0


cdef int32_t attribute_datum(Run* run, Slice written, bint is_link) except -1 nogil:
    """A link that is no URL stays as it is written."""
    cdef Span text = span_of(STRING, 0, 0, run.text.utf8.size, 0)
    cdef Py_ssize_t size = run.text.utf8.size
    cdef int32_t datum
    append_value(&run.text.utf8, written, written.end)
    text.end = run.text.utf8.size
    text = trimmed(run, text)
    if is_link and text.start != text.end:
        resolve_url(run, &text)
    datum = new_text(&run.graph, text_slice(run, text))
    run.text.utf8.size = size
    return datum


cdef inline const char* value_attribute(const Tree* tree, int32_t tag, bint* is_link) noexcept nogil:
    cdef Slice name = tag_name(tree, tag)
    is_link[0] = True
    if tag in (T_A, T_AREA, T_LINK):
        return "href"
    if tag in (T_IMG, T_EMBED, T_IFRAME, T_SOURCE, T_TRACK) or is_word(name, "audio") or is_word(name, "video"):
        return "src"
    if tag == T_OBJECT:
        return "data"
    is_link[0] = False
    if tag == T_TIME:
        return "datetime"
    return "value" if tag == T_INPUT or is_word(name, "data") or is_word(name, "meter") else "content"


cdef int32_t element_datum(Run* run, int32_t node, Slice names) except -1 nogil:
    """As search engines have it, and so as sites write it: any element may have `content`, and a name is no URL."""
    cdef bint is_link = False
    cdef Slice written
    cdef Span text
    if find_written(run.tree, node, "content", &written):
        return attribute_datum(run, written, False)
    if run.nodes.tag[node] == T_IMG and find_written(run.tree, node, "data-src", &written) and (
            written.start != written.end):
        return attribute_datum(run, written, True)
    if not (run.nodes.tag[node] == T_A and is_exactly(without_vocabulary(names), "name")) and (
            find_written(run.tree, node, value_attribute(run.tree, run.nodes.tag[node], &is_link), &written)):
        return attribute_datum(run, written, is_link)
    text_of(run, node_span(run, node), &text)
    spend(run.allowance, 4 * (text.end - text.start))
    return new_text(&run.graph, text_slice(run, text))


cdef int32_t open_item(Run* run, const Annotated* element, int32_t outer, int types, int identity) except -1 nogil:
    cdef Graph* graph = &run.graph
    cdef int32_t item = new_item(graph, element.node, -1), datum
    cdef Slice rest, word
    item_at(graph, item).outer = outer
    if is_annotated(element, types):
        decode_words(run, element.values[types], &rest)
        while next_word(&rest, &word):
            datum = new_text(graph, short_name(run, word))
            add_property(graph, item, TYPE_KEY, datum)
    if is_annotated(element, identity) and element.values[identity].start != element.values[identity].end:
        datum = attribute_datum(run, element.values[identity], False)
        add_property(graph, item, ID_KEY, datum)
        identify(run, graph, item)
    return item


cdef int give_value(Run* run, const Annotated* element, int names, int32_t owner, int32_t datum) except -1 nogil:
    """Under each of the names that the element has."""
    cdef Graph* graph = &run.graph
    cdef Slice rest, word
    cdef MarkedProperty marked = MarkedProperty(element.node, owner, 0, datum, owner)
    cdef int32_t copy
    decode_words(run, element.values[names], &rest)
    while next_word(&rest, &word):
        marked.key = intern_name(&graph.keys, short_name(run, word))
        spend(run.allowance, 30)
        if names == ITEMPROP:
            append_bytes(&run.marking.properties, &marked, sizeof(MarkedProperty))
        if owner >= 0:
            copy = copy_datum(graph, datum)
            if datum_at(graph, datum).kind == OWN_ITEM:
                if item_at(graph, datum_at(graph, datum).start).holder >= 0:
                    datum_at(graph, copy).kind = SHARED_ITEM
                item_at(graph, datum_at(graph, datum).start).holder = owner
            add_property(graph, owner, marked.key, copy)
    return 0


cdef int32_t read_microdata(Run* run, const Annotated* element, int32_t scope) except -2 nogil:
    """Returns the scope of what follows."""
    cdef int32_t inner = scope, datum
    if is_annotated(element, ITEMSCOPE):
        inner = open_item(run, element, scope, ITEMTYPE, ITEMID)
        if is_annotated(element, ITEMREF):
            append_int(&run.marking.referrers, inner)
    if is_annotated(element, ITEMPROP):
        if inner != scope:
            datum = new_datum(&run.graph, OWN_ITEM, inner, 0)
        else:
            datum = element_datum(run, element.node, element.values[<int>ITEMPROP])
        give_value(run, element, ITEMPROP, scope, datum)
    return inner


cdef int32_t read_subject(Run* run, const Annotated* element, int32_t scope, int32_t item) except -2 nogil:
    """An element with `about` has a property of its own item. The `rel` around it ties that to the outer one."""
    cdef Annotated link
    if is_annotated(element, PROPERTY):
        give_value(run, element, PROPERTY, item, element_datum(run, element.node, element.values[<int>PROPERTY]))
    link.node = run.nodes.parent[element.node]
    if scope >= 0 and find_written(run.tree, link.node, "rel", &link.values[<int>PROPERTY]):
        give_value(run, &link, PROPERTY, scope, new_datum(&run.graph, OWN_ITEM, item, 0))
    return item


cdef int32_t read_rdfa(Run* run, const Annotated* element, int32_t scope) except -2 nogil:
    """Returns the scope of what follows. A property outside every item is about the page, as those of OpenGraph are."""
    cdef int32_t inner = scope, datum
    cdef Slice written
    if is_annotated(element, PREFIX):
        note_prefixes(run, element.values[<int>PREFIX])
    if is_annotated(element, TYPEOF):
        inner = open_item(run, element, scope, TYPEOF, RESOURCE if is_annotated(element, RESOURCE) else ABOUT)
        if is_annotated(element, ABOUT) and not is_annotated(element, RESOURCE):
            return read_subject(run, element, scope, inner)
    if scope < 0 or not is_annotated(element, PROPERTY):
        return inner
    if inner != scope:
        datum = new_datum(&run.graph, OWN_ITEM, inner, 0)
        if not is_annotated(element, RESOURCE) and (
                find_written(run.tree, element.node, "href", &written)
                or find_written(run.tree, element.node, "src", &written)):
            add_property(&run.graph, inner, ID_KEY, attribute_datum(run, written, True))
    elif not is_annotated(element, RESOURCE):
        datum = element_datum(run, element.node, element.values[<int>PROPERTY])
    elif has_prefix(element.values[<int>RESOURCE].start, element.values[<int>RESOURCE].end, "#"):
        datum = new_datum(&run.graph, OWN_ITEM, open_item(run, element, scope, TYPEOF, RESOURCE), 0)
    else:
        datum = attribute_datum(run, element.values[<int>RESOURCE], True)
    give_value(run, element, PROPERTY, scope, datum)
    return inner


cdef int list_element_ids(Run* run) except -1 nogil:
    cdef int32_t node
    cdef Slice written
    clear_names(&run.marking.element_ids)
    run.marking.identified.size = 0
    for node in range(run.nodes.count):
        if run.nodes.attributes[node] and find_written(run.tree, node, "id", &written):
            decode_words(run, written, &written)
            if intern_name(&run.marking.element_ids, written) == run.marking.identified.size:
                append_int(&run.marking.identified, node)
    return spend(run.allowance, 4 * run.nodes.count)


cdef int take_properties_in(Run* run, int32_t item, int32_t target) except -1 nogil:
    """Those of an element and of what is in it, but not of the items in it."""
    cdef Graph* graph = &run.graph
    cdef MarkedProperty* listed = <MarkedProperty*>run.marking.properties.data
    cdef Py_ssize_t count = run.marking.properties.size // sizeof(MarkedProperty), hint = 0
    cdef Py_ssize_t stride = sizeof(MarkedProperty) // sizeof(int32_t)
    cdef Py_ssize_t at = seek(<int32_t*>listed, stride, count, target, &hint)
    cdef int32_t copy, owner_node
    cdef Item* shared
    while at < count and listed[at].node <= run.nodes.last[target]:
        spend(run.allowance, 200)  # each is a member more, and memory must stay bounded
        owner_node = item_at(graph, listed[at].owner).node if listed[at].owner >= 0 else -1
        if owner_node >= target:
            at = seek(<int32_t*>listed, stride, count, run.nodes.last[owner_node] + 1, &hint)
            continue
        if item not in (listed[at].owner, listed[at].last_taker) and listed[at].node != item_at(graph, item).node:
            listed[at].last_taker, copy = item, copy_datum(graph, listed[at].datum)
            if datum_at(graph, copy).kind == OWN_ITEM:
                datum_at(graph, copy).kind, shared = SHARED_ITEM, item_at(graph, datum_at(graph, copy).start)
                if shared.holder < 0 and item_at(graph, item).holder < 0:  # so that a circle has an outermost item
                    shared.holder = item
            add_property(graph, item, listed[at].key, copy)
        at += 1
    return 0


cdef int follow_item_references(Run* run) except -1 nogil:
    cdef Py_ssize_t at
    cdef int32_t item, number
    cdef Slice rest, word
    list_element_ids(run)
    for at in range(run.marking.referrers.size):
        item = run.marking.referrers.data[at]
        find_written(run.tree, item_at(&run.graph, item).node, "itemref", &rest)
        decode_words(run, rest, &rest)
        while next_word(&rest, &word):
            number = find_name(&run.marking.element_ids, word)
            if number >= 0:
                take_properties_in(run, item, run.marking.identified.data[number])
    return 0


cdef inline int32_t scope_at(const Run* run, int32_t scope, int32_t node) noexcept nogil:
    while scope >= 0 and node > run.nodes.last[item_at(&run.graph, scope).node]:
        scope = item_at(&run.graph, scope).outer
    return scope


cdef int read_page_items(Run* run) except -1 nogil:
    cdef int32_t node, microdata_scope = -1, rdfa_scope = -1
    cdef Annotated element
    begin_graph(&run.graph)
    run.marking.properties.size = run.marking.referrers.size = 0
    clear_names(&run.marking.prefixes)
    for node in range(run.nodes.count):
        if not run.nodes.attributes[node]:
            continue
        if run.nodes.tag[node] == T_SCRIPT and is_json_ld(run, span_of(STRING, node, node, 0, 0)):
            read_json_ld(run, &run.graph, node_span(run, node))
        read_annotations(run.tree, node, &element)
        if unlikely(element.present):
            microdata_scope = read_microdata(run, &element, scope_at(run, microdata_scope, node))
            rdfa_scope = read_rdfa(run, &element, scope_at(run, rdfa_scope, node))
    if run.marking.referrers.size:
        follow_item_references(run)
    spend(run.allowance, 4 * run.nodes.count)
    return resolve_references(&run.graph)


cdef void free_marking(Marking* marking) noexcept nogil:
    free(marking.properties.data)
    free(marking.referrers.data)
    free(marking.words.data)
    free(marking.identified.data)
    free_names(&marking.prefixes)
    free_names(&marking.element_ids)
