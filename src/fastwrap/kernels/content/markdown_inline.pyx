# Text, emphasis, code spans and links in Markdown. Marks that a reader might not take as such are left out, and
# whatever of the page's text a reader might take as a mark is escaped.

cdef inline bint is_surely_word(uint32_t code) noexcept nogil:
    return is_unicode_letter(code) or digit_value(code) >= 0


cdef inline bint lets_stars_stand(uint32_t inner, uint32_t outer) noexcept nogil:
    """CommonMark's flanking rule, for the characters on their two sides."""
    if is_unicode_space(inner) or inner < 32 or inner == 0xFEFF:
        return False
    return is_surely_word(inner) or outer in (c'\n', 0) or 32 <= outer < 127 and not is_surely_word(outer)


cdef inline uint32_t last_written(const Markdown* m) noexcept nogil:
    return code_before(m.out.data, m.out.data + m.out.size)


cdef int close_stars(Markdown* m, uint32_t following) except -1 nogil:
    cdef uint8_t* start = m.out.data + m.stars_start
    if m.stars and m.out.size > m.stars_start + m.stars and lets_stars_stand(last_written(m), following):
        append_repeated(m.out, c'*', m.stars)
    elif m.stars:
        m.out.size -= m.stars
        memmove(start, start + m.stars, m.out.size - m.stars_start)
    m.stars = 0
    return 0


cdef int open_stars(Markdown* m, int count, uint32_t following) except -1 nogil:
    cdef uint32_t before = last_written(m)
    if count and not m.stars and before != c'*' and lets_stars_stand(following, before):
        m.stars, m.stars_start, m.are_stars_in_link = count, m.out.size, m.is_link_open
        append_repeated(m.out, c'*', count)
    return 0


cdef Py_ssize_t longest_ticks(Slice text) noexcept nogil:
    cdef Py_ssize_t longest = 0
    cdef const uint8_t* start
    while text.start < text.end:
        start = text.start = find_byte(text.start, text.end, c'`')
        while text.start < text.end and text.start[0] == c'`':
            text.start += 1
        longest = max(longest, text.start - start)
    return longest


cdef int close_code(Markdown* m) except -1 nogil:
    """Its fence goes in before it, now that its own backticks are known."""
    cdef Py_ssize_t size = m.out.size - m.code_start, ticks, fence
    cdef uint8_t* start
    if m.code_start < 0:
        return 0
    ticks = 1 + longest_ticks(slice_of(m.out.data + m.code_start, m.out.data + m.out.size))
    fence = ticks + (ticks > 1)
    append_repeated(m.out, c' ', 2 * fence)
    start = m.out.data + m.code_start
    memmove(start + fence, start, size)
    memset(start, c' ', fence)
    memset(start, c'`', ticks)
    memset(m.out.data + m.out.size - ticks, c'`', ticks)
    m.code_start = -1
    return 0


cdef bint may_be_reference(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """After an ampersand. More text may follow the end."""
    cdef const uint8_t* start = p
    while p < end and p - start < 40 and (is_letter(p[0]) or is_digit(p[0]) or p[0] == c'#'):
        p += 1
    return p == end or p[0] == c';' and p > start


cdef inline bint is_unsafe(const uint8_t* address, const uint8_t* end) noexcept nogil:
    return (has_prefix(address, end, "javascript:") or has_prefix(address, end, "vbscript:")
            or has_prefix(address, end, "data:") or has_prefix(address, end, "file:"))


cdef int read_address(Markdown* m, int32_t node, const char* name) except -1 nogil:
    """Into the scratch. False if there is none, or if a reader of Markdown would refuse it."""
    cdef Slice address
    cdef Py_ssize_t size, index
    cdef uint8_t byte
    m.scratch.size = 0
    if not find_written(m.view.tree, node, name, &address):
        return False
    append_value(m.scratch, address, address.end)
    size = m.scratch.size
    reserve_bytes(m.scratch, room_for_link(m.base, size))
    spend(m.view.budget, 100 + 2 * (size + m.base.href.size))
    if m.base.href.size:
        if not append_link(m.scratch, m.base, contents(m.scratch), <Charset>m.charset):
            return False
        m.scratch.size -= size
        memmove(m.scratch.data, m.scratch.data + size, m.scratch.size)
    else:
        m.scratch.size = 0
        for index in range(size):
            byte = m.scratch.data[index]
            if byte > 32 or m.scratch.size and byte not in b"\t\n\r":  # as the URL standard has it
                write_byte(m.scratch, byte)
    address = without_spaces(contents(m.scratch))
    m.scratch.size = address.end - address.start
    return not is_unsafe(address.start, address.end)


cdef int write_address(Markdown* m) except -1 nogil:
    """The one in the scratch, with the bracket before it."""
    cdef const char* digits = "0123456789ABCDEF"
    cdef const uint8_t* p = m.scratch.data
    cdef const uint8_t* end = p + m.scratch.size
    append_text(m.out, "](")
    reserve_bytes(m.out, 3 * m.scratch.size)
    while p < end:
        if p[0] <= 32 or p[0] in b"\x7f<>`|\\":
            write_byte(m.out, c'%')
            write_byte(m.out, digits[p[0] >> 4])
            write_byte(m.out, digits[p[0] & 15])
        elif p[0] == c'&' and may_be_reference(p + 1, end) and find_byte(p, min(p + 42, end), c';') != end:
            append_text(m.out, "&amp;")
            reserve_bytes(m.out, 3 * (end - p))
        else:
            if p[0] in b"()":
                write_byte(m.out, c'\\')
            write_byte(m.out, p[0])
        p += 1
    return append_byte(m.out, c')')


cdef int close_link(Markdown* m) except -1 nogil:
    """A link is written once, on the first block that has its text."""
    if m.is_link_open:
        close_code(m)
        if m.are_stars_in_link:
            close_stars(m, c']')
        read_address(m, m.link, "href")
        write_address(m)
        m.link, m.is_link_open = -1, False
    return 0


cdef int close_inline(Markdown* m) except -1 nogil:
    close_link(m)
    close_code(m)
    return close_stars(m, 0)


cdef int begin_markdown_ink(Markdown* m, uint32_t first, bint is_code, bint may_open_link) except -1 nogil:
    """Close and open marks for what comes next, which starts with that character."""
    cdef int stars = 0 if m.heading or m.is_in_heading and m.pending != BLOCK_BREAK else 2 * (m.bold > 0)
    cdef bint opens_link
    stars += m.italic > 0
    if m.pending >= HARD_BREAK:
        close_inline(m)
    opens_link = m.link >= 0 and not m.is_link_open and may_open_link
    if m.code_start >= 0 and is_code and not opens_link and not (m.has_code_ended and m.pending):
        m.has_code_ended = False
        return write_break(m)
    close_code(m)
    first = c'`' if is_code else first
    if stars != m.stars and (m.are_stars_in_link or not m.is_link_open):
        close_stars(m, c' ' if m.pending else c'[' if opens_link else first)
    write_break(m)
    if opens_link:
        if last_written(m) == c'!':
            m.out.size -= 1
            append_text(m.out, "\\!")
        open_stars(m, stars if m.is_link_styled else 0, c'[')
        append_byte(m.out, c'[')
        m.is_link_open, m.line = True, MORE_SO_FAR
    open_stars(m, stars, first)
    if is_code:
        m.code_start, m.has_code_ended, m.line = m.out.size, False, MORE_SO_FAR
    return 0


cdef inline bint needs_escape(const Markdown* m, const uint8_t* p, Slice text) noexcept nogil:
    if p[0] == c'_':
        return not (is_surely_word(code_before(text.start, p)) and is_surely_word(code_at(p + 1, text.end)))
    if p[0] == c'&':
        return may_be_reference(p + 1, text.end)
    if p[0] == c'#':
        return m.is_in_heading and (p == text.start or p[-1] == c' ')
    return p[0] != c'|' or m.is_in_cell


cdef const uint8_t* write_line_start(Markdown* m, Slice text) except NULL nogil:
    """Escape what would begin a block, and return the rest."""
    cdef const uint8_t* p = text.start
    if m.line == NOTHING_SO_FAR and p[0] in b"#>+-=|:":
        append_byte(m.out, c'\\')
        append_byte(m.out, p[0])
        m.line = MORE_SO_FAR
        return p + 1
    while p < text.end and is_digit(p[0]):
        m.line, p = DIGITS_SO_FAR, p + 1
    append_slice(m.out, slice_of(text.start, p))
    if p < text.end:
        if m.line == DIGITS_SO_FAR and p[0] in b".)" and (p + 1 == text.end or p[1] == c' '):
            append_byte(m.out, c'\\')
        m.line = MORE_SO_FAR
    return p


cdef int defuse_bare_address(Bytes* out, Py_ssize_t start) except -1 nogil:
    """Before an escape. GitHub's reader makes a link of a URL in the text, and would take the backslash into it."""
    cdef Py_ssize_t at = out.size - 1
    while at > start and out.data[at] not in b" \\":
        if has_prefix(out.data + at, out.data + out.size, "://") or (
                at >= 3 and has_prefix(out.data + at - 3, out.data + out.size, "www.")):
            append_byte(out, 0)
            memmove(out.data + at + 1, out.data + at, out.size - at - 1)
            out.data[at] = c'\\'
        at -= 1
    return reserve_bytes(out, 2)


cdef int write_escaped(Markdown* m, Slice text) except -1 nogil:
    """The text lies in a Bytes, and has no line end."""
    cdef Slice rest = slice_of(text.start if m.line == MORE_SO_FAR else write_line_start(m, text), text.end)
    cdef Py_ssize_t start = m.out.size
    cdef Chunk chunk, signs
    while rest.start < rest.end:
        reserve_bytes(m.out, 18)
        chunk = load_whole(rest.start)
        signs = either(either(equal(chunk, c'*'), equal(chunk, c'<')), either(equal(chunk, c'&'), equal(chunk, c'#')))
        signs = either(signs, either(equal(folded(chunk), c'{'), equal(folded(chunk), c'}')))
        signs = either(signs, either(equal(folded(chunk), c'|'), equal(chunk, c'~')))
        signs = either(signs, either(equal(chunk, c'_'), equal(chunk, c'`')))
        if keep_plain_bytes(m.out, &rest, chunk, mask_of(signs)):
            if rest.start[0] not in b"{}" and needs_escape(m, rest.start, text):
                defuse_bare_address(m.out, start)
                start = m.out.size
                write_byte(m.out, c'\\')
            write_byte(m.out, rest.start[0])
            rest.start += 1
    return 0


cdef int write_words(Markdown* m, Slice text) except -1 nogil:
    """A bracket in a link's code could make the line pass for the definition of a link."""
    cdef bint is_code = m.code and not (m.link >= 0 and find_byte(text.start, text.end, c']') != text.end)
    begin_markdown_ink(m, code_at(text.start, text.end), is_code, True)
    if not is_code:
        return write_escaped(m, text)
    while text.start < text.end:
        if text.start[0] == c'|' and m.is_in_cell:
            append_byte(m.out, c'\\')
        append_byte(m.out, text.start[0])
        text.start += 1
    return 0


cdef int write_text(Markdown* m, Slice text) except -1 nogil:
    cdef const uint8_t* end
    while text.start < text.end:
        if is_space(text.start[0]):
            if text.start[0] in b"\n\r":
                ask_break(m, HARD_BREAK if m.verbatim else BLOCK_BREAK)
                m.margin = 0
            else:
                ask_break(m, SPACE_BREAK)
                m.margin += m.verbatim > 0
            text.start += 1
            continue
        if has_prefix(text.start, text.end, "\xc2\xa0"):  # only verbatim text has it
            ask_break(m, SPACE_BREAK)
            m.margin, text.start = m.margin + 1, text.start + 2
            continue
        end = text.start if m.verbatim else find_byte(text.start, text.end, c'\n')
        while end < text.end and (end[0] == c' ' or not is_space(end[0])):
            end += 1
        end = without_spaces(slice_of(text.start, end)).end
        write_words(m, slice_of(text.start, end))
        text.start = end
    return 0


cdef inline bint stands_between_words(const View* view, int32_t node) noexcept nogil:
    cdef const uint8_t* utf8 = view.text.utf8.data
    cdef int32_t at = view.text.start.data[node]
    return at in (0, view.text.utf8.size) or is_space(utf8[at - 1]) or is_space(utf8[at])


cdef int write_image(Markdown* m, int32_t node) except -1 nogil:
    """Where scripts load it, its address is in `data-src`."""
    cdef const char* name = "data-src" if read_address(m, node, "data-src") and m.scratch.size else "src"
    cdef Slice description
    cdef Py_ssize_t index
    if not read_address(m, node, name) or not m.scratch.size:
        return 0
    if stands_between_words(m.view, node):
        ask_break(m, SPACE_BREAK)
    begin_markdown_ink(m, c'!', False, m.link >= 0 and not shows_text(m.view, m.link))
    append_text(m.out, "![")
    m.line, m.scratch.size = MORE_SO_FAR, 0
    if find_written(m.view.tree, node, "alt", &description):
        append_value(m.scratch, description, description.end)
        for index in range(m.scratch.size):
            m.scratch.data[index] = max(m.scratch.data[index], 32)
        write_escaped(m, without_spaces(contents(m.scratch)))
    read_address(m, node, name)
    return write_address(m)
