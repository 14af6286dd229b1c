# Reads the elements whose content is text and not markup, such as `script`, `style`, `title` and `textarea`.
#
# Their content runs up to their own end tag. `s` is the `Scanner`, the parser's state in stack.pyx.

cdef inline bint names_tag(const uint8_t* p, const uint8_t* end, Slice name) noexcept nogil:
    """Return whether the tag name at `p` is `name`, and ends there."""
    cdef const uint8_t* after = p + (name.end - name.start)
    return (after < end and same_name(slice_of(p, after), name)
            and (after[0] == c'>' or after[0] == c'/' or is_space(after[0])))


cdef const uint8_t* find_end_tag(const uint8_t* p, const uint8_t* end, Slice name) noexcept nogil:
    """Return the `<` of the first end tag with that name, or `end`."""
    while True:
        p = find_byte(p, end, c'<')
        if end - p < 2:
            return end
        if p[1] == c'/' and names_tag(p + 2, end, name):
            return p
        p += 1


cdef inline const uint8_t* find_script_markup(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the next `<` that may start `<!--`, `<script` or `</script`, or a place too near the end for any.

    Scripts are full of other `<`, and a look at the `!` or the `c` rules most of those out.
    """
    while True:
        p = find_byte(p, end, c'<')
        if end - p < 9 or (p[1] == c'!') | (p[2] | 32 == c'c') | (p[3] | 32 == c'c'):
            return p
        p += 1


cdef const uint8_t* find_script_end(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the `<` of a script's end tag, or `end`.

    Between `<!--` and `-->`, a `<script>` hides the next `</script>`.
    """
    cdef Slice name = name_at(&known_names, T_SCRIPT)
    cdef const uint8_t* escape_start = NULL  # where the search for `-->` goes on, inside an escape
    cdef bint hiding = False, closes
    while True:
        p = find_script_markup(p, end)
        if end - p < 9:
            return end
        if escape_start != NULL:
            escape_start = p if memmem(escape_start, p - escape_start, b"-->", 3) == NULL else NULL
            hiding = hiding and escape_start != NULL
        closes = p[1] == c'/' and names_tag(p + 2, end, name)
        if closes and not hiding:
            return p
        if closes:
            hiding = False
        elif escape_start != NULL:
            hiding = hiding or names_tag(p + 1, end, name)
        elif memcmp(p, b"<!--", 4) == 0:
            escape_start = p + 2
        p += 1


cdef const uint8_t* skip_line_feed(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after one line break at `p`, or `p`. HTML drops one at the start of a `pre` or `textarea`."""
    cdef Character character
    cdef const uint8_t* after
    if p == end:
        return p
    after = read_character(p, end, REFERENCES, &character)
    return after if character.utf8[0] == c'\n' else p


cdef int insert_raw(Scanner* s, Token token) except -1 nogil:
    """Insert the element with its text, and step over its end tag."""
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* start = skip_line_feed(s.at, end) if token.tag == T_TEXTAREA else s.at
    cdef Slice name = name_at(&known_names, token.tag)
    cdef const uint8_t* stop = find_script_end(start, end) if token.tag == T_SCRIPT else find_end_tag(start, end, name)
    cdef int reading = REFERENCES if token.tag == T_TITLE or token.tag == T_TEXTAREA else 0
    insert(s, token)
    insert_text(s, start, stop, reading, SOLID if s.current.traits & HIDDEN else ink_of(start, stop, reading))
    pop(s)
    if stop != end:
        stop += 2 + (name.end - name.start)
        if stop[0] != c'>':
            stop = walk_attributes(s, stop)
    s.at = end if stop == end else stop + 1
    return 0


cdef int insert_plaintext(Scanner* s, Token token) except -1 nogil:
    """Insert a `plaintext` element, whose text is all the rest of the page."""
    insert(s, token)
    if s.at != s.tree.source.end:
        reconstruct(s)
        insert_text(s, s.at, s.tree.source.end, IS_DATA, ink_of(s.at, s.tree.source.end, 0))
    s.at = s.tree.source.end
    return 0
