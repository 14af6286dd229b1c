# A loaded program, and the ways to run it on a page. A page is a Decoded or a FlatPage.

cdef enum Depth:  # how far to take a page
    TO_INSTANCES, TO_TAPE


cdef const Tree* prune(Workspace workspace, const Program* program, const Tree* tree) except NULL nogil:
    """The tree without what @drop selects."""
    cdef Run* run = &workspace.run
    cdef Nodes own = workspace.pruned.nodes
    cdef const Ints* nodes
    cdef Py_ssize_t number, at
    cdef bint any_dropped = False
    begin_run(run, program, tree, &workspace.allowance)
    fill_ints(&workspace.dropped, tree.nodes.count, 0)
    for number in range(program.first_dropped, program.first_dropped + program.dropped_count):
        nodes = select(run, program.numbers[number], node_span(run, 0), INT32_MAX)
        for at in range(nodes.size):
            workspace.dropped.data[nodes.data[at]] = any_dropped = True
    if not any_dropped:
        return tree
    if workspace.dropped.data[0]:  # the root itself must stay
        fill_ints(&workspace.dropped, tree.nodes.count, -1)
        workspace.dropped.data[0] = False
    workspace.pruned = tree[0]
    workspace.pruned.nodes = own
    copy_in_preorder(&tree.nodes, &workspace.pruned.nodes, &workspace.scanner.links, workspace.dropped.data)
    return &workspace.pruned


cdef inline void end_stage(Workspace workspace, const Program* program, int stage, int64_t* started) noexcept nogil:
    cdef int64_t now = nanoseconds() if unlikely(program.timed) else 0
    workspace.stage_nanoseconds[stage], started[0] = now - started[0], now


cdef int run_program(
    Workspace workspace, const Program* program, const Tree* tree, Depth depth, int64_t started
) except -1 nogil:
    workspace.run.whole_tree = tree
    if program.dropped_count:
        tree = prune(workspace, program, tree)
    end_stage(workspace, program, 0, &started)
    begin_run(&workspace.run, program, tree, &workspace.allowance)
    end_stage(workspace, program, 1, &started)
    evaluate(&workspace.run)
    end_stage(workspace, program, 2, &started)
    if depth == TO_TAPE:
        make_tape(&workspace.run, &workspace.tape)
    end_stage(workspace, program, 3, &started)
    return 0


cdef int run_kernels(Workspace workspace, const Program* program, page, Depth depth) except -1:
    """Take a page through the kernels, letting go of the GIL once for all of them."""
    cdef const Tree* tree = &workspace.tree
    cdef int64_t started = nanoseconds() if program.timed else 0
    cdef Slice source
    cdef Syntax syntax
    if isinstance(page, FlatPage):
        tree = &(<FlatPage>page).tree
    else:
        workspace.source, syntax = (<Decoded?>page).utf8, <Syntax>(<Decoded>page).syntax
        source = slice_of_bytes(workspace.source)
        with nogil:
            scan(&workspace.scanner, &workspace.tree, source, syntax, &workspace.allowance, False)
            if not workspace.scanner.declined:
                return run_program(workspace, program, tree, depth, started)
        workspace.source = repair(&workspace.scanner, &workspace.tree, &workspace.allowance)
    with nogil:
        return run_program(workspace, program, tree, depth, started)


cdef int process(Workspace workspace, const Program* program, page, url, Depth depth) except -1:
    workspace.run.page, workspace.run.url = <PyObject*>page, <PyObject*>url
    try:
        return run_kernels(workspace, program, page, depth)
    except MemoryError:
        raise PageError("there is not enough memory for the page") from None


cdef list slot_counts(Run* run):
    """For each slot, its counts and then the time of its rule."""
    cdef Py_ssize_t at, which
    return [[run.slots[at].counts[which] for which in range(4)] + [run.slots[at].state[0]]
            for at in range(run.program.slot_count)]


cdef tuple describe_instance(Run* run, Span span):
    """Its kind, its nodes, its place in the page's text (None for a STRING) and its text."""
    cdef Span placed, text
    place(run, span, &placed)
    text_of(run, span, &text)
    spend(run.allowance, 40 + 2 * (text.end - text.start))
    if span.kind == RUN and text.start != text.end:
        placed = text
    if span.kind == STRING:
        return span.kind, span.first, span.last, None, None, slice_to_str(text_slice(run, text))
    return (span.kind, span.first, span.last, character_offset(&run.text, placed.start),
            character_offset(&run.text, placed.end), slice_to_str(text_slice(run, text)))


@cython.final
cdef class Engine:
    cdef Program program
    cdef object tables
    cdef object limits

    def __cinit__(self, tables, limits):
        self.tables, self.limits = tables, limits
        load_program(&self.program, tables)

    def __dealloc__(self):
        free_program(&self.program)

    def rows(self, page, url):
        cdef Workspace workspace = borrow_workspace(self.limits)
        try:
            process(workspace, &self.program, page, url, TO_TAPE)
            return read_rows(&workspace.run, &workspace.tape)
        finally:
            give_back(workspace)

    def instances(self, page):
        """For each edge, for each parent: where its instances start and stop. For each pattern: its instances."""
        cdef Workspace workspace = borrow_workspace(self.limits)
        cdef Program program = self.program
        cdef Run* run = &workspace.run
        cdef const Ints* bounds
        cdef const Spans* spans
        cdef Py_ssize_t at, number
        program.whole_text = program.keeps_all = True
        edges, patterns = [], []
        try:
            process(workspace, &program, page, None, TO_INSTANCES)
            for number in range(program.edge_count):
                bounds = &run.slots[program.edges[number].slot].ints
                edges.append([(bounds.data[at], bounds.data[at + 1]) for at in range(0, bounds.size, 2)])
            for number in range(program.pattern_count):
                spans = instances_of(run, number)
                patterns.append([describe_instance(run, spans.data[at]) for at in range(spans.size)])
            return edges, patterns
        finally:
            give_back(workspace)

    def explain(self, page, slots):
        """The counts of every slot, and for each of `slots` the text of the first target that it turned down."""
        cdef Workspace workspace = borrow_workspace(self.limits)
        cdef Program program = self.program
        cdef Run* run = &workspace.run
        cdef Py_ssize_t slot
        program.whole_text = program.keeps_all = program.explaining = True
        try:
            process(workspace, &program, page, None, TO_INSTANCES)
            refused = {}
            for slot in slots:
                if run.slots[slot].spans.size:
                    refused[slot] = describe_instance(run, run.slots[slot].spans.data[0])[5]
            return slot_counts(run), refused
        finally:
            give_back(workspace)

    def profile(self, page, url):
        """Whether the page was repaired, the nanoseconds of each stage, and the counts of every slot."""
        cdef Workspace workspace = borrow_workspace(self.limits)
        cdef Program program = self.program
        cdef int64_t started
        program.timed = True
        try:
            process(workspace, &program, page, url, TO_TAPE)
            started = nanoseconds()
            read_rows(&workspace.run, &workspace.tape)
            workspace.stage_nanoseconds[3] += nanoseconds() - started
            return workspace.run.tree.repaired, workspace.stage_nanoseconds, slot_counts(&workspace.run)
        finally:
            give_back(workspace)
