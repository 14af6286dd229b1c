# Some nodes of a page as `markdown` and its kin see them: with a text of their own, and perhaps with parts left out.

cdef struct View:
    const Tree* tree
    int32_t first
    int32_t last
    Text text  # only the nodes that are shown have a place in it
    Bytes left_out  # by node: whether its subtree is; known only where the parent is shown
    bint is_whole  # then that is not looked at
    Bytes out
    Ints occupants  # of a table's grid
    Budget* budget


cdef int begin_view(View* view, const Tree* tree, int32_t first, int32_t last, Budget* budget) except -1 nogil:
    """It costs no more than its own nodes, however large the page."""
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
    return view.text.utf8.capacity + view.out.capacity + 9 * view.left_out.capacity


cdef void free_view(View* view) noexcept nogil:
    free_text(&view.text)
    free(view.left_out.data)
    free(view.out.data)
    free(view.occupants.data)
