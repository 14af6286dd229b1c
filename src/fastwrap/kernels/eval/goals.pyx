# Evaluates the conditions of a rule, by backtracking as Prolog does.
#
# A goal (Goal, in plan.pxd) is one condition, such as `contains`. It is about a subject, and may bind further
# variables, which are Spans in `run.variables`. A goal holds if it has a binding for which its `inner` goals hold.
# Every function here that returns an int returns whether its goal holds.

cdef int try_matches(Run* run, const Goal* goal, Span text) except -1 nogil:
    """Bind the goal's variables to each match of its regex in turn, until the inner goals hold."""
    cdef Ints* found = &run.slots[goal.slot].more
    cdef Py_ssize_t match_index = 0
    cdef bint any_will_do = goal.inner < 0 and not run.program.regexes[goal.regex].variable_count
    find_matches(run, goal.regex, text, found, 1 if any_will_do else INT32_MAX)
    if goal.prefers_exact_label and not is_any_label_exact(run, text, found):
        run.inexact_labels += 1
    while match_index < found.size:
        if bind_landmark(run, goal, text, match_index) and solve(run, goal.inner):
            return True
        match_index += match_width(run, goal.regex)
    return False


cdef inline int try_span(Run* run, const Goal* goal, Span span) except -1 nogil:
    """Bind the goal's variable to a span, and return whether the inner goals hold."""
    run.variables.data[goal.found] = span
    return solve(run, goal.inner)


cdef int contains_holds(Run* run, const Goal* goal, Span subject) except -1 nogil:
    cdef const Ints* nodes
    cdef Span text
    cdef Py_ssize_t index
    if goal.regex >= 0:
        text_of(run, subject, &text)
        return try_matches(run, goal, text)
    if is_self_path(run, goal.path):
        return self_passes(run, goal.path, subject) and try_span(run, goal, subject)
    # Only XPath can reach nodes that are not inside, and then `other` is set.
    nodes = select(run, goal.path, subject, ANY_ONE if goal.inner < 0 and goal.other < 0 else INT32_MAX)
    for index in range(nodes.size):
        if subject.first <= nodes.data[index] <= subject.last and (
                try_span(run, goal, node_span(run, nodes.data[index]))):
            return True
    return False


cdef int child_holds(Run* run, const Goal* goal, Span subject) except -1 nogil:
    """Return whether the subject has a first or a last child, as the goal asks, for which the inner goals hold."""
    cdef Ints* children = &run.slots[goal.slot].ints
    cdef int32_t child = subject.first + (subject.kind == NODE)
    if subject.kind == RUN and goal.kind == LAST_CHILD:
        child = subject.end
    elif not is_nodes(subject.kind) or goal.kind == LAST_CHILD:
        children.size = 0
        append_children(run, subject, children)
        if not children.size:
            return False
        child = children.data[0 if goal.kind == FIRST_CHILD else children.size - 1]
    return child <= subject.last and try_span(run, goal, node_span(run, child))


cdef inline Spans referenced(Run* run, const Goal* goal) noexcept nogil:
    """Return a view of the instances of the goal's pattern: all, or with an `edge`, those under the present parent."""
    cdef Spans view = instances_of(run, goal.pattern)[0]
    cdef const int32_t* bounds
    if goal.edge >= 0:
        bounds = bounds_under(run, goal.edge, run.parent_index)
        view.data, view.size = view.data + bounds[0], bounds[1] - bounds[0]
    return view


cdef int is_instance(Run* run, const Goal* goal, Span span) except -1 nogil:
    """Return whether a span is an instance of the goal's pattern. The slot keeps those instances in sorted order."""
    cdef Slot* slot = &run.slots[goal.slot]
    cdef Spans instances = referenced(run, goal)
    cdef Spans* ordered = &slot.spans
    cdef Py_ssize_t index
    if not instances.size or is_nodes(span.kind) != is_nodes(instances.data[0].kind):
        return False
    if not ordered.size or goal.edge >= 0 and slot.state.goal.parent_serial != run.parent_serial:
        slot.state.goal.parent_serial, ordered.size = run.parent_serial, 0
        for index in range(instances.size):
            append_span(ordered, instances.data[index])
        sort_once_each(ordered, 0, &run.spare)
    index = seek(&ordered.data[0].first if is_nodes(span.kind) else &ordered.data[0].start,
                 sizeof(Span) // sizeof(int32_t), ordered.size,
                 span.first if is_nodes(span.kind) else span.start, &slot.state.goal.target_hint)
    while index < ordered.size and order_key(&ordered.data[index]) < order_key(&span):
        spend(run.budget, 1)
        index += 1
    return index < ordered.size and same_span(&ordered.data[index], &span)


cdef int try_instances(Run* run, const Goal* goal) except -1 nogil:
    """Bind the goal's variable to each instance of its pattern in turn, until the inner goals hold."""
    cdef Spans instances = referenced(run, goal)
    cdef Py_ssize_t index
    for index in range(instances.size):
        if try_span(run, goal, instances.data[index]):
            return True
    return False


cdef int holds(Run* run, const Goal* goal) except -1 nogil:
    cdef Span subject = run.variables.data[goal.subject], value
    spend(run.budget, 2)
    if goal.kind == BEFORE or goal.kind == AFTER:
        return context_holds(run, goal)
    if goal.kind == CONTAINS:
        return contains_holds(run, goal, subject)
    if goal.kind == NOT:
        return not solve(run, goal.inner)
    if goal.kind == FIRST_CHILD or goal.kind == LAST_CHILD:
        return child_holds(run, goal, subject)
    if goal.kind == CAPTURE:
        return attribute_of(run, goal.attribute, subject, &value) and try_matches(run, goal, value)
    if goal.kind == CONCEPT:
        return concept_holds(run, goal, subject)
    if goal.kind == COMPARE:
        return comparison_holds(run, goal, subject)
    if goal.kind == IS_INSTANCE:
        return is_instance(run, goal, subject)
    if goal.kind == EACH_INSTANCE:
        return try_instances(run, goal)
    if goal.kind == SAME:
        return same_span(&subject, &run.variables.data[goal.other])
    return unknown_kind("goal", goal.kind)


cdef int solve(Run* run, int32_t goal) except -1 nogil:
    """Return whether all goals of a list hold. They share no unbound variable, so none is tried twice."""
    while goal >= 0:
        if not holds(run, &run.program.goals[goal]):
            return False
        goal = run.program.goals[goal].next
    return True
