# Stretches of memory, and growable arrays that keep their storage from page to page.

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
    Bytes spellings
    Ints ends  # where each name ends in `spellings`
    Ints slots  # a name's number, or -1
