# Gets the value of an attribute, whether it is written in the markup or computed, as `innerhtml` is.
#
# `attribute_of` is the entry point. An AttributeKey (plan.pxd) names the attribute. A node's value is put into the
# run's text buffer when it is first asked for, and the key's slot (slots.pyx) remembers where. A leaf is a text node.

cdef enum:
    NOT_LOOKED_UP = 0
    ABSENT = -1


cdef inline bint is_written(const AttributeKey* key) noexcept nogil:
    return key.kind == WRITTEN or key.kind == INHERITED_OR_WRITTEN


cdef inline bint is_for_machines(Slice name) noexcept nogil:
    """Return whether an attribute's value has the same notation in every locale."""
    return is_word(name, "content") or is_word(name, "datetime")


cdef int append_own_text(Run* run, Span span) except -1 nogil:
    """Append the texts of the leaves among the children, and return where they begin."""
    cdef Py_ssize_t base = run.stack.size, start, index
    cdef Span placed, leaf
    place(run, span, &placed)
    append_children(run, span, &run.stack)
    start = run.text.utf8.size
    reserve_bytes(&run.text.utf8, placed.end - placed.start + run.stack.size - base)  # the source must not move
    for index in range(base, run.stack.size):
        if run.nodes.tag[run.stack.data[index]] == T_LEAF:
            if run.text.utf8.size != start:
                append_byte(&run.text.utf8, c' ')
            place(run, node_span(run, run.stack.data[index]), &leaf)
            append_slice(&run.text.utf8, text_slice(run, leaf))
    run.stack.size = base
    return start


cdef int append_computed(Run* run, const AttributeKey* key, Span span) except -1 nogil:
    """Append a computed attribute's value to the text buffer, and return where it begins."""
    cdef int32_t start = run.text.utf8.size
    if key.kind == OWN_TEXT:
        return append_own_text(run, span)
    if key.kind == TAG_NAME:
        append_slice(&run.text.utf8, tag_name(run.tree, run.nodes.tag[span.first]))
    elif key.kind in (INNER_HTML, OUTER_HTML):
        append_markup(run, span, key.kind == INNER_HTML)
    elif is_content_attribute(key):
        return append_content(run, key.kind, span)
    else:
        unknown_kind("attribute", key.kind)
    return start


cdef int append_derived(Run* run, const AttributeKey* key, Span base) except -1 nogil:
    """Append another attribute's value in lower case or as normalize-space() gives it, and return where it begins."""
    cdef Bytes* out = &run.text.utf8
    cdef int32_t start = out.size, offset
    cdef uint8_t byte
    reserve_bytes(out, base.end - base.start)
    for offset in range(base.start, base.end):
        byte = (lowered(out.data[offset]) if key.kind == LOWER_CASED
                else c' ' if is_space(out.data[offset]) else out.data[offset])
        out.data[out.size] = byte
        # The byte stays only if the size grows: normalising drops a space at the start or after another space.
        out.size += key.kind == LOWER_CASED or byte != c' ' or out.size != start and out.data[out.size - 1] != c' '
    out.size -= key.kind == NORMALISED and out.size != start and out.data[out.size - 1] == c' '
    return start


cdef int look_up(Run* run, const AttributeKey* key, int32_t node) except -1 nogil:
    """Note a node's value in the key's slot: `ints` holds its start plus one, `more` its end."""
    cdef Slot* slot = &run.slots[key.slot]
    cdef AttributeCursor cursor = attributes_at(run.tree, run.nodes.attributes[node])
    cdef const uint8_t* first = cursor.at
    cdef int32_t start = run.text.utf8.size
    cdef Slice source
    cdef Span base
    cdef bint present = True
    if is_written(key):
        present = find_attribute(&cursor, run.program.strings[key.name], &source)
    elif key.kind in (NORMALISED, LOWER_CASED):
        present = any_attribute_of(run, key.name, node_span(run, node), &base)
    elif key.kind == TABLE_DATA:
        present = is_data_table(run, node)
    elif key.kind == PAGE_DATA:
        present = is_whole_page(run.nodes, node, run.nodes.last[node])
    if not present:
        slot.ints.data[node] = ABSENT
        return spend(run.budget, (cursor.at - first) >> 3)
    if is_written(key):
        append_value(&run.text.utf8, source, cursor.limit)
    elif key.kind in (NORMALISED, LOWER_CASED):
        start = append_derived(run, key, base)
    else:
        start = append_computed(run, key, node_span(run, node))
    slot.ints.data[node], slot.more.data[node] = start + 1, run.text.utf8.size
    append_byte(&run.text.utf8, 0)  # so that two empty values are not one substring
    return spend(run.budget, ((cursor.at - first) >> 3) + run.text.utf8.size - start)


cdef inline int own_attribute(Run* run, const AttributeKey* key, int32_t node, Span* value) except -1 nogil:
    """Return whether the node itself has the attribute, and if so set `value`."""
    cdef Slot* slot = &run.slots[key.slot]
    if is_written(key) and not run.nodes.attributes[node]:
        return False
    if unlikely(not slot.ints.size):
        fill_ints(&slot.ints, run.nodes.count, NOT_LOOKED_UP)
        reserve_ints(&slot.more, run.nodes.count)
    if slot.ints.data[node] == NOT_LOOKED_UP:
        look_up(run, key, node)
    if slot.ints.data[node] == ABSENT:
        return False
    value[0] = span_of(STRING, node, node, slot.ints.data[node] - 1, slot.more.data[node])
    if is_written(key) and is_for_machines(run.program.strings[key.name]):
        value.origin = MACHINE_TEXT
    return True


cdef int inherited_attribute(Run* run, const AttributeKey* key, int32_t leaf, Span* value) except -1 nogil:
    """Return whether a leaf inherits the attribute from the inline elements around it, and if so set `value`.

    The name of such an element counts as an attribute with an empty value.
    """
    cdef int32_t node = run.nodes.parent[leaf]
    while node >= 0 and not traits_of(run.nodes.tag[node]) & BLOCK:
        spend(run.budget, 2)
        if own_attribute(run, key, node, value):
            return True
        if slices_equal(tag_name(run.tree, run.nodes.tag[node]), run.program.strings[key.name]):
            value[0] = span_of(STRING, node, node, 0, 0)
            return True
        node = run.nodes.parent[node]
    return False


cdef int any_attribute_of(Run* run, int32_t attribute, Span span, Span* value) except -1 nogil:
    """Call `attribute_of`, which is inline, from a function that it calls itself."""
    return attribute_of(run, attribute, span, value)


cdef inline int attribute_of(Run* run, int32_t attribute, Span span, Span* value) except -1 nogil:
    """Return whether the span has the attribute, and if so set `value` to its STRING."""
    cdef const AttributeKey* key = &run.program.attributes[attribute]
    cdef bint is_leaf = span.kind == NODE and run.nodes.tag[span.first] == T_LEAF
    cdef int32_t start
    if key.kind == ELEMENT_TEXT or key.kind == OWN_TEXT and (is_leaf or is_raw(run, span)):
        text_of(run, span, value)
        value.kind, value.first, value.origin = STRING, span.first, span.first
        return True
    if span.kind == NODE:
        if is_leaf and key.kind == INHERITED_OR_WRITTEN:
            return inherited_attribute(run, key, span.first, value)
        return own_attribute(run, key, span.first, value)
    if not (key.kind == OWN_TEXT and span.kind != STRING
            or key.kind in (INNER_HTML, OUTER_HTML, MAIN_TEXT, MARKDOWN, MAIN_MARKDOWN) and span.kind == RUN):
        return False
    start = append_computed(run, key, span)
    value[0] = span_of(STRING, span.first, span.first, start, run.text.utf8.size)
    spend(run.budget, value.end - start)
    return True
