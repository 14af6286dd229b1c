# Tests of a node's place in the tree. Each remembers its answers by node, which keeps long chains of siblings and
# ancestors linear. An answer that depends on the source is stamped with it.

cdef inline int32_t neighbour_element(Run* run, int32_t node, int32_t axis) except -2 nogil:
    node = neighbour(run, node, axis)
    while node >= 0 and run.nodes.tag[node] == T_LEAF:
        node = neighbour(run, node, axis)
    return node


cdef inline Ints* memory_of(Run* run, const Test* test) except NULL nogil:
    cdef Slot* slot = &run.slots[test.slot]
    if unlikely(not slot.ints.size):
        fill_ints(&slot.ints, run.nodes.count, 0)
    return &slot.ints


cdef int some_neighbour_passes(Run* run, const Test* test, int32_t start) except -1 nogil:
    """The memory says, of a node, whether it or one further along passes."""
    cdef Ints* memory = memory_of(run, test)
    cdef int32_t stamp = run.scope_serial if test.scoped else 1
    cdef int32_t first = neighbour_element(run, start, test.axis), node = first, stop
    cdef bint found = False
    while node >= 0:
        if memory.data[node] >> 1 == stamp:
            found = memory.data[node] & 1
            break
        if passes(run, test.left, node_span(run, node)):
            found = True
            break
        node = neighbour_element(run, node, test.axis)
    stop, node = node, first
    while node >= 0:
        memory.data[node] = stamp << 1 | found
        node = -1 if node == stop else neighbour_element(run, node, test.axis)
    return found


cdef int count_siblings(Run* run, const Test* test, int32_t node) except -1 nogil:
    """Number the siblings that count: those that pass `left`, or with no `left`, those of the node's own type."""
    cdef Ints* memory = &run.slots[test.slot].ints
    cdef int32_t parent = run.nodes.parent[node], sibling = parent + 1, count = 0
    cdef Py_ssize_t base = run.stack.size, index
    while sibling >= 0:
        spend(run.budget, 1)
        if (passes(run, test.left, node_span(run, sibling)) if test.left >= 0
                else <int>(run.nodes.tag[sibling] == run.nodes.tag[node])):
            append_int(&run.stack, sibling)
        elif test.left >= 0:
            memory.data[sibling] = -1
        sibling = neighbour(run, sibling, LATER_SIBLING_AXIS)
    count = run.stack.size - base
    for index in range(count):
        memory.data[run.stack.data[base + index]] = count - index if test.from_end else index + 1
    run.stack.size = base
    return 0


cdef inline bint fits_position(const Test* test, int64_t position) noexcept nogil:
    """Whether it is `step` times n plus `offset`, for some n from 0."""
    position -= test.offset
    return position == 0 or test.step != 0 and position % test.step == 0 and position // test.step > 0


cdef int is_nth(Run* run, const Test* test, int32_t node) except -1 nogil:
    cdef Ints* memory = memory_of(run, test)
    if not memory.data[node]:
        count_siblings(run, test, node)
    return memory.data[node] > 0 and fits_position(test, memory.data[node])


cdef bint is_empty(Run* run, int32_t node) noexcept nogil:
    cdef Py_ssize_t at = first_piece_from(run.nodes, node, &run.text.piece_hint)
    while at < run.nodes.piece_count and run.nodes.pieces[at].owner == node and run.nodes.pieces[at].kind & COMMENT:
        at += 1
    return run.nodes.last[node] == node and (at == run.nodes.piece_count or run.nodes.pieces[at].owner != node)


cdef int place_passes(Run* run, const Test* test, int32_t node) except -1 nogil:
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
        return comes_true(run, test.expression, node_span(run, node))
    if test.kind == IS_EMPTY:
        return is_empty(run, node)
    if test.kind == IS_SCOPE:
        return node == run.scope
    if test.kind == IS_ROOT:
        return node == 0
    return unknown_kind("test", test.kind)
