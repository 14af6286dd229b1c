# Builds the tree inside `svg` and `math` elements, which the HTML standard calls foreign content.
#
# A rule returns DONE, or AGAIN to hand its token to the HTML rules. On the stack of open elements, a foreign element
# has the tag `~tag`, so that it equals no HTML tag. Traits are the flags of tags.pyx. `s` is the `Scanner` (stack.pyx).

cdef int insert_foreign(Scanner* s, Token token, uint32_t namespace) except -1 nogil:
    cdef int32_t tag = token.tag
    cdef uint32_t traits = namespace | (traits_of(tag) & (VERBATIM | HIDDEN | IMPLIED_END))
    cdef int32_t node = insert_void(s, token)  # adds the node, and does not yet open it
    if is_self_closing(s):
        return 0
    if namespace == SVG and tag in (T_FOREIGNOBJECT, T_DESC, T_TITLE):
        traits |= SPECIAL | SCOPE | LIST_SCOPE | HTML_POINT | (0 if tag == T_FOREIGNOBJECT else HIDDEN)
    elif namespace == MATHML and tag in (T_MI, T_MO, T_MN, T_MS, T_MTEXT):
        traits |= SPECIAL | SCOPE | LIST_SCOPE | TEXT_POINT
    elif namespace == MATHML and tag == T_ANNOTATION_XML:
        traits |= SPECIAL | SCOPE | LIST_SCOPE
        if token_attribute(s, token, "encoding") and (
                is_word(contents(&s.scratch), "text/html") or is_word(contents(&s.scratch), "application/xhtml+xml")):
            traits |= HTML_POINT
    traits |= s.current.traits & (VERBATIM | HIDDEN | (0 if traits & SCOPE else P_IN_SCOPE))
    return push(s, node, ~tag, traits)


cdef inline bint holds_foreign_content(const Open* element) noexcept nogil:
    """Return whether an element is foreign, and is not one like `foreignObject` whose content is HTML."""
    return element.traits & FOREIGN and not element.traits & (HTML_POINT | TEXT_POINT)


cdef inline void break_out(Scanner* s) noexcept nogil:
    """Close foreign elements until the current element can hold HTML."""
    while holds_foreign_content(s.current):
        pop(s)


cdef int start_in_foreign(Scanner* s, Token token) except -1 nogil:
    """Insert a foreign element and return DONE, or return AGAIN if the tag is for the HTML rules."""
    cdef uint32_t traits = s.current.traits
    if (traits & HTML_POINT
            or traits & TEXT_POINT and token.tag != T_MGLYPH and token.tag != T_MALIGNMARK
            or traits & MATHML and s.current.tag == ~<int32_t>T_ANNOTATION_XML and token.tag == T_SVG):
        return AGAIN
    if traits_of(token.tag) & BREAKS_OUT or token.tag == T_FONT and (
            token_attribute(s, token, "color") or token_attribute(s, token, "face")
            or token_attribute(s, token, "size")):
        break_out(s)
        return AGAIN
    insert_foreign(s, token, traits & FOREIGN)
    return DONE


cdef int end_in_foreign(Scanner* s, int32_t tag) except -1 nogil:
    cdef Open* element = s.current
    if tag == T_BR or tag == T_P:
        break_out(s)
        return AGAIN
    while element.traits & FOREIGN:
        if element.tag == ~tag:
            pop_through(s, element)
            return DONE
        element -= 1
    spend(s.budget, s.current - element)
    return AGAIN


cdef int text_in_foreign(Scanner* s, const uint8_t* start, const uint8_t* end, int reading) except -1 nogil:
    s.frameset_ok &= ink_of(start, end, reading | DROPS_NUL) <= ONLY_SPACES
    return insert_text(s, start, end, reading, ink_of(start, end, reading))
