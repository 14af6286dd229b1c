# `innerhtml` and `outerhtml`, as the HTML standard serialises nodes. Comments are not nodes, so they are not there.

cdef int append_escaped(Bytes* out, Slice text, bint in_attribute) except -1 nogil:
    cdef const uint8_t* p = text.start
    while p < text.end:
        if p[0] == c'&':
            append_text(out, "&amp;")
        elif p[0] == c'<' or p[0] == c'>':
            append_text(out, "&lt;" if p[0] == c'<' else "&gt;")
        elif p[0] == c'"' and in_attribute:
            append_text(out, "&quot;")
        elif p[0] == 0xC2 and p[1] == 0xA0:
            append_text(out, "&nbsp;")
            p += 1
        else:
            append_byte(out, p[0])
        p += 1
    return 0


cdef int append_start_tag(Run* run, Bytes* out, int32_t node) except -1 nogil:
    cdef AttributeCursor cursor = attributes_at(run.tree, run.nodes.attributes[node])
    cdef Attribute attribute
    cdef Py_ssize_t known
    append_byte(out, c'<')
    append_slice(out, tag_name(run.tree, run.nodes.tag[node]))
    clear_names(&run.seen_names)
    while next_attribute(&cursor, &attribute):
        run.scratch.size, known = 0, run.seen_names.ends.size
        append_name(&run.scratch, attribute.name)
        if intern_name(&run.seen_names, contents(&run.scratch)) == known:
            append_byte(out, c' ')
            append_slice(out, contents(&run.scratch))
            append_text(out, '="')
            run.scratch.size = 0
            append_value(&run.scratch, attribute.value, cursor.limit)
            append_escaped(out, contents(&run.scratch), True)
            append_byte(out, c'"')
    append_byte(out, c'>')
    return spend(run.allowance, 8 + cursor.at - attributes_at(run.tree, run.nodes.attributes[node]).at)


cdef int32_t append_end_tags(Run* run, Bytes* out, int32_t node, int32_t ancestor) except -2 nogil:
    while node != ancestor:
        if run.nodes.tag[node] != T_LEAF and (
                run.tree.syntax == XML_SYNTAX or not traits_of(run.nodes.tag[node]) & VOID):
            append_text(out, "</")
            append_slice(out, tag_name(run.tree, run.nodes.tag[node]))
            append_byte(out, c'>')
        node = run.nodes.parent[node]
    return node


cdef int append_piece_markup(Run* run, Bytes* out, const Piece* piece) except -1 nogil:
    cdef int32_t element = run.nodes.parent[piece.owner] if run.nodes.tag[piece.owner] == T_LEAF else piece.owner
    run.scratch.size = 0
    append_piece(&run.scratch, run.tree, piece)
    if run.tree.syntax != XML_SYNTAX and (
            traits_of(run.nodes.tag[element]) & HIDDEN or run.nodes.tag[element] in (T_XMP, T_PLAINTEXT)):
        # The same names in SVG hold ordinary text, which references may have put markup into.
        if not piece.kind & REFERENCES or run.tree.repaired:
            return append_slice(out, contents(&run.scratch))
    return append_escaped(out, contents(&run.scratch), False)


cdef int append_markup(Run* run, Span span, bint is_inner) except -1 nogil:
    """Append a node or a run. Inside a node is what is between its tags; a leaf and a run have no tags to leave out."""
    cdef const Nodes* nodes = run.nodes
    cdef Bytes* out = &run.text.utf8
    cdef bint skips_own_tags = is_inner and span.kind == NODE
    cdef int32_t outside = span.first if skips_own_tags else nodes.parent[span.first], innermost = outside, node
    cdef Py_ssize_t at = first_piece_from(nodes, span.first, &run.text.piece_hint)
    for node in range(span.first, span.last + 1):
        if node != outside:
            append_end_tags(run, out, innermost, nodes.parent[node])
            innermost = node
            if nodes.tag[node] != T_LEAF:
                append_start_tag(run, out, node)
        while at < nodes.piece_count and nodes.pieces[at].position == node + 1 and (
                node < span.last or nodes.pieces[at].owner >= span.first):
            innermost = append_end_tags(run, out, innermost, nodes.pieces[at].owner)
            append_piece_markup(run, out, &nodes.pieces[at])
            at += 1
    append_end_tags(run, out, innermost, outside)
    return 0
