# What `subvalue` does to texts.

cdef inline bint has_character(Slice characters, uint32_t code) noexcept nogil:
    while characters.start < characters.end:
        if read_code_point(&characters.start) == code:
            return True
    return False


cdef inline bint is_stripped(const Run* run, const Expression* e, uint32_t code) noexcept nogil:
    if e.operator == STRIP and e.name >= 0:
        return has_character(run.program.strings[e.name], code)
    return is_unicode_space(code)


cdef int push_stripped(Run* run, const Expression* e, Span text) except -1 nogil:
    cdef Slice rest = text_slice(run, text)
    cdef const uint8_t* origin = run.text.utf8.data
    while rest.start < rest.end and is_stripped(run, e, code_at(rest.start, rest.end)):
        read_code_point(&rest.start)
    while rest.start < rest.end and is_stripped(run, e, code_before(rest.start, rest.end)):
        rest.end = step_back(rest.end)
    if e.operator == STRIP or rest.start != rest.end:
        append_span(&run.items, derived(text, rest.start - origin, rest.end - origin))
    return spend(run.budget, text.end - text.start)


cdef int recase_by_python(Bytes* text, int32_t start, bint upward) except -1 with gil:
    written = slice_to_str(slice_of(text.data + start, text.data + text.size))
    text.size = start
    return append_str(text, written.upper() if upward else written.lower())


cdef int push_recased(Run* run, Span text, bint upward) except -1 nogil:
    cdef Bytes* out = &run.text.utf8
    cdef int32_t start = out.size, index
    cdef Py_ssize_t seam_count = run.text.seams.size
    copy_text(run, text, text.start, text.end)
    if find_wide_byte(out.data + start, out.data + out.size) != out.data + out.size:
        recase_by_python(out, start, upward)
        if out.size - start != text.end - text.start:
            run.text.seams.size = seam_count
    else:
        for index in range(start, out.size):
            if is_letter(out.data[index]):
                out.data[index] = out.data[index] & ~32 if upward else out.data[index] | 32
    end_text(run, text, start, &text)
    return append_span(&run.items, text)


cdef inline bint has_point(Slice text) noexcept nogil:
    return has_character(text, c'.') or has_character(text, c',')


cdef int push_replaced(Run* run, const Expression* e, Span text) except -1 nogil:
    cdef Ints* found = &run.slots[e.slot].ints
    cdef int32_t start, copied = text.start, piece
    cdef const int32_t* offsets
    cdef Py_ssize_t at = 0, number
    find_matches(run, e.table_row, text, found, INT32_MAX)
    if not found.size:
        return append_span(&run.items, text)
    start = run.text.utf8.size
    while at < found.size:
        offsets = found.data + at
        copy_text(run, text, copied, offsets[0])
        for number in range(e.first_item, e.first_item + e.item_count):
            piece = run.program.numbers[number]
            if piece >= 0:
                spend(run.budget, 1 + run.program.strings[piece].end - run.program.strings[piece].start)
                append_slice(&run.text.utf8, run.program.strings[piece])
                if has_point(run.program.strings[piece]) and not is_from_machine(text):
                    text.origin = REPOINTED_TEXT
            elif offsets[2 * ~piece] >= 0:
                copy_text(run, text, offsets[2 * ~piece], offsets[2 * ~piece + 1])
        at, copied = at + match_width(run, e.table_row), offsets[1]
    copy_text(run, text, copied, text.end)
    end_text(run, text, start, &text)
    return append_span(&run.items, text)


cdef int push_parts(Run* run, const Expression* e, Span text) except -1 nogil:
    cdef Ints* found = &run.slots[e.slot].ints
    cdef int32_t start = text.start
    cdef Py_ssize_t index
    find_matches(run, e.table_row, text, found, INT32_MAX)
    for index in range(0, found.size, 2):
        push_stripped(run, e, derived(text, start, found.data[index]))
        start = found.data[index + 1]
    return push_stripped(run, e, derived(text, start, text.end))


cdef int push_mapped(Run* run, const Expression* e, Span text) except -1 nogil:
    cdef int32_t value
    run.scratch.size = 0
    append_byte(&run.scratch, c'=')
    append_slice(&run.scratch, text_slice(run, text))
    spend(run.budget, run.scratch.size)
    if has_phrase(&run.program.lexicons[e.table_row], contents(&run.scratch), &value):
        return push_text(run, run.program.strings[value], MACHINE_TEXT)
    return push_items(run, argument(run, e, 1), text, 1) if e.argument_count > 1 else append_span(&run.items, text)


cdef inline int push_transformed(Run* run, const Expression* e, Span text) except -1 nogil:
    if e.operator == TYPED:
        return append_span(&run.items, with_reader(text, e.table_row))
    if e.operator == STRIP:
        return push_stripped(run, e, text)
    if e.operator == REPLACE:
        return push_replaced(run, e, text)
    if e.operator == SPLIT:
        return push_parts(run, e, text)
    if e.operator == MAP:
        return push_mapped(run, e, text)
    if e.operator == MEASURE:
        return push_measured(run, e, text)
    if e.operator != ABSOLUTE:
        return push_recased(run, text, e.operator == UPPER)
    # An empty link is the page itself, which no one means as a value.
    if text.start != text.end and resolve_url(run, &text):
        append_span(&run.items, derived(text, text.start, text.end))
    return 0


cdef int transform_each(Run* run, const Expression* e, Span context, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, stop, index
    cdef Span text
    push_items(run, argument(run, e, 0), context, most)
    stop = run.items.size
    for index in range(base, min(stop, base + most)):
        as_string(run, run.items.data[index], &text)
        push_transformed(run, e, text)
    keep_slice(&run.items, base, stop, run.items.size)
    return 0


cdef int push_strings(Run* run, int32_t index, Span context, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, at
    push_items(run, index, context, most)
    run.items.size = min(run.items.size, base + most)
    for at in range(base, run.items.size):
        as_string(run, run.items.data[at], &run.items.data[at])
    return 0


cdef int note_joined_digits(Run* run, int32_t start, Span part) except -1 nogil:
    """Digits of two elements are not one number, however they come to touch."""
    cdef const Bytes* out = &run.text.utf8
    if out.size > start and is_digit(out.data[out.size - 1]) and is_digit(out.data[part.start]):
        append_int(&run.text.seams, out.size)
        append_int(&run.text.seams, JOINED)
    return 0


cdef int join_strings(Run* run, Py_ssize_t base, Slice separator) except -1 nogil:
    """Replace the items from `base` on by one."""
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


cdef int push_combined(Run* run, const Expression* e, Span context) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, number
    for number in range(e.argument_count):
        push_strings(run, argument(run, e, number), context, 1)
        if run.items.size == base + number:
            run.items.size = base
            return 0
    return join_strings(run, base, slice_of(NULL, NULL))


cdef int push_gathered(Run* run, const Expression* e, Span context) except -1 nogil:
    cdef Py_ssize_t base = run.items.size, size = base, index
    cdef Span text
    push_strings(run, argument(run, e, 0), context, INT32_MAX)
    clear_names(&run.seen_names)
    for index in range(base, run.items.size):
        text = run.items.data[index]
        spend(run.budget, text.end - text.start)
        if text.start != text.end if e.operator == JOIN else (
                intern_name(&run.seen_names, text_slice(run, text)) == size - base):
            run.items.data[size] = text
            size += 1
    run.items.size = size
    return join_strings(run, base, run.program.strings[e.name]) if e.operator == JOIN and size > base else 0


cdef int is_of_use(Run* run, Span text) except -1 nogil:
    cdef Reading reading
    cdef int32_t reader = reader_of(text)
    if reader >= 0:
        return read_typed(run, &run.program.readers[reader], text, &reading)
    text = trimmed(run, text)
    return text.start != text.end


cdef int push_fallback(Run* run, const Expression* e, Span context) except -1 nogil:
    """The first argument with an item that is of use; otherwise the first with any, so that the report counts it."""
    cdef Py_ssize_t base = run.items.size, start, number, index
    for number in range(e.argument_count):
        start = run.items.size
        push_strings(run, argument(run, e, number), context, INT32_MAX)
        for index in range(start, run.items.size):
            if is_of_use(run, run.items.data[index]):
                keep_slice(&run.items, base, start, run.items.size)
                return 0
        if start > base:
            run.items.size = start
    return 0
