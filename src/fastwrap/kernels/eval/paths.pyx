# Follows a path, which is a compiled selector, from a source to the nodes that it selects.
#
# A path is a series of steps (Step, in plan.pxd), and each maps a sorted list of context nodes to another in one pass.
# `select` is the entry point. `most` is how many nodes are wanted, so that a step may stop early.
# A step's slot (slots.pyx) holds its result in `ints`. Nested sources would have a step scan the same nodes again and
# again, so once it has scanned the page twice over, it lists all its matches in `more` and answers from there.

cdef enum:  # in place of a step's tag
    ANY_ELEMENT = -1
    NO_ELEMENT = -2
    THE_SOURCE = -3


cdef enum:
    ANY_ONE = 0  # in place of how many nodes are wanted: one will do, and it need not be the first


cdef inline bint goes_down(const Step* step) noexcept nogil:
    return step.axis in (DESCENDANT_AXIS, SUBTREE_AXIS, QUERY_AXIS)


cdef inline bint goes_out(const Step* step) noexcept nogil:
    return step.axis in (ROOT_AXIS, PARENT_AXIS, ANCESTOR_AXIS, ANCESTOR_OR_SELF_AXIS, LATER_SIBLING_AXIS,
                         EARLIER_SIBLING_AXIS)


cdef inline int accepts(Run* run, const Step* step, int32_t node) except -1 nogil:
    """Return whether a node has the step's tag and passes its test."""
    if not is_named(run, step.tag, step.leaves, node):
        return False
    run.slots[step.slot].counts.tried += 1
    return step.test < 0 or passes(run, step.test, node_span(run, node))


cdef inline int accepts_as_bound(Run* run, int32_t step, int32_t child) except -1 nogil:
    """Return whether a step accepts a child as the first or last of a run of siblings, and count it if so."""
    cdef bint accepted = accepts(run, &run.program.steps[step], child)
    run.slots[run.program.steps[step].slot].counts.passed += accepted
    return accepted


cdef int scan_nodes(
    Run* run, const Step* step, int32_t node, int32_t stop, Ints* out, Py_ssize_t most
) except -1 nogil:
    """Append the accepted nodes from `node` up to `stop`. Tags are compared 32 at a time, with a bit for each."""
    cdef int32_t first = node
    cdef int32_t found, index
    cdef uint32_t hits, leaves
    while node < stop and out.size < most:
        hits = equal_ints(run.nodes.tag + node, run.tags.data[step.tag]) if step.tag >= 0 else 0
        for index in range(step.first_tag, step.first_tag + step.tag_count):
            hits |= equal_ints(run.nodes.tag + node, run.tags.data[run.program.numbers[index]])
        if step.tag < 0 and not step.tag_count or step.leaves:
            leaves = equal_ints(run.nodes.tag + node, T_LEAF)
            hits |= (leaves if step.leaves else 0) | (~leaves if step.tag == ANY_ELEMENT else 0)
        hits &= (1ULL << min(stop - node, 32)) - 1
        while hits and out.size < most:
            found = node + lowest_bit(hits)
            hits &= hits - 1
            run.slots[step.slot].counts.tried += 1
            run.tested_count += step.candidates >= 0 or step.holders >= 0
            if step.test < 0 or step.asks_only_tags or passes(run, step.test, node_span(run, found)):
                append_int(out, found)
        node = min(node + 32, stop)
    run.slots[step.slot].state.step.scanned_nodes += node - first
    return spend(run.budget, (node - first) >> 3)


cdef int scan_candidates(
    Run* run, const Step* step, int32_t node, int32_t stop, Ints* out, Py_ssize_t most
) except -1 nogil:
    """Like `scan_nodes`, but try only the elements that the index (index_keys.pyx) lists for the step."""
    cdef const Ints* listed = &run.slots[step.candidates].ints
    cdef Py_ssize_t first = seek(listed.data, 1, listed.size, node, &run.slots[step.slot].state.step.candidate_hint)
    cdef Py_ssize_t index = first
    while index < listed.size and listed.data[index] < stop and out.size < most:
        # Where the index is sure of the word, and the test asks for no more, only the tag is left to check.
        if (is_named(run, step.tag, False, listed.data[index])
                if step.asks_only_word and run.slots[step.candidates].more.data[index]
                else <bint>accepts(run, step, listed.data[index])):
            append_int(out, listed.data[index])
        index += 1
    run.slots[step.slot].state.step.scanned_nodes += index - first
    return spend(run.budget, index - first)


cdef int scan_holders(Run* run, const Step* step, int32_t node, Ints* out, Py_ssize_t most) except -1 nogil:
    """Like `scan_nodes` to the end of the page, but only inside the ancestors that the index lists for the step."""
    cdef const Ints* listed = &run.slots[step.holders].ints
    cdef Py_ssize_t index
    for index in range(listed.size):
        if run.nodes.last[listed.data[index]] >= node:
            scan_nodes(run, step, max(node, listed.data[index] + 1), run.nodes.last[listed.data[index]] + 1, out, most)
            node = run.nodes.last[listed.data[index]] + 1
    return 0


cdef inline int find_nodes(
    Run* run, const Step* step, int32_t node, int32_t stop, Ints* out, Py_ssize_t most
) except -1 nogil:
    """Append the accepted nodes from `node` up to `stop`, with the help of the index if that pays."""
    if (step.candidates >= 0 or step.holders >= 0) and should_use_index(run, step, node, stop):
        if step.holders >= 0 and not run.slots[step.holders].ints.size:
            return 0
        if step.candidates >= 0:
            return scan_candidates(run, step, node, stop, out, most)
        if node <= 1 and stop == run.nodes.count:
            return scan_holders(run, step, node, out, most)
    return scan_nodes(run, step, node, stop, out, most)


cdef int list_all_matches(Run* run, const Step* step) except -1 nogil:
    """List all the page's nodes that the step accepts in its slot's `more`, once. INT32_MAX ends the list."""
    cdef Slot* slot = &run.slots[step.slot]
    if not slot.more.size:
        find_nodes(run, step, 0, run.nodes.count, &slot.more, INT32_MAX)
        append_int(&slot.more, INT32_MAX)
    return 0


cdef int select_between(Run* run, const Step* step, int32_t first, int32_t last, Py_ssize_t most) except -1 nogil:
    """Append the accepted nodes from `first` to `last`, inclusive, to the step's result."""
    cdef Slot* slot = &run.slots[step.slot]
    cdef Py_ssize_t index
    if slot.state.step.scanned_nodes <= 2 * run.nodes.count or step.scoped or run.program.explaining:
        return find_nodes(run, step, first, last + 1, &slot.ints, most)
    list_all_matches(run, step)
    index = seek(slot.more.data, 1, slot.more.size, first, &slot.state.step.first_match_hint)
    while slot.more.data[index] <= last and slot.ints.size < most:
        append_int(&slot.ints, slot.more.data[index])
        index += 1
    return 0


cdef int select_descendants(Run* run, const Step* step, const Ints* context, Py_ssize_t most) except -1 nogil:
    cdef int32_t covered = -1, node
    cdef bint has_self
    cdef Py_ssize_t index
    for index in range(context.size):
        node = context.data[index]
        if node > covered:
            covered = run.nodes.last[node]
            has_self = step.axis == SUBTREE_AXIS or step.axis == QUERY_AXIS and node == 0
            select_between(run, step, node + (not has_self), covered, most)
    return 0


cdef int select_children(Run* run, const Step* step, const Ints* context) except -1 nogil:
    """Append the accepted children of all context nodes, in document order.

    Context nodes may be nested, so the stack holds, for each unfinished one, its last descendant and its next child.
    """
    cdef Ints* stack = &run.stack
    cdef Py_ssize_t base = stack.size, index
    cdef int32_t upcoming, child
    for index in range(context.size + 1):
        upcoming = context.data[index] if index < context.size else INT32_MAX
        while stack.size > base:
            child = stack.data[stack.size - 1]
            if child > stack.data[stack.size - 2]:
                stack.size -= 2
                continue
            if child > upcoming:
                break
            spend(run.budget, 1)
            stack.data[stack.size - 1] = run.nodes.last[child] + 1
            if accepts(run, step, child):
                append_int(&run.slots[step.slot].ints, child)
        if index == context.size:
            break
        if step.raw_is_leaf and is_raw(run, node_span(run, upcoming)):
            if not is_empty(run, upcoming) and (step.test < 0 or passes(run, step.test, node_span(run, upcoming))):
                append_int(&run.slots[step.slot].ints, upcoming)
        else:
            append_int(stack, run.nodes.last[upcoming])
            append_int(stack, upcoming + 1)
    return 0


cdef int take_step(Run* run, const Step* step, const Ints* context, Py_ssize_t most) except -1 nogil:
    cdef Ints* reached = &run.slots[step.slot].ints
    cdef Py_ssize_t index
    if step.axis == CHILD_AXIS:
        return select_children(run, step, context)
    if step.axis == ROOT_AXIS:
        index = root_of_node(run.nodes, context.data[0])
        return append_int(reached, index) if accepts(run, step, index) else 0
    if step.axis == COMPUTED_AXIS:
        return append_computed_nodes(run, step, node_span(run, context.data[0]))
    if step.axis == SELF_AXIS:
        for index in range(context.size):
            if accepts(run, step, context.data[index]):
                append_int(reached, context.data[index])
        return keep_positions(run, step, reached, 0)
    if goes_down(step) and not step.filter_count:
        return select_descendants(run, step, context, max(most, 1))
    if goes_down(step) or goes_out(step):
        return select_along(run, step, context, most)
    return unknown_kind("axis", step.axis)


cdef int step_from_region(Run* run, const Step* step, Span region, Py_ssize_t most) except -1 nogil:
    """Take a path's first step from a source that is not one node, such as a run of siblings or a text.

    Such a region is like a node whose children are the nodes in it. Sideways and upward, the step starts from its edge.
    """
    cdef Ints* reached = &run.slots[step.slot].ints
    cdef Py_ssize_t base = run.stack.size, index
    cdef int32_t child
    cdef Ints edge
    most = INT32_MAX if step.filter_count else max(most, 1)
    if step.axis == COMPUTED_AXIS:
        return append_computed_nodes(run, step, region)
    if goes_down(step) and region.kind == RUN:
        select_between(run, step, region.first, region.last, most)
        return keep_positions(run, step, reached, 0)
    append_children(run, region, &run.stack)
    if goes_out(step) and run.stack.size > base:
        child = run.stack.data[run.stack.size - 1 if step.axis == LATER_SIBLING_AXIS else base]
        edge.data, edge.size, run.stack.size = &child, 1, base
        return take_step(run, step, &edge, INT32_MAX)
    for index in range(base, run.stack.size):
        child = run.stack.data[index]
        if goes_down(step):
            select_between(run, step, child, run.nodes.last[child], most)
        elif step.axis == CHILD_AXIS and accepts(run, step, child):
            append_int(reached, child)
    run.stack.size = base
    return keep_positions(run, step, reached, 0)


cdef inline bint repeats_last_junction(Run* run, const Step* step, Py_ssize_t most) noexcept nogil:
    """Return whether the step has reached the same single node as last time, with the same `most`.

    Many sources go up to one node. What the later steps found from there is then still in their slots.
    """
    cdef Slot* slot = &run.slots[step.slot]
    cdef int64_t junction = most << 32 | slot.ints.data[0] + 1 if slot.ints.size == 1 else 0
    if junction and junction == slot.state.step.last_junction and not run.program.explaining:
        return True
    slot.state.step.last_junction = junction
    return False


cdef Ints* follow_branch(Run* run, int32_t path, Span source, Py_ssize_t most) except NULL nogil:
    """Return the nodes that one branch of a union reaches. The list belongs to the slot of its last step."""
    cdef const Step* step = &run.program.steps[path]
    cdef Ints alone
    cdef Ints* context = &alone
    cdef Ints* reached
    cdef Py_ssize_t enough_here
    alone.data, alone.size = &source.first, 1
    while True:
        reached = &run.slots[step.slot].ints
        reached.size = 0
        enough_here = most if step.is_last or step.always_leads_on else INT32_MAX
        if context == &alone and source.kind != NODE:
            step_from_region(run, step, source, enough_here)
        else:
            take_step(run, step, context, enough_here)
        spend(run.budget, 1 + reached.size)
        run.slots[step.slot].counts.passed += reached.size
        if step.is_junction and repeats_last_junction(run, step, most):
            while not step.is_last:
                step += 1
        if step.is_last:
            return &run.slots[step.slot].ints
        context = reached
        step += 1


cdef Ints* follow_path(Run* run, int32_t path, Span source, Py_ssize_t most) except NULL nogil:
    """Return the nodes that any branch of a path reaches, in document order. It may stop once it has `most`."""
    cdef Ints* reached = follow_branch(run, path, source, most)
    cdef const Ints* others
    cdef Py_ssize_t index
    while run.program.steps[path].alternative >= 0:
        path = run.program.steps[path].alternative
        others = follow_branch(run, path, source, most)
        for index in range(others.size):
            append_int(reached, others.data[index])
        sort_nodes_once_each(run, reached)
    return reached


cdef inline void enter_scope(Run* run, Span source) noexcept nogil:
    """Make `source` the node that :scope means, and outdate the cached answers that depend on it."""
    run.scope = source.first if source.kind == NODE else -1
    run.scope_serial += 1


cdef inline Ints* select(Run* run, int32_t path, Span source, Py_ssize_t most) except NULL nogil:
    """Return the nodes that a path selects from a source, in document order. It may stop once it has `most`."""
    enter_scope(run, source)
    return follow_path(run, path, source, INT32_MAX if run.program.explaining else most)


cdef inline bint is_self_path(const Run* run, int32_t path) noexcept nogil:
    """Return whether the path is Elog's `.`, which also reaches a source that is no node."""
    cdef const Step* step = &run.program.steps[path]
    return step.axis == SELF_AXIS and step.tag == THE_SOURCE


cdef inline int self_passes(Run* run, int32_t path, Span source) except -1 nogil:
    """Return whether the source itself passes the test of the path `.`."""
    cdef const Step* step = &run.program.steps[path]
    cdef bint holds = step.test < 0 or passes(run, step.test, source)
    run.slots[step.slot].counts.tried += 1
    run.slots[step.slot].counts.passed += holds
    return holds
