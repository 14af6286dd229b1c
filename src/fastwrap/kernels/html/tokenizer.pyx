# The HTML standard's tokenizer. It finds where each token ends and leaves the rest for later.

cdef inline bint opens_markup(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Whether the `<` at `p` is more than text."""
    return end - p >= 2 and (is_letter(p[1]) or p[1] == c'/' and end - p >= 3 or p[1] == c'!' or p[1] == c'?')


cdef const uint8_t* read_rare_name(Scanner* s, const uint8_t* p, int32_t* tag) except NULL nogil:
    cdef const uint8_t* stop = find_word_end(p, s.tree.source.end, c'/', c'/')
    s.scratch.size = 0
    append_name(&s.scratch, slice_of(p, stop))
    tag[0] = intern_tag(s.tree, contents(&s.scratch))
    return stop


cdef inline const uint8_t* read_name(Scanner* s, const uint8_t* p, const uint8_t* end, int32_t* tag) except NULL nogil:
    cdef Chunk chunk = load(p, end)
    # A known name has only letters and digits. What stopped it is checked below.
    cdef int size = lowest_bit(mask_of(either(signed_below(chunk, c'0'), equal(chunk, c'>'))) | 0x100)
    cdef uint64_t key = low_word(chunk) & (~0ULL >> (64 - 8 * size))
    tag[0] = short_tag(key | (key & 0x4040404040404040ULL) >> 1)
    if likely(tag[0] and p + size < end and (p[size] == c'>' or is_space(p[size]) or p[size] == c'/')):
        return p + size
    return read_rare_name(s, p, tag)


cdef const uint8_t* walk_attributes(Scanner* s, const uint8_t* p, Token* token) except NULL nogil:
    cdef AttributeCursor cursor
    cdef Attribute attribute
    cdef int64_t count = 0
    cursor.at, cursor.limit = p, s.tree.source.end
    while next_attribute(&cursor, &attribute):
        p = cursor.at
        count += 1
        if unlikely(count > s.allowance.attributes):
            exceed("attributes", s.allowance.attributes)
        if unlikely(s.auditing):
            intern_name(&s.tree.names, attribute.name)
    token.self_closing = cursor.at != p and cursor.at[-1] == c'/'
    return cursor.at


cdef inline int finish_tag(Scanner* s, const uint8_t* p, Token* token) except -1 nogil:
    """Step from the end of a tag's name to after its `>`. False if the page ends first."""
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* closer = p
    token.attributes = token.attributes_size = token.self_closing = 0
    if p == end or p[0] != c'>':
        closer = find_plain_tag_end(p, end)
        # An attribute takes at least two bytes, so a short tag needs no counting.
        if likely(closer != NULL and closer - p <= 2 * s.allowance.attributes and not s.auditing):
            token.self_closing = closer[-1] == c'/'
        else:
            closer = walk_attributes(s, p, token)
            if closer == end:
                s.at = end
                return False
        token.attributes = p - s.tree.source.start
        token.attributes_size = closer - p
    s.at = closer + 1
    return True


cdef const uint8_t* skip_comment(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step from after `<!--` to after the comment."""
    cdef const uint8_t* start = p
    while True:
        p = find_byte(p, end, c'>')
        if p == end:
            return end
        # The dashes that open a comment may also close it, but not before `!>`.
        if p[-1] == c'-' and p[-2] == c'-' or p - start >= 3 and memcmp(p - 3, b"--!", 3) == 0:
            return p + 1
        p += 1


cdef const uint8_t* take_cdata(Scanner* s, const uint8_t* p) except NULL nogil:
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* stop = <const uint8_t*>memmem(p, end - p, b"]]>", 3)
    cdef const uint8_t* text_end = stop if stop != NULL else end
    if holds_foreign_content(s.current):
        text_in_foreign(s, p, text_end, 0)
    elif ink_of(p, text_end, DROPS_NUL) != NOTHING:
        reconstruct(s)
        text_in_foreign(s, p, text_end, DROPS_NUL)
    return stop + 3 if stop != NULL else end


cdef const uint8_t* take_declaration(Scanner* s, const uint8_t* p) except NULL nogil:
    """Step over markup that is no tag: a comment, a doctype, CDATA or `<?...>`."""
    cdef const uint8_t* end = s.tree.source.end
    cdef const uint8_t* closer
    if has_prefix(p, end, "<!--"):
        return skip_comment(p + 4, end)
    if s.current.traits & FOREIGN and end - p >= 9 and memcmp(p, b"<![CDATA[", 9) == 0:
        return take_cdata(s, p + 9)
    closer = find_byte(p, end, c'>')
    if s.mode == INITIAL and has_prefix(p, end, "<!doctype"):
        s.quirks = asks_for_quirks(p + 9, closer)
        s.mode = BEFORE_HEAD
    elif closer == p + 2 and p[1] == c'/' and s.current.traits & (FOSTERS | VERBATIM):
        # `</>` is no token at all, and here it matters whether the text around it is one run.
        s.declined = True
    return min(closer + 1, end)


cdef inline const uint8_t* scan_text(Scanner* s, const uint8_t* start, const uint8_t* end) except NULL nogil:
    cdef const uint8_t* first = skip_spaces(start, end)
    cdef const uint8_t* stop = first
    cdef Ink ink = ONLY_SPACES
    if first != end and not (first[0] == c'<' and opens_markup(first, end)):
        stop = find_byte(first + 1, end, c'<')
        while unlikely(stop != end and not opens_markup(stop, end)):
            stop = find_byte(stop + 1, end, c'<')
        ink = SOLID
        if first[0] == c'&' or first[0] == 0xC2 or first[0] == 0:
            ink = max(ink_of(first, stop, REFERENCES | DROPS_NUL), ONLY_SPACES if first != start else NOTHING)
    take_text(s, start, stop, ink)
    return stop


cdef int scan_tokens(Scanner* s) except -1 nogil:
    cdef const uint8_t* p = s.tree.source.start
    cdef const uint8_t* end = s.tree.source.end
    cdef Token token
    while p != end:
        if p[0] != c'<' or unlikely(not opens_markup(p, end)):
            p = scan_text(s, p, end)
            if p == end:
                break
        s.cost.tags += 1
        if is_letter(p[1]):
            if finish_tag(s, read_name(s, p + 1, end, &token.tag), &token):
                take_start_tag(s, token)
            p = s.at
        elif p[1] == c'/' and is_letter(p[2]):
            if finish_tag(s, read_name(s, p + 2, end, &token.tag), &token):
                take_end_tag(s, token.tag)
            p = s.at
        else:
            p = take_declaration(s, p)
    return take_end_of_page(s)
