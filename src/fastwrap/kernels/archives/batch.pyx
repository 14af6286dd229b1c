# Implements `PageBatch`, the batch of pages that a source fills and an extractor reads. batch.pxd explains its fields.
#
# Python code sees a batch as events, which fastwrap/base/events.py defines: a `Capture` is a page, a `Skipped` is a
# record that is no page, and a `Fault` is a part of the input that could not be read.

cdef enum:
    BATCH_BYTES = 512 << 10  # so that a page is still in the cache when its turn comes
    BATCH_PAGES = 1024
    MOST_HELD_BYTES = 4 << 20  # of the buffers that the bodies keep alive

cdef int64_t UNKNOWN = -INT64_MAX  # stands for a missing date or offset

cdef object EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
cdef object MICROSECOND = timedelta(microseconds=1)


cdef object moment_at(int64_t microseconds):
    """Return the datetime in UTC that lies so many microseconds after the start of 1970."""
    return EPOCH + timedelta(microseconds // 86_400_000_000LL, 0, microseconds % 86_400_000_000LL)


cdef int64_t microseconds_of(moment) except? -1:
    """Return a datetime as microseconds since 1970, or UNKNOWN for None. One with no zone is taken as UTC."""
    if moment is None:
        return UNKNOWN
    if moment.utcoffset() is None:
        moment = moment.replace(tzinfo=timezone.utc)
    return (moment - EPOCH) // MICROSECOND


@cython.final
cdef class PageBatch:
    def __cinit__(self):
        self.owners, self.sources, self.content_types, self.signposts, self.faults = [], [], [], [], []
        self.keys, self.languages, self.heads, self.kept, self.skipped = {}, {}, {}, {}, {}

    def __dealloc__(self):
        free(self.stored.data)
        free(self.text.data)

    cdef StoredPage* page(self, Py_ssize_t number) noexcept nogil:
        return <StoredPage*>self.stored.data + number

    cdef Slice url_of(self, const StoredPage* page) noexcept nogil:
        if page.url_start < 0:
            return slice_of(NULL, NULL)
        return slice_of(self.text.data + page.url_start, self.text.data + page.url_end)

    cdef StoredPage* begin_page(self, owner, Slice body, str source, content_type) except NULL:
        """Add a page that has no URL, date or offset yet, and return it for the caller to fill in."""
        cdef Py_ssize_t count = len(self.owners)
        cdef StoredPage page = StoredPage(body, self.text.size, 0, -1, -1, UNKNOWN, UNKNOWN, 0, False)
        if count and self.sources[count - 1] is source:
            page.source_start, page.source_end = self.page(count - 1).source_start, self.page(count - 1).source_end
        else:
            append_str(&self.text, source)
            page.source_end = self.text.size
        append_bytes(&self.stored, &page, sizeof(StoredPage))
        if count and self.owners[count - 1] is not owner:
            self.held_bytes += len(self.owners[count - 1])
        self.body_bytes += body.end - body.start
        self.owners.append(owner)
        self.sources.append(source)
        self.content_types.append(content_type)
        return self.page(count)

    cdef object headers_of(self, Py_ssize_t number):
        return Headers(*self.heads[number]) if number in self.heads else NO_HEADERS

    cdef int count_skipped(self, str reason) except -1:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1
        return 0

    def add(self, event):
        """Add a Capture, a Skipped or a Fault."""
        cdef StoredPage* page
        if isinstance(event, Fault):
            self.faults.append(event)
        elif isinstance(event, Skipped):
            self.count_skipped(event.reason)
            if event.url:
                self.signposts.append(event)
        else:
            body, source, url, date, offset, truncated, content_type, stored_size, keys, language, kept, headers = event
            if headers is not NO_HEADERS:
                self.heads[len(self)] = headers.warc_header, headers.http_head
            if kept:
                self.kept[len(self)] = kept
            if language:
                self.languages[len(self)] = language.encode(errors="replace")
            if keys:
                self.keys[len(self)] = keys
            page = self.begin_page(body, slice_of_bytes(<bytes?>body), source, content_type)
            page.date, page.offset = microseconds_of(date), UNKNOWN if offset is None else offset
            page.truncated, page.stored_size = truncated, stored_size
            if url is not None:
                page.url_start = self.text.size
                append_str(&self.text, url)
                page.url_end = self.text.size

    def keep_with_last(self, dict values):
        """Attach the values of a table's or an index's row to the page that was added last."""
        self.kept[len(self) - 1] = values

    def drop_last(self):
        self.keys.pop(len(self) - 1, None)
        self.languages.pop(len(self) - 1, None)
        self.heads.pop(len(self) - 1, None)
        self.stored.size -= sizeof(StoredPage)
        del self.owners[-1], self.sources[-1], self.content_types[-1]

    def __len__(self):
        return len(self.owners)

    def __getitem__(self, Py_ssize_t number):
        if not 0 <= number < len(self.owners):
            raise IndexError(f"the batch has no page {number}")
        cdef const StoredPage* page = self.page(number)
        return Capture(
            whole_bytes(page.body, self.owners[number]),
            self.sources[number],
            None if page.url_start < 0 else slice_to_str(self.url_of(page)),
            None if page.date == UNKNOWN else moment_at(page.date),
            None if page.offset == UNKNOWN else page.offset,
            page.truncated,
            self.content_types[number],
            page.stored_size,
            self.keys.get(number, ()),
            self.languages[number].decode(errors="replace") if number in self.languages else None,
            self.kept.get(number),
            self.headers_of(number),
        )

    def __iter__(self):
        return map(self.__getitem__, range(len(self.owners)))

    @property
    def is_full(self):
        return (self.body_bytes >= BATCH_BYTES or self.held_bytes >= MOST_HELD_BYTES or bool(self.faults)
                or len(self.owners) + len(self.signposts) >= BATCH_PAGES)

    @property
    def is_empty(self):
        return not (self.owners or self.skipped or self.faults)

    def take(self):
        """Move all the contents into a new batch, and return that batch."""
        cdef PageBatch taken = PageBatch()
        taken.stored, self.stored = self.stored, taken.stored
        taken.text, self.text = self.text, taken.text
        taken.owners, self.owners = self.owners, taken.owners
        taken.sources, self.sources = self.sources, taken.sources
        taken.content_types, self.content_types = self.content_types, taken.content_types
        taken.keys, self.keys = self.keys, taken.keys
        taken.languages, self.languages = self.languages, taken.languages
        taken.heads, self.heads = self.heads, taken.heads
        taken.kept, self.kept = self.kept, taken.kept
        taken.skipped, self.skipped = self.skipped, taken.skipped
        taken.signposts, self.signposts = self.signposts, taken.signposts
        taken.faults, self.faults = self.faults, taken.faults
        taken.uninflated_records = self.uninflated_records
        self.body_bytes = self.held_bytes = self.uninflated_records = 0
        return taken

    def events(self):
        """Return an iterator over the pages, then the skipped records, then the faults."""
        without_url = Counter(self.skipped) - Counter([signpost.reason for signpost in self.signposts])
        return chain(self, self.signposts, map(Skipped, without_url.elements()), self.faults)


cdef bytes whole_bytes(Slice data, owner):
    """Return `data` as bytes. If it is the whole of the bytes object `owner`, no copy is made."""
    return owner if type(owner) is bytes and len(owner) == data.end - data.start else slice_to_bytes(data)
