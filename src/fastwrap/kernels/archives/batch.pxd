# A batch of pages: what every source fills, and every extractor reads. Nothing in it changes once it has been taken.

cdef struct StoredPage:
    Slice body  # as it was served; it lies in the page's owner, which is often a whole record or more
    int32_t source_start  # this and the URL are UTF-8 in the batch's `text`
    int32_t source_end
    int32_t url_start  # -1 if it has none
    int32_t url_end
    int64_t date  # microseconds since 1970, or UNKNOWN
    int64_t offset  # or UNKNOWN
    int64_t stored_size  # so many bytes at its offset can be read by themselves; 0 if none can
    bint truncated


@cython.final
cdef class PageBatch:
    cdef Bytes stored  # a StoredPage for each
    cdef Bytes text
    cdef list owners  # for each page, what keeps its body alive
    cdef list sources
    cdef list content_types
    cdef dict languages  # by page, its Content-Language if it has one
    cdef dict kept  # by page, the values that it carries along from a table or an index
    cdef dict keys  # by page, what a revisit may call it; only for a crawl
    cdef Py_ssize_t body_bytes
    cdef Py_ssize_t held_bytes  # of the owners before the last
    cdef readonly dict skipped  # how many records were no page, by reason
    cdef readonly list signposts  # those of them that have a URL, if a crawl has asked for them
    cdef readonly list faults  # they come after the pages

    cdef StoredPage* page(self, Py_ssize_t number) noexcept nogil
    cdef Slice url_of(self, const StoredPage* page) noexcept nogil
    cdef StoredPage* begin_page(self, owner, Slice body, str source, content_type) except NULL
    cdef int count_skipped(self, str reason) except -1
