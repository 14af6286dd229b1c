# Reads RDFa into a graph of items: RDFa Lite, and also `about` and `rel`.
#
# RDFa states that a subject (an item) has a predicate (named by `property` or `rel`) whose object is a text, a link or
# another item. An element inherits its subject from the elements around it. Items are known by number
# (items/graph.pyx). Annotated, an element with its RDFa attributes, is declared in microdata.pyx.

cdef enum:
    THE_PAGE = -1  # as a subject. Its properties, such as those of OpenGraph, belong to no item

# The values of `rel` that tell a browser or a search engine what to do with a link. They are no properties.
cdef const char* LINK_TYPES = (
    "alternate apple-touch-icon bookmark canonical dns-prefetch external home icon lightbox manifest me next nofollow "
    "noopener noreferrer opener pingback preconnect prefetch preload prev search shortcut shortlink sponsored "
    "stylesheet tag ugc")


cdef struct RdfaScope:  # what holds inside an element
    int32_t node
    int32_t subject  # the item that the properties inside belong to
    bint has_open_rel  # the element's `rel` names no object, so the outermost subjects inside it are its objects
    int32_t blank  # the object that was made for the properties that stand directly inside such an element, or -1


cdef bint is_relation(const Run* run, Slice word) noexcept nogil:
    """Return whether a word of `rel` names a property."""
    cdef Slice link_types = slice_of_word(LINK_TYPES), link_type
    if find_byte(word.start, word.end, c':') != word.end:
        return True
    while next_word(&link_types, &link_type):
        if same_name(word, link_type):
            return False
    return run.marking.has_vocabulary and is_letter(word.start[0])


cdef bint has_relation(const Run* run, const Annotated* element) noexcept nogil:
    cdef Slice words = element.values[<int>REL] if is_annotated(element, REL) else slice_of_word(""), word
    while next_word(&words, &word):
        if is_relation(run, word):
            return True
    return False


cdef RdfaScope* scope_around(Run* run, int32_t node) noexcept nogil:
    """Close the scopes that end before the node, and return the innermost one that is left, or NULL."""
    cdef Bytes* stack = &run.marking.subjects
    cdef RdfaScope* scope
    while stack.size:
        scope = <RdfaScope*>(stack.data + stack.size) - 1
        if node <= run.nodes.last[scope.node]:
            return scope
        stack.size -= sizeof(RdfaScope)
    return NULL


cdef int32_t item_described_by(Run* run, const Annotated* element, int identity, bint is_typed) except -2 nogil:
    """Return a new item, or for an element with no type, the earlier item that has its `about` or `resource`."""
    cdef Ints* described = &run.marking.described
    cdef int32_t item = open_item(run, element, -1, TYPEOF if is_typed else ANNOTATIONS, identity)
    cdef int32_t number = item_at(&run.graph, item).identity
    if number < 0:
        return item
    while described.size <= number:
        append_int(described, -1)
    if described.data[number] < 0 or is_typed:
        described.data[number] = item
    if not is_typed:
        item_at(&run.graph, item).size = 0  # an item that is only named is not given by itself
    return described.data[number]


cdef int add_item_to_owner(Run* run, const Annotated* element, int names, int32_t owner, int32_t item) except -1 nogil:
    """Add an item to `owner` under each property that the element's annotation `names` lists.

    An item that stands elsewhere on the page is added by reference, and stays where it is.
    """
    cdef bint stands_here = item_at(&run.graph, item).node == element.node or names == REL and (
        element.node < item_at(&run.graph, item).node)
    return add_value_to_owner(
        run, element, names, owner, new_datum(&run.graph, OWN_ITEM if stands_here else SHARED_ITEM, item, 0))


cdef int complete_rel(Run* run, const RdfaScope* scope, int32_t item) except -1 nogil:
    """Make the item an object of the `rel` around it."""
    cdef Annotated rel_element
    read_annotations(run.tree, scope.node, &rel_element)
    spend(run.budget, 30 + rel_element.values[<int>REL].end - rel_element.values[<int>REL].start)
    return add_item_to_owner(run, &rel_element, REL, scope.subject, item)


cdef int32_t inherited_subject(Run* run, RdfaScope* scope, int32_t node) except -2 nogil:
    """Return the subject of a property inside `scope`. Under an open `rel`, that is a blank item, made on demand."""
    if scope == NULL:
        return THE_PAGE
    if not scope.has_open_rel:
        return scope.subject
    if scope.blank < 0:
        scope.blank = new_item(&run.graph, node, -1)
        complete_rel(run, scope, scope.blank)
    return scope.blank


cdef inline bint find_link(const Run* run, int32_t node, Slice* link) noexcept nogil:
    return find_written(run.tree, node, "href", link) or find_written(run.tree, node, "src", link)


cdef int32_t read_object(Run* run, const Annotated* element, bint is_typed) except -2 nogil:
    """Return the item that an element's `property` or `rel` points at, or -1 if the value is a text or a link."""
    cdef int32_t item
    cdef Slice link
    cdef bint is_described
    if is_annotated(element, RESOURCE):
        link = element.values[<int>RESOURCE]
        is_described = not is_annotated(element, PROPERTY) and run.nodes.last[element.node] > element.node
        if is_typed or is_described or has_prefix(link.start, link.end, "#"):
            return item_described_by(run, element, RESOURCE, is_typed)
    if not is_typed:
        return -1
    item = open_item(run, element, -1, TYPEOF, RESOURCE)
    if find_link(run, element.node, &link):
        add_property(&run.graph, item, ID_KEY, attribute_datum(run, link, True))
    return item


cdef int add_objects(Run* run, const Annotated* element, RdfaScope* inner, bint has_rel) except -1 nogil:
    """Give the subject of `inner` an element's `property` and `rel` values, and set `inner` up for its children."""
    cdef int32_t subject = inner.subject, item, datum
    cdef bint is_typed = is_annotated(element, TYPEOF) and not is_annotated(element, ABOUT)
    cdef bint has_property = is_annotated(element, PROPERTY)
    cdef Slice link
    if is_annotated(element, TYPEOF) and is_annotated(element, RESOURCE):
        is_typed = True
    item = read_object(run, element, is_typed)
    if is_typed or item >= 0 and has_rel:
        inner.subject = item
    if subject == THE_PAGE:
        return 0
    if has_rel:
        if item >= 0:
            add_item_to_owner(run, element, REL, subject, item)
        elif find_written(run.tree, element.node, "resource", &link) or find_link(run, element.node, &link):
            add_value_to_owner(run, element, REL, subject, attribute_datum(run, link, True))
        else:
            inner.has_open_rel = True
    if has_property and item >= 0:
        add_item_to_owner(run, element, PROPERTY, subject, item)
    elif has_property:
        if is_annotated(element, RESOURCE):
            datum = attribute_datum(run, element.values[<int>RESOURCE], True)
        else:
            datum = ELEMENT_VALUE
        add_value_to_owner(run, element, PROPERTY, subject, datum)
    return 0


cdef int read_rdfa(Run* run, const Annotated* element) except -1 nogil:
    """Read one element's RDFa, and open a scope for the elements inside it if they need one."""
    cdef RdfaScope* outer = scope_around(run, element.node)
    cdef RdfaScope inner = RdfaScope(element.node, THE_PAGE, False, -1)
    cdef bint is_typed = is_annotated(element, TYPEOF), has_rel, has_predicate
    cdef int identity = ABOUT if is_annotated(element, ABOUT) else RESOURCE
    if is_annotated(element, PREFIX):
        note_prefixes(run, element.values[<int>PREFIX])
    run.marking.has_vocabulary |= is_annotated(element, VOCAB)
    has_rel = (outer != NULL or is_annotated(element, ABOUT)) and has_relation(run, element)
    has_predicate = has_rel or is_annotated(element, PROPERTY)
    if is_annotated(element, ABOUT) or not has_predicate and (is_typed or is_annotated(element, RESOURCE)):
        # The element names a subject of its own.
        if is_typed and is_annotated(element, RESOURCE) and not has_predicate:
            identity = RESOURCE
        if is_typed or element.values[identity].start != element.values[identity].end:
            is_typed &= not (has_predicate and is_annotated(element, RESOURCE))
            inner.subject = item_described_by(run, element, identity, is_typed)
        if outer != NULL and outer.has_open_rel and inner.subject != THE_PAGE:
            complete_rel(run, outer, inner.subject)
    elif has_predicate:
        inner.subject = inherited_subject(run, outer, element.node)
    elif not is_annotated(element, REV):  # what is inside a `rev` is about another thing, which points at the subject
        return 0
    if has_predicate:
        add_objects(run, element, &inner, has_rel)
    if outer != NULL or inner.subject != THE_PAGE:
        append_bytes(&run.marking.subjects, &inner, sizeof(RdfaScope))
    return 0
