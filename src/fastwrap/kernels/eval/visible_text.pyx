# Finds the part of a text that a reader of the page sees.
#
# Types read only that part, so that a hidden sort key spoils no number: `<td><span hidden>007</span>7</td>` is 7. A
# TEXT span (spans.pyx) knows the nodes that it covers, and a STRING does not.

cdef Span as_text_of_node(const Run* run, Span text) noexcept nogil:
    """Return a STRING as a TEXT again if it is still its node's whole text, and otherwise as it is.

    An expression passes a node's text on as a STRING.
    """
    cdef Span node_text = span_of(TEXT, text.first + 1, run.nodes.last[text.first], run.text.start.data[text.first], 0)
    if node_text.start < 0:
        return text
    node_text.end = run.text.end.data[text.first]
    return node_text if slices_equal(text_slice(run, node_text), text_slice(run, text)) else text


cdef int visible_part(Run* run, Span text, Span* visible) except -1 nogil:
    """Set `visible` to a text without its hidden elements. A text that is all hidden stays, since it was asked for."""
    cdef Span placed = as_text_of_node(run, text) if text.kind == STRING and origin_of(text) == PAGE_TEXT else text
    cdef int32_t copy_start = run.text.utf8.size, copied_to = placed.start, node = placed.first, start, end
    cdef Py_ssize_t hint = 0
    visible[0] = text
    if placed.kind != TEXT or placed.first >= placed.last:
        return 0
    node += seek(run.text.start.data + node, 1, placed.last + 1 - node, placed.start, &hint)
    while node <= placed.last and run.text.start.data[node] < placed.end:
        start, end = run.text.start.data[node], run.text.end.data[node]
        spend(run.budget, 8)
        if run.nodes.attributes[node] and copied_to <= start < end <= placed.end and is_hidden(run.tree, node):
            copy_text(run, placed, copied_to, start)
            copied_to, node = end, run.nodes.last[node]
        node += 1
    if copied_to == placed.start:
        return 0
    copy_text(run, placed, copied_to, placed.end)
    placed = trimmed(run, span_of(STRING, text.first, PAGE_TEXT, copy_start, run.text.utf8.size))
    append_byte(&run.text.utf8, 0)
    if placed.start != placed.end:
        visible[0] = placed
    return 0
