# Splits HTML source into tags, text and comments, as the HTML standard's tokenizer does.
#
# It only finds where each token ends: attributes and character references are decoded later, if at all. Tags and text
# go straight to the tree builder in dispatch.pyx. `s` is the `Scanner` (stack.pyx), and `wide` selects the AVX2 code. A
# `scan_` or `take_` function that returns a pointer returns the position after what it has read.

cdef uint8_t AFTER_OPENER[256]  # by byte: whether it makes a `<` before it start markup
AFTER_OPENER[:] = [bytes([byte]).isalpha() or byte in b"/!?" for byte in range(256)]


cdef inline bint ends_name(uint8_t byte) noexcept nogil:
    """Return whether the byte is whitespace, `/` or `>`. The constant has a bit for each of these."""
    return (byte < 64) & (0x4000800100003600ULL >> (byte & 63))


cdef inline bint opens_markup(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether the `<` at `p` starts markup, and is not just text."""
    if unlikely(end - p < 3):
        return end - p == 2 and p[1] != c'/' and AFTER_OPENER[p[1]]
    return AFTER_OPENER[p[1]]


cdef int32_t read_rare_name(Scanner* s, const uint8_t* p) except -1 nogil:
    """Return the tag for any name at `p`, and leave `s.at` after the name. This is the slow path of `read_name`."""
    s.at = find_word_end(p, s.tree.source.end, c'/', c'/')
    s.scratch.size = 0
    append_name(&s.scratch, slice_of(p, s.at))
    return intern_tag(s.tree, contents(&s.scratch))


cdef uint64_t last_word(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the last few bytes of the page as `load_word` would, with zeros after them."""
    cdef uint64_t word = 0
    while end > p:
        end -= 1
        word = word << 8 | end[0]
    return word


cdef inline const uint8_t* read_name(Scanner* s, const uint8_t* p, const uint8_t* end, int32_t* tag) except NULL nogil:
    """Set `tag` from the tag name at `p`, and return the position after the name."""
    cdef uint64_t word, stops, key
    cdef int size
    # A known name has only letters and the digits 1 to 6. `stops` marks bytes that cannot be either, and `key` is the
    # bytes before the first of them. Whether the name really ends there is checked below.
    word = load_word(p) if likely(end - p >= 8) else last_word(p, end)
    stops = ~(word >> 6 | word >> 4 & ~word >> 3) & 0x0101010101010101ULL
    key = word & (stops - 1) & ~stops
    size = lowest_bit(stops) >> 3 if stops else 8
    tag[0] = short_tag(lower_word(key))
    if likely(tag[0] and size < end - p and ends_name(p[size])):
        return p + size
    tag[0] = read_rare_name(s, p)
    return s.at


cdef const uint8_t* walk_attributes(Scanner* s, const uint8_t* p) except NULL nogil:
    """Step over the attributes after a tag's name, and return the tag's `>` or the end of the page."""
    cdef AttributeCursor cursor
    cdef Attribute attribute
    cdef int64_t count = 0
    cursor.at, cursor.limit = p, s.tree.source.end
    while next_attribute(&cursor, &attribute):
        s.value_end = cursor.at
        count += 1
        if unlikely(count > s.budget.attributes):
            exceed("attributes", s.budget.attributes)
        if unlikely(s.auditing):
            intern_name(&s.tree.names, attribute.name)
    return cursor.at


cdef inline const uint8_t* scan_start_tag(
    Scanner* s, const uint8_t* p, const uint8_t* end, bint wide
) except NULL nogil:
    cdef Token token
    cdef const uint8_t* name_end = read_name(s, p + 1, end, &token.tag)
    cdef const uint8_t* closer = NULL
    if name_end != end and name_end[0] == c'>':
        closer = name_end
    elif likely(token.tag < KNOWN_TAGS):
        # Searching from the `<` need not wait for the name. A known name holds no quote or equals sign to mislead it.
        closer = find_simple_tag_end(p, end, wide)
    else:
        closer = find_simple_tag_end(name_end, end, wide)
    if unlikely(closer == NULL or closer - p > s.uncounted_bytes or closer[-1] == c'/' and closer[-2] != c'"'):
        closer = walk_attributes(s, name_end)
        if closer == end:
            return end
    token.attributes = name_end - s.tree.source.start
    s.at = closer + 1
    take_start_tag(s, token)
    return s.at


cdef inline const uint8_t* scan_end_tag(Scanner* s, const uint8_t* p, const uint8_t* end) except NULL nogil:
    cdef int32_t tag = s.current.tag
    cdef const Closing* expected = &CLOSINGS[min(<uint32_t>tag, <uint32_t>KNOWN_TAGS)]
    # Most end tags name the current element, and one comparison settles that sooner than reading the name would.
    if likely(end - p > 10 and (load_word(p + 2) | expected.case_bits) & expected.mask == expected.word):
        p += 2 + expected.size
    else:
        p = read_name(s, p + 2, end, &tag)
    if unlikely(p == end or p[0] != c'>'):
        p = walk_attributes(s, p)
        if p == end:
            return end
    take_end_tag(s, tag)
    return p + 1


cdef const uint8_t* skip_comment(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after a comment. `p` is just after its `<!--`."""
    cdef const uint8_t* start = p
    while True:
        p = find_byte(p, end, c'>')
        if p == end:
            return end
        # The dashes that open a comment may also close it, but not before `!>`.
        if p[-1] == c'-' and p[-2] == c'-' or p - start >= 3 and memcmp(p - 3, b"--!", 3) == 0:
            return p + 1
        p += 1


cdef const uint8_t* take_comment(Scanner* s, const uint8_t* start) except NULL nogil:
    cdef const uint8_t* source = s.tree.source.start
    cdef const uint8_t* after = skip_comment(start, s.tree.source.end)
    cdef int closer_size = 3 if memcmp(after - 3, b"-->", 3) == 0 else 4 if memcmp(after - 4, b"--!>", 4) == 0 else 0
    # Between the head and the body, more elements may yet go into the head.
    cdef int32_t holder = s.head if s.mode == AFTER_HEAD else s.current.node
    add_comment(&s.nodes, holder, start - source, after - closer_size - source, 0)
    return after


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
        return take_comment(s, p + 4)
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


cdef inline const uint8_t* find_markup(const uint8_t* p, const uint8_t* end) noexcept nogil:
    p = find_byte(p, end, c'<')
    while unlikely(p != end and not opens_markup(p, end)):
        p = find_byte(p + 1, end, c'<')
    return p


cdef inline bint may_skip_text(Scanner* s) noexcept nogil:
    """Return whether no rule can read the text that comes next, and it has no effect on the rest of the tree."""
    return (s.current.traits & SKIPS_TEXT and s.mode & (BODY_MODES | TABLE_MODES) and not s.frameset_ok
            and is_open(s, &s.formatting[s.formatting_count - 1]))


cdef inline const uint8_t* scan_text(Scanner* s, const uint8_t* start, const uint8_t* end) except NULL nogil:
    """Take the text up to the next markup. Often there is no text, or only whitespace."""
    cdef const uint8_t* first = skip_spaces(start, end)
    cdef const uint8_t* stop
    cdef Ink ink = SOLID
    if first == end or first[0] == c'<' and likely(opens_markup(first, end)):
        take_spaces(s, start, first)
        return first
    stop = find_markup(first + 1, end)
    # A reference, a no-break space (which starts with 0xC2) or a NUL may turn out not to be visible.
    if unlikely((first[0] == c'&') | (first[0] == 0xC2) | (first[0] == 0)):
        ink = max(ink_of(first, stop, REFERENCES | DROPS_NUL), ONLY_SPACES if first != start else NOTHING)
    take_text(s, start, stop, ink)
    return stop


cdef inline int scan_tokens(Scanner* s, bint wide) except -1 nogil:
    """Process tokens from `s.resume` on, until `s.pause` or the end of the page."""
    cdef const uint8_t* p = s.resume
    cdef const uint8_t* pause = s.pause
    cdef const uint8_t* end = s.tree.source.end
    while True:
        if end - p < 3 or p[0] != c'<' or unlikely(not AFTER_OPENER[p[1]]):
            p = find_markup(p, end) if may_skip_text(s) else scan_text(s, p, end)
        if unlikely(p >= pause):
            s.resume = p if p != end else NULL
            return take_end_of_page(s) if p == end else 0
        s.cost.tags += 1
        if is_letter(p[1]):
            p = scan_start_tag(s, p, end, wide)
        elif likely(p[1] == c'/' and is_letter(p[2])):
            p = scan_end_tag(s, p, end)
        else:
            p = take_declaration(s, p)


cdef int scan_wide_tokens "fw_scan_wide_tokens"(void* s) except -1 nogil:
    """Run `scan_tokens` as AVX2 code. simd.h declares this function's C name with that target."""
    return scan_tokens(<Scanner*>s, True)


cdef int scan_all_tokens(Scanner* s) except -1 nogil:
    # An attribute takes at least two bytes, so a short tag needs no counting.
    s.uncounted_bytes = 0 if s.auditing else 2 * s.budget.attributes
    return scan_wide_tokens(s) if WIDE else scan_tokens(s, False)
