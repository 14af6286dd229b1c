# Evaluates the transforms of `subvalue`, such as strip, replace, split, map and join.
#
# Each `push_` function puts its result on `run.items`, the stack that expressions.pyx explains. A new text is appended
# to the run's text buffer. Texts keep their `origin` (spans.pyx) and their seams, the places where the markup matters
# to a number, so that a type can still read them properly.

cdef inline bint has_character(Slice characters, uint32_t code) noexcept nogil:
    while characters.start < characters.end:
        if read_code_point(&characters.start) == code:
            return True
    return False


cdef inline bint is_stripped(const Run* run, const Expression* expr, uint32_t code) noexcept nogil:
    if expr.operator == STRIP and expr.name >= 0:
        return has_character(run.program.strings[expr.name], code)
    return is_unicode_space(code)


cdef int push_stripped(Run* run, const Expression* expr, Span text) except -1 nogil:
    """Push a text without the whitespace, or the given characters, at its ends. A split drops an empty part."""
    cdef Slice rest = text_slice(run, text)
    cdef const uint8_t* buffer = run.text.utf8.data
    while rest.start < rest.end and is_stripped(run, expr, code_at(rest.start, rest.end)):
        read_code_point(&rest.start)
    while rest.start < rest.end and is_stripped(run, expr, code_before(rest.start, rest.end)):
        rest.end = step_back(rest.end)
    if expr.operator == STRIP or rest.start != rest.end:
        append_span(&run.items, derived(text, rest.start - buffer, rest.end - buffer))
    return spend(run.budget, text.end - text.start)


cdef int recase_by_python(Bytes* text, int32_t start, bint to_upper) except -1 with gil:
    written = slice_to_str(slice_of(text.data + start, text.data + text.size))
    text.size = start
    return append_str(text, written.upper() if to_upper else written.lower())


cdef int push_recased(Run* run, Span text, bint to_upper) except -1 nogil:
    cdef Bytes* out = &run.text.utf8
    cdef int32_t start = out.size, index
    cdef Py_ssize_t seam_count = run.text.seams.size
    copy_text(run, text, text.start, text.end)
    if find_wide_byte(out.data + start, out.data + out.size) != out.data + out.size:
        recase_by_python(out, start, to_upper)
        if out.size - start != text.end - text.start:
            run.text.seams.size = seam_count
    else:
        for index in range(start, out.size):
            if is_letter(out.data[index]):
                out.data[index] = out.data[index] & ~32 if to_upper else out.data[index] | 32  # ASCII's case bit
    end_text(run, text, start, &text)
    return append_span(&run.items, text)


cdef inline bint has_point(Slice text) noexcept nogil:
    return has_character(text, c'.') or has_character(text, c',')


cdef int push_replaced(Run* run, const Expression* expr, Span text) except -1 nogil:
    """Push a text with each match of the expression's regex replaced."""
    cdef Ints* found = &run.slots[expr.slot].ints
    cdef int32_t start, copied = text.start, piece
    cdef const int32_t* offsets
    cdef Py_ssize_t index = 0, number
    find_matches(run, expr.table_row, text, found, INT32_MAX)
    if not found.size:
        return append_span(&run.items, text)
    start = run.text.utf8.size
    while index < found.size:
        offsets = found.data + index
        copy_text(run, text, copied, offsets[0])
        for number in range(expr.first_item, expr.first_item + expr.item_count):
            piece = run.program.numbers[number]
            if piece >= 0:
                spend(run.budget, 1 + run.program.strings[piece].end - run.program.strings[piece].start)
                append_slice(&run.text.utf8, run.program.strings[piece])
                if has_point(run.program.strings[piece]) and not is_from_machine(text):
                    text.origin = REPOINTED_TEXT
            elif offsets[2 * ~piece] >= 0:  # a negative piece stands for group ~piece of the match
                copy_text(run, text, offsets[2 * ~piece], offsets[2 * ~piece + 1])
        index, copied = index + match_width(run, expr.table_row), offsets[1]
    copy_text(run, text, copied, text.end)
    end_text(run, text, start, &text)
    return append_span(&run.items, text)


cdef int push_parts(Run* run, const Expression* expr, Span text) except -1 nogil:
    """Push the parts of a text between the matches of the expression's regex."""
    cdef Ints* found = &run.slots[expr.slot].ints
    cdef int32_t start = text.start
    cdef Py_ssize_t index
    find_matches(run, expr.table_row, text, found, INT32_MAX)
    for index in range(0, found.size, 2):
        push_stripped(run, expr, derived(text, start, found.data[index]))
        start = found.data[index + 1]
    return push_stripped(run, expr, derived(text, start, text.end))


cdef int push_mapped(Run* run, const Expression* expr, Span text) except -1 nogil:
    """Push what the expression's table maps a text to, or else the default, or else the text itself."""
    cdef int32_t value
    run.scratch.size = 0
    append_byte(&run.scratch, c'=')  # plan/transforms.py starts every key with this
    append_slice(&run.scratch, text_slice(run, text))
    spend(run.budget, run.scratch.size)
    if has_phrase(&run.program.lexicons[expr.table_row], contents(&run.scratch), &value):
        return push_text(run, run.program.strings[value], MACHINE_TEXT)
    if expr.argument_count > 1:
        return push_items(run, argument(run, expr, 1), text, 1)
    return append_span(&run.items, text)


cdef inline int push_transformed(Run* run, const Expression* expr, Span text) except -1 nogil:
    if expr.operator == TYPED:
        return append_span(&run.items, with_reader(text, expr.table_row))
    if expr.operator == STRIP:
        return push_stripped(run, expr, text)
    if expr.operator == REPLACE:
        return push_replaced(run, expr, text)
    if expr.operator == SPLIT:
        return push_parts(run, expr, text)
    if expr.operator == MAP:
        return push_mapped(run, expr, text)
    if expr.operator == MEASURE:
        return push_measured(run, expr, text)
    if expr.operator != ABSOLUTE:
        return push_recased(run, text, expr.operator == UPPER)
    # An empty link is the page itself, which no one means as a value.
    if text.start != text.end and resolve_url(run, &text):
        append_span(&run.items, derived(text, text.start, text.end))
    return 0


cdef int transform_each(Run* run, const Expression* expr, Span context, Py_ssize_t most) except -1 nogil:
    """Push the result of the expression's transform on each item of its first argument."""
    cdef Py_ssize_t base = run.items.size, stop, index
    cdef Span text
    push_items(run, argument(run, expr, 0), context, most)
    stop = run.items.size
    for index in range(base, min(stop, base + most)):
        as_string(run, run.items.data[index], &text)
        push_transformed(run, expr, text)
    keep_slice(&run.items, base, stop, run.items.size)
    return 0


cdef int push_strings(Run* run, int32_t index, Span context, Py_ssize_t most) except -1 nogil:
    """Evaluate expression `index`, and push up to `most` of its items as STRINGs."""
    cdef Py_ssize_t base = run.items.size, item
    push_items(run, index, context, most)
    run.items.size = min(run.items.size, base + most)
    for item in range(base, run.items.size):
        as_string(run, run.items.data[item], &run.items.data[item])
    return 0


cdef int note_joined_digits(Run* run, int32_t start, Span part) except -1 nogil:
    """Note a seam if `part` is about to put a digit right after a digit of the text that began at `start`.

    Digits of two elements are not one number, however they come to touch.
    """
    cdef const Bytes* out = &run.text.utf8
    if out.size > start and is_digit(out.data[out.size - 1]) and is_digit(out.data[part.start]):
        append_int(&run.text.seams, out.size)
        append_int(&run.text.seams, JOINED)
    return 0


cdef int join_strings(Run* run, Py_ssize_t base, Slice separator) except -1 nogil:
    """Replace the items from `base` on by one text that joins them with a separator."""
    cdef int32_t start = run.text.utf8.size
    cdef Span text = run.items.data[base], part
    cdef bint is_repointed = separator.end - separator.start == 1 and has_point(separator)
    cdef Py_ssize_t index
    for index in range(base, run.items.size):
        if index > base:
            spend(run.budget, separator.end - separator.start)
            append_slice(&run.text.utf8, separator)
        part = run.items.data[index]
        if index > base and part.origin == PAGE_TEXT == run.items.data[index - 1].origin:
            note_joined_digits(run, start, part)
        copy_text(run, part, part.start, part.end)
        is_repointed |= part.origin == REPOINTED_TEXT or part.end - part.start == 1 and has_point(text_slice(run, part))
        if part.origin != text.origin:
            text.origin = OTHER_TEXT
    if is_repointed:
        text.origin = REPOINTED_TEXT
    run.items.size = base + 1
    return end_text(run, text, start, &run.items.data[base])


cdef int push_combined(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the first texts of all arguments joined into one, or nothing if an argument has none."""
    cdef Py_ssize_t base = run.items.size, number
    for number in range(expr.argument_count):
        push_strings(run, argument(run, expr, number), context, 1)
        if run.items.size == base + number:
            run.items.size = base
            return 0
    return join_strings(run, base, slice_of(NULL, NULL))


cdef int push_gathered(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the argument's texts without repeats (UNIQUE), or join those that are not empty (JOIN)."""
    cdef Py_ssize_t base = run.items.size, size = base, index
    cdef Span text
    push_strings(run, argument(run, expr, 0), context, INT32_MAX)
    clear_names(&run.seen_names)
    for index in range(base, run.items.size):
        text = run.items.data[index]
        spend(run.budget, text.end - text.start)
        if text.start != text.end if expr.operator == JOIN else (
                intern_name(&run.seen_names, text_slice(run, text)) == size - base):
            run.items.data[size] = text
            size += 1
    run.items.size = size
    return join_strings(run, base, run.program.strings[expr.name]) if expr.operator == JOIN and size > base else 0


cdef uint8_t stronger_gap(const Run* run, int32_t start, int32_t end, uint8_t gap) noexcept nogil:
    """Return a line feed if `gap` is one or the whitespace has one, or else a space if there is any, or else 0."""
    cdef const uint8_t* text = run.text.utf8.data
    if gap == c'\n' or find_byte(text + start, text + end, c'\n') != text + end:
        return c'\n'
    return c' ' if start < end else gap


cdef int push_hidden_nodes(Run* run, Span context) except -1 nogil:
    """Push the outermost hidden elements inside an element or a run of siblings."""
    cdef int32_t node = context.first + (context.kind == NODE)
    while is_nodes(context.kind) and node <= context.last:
        spend(run.budget, 2)
        if run.nodes.attributes[node] and is_hidden(run.tree, node):
            append_span(&run.items, node_span(run, node))
            node = run.nodes.last[node]
        node += 1
    return 0


cdef int push_text_without(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the context's text without that of the argument's nodes. What was on their two sides is joined.

    Hidden elements go too, since a type can no longer tell their text from the rest once it is copied.
    """
    cdef Py_ssize_t base = run.items.size, index
    cdef Span whole, dropped, part, kept
    cdef int32_t start, reached
    cdef uint8_t gap = 0
    push_items(run, argument(run, expr, 0), context, INT32_MAX)
    push_hidden_nodes(run, context)
    sort_once_each(&run.items, base, &run.spare)
    as_string(run, context, &whole)
    start, reached = run.text.utf8.size, whole.start
    for index in range(base, run.items.size + 1):  # the last round takes the text after all the nodes
        dropped.start = dropped.end = whole.end
        if index < run.items.size:
            place(run, run.items.data[index], &dropped)
            if not reached <= dropped.start <= dropped.end <= whole.end:  # it is nested in another, or outside
                continue
        part = derived(whole, reached, dropped.start)
        kept = trimmed(run, part)
        gap = stronger_gap(run, part.start, kept.start, gap)
        if kept.start != kept.end:
            if gap and run.text.utf8.size > start:
                append_byte(&run.text.utf8, gap)
            note_joined_digits(run, start, kept)
            copy_text(run, whole, kept.start, kept.end)
            gap = stronger_gap(run, kept.end, part.end, 0)
        reached = dropped.end
    run.items.size = base
    end_text(run, whole, start, &whole)
    return append_span(&run.items, whole)


cdef int is_usable(Run* run, Span text) except -1 nogil:
    """Return whether a text can be read as its type, or if it has no type, whether it is not blank."""
    cdef Reading reading
    cdef int32_t reader = reader_of(text)
    if reader >= 0:
        return read_typed(run, &run.program.readers[reader], text, &reading)
    text = trimmed(run, text)
    return text.start != text.end


cdef int push_fallback(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the items of the first argument that has a usable item.

    If no argument has, push those of the first with any items, so that the report counts them.
    """
    cdef Py_ssize_t base = run.items.size, start, number, index
    for number in range(expr.argument_count):
        start = run.items.size
        push_strings(run, argument(run, expr, number), context, INT32_MAX)
        for index in range(start, run.items.size):
            if is_usable(run, run.items.data[index]):
                keep_slice(&run.items, base, start, run.items.size)
                return 0
        if start > base:
            run.items.size = start
    return 0
