# Builds the tree for the head, for templates and for framesets, by the HTML standard's insertion modes.
#
# A `start_` or `end_` function is the rule for one tag. It returns DONE (0), or AGAIN (1) to have the tag processed in
# the new mode. `s` is the `Scanner` (stack.pyx).

cdef int is_shadow_root(Scanner* s, Token template) except -1 nogil:
    """Return whether a `template` tag declares a shadow root, whose contents a browser shows."""
    return token_attribute(s, template, "shadowrootmode") and (
        is_word(contents(&s.scratch), "open") or is_word(contents(&s.scratch), "closed"))


cdef int start_head_content(Scanner* s, Token token) except -1 nogil:
    if token.tag == T_TEMPLATE:
        insert(s, token)
        s.current.traits |= SHADOW_ROOT if is_shadow_root(s, token) else 0
        push_marker(s)
        append_int(&s.template_modes, IN_TEMPLATE)
        s.frameset_ok = False
        s.mode = IN_TEMPLATE
    elif TRAITS[token.tag] & VOID:
        insert_void(s, token)
    else:
        insert_raw(s, token)
    return DONE


cdef int forget_contents(Scanner* s, int32_t template) except -1 nogil:
    """Remove all nodes and text that were added after the node `template`."""
    cdef Py_ssize_t index
    s.nodes.count = template + 1
    while s.nodes.piece_count and s.nodes.pieces[s.nodes.piece_count - 1].position > template:
        s.nodes.piece_count -= 1
    for index in range(s.formatting_count):
        if s.formatting[index].node > template:  # that number will be another node's
            s.formatting[index].node = -1
    return spend(s.budget, s.formatting_count)


cdef int end_template(Scanner* s) except -1 nogil:
    """Close the innermost template. Its contents are kept only if it is a shadow root, which a browser shows."""
    cdef Open* element = s.current
    if not s.template_modes.size:
        return DONE
    while element.tag != T_TEMPLATE:
        element -= 1
    if not element.traits & SHADOW_ROOT:
        forget_contents(s, element.node)
    pop_through(s, element)
    clear_to_marker(s)
    s.template_modes.size -= 1
    reset_mode(s)
    return DONE


cdef int start_in_template(Scanner* s, Token token) except -1 nogil:
    cdef int32_t tag = token.tag
    if traits_of(tag) & HEAD_CONTENT:
        return start_head_content(s, token)
    if tag == T_COL:
        s.mode = IN_COLUMN_GROUP
    elif tag == T_TR:
        s.mode = IN_TABLE_BODY
    elif tag == T_TD or tag == T_TH:
        s.mode = IN_ROW
    else:
        s.mode = IN_TABLE if traits_of(tag) & TABLE_PART else IN_BODY
    s.template_modes.data[s.template_modes.size - 1] = s.mode
    return AGAIN


cdef int move_toward_body(Scanner* s) except -1 nogil:
    """Take one step toward the body, and return AGAIN: open the head, close it or its `noscript`, or open the body.

    Each mode before the body does this with a token that it has no rule for.
    """
    if s.mode == INITIAL or s.mode == BEFORE_HEAD:
        s.head = insert(s, implied(T_HEAD))
        s.mode = IN_HEAD
    elif s.mode == AFTER_HEAD:
        s.body = insert(s, implied(T_BODY))
        s.mode = IN_BODY
    else:
        pop(s)
        s.mode = IN_HEAD if s.mode == IN_HEAD_NOSCRIPT else AFTER_HEAD
    return AGAIN


cdef int start_after_head(Scanner* s, Token token) except -1 nogil:
    if token.tag == T_BODY:
        s.body = insert(s, token)
        s.frameset_ok = False
        s.mode = IN_BODY
    elif token.tag == T_FRAMESET:
        insert(s, token)
        s.mode = IN_FRAMESET
    elif traits_of(token.tag) & HEAD_CONTENT:
        push(s, s.head, T_HEAD, TRAITS[<int>T_HEAD])
        start_head_content(s, token)
        remove_open(s, s.stack + 1)
    else:
        return move_toward_body(s)
    return DONE


cdef int start_before_body(Scanner* s, Token token) except -1 nogil:
    cdef int32_t tag = token.tag
    if s.mode == INITIAL:
        s.mode = BEFORE_HEAD
    if tag == T_HTML:
        add_late_attributes(s, 0, token)
    elif tag == T_HEAD:
        if s.mode == BEFORE_HEAD:
            s.head = insert(s, token)
            s.mode = IN_HEAD
    elif s.mode == AFTER_HEAD:
        return start_after_head(s, token)
    elif s.mode == IN_HEAD and traits_of(tag) & HEAD_CONTENT:
        start_head_content(s, token)
    elif s.mode == IN_HEAD and tag == T_NOSCRIPT:
        insert(s, token)
        s.mode = IN_HEAD_NOSCRIPT
    elif s.mode == IN_HEAD_NOSCRIPT and tag in (T_BASEFONT, T_BGSOUND, T_LINK, T_META, T_NOFRAMES, T_STYLE):
        start_head_content(s, token)
    elif s.mode != IN_HEAD_NOSCRIPT or tag != T_NOSCRIPT:
        return move_toward_body(s)
    return DONE


cdef int end_before_body(Scanner* s, int32_t tag) except -1 nogil:
    if s.mode == INITIAL:
        s.mode = BEFORE_HEAD
    if s.mode == IN_HEAD_NOSCRIPT:
        return (tag == T_NOSCRIPT or tag == T_BR) and move_toward_body(s) and tag == T_BR
    return (tag in (T_BODY, T_HTML, T_BR) or tag == T_HEAD and s.mode != AFTER_HEAD) and move_toward_body(s)


cdef int start_in_frameset(Scanner* s, Token token) except -1 nogil:
    if token.tag == T_HTML:
        add_late_attributes(s, 0, token)
    elif token.tag == T_NOFRAMES:
        insert_raw(s, token)
    elif s.mode == IN_FRAMESET and token.tag == T_FRAMESET:
        insert(s, token)
    elif s.mode == IN_FRAMESET and token.tag == T_FRAME:
        insert_void(s, token)
    return DONE


cdef int end_in_frameset(Scanner* s, int32_t tag) except -1 nogil:
    if s.mode == IN_FRAMESET and tag == T_FRAMESET:
        pop(s)
        if s.current.tag != T_FRAMESET:
            s.mode = AFTER_FRAMESET
    return DONE
