# Collects what the head of a page tells the page model: the words of its title and description, and its types.
#
# The types come from `og:type` and from JSON-LD. The JSON is only searched here, since reading it would cost more than
# the whole model does.

cdef enum:
    MOST_META_TAGS = 200
    ROOM_FOR_ROBOTS = 10  # of those, so that a directive is not lost behind a long list of citations
    MOST_TYPE_WORDS = 24
    SEARCHED_JSON_BYTES = 16 << 10  # of each script


cdef struct MetaTag:
    int32_t node
    Slice name  # its `name`, `property`, `itemprop` or `http-equiv`
    Slice content  # undecoded


cdef struct PageClues:
    Inputs inputs  # only words
    WordSet title_words
    WordSet description_words
    int32_t title  # the `title` element, or -1
    int32_t title_size  # in bytes
    MetaTag meta_tags[<int>MOST_META_TAGS]
    int meta_count


cdef inline bint is_whole_page(const Nodes* nodes, int32_t first, int32_t last) noexcept nogil:
    return last == nodes.last[first] and (first == 0 or nodes.tag[first] == T_BODY and nodes.parent[first] == 0)


cdef bint read_meta_tag(const Tree* tree, int32_t node, MetaTag* tag) noexcept nogil:
    cdef AttributeCursor cursor = attributes_at(tree, tree.nodes.attributes[node])
    cdef Attribute attribute
    memset(tag, 0, sizeof(MetaTag))
    tag.node = node
    while next_attribute(&cursor, &attribute):
        if is_word(attribute.name, "content"):
            tag.content = without_spaces(attribute.value)
        elif is_word(attribute.name, "property") or tag.name.start == tag.name.end and (
                is_word(attribute.name, "name") or is_word(attribute.name, "itemprop")
                or is_word(attribute.name, "http-equiv")):
            tag.name = without_spaces(attribute.value)
    return tag.name.start != tag.name.end and tag.content.start != tag.content.end


cdef Slice source_of_json_ld(const Tree* tree, int32_t script) noexcept nogil:
    """Return the source of a script if it holds JSON-LD, and otherwise an empty slice."""
    cdef Py_ssize_t hint = 0, index
    cdef Slice kind
    if find_written(tree, script, "type", &kind) and has_prefix(kind.start, kind.end, "application/ld"):
        index = first_piece_from(&tree.nodes, script, &hint)
        if index < tree.nodes.piece_count and tree.nodes.pieces[index].owner == script:
            return piece_source(tree, &tree.nodes.pieces[index])
    return slice_of(tree.source.start, tree.source.start)


cdef void add_type_words(Inputs* inputs, Slice name) noexcept nogil:
    """Add the words of a type that the inputs do not have yet."""
    cdef SplitText split
    cdef int index, other
    split_words(name, name.end, False, &split)
    for index in range(min(split.count, 3)):
        other = 0
        while other < inputs.word_count and inputs.words[other] != split.words[index]:
            other += 1
        if other == inputs.word_count < MOST_TYPE_WORDS:
            add_word(inputs, TYPE_WORD, split.words[index])


cdef void add_types_in_json(Inputs* inputs, Slice json) noexcept nogil:
    cdef const uint8_t* end = min(json.end, json.start + SEARCHED_JSON_BYTES)
    cdef const uint8_t* p = find_byte(json.start, end, c'@')
    while p < end and inputs.word_count < MOST_TYPE_WORDS:
        if has_prefix(p, end, '@type"'):
            p = min(find_byte(p + 6, end, c'"') + 1, end)
            add_type_words(inputs, without_vocabulary(slice_of(p, find_byte(p, end, c'"'))))
        p = find_byte(min(p + 1, end), end, c'@')


cdef int32_t find_title_element(const Nodes* nodes) noexcept nogil:
    """Return the first `title` that has text, or -1. The `title` of an SVG picture has none."""
    cdef int32_t node = next_with_tag(nodes, 0, T_TITLE)
    while node <= nodes.last[0] and nodes.last[node] == node:
        node = next_with_tag(nodes, node + 1, T_TITLE)
    return node if node <= nodes.last[0] else -1


cdef void read_meta_tags(const Tree* tree, PageClues* clues) noexcept nogil:
    cdef int32_t node = next_with_tag(&tree.nodes, 0, T_META)
    cdef MetaTag* tag
    while node <= tree.nodes.last[0] and clues.meta_count < MOST_META_TAGS:
        tag = &clues.meta_tags[clues.meta_count]
        if read_meta_tag(tree, node, tag) and (
                clues.meta_count < MOST_META_TAGS - ROOM_FOR_ROBOTS or is_word(tag.name, "robots")):
            clues.meta_count += 1
            if is_word(tag.name, "og:title"):
                add_to_word_set(&clues.title_words, tag.content)
            elif is_word(tag.name, "description") or is_word(tag.name, "og:description"):
                add_to_word_set(&clues.description_words, tag.content)
            elif is_word(tag.name, "og:type"):
                add_words_of_name(&clues.inputs, NAME_WORD, tag.content, 1)
            elif is_word(tag.name, "article:published_time"):
                add_flag(&clues.inputs, "dated")
        node = next_with_tag(&tree.nodes, node + 1, T_META)


cdef int read_page_clues(const View* view, PageClues* clues) except -1 nogil:
    """Fill in `clues`. A view of only a part of the page gets none, so that its cost depends on that part alone."""
    cdef const Tree* tree = view.tree
    cdef Py_ssize_t hint = 0
    cdef int32_t node
    cdef Slice title
    clear_inputs(&clues.inputs, 0)
    memset(&clues.title_words, 0, sizeof(WordSet))
    memset(&clues.description_words, 0, sizeof(WordSet))
    clues.title, clues.title_size, clues.meta_count = -1, 0, 0
    if not is_whole_page(&tree.nodes, view.first, view.last):
        add_flag(&clues.inputs, "part")
        return 0
    clues.title = find_title_element(&tree.nodes)
    if clues.title >= 0:
        title = source_of_leaf(tree, clues.title + 1, &hint)
        clues.title_size = title.end - title.start
        add_to_word_set(&clues.title_words, title)
    read_meta_tags(tree, clues)
    node = next_with_tag(&tree.nodes, 0, T_SCRIPT)
    while node <= tree.nodes.last[0]:
        add_types_in_json(&clues.inputs, source_of_json_ld(tree, node))
        node = next_with_tag(&tree.nodes, node + 1, T_SCRIPT)
    return spend(view.budget, tree.nodes.last[0])
