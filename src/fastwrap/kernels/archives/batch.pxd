# Declares `PageBatch`, a batch of pages that a source (an archive, a folder, a crawl) fills and an extractor reads.
#
# A body is not copied: it points into its owner, the Python object that it was read or inflated into. A batch also
# notes the records that were no pages, and the faults in the input. Nothing in a batch changes after `take` has
# returned it. The methods are in batch.pyx.

cdef struct StoredPage:
    Slice body  # as it was served; it lies in the page's owner, which is often a whole record or more
    int32_t source_start  # the name of its source; this and the URL are UTF-8 in the batch's `text`
    int32_t source_end
    int32_t url_start  # -1 if it has none
    int32_t url_end
    int64_t date  # microseconds since 1970, or UNKNOWN
    int64_t offset  # of its record in the source, or UNKNOWN
    int64_t stored_size  # how many bytes to read at `offset` to get this record alone; 0 if that cannot be done
    bint truncated


@cython.final
cdef class PageBatch:
    cdef Bytes stored  # a StoredPage for each page
    cdef Bytes text
    cdef list owners  # for each page, what keeps its body alive
    cdef list sources
    cdef list content_types
    cdef dict languages  # by page, its Content-Language if it has one
    cdef dict heads  # by page, the bytes of its WARC header and of its HTTP head
    cdef dict kept  # by page, the values that it carries along from a table or an index
    cdef dict keys  # by page, the id and digest by which a WARC revisit record may refer to it; only for a crawl
    cdef Py_ssize_t body_bytes
    cdef Py_ssize_t held_bytes  # the size of the owners, without the last one
    cdef readonly dict skipped  # how many records were no page, by reason
    cdef readonly Py_ssize_t uninflated_records  # of which only the headers were inflated
    cdef readonly list signposts  # a Skipped event for each of those records that has a URL, if a crawl wants them
    cdef readonly list faults  # Fault events, which come after the pages in the input

    cdef StoredPage* page(self, Py_ssize_t number) noexcept nogil
    cdef Slice url_of(self, const StoredPage* page) noexcept nogil
    cdef StoredPage* begin_page(self, owner, Slice body, str source, content_type) except NULL
    cdef object headers_of(self, Py_ssize_t number)
    cdef int count_skipped(self, str reason) except -1
