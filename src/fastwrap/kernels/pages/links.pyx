# Makes links absolute, by the WHATWG URL standard.
#
# The usual forms are resolved here. A `write_` function that meets any other form returns False or NULL, and the link
# then goes to "the library", ada-url. The `write_` functions do not grow their output, so a caller first reserves
# `room_for_link`. `is_unicode` says that the page's charset is a UTF, so that a query is escaped as UTF-8.

cdef enum UrlPart:
    IN_PATH, IN_QUERY, IN_FRAGMENT
    IN_OPAQUE_PATH, IN_OPAQUE_QUERY  # of a scheme such as mailto


cdef enum Treatment:  # what is done with one byte of a link
    AS_IT_IS, ESCAPED, BY_LIBRARY


cdef struct BaseUrl:  # the URL that links are relative to, with offsets into it
    Bytes href  # empty if there is none
    bint is_web  # http or https; only then are the offsets known
    int32_t scheme_end  # after the colon
    int32_t origin_end  # at the first slash of the path
    int32_t directory_end  # after the last slash of the path
    int32_t path_end  # at any `?`, or else like `query_end`
    int32_t query_end  # at any `#`, or else the end


cdef inline Py_ssize_t room_for_link(const BaseUrl* base, Py_ssize_t size) noexcept nogil:
    """Return how many bytes to reserve for resolving a link of `size` bytes. An escape makes three bytes of one."""
    return base.href.size + 3 * size + 32


cdef inline Treatment treatment_of(uint8_t byte, UrlPart part, bint is_unicode) noexcept nogil:
    if byte >= 0x80:
        return ESCAPED if is_unicode or part != IN_QUERY else BY_LIBRARY
    if byte < c' ' or byte == 0x7F:
        return BY_LIBRARY
    if part == IN_OPAQUE_PATH:
        return AS_IT_IS
    if byte in b' "<>':
        return ESCAPED
    if part == IN_OPAQUE_QUERY:
        return AS_IT_IS
    if part == IN_PATH:
        return BY_LIBRARY if byte in b"\\^|" else ESCAPED if byte in b"`{}" else AS_IT_IS
    return ESCAPED if byte == (c"'" if part == IN_QUERY else c'`') else AS_IT_IS


cdef inline Py_ssize_t write_plain_run(Bytes* out, const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Copy up to 16 bytes that need no special treatment, and return how many were copied.

    The run also stops at a slash that a dot segment may follow.
    """
    cdef Chunk chunk = load_whole(p), following = load_whole(p + 1)
    cdef Chunk signs = either(
        either(either(equal(chunk, c"'"), equal(chunk, c'<')), either(equal(chunk, c'>'), equal(chunk, c'?'))),
        either(either(equal(chunk, c'\\'), equal(chunk, c'^')), either(equal(chunk, c'`'), signed_below(chunk, c'$'))))
    cdef Chunk dots = both(equal(chunk, c'/'), either(equal(following, c'.'), equal(following, c'%')))
    cdef Py_ssize_t size = lowest_bit(mask_of(either(signs, dots)) | ~mask_of(signed_below(chunk, c'{')))
    size = min(size, end - p)
    store(out.data + out.size, chunk)
    out.size += size
    return size


cdef const uint8_t* after_dot_segments(
    Bytes* out, Py_ssize_t root, const uint8_t* p, const uint8_t* end
) noexcept nogil:
    """Apply the `.` and `..` segments at `p` to the path in `out`, and return the position after them.

    `root` is the offset of the path's first slash. Return NULL if a dot is escaped as `%2e`.
    """
    cdef int dots
    while p < end:
        dots = (p[0] == c'.') + has_prefix(p, end, "..")
        if has_prefix(p + dots, end, "%2e"):
            return NULL
        if not dots or p + dots < end and p[dots] not in b"/?#":
            break
        if dots == 2 and out.size > root + 1:
            out.size -= 1
            while out.data[out.size - 1] != c'/':
                out.size -= 1
        p += dots + (p + dots < end and p[dots] == c'/')
    return p


cdef bint write_rest(Bytes* out, Py_ssize_t root, Slice link, UrlPart part, bint is_unicode) noexcept nogil:
    """Write the path, the query and the fragment, and return whether that succeeded.

    `link` starts in the part `part`, and in a path at the start of a segment.
    """
    cdef const uint8_t* p = after_dot_segments(out, root, link.start, link.end) if part == IN_PATH else link.start
    cdef const char* digits = "0123456789ABCDEF"
    cdef Py_ssize_t plain
    cdef Treatment treatment
    cdef uint8_t byte
    while p != NULL and p < link.end:
        plain = write_plain_run(out, p, link.end)
        p += plain
        if plain == 16 or p == link.end:
            continue
        byte, p = p[0], p + 1
        treatment = treatment_of(byte, part, is_unicode)
        if treatment == BY_LIBRARY:
            return False
        write_byte(out, c'%' if treatment == ESCAPED else byte)
        if treatment == ESCAPED:
            write_byte(out, digits[byte >> 4])
            write_byte(out, digits[byte & 15])
        elif byte in b"?#" and part == IN_OPAQUE_PATH and out.data[out.size - 2] == c' ':
            return False
        elif byte == c'#':
            part = IN_FRAGMENT
        elif byte == c'?':
            part = IN_QUERY if part == IN_PATH else IN_OPAQUE_QUERY if part == IN_OPAQUE_PATH else part
        elif byte == c'/' and part == IN_PATH:
            p = after_dot_segments(out, root, p, link.end)
    return p != NULL


cdef const uint8_t* write_host(Bytes* out, const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Write the host and any port, and return the position after them.

    Return NULL for what the library may have to normalise, such as an IP address, Punycode or a default port.
    """
    cdef const uint8_t* label = p
    cdef int32_t port = 0
    while p < end and (is_letter(p[0]) or is_digit(p[0]) or p[0] in b".-_"):
        if p[0] == c'.':
            label = p + 1
        elif p[0] == c'-' and has_prefix(label, end, "xn--"):
            return NULL
        write_byte(out, lowered(p[0]))
        p += 1
    if p == label or is_digit(label[0]):
        return NULL
    if p < end and p[0] == c':':
        label, p = p, p + 1
        while p < end and is_digit(p[0]) and port < 65536:
            port, p = port * 10 + p[0] - c'0', p + 1
        if not 0 < port < 65536 or port == 80 or port == 443 or label[1] == c'0':
            return NULL
        write_slice(out, slice_of(label, p))
    return p if p == end or p[0] in b"/?#" else NULL


cdef bint write_from_host(Bytes* out, Slice link, bint is_unicode) noexcept nogil:
    """Write a link that starts with `//`, and return whether that succeeded."""
    write_slice(out, slice_of(link.start, link.start + 2))
    link.start = write_host(out, link.start + 2, link.end)
    if link.start == NULL:
        return False
    write_byte(out, c'/')
    link.start += link.start < link.end and link.start[0] == c'/'
    return write_rest(out, out.size - 1, link, IN_PATH, is_unicode)


cdef bint write_with_scheme(Bytes* out, Slice scheme, Slice rest, bint is_unicode) noexcept nogil:
    """Write a link that has a scheme, and return whether that succeeded. `rest` is what follows the colon."""
    cdef Py_ssize_t index
    for index in range(scheme.end - scheme.start + 1):
        write_byte(out, lowered(scheme.start[index]))
    if is_word(scheme, "https") or is_word(scheme, "http"):
        return has_prefix(rest.start, rest.end, "//") and write_from_host(out, rest, is_unicode)
    if is_word(scheme, "file") or is_word(scheme, "ftp") or is_word(scheme, "ws") or is_word(scheme, "wss"):
        return False
    return not has_prefix(rest.start, rest.end, "/") and write_rest(out, 0, rest, IN_OPAQUE_PATH, is_unicode)


cdef bint write_usual_link(Bytes* out, const BaseUrl* base, Slice link, bint is_unicode) noexcept nogil:
    """Write the absolute form of a link, or return False to leave the link to the library.

    Memory must be readable for 16 bytes past the link's end.
    """
    cdef Py_ssize_t root = out.size + base.origin_end, kept
    cdef const uint8_t* p
    while link.start < link.end and link.start[0] <= c' ':
        link.start += 1
    while link.start < link.end and link.end[-1] <= c' ':
        link.end -= 1
    p = link.start
    while p < link.end and (is_letter(p[0]) or p > link.start and (is_digit(p[0]) or p[0] in b"+-.")):
        p += 1
    if link.start < p < link.end and p[0] == c':':
        return write_with_scheme(out, slice_of(link.start, p), slice_of(p + 1, link.end), is_unicode)
    if not base.is_web:
        return False
    if has_prefix(link.start, link.end, "//"):
        write_slice(out, slice_of(base.href.data, base.href.data + base.scheme_end))
        return write_from_host(out, link, is_unicode)
    if link.start == link.end or link.start[0] == c'#':
        kept = base.query_end
    elif link.start[0] == c'/':
        kept, link.start = base.origin_end + 1, link.start + 1
    else:
        kept = base.path_end if link.start[0] == c'?' else base.directory_end
    write_slice(out, slice_of(base.href.data, base.href.data + kept))
    return write_rest(out, root, link, IN_PATH, is_unicode)


cdef int append_link_by_library(Bytes* out, const BaseUrl* base, Slice link, Charset charset) except -1 with gil:
    """Append the absolute form of a link, and return whether it is a valid URL."""
    joined = urls.joined_by_library(slice_to_str(contents(&base.href)), slice_to_str(link), charset.name)
    if joined is not None:
        append_str(out, joined)
    return joined is not None


cdef inline int append_link(Bytes* out, const BaseUrl* base, Slice link, Charset charset) except -1 nogil:
    """Append the absolute form of a link, and return whether it is a valid URL.

    The link must lie in a Bytes, which may be `out`, and `out` must have `room_for_link`.
    """
    cdef Py_ssize_t start = out.size
    if write_usual_link(out, base, link, charset.is_unicode):
        return True
    out.size = start
    return append_link_by_library(out, base, link, charset)


cdef inline bint can_be_base(Slice url) noexcept nogil:
    return not has_prefix(url.start, url.end, "data:") and not has_prefix(url.start, url.end, "javascript:")


cdef int move_base(BaseUrl* base, Bytes* link, Charset charset, bint is_base_element) except -1 nogil:
    """Resolve `link` against the base, and make the result the new base if it is a valid URL.

    HTML does not allow a `base` element every scheme. The buffer `link` also serves as scratch.
    """
    cdef Py_ssize_t size = link.size
    cdef const uint8_t* start
    reserve_bytes(link, room_for_link(base, size))
    if not append_link(link, base, contents(link), charset):
        return 0
    if is_base_element and not can_be_base(slice_of(link.data + size, link.data + link.size)):
        return 0
    base.href.size = 0
    append_bytes(&base.href, link.data + size, link.size - size)
    start, size = base.href.data, base.href.size
    base.is_web = has_prefix(start, start + size, "https:") or has_prefix(start, start + size, "http:")
    if base.is_web:
        base.scheme_end = 5 + (start[4] == c's')
        base.origin_end = find_byte(start + base.scheme_end + 2, start + size, c'/') - start
        base.query_end = find_byte(start, start + size, c'#') - start
        base.directory_end = base.path_end = find_byte(start, start + base.query_end, c'?') - start
        while start[base.directory_end - 1] != c'/':
            base.directory_end -= 1
    return 0


cdef int begin_base(BaseUrl* base, Slice page_url, Bytes* scratch) except -1 nogil:
    """Set the base to the URL of a new page, or to none if that URL is empty or invalid."""
    base.href.size = scratch.size = base.is_web = 0
    append_slice(scratch, page_url)
    return move_base(base, scratch, UTF8, False) if scratch.size else 0


cdef str resolved_link(str page_url, str link, str charset, bint is_base):
    """Return `link` made absolute, or None. With `is_base`, a link that cannot be a base gives the page's URL."""
    cdef BaseUrl base
    cdef Slice target
    cdef Bytes scratch = Bytes(NULL, 0, 0)
    cdef bytes encoded = (page_url or "").encode("utf-8", "replace")
    cdef Py_ssize_t size
    memset(&base, 0, sizeof(BaseUrl))
    try:
        begin_base(&base, slice_of_bytes(encoded), &scratch)
        scratch.size = 0
        append_str(&scratch, link)
        size = scratch.size
        reserve_bytes(&scratch, room_for_link(&base, size))
        if append_link(&scratch, &base, contents(&scratch), charset_named(charset)):
            target = slice_of(scratch.data + size, scratch.data + scratch.size)
            if not is_base or can_be_base(target):
                return slice_to_str(target)
        return (slice_to_str(contents(&base.href)) or None) if is_base else None
    finally:
        free(base.href.data)
        free(scratch.data)


def join_url(base, link, charset="utf-8"):
    """Return `link` made absolute, or None if that gives no valid URL.

    The query of a web address is written in `charset`, that of the page with the link.
    """
    return resolved_link(base, link, charset, False)


def base_url(page_url, base_href, charset="utf-8"):
    """Return the URL that a page's links are relative to, given the href of its first `base` element."""
    return resolved_link(page_url, base_href, charset, True)
