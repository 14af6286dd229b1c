# Applies one rule to one parent instance.
#
# In `price(S, X) <- item(_, S), subtext(S, "[0-9]+", X)`, the parent S is the source, and `subtext` is the extraction.
# The extraction proposes candidates for the target X, the rule's conditions keep some, and its range, such as "the
# first two", keeps a slice of those. `apply_rule` is the entry point, and each extraction has a `propose_` function.
# Rule is declared in plan.pxd, and Span in spans.pyx. A "run" of children is a series of neighbouring siblings.

cdef struct Search:  # the state of one rule on one parent
    const Rule* rule
    Span source
    bint recursive
    Spans* kept  # the pattern's instances, to which targets are appended
    Py_ssize_t stop  # the size of `kept` at which the rule's range is full
    Py_ssize_t base  # the size of `kept` before the rule's first target
    Py_ssize_t exact_stop  # what `stop` becomes once a target has only exact labels (label_matches.pyx)
    int32_t inexact_labels  # how many of its labels each kept target matched only in part


cdef inline int satisfies(Run* run, const Rule* rule, Span target, int side) except -1 nogil:
    """Return whether a target passes the rule's conditions of one Side."""
    cdef const Condition* condition = run.program.conditions + rule.first_condition
    cdef int32_t index
    cdef Slot* slot
    run.variables.data[<int>TARGET] = target
    for index in range(rule.condition_count):
        if condition[index].side == side:
            slot = &run.slots[condition[index].slot]
            slot.counts.tried += 1
            if not solve(run, condition[index].goal):
                if run.program.explaining and not slot.spans.size:
                    append_span(&slot.spans, target)
                return False
            slot.counts.passed += 1
    return True


cdef bint has_best_labels(Search* search, int32_t inexact_labels) noexcept nogil:
    """Return whether a target's labels fit as well as those of the kept targets. If better, drop the kept ones."""
    if inexact_labels < search.inexact_labels:
        search.kept.size, search.inexact_labels = search.base, inexact_labels
    if not inexact_labels:
        search.stop = search.exact_stop
    return inexact_labels == search.inexact_labels


cdef inline int propose(Run* run, Search* search, Span target) except -1 nogil:
    """Keep the target if it qualifies, and return whether it did."""
    run.slots[search.rule.slot].counts.tried += 1
    run.inexact_labels = 0
    if search.recursive and not is_smaller(target, search.source) or not satisfies(run, search.rule, target, WHOLE_RUN):
        return False
    run.slots[search.rule.slot].counts.passed += 1
    if unlikely(search.rule.prefers_exact_labels) and not has_best_labels(search, run.inexact_labels):
        return False
    append_span(search.kept, target)
    return True


cdef inline Py_ssize_t enough(const Search* search) noexcept nogil:
    """Return how many candidates are sure to fill the rule's range."""
    return INT32_MAX if search.rule.condition_count or search.recursive else search.stop - search.kept.size


cdef int list_attribute_holders(Run* run, int32_t path, Span source, Py_ssize_t most, Spans* found) except -1 nogil:
    """Append the nodes that a selector which ends in an attribute reaches, each with its attribute.

    Its branches may name different attributes. So each pair is packed into a span that sorts by node: `start` is the
    node, and `end` is INT32_MAX minus the attribute.
    """
    cdef Py_ssize_t base = found.size, index
    cdef const Ints* nodes
    enter_scope(run, source)
    while path >= 0:
        nodes = follow_branch(run, path, source, most)
        for index in range(nodes.size):
            append_span(found, span_of(TEXT, 0, 0, nodes.data[index], INT32_MAX - run.program.steps[path].attribute))
        path = run.program.steps[path].alternative
    return sort_once_each(found, base, &run.spare)


cdef inline int held_attribute(Run* run, Span holder, Span* value) except -1 nogil:
    """Set `value` for a pair from `list_attribute_holders`, and return whether the node has the attribute."""
    return attribute_of(run, INT32_MAX - holder.end, node_span(run, holder.start), value)


cdef int propose_attributes(Run* run, Search* search) except -1 nogil:
    cdef Spans* found = &run.slots[search.rule.slot].spans
    cdef Py_ssize_t index
    cdef Span value
    found.size = 0
    # Where `most` is set, the last step accepts only the nodes that have the attribute.
    list_attribute_holders(
        run, search.rule.path, search.source, INT32_MAX if search.rule.most == INT32_MAX else enough(search), found)
    for index in range(found.size):
        if search.kept.size == search.stop:
            break
        if held_attribute(run, found.data[index], &value):
            propose(run, search, value)
    return 0


cdef int propose_nodes(Run* run, Search* search) except -1 nogil:
    cdef const Ints* nodes
    cdef Py_ssize_t index
    if is_self_path(run, search.rule.path):
        return self_passes(run, search.rule.path, search.source) and propose(run, search, search.source)
    if run.program.steps[search.rule.path].attribute >= 0:
        return propose_attributes(run, search)
    nodes = select(run, search.rule.path, search.source, enough(search))
    for index in range(nodes.size):
        if search.kept.size == search.stop:
            break
        propose(run, search, node_span(run, nodes.data[index]))
    return 0


cdef inline int may_bound_run(Run* run, const Rule* rule, int32_t child, int side) except -1 nogil:
    """Return whether a child can be the first (RUN_START) or the last (RUN_END) of a `subsq` run."""
    return (accepts_as_bound(run, rule.first if side == RUN_START else rule.last, child)
            and satisfies(run, rule, run_span(run, child, child), side))


cdef int propose_sequences(Run* run, Search* search, const int32_t* children, Py_ssize_t count) except -1 nogil:
    """Propose the runs of `subsq` among some siblings.

    Each possible start takes the nearest end that qualifies, if no later start has taken that or a nearer end.
    """
    cdef Ints* ends = &run.slots[search.rule.slot].more
    cdef Py_ssize_t base = search.kept.size, index, end
    ends.size = 0
    for index in range(count - 1, -1, -1):
        if may_bound_run(run, search.rule, children[index], RUN_END):
            append_int(ends, children[index])
        if (ends.size or run.program.explaining) and may_bound_run(run, search.rule, children[index], RUN_START):
            for end in range(ends.size - 1, -1, -1):
                if propose(run, search, run_span(run, children[index], ends.data[end])):
                    ends.size -= end + 1
                    memmove(ends.data, ends.data + end + 1, ends.size * sizeof(int32_t))
                    break
    for index in range((search.kept.size - base) // 2):  # the runs were found last first, so reverse them
        end = search.kept.size - 1 - index
        search.kept.data[base + index], search.kept.data[end] = search.kept.data[end], search.kept.data[base + index]
    return 0


cdef int propose_splits(Run* run, Search* search, const int32_t* children, Py_ssize_t count) except -1 nogil:
    """Propose the runs of `subsplit`: from each child that the rule accepts up to the next such child, or the end."""
    cdef Py_ssize_t start = -1, index
    for index in range(count + 1):
        if index == count or accepts_as_bound(run, search.rule.first, children[index]):
            if start >= 0:
                propose(run, search, run_span(run, children[start], children[index - 1]))
            start = index
    return 0


cdef int propose_runs_in(Run* run, Search* search, Span holder) except -1 nogil:
    """Propose the runs of `subsq` or `subsplit` among the children of `holder`."""
    cdef Ints* children = &run.slots[search.rule.slot].ints
    cdef Py_ssize_t start = 0, stop
    children.size = 0
    append_children(run, holder, children)
    # The children of a piece of text need not be siblings, and a run must be.
    for stop in range(1, children.size + 1):
        if stop == children.size or run.nodes.parent[children.data[stop]] != run.nodes.parent[children.data[start]]:
            if search.rule.extraction == SUBSQ:
                propose_sequences(run, search, children.data + start, stop - start)
            else:
                propose_splits(run, search, children.data + start, stop - start)
            start = stop
    return 0


cdef int propose_runs(Run* run, Search* search) except -1 nogil:
    cdef Py_ssize_t base = search.kept.size, index
    cdef const Ints* holders
    if not is_self_path(run, search.rule.path):
        holders = select(run, search.rule.path, search.source, INT32_MAX)
        for index in range(holders.size):
            propose_runs_in(run, search, node_span(run, holders.data[index]))
    elif self_passes(run, search.rule.path, search.source):
        propose_runs_in(run, search, search.source)
    sort_once_each(search.kept, base, &run.spare)
    if search.rule.extraction == SUBSQ:
        keep_minimal(search.kept, base)
    return 0


cdef int propose_matches(Run* run, Search* search) except -1 nogil:
    cdef const Rule* rule = search.rule
    cdef Ints* found = &run.slots[rule.slot].ints
    cdef Py_ssize_t index = 0, base = search.kept.size
    cdef Span text, target
    text_of(run, search.source, &text)
    find_matches(run, rule.regex, text, found, enough(search))
    while index < found.size and search.kept.size < search.stop:
        target = part_of(text, found.data[index], found.data[index + 1])
        # Empty groups of two neighbouring matches can be one substring.
        if not (search.kept.size > base and same_span(&search.kept.data[search.kept.size - 1], &target)):
            if bind_groups(run, rule.regex, text, found.data + index):
                propose(run, search, target)
        index += match_width(run, rule.regex)
    return 0


cdef int propose_instances(Run* run, Search* search) except -1 nogil:
    """Propose the instances that the specialised edge has under the present parent."""
    cdef const int32_t* bounds = bounds_under(run, search.rule.base, run.parent_index)
    cdef Py_ssize_t index
    for index in range(bounds[0], bounds[1]):
        propose(run, search, instances_of(run, run.program.edges[search.rule.base].pattern).data[index])
    return 0


cdef inline void keep_range(const Rule* rule, Spans* kept, Py_ssize_t base) noexcept nogil:
    """Keep the part of kept[base:] that the rule's range names. It counts from 1, or from -1 at the end."""
    cdef Py_ssize_t start = base + rule.low - 1 if rule.low > 0 else kept.size + rule.low
    cdef Py_ssize_t stop = base + rule.high if rule.high > 0 else kept.size + rule.high + 1
    keep_slice(kept, base, max(start, base), min(stop, kept.size))


cdef inline int apply_rule(Run* run, const Rule* rule, Span source, bint recursive, Spans* kept) except -1 nogil:
    """Append the rule's targets, in document order."""
    cdef Py_ssize_t base = kept.size
    cdef Search search
    cdef Span value
    cdef Counts* counts = &run.slots[rule.slot].counts
    cdef int64_t started = clock_if_timed(run)
    search.rule, search.source, search.recursive, search.kept = rule, source, recursive, kept
    search.stop = base + (rule.high if rule.low > 0 and rule.high > 0 and not run.program.explaining else INT32_MAX)
    if not run.program.keeps_all:
        search.stop = min(search.stop, base + rule.most)
    if unlikely(rule.prefers_exact_labels):
        search.base, search.exact_stop, search.stop, search.inexact_labels = base, search.stop, INT32_MAX, INT32_MAX
    run.variables.data[<int>SOURCE] = source
    if rule.extraction == SUBELEM:
        propose_nodes(run, &search)
    elif rule.extraction == SUBATT:
        if attribute_of(run, rule.attribute, source, &value):
            propose(run, &search, value)
    elif rule.extraction == SUBTEXT:
        propose_matches(run, &search)
    elif rule.extraction == SUBJSON:
        propose_json(run, &search)
    elif rule.extraction == SUBVALUE:
        propose_values(run, &search)
    elif rule.extraction == SUBHTML:
        propose_fragment(run, &search)
    elif rule.extraction == SUBITEM:
        propose_items(run, &search)
    elif rule.extraction == SUBCELL:
        propose_cells(run, &search)
    elif rule.extraction == SPECIALISE:
        propose_instances(run, &search)
    elif rule.extraction in (SUBSQ, SUBSPLIT):
        propose_runs(run, &search)
    else:
        unknown_kind("extraction", rule.extraction)
    counts.minimal += kept.size - base
    keep_range(rule, kept, base)
    counts.in_range += kept.size - base
    counts.nanoseconds += clock_if_timed(run) - started
    return 0
