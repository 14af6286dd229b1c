# Tells from a body's first bytes whether it is binary data, HTML, XHTML, XML or JSON.

cdef enum Claim:  # the syntax that a Content-Type names
    CLAIMS_NOTHING, CLAIMS_HTML, CLAIMS_XML, CLAIMS_JSON


cdef inline bint is_pdf(Slice body) noexcept nogil:
    """Return whether a body starts as a PDF does. Servers sometimes send a byte order mark or empty lines first."""
    body.start += 3 * has_prefix(body.start, body.end, "\xef\xbb\xbf")
    return has_prefix(skip_spaces(body.start, min(body.end, body.start + 64)), body.end, "%pdf-")


cdef bint is_binary(Slice opening) noexcept nogil:
    """Return whether the first bytes are those of a PDF, or hold many control codes and do not start with a tag."""
    cdef Py_ssize_t controls = 0, index
    opening.end = min(opening.end, opening.start + 512)
    if is_pdf(opening):
        return True
    if has_prefix(skip_spaces(opening.start, opening.end), opening.end, "<"):
        return False
    for index in range(opening.end - opening.start):
        # 27 is ESC, which the ISO-2022 charsets use in text.
        controls += opening.start[index] < 32 and not is_space(opening.start[index]) and opening.start[index] != 27
    return controls > 2 and controls * 50 > opening.end - opening.start  # over 2% of the bytes


def looks_binary(bytes data not None):
    return is_binary(slice_of_bytes(data))


cdef bint is_json(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether the bytes look like a JSON object or a list of objects.

    Other JSON is too like ordinary text to be known without its Content-Type.
    """
    while p < end and is_space(end[-1]):
        end -= 1
    if p == end or end[-1] != (c']' if p[0] == c'[' else c'}'):
        return False
    while p < end and p[0] == c'[':
        p = skip_spaces(p + 1, end)
    return has_prefix(p, end, "{") and has_prefix(skip_spaces(p + 1, end), end, '"')


cdef Syntax sniff_syntax(Slice body, Claim claim) noexcept nogil:
    """Return the body's syntax. Servers label feeds and JSON as HTML, and HTML as XML, so the body has a say too."""
    cdef const uint8_t* end = body.end
    # Skip any UTF-8 byte order mark.
    cdef const uint8_t* p = skip_spaces(body.start + 3 * has_prefix(body.start, end, "\xef\xbb\xbf"), end)
    cdef bint says_xml = claim == CLAIMS_XML or has_prefix(p, end, "<?xml")
    cdef Slice root
    if not has_prefix(p, end, "<"):
        return JSON_SYNTAX if claim == CLAIMS_JSON or is_json(p, end) else HTML_SYNTAX
    if not says_xml and has_prefix(p, end, "<!doctype html"):
        return HTML_SYNTAX
    p = skip_prolog(p, end)
    if not has_prefix(p, end, "<"):
        return HTML_SYNTAX
    root = slice_of(p + 1, find_word_end(p + 1, end, c'/', c'/'))
    if is_word(root, "html"):
        return XHTML_SYNTAX if says_xml and claim != CLAIMS_HTML else HTML_SYNTAX
    if claim == CLAIMS_XML or says_xml and not is_html_name(root):
        return XML_SYNTAX
    if is_word(root, "rss") or is_word(root, "feed") or is_word(root, "urlset") or is_word(root, "sitemapindex"):
        return XML_SYNTAX
    return HTML_SYNTAX


cdef bint is_html_name(Slice name) noexcept nogil:
    """Return whether html/tags.pyx knows the tag name.

    `svg` does not count, as it is also the root of an XML format.
    """
    cdef int32_t tag
    for tag in range(1, KNOWN_TAGS):
        if same_name(name_at(&known_names, tag), name):
            return tag != T_SVG
    return False


def is_html_tag(name):
    encoded = name.encode()
    return is_html_name(slice_of_bytes(encoded))


def looks_like_xml(bytes body not None):
    return sniff_syntax(slice_of_bytes(body), CLAIMS_NOTHING) == XML_SYNTAX
