# Hands each token from the tokenizer to the tree-building rules of the current insertion mode.
#
# The insertion mode is the HTML standard's name for where the parser is, such as "in body" or "in row". A `take_`
# function deals with the commonest cases inline, and leaves the rest to a `dispatch_` function. A rule returns AGAIN to
# have its token processed once more in the new mode. `s` is the `Scanner` (stack.pyx).

cdef int dispatch_start(Scanner* s, Token token) except -1 nogil:
    cdef int outcome = start_in_foreign(s, token) if s.current.traits & FOREIGN else AGAIN
    while outcome == AGAIN:
        if s.mode == IN_ROW:
            outcome = start_in_row(s, token)
        elif s.mode == IN_TABLE_BODY:
            outcome = start_in_table_body(s, token)
        elif s.mode & BODY_MODES:
            if s.mode == IN_BODY or not traits_of(token.tag) & TABLE_PART:
                start_in_body(s, token)
                break
            outcome = close_cell(s)
        elif s.mode == IN_TABLE:
            outcome = start_in_table(s, token)
        elif s.mode == IN_COLUMN_GROUP:
            outcome = start_in_column_group(s, token)
        elif s.mode == IN_TEMPLATE:
            outcome = start_in_template(s, token)
        elif s.mode & HEAD_MODES:
            outcome = start_before_body(s, token)
        else:
            outcome = start_in_frameset(s, token)
    return 0


cdef inline int take_start_tag(Scanner* s, Token token) except -1 nogil:
    if likely(s.mode & BODY_MODES and not (s.current.traits & FOREIGN) | (traits_of(token.tag) & TABLE_PART)):
        return start_in_body(s, token)
    if s.mode == IN_ROW and s.current.tag == T_TR and token.tag == T_TD:
        return start_in_row(s, token)
    return dispatch_start(s, token)


cdef int dispatch_end(Scanner* s, int32_t tag) except -1 nogil:
    cdef int outcome = end_in_foreign(s, tag) if s.current.traits & FOREIGN else AGAIN
    while outcome == AGAIN:
        if s.mode == IN_CELL:
            outcome = end_in_cell(s, tag)
        elif s.mode == IN_ROW:
            outcome = end_in_row(s, tag)
        elif s.mode == IN_BODY:
            outcome = end_in_body(s, tag)
        elif s.mode == IN_TABLE_BODY:
            outcome = end_in_table_body(s, tag)
        elif s.mode == IN_TABLE:
            outcome = end_in_table(s, tag)
        elif s.mode == IN_CAPTION:
            outcome = end_in_caption(s, tag)
        elif s.mode == IN_COLUMN_GROUP:
            outcome = end_in_column_group(s, tag)
        elif s.mode == IN_TEMPLATE:
            outcome = end_template(s) if tag == T_TEMPLATE else DONE
        elif s.mode & HEAD_MODES:
            outcome = end_before_body(s, tag)
        else:
            outcome = end_in_frameset(s, tag)
    return 0


cdef inline int take_end_tag(Scanner* s, int32_t tag) except -1 nogil:
    # The usual end tag only pops the current element. If that is a formatting element such as `b`, it must also be the
    # last in the list of active formatting elements, and is dropped from there.
    cdef bint is_listed = s.formatting[s.formatting_count - 1].node == s.current.node
    cdef uint32_t obstacles = OWN_END_RULE | (0 if is_listed else FORMATTING)
    if likely((s.current.tag == tag) & (s.mode & BODY_MODES != 0) & (s.current.traits & obstacles == 0)):
        s.formatting_count -= is_listed
        pop(s)
        return 0
    if s.current.tag == tag and tag == T_TD:
        return close_cell(s)
    return dispatch_end(s, tag)


cdef int dispatch_text(Scanner* s, const uint8_t* start, const uint8_t* end, Ink ink) except -1 nogil:
    cdef const uint8_t* rest
    if holds_foreign_content(s.current):
        return text_in_foreign(s, start, end, REFERENCES)
    if s.mode & FRAMESET_MODES:
        return 0
    while s.mode & (IN_COLUMN_GROUP | HEAD_MODES):
        rest = skip_spaces(start, end)
        rest = skip_space_characters(rest, end)
        insert_text(s, start, rest, REFERENCES, ONLY_SPACES)
        if rest == end or not (close_column_group(s) if s.mode == IN_COLUMN_GROUP else move_toward_body(s)):
            return 0
        start = rest
        ink = ink_of(start, end, REFERENCES | DROPS_NUL)
    if s.mode & TABLE_MODES:
        return text_in_table(s, start, end, ink)
    return text_in_body(s, start, end, ink)


cdef inline int take_text(Scanner* s, const uint8_t* start, const uint8_t* end, Ink ink) except -1 nogil:
    if likely(s.mode & BODY_MODES and not s.current.traits & FOREIGN):
        return text_in_body(s, start, end, ink)
    return dispatch_text(s, start, end, ink)


cdef inline int take_spaces(Scanner* s, const uint8_t* start, const uint8_t* end) except -1 nogil:
    """Process a run of whitespace, which may be empty.

    The usual case does not branch on emptiness, since the processor could not predict that branch.
    """
    cdef const uint8_t* source = s.tree.source.start
    cdef int32_t kind = s.current.traits & (VERBATIM | HIDDEN)
    if likely((s.mode & (BODY_MODES | TABLE_MODES) != 0) & is_open(s, &s.formatting[s.formatting_count - 1])):
        return add_spaces(&s.nodes, s.current.node, start - source, end - source, kind)
    return dispatch_text(s, start, end, ONLY_SPACES) if start != end else 0


cdef int take_end_of_page(Scanner* s) except -1 nogil:
    while s.template_modes.size:
        end_template(s)
    while s.mode & HEAD_MODES:
        move_toward_body(s)
    pop_through(s, s.stack + 1)
    s.nodes.last[0] = s.nodes.count - 1
    return 0
