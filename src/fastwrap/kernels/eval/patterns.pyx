# Evaluates a whole program, which gives every pattern its list of instances.
#
# A pattern is a named kind of thing to extract, and an instance is one occurrence of it. An edge (Edge, in plan.pxd) is
# all the rules that give one pattern its instances under one parent pattern. An edge is applied to each instance of the
# parent in turn, and notes in its slot's `ints` where that parent's instances start and stop. `kept` is the pattern's
# list, and kept[base:] is what the present parent has added.

cdef int drop_repeated_values(Run* run, Spans* kept, Py_ssize_t base, Spans* sorted_copy) except -1 nogil:
    """Drop from kept[base:] each span with the same start and end as an earlier span, and keep the order."""
    cdef Py_ssize_t size = base, index
    sorted_copy.size = 0
    for index in range(base, kept.size):
        append_span(sorted_copy, span_of(STRING, index, index, kept.data[index].start, kept.data[index].end))
    sort_spans(sorted_copy.data, sorted_copy.size, &run.spare)
    for index in range(1, sorted_copy.size):
        if same_span(&sorted_copy.data[index - 1], &sorted_copy.data[index]):
            kept.data[sorted_copy.data[index].first].kind = -1  # to be dropped
    for index in range(base, kept.size):
        if kept.data[index].kind >= 0:
            kept.data[size] = kept.data[index]
            size += 1
    kept.size = size
    return 0


cdef int has_any_text(Run* run, const Spans* kept, Py_ssize_t base) except -1 nogil:
    cdef Span text
    cdef Py_ssize_t index
    for index in range(base, kept.size):
        text_of(run, kept.data[index], &text)
        text = trimmed(run, text)
        if text.start != text.end:
            return True
    return False


cdef int apply_fallbacks(Run* run, const Edge* edge, Span source, Spans* kept) except -1 nogil:
    """Keep the targets of the first rule that has any; with `skips_empty`, empty texts only if no rule has better.

    The edge's slot notes in `more`, for each parent, the rank of the rule that had the targets.
    """
    cdef Py_ssize_t base = kept.size, start
    cdef const Rule* rule
    cdef int32_t index
    for index in range(edge.first_rule, edge.first_rule + edge.rule_count):
        rule, start = &run.program.rules[index], kept.size
        apply_rule(run, rule, source, edge.recursive, kept)
        if kept.size > start and (not edge.skips_empty or has_any_text(run, kept, start)):
            keep_slice(kept, base, start, kept.size)
            return append_int(&run.slots[edge.slot].more, rule.rank)
        if start > base:
            kept.size = start
    return append_int(&run.slots[edge.slot].more, INT32_MAX)


cdef inline int apply_edge(Run* run, const Edge* edge, Span source, Spans* kept) except -1 nogil:
    """Append the instances that an edge's rules find under one parent."""
    cdef Py_ssize_t base = kept.size
    cdef int32_t index
    cdef Counts* counts = &run.slots[edge.slot].counts
    run.parent_serial += 1
    if edge.fallbacks:
        apply_fallbacks(run, edge, source, kept)
    else:
        for index in range(edge.first_rule, edge.first_rule + edge.rule_count):
            apply_rule(run, &run.program.rules[index], source, edge.recursive, kept)
    if edge.rule_count > 1 and not edge.fallbacks and kept.size - base > 1:
        if edge.in_rule_order:
            drop_repeated_values(run, kept, base, &run.slots[edge.slot].spans)
        else:
            sort_once_each(kept, base, &run.spare)
    counts.tried += 1
    counts.passed += kept.size - base
    if edge.minimal:
        keep_minimal(kept, base)
    counts.minimal += kept.size - base
    run.instance_count += kept.size - base
    if unlikely(run.instance_count > run.budget.instances):
        exceed("instances", run.budget.instances)
    append_int(&run.slots[edge.slot].ints, base)
    append_int(&run.slots[edge.slot].ints, kept.size)
    return spend(run.budget, edge.rule_count)


cdef int apply_to_new_parents(Run* run, const Edge* edge, Py_ssize_t parent_count) except -1 nogil:
    """Apply an edge to the parents that it has not seen, and return whether there were any."""
    cdef Py_ssize_t seen = run.slots[edge.slot].ints.size // 2, parent
    for parent in range(seen, parent_count):
        run.parent_index = parent
        apply_edge(run, edge, instances_of(run, edge.parent).data[parent], instances_of(run, edge.pattern))
    return seen < parent_count


cdef int evaluate_stratum(Run* run, const Edge* first, const Edge* last) except -1 nogil:
    """Apply a group of edges that feed each other, in rounds, until none has a new parent.

    In a round, all edges see the same parents, so that a specialisation never runs ahead of its base.
    """
    cdef bint progress = True
    cdef const Edge* edge
    cdef Py_ssize_t index
    while progress:
        progress = False
        spend(run.budget, 1)
        for index in range(last + 1 - first):
            run.slots[first[index].slot].state.edge.parent_count = instances_of(run, first[index].parent).size
        for index in range(last + 1 - first):
            edge = first + index
            progress |= apply_to_new_parents(run, edge, run.slots[edge.slot].state.edge.parent_count)
    return 0


cdef int evaluate(Run* run) except -1 nogil:
    """Find the instances of all patterns, starting with the page's root as the instance of `document`."""
    cdef const Edge* first = run.program.edges
    cdef Py_ssize_t index
    append_span(instances_of(run, 0), node_span(run, 0))
    for index in range(run.program.edge_count):
        if run.program.edges[index].ends_stratum:
            evaluate_stratum(run, first, run.program.edges + index)
            first = run.program.edges + index + 1
    return 0
