# Defines Workspace, the buffers that one thread needs for one page, and keeps a pool of idle workspaces.
#
# A caller takes one with `borrow_workspace` and returns it with `give_back`. The buffers keep their capacity, so a page
# of ordinary size allocates nothing. A workspace that has grown too large is freed.

cdef enum:
    ALWAYS_KEPT_BYTES = 8 << 20
    MOST_KEPT_BYTES = 96 << 20  # up to this, a workspace is kept only while the pages stay large


cdef enum Stage:  # the stages of a page that are timed; STAGES is their count
    DECODING, FLATTENING, LAYING_OUT, EVALUATING, WRITING, STAGES


@cython.final
@cython.internal
cdef class Workspace:
    cdef Scanner scanner
    cdef Tree tree
    cdef Run run
    cdef Recorder recorder
    cdef Budget budget
    cdef Decoder decoder
    cdef bytes repaired_source  # keeps alive the bytes that a tree from the fallback parser points into
    cdef object url  # keeps the URL's bytes alive, unless they lie in a batch
    cdef Tree pruned  # the tree after @drop; only its nodes are its own
    cdef Ints dropped  # by node: whether @drop takes it out
    cdef Bytes excerpt  # the page's scripts of JSON-LD, for the prefilter
    cdef bint is_unparsed  # the prefilter has ruled the page out
    cdef dict page_notes  # what the callbacks into Python keep for the length of a page
    cdef int64_t stage_nanoseconds[<int>STAGES]

    def __cinit__(self):
        self.decoder, self.page_notes = Decoder(), {}
        self.run.page_notes = <PyObject*>self.page_notes

    def __dealloc__(self):
        free_scanner(&self.scanner)
        free_tree(&self.tree)
        free_nodes(&self.pruned.nodes)
        free(self.dropped.data)
        free(self.excerpt.data)
        free_run(&self.run)
        free_recorder(&self.recorder)

    cdef Slice hold_url(self, url) except *:
        """Return a URL's bytes, and keep them alive. None gives a slice that starts at NULL."""
        cdef const uint8_t* start
        if url is None:
            return slice_of(NULL, NULL)
        if type(url) is str and PyUnicode_IS_ASCII(url):
            self.url, start = url, <const uint8_t*>PyUnicode_DATA(url)
            return slice_of(start, start + len(<str>url))
        self.url = str.encode(url, "utf-8", "replace")
        return slice_of_bytes(self.url)

    cdef Py_ssize_t footprint(self) noexcept:
        """Return about how many bytes the buffers hold."""
        return (40 * (self.tree.nodes.capacity + self.scanner.spare.capacity) + run_footprint(&self.run)
                + sizeof(Piece) * self.tree.nodes.piece_capacity + self.decoder.transcoded.capacity
                + sizeof(Cell) * (self.recorder.tape.record.capacity + self.recorder.tape.rows.capacity)
                + self.excerpt.capacity
                + self.scanner.scratch.capacity + self.tree.merged.capacity + self.tree.names.spellings.capacity)


cdef list idle_workspaces = []


cdef Workspace borrow_workspace(const Budget* budget):
    cdef Workspace workspace = idle_workspaces.pop() if idle_workspaces else Workspace.__new__(Workspace)
    workspace.budget = budget[0]
    return workspace


cdef give_back(Workspace workspace):
    cdef Py_ssize_t page_bytes = workspace.tree.source.end - workspace.tree.source.start
    workspace.decoder.owner = workspace.repaired_source = None
    workspace.page_notes.clear()
    if not EXACT_BUFFERS and workspace.footprint() < min(ALWAYS_KEPT_BYTES + 32 * page_bytes, MOST_KEPT_BYTES):
        idle_workspaces.append(workspace)


def free_idle_workspaces():
    idle_workspaces.clear()


def keep_freed_memory():
    """Make the allocator keep freed memory, for a worker process.

    Otherwise glibc gives each page's buffers back to the system, and faults them in again.
    """
    hold_on_to_memory()
