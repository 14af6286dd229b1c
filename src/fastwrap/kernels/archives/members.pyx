# Inflates the members of a gzip file, several in one call.
#
# A gzip file is a series of members that are compressed separately; a .warc.gz usually has one for each record.
# libdeflate is the fastest inflater, but must be told where a member ends. So we guess that a member ends where the
# next gzip header seems to start, and the checksum before that place shows whether the guess was right.

cdef enum:
    SMALLEST_GZIP_MEMBER = 20
    HAS_HEADER_CHECK = 2  # this and the rest are flags in a member's header
    HAS_EXTRA = 4
    HAS_NAME = 8
    HAS_COMMENT = 16


@cython.final
@cython.freelist(64)
cdef class Block:
    """A stretch of a file's bytes, after any decompression."""
    cdef readonly object data  # bytes or a bytearray
    cdef readonly int64_t offset  # of its member in the file, plus that member's inflated bytes before this block
    cdef readonly bint opens_member
    cdef readonly int64_t stored_size  # compressed size, if the block is a whole member with a right checksum; else 0

    def __init__(self, data, int64_t offset, bint opens_member=False, int64_t stored_size=0):
        self.data, self.offset, self.opens_member, self.stored_size = data, offset, opens_member, stored_size


cdef inline bint opens_gzip_member(const uint8_t* p, const uint8_t* end) noexcept nogil:
    # The two magic bytes, the method "deflate", and flags with no reserved bit set.
    return end - p >= 4 and p[0] == 0x1F and p[1] == 0x8B and p[2] == 8 and p[3] < 32


cdef const uint8_t* next_gzip_header(const uint8_t* p, const uint8_t* end) noexcept nogil:
    p = find_pair(p, end, 0x1F, 0x8B)
    while p < end and not opens_gzip_member(p, end):
        p = find_pair(p + 1, end, 0x1F, 0x8B)
    return p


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


def inflate_members(
    bytes window not None, Py_ssize_t start, int64_t offset, bint ends_file, int64_t stop, Py_ssize_t largest
):
    """Inflate whole members from window[start], which lies at `offset` in the file, until they would fill a batch.

    Return their blocks, and whether there are none only because the window may be too short. A member that starts at or
    after the offset `stop` is the last to be taken. `ends_file` says that the window reaches the end of the file.
    """
    import deflate

    cdef const uint8_t* p = slice_of_bytes(window).start + start
    cdef const uint8_t* end = slice_of_bytes(window).end
    cdef const uint8_t* following
    cdef Py_ssize_t total = 0
    cdef list blocks = []
    cdef Block block
    while total < BATCH_BYTES and end - p >= SMALLEST_GZIP_MEMBER and opens_gzip_member(p, end):
        following = next_gzip_header(p + SMALLEST_GZIP_MEMBER, end)
        if following == end and not ends_file:
            return blocks, not blocks
        data = inflated(deflate, slice_of(p, following), largest)
        if data is None:
            break
        block = Block.__new__(Block)
        block.data, block.offset, block.opens_member, block.stored_size = data, offset, True, following - p
        blocks.append(block)
        if offset >= stop:
            break
        total += len(data)
        offset, p = offset + (following - p), following
    return blocks, False
