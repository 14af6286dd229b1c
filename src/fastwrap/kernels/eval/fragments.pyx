# Evaluates `subhtml`, which parses a text, such as a JSON string, as HTML.
#
# Such a text is a fragment (Fragments, in run.pyx). A rule that meets a new fragment only notes it. The fragment is
# then parsed and put after the page's nodes, and the whole program runs again. So no array that is indexed by node has
# to grow during a run.

cdef int propose_fragment(Run* run, Search* search) except -1 nogil:
    """Propose the root of the parsed source text as a target, or note the text if it is not yet parsed."""
    cdef Fragments* fragments = &run.fragments
    cdef Span text
    cdef int32_t number
    text_of(run, search.source, &text)
    if text.start == text.end:
        return 0
    spend(run.budget, text.end - text.start)
    number = intern_name(&fragments.texts, text_slice(run, text))
    return propose(run, search, node_span(run, fragments.roots.data[number])) if number < fragments.roots.size else 0


cdef int graft(Fragments* fragments, const Tree* tree) except -1 nogil:
    """Append a copy of a tree to the forest of the page and its fragments, and return the copy's root."""
    cdef Tree* forest = &fragments.forest
    cdef int32_t root = forest.nodes.count, shift = fragments.source.size, node, tag, attributes
    cdef Py_ssize_t first_piece = forest.nodes.piece_count, index
    cdef const Piece* piece
    for node in range(tree.nodes.count):
        tag, attributes = tree.nodes.tag[node], tree.nodes.attributes[node]
        tag = tag if tag < KNOWN_TAGS else intern_tag(forest, tag_name(tree, tag))
        # A positive offset is into the source, and a negative one into `merged`.
        attributes += shift if attributes > 0 else -forest.merged.size if attributes < 0 else 0
        add_node(&forest.nodes, tag, root + tree.nodes.parent[node] if node else 0 if root else -1, attributes)
        forest.nodes.last[root + node] = root + tree.nodes.last[node]
    for index in range(tree.nodes.piece_count):
        piece = &tree.nodes.pieces[index]
        add_piece(&forest.nodes, root + piece.owner, shift + piece.start, shift + piece.end, piece.kind)
        forest.nodes.pieces[first_piece + index].position = root + piece.position
    append_slice(&forest.merged, contents(&tree.merged))
    append_slice(&fragments.source, tree.source)
    forest.source = contents(&fragments.source)
    return root


cdef int graft_repaired(Fragments* fragments, Scanner* scanner, Budget* budget) except -1 with gil:
    """Like `graft`, for a fragment that the scanner has declined and the fallback parser must build."""
    _source = repair(scanner, &fragments.one, budget)
    return graft(fragments, &fragments.one)


cdef bint opens_inside_table(Slice markup) noexcept nogil:
    """Return whether markup starts with a tag such as `tr`, which the parser keeps only inside a table."""
    cdef int32_t tag
    cdef const uint8_t* p = skip_spaces(markup.start, markup.end)
    if has_prefix(p, markup.end, "<"):
        for tag in range(1, KNOWN_TAGS):
            if traits_of(tag) & TABLE_PART and names_tag(p + 1, markup.end, name_at(&known_names, tag)):
                return True
    return False


cdef int parse_new_fragments(Run* run, Scanner* scanner) except -1 nogil:
    """Parse the fragments that the last evaluation noted, and return whether there were any."""
    cdef Fragments* fragments = &run.fragments
    cdef Slice markup
    if fragments.roots.size == fragments.texts.ends.size:
        return False
    if not fragments.roots.size:
        reset_tree(&fragments.forest, run.tree.source)
        fragments.forest.first_fragment = run.tree.nodes.count
        fragments.source.size, fragments.forest.quirks = 0, run.tree.quirks
        fragments.forest.syntax, fragments.forest.repaired = run.tree.syntax, run.tree.repaired
        graft(fragments, run.tree)
    while fragments.roots.size < fragments.texts.ends.size:
        markup, run.scratch.size = name_at(&fragments.texts, fragments.roots.size), 0
        append_text(&run.scratch, "<!doctype html><table>" if opens_inside_table(markup) else "<!doctype html>")
        append_slice(&run.scratch, markup)
        scan(scanner, &fragments.one, contents(&run.scratch), HTML_SYNTAX, run.budget, False)
        spend(run.budget, 100 + run.scratch.size + 20 * fragments.one.nodes.count)
        append_int(&fragments.roots, graft_repaired(fragments, scanner, run.budget) if scanner.declined
                   else graft(fragments, &fragments.one))
    spend(run.budget, fragments.forest.nodes.count)
    return True


cdef void free_fragments(Fragments* fragments) noexcept nogil:
    free_names(&fragments.texts)
    free(fragments.roots.data)
    free(fragments.source.data)
    free_tree(&fragments.forest)
    free_tree(&fragments.one)
