# XPath's other axes, and positions that are counted from each context node.

cdef int sort_nodes_once_each(Run* run, Ints* nodes) except -1 nogil:
    cdef Py_ssize_t at
    if nodes.size < 2:
        return 0
    run.unsorted.size = 0
    for at in range(nodes.size):
        append_span(&run.unsorted, node_span(run, nodes.data[at]))
    sort_once_each(&run.unsorted, 0, &run.spare)
    nodes.size = run.unsorted.size
    for at in range(nodes.size):
        nodes.data[at] = run.unsorted.data[at].first
    return spend(run.allowance, 2 * nodes.size)


cdef int keep_positions(Run* run, const Step* step, Ints* nodes, Py_ssize_t base) except -1 nogil:
    """Filter nodes[base:] by each of the step's predicates that count positions."""
    cdef Py_ssize_t size, at, number
    for number in range(step.first_filter, step.first_filter + step.filter_count):
        size, nodes.size = nodes.size, base
        for at in range(base, size):
            if passes_at(run, run.program.numbers[number], nodes.data[at], at - base + 1, size - base):
                nodes.data[nodes.size] = nodes.data[at]
                nodes.size += 1
    return 0


cdef inline int passes_at(Run* run, int32_t test, int32_t node, int32_t position, int32_t size) except -1 nogil:
    cdef int32_t outer_position = run.context_position, outer_size = run.context_size
    cdef int result
    run.context_position, run.context_size = position, size
    result = passes(run, test, node_span(run, node))
    run.context_position, run.context_size = outer_position, outer_size
    return result


cdef int walk_axis(Run* run, const Step* step, int32_t node, int32_t stamp, Py_ssize_t most) except -1 nogil:
    """Append, nearest first, the nodes that the step accepts. With a `stamp`, stop where an earlier walk has been."""
    cdef Slot* slot = &run.slots[step.slot]
    if step.axis == DESCENDANT_AXIS or step.axis == SUBTREE_AXIS:
        return scan_nodes(run, step, node + (step.axis == DESCENDANT_AXIS), run.nodes.last[node] + 1, &slot.ints, most)
    if step.axis != LINEAGE_AXIS:
        node = neighbour(run, node, step.axis)
    while node >= 0 and slot.ints.size < most:
        spend(run.allowance, 1)
        if stamp:
            if slot.more.data[node] == stamp:
                break
            slot.more.data[node] = stamp
        if accepts(run, step, node):
            append_int(&slot.ints, node)
        node = -1 if step.axis == PARENT_AXIS else neighbour(run, node, step.axis)
    return 0


cdef inline void reverse_from(Ints* nodes, Py_ssize_t base) noexcept nogil:
    cdef Py_ssize_t low = base, high = nodes.size - 1
    while low < high:
        nodes.data[low], nodes.data[high] = nodes.data[high], nodes.data[low]
        low, high = low + 1, high - 1


cdef int select_along(Run* run, const Step* step, const Ints* context, Py_ssize_t most) except -1 nogil:
    cdef Slot* slot = &run.slots[step.slot]
    cdef bint is_forward = step.axis in (FOLLOWING_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS)
    cdef Py_ssize_t base, at
    cdef int32_t stamp = 0
    if not step.filter_count and context.size > 1:
        if not slot.more.size:
            fill_ints(&slot.more, run.nodes.count, 0)
        slot.state[1] += 1
        stamp = slot.state[1]
    if step.filter_count or not (most == ANY_ONE or is_forward and context.size == 1):
        most = step.farthest
    for at in range(context.size):
        base = slot.ints.size
        walk_axis(run, step, context.data[at], stamp, base + max(most, 1))
        keep_positions(run, step, &slot.ints, base)
        if not is_forward:
            reverse_from(&slot.ints, base)
    return sort_nodes_once_each(run, &slot.ints)
