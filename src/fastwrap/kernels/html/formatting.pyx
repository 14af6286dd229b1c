# Implements the HTML standard's list of active formatting elements, and its adoption agency algorithm.
#
# Both repair misnested tags such as `b`, `i` and `a`. The list remembers those elements so that they can be reopened:
# in `<p><b>x<p>y`, the y is bold too. A marker in the list keeps them out of a table cell or the like. The adoption
# agency handles an end tag that comes inside a block: `<b>x<p>y</b>z` becomes `<b>x</b><p><b>y</b>z</p>`. `s` is the
# `Scanner`, which stack.pyx declares with `Formatting` and `Open`.
#
# `s.formatting` is the list. A marker is an entry with the tag `T_LEAF`. Entry 0 is always one, so index 0 can mean
# "not found". `s.stack` holds the open elements, and `s.current` points at the innermost. An entry's `level` is its
# element's index in that stack. `traits` are bits for the standard's categories of tags, such as `SPECIAL`. `spend`
# charges steps of work to the page's budget.

cdef enum:
    SPARE_NODES = 100_000  # how many more nodes than bytes a page may make


cdef inline int append_formatting(Scanner* s, Token token, int32_t node, Py_ssize_t level) except -1 nogil:
    if unlikely(s.formatting_count == s.formatting_capacity):
        s.formatting = <Formatting*>grown(
            s.formatting, &s.formatting_capacity, s.formatting_count + 1, sizeof(Formatting))
    s.formatting[s.formatting_count].token = token
    s.formatting[s.formatting_count].node = node
    s.formatting[s.formatting_count].level = level
    s.formatting_count += 1
    return 0


cdef inline int push_marker(Scanner* s) except -1 nogil:
    """Append a marker to the list. A marker points at the root, so it always counts as open."""
    return append_formatting(s, implied(T_LEAF), 0, 0)


cdef inline void clear_to_marker(Scanner* s) noexcept nogil:
    """Remove the last marker and all entries after it. The marker that the list starts with stays."""
    while s.formatting_count > 1:
        s.formatting_count -= 1
        if s.formatting[s.formatting_count].token.tag == T_LEAF:
            break


cdef inline void remove_formatting(Scanner* s, Py_ssize_t index) noexcept nogil:
    s.formatting_count -= 1
    memmove(&s.formatting[index], &s.formatting[index + 1], (s.formatting_count - index) * sizeof(Formatting))


cdef inline bint is_open(Scanner* s, const Formatting* entry) noexcept nogil:
    return (s.stack + entry.level <= s.current) & (s.stack[entry.level].node == entry.node)


cdef inline Py_ssize_t last_formatting(Scanner* s, int32_t tag) except -1 nogil:
    """Return the index of the last entry for `tag` after the last marker, or 0."""
    cdef Py_ssize_t index = s.formatting_count - 1
    while s.formatting[index].token.tag != tag and s.formatting[index].token.tag != T_LEAF:
        index -= 1
    spend(s.budget, s.formatting_count - index)
    return index if s.formatting[index].token.tag == tag else 0


cdef Py_ssize_t entry_for(Scanner* s, int32_t node) except -1 nogil:
    """Return the index of the node's entry in the list, or 0."""
    cdef Py_ssize_t index = s.formatting_count - 1
    while index and s.formatting[index].node != node:
        index -= 1
    spend(s.budget, s.formatting_count - index)
    return index


cdef inline int count_clone(Scanner* s, const Formatting* entry) except -1 nogil:
    """Charge for one more copy of a formatting element, and refuse a page that makes too many nodes."""
    s.cost.cloned_bytes += entry.attributes_size
    if s.nodes.count > s.tree.source.end - s.tree.source.start + SPARE_NODES:
        refuse("the page reopens so many unclosed formatting tags that it would have more nodes than bytes")
    return spend(s.budget, 4)


cdef int reopen_formatting(Scanner* s) except -1 nogil:
    """Open a copy of each element at the end of the list that is no longer open."""
    cdef Py_ssize_t first = s.formatting_count - 1, index
    while not is_open(s, &s.formatting[first - 1]):
        first -= 1
    for index in range(first, s.formatting_count):
        count_clone(s, &s.formatting[index])
        s.formatting[index].node = insert(s, s.formatting[index].token)
        s.formatting[index].level = s.current - s.stack
    return 0


cdef inline int reconstruct(Scanner* s) except -1 nogil:
    """Reopen any formatting elements that were closed early: "reconstruct the active formatting elements"."""
    if unlikely(not is_open(s, &s.formatting[s.formatting_count - 1])):
        reopen_formatting(s)
    return 0


cdef int attributes_within(Scanner* s, const Formatting* some, const Formatting* others) except -1 nogil:
    """Return whether `others` has every attribute of `some`, with the same value."""
    cdef AttributeCursor cursor = attributes_at(s.tree, some.token.attributes), search
    cdef Attribute attribute
    cdef Slice ours, theirs
    cdef Py_ssize_t size
    while next_attribute(&cursor, &attribute):
        spend(s.budget, 8 + (some.attributes_size + others.attributes_size) // 2)
        search = attributes_at(s.tree, others.token.attributes)
        if not find_attribute(&search, attribute.name, &theirs):
            return False
        search = attributes_at(s.tree, some.token.attributes)
        find_attribute(&search, attribute.name, &ours)  # the first of that name is the one that counts
        s.scratch.size = 0
        append_value(&s.scratch, ours, search.limit)
        size = s.scratch.size
        append_value(&s.scratch, theirs, search.limit)
        if s.scratch.size != 2 * size or size and memcmp(s.scratch.data, s.scratch.data + size, size) != 0:
            return False
    return True


cdef int same_attributes(Scanner* s, const Formatting* a, const Formatting* b) except -1 nogil:
    cdef const uint8_t* source = s.tree.source.start
    if a.attributes_size == b.attributes_size:
        spend(s.budget, a.attributes_size // 16)
        if memcmp(source + a.token.attributes, source + b.token.attributes, a.attributes_size) == 0:
            return True
    return attributes_within(s, a, b) and attributes_within(s, b, a)


cdef int drop_fourth_duplicate(Scanner* s) except -1 nogil:
    """Apply the standard's Noah's Ark clause: of four equal elements after the last marker, remove the earliest."""
    cdef const Formatting* newest = &s.formatting[s.formatting_count - 1]
    cdef Py_ssize_t index = s.formatting_count - 2, duplicates = 0
    while s.formatting[index].token.tag != T_LEAF:
        spend(s.budget, 1)
        if s.formatting[index].token.tag == newest.token.tag and same_attributes(s, &s.formatting[index], newest):
            duplicates += 1
            if duplicates == 3:
                remove_formatting(s, index)
                break
        index -= 1
    return 0


cdef inline int insert_formatting(Scanner* s, Token token) except -1 nogil:
    cdef int32_t node = insert(s, token)
    append_formatting(s, token, node, s.current - s.stack)
    s.formatting[s.formatting_count - 1].attributes_size = s.at - 1 - s.tree.source.start - token.attributes
    if unlikely(s.formatting_count > 4):
        drop_fourth_duplicate(s)
    return 0


cdef int adopt(Scanner* s, Py_ssize_t entry, Open* block) except -1 nogil:
    """Do one round of the adoption agency: move `block` out of a formatting element, and put a copy of that into it.

    `entry` is the formatting element's index in the list, and `block` is the standard's "furthest block": the
    outermost special element that is open inside it. `bookmark` is the index in the list where the copy goes.
    """
    cdef Formatting subject = s.formatting[entry]
    cdef Open* element = s.stack + subject.level
    cdef Open* between = block - 1
    cdef Py_ssize_t bookmark = entry, index
    cdef int32_t old_block = block.node, parent
    cdef int rounds = 0
    cdef uint32_t inherited
    # Of the elements between the two, only formatting elements among the three nearest to the block stay open.
    while between != element:
        rounds += 1
        index = entry_for(s, between.node)
        if index and rounds > 3:
            remove_formatting(s, index)
            entry -= index < entry  # a true comparison is 1; the entries after a removed one move down
            bookmark -= index < bookmark
        if not index or rounds > 3:
            remove_open(s, between)
            block -= 1
        elif between == block - 1:
            bookmark = index + 1
        between -= 1
    # Copies of those elements go after the formatting element, and the block goes into them.
    parent = insertion_parent(s, element - 1)
    between = element + 1
    while between != block:
        index = entry_for(s, between.node)
        count_clone(s, &s.formatting[index])
        parent = add_node(&s.nodes, between.tag, parent, s.formatting[index].token.attributes)
        between.node = s.formatting[index].node = parent
        between += 1
    # The block's old node keeps its children and becomes the copy, so that none of them has to move.
    block.node = add_node(&s.nodes, block.tag, parent, s.nodes.attributes[old_block])
    if s.form == old_block:
        s.form = block.node
    count_clone(s, &subject)
    s.nodes.tag[old_block] = subject.token.tag
    s.nodes.attributes[old_block] = subject.token.attributes
    s.nodes.parent[old_block] = block.node
    s.moved = True

    spend(s.budget, s.formatting_count)
    # In the stack and in the list, the copy takes the place of the formatting element, now inside the block.
    inherited = block.traits & INHERITED[subject.token.tag]
    memmove(element, element + 1, (block - element) * sizeof(Open))
    block.node, block.tag, block.traits = old_block, subject.token.tag, TRAITS[subject.token.tag] | inherited
    for index in range(s.formatting_count):  # the elements that `memmove` shifts are one level lower
        s.formatting[index].level -= element < s.stack + s.formatting[index].level <= block
    remove_formatting(s, entry)
    bookmark -= entry < bookmark
    memmove(&s.formatting[bookmark + 1], &s.formatting[bookmark], (s.formatting_count - bookmark) * sizeof(Formatting))
    s.formatting_count += 1
    subject.node, subject.level = old_block, block - s.stack
    s.formatting[bookmark] = subject
    return 0


cdef int adoption_agency(Scanner* s, int32_t tag) except -1 nogil:
    """Process the end tag of a formatting element."""
    cdef Py_ssize_t entry
    cdef Open* element
    cdef Open* above
    cdef Open* block
    cdef int _round
    if s.current.tag == tag and not entry_for(s, s.current.node):
        pop(s)
        return 0
    for _round in range(8):  # the standard's limit
        entry = last_formatting(s, tag)
        if not entry:
            close_in_scope(s, tag, SPECIAL)
            break
        if not is_open(s, &s.formatting[entry]):
            remove_formatting(s, entry)
            break
        element = s.stack + s.formatting[entry].level
        spend(s.budget, s.current - element)
        block, above = NULL, s.current
        while above != element:
            if above.traits & SCOPE:
                return 0
            if above.traits & SPECIAL:
                block = above
            above -= 1
        if block == NULL:
            pop_through(s, element)
            remove_formatting(s, entry)
            break
        adopt(s, entry, block)
    return 0


cdef int close_open_link(Scanner* s, Py_ssize_t entry) except -1 nogil:
    """Close the `a` element at index `entry` of the list, because another begins.

    It ends even if it is out of scope.
    """
    cdef int32_t node = s.formatting[entry].node
    adoption_agency(s, T_A)
    entry = entry_for(s, node)
    if entry:
        if is_open(s, &s.formatting[entry]):
            remove_open(s, s.stack + s.formatting[entry].level)
        remove_formatting(s, entry)
    return 0
