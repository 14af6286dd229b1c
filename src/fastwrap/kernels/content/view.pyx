# Declares the `View`, the part of a page from which `maintext`, `markdown`, `mainmarkdown` and `tabledata` are made.
#
# A view is a range of nodes in document order. Subtrees such as menus may be marked as left out (votes.pyx does so).
# The view then lays out a text of its own from the nodes that remain, which are said to be shown.

cdef struct View:
    const Tree* tree
    int32_t first  # the first node
    int32_t last  # the last node, inclusive
    Text text  # only the nodes that are shown have a place in it
    Bytes left_out  # for each node, whether its subtree is left out; valid only where the parent is shown
    bint is_whole  # nothing is left out, and `left_out` is ignored
    Bytes out  # the Markdown or the JSON that is written
    Ints occupants  # of a table's grid
    Budget* budget  # the page's limit on work


cdef int begin_view(View* view, const Tree* tree, int32_t first, int32_t last, Budget* budget) except -1 nogil:
    """Reset the view to the nodes `first` to `last`. The cost depends on those nodes, not on the size of the page."""
    view.tree, view.first, view.last, view.budget, view.is_whole = tree, first, last, budget, True
    view.text.utf8.size = view.out.size = view.left_out.size = 0
    reserve_bytes(&view.text.utf8, 0)
    reserve_bytes(&view.out, 0)
    reserve_bytes(&view.left_out, tree.nodes.count)
    reserve_ints(&view.text.start, tree.nodes.count)
    reserve_ints(&view.text.end, tree.nodes.count)
    return spend(budget, 20 + 8 * (last - first))


cdef inline int lay_out_view(View* view) except -1 nogil:
    lay_out_nodes(view.tree, &view.text, view.first, view.last, NULL if view.is_whole else view.left_out.data)
    return spend(view.budget, view.text.utf8.size)


cdef inline bint is_left_out(const View* view, int32_t node) noexcept nogil:
    return not view.is_whole and view.left_out.data[node]


cdef inline Slice text_in_view(const View* view, int32_t node) noexcept nogil:
    return slice_of(view.text.utf8.data + view.text.start.data[node], view.text.utf8.data + view.text.end.data[node])


cdef inline bint shows_text(const View* view, int32_t node) noexcept nogil:
    return not is_left_out(view, node) and view.text.start.data[node] < view.text.end.data[node]


cdef inline Py_ssize_t view_footprint(const View* view) noexcept nogil:
    """Return roughly how many bytes are allocated. Each node has a byte in `left_out` and two offsets in `text`."""
    return view.text.utf8.capacity + view.out.capacity + 9 * view.left_out.capacity


cdef void free_view(View* view) noexcept nogil:
    free_text(&view.text)
    free(view.left_out.data)
    free(view.out.data)
    free(view.occupants.data)
