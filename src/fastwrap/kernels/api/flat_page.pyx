# Defines FlatPage, a parsed page that Python code can keep, inspect and run several wrappers on.
#
# A flat page has its nodes in document order, in arrays such as `tag`, `parent` and `last` (the last descendant); see
# html/flat_page.pxd. A page is "repaired" if the kernels' scanner declined it and selectolax built the tree.

@cython.final
cdef class FlatPage(PageTree):
    cdef Decoder decoder
    cdef bytes repaired_source  # keeps alive the bytes that a repaired tree points into
    cdef str laid_out  # the page's text, once it has been asked for

    def __cinit__(self, page, url, content_type, limits, bint always_repair=False):
        cdef Budget budget
        allow(&budget, limits)
        cdef Workspace workspace = borrow_workspace(&budget)
        self.decoder = Decoder()
        try:
            self.decoder.take_object(page, workspace.hold_url(url), content_type, budget.page_bytes)
            with nogil:
                scan(&workspace.scanner, &self.tree, self.decoder.utf8, self.decoder.syntax, &budget, False)
            if workspace.scanner.declined or always_repair and self.tree.syntax == HTML_SYNTAX:
                self.repaired_source = repair(&workspace.scanner, &self.tree, &budget)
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

    @property
    def syntax(self):
        return <int>self.tree.syntax

    @property
    def charset(self):
        return self.decoder.charset.name

    def utf8(self):
        """Return the page's source, converted to UTF-8."""
        return slice_to_bytes(self.decoder.utf8)

    def tag_names(self):
        return [slice_to_str(tag_name(&self.tree, tag)) for tag in range(KNOWN_TAGS + self.tree.names.ends.size)]

    def text(self):
        """Return the page's text.

        The first call lays it out, and turns the layout's offsets from bytes into characters.
        """
        cdef Py_ssize_t node, index
        if self.laid_out is None:
            reset_text(&self.layout, self.tree.nodes.count)
            lay_out(&self.tree, &self.layout, 0)
            note_seams(&self.tree.nodes, &self.layout, 0)
            for index in range(0, self.layout.seams.size, 2):
                self.layout.seams.data[index] = character_offset(&self.layout, self.layout.seams.data[index])
            for node in range(self.tree.nodes.count):
                self.layout.start.data[node] = character_offset(&self.layout, self.layout.start.data[node])
                self.layout.end.data[node] = character_offset(&self.layout, self.layout.end.data[node])
            self.laid_out = slice_to_str(contents(&self.layout.utf8))
        return self.laid_out

    def seams(self):
        """Return the places where the markup matters to a number, as a dict from an offset in the text to its Seam."""
        cdef const Ints* seams = &self.layout.seams
        cdef Py_ssize_t index
        self.text()
        return {seams.data[index]: seams.data[index + 1] for index in range(0, seams.size, 2)}

    def column(self, str name):
        """Return a view of one array with an entry for each node: "tag", "parent", "last", "start" or "end"."""
        cdef Column column = Column.__new__(Column)
        column.owner, column.count = self, self.tree.nodes.count
        if name in ("start", "end"):
            self.text()
            column.data = self.layout.start.data if name == "start" else self.layout.end.data
        else:
            column.data = (self.tree.nodes.tag if name == "tag" else self.tree.nodes.parent if name == "parent"
                           else self.tree.nodes.last)
        return column

    def attributes(self, Py_ssize_t node):
        self.check(node)
        return attribute_dict(&self.tree, node)

    def raw_content(self, Py_ssize_t node):
        """Return the content of a node, such as a script, that keeps it out of the page's text; otherwise None."""
        cdef Bytes content = Bytes(NULL, 0, 0)
        cdef Py_ssize_t hint = 0
        self.check(node)
        if not holds_raw_text(&self.tree.nodes, node):
            return None
        try:
            append_raw_content(&content, &self.tree, node, &hint)
            return slice_to_str(contents(&content))
        finally:
            free(content.data)

    def hidden_and_struck(self):
        """Return a list of the elements that their own markup hides, and a list of those that it strikes out."""
        cdef const Nodes* nodes = &self.tree.nodes
        cdef Appearance appearance
        cdef int32_t node
        hidden, struck = [], []
        for node in range(nodes.count):
            if nodes.tag[node] != T_LEAF and nodes.last[node] > node:
                read_appearance(&self.tree, node, &appearance)
                if visibility_from(&appearance, nodes.tag[node]) >= INVISIBLE:
                    hidden.append(node)
                if is_struck(&self.tree, node, &appearance):
                    struck.append(node)
        return hidden, struck

    def boilerplate_elements(self, PageModel model not None, uint64_t hints):
        """Return the outermost controls, and the outermost elements that are no main content and have one of `hints`.

        An element with half of the page's text or more is never returned.
        """
        cdef Budget budget = Budget(0, 0, 0, 0, INT64_MAX, INT64_MAX, 0)
        cdef Py_ssize_t text_size = len(self.text())
        cdef Workspace workspace = borrow_workspace(&budget)
        cdef View* view = &workspace.run.view
        cdef const Nodes* nodes = &self.tree.nodes
        cdef int32_t node = 0, left_out_to = -1
        cdef bint is_hinted
        cdef Inputs unused
        elements = []
        begin_view(view, &self.tree, 0, nodes.last[0], &budget)
        workspace.run.analysis.last = -1
        analyse_view(view, &workspace.run.analysis, &model.weights)
        mark_boilerplate(view, &workspace.run.analysis, False)
        while node < nodes.count:
            if node > left_out_to and is_left_out(view, node):
                left_out_to = nodes.last[node]
            is_hinted = nodes.tag[node] in (T_HEAD, T_SELECT, T_BUTTON, T_NOSCRIPT)
            if not is_hinted and node <= left_out_to and nodes.tag[node] != T_LEAF:
                unused.word_count = MOST_WORDS
                is_hinted = add_markup_words(&model.weights, &self.tree, node, CLASS_WORD, &unused) & hints != 0
            if is_hinted and 2 * (self.layout.end.data[node] - self.layout.start.data[node]) < text_size:
                elements.append(node)
                node = nodes.last[node]
            node += 1
        give_back(workspace)
        return elements
