# The rows of many pages, in one encoding, and the counts of how often each field was filled. One thread uses a batch.

@cython.final
cdef class Batch:
    cdef Engine engine
    cdef int64_t* counts
    cdef Bytes json
    cdef ArrowColumn* columns
    cdef Py_ssize_t column_count

    def __cinit__(self, Engine engine not None, columns=()):
        """`columns` has the kind and the subtree size of each Arrow column, starting with a struct for the row."""
        cdef Py_ssize_t at
        self.engine = engine
        self.counts = <int64_t*>resized(NULL, TALLY_WIDTH * engine.program.field_count, sizeof(int64_t))
        memset(self.counts, 0, TALLY_WIDTH * engine.program.field_count * sizeof(int64_t))
        self.columns = <ArrowColumn*>resized(NULL, len(columns), sizeof(ArrowColumn))
        memset(self.columns, 0, len(columns) * sizeof(ArrowColumn))
        self.column_count = len(columns)
        for at in range(self.column_count):
            self.columns[at].kind, self.columns[at].size = columns[at]
            clear_column(&self.columns[at])

    def __dealloc__(self):
        cdef Py_ssize_t at
        for at in range(self.column_count):
            free_column(&self.columns[at])
        free(self.columns)
        free(self.counts)
        free(self.json.data)

    cdef int take_in(self, Workspace workspace, page, url) except -1:
        cdef Py_ssize_t at
        process(workspace, &self.engine.program, page, url, TO_TAPE)
        for at in range(workspace.tape.tally.size):
            self.counts[at] += workspace.tape.tally.data[at]
        return 0

    def rows(self, page, url):
        cdef Workspace workspace = borrow_workspace(self.engine.limits)
        try:
            self.take_in(workspace, page, url)
            return read_rows(&workspace.run, &workspace.tape)
        finally:
            give_back(workspace)

    def add_json(self, page, url, bytes opening not None):
        """Append the page's rows as JSON Lines and return how many there are."""
        cdef Workspace workspace = borrow_workspace(self.engine.limits)
        cdef Slice opening_bytes = slice_of_bytes(opening)
        try:
            self.take_in(workspace, page, url)
            with nogil:
                append_json_lines(&self.json, &workspace.run, &workspace.tape, opening_bytes)
            return workspace.tape.row_count
        finally:
            give_back(workspace)

    def add_arrow(self, page, url):
        cdef Workspace workspace = borrow_workspace(self.engine.limits)
        cdef const Cell* row
        cdef Py_ssize_t _row
        try:
            self.take_in(workspace, page, url)
            row = workspace.tape.cells
            with nogil:
                for _row in range(workspace.tape.row_count):
                    row = append_arrow(self.columns, &workspace.run, row)
            return workspace.tape.row_count
        finally:
            give_back(workspace)

    def add_null_row(self):
        append_null(self.columns)

    def size(self):
        """About how many bytes are waiting to be taken."""
        cdef Py_ssize_t total = self.json.size, at
        for at in range(self.column_count):
            total += self.columns[at].values.size + 4 * self.columns[at].offsets.size
        return total

    def take_json(self):
        taken = to_bytes(&self.json)
        self.json.size = 0
        return taken

    def take_arrow(self):
        """For each column: its length, validity bitmap, offsets and values."""
        cdef Py_ssize_t at
        taken = [column_buffers(&self.columns[at]) for at in range(self.column_count)]
        for at in range(self.column_count):
            clear_column(&self.columns[at])
        return taken

    def tally(self):
        """For each field: objects seen, those in which it was filled, extra instances, and mistyped values."""
        return [tuple([self.counts[TALLY_WIDTH * field + at] for at in range(TALLY_WIDTH)])
                for field in range(self.engine.program.field_count)]
