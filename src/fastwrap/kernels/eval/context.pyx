# Evaluates the conditions `before` and `after`, which ask for a landmark near a rule's target.
#
# A landmark is a node or a regex match, such as the label "Price:" before a number. The landmarks inside a parent
# instance are listed once, in order, and each candidate target then searches that list. The condition (Goal, in
# plan.pxd) has a slot of working storage, with one Landmark after another in `ints` and the regex's matches in `more`.
# label_matches.pyx says when a label is exact.

cdef struct Landmark:
    # The keys describe the edge that faces the target, and all three rise along the list.
    int32_t tree_key  # a node's number
    int32_t offset_key  # in bytes of the text
    int32_t distance_key  # in characters, with the whitespace beside the edge skipped
    int32_t which  # a node, or an index into the matches
    int32_t exact_count  # how many exact labels the list has, up to and including this landmark


cdef enum:
    LANDMARK_WIDTH = 5  # integers in a Landmark
    DISTANCE_SCALE = 1_000_000  # a percentage is held in millionths, so that bounds compare exactly


cdef int32_t offset_past_spaces(Run* run, Span text, int32_t offset, bint forward) except -1 nogil:
    """Move a byte offset forward or back over whitespace, and return where it stops, in characters."""
    cdef const uint8_t* utf8 = run.text.utf8.data
    cdef int32_t moved
    if forward:
        moved = skip_blank(utf8, offset, text.end if text.kind == STRING else run.page_text_end)
    else:
        moved = skip_blank_back(utf8, offset, text.start if text.kind == STRING else 0)
    spend(run.budget, max(moved - offset, offset - moved))
    return character_offset(&run.text, moved)


cdef inline bint bind_landmark(Run* run, const Goal* goal, Span text, int32_t which) noexcept nogil:
    """Bind the goal's variables to the node or match `which`. Return False if a regex group took no part."""
    cdef const int32_t* offsets
    if goal.regex < 0:
        run.variables.data[goal.found] = node_span(run, which)
        return True
    offsets = run.slots[goal.slot].more.data + which
    run.variables.data[goal.found] = part_of(text, offsets[0], offsets[1])
    return bind_groups(run, goal.regex, text, offsets)


cdef int add_landmark(Run* run, const Goal* goal, Span text, int32_t which, bint is_exact) except -1 nogil:
    """Append the Landmark for the node or match `which`, if it passes the goals about the landmark alone."""
    cdef Ints* landmarks = &run.slots[goal.slot].ints
    cdef int32_t exact_count = is_exact + (landmarks.data[landmarks.size - 1] if landmarks.size else 0)
    cdef Span span
    cdef int32_t edge
    if not bind_landmark(run, goal, text, which) or not solve(run, goal.sieve):
        return 0
    span = run.variables.data[goal.found]
    if run.program.whole_text:
        place(run, span, &span)
    edge = span.end if goal.kind == BEFORE else span.start
    append_int(landmarks, span.last if goal.kind == BEFORE else span.first)
    append_int(landmarks, edge)
    append_int(landmarks, offset_past_spaces(run, text, edge, goal.kind == BEFORE) if goal.measured else 0)
    append_int(landmarks, which)
    return append_int(landmarks, exact_count)


cdef int add_label_landmarks(Run* run, const Goal* goal, Span text) except -1 nogil:
    """Append the landmarks for the matches of a label.

    A colon after a label may belong to the label or to the target, so the label is listed with and without it. For the
    label `Price`, `List Price` is left out of a list of labels that also has a plain `Price`, even if that has no
    target.
    """
    cdef Ints* matches = &run.slots[goal.slot].more
    cdef Py_ssize_t size = matches.size, index, ahead = 0
    cdef int32_t start, end, signs_end, element, previous_element = -1, next_element = -1
    cdef bint is_exact
    for index in range(0, size, 2):
        start, end = matches.data[index], matches.data[index + 1]
        element = element_of_label(run, text, matches.data + index)
        if element >= 0:
            previous_element, next_element, ahead = element, -1, index + 2
        while next_element < 0 and ahead < size:
            next_element, ahead = element_of_label(run, text, matches.data + ahead), ahead + 2
        is_exact = is_exact_label(run, text, start, end)
        if not is_exact and (
                is_rival_of(run, text, start, previous_element) or is_rival_of(run, text, start, next_element)):
            continue
        is_exact &= element >= 0 or not goal.needs_label_element
        signs_end = end_with_signs(run, text, end) if goal.kind == BEFORE else end
        if signs_end == end or signs_end < text.end and run.text.utf8.data[signs_end] != c'\n':
            add_landmark(run, goal, text, index, is_exact)
        if signs_end != end:
            append_int(matches, start)
            append_int(matches, signs_end)
            add_landmark(run, goal, text, matches.size - 2, is_exact)
    return spend(run.budget, 128 * size)


cdef inline bint has_exact_label(const Landmark* landmarks, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
    """Return whether any of landmarks[low:high] is an exact label."""
    return landmarks[high - 1].exact_count > (landmarks[low - 1].exact_count if low else 0)


cdef int add_node_landmarks(Run* run, const Goal* goal, Span text) except -1 nogil:
    """Append the landmarks for the nodes that the goal's path selects inside the rule's source.

    Landmarks before a target go in the order of their ends, so each waits on the stack for its descendants.
    """
    cdef const Ints* nodes = select(run, goal.path, run.variables.data[<int>SOURCE], INT32_MAX)
    cdef Span source = run.variables.data[<int>SOURCE]
    cdef Py_ssize_t base = run.stack.size, index
    cdef int32_t node
    for index in range(nodes.size + 1):
        node = nodes.data[index] if index < nodes.size else INT32_MAX
        while run.stack.size > base and (
                goal.kind == AFTER or run.nodes.last[run.stack.data[run.stack.size - 1]] < node):
            run.stack.size -= 1
            add_landmark(run, goal, text, run.stack.data[run.stack.size], False)
        if source.first + (source.kind == NODE) <= node <= source.last:
            append_int(&run.stack, node)
    return 0


cdef int list_landmarks(Run* run, const Goal* goal, Span text) except -1 nogil:
    """List the landmarks of the present parent, and turn the goal's bounds on the distance into characters."""
    cdef Slot* slot = &run.slots[goal.slot]
    cdef GoalState* state = &slot.state.goal
    cdef int64_t length = 0, hundred_percent = 100 * <int64_t>DISTANCE_SCALE
    cdef Py_ssize_t match_index = 0
    state.parent_serial, slot.ints.size = run.parent_serial, 0
    if goal.regex < 0:
        add_node_landmarks(run, goal, text)
    elif run.program.regexes[goal.regex].is_label:
        find_matches(run, goal.regex, text, &slot.more, INT32_MAX)
        add_label_landmarks(run, goal, text)
    else:
        find_matches(run, goal.regex, text, &slot.more, INT32_MAX)
        while match_index < slot.more.size:
            add_landmark(run, goal, text, match_index, False)
            match_index += match_width(run, goal.regex)
    if goal.measured:
        length = character_offset(&run.text, text.end) - character_offset(&run.text, text.start)
    state.text_length = length
    # A parent with no text has only distances of 0, which no positive bound admits.
    state.least_gap = (goal.low if goal.low_in_characters
                       else (goal.low * max(length, 1) + hundred_percent - 1) // hundred_percent)
    state.most_gap = goal.high if goal.high_in_characters else goal.high * length // hundred_percent
    return 0


cdef int context_holds(Run* run, const Goal* goal) except -1 nogil:
    """Return whether the target has a landmark on the goal's side, within its distance, that passes the inner goals."""
    cdef Slot* slot = &run.slots[goal.slot]
    cdef GoalState* state = &slot.state.goal
    cdef Span text = run.variables.data[<int>SOURCE], target = run.variables.data[goal.subject]
    cdef bint by_tree = goal.regex < 0 and is_nodes(target.kind), before = goal.kind == BEFORE
    cdef Py_ssize_t count, low, high
    cdef int64_t edge = 0, least, most
    cdef const int32_t* keys
    cdef const Landmark* landmark
    if run.program.whole_text:
        text_of(run, text, &text)
        place(run, target, &target)
    if not is_nodes(target.kind) and not text.start <= target.start <= target.end <= text.end:
        return False
    if state.parent_serial != run.parent_serial:
        list_landmarks(run, goal, text)
    keys, count = slot.ints.data, slot.ints.size // LANDMARK_WIDTH
    if not count:
        return False
    # Narrow the list to landmarks[low:high]. `keys`, `keys + 1` and `keys + 2` are the three keys of a Landmark.
    if before:
        low, high = 0, seek(keys + (not by_tree), LANDMARK_WIDTH, count,
                            target.first if by_tree else target.start + 1, &state.target_hint)
    else:
        low, high = seek(keys + (not by_tree), LANDMARK_WIDTH, count,
                         target.last + 1 if by_tree else target.end, &state.target_hint), count
    if goal.measured and low < high:
        edge = offset_past_spaces(run, text, target.start if before else target.end, not before)
        # Whitespace alone between the two makes the keys cross, which is a gap of 0 as well.
        least, most = state.least_gap if state.least_gap else -<int64_t>INT32_MAX, state.most_gap
        low = max(low, seek(keys + 2, LANDMARK_WIDTH, count, edge - most if before else edge + least, &state.low_hint))
        high = min(high, seek(keys + 2, LANDMARK_WIDTH, count, (edge - least if before else edge + most) + 1,
                              &state.high_hint))
    if goal.prefers_exact_label and low < high and not has_exact_label(<const Landmark*>keys, low, high):
        run.inexact_labels += 1
    if goal.inner < 0:
        return low < high
    while low < high:  # nearest landmark first
        landmark = <const Landmark*>keys + (high - 1 if before else low)
        low, high = low + (not before), high - before
        bind_landmark(run, goal, text, landmark.which)
        if goal.distance >= 0:
            least = max(0, edge - landmark.distance_key if before else landmark.distance_key - edge)
            run.variables.data[goal.distance] = span_of_value(
                least if goal.high_in_characters else 100.0 * least / state.text_length if state.text_length else 0)
        if solve(run, goal.inner):
            return True
    return False
