# Evaluates the tests of a node's place in the tree, such as :nth-child(), :empty and the combinators of CSS.
#
# A test (Test, in plan.pxd) that walks along siblings or ancestors caches its answers by node, in its slot's `ints`,
# which keeps the time linear. An answer that depends on the selector's source, as with :scope, is stamped with
# `run.scope_serial`, so that it lapses with the next source.

cdef inline int32_t neighbour_element(Run* run, int32_t node, int32_t axis) except -2 nogil:
    """Return the next element along an axis of ancestors or siblings, or -1."""
    node = neighbour(run, node, axis)
    while node >= 0 and run.nodes.tag[node] == T_LEAF:
        node = neighbour(run, node, axis)
    return node


cdef inline Ints* cache_of(Run* run, const Test* test) except NULL nogil:
    """Return the test's cache, which has an integer for each node and starts as zeros."""
    cdef Slot* slot = &run.slots[test.slot]
    if unlikely(not slot.ints.size):
        fill_ints(&slot.ints, run.nodes.count, 0)
    return &slot.ints


cdef int some_neighbour_passes(Run* run, const Test* test, int32_t start) except -1 nogil:
    """Return whether any element along the test's axis from `start` passes the test `left`.

    The cache says whether a node or any further along passes: in its lowest bit, with the stamp above that.
    """
    cdef Ints* cache = cache_of(run, test)
    cdef int32_t stamp = run.scope_serial if test.scoped else 1
    cdef int32_t first = neighbour_element(run, start, test.axis), node = first, stop
    cdef bint found = False
    while node >= 0:
        if cache.data[node] >> 1 == stamp:
            found = cache.data[node] & 1
            break
        if passes(run, test.left, node_span(run, node)):
            found = True
            break
        node = neighbour_element(run, node, test.axis)
    stop, node = node, first
    while node >= 0:
        cache.data[node] = stamp << 1 | found
        node = -1 if node == stop else neighbour_element(run, node, test.axis)
    return found


cdef int count_siblings(Run* run, const Test* test, int32_t node) except -1 nogil:
    """Cache the position, from 1, of each sibling that counts.

    The siblings that count are those that pass `left`, or with no `left`, those with the node's own tag.
    """
    cdef Ints* cache = &run.slots[test.slot].ints
    cdef int32_t parent = run.nodes.parent[node], sibling = parent + 1, count = 0
    cdef Py_ssize_t base = run.stack.size, index
    while sibling >= 0:
        spend(run.budget, 1)
        if (passes(run, test.left, node_span(run, sibling)) if test.left >= 0
                else <int>(run.nodes.tag[sibling] == run.nodes.tag[node])):
            append_int(&run.stack, sibling)
        elif test.left >= 0:
            cache.data[sibling] = -1
        sibling = neighbour(run, sibling, LATER_SIBLING_AXIS)
    count = run.stack.size - base
    for index in range(count):
        cache.data[run.stack.data[base + index]] = count - index if test.from_end else index + 1
    run.stack.size = base
    return 0


cdef inline bint fits_position(const Test* test, int64_t position) noexcept nogil:
    """Return whether a position is the test's `step` times n plus its `offset`, for some n from 0."""
    position -= test.offset
    return position == 0 or test.step != 0 and position % test.step == 0 and position // test.step > 0


cdef int is_nth(Run* run, const Test* test, int32_t node) except -1 nogil:
    cdef Ints* cache = cache_of(run, test)
    if not cache.data[node]:
        count_siblings(run, test, node)
    return cache.data[node] > 0 and fits_position(test, cache.data[node])


cdef bint is_empty(Run* run, int32_t node) noexcept nogil:
    """Return whether a node has no children and no text. Comments do not count."""
    cdef Py_ssize_t piece = first_piece_from(run.nodes, node, &run.text.piece_hint)
    while piece < run.nodes.piece_count and run.nodes.pieces[piece].owner == node and (
            run.nodes.pieces[piece].kind & COMMENT):
        piece += 1
    return run.nodes.last[node] == node and (piece == run.nodes.piece_count or run.nodes.pieces[piece].owner != node)


cdef int place_passes(Run* run, const Test* test, int32_t node) except -1 nogil:
    """Return whether a node passes a test of its place in the tree."""
    if test.kind == NEIGHBOUR:
        node = neighbour_element(run, node, test.axis)
        return node >= 0 and passes(run, test.left, node_span(run, node))
    if test.kind == SOME_NEIGHBOUR:
        return some_neighbour_passes(run, test, node)
    if test.kind == NTH:
        return is_nth(run, test, node)
    if test.kind == AT_POSITION:
        return fits_position(
            test, run.context_size + 1 - run.context_position if test.from_end else run.context_position)
    if test.kind == REACHES:
        return follow_path(run, test.path, node_span(run, node), ANY_ONE).size != 0
    if test.kind == IS_SO:
        return evaluates_true(run, test.expression, node_span(run, node))
    if test.kind == IS_EMPTY:
        return is_empty(run, node)
    if test.kind == IS_SCOPE:
        return node == run.scope
    if test.kind == IS_ROOT:
        return node == 0
    return unknown_kind("test", test.kind)
