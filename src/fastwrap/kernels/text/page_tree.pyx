# Implements `PageTree`, the base class of `FlatPage`. text.pxd declares it so that other extension modules can use it.

cdef class PageTree:
    cdef int check(self, Py_ssize_t node) except -1:
        if not 0 <= node < self.tree.nodes.count:
            raise IndexError(f"the page has no node {node}")
        return 0
