# JMESPath over a document. Where its answer would take more than is done here, such as an error for a wrong type or a
# comparison of two objects, the query is declined.

cdef inline JsonValue truth_value(bint truth) noexcept nogil:
    return json_value(JSON_TRUE if truth else JSON_FALSE, 0, 0, 0)


cdef inline int decline(Json* j, JsonValue* out) noexcept nogil:
    j.is_declined, out[0] = True, NO_VALUE
    return 0


cdef inline int add_item(Json* j, JsonValue item) except -1 nogil:
    return append_bytes(&j.pending, &item, sizeof(JsonValue))


cdef int end_list(Json* j, Py_ssize_t base, JsonValue* out) except -1 nogil:
    """Of the items that have been added since the reader's `pending` had that size."""
    cdef int32_t start = j.values.size // sizeof(JsonValue)
    if j.pending.size > base:
        append_bytes(&j.values, j.pending.data + base, j.pending.size - base)
    j.pending.size = base
    out[0] = json_value(JSON_LIST, start, j.values.size // sizeof(JsonValue), 0)
    return 0


cdef int add_items(Json* j, JsonValue items) except -1 nogil:
    cdef Members members = members_of(items)
    cdef JsonValue _key, item
    while next_member(j, &members, &_key, &item):
        add_item(j, item)
    return 0


cdef int as_list(Json* j, JsonValue* value) except -1 nogil:
    """Whether it is one. In an item, any value is."""
    cdef Py_ssize_t base = j.pending.size
    if j.document.is_item and value.kind != JSON_NULL and not is_json_list(value[0]):
        add_item(j, value[0])
        end_list(j, base, value)
    return is_json_list(value[0])


cdef int find_in_each(Json* j, JsonValue holders, Slice name, JsonValue* out) except -1 nogil:
    """One that is found stands by itself, so that it can be compared."""
    cdef Members members = members_of(holders)
    cdef Py_ssize_t base = j.pending.size
    cdef JsonValue _key, holder, found
    while next_member(j, &members, &_key, &holder):
        find_member(j, holder, name, &found)
        if found.kind != JSON_NULL:
            add_items(j, found) if is_json_list(found) else add_item(j, found)
    if j.pending.size == base + sizeof(JsonValue):
        pop_bytes(&j.pending, out, sizeof(JsonValue))
    return end_list(j, base, out) if j.pending.size > base else 0


cdef int find_member(Json* j, JsonValue holder, Slice name, JsonValue* out) except -1 nogil:
    """Of two with one name, the last counts."""
    cdef Members members = members_of(holder)
    cdef JsonValue key, value
    cdef Slice text
    out[0] = NO_VALUE
    if is_json_list(holder) and j.document.is_item:
        return find_in_each(j, holder, name, out)
    while holder.kind == JSON_OBJECT and next_member(j, &members, &key, &value):
        key_text(j, key, 0, &text)
        if slices_equal(text, name):
            out[0] = value
    return 0


cdef int take_items(Json* j, const QueryNode* node, JsonValue items, JsonValue* out) except -1 nogil:
    """An index or a slice."""
    cdef Py_ssize_t base = j.pending.size, count, first, stop
    cdef Members members
    cdef JsonValue _key, item
    out[0] = NO_VALUE
    if not as_list(j, &items):
        return 0
    count, members = 0, members_of(items)
    while (node.first < 0 or node.stop < 0 or count < node.stop) and next_member(j, &members, &_key, &item):
        add_item(j, item)
        count += 1
    first = node.first + (count if node.first < 0 else 0)
    stop = node.stop + (count if node.stop < 0 else 0)
    end_list(j, base, &items)
    if node.kind == SLICE_QUERY:
        first = min(max(first, 0), count)
        out[0] = json_value(JSON_LIST, items.start + first, items.start + min(max(stop, first), count), 0)
    elif 0 <= first < count:
        out[0] = (<const JsonValue*>j.values.data)[items.start + first]
    return 0


cdef int is_true(Json* j, JsonValue value) except -1 nogil:
    cdef Members members = members_of(value)
    cdef JsonValue _key, _item
    cdef Slice text
    if is_json_text(value):
        string_text(j, value, 0, &text)
        return text.start != text.end
    if value.kind == JSON_OBJECT or is_json_list(value):
        return next_member(j, &members, &_key, &_item)
    j.is_broken |= value.kind == JSON_NULL and value.null_cause == COMPUTED
    return value.kind not in (JSON_NULL, JSON_FALSE)


cdef int project(Json* j, const QueryNode* node, JsonValue items, JsonValue* out) except -1 nogil:
    cdef Members members = members_of(items)
    cdef Py_ssize_t base = j.pending.size
    cdef JsonValue _key, item, found
    while next_member(j, &members, &_key, &item):
        if node.condition >= 0:
            evaluate_query(j, node.condition, item, &found)
        if node.condition < 0 or is_true(j, found):
            evaluate_query(j, node.right, item, &found)
            if found.kind != JSON_NULL:
                add_item(j, found)
    return end_list(j, base, out)


cdef int flatten_items(Json* j, JsonValue items, JsonValue* out) except -1 nogil:
    cdef Members members = members_of(items)
    cdef Py_ssize_t base = j.pending.size
    cdef JsonValue _key, item
    while next_member(j, &members, &_key, &item):
        add_items(j, item) if is_json_list(item) else add_item(j, item)
    return end_list(j, base, out)


cdef int list_members(Json* j, JsonValue holder, JsonValue* out) except -1 nogil:
    cdef Members members = members_of(holder)
    cdef Py_ssize_t base = j.pending.size, count = 0
    cdef JsonValue key, value
    cdef Slice text
    clear_names(&j.keys)
    while next_member(j, &members, &key, &value):
        key_text(j, key, 0, &text)
        j.is_declined |= intern_name(&j.keys, text) != count
        add_item(j, value)
        count += 1
    return end_list(j, base, out)


cdef double number_of(Json* j, JsonValue value) noexcept nogil:
    cdef double number = 0
    cdef bint _is_whole
    if value.kind == JSON_NUMBER:
        j.is_declined |= not read_short_number(source_of(j, value), &number, &_is_whole)
        return number
    return value.count if value.kind == JSON_COUNT else j.nodes[value.query_node].number


cdef int compare_values(Json* j, int32_t orders, JsonValue left, JsonValue right, JsonValue* out) except -1 nogil:
    cdef bint is_ordering = orders != 2 and orders != 5
    cdef Slice ours, theirs
    cdef double difference
    if is_json_number(left) and is_json_number(right):
        difference = number_of(j, left) - number_of(j, right)
    elif is_json_text(left) and is_json_text(right):
        string_text(j, left, 0, &ours)
        string_text(j, right, 1, &theirs)
        difference = (memcmp(ours.start, theirs.start, min(ours.end - ours.start, theirs.end - theirs.start))
                      or (ours.end - ours.start) - (theirs.end - theirs.start))
    elif is_ordering:
        out[0] = NO_VALUE
        j.is_declined |= (is_json_text(left) or is_json_number(left)) and (is_json_text(right) or is_json_number(right))
        return 0
    elif is_json_list(left) and is_json_list(right) or left.kind == right.kind == JSON_OBJECT:
        return decline(j, out)
    else:
        difference = left.kind != right.kind
    out[0] = truth_value(orders & (1 if difference < 0 else 2 if difference == 0 else 4))
    return 0


cdef int search_value(Json* j, int32_t kind, JsonValue subject, JsonValue wanted, JsonValue* out) except -1 nogil:
    cdef Members members = members_of(subject)
    cdef JsonValue _key, item
    cdef Slice text, part
    cdef Py_ssize_t size
    if not is_json_text(wanted) or not (is_json_text(subject) or kind == CONTAINS_QUERY and is_json_list(subject)):
        return decline(j, out)
    if is_json_list(subject):
        out[0] = truth_value(False)
        while out.kind == JSON_FALSE and next_member(j, &members, &_key, &item):
            compare_values(j, 2, item, wanted, out)
        return 0
    string_text(j, subject, 0, &text)
    string_text(j, wanted, 1, &part)
    size = min(part.end - part.start, text.end - text.start)
    if kind == STARTS_WITH_QUERY:
        text.end = text.start + size
    elif kind == ENDS_WITH_QUERY:
        text.start = text.end - size
    out[0] = truth_value(part.start == part.end or find_text(text.start, text.end, part) != NULL)
    return 0


cdef int measure(Json* j, JsonValue value, JsonValue* out) except -1 nogil:
    cdef Py_ssize_t base = j.pending.size, index
    cdef Slice text
    out[0] = json_value(JSON_COUNT, 0, 0, 0)
    if is_json_text(value):
        string_text(j, value, 0, &text)
        for index in range(text.end - text.start):
            out.count += text.start[index] & 0xC0 != 0x80
    elif as_list(j, &value):
        add_items(j, value)
        out.count, j.pending.size = (j.pending.size - base) // sizeof(JsonValue), base
    else:
        decline(j, out)
    return 0


cdef int make_list(Json* j, const QueryNode* node, JsonValue current, JsonValue* out) except -1 nogil:
    cdef Py_ssize_t base = j.pending.size
    while True:
        evaluate_query(j, node.left, current, out)
        add_item(j, out[0])
        if node.right < 0:
            return end_list(j, base, out)
        node = &j.nodes[node.right]


cdef int apply_to_left(
    Json* j, const QueryNode* node, JsonValue current, JsonValue left, JsonValue* out
) except -1 nogil:
    cdef Py_ssize_t base = j.pending.size
    cdef JsonValue right
    out[0] = NO_VALUE
    if node.kind == CHAIN_QUERY:
        return evaluate_query(j, node.right, left, out)
    if node.kind == PROJECTION_QUERY:
        return project(j, node, left, out) if as_list(j, &left) else 0
    if node.kind == FLATTEN_QUERY:
        return flatten_items(j, left, out) if as_list(j, &left) else 0
    if node.kind == VALUES_QUERY:
        return list_members(j, left, out) if left.kind == JSON_OBJECT else 0
    if node.kind == LENGTH_QUERY:
        return measure(j, left, out)
    if node.kind == NOT_QUERY:
        out[0] = truth_value(not is_true(j, left))
        return 0
    out[0] = left
    if node.kind == TO_ARRAY_QUERY:
        return 0 if is_json_list(left) else add_item(j, left) or end_list(j, base, out)
    if node.kind in (OR_QUERY, AND_QUERY):
        return evaluate_query(j, node.right, current, out) if is_true(j, left) == (node.kind == AND_QUERY) else 0
    evaluate_query(j, node.right, current, &right)
    if node.kind == NOT_NULL_QUERY:
        out[0] = right if left.kind == JSON_NULL and left.null_cause != COMPUTED else left
        return 0
    if node.kind == COMPARISON_QUERY:
        return compare_values(j, node.first, left, right, out)
    if node.kind in (CONTAINS_QUERY, STARTS_WITH_QUERY, ENDS_WITH_QUERY):
        return search_value(j, node.kind, left, right, out)
    return unknown_kind("query", node.kind)


cdef int evaluate_query(Json* j, int32_t number, JsonValue current, JsonValue* out) except -1 nogil:
    cdef const QueryNode* node = &j.nodes[number]
    cdef JsonValue left
    spend(j.budget, 1)
    if node.kind == FIELD_QUERY:
        find_member(j, current, j.strings[node.text], out)
    elif node.kind == CURRENT_QUERY:
        out[0] = current
    elif node.kind in (INDEX_QUERY, SLICE_QUERY):
        take_items(j, node, current, out)
    elif node.kind in (TEXT_QUERY, NUMBER_QUERY):
        out[0] = json_value(JSON_TEXT_LITERAL if node.kind == TEXT_QUERY else JSON_NUMBER_LITERAL, 0, 0, number)
    elif node.kind in (TRUE_QUERY, FALSE_QUERY):
        out[0] = truth_value(node.kind == TRUE_QUERY)
    elif node.kind == NULL_QUERY or node.kind == LIST_QUERY and current.kind == JSON_NULL:
        out[0] = NO_VALUE
    elif node.kind == LIST_QUERY:
        make_list(j, node, current, out)
    else:
        evaluate_query(j, node.left, current, &left)
        apply_to_left(j, node, current, left, out)
    return 0
