# Writes text, emphasis, code spans and links as Markdown.
#
# A mark is opened only when visible text comes, so an empty <b></b> writes nothing. Marks that a Markdown parser might
# not recognise are left out, and any of the page's text that it might take for a mark is escaped. "Stars" are the
# asterisks of emphasis: one for italic, two for bold, three for both. The writer's state, `Markdown`, is declared in
# markdown_lines.pyx.

cdef inline bint is_surely_word(uint32_t code) noexcept nogil:
    return is_unicode_letter(code) or digit_value(code) >= 0


cdef inline bint lets_stars_stand(uint32_t inner, uint32_t outer) noexcept nogil:
    """Return whether stars between these characters surely count as emphasis, by CommonMark's flanking rule.

    `inner` is on the emphasised side. `outer` is on the other side, and is 0 if there is none.
    """
    if is_unicode_space(inner) or inner < 32 or inner == 0xFEFF:  # controls, and the byte order mark
        return False
    return is_surely_word(inner) or outer in (c'\n', 0) or 32 <= outer < 127 and not is_surely_word(outer)


cdef inline uint32_t last_written(const Markdown* writer) noexcept nogil:
    return code_before(writer.out.data, writer.out.data + writer.out.size)


cdef int close_stars(Markdown* writer, uint32_t following) except -1 nogil:
    """Close the open emphasis before the character `following`. If it cannot close there, remove its opening stars."""
    cdef uint8_t* start = writer.out.data + writer.stars_start
    if writer.stars and writer.out.size > writer.stars_start + writer.stars and (
            lets_stars_stand(last_written(writer), following)):
        append_repeated(writer.out, c'*', writer.stars)
    elif writer.stars:
        writer.out.size -= writer.stars
        memmove(start, start + writer.stars, writer.out.size - writer.stars_start)
    writer.stars = 0
    return 0


cdef int open_stars(Markdown* writer, int count, uint32_t following) except -1 nogil:
    """Open emphasis with `count` stars before the character `following`, if they would be recognised there."""
    cdef uint32_t before = last_written(writer)
    if count and not writer.stars and before != c'*' and lets_stars_stand(following, before):
        writer.stars, writer.stars_start, writer.are_stars_in_link = count, writer.out.size, writer.is_link_open
        append_repeated(writer.out, c'*', count)
    return 0


cdef Py_ssize_t longest_ticks(Slice text) noexcept nogil:
    """Return the length of the longest run of backticks in the text."""
    cdef Py_ssize_t longest = 0
    cdef const uint8_t* start
    while text.start < text.end:
        start = text.start = find_byte(text.start, text.end, c'`')
        while text.start < text.end and text.start[0] == c'`':
            text.start += 1
        longest = max(longest, text.start - start)
    return longest


cdef int close_code(Markdown* writer) except -1 nogil:
    """Close the open code span, if any. Its opening backticks are inserted only now, to outnumber any inside it."""
    cdef Py_ssize_t size = writer.out.size - writer.code_start, ticks, fence
    cdef uint8_t* start
    if writer.code_start < 0:
        return 0
    ticks = 1 + longest_ticks(slice_of(writer.out.data + writer.code_start, writer.out.data + writer.out.size))
    fence = ticks + (ticks > 1)  # a space keeps the fence apart from backticks in the code
    append_repeated(writer.out, c' ', 2 * fence)
    start = writer.out.data + writer.code_start
    memmove(start + fence, start, size)
    memset(start, c' ', fence)
    memset(start, c'`', ticks)
    memset(writer.out.data + writer.out.size - ticks, c'`', ticks)
    writer.code_start = -1
    return 0


cdef bint may_be_reference(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether the text after an ampersand may be a character reference. More text may follow `end`."""
    cdef const uint8_t* start = p
    while p < end and p - start < 40 and (is_letter(p[0]) or is_digit(p[0]) or p[0] == c'#'):
        p += 1
    return p == end or p[0] == c';' and p > start


cdef inline bint is_unsafe(const uint8_t* address, const uint8_t* end) noexcept nogil:
    return (has_prefix(address, end, "javascript:") or has_prefix(address, end, "vbscript:")
            or has_prefix(address, end, "data:") or has_prefix(address, end, "file:"))


cdef int read_address(Markdown* writer, int32_t link) except -1 nogil:
    cdef Slice address
    return find_written(writer.view.tree, link, "href", &address) and resolve_address(writer, address)


cdef int resolve_address(Markdown* writer, Slice address) except -1 nogil:
    """Put an undecoded URL into `writer.scratch`, resolved against the base URL if there is one.

    Return False if it is no URL, or if a Markdown parser would refuse it.
    """
    cdef Py_ssize_t size, index
    cdef uint8_t byte
    writer.scratch.size = 0
    append_value(writer.scratch, address, address.end)
    size = writer.scratch.size
    reserve_bytes(writer.scratch, room_for_link(writer.base, size))
    spend(writer.view.budget, 100 + 2 * (size + writer.base.href.size))
    if writer.base.href.size:
        if not append_link(writer.scratch, writer.base, contents(writer.scratch), <Charset>writer.charset):
            return False
        writer.scratch.size -= size
        memmove(writer.scratch.data, writer.scratch.data + size, writer.scratch.size)
    else:
        writer.scratch.size = 0
        for index in range(size):
            byte = writer.scratch.data[index]
            if byte > 32 or writer.scratch.size and byte not in b"\t\n\r":  # as the URL standard has it
                write_byte(writer.scratch, byte)
    address = without_spaces(contents(writer.scratch))
    writer.scratch.size = address.end - address.start
    return not is_unsafe(address.start, address.end)


cdef int write_address(Markdown* writer) except -1 nogil:
    """Write `](url)` for the URL in `writer.scratch`, escaping what Markdown would misread."""
    cdef const char* digits = "0123456789ABCDEF"
    cdef const uint8_t* p = writer.scratch.data
    cdef const uint8_t* end = p + writer.scratch.size
    append_text(writer.out, "](")
    reserve_bytes(writer.out, 3 * writer.scratch.size)
    while p < end:
        if p[0] <= 32 or p[0] in b"\x7f<>`|\\":
            write_byte(writer.out, c'%')
            write_byte(writer.out, digits[p[0] >> 4])
            write_byte(writer.out, digits[p[0] & 15])
        elif p[0] == c'&' and may_be_reference(p + 1, end) and find_byte(p, min(p + 42, end), c';') != end:
            append_text(writer.out, "&amp;")
            reserve_bytes(writer.out, 3 * (end - p))
        else:
            if p[0] in b"()":
                write_byte(writer.out, c'\\')
            write_byte(writer.out, p[0])
        p += 1
    return append_byte(writer.out, c')')


cdef int close_link(Markdown* writer) except -1 nogil:
    """Close the open link, if any. A link around several blocks is written once, on the first that has text."""
    if writer.is_link_open:
        close_code(writer)
        if writer.are_stars_in_link:
            close_stars(writer, c']')
        read_address(writer, writer.link)
        write_address(writer)
        writer.link, writer.is_link_open = -1, False
    return 0


cdef int close_inline(Markdown* writer) except -1 nogil:
    close_link(writer)
    close_code(writer)
    return close_stars(writer, 0)


cdef int begin_inline(Markdown* writer, uint32_t first, bint is_code, bint may_open_link) except -1 nogil:
    """Prepare for visible text that starts with the character `first`.

    Close the marks that have ended, write the pending break, and open the link, the emphasis and the code span that the
    text is in.
    """
    cdef bint is_heading = writer.heading or writer.is_in_heading and writer.pending != BLOCK_BREAK
    cdef int stars = 2 if writer.bold > 0 and not is_heading else 0  # a heading is bold already
    cdef bint opens_link
    if writer.italic > 0:
        stars += 1
    if writer.pending >= HARD_BREAK:
        close_inline(writer)
    opens_link = writer.link >= 0 and not writer.is_link_open and may_open_link
    if writer.code_start >= 0 and is_code and not opens_link and not (writer.has_code_ended and writer.pending):
        writer.has_code_ended = False
        return write_break(writer)
    close_code(writer)
    first = c'`' if is_code else first
    if stars != writer.stars and (writer.are_stars_in_link or not writer.is_link_open):
        close_stars(writer, c' ' if writer.pending else c'[' if opens_link else first)
    write_break(writer)
    if opens_link:
        if last_written(writer) == c'!':  # ![ would start an image
            writer.out.size -= 1
            append_text(writer.out, "\\!")
        open_stars(writer, stars if writer.is_link_styled else 0, c'[')
        append_byte(writer.out, c'[')
        writer.is_link_open, writer.line = True, LINE_HAS_TEXT
    open_stars(writer, stars, first)
    if is_code:
        writer.code_start, writer.has_code_ended, writer.line = writer.out.size, False, LINE_HAS_TEXT
    return 0


cdef inline bint needs_escape(const Markdown* writer, const uint8_t* p, Slice text) noexcept nogil:
    """Return whether the special character at `p` needs a backslash where it stands."""
    if p[0] == c'_':
        return not (is_surely_word(code_before(text.start, p)) and is_surely_word(code_at(p + 1, text.end)))
    if p[0] == c'&':
        return may_be_reference(p + 1, text.end)
    if p[0] == c'#':
        return writer.is_in_heading and (p == text.start or p[-1] == c' ')
    return p[0] != c'|' or writer.is_in_cell


cdef const uint8_t* write_line_start(Markdown* writer, Slice text) except NULL nogil:
    """Write the start of a line, escaping what would begin a block, such as # or "1.". Return where the rest starts."""
    cdef const uint8_t* p = text.start
    if writer.line == LINE_IS_EMPTY and p[0] in b"#>+-=|:":
        append_byte(writer.out, c'\\')
        append_byte(writer.out, p[0])
        writer.line = LINE_HAS_TEXT
        return p + 1
    while p < text.end and is_digit(p[0]):
        writer.line, p = LINE_HAS_DIGITS, p + 1
    append_slice(writer.out, slice_of(text.start, p))
    if p < text.end:
        if writer.line == LINE_HAS_DIGITS and p[0] in b".)" and (p + 1 == text.end or p[1] == c' '):
            append_byte(writer.out, c'\\')
        writer.line = LINE_HAS_TEXT
    return p


cdef int escape_bare_url(Bytes* out, Py_ssize_t start) except -1 nogil:
    """Put a backslash into each :// and www. of the last word written, looking no further back than `start`.

    This is called before an escape. GitHub makes a link of a URL in the text, and would take the escape's backslash
    into it.
    """
    cdef Py_ssize_t index = out.size - 1
    while index > start and out.data[index] not in b" \\":
        if has_prefix(out.data + index, out.data + out.size, "://") or (
                index >= 3 and has_prefix(out.data + index - 3, out.data + out.size, "www.")):
            append_byte(out, 0)
            memmove(out.data + index + 1, out.data + index, out.size - index - 1)
            out.data[index] = c'\\'
        index -= 1
    return reserve_bytes(out, 2)


cdef int write_escaped(Markdown* writer, Slice text) except -1 nogil:
    """Write text with Markdown's special characters escaped.

    The text must have no line break, and must lie in a Bytes, whose spare room allows loading 16 bytes at a time.
    """
    cdef Slice rest = slice_of(text.start if writer.line == LINE_HAS_TEXT else write_line_start(writer, text), text.end)
    cdef Py_ssize_t start = writer.out.size
    cdef Chunk chunk, signs
    while rest.start < rest.end:
        reserve_bytes(writer.out, 18)  # a chunk, and an escaped character
        chunk = load_whole(rest.start)
        signs = either(either(equal(chunk, c'*'), equal(chunk, c'<')), either(equal(chunk, c'&'), equal(chunk, c'#')))
        # Folding turns [, ] and the backslash into {, } and |, so each of these tests finds two characters.
        signs = either(signs, either(equal(folded(chunk), c'{'), equal(folded(chunk), c'}')))
        signs = either(signs, either(equal(folded(chunk), c'|'), equal(chunk, c'~')))
        signs = either(signs, either(equal(chunk, c'_'), equal(chunk, c'`')))
        if keep_plain_bytes(writer.out, &rest, chunk, mask_of(signs)):
            if rest.start[0] not in b"{}" and needs_escape(writer, rest.start, text):
                escape_bare_url(writer.out, start)
                start = writer.out.size
                write_byte(writer.out, c'\\')
            write_byte(writer.out, rest.start[0])
            rest.start += 1
    return 0


cdef int write_words(Markdown* writer, Slice text) except -1 nogil:
    """Write text that has no line break, as code or as escaped text.

    Code in a link is written as text if it has a ], which could make the line pass for the definition of a link.
    """
    cdef bint is_code = writer.code and not (writer.link >= 0 and find_byte(text.start, text.end, c']') != text.end)
    begin_inline(writer, code_at(text.start, text.end), is_code, True)
    if not is_code:
        return write_with_formulas(writer, text)
    while text.start < text.end:
        if text.start[0] == c'|' and writer.is_in_cell:
            append_byte(writer.out, c'\\')
        append_byte(writer.out, text.start[0])
        text.start += 1
    return 0


cdef int write_text(Markdown* writer, Slice text) except -1 nogil:
    """Write text, turning its whitespace into pending breaks."""
    cdef const uint8_t* end
    while text.start < text.end:
        if is_space(text.start[0]):
            if text.start[0] in b"\n\r":
                ask_break(writer, HARD_BREAK if writer.verbatim else BLOCK_BREAK)
                writer.margin = 0
            else:
                ask_break(writer, SPACE_BREAK)
                writer.margin += writer.verbatim > 0
            text.start += 1
            continue
        if has_prefix(text.start, text.end, "\xc2\xa0"):  # a no-break space, which only verbatim text has
            ask_break(writer, SPACE_BREAK)
            writer.margin += 1
            text.start += 2
            continue
        end = text.start if writer.verbatim else find_byte(text.start, text.end, c'\n')
        while end < text.end and (end[0] == c' ' or not is_space(end[0])):
            end += 1
        end = without_spaces(slice_of(text.start, end)).end
        write_words(writer, slice_of(text.start, end))
        text.start = end
    return 0
