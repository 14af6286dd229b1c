# The base of FlatPage, which text.pxd declares for the other extension modules.

cdef class PageTree:
    cdef int check(self, Py_ssize_t node) except -1:
        if not 0 <= node < self.tree.nodes.count:
            raise IndexError(f"the page has no node {node}")
        return 0
