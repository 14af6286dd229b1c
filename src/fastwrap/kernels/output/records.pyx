# Writes what a wrapper has matched on a page as one nested record on the tape (tape.pxd).
#
# A pattern is a named thing that the wrapper extracts, and an instance is one match of it under a parent instance. A
# `Field` (eval/plan.pxd) says which instances fill one key of the record. An edge leads from a parent pattern to a
# pattern, and a field's routes are the edges from its object's pattern to its own, perhaps through auxiliary patterns
# that have no key. `Run` (eval/run.pyx) holds the instances.

cdef struct Task:  # something still to be written; records nest as deeply as pages, too deep for recursion
    int32_t field
    int32_t pattern  # of the object that has the field, or WHOLE_OBJECT
    int32_t instance
    int32_t depth

cdef enum:
    WHOLE_OBJECT = -1  # the task is to write one of the field's own instances as an object
    TASK_WIDTH = 4  # the integers in a Task


cdef struct Recorder:
    Tape tape
    Ints pending  # a Task for each thing that is still to be written, the next one last
    Spans found  # the result of `follow_routes`
    Names keys  # of the map that is being written
    Spans groups  # for each of those keys, its text, and the numbers of the `first` and the `last` pair that have it
    Ints next_pair  # for each pair of that map, the next one with the same key, or -1


cdef inline int add_task(Recorder* out, Task task) except -1 nogil:
    reserve_ints(&out.pending, out.pending.size + TASK_WIDTH)
    memcpy(out.pending.data + out.pending.size, &task, sizeof(Task))
    out.pending.size += TASK_WIDTH
    return 0


cdef inline Task next_task(Recorder* out) noexcept nogil:
    cdef Task task
    out.pending.size -= TASK_WIDTH
    memcpy(&task, out.pending.data + out.pending.size, sizeof(Task))
    return task


cdef int follow_routes(Run* run, Recorder* out, const Field* field, int32_t pattern, int32_t instance) except -1 nogil:
    """List in `out.found` the field's instances under one parent instance, reaching through auxiliary patterns."""
    cdef Py_ssize_t base = out.pending.size
    cdef const Edge* edge
    cdef const int32_t* bounds
    cdef int32_t route, number, child, rank
    cdef Task task
    out.found.size = 0
    add_task(out, Task(-1, pattern, instance, 0))
    while out.pending.size > base:
        task = next_task(out)
        # In these tasks, `field` is the edge that reached the field's pattern, or -1, and `depth` is the rule's rank.
        if task.field >= 0:
            append_span(&out.found, span_of(ROUTED_INSTANCE, task.instance, task.field, 0, task.depth))
            continue
        for route in range(field.first_route + field.route_count - 1, field.first_route - 1, -1):
            number = run.program.numbers[route]
            edge = &run.program.edges[number]
            if edge.parent == task.pattern:
                bounds = bounds_under(run, number, task.instance)
                rank = run.slots[edge.slot].more.data[task.instance] if edge.fallbacks else 0
                for child in range(bounds[1] - 1, bounds[0] - 1, -1):
                    add_task(out, Task(number if edge.pattern == field.pattern else -1, edge.pattern, child, rank))
        spend(run.budget, field.route_count)
    return 0


cdef void keep_best_fallbacks(Spans* found) noexcept nogil:
    """Keep only the instances from the edge with the earliest fallback rule, which has the lowest rank.

    Of those, drop any whose rule comes later than the rule of an instance from another edge.
    """
    cdef int32_t best_edge = -1, best = INT32_MAX, rival = INT32_MAX
    cdef Py_ssize_t size = 0, index
    for index in range(found.size):
        if best_edge < 0 or found.data[index].rank < best:
            best_edge, best = found.data[index].edge, found.data[index].rank
    for index in range(found.size):
        if found.data[index].edge != best_edge:
            rival = min(rival, found.data[index].rank)
    for index in range(found.size):
        if found.data[index].edge == best_edge and found.data[index].rank <= rival:
            found.data[size] = found.data[index]
            size += 1
    found.size = size


cdef int put_in_document_order(Run* run, const Field* field, Spans* found) except -1 nogil:
    cdef const Span* span
    cdef Py_ssize_t index
    for index in range(found.size):
        span = &instances_of(run, field.pattern).data[found.data[index].instance]
        found.data[index].end = 0
        found.data[index].start = (span.first if is_nodes(span.kind) else span.start if span.kind == TEXT
                                   else run.text.start.data[min(span.first, run.nodes.count - 1)])
    return sort_spans(found.data, found.size, &run.spare)


cdef inline int gather_instances(
    Run* run, Recorder* out, const Field* field, int32_t pattern, int32_t instance
) except -1 nogil:
    """Push a field's instances onto `run.stack`. Instances that came by several routes are put in document order."""
    cdef int32_t index
    cdef const int32_t* bounds
    if field.route_count == 1:
        bounds = bounds_under(run, run.program.numbers[field.first_route], instance)
        for index in range(bounds[0], bounds[1]):
            append_int(&run.stack, index)
        return 0
    follow_routes(run, out, field, pattern, instance)
    if field.has_rivals:
        keep_best_fallbacks(&out.found)
    if field.needs_sorting:
        put_in_document_order(run, field, &out.found)
    for index in range(out.found.size):
        append_int(&run.stack, out.found.data[index].instance)
    return 0


cdef inline int add_text_cell(Run* run, Tape* tape, int32_t key, Span text) except -1 nogil:
    add_cell(&tape.record, TEXT_CELL, key, text.start, text.end - text.start)
    return spend(run.budget, 16 + 2 * (text.end - text.start))


cdef inline int add_value(Run* run, Tape* tape, int32_t key, int32_t instance) except -1 nogil:
    """Write an instance's text, or its typed value if its pattern has a type."""
    cdef int32_t pattern = run.program.fields[key].pattern, reader = run.program.patterns[pattern].reader
    cdef Span text
    text_of(run, instances_of(run, pattern).data[instance], &text)
    if reader >= 0:
        reader = reader if reader_of(text) < 0 else reader_of(text)
        return add_typed_cell(run, tape, key, &run.program.readers[reader], text)
    return add_text_cell(run, tape, key, text)


cdef inline int open_object(Run* run, Recorder* out, Task task) except -1 nogil:
    """Write the cell of an object, and add a task for each of its fields."""
    cdef const Field* field = &run.program.fields[task.field]
    cdef int32_t index
    if task.depth > run.budget.depth:
        exceed("depth", run.budget.depth)
    add_cell(&out.tape.record, OBJECT_CELL, task.field, 0, field.member_count)
    for index in range(field.first_member + field.member_count - 1, field.first_member - 1, -1):
        add_task(out, Task(index, field.pattern, task.instance, task.depth))
    return spend(run.budget, 40 + 10 * field.member_count)


cdef inline int add_instances(Run* run, Recorder* out, const Field* field, Task task) except -1 nogil:
    cdef Py_ssize_t base = run.stack.size
    gather_instances(run, out, field, task.pattern, task.instance)
    return add_gathered(run, out, field, task, base)


cdef inline int add_gathered(Run* run, Recorder* out, const Field* field, Task task, Py_ssize_t base) except -1 nogil:
    """Take a field's instances off `run.stack`, down to `base`, and write them as a list.

    For a field with one value, write only the first instance or a null.
    """
    cdef Py_ssize_t count = run.stack.size - base, index
    if not field.one:
        add_cell(&out.tape.record, LIST_CELL, task.field, 0, count)
    elif count > 1:
        remark(&out.tape, task.field, EXTRAS, count - 1)
        count = 1
    elif not count:
        add_cell(&out.tape.record, NULL_CELL, task.field, 0, 0)
    if field.member_count:
        for index in range(base + count - 1, base - 1, -1):
            add_task(out, Task(task.field, WHOLE_OBJECT, run.stack.data[index], task.depth + 1))
    else:
        for index in range(base, base + count):
            add_value(run, &out.tape, task.field, run.stack.data[index])
    run.stack.size = base
    return 0


cdef int link_pairs(Run* run, Recorder* out, const Field* field, Py_ssize_t base) except -1 nogil:
    """Group the pairs on `run.stack`, from `base` on, by their keys. A pair with no key is left out."""
    cdef const Field* key = &run.program.fields[field.first_member]
    cdef Py_ssize_t stop = run.stack.size, index
    cdef int32_t number
    cdef Span name
    clear_names(&out.keys)
    out.groups.size = 0
    fill_ints(&out.next_pair, stop - base, -1)
    for index in range(stop - base):
        name.start = name.end = 0
        gather_instances(run, out, key, field.pattern, run.stack.data[base + index])
        if run.stack.size > stop:
            text_of(run, instances_of(run, key.pattern).data[run.stack.data[stop]], &name)
        run.stack.size = stop
        if name.start == name.end:
            continue
        number = intern_name(&out.keys, text_slice(run, name))
        if number == out.groups.size:
            append_span(&out.groups, span_of(STRING, index, index, name.start, name.end))
        else:
            out.next_pair.data[out.groups.data[number].last] = index
            out.groups.data[number].last = index
    return 0


cdef int add_pairs(Run* run, Recorder* out, const Field* field, Task task) except -1 nogil:
    """Write a field's instances as a map.

    If its values are lists, the pairs with one key share a list. Otherwise the first of those pairs counts.
    """
    cdef const Field* value = &run.program.fields[field.first_member + 1]
    cdef Py_ssize_t base = run.stack.size, stop, number
    cdef int32_t pair
    gather_instances(run, out, field, task.pattern, task.instance)
    stop = run.stack.size
    link_pairs(run, out, field, base)
    add_cell(&out.tape.record, MAP_CELL, task.field, 0, 2 * out.groups.size)
    for number in range(out.groups.size):
        add_text_cell(run, &out.tape, field.first_member, out.groups.data[number])
        pair = out.groups.data[number].first
        while pair >= 0:
            if value.one and pair != out.groups.data[number].first:
                remark(&out.tape, task.field, EXTRAS, 1)
            else:
                gather_instances(run, out, value, field.pattern, run.stack.data[base + pair])
            pair = out.next_pair.data[pair]
        add_gathered(run, out, value, Task(field.first_member + 1, field.pattern, -1, task.depth), stop)
    run.stack.size = base
    return 0


cdef inline int add_field(Run* run, Recorder* out, Task task) except -1 nogil:
    cdef const Field* field = &run.program.fields[task.field]
    cdef Span value
    if field.kind == INSTANCES:
        return add_pairs(run, out, field, task) if field.is_map else add_instances(run, out, field, task)
    if field.kind == OWN_VALUE:
        return add_value(run, &out.tape, task.field, task.instance)
    if field.kind != OWN_ATTRIBUTE:
        return unknown_kind("field", field.kind)
    if attribute_of(run, field.attribute, instances_of(run, task.pattern).data[task.instance], &value):
        return add_text_cell(run, &out.tape, task.field, value)
    add_cell(&out.tape.record, NULL_CELL, task.field, 0, 0)
    return 0


cdef int make_record(Run* run, Recorder* out) except -1 nogil:
    cdef Task task
    cdef Py_ssize_t index
    begin_tape(&out.tape, &run.text.utf8)
    for index in range(run.unreadable.size):
        remark(&out.tape, run.unreadable.data[index], MISTYPED, 1)
    out.pending.size = 0
    open_object(run, out, Task(0, WHOLE_OBJECT, 0, 0))
    while out.pending.size:
        task = next_task(out)
        if task.pattern == WHOLE_OBJECT:
            open_object(run, out, task)
        else:
            add_field(run, out, task)
    return 0


cdef void free_recorder(Recorder* recorder) noexcept nogil:
    free_tape(&recorder.tape)
    free(recorder.found.data)
    free_names(&recorder.keys)
    free(recorder.groups.data)
    free(recorder.next_pair.data)
    free(recorder.pending.data)
