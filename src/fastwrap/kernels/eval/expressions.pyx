# The value expression, which serves transforms, types and XPath. Each operator pushes its items on `run.items`, where
# they are known by index, since that may move. So may the text, which is known by offset.

cdef inline int32_t argument(const Run* run, const Expression* e, Py_ssize_t number) noexcept nogil:
    return run.program.numbers[e.first_argument + number]


cdef inline int push_number(Run* run, double number) except -1 nogil:
    return append_span(&run.items, span_of_value(number))


cdef int as_string(Run* run, Span item, Span* text) except -1 nogil:
    """The text of any item but a number. It stays where it is."""
    if item.kind == STRING:
        text[0] = item
    elif item.kind == ATTRIBUTE_NODE or item.kind == COMMENT_NODE:
        text[0] = span_of(STRING, item.first, OTHER_TEXT, item.start, item.end)
        if item.kind == ATTRIBUTE_NODE and item.is_for_machines:
            text.origin = MACHINE_TEXT
    else:
        text_of(run, node_span(run, item.first) if item.kind == TOP_NODE else item, text)
        if text.kind != STRING:
            text.kind, text.first, text.origin = STRING, min(item.first, item.last), PAGE_TEXT
    return 0


cdef inline Span derived(Span text, int32_t start, int32_t end) noexcept nogil:
    """Another text that is made from a STRING."""
    return span_of(STRING, text.first, MACHINE_TEXT if is_from_machine(text) else origin_of(text), start, end)


cdef int end_text(Run* run, Span like, int32_t start, Span* made) except -1 nogil:
    """What has been appended since `start`."""
    made[0] = derived(like, start, run.text.utf8.size)
    append_byte(&run.text.utf8, 0)
    return spend(run.budget, 8 + 2 * (made.end - start))


cdef int copy_text(Run* run, Span text, int32_t start, int32_t end) except -1 nogil:
    """Append a part of a text, with what the markup said inside that: raised cents are still that after a change."""
    cdef Ints* seams = &run.text.seams
    cdef int32_t shift = run.text.utf8.size - start
    cdef Py_ssize_t at = 2 * seek(seams.data, 2, seams.size // 2, start, &run.text.seam_hint) if seams.size else 0
    spend(run.budget, 1 + end - start)
    while at < seams.size and seams.data[at] < end:
        if seams.data[at] != text.start or seams.data[at + 1] == CELL:
            append_int(seams, seams.data[at] + shift)
            append_int(seams, seams.data[at + 1])
        at += 2
    reserve_bytes(&run.text.utf8, end - start)
    write_slice(&run.text.utf8, slice_of(run.text.utf8.data + start, run.text.utf8.data + end))
    return 0


cdef int push_text(Run* run, Slice text, int32_t origin) except -1 nogil:
    """One that lies outside the run's text."""
    cdef int32_t start = run.text.utf8.size
    cdef Span made
    append_slice(&run.text.utf8, text)
    end_text(run, span_of(STRING, 0, origin, 0, 0), start, &made)
    return append_span(&run.items, made)


cdef int push_constant(Run* run, const Expression* e) except -1 nogil:
    cdef ConstantState* copy = &run.slots[e.slot].state.constant
    if copy.stop:
        return append_span(&run.items, span_of(STRING, 0, MACHINE_TEXT, copy.start, copy.stop - 1))
    copy.start = run.text.utf8.size
    push_text(run, run.program.strings[e.name], MACHINE_TEXT)
    copy.stop = run.text.utf8.size
    return 0


cdef int push_instances(Run* run, const Expression* e) except -1 nogil:
    """Those of neighbouring parents are neighbours, so each edge maps a range to a range."""
    cdef Py_ssize_t start = run.parent_index, stop = start + 1, index
    cdef int32_t edge = 0
    for index in range(e.first_item, e.first_item + e.item_count):
        edge = run.program.numbers[index]
        if start < stop:
            start, stop = bounds_under(run, edge, start)[0], bounds_under(run, edge, stop - 1)[1]
    for index in range(start, stop):
        append_span(&run.items, instances_of(run, run.program.edges[edge].pattern).data[index])
    return 0


cdef int push_selected(Run* run, const Expression* e, Span context, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t size = run.items.size, index
    cdef const Ints* nodes
    cdef Span value
    if context.kind in (TOP_NODE, ATTRIBUTE_NODE, COMMENT_NODE):  # then the path is absolute
        context = node_span(run, context.first)
    if run.program.steps[e.table_row].attribute < 0:
        nodes = select(run, e.table_row, context, most)
        for index in range(min(nodes.size, most)):
            append_span(&run.items, node_span(run, nodes.data[index]))
        return 0
    list_attribute_holders(run, e.table_row, context, INT32_MAX, &run.items)
    for index in range(size, run.items.size):
        if held_attribute(run, run.items.data[index], &value):
            run.items.data[size] = value
            size += 1
    run.items.size = size
    return 0


cdef int apply_operator(Run* run, const Expression* e, Span context, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t base = run.items.size
    if e.operator == CONSTANT_TEXT:
        return push_constant(run, e)
    if e.operator == CONSTANT_NUMBER:
        return push_number(run, e.number)
    if e.operator == CONTEXT:
        return append_span(&run.items, context)
    if e.operator == PAGE_URL:
        return push_text(run, run.url, OTHER_TEXT) if run.url.start != NULL else 0
    if e.operator == INSTANCES_BELOW:
        return push_instances(run, e)
    if e.operator == SELECTED:
        return push_selected(run, e, context, most)
    if e.operator == FIRST:
        push_items(run, argument(run, e, 0), context, 1)
        run.items.size = min(run.items.size, base + 1)
        return 0
    if e.operator == FALLBACK:
        return push_fallback(run, e, context)
    if e.operator == COMBINE:
        return push_combined(run, e, context)
    if e.operator in (JOIN, UNIQUE):
        return push_gathered(run, e, context)
    if e.operator in (STRIP, LOWER, UPPER, REPLACE, TYPED):
        return transform_each(run, e, context, most)
    if e.operator in (SPLIT, MAP, MEASURE, ABSOLUTE):
        return transform_each(run, e, context, INT32_MAX)
    if e.operator in (TOP, STEP, UNION, WITH_ID):
        return push_nodes(run, e, context)
    return push_xpath_value(run, e, context)


cdef int push_items(Run* run, int32_t index, Span context, Py_ssize_t most) except -1 nogil:
    """It may stop once it has `most`."""
    cdef const Expression* e = &run.program.expressions[index]
    cdef Py_ssize_t base = run.items.size
    cdef Slot* slot = &run.slots[e.slot]
    cdef Span text
    apply_operator(run, e, context, most)
    if unlikely(run.program.explaining) and run.items.size > base and run.items.data[base].kind != VALUE:
        slot.counts.passed += run.items.size - base
        if not slot.spans.size:
            as_string(run, run.items.data[base], &text)
            append_span(&slot.spans, text)
    if unlikely(run.items.size > run.budget.instances):
        exceed("instances", run.budget.instances)
    return spend(run.budget, 2 + run.items.size - base)


cdef int propose_values(Run* run, Search* search) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, index
    cdef Span text
    push_items(run, search.rule.expression, search.source, enough(search))
    for index in range(base, run.items.size):
        if search.kept.size < search.stop:
            as_string(run, run.items.data[index], &text)
            propose(run, search, text)
    run.items.size = base
    return 0
