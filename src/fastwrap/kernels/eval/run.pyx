# Declares Run, the state of one evaluation of a program on a page, and gets the text of nodes from it.
#
# Nearly every function in this folder takes the Run. Its buffers are reused from page to page. All texts lie in one
# buffer, `run.text.utf8`, which moves as it grows, so a Span (spans.pyx) holds offsets. To lay out a node is to write
# its text into that buffer. A span of kind RUN is something else: a series of neighbouring siblings.

cdef enum:  # the first two variables of every rule
    SOURCE = 0
    TARGET = 1

cdef enum:
    KEPT_DOCUMENTS = 8  # how many large JSON texts of a page are remembered, so that each is read once


cdef struct Fragments:  # the texts that `subhtml` parses as markup (fragments.pyx)
    Names texts
    Ints roots  # in `forest`, for each text that has been parsed
    Tree forest  # the page's nodes, and after them each fragment's; their roots have 0 as their parent
    Bytes source  # the markup of `forest`
    Tree one  # the fragment that is being parsed


cdef struct Marking:  # what reading microdata and RDFa needs
    Bytes properties  # an array of MarkedProperty
    Ints referrers  # the items that have an `itemref`
    Names prefixes  # that stand for schema.org
    Bytes words  # the attribute in hand, decoded
    Names element_ids
    Ints identified  # the element with each of `element_ids`
    Bytes subjects  # a stack of the RdfaScope of each open element that has one
    Ints described  # by identity: the first RDFa item that has it, or -1
    bint has_vocabulary  # some element so far has a `vocab`


cdef struct LdContexts:  # the contexts of one JSON-LD value
    Names terms  # each is the number of its context, in four bytes, and then the term
    Bytes meanings  # what the terms stand for, one after another
    Ints meaning_ends  # by term
    Ints outer  # by context: the one that it adds to, or -1
    Bytes spelling  # a key for `terms`, while it is being built


cdef struct Run:
    const Program* program
    const Tree* tree
    const Tree* whole_tree  # before @drop
    const Nodes* nodes
    Budget* budget  # the page's limits, and the work that it has left
    Text text
    int32_t page_text_end  # if the program lays out the whole text
    Ints tags  # the program's tags as this page numbers them
    Slot* slots
    Py_ssize_t slot_capacity
    Spans variables  # of the rule in hand
    int64_t parent_serial  # counts the edges and parents tried, so that cached landmarks know when they are stale
    Py_ssize_t parent_index  # of the present parent, among the instances of its pattern
    int64_t instance_count
    int32_t inexact_labels  # how many conditions of the target in hand matched only a part of a longer label
    int32_t shown_date_orders  # what `date_orders_in` says of the page, or -1 until that is needed
    Ints raw_start  # by node: where a script's content has been put, plus one
    Ints raw_end
    int32_t scope  # the source of the selector in hand, for :scope
    int32_t scope_serial  # changes whenever `scope` is set
    int32_t context_position  # for XPath's position() and last()
    int32_t context_size
    Ints previous  # by node: its previous sibling, once anything has asked
    Slice url  # of the page; it starts at NULL if there is none
    PyObject* charset  # the Charset that the page had
    BaseUrl base  # what relative links are resolved against, once `knows_base`
    bint knows_base
    bint has_index_keys  # the index of index_keys.pyx has been built for this page
    int64_t tested_count  # of the nodes that index keys could have spared a test
    bint is_probing  # the page is only partly scanned (settling.pyx)
    Json json
    JsonDocument documents[KEPT_DOCUMENTS + 1]  # the last is for one that is not worth keeping
    Ints unreadable  # the key of each rule that met JSON which it could not read
    PyObject* page_notes  # a dict, for what the callbacks into Python keep for the length of a page
    Ints stack  # shared scratch space; each user restores the size that it found
    Ints grid  # with `wanted_columns`, scratch space for tables
    Ints wanted_columns
    Ints mentions  # the starts and ends of a concept's mentions
    Bytes marked  # the marked copy of a text (marks.pyx)
    Spans spare  # with `unsorted`, scratch space for sorting
    Spans unsorted
    Bytes scratch
    Names seen_names
    Spans items  # the stack of expressions
    Slice language  # that the page's Content-Language names
    Fragments fragments
    Graph graph  # the page's items
    Graph text_graph  # the items of the text in hand
    Marking marking
    LdContexts contexts
    View view  # for main content, Markdown and tables
    PageAnalysis analysis  # of the nodes whose main content was last asked for
    PageFacts facts


cdef inline int32_t root_of_node(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return the root of the page, or of the `subhtml` fragment that the node is in."""
    if likely(node <= nodes.last[0]):
        return 0
    while nodes.parent[node]:
        node = nodes.parent[node]
    return node


cdef int lay_out_for(Run* run, int32_t node) except -1 nogil:
    """Lay out a node's text.

    A program that reads numbers gets the whole of a small table cell, with its seams. A seam is a place where the
    markup matters to a number, as with raised cents.
    """
    if not run.program.has_locales:
        return lay_out(run.tree, &run.text, node)
    node = cell_around(run.nodes, node)
    lay_out(run.tree, &run.text, node)
    return note_seams(run.nodes, &run.text, node)


cdef int begin_run(
    Run* run, const Program* program, const Tree* tree, Budget* budget, bint probes
) except -1 nogil:
    """Reset the run for a program and a tree. With `probes`, the tree is only the part that has been scanned so far."""
    cdef Py_ssize_t index = run.slot_capacity
    cdef Slot* slot
    run.program, run.tree, run.nodes, run.budget = program, tree, &tree.nodes, budget
    run.parent_serial = run.instance_count = run.raw_start.size = run.stack.size = run.tags.size = 0
    run.scope_serial = run.previous.size = run.knows_base = run.unreadable.size = 0
    run.has_index_keys = run.tested_count = 0
    run.is_probing, run.items.size, run.graph.is_read = probes, 0, False
    run.context_position = run.context_size = 1
    run.shown_date_orders = run.analysis.last = -1
    run.facts.graph.is_read = False
    if program.slot_count > index:
        run.slots = <Slot*>grown(run.slots, &run.slot_capacity, program.slot_count, sizeof(Slot))
        memset(run.slots + index, 0, (run.slot_capacity - index) * sizeof(Slot))
    for index in range(program.slot_count):
        slot = &run.slots[index]
        slot.ints.size = slot.more.size = slot.skips.size = slot.spans.size = 0
        memset(&slot.state, 0, sizeof(slot.state))
        memset(&slot.counts, 0, sizeof(slot.counts))
    for index in range(program.tag_count):
        if program.known_tags[index] >= 0:
            append_int(&run.tags, program.known_tags[index])
        else:
            append_int(&run.tags, find_tag(tree, program.strings[program.tags[index]]))
    for index in range(KEPT_DOCUMENTS):
        run.documents[index].start = run.documents[index].end = 0
    reserve_spans(&run.variables, program.variable_count)
    reset_text(&run.text, tree.nodes.count)
    index = 0
    while program.whole_text and not probes and index < tree.nodes.count:
        lay_out_for(run, index)
        index = tree.nodes.last[index] + 1
    run.page_text_end = run.text.utf8.size
    return 0


cdef inline int64_t clock_if_timed(const Run* run) noexcept nogil:
    return nanoseconds() if unlikely(run.program.timed) else 0


cdef int64_t nanoseconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec * 1_000_000_000LL + now.tv_nsec


cdef inline Span node_span(const Run* run, int32_t node) noexcept nogil:
    return span_of(NODE, node, run.nodes.last[node], 0, 0)


cdef inline Span run_span(const Run* run, int32_t first_child, int32_t last_child) noexcept nogil:
    return span_of(RUN, first_child, run.nodes.last[last_child], 0, last_child)


cdef inline Spans* instances_of(const Run* run, int32_t pattern) noexcept nogil:
    """Return the list of a pattern's instances."""
    return &run.slots[run.program.patterns[pattern].slot].spans


cdef inline const int32_t* bounds_under(const Run* run, int32_t edge, Py_ssize_t parent) noexcept nogil:
    """Return two indexes into a pattern's instances: the start and stop of those that an edge gave one parent."""
    return run.slots[run.program.edges[edge].slot].ints.data + 2 * parent


cdef inline Slice text_slice(const Run* run, Span text) noexcept nogil:
    return slice_of(run.text.utf8.data + text.start, run.text.utf8.data + text.end)


cdef inline int need_text(Run* run, int32_t node) except -1 nogil:
    """Lay out a subtree's text when it is first asked for.

    Once the text buffer is as large as the page's source, the whole page is laid out instead.
    """
    if run.text.start.data[node] < 0:
        lay_out_for(run, node if run.text.utf8.size < run.tree.source.end - run.tree.source.start
                    else root_of_node(run.nodes, node))
    return 0


cdef inline int place(Run* run, Span span, Span* placed) except -1 nogil:
    """Set `placed` to the span with its offsets in the text.

    A RUN goes from its first child's start to its last's end.
    """
    placed[0] = span
    if is_nodes(span.kind):
        need_text(run, span.first if span.kind == NODE else run.nodes.parent[span.first])
        placed.start = run.text.start.data[span.first]
        placed.end = run.text.end.data[span.first if span.kind == NODE else span.last_child]
    return 0


cdef inline bint is_raw(const Run* run, Span span) noexcept nogil:
    """Return whether a span is an element, such as a script, whose content is no part of the page's text."""
    return span.kind == NODE and holds_raw_text(run.nodes, span.first)


cdef inline Span trimmed(const Run* run, Span text) noexcept nogil:
    text.start = skip_blank(run.text.utf8.data, text.start, text.end)
    text.end = skip_blank_back(run.text.utf8.data, text.end, text.start)
    return text


cdef int raw_content(Run* run, int32_t node, Span* text) except -1 nogil:
    """Set `text` to the trimmed content of a script or the like, which is copied into the text buffer once."""
    cdef int32_t start = run.text.utf8.size
    if not run.raw_start.size:
        fill_ints(&run.raw_start, run.nodes.count, 0)
        reserve_ints(&run.raw_end, run.nodes.count)
    if not run.raw_start.data[node]:
        append_raw_content(&run.text.utf8, run.tree, node, &run.text.piece_hint)
        spend(run.budget, run.text.utf8.size - start)
        text[0] = trimmed(run, span_of(STRING, node, node, start, run.text.utf8.size))
        run.raw_start.data[node], run.raw_end.data[node] = text.start + 1, text.end
        append_byte(&run.text.utf8, 0)
    text[0] = span_of(STRING, node, node, run.raw_start.data[node] - 1, run.raw_end.data[node])
    return 0


cdef inline int text_of(Run* run, Span span, Span* text) except -1 nogil:
    """Set `text` to the `elementtext` of any span, as a TEXT or a STRING."""
    if is_raw(run, span):
        return raw_content(run, span.first, text)
    place(run, span, text)
    if span.kind == RUN:
        text[0] = trimmed(run, text[0])
    if is_nodes(span.kind):
        text.kind = TEXT
        text.first += span.kind == NODE
    return 0


cdef int append_children(Run* run, Span span, Ints* children) except -1 nogil:
    """Append a span's children. Those of a TEXT are the outermost nodes with text that lie wholly inside it."""
    cdef int32_t node = span.first + (span.kind == NODE)
    cdef const int32_t* start = run.text.start.data
    cdef const int32_t* end = run.text.end.data
    cdef Py_ssize_t hint = 0, before = children.size
    if span.kind == TEXT:
        node += seek(start + node, 1, span.last + 1 - node, span.start, &hint)
        while node <= span.last and start[node] < span.end:
            spend(run.budget, 1)
            if end[node] <= span.end:
                if start[node] < end[node]:
                    append_int(children, node)
                node = run.nodes.last[node]
            node += 1
    elif span.kind != STRING:
        while node <= span.last:
            append_int(children, node)
            node = run.nodes.last[node] + 1
    return spend(run.budget, children.size - before)


cdef Py_ssize_t run_footprint(const Run* run) noexcept nogil:
    """Return about how many bytes the run's buffers hold."""
    cdef Py_ssize_t total = run.text.utf8.capacity + run.scratch.capacity + run.marked.capacity, index
    total += sizeof(Span) * run.items.capacity + 4 * run.fragments.source.capacity
    total += graph_footprint(&run.graph) + graph_footprint(&run.text_graph)
    total += view_footprint(&run.view) + analysis_footprint(&run.analysis) + graph_footprint(&run.facts.graph)
    total += sizeof(Span) * run.spare.capacity + run.json.values.capacity + run.json.spelled.capacity
    for index in range(KEPT_DOCUMENTS + 1):
        total += 4 * run.documents[index].containers.capacity
    for index in range(run.slot_capacity):
        total += 4 * (run.slots[index].ints.capacity + run.slots[index].more.capacity + run.slots[index].skips.capacity)
        total += sizeof(Span) * run.slots[index].spans.capacity
    return total


cdef void free_run(Run* run) noexcept nogil:
    cdef Py_ssize_t index
    free(run.items.data)
    free_fragments(&run.fragments)
    free_graph(&run.graph)
    free_graph(&run.text_graph)
    free_marking(&run.marking)
    free_contexts(&run.contexts)
    free_view(&run.view)
    free_analysis(&run.analysis)
    free_facts(&run.facts)
    for index in range(run.slot_capacity):
        free(run.slots[index].ints.data)
        free(run.slots[index].more.data)
        free(run.slots[index].skips.data)
        free(run.slots[index].spans.data)
    free(run.slots)
    free_text(&run.text)
    free(run.tags.data)
    free(run.variables.data)
    free(run.raw_start.data)
    free(run.raw_end.data)
    free(run.stack.data)
    free(run.spare.data)
    free(run.previous.data)
    for index in range(KEPT_DOCUMENTS + 1):
        free(run.documents[index].containers.data)
    free_json(&run.json)
    free(run.unreadable.data)
    free(run.base.href.data)
    free(run.grid.data)
    free(run.wanted_columns.data)
    free(run.marked.data)
    free(run.mentions.data)
    free(run.unsorted.data)
    free(run.scratch.data)
    free_names(&run.seen_names)
