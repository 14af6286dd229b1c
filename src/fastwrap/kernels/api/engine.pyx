# Defines Engine, which holds a loaded program and runs it on pages for Python.
#
# A page is bytes, text or a FlatPage. It is decoded, flattened (parsed into arrays of nodes) and evaluated, which gives
# each pattern its instances. Those are written to a tape (output/tape.pxd), a flat list of cells that holds the page's
# record, and the record is split into rows. All of this happens in a borrowed Workspace (workspace.pyx).

cdef enum Depth:  # how far to take a page
    TO_INSTANCES, TO_TAPE


cdef enum:
    TRIES_PER_PARSE = 6  # parsing a page takes as long as this many tries of the prefilter


cdef const Tree* prune(Workspace workspace, const Program* program, const Tree* tree) except NULL nogil:
    """Return the tree without the nodes that @drop selects."""
    cdef Run* run = &workspace.run
    cdef Nodes reused_nodes = workspace.pruned.nodes
    cdef const Ints* nodes
    cdef Py_ssize_t number, index
    cdef bint any_dropped = False
    begin_run(run, program, tree, &workspace.budget, False)
    fill_ints(&workspace.dropped, tree.nodes.count, 0)
    for number in range(program.first_dropped, program.first_dropped + program.dropped_count):
        nodes = select(run, program.numbers[number], node_span(run, 0), INT32_MAX)
        for index in range(nodes.size):
            workspace.dropped.data[nodes.data[index]] = any_dropped = True
    if not any_dropped:
        return tree
    if workspace.dropped.data[0]:  # the root itself must stay
        fill_ints(&workspace.dropped, tree.nodes.count, -1)
        workspace.dropped.data[0] = False
    workspace.pruned = tree[0]
    workspace.pruned.nodes = reused_nodes
    copy_in_preorder(&tree.nodes, &workspace.pruned.nodes, &workspace.scanner.links, workspace.dropped.data)
    return &workspace.pruned


cdef inline void end_stage(Workspace workspace, const Program* program, Stage stage, int64_t* started) noexcept nogil:
    """Note the time that a stage took, if the program is timed, and set `started` for the next stage."""
    cdef int64_t now = nanoseconds() if unlikely(program.timed) else 0
    workspace.stage_nanoseconds[<int>stage], started[0] = now - started[0], now


cdef int run_program(
    Workspace workspace, const Program* program, const Tree* tree, Depth depth, int64_t started
) except -1 nogil:
    """Evaluate a program on a tree, and with TO_TAPE also write the record."""
    workspace.run.whole_tree = tree
    if program.dropped_count:
        tree = prune(workspace, program, tree)
    end_stage(workspace, program, FLATTENING, &started)
    begin_run(&workspace.run, program, tree, &workspace.budget, False)
    end_stage(workspace, program, LAYING_OUT, &started)
    clear_names(&workspace.run.fragments.texts)
    workspace.run.fragments.roots.size = 0
    evaluate(&workspace.run)
    while parse_new_fragments(&workspace.run, &workspace.scanner):
        begin_run(&workspace.run, program, &workspace.run.fragments.forest, &workspace.budget, False)
        evaluate(&workspace.run)
    end_stage(workspace, program, EVALUATING, &started)
    if depth == TO_TAPE:
        make_record(&workspace.run, &workspace.recorder)
        if unlikely(program.has_functions):
            with gil:
                apply_functions(&workspace.recorder.tape, <object>program.tables)
    end_stage(workspace, program, WRITING, &started)
    return 0


cdef int parse_and_run(Workspace workspace, const Program* program, Depth depth, int64_t started) except -1:
    """Scan the workspace's decoded page and run the program, letting go of the GIL once for all of that."""
    cdef Tree* tree = &workspace.tree
    cdef Decoder decoder = workspace.decoder
    with nogil:
        scan_as_needed(
            &workspace.scanner, tree, decoder.utf8, decoder.syntax, &workspace.run, program, &workspace.budget)
        if not workspace.scanner.declined:
            return run_program(workspace, program, tree, depth, started)
    workspace.repaired_source = repair(&workspace.scanner, tree, &workspace.budget)
    with nogil:
        return run_program(workspace, program, tree, depth, started)


cdef int may_give_instances(Workspace workspace, const Program* program, Slice page, Budget budget) except -1 nogil:
    """Return False if the program's prefilter rules the page out."""
    if may_have_literal(program.prefilter, page) or seems_too_deep(page, budget.depth):
        return True
    workspace.excerpt.size = 0
    if program.prefilter.item_type_count and read_type_attributes(
            program, page, &workspace.scanner.scratch, &workspace.excerpt):
        return True
    if not workspace.excerpt.size:
        return False
    scan(&workspace.scanner, &workspace.tree, contents(&workspace.excerpt), HTML_SYNTAX, &budget, False)
    workspace.run.whole_tree = &workspace.tree
    begin_run(&workspace.run, program, &workspace.tree, &budget, False)
    return has_sought_item(&workspace.run)


cdef int run_unparsed(
    Workspace workspace, const Program* program, Depth depth, Budget budget, int64_t started
) except -1:
    """If the prefilter rules the page out, run the program on an empty page in its place. Return whether it did."""
    cdef Slice page = workspace.decoder.utf8
    try:
        with nogil:
            if may_give_instances(workspace, program, page, budget):
                return False
    except PageError:  # a limit, which the whole page must be held to
        return False
    workspace.budget = budget
    scan(&workspace.scanner, &workspace.tree, slice_of(page.start, page.start), HTML_SYNTAX, &workspace.budget, False)
    run_program(workspace, program, &workspace.tree, depth, started)
    workspace.is_unparsed = True
    return True


cdef int run_on_decoded(Workspace workspace, const Program* program, Depth depth) except -1:
    """Run the program on the workspace's decoded page, which is parsed only as far as the program needs."""
    cdef Decoder decoder = workspace.decoder
    cdef Prefilter* prefilter = program.prefilter
    cdef Budget budget = workspace.budget
    cdef int64_t started = nanoseconds() if program.timed else 0
    workspace.run.charset, workspace.run.language = <PyObject*>decoder.charset, slice_of_bytes(decoder.language)
    workspace.is_unparsed = False
    if prefilter == NULL or not MAY_SKIP or program.keeps_all or decoder.syntax != HTML_SYNTAX:
        return parse_and_run(workspace, program, depth, started)
    if prefilter.credit and not run_unparsed(workspace, program, depth, budget, started):
        add_credit(&prefilter.credit, -1)
    if not workspace.is_unparsed:
        try:
            parse_and_run(workspace, program, depth, started)
        except PageError:
            # With credit, the page might never have been parsed, and the result must not depend on that.
            if not run_unparsed(workspace, program, depth, budget, started):
                raise
    if not workspace.run.instance_count:
        add_credit(&prefilter.credit, TRIES_PER_PARSE)
    return 0


cdef int process(Workspace workspace, const Program* program, page, url, content_type, Depth depth) except -1:
    """Run a program on a page that Python has given. The results stay in the workspace."""
    cdef const Tree* tree
    cdef int64_t started = nanoseconds() if program.timed else 0
    workspace.run.url = workspace.hold_url(url)
    try:
        if type(page) is not FlatPage:
            workspace.decoder.take_object(page, workspace.run.url, content_type, workspace.budget.page_bytes)
            end_stage(workspace, program, DECODING, &started)
            return run_on_decoded(workspace, program, depth)
        tree, workspace.run.charset = &(<FlatPage>page).tree, <PyObject*>(<FlatPage>page).decoder.charset
        workspace.run.language = slice_of_bytes((<FlatPage>page).decoder.language)
        with nogil:
            return run_program(workspace, program, tree, depth, started)
    except MemoryError:
        raise PageError("there is not enough memory for the page") from None


cdef int take_stored(Workspace workspace, PageBatch pages, Py_ssize_t number) except -1:
    """Decode page `number` of a batch into the workspace."""
    cdef const StoredPage* page = pages.page(number)
    workspace.run.url = pages.url_of(page)
    workspace.decoder.take(pages.owners[number], page.body, workspace.run.url, pages.content_types[number], None,
                           workspace.budget.page_bytes)
    workspace.decoder.language = pages.languages.get(number, b"") if pages.languages else b""
    return 0


cdef int flatten_decoded(Workspace workspace) except -1:
    """Parse the whole decoded page, without stopping early, so that any program can run on its tree."""
    cdef Decoder decoder = workspace.decoder
    workspace.run.charset, workspace.run.language = <PyObject*>decoder.charset, slice_of_bytes(decoder.language)
    with nogil:
        scan(&workspace.scanner, &workspace.tree, decoder.utf8, decoder.syntax, &workspace.budget, False)
    if workspace.scanner.declined:
        workspace.repaired_source = repair(&workspace.scanner, &workspace.tree, &workspace.budget)
    return 0


cdef int process_stored(Workspace workspace, const Program* program, PageBatch pages, Py_ssize_t number) except -1:
    """Run a program on page `number` of a batch, and leave its record on the workspace's tape."""
    try:
        take_stored(workspace, pages, number)
        return run_on_decoded(workspace, program, TO_TAPE)
    except MemoryError:
        raise PageError("there is not enough memory for the page") from None


cdef int make_rows(Workspace workspace, Py_ssize_t levels) except -1:
    """Split the record on the workspace's tape into rows."""
    cdef Tape* tape = &workspace.recorder.tape
    flatten(tape, tape.record.data, levels, tape.inherited.size, 0, &workspace.budget)
    return 0


cdef list slot_counts(Run* run):
    cdef Py_ssize_t slot
    return [run.slots[slot].counts for slot in range(run.program.slot_count)]


@cython.final
cdef class Engine:
    cdef Program program
    cdef object tables  # what `program` points into
    cdef Budget budget  # the limits that each page starts with
    cdef list names  # of the schema's keys
    cdef Py_ssize_t levels  # how many keys lead from the record down to a row

    def __cinit__(self, tables, schema, limits):
        self.tables, self.names, self.levels = tables, [key.member.name for key in schema.keys], len(schema.levels)
        allow(&self.budget, limits)
        load_program(&self.program, tables)

    def __dealloc__(self):
        free_program(&self.program)

    def record(self, page, url, content_type):
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Tape* tape = &workspace.recorder.tape
        try:
            process(workspace, &self.program, page, url, content_type, TO_TAPE)
            return read_objects(tape, &tape.record, 1, self.names)[0]
        finally:
            give_back(workspace)

    def visit(self, page, url, content_type):
        """Return the record, the page's charset, and the key of each rule that met JSON which it could not read."""
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Tape* tape = &workspace.recorder.tape
        try:
            process(workspace, &self.program, page, url, content_type, TO_TAPE)
            unreadable = [workspace.run.unreadable.data[index] for index in range(workspace.run.unreadable.size)]
            return read_objects(tape, &tape.record, 1, self.names)[0], (<Charset>workspace.run.charset).name, unreadable
        finally:
            give_back(workspace)

    def rows(self, page, url, content_type):
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Tape* tape = &workspace.recorder.tape
        try:
            process(workspace, &self.program, page, url, content_type, TO_TAPE)
            make_rows(workspace, self.levels)
            return read_objects(tape, &tape.rows, tape.row_count, self.names)
        finally:
            give_back(workspace)

    def add_numbered(self, page, url, content_type, int64_t number, RowBuffers rows not None):
        """Add the page's rows with `number` as their `_page`, and return how many they are."""
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Tape* tape = &workspace.recorder.tape
        try:
            process(workspace, &self.program, page, url, content_type, TO_TAPE)
            add_integer(&tape.inherited, INTEGER_CELL, PAGE_KEY, number)
            make_rows(workspace, self.levels)
            rows.write(tape, NULL)
            return tape.row_count
        finally:
            give_back(workspace)

    def extract(self, PageBatch pages not None, RowBuffers rows not None, Py_ssize_t first=0):
        """Add the rows of the pages from `first` on, until the buffers are full. Return the next page's number."""
        cdef Workspace workspace
        cdef Program program = self.program
        cdef Py_ssize_t number
        program.counts_extras = True
        for number in range(max(first, 0), len(pages)):
            if number > first and rows.is_full():
                return number
            workspace = borrow_workspace(&self.budget)
            try:
                process_stored(workspace, &program, pages, number)
                rows.begin_rows(&workspace.recorder.tape, pages, number)
                make_rows(workspace, self.levels)
            except BaseException as error:
                rows.refuse(pages[number], error)
            else:
                rows.write(&workspace.recorder.tape, pages.page(number))
            finally:
                give_back(workspace)
        return len(pages)

    def instances(self, page):
        """Return two lists: for each edge, where each parent's instances start and stop; and each pattern's instances.

        An edge joins a parent pattern to a pattern. An instance is a tuple from `describe_instance`.
        """
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Program program = self.program
        cdef Run* run = &workspace.run
        cdef const Ints* bounds
        cdef const Spans* spans
        cdef Py_ssize_t index, number
        program.whole_text = program.keeps_all = True
        edges, patterns = [], []
        try:
            process(workspace, &program, page, None, None, TO_INSTANCES)
            for number in range(program.edge_count):
                bounds = &run.slots[program.edges[number].slot].ints
                edges.append([(bounds.data[index], bounds.data[index + 1]) for index in range(0, bounds.size, 2)])
            for number in range(program.pattern_count):
                spans = instances_of(run, number)
                patterns.append([describe_instance(run, spans.data[index]) for index in range(spans.size)])
            return edges, patterns
        finally:
            give_back(workspace)

    def places(self, page):
        """Return for each pattern the start and end of each instance that covers some of the page's text."""
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Program program = self.program
        cdef Py_ssize_t number
        program.whole_text = program.keeps_all = True
        try:
            process(workspace, &program, page, None, None, TO_INSTANCES)
            return [places_of(&workspace.run, number) for number in range(program.pattern_count)]
        finally:
            give_back(workspace)

    def linked_instances(self, page, url, content_type, list names):
        """Return for each pattern its Instance objects. `names` are the names of the patterns."""
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Program program = self.program
        program.whole_text = program.keeps_all = True
        try:
            process(workspace, &program, page, url, content_type, TO_INSTANCES)
            return linked_instances(&workspace.run, names)
        finally:
            give_back(workspace)

    def explain(self, page, slots):
        """Return the counts of every slot, and for each of `slots` the text of the first span that it has kept.

        A slot is the working storage of one step, condition or other row of the plan (eval/slots.pyx).
        """
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Program program = self.program
        cdef Run* run = &workspace.run
        cdef Py_ssize_t slot
        program.whole_text = program.keeps_all = program.explaining = True
        try:
            process(workspace, &program, page, None, None, TO_INSTANCES)
            refused = {}
            for slot in slots:
                if run.slots[slot].spans.size:
                    refused[slot] = describe_instance(run, run.slots[slot].spans.data[0])[5]  # its text
            return slot_counts(run), refused
        finally:
            give_back(workspace)

    def profile(self, page, url, content_type):
        """Return the page's fate, the nanoseconds of each stage, and the counts of every slot.

        The fate is "unparsed", "stopped early", "repaired" or "parsed".
        """
        cdef Workspace workspace = borrow_workspace(&self.budget)
        cdef Program program = self.program
        cdef int64_t started
        program.timed = True
        try:
            process(workspace, &program, page, url, content_type, TO_TAPE)
            started = nanoseconds()
            read_objects(&workspace.recorder.tape, &workspace.recorder.tape.record, 1, self.names)
            workspace.stage_nanoseconds[<int>WRITING] += nanoseconds() - started
            if workspace.is_unparsed:
                fate = "unparsed"
            elif workspace.run.tree.repaired:
                fate = "repaired"
            else:
                fate = "parsed" if workspace.scanner.resume == NULL else "stopped early"
            return fate, workspace.stage_nanoseconds, slot_counts(&workspace.run)
        finally:
            give_back(workspace)
