# Parses XML and XHTML into the same arrays as HTML (flat_page.pxd), and makes a JSON body the only text of a page.
#
# XHTML that is not well formed is declined: `s.declined` is set, and scanner.pyx then reads the page as HTML. Other XML
# has nothing to fall back on, and feeds are often cut short or have a bare ampersand, so it is read as far as it goes.
# `s` is the `Scanner` (stack.pyx).

cdef inline const uint8_t* past(const uint8_t* p, const uint8_t* end, const char* closer) noexcept nogil:
    """Return the position after the first `closer`, or `end`."""
    cdef const uint8_t* found = <const uint8_t*>memmem(p, end - p, closer, strlen(closer))
    return end if found == NULL else found + strlen(closer)


cdef inline bint starts_xml_name(const uint8_t* p, const uint8_t* end) noexcept nogil:
    return p < end and (is_letter(p[0]) or p[0] == c'_' or p[0] >= 0x80)


cdef const uint8_t* skip_xml_declaration(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step over a comment, a processing instruction, a doctype, or one declaration inside a doctype."""
    if has_prefix(p, end, "<!--"):
        return past(p + 4, end, "-->")
    if p[1] == c'?':
        return past(p, end, "?>")
    while p < end and p[0] != c'>' and p[0] != c'[':
        p = find_byte(p + 1, end, p[0]) if p[0] == c'"' or p[0] == c"'" else p
        p += p < end
    return p + (p < end)


cdef const uint8_t* skip_prolog(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step over whitespace, comments and declarations, and return the first tag or text."""
    while True:
        p = skip_spaces(p, end)
        if has_prefix(p, end, "]"):  # the end of a doctype's declarations
            p = past(p, end, ">")
        elif has_prefix(p, end, "<!") or has_prefix(p, end, "<?"):
            p = skip_xml_declaration(p, end)
        else:
            return p


cdef bint has_bare_ampersand(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether some `&` does not start a reference that ends in a semicolon."""
    while True:
        p = find_byte(p, end, c'&')
        if p == end:
            return False
        p += 1
        while p < end and (is_letter(p[0]) or is_digit(p[0]) or p[0] == c'#'):
            p += 1
        if p == end or p[0] != c';' or p[-1] == c'&':
            return True


cdef bint are_xml_attributes(const uint8_t* p, const uint8_t* closer) noexcept nogil:
    """Return whether every attribute has a quoted value with no bare ampersand, as XML demands."""
    cdef AttributeCursor cursor = AttributeCursor(p, closer)
    cdef Attribute attribute
    while next_attribute(&cursor, &attribute):
        if attribute.value.start[-1] not in (c'"', c"'") or has_bare_ampersand(
                attribute.value.start, attribute.value.end):
            return False
    return True


cdef int add_xml_text(Scanner* s, const uint8_t* start, const uint8_t* end, int reading) except -1 nogil:
    cdef int32_t kind = reading | s.current.traits & (VERBATIM | HIDDEN)
    if start == end or s.current == s.stack:
        return 0
    kind |= HAS_INK if ink_of(start, end, reading) == SOLID else 0
    return add_text(&s.nodes, s.current.node, start - s.tree.source.start, end - s.tree.source.start, kind)


cdef int open_xml_element(Scanner* s, int32_t tag, int32_t attributes) except -1 nogil:
    cdef uint32_t traits = 0
    if s.tree.syntax == XHTML_SYNTAX:
        traits = HIDDEN if tag == T_TEMPLATE else text_traits(tag, s.current.traits & ~IMPLIED_END)
    elif s.current == s.stack and s.nodes.count:  # a second root joins the first
        push(s, 0, s.nodes.tag[0], 0)
    return push(s, add_node(&s.nodes, tag, s.current.node, attributes), tag, traits)


cdef int keep_rows_in_a_section(Scanner* s, int32_t tag) except -1 nogil:
    """Open or close the `tbody` that a table would have in HTML, so that one wrapper serves HTML and XHTML.

    The trait IMPLIED_END marks such a `tbody`.
    """
    if s.current.traits & IMPLIED_END and tag != T_TR and traits_of(tag) & TABLE_PART:
        pop(s)
    elif s.current.tag == T_TABLE and tag == T_TR:
        open_xml_element(s, T_TBODY, 0)
        s.current.traits |= IMPLIED_END
    return 0


cdef const uint8_t* scan_xml_start_tag(Scanner* s, const uint8_t* p) except NULL nogil:
    cdef const uint8_t* end = s.tree.source.end
    cdef int32_t tag
    cdef const uint8_t* name_end = read_name(s, p + 1, end, &tag)
    cdef const uint8_t* closer = walk_attributes(s, name_end)
    if closer == end:
        return end
    if s.tree.syntax == XHTML_SYNTAX:
        s.declined |= not are_xml_attributes(name_end, closer) or s.current == s.stack and s.nodes.count > 0
        keep_rows_in_a_section(s, tag)
    open_xml_element(s, tag, name_end - s.tree.source.start)
    if closer[-1] == c'/':
        pop(s)
    return closer + 1


cdef const uint8_t* scan_xml_end_tag(Scanner* s, const uint8_t* p) except NULL nogil:
    cdef const uint8_t* end = s.tree.source.end
    cdef int32_t tag
    cdef Open* element
    p = read_name(s, p + 2, end, &tag)
    if s.current.traits & IMPLIED_END:
        pop(s)
    s.declined |= s.current.tag != tag
    element = find_open(s, tag, SCOPE)
    if element != s.stack:
        pop_through(s, element)
    return past(p, end, ">")


cdef const uint8_t* scan_xml_markup(Scanner* s, const uint8_t* p) except NULL nogil:
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* after
    if starts_xml_name(p + 1, end):
        return scan_xml_start_tag(s, p)
    if has_prefix(p, end, "</") and starts_xml_name(p + 2, end):
        return scan_xml_end_tag(s, p)
    if has_prefix(p, end, "<![cdata["):
        after = <const uint8_t*>memmem(p, end - p, b"]]>", 3)
        add_xml_text(s, p + 9, end if after == NULL else after, 0)
        return end if after == NULL else after + 3
    if has_prefix(p, end, "<!") or has_prefix(p, end, "<?"):
        return skip_xml_declaration(p, end)
    s.declined = True
    add_xml_text(s, p, p + 1, 0)
    return p + 1


cdef int build_xml_tree(Scanner* s) except -1 nogil:
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* p = skip_prolog(s.tree.source.start, end)
    cdef const uint8_t* stop
    cdef bint is_strict = s.tree.syntax == XHTML_SYNTAX
    push(s, -1, T_LEAF, SCOPE)  # stands for the document, which is no node
    while p < end and not (is_strict and s.declined):
        stop = find_byte(p, end, c'<')
        if is_strict and (has_bare_ampersand(p, stop) or s.current == s.stack and skip_spaces(p, stop) != stop):
            s.declined = True
        add_xml_text(s, p, stop, REFERENCES)
        p = end if stop == end else scan_xml_markup(s, stop)
    s.declined = not s.nodes.count or is_strict and (s.declined or s.current != s.stack)
    pop_through(s, s.stack + 1)
    return 0


cdef int build_json_tree(Scanner* s) except -1 nogil:
    """Build the tree that a browser shows for JSON: the whole source as the text of a `pre`."""
    cdef Slice source = s.tree.source
    cdef int32_t kind = VERBATIM | IS_DATA | (HAS_INK if ink_of(source.start, source.end, 0) == SOLID else 0)
    add_node(&s.nodes, T_HEAD, add_node(&s.nodes, T_HTML, -1, 0), 0)
    add_node(&s.nodes, T_PRE, add_node(&s.nodes, T_BODY, 0, 0), 0)
    add_text(&s.nodes, s.nodes.count - 1, 0, source.end - source.start, kind)
    settle_last(&s.nodes)
    return 0
