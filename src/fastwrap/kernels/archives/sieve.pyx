# Which records of an archive are pages. Every record passes here: a sound one straight from its file or its member, and
# any other once sources/framing.py has found its end. The `rules` are those of sources/archives.py.

cpdef enum Interest:  # in a record, by its Content-Type
    UNWANTED
    WANTED
    WANTED_IF_HTML  # its type tells nothing
    WANTED_ASSET  # whatever its URL


cdef struct WarcRecord:
    Slice header
    WarcHeader fields
    Slice content
    int64_t offset
    int64_t stored_size
    bint is_cut
    bint is_oversized  # then only the start of the content is there


cdef str reason_for_type(Slice kind):
    """None for the types that may hold a page."""
    if is_word(kind, "response") or is_word(kind, "resource"):
        return None
    if is_word(kind, "request"):
        return "request record"
    if is_word(kind, "metadata"):
        return "metadata record"
    name = slice_to_bytes(kind).lower()
    return f"{name.decode() if name in (b'warcinfo', b'revisit', b'conversion', b'continuation') else 'unknown'} record"


cdef int64_t plain_date(Slice date) noexcept nogil:
    """Of the form 2020-01-02T03:04:05Z, perhaps with a fraction; otherwise UNKNOWN."""
    cdef const char* form = "0000-00-00T00:00:00"
    cdef int64_t parts[6]
    cdef int64_t fraction = 0
    cdef Py_ssize_t size = date.end - date.start, index, part = 0
    if size not in (20, 24, 27) or date.end[-1] != c'Z' or size > 20 and date.start[19] != c'.':
        return UNKNOWN
    memset(parts, 0, sizeof(parts))
    for index in range(19):
        if form[index] == c'0' and is_digit(date.start[index]):
            parts[part] = 10 * parts[part] + date.start[index] - c'0'
        elif form[index] == date.start[index]:
            part += 1
        else:
            return UNKNOWN
    if size > 20:
        fraction = length_in(slice_of(date.start + 20, date.end - 1)) * (1000 if size == 24 else 1)
    if not is_real_day(parts[0], parts[1], parts[2]) or parts[3] > 23 or parts[4] > 59 or parts[5] > 59 or fraction < 0:
        return UNKNOWN
    return ((((days_since_1970(parts[0], parts[1], parts[2]) * 24 + parts[3]) * 60 + parts[4]) * 60 + parts[5])
            * 1_000_000 + fraction)


cdef inline bint is_plain_uri(Slice uri) noexcept nogil:
    return uri.start < uri.end and find_wide_byte(uri.start, uri.end) == uri.end == find_byte(uri.start, uri.end, c'\n')


cdef inline const uint8_t* skip_line_ends(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while p < end and p[0] in b"\r\n":
        p += 1
    return p


cdef inline bint opens_with_tag(Slice body) noexcept nogil:
    """Then it is neither in chunks nor compressed in a way that has a signature."""
    body.start += 3 * has_prefix(body.start, body.end, "\xef\xbb\xbf")
    return has_prefix(skip_spaces(body.start, body.end), body.end, "<")


@cython.final
cdef class RecordSieve:
    cdef PageBatch pages
    cdef str source
    cdef object rules
    cdef object selection
    cdef bint is_file  # otherwise it lies in another, and no record can be read again by itself
    cdef bint for_links
    cdef bint filters_urls
    cdef int64_t largest
    cdef Names written_types
    cdef list known_types  # for each of those, its clean form and the Interest in it
    cdef Bytes written_type  # of the record in hand; a NUL and the type that the crawler identified may follow

    def __cinit__(self, PageBatch pages not None, str source not None, rules, bint is_file):
        self.is_file = is_file
        self.pages, self.source, self.rules, self.selection = pages, source, rules, rules.selection
        self.for_links, self.filters_urls = self.selection.for_links, self.selection.url is not None
        self.largest, self.known_types = self.selection.page_bytes + LONGEST_HEADER, []

    def __dealloc__(self):
        free_names(&self.written_types)
        free(self.written_type.data)

    cdef tuple type_in_hand(self):
        if len(self.known_types) >= 4096:
            clear_names(&self.written_types)
            self.known_types.clear()
        cdef int32_t number = find_name(&self.written_types, contents(&self.written_type))
        if number < 0:
            self.known_types.append(self.rules.type_and_interest(to_bytes(&self.written_type)))
            number = intern_name(&self.written_types, contents(&self.written_type))
        return self.known_types[number]

    cdef int skip_status(self, const WarcRecord* record, const HttpHead* head) except -1:
        if self.for_links:
            location = slice_to_bytes(head.location)
            self.pages.add(self.rules.other_status(head.status, location, fields_in(record.header)))
            return 0
        return self.pages.count_skipped(f"status {head.status}")

    cdef int take_revisit(self, const WarcRecord* record) except -1:
        cdef HttpHead head
        read_http_head(record.content, &head, &self.written_type)
        if head.status >= 0 and head.status != 304 and head.status not in self.selection.statuses:
            return self.skip_status(record, &head)
        self.pages.add(self.rules.revisit(fields_in(record.header)))
        return 0

    cdef int add_page(self, const WarcRecord* record, owner, Slice body, content_type, bint is_complete) except -1:
        cdef Slice uri = record.fields.uri
        cdef int64_t date = plain_date(record.fields.date)
        cdef Bytes* text = &self.pages.text
        cdef StoredPage* page
        if date == UNKNOWN:
            date = microseconds_of(self.rules.date(slice_to_bytes(record.fields.date)))
        if not is_plain_uri(uri) or uri.start[0] == c'<':
            cleaned = (self.rules.uri(slice_to_bytes(uri)) or "").encode()
            uri = slice_of_bytes(cleaned)
        if self.for_links:
            self.pages.keys[len(self.pages)] = self.rules.keys(fields_in(record.header))
        page = self.pages.begin_page(owner, body, self.source, content_type)
        page.date, page.offset, page.stored_size = date, record.offset, record.stored_size if self.is_file else 0
        page.truncated = record.is_cut or record.fields.is_partial or not is_complete
        if uri.start != uri.end:
            page.url_start, page.url_end = text.size, text.size + (uri.end - uri.start)
            append_slice(text, uri)
        return 0

    cdef int take_body(self, const WarcRecord* record, owner, const HttpHead* head, tuple known_type) except -1:
        cdef Slice body = slice_of(head.end, record.content.end)
        # The length of a compressed body was of a form that the crawler may have undone.
        cdef bint is_complete = head.length <= body.end - body.start or head.says_gzip_or_brotli
        cdef bint is_plain = head.status < 0 or opens_with_tag(body) and not head.says_deflate_or_brotli
        content_type, interest = known_type
        if not is_plain or record.is_oversized or interest == WANTED_IF_HTML:
            packing = None if head.status < 0 else (head.says_chunked, head.says_deflate_or_brotli)
            decoded = self.rules.body(slice_to_bytes(body), is_complete, packing, record.is_oversized, interest)
            if decoded is None:
                return self.pages.count_skipped("not HTML")
            owner, is_complete = decoded
            body = slice_of_bytes(owner)
        self.add_page(record, owner, body, content_type, is_complete)
        if head.language.start != head.language.end:
            self.pages.languages[len(self.pages) - 1] = slice_to_bytes(head.language)
        return 0

    cdef int sift(self, const WarcRecord* record, owner) except -1:
        cdef HttpHead head
        reason = reason_for_type(record.fields.type)
        if reason is not None:
            if self.for_links and is_word(record.fields.type, "revisit"):
                return self.take_revisit(record)
            return self.pages.count_skipped(reason)
        no_http_head(record.content.start, &head)
        if is_word(record.fields.type, "response"):
            read_http_head(record.content, &head, &self.written_type)
        if head.status < 0:
            self.written_type.size = 0
            append_slice(&self.written_type, record.fields.content_type)
        known_type = self.type_in_hand()
        if record.fields.identified_type.start != NULL and known_type[1] in (UNWANTED, WANTED_IF_HTML):
            append_byte(&self.written_type, 0)
            append_slice(&self.written_type, record.fields.identified_type)
            known_type = self.type_in_hand()
        if self.filters_urls and known_type[1] != WANTED_ASSET:
            if not self.selection.wants_url(self.rules.uri(slice_to_bytes(record.fields.uri))):
                return self.pages.count_skipped("URL filter")
        if head.status >= 0 and head.status not in self.selection.statuses:
            return self.skip_status(record, &head)
        if known_type[1] == UNWANTED:
            return self.pages.count_skipped("not HTML")
        return self.take_body(record, owner, &head, known_type)

    cdef int take(self, const WarcRecord* record, owner) except -1:
        try:
            self.sift(record, owner)
        except BaseException as error:
            self.pages.add(Fault(self.source, record.offset, str(as_refusal(error))))
        return 0

    cdef const uint8_t* frame(self, Slice data, WarcRecord* record) noexcept:
        """Where the next record would start, if the one at the start of the data lies whole in it; otherwise NULL."""
        if not read_warc_header(data.start, data.end, &record.fields):
            return NULL
        if record.fields.length > min(self.largest, data.end - record.fields.end):
            return NULL
        record.header = slice_of(data.start, record.fields.end)
        record.content = slice_of(record.fields.end, record.fields.end + record.fields.length)
        record.is_cut = record.is_oversized = False
        return skip_line_ends(record.content.end, data.end)

    def take_members(self, ready, int64_t stop):
        """Take blocks off the front of a deque while each is a whole member and one record. Whether any was."""
        cdef WarcRecord record
        cdef Block block
        cdef Slice data
        cdef Py_ssize_t count = len(ready)
        while ready and type(ready[0]) is Block and not self.pages.is_full:
            block = ready[0]
            data = slice_of_buffer(block.data)
            if not block.stored_size or block.offset >= stop or self.frame(data, &record) != data.end:
                break
            record.offset, record.stored_size = block.offset, block.stored_size
            self.take(&record, block.data)
            ready.popleft()
        return len(ready) < count

    def take_records(self, buffer, Py_ssize_t at, int64_t base, int64_t stop):
        """Take the records of a plain file while another follows each. buffer[0] lies at `base` in the file."""
        cdef Slice data = part_of_buffer(buffer, at, len(buffer))
        cdef const uint8_t* following
        cdef WarcRecord record
        while base + at < stop and not self.pages.is_full:
            following = self.frame(data, &record)
            if following == NULL or after_warc_opening(following, data.end) == NULL:
                break
            record.offset, record.stored_size = base + at, following - data.start
            self.take(&record, buffer)
            at, data.start = at + (following - data.start), following
        return at

    def take_record(self, framed):
        cdef bytes header = framed.header
        cdef WarcRecord record
        record.header, record.content = slice_of_bytes(header), part_of_buffer(framed.data, framed.start, framed.end)
        read_warc_header(record.header.start, record.header.end, &record.fields)
        record.offset, record.stored_size = framed.offset, framed.stored_size
        record.is_cut, record.is_oversized = framed.is_cut, framed.is_oversized
        self.take(&record, framed.data)
