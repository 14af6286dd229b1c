# Declares the `View`, the part of a page from which `maintext`, `markdown`, `mainmarkdown` and `tabledata` are made.
#
# A view is a range of nodes in document order, with a NodeMark (html/visibility.pyx) for each. boilerplate.pyx marks
# the menus and the like as left out, and marks.pyx marks what is hidden or needs a notation of its own.
# view_text.pyx then lays out a text from the nodes that remain, which are said to be shown.

cdef struct TextBefore:  # running totals of the view's text before a node
    int32_t size  # characters other than spaces; a Chinese, Japanese or Korean character counts as three
    int32_t stops  # full stops and commas


cdef struct View:
    const Tree* tree
    int32_t first  # the first node
    int32_t last  # the last node, inclusive
    Text text  # only the nodes that are shown have a place in it
    Bytes marks  # a NodeMark for each node; valid only where the parent is shown
    bint is_main_content  # its boilerplate is left out
    Bytes before  # a TextBefore for each node of the view and one for its end, or empty until it is measured
    Ints fingerprints  # a hash of each text node, once the view is measured
    Bytes out  # the Markdown or the JSON that is written
    Ints occupants  # of a table's grid
    Budget* budget  # the page's limit on work


cdef int begin_view(View* view, const Tree* tree, int32_t first, int32_t last, Budget* budget) except -1 nogil:
    """Reset the view to the nodes `first` to `last`. The cost depends on those nodes, not on the size of the page."""
    view.tree, view.first, view.last, view.budget, view.is_main_content = tree, first, last, budget, False
    view.text.utf8.size = view.out.size = view.marks.size = view.before.size = 0
    reserve_bytes(&view.text.utf8, 0)
    reserve_bytes(&view.out, 0)
    reserve_bytes(&view.marks, tree.nodes.count)
    memset(view.marks.data + first, SHOWN, last + 1 - first)
    reserve_ints(&view.text.start, tree.nodes.count)
    reserve_ints(&view.text.end, tree.nodes.count)
    return spend(budget, 20 + 8 * (last - first))


cdef inline bint is_left_out(const View* view, int32_t node) noexcept nogil:
    return is_unread(view.marks.data[node])


cdef inline Slice text_in_view(const View* view, int32_t node) noexcept nogil:
    return slice_of(view.text.utf8.data + view.text.start.data[node], view.text.utf8.data + view.text.end.data[node])


cdef inline bint shows_text(const View* view, int32_t node) noexcept nogil:
    return not is_left_out(view, node) and view.text.start.data[node] < view.text.end.data[node]


cdef inline uint32_t pairs_in(Chunk chunk, uint8_t first, uint8_t second) noexcept nogil:
    """Return a bit for each byte `first` of the chunk that the byte `second` follows."""
    return mask_of(equal(chunk, first)) & mask_of(equal(chunk, second)) >> 1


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


cdef inline void forget_text_in(const View* view, int32_t tag, TextBefore* sizes) noexcept nogil:
    """Set to zero the sizes of the nodes inside the elements with a tag. The view's own root is exempt."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node = view.first + 1
    cdef uint32_t hits
    while node <= view.last:
        hits = equal_ints(nodes.tag + node, tag)
        node += lowest_bit(hits) if hits else 32
        if hits and node <= view.last:
            memset(sizes + (node - view.first), 0, (nodes.last[node] + 1 - node) * sizeof(TextBefore))
            node = nodes.last[node] + 1


cdef inline void measure_leaves(View* view) noexcept nogil:
    cdef const Nodes* nodes = &view.tree.nodes
    cdef Py_ssize_t count = view.last + 1 - view.first, hint = view.text.piece_hint, index
    cdef const Piece* piece = nodes.pieces + first_piece_from(nodes, view.first, &hint)
    cdef const Piece* pieces_end = nodes.pieces + first_piece_from(nodes, view.last + 1, &hint)
    cdef TextBefore* before = <TextBefore*>view.before.data
    cdef TextBefore* sizes = before + 1  # of each node by itself, until they are added up
    memset(before, 0, (count + 1) * sizeof(TextBefore))
    while piece != pieces_end:
        if piece.kind & (HAS_INK | HIDDEN) == HAS_INK and piece.owner >= view.first:
            measure_text(piece_source(view.tree, piece), view.tree.source.end, &sizes[piece.owner - view.first])
            view.fingerprints.data[piece.owner - view.first] = fingerprint_of_text(piece_source(view.tree, piece))
        piece += 1
    for index in range(KNOWN_TAGS):
        if is_never_content(index):
            forget_text_in(view, index, sizes)
    for index in range(count):
        before[index + 1].size += before[index].size
        before[index + 1].stops += before[index].stops


cdef void measure_wide_leaves "fw_measure_wide_leaves"(void* view) noexcept nogil:
    """The same code, compiled for processors that count bits in one step (see simd.h)."""
    measure_leaves(<View*>view)


cdef int measure_view(View* view) except -1 nogil:
    """Fill in `view.before` and `view.fingerprints`, unless that has been done."""
    cdef Py_ssize_t count = view.last + 1 - view.first
    if view.before.size:
        return 0
    reserve_bytes(&view.before, (count + 1) * sizeof(TextBefore))
    reserve_ints(&view.fingerprints, count)
    view.before.size = (count + 1) * sizeof(TextBefore)
    if WIDE:
        measure_wide_leaves(view)
    else:
        measure_leaves(view)
    return spend(view.budget, size_of_view(view))


cdef inline const TextBefore* text_before(const View* view, int32_t node) noexcept nogil:
    return <const TextBefore*>view.before.data + (node - view.first)


cdef inline int32_t size_of_node(const View* view, int32_t node) noexcept nogil:
    return text_before(view, view.tree.nodes.last[node] + 1).size - text_before(view, node).size


cdef inline int32_t size_of_view(const View* view) noexcept nogil:
    return text_before(view, view.last + 1).size


cdef inline Slice source_of_leaf(const Tree* tree, int32_t leaf, Py_ssize_t* hint) noexcept nogil:
    """Return the undecoded source of a text node, up to any comment inside it. `hint` is for `first_piece_from`."""
    cdef Py_ssize_t index = first_piece_from(&tree.nodes, leaf, hint)
    while index < tree.nodes.piece_count and tree.nodes.pieces[index].owner == leaf:
        if tree.nodes.pieces[index].kind & HAS_INK:
            return without_spaces(piece_source(tree, &tree.nodes.pieces[index]))
        index += 1
    return slice_of(tree.source.start, tree.source.start)


cdef inline Py_ssize_t view_footprint(const View* view) noexcept nogil:
    """Return roughly how many bytes are allocated. Each node has a byte in `marks` and two offsets in `text`."""
    return view.text.utf8.capacity + view.out.capacity + 9 * view.marks.capacity + 2 * view.before.capacity


cdef void free_view(View* view) noexcept nogil:
    free_text(&view.text)
    free(view.marks.data)
    free(view.before.data)
    free(view.fingerprints.data)
    free(view.out.data)
    free(view.occupants.data)
