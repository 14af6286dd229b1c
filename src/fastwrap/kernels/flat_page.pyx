# A flattened page that Python code can keep and look at.

@cython.final
@cython.internal
cdef class Column:
    """Read-only 32-bit integers, for NumPy to view. It keeps their owner alive."""

    cdef object owner
    cdef int32_t* data
    cdef Py_ssize_t count

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.count * sizeof(int32_t), True, flags)


cdef dict attribute_dict(const Tree* tree, int32_t node):
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Bytes spelled = Bytes(NULL, 0, 0)
    cdef dict found = {}
    try:
        while next_attribute(&cursor, &attribute):
            spelled.size = 0
            append_name(&spelled, attribute.name)
            name = slice_to_str(contents(&spelled))
            spelled.size = 0
            append_value(&spelled, attribute.value, cursor.limit)
            found.setdefault(name, slice_to_str(contents(&spelled)))
    finally:
        free(spelled.data)
    return found


@cython.final
cdef class FlatPage:
    cdef Tree tree
    cdef bytes source
    cdef Text layout  # with offsets in characters, once `text` is set
    cdef str laid_out

    def __cinit__(self, bytes source not None, limits, bint always_repair):
        cdef Workspace workspace = borrow_workspace(limits)
        cdef Slice view = slice_of_bytes(source)
        self.source = source
        try:
            with nogil:
                scan(&workspace.scanner, &self.tree, view, &workspace.allowance, False)
            if workspace.scanner.declined or always_repair:
                self.source = repair(&workspace.scanner, &self.tree, &workspace.allowance)
        finally:
            give_back(workspace)

    def __dealloc__(self):
        free_tree(&self.tree)
        free_text(&self.layout)

    def __len__(self):
        return self.tree.nodes.count

    @property
    def repaired(self):
        return self.tree.repaired

    def tag_names(self):
        return [slice_to_str(tag_name(&self.tree, tag)) for tag in range(KNOWN_TAGS + self.tree.names.ends.size)]

    def text(self):
        cdef Py_ssize_t node
        if self.laid_out is None:
            reset_text(&self.layout, self.tree.nodes.count)
            lay_out(&self.tree, &self.layout, 0)
            for node in range(self.tree.nodes.count):
                self.layout.start.data[node] = character_offset(&self.layout, self.layout.start.data[node])
                self.layout.end.data[node] = character_offset(&self.layout, self.layout.end.data[node])
            self.laid_out = slice_to_str(contents(&self.layout.utf8))
        return self.laid_out

    def column(self, str name):
        cdef Column column = Column.__new__(Column)
        column.owner, column.count = self, self.tree.nodes.count
        if name in ("start", "end"):
            self.text()
            column.data = self.layout.start.data if name == "start" else self.layout.end.data
        else:
            column.data = (self.tree.nodes.tag if name == "tag" else self.tree.nodes.parent if name == "parent"
                           else self.tree.nodes.last)
        return column

    cdef int check(self, Py_ssize_t node) except -1:
        if not 0 <= node < self.tree.nodes.count:
            raise IndexError(f"the page has no node {node}")
        return 0

    def attributes(self, Py_ssize_t node):
        self.check(node)
        return attribute_dict(&self.tree, node)

    def raw_content(self, Py_ssize_t node):
        cdef Bytes content = Bytes(NULL, 0, 0)
        cdef Py_ssize_t hint = 0
        self.check(node)
        try:
            append_raw_content(&content, &self.tree, node, &hint)
            return slice_to_str(contents(&content))
        finally:
            free(content.data)
