# Puts a page's nodes (flat_page.pxd) back in preorder after the HTML rules have moved nodes that were already built.
#
# The tree builder notes a move by rewriting one parent. This file links each node's children into a list, and copies
# the tree by following the lists. Siblings stay in the order of their creation, except for fostered content: what
# stands in a table but outside its cells, which the standard moves to directly before the table.

cdef inline int32_t before_table(int32_t table) noexcept nogil:
    """Return the negative parent that means "fostered out of this table". Given that parent, return the table."""
    return -2 - table


cdef struct Links:
    # Linked lists of items. An item is a node, or the count of nodes plus a piece of text. A list ends with -1.
    Ints first_child  # by node
    Ints first_fostered  # by table: the items that go before it
    Ints next_item  # by item
    Ints pending  # a stack of what is still to be copied: pairs of an item and its new parent


cdef inline void link_item(Links* links, int32_t item, int32_t parent) noexcept nogil:
    """Put an item at the front of its parent's list."""
    cdef int32_t* head = (&links.first_child.data[parent] if parent >= 0
                          else &links.first_fostered.data[before_table(parent)])
    links.next_item.data[item] = head[0]
    head[0] = item


cdef int link_items(Links* links, const Nodes* nodes) except -1 nogil:
    """Link all nodes and pieces into lists. Going backward leaves each list in the order of creation."""
    cdef Py_ssize_t node, piece = nodes.piece_count - 1
    fill_ints(&links.first_child, nodes.count, -1)
    fill_ints(&links.first_fostered, nodes.count, -1)
    fill_ints(&links.next_item, nodes.count + nodes.piece_count, -1)
    for node in range(nodes.count - 1, -1, -1):
        while piece >= 0 and nodes.pieces[piece].position > node:
            link_item(links, nodes.count + piece, nodes.pieces[piece].owner)
            piece -= 1
        if node:
            link_item(links, node, nodes.parent[node])
    return 0


cdef inline int postpone(Links* links, int32_t item, int32_t parent) except -1 nogil:
    if item >= 0:
        append_int(&links.pending, item)
        append_int(&links.pending, parent)
    return 0


cdef bint holds_block(const Nodes* nodes, int32_t root) noexcept nogil:
    cdef int32_t node
    for node in range(root, nodes.last[root] + 1):
        if is_block(nodes, node):
            return True
    return False


cdef int copy_in_preorder(const Nodes* old, Nodes* new, Links* links, const int32_t* left_out) except -1 nogil:
    """Copy `old` into `new` in preorder, without the subtrees that are flagged in `left_out`, which may be NULL.

    Texts that become neighbours join into one leaf.
    """
    cdef int32_t item = 0, parent = -1
    cdef const Piece* piece
    link_items(links, old)
    new.count = new.piece_count = links.pending.size = 0
    while item >= 0 or links.pending.size:
        if item < 0:
            links.pending.size -= 2
            item, parent = links.pending.data[links.pending.size], links.pending.data[links.pending.size + 1]
        elif item >= old.count:
            piece = &old.pieces[item - old.count]
            add_text(new, parent, piece.start, piece.end, piece.kind)
            item = links.next_item.data[item]
        elif links.first_fostered.data[item] >= 0:
            postpone(links, item, parent)
            links.first_fostered.data[item], item = -1, links.first_fostered.data[item]
        elif left_out != NULL and left_out[item]:
            if holds_block(old, item):
                add_spaces(new, parent, 0, 1, HIDDEN | DROPPED_BLOCK)
            item = links.next_item.data[item]
        else:
            postpone(links, links.next_item.data[item], parent)
            if old.tag[item] != T_LEAF:
                parent = add_node(new, old.tag[item], parent, old.attributes[item])
            item = links.first_child.data[item]
    settle_last(new)
    return 0


cdef void free_links(Links* links) noexcept nogil:
    free(links.first_child.data)
    free(links.first_fostered.data)
    free(links.next_item.data)
    free(links.pending.data)
