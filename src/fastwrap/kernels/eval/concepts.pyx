# Evaluates the concepts and comparisons among a rule's conditions.
#
# A concept (Concept, in plan.pxd) is a class of texts: numbers, dates, the words of a list or the matches of a regex. A
# mention is a place where a text has a member of that class. A Reading is a parsed number or date with the text that it
# came from. A goal is one condition, and `solve` (goals.pyx) goes on to the goals that use its result.

cdef inline bint next_reading(
    Run* run, const Concept* concept, Slice text, const uint8_t* p, Reading* out
) noexcept nogil:
    """Read the next date or number of `text` from `p` on, and return whether there is any."""
    cdef const Program* program = run.program
    cdef Passage passage = Passage(
        text.start, text.end, &program.locales[concept.locale], program.lexicons, &run.text, &run.text.seam_hint,
        False)
    return next_date(&passage, p, out) if concept.kind == DATE_CONCEPT else next_number(&passage, p, out)


cdef int read_long_number(Slice text, Reading* out) except -1 with gil:
    """Parse a number with Python, and return whether it is finite."""
    written = slice_to_str(text)
    out.text, out.number = text, float(written)
    out.is_valid = isfinite(out.number)
    number = float(written)
    whole = int(written) if written.lstrip("-").isdigit() else int(number) if number.is_integer() else None
    out.is_integer = whole is not None and whole.bit_length() < 64
    out.integer = whole if out.is_integer else 0
    return out.is_valid


cdef int read_json_number(Slice text, Reading* out) except -1 nogil:
    """Parse a number in JSON's notation, and return whether it is valid."""
    if not read_short_number(text, &out.number, &out.is_integer):
        return read_long_number(text, out)
    out.text, out.is_valid, out.integer = text, True, <int64_t>out.number
    return True


cdef inline int first_reading(Run* run, const Concept* concept, Span text, Reading* out) except -1 nogil:
    """Read the first number or date of a text, and return whether there is any."""
    cdef Slice whole = text_slice(run, text)
    if text.kind == STRING and text.origin == A_JSON_NUMBER and concept.kind == NUMBER_CONCEPT:
        return read_json_number(whole, out)
    return next_reading(run, concept, whole, whole.start, out)


cdef int find_concept(Run* run, int32_t index, Span text, Ints* found, Py_ssize_t most) except -1 nogil:
    """Append the start and end of each leftmost and longest mention of concept `index`, up to `most` mentions."""
    cdef const Concept* concept = &run.program.concepts[index]
    cdef Slice whole = text_slice(run, text)
    cdef const uint8_t* p = whole.start
    cdef const uint8_t* reached = p  # a number's sign lies before its digits, and mentions must not overlap
    cdef Reading reading
    cdef int32_t _value
    if concept.kind == REGEX_CONCEPT:
        return find_by_re2(run, concept.finder, text, found, most)
    spend(run.budget, 2 * (text.end - text.start))
    while p < whole.end and most:
        if concept.kind == WORDS_CONCEPT:
            reading.text = slice_of(p, longest_phrase(&run.program.lexicons[concept.lexicon], p, whole.end, &_value))
            reading.is_valid = reading.text.end != NULL
            p = reading.text.end if reading.is_valid else token_end(p, whole.end)
        elif next_reading(run, concept, whole, p, &reading):
            p = reading.text.end
        else:
            break
        if reading.is_valid and reading.text.start >= reached:
            reached = reading.text.end
            append_int(found, reading.text.start - run.text.utf8.data)
            append_int(found, reading.text.end - run.text.utf8.data)
            most -= 1
    return 0


cdef int concept_holds(Run* run, const Goal* goal, Span subject) except -1 nogil:
    """Return whether the subject's whole text is one mention of the goal's concept, and the inner goals hold."""
    cdef const Concept* concept = &run.program.concepts[goal.concept]
    cdef Span text
    cdef Slice whole
    cdef Reading reading
    cdef int32_t _value
    text_of(run, subject, &text)
    text = trimmed(run, text)
    whole = text_slice(run, text)
    if concept.kind == REGEX_CONCEPT:
        find_matches(run, concept.regex, text, &run.slots[goal.slot].more, 1)
        return run.slots[goal.slot].more.size != 0 and solve(run, goal.inner)
    if whole.end - whole.start > LONGEST_CONCEPT:
        return False
    spend(run.budget, whole.end - whole.start)
    if concept.kind == WORDS_CONCEPT:
        return (longest_phrase(&run.program.lexicons[concept.lexicon], whole.start, whole.end, &_value) == whole.end
                and solve(run, goal.inner))
    return (first_reading(run, concept, text, &reading) and reading.is_valid
            and reading.text.start == whole.start and reading.text.end == whole.end
            and try_span(run, goal, span_of_value(reading.number)))


cdef int comparison_holds(Run* run, const Goal* goal, Span left) except -1 nogil:
    """Return whether `left` compares with the goal's other variable, or its constant, as the goal asks.

    The goal's `orders` has a bit for each outcome that it accepts: 1 less, 2 equal, 4 greater.
    """
    cdef Span right
    cdef Slice left_text, right_text
    cdef double other
    cdef Py_ssize_t order, shared
    if left.kind == VALUE:
        other = value_of(run.variables.data[goal.other]) if goal.other >= 0 else goal.number
        order = (value_of(left) > other) - <Py_ssize_t>(value_of(left) < other)
    else:
        text_of(run, left, &left)
        if goal.other >= 0:
            text_of(run, run.variables.data[goal.other], &right)
        left_text = text_slice(run, left)
        right_text = text_slice(run, right) if goal.other >= 0 else run.program.strings[goal.text]
        shared = min(left_text.end - left_text.start, right_text.end - right_text.start)
        spend(run.budget, shared >> 5)
        order = (memcmp(left_text.start, right_text.start, shared)
                 or (left_text.end - left_text.start) - (right_text.end - right_text.start))
    return goal.orders & (1 if order < 0 else 2 if order == 0 else 4) != 0
