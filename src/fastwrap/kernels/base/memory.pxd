# Declares the basic containers of the kernels: a view of bytes, two growable arrays and a table of strings.
#
# The arrays keep their storage from page to page: setting `size` to 0 empties one. Growing may move `data`, after which
# a Slice into the array is invalid. The functions are in memory.pyx and names.pyx.

cdef struct Slice:  # bytes that something else owns
    const uint8_t* start
    const uint8_t* end


cdef struct Bytes:  # sixteen bytes past `size` can always be read and written
    uint8_t* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef struct Ints:
    int32_t* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef struct Names:  # a hash table that numbers byte strings from 0, in the order they are added
    Bytes spellings  # all the names, end to end
    Ints ends  # where each name ends in `spellings`
    Ints slots  # the hash slots: each holds a name's number, or -1 if it is free
