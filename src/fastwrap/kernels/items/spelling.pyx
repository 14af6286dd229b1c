# Serialises an item of the graph (graph.pyx) as JSON, with the items that it refers to written in their places.
#
# Following one reference is a hop. Where hops would go round in a circle or make the output grow without bound, an item
# is given in brief: only the short texts and literals among its first few members. The share is how many bytes one rule
# of a wrapper may add on one page by hops.

cdef enum:
    DEEPEST_ITEM = 32
    MOST_HOPS = 4  # references inside references
    FURTHER_HOPS_BYTES = 256 << 10  # once an item is so long, only its own references are followed
    BRIEF_MEMBERS = 16
    BRIEF_TEXT_BYTES = 256
    LEAST_SHARE = 2 << 20  # the share is this many bytes,
    SHARE_FACTOR = 2  # plus this many times the size of the graph


cdef struct Speller:
    Graph* graph
    Bytes* out  # it starts empty
    Budget* budget
    int64_t share  # what is left of the share
    Py_ssize_t hop_start  # in `out`: where the outermost open hop began
    int hops  # how many hops are open


cdef inline int64_t share_of(const Graph* graph) noexcept nogil:
    return LEAST_SHARE + SHARE_FACTOR * (graph.text.size + graph.data.size)


cdef inline int begin_member(Speller* writer, int32_t key) except -1 nogil:
    if writer.out.data[writer.out.size - 1] != c'{':
        append_text(writer.out, ", ")
    append_json_string(writer.out, name_at(&writer.graph.keys, key))
    return append_text(writer.out, ": ")


cdef int serialise_datum(Speller* writer, const Datum* datum, int depth) except -1 nogil:
    cdef int32_t entry = datum.start
    if datum.kind == TEXT_DATUM:
        spend(writer.budget, 2 + ((datum.end - datum.start) >> 1))
        return append_json_string(writer.out, datum_text(writer.graph, datum))
    if datum.kind == LITERAL_DATUM:
        return append_slice(writer.out, datum_text(writer.graph, datum))
    if datum.kind != LIST_DATUM:
        return serialise_item(writer, datum.start, depth + 1, datum.kind == SHARED_ITEM)
    append_byte(writer.out, c'[')
    while entry >= 0:
        if entry != datum.start:
            append_text(writer.out, ", ")
        serialise_datum(writer, datum_at(writer.graph, entry), depth + 1)
        spend(writer.budget, 4)
        entry = datum_at(writer.graph, entry).next
    return append_byte(writer.out, c']')


cdef int serialise_members_of(
    Speller* writer, const Item* item, const Item* before, int depth, bint is_brief
) except -1 nogil:
    """Append an item's members. Leave out the naming keys that the item `before`, which may be NULL, has given."""
    cdef int32_t member = item.first, count = 0
    cdef const Datum* datum
    while member >= 0 and not (is_brief and count == BRIEF_MEMBERS):
        datum = datum_at(writer.graph, member)
        if is_brief and datum.key == TYPE_KEY and first_text(writer.graph, member) != NULL:
            datum = first_text(writer.graph, member)
        if not is_brief or datum.kind in (TEXT_DATUM, LITERAL_DATUM) and datum.end - datum.start <= BRIEF_TEXT_BYTES:
            if before == NULL or datum_at(writer.graph, member).key >= NAMING_KEYS or (
                    before.named[datum_at(writer.graph, member).key] < 0):
                begin_member(writer, datum_at(writer.graph, member).key)
                serialise_datum(writer, datum, depth)
        member, count = datum_at(writer.graph, member).next, count + 1
    return spend(writer.budget, 8 + 8 * count)


cdef inline bint may_hop(const Speller* writer) noexcept nogil:
    if not writer.hops:
        return writer.share > 0
    return (writer.hops < MOST_HOPS and writer.out.size < FURTHER_HOPS_BYTES
            and writer.share > writer.out.size - writer.hop_start)


cdef int serialise_item(Speller* writer, int32_t number, int depth, bint is_shared) except -1 nogil:
    """Append an item. For a reference, append its own members and then those of the item that it refers to."""
    cdef Item* given = item_at(writer.graph, number)
    cdef Item* item = given if given.meant < 0 else item_at(writer.graph, given.meant)
    cdef bint is_hop = is_shared or item != given
    cdef bint is_brief = item.is_open or depth > DEEPEST_ITEM or is_hop and not may_hop(writer)
    cdef bint was_open = item.is_open
    if is_hop and not writer.hops:
        writer.hop_start = writer.out.size
    writer.hops, item.is_open = writer.hops + is_hop, True
    append_byte(writer.out, c'{')
    if item != given:
        serialise_members_of(writer, given, NULL, depth, is_brief)
    serialise_members_of(writer, item, given if item != given else NULL, depth, is_brief)
    writer.hops, item.is_open = writer.hops - is_hop, was_open
    if is_hop and not writer.hops:
        writer.share -= writer.out.size - writer.hop_start
    return append_byte(writer.out, c'}')
