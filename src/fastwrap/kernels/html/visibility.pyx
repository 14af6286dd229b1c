# Tells whether an element's own markup hides it. Style sheets and the element's ancestors are not looked at.
#
# This is the one answer to that question: main text, Markdown, tables, the typed readers and `infer` all ask here.

cdef enum Visibility:
    IS_VISIBLE
    FOR_SCREEN_READERS  # moved off the screen by a class such as `sr-only`
    INVISIBLE  # `visibility: hidden`; it keeps its place in a table
    UNDISPLAYED  # `hidden`, `display: none`, or a class that frameworks use for that
    POPUP  # a dialog or a tooltip


cdef enum NodeMark:  # how a node is treated in a View (content/view.pyx). An odd mark means that its subtree is unread
    SHOWN = 0
    LEFT_OUT = 1  # it leaves a gap in the text, and an empty cell in a table
    REMOVED = 3  # as if it were not in the page
    FORMULA = 2  # written as TeX
    RAISED_TEXT = 4
    STRUCK_TEXT = 6
    CODE_BLOCK = 8  # a `code` element that keeps its lines, although it is in no `pre`
    CHECKBOX = 10
    KNOWN_PLAIN = 12  # it is shown, and its attributes need not be read again; `mark_view` makes it SHOWN


cdef struct Appearance:  # the undecoded attributes that say how an element looks; each is empty if it is absent
    Slice classes
    Slice style
    Slice role
    bint has_hidden


cdef inline bint is_unread(uint8_t mark) noexcept nogil:
    return mark & 1


cdef Slice declared_value(Slice style, const char* name) noexcept nogil:
    """Return the last value that a style gives a property, or an empty slice."""
    cdef const uint8_t* p = style.start
    cdef const uint8_t* end
    cdef Slice value = slice_of(NULL, NULL)
    while p < style.end:
        p, end = skip_spaces(p, style.end), find_byte(p, style.end, c';')
        if has_prefix(p, end, name):
            p = skip_spaces(p + strlen(name), end)
            if has_prefix(p, end, ":"):
                value = without_spaces(slice_of(p + 1, end))
        p = min(end + 1, style.end)
    return value


cdef inline bint has_declaration(Slice style, const char* name, const char* value) noexcept nogil:
    """Return whether a style's value for a property holds `value`, in any case of letters."""
    return style.start != style.end and has_text(declared_value(style, name), value)


cdef inline void note_appearance(Appearance* appearance, const Attribute* attribute) noexcept nogil:
    if is_word(attribute.name, "class"):
        appearance.classes = attribute.value
    elif is_word(attribute.name, "style"):
        appearance.style = attribute.value
    elif is_word(attribute.name, "role"):
        appearance.role = attribute.value
    elif is_word(attribute.name, "hidden"):
        appearance.has_hidden = not is_word(attribute.value, "until-found")


cdef inline void read_appearance(const Tree* tree, int32_t node, Appearance* appearance) noexcept nogil:
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    memset(appearance, 0, sizeof(Appearance))
    while next_attribute(&cursor, &attribute):
        note_appearance(appearance, &attribute)


cdef inline bint next_class(Slice* rest, Slice* name) noexcept nogil:
    """Like `next_word`, but 16 bytes at a time, since pages may give each element dozens of classes."""
    cdef uint32_t blanks = 0
    while rest.start < rest.end and is_space(rest.start[0]):
        rest.start += 1
    name.start = rest.start
    while rest.end - rest.start >= 16 and not blanks:
        blanks = mask_of(spaces(load_whole(rest.start)))
        rest.start += lowest_bit(blanks | 0x10000)
    while rest.start < rest.end and not is_space(rest.start[0]):
        rest.start += 1
    name.end = rest.start
    return name.start != name.end


cdef bint is_shown_on_some_screens(Slice classes) noexcept nogil:
    """Return whether a class undoes the hiding on screens of some width, as `md:block` and `d-md-flex` do."""
    cdef Slice name
    while next_class(&classes, &name):
        if has_prefix(name.start, name.end, "d-") and name.end - name.start > 7 and name.start[4] == c'-':
            name.start += 5
        elif name.end - name.start > 3 and name.start[2] == c':':
            name.start += 3
        else:
            continue
        if (has_prefix(name.start, name.end, "inline") or is_word(name, "block") or is_word(name, "flex")
                or is_word(name, "grid") or has_prefix(name.start, name.end, "table") or is_word(name, "contents")
                or is_word(name, "not-sr-only")):
            return True
    return False


cdef inline Visibility visibility_by_class(Slice name) noexcept nogil:
    if is_word(name, "hidden") or is_word(name, "d-none") or is_word(name, "is-hidden") or is_word(name, "sortkey"):
        return UNDISPLAYED
    if is_word(name, "tooltiptext") or is_word(name, "tooltip-text") or is_word(name, "tooltip-content"):
        return POPUP
    if (is_word(name, "sr-only") or is_word(name, "visually-hidden") or is_word(name, "visuallyhidden")
            or is_word(name, "screen-reader-text")):
        return FOR_SCREEN_READERS
    return IS_VISIBLE


cdef Visibility visibility_from(const Appearance* appearance, int32_t tag) noexcept nogil:
    cdef Slice classes = appearance.classes, name
    cdef Visibility by_class = IS_VISIBLE
    if tag == T_DIALOG or is_word(appearance.role, "dialog") or is_word(appearance.role, "alertdialog") or (
            is_word(appearance.role, "tooltip")):
        return POPUP
    if appearance.has_hidden or has_declaration(appearance.style, "display", "none"):
        return UNDISPLAYED
    if has_declaration(appearance.style, "visibility", "hidden"):
        return INVISIBLE
    while next_class(&classes, &name):
        by_class = max(by_class, visibility_by_class(name))
    return IS_VISIBLE if by_class and is_shown_on_some_screens(appearance.classes) else by_class


cdef Visibility visibility_of(const Tree* tree, int32_t node) noexcept nogil:
    cdef Appearance appearance
    read_appearance(tree, node, &appearance)
    return visibility_from(&appearance, tree.nodes.tag[node])


cdef inline bint is_hidden(const Tree* tree, int32_t node) noexcept nogil:
    """Return whether nobody reads an element where it stands, not even with a screen reader."""
    return visibility_of(tree, node) >= INVISIBLE


cdef inline bint is_struck(const Tree* tree, int32_t node, const Appearance* appearance) noexcept nogil:
    cdef int32_t tag = tree.nodes.tag[node]
    cdef Slice classes = appearance.classes
    cdef const uint8_t* name = find_text(classes.start, classes.end, slice_of_word("line-through"))
    if name != NULL and (name == classes.start or is_space(name[-1])):
        return True
    if tag in (T_S, T_STRIKE) or tag >= KNOWN_TAGS and is_word(tag_name(tree, tag), "del"):
        return True
    return has_declaration(appearance.style, "text-decoration", "line-through") or (
        has_declaration(appearance.style, "text-decoration-line", "line-through"))
