# Inflates the members of a gzip file, several in one call.
#
# A gzip file is a series of members that are compressed separately; a .warc.gz usually has one for each record.
# libdeflate is the fastest inflater, but must be told where a member ends. So we guess that a member ends where the
# next gzip header seems to start, and the checksum before that place shows whether the guess was right.
#
# A member whose record is not wanted is inflated only as far as its headers, if its end can be confirmed without the
# checksum.

cdef enum:
    SMALLEST_GZIP_MEMBER = 20
    SHORT_OPENING = 1 << 10  # bytes; it usually holds a record's WARC header
    LONG_OPENING = 8 << 10  # and this its HTTP head too
    HAS_HEADER_CHECK = 2  # this and the rest are flags in a member's header
    HAS_EXTRA = 4
    HAS_NAME = 8
    HAS_COMMENT = 16


cdef inline bint opens_gzip_member(const uint8_t* p, const uint8_t* end) noexcept nogil:
    # The two magic bytes, the method "deflate", and flags with no reserved bit set.
    return end - p >= 4 and p[0] == 0x1F and p[1] == 0x8B and p[2] == 8 and p[3] < 32


cdef const uint8_t* next_gzip_header(const uint8_t* p, const uint8_t* end) noexcept nogil:
    p = find_first(p, end, slice_of_word(b"\x1f\x8b\x08"))
    while p != NULL and not opens_gzip_member(p, end):
        p = find_first(p + 1, end, slice_of_word(b"\x1f\x8b\x08"))
    return end if p == NULL else p


cdef const uint8_t* after_gzip_header(Slice member) noexcept nogil:
    cdef const uint8_t* p = member.start + 10  # the fixed part of the header
    cdef int flags = member.start[3]
    if flags & HAS_EXTRA:
        p += min(2 + p[0] + 256 * p[1], member.end - p)
    if flags & HAS_NAME:
        p = min(find_byte(p, member.end, 0) + 1, member.end)
    if flags & HAS_COMMENT:
        p = min(find_byte(p, member.end, 0) + 1, member.end)
    return min(p + 2, member.end) if flags & HAS_HEADER_CHECK else p


cdef object inflated(deflate, Slice member, Py_ssize_t largest):
    """Return the inflated bytes, or None unless `member` is exactly one valid member of 1 to `largest` bytes."""
    cdef uint64_t trailer = load_word(member.end - 8)  # the CRC-32, and then the inflated size
    cdef Py_ssize_t size = trailer >> 32
    cdef const uint8_t* start = after_gzip_header(member)
    if not 0 < size <= largest or start >= member.end - 8:
        return None
    try:
        packed = PyMemoryView_FromMemory(<char*>start, member.end - 8 - start, PyBUF_READ)
        data = deflate.deflate_decompress(packed, size)
    except (deflate.DeflateError, ValueError):
        return None
    return data if len(data) == size and deflate.crc32(data) == <uint32_t>trailer else None


cdef inline Py_ssize_t size_before(const uint8_t* boundary) noexcept nogil:
    """Return the inflated size of the member that ends at `boundary`, which its last four bytes state."""
    return load_word(boundary - 8) >> 32


cdef inline Py_ssize_t most_stored_bytes(Py_ssize_t size) noexcept nogil:
    """Return how large a member with `size` inflated bytes can be, if nothing in it could be compressed."""
    return size + size // 64 + 1024


cdef bytes unwanted_opening(Slice member, RecordSieve sieve):
    """Return the first inflated bytes of a member if they show that its record is not wanted, or else None."""
    import zlib

    cdef Py_ssize_t size
    for size in (SHORT_OPENING, LONG_OPENING):
        packed = PyMemoryView_FromMemory(<char*>member.start, min(member.end - member.start, size), PyBUF_READ)
        try:
            opening = zlib.decompressobj(31).decompress(packed, size)  # zlib is the quickest to start
        except zlib.error:
            return None
        need = sieve.judge_opening(opening, size_before(member.end))
        if need != UNDECIDED:
            return opening if need == PASS_OVER else None
    return None


def read_after(bytes kept not None, file, Py_ssize_t size):
    """Return `kept` and then up to `size` more bytes of a file. They are read into place, which saves a copy."""
    cdef bytes window = PyBytes_FromStringAndSize(NULL, len(kept) + size)
    cdef char* start = window
    memcpy(start, <char*>kept, len(kept))
    return window[:len(kept) + file.readinto(PyMemoryView_FromMemory(start + len(kept), size, PyBUF_WRITE))]


@cython.final
cdef class GzipWindow:
    """A stretch of a gzip file in memory. `data[0]` lies at `offset` in the file; `ends_file` marks the last."""

    cdef bytes owner
    cdef Slice data
    cdef int64_t offset
    cdef bint ends_file
    cdef Ints boundaries  # where members seem to start, as far as they have been sought; the last may be the data's end
    cdef Py_ssize_t current  # in `boundaries`: the first that lies after the member in hand

    def __cinit__(self, bytes data not None, int64_t offset, bint ends_file):
        self.owner, self.data, self.offset, self.ends_file = data, slice_of_bytes(data), offset, ends_file

    def __dealloc__(self):
        free(self.boundaries.data)

    cdef const uint8_t* boundary(self, Py_ssize_t number) except NULL:
        """Return a boundary by its number, which must not be past the one at the data's end."""
        cdef const uint8_t* p
        if number == self.boundaries.size:
            p = self.data.start + (self.boundaries.data[number - 1] + 1 if number else 0)
            append_int(&self.boundaries, next_gzip_header(p, self.data.end) - self.data.start)
        return self.data.start + self.boundaries.data[number]

    cdef const uint8_t* guess_end(self, const uint8_t* start) except NULL:
        while self.boundary(self.current) < start + SMALLEST_GZIP_MEMBER:
            self.current += 1
        return self.boundary(self.current)

    cdef int has_other_end(self, Slice member) except -1:
        """Return whether the member could also end at a later boundary, since the same size is stated before that.

        Deflate stores what it cannot compress as it is, so a record may hold what looks like its own end.
        """
        cdef Py_ssize_t size = size_before(member.end), number = self.current
        while self.boundary(number) != self.data.end:
            number += 1
            if self.boundary(number) - member.start > most_stored_bytes(size):
                return False
            if size_before(self.boundary(number)) == size:
                return True
        return False

    def take(self, int64_t offset, int64_t stop, int64_t horizon, Py_ssize_t largest, RecordSieve sieve):
        """Take whole members from `offset` on, until they would fill a batch. `sieve` may be None.

        Return their blocks, and if there are none because the window is too short, how many bytes from `offset` on it
        should have. A member that starts at or after the offset `stop` is the last to be taken. No member is
        passed over if that takes a look beyond `horizon`.
        """
        import deflate

        cdef const uint8_t* end = self.data.end
        cdef Slice member = slice_of(self.data.start + (offset - self.offset), NULL)
        cdef Py_ssize_t total = 0, size, reach
        cdef bint may_skip, tries_first
        cdef list blocks = []
        cdef Block block
        if self.current and self.boundary(self.current - 1) >= member.start + SMALLEST_GZIP_MEMBER:
            self.current = 0  # the reader has gone back, after damage
        while (total < BATCH_BYTES and end - member.start >= SMALLEST_GZIP_MEMBER
               and opens_gzip_member(member.start, end)):
            member.end = self.guess_end(member.start)
            if member.end == end and not self.ends_file:
                return blocks, 0 if blocks else end - member.start + 1
            size = size_before(member.end)
            reach = most_stored_bytes(size)
            may_skip = sieve is not None and sieve.may_skip(size) and size <= largest and offset + reach <= horizon
            tries_first = may_skip and sieve.credit > 0
            data = None if tries_first else inflated(deflate, member, largest)
            block = Block.__new__(Block)
            # A damaged member is always tried, so that the result does not depend on the credit.
            if data is None and may_skip:
                if end - member.start < reach and not self.ends_file:
                    return blocks, 0 if blocks else reach
                data = unwanted_opening(member, sieve)
                block.is_opening = data is not None and not self.has_other_end(member)
                if not block.is_opening:
                    add_credit(&sieve.credit, -1)
                    data = inflated(deflate, member, largest) if tries_first else None
            if data is None:
                break
            block.data, block.offset, block.opens_member = data, offset, True
            block.stored_size, block.size = member.end - member.start, size
            blocks.append(block)
            if offset >= stop:
                break
            total += len(data)
            offset, member.start = offset + block.stored_size, member.end
        return blocks, 0
