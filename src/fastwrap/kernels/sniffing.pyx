# Quick looks at raw bytes, for the readers.

def find_gzip_header(bytes data not None, Py_ssize_t start):
    """The next place that starts like a gzip member, or -1."""
    cdef const uint8_t* first = data
    cdef const uint8_t* end = first + len(data)
    cdef const uint8_t* p = first + start
    cdef uint32_t hits
    cdef Py_ssize_t at
    while end - p >= 20:
        hits = mask_of(equal(load_whole(p), 0x1F)) & mask_of(equal(load_whole(p + 1), 0x8B))
        while unlikely(hits != 0):
            at = lowest_bit(hits)
            if p[at + 2] == 8 and p[at + 3] < 32:
                return p + at - first
            hits &= hits - 1
        p += 16
    return -1


def looks_binary(bytes data not None):
    """Whether the opening bytes are those of a PDF, or hold many control codes and no markup before them."""
    cdef Slice opening = slice_of_bytes(data)
    cdef Py_ssize_t controls = 0, at
    opening.end = min(opening.end, opening.start + 512)
    if has_prefix(opening.start, opening.end, "%pdf-"):
        return True
    if has_prefix(skip_spaces(opening.start, opening.end), opening.end, "<"):
        return False
    for at in range(opening.end - opening.start):
        controls += opening.start[at] < 32 and not is_space(opening.start[at]) and opening.start[at] != 27
    return controls > 2 and controls * 50 > opening.end - opening.start
