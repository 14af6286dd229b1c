# Builds and reads the flat page, the arrays of nodes that flat_page.pxd declares.
#
# A node is an index in preorder, and a leaf is a text node. A piece is a stretch of the source that holds text; one
# leaf may have several. Whitespace between elements, hidden text and comments are pieces too, but make no leaf.

cdef enum:
    # Flags for a piece's `kind`, beside VERBATIM and HIDDEN (tags.pyx) and those for decoding (characters.pyx).
    HAS_INK = 1 << 3  # it has a character that is not whitespace
    IS_DATA = 1 << 7  # every character stays as it is
    DROPPED_BLOCK = 1 << 8  # stands for a block element that was removed: it has no text, but divides lines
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
    """Append a node that has no children yet, and return its index."""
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
    """Append a piece. An empty piece is written but not counted, which saves a branch."""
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
    """Return whether the newest node is a leaf directly inside `element`."""
    return (nodes.tag[nodes.count - 1] == T_LEAF) & (nodes.parent[nodes.count - 1] == element)


cdef inline int add_spaces(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int32_t kind) except -1 nogil:
    """Append a piece that starts no leaf. Its owner is the leaf that `parent` ends with, or else `parent`."""
    return add_piece(nodes, nodes.count - 1 if ends_with_leaf(nodes, parent) else parent, start, end, kind)


cdef inline int add_text(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int32_t kind) except -1 nogil:
    """Append text to an element. The text joins the leaf that the element ends with, or starts one if it is visible."""
    if kind & (HAS_INK | HIDDEN) == HAS_INK and not ends_with_leaf(nodes, parent):
        return add_piece(nodes, add_node(nodes, T_LEAF, parent, 0), start, end, kind)
    return add_spaces(nodes, parent, start, end, kind)


cdef inline int add_comment(Nodes* nodes, int32_t parent, int32_t start, int32_t end, int reading) except -1 nogil:
    return add_spaces(nodes, parent, start, max(start, end), HIDDEN | COMMENT | reading)


cdef inline bint is_block(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return whether a node's edges divide lines of text. A `title` with no leaf, as in an SVG icon, does not."""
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
    tree.first_fragment = INT32_MAX
    clear_names(&tree.names)


cdef inline Py_ssize_t first_piece_from(const Nodes* nodes, int32_t node, Py_ssize_t* hint) noexcept nogil:
    """Return the index of the first piece after the start of `node`. `hint` holds the previous answer."""
    return seek(<const int32_t*>nodes.pieces, sizeof(Piece) // sizeof(int32_t), nodes.piece_count, node + 1, hint)


cdef inline Slice piece_source(const Tree* tree, const Piece* piece) noexcept nogil:
    return slice_of(tree.source.start + piece.start, tree.source.start + piece.end)


cdef inline int append_piece(Bytes* out, const Tree* tree, const Piece* piece) except -1 nogil:
    """Append the decoded text of a piece. A comment or a dropped block gives none."""
    if piece.kind & (DROPPED_BLOCK | COMMENT):
        return 0
    return append_decoded(out, piece_source(tree, piece), tree.source.end, piece.kind)


cdef inline AttributeCursor attributes_at(const Tree* tree, int32_t offset) noexcept nogil:
    """Return a cursor over the attributes at `offset`, which is a value of `Nodes.attributes`."""
    cdef AttributeCursor cursor
    if unlikely(offset < 0):
        cursor.at = tree.merged.data + ~offset
        cursor.limit = tree.merged.data + tree.merged.size
    else:
        cursor.at = tree.source.start + offset if offset else tree.source.end
        cursor.limit = tree.source.end
    return cursor


cdef int32_t intern_tag(Tree* tree, Slice lower_case_name) except -1 nogil:
    """Return the tag for a name, and give the name a number on this page if it has none."""
    cdef int32_t tag = find_name(&known_names, lower_case_name)
    return tag if tag >= 0 else KNOWN_TAGS + intern_name(&tree.names, lower_case_name)


cdef int32_t find_tag(const Tree* tree, Slice lower_case_name) noexcept nogil:
    """Return the tag of that name on this page, or -1."""
    cdef int32_t tag = find_name(&known_names, lower_case_name)
    if tag >= 0:
        return tag
    tag = find_name(&tree.names, lower_case_name)
    return KNOWN_TAGS + tag if tag >= 0 else -1


cdef inline Slice tag_name(const Tree* tree, int32_t tag) noexcept nogil:
    """Return the name of a tag. A leaf is called "content"."""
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
    """Return whether a node has the attribute `name`, and set `value` to its undecoded value."""
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    return find_attribute(&cursor, slice_of_word(name), value)


cdef inline int32_t next_with_tag(const Nodes* nodes, int32_t node, int32_t tag) noexcept nogil:
    """Return the first node from `node` on that has the tag, or the count of nodes if none has."""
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
    cdef Bytes decoded = Bytes(NULL, 0, 0)
    cdef dict found = {}
    try:
        while next_attribute(&cursor, &attribute):
            decoded.size = 0
            append_name(&decoded, attribute.name)
            name = slice_to_str(contents(&decoded))
            decoded.size = 0
            append_value(&decoded, attribute.value, cursor.limit)
            found.setdefault(name, slice_to_str(contents(&decoded)))
    finally:
        free(decoded.data)
    return found
