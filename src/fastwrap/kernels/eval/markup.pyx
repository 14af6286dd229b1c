# Serialises nodes for the attributes `innerhtml` and `outerhtml`, as the HTML standard does.
#
# Tags are written from the tree. Text is read from its pieces, which are stretches of the page's source (Piece, in
# html/flat_page.pxd), and is escaped again. Comments are left out. A Chunk is 16 bytes that are handled at once, so the
# functions reserve 16 bytes more than they need.

cdef enum:
    FEW_ATTRIBUTES = 16  # so many names of a tag are compared one by one, and further names go into a hash table


cdef int append_escaped_character(Bytes* out, const Character* character, bint in_attribute) except -1 nogil:
    cdef uint8_t first = character.utf8[0] if character.size else 0
    if first == c'&':
        return append_text(out, "&amp;")
    if first == c'<' or first == c'>':
        append_text(out, "&lt;" if first == c'<' else "&gt;")
        return append_bytes(out, character.utf8 + 1, character.size - 1)  # a reference may stand for two
    if first == c'"' and in_attribute:
        return append_text(out, "&quot;")
    if first == 0xC2 and character.utf8[1] == 0xA0:  # U+00A0, the no-break space
        return append_text(out, "&nbsp;")
    memcpy(out.data + out.size, character.utf8, 8)
    out.size += character.size
    return 0


cdef inline uint32_t bytes_that_may_change(Chunk chunk) noexcept nogil:
    cdef Chunk signs = either(
        either(equal(chunk, c'<'), equal(chunk, c'>')), either(equal(chunk, c'&'), equal(chunk, c'"')))
    return mask_of(either(signs, either(signed_below(chunk, 1), equal(chunk, c'\r'))))


cdef inline int append_escaped(Bytes* out, Slice source, const uint8_t* limit, int reading) except -1 nogil:
    """Decode a stretch of the source and append it escaped, in one pass.

    Memory is readable up to `limit`. `reading` has the flags that say how to decode it, such as REFERENCES.
    """
    cdef Character character
    cdef Chunk chunk
    reserve_bytes(out, source.end - source.start + 16)
    while source.start < source.end:
        chunk = load(source.start, limit)
        if keep_plain_bytes(out, &source, chunk, bytes_that_may_change(chunk)):
            source.start = read_character(source.start, source.end, reading, &character)
            append_escaped_character(out, &character, reading & IN_ATTRIBUTE)
            reserve_bytes(out, source.end - source.start + 16)
    return 0


cdef inline int append_tag_name(Run* run, Bytes* out, int32_t tag) except -1 nogil:
    """Append a tag's name, and reserve room for a few more bytes after it."""
    cdef Slice name = tag_name(run.tree, tag)
    reserve_bytes(out, name.end - name.start + 16)
    if likely(name.end - name.start <= 16):
        store(out.data + out.size, load_whole(name.start))
        out.size += name.end - name.start
    else:
        write_slice(out, name)
    return 0


cdef inline int append_attribute_name(Bytes* out, Slice name, const uint8_t* limit) except -1 nogil:
    """Append an attribute's name in lower case. A short name that needs no change is copied as one chunk."""
    cdef Chunk chunk = load(name.start, limit)
    cdef uint32_t capitals = mask_of(signed_below(chunk, c'[')) & ~mask_of(signed_below(chunk, c'A'))
    cdef Py_ssize_t size = name.end - name.start
    if size > 16 or (capitals | mask_of(signed_below(chunk, c'!'))) & ((1U << size) - 1):
        return append_name(out, name)
    store(out.data + out.size, chunk)
    out.size += size
    return 0


cdef inline int is_repeated(
    Run* run, const Bytes* out, int32_t* bounds, Py_ssize_t count, int32_t start
) except -1 nogil:
    """Return whether the tag already has the attribute whose name `out` holds from `start` on, and note the name.

    `count` is how many names the tag has had, and `bounds` has the start and end in `out` of the first few.
    """
    cdef Slice name = slice_of(out.data + start, out.data + out.size)
    cdef Py_ssize_t index
    for index in range(min(count, <Py_ssize_t>FEW_ATTRIBUTES)):
        if slices_equal(name, slice_of(out.data + bounds[2 * index], out.data + bounds[2 * index + 1])):
            return True
    if count < FEW_ATTRIBUTES:
        bounds[2 * count], bounds[2 * count + 1] = start, out.size
        return False
    if count == FEW_ATTRIBUTES:
        clear_names(&run.seen_names)
    return intern_name(&run.seen_names, name) < count - FEW_ATTRIBUTES


cdef inline const uint8_t* after_plain_name(const uint8_t* p, const uint8_t* limit) noexcept nogil:
    """Return the first place of a byte that is neither a small letter nor a hyphen."""
    cdef Chunk chunk
    cdef uint32_t others
    while True:
        chunk = load(p, limit)
        others = mask_of(signed_below(chunk, c'a')) & ~mask_of(equal(chunk, c'-'))
        if others:
            return p + lowest_bit(others)
        p += 16


cdef inline const uint8_t* after_plain_value(const uint8_t* p, const uint8_t* limit) noexcept nogil:
    """Return the first place of a byte that serialising may change. `&amp;` stays as it is."""
    cdef uint32_t changing
    while True:
        changing = bytes_that_may_change(load(p, limit))
        if not changing:  # a branch, so that the next load need not wait for this one
            p += 16
            continue
        p += lowest_bit(changing)
        if likely(limit - p < 5 or p[0] != c'&' or memcmp(p, b"&amp;", 5) != 0):
            return p
        p += 5


cdef inline const uint8_t* end_of_serialised_attributes(AttributeCursor cursor) noexcept nogil:
    """Return the end of a tag's attributes if the page has written them just as they are serialised, or else NULL."""
    cdef const uint8_t* p = cursor.at
    cdef const uint8_t* name_end
    cdef uint64_t seen_names = 0, name_bit  # a bit for each name, by a hash of it
    while cursor.limit - p > 2:
        if p[0] != c' ' or p[1] == c'/':
            return p if p[0] == c'>' or p[0] == c'/' and p[1] == c'>' or p[0] == c' ' and p[2] == c'>' else NULL
        name_end = after_plain_name(p + 1, cursor.limit)
        name_bit = 1ULL << (5 * (name_end - p) + 3 * p[1] + name_end[-1] & 63)
        if name_end == p + 1 or cursor.limit - name_end < 3 or memcmp(name_end, b'="', 2) != 0 or seen_names & name_bit:
            return NULL
        seen_names |= name_bit
        p = after_plain_value(name_end + 2, cursor.limit)
        if p == cursor.limit or p[0] != c'"':
            return NULL
        p += 1
    return NULL


cdef int append_attributes(Run* run, Bytes* out, AttributeCursor cursor) except -1 nogil:
    """Append a tag's attributes one by one."""
    cdef const uint8_t* first = cursor.at
    cdef Attribute attribute
    cdef int32_t bounds[2 * FEW_ATTRIBUTES]
    cdef Py_ssize_t count = 0, start
    while next_attribute(&cursor, &attribute):
        append_byte(out, c' ')
        start = out.size
        append_attribute_name(out, attribute.name, cursor.limit)
        if is_repeated(run, out, bounds, count, start):
            out.size = start - 1
            continue
        count += 1
        append_text(out, '="')
        append_escaped(out, attribute.value, cursor.limit, REFERENCES | IN_ATTRIBUTE)
        write_byte(out, c'"')
    return spend(run.budget, cursor.at - first)


cdef inline int append_start_tag(Run* run, Bytes* out, int32_t node) except -1 nogil:
    cdef AttributeCursor cursor = attributes_at(run.tree, run.nodes.attributes[node])
    cdef const uint8_t* end = end_of_serialised_attributes(cursor)
    append_byte(out, c'<')
    append_tag_name(run, out, run.nodes.tag[node])
    if end == NULL:
        append_attributes(run, out, cursor)
    elif end != cursor.at:
        append_slice(out, slice_of(cursor.at, end))
        spend(run.budget, end - cursor.at)
    append_byte(out, c'>')
    return spend(run.budget, 8)


cdef inline int32_t append_end_tags(Run* run, Bytes* out, int32_t node, int32_t ancestor) except -2 nogil:
    """Close the elements from `node` up to, but not including, `ancestor`. Return `ancestor`."""
    while node != ancestor:
        if run.nodes.tag[node] != T_LEAF and (
                run.tree.syntax == XML_SYNTAX or not traits_of(run.nodes.tag[node]) & VOID):
            append_text(out, "</")
            append_tag_name(run, out, run.nodes.tag[node])
            write_byte(out, c'>')
        node = run.nodes.parent[node]
    return node


cdef inline int append_piece_markup(Run* run, Bytes* out, const Piece* piece) except -1 nogil:
    cdef int32_t element = run.nodes.parent[piece.owner] if run.nodes.tag[piece.owner] == T_LEAF else piece.owner
    if piece.kind & (DROPPED_BLOCK | COMMENT):
        return 0
    if run.tree.syntax != XML_SYNTAX and (
            traits_of(run.nodes.tag[element]) & HIDDEN or run.nodes.tag[element] in (T_XMP, T_PLAINTEXT)):
        # The same names in SVG hold ordinary text, which references may have put markup into.
        if not piece.kind & REFERENCES or run.tree.repaired:
            return append_piece(out, run.tree, piece)
    return append_escaped(out, piece_source(run.tree, piece), run.tree.source.end, piece.kind)


cdef int append_markup(Run* run, Span span, bint is_inner) except -1 nogil:
    """Append the markup of a node or of a run of siblings to the run's text buffer.

    With `is_inner`, an element's own tags are left out. A text node and a run have no tags to leave out.
    """
    cdef const Nodes* nodes = run.nodes
    cdef Bytes* out = &run.text.utf8
    cdef bint skips_own_tags = is_inner and span.kind == NODE
    cdef int32_t outside = span.first if skips_own_tags else nodes.parent[span.first], innermost = outside, node
    cdef Py_ssize_t piece = first_piece_from(nodes, span.first, &run.text.piece_hint)
    for node in range(span.first, span.last + 1):
        if node != outside:
            append_end_tags(run, out, innermost, nodes.parent[node])
            innermost = node
            if nodes.tag[node] != T_LEAF:
                append_start_tag(run, out, node)
        while piece < nodes.piece_count and nodes.pieces[piece].position == node + 1 and (
                node < span.last or nodes.pieces[piece].owner >= span.first):
            innermost = append_end_tags(run, out, innermost, nodes.pieces[piece].owner)
            append_piece_markup(run, out, &nodes.pieces[piece])
            piece += 1
    append_end_tags(run, out, innermost, outside)
    return 0
