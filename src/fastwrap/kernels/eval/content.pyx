# Computes the attributes `maintext`, `markdown`, `mainmarkdown` and `tabledata`.
#
# The work is done in kernels/content/, on a View: a range of nodes, some of which may be marked as left out. The "main"
# attributes leave out boilerplate, such as menus and footers.

cdef inline bint is_content_attribute(const AttributeKey* key) noexcept nogil:
    return key.kind in (MAIN_TEXT, MARKDOWN, MAIN_MARKDOWN, TABLE_DATA)


cdef int is_data_table(Run* run, int32_t node) except -1 nogil:
    return run.nodes.tag[node] == T_TABLE and kind_of_table(run.tree, node) == DATA_TABLE


cdef int append_content(Run* run, int32_t kind, Span span) except -1 nogil:
    """Append to the run's text buffer the value of the attribute `kind` for the nodes of `span`."""
    cdef View* view = &run.view
    begin_view(view, run.tree, span.first, span.last, run.budget)
    if kind in (MAIN_TEXT, MAIN_MARKDOWN):
        leave_out_boilerplate(view, &run.regions, run.program.judgement)
    lay_out_view(view)
    if kind == MAIN_TEXT:
        return append_slice(&run.text.utf8, without_spaces(contents(&view.text.utf8)))
    if kind == TABLE_DATA:
        write_table_data(view, &run.wanted_columns, &run.scratch)
    else:
        if not run.knows_base:
            find_base(run)
        write_markdown(view, &run.base, run.charset, &run.scratch)
    return append_slice(&run.text.utf8, contents(&view.out))
