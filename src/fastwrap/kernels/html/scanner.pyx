# One scan of a page, from UTF-8 bytes to a finished tree.

cdef int begin_scan(Scanner* s) except -1 nogil:
    s.mode, s.value_end = INITIAL, NULL
    s.formatting_count = s.template_modes.size = s.late_attributes.size = 0
    s.head = s.body = s.form = 0
    s.quirks = s.frameset_ok = True
    s.fostering = s.moved = s.unsettled = s.declined = False
    memset(&s.cost, 0, sizeof(RepairCost))
    s.stack_end = s.stack
    return grow_stack(s)


cdef int copy_attributes(Scanner* s, int32_t offset) except -1 nogil:
    cdef AttributeCursor cursor = attributes_at(s.tree, offset)
    cdef Attribute attribute
    while next_attribute(&cursor, &attribute):
        s.scratch.size = 0
        append_value(&s.scratch, attribute.value, cursor.limit)
        append_attribute_source(&s.tree.merged, attribute.name, contents(&s.scratch))
    return 0


cdef int merge_late_attributes(Scanner* s, int32_t node) except -1 nogil:
    """Join the attributes of all the start tags of `html` or `body`. As ever, the first of a name wins."""
    cdef Py_ssize_t start = s.tree.merged.size, at
    copy_attributes(s, s.nodes.attributes[node])
    for at in range(0, s.late_attributes.size, 2):
        if s.late_attributes.data[at] == node:
            copy_attributes(s, s.late_attributes.data[at + 1])
    append_byte(&s.tree.merged, c'>')
    s.nodes.attributes[node] = ~start
    return 0


cdef int build_html_tree(Scanner* s) except -1 nogil:
    push(s, add_node(&s.nodes, T_HTML, -1, 0), T_HTML, TRAITS[<int>T_HTML])
    push_marker(s)
    scan_all_tokens(s)
    s.tree.quirks = s.quirks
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


cdef int scan(Scanner* s, Tree* tree, Slice source, Syntax syntax, Allowance* allowance, bint auditing) except -1 nogil:
    """Fill the tree. It is of no use if the scanner has `declined`, but the limits have been enforced."""
    reset_tree(tree, source)
    s.tree, s.nodes, s.allowance, s.auditing = tree, tree.nodes, allowance, auditing
    try:
        build_tree(s, syntax)
    finally:
        tree.nodes = s.nodes
    return 0
