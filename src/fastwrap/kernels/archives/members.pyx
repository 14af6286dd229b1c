# The members of a gzip file, a run at a time. libdeflate is the fastest, but must be told where a member ends. The
# checksum that stands before the next header shows whether that is so.

cdef enum:
    SMALLEST_GZIP_MEMBER = 20
    HAS_HEADER_CHECK = 2
    HAS_EXTRA = 4
    HAS_NAME = 8
    HAS_COMMENT = 16


@cython.final
@cython.freelist(64)
cdef class Block:
    """Some plain bytes of a file."""
    cdef readonly object data  # bytes or a bytearray
    cdef readonly int64_t offset  # of its member in the file, plus the plain bytes of that member that came before
    cdef readonly bint opens_member
    cdef readonly int64_t stored_size  # of its member, if it is all of that and the checksum has held; otherwise 0

    def __init__(self, data, int64_t offset, bint opens_member=False, int64_t stored_size=0):
        self.data, self.offset, self.opens_member, self.stored_size = data, offset, opens_member, stored_size


cdef inline bint opens_gzip_member(const uint8_t* p, const uint8_t* end) noexcept nogil:
    return end - p >= 4 and p[0] == 0x1F and p[1] == 0x8B and p[2] == 8 and p[3] < 32


cdef const uint8_t* next_gzip_header(const uint8_t* p, const uint8_t* end) noexcept nogil:
    p = find_pair(p, end, 0x1F, 0x8B)
    while p < end and not opens_gzip_member(p, end):
        p = find_pair(p + 1, end, 0x1F, 0x8B)
    return p


cdef const uint8_t* after_gzip_header(Slice member) noexcept nogil:
    cdef const uint8_t* p = member.start + 10
    cdef int flags = member.start[3]
    if flags & HAS_EXTRA:
        p += min(2 + p[0] + 256 * p[1], member.end - p)
    if flags & HAS_NAME:
        p = min(find_byte(p, member.end, 0) + 1, member.end)
    if flags & HAS_COMMENT:
        p = min(find_byte(p, member.end, 0) + 1, member.end)
    return min(p + 2, member.end) if flags & HAS_HEADER_CHECK else p


cdef object inflated(deflate, Slice member, Py_ssize_t largest):
    """None unless that is exactly one sound member."""
    cdef uint64_t trailer = load_word(member.end - 8)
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
    """Whole members from window[start], which lies at `offset`: a batch's worth, and one at most from `stop`.

    Returns them, and whether a longer window might have given the first.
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
