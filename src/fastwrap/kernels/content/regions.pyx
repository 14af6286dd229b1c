# Divides a `View` (view.pyx) into regions and counts what is in each, so that the page model can score them.
#
# A region is a block that has text, or an element around one; elements that only wrap one another are one region. A
# region's own text is the text that is in no region inside it, and a region with own text is called a block. Its prose
# is its own text outside links, less SHORT_LINE, plus the prose of the regions inside it. A leaf is a text node.
#
# A `pre`, a plain list and a plain table of data are each one block, so they are kept whole or not at all.

cdef enum:
    SHORT_LINE = 40  # characters
    ROLES = 4
    LEAST_PLAIN_ITEMS = 4  # of a list or a table that is one block


cdef enum BlockRole:  # what a block may be. One that is none of these is boilerplate
    CONTENT_ROLE, HEADLINE_ROLE, BYLINE_ROLE, DATE_ROLE


cdef enum NodePlace:
    BOUNDS_REGION  # one of the elements of a region
    IS_INLINE_TEXT
    HAS_NO_TEXT
    IS_NEVER_CONTENT


cdef struct Region:
    int32_t parent  # the index of the region around it
    int32_t stop  # the index after the last region inside it
    int32_t first  # the outermost of its elements
    int32_t node  # the innermost of its elements, or the table among them
    int32_t size  # this and the next nine count all that is in it
    int32_t linked  # the size of the text in links
    int32_t stops  # full stops and commas
    int32_t links
    int32_t prose
    int32_t blocks
    int32_t repeated  # the size of the text that an earlier region has too
    int32_t headings
    int32_t titles  # `h1` elements
    int32_t children  # regions directly in it
    int32_t items  # of a plain list or table, or else 0
    int32_t own_size  # of its own text
    int32_t own_prose
    int32_t direct_prose  # the own prose of its children
    int32_t size_before  # of the own text of the regions before it
    int32_t prose_before
    uint32_t fingerprint  # a hash of its first leaf
    uint32_t look  # a hash of its tag and of the start of its attributes
    uint32_t path  # a hash of its look and of the looks of the regions around it
    int32_t earlier_copy  # the last block before it that seems to have the same text, or 0
    uint64_t hints  # of its elements, once it has been scored; see words.pyx
    int32_t block  # its index among the scored blocks, or -1
    float expected  # the size of the text in it, with each block weighted by its chance
    float chance  # that its own text is content; for a region with none, that most of its text is
    bint is_kept  # its chance is high enough
    bint holds_kept  # some text in it is kept


cdef struct Regions:
    Region* data  # in preorder; the first is the whole view
    Py_ssize_t size
    Py_ssize_t capacity
    Ints of_node  # for each node of the view, the index of its region
    Bytes places  # for each node of the view, its NodePlace
    Ints seen  # the last block with each fingerprint, in a hash table where a collision only blurs a measure
    Ints twins  # how many regions have each pair of a parent and a look, in a similar table
    int32_t most_direct_prose
    int32_t title  # the first region that is an `h1`, or -1


cdef inline bint is_leaf_beside(const Nodes* nodes, int32_t other, int32_t node) noexcept nogil:
    """Return whether `other` is a text node with the same parent as `node`."""
    return 0 <= other < nodes.count and nodes.tag[other] == T_LEAF and nodes.parent[other] == nodes.parent[node]


cdef inline bint bounds_text(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return whether an element sets its text apart, as a block does.

    A button or a label does so outside a sentence.
    """
    if unlikely(nodes.tag[node] in (T_BUTTON, T_LABEL)):
        return not (is_leaf_beside(nodes, node - 1, node) and is_leaf_beside(nodes, nodes.last[node] + 1, node))
    return traits_of(nodes.tag[node]) & BLOCK and nodes.tag[node] != T_BR or nodes.tag[node] == T_NOSCRIPT


cdef inline int32_t next_block_with_text(const View* view, int32_t node) noexcept nogil:
    while node <= view.last and not (bounds_text(&view.tree.nodes, node) and size_of_node(view, node)):
        node += 1
    return node


cdef inline uint32_t look_of(const Tree* tree, int32_t node) noexcept nogil:
    """Return a hash of an element's tag and of the source of its attributes, up to 16 bytes or the first digit."""
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Chunk chunk = load(cursor.at, cursor.limit)
    cdef uint32_t digits = mask_of(signed_below(chunk, c':')) & ~mask_of(signed_below(chunk, c'0'))
    cdef int size = lowest_bit(digits | mask_of(equal(chunk, c'>')) | 0x10000)
    cdef uint8_t copy[32]
    store(copy, chunk)
    memset(copy + size, 0, 16)
    return mixed_hash(load_word(copy) + tree.nodes.tag[node], load_word(copy + 8))


cdef inline int32_t add_region(
    Regions* regions, const View* view, int32_t parent, int32_t first, int32_t last
) except -1 nogil:
    """Append a region for the nodes `first` to `last` inside the region `parent`, and return its index."""
    cdef Region* region
    if unlikely(regions.size == regions.capacity):
        regions.data = <Region*>grown(regions.data, &regions.capacity, regions.size + 1, sizeof(Region))
    region = &regions.data[regions.size]
    memset(region, 0, sizeof(Region))
    region.parent, region.first, region.block, region.look = parent, first, -1, look_of(view.tree, first)
    region.hints = NOTATION_HINT  # until its markup has been read
    region.path = mixed_hash(regions.data[parent].path, region.look)
    region.size = text_before(view, last + 1).size - text_before(view, first).size
    region.stops = text_before(view, last + 1).stops - text_before(view, first).stops
    regions.size += 1
    region.stop = regions.size
    return regions.size - 1


cdef inline int32_t enter_region(const View* view, Regions* regions, int32_t node, int32_t outer) except -1 nogil:
    """Return the index of an element's region, which is `outer` if the element holds all the text of that region."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t number = outer, tag = nodes.tag[node]
    cdef Region* region
    if size_of_node(view, node) != regions.data[outer].size:
        number = add_region(regions, view, outer, node, nodes.last[node])
    region = &regions.data[number]
    region.node = region.node if region.node and nodes.tag[region.node] == T_TABLE else node
    region.headings |= traits_of(tag) & HEADING != 0
    region.titles |= tag == T_H1
    return number


cdef int32_t count_plain_items(const View* view, int32_t root) noexcept nogil:
    """Return how many items or cells a list or a table has, or 0 if it has few, or has other blocks in them."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node, tag, count = 0
    for node in range(root + 1, nodes.last[root] + 1):
        tag = nodes.tag[node]
        if tag in (T_LI, T_TD, T_TH):
            count += 1
        elif traits_of(tag) & (BLOCK | TABLE_PART) == BLOCK and tag != T_BR:
            return 0
    if count < LEAST_PLAIN_ITEMS or nodes.tag[root] == T_TABLE and kind_of_table(view.tree, root) != DATA_TABLE:
        return 0
    return count


cdef inline bint is_code_listing(const Tree* tree, int32_t node) noexcept nogil:
    return tree.nodes.tag[node] == T_PRE or tree.nodes.tag[node] == T_TABLE and is_code_table(tree, node)


cdef int divide_view(const View* view, Regions* regions) except -1 nogil:
    """Create the regions, and note each node's region and its NodePlace."""
    cdef const Nodes* nodes = &view.tree.nodes
    # `linked_to` and `verbatim_to` are the last nodes of the current link and of the current `pre`, list or table.
    cdef int32_t node = view.first, next_block = -1, linked_to = -1, verbatim_to = -1, number, size, tag
    cdef int32_t last_leaf_region = -1
    cdef bint is_own_line  # an inline element among blocks, such as a link that skips the menu
    cdef Region* region
    cdef NodePlace place
    regions.size = 0
    reserve_ints(&regions.of_node, view.last + 1 - view.first)
    reserve_bytes(&regions.places, view.last + 1 - view.first)
    add_region(regions, view, 0, view.first, view.last)
    while node <= view.last:
        number = regions.of_node.data[nodes.parent[node] - view.first] if nodes.parent[node] >= view.first else 0
        size, tag, place = size_of_node(view, node), nodes.tag[node], IS_INLINE_TEXT
        if not size:
            place = IS_NEVER_CONTENT if is_never_content(tag) or tag in (T_LEAF, T_NOSCRIPT, T_BUTTON) else HAS_NO_TEXT
        elif tag == T_LEAF:
            region, last_leaf_region = &regions.data[number], number
            region.fingerprint = region.fingerprint or view.fingerprints.data[node - view.first]
            region.own_size, region.linked = region.own_size + size, region.linked + size * (node <= linked_to)
        elif node > verbatim_to:
            if next_block < node:
                next_block = next_block_with_text(view, node)
            is_own_line = last_leaf_region != number and node > view.first and (
                next_block <= min(view.last, nodes.last[nodes.parent[node]])
                and not is_leaf_beside(nodes, nodes.last[node] + 1, node))
            if next_block <= nodes.last[node] or is_own_line:
                number, place = enter_region(view, regions, node, number), BOUNDS_REGION
            if tag in (T_UL, T_OL, T_TABLE) and place == BOUNDS_REGION:
                regions.data[number].items = count_plain_items(view, node)
            if is_code_listing(view.tree, node) or place == BOUNDS_REGION and regions.data[number].items:
                verbatim_to = nodes.last[node]
        if tag == T_A:
            linked_to = max(linked_to, nodes.last[node])
            regions.data[number].links += 1
        regions.of_node.data[node - view.first], regions.places.data[node - view.first] = number, place
        node = node + 1 if size else nodes.last[node] + 1
    return 0


cdef inline int32_t* twins_of(const Regions* regions, const Region* region) noexcept nogil:
    """Return the count of the regions that have this one's parent and look."""
    return &regions.twins.data[mixed_hash(region.parent, region.look) >> 1 & regions.twins.size - 1]


cdef int add_up_regions(Regions* regions) except -1 nogil:
    """Count each region's prose, repeated text and twins, and add its counts to the regions around it."""
    cdef Py_ssize_t mask = 255, index  # `mask` is the size of the two hash tables, less one
    cdef int32_t size_before = 0, prose_before = 0
    cdef Region* region
    cdef Region* outer
    cdef const Region* earlier
    cdef uint32_t fingerprint
    while mask < 4 * regions.size:
        mask = 2 * mask + 1
    fill_ints(&regions.seen, mask + 1, 0)
    fill_ints(&regions.twins, mask + 1, 0)
    regions.title, regions.most_direct_prose = -1, 0
    for index in range(regions.size):
        region = &regions.data[index]
        twins_of(regions, region)[0] += 1
        region.size_before, region.prose_before = size_before, prose_before
        regions.title = index if regions.title < 0 and region.titles else regions.title
        if region.own_size:
            fingerprint = mixed_hash(region.fingerprint, region.own_size)
            earlier = &regions.data[regions.seen.data[fingerprint >> 1 & mask]]
            if earlier != region and earlier.fingerprint == region.fingerprint and earlier.own_size == region.own_size:
                region.repeated, region.earlier_copy = region.own_size, earlier - regions.data
            regions.seen.data[fingerprint >> 1 & mask] = index
            region.blocks = max(region.items, 1)
            region.prose = region.own_prose = max(0, region.own_size - region.linked - SHORT_LINE * region.blocks)
            size_before, prose_before = size_before + region.own_size, prose_before + region.own_prose
    for index in range(regions.size - 1, 0, -1):
        region = &regions.data[index]
        outer = &regions.data[region.parent]
        outer.stop = max(outer.stop, region.stop)
        outer.children += 1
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


cdef int find_regions(View* view, Regions* regions) except -1 nogil:
    measure_view(view)
    divide_view(view, regions)
    add_up_regions(regions)
    return spend(view.budget, 20 * regions.size)


cdef inline NodePlace place_of(const Regions* regions, int32_t node) noexcept nogil:
    return <NodePlace>regions.places.data[node - regions.data[0].first]


cdef inline int32_t region_of(const Regions* regions, int32_t node) noexcept nogil:
    return regions.of_node.data[node - regions.data[0].first]


cdef void free_regions(Regions* regions) noexcept nogil:
    free(regions.data)
    free(regions.of_node.data)
    free(regions.places.data)
    free(regions.seen.data)
    free(regions.twins.data)
