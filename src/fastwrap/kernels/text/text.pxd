# Declares a page's laid-out text, and `PageTree`, the part of a parsed page that other extension modules can read.
#
# The text is one string in which each node has a start and an end. layout.pyx writes it.

cdef struct Clusters:  # composing.pyx's cache of letters with combining marks, and their NFC forms
    Names written  # each cluster as the page has it
    Bytes composed
    Ints ends  # where each cluster's NFC form ends in `composed`


cdef struct Text:
    Bytes utf8  # always valid
    Ints start  # of each node, in bytes; -1 until it is laid out
    Ints end
    Py_ssize_t piece_hint  # where the last search among the tree's pieces ended, for the next to start from
    Ints characters_before  # how many characters precede each 64 bytes, as far as they have been counted
    Ints seams  # pairs of an offset and a Seam (concepts/passage.pyx): markup that matters when numbers are read
    Py_ssize_t seam_hint  # where the last search in `seams` ended
    Clusters clusters  # kept from page to page


cdef class PageTree:
    cdef Tree tree
    cdef Text layout  # with offsets in characters, once `text()` has been called
    cdef int check(self, Py_ssize_t node) except -1
