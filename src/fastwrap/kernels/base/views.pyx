# Lets Python see an array of the kernels without a copy.

@cython.final
@cython.internal
cdef class Column:
    """Read-only 32-bit integers, for NumPy to view. It keeps their owner alive."""

    cdef object owner
    cdef int32_t* data
    cdef Py_ssize_t count

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.count * sizeof(int32_t), True, flags)
