# Decides which records of a WARC archive are pages, and adds those to a `PageBatch` (batch.pxd).
#
# Every record passes through `RecordSieve`. An intact record comes straight from its file or its gzip member, and a
# damaged one comes once sources/framing.py has found its end. Rare cases go to `rules`, a Python object from
# sources/archives.py. An `owner` is the Python object that holds a record's bytes.

cpdef enum Interest:  # whether a record is wanted, by its Content-Type
    UNWANTED
    WANTED
    WANTED_IF_PAGE  # the type tells nothing, so the body decides
    WANTED_ASSET  # wanted even if the URL filter would reject it


cdef enum Need:  # what the first bytes of a record say about the rest
    READ_ON, PASS_OVER, UNDECIDED


cdef enum:
    TRY_BYTES = 12 << 10  # a look at a member's opening takes as long as inflating this much


@cython.final
@cython.freelist(64)
cdef class Block:
    """A stretch of a file's bytes, after any decompression."""
    cdef readonly object data  # bytes or a bytearray
    cdef readonly int64_t offset  # of its member in the file, plus that member's inflated bytes before this block
    cdef readonly bint opens_member
    cdef readonly int64_t stored_size  # compressed size, if the block is a whole member with a right checksum; else 0
    cdef readonly bint is_opening  # it stands for a whole member that is not wanted, and has only its first bytes
    cdef int64_t size  # of all the inflated bytes that it stands for

    def __init__(self, data, int64_t offset, bint opens_member=False, int64_t stored_size=0, int64_t whole_size=0):
        """Give `whole_size` only for a block that is an opening."""
        self.data, self.offset, self.opens_member, self.stored_size = data, offset, opens_member, stored_size
        self.is_opening, self.size = whole_size != 0, whole_size or len(data)


cdef struct WarcRecord:
    Slice header
    WarcHeader fields
    Slice content
    int64_t offset
    int64_t stored_size
    bint is_cut  # the content is incomplete
    bint is_oversized  # then only the start of the content is there


cdef str reason_for_type(Slice kind):
    """Return why a record of this WARC-Type is skipped, or None if such a record may hold a page."""
    if is_word(kind, "response") or is_word(kind, "resource"):
        return None
    if is_word(kind, "request"):
        return "request record"
    if is_word(kind, "metadata"):
        return "metadata record"
    name = slice_to_bytes(kind).lower()
    return f"{name.decode() if name in (b'warcinfo', b'revisit', b'conversion', b'continuation') else 'unknown'} record"


cdef int64_t plain_date(Slice date) noexcept nogil:
    """Return a date such as 2020-01-02T03:04:05Z as microseconds since 1970, or UNKNOWN for another form.

    The seconds may have a fraction of three or six digits.
    """
    cdef const char* form = "0000-00-00T00:00:00"
    cdef int64_t parts[6]  # year, month, day, hour, minute, second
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
    """Return whether the URI is one line of ASCII, and is not empty."""
    return uri.start < uri.end and find_wide_byte(uri.start, uri.end) == uri.end == find_byte(uri.start, uri.end, c'\n')


cdef inline const uint8_t* skip_line_ends(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while p < end and p[0] in b"\r\n":
        p += 1
    return p


cdef inline bint opens_with_tag(Slice body) noexcept nogil:
    """Return whether the body starts with `<`. Such a body is neither chunked nor gzipped, whatever its head says."""
    body.start += 3 * has_prefix(body.start, body.end, "\xef\xbb\xbf")  # a UTF-8 byte order mark
    return has_prefix(skip_spaces(body.start, body.end), body.end, "<")


cdef bint frame_opening(Slice opening, WarcRecord* record) noexcept nogil:
    """Fill `record` from its first bytes, and return whether they hold a valid header."""
    if not read_warc_header(opening.start, opening.end, &record.fields):
        return False
    record.header, record.content = slice_of(opening.start, record.fields.end), slice_of(record.fields.end, opening.end)
    record.is_cut = record.is_oversized = False
    return True


cdef inline bint is_stored_plainly(const HttpHead* head, Slice body) noexcept nogil:
    return head.status < 0 or opens_with_tag(body) and not head.says_deflate_or_brotli


@cython.final
cdef class RecordSieve:
    cdef PageBatch pages
    cdef str source
    cdef object rules
    cdef object selection  # the user's choice of types, statuses and URLs
    cdef bint is_file  # false for an archive inside another file, whose records cannot be read again one by one
    cdef bint for_links  # a crawl reads the archive, and also wants its redirects and revisit records
    cdef bint filters_urls
    cdef int64_t credit  # for looking at the openings of members: see base/shortcuts.pyx
    cdef int64_t largest  # the longest content that `frame` accepts
    cdef Names written_types  # the values of `written_type` that have been seen
    cdef list known_types  # for each of those values, a pair of the clean content type and its Interest
    cdef Bytes written_type  # the present record's Content-Type; a NUL and the crawler's identified type may follow

    def __cinit__(self, PageBatch pages not None, str source not None, rules, bint is_file):
        self.is_file = is_file
        self.pages, self.source, self.rules, self.selection = pages, source, rules, rules.selection
        self.for_links, self.filters_urls = self.selection.for_links, self.selection.url is not None
        self.largest, self.known_types = self.selection.page_bytes + LONGEST_HEADER, []
        self.credit = 1  # there is a sieve for each shard, so a job with nothing to skip must give up soon

    def __dealloc__(self):
        free_names(&self.written_types)
        free(self.written_type.data)

    cdef tuple look_up_type(self):
        """Return the clean content type and the Interest for `written_type`. Up to 4096 answers are cached."""
        if len(self.known_types) >= 4096:
            clear_names(&self.written_types)
            self.known_types.clear()
        cdef int32_t number = find_name(&self.written_types, contents(&self.written_type))
        if number < 0:
            self.known_types.append(self.rules.type_and_interest(to_bytes(&self.written_type)))
            number = intern_name(&self.written_types, contents(&self.written_type))
        return self.known_types[number]

    cdef int skip_status(self, const WarcRecord* record, const HttpHead* head) except -1:
        """Note that a record is skipped for its HTTP status. A crawl also gets to know where it redirects."""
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
        """Add the record's body as a page. `rules.body` first decodes or checks a body that is not plainly usable."""
        cdef Slice body = slice_of(head.end, record.content.end)
        # The crawler may have decompressed the body, and then the stated length no longer applies.
        cdef bint is_complete = head.length <= body.end - body.start or head.says_gzip_or_brotli
        cdef bint is_plain = is_stored_plainly(head, body)
        content_type, interest = known_type
        if not is_plain or record.is_oversized or interest == WANTED_IF_PAGE:
            packing = None if head.status < 0 else (head.says_chunked, head.says_deflate_or_brotli)
            decoded = self.rules.body(slice_to_bytes(body), is_complete, packing, record.is_oversized, interest)
            if decoded is None:
                return self.pages.count_skipped("not HTML")
            owner, is_complete = decoded
            body = slice_of_bytes(owner)
        self.add_page(record, owner, body, content_type, is_complete)
        http_head = slice_to_bytes(slice_of(record.content.start, min(head.end, record.content.start + LONGEST_HEADER)))
        self.pages.heads[len(self.pages) - 1] = slice_to_bytes(record.header), http_head
        if head.language.start != head.language.end:
            self.pages.languages[len(self.pages) - 1] = slice_to_bytes(head.language)
        return 0

    cdef tuple read_head(self, const WarcRecord* record, HttpHead* head):
        """Fill `head`, and return the record's clean content type and its Interest."""
        no_http_head(record.content.start, head)
        if is_word(record.fields.type, "response"):
            read_http_head(record.content, head, &self.written_type)
        if head.status < 0:
            self.written_type.size = 0
            append_slice(&self.written_type, record.fields.content_type)
        known_type = self.look_up_type()
        if record.fields.identified_type.start != NULL and known_type[1] in (UNWANTED, WANTED_IF_PAGE):
            append_byte(&self.written_type, 0)
            append_slice(&self.written_type, record.fields.identified_type)
            known_type = self.look_up_type()
        return known_type

    cdef int has_other_url(self, const WarcRecord* record) except -1:
        return self.filters_urls and not self.selection.wants_url(self.rules.uri(slice_to_bytes(record.fields.uri)))

    cdef int has_other_status(self, const HttpHead* head) except -1:
        return head.status >= 0 and head.status not in self.selection.statuses

    cdef int has_other_host(self, const WarcRecord* record) except -1:
        """Return whether no wrapper of the run is for the record's host."""
        cdef Slice uri = record.fields.uri
        if self.selection.wants_host is None or not is_plain_uri(uri) or uri.start[0] == c'<':
            return False
        return not self.selection.wants_host(slice_to_str(host_of(uri)).lower())

    cdef int sift(self, const WarcRecord* record, owner) except -1:
        """Add the record to the batch as a page, or note why it is skipped."""
        cdef HttpHead head
        reason = reason_for_type(record.fields.type)
        if reason is not None:
            if self.for_links and is_word(record.fields.type, "revisit"):
                return self.take_revisit(record)
            return self.pages.count_skipped(reason)
        known_type = self.read_head(record, &head)
        if known_type[1] != WANTED_ASSET and self.has_other_url(record):
            return self.pages.count_skipped("URL filter")
        if self.has_other_status(&head):
            return self.skip_status(record, &head)
        if known_type[1] == UNWANTED:
            return self.pages.count_skipped("not HTML")
        return self.take_body(record, owner, &head, known_type)

    cpdef bint may_skip(self, int64_t size):
        """Return whether a member of this inflated size is large enough that passing over it would save time."""
        return MAY_SKIP and not self.for_links and TRY_BYTES < size <= self.selection.page_bytes

    cdef int judge_opening(self, bytes opening, int64_t size) except -1:
        """Return the Need for the rest of a member of `size` bytes that starts with `opening`.

        It is PASS_OVER only if the member is one record, and `sift` does the same with the opening as with all of it.
        """
        cdef WarcRecord record
        cdef HttpHead head
        if not frame_opening(slice_of_bytes(opening), &record):
            return UNDECIDED
        if not 0 <= size - (record.header.end - record.header.start) - record.fields.length <= 4:  # two line ends
            return READ_ON
        if reason_for_type(record.fields.type) is not None:
            return PASS_OVER
        if not self.selection.with_assets and self.has_other_url(&record):
            return PASS_OVER
        interest = self.read_head(&record, &head)[1]
        if head.end == record.content.end or is_word(record.fields.type, "response") and head.status < 200:
            return UNDECIDED  # the final HTTP head has not ended
        if interest == UNWANTED or self.has_other_status(&head):
            return PASS_OVER
        if interest != WANTED_ASSET and self.has_other_url(&record):
            return PASS_OVER
        # A page of another host is still added, so that the run can report it. Nothing reads its body.
        if interest == WANTED and is_stored_plainly(&head, slice_of(head.end, record.content.end)):
            return PASS_OVER if self.has_other_host(&record) else READ_ON
        return READ_ON

    def passes_over(self, bytes opening not None, int64_t size):
        return self.judge_opening(opening, size) == PASS_OVER

    cdef int take(self, const WarcRecord* record, owner) except -1:
        """Sift the record, and turn an error into a Fault in the batch."""
        try:
            self.sift(record, owner)
        except BaseException as error:
            self.pages.add(Fault(self.source, record.offset, str(as_refusal(error))))
        return 0

    cdef const uint8_t* frame(self, Slice data, WarcRecord* record) noexcept:
        """Fill `record` from the start of `data`, and return where the next record would start.

        Return NULL if the record has no valid header, is too large, or does not lie whole in `data`.
        """
        if not frame_opening(data, record) or record.fields.length > min(self.largest, data.end - record.fields.end):
            return NULL
        record.content.end = record.content.start + record.fields.length
        return skip_line_ends(record.content.end, data.end)

    def take_members(self, ready, int64_t stop):
        """Take blocks off the front of the deque `ready` while each is a whole member that holds one record.

        Return whether any block was taken.
        """
        cdef WarcRecord record
        cdef Block block
        cdef Slice data
        cdef Py_ssize_t count = len(ready), page_count
        while ready and type(ready[0]) is Block and not (self.pages.is_full and len(ready) < count):
            block = ready[0]
            data = slice_of_buffer(block.data)
            if not block.stored_size or block.offset >= stop:
                break
            if block.is_opening:
                frame_opening(data, &record)
            elif self.frame(data, &record) != data.end:
                break
            record.offset, record.stored_size, page_count = block.offset, block.stored_size, len(self.pages)
            self.take(&record, block.data)
            ready.popleft()
            if block.size > TRY_BYTES and (len(self.pages) == page_count or self.has_other_host(&record)):
                add_credit(&self.credit, block.size // TRY_BYTES)
            self.pages.uninflated_records += block.is_opening
        return len(ready) < count

    def take_records(self, buffer, Py_ssize_t at, int64_t base, int64_t stop):
        """Take records of an uncompressed file from buffer[at] on, and return the index of the first one not taken.

        A record is taken only if another follows it. buffer[0] lies at the offset `base` in the file.
        """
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
        """Take one record whose end sources/framing.py has found."""
        cdef bytes header = framed.header
        cdef WarcRecord record
        record.header, record.content = slice_of_bytes(header), part_of_buffer(framed.data, framed.start, framed.end)
        read_warc_header(record.header.start, record.header.end, &record.fields)
        record.offset, record.stored_size = framed.offset, framed.stored_size
        record.is_cut, record.is_oversized = framed.is_cut, framed.is_oversized
        self.take(&record, framed.data)
