# Evaluates the expressions that transforms, types and XPath's functions are compiled to.
#
# An expression (Expression, in plan.pxd) is an operator with arguments. It is applied to a context, such as a rule's
# source, and gives a list of items: nodes, texts or numbers, each a Span (spans.pyx). Every `push_` function puts its
# result on the stack `run.items`. That stack and the text buffer `run.text.utf8` move when they grow, so items are held
# by index and texts by offset.

cdef inline int32_t argument(const Run* run, const Expression* expr, Py_ssize_t number) noexcept nogil:
    """Return the index of the expression that is argument `number` of `expr`."""
    return run.program.numbers[expr.first_argument + number]


cdef inline int push_number(Run* run, double number) except -1 nogil:
    return append_span(&run.items, span_of_value(number))


cdef int as_string(Run* run, Span item, Span* text) except -1 nogil:
    """Set `text` to the text of any item but a number, as a STRING. The text is not copied."""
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
    """Return a STRING for the bytes from `start` to `end`, which inherits its node and origin from `text`."""
    return span_of(STRING, text.first, MACHINE_TEXT if is_from_machine(text) else origin_of(text), start, end)


cdef int end_text(Run* run, Span like, int32_t start, Span* made) except -1 nogil:
    """Set `made` to the text that has been appended since `start`, with the node and origin of `like`."""
    made[0] = derived(like, start, run.text.utf8.size)
    append_byte(&run.text.utf8, 0)
    return spend(run.budget, 8 + 2 * (made.end - start))


cdef int copy_text(Run* run, Span text, int32_t start, int32_t end) except -1 nogil:
    """Append a part of a text to the text buffer, together with its seams.

    A seam is a place where the markup matters to a number: raised cents are still cents after a transform.
    """
    cdef Ints* seams = &run.text.seams
    cdef int32_t shift = run.text.utf8.size - start
    cdef Py_ssize_t index = 2 * seek(seams.data, 2, seams.size // 2, start, &run.text.seam_hint) if seams.size else 0
    spend(run.budget, 1 + end - start)
    while index < seams.size and seams.data[index] < end:
        if seams.data[index] != text.start or seams.data[index + 1] == CELL:
            append_int(seams, seams.data[index] + shift)
            append_int(seams, seams.data[index + 1])
        index += 2
    reserve_bytes(&run.text.utf8, end - start)
    write_slice(&run.text.utf8, slice_of(run.text.utf8.data + start, run.text.utf8.data + end))
    return 0


cdef int push_text(Run* run, Slice text, int32_t origin) except -1 nogil:
    """Copy a text from outside the run's text buffer into it, and push the copy."""
    cdef int32_t start = run.text.utf8.size
    cdef Span made
    append_slice(&run.text.utf8, text)
    end_text(run, span_of(STRING, 0, origin, 0, 0), start, &made)
    return append_span(&run.items, made)


cdef int push_constant(Run* run, const Expression* expr) except -1 nogil:
    """Push a constant text, which is copied into the text buffer only once for a page."""
    cdef ConstantState* copy = &run.slots[expr.slot].state.constant
    if copy.stop:
        return append_span(&run.items, span_of(STRING, 0, MACHINE_TEXT, copy.start, copy.stop - 1))
    copy.start = run.text.utf8.size
    push_text(run, run.program.strings[expr.name], MACHINE_TEXT)
    copy.stop = run.text.utf8.size
    return 0


cdef int push_instances(Run* run, const Expression* expr) except -1 nogil:
    """Push the instances below the present parent that the expression's series of edges leads to.

    The instances of neighbouring parents are neighbours, so each edge maps a range to a range.
    """
    cdef Py_ssize_t start = run.parent_index, stop = start + 1, index
    cdef int32_t edge = 0
    for index in range(expr.first_item, expr.first_item + expr.item_count):
        edge = run.program.numbers[index]
        if start < stop:
            start, stop = bounds_under(run, edge, start)[0], bounds_under(run, edge, stop - 1)[1]
    for index in range(start, stop):
        append_span(&run.items, instances_of(run, run.program.edges[edge].pattern).data[index])
    return 0


cdef int push_selected(Run* run, const Expression* expr, Span context, Py_ssize_t most) except -1 nogil:
    """Push the nodes, or the attribute values, that the expression's path selects from the context."""
    cdef Py_ssize_t size = run.items.size, index
    cdef const Ints* nodes
    cdef Span value
    if context.kind in (TOP_NODE, ATTRIBUTE_NODE, COMMENT_NODE):  # then the path is absolute
        context = node_span(run, context.first)
    if run.program.steps[expr.table_row].attribute < 0:
        nodes = select(run, expr.table_row, context, most)
        for index in range(min(nodes.size, most)):
            append_span(&run.items, node_span(run, nodes.data[index]))
        return 0
    list_attribute_holders(run, expr.table_row, context, INT32_MAX, &run.items)
    for index in range(size, run.items.size):
        if held_attribute(run, run.items.data[index], &value):
            run.items.data[size] = value
            size += 1
    run.items.size = size
    return 0


cdef int apply_operator(Run* run, const Expression* expr, Span context, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t base = run.items.size
    if expr.operator == CONSTANT_TEXT:
        return push_constant(run, expr)
    if expr.operator == CONSTANT_NUMBER:
        return push_number(run, expr.number)
    if expr.operator == CONTEXT:
        return append_span(&run.items, context)
    if expr.operator == PAGE_URL:
        return push_text(run, run.url, OTHER_TEXT) if run.url.start != NULL else 0
    if expr.operator == INSTANCES_BELOW:
        return push_instances(run, expr)
    if expr.operator == SELECTED:
        return push_selected(run, expr, context, most)
    if expr.operator == FIRST:
        push_items(run, argument(run, expr, 0), context, 1)
        run.items.size = min(run.items.size, base + 1)
        return 0
    if expr.operator == FALLBACK:
        return push_fallback(run, expr, context)
    if expr.operator == COMBINE:
        return push_combined(run, expr, context)
    if expr.operator == TEXT_WITHOUT:
        return push_text_without(run, expr, context)
    if expr.operator in (JOIN, UNIQUE):
        return push_gathered(run, expr, context)
    if expr.operator in (STRIP, LOWER, UPPER, REPLACE, TYPED):
        return transform_each(run, expr, context, most)
    if expr.operator in (SPLIT, MAP, MEASURE, ABSOLUTE):
        return transform_each(run, expr, context, INT32_MAX)
    if expr.operator in (TOP, STEP, UNION, WITH_ID):
        return push_nodes(run, expr, context)
    return push_xpath_value(run, expr, context)


cdef int push_items(Run* run, int32_t index, Span context, Py_ssize_t most) except -1 nogil:
    """Evaluate expression `index` and push its items. It may stop once it has `most` items."""
    cdef const Expression* expr = &run.program.expressions[index]
    cdef Py_ssize_t base = run.items.size
    cdef Slot* slot = &run.slots[expr.slot]
    cdef Span text
    apply_operator(run, expr, context, most)
    if unlikely(run.program.explaining) and run.items.size > base and run.items.data[base].kind != VALUE:
        slot.counts.passed += run.items.size - base
        if not slot.spans.size:
            as_string(run, run.items.data[base], &text)
            append_span(&slot.spans, text)
    if unlikely(run.items.size > run.budget.instances):
        exceed("instances", run.budget.instances)
    return spend(run.budget, 2 + run.items.size - base)


cdef int propose_values(Run* run, Search* search) except -1 nogil:
    """Propose the text of each item of the rule's expression as a target. This is `subvalue`."""
    cdef Py_ssize_t base = run.items.size, index
    cdef Span text
    push_items(run, search.rule.expression, search.source, enough(search))
    for index in range(base, run.items.size):
        if search.kept.size < search.stop:
            as_string(run, run.items.data[index], &text)
            propose(run, search, text)
    run.items.size = base
    return 0
