# An item as JSON, with the items that it refers to in their places. Where that would go round in a circle or grow
# without bound, an item is given in brief: its first few members that are short and plain.

cdef enum:
    DEEPEST_ITEM = 32
    MOST_HOPS = 4  # from one reference to the next
    FURTHER_HOPS_BYTES = 256 << 10  # once an item is so long, only its own references are followed
    BRIEF_MEMBERS = 16
    BRIEF_TEXT_BYTES = 256
    LEAST_SHARE = 2 << 20  # of a rule on a page: the bytes that it may add by following references
    SHARE_FACTOR = 2  # and so many times the size of the graph


cdef struct Speller:
    Graph* graph
    Bytes* out  # it starts empty
    Budget* budget
    int64_t share  # what is left of it
    Py_ssize_t hop_start  # in `out`: where the outermost reference in hand began
    int hops


cdef inline int64_t share_of(const Graph* graph) noexcept nogil:
    return LEAST_SHARE + SHARE_FACTOR * (graph.text.size + graph.data.size)


cdef inline int begin_member(Speller* s, int32_t key) except -1 nogil:
    if s.out.data[s.out.size - 1] != c'{':
        append_text(s.out, ", ")
    append_json_string(s.out, name_at(&s.graph.keys, key))
    return append_text(s.out, ": ")


cdef int serialise_datum(Speller* s, const Datum* datum, int depth) except -1 nogil:
    cdef int32_t entry = datum.start
    if datum.kind == TEXT_DATUM:
        spend(s.budget, 2 + ((datum.end - datum.start) >> 1))
        return append_json_string(s.out, datum_text(s.graph, datum))
    if datum.kind == LITERAL_DATUM:
        return append_slice(s.out, datum_text(s.graph, datum))
    if datum.kind != LIST_DATUM:
        return serialise_item(s, datum.start, depth + 1, datum.kind == SHARED_ITEM)
    append_byte(s.out, c'[')
    while entry >= 0:
        if entry != datum.start:
            append_text(s.out, ", ")
        serialise_datum(s, datum_at(s.graph, entry), depth + 1)
        spend(s.budget, 4)
        entry = datum_at(s.graph, entry).next
    return append_byte(s.out, c']')


cdef int serialise_members_of(
    Speller* s, const Item* item, const Item* before, int depth, bint is_brief
) except -1 nogil:
    """But for those that the item `before` it has given."""
    cdef int32_t member = item.first, count = 0
    cdef const Datum* datum
    while member >= 0 and not (is_brief and count == BRIEF_MEMBERS):
        datum = datum_at(s.graph, member)
        if is_brief and datum.key == TYPE_KEY and first_text(s.graph, member) != NULL:
            datum = first_text(s.graph, member)
        if not is_brief or datum.kind in (TEXT_DATUM, LITERAL_DATUM) and datum.end - datum.start <= BRIEF_TEXT_BYTES:
            if before == NULL or datum_at(s.graph, member).key >= NAMING_KEYS or (
                    before.named[datum_at(s.graph, member).key] < 0):
                begin_member(s, datum_at(s.graph, member).key)
                serialise_datum(s, datum, depth)
        member, count = datum_at(s.graph, member).next, count + 1
    return spend(s.budget, 8 + 8 * count)


cdef inline bint may_hop(const Speller* s) noexcept nogil:
    if not s.hops:
        return s.share > 0
    return s.hops < MOST_HOPS and s.out.size < FURTHER_HOPS_BYTES and s.share > s.out.size - s.hop_start


cdef int serialise_item(Speller* s, int32_t number, int depth, bint is_shared) except -1 nogil:
    cdef Item* naming = item_at(s.graph, number)
    cdef Item* item = naming if naming.meant < 0 else item_at(s.graph, naming.meant)
    cdef bint is_hop = is_shared or item != naming
    cdef bint is_brief = item.is_open or depth > DEEPEST_ITEM or is_hop and not may_hop(s), was_open = item.is_open
    if is_hop and not s.hops:
        s.hop_start = s.out.size
    s.hops, item.is_open = s.hops + is_hop, True
    append_byte(s.out, c'{')
    if item != naming:
        serialise_members_of(s, naming, NULL, depth, is_brief)
    serialise_members_of(s, item, naming if item != naming else NULL, depth, is_brief)
    s.hops, item.is_open = s.hops - is_hop, was_open
    if is_hop and not s.hops:
        s.share -= s.out.size - s.hop_start
    return append_byte(s.out, c'}')
