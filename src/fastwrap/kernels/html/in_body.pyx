# Builds the tree for ordinary content, by the HTML standard's insertion mode "in body".
#
# `start_in_body`, `end_in_body` and `text_in_body` take one token each. They choose the rule by the tag's traits, the
# flags of tags.pyx. `reconstruct` reopens formatting elements such as `b` that were closed early (formatting.pyx). `s`
# is the `Scanner` (stack.pyx).

cdef inline int text_in_body(Scanner* s, const uint8_t* start, const uint8_t* end, Ink ink) except -1 nogil:
    if unlikely(ink == NOTHING):
        return 0
    reconstruct(s)
    s.frameset_ok &= ink == ONLY_SPACES
    return insert_text(s, start, end, REFERENCES | DROPS_NUL, ink)


cdef int close_list_item(Scanner* s, int32_t tag, int32_t other_tag) except -1 nogil:
    """Close an open `tag` or `other_tag` element before a new item, unless a nested list or the like intervenes."""
    cdef Open* element = s.current
    while element.tag != tag and element.tag != other_tag:
        if element.traits & SPECIAL and element.tag not in (T_ADDRESS, T_DIV, T_P):
            return spend(s.budget, s.current - element)
        element -= 1
    pop_through(s, element)
    return 0


cdef int add_late_attributes(Scanner* s, int32_t node, Token token) except -1 nogil:
    """Note the attributes of a start tag for the `html` or `body` that exists already. scanner.pyx merges them."""
    if not s.template_modes.size:
        if s.nodes.attributes[node]:
            append_int(&s.late_attributes, node)
            append_int(&s.late_attributes, token.attributes)
        else:
            s.nodes.attributes[node] = token.attributes
    return 0


cdef int start_option(Scanner* s, Token token) except -1 nogil:
    if in_scope(s, T_SELECT, SCOPE):
        close_implied(s, T_OPTGROUP if token.tag == T_OPTION else T_LEAF)
    elif s.current.tag == T_OPTION:
        pop(s)
    reconstruct(s)
    return insert(s, token)


cdef int start_input(Scanner* s, Token token) except -1 nogil:
    close_in_scope(s, T_SELECT, SCOPE)
    reconstruct(s)
    if s.frameset_ok:
        s.frameset_ok = token_attribute(s, token, "type") and s.scratch.size == 6 and memcmp(
            s.scratch.data, b"hidden", 6) == 0
    return insert_void(s, token)


cdef int start_visible(Scanner* s, Token token) except -1 nogil:
    """Process a start tag with the trait VISIBLE, after which a `frameset` can no longer replace the body."""
    cdef int32_t tag = token.tag
    s.frameset_ok = False
    if tag == T_LI or tag == T_DD or tag == T_DT:
        close_list_item(s, tag, T_DD if tag == T_DT else T_DT if tag == T_DD else tag)
        close_paragraph(s)
        insert(s, token)
    elif tag in (T_AREA, T_BR, T_EMBED, T_IMG, T_KEYGEN, T_WBR, T_IMAGE):
        token.tag = T_IMG if tag == T_IMAGE else tag
        reconstruct(s)
        insert_void(s, token)
    elif tag == T_TABLE:
        if not s.quirks:
            close_paragraph(s)
        insert(s, token)
        s.mode = IN_TABLE
    elif tag == T_HR:
        close_paragraph(s)
        if in_scope(s, T_SELECT, SCOPE):
            close_implied(s, T_LEAF)
        insert_void(s, token)
    elif tag == T_BUTTON:
        close_in_scope(s, T_BUTTON, SCOPE)
        reconstruct(s)
        insert(s, token)
    elif tag == T_SELECT:
        if not close_in_scope(s, T_SELECT, SCOPE):
            reconstruct(s)
            insert(s, token)
    elif tag == T_PRE or tag == T_LISTING:
        close_paragraph(s)
        insert(s, token)
        s.at = skip_line_feed(s.at, s.tree.source.end)
    elif tag == T_XMP:
        close_paragraph(s)
        reconstruct(s)
        insert_raw(s, token)
    elif tag == T_TEXTAREA or tag == T_IFRAME:
        insert_raw(s, token)
    else:  # applet, marquee, object
        reconstruct(s)
        insert(s, token)
        push_marker(s)
    return 0


cdef int start_with_own_rule(Scanner* s, Token token) except -1 nogil:
    """Process a start tag that needs more than an insertion, and is no formatting element."""
    cdef int32_t tag = token.tag
    cdef uint32_t traits = TRAITS[tag]
    if traits & VISIBLE:
        start_visible(s, token)
    elif traits & HEAD_CONTENT:
        start_head_content(s, token)
    elif traits & HEADING:
        close_paragraph(s)
        if s.current.traits & HEADING:
            pop(s)
        insert(s, token)
    elif traits & TABLE_PART or tag == T_FRAME or tag == T_HEAD:
        pass
    elif tag == T_OPTION or tag == T_OPTGROUP:
        start_option(s, token)
    elif tag == T_INPUT:
        start_input(s, token)
    elif tag == T_SVG or tag == T_MATH:
        reconstruct(s)
        insert_foreign(s, token, SVG if tag == T_SVG else MATHML)
    elif tag == T_FORM:
        if not s.form or s.template_modes.size:
            close_paragraph(s)
            insert(s, token)
            if not s.template_modes.size:
                s.form = s.current.node
    elif tag in (T_PARAM, T_SOURCE, T_TRACK):
        insert_void(s, token)
    elif tag == T_NOSCRIPT:
        reconstruct(s)
        insert(s, token)
    elif tag == T_NOEMBED:
        insert_raw(s, token)
    elif tag in (T_RB, T_RTC, T_RP, T_RT):
        if in_scope(s, T_RUBY, SCOPE):
            close_implied(s, T_RTC if tag == T_RP or tag == T_RT else T_LEAF)
        insert(s, token)
    elif tag == T_PLAINTEXT:
        close_paragraph(s)
        insert_plaintext(s, token)
    elif tag == T_HTML:
        add_late_attributes(s, 0, token)
    elif tag == T_BODY:
        if not s.template_modes.size:
            s.frameset_ok = False
            add_late_attributes(s, s.body, token)
    elif tag == T_FRAMESET and s.frameset_ok:
        s.declined = True  # it takes the body out of the tree, and the scanner removes no nodes
        pop_through(s, s.stack + 1)
        insert(s, token)
        s.mode = IN_FRAMESET
    return 0


cdef inline int start_in_body(Scanner* s, Token token) except -1 nogil:
    cdef uint32_t traits = traits_of(token.tag)
    cdef Py_ssize_t entry
    if not traits & OWN_START_RULE:
        # Blocks and inline elements come in no order that a processor can guess, so one test serves both.
        if unlikely(((traits & PARAGRAPH_CLOSER != 0) & (s.current.traits & P_IN_SCOPE != 0))
                    | (not is_open(s, &s.formatting[s.formatting_count - 1]))):
            if traits & PARAGRAPH_CLOSER:
                close_paragraph(s)
            else:
                reconstruct(s)
        return insert(s, token)
    if not traits & FORMATTING:
        if token.tag == T_LI and s.current.tag == T_UL and not s.frameset_ok:
            return insert(s, token)
        return start_with_own_rule(s, token)
    if token.tag == T_A:
        entry = last_formatting(s, T_A)
        if unlikely(entry != 0):
            close_open_link(s, entry)
    elif token.tag == T_NOBR:
        reconstruct(s)
        if in_scope(s, T_NOBR, SCOPE):
            adoption_agency(s, T_NOBR)
    reconstruct(s)
    return insert_formatting(s, token)


cdef int end_form(Scanner* s) except -1 nogil:
    cdef int32_t form = s.form
    cdef Open* element = s.current
    if s.template_modes.size:
        return close_in_scope(s, T_FORM, SCOPE)
    s.form = 0
    while element.node != form and not element.traits & SCOPE:
        element -= 1
    spend(s.budget, s.current - element)
    if form and element.node == form:
        close_implied(s, T_LEAF)
        remove_open(s, element)
    return 0


cdef int end_in_body(Scanner* s, int32_t tag) except -1 nogil:
    cdef uint32_t traits = traits_of(tag)
    cdef Open* element
    if traits & FORMATTING:
        adoption_agency(s, tag)
    elif traits & SCOPED_END:
        close_in_scope(s, tag, SCOPE)
    elif traits & HEADING:
        element = find_open(s, tag, SCOPE | HEADING)
        if element.traits & HEADING:
            pop_through(s, element)
    elif tag == T_P:
        if s.current.traits & P_IN_SCOPE:
            close_paragraph(s)
        else:
            insert_void(s, implied(T_P))
    elif tag == T_LI:
        close_in_scope(s, T_LI, LIST_SCOPE)
    elif tag == T_FORM:
        end_form(s)
    elif tag in (T_APPLET, T_MARQUEE, T_OBJECT):
        if close_in_scope(s, tag, SCOPE):
            clear_to_marker(s)
    elif tag == T_BR:
        start_visible(s, implied(T_BR))
    elif tag == T_TEMPLATE:
        end_template(s)
    elif tag != T_BODY and tag != T_HTML:
        close_in_scope(s, tag, SPECIAL)
    return 0
