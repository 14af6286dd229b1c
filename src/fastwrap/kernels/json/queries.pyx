# Evaluates JMESPath queries, such as `offers[?inStock].price`, over a JSON document.
#
# A query is a tree of `QueryNode` (query.pxd), and members.pyx declares `JsonValue` and the reader, `Json`. A result
# goes to `out`. To make a list, a function notes the size of the reader's `pending` as `base`, adds items, and calls
# `end_list`. A query that needs more than is done here, such as an error for a wrong type or a comparison of two
# objects, is declined: the jmespath library then evaluates it.

cdef enum:  # a comparison is the set of the outcomes that make it true
    OUTCOME_LESS = 1
    OUTCOME_EQUAL = 2
    OUTCOME_GREATER = 4


cdef inline JsonValue truth_value(bint truth) noexcept nogil:
    return json_value(JSON_TRUE if truth else JSON_FALSE, 0, 0, 0)


cdef inline int decline(Json* reader, JsonValue* out) noexcept nogil:
    reader.is_declined, out[0] = True, NO_VALUE
    return 0


cdef inline int add_item(Json* reader, JsonValue item) except -1 nogil:
    return append_bytes(&reader.pending, &item, sizeof(JsonValue))


cdef int end_list(Json* reader, Py_ssize_t base, JsonValue* out) except -1 nogil:
    """Make a list of the items that have been added since the reader's `pending` had the size `base`."""
    cdef int32_t start = reader.values.size // sizeof(JsonValue)
    if reader.pending.size > base:
        append_bytes(&reader.values, reader.pending.data + base, reader.pending.size - base)
    reader.pending.size = base
    out[0] = json_value(JSON_LIST, start, reader.values.size // sizeof(JsonValue), 0)
    return 0


cdef int add_items(Json* reader, JsonValue items) except -1 nogil:
    cdef Members members = members_of(items)
    cdef JsonValue _key, item
    while next_member(reader, &members, &_key, &item):
        add_item(reader, item)
    return 0


cdef int as_list(Json* reader, JsonValue* value) except -1 nogil:
    """Return whether `value` is a list. In a schema.org item, any other value but null is first made a list of one."""
    cdef Py_ssize_t base = reader.pending.size
    if reader.document.is_item and value.kind != JSON_NULL and not is_json_list(value[0]):
        add_item(reader, value[0])
        end_list(reader, base, value)
    return is_json_list(value[0])


cdef int find_in_each(Json* reader, JsonValue holders, Slice name, JsonValue* out) except -1 nogil:
    """List the members called `name` of all the `holders`. A single match stays bare, so that it can be compared."""
    cdef Members members = members_of(holders)
    cdef Py_ssize_t base = reader.pending.size
    cdef JsonValue _key, holder, found
    while next_member(reader, &members, &_key, &holder):
        find_member(reader, holder, name, &found)
        if found.kind != JSON_NULL:
            add_items(reader, found) if is_json_list(found) else add_item(reader, found)
    if reader.pending.size == base + sizeof(JsonValue):
        pop_bytes(&reader.pending, out, sizeof(JsonValue))
    return end_list(reader, base, out) if reader.pending.size > base else 0


cdef int find_member(Json* reader, JsonValue holder, Slice name, JsonValue* out) except -1 nogil:
    """Set `out` to the member called `name`, or to null. Of two members with one name, the last counts."""
    cdef Members members = members_of(holder)
    cdef JsonValue key, value
    cdef Slice text
    out[0] = NO_VALUE
    if is_json_list(holder) and reader.document.is_item:
        return find_in_each(reader, holder, name, out)
    while holder.kind == JSON_OBJECT and next_member(reader, &members, &key, &value):
        key_text(reader, key, 0, &text)
        if slices_equal(text, name):
            out[0] = value
    return 0


cdef int take_items(Json* reader, const QueryNode* node, JsonValue items, JsonValue* out) except -1 nogil:
    """Evaluate an index such as `[0]`, or a slice such as `[1:3]`."""
    cdef Py_ssize_t base = reader.pending.size, count, first, stop
    cdef Members members
    cdef JsonValue _key, item
    out[0] = NO_VALUE
    if not as_list(reader, &items):
        return 0
    count, members = 0, members_of(items)
    while (node.first < 0 or node.stop < 0 or count < node.stop) and next_member(reader, &members, &_key, &item):
        add_item(reader, item)
        count += 1
    first = node.first + (count if node.first < 0 else 0)
    stop = node.stop + (count if node.stop < 0 else 0)
    end_list(reader, base, &items)
    if node.kind == SLICE_QUERY:
        first = min(max(first, 0), count)
        out[0] = json_value(JSON_LIST, items.start + first, items.start + min(max(stop, first), count), 0)
    elif 0 <= first < count:
        out[0] = (<const JsonValue*>reader.values.data)[items.start + first]
    return 0


cdef int is_true(Json* reader, JsonValue value) except -1 nogil:
    """Return whether JMESPath counts the value as true. Null, false and an empty string, list or object are false."""
    cdef Members members = members_of(value)
    cdef JsonValue _key, _item
    cdef Slice text
    if is_json_text(value):
        string_text(reader, value, 0, &text)
        return text.start != text.end
    if value.kind == JSON_OBJECT or is_json_list(value):
        return next_member(reader, &members, &_key, &_item)
    reader.is_broken |= value.kind == JSON_NULL and value.null_cause == COMPUTED
    return value.kind not in (JSON_NULL, JSON_FALSE)


cdef int project(Json* reader, const QueryNode* node, JsonValue items, JsonValue* out) except -1 nogil:
    """List what `node.right` gives for each item that meets the node's condition, leaving out nulls."""
    cdef Members members = members_of(items)
    cdef Py_ssize_t base = reader.pending.size
    cdef JsonValue _key, item, found
    while next_member(reader, &members, &_key, &item):
        if node.condition >= 0:
            evaluate_query(reader, node.condition, item, &found)
        if node.condition < 0 or is_true(reader, found):
            evaluate_query(reader, node.right, item, &found)
            if found.kind != JSON_NULL:
                add_item(reader, found)
    return end_list(reader, base, out)


cdef int flatten_items(Json* reader, JsonValue items, JsonValue* out) except -1 nogil:
    cdef Members members = members_of(items)
    cdef Py_ssize_t base = reader.pending.size
    cdef JsonValue _key, item
    while next_member(reader, &members, &_key, &item):
        add_items(reader, item) if is_json_list(item) else add_item(reader, item)
    return end_list(reader, base, out)


cdef int list_members(Json* reader, JsonValue holder, JsonValue* out) except -1 nogil:
    """List an object's values. Decline the query if the object has a key twice."""
    cdef Members members = members_of(holder)
    cdef Py_ssize_t base = reader.pending.size, count = 0
    cdef JsonValue key, value
    cdef Slice text
    clear_names(&reader.keys)
    while next_member(reader, &members, &key, &value):
        key_text(reader, key, 0, &text)
        reader.is_declined |= intern_name(&reader.keys, text) != count
        add_item(reader, value)
        count += 1
    return end_list(reader, base, out)


cdef double number_of(Json* reader, JsonValue value) noexcept nogil:
    cdef double number = 0
    cdef bint _is_whole
    if value.kind == JSON_NUMBER:
        reader.is_declined |= not read_short_number(source_of(reader, value), &number, &_is_whole)
        return number
    return value.count if value.kind == JSON_COUNT else reader.nodes[value.query_node].number


cdef int compare_values(
    Json* reader, int32_t outcomes, JsonValue left, JsonValue right, JsonValue* out
) except -1 nogil:
    cdef bint is_ordering = outcomes != OUTCOME_EQUAL and outcomes != OUTCOME_LESS | OUTCOME_GREATER
    cdef Slice left_text, right_text
    cdef double difference
    if is_json_number(left) and is_json_number(right):
        difference = number_of(reader, left) - number_of(reader, right)
    elif is_json_text(left) and is_json_text(right):
        string_text(reader, left, 0, &left_text)
        string_text(reader, right, 1, &right_text)
        difference = (memcmp(left_text.start, right_text.start,
                             min(left_text.end - left_text.start, right_text.end - right_text.start))
                      or (left_text.end - left_text.start) - (right_text.end - right_text.start))
    elif is_ordering:
        out[0] = NO_VALUE
        reader.is_declined |= ((is_json_text(left) or is_json_number(left))
                               and (is_json_text(right) or is_json_number(right)))
        return 0
    elif is_json_list(left) and is_json_list(right) or left.kind == right.kind == JSON_OBJECT:
        return decline(reader, out)
    else:
        difference = left.kind != right.kind
    out[0] = truth_value(
        outcomes & (OUTCOME_LESS if difference < 0 else OUTCOME_EQUAL if difference == 0 else OUTCOME_GREATER))
    return 0


cdef int search_value(Json* reader, int32_t kind, JsonValue subject, JsonValue wanted, JsonValue* out) except -1 nogil:
    """Evaluate contains(), starts_with() or ends_with(), as `kind` says."""
    cdef Members members = members_of(subject)
    cdef JsonValue _key, item
    cdef Slice text, part
    cdef Py_ssize_t size
    if not is_json_text(wanted) or not (is_json_text(subject) or kind == CONTAINS_QUERY and is_json_list(subject)):
        return decline(reader, out)
    if is_json_list(subject):
        out[0] = truth_value(False)
        while out.kind == JSON_FALSE and next_member(reader, &members, &_key, &item):
            compare_values(reader, OUTCOME_EQUAL, item, wanted, out)
        return 0
    string_text(reader, subject, 0, &text)
    string_text(reader, wanted, 1, &part)
    size = min(part.end - part.start, text.end - text.start)
    if kind == STARTS_WITH_QUERY:
        text.end = text.start + size
    elif kind == ENDS_WITH_QUERY:
        text.start = text.end - size
    out[0] = truth_value(part.start == part.end or find_text(text.start, text.end, part) != NULL)
    return 0


cdef int length_of_value(Json* reader, JsonValue value, JsonValue* out) except -1 nogil:
    """Evaluate length(): the characters of a string, or the items of a list."""
    cdef Py_ssize_t base = reader.pending.size, index
    cdef Slice text
    out[0] = json_value(JSON_COUNT, 0, 0, 0)
    if is_json_text(value):
        string_text(reader, value, 0, &text)
        for index in range(text.end - text.start):
            out.count += text.start[index] & 0xC0 != 0x80  # all but UTF-8's continuation bytes
    elif as_list(reader, &value):
        add_items(reader, value)
        out.count, reader.pending.size = (reader.pending.size - base) // sizeof(JsonValue), base
    else:
        decline(reader, out)
    return 0


cdef int make_list(Json* reader, const QueryNode* node, JsonValue current, JsonValue* out) except -1 nogil:
    """Evaluate a list of expressions, such as `[name, price]`."""
    cdef Py_ssize_t base = reader.pending.size
    while True:
        evaluate_query(reader, node.left, current, out)
        add_item(reader, out[0])
        if node.right < 0:
            return end_list(reader, base, out)
        node = &reader.nodes[node.right]


cdef int apply_to_left(
    Json* reader, const QueryNode* node, JsonValue current, JsonValue left, JsonValue* out
) except -1 nogil:
    """Finish evaluating a node whose left operand has given the value `left`."""
    cdef Py_ssize_t base = reader.pending.size
    cdef JsonValue right
    out[0] = NO_VALUE
    if node.kind == CHAIN_QUERY:
        return evaluate_query(reader, node.right, left, out)
    if node.kind == PROJECTION_QUERY:
        return project(reader, node, left, out) if as_list(reader, &left) else 0
    if node.kind == FLATTEN_QUERY:
        return flatten_items(reader, left, out) if as_list(reader, &left) else 0
    if node.kind == VALUES_QUERY:
        return list_members(reader, left, out) if left.kind == JSON_OBJECT else 0
    if node.kind == LENGTH_QUERY:
        return length_of_value(reader, left, out)
    if node.kind == NOT_QUERY:
        out[0] = truth_value(not is_true(reader, left))
        return 0
    out[0] = left
    if node.kind == TO_ARRAY_QUERY:
        return 0 if is_json_list(left) else add_item(reader, left) or end_list(reader, base, out)
    if node.kind in (OR_QUERY, AND_QUERY):
        if is_true(reader, left) == (node.kind == AND_QUERY):
            return evaluate_query(reader, node.right, current, out)
        return 0
    evaluate_query(reader, node.right, current, &right)
    if node.kind == NOT_NULL_QUERY:
        out[0] = right if left.kind == JSON_NULL and left.null_cause != COMPUTED else left
        return 0
    if node.kind == COMPARISON_QUERY:
        return compare_values(reader, node.first, left, right, out)
    if node.kind in (CONTAINS_QUERY, STARTS_WITH_QUERY, ENDS_WITH_QUERY):
        return search_value(reader, node.kind, left, right, out)
    return unknown_kind("query", node.kind)


cdef int evaluate_query(Json* reader, int32_t number, JsonValue current, JsonValue* out) except -1 nogil:
    """Evaluate the query node with that number on the value `current`."""
    cdef const QueryNode* node = &reader.nodes[number]
    cdef JsonValue left
    spend(reader.budget, 1)
    if node.kind == FIELD_QUERY:
        find_member(reader, current, reader.strings[node.text], out)
    elif node.kind == CURRENT_QUERY:
        out[0] = current
    elif node.kind in (INDEX_QUERY, SLICE_QUERY):
        take_items(reader, node, current, out)
    elif node.kind in (TEXT_QUERY, NUMBER_QUERY):
        out[0] = json_value(JSON_TEXT_LITERAL if node.kind == TEXT_QUERY else JSON_NUMBER_LITERAL, 0, 0, number)
    elif node.kind in (TRUE_QUERY, FALSE_QUERY):
        out[0] = truth_value(node.kind == TRUE_QUERY)
    elif node.kind == NULL_QUERY or node.kind == LIST_QUERY and current.kind == JSON_NULL:
        out[0] = NO_VALUE
    elif node.kind == LIST_QUERY:
        make_list(reader, node, current, out)
    else:
        evaluate_query(reader, node.left, current, &left)
        apply_to_left(reader, node, current, left, out)
    return 0
