# Reads microdata into a graph of items, with helpers that rdfa.pyx shares.
#
# An `itemscope` element becomes an Item, and each `itemprop` inside it gives that item a value, or Datum (both in
# items/graph.pyx, and known by number). An annotation is any attribute of microdata or RDFa. A scope is the innermost
# item around an element, or -1. The working lists are in `run.marking` (Marking, in run.pyx).

cdef enum Annotation:
    ITEMSCOPE, ITEMTYPE, ITEMPROP, ITEMID, ITEMREF, TYPEOF, PROPERTY, RESOURCE, ABOUT, PREFIX, REL, REV, VOCAB
    ANNOTATIONS


cdef enum:
    ELEMENT_VALUE = -1  # in place of a datum: the element's own value, which for a link depends on the property


cdef struct Annotated:  # an element with its annotations
    int32_t node
    uint32_t present  # a bit for each annotation
    Slice values[<int>ANNOTATIONS]  # as written; only those in `present` are set


cdef struct MarkedProperty:  # a property of microdata, kept for `itemref` to find
    int32_t node
    int32_t owner  # the item around it, or -1
    int32_t key
    int32_t datum
    int32_t last_taker  # the last item that was given this property, so that it does not get it twice


cdef inline int annotation_named(Slice name) noexcept nogil:
    """Return the Annotation that an attribute's name stands for, or -1."""
    cdef uint8_t first = name.start[0] | 32  # in lower case
    if first == c'i' and name.end - name.start >= 6:
        return (ITEMPROP if is_word(name, "itemprop") else ITEMSCOPE if is_word(name, "itemscope")
                else ITEMTYPE if is_word(name, "itemtype") else ITEMID if is_word(name, "itemid")
                else ITEMREF if is_word(name, "itemref") else -1)
    if first == c'p':
        return PROPERTY if is_word(name, "property") else PREFIX if is_word(name, "prefix") else -1
    if first == c't':
        return TYPEOF if is_word(name, "typeof") else -1
    if first == c'r':
        if is_word(name, "resource"):
            return RESOURCE
        return REL if is_word(name, "rel") else REV if is_word(name, "rev") else -1
    if first == c'v':
        return VOCAB if is_word(name, "vocab") else -1
    return ABOUT if first == c'a' and is_word(name, "about") else -1


cdef inline void read_annotations(const Tree* tree, int32_t node, Annotated* element) noexcept nogil:
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef int annotation
    element.node, element.present = node, 0
    while next_attribute(&cursor, &attribute):
        annotation = annotation_named(attribute.name)
        if unlikely(annotation >= 0) and not element.present >> annotation & 1:
            element.present |= 1 << annotation
            element.values[annotation] = attribute.value


cdef inline bint is_annotated(const Annotated* element, int annotation) noexcept nogil:
    return element.present >> annotation & 1


cdef int decode_words(Run* run, Slice written, Slice* decoded) except -1 nogil:
    """Decode an attribute's value into `run.marking.words`. The result is valid until the next call."""
    run.marking.words.size = 0
    reserve_bytes(&run.marking.words, 0)
    append_value(&run.marking.words, written, written.end)
    decoded[0] = contents(&run.marking.words)
    return 0


cdef Slice short_name(const Run* run, Slice name) noexcept nogil:
    """Return a type's or a property's name without schema.org's URL, or a prefix that stands for that URL."""
    cdef const uint8_t* colon = find_byte(name.start, name.end, c':')
    if colon != name.end and find_name(&run.marking.prefixes, slice_of(name.start, colon + 1)) >= 0:
        return slice_of(colon + 1, name.end)
    return without_vocabulary(name)


cdef int note_prefixes(Run* run, Slice written) except -1 nogil:
    """Note which prefixes in the value of a `prefix` attribute stand for schema.org."""
    cdef Slice rest, prefix, address
    decode_words(run, written, &rest)
    while next_word(&rest, &prefix) and next_word(&rest, &address):
        if is_vocabulary(address):
            intern_name(&run.marking.prefixes, prefix)
    return 0


cdef int32_t attribute_datum(Run* run, Slice written, bint is_link) except -1 nogil:
    """Return a new datum with an attribute's value. A link is resolved, but stays as written if it is no URL."""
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
    """Return the name of the attribute that holds the value of an element with this tag, and set `is_link`."""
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


cdef int32_t element_datum(Run* run, int32_t node, bint is_name) except -1 nogil:
    """Return a new datum with an element's value: an attribute such as `content` or `href`, or else its text.

    This follows search engines, and so what sites write: any element may have `content`, and a link that gives the
    property `name` (`is_name`) gives its text, not its URL.
    """
    cdef bint is_link = False
    cdef Slice written
    cdef Span text
    if find_written(run.tree, node, "content", &written):
        return attribute_datum(run, written, False)
    if run.nodes.tag[node] == T_IMG and find_written(run.tree, node, "data-src", &written) and (
            written.start != written.end):
        return attribute_datum(run, written, True)
    if not (run.nodes.tag[node] == T_A and is_name) and (
            find_written(run.tree, node, value_attribute(run.tree, run.nodes.tag[node], &is_link), &written)):
        return attribute_datum(run, written, is_link)
    text_of(run, node_span(run, node), &text)
    spend(run.budget, 4 * (text.end - text.start))
    return new_text(&run.graph, text_slice(run, text))


cdef int32_t open_item(Run* run, const Annotated* element, int32_t outer, int types, int identity) except -1 nogil:
    """Return a new item for an element. `types` and `identity` are the annotations that hold its types and id."""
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


cdef int add_value_to_owner(
    Run* run, const Annotated* element, int names, int32_t owner, int32_t datum
) except -1 nogil:
    """Add a datum to the item `owner` under each property that the element's annotation `names` lists.

    `datum` may be ELEMENT_VALUE, and `owner` is -1 for a property that is in no item.
    """
    cdef Graph* graph = &run.graph
    cdef Slice rest, word
    cdef MarkedProperty marked = MarkedProperty(element.node, owner, 0, datum, owner)
    cdef int32_t copy, text_datum = datum, name_datum = datum
    decode_words(run, element.values[names], &rest)
    while next_word(&rest, &word):
        if names == REL and not is_relation(run, word):
            continue
        marked.key = intern_name(&graph.keys, short_name(run, word))
        if marked.key == TYPE_KEY:  # an item's types are in `itemtype` or `typeof`, and a property is no type
            marked.key = TYPE_ALIAS_KEY
        spend(run.budget, 30)
        if marked.key == NAME_KEY and name_datum == ELEMENT_VALUE:
            name_datum = element_datum(run, element.node, True)
        elif marked.key != NAME_KEY and text_datum == ELEMENT_VALUE:
            text_datum = element_datum(run, element.node, False)
        marked.datum = datum = name_datum if marked.key == NAME_KEY else text_datum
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
    """Read one element's microdata, and return the scope of the elements inside it."""
    cdef int32_t inner = scope, datum
    if is_annotated(element, ITEMSCOPE):
        inner = open_item(run, element, scope, ITEMTYPE, ITEMID)
        if is_annotated(element, ITEMREF):
            append_int(&run.marking.referrers, inner)
    if is_annotated(element, ITEMPROP):
        datum = ELEMENT_VALUE if inner == scope else new_datum(&run.graph, OWN_ITEM, inner, 0)
        add_value_to_owner(run, element, ITEMPROP, scope, datum)
    return inner


cdef int list_element_ids(Run* run) except -1 nogil:
    """Note the first element with each `id`, for `itemref` to find."""
    cdef int32_t node
    cdef Slice written
    clear_names(&run.marking.element_ids)
    run.marking.identified.size = 0
    for node in range(run.nodes.count):
        if run.nodes.attributes[node] and find_written(run.tree, node, "id", &written):
            decode_words(run, written, &written)
            if intern_name(&run.marking.element_ids, written) == run.marking.identified.size:
                append_int(&run.marking.identified, node)
    return spend(run.budget, 4 * run.nodes.count)


cdef int take_properties_in(Run* run, int32_t item, int32_t target) except -1 nogil:
    """Give an item the properties on and inside the element `target`, except those of the items in there."""
    cdef Graph* graph = &run.graph
    cdef MarkedProperty* listed = <MarkedProperty*>run.marking.properties.data
    cdef Py_ssize_t count = run.marking.properties.size // sizeof(MarkedProperty), hint = 0
    cdef Py_ssize_t stride = sizeof(MarkedProperty) // sizeof(int32_t)
    cdef Py_ssize_t index = seek(<int32_t*>listed, stride, count, target, &hint)
    cdef int32_t copy, owner_node
    cdef Item* shared
    while index < count and listed[index].node <= run.nodes.last[target]:
        spend(run.budget, 200)  # each is a member more, and memory must stay bounded
        owner_node = item_at(graph, listed[index].owner).node if listed[index].owner >= 0 else -1
        if owner_node >= target:
            index = seek(<int32_t*>listed, stride, count, run.nodes.last[owner_node] + 1, &hint)
            continue
        if item not in (listed[index].owner, listed[index].last_taker) and (
                listed[index].node != item_at(graph, item).node):
            listed[index].last_taker, copy = item, copy_datum(graph, listed[index].datum)
            if datum_at(graph, copy).kind == OWN_ITEM:
                datum_at(graph, copy).kind, shared = SHARED_ITEM, item_at(graph, datum_at(graph, copy).start)
                if shared.holder < 0 and item_at(graph, item).holder < 0:  # so that a circle has an outermost item
                    shared.holder = item
            add_property(graph, item, listed[index].key, copy)
        index += 1
    return 0


cdef int follow_item_references(Run* run) except -1 nogil:
    """Give each item that has an `itemref` the properties of the elements that it names."""
    cdef Py_ssize_t index
    cdef int32_t item, number
    cdef Slice rest, word
    list_element_ids(run)
    for index in range(run.marking.referrers.size):
        item = run.marking.referrers.data[index]
        find_written(run.tree, item_at(&run.graph, item).node, "itemref", &rest)
        decode_words(run, rest, &rest)
        while next_word(&rest, &word):
            number = find_name(&run.marking.element_ids, word)
            if number >= 0:
                take_properties_in(run, item, run.marking.identified.data[number])
    return 0


cdef inline int32_t scope_at(const Run* run, int32_t scope, int32_t node) noexcept nogil:
    """Return the innermost item around a node, or -1, searching outward from the item `scope`."""
    while scope >= 0 and node > run.nodes.last[item_at(&run.graph, scope).node]:
        scope = item_at(&run.graph, scope).outer
    return scope


cdef void free_marking(Marking* marking) noexcept nogil:
    free(marking.properties.data)
    free(marking.referrers.data)
    free(marking.words.data)
    free(marking.identified.data)
    free(marking.subjects.data)
    free(marking.described.data)
    free_names(&marking.prefixes)
    free_names(&marking.element_ids)
