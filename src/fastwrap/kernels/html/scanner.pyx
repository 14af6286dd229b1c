# Runs the scanner, our parser, over a page: from UTF-8 bytes to a finished tree (flat_page.pxd).
#
# `scan` reads a whole page. `scan_to` and `resume_scan` read HTML in stages, so that the caller can stop once it has
# what it needs. A paused scan is "quiet" if later markup cannot rearrange the nodes so far. `s` is the `Scanner`
# (stack.pyx).

cdef int begin_scan(Scanner* s) except -1 nogil:
    s.mode, s.value_end, s.resume = INITIAL, NULL, NULL
    s.formatting_count = s.template_modes.size = s.late_attributes.size = 0
    s.head = s.body = s.form = 0
    s.quirks = s.frameset_ok = True
    s.fostering = s.moved = s.unsettled = s.declined = False
    memset(&s.cost, 0, sizeof(RepairCost))
    s.stack_end = s.stack
    return grow_stack(s)


cdef int copy_attributes(Scanner* s, int32_t offset) except -1 nogil:
    """Append the attributes at `offset` to the tree's `merged` buffer."""
    cdef AttributeCursor cursor = attributes_at(s.tree, offset)
    cdef Attribute attribute
    while next_attribute(&cursor, &attribute):
        s.scratch.size = 0
        append_value(&s.scratch, attribute.value, cursor.limit)
        append_attribute_source(&s.tree.merged, attribute.name, contents(&s.scratch))
    return 0


cdef int merge_late_attributes(Scanner* s, int32_t node) except -1 nogil:
    """Join the attributes of all the start tags of `html` or `body`. Of several with one name, the first wins."""
    cdef Py_ssize_t start = s.tree.merged.size, index
    copy_attributes(s, s.nodes.attributes[node])
    for index in range(0, s.late_attributes.size, 2):
        if s.late_attributes.data[index] == node:
            copy_attributes(s, s.late_attributes.data[index + 1])
    append_byte(&s.tree.merged, c'>')
    s.nodes.attributes[node] = ~start
    return 0


cdef int build_html_tree(Scanner* s) except -1 nogil:
    push(s, add_node(&s.nodes, T_HTML, -1, 0), T_HTML, TRAITS[<int>T_HTML] | (s.inherited[<int>T_HTML] & SKIPS_TEXT))
    push_marker(s)
    s.resume = s.tree.source.start
    return continue_html(s)


cdef int continue_html(Scanner* s) except -1 nogil:
    """Scan up to the pause. If that reaches the end of the page, finish the tree."""
    scan_all_tokens(s)
    s.tree.quirks = s.quirks
    if s.resume != NULL:
        return 0
    if s.late_attributes.size:
        merge_late_attributes(s, 0)
        if s.body:
            merge_late_attributes(s, s.body)
    if s.moved:
        copy_in_preorder(&s.nodes, &s.spare, &s.links, NULL)
        s.nodes, s.spare = s.spare, s.nodes
    elif s.unsettled:
        settle_last(&s.nodes)
    return 0


cdef int build_tree(Scanner* s, Syntax syntax) except -1 nogil:
    begin_scan(s)
    s.tree.syntax = syntax
    if syntax == HTML_SYNTAX:
        return build_html_tree(s)
    if syntax == JSON_SYNTAX:
        return build_json_tree(s)
    build_xml_tree(s)
    if s.declined:
        s.nodes.count = s.nodes.piece_count = 0
        build_tree(s, HTML_SYNTAX)
    return 0


cdef int scan_to(
    Scanner* s, Tree* tree, Slice source, Syntax syntax, Budget* budget, bint auditing, Py_ssize_t pause,
    const uint32_t* inherited,
) except -1 nogil:
    """Begin to fill the tree. A scan of HTML pauses at the first tag from the offset `pause` on."""
    reset_tree(tree, source)
    s.tree, s.nodes, s.budget, s.auditing = tree, tree.nodes, budget, auditing
    s.inherited = inherited
    s.pause = source.start + min(pause, source.end - source.start)
    try:
        build_tree(s, syntax)
    finally:
        tree.nodes = s.nodes
    return 0


cdef int scan(Scanner* s, Tree* tree, Slice source, Syntax syntax, Budget* budget, bint auditing) except -1 nogil:
    """Fill the tree. If `s.declined` is set afterward, the tree is of no use, but the limits have been enforced."""
    return scan_to(s, tree, source, syntax, budget, auditing, INT32_MAX, INHERITED)


cdef int resume_scan(Scanner* s, Py_ssize_t pause) except -1 nogil:
    s.pause = s.tree.source.start + min(pause, s.tree.source.end - s.tree.source.start)
    try:
        continue_html(s)
    finally:
        s.tree.nodes = s.nodes
    return 0


cdef inline bint may_yet_be_quiet(const Scanner* s) noexcept nogil:
    """Return whether the scan is free of the events that keep it from ever being quiet."""
    return not (s.declined or s.moved or s.unsettled or s.late_attributes.size)


cdef bint is_quiet(Scanner* s) noexcept nogil:
    """Return whether, after a pause, later markup can neither move a node of the tree nor put a new node before one.

    If so, the open elements get their last descendants so far, which makes the tree usable.
    """
    cdef Py_ssize_t index
    if s.template_modes.size or s.frameset_ok and s.body:
        return False
    for index in range(s.current + 1 - s.stack):
        if s.stack[index].tag == T_TABLE or s.stack[index].traits & FORMATTING:
            return False
        s.nodes.last[s.stack[index].node] = s.nodes.count - 1
    return True


cdef const uint8_t* last_start_tag(
    const uint8_t* start, const uint8_t* stop, const uint8_t* end, Slice name
) noexcept nogil:
    """Return the `<` of the last thing before `stop` that looks like a start tag called `name`, or NULL."""
    cdef uint8_t opening[8]
    cdef Py_ssize_t size = min(name.end - name.start, 7)
    opening[0] = c'<'
    memcpy(opening + 1, name.start, size)
    while True:
        stop = find_last(start, stop + min(size, end - stop), slice_of(opening, opening + 1 + size))
        if stop == NULL or names_tag(stop + 1, end, name):
            return stop
