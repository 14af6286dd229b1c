# Finds the elements that have a given word in their class, id or itemprop.
#
# These attributes are called an element's names here. The names of all elements that have text are joined into one
# string, so finding a word on the whole page is one substring search.

@cython.final
cdef class ElementNames:
    cdef PageTree page
    cdef Bytes names
    cdef Ints owners  # pairs: where an element's names end, and the element

    def __cinit__(self, PageTree page not None):
        cdef const Tree* tree = &page.tree
        cdef AttributeCursor cursor
        cdef Attribute attribute
        cdef int32_t node
        self.page = page
        page.text()
        reserve_bytes(&self.names, 0)
        for node in range(tree.nodes.count):
            if not tree.nodes.attributes[node] or page.layout.start.data[node] == page.layout.end.data[node]:
                continue
            cursor = attributes_at(tree, tree.nodes.attributes[node])
            while next_attribute(&cursor, &attribute):
                if is_word(attribute.name, "class") or is_word(attribute.name, "id") or (
                        is_word(attribute.name, "itemprop")):
                    append_value(&self.names, attribute.value, cursor.limit)
                    append_byte(&self.names, c'\n')
            append_int(&self.owners, self.names.size)
            append_int(&self.owners, node)

    def __dealloc__(self):
        free(self.names.data)
        free(self.owners.data)

    def holding(self, words):
        """Return the start and end in the page's text of each element with one of these words in a name, in order.

        A word may be part of a longer one, and ASCII case is ignored.
        """
        cdef Slice names = contents(&self.names)
        cdef const uint8_t* found
        cdef Py_ssize_t index, hint
        cdef int32_t node
        cdef set nodes = set()
        for word in words:
            wanted, found, hint = word.encode(), names.start, 0
            while wanted and found < names.end:
                found = find_first(found, names.end, slice_of_bytes(wanted))
                if found == NULL:
                    break
                index = seek(self.owners.data, 2, self.owners.size // 2, found - names.start + 1, &hint)
                nodes.add(self.owners.data[2 * index + 1])
                found = names.start + self.owners.data[2 * index]  # go on with the next element
        return [(self.page.layout.start.data[node], self.page.layout.end.data[node]) for node in sorted(nodes)]
