# Writing and reading the flat page of flat_page.pxd.

cdef enum:
    # The kinds of a piece, beside VERBATIM, HIDDEN and how it is read.
    HAS_INK = 1 << 3
    IS_DATA = 1 << 7  # every character stays as it is
    DROPPED_BLOCK = 1 << 8  # it is hidden, holds nothing, and divides lines
    COMMENT = 1 << 9  # it is hidden, and only XPath's comment() sees it


cdef int grow_nodes(Nodes* nodes) except -1 nogil:
    cdef Py_ssize_t capacity = nodes.capacity + nodes.capacity // 2 + (1 if EXACT_BUFFERS else 1024)
    nodes.tag = <int32_t*>resized(nodes.tag, capacity + 32, sizeof(int32_t))  # tags are compared 32 at a time
    nodes.parent = <int32_t*>resized(nodes.parent, capacity, sizeof(int32_t))
    nodes.last = <int32_t*>resized(nodes.last, capacity, sizeof(int32_t))
    nodes.attributes = <int32_t*>resized(nodes.attributes, capacity, sizeof(int32_t))
    nodes.capacity = capacity
    return 0


cdef inline int32_t add_node(Nodes* nodes, int32_t tag, int32_t parent, int32_t attributes) except -1 nogil:
    cdef Py_ssize_t node = nodes.count
    if unlikely(node == nodes.capacity):
        grow_nodes(nodes)
    nodes.tag[node] = tag
    nodes.parent[node] = parent
    nodes.last[node] = node
    nodes.attributes[node] = attributes
    nodes.count = node + 1
    return node


cdef inline int add_piece(Nodes* nodes, int32_t owner, int32_t start, int32_t end, int32_t kind) except -1 nogil:
    """An empty piece is written and not counted."""
    cdef Piece* piece
    if unlikely(nodes.piece_count == nodes.piece_capacity):
        nodes.pieces = <Piece*>grown(nodes.pieces, &nodes.piece_capacity, nodes.piece_count + 1, sizeof(Piece))
    piece = &nodes.pieces[nodes.piece_count]
    piece.position = nodes.count
    piece.owner = owner
    piece.start = start
    piece.end = end
    piece.kind = kind
    nodes.piece_count += start != end
    return 0


cdef inline bint ends_with_leaf(const Nodes* nodes, int32_t element) noexcept nogil:
    return (nodes.tag[nodes.count - 1] == T_LEAF) & (nodes.parent[nodes.count - 1] == element)


cdef inline int add_spaces(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int32_t kind) except -1 nogil:
    return add_piece(nodes, nodes.count - 1 if ends_with_leaf(nodes, parent) else parent, start, end, kind)


cdef inline int add_text(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int32_t kind) except -1 nogil:
    """Append text to an element. It joins the leaf that the element ends with, or starts one if it has ink."""
    if kind & (HAS_INK | HIDDEN) == HAS_INK and not ends_with_leaf(nodes, parent):
        return add_piece(nodes, add_node(nodes, T_LEAF, parent, 0), start, end, kind)
    return add_spaces(nodes, parent, start, end, kind)


cdef inline int add_comment(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int reading) except -1 nogil:
    return add_spaces(nodes, parent, start, max(start, end), HIDDEN | COMMENT | reading)


cdef inline bint is_block(const Nodes* nodes, int32_t node) noexcept nogil:
    """The title of an icon has no leaf, and is no block."""
    cdef int32_t tag = nodes.tag[node]
    if unlikely(tag == T_TITLE) and nodes.last[node] == node:
        return False
    return traits_of(tag) & BLOCK != 0


cdef void settle_last(Nodes* nodes) noexcept nogil:
    """Derive every last descendant from the parents."""
    cdef Py_ssize_t node
    for node in range(nodes.count):
        nodes.last[node] = node
    for node in range(nodes.count - 1, 0, -1):
        nodes.last[nodes.parent[node]] = max(nodes.last[nodes.parent[node]], nodes.last[node])


cdef void reset_tree(Tree* tree, Slice source) noexcept nogil:
    tree.source = source
    tree.nodes.count = tree.nodes.piece_count = tree.merged.size = 0
    tree.syntax, tree.repaired, tree.quirks = HTML_SYNTAX, False, False
    clear_names(&tree.names)


cdef inline Py_ssize_t first_piece_from(const Nodes* nodes, int32_t node, Py_ssize_t* hint) noexcept nogil:
    """The first piece that comes after the start of `node`."""
    return seek(<const int32_t*>nodes.pieces, sizeof(Piece) // sizeof(int32_t), nodes.piece_count, node + 1, hint)


cdef inline Slice piece_source(const Tree* tree, const Piece* piece) noexcept nogil:
    return slice_of(tree.source.start + piece.start, tree.source.start + piece.end)


cdef inline int append_piece(Bytes* out, const Tree* tree, const Piece* piece) except -1 nogil:
    if piece.kind & (DROPPED_BLOCK | COMMENT):
        return 0
    return append_decoded(out, piece_source(tree, piece), tree.source.end, piece.kind)


cdef inline AttributeCursor attributes_at(const Tree* tree, int32_t offset) noexcept nogil:
    cdef AttributeCursor cursor
    if unlikely(offset < 0):
        cursor.at = tree.merged.data + ~offset
        cursor.limit = tree.merged.data + tree.merged.size
    else:
        cursor.at = tree.source.start + offset if offset else tree.source.end
        cursor.limit = tree.source.end
    return cursor


cdef int32_t intern_tag(Tree* tree, Slice lower_case_name) except -1 nogil:
    cdef int32_t tag = find_name(&known_names, lower_case_name)
    return tag if tag >= 0 else KNOWN_TAGS + intern_name(&tree.names, lower_case_name)


cdef int32_t find_tag(const Tree* tree, Slice lower_case_name) noexcept nogil:
    """The tag of that name on this page, or -1."""
    cdef int32_t tag = find_name(&known_names, lower_case_name)
    if tag >= 0:
        return tag
    tag = find_name(&tree.names, lower_case_name)
    return KNOWN_TAGS + tag if tag >= 0 else -1


cdef inline Slice tag_name(const Tree* tree, int32_t tag) noexcept nogil:
    cdef const uint8_t* leaf = <const uint8_t*>b"content"
    if tag == T_LEAF:
        return slice_of(leaf, leaf + 7)
    return name_at(&known_names, tag) if tag < KNOWN_TAGS else name_at(&tree.names, tag - KNOWN_TAGS)


cdef void free_nodes(Nodes* nodes) noexcept nogil:
    free(nodes.tag)
    free(nodes.parent)
    free(nodes.last)
    free(nodes.attributes)
    free(nodes.pieces)


cdef void free_tree(Tree* tree) noexcept nogil:
    free_nodes(&tree.nodes)
    free(tree.merged.data)
    free_names(&tree.names)


cdef bint find_written(const Tree* tree, int32_t node, const char* name, Slice* value) noexcept nogil:
    """An attribute as it stands in the source."""
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    return find_attribute(&cursor, slice_of_word(name), value)


cdef inline int32_t next_with_tag(const Nodes* nodes, int32_t node, int32_t tag) noexcept nogil:
    """The first such node from `node` on, or the count of nodes."""
    cdef uint32_t hits
    while node < nodes.count:
        hits = equal_ints(nodes.tag + node, tag)
        if hits:
            return min(node + lowest_bit(hits), nodes.count)
        node += 32
    return nodes.count


cdef dict attribute_dict(const Tree* tree, int32_t node):
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Bytes spelled = Bytes(NULL, 0, 0)
    cdef dict found = {}
    try:
        while next_attribute(&cursor, &attribute):
            spelled.size = 0
            append_name(&spelled, attribute.name)
            name = slice_to_str(contents(&spelled))
            spelled.size = 0
            append_value(&spelled, attribute.value, cursor.limit)
            found.setdefault(name, slice_to_str(contents(&spelled)))
    finally:
        free(spelled.data)
    return found
