# Builds the tree inside tables, by the HTML standard's insertion modes from "in table" to "in cell".
#
# `start_in_row` is the rule for a start tag in the mode "in row", and so on. A rule returns DONE, or AGAIN to have its
# token processed in the new mode. The `close_` functions return whether they closed something, which serves as AGAIN.
# Content that belongs in no cell is fostered: moved to before the table. A section is a `thead`, `tbody` or `tfoot`.
# `s` is the `Scanner` (stack.pyx).

cdef enum:
    DONE = 0
    AGAIN = 1


cdef inline bint is_section(int32_t tag) noexcept nogil:
    return tag == T_TBODY or tag == T_THEAD or tag == T_TFOOT


cdef int reset_mode(Scanner* s) except -1 nogil:
    """Set the mode from the open elements: "reset the insertion mode appropriately"."""
    cdef Open* element = s.current
    while not element.traits & (TABLE_PART | TABLE_SCOPE) and element.tag != T_BODY and element.tag != T_HEAD:
        element -= 1
    if element.tag == T_TD or element.tag == T_TH:
        s.mode = IN_CELL
    elif element.tag == T_TR:
        s.mode = IN_ROW
    elif is_section(element.tag):
        s.mode = IN_TABLE_BODY
    elif element.tag == T_CAPTION:
        s.mode = IN_CAPTION
    elif element.tag == T_COLGROUP:
        s.mode = IN_COLUMN_GROUP
    elif element.tag == T_TABLE:
        s.mode = IN_TABLE
    elif element.tag == T_TEMPLATE:
        s.mode = <Mode>s.template_modes.data[s.template_modes.size - 1]
    else:
        s.mode = IN_BODY if element.tag == T_BODY else IN_HEAD if element.tag == T_HEAD else AFTER_HEAD
    return spend(s.budget, s.current - element)


cdef inline void clear_to_table_part(Scanner* s) noexcept nogil:
    """Close what was fostered, down to the table, section or row that the mode is about."""
    while not s.current.traits & (FOSTERS | TABLE_SCOPE):
        pop(s)


cdef int text_in_table(Scanner* s, const uint8_t* start, const uint8_t* end, Ink ink) except -1 nogil:
    if ink <= ONLY_SPACES and s.current.traits & (FOSTERS | TABLE_SCOPE):
        return insert_text(s, start, end, REFERENCES | DROPS_NUL, ink)
    s.fostering = True
    text_in_body(s, start, end, ink)
    s.fostering = False
    return 0


cdef int start_in_table(Scanner* s, Token token) except -1 nogil:
    cdef int32_t tag = token.tag
    if traits_of(tag) & TABLE_PART:
        clear_to_table_part(s)
        if tag == T_CAPTION:
            push_marker(s)
            s.mode = IN_CAPTION
        else:
            s.mode = IN_COLUMN_GROUP if tag == T_COLGROUP or tag == T_COL else IN_TABLE_BODY
        if tag in (T_COL, T_TD, T_TH, T_TR):
            insert(s, implied(T_COLGROUP if tag == T_COL else T_TBODY))
            return AGAIN
        insert(s, token)
    elif tag == T_TABLE:
        if close_in_scope(s, T_TABLE, TABLE_SCOPE):
            reset_mode(s)
            return AGAIN
    elif tag in (T_STYLE, T_SCRIPT, T_TEMPLATE):
        start_head_content(s, token)
    elif tag == T_INPUT and token_attribute(s, token, "type") and is_word(contents(&s.scratch), "hidden"):
        insert_void(s, token)
    elif tag == T_FORM:
        if not s.form and not s.template_modes.size:
            s.form = insert_void(s, token)
    else:
        s.fostering = True
        start_in_body(s, token)
        s.fostering = False
    return DONE


cdef int end_in_table(Scanner* s, int32_t tag) except -1 nogil:
    if tag == T_TABLE:
        if close_in_scope(s, T_TABLE, TABLE_SCOPE):
            reset_mode(s)
    elif not traits_of(tag) & TABLE_PART:
        s.fostering = True
        end_in_body(s, tag)
        s.fostering = False
    return DONE


cdef int close_section(Scanner* s) except -1 nogil:
    cdef Open* element = find_open(s, T_TBODY, FOSTERS | TABLE_SCOPE)
    if not is_section(element.tag):
        return False
    pop_through(s, element)
    s.mode = IN_TABLE
    return True


cdef int start_in_table_body(Scanner* s, Token token) except -1 nogil:
    if token.tag in (T_TR, T_TD, T_TH):
        clear_to_table_part(s)
        insert(s, token if token.tag == T_TR else implied(T_TR))
        s.mode = IN_ROW
        return DONE if token.tag == T_TR else AGAIN
    return close_section(s) if traits_of(token.tag) & TABLE_PART else start_in_table(s, token)


cdef int end_in_table_body(Scanner* s, int32_t tag) except -1 nogil:
    if is_section(tag):
        if in_scope(s, tag, TABLE_SCOPE):
            close_section(s)
        return DONE
    return close_section(s) if tag == T_TABLE else end_in_table(s, tag)


cdef inline int close_row(Scanner* s) except -1 nogil:
    if not close_in_scope(s, T_TR, TABLE_SCOPE):
        return False
    s.mode = IN_TABLE_BODY
    return True


cdef inline int start_in_row(Scanner* s, Token token) except -1 nogil:
    if token.tag == T_TD or token.tag == T_TH:
        clear_to_table_part(s)
        insert(s, token)
        push_marker(s)
        s.mode = IN_CELL
        return DONE
    return close_row(s) if traits_of(token.tag) & TABLE_PART else start_in_table(s, token)


cdef inline int end_in_row(Scanner* s, int32_t tag) except -1 nogil:
    if tag == T_TR:
        close_row(s)
        return DONE
    if tag == T_TABLE or is_section(tag):
        return (tag == T_TABLE or in_scope(s, tag, TABLE_SCOPE)) and close_row(s)
    return end_in_table(s, tag)


cdef inline int close_cell(Scanner* s) except -1 nogil:
    """Close the open cell or caption, and return whether there was one."""
    cdef Open* element = find_open(s, T_TD, TABLE_PART | TABLE_SCOPE)
    if element.tag not in (T_TD, T_TH, T_CAPTION):
        return False
    s.mode = IN_TABLE if element.tag == T_CAPTION else IN_ROW
    pop_through(s, element)
    clear_to_marker(s)
    return True


cdef int end_in_cell(Scanner* s, int32_t tag) except -1 nogil:
    if tag != T_TABLE and not traits_of(tag) & TABLE_PART:
        return end_in_body(s, tag)
    if tag == T_TD or tag == T_TH:
        if in_scope(s, tag, TABLE_SCOPE):
            close_cell(s)
        return DONE
    return in_scope(s, tag, TABLE_SCOPE) and close_cell(s)


cdef int end_in_caption(Scanner* s, int32_t tag) except -1 nogil:
    if tag == T_CAPTION or tag == T_TABLE:
        return close_cell(s) and tag == T_TABLE
    return DONE if traits_of(tag) & TABLE_PART else end_in_body(s, tag)


cdef int close_column_group(Scanner* s) except -1 nogil:
    if s.current.tag != T_COLGROUP:
        return False
    pop(s)
    s.mode = IN_TABLE
    return True


cdef int start_in_column_group(Scanner* s, Token token) except -1 nogil:
    if token.tag == T_COL:
        insert_void(s, token)
    elif token.tag == T_HTML or token.tag == T_TEMPLATE:
        start_with_own_rule(s, token)
    else:
        return close_column_group(s)
    return DONE


cdef int end_in_column_group(Scanner* s, int32_t tag) except -1 nogil:
    if tag == T_TEMPLATE:
        return end_template(s)
    return tag != T_COL and close_column_group(s) and tag != T_COLGROUP
