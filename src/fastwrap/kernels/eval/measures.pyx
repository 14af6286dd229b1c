# Evaluates the MEASURE operator, which turns amounts with units into one number.
#
# If `h` has the factor 60 and `min` has 1, then "1 h 30 min" gives 90. The expression (Expression, in plan.pxd) holds a
# regex that finds the units, a lexicon of their factors, and a reader for the amounts between them.

cdef double factor_of(Run* run, const Expression* expr, Span unit) except -1 nogil:
    """Return the factor of a unit as it is written, or else of the unit in lower case, or else 0."""
    cdef Py_ssize_t index
    cdef int32_t factor
    cdef Reading reading
    run.scratch.size = 0
    append_slice(&run.scratch, text_slice(run, unit))
    if not has_phrase(&run.program.lexicons[run.program.numbers[expr.first_item]], contents(&run.scratch), &factor):
        for index in range(run.scratch.size):
            run.scratch.data[index] = lowered(run.scratch.data[index])
        if not has_phrase(&run.program.lexicons[run.program.numbers[expr.first_item]], contents(&run.scratch), &factor):
            return 0
    read_json_number(run.program.strings[factor], &reading)
    return reading.number


cdef int amount_in(Run* run, const Expression* expr, Span text, double* amount) except -2 nogil:
    """Read the text beside a unit into `amount`.

    Return 1 for a number, 0 for nothing, and -1 for anything else. A word here would be a unit that is not known.
    """
    cdef Slice rest = text_slice(run, text)
    cdef Reading reading
    cdef bint is_empty = True
    cdef uint32_t code
    while rest.start < rest.end:
        code = read_code_point(&rest.start)
        if is_unicode_letter(code):
            return -1
        is_empty = is_empty and (code in (c'.', c',') or is_unicode_space(code))
    if is_empty:
        return 0
    if not read_typed(run, &run.program.readers[run.program.numbers[expr.first_item + 1]], text, &reading):
        return -1
    amount[0] = reading.number
    return 1


cdef bint add_up(Run* run, const Expression* expr, Span text, double* total) except -1 nogil:
    """Add each amount times its unit's factor to `total`, and return whether the text is a valid measure.

    Each amount takes the next unit that is free, and the units must get smaller, as in 1 h 30 min.
    """
    cdef Ints* units = &run.slots[expr.slot].ints
    cdef Py_ssize_t index, used = 0
    cdef double amount = 0, factor, larger = INFINITY
    cdef int found
    find_matches(run, expr.table_row, text, units, INT32_MAX)
    for index in range(0, units.size + 1, 2):
        found = amount_in(run, expr, derived(text, units.data[index - 1] if index else text.start,
                                             units.data[index] if index < units.size else text.end), &amount)
        if not units.size:
            total[0] = amount * expr.number
            return found == 1 and expr.number != 0
        if found:
            if found < 0 or used == units.size:
                return False
            factor = factor_of(run, expr, derived(text, units.data[used], units.data[used + 1]))
            if not 0 < factor < larger:
                return False
            total[0], larger, used = total[0] + amount * factor, factor, used + 2
    return used == units.size


cdef int push_measured(Run* run, const Expression* expr, Span text) except -1 nogil:
    """Push the total of a text's amounts as a text, or nothing if the text is no valid measure."""
    cdef double total = 0
    cdef char digits[32]
    cdef int size
    spend(run.budget, text.end - text.start)
    if not add_up(run, expr, text, &total) or not isfinite(total):
        return 0
    size = snprintf(digits, sizeof(digits), "%.12g", total)  # without the noise of a binary product
    push_text(run, slice_of(<uint8_t*>digits, <uint8_t*>digits + size), MACHINE_TEXT)
    run.items.data[run.items.size - 1].origin = A_JSON_NUMBER  # it has one value in every locale
    return 0
