# Tells whether an element's own attributes hide it. Style sheets and the element's ancestors are not looked at.

cdef bint has_declaration(Slice style, const char* name, const char* value) noexcept nogil:
    """Return whether a style gives that property a value that starts with `value`, in any case of letters."""
    cdef const uint8_t* p = style.start
    while p < style.end:
        p = skip_spaces(p, style.end)
        if has_prefix(p, style.end, name):
            p = skip_spaces(p + strlen(name), style.end)
            if has_prefix(p, style.end, ":") and has_prefix(skip_spaces(p + 1, style.end), style.end, value):
                return True
        p = min(find_byte(p, style.end, c';') + 1, style.end)
    return False


cdef inline bint is_hiding_attribute(const Attribute* attribute) noexcept nogil:
    """Return whether the attribute is `hidden`, or a style with `display: none`.

    The main-content model was fitted on exactly this test.
    """
    if is_word(attribute.name, "style"):
        return has_declaration(attribute.value, "display", "none")
    return is_word(attribute.name, "hidden")


cdef bint shows_no_text(const Tree* tree, int32_t node) noexcept nogil:
    """Return whether an element is hidden, is invisible, or has the class that MediaWiki hides sort keys with."""
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Slice word
    while next_attribute(&cursor, &attribute):
        if is_hiding_attribute(&attribute):
            return True
        if is_word(attribute.name, "style") and has_declaration(attribute.value, "visibility", "hidden"):
            return True
        if is_word(attribute.name, "class"):
            while next_word(&attribute.value, &word):
                if is_word(word, "sortkey"):
                    return True
    return False
