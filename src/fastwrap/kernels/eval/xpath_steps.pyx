# Takes the steps of XPath that paths.pyx cannot: along any axis, and to or from attributes and comments.
#
# These steps are expressions, so their input and result are items on the stack `run.items` (expressions.pyx). An item
# is a Span (spans.pyx). Attributes, comments and XPath's document node, here the "top", are no nodes of the tree and
# have span kinds of their own. The `walk_` functions push what they find.

cdef struct Walk:  # one step of an XPath, as it is taken from one item
    const Expression* step
    int32_t axis
    int32_t test  # a NodeTest
    Py_ssize_t stop  # the size of `run.items` at which it has enough


cdef inline int64_t place_in_page(const Span* item) noexcept nogil:
    """Return a key that sorts items in document order.

    An element comes before its attributes, and those before the comments that follow its start tag.
    """
    if item.kind == TOP_NODE:
        return (<int64_t>item.first << 32) - 1
    return <int64_t>item.first << 32 | (
        item.place if item.kind == ATTRIBUTE_NODE else (1LL << 31) + item.piece if item.kind == COMMENT_NODE else 0)


cdef int compare_places(const void* a, const void* b) noexcept nogil:
    cdef int64_t left = place_in_page(<const Span*>a), right = place_in_page(<const Span*>b)
    return (left > right) - <int>(left < right)


cdef int put_in_page_order(Run* run, Py_ssize_t base) except -1 nogil:
    """Sort the items from `base` on into document order, and drop repeats."""
    cdef Span* items = run.items.data
    cdef Py_ssize_t size = base + 1, index
    while size < run.items.size and compare_places(items + size - 1, items + size) < 0:
        size += 1
    if size >= run.items.size:
        return 0
    spend(run.budget, 16 * (run.items.size - base))
    qsort(items + base, run.items.size - base, sizeof(Span), compare_places)
    size = base + 1
    for index in range(base + 1, run.items.size):
        if compare_places(items + size - 1, items + index):
            items[size] = items[index]
            size += 1
    run.items.size = size
    return 0


cdef inline int32_t holder_of(const Run* run, Span item) noexcept nogil:
    """Return the element that is an item's parent, or -1."""
    cdef int32_t owner = run.nodes.pieces[item.piece].owner if item.kind == COMMENT_NODE else item.first
    if item.kind == ATTRIBUTE_NODE or item.kind == COMMENT_NODE and run.nodes.tag[owner] != T_LEAF:
        return owner
    return -1 if item.kind == TOP_NODE else parent_of(run.nodes, owner)


cdef int begin_walk_from_item(Run* run, AxisWalk* walk, int32_t axis, Span item) except -1 nogil:
    """Go to the first node on an axis. Attributes, comments and the top of the page have no node to start from."""
    cdef int32_t holder = holder_of(run, item), sibling = item.first
    walk.node = -1
    if item.kind == NODE:
        return begin_walk(run, walk, axis, item.first)
    if item.kind == TOP_NODE and axis in (CHILD_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS):
        return begin_walk(run, walk, SELF_AXIS if axis == CHILD_AXIS else SUBTREE_AXIS, item.first)
    if holder < 0:
        return 0
    if axis in (PARENT_AXIS, ANCESTOR_AXIS, ANCESTOR_OR_SELF_AXIS):
        return begin_walk(run, walk, SELF_AXIS if axis == PARENT_AXIS else ANCESTOR_OR_SELF_AXIS, holder)
    # The item stands just after the node `item.first`, in document order.
    if axis in (FOLLOWING_AXIS, PRECEDING_AXIS):
        walk[0] = AxisWalk(axis, item.first, holder, run.nodes.last[root_of_node(run.nodes, holder)])
        if axis == FOLLOWING_AXIS or item.first <= holder <= run.nodes.last[item.first]:
            advance_walk(run, walk)
    elif item.kind == COMMENT_NODE and axis == LATER_SIBLING_AXIS and item.first < run.nodes.last[holder]:
        walk[0] = AxisWalk(axis, item.first + 1, holder, 0)
    elif item.kind == COMMENT_NODE and axis == EARLIER_SIBLING_AXIS and item.first > holder:
        while run.nodes.parent[sibling] != holder:
            sibling = run.nodes.parent[sibling]
            spend(run.budget, 1)
        walk[0] = AxisWalk(axis, sibling, holder, 0)
    return 0


cdef inline bint passes_node_test(const Run* run, const Walk* walk, int32_t tag) noexcept nogil:
    if tag == T_LEAF:
        return walk.test in (ANY_KIND, ONLY_LEAVES)
    return walk.test in (ANY_KIND, ANY_NAME) or walk.test == ONE_NAME and tag == run.tags.data[walk.step.name]


cdef int walk_nodes(Run* run, const Walk* walk, Span item) except -1 nogil:
    cdef AxisWalk along
    begin_walk_from_item(run, &along, walk.axis, item)
    while along.node >= 0 and run.items.size < walk.stop:
        spend(run.budget, 1)
        if passes_node_test(run, walk, run.nodes.tag[along.node]):
            append_span(&run.items, node_span(run, along.node))
        advance_walk(run, &along)
    return 0


cdef int walk_attributes_of(Run* run, const Walk* walk, int32_t node) except -1 nogil:
    cdef AttributeCursor cursor = attributes_at(run.tree, run.nodes.attributes[node])
    cdef Attribute attribute
    cdef Span found
    cdef int32_t place = 0, start
    cdef Py_ssize_t count
    clear_names(&run.seen_names)
    while walk.test in (ONE_NAME, ANY_NAME, ANY_KIND) and next_attribute(&cursor, &attribute):
        place, count, run.scratch.size = place + 1, run.seen_names.ends.size, 0
        spend(run.budget, 4 + ((attribute.value.end - attribute.name.start) >> 3))
        if walk.test == ONE_NAME:
            if not same_name(attribute.name, run.program.strings[walk.step.name]):
                continue
        else:
            append_name(&run.scratch, attribute.name)
            if intern_name(&run.seen_names, contents(&run.scratch)) < count:
                continue
        start = run.text.utf8.size
        append_value(&run.text.utf8, attribute.value, cursor.limit)
        spend(run.budget, 2 * (run.text.utf8.size - start))
        found = span_of(ATTRIBUTE_NODE, node, 0, start, run.text.utf8.size)
        found.place, found.is_for_machines = place, is_for_machines(attribute.name) != 0
        append_span(&run.items, found)
        if walk.test == ONE_NAME:
            break
    return 0


cdef bint is_on_axis(const Run* run, int32_t axis, Span item, Span comment) noexcept nogil:
    """Return whether a comment lies on an axis from `item`."""
    cdef int32_t holder = holder_of(run, comment)
    cdef bint is_inside = item.kind in (NODE, TOP_NODE) and item.first <= holder <= item.last
    cdef int order = compare_places(&comment, &item)
    if axis in (CHILD_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS):
        return is_inside and (axis != CHILD_AXIS or holder == item.first and item.kind == NODE)
    if axis in (LATER_SIBLING_AXIS, EARLIER_SIBLING_AXIS) and (
            holder != holder_of(run, item) or item.kind == ATTRIBUTE_NODE):
        return False
    return order > 0 and not is_inside if axis in (FOLLOWING_AXIS, LATER_SIBLING_AXIS) else order < 0


cdef int walk_comments(Run* run, const Walk* walk, Span item) except -1 nogil:
    cdef bint is_downward = walk.axis in (CHILD_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS)
    cdef int32_t scope = (item.first if is_downward else root_of_node(run.nodes, item.first)
                          if walk.axis in (FOLLOWING_AXIS, PRECEDING_AXIS) else holder_of(run, item))
    cdef Py_ssize_t base = run.items.size, index = first_piece_from(run.nodes, scope, &run.text.piece_hint), mirror
    cdef const Piece* piece
    cdef Span comment
    while scope >= 0 and index < run.nodes.piece_count and (
            run.nodes.pieces[index].position <= run.nodes.last[scope] + 1):
        piece = &run.nodes.pieces[index]
        comment = span_of(COMMENT_NODE, piece.position - 1, index, run.text.utf8.size, 0)
        if piece.kind & COMMENT and is_on_axis(run, walk.axis, item, comment):
            append_decoded(&run.text.utf8, piece_source(run.tree, piece), run.tree.source.end, piece.kind)
            comment.end = run.text.utf8.size
            append_byte(&run.text.utf8, 0)
            spend(run.budget, 2 * (comment.end - comment.start))
            append_span(&run.items, comment)
        spend(run.budget, 1)
        index += 1
    # On a backward axis, reverse the comments, so that the nearest is first.
    for index in range(
            base, (base + run.items.size) // 2 if walk.axis in (PRECEDING_AXIS, EARLIER_SIBLING_AXIS) else 0):
        mirror = run.items.size - 1 - (index - base)
        run.items.data[index], run.items.data[mirror] = run.items.data[mirror], run.items.data[index]
    return 0


cdef int walk_from_region(Run* run, const Walk* walk, Span region) except -1 nogil:
    """Walk from a run of siblings or a text.

    As in paths.pyx, such a region is like a node whose children are the nodes in it. Sideways and upward, the walk
    starts from its edge.
    """
    cdef Py_ssize_t base = run.stack.size, index
    cdef Walk inner = walk[0]
    append_children(run, region, &run.stack)
    if walk.axis in (CHILD_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS):
        inner.axis = SELF_AXIS if walk.axis == CHILD_AXIS else SUBTREE_AXIS
        for index in range(base, run.stack.size):
            walk_from(run, &inner, node_span(run, run.stack.data[index]))
    elif run.stack.size > base and walk.axis not in (SELF_AXIS, ATTRIBUTE_AXIS):
        index = run.stack.size - 1 if walk.axis in (FOLLOWING_AXIS, LATER_SIBLING_AXIS) else base
        walk_from(run, walk, node_span(run, run.stack.data[index]))
    run.stack.size = base
    return 0


cdef int walk_from(Run* run, const Walk* walk, Span item) except -1 nogil:
    """Push what the step's node test accepts, the nearest first."""
    if item.kind == RUN or item.kind == TEXT:
        return walk_from_region(run, walk, item)
    if walk.axis == ATTRIBUTE_AXIS:
        return walk_attributes_of(run, walk, item.first) if item.kind == NODE else 0
    if item.kind != NODE and walk.axis in (SELF_AXIS, SUBTREE_AXIS, ANCESTOR_OR_SELF_AXIS):
        if walk.test == ANY_KIND or walk.test == ONLY_COMMENTS and item.kind == COMMENT_NODE:
            append_span(&run.items, item)
    if walk.test == ONLY_COMMENTS:
        if walk.axis in (SELF_AXIS, PARENT_AXIS, ANCESTOR_AXIS, ANCESTOR_OR_SELF_AXIS):
            return 0
        return walk_comments(run, walk, item)
    if walk.axis == CHILD_AXIS and walk.test == ONLY_LEAVES and is_raw(run, item):  # a script stands in for its text
        return 0 if is_empty(run, item.first) else append_span(&run.items, item)
    return walk_nodes(run, walk, item)


cdef int keep_by_predicates(Run* run, const Expression* step, Py_ssize_t base) except -1 nogil:
    """Filter the items from `base` on by each of the step's predicates, which are its arguments after the first."""
    cdef int32_t outer_position = run.context_position, outer_size = run.context_size
    cdef Py_ssize_t size, number, index
    for number in range(1, step.argument_count):
        size = base
        for index in range(base, run.items.size):
            run.context_position, run.context_size = index - base + 1, run.items.size - base
            if evaluates_true(run, argument(run, step, number), run.items.data[index]):
                run.items.data[size] = run.items.data[index]
                size += 1
        run.items.size = size
    run.context_position, run.context_size = outer_position, outer_size
    return 0


cdef bint is_covered(const Run* run, int32_t axis, Py_ssize_t index, Py_ssize_t stop, int64_t* reach) noexcept nogil:
    """Return whether the walk from another of the sorted items finds all that the walk from item `index` would.

    `reach` carries the last descendant of the latest node that was walked from, or -1.
    """
    cdef const Span* item = &run.items.data[index]
    if axis == PRECEDING_AXIS:
        return index != stop - 1
    if item.kind != NODE or axis not in (FOLLOWING_AXIS, DESCENDANT_AXIS, SUBTREE_AXIS):
        return False
    if reach[0] >= 0 and (item.last >= reach[0] if axis == FOLLOWING_AXIS else item.last <= reach[0]):
        return True
    reach[0] = item.last
    return False


cdef int push_step(Run* run, const Expression* step, Span context) except -1 nogil:
    """Push what a step reaches from the items of its first argument, in document order."""
    cdef Walk walk = Walk(step, run.program.numbers[step.first_item], run.program.numbers[step.first_item + 1], 0)
    cdef Py_ssize_t base = run.items.size, stop, start, index
    cdef int64_t reach = -1
    push_items(run, argument(run, step, 0), context, INT32_MAX)
    if walk.axis == WHOLE_SET:
        return keep_by_predicates(run, step, base)
    stop = run.items.size
    for index in range(base, stop):
        if step.number >= 0 or not is_covered(run, walk.axis, index, stop, &reach):
            start = run.items.size
            walk.stop = start + <Py_ssize_t>step.number if 1 <= step.number < INT32_MAX else INT32_MAX
            walk_from(run, &walk, run.items.data[index])
            keep_by_predicates(run, step, start)
            spend(run.budget, 8 * (run.items.size - start))
    keep_slice(&run.items, base, stop, run.items.size)
    return put_in_page_order(run, base)


cdef int push_with_id(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push XPath's id(): for each id that the first argument lists, the first element of the second that has it."""
    cdef Py_ssize_t base = run.items.size, stop, size, index, name
    cdef Span element_id
    push_strings(run, argument(run, expr, 0), context, INT32_MAX)
    size = stop = run.items.size
    push_items(run, argument(run, expr, 1), context, INT32_MAX)
    clear_names(&run.seen_names)
    for index in range(stop, run.items.size):
        attribute_of(run, expr.table_row, run.items.data[index], &element_id)
        for name in range(base, stop if element_id.start != element_id.end else base):
            spend(run.budget, 1 + ((run.items.data[name].end - run.items.data[name].start) >> 3))
            if has_word(text_slice(run, run.items.data[name]), text_slice(run, element_id)) and (
                    intern_name(&run.seen_names, text_slice(run, element_id)) == size - stop):
                run.items.data[size] = run.items.data[index]
                size += 1
    keep_slice(&run.items, base, stop, size)
    return 0


cdef int push_nodes(Run* run, const Expression* expr, Span context) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, number
    cdef int32_t root
    if expr.operator == STEP:
        return push_step(run, expr, context)
    if expr.operator == WITH_ID:
        return push_with_id(run, expr, context)
    if expr.operator == TOP:
        root = root_of_node(run.nodes, min(context.first, context.last) if context.kind == TEXT else context.first)
        return append_span(&run.items, span_of(TOP_NODE, root, run.nodes.last[root], 0, 0))
    for number in range(expr.argument_count):
        push_items(run, argument(run, expr, number), context, INT32_MAX)
    return put_in_page_order(run, base)


cdef int append_computed_nodes(Run* run, const Step* step, Span source) except -1 nogil:
    """Append the nodes that a path's step gets from its expression. The top counts as the root element."""
    cdef Ints* reached = &run.slots[step.slot].ints
    cdef Py_ssize_t base = run.items.size, index
    push_items(run, step.expression, source, INT32_MAX)
    for index in range(base, run.items.size):
        if run.items.data[index].kind in (NODE, TOP_NODE) and not (
                reached.size and reached.data[reached.size - 1] == run.items.data[index].first):
            append_int(reached, run.items.data[index].first)
    run.slots[step.slot].counts.tried += reached.size
    run.items.size = base
    return 0
