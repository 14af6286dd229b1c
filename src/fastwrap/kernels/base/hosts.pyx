# Finds the host in a URL, for the kernels that group or choose pages by it.

cdef Slice host_of(Slice url) noexcept nogil:
    """Return a URL's host as it is written, without the user and the port. It is empty if the URL has no host."""
    cdef const uint8_t* start = url.start
    cdef const uint8_t* end
    while start < url.end and start[0] not in (c':', c'/'):
        start += 1
    if not has_prefix(start, url.end, "://"):
        return slice_of(url.start, url.start)
    start = end = start + 3
    while end < url.end and end[0] not in (c'/', c'?', c'#', c'\\'):
        end += 1
        start = end if end[-1] == c'@' else start
    cdef const uint8_t* port = end
    while port > start and is_digit(port[-1]):
        port -= 1
    return slice_of(start, port - 1 if port > start and port[-1] == c':' else end)
