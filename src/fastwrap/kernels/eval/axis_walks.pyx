# Walks along an axis from one node, nearest node first, for both selectors and XPath expressions.
#
# An axis is a direction in the tree, as in XPath: children, ancestors, later siblings. Nodes are numbered in document
# order, and `nodes.last[n]` is the last descendant of n. Call `begin_walk`, then `advance_walk` until `walk.node` is
# -1.

cdef struct AxisWalk:
    int32_t axis
    int32_t node  # the node in hand, or -1 when the walk has ended
    int32_t origin  # where the walk began
    int32_t last  # the last node that a walk in document order may reach


cdef inline int32_t parent_of(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return a node's parent, or -1 for the root of the page or of a fragment that `subhtml` has parsed."""
    return -1 if unlikely(node > nodes.last[0]) and nodes.parent[node] == 0 else nodes.parent[node]


cdef int list_previous_siblings(Run* run) except -1 nogil:
    """Fill `run.previous` with each node's previous sibling, or -1."""
    cdef int32_t node, following
    fill_ints(&run.previous, run.nodes.count, -1)
    for node in range(1, run.nodes.count):
        following = run.nodes.last[node] + 1
        if following <= run.nodes.last[run.nodes.parent[node]]:
            run.previous.data[following] = node
    return 0


cdef inline int32_t neighbour(Run* run, int32_t node, int32_t axis) except -2 nogil:
    """Return the next node along an axis of ancestors or siblings, or -1."""
    if axis == EARLIER_SIBLING_AXIS:
        if unlikely(not run.previous.size):
            list_previous_siblings(run)
        return run.previous.data[node]
    if axis != LATER_SIBLING_AXIS:
        return parent_of(run.nodes, node)
    return run.nodes.last[node] + 1 if node and run.nodes.last[node] < run.nodes.last[run.nodes.parent[node]] else -1


cdef int32_t preceding_node(const Nodes* nodes, int32_t node, int32_t origin) noexcept nogil:
    """Return the nearest node before `node` that does not hold `origin`, or -1."""
    while parent_of(nodes, node) >= 0:
        node -= 1
        if not node <= origin <= nodes.last[node]:
            return node
    return -1


cdef inline int advance_walk(Run* run, AxisWalk* walk) except -1 nogil:
    if walk.axis in (SELF_AXIS, PARENT_AXIS):
        walk.node = -1
    elif walk.axis in (DESCENDANT_AXIS, SUBTREE_AXIS, FOLLOWING_AXIS):
        walk.node = walk.node + 1 if walk.node < walk.last else -1
    elif walk.axis == PRECEDING_AXIS:
        walk.node = preceding_node(run.nodes, walk.node, walk.origin)
    else:
        walk.node = neighbour(run, walk.node, LATER_SIBLING_AXIS if walk.axis == CHILD_AXIS else walk.axis)
    return 0


cdef inline int begin_walk(Run* run, AxisWalk* walk, int32_t axis, int32_t origin) except -1 nogil:
    """Go to the first node on an axis."""
    walk[0] = AxisWalk(axis, origin, origin, run.nodes.last[origin])
    if axis in (SELF_AXIS, SUBTREE_AXIS, ANCESTOR_OR_SELF_AXIS):
        return 0
    if axis == PARENT_AXIS:
        walk.node = parent_of(run.nodes, origin)
        return 0
    if axis == CHILD_AXIS:
        walk.node = origin + 1 if origin < walk.last else -1
        return 0
    if axis == FOLLOWING_AXIS:
        walk.node, walk.last = walk.last, run.nodes.last[root_of_node(run.nodes, origin)]
    return advance_walk(run, walk)
