# The page's one text, and each node's place in it.

cdef enum Gap:  # what must be written before the next character
    NO_GAP = 0
    SPACE_GAP = 1
    LINE_GAP = 3


cdef struct Typesetter:
    Text* text
    const Nodes* nodes
    int32_t root
    int32_t unplaced  # the first node that has no start yet
    Py_ssize_t origin  # where this text began
    Py_ssize_t ink_end  # just after the last character that is not whitespace
    int gap


cdef int reset_text(Text* text, Py_ssize_t node_count) except -1 nogil:
    text.utf8.size = text.piece_hint = text.characters_before.size = text.seams.size = text.seam_hint = 0
    reserve_bytes(&text.utf8, 0)
    reserve_ints(&text.end, node_count)
    return fill_ints(&text.start, node_count, -1)


cdef inline void place_nodes(Typesetter* t, int32_t stop, int32_t leaf, int32_t ink_start) noexcept nogil:
    """Give a start to the nodes before `stop`. Those that do not hold `leaf` have ended with no text."""
    cdef int32_t* start = t.text.start.data
    cdef int32_t node
    for node in range(t.unplaced, stop):
        if t.nodes.last[node] >= leaf:
            start[node] = ink_start
        else:
            start[node] = t.ink_end
            if t.nodes.parent[node] >= t.root:
                start[node] = max(start[node], start[t.nodes.parent[node]])
            t.text.end.data[node] = start[node]
    t.unplaced = stop


cdef inline void write_gap(Typesetter* t) noexcept nogil:
    cdef Bytes* out = &t.text.utf8
    if t.gap and out.size != t.origin and out.data[out.size - 1] != c'\n':
        out.data[out.size] = c'\n' if t.gap == LINE_GAP else c' '
        out.size += 1
    t.gap = NO_GAP


cdef inline void begin_ink(Typesetter* t, int32_t leaf) noexcept nogil:
    write_gap(t)
    if t.unplaced <= leaf:
        place_nodes(t, leaf + 1, leaf, t.text.utf8.size)


cdef inline int write_ink(Typesetter* t, const Character* character, const Piece* piece) except -1 nogil:
    cdef Bytes* out = &t.text.utf8
    cdef uint32_t code = code_at(character.utf8, character.utf8 + 1)
    if unlikely(code == SOFT_HYPHEN) and not piece.kind & IS_DATA:
        return 0
    begin_ink(t, piece.owner)
    memcpy(out.data + out.size, character.utf8, 8)
    out.size += character.size
    if unlikely(character_traits(code) & MAY_COMPOSE) and not piece.kind & IS_DATA:
        compose_last(&t.text.clusters, out, t.text.start.data[piece.owner])
    t.ink_end = out.size
    return 0


cdef inline int write_character(Typesetter* t, const Character* character, const Piece* piece) except -1 nogil:
    cdef Bytes* out = &t.text.utf8
    cdef Ink ink = ink_of_character(character)
    if ink == SOLID:
        return write_ink(t, character, piece)
    if ink == NOTHING:
        return 0
    if piece.kind & VERBATIM:
        write_gap(t)
    else:
        t.gap |= SPACE_GAP
        return 0
    memcpy(out.data + out.size, character.utf8, 8)
    out.size += character.size
    return 0


cdef int write_piece(Typesetter* t, const Tree* tree, const Piece* piece) except -1 nogil:
    cdef Bytes* out = &t.text.utf8
    cdef const uint8_t* p = tree.source.start + piece.start
    cdef const uint8_t* end = tree.source.start + piece.end
    cdef Character character
    cdef Chunk chunk
    cdef uint32_t solid, plain
    cdef Py_ssize_t size
    while p < end:
        reserve_bytes(out, 32)
        if is_space(p[0]) and not piece.kind & VERBATIM:
            t.gap |= SPACE_GAP
            p = skip_spaces(p, tree.source.end)
            continue
        chunk = load(p, tree.source.end)
        solid = ~mask_of(either(signed_below(chunk, c'!'), equal(chunk, c'&'))) & ((1U << min(end - p, 16)) - 1)
        if solid & 1:
            # One space between two solid bytes is already as it should be.
            plain = solid | (mask_of(equal(chunk, c' ')) & solid >> 1)
            size = lowest_bit(~plain)
            begin_ink(t, piece.owner)
            store(out.data + out.size, chunk)
            out.size += size
            t.ink_end = out.size
            p += size
        else:
            p = read_character(p, end, piece.kind, &character)
            write_character(t, &character, piece)
    return 0


cdef inline int gap_at_edge(const Nodes* nodes, int32_t node) noexcept nogil:
    return LINE_GAP if is_block(nodes, node) else NO_GAP


cdef inline int32_t close_up_to(Typesetter* t, int32_t node, int32_t ancestor) noexcept nogil:
    while node != ancestor:
        t.text.end.data[node] = t.ink_end
        t.gap |= gap_at_edge(t.nodes, node)
        node = t.nodes.parent[node]
    return node


cdef inline int lay_out_nodes(
    const Tree* tree, Text* text, int32_t first, int32_t last, const uint8_t* left_out
) except -1 nogil:
    """Append the text of a subtree, or of several that are siblings, and place their nodes in it."""
    cdef const Nodes* nodes = &tree.nodes
    cdef const Piece* piece = nodes.pieces + first_piece_from(nodes, first, &text.piece_hint)
    cdef const Piece* pieces_end = nodes.pieces + nodes.piece_count
    cdef int32_t innermost = nodes.parent[first], node = first
    cdef Typesetter t
    t.text, t.nodes, t.root, t.unplaced = text, nodes, first, first
    t.origin = t.ink_end = text.utf8.size
    t.gap = NO_GAP
    while node <= last:
        close_up_to(&t, innermost, nodes.parent[node])
        innermost = node
        t.gap |= gap_at_edge(nodes, node)
        if left_out != NULL and left_out[node]:
            piece = nodes.pieces + first_piece_from(nodes, nodes.last[node], &text.piece_hint)
            while piece != pieces_end and node <= piece.owner <= nodes.last[node]:
                piece += 1
            t.gap |= SPACE_GAP if nodes.tag[node] == T_LEAF or node < nodes.last[node] else NO_GAP
            node = nodes.last[node]
        while piece != pieces_end and piece.position == node + 1 and (piece.owner >= first or node < last):
            innermost = close_up_to(&t, innermost, piece.owner)
            if not piece.kind & (HAS_INK | VERBATIM | HIDDEN) and tree.source.start[piece.start]:
                t.gap |= SPACE_GAP
            elif not piece.kind & HIDDEN:
                write_piece(&t, tree, piece)
            elif piece.kind & DROPPED_BLOCK:
                t.gap |= LINE_GAP
            piece += 1
        node += 1
    close_up_to(&t, innermost, nodes.parent[first])
    place_nodes(&t, last + 1, INT32_MAX, 0)
    return 0


cdef int lay_out(const Tree* tree, Text* text, int32_t root) except -1 nogil:
    return lay_out_nodes(tree, text, root, tree.nodes.last[root], NULL)


cdef inline int32_t skip_blank(const uint8_t* utf8, int32_t at, int32_t stop) noexcept nogil:
    """Step forward over whitespace, U+00A0 included."""
    while at < stop and (is_space(utf8[at]) or utf8[at] == 0xC2 and utf8[at + 1] == 0xA0):
        at += 1 + (utf8[at] == 0xC2)
    return at


cdef inline int32_t skip_blank_back(const uint8_t* utf8, int32_t at, int32_t stop) noexcept nogil:
    while at > stop and (is_space(utf8[at - 1]) or utf8[at - 1] == 0xA0 and utf8[at - 2] == 0xC2):
        at -= 1 + (utf8[at - 1] == 0xA0)
    return at


cdef inline int32_t count_characters(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef int32_t count = end - p
    cdef uint32_t trailing
    while p < end:
        trailing = mask_of(signed_below(load(p, end), -64))
        if trailing:
            count -= count_bits(trailing)
        p += 16
    return count


cdef int32_t character_offset(Text* text, int32_t offset) except -1 nogil:
    """How many characters precede a byte offset."""
    cdef Ints* counted = &text.characters_before
    cdef const uint8_t* block
    if not counted.size:
        append_int(counted, 0)
    while counted.size <= offset >> 6:
        block = text.utf8.data + 64 * (counted.size - 1)
        append_int(counted, counted.data[counted.size - 1] + count_characters(block, block + 64))
    block = text.utf8.data + (offset & ~63)
    if counted.size > (offset >> 6) + 1 and counted.data[(offset >> 6) + 1] - counted.data[offset >> 6] == 64:
        return counted.data[offset >> 6] + (offset & 63)
    return counted.data[offset >> 6] + count_characters(block, text.utf8.data + offset)


cdef inline bint holds_raw_text(const Nodes* nodes, int32_t node) noexcept nogil:
    """A script, a style, or the title or description of an icon: its content is its own, and not the page's."""
    if nodes.tag[node] in (T_TITLE, T_DESC):
        return nodes.last[node] == node
    return nodes.tag[node] in (T_SCRIPT, T_STYLE)


cdef int append_raw_content(Bytes* out, const Tree* tree, int32_t node, Py_ssize_t* hint) except -1 nogil:
    """Append the text of such a node as it stands."""
    cdef const Nodes* nodes = &tree.nodes
    cdef Py_ssize_t at = first_piece_from(nodes, node, hint)
    while at < nodes.piece_count and node <= nodes.pieces[at].owner <= nodes.last[node]:
        append_piece(out, tree, &nodes.pieces[at])
        at += 1
    return 0


cdef void free_text(Text* text) noexcept nogil:
    free(text.utf8.data)
    free(text.start.data)
    free(text.end.data)
    free(text.characters_before.data)
    free(text.seams.data)
    free_clusters(&text.clusters)
