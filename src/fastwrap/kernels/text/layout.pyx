# Lays out the text of a page as one string, and notes where each node starts and ends in that string.
#
# As in a browser, whitespace collapses to one space and block elements get lines of their own: `<p>a  <b>b</b><p>c`
# gives "a b\nc". The input is the tree's pieces, the stretches of source that hold text (html/flat_page.pxd), and the
# output is a `Text` (text.pxd). A leaf is a text node. "Ink" is any character but whitespace. A gap is a space or a
# line break that is held back until more text follows.

cdef enum Gap:  # what must be written before the next character
    NO_GAP = 0
    SPACE_GAP = 1
    LINE_GAP = 3  # includes the bit of SPACE_GAP, so that `|` keeps the larger gap


cdef struct Typesetter:  # the state of laying out one range of nodes
    Text* text
    const Tree* tree
    const Nodes* nodes
    const Piece* piece  # the next to be written
    int32_t xml_end  # the nodes before this one are XML, in which every element is a block
    int32_t root  # the first node that is laid out
    int32_t innermost  # the innermost node that is open
    int32_t unplaced  # the first node that has no start yet
    Py_ssize_t origin  # the offset in the text at which the range began; no gap is written there
    Py_ssize_t ink_end  # just after the last character that is not whitespace
    int gap  # the Gap that is held back


cdef int reset_text(Text* text, Py_ssize_t node_count) except -1 nogil:
    text.utf8.size = text.piece_hint = text.characters_before.size = text.seams.size = text.seam_hint = 0
    reserve_bytes(&text.utf8, 0)
    reserve_ints(&text.end, node_count)
    return fill_ints(&text.start, node_count, -1)


cdef inline void place_nodes(Typesetter* writer, int32_t stop, int32_t leaf, int32_t ink_start) noexcept nogil:
    """Give a start to the nodes before `stop` that have none yet.

    The nodes that contain `leaf` start at `ink_start`. The others have ended with no text, and get their end too.
    """
    cdef int32_t* start = writer.text.start.data
    cdef int32_t node
    for node in range(writer.unplaced, stop):
        if writer.nodes.last[node] >= leaf:
            start[node] = ink_start
        else:
            start[node] = writer.ink_end
            if writer.nodes.parent[node] >= writer.root:
                start[node] = max(start[node], start[writer.nodes.parent[node]])
            writer.text.end.data[node] = start[node]
    writer.unplaced = stop


cdef inline void write_gap(Typesetter* writer) noexcept nogil:
    cdef Bytes* out = &writer.text.utf8
    if writer.gap and out.size != writer.origin and out.data[out.size - 1] != c'\n':
        out.data[out.size] = c'\n' if writer.gap == LINE_GAP else c' '
        out.size += 1
    writer.gap = NO_GAP


cdef inline void begin_ink(Typesetter* writer, int32_t leaf) noexcept nogil:
    """Prepare for ink from `leaf`: write any gap, and let the nodes that were waiting for text start here."""
    write_gap(writer)
    if writer.unplaced <= leaf:
        place_nodes(writer, leaf + 1, leaf, writer.text.utf8.size)


cdef inline int write_ink(Typesetter* writer, const Character* character, const Piece* piece) except -1 nogil:
    """Write a character that is not whitespace. Except in data, drop a soft hyphen and compose accents."""
    cdef Bytes* out = &writer.text.utf8
    cdef uint32_t code = code_at(character.utf8, character.utf8 + 1)
    if unlikely(code == SOFT_HYPHEN) and not piece.kind & IS_DATA:
        return 0
    begin_ink(writer, piece.owner)
    memcpy(out.data + out.size, character.utf8, 8)
    out.size += character.size
    if unlikely(character_traits(code) & MAY_COMPOSE) and not piece.kind & IS_DATA:
        compose_last(&writer.text.clusters, out, writer.text.start.data[piece.owner])
    writer.ink_end = out.size
    return 0


cdef inline int write_character(Typesetter* writer, const Character* character, const Piece* piece) except -1 nogil:
    cdef Bytes* out = &writer.text.utf8
    cdef Ink ink = ink_of_character(character)
    if ink == SOLID:
        return write_ink(writer, character, piece)
    if ink == NOTHING:
        return 0
    if piece.kind & VERBATIM:
        write_gap(writer)
    else:
        writer.gap |= SPACE_GAP
        return 0
    memcpy(out.data + out.size, character.utf8, 8)
    out.size += character.size
    return 0


cdef int write_piece(Typesetter* writer, const Piece* piece) except -1 nogil:
    cdef const Tree* tree = writer.tree
    cdef Bytes* out = &writer.text.utf8
    cdef const uint8_t* p = tree.source.start + piece.start
    cdef const uint8_t* end = tree.source.start + piece.end
    cdef Character character
    cdef Chunk chunk
    cdef uint32_t solid, plain
    cdef Py_ssize_t size
    while p < end:
        reserve_bytes(out, 32)
        if is_space(p[0]) and not piece.kind & VERBATIM:
            writer.gap |= SPACE_GAP
            p = skip_spaces(p, tree.source.end)
            continue
        chunk = load(p, tree.source.end)
        # The printable ASCII bytes other than `&`, which can be copied as they are.
        solid = ~mask_of(either(signed_below(chunk, c'!'), equal(chunk, c'&'))) & ((1U << min(end - p, 16)) - 1)
        if solid & 1:
            # One space between two solid bytes is already as it should be.
            plain = solid | (mask_of(equal(chunk, c' ')) & solid >> 1)
            size = lowest_bit(~plain)
            begin_ink(writer, piece.owner)
            store(out.data + out.size, chunk)
            out.size += size
            writer.ink_end = out.size
            p += size
        else:
            p = read_character(p, end, piece.kind, &character)
            write_character(writer, &character, piece)
    return 0


cdef inline int gap_at_edge(const Typesetter* writer, int32_t node) noexcept nogil:
    if unlikely(node < writer.xml_end):
        return NO_GAP if writer.nodes.tag[node] == T_LEAF else LINE_GAP
    return LINE_GAP if is_block(writer.nodes, node) else NO_GAP


cdef inline void close_up_to(Typesetter* writer, int32_t ancestor) noexcept nogil:
    """End the open nodes that lie inside `ancestor`."""
    cdef int32_t node = writer.innermost
    while node != ancestor:
        writer.text.end.data[node] = writer.ink_end
        writer.gap |= gap_at_edge(writer, node)
        node = writer.nodes.parent[node]
    writer.innermost = node


cdef inline void begin_typesetting(Typesetter* writer, const Tree* tree, Text* text, int32_t first) noexcept nogil:
    """Prepare to append the text of the nodes from `first` on, which are a subtree or several that are siblings."""
    writer.text, writer.tree, writer.nodes = text, tree, &tree.nodes
    writer.piece = tree.nodes.pieces + first_piece_from(&tree.nodes, first, &text.piece_hint)
    writer.root, writer.unplaced, writer.innermost = first, first, tree.nodes.parent[first]
    writer.origin = writer.ink_end = text.utf8.size
    writer.gap, writer.xml_end = NO_GAP, tree.first_fragment if tree.syntax == XML_SYNTAX else 0


cdef inline void open_node(Typesetter* writer, int32_t node) noexcept nogil:
    close_up_to(writer, writer.nodes.parent[node])
    writer.innermost = node
    writer.gap |= gap_at_edge(writer, node)


cdef inline void skip_pieces_of(Typesetter* writer, int32_t root) noexcept nogil:
    cdef const Nodes* nodes = writer.nodes
    writer.piece = nodes.pieces + first_piece_from(nodes, nodes.last[root], &writer.text.piece_hint)
    while writer.piece != nodes.pieces + nodes.piece_count and root <= writer.piece.owner <= nodes.last[root]:
        writer.piece += 1


cdef inline int write_pieces_after(
    Typesetter* writer, int32_t node, int32_t outermost, int32_t more_kind
) except -1 nogil:
    """Write the pieces between the start of `node` and that of the next node, as far as they lie inside `outermost`.

    `more_kind` is added to the flags of each piece.
    """
    cdef const Piece* pieces_end = writer.nodes.pieces + writer.nodes.piece_count
    cdef Piece piece
    while writer.piece != pieces_end and writer.piece.position == node + 1 and writer.piece.owner >= outermost:
        piece = writer.piece[0]
        piece.kind |= more_kind
        close_up_to(writer, piece.owner)
        # A piece with no ink is only a gap. One that starts with NUL may be nothing at all, so it is read in full.
        if not piece.kind & (HAS_INK | VERBATIM | HIDDEN) and writer.tree.source.start[piece.start]:
            writer.gap |= SPACE_GAP
        elif not piece.kind & HIDDEN:
            write_piece(writer, &piece)
        elif piece.kind & DROPPED_BLOCK:
            writer.gap |= LINE_GAP
        writer.piece += 1
    return 0


cdef inline void end_typesetting(Typesetter* writer, int32_t last) noexcept nogil:
    close_up_to(writer, writer.nodes.parent[writer.root])
    place_nodes(writer, last + 1, INT32_MAX, 0)


cdef int lay_out(const Tree* tree, Text* text, int32_t root) except -1 nogil:
    """Append the text of a subtree, and note each node's start and end."""
    cdef int32_t node, last = tree.nodes.last[root]
    cdef Typesetter writer
    begin_typesetting(&writer, tree, text, root)
    for node in range(root, last + 1):
        open_node(&writer, node)
        write_pieces_after(&writer, node, root if node == last else -1, 0)
    end_typesetting(&writer, last)
    return 0


cdef inline int32_t skip_blank(const uint8_t* utf8, int32_t offset, int32_t stop) noexcept nogil:
    """Return the offset after the whitespace at `offset`. A no-break space (bytes C2 A0) counts as whitespace."""
    while offset < stop and (is_space(utf8[offset]) or utf8[offset] == 0xC2 and utf8[offset + 1] == 0xA0):
        offset += 1 + (utf8[offset] == 0xC2)
    return offset


cdef inline int32_t skip_blank_back(const uint8_t* utf8, int32_t offset, int32_t stop) noexcept nogil:
    """Return the offset before the whitespace that ends at `offset`, no-break spaces included."""
    while offset > stop and (is_space(utf8[offset - 1]) or utf8[offset - 1] == 0xA0 and utf8[offset - 2] == 0xC2):
        offset -= 1 + (utf8[offset - 1] == 0xA0)
    return offset


cdef inline int32_t count_characters(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef int32_t count = end - p
    cdef uint32_t trailing
    while p < end:
        trailing = mask_of(signed_below(load(p, end), -64))  # the continuation bytes of UTF-8, 0x80 to 0xBF
        if trailing:
            count -= count_bits(trailing)
        p += 16
    return count


cdef int32_t character_offset(Text* text, int32_t offset) except -1 nogil:
    """Return how many characters precede a byte offset. The count is cached for every 64 bytes."""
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
    """Return whether a node's content is no part of the page's text: a script, a style, or an SVG title or `desc`."""
    if nodes.tag[node] in (T_TITLE, T_DESC):
        return nodes.last[node] == node
    return nodes.tag[node] in (T_SCRIPT, T_STYLE)


cdef int append_raw_content(Bytes* out, const Tree* tree, int32_t node, Py_ssize_t* hint) except -1 nogil:
    """Append all the text inside a node, hidden text included, with its whitespace as it stands."""
    cdef const Nodes* nodes = &tree.nodes
    cdef Py_ssize_t index = first_piece_from(nodes, node, hint)
    while index < nodes.piece_count and node <= nodes.pieces[index].owner <= nodes.last[node]:
        append_piece(out, tree, &nodes.pieces[index])
        index += 1
    return 0


cdef void free_text(Text* text) noexcept nogil:
    free(text.utf8.data)
    free(text.start.data)
    free(text.end.data)
    free(text.characters_before.data)
    free(text.seams.data)
    free_clusters(&text.clusters)
