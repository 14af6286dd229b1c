# Holds a page's items in one graph, whether they were written as JSON-LD, microdata or RDFa.
#
# An item is a thing that a page describes for machines, such as a schema.org Product. Its members are a linked list of
# `Datum`, each a key with a value: a text, a literal, a list or another item. An item that has no more than an @id, a
# type, a name and a URL may be a reference to a fuller item with the same @id. Items and data are known by number,
# since their arrays move as they grow.

cdef enum DatumKind:
    TEXT_DATUM
    LITERAL_DATUM  # a number, a truth value or null, as JSON text
    LIST_DATUM
    OWN_ITEM  # an item that is nested here
    SHARED_ITEM  # an item that microdata's `itemref` brings in from elsewhere


cdef enum:  # the first keys of every graph; an object with no others may only be naming an item that stands elsewhere
    TYPE_KEY, ID_KEY, NAME_KEY, ADDRESS_KEY
    TYPE_ALIAS_KEY, ID_ALIAS_KEY  # schema.org's context allows `type` for `@type`, and `id` for `@id`
    NAMING_KEYS  # how many of these keys there are


cdef struct Datum:  # a member of an item, or an entry of a list
    int32_t kind
    int32_t start  # in the graph's text; a list's first entry; an item's number
    int32_t end  # a list's last entry
    int32_t key  # of a member: its number in the graph's `keys`
    int32_t next  # the next member or entry, or -1


cdef struct Item:
    int32_t first  # its first and last member, or -1
    int32_t last
    int32_t size  # how many members it has
    int32_t named[<int>NAMING_KEYS]  # its member for each naming key, or -1
    bint has_content  # it has a member with any other key
    int32_t node  # its element, or its script
    int32_t holder  # the item that has it as a value, or -1
    int32_t outer  # the item of the same syntax whose element is around this item's
    int32_t identity  # the number of its @id in the graph's `ids`, or -1
    int32_t meant  # the fuller item that it is a reference to, or -1
    bint is_open  # it is being serialised, so meeting it again is a cycle


cdef struct Graph:
    Bytes items  # an array of Item, in the order of the page
    Bytes data  # an array of Datum
    Bytes text
    Names keys
    Names ids
    Ints fullest  # by identity: the item with the most members
    Names properties  # the pairs of an item and a key that `add_property` has seen
    Ints property_data  # for each of those pairs, its member
    Ints unreadable  # the nodes of the scripts whose JSON-LD is broken
    bint is_read  # the graph is complete


cdef inline Item* item_at(const Graph* graph, Py_ssize_t number) noexcept nogil:
    return <Item*>graph.items.data + number


cdef inline Datum* datum_at(const Graph* graph, Py_ssize_t number) noexcept nogil:
    return <Datum*>graph.data.data + number


cdef inline int32_t item_count(const Graph* graph) noexcept nogil:
    return graph.items.size // sizeof(Item)


cdef inline Slice datum_text(const Graph* graph, const Datum* datum) noexcept nogil:
    return slice_of(graph.text.data + datum.start, graph.text.data + datum.end)


cdef int begin_graph(Graph* graph) except -1 nogil:
    graph.items.size = graph.data.size = graph.text.size = graph.property_data.size = graph.unreadable.size = 0
    reserve_bytes(&graph.text, 0)
    clear_names(&graph.keys)
    clear_names(&graph.ids)
    clear_names(&graph.properties)
    intern_name(&graph.keys, slice_of_word("@type"))
    intern_name(&graph.keys, slice_of_word("@id"))
    intern_name(&graph.keys, slice_of_word("name"))
    intern_name(&graph.keys, slice_of_word("url"))
    intern_name(&graph.keys, slice_of_word("type"))
    intern_name(&graph.keys, slice_of_word("id"))
    return 0


cdef Slice without_vocabulary(Slice name) noexcept nogil:
    """Return a name without schema.org's prefix: Product for https://schema.org/Product.

    The prefix of its forerunner, data-vocabulary.org, is removed too.
    """
    cdef const uint8_t* p = name.start
    if has_prefix(p, name.end, "schema:"):
        return slice_of(p + 7, name.end)
    p += 6 if has_prefix(p, name.end, "https:") else 5 if has_prefix(p, name.end, "http:") else 0
    p += 2 * has_prefix(p, name.end, "//")
    p += 4 * has_prefix(p, name.end, "www.")
    if has_prefix(p, name.end, "schema.org/"):
        return slice_of(p + 11, name.end - (name.end > p + 11 and name.end[-1] == c'/'))
    return slice_of(p + 20, name.end) if has_prefix(p, name.end, "data-vocabulary.org/") else name


cdef inline bint is_vocabulary(Slice address) noexcept nogil:
    """Return whether an address is such a prefix and nothing more, like https://schema.org/."""
    return address.start != address.end and without_vocabulary(address).start == address.end


cdef int32_t new_item(Graph* graph, int32_t node, int32_t holder) except -1 nogil:
    cdef Item item
    memset(&item, -1, sizeof(Item))
    item.size, item.has_content, item.is_open, item.node, item.holder = 0, False, False, node, holder
    append_bytes(&graph.items, &item, sizeof(Item))
    return item_count(graph) - 1


cdef inline int32_t new_datum(Graph* graph, int32_t kind, int32_t start, int32_t end) except -1 nogil:
    cdef Datum datum = Datum(kind, start, end, -1, -1)
    append_bytes(&graph.data, &datum, sizeof(Datum))
    return graph.data.size // sizeof(Datum) - 1


cdef inline int32_t new_text(Graph* graph, Slice text) except -1 nogil:
    append_slice(&graph.text, text)
    return new_datum(graph, TEXT_DATUM, graph.text.size - (text.end - text.start), graph.text.size)


cdef inline int32_t copy_datum(Graph* graph, int32_t number) except -1 nogil:
    cdef Datum datum = datum_at(graph, number)[0]
    return new_datum(graph, datum.kind, datum.start, datum.end)


cdef void add_entry(Graph* graph, int32_t number, int32_t entry) noexcept nogil:
    """Append the datum `entry` to the list whose datum has that number."""
    cdef Datum* entries = datum_at(graph, number)
    if entries.start < 0:
        entries.start = entry
    else:
        datum_at(graph, entries.end).next = entry
    entries.end = entry


cdef void add_member(Graph* graph, int32_t number, int32_t key, int32_t datum) noexcept nogil:
    """Append a datum under `key` to the item with that number."""
    cdef Item* item = item_at(graph, number)
    datum_at(graph, datum).key = key
    if item.first < 0:
        item.first = datum
    else:
        datum_at(graph, item.last).next = datum
    item.last, item.size = datum, item.size + 1
    if key < NAMING_KEYS:
        item.named[key] = datum
    else:
        item.has_content = True


cdef int add_property(Graph* graph, int32_t item, int32_t key, int32_t datum) except -1 nogil:
    """Add a member to an item from markup, where a key may come again. A second value of a key makes a list."""
    cdef int64_t pair = <int64_t>item << 32 | key
    cdef int32_t number = intern_name(&graph.properties, slice_of(<uint8_t*>&pair, <uint8_t*>&pair + 8)), member, first
    if number == graph.property_data.size:
        add_member(graph, item, key, datum)
        return append_int(&graph.property_data, datum)
    member = graph.property_data.data[number]
    if datum_at(graph, member).kind != LIST_DATUM:
        first = copy_datum(graph, member)
        datum_at(graph, member).kind = LIST_DATUM
        datum_at(graph, member).start = datum_at(graph, member).end = first
    add_entry(graph, member, datum)
    return 0


cdef inline const Datum* first_text(const Graph* graph, int32_t number) noexcept nogil:
    """Return the datum with that number, or its first entry if it is a list. Return NULL unless that is a text."""
    if number >= 0 and datum_at(graph, number).kind == LIST_DATUM:
        number = datum_at(graph, number).start
    return datum_at(graph, number) if number >= 0 and datum_at(graph, number).kind == TEXT_DATUM else NULL


cdef bint are_related_types(Slice one, Slice other) noexcept nogil:
    """Return whether one type seems to be a kind of the other, because its name ends with the other's.

    NewsArticle is an Article. The kinds of WebPage only end in "Page", as AboutPage does.
    """
    cdef Py_ssize_t size = min(one.end - one.start, other.end - other.start), index
    if is_word(one, "webpage") or is_word(other, "webpage"):
        size = min(size, 4)
    for index in range(1, size + 1):
        if lowered(one.end[-index]) != lowered(other.end[-index]):
            return False
    return True


cdef bint contradicts(const Graph* graph, const Item* item, const Item* meant, int key) noexcept nogil:
    """Return whether both items have texts under `key`, and `item`'s first is not among `meant`'s first few."""
    cdef int32_t others = meant.named[key]
    cdef const Datum* text = first_text(graph, item.named[key])
    cdef const Datum* other = first_text(graph, others)
    cdef bint is_list = other != NULL and datum_at(graph, others).kind == LIST_DATUM
    cdef int _tried
    if text == NULL or other == NULL:
        return False
    for _tried in range(8):
        if other.kind == TEXT_DATUM and (
                slices_equal(datum_text(graph, text), datum_text(graph, other))
                or key == TYPE_KEY and are_related_types(datum_text(graph, text), datum_text(graph, other))):
            return False
        if not is_list or other.next < 0:
            break
        other = datum_at(graph, other.next)
    return True


cdef int resolve_references(Graph* graph) except -1 nogil:
    """Set `meant` for each item that is a reference to a fuller item with the same @id.

    Sites give one @id to several things, so two items that both have content are never taken for one.
    """
    cdef int32_t number
    cdef int32_t* fullest
    cdef Item* item
    cdef const Item* meant
    fill_ints(&graph.fullest, graph.ids.ends.size, -1)
    for number in range(item_count(graph)):
        item = item_at(graph, number)
        if item.identity >= 0:
            fullest = &graph.fullest.data[item.identity]
            if fullest[0] < 0 or item.size > item_at(graph, fullest[0]).size:
                fullest[0] = number
    for number in range(item_count(graph)):
        item = item_at(graph, number)
        if item.identity < 0 or item.has_content or graph.fullest.data[item.identity] == number:
            continue
        meant = item_at(graph, graph.fullest.data[item.identity])
        if not (contradicts(graph, item, meant, TYPE_KEY) or contradicts(graph, item, meant, NAME_KEY)
                or contradicts(graph, item, meant, ADDRESS_KEY)):
            item.meant = graph.fullest.data[item.identity]
    graph.is_read = True
    return 0


cdef inline Py_ssize_t graph_footprint(const Graph* graph) noexcept nogil:
    """Return roughly how many bytes the graph has allocated."""
    return graph.items.capacity + 2 * graph.data.capacity + graph.text.capacity


cdef void free_graph(Graph* graph) noexcept nogil:
    free(graph.items.data)
    free(graph.data.data)
    free(graph.text.data)
    free(graph.fullest.data)
    free(graph.property_data.data)
    free(graph.unreadable.data)
    free_names(&graph.keys)
    free_names(&graph.ids)
    free_names(&graph.properties)
