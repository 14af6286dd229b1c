# A page's text, and the part of a page that other extension modules can read.

cdef struct Clusters:
    Names written
    Bytes composed
    Ints ends  # in `composed`


cdef struct Text:
    Bytes utf8  # always valid
    Ints start  # of each node, in bytes; -1 until it is laid out
    Ints end
    Py_ssize_t piece_hint
    Ints characters_before  # for each 64 bytes that have been counted
    Ints seams  # pairs of an offset and a Seam, if anything is to read numbers
    Py_ssize_t seam_hint
    Clusters clusters  # kept from page to page


cdef class PageTree:
    cdef Tree tree
    cdef Text layout  # with offsets in characters, once `text()` has been called
    cdef int check(self, Py_ssize_t node) except -1
