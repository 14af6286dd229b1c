# Declares the state of the scanner, our HTML parser, and implements the HTML standard's stack of open elements.
#
# The terms are those of the standard's section "Tree construction". An element is open from its start tag until it is
# closed, and the current element is the innermost open one. Traits are the flags of tags.pyx. To foster a node is to
# move it before the table that it is misplaced in. In all of html/, `s` is the `Scanner`.
#
# _core.pyx includes this file after the ones that it uses. tree.pyx adds to `Nodes`, the arrays of the page's nodes, in
# which text has the tag T_LEAF. No element has that tag, so it also serves as "none". base/limits.pyx has `spend`,
# which counts work against the page's `Budget`, and `exceed`, which refuses the page. The scanner declines the few
# pages whose tree it cannot build, and the library selectolax then parses ("repairs") them; see repair.pyx.

cdef enum Mode:  # the standard's insertion modes; a bit each, so that one test tells a group
    IN_BODY = 1 << 0  # comments are not nodes, so the modes after the body are this one too
    IN_CELL = 1 << 1
    IN_CAPTION = 1 << 2
    IN_TABLE = 1 << 3
    IN_TABLE_BODY = 1 << 4
    IN_ROW = 1 << 5
    IN_COLUMN_GROUP = 1 << 6
    IN_TEMPLATE = 1 << 7
    INITIAL = 1 << 8
    BEFORE_HEAD = 1 << 9
    IN_HEAD = 1 << 10
    IN_HEAD_NOSCRIPT = 1 << 11
    AFTER_HEAD = 1 << 12
    IN_FRAMESET = 1 << 13
    AFTER_FRAMESET = 1 << 14


cdef enum:
    BODY_MODES = IN_BODY | IN_CELL | IN_CAPTION
    TABLE_MODES = IN_TABLE | IN_TABLE_BODY | IN_ROW
    HEAD_MODES = INITIAL | BEFORE_HEAD | IN_HEAD | IN_HEAD_NOSCRIPT | AFTER_HEAD
    FRAMESET_MODES = IN_FRAMESET | AFTER_FRAMESET


cdef struct Token:  # a start tag
    int32_t tag
    int32_t attributes  # as in Nodes


cdef struct Open:  # an entry in the stack of open elements
    int32_t node
    int32_t tag  # inverted for SVG and MathML, so that it equals no HTML tag
    uint32_t traits  # its own and those it inherits


cdef struct Formatting:  # an entry in the list of active formatting elements; see formatting.pyx
    Token token  # the tag is T_LEAF in a marker
    int32_t attributes_size  # in bytes of source
    int32_t node
    int32_t level  # it is open if the stack holds `node` at this level


cdef struct RepairCost:  # measures from which repair.pyx judges what the page would cost selectolax
    int64_t tags
    int64_t deepest  # an upper bound on the depth of the stack
    int64_t cloned_bytes  # of the attributes of formatting elements that were copied
    int64_t fostered


cdef struct Scanner:
    Tree* tree
    Nodes nodes  # the tree's, held here while they grow
    Budget* budget
    const uint8_t* at  # just after the token that is being processed
    const uint8_t* pause  # the scan stops at the first tag from here on
    const uint8_t* resume  # where it has stopped; NULL if it has reached the end
    const uint8_t* value_end  # the end of the last attribute that `walk_attributes` read
    const uint32_t* inherited  # INHERITED, or a table from `inherited_for_text_in`
    Mode mode
    Open* stack
    Open* current  # the top of the stack
    Open* stack_end  # a push that reaches this calls `grow_stack`
    Py_ssize_t stack_capacity
    Formatting* formatting  # the list of active formatting elements; it starts with a marker
    Py_ssize_t formatting_count
    Py_ssize_t formatting_capacity
    Ints template_modes  # a Mode for each open `template`
    Ints late_attributes  # from repeated `html` or `body` tags: pairs of the node and the attributes' offset
    int32_t head, body, form  # nodes, or 0
    bint quirks
    bint frameset_ok  # the standard's flag: a `frameset` may still replace the body
    bint fostering  # what is inserted into a table now is fostered
    bint moved  # the nodes are no longer in preorder
    bint unsettled  # an element left the stack before its descendants, so `nodes.last` must be computed again
    bint declined  # the scanner cannot build this page's tree; see repair.pyx and xml.pyx
    bint auditing  # a second pass, to learn what a repair would cost
    int64_t uncounted_bytes  # a tag of at most this size cannot exceed the limit on attributes, so none are counted
    RepairCost cost
    Bytes scratch
    Nodes spare  # this and `links` are working space for reorder.pyx
    Links links


cdef inline Token implied(int32_t tag) noexcept nogil:
    """Return a start tag that the source does not have, with no attributes."""
    cdef Token token
    token.tag = tag
    token.attributes = 0
    return token


cdef int grow_stack(Scanner* s) except -1 nogil:
    cdef Py_ssize_t depth = s.stack_end - s.stack
    if depth >= s.budget.depth:
        exceed("depth", s.budget.depth)
    if depth == s.stack_capacity:
        s.stack = <Open*>grown(s.stack, &s.stack_capacity, depth + 1, sizeof(Open))
    # Growing in small steps keeps a bound on the depth with no work per element.
    s.cost.deepest = min(depth + 32, s.stack_capacity, s.budget.depth)
    s.stack_end = s.stack + s.cost.deepest
    s.current = s.stack + depth - 1
    return 0


cdef inline int push(Scanner* s, int32_t node, int32_t tag, uint32_t traits) except -1 nogil:
    """Open an element. The stack may move, so any `Open*` that the caller holds is no longer valid."""
    if unlikely(s.current + 1 == s.stack_end):
        grow_stack(s)
    s.current += 1
    s.current.node = node
    s.current.tag = tag
    s.current.traits = traits
    return 0


cdef inline void pop(Scanner* s) noexcept nogil:
    s.nodes.last[s.current.node] = s.nodes.count - 1
    s.current -= 1


cdef inline void pop_through(Scanner* s, Open* element) noexcept nogil:
    """Pop elements until `element` has been popped."""
    while s.current >= element:
        pop(s)


cdef int remove_open(Scanner* s, Open* element) except -1 nogil:
    """Take an element out of the stack, and leave open the elements inside it."""
    cdef Py_ssize_t index
    if element == s.current:
        pop(s)
        return 0
    spend(s.budget, s.current - element + s.formatting_count)
    memmove(element, element + 1, (s.current - element) * sizeof(Open))
    s.current -= 1
    s.unsettled = True
    for index in range(s.formatting_count):
        s.formatting[index].level -= s.formatting[index].level > element - s.stack
    return 0


cdef inline Open* find_open(Scanner* s, int32_t tag, uint32_t barrier) except NULL nogil:
    """Return the innermost open element that is `tag` or has a `barrier` trait. The root stops every search."""
    cdef Open* element = s.current
    while element.tag != tag and not element.traits & barrier:
        element -= 1
    spend(s.budget, s.current - element)
    return element


cdef inline int in_scope(Scanner* s, int32_t tag, uint32_t barrier) except -1 nogil:
    """Return whether a `tag` element is open, with no element that has a `barrier` trait open inside it."""
    return find_open(s, tag, barrier).tag == tag


cdef inline int close_in_scope(Scanner* s, int32_t tag, uint32_t barrier) except -1 nogil:
    """Close the `tag` element and all inside it if it is in scope. Return whether it was."""
    cdef Open* element = find_open(s, tag, barrier)
    if element.tag != tag:
        return False
    pop_through(s, element)
    return True


cdef inline int close_paragraph(Scanner* s) except -1 nogil:
    if s.current.traits & P_IN_SCOPE:
        close_in_scope(s, T_P, SCOPE)
    return 0


cdef inline void close_implied(Scanner* s, int32_t spared) noexcept nogil:
    """Close the current elements whose end tags may be left out, stopping at a `spared` one. T_LEAF spares none."""
    while s.current.traits & IMPLIED_END and s.current.tag != spared:
        pop(s)


cdef int32_t foster_parent(Scanner* s) except -1 nogil:
    """Return the parent for a node that is fostered out of the innermost table.

    "Before that table" is written as a number below -1, and reorder.pyx moves the node there when the scan has ended.
    """
    cdef Open* holder = find_open(s, T_TABLE, TABLE_SCOPE)
    s.moved = True
    s.cost.fostered += 1
    return before_table(holder.node) if holder.tag == T_TABLE else holder.node


cdef inline int32_t insertion_parent(Scanner* s, Open* target) except -1 nogil:
    """Return the parent for a new node inside `target`. That is `target`, unless the node is fostered."""
    return foster_parent(s) if unlikely(s.fostering) and target.traits & FOSTERS else target.node


cdef inline int32_t insert_void(Scanner* s, Token token) except -1 nogil:
    """Add an element without opening it, and return its node."""
    return add_node(&s.nodes, token.tag, insertion_parent(s, s.current), token.attributes)


cdef inline int32_t insert(Scanner* s, Token token) except -1 nogil:
    """Add an element, open it, and return its node."""
    cdef int32_t node = insert_void(s, token), known = min(token.tag, <int32_t>KNOWN_TAGS)
    push(s, node, token.tag, TRAITS[known] | (s.current.traits & s.inherited[known]))
    return node


cdef inline int insert_text(Scanner* s, const uint8_t* start, const uint8_t* end, int reading, Ink ink) except -1 nogil:
    """Add a piece of text. `reading` has the flags for decoding it, and `ink` says whether it is more than spaces."""
    if start == end or s.current == s.stack:  # only whitespace around the head and body lands in the root
        return 0
    return add_text(
        &s.nodes, insertion_parent(s, s.current), start - s.tree.source.start, end - s.tree.source.start,
        reading | (s.current.traits & (VERBATIM | HIDDEN)) | (HAS_INK if ink == SOLID else 0))


cdef inline bint is_self_closing(const Scanner* s) noexcept nogil:
    """Return whether the tag that was just read ends in a slash that is not part of an unquoted value."""
    return s.at[-2] == c'/' and s.value_end != s.at - 1


cdef int token_attribute(Scanner* s, Token token, const char* name) except -1 nogil:
    """Return whether the token has the attribute `name`, and leave its decoded value in `s.scratch`."""
    cdef AttributeCursor cursor = attributes_at(s.tree, token.attributes)
    cdef Slice value
    s.scratch.size = 0
    if not find_attribute(&cursor, slice_of(<const uint8_t*>name, <const uint8_t*>name + strlen(name)), &value):
        return False
    append_value(&s.scratch, value, cursor.limit)
    return True


cdef void free_scanner(Scanner* s) noexcept nogil:
    free(s.stack)
    free(s.formatting)
    free(s.template_modes.data)
    free(s.late_attributes.data)
    free(s.scratch.data)
    free_nodes(&s.spare)
    free_links(&s.links)
