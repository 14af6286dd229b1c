# A loaded program, and the ways to run it on a page. A page is UTF-8 bytes or a FlatPage.

cdef enum Depth:  # how far to take a page
    TO_INSTANCES, TO_TAPE


cdef int run_program(Workspace workspace, const Program* program, const Tree* tree, Depth depth) except -1 nogil:
    begin_run(&workspace.run, program, tree, &workspace.allowance)
    evaluate(&workspace.run)
    if depth == TO_TAPE:
        make_tape(&workspace.run, &workspace.tape)
    return 0


cdef int process(Workspace workspace, const Program* program, page, Depth depth) except -1:
    try:
        return run_kernels(workspace, program, page, depth)
    except MemoryError:
        raise PageError("there is not enough memory for the page") from None


cdef int run_kernels(Workspace workspace, const Program* program, page, Depth depth) except -1:
    """Take a page through the kernels, letting go of the GIL once for all of them."""
    cdef const Tree* tree = &workspace.tree
    cdef Slice source
    if isinstance(page, FlatPage):
        tree = &(<FlatPage>page).tree
    else:
        workspace.source = <bytes?>page
        source = slice_of_bytes(workspace.source)
        with nogil:
            scan(&workspace.scanner, &workspace.tree, source, &workspace.allowance, False)
            if not workspace.scanner.declined:
                return run_program(workspace, program, tree, depth)
        workspace.source = repair(&workspace.scanner, &workspace.tree, &workspace.allowance)
    with nogil:
        return run_program(workspace, program, tree, depth)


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

    def rows(self, page):
        cdef Workspace workspace = borrow_workspace(self.limits)
        try:
            process(workspace, &self.program, page, TO_TAPE)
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
        program.whole_text = True
        edges, patterns = [], []
        try:
            process(workspace, &program, page, TO_INSTANCES)
            for number in range(program.edge_count):
                bounds = &run.slots[program.edges[number].slot].ints
                edges.append([(bounds.data[at], bounds.data[at + 1]) for at in range(0, bounds.size, 2)])
            for number in range(program.pattern_count):
                spans = instances_of(run, number)
                patterns.append([describe_instance(run, spans.data[at]) for at in range(spans.size)])
            return edges, patterns
        finally:
            give_back(workspace)
