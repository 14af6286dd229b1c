# Counts what the report of a run says about the rows: how often each key is filled, and with what kinds of text.
#
# Each key of the schema has the counters of `Tally` (tape.pxd). SEEN and FILLED are also kept for each host. Pages add
# only to the totals, and when the host changes, the growth since the last change is credited to the previous host.

cpdef enum:
    MOST_HOSTS = 20000


cdef enum:
    SAMPLED_BYTES = 16  # of a text, to tell figures from words
    LONG_TEXT = 120  # bytes
    MOST_SAMPLED_CELLS = 64  # at the start of a page's first row


cdef inline int kind_of_text(Slice text) noexcept nogil:
    """Return the Tally that a text counts for: a link, a long text, a figure (a third digits) or a short text."""
    cdef Py_ssize_t size = text.end - text.start, index, digits = 0
    if text.start[0] == c'/' or has_prefix(text.start, text.end, "http"):
        return LINK_TEXTS
    if size >= LONG_TEXT:
        return LONG_TEXTS
    for index in range(min(size, <Py_ssize_t>SAMPLED_BYTES)):
        digits += is_digit(text.start[index])
    return FIGURE_TEXTS if 3 * digits >= min(size, <Py_ssize_t>SAMPLED_BYTES) else SHORT_TEXTS


cdef int serialise_host(Bytes* out, Slice url) except -1 nogil:
    """Replace the contents of `out` with the URL's host in lower case."""
    cdef Py_ssize_t index
    out.size = 0
    append_slice(out, host_of(url))
    for index in range(out.size):
        out.data[index] = lowered(out.data[index])
    return 0


@cython.final
@cython.internal
cdef class Tallies:
    cdef Py_ssize_t key_count
    cdef int64_t* counts  # COUNTERS for each key
    cdef int64_t* settled  # SEEN and FILLED for each key, as they were when the host last changed
    cdef int64_t pages, rows
    cdef Names hosts
    cdef Bytes by_host  # for each host, as 64-bit integers: pages, rows, and SEEN and FILLED for each key
    cdef Bytes host_name  # scratch
    cdef int32_t host  # of the last page, or -1

    def __cinit__(self, Py_ssize_t key_count):
        self.key_count, self.host = key_count, -1
        self.counts = <int64_t*>resized(NULL, (COUNTERS + 2) * key_count, sizeof(int64_t))
        memset(self.counts, 0, (COUNTERS + 2) * key_count * sizeof(int64_t))
        self.settled = self.counts + COUNTERS * key_count

    def __dealloc__(self):
        free(self.counts)
        free_names(&self.hosts)
        free(self.by_host.data)
        free(self.host_name.data)

    cdef inline int64_t* of_host(self, Py_ssize_t host) noexcept:
        return <int64_t*>self.by_host.data + host * (2 + 2 * self.key_count)

    cdef void settle(self) noexcept:
        """Credit the last page's host with all that has been counted since the host last changed."""
        cdef Py_ssize_t index
        cdef int64_t count
        for index in range(2 * self.key_count):
            count = self.counts[COUNTERS * (index >> 1) + (index & 1)]
            if self.host >= 0:
                self.of_host(self.host)[2 + index] += count - self.settled[index]
            self.settled[index] = count

    cdef int begin_page(self, Slice url) except -1:
        cdef Py_ssize_t size = (2 + 2 * self.key_count) * sizeof(int64_t)
        serialise_host(&self.host_name, url)
        cdef int32_t host = find_name(&self.hosts, contents(&self.host_name)) if self.host_name.size else -1
        # One host beyond the limit is kept, to show that the limit was passed.
        if host < 0 and self.host_name.size and self.hosts.ends.size <= MOST_HOSTS:
            host = intern_name(&self.hosts, contents(&self.host_name))
            reserve_bytes(&self.by_host, size)
            memset(self.of_host(host), 0, size)
            self.by_host.size += size
        if host != self.host:
            self.settle()
            self.host = host
        return 0

    cdef void add(self, const Tape* tape, const OutputKey* keys) noexcept:
        """Count a page's rows.

        A key is filled by anything but a null or an empty text or map, and a list by such an item.
        """
        cdef int64_t* counts = self.counts
        cdef const Cell* cell = tape.rows.data
        cdef const Cell* end
        cdef Py_ssize_t index, row
        for index in range(0, tape.remarks.size, 3):
            counts[COUNTERS * tape.remarks.data[index] + tape.remarks.data[index + 1]] += tape.remarks.data[index + 2]
        for row in range(tape.row_count):
            end = after_values(cell, 1)
            cell += 1
            while cell != end:
                if cell.kind == LIST_CELL:
                    index = 1
                    while index <= cell.size and is_blank_cell(cell + index):
                        index += 1
                    counts[COUNTERS * cell.key + <int>SEEN] += 1
                    counts[COUNTERS * cell.key + <int>FILLED] += index <= cell.size
                elif not keys[cell.key].many:
                    counts[COUNTERS * cell.key + <int>SEEN] += 1
                    counts[COUNTERS * cell.key + <int>FILLED] += not is_blank_cell(cell)
                if cell.kind == TEXT_CELL and cell.size and not row and cell - tape.rows.data < MOST_SAMPLED_CELLS:
                    counts[COUNTERS * cell.key + kind_of_text(
                        slice_of(tape.text.data + cell.start, tape.text.data + cell.start + cell.size))] += 1
                cell += 1
        self.pages += 1
        self.rows += tape.row_count
        if self.host >= 0:
            self.of_host(self.host)[0] += 1
            self.of_host(self.host)[1] += tape.row_count

    cdef tuple named(self, dict names):
        """Return the pages, the rows, the counters by field name, and the counts by host.

        `names` maps the number of a key to its name. A host has its pages, its rows, and SEEN and FILLED by name.
        """
        cdef dict fields = {}, hosts = {}, host_fields
        cdef Py_ssize_t key, index, host
        cdef const int64_t* counts
        self.settle()
        for key, name in names.items():
            if not 0 <= key < self.key_count:
                raise IndexError("there is no such key")
            earlier = fields.get(name) or (0,) * COUNTERS
            fields[name] = tuple([earlier[index] + self.counts[COUNTERS * key + index] for index in range(COUNTERS)])
        for host in range(self.hosts.ends.size):
            counts, host_fields = self.of_host(host), {}
            for key, name in names.items():
                seen, filled = host_fields.get(name, (0, 0))
                host_fields[name] = seen + counts[2 + 2 * key], filled + counts[3 + 2 * key]
            hosts[slice_to_str(name_at(&self.hosts, host))] = counts[0], counts[1], host_fields
        return self.pages, self.rows, fields, hosts
