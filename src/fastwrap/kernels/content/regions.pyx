# Divides part of a page into regions and counts what is in each, so that votes.pyx can pick the main content.
#
# The part is a `View` (view.pyx). A region is a block that has text, or an element around one; elements that only wrap
# one another are one region. A region's own text is the text that is in no region inside it. Its prose is its own text
# outside links, less SHORT_LINE, plus the prose of the regions inside it. Sizes count characters other than spaces, and
# a Chinese, Japanese or Korean character counts as three. A leaf is a text node.

cdef enum:
    SHORT_LINE = 40  # characters


cdef enum NodeRole:  # kept in the view's `left_out` until votes.pyx has decided
    BOUNDS_REGION  # one of the elements of a region
    IS_INLINE_TEXT
    HAS_NO_TEXT
    IS_NEVER_CONTENT


cdef struct Region:
    int32_t parent  # the index of the region around it
    int32_t node  # the innermost of its elements, or the table among them
    int32_t size  # this and the next eight count all that is in it
    int32_t linked  # the size of the text in links
    int32_t stops  # full stops and commas
    int32_t links
    int32_t prose
    int32_t blocks  # regions that have own text
    int32_t repeated  # the size of the text that an earlier region has too
    int32_t headings
    int32_t titles  # `h1` elements
    int32_t own_size  # of its own text
    int32_t own_prose
    int32_t direct_prose  # the own prose of its children
    uint32_t fingerprint  # a hash of its first leaf
    uint32_t look  # a hash of its parent, its tag and the start of its class
    uint64_t hints  # a bit for each; see hints.pyx
    float handed_down  # the sum of its vote and of those of the regions around it
    float chance  # that its own text is content
    bint is_kept  # its chance is high enough
    bint holds_kept  # some text in it is kept


cdef struct TextBefore:  # running totals of the view's text before a node
    int32_t size
    int32_t stops


cdef struct Regions:
    Region* data  # in preorder; the first is the whole view
    Py_ssize_t size
    Py_ssize_t capacity
    Bytes before  # a TextBefore for each node of the view, and one for its end
    Ints of_node  # for each node of the view, the index of its region
    Ints fingerprints  # by leaf
    Ints seen  # fingerprints of regions, in a hash table where a collision only blurs a measure
    Ints twins  # how many regions have each `look`, in a similar table
    int32_t most_direct_prose
    int32_t title  # the first region that is an `h1`, or -1


cdef inline void measure_text(Slice text, const uint8_t* limit, TextBefore* total) noexcept nogil:
    """Add the size and the stops of UTF-8 text to `total`, 16 bytes at a time."""
    cdef Chunk chunk
    cdef uint32_t inside, letters, stops, dense  # a bit for each byte of the chunk
    while text.start < text.end:
        chunk, inside = load(text.start, limit), (1U << min(text.end - text.start, 16)) - 1
        # Bytes are compared as signed: below -64 they continue a character, and below 0 they are not ASCII.
        letters = ~mask_of(either(spaces(chunk), signed_below(chunk, -64))) & inside
        stops = mask_of(either(equal(chunk, c'.'), equal(chunk, c',')))
        if unlikely(mask_of(signed_below(chunk, 0)) & inside):
            dense = mask_of(signed_below(chunk, -18)) & ~mask_of(signed_below(chunk, -29))  # U+3000 to U+DFFF
            total.size += 2 * count_bits(dense & inside)
            stops |= (pairs_in(chunk, 0xE3, 0x80) | pairs_in(chunk, 0xEF, 0xBC)  # Chinese and Japanese
                      | pairs_in(chunk, 0xA5, 0xA4) | pairs_in(chunk, 0xD8, 0x8C))  # Devanagari and Arabic
        total.size += count_bits(letters)
        total.stops += count_bits(stops & inside) if stops else 0
        text.start += min(text.end - text.start, 16)


cdef inline uint32_t pairs_in(Chunk chunk, uint8_t first, uint8_t second) noexcept nogil:
    """Return a bit for each byte `first` of the chunk that the byte `second` follows."""
    return mask_of(equal(chunk, first)) & mask_of(equal(chunk, second)) >> 1


cdef inline uint32_t mixed_hash(uint64_t a, uint64_t b) noexcept nogil:
    """Return a hash of two numbers that is never 0."""
    return ((a * 0x9E3779B97F4A7C15ULL + b) * 0xC2B2AE3D27D4EB4FULL) >> 32 | 1


cdef inline uint32_t fingerprint_of_text(Slice text) noexcept nogil:
    """Return a hash of the text's first 16 bytes, or of a shorter text's length and its first and last byte."""
    text.start = skip_spaces(text.start, text.end)
    if text.end - text.start < 16:
        return mixed_hash(text.start[0] if text.start < text.end else 0, text.end[-1] << 8 | text.end - text.start)
    return mixed_hash(load_word(text.start), load_word(text.start + 8))


cdef inline bint is_never_content(int32_t tag) noexcept nogil:
    return tag in (T_HEAD, T_SVG, T_SELECT, T_TEXTAREA, T_TITLE, T_RP)


cdef int measure_leaves(const View* view, Regions* regions) except -1 nogil:
    """Fill in `regions.before` and `regions.fingerprints` from the view's visible text."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef Py_ssize_t count = view.last + 1 - view.first, hint = view.text.piece_hint
    cdef const Piece* piece = nodes.pieces + first_piece_from(nodes, view.first, &hint)
    cdef const Piece* pieces_end = nodes.pieces + nodes.piece_count
    cdef TextBefore total = TextBefore(0, 0)
    cdef TextBefore* before
    cdef int32_t node, last_ignored = -1
    reserve_bytes(&regions.before, (count + 1) * sizeof(TextBefore))
    reserve_ints(&regions.fingerprints, count)
    before = <TextBefore*>regions.before.data
    for node in range(view.first, view.last + 1):
        before[node - view.first] = total
        if nodes.tag[node] != T_LEAF:
            if unlikely(is_never_content(nodes.tag[node])) and node > view.first:
                last_ignored = max(last_ignored, nodes.last[node])
            continue
        while piece != pieces_end and piece.position <= node + 1:
            if piece.owner == node and piece.kind & (HAS_INK | HIDDEN) == HAS_INK and node > last_ignored:
                measure_text(piece_source(view.tree, piece), view.tree.source.end, &total)
                regions.fingerprints.data[node - view.first] = fingerprint_of_text(piece_source(view.tree, piece))
            piece += 1
    before[count] = total
    return spend(view.budget, total.size)


cdef inline bint is_leaf_beside(const Nodes* nodes, int32_t other, int32_t node) noexcept nogil:
    """Return whether `other` is a text node with the same parent as `node`."""
    return 0 <= other < nodes.count and nodes.tag[other] == T_LEAF and nodes.parent[other] == nodes.parent[node]


cdef inline bint bounds_text(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return whether an element sets its text apart, as a block does.

    A button or a label does so outside a sentence.
    """
    if unlikely(nodes.tag[node] in (T_BUTTON, T_LABEL)):
        return not (is_leaf_beside(nodes, node - 1, node) and is_leaf_beside(nodes, nodes.last[node] + 1, node))
    return traits_of(nodes.tag[node]) & BLOCK or nodes.tag[node] == T_NOSCRIPT


cdef inline const TextBefore* text_before(const View* view, const Regions* regions, int32_t node) noexcept nogil:
    return <const TextBefore*>regions.before.data + (node - view.first)


cdef inline int32_t size_of_node(const View* view, const Regions* regions, int32_t node) noexcept nogil:
    return text_before(view, regions, view.tree.nodes.last[node] + 1).size - text_before(view, regions, node).size


cdef inline int32_t next_block_with_text(const View* view, const Regions* regions, int32_t node) noexcept nogil:
    while node <= view.last and not (bounds_text(&view.tree.nodes, node) and size_of_node(view, regions, node)):
        node += 1
    return node


cdef inline int32_t add_region(
    Regions* regions, int32_t parent, const TextBefore* start, const TextBefore* end
) except -1 nogil:
    """Append a region inside `parent`, and return its index."""
    cdef Region* region
    if unlikely(regions.size == regions.capacity):
        regions.data = <Region*>grown(regions.data, &regions.capacity, regions.size + 1, sizeof(Region))
    region = &regions.data[regions.size]
    memset(region, 0, sizeof(Region))
    region.parent, region.size, region.stops = parent, end.size - start.size, end.stops - start.stops
    regions.size += 1
    return regions.size - 1


cdef inline int32_t enter_region(
    const View* view, Regions* regions, const Judgement* judgement, int32_t node, int32_t outer
) except -1 nogil:
    """Return the index of an element's region, which is `outer` if the element holds all the text of that region.

    The body and the view's root give no hints, since theirs would be the same for all the text.
    """
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t number = outer, tag = nodes.tag[node]
    cdef uint64_t class_start = 0
    cdef Region* region
    if size_of_node(view, regions, node) != regions.data[outer].size:
        number = add_region(
            regions, outer, text_before(view, regions, node), text_before(view, regions, nodes.last[node] + 1))
    region = &regions.data[number]
    region.node = region.node if region.node and nodes.tag[region.node] == T_TABLE else node
    if tag != T_BODY and not (node == view.first and nodes.last[node] == view.last):
        region.hints |= hints_of(judgement, view.tree, node, &class_start)
    region.look = region.look or mixed_hash(class_start, <int64_t>outer << 16 | tag)
    region.headings |= traits_of(tag) & HEADING != 0
    region.titles |= tag == T_H1
    return number


cdef int divide_view(View* view, Regions* regions, const Judgement* judgement) except -1 nogil:
    """Create the regions, and note each node's region, and its NodeRole in `view.left_out`."""
    cdef const Nodes* nodes = &view.tree.nodes
    # `linked_to` and `verbatim_to` are the last nodes of the current link and the current `pre`.
    cdef int32_t node = view.first, next_block = -1, linked_to = -1, verbatim_to = -1, number, size, tag
    cdef int32_t last_leaf_region = -1
    cdef bint is_own_line  # an inline element among blocks, such as a link that skips the menu
    cdef Region* region
    regions.size = 0
    reserve_ints(&regions.of_node, view.last + 1 - view.first)
    add_region(regions, 0, text_before(view, regions, view.first), text_before(view, regions, view.last + 1))
    while node <= view.last:
        number = regions.of_node.data[nodes.parent[node] - view.first] if nodes.parent[node] >= view.first else 0
        size, tag = size_of_node(view, regions, node), nodes.tag[node]
        view.left_out.data[node] = IS_INLINE_TEXT
        if not size:
            view.left_out.data[node] = IS_NEVER_CONTENT if is_never_content(tag) or tag in (
                T_LEAF, T_NOSCRIPT, T_BUTTON) else HAS_NO_TEXT
        elif tag == T_LEAF:
            region, last_leaf_region = &regions.data[number], number
            region.fingerprint = region.fingerprint or regions.fingerprints.data[node - view.first]
            region.own_size, region.linked = region.own_size + size, region.linked + size * (node <= linked_to)
        elif node > verbatim_to:
            if next_block < node:
                next_block = next_block_with_text(view, regions, node)
            is_own_line = last_leaf_region != number and node > view.first and (
                next_block <= min(view.last, nodes.last[nodes.parent[node]])
                and not is_leaf_beside(nodes, nodes.last[node] + 1, node))
            if next_block <= nodes.last[node] or is_own_line:
                number, view.left_out.data[node] = enter_region(view, regions, judgement, node, number), BOUNDS_REGION
            verbatim_to = nodes.last[node] if tag == T_PRE else verbatim_to
        if tag == T_A:
            linked_to = max(linked_to, nodes.last[node])
            regions.data[number].links += 1
        regions.of_node.data[node - view.first] = number
        node = node + 1 if size else nodes.last[node] + 1
    return 0


cdef int add_up_regions(Regions* regions) except -1 nogil:
    """Count each region's prose, repeated text and twins, and add its counts to the regions around it."""
    cdef Py_ssize_t mask = 255, index  # `mask` is the size of the two hash tables, less one
    cdef Region* region
    cdef Region* outer
    cdef uint32_t fingerprint
    while mask < 8 * regions.size:
        mask = 2 * mask + 1
    fill_ints(&regions.seen, mask + 1, 0)
    fill_ints(&regions.twins, mask + 1, 0)
    regions.title, regions.most_direct_prose = -1, 0
    for index in range(regions.size):
        region = &regions.data[index]
        regions.twins.data[region.look >> 1 & mask] += 1
        regions.title = index if regions.title < 0 and region.titles else regions.title
        if region.own_size:
            fingerprint = mixed_hash(region.fingerprint, region.own_size)
            region.repeated = region.own_size * (<uint32_t>regions.seen.data[fingerprint >> 1 & mask] == fingerprint)
            regions.seen.data[fingerprint >> 1 & mask] = fingerprint
            region.prose = region.own_prose = max(0, region.own_size - region.linked - SHORT_LINE)
            region.blocks = 1
    for index in range(regions.size - 1, 0, -1):
        region = &regions.data[index]
        outer = &regions.data[region.parent]
        outer.linked += region.linked
        outer.links += region.links
        outer.prose += region.prose
        outer.blocks += region.blocks
        outer.repeated += region.repeated
        outer.headings += region.headings
        outer.titles += region.titles
        outer.direct_prose += region.own_prose
        regions.most_direct_prose = max(regions.most_direct_prose, outer.direct_prose)
    return 0


cdef int find_regions(View* view, Regions* regions, const Judgement* judgement) except -1 nogil:
    measure_leaves(view, regions)
    divide_view(view, regions, judgement)
    add_up_regions(regions)
    return spend(view.budget, 60 * regions.size)


cdef inline Py_ssize_t regions_footprint(const Regions* regions) noexcept nogil:
    """Return roughly how many bytes are allocated."""
    return sizeof(Region) * regions.capacity + 2 * regions.before.capacity + 8 * regions.seen.capacity


cdef void free_regions(Regions* regions) noexcept nogil:
    free(regions.data)
    free(regions.before.data)
    free(regions.of_node.data)
    free(regions.fingerprints.data)
    free(regions.seen.data)
    free(regions.twins.data)
