# Parses with selectolax the rare pages that our own parser, the scanner, declines, and copies the tree into our arrays.
#
# The arrays (flat_page.pxd) point into a source, so the attributes and texts are written out as a new source.
# selectolax cannot be interrupted, and some small pages cost it minutes or gigabytes. So the scanner first follows the
# same algorithm to the end of the page, and the page is refused if that shows the cost to be too high.

cdef enum:
    MOST_REPAIR_BYTES = 16 << 20
    MOST_REPAIR_NODES = 1_000_000
    MOST_REPAIR_STEPS = 100_000_000  # tags times depth
    MOST_REPAIR_CLONED_BYTES = 32 << 20
    MOST_REPAIR_COPIED_BYTES = 500_000_000  # text that grows by one piece is copied whole
    MOST_REPAIR_NAMES = 10_000


cdef int64_t copying_cost(const Nodes* nodes) noexcept nogil:
    """Return how many bytes a parser copies if it copies a whole text each time that a piece is added to it."""
    cdef int64_t cost = 0, run = 0
    cdef Py_ssize_t index
    for index in range(nodes.piece_count):
        if index and nodes.pieces[index].position != nodes.pieces[index - 1].position:
            run = 0
        run += nodes.pieces[index].end - nodes.pieces[index].start
        cost += run
    return cost


cdef int check_repair_cost(Scanner* s, Tree* tree, Budget* budget) except -1 nogil:
    """Scan the page again to measure it, and raise PageError if it would cost selectolax too much."""
    scan(s, tree, tree.source, HTML_SYNTAX, budget, True)
    if (tree.source.end - tree.source.start > MOST_REPAIR_BYTES
            or max(tree.nodes.count, s.cost.tags) > MOST_REPAIR_NODES
            or s.cost.tags * s.cost.deepest > MOST_REPAIR_STEPS
            or s.cost.cloned_bytes > MOST_REPAIR_CLONED_BYTES
            or copying_cost(&tree.nodes) > MOST_REPAIR_COPIED_BYTES
            or tree.names.ends.size > MOST_REPAIR_NAMES):
        refuse("the page has broken markup of a rare kind, and is too large or too deep to repair")
    return 0


cdef int32_t add_repaired_element(Tree* tree, Bytes* source, element, int32_t parent) except -1:
    cdef int32_t tag = intern_tag(tree, slice_of_bytes(element.tag.encode().lower()))
    cdef int32_t attributes = source.size
    for name, value in element.attributes.items():
        name, value = name.encode(), (value or "").encode()
        append_attribute_source(source, slice_of_bytes(name), slice_of_bytes(value))
    append_byte(source, c'>')
    return add_node(&tree.nodes, tag, parent, attributes)


cdef int add_repaired_text(Tree* tree, Bytes* source, str text, int32_t parent, int32_t kind) except -1:
    cdef int32_t start = source.size
    encoded = text.encode()
    append_source(source, slice_of_bytes(encoded))
    if text.strip(" \t\n\r\f\xa0"):
        kind |= HAS_INK
    return add_text(&tree.nodes, parent, start, source.size, kind | REFERENCES)


cdef first_repaired_child(element):
    """Return the first child of a selectolax element. For a shadow root, look in the template's contents."""
    if element.tag == "template" and (element.attributes.get("shadowrootmode") or "").lower() in ("open", "closed"):
        for fragment in element.template_fragments()[:1]:
            return fragment.first_child
    return element.first_child


cdef bytes repair(Scanner* s, Tree* tree, Budget* budget):
    """Rebuild a scanned tree with selectolax, and return its new source, which the caller must keep alive."""
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    cdef int32_t node
    cdef bint quirks = tree.quirks
    with nogil:
        check_repair_cost(s, tree, budget)
    html = PyUnicode_DecodeUTF8(<const char*>tree.source.start, tree.source.end - tree.source.start, "replace")
    document = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    reset_tree(tree, tree.source)
    s.scratch.size = 0
    append_byte(&s.scratch, c' ')  # offset 0 means no attributes
    pending = [(document.root, -1, 0)]
    while pending:
        item, parent, traits = pending.pop()
        if item is None:
            continue
        if parent >= 0:
            pending.append((item.next, parent, traits))
        if item.is_element_node:
            node = add_repaired_element(tree, &s.scratch, item, parent)
            pending.append((first_repaired_child(item), node, text_traits(tree.nodes.tag[node], traits)))
        elif item.is_comment_node:
            encoded, start = item.html[4:-3].encode(), s.scratch.size  # without `<!--` and `-->`
            append_source(&s.scratch, slice_of_bytes(encoded))
            add_comment(&tree.nodes, parent, start, s.scratch.size, REFERENCES)
        elif item.is_text_node and parent:
            kind = traits & (VERBATIM | HIDDEN) | (IS_DATA if tree.nodes.tag[parent] == T_PLAINTEXT else 0)
            add_repaired_text(tree, &s.scratch, item.text_content or "", parent, kind)
    settle_last(&tree.nodes)
    source = to_bytes(&s.scratch)
    tree.source = slice_of_bytes(source)
    tree.repaired, tree.quirks = True, quirks
    return source
