# Parses the header of a WARC record, and the head (status line and fields) of the HTTP response inside a record.
#
# Both consist of `Name: value` lines up to an empty line. A line that starts with a space or a tab is folded: it
# continues the field above it. The results are slices of the input, not copies.

cpdef enum:
    LONGEST_HEADER = 256 << 10


cdef struct HeaderField:
    Slice name  # empty for a line that is no field
    Slice value  # with its folded lines, and without whitespace at its ends


cdef struct WarcHeader:
    const uint8_t* end  # just after the empty line, where the content starts
    int64_t length  # of the content; -1 if it is not stated
    Slice type
    Slice uri
    Slice date
    Slice content_type
    Slice identified_type  # what the crawler found the payload to be
    bint is_partial  # the crawler truncated the content, or split it over several records


cdef struct HttpHead:
    const uint8_t* end  # where the body starts
    int status  # -1 if the record has no head
    bint has_content_type  # the value is then in the buffer that `read_http_head` was given
    int64_t length  # -1 if it is not stated
    Slice location
    Slice language
    bint says_chunked
    bint says_gzip_or_brotli
    bint says_deflate_or_brotli  # these two have no magic bytes, so only the head can tell


cdef inline const uint8_t* after_line_end(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after the LF or CRLF at `p`, or NULL if there is no line end at `p`."""
    p += p < end and p[0] == c'\r'
    return p + 1 if p < end and p[0] == c'\n' else NULL


cdef inline const uint8_t* read_field(const uint8_t* p, const uint8_t* end, HeaderField* field) noexcept nogil:
    """Read the field at `p` with its folded lines, and return the start of the line after them."""
    cdef const uint8_t* stop = find_byte(p, end, c'\n')
    cdef const uint8_t* colon = find_byte(p, end, c':') if end - p >= 64 and stop - p < 64 else find_byte(p, stop, c':')
    field.name = slice_of(p, colon if colon < stop else p)
    while field.name.end > p and field.name.end[-1] in b" \t":
        field.name.end -= 1
    while end - stop > 1 and stop[1] in b" \t":
        stop = find_byte(stop + 1, end, c'\n')
    field.value = without_spaces(slice_of(min(colon + 1, stop), stop))
    return min(stop + 1, end)


cdef int64_t length_in(Slice value) noexcept nogil:
    """Return the number that `value` consists of, or -1 unless it is 1 to 18 digits, which fit in 64 bits."""
    cdef int64_t length = 0
    cdef Py_ssize_t index
    if not 0 < value.end - value.start <= 18:
        return -1
    for index in range(value.end - value.start):
        if not is_digit(value.start[index]):
            return -1
        length = length * 10 + value.start[index] - c'0'
    return length


cdef const uint8_t* after_warc_opening(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the start of the first field if a record opens at `p`, or else NULL.

    A record opens with a version line such as `WARC/1.1`, and then a field's name and colon.
    """
    cdef const uint8_t* name
    if end - p < 8 or memcmp(p, b"WARC/", 5) != 0 or p[5] not in b"01" or p[6] != c'.' or not is_digit(p[7]):
        return NULL
    p += 8
    while p < end and is_digit(p[0]):
        p += 1
    p = name = after_line_end(p, end)
    if p == NULL:
        return NULL
    while p < end and (is_letter(p[0]) or p > name and p[0] == c'-'):
        p += 1
    return name if name < p < end and p[0] == c':' else NULL


cdef const uint8_t* next_warc_opening(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the first place from `p` on where a record opens, or `end`."""
    cdef const uint8_t* slash = find_pair(min(p + 3, end), end, c'C', c'/')  # the "C/" of "WARC/"
    while slash < end and after_warc_opening(slash - 3, end) == NULL:
        slash = find_pair(slash + 1, end, c'C', c'/')
    return slash - 3 if slash < end else end


cdef bint read_warc_header(const uint8_t* start, const uint8_t* end, WarcHeader* header) noexcept nogil:
    """Fill `header`, and return whether the header is complete and states a length.

    A header inside which another record opens has been cut short, and is not complete.
    """
    cdef const uint8_t* p = after_warc_opening(start, end)
    cdef HeaderField field
    memset(header, 0, sizeof(WarcHeader))
    header.length, end = -1, min(end, start + LONGEST_HEADER)
    while p != NULL and p < end:
        header.end = after_line_end(p, end)
        if header.end != NULL:
            return header.length >= 0 and next_warc_opening(start + 1, header.end) == header.end
        p = read_field(p, end, &field)
        if is_word(field.name, "warc-type"):
            header.type = field.value
        elif is_word(field.name, "warc-target-uri"):
            header.uri = field.value
        elif is_word(field.name, "warc-date"):
            header.date = field.value
        elif is_word(field.name, "content-type"):
            header.content_type = field.value
        elif is_word(field.name, "warc-identified-payload-type"):
            header.identified_type = field.value
        elif is_word(field.name, "content-length") and header.length < 0:
            header.length = length_in(field.value)
        elif is_word(field.name, "warc-truncated") or is_word(field.name, "warc-segment-number"):
            header.is_partial = True
    return False


cdef dict fields_in(Slice header):
    """Return a header's fields as a dict from lower-case name to value, both as bytes."""
    cdef HeaderField field
    cdef dict fields = {}
    while header.start < header.end:
        header.start = read_field(header.start, header.end, &field)
        fields[slice_to_bytes(field.name).lower()] = slice_to_bytes(field.value)
    return fields


cdef int status_at(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the status code of the HTTP response that starts at `p`, or -1 if no response starts there."""
    cdef const uint8_t* start = p
    while p < end and p - start < 8 and is_space(p[0]):
        p += 1
    if end - p < 5 or memcmp(p, b"HTTP/", 5) != 0:
        return -1
    p = start = p + 5
    while p < end and p - start < 3 and (is_digit(p[0]) or p[0] == c'.'):
        p += 1
    if p == start or p == end or p[0] != c' ':
        return -1
    while p < end and p[0] == c' ':
        p += 1
    return length_in(slice_of(p, p + 3)) if end - p >= 3 else -1


cdef int note_http_field(HttpHead* head, const HeaderField* field, Bytes* content_type) except -1 nogil:
    if is_word(field.name, "content-type"):
        if head.has_content_type:
            append_byte(content_type, c',')
        head.has_content_type = True
        append_slice(content_type, field.value)
    elif is_word(field.name, "content-length"):
        head.length = length_in(field.value)
    elif is_word(field.name, "location"):
        head.location = field.value
    elif is_word(field.name, "content-language"):
        head.language = field.value
    elif is_word(field.name, "content-encoding") or is_word(field.name, "transfer-encoding"):
        head.says_chunked |= lowered(field.name.start[0]) == c't' and has_text(field.value, "chunked")
        head.says_gzip_or_brotli |= has_text(field.value, "gzip") or has_text(field.value, "br")
        head.says_deflate_or_brotli |= has_text(field.value, "deflate") or has_text(field.value, "br")
    return 0


cdef inline void no_http_head(const uint8_t* start, HttpHead* head) noexcept nogil:
    """Reset `head` to say that there is no HTTP head, and that the body begins at `start`."""
    memset(head, 0, sizeof(HttpHead))
    head.end, head.status, head.length = start, -1, -1


cdef int read_http_head(Slice content, HttpHead* head, Bytes* content_type) except -1 nogil:
    """Fill `head` from the final response, after any `100 Continue`, and put its Content-Type in `content_type`."""
    cdef const uint8_t* p
    cdef const uint8_t* limit
    cdef HeaderField field
    cdef int status = status_at(content.start, content.end)
    no_http_head(content.start, head)
    while status >= 0:
        p, limit = skip_spaces(head.end, content.end), min(content.end, head.end + LONGEST_HEADER)
        no_http_head(content.end, head)
        head.status, content_type.size = status, 0
        p = min(find_byte(p, limit, c'\n') + 1, limit)
        while p < limit and after_line_end(p, limit) == NULL:
            if lowered(p[0]) in b"clt":  # the initials of the fields that `note_http_field` wants
                p = read_field(p, limit, &field)
                note_http_field(head, &field, content_type)
            else:
                p = min(find_byte(p, limit, c'\n') + 1, limit)
        if p < limit:
            head.end = after_line_end(p, limit)
        status = status_at(head.end, content.end) if 100 <= status < 200 else -1
    return 0


cdef inline Slice part_of_buffer(data, Py_ssize_t start, Py_ssize_t end) except *:
    """Return data[start:end] as a slice, with both offsets clamped to the buffer."""
    cdef Slice whole = slice_of_buffer(data)
    end = max(0, min(end, whole.end - whole.start))
    return slice_of(whole.start + max(0, min(start, end)), whole.start + end)


def opens_warc_record(data, Py_ssize_t start):
    cdef Slice rest = part_of_buffer(data, start, len(data))
    return after_warc_opening(rest.start, rest.end) != NULL


def find_warc_record(data, Py_ssize_t start, Py_ssize_t end):
    """Return the first offset in data[start:end] at which a record seems to open, or -1."""
    cdef Slice part = part_of_buffer(data, start, end)
    cdef const uint8_t* found = next_warc_opening(part.start, part.end)
    return found - slice_of_buffer(data).start if found < part.end else -1


def warc_record_sizes(data, Py_ssize_t start):
    """Return the sizes of the header and the content of the record at `start`, or None if its header is invalid."""
    cdef Slice rest = part_of_buffer(data, start, len(data))
    cdef WarcHeader header
    return (header.end - rest.start, header.length) if read_warc_header(rest.start, rest.end, &header) else None


def warc_fields(bytes header not None):
    """Return a header's fields as a dict from lower-case name to value."""
    return fields_in(slice_of_bytes(header))
