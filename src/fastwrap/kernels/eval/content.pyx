# Computes the attributes `maintext`, `markdown`, `mainmarkdown`, `tabledata` and `pagedata`.
#
# The work is done in kernels/content/ and kernels/metadata/, on a View: a range of nodes, some of which may be marked
# as left out. The "main" attributes leave out boilerplate, such as menus and footers.

cdef enum:
    SHORTEST_STATED_BODY = 200  # bytes


cdef inline bint is_content_attribute(const AttributeKey* key) noexcept nogil:
    return key.kind in (MAIN_TEXT, MARKDOWN, MAIN_MARKDOWN, TABLE_DATA, PAGE_DATA)


cdef int is_data_table(Run* run, int32_t node) except -1 nogil:
    return run.nodes.tag[node] == T_TABLE and kind_of_table(run.tree, node) == DATA_TABLE


cdef bint may_describe_page(Slice json) noexcept nogil:
    """Return False for JSON-LD that is surely only a list or a trail. Such scripts are often the largest."""
    cdef const uint8_t* end = min(json.end, json.start + 200)
    cdef const uint8_t* key = find_text(json.start, end, slice_of_word('"@type"'))
    cdef Slice kind
    if key == NULL or find_text(json.start, key, slice_of_word("[")) != NULL:
        return json.start != json.end
    kind.start = min(find_byte(key + 7, end, c'"') + 1, end)
    kind.end = find_byte(kind.start, end, c'"')
    return not (is_word(kind, "breadcrumblist") or is_word(kind, "itemlist") or is_word(kind, "faqpage"))


cdef int read_page_json_ld(Run* run) except -1 nogil:
    """Read the page's JSON-LD into `run.facts.graph`, unless that has been done."""
    cdef Graph* graph = &run.facts.graph
    cdef int32_t node = next_with_tag(run.nodes, 0, T_SCRIPT)
    cdef Slice source
    if graph.is_read:
        return 0
    begin_graph(graph)
    while node <= run.nodes.last[0]:
        source = source_of_json_ld(run.tree, node)
        if may_describe_page(source):
            read_json_ld(run, graph, node_span(run, node))
        node = next_with_tag(run.nodes, node + 1, T_SCRIPT)
    return resolve_references(graph)


cdef int64_t kept_size(const Regions* regions) noexcept nogil:
    cdef int64_t size = 0
    cdef Py_ssize_t index
    for index in range(regions.size):
        size += regions.data[index].own_size * regions.data[index].is_kept
    return size


cdef int append_as_markup(Bytes* out, Slice text) except -1 nogil:
    """Append an article's body, which may be HTML or plain text with a line for each paragraph, as HTML."""
    cdef const uint8_t* p
    if find_pair(text.start, text.end, c'<', c'/') != text.end:
        return append_slice(out, text)
    append_text(out, "<p>")
    p = text.start
    while p < text.end:
        if p[0] in b"\n<":
            append_text(out, "&lt;" if p[0] == c'<' else "<p>")
        else:
            append_byte(out, p[0])
        p += 1
    return 0


cdef int32_t find_stated_body(Run* run) except -2 nogil:
    """Return the root of the article's body from JSON-LD, if the page shows less than a third of that; or else -1.

    The body is parsed as a fragment (fragments.pyx), so the first evaluation only asks for it.
    """
    cdef int64_t least_size = max(3 * kept_size(&run.analysis.regions), <int64_t>SHORTEST_STATED_BODY)
    cdef int32_t node = next_with_tag(run.nodes, 0, T_SCRIPT), number
    cdef const Graph* graph = &run.facts.graph
    cdef TextBefore body_size = TextBefore(0, 0)
    cdef Slice text
    while node <= run.nodes.last[0] and not graph.is_read:
        text = source_of_json_ld(run.tree, node)
        if text.end - text.start > least_size and find_first(text.start, text.end, slice_of_word("articlebody")):
            read_page_json_ld(run)
        node = next_with_tag(run.nodes, node + 1, T_SCRIPT)
    if not graph.is_read:
        return -1
    text = stated_by_item(&run.facts, "articleBody", NAME_KEY)
    if text.end - text.start < least_size:
        return -1
    run.scratch.size = 0
    append_as_markup(&run.scratch, text)
    measure_outside_tags(contents(&run.scratch), &body_size)
    if body_size.size < least_size:
        return -1
    spend(run.budget, 4 * run.scratch.size)
    number = intern_name(&run.fragments.texts, contents(&run.scratch))
    return run.fragments.roots.data[number] if number < run.fragments.roots.size else -1


cdef void measure_outside_tags(Slice markup, TextBefore* total) noexcept nogil:
    cdef const uint8_t* tag
    while markup.start < markup.end:
        tag = find_byte(markup.start, markup.end, c'<')
        measure_text(slice_of(markup.start, tag), markup.end, total)
        markup.start = find_byte(tag, markup.end, c'>')


cdef int leave_out_boilerplate(Run* run, bint keeps_figures) except -1 nogil:
    """Reduce the run's view to its main content."""
    cdef View* view = &run.view
    cdef int32_t body
    analyse_view(view, &run.analysis, run.program.page_model)
    body = find_stated_body(run) if is_whole_page(run.nodes, view.first, view.last) else -1
    if body >= 0:
        begin_view(view, run.tree, body, run.nodes.last[body], run.budget)
    else:
        mark_boilerplate(view, &run.analysis, keeps_figures)
    return 0


cdef int compute_page_data(Run* run) except -1 nogil:
    cdef PageFacts* facts = &run.facts
    analyse_view(&run.view, &run.analysis, run.program.page_model)
    read_page_json_ld(run)
    facts.tree, facts.analysis, facts.budget, facts.url = run.tree, &run.analysis, run.budget, run.url
    return write_page_data(facts, &run.base, run.charset, run.language, &run.view.out)


cdef int append_content(Run* run, int32_t kind, Span span) except -1 nogil:
    """Append to the run's text buffer the attribute `kind` of the nodes of `span`, and return where it begins."""
    cdef View* view = &run.view
    cdef Slice value
    begin_view(view, run.tree, span.first, span.last, run.budget)
    if kind not in (MAIN_TEXT, TABLE_DATA) and not run.knows_base:
        find_base(run)
    if kind == PAGE_DATA:
        compute_page_data(run)
    else:
        if kind in (MAIN_TEXT, MAIN_MARKDOWN):
            leave_out_boilerplate(run, kind == MAIN_MARKDOWN)
        mark_view(view)
        lay_out_view(view, view.first if kind == MAIN_TEXT else view.first + 1 if kind == TABLE_DATA else INT32_MAX,
                     &run.scratch)
    if kind == TABLE_DATA:
        write_table_data(view, &run.wanted_columns, &run.scratch)
    elif kind in (MARKDOWN, MAIN_MARKDOWN):
        write_markdown(view, &run.base, run.charset, &run.scratch)
    value = plain_text_of_view(view) if kind == MAIN_TEXT else contents(&view.out)
    append_slice(&run.text.utf8, value)
    return run.text.utf8.size - (value.end - value.start)
