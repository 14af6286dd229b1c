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


cdef struct Tape:
    Cell* cells
    Py_ssize_t size
    Py_ssize_t capacity
    Py_ssize_t row_count
    Py_ssize_t depth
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


cdef int follow_routes(
    Run* run, const Field* field, int32_t pattern, int32_t instance, Py_ssize_t depth
) except -1 nogil:
    """Push the instances of the field's pattern, reaching through auxiliary patterns."""
    cdef const Edge* edge
    cdef const int32_t* bounds
    cdef int32_t route, child
    if depth > run.allowance.depth:
        exceed("depth", run.allowance.depth)
    for route in range(field.first_route, field.first_route + field.route_count):
        edge = &run.program.edges[run.program.numbers[route]]
        if edge.parent == pattern and (depth == 0 or pattern != field.pattern):
            bounds = bounds_under(run, run.program.numbers[route], instance)
            for child in range(bounds[0], bounds[1]):
                if edge.pattern == field.pattern:
                    append_int(&run.stack, child)
                else:
                    follow_routes(run, field, edge.pattern, child, depth + 1)
    return 0


cdef inline int gather(Run* run, Tape* tape, const Field* field, int32_t pattern, int32_t instance) except -1 nogil:
    """Push a field's instances. Those that came by several routes are put in document order."""
    cdef Py_ssize_t base = run.stack.size, at
    cdef const Span* span
    cdef int32_t position
    cdef const int32_t* bounds
    if field.route_count == 1:
        bounds = bounds_under(run, run.program.numbers[field.first_route], instance)
        for position in range(bounds[0], bounds[1]):
            append_int(&run.stack, position)
        return 0
    follow_routes(run, field, pattern, instance, 0)
    if field.needs_sorting:
        tape.found.size = 0
        for at in range(base, run.stack.size):
            span = &instances_of(run, field.pattern).data[run.stack.data[at]]
            position = (span.first if span.kind <= RUN else span.start if span.kind == TEXT
                        else run.text.start.data[min(span.first, run.nodes.count - 1)])
            append_span(&tape.found, span_of(TEXT, run.stack.data[at], 0, position, 0))
        sort_spans(tape.found.data, tape.found.size, &run.spare)
        for at in range(tape.found.size):
            run.stack.data[base + at] = tape.found.data[at].first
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


cdef inline int add_instance(Run* run, Tape* tape, const Field* field, int32_t instance) except -1 nogil:
    cdef const Pattern* pattern = &run.program.patterns[field.pattern]
    cdef int32_t at
    if not pattern.field_count:
        return add_value(run, tape, field, instance)
    tape.depth += 1
    if tape.depth > run.allowance.depth:
        exceed("depth", run.allowance.depth)
    spend(run.allowance, 40 + 10 * pattern.field_count)
    add_cell(tape, OBJECT_CELL, field.key, 0, pattern.field_count)
    for at in range(pattern.first_field, pattern.first_field + pattern.field_count):
        add_field(run, tape, at, field.pattern, instance)
    tape.depth -= 1
    return True


cdef int add_instances(Run* run, Tape* tape, const Field* field, int32_t pattern, int32_t instance) except -1 nogil:
    cdef Py_ssize_t base = run.stack.size, count, at
    cdef bint filled = False
    gather(run, tape, field, pattern, instance)
    count = run.stack.size - base
    if not field.one:
        add_cell(tape, LIST_CELL, field.key, 0, count)
    elif count:
        tape.tally.data[TALLY_WIDTH * (field - run.program.fields) + EXTRAS] += count - 1
        count = 1
    else:
        add_cell(tape, NULL_CELL, field.key, 0, 0)
    for at in range(base, base + count):
        filled |= add_instance(run, tape, field, run.stack.data[at])
    run.stack.size = base
    return filled


cdef int add_field(Run* run, Tape* tape, int32_t index, int32_t pattern, int32_t instance) except -1 nogil:
    cdef const Field* field = &run.program.fields[index]
    cdef bint filled = False
    cdef Span value
    if field.kind == INSTANCES:
        filled = add_instances(run, tape, field, pattern, instance)
    elif field.kind == OWN_VALUE:
        filled = add_value(run, tape, field, instance)
    elif attribute_of(run, field.attribute, instances_of(run, pattern).data[instance], &value):
        filled = add_text_cell(run, tape, field.key, value)
    else:
        add_cell(tape, NULL_CELL, field.key, 0, 0)
    tape.tally.data[TALLY_WIDTH * index + SEEN] += 1
    tape.tally.data[TALLY_WIDTH * index + FILLED] += filled
    return 0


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
            add_field(run, tape, at, ancestor[0], ancestor[1])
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
    tape.size = tape.row_count = tape.depth = 0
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
