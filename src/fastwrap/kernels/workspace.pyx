# The buffers that one thread needs for one page. They are lent out, so a page of ordinary size allocates nothing.

cdef enum:
    ALWAYS_KEPT_BYTES = 8 << 20
    MOST_KEPT_BYTES = 96 << 20  # up to this, a workspace is kept only while the pages stay large


@cython.final
@cython.internal
cdef class Workspace:
    cdef Scanner scanner
    cdef Tree tree
    cdef Run run
    cdef Tape tape
    cdef Allowance allowance
    cdef bytes source  # what the tree points into
    cdef Tree pruned  # the tree after @drop; only its nodes are its own
    cdef Ints dropped
    cdef dict page_notes
    cdef int64_t stage_nanoseconds[4]  # flattening, text, rules, tape

    def __cinit__(self):
        self.page_notes = {}
        self.run.page_notes = <PyObject*>self.page_notes

    def __dealloc__(self):
        free_scanner(&self.scanner)
        free_tree(&self.tree)
        free_nodes(&self.pruned.nodes)
        free(self.dropped.data)
        free_run(&self.run)
        free_tape(&self.tape)

    cdef Py_ssize_t footprint(self) noexcept:
        return (40 * (self.tree.nodes.capacity + self.scanner.spare.capacity) + run_footprint(&self.run)
                + sizeof(Piece) * self.tree.nodes.piece_capacity + sizeof(Cell) * self.tape.capacity
                + self.scanner.scratch.capacity + self.tree.merged.capacity + self.tree.names.spellings.capacity)


cdef list idle_workspaces = []


cdef Workspace borrow_workspace(limits):
    cdef Workspace workspace = idle_workspaces.pop() if idle_workspaces else Workspace.__new__(Workspace)
    allow(&workspace.allowance, limits)
    return workspace


cdef give_back(Workspace workspace):
    cdef Py_ssize_t page_bytes = workspace.tree.source.end - workspace.tree.source.start
    workspace.source = None
    workspace.page_notes.clear()
    if not EXACT_BUFFERS and workspace.footprint() < min(ALWAYS_KEPT_BYTES + 32 * page_bytes, MOST_KEPT_BYTES):
        idle_workspaces.append(workspace)
