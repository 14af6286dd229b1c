# A page's rows as a flat tape of cells, in the order they are written. All that can fail happens while the tape is
# made, so a writer never leaves half a page behind.

cdef enum CellKind:
    NULL_CELL, TEXT_CELL, LIST_CELL, OBJECT_CELL, INTEGER_CELL, NUMBER_CELL, DATE_CELL


cdef struct Cell:
    int32_t kind
    int32_t key  # of the field; it counts only inside an object
    int32_t start  # in the text buffer
    int32_t size  # bytes of text, or how many members follow; a typed value takes up this and `start`


cdef enum:  # the counters of one field
    SEEN, FILLED, EXTRAS, MISTYPED, TALLY_WIDTH


cdef struct Task:  # results nest as deeply as pages do, which is too deep for the C stack
    int32_t field
    int32_t pattern  # of the object that has the field, or WHOLE_OBJECT
    int32_t instance
    int32_t depth

cdef enum:
    WHOLE_OBJECT = -1  # the task is one of the field's own instances
    TASK_WIDTH = 4


cdef struct Tape:
    Cell* cells
    Py_ssize_t size
    Py_ssize_t capacity
    Py_ssize_t row_count
    Ints pending  # a Task for each thing that is still to be written, the next one last
    Ints tally
    Ints ancestors  # of the row in hand: a pattern and an instance for each level
    Spans found


cdef inline int add_cell(Tape* tape, int32_t kind, int32_t key, int32_t start, int32_t size) except -1 nogil:
    cdef Cell* cell
    if unlikely(tape.size == tape.capacity):
        tape.cells = <Cell*>grown(tape.cells, &tape.capacity, tape.size + 1, sizeof(Cell))
    cell = &tape.cells[tape.size]
    cell.kind, cell.key, cell.start, cell.size = kind, key, start, size
    tape.size += 1
    return 0


cdef inline int add_task(Tape* tape, Task task) except -1 nogil:
    reserve_ints(&tape.pending, tape.pending.size + TASK_WIDTH)
    memcpy(tape.pending.data + tape.pending.size, &task, sizeof(Task))
    tape.pending.size += TASK_WIDTH
    return 0


cdef inline Task next_task(Tape* tape) noexcept nogil:
    cdef Task task
    tape.pending.size -= TASK_WIDTH
    memcpy(&task, tape.pending.data + tape.pending.size, sizeof(Task))
    return task


cdef int follow_routes(Run* run, Tape* tape, const Field* field, int32_t pattern, int32_t instance) except -1 nogil:
    """List in `found` the instances of the field's pattern, reaching through auxiliary patterns.

    Each has its number in `first`, and in `last` the edge that gave it. For fallbacks, `end` is its rule's rank.
    """
    cdef Py_ssize_t base = tape.pending.size
    cdef const Edge* edge
    cdef const int32_t* bounds
    cdef int32_t route, number, child, rank
    cdef Task task
    tape.found.size = 0
    add_task(tape, Task(-1, pattern, instance, 0))
    while tape.pending.size > base:
        task = next_task(tape)
        if task.field >= 0:  # no field, but the edge that led here, and the depth is a rank
            append_span(&tape.found, span_of(TEXT, task.instance, task.field, 0, task.depth))
            continue
        for route in range(field.first_route + field.route_count - 1, field.first_route - 1, -1):
            number = run.program.numbers[route]
            edge = &run.program.edges[number]
            if edge.parent == task.pattern:
                bounds = bounds_under(run, number, task.instance)
                rank = run.slots[edge.slot].more.data[task.instance] if edge.fallbacks else 0
                for child in range(bounds[1] - 1, bounds[0] - 1, -1):
                    add_task(tape, Task(number if edge.pattern == field.pattern else -1, edge.pattern, child, rank))
        spend(run.allowance, field.route_count)
    return 0


cdef void keep_best_fallbacks(Spans* found) noexcept nogil:
    """An instance gives way to any of an earlier rule under another parent pattern."""
    cdef int32_t best_edge = -1, best = INT32_MAX, rival = INT32_MAX
    cdef Py_ssize_t size = 0, at
    for at in range(found.size):
        if best_edge < 0 or found.data[at].end < best:
            best_edge, best = found.data[at].last, found.data[at].end
    for at in range(found.size):
        if found.data[at].last != best_edge:
            rival = min(rival, found.data[at].end)
    for at in range(found.size):
        if found.data[at].last == best_edge and found.data[at].end <= rival:
            found.data[size] = found.data[at]
            size += 1
    found.size = size


cdef int put_in_document_order(Run* run, const Field* field, Spans* found) except -1 nogil:
    cdef const Span* span
    cdef Py_ssize_t at
    for at in range(found.size):
        span = &instances_of(run, field.pattern).data[found.data[at].first]
        found.data[at].end = 0
        found.data[at].start = (span.first if span.kind <= RUN else span.start if span.kind == TEXT
                                else run.text.start.data[min(span.first, run.nodes.count - 1)])
    return sort_spans(found.data, found.size, &run.spare)


cdef inline int gather(Run* run, Tape* tape, const Field* field, int32_t pattern, int32_t instance) except -1 nogil:
    """Push a field's instances. Those that came by several routes are put in document order."""
    cdef int32_t at
    cdef const int32_t* bounds
    if field.route_count == 1:
        bounds = bounds_under(run, run.program.numbers[field.first_route], instance)
        for at in range(bounds[0], bounds[1]):
            append_int(&run.stack, at)
        return 0
    follow_routes(run, tape, field, pattern, instance)
    if field.has_rivals:
        keep_best_fallbacks(&tape.found)
    if field.needs_sorting:
        put_in_document_order(run, field, &tape.found)
    for at in range(tape.found.size):
        append_int(&run.stack, tape.found.data[at].first)
    return 0


cdef inline int add_text_cell(Run* run, Tape* tape, int32_t key, Span text) except -1 nogil:
    """Returns whether the value counts as filled, as do the functions below."""
    spend(run.allowance, 16 + 2 * (text.end - text.start))
    add_cell(tape, TEXT_CELL, key, text.start, text.end - text.start)
    return text.start != text.end


cdef inline int add_value(Run* run, Tape* tape, const Field* field, int32_t instance) except -1 nogil:
    cdef Span text
    text_of(run, instances_of(run, field.pattern).data[instance], &text)
    if run.program.patterns[field.pattern].type != TEXT_VALUE:
        return add_typed_cell(run, tape, field, text)
    return add_text_cell(run, tape, field.key, text)


cdef inline int open_object(Run* run, Tape* tape, Task task) except -1 nogil:
    cdef const Field* field = &run.program.fields[task.field]
    cdef const Pattern* pattern = &run.program.patterns[field.pattern]
    cdef int32_t at
    if task.depth > run.allowance.depth:
        exceed("depth", run.allowance.depth)
    spend(run.allowance, 40 + 10 * pattern.field_count)
    for at in range(pattern.first_field + pattern.field_count - 1, pattern.first_field - 1, -1):
        add_task(tape, Task(at, field.pattern, task.instance, task.depth))
    return add_cell(tape, OBJECT_CELL, field.key, 0, pattern.field_count)


cdef inline int add_instances(Run* run, Tape* tape, const Field* field, Task task) except -1 nogil:
    cdef Py_ssize_t base = run.stack.size, count, at
    cdef bint filled = False
    gather(run, tape, field, task.pattern, task.instance)
    count = run.stack.size - base
    if not field.one:
        add_cell(tape, LIST_CELL, field.key, 0, count)
    elif count:
        tape.tally.data[TALLY_WIDTH * task.field + EXTRAS] += count - 1
        count = 1
    else:
        add_cell(tape, NULL_CELL, field.key, 0, 0)
    if run.program.patterns[field.pattern].field_count:
        filled = count > 0
        for at in range(base + count - 1, base - 1, -1):
            add_task(tape, Task(task.field, WHOLE_OBJECT, run.stack.data[at], task.depth + 1))
    else:
        for at in range(base, base + count):
            filled |= add_value(run, tape, field, run.stack.data[at])
    run.stack.size = base
    return filled


cdef inline int add_field(Run* run, Tape* tape, Task task) except -1 nogil:
    cdef const Field* field = &run.program.fields[task.field]
    cdef bint filled = False
    cdef Span value
    if field.kind == INSTANCES:
        filled = add_instances(run, tape, field, task)
    elif field.kind == OWN_VALUE:
        filled = add_value(run, tape, field, task.instance)
    elif attribute_of(run, field.attribute, instances_of(run, task.pattern).data[task.instance], &value):
        filled = add_text_cell(run, tape, field.key, value)
    else:
        add_cell(tape, NULL_CELL, field.key, 0, 0)
    tape.tally.data[TALLY_WIDTH * task.field + SEEN] += 1
    tape.tally.data[TALLY_WIDTH * task.field + FILLED] += filled
    return 0


cdef int add_column(Run* run, Tape* tape, Task task) except -1 nogil:
    """One field of a row, with all that is nested in it."""
    while True:
        if task.pattern == WHOLE_OBJECT:
            open_object(run, tape, task)
        else:
            add_field(run, tape, task)
        if not tape.pending.size:
            return 0
        task = next_task(tape)


cdef int add_rows(Run* run, Tape* tape, Py_ssize_t level, int32_t pattern, int32_t instance) except -1 nogil:
    """Descend through the program's levels to the pattern that has a row for each instance."""
    cdef const Program* program = run.program
    cdef const Field* field
    cdef const int32_t* ancestor
    cdef Py_ssize_t base = run.stack.size, at
    tape.ancestors.data[2 * level], tape.ancestors.data[2 * level + 1] = pattern, instance
    if level == program.level_count:
        tape.row_count += 1
        add_cell(tape, OBJECT_CELL, 0, 0, program.column_count)
        for at in range(program.first_column, program.first_column + program.column_count):
            ancestor = tape.ancestors.data + 2 * program.fields[at].level
            add_column(run, tape, Task(at, ancestor[0], ancestor[1], 0))
        return 0
    field = &program.fields[program.first_level + level]
    gather(run, tape, field, pattern, instance)
    tape.tally.data[TALLY_WIDTH * (program.first_level + level) + SEEN] += 1
    if run.stack.size > base:
        tape.tally.data[TALLY_WIDTH * (program.first_level + level) + FILLED] += 1
        if field.one:
            tape.tally.data[TALLY_WIDTH * (program.first_level + level) + EXTRAS] += run.stack.size - base - 1
            run.stack.size = base + 1
    for at in range(base, run.stack.size):
        add_rows(run, tape, level + 1, field.pattern, run.stack.data[at])
    run.stack.size = base
    return 0


cdef int make_tape(Run* run, Tape* tape) except -1 nogil:
    tape.size = tape.row_count = tape.pending.size = 0
    fill_ints(&tape.tally, TALLY_WIDTH * run.program.field_count, 0)
    reserve_ints(&tape.ancestors, 2 * run.program.level_count + 2)
    return add_rows(run, tape, 0, 0, 0)


cdef inline Slice cell_text(const Run* run, const Cell* cell) noexcept nogil:
    return slice_of(run.text.utf8.data + cell.start, run.text.utf8.data + cell.start + cell.size)


cdef void free_tape(Tape* tape) noexcept nogil:
    free(tape.cells)
    free(tape.tally.data)
    free(tape.ancestors.data)
    free(tape.found.data)
    free(tape.pending.data)
