# Takes a path's step upward or sideways, and any step whose predicates count positions, such as `li[2]`.
#
# A step (Step, in plan.pxd) maps context nodes to the nodes that it accepts along an axis. Positions are counted from
# each context node, so the axis is walked once for each. The result goes into `ints` of the step's slot, which is its
# working storage (slots.pyx). A `most` parameter is the size of that result at which a walk may stop.

cdef int sort_nodes_once_each(Run* run, Ints* nodes) except -1 nogil:
    """Sort nodes into document order and drop repeats."""
    cdef Py_ssize_t index
    if nodes.size < 2:
        return 0
    run.unsorted.size = 0
    for index in range(nodes.size):
        append_span(&run.unsorted, node_span(run, nodes.data[index]))
    sort_once_each(&run.unsorted, 0, &run.spare)
    nodes.size = run.unsorted.size
    for index in range(nodes.size):
        nodes.data[index] = run.unsorted.data[index].first
    return spend(run.budget, 2 * nodes.size)


cdef int keep_positions(Run* run, const Step* step, Ints* nodes, Py_ssize_t base) except -1 nogil:
    """Filter nodes[base:] by each of the step's predicates that count positions."""
    cdef Py_ssize_t size, index, number
    for number in range(step.first_filter, step.first_filter + step.filter_count):
        size, nodes.size = nodes.size, base
        for index in range(base, size):
            if passes_at(run, run.program.numbers[number], nodes.data[index], index - base + 1, size - base):
                nodes.data[nodes.size] = nodes.data[index]
                nodes.size += 1
    return 0


cdef inline int passes_at(Run* run, int32_t test, int32_t node, int32_t position, int32_t size) except -1 nogil:
    """Return whether a node passes a test, given XPath's position() and last()."""
    cdef int32_t outer_position = run.context_position, outer_size = run.context_size
    cdef int result
    run.context_position, run.context_size = position, size
    result = passes(run, test, node_span(run, node))
    run.context_position, run.context_size = outer_position, outer_size
    return result


cdef int32_t next_accepted(Run* run, const Step* step, int32_t start, int32_t axis) except -2 nogil:
    """Return the nearest sibling along the axis that the step accepts, or -1.

    The slot's `skips` caches the answer for every node on the way. It adds two, so that 0 means "not yet known".
    """
    cdef Ints* skips = &run.slots[step.slot].skips
    cdef int32_t node = start, found, stop
    if not skips.size:
        fill_ints(skips, run.nodes.count, 0)
    while True:
        spend(run.budget, 1)
        if skips.data[node]:
            found = skips.data[node] - 2
            break
        found = neighbour(run, node, axis)
        if found < 0 or accepts(run, step, found):
            break
        node = found
    stop, node = node, start
    while node != stop:
        skips.data[node] = found + 2
        node = neighbour(run, node, axis)
    skips.data[stop] = found + 2
    return found


cdef int walk_siblings(Run* run, const Step* step, int32_t node, Py_ssize_t most) except -1 nogil:
    """Append the accepted siblings along the step's axis, nearest first."""
    cdef Ints* reached = &run.slots[step.slot].ints
    while reached.size < most:
        node = next_accepted(run, step, node, step.axis)
        if node < 0:
            break
        append_int(reached, node)
    return 0


cdef int select_earlier_siblings(Run* run, const Step* step, int32_t stop, Py_ssize_t most) except -1 nogil:
    """Append the accepted siblings before `stop`, in document order.

    In that order, the first few cost no more than they do on a forward axis.
    """
    cdef Ints* reached = &run.slots[step.slot].ints
    cdef int32_t node = run.nodes.parent[stop] + 1
    if node < stop and not accepts(run, step, node):
        node = next_accepted(run, step, node, LATER_SIBLING_AXIS)
    while 0 <= node < stop:
        append_int(reached, node)
        node = next_accepted(run, step, node, LATER_SIBLING_AXIS) if reached.size < most else -1
    return 0


cdef int walk_axis(Run* run, const Step* step, int32_t node, int32_t stamp, Py_ssize_t most) except -1 nogil:
    """Append, nearest first, the nodes that the step accepts. With a `stamp`, stop where an earlier walk has been."""
    cdef Slot* slot = &run.slots[step.slot]
    cdef AxisWalk walk
    if step.axis == DESCENDANT_AXIS or step.axis == SUBTREE_AXIS:
        return scan_nodes(run, step, node + (step.axis == DESCENDANT_AXIS), run.nodes.last[node] + 1, &slot.ints, most)
    if step.axis in (LATER_SIBLING_AXIS, EARLIER_SIBLING_AXIS) and not stamp and not run.program.explaining:
        return walk_siblings(run, step, node, most)
    begin_walk(run, &walk, step.axis, node)
    while walk.node >= 0 and slot.ints.size < most:
        spend(run.budget, 1)
        if stamp:
            if slot.more.data[walk.node] == stamp:
                break
            slot.more.data[walk.node] = stamp
        if accepts(run, step, walk.node):
            append_int(&slot.ints, walk.node)
        advance_walk(run, &walk)
    return 0


cdef int list_accepted_siblings(Run* run, const Step* step, int32_t parent) except -1 nogil:
    """List the accepted children of `parent` in the slot's `more`, once, and return the index of that list.

    The list is a count, followed by that many nodes.
    """
    cdef Slot* slot = &run.slots[step.slot]
    cdef int32_t child = parent + 1, start = slot.more.size
    if not slot.skips.size:
        fill_ints(&slot.skips, run.nodes.count, -1)
    if slot.skips.data[parent] < 0:
        slot.skips.data[parent] = start
        append_int(&slot.more, 0)
        while child <= run.nodes.last[parent]:
            spend(run.budget, 1)
            if accepts(run, step, child):
                append_int(&slot.more, child)
            child = run.nodes.last[child] + 1
        slot.more.data[start] = slot.more.size - start - 1
    return slot.skips.data[parent]


cdef inline bint takes_one_far_node(const Run* run, const Step* step) noexcept nogil:
    """Return whether the step picks one distant position, as [last()] or [500] does.

    A walk along the axis from each context node would then take quadratic time.
    """
    cdef const Test* first = &run.program.tests[run.program.numbers[step.first_filter]] if step.filter_count else NULL
    return (first != NULL and first.kind == AT_POSITION and first.step == 0 and (first.from_end or first.offset > 4)
            and step.axis in (LATER_SIBLING_AXIS, EARLIER_SIBLING_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS)
            and not step.scoped and not run.program.explaining)


cdef int take_far_node(Run* run, const Step* step, int32_t node) except -1 nogil:
    """Append the node at the step's one position, by indexing a list of accepted nodes that is made only once."""
    cdef Slot* slot = &run.slots[step.slot]
    cdef const Test* position = &run.program.tests[run.program.numbers[step.first_filter]]
    cdef Py_ssize_t start = 0, count, low, high, number
    cdef const int32_t* listed
    cdef StepState* state = &slot.state.step
    cdef bint is_from_high
    if goes_down(step):
        list_all_matches(run, step)
        listed, count = slot.more.data, slot.more.size
        low = seek(listed, 1, count, node + (step.axis == DESCENDANT_AXIS), &state.first_match_hint)
        high = seek(listed, 1, count, run.nodes.last[node] + 1, &state.last_match_hint)
    elif node:
        start = list_accepted_siblings(run, step, run.nodes.parent[node])
        listed, count = slot.more.data + start + 1, slot.more.data[start]
        low = seek(listed, 1, count, node + 1, &state.first_match_hint) if step.axis == LATER_SIBLING_AXIS else 0
        high = count if step.axis == LATER_SIBLING_AXIS else seek(listed, 1, count, node, &state.first_match_hint)
    else:
        return 0
    if not 1 <= position.offset <= high - low:
        return 0
    is_from_high = position.from_end != (step.axis == EARLIER_SIBLING_AXIS)
    node = listed[high - position.offset if is_from_high else low + position.offset - 1]
    for number in range(step.first_filter + 1, step.first_filter + step.filter_count):
        if not passes_at(run, run.program.numbers[number], node, 1, 1):
            return 0
    return append_int(&slot.ints, node)


cdef inline void reverse_from(Ints* nodes, Py_ssize_t base) noexcept nogil:
    cdef Py_ssize_t low = base, high = nodes.size - 1
    while low < high:
        nodes.data[low], nodes.data[high] = nodes.data[high], nodes.data[low]
        low, high = low + 1, high - 1


cdef int select_along(Run* run, const Step* step, const Ints* context, Py_ssize_t most) except -1 nogil:
    """Take the step from each context node, and leave the result in document order."""
    cdef Slot* slot = &run.slots[step.slot]
    cdef bint is_forward = step.axis in (LATER_SIBLING_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS)
    cdef Py_ssize_t base, index
    cdef int32_t stamp = 0
    if takes_one_far_node(run, step):
        for index in range(context.size):
            take_far_node(run, step, context.data[index])
        return sort_nodes_once_each(run, &slot.ints)
    if step.axis == EARLIER_SIBLING_AXIS and not step.filter_count and context.size == 1 and not run.program.explaining:
        return select_earlier_siblings(run, step, context.data[0], max(most, 1))
    if not step.filter_count and context.size > 1:
        if not slot.more.size:
            fill_ints(&slot.more, run.nodes.count, 0)
        slot.state.step.walk_stamp += 1
        stamp = slot.state.step.walk_stamp
    if step.filter_count or not (most == ANY_ONE or is_forward and context.size == 1):
        most = step.farthest
    for index in range(context.size):
        base = slot.ints.size
        walk_axis(run, step, context.data[index], stamp, base + max(most, 1))
        keep_positions(run, step, &slot.ints, base)
        if not is_forward:
            reverse_from(&slot.ints, base)
    return sort_nodes_once_each(run, &slot.ints)
