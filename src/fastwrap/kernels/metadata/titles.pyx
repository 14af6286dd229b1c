# Finds the mentions (mentions.pyx) of a page's headline.
#
# A title for machines often has the site's name or a section added, as in "Tides | Harbour Notes". So each start and
# each end of such a title, up to a separator, is a mention too.

cdef enum:
    MOST_TITLE_PARTS = 5
    LONGEST_TITLE = 500  # bytes


cdef int split_title(const PageFacts* facts, Value title, Value* parts) noexcept nogil:
    """Divide a title at its separators, such as " | " and " - ", and return the number of parts."""
    cdef const uint8_t* origin = facts.values.data
    cdef const uint8_t* end = origin + title.end
    cdef const uint8_t* p = origin + title.start
    cdef const uint8_t* sign
    cdef uint32_t code
    cdef int count = 1
    parts[0] = title
    while p < end and count < MOST_TITLE_PARTS:
        sign, code = p, read_code_point(&p)
        if code < 128 and code not in b"|-:/<>~" or code >= 128 and code not in (
                0xAB, 0xB7, 0xBB, 0x2013, 0x2014, 0x2022, 0x2039, 0x203A, 0x22C6, 0xFF5C):  # guillemets, dots, dashes
            continue
        p += code == c':' and code_at(p, end) == c':'
        if sign - origin > parts[count - 1].start and p < end and (
                code in (c'|', 0xFF5C) or p[0] == c' ' and (sign[-1] == c' ' or code == c':')):
            parts[count - 1].end = sign - origin - (sign[-1] == c' ')
            parts[count] = Value(p - origin + (p[0] == c' '), title.end)
            count += 1
    return count


cdef int add_title(PageFacts* facts, Value whole, Value title, int part_count) except -1 nogil:
    """Add a mention of `title`, which is all or a part of `whole`."""
    cdef Mention* mention
    cdef SplitText words
    cdef Value rest
    if size_of_value(title) > LONGEST_TITLE or not add_mention(facts, title, &mention):
        return 0
    describe_value(facts, mention, &words)
    mention.inputs.measures[<int>VALUE_PARTS] = rough_log(part_count - 1)
    mention.inputs.measures[<int>SHARE_OF_BLOCK] = size_of_value(title) / <float>size_of_value(whole)
    if title.start > whole.start:
        add_word(&mention.inputs, FIRST_SIGN_WORD, kind_of_sign(facts.values.data[max(title.start - 2, whole.start)]))
        store_key(facts, Value(whole.start, title.start), &rest)
        add_flag(&mention.inputs, "site cut" if likeness_to_site(facts, rest) else "head cut")
    if title.end < whole.end:
        add_word(&mention.inputs, LAST_SIGN_WORD, facts.values.data[title.end + (facts.values.data[title.end] == c' ')])
        store_key(facts, Value(title.end, whole.end), &rest)
        add_flag(&mention.inputs, "site cut" if likeness_to_site(facts, rest) else "tail cut")
    return 0


cdef int add_title_and_parts(PageFacts* facts, Value title) except -1 nogil:
    cdef Value parts[<int>MOST_TITLE_PARTS]
    cdef int count = split_title(facts, title, parts), index
    add_title(facts, title, title, count)
    for index in range(1, count):
        add_title(facts, title, Value(title.start, parts[index - 1].end), index)
        add_title(facts, title, Value(parts[index].start, title.end), count - index)
        if index < count - 1:
            add_title(facts, title, parts[index], 1)
    return 0


cdef int add_titles_of_block(PageFacts* facts, Py_ssize_t block) except -1 nogil:
    """Add a block's text, and also its longest text node, since a heading may hold a kicker or a label too."""
    cdef int32_t root = lay_out_block(facts, block), node, longest = -1, size, longest_size = 0
    cdef Value whole, part
    cdef const uint8_t* start
    for node in range(root, facts.tree.nodes.last[root] + 1):
        size = facts.text.end.data[node] - facts.text.start.data[node]
        if facts.tree.nodes.tag[node] == T_LEAF and size > longest_size:
            longest, longest_size = node, size
    begin_block_source(facts, BLOCK_SOURCE, block, HEADLINE_ROLE)
    store_value(facts, text_of_node(facts, root), &whole)
    if size_of_value(whole) > 2 and is_word(text_of_value(facts, Value(whole.end - 2, whole.end)), "\xc2\xb6"):
        whole.end -= 2 + (facts.values.data[whole.end - 3] == c' ')  # the ¶ that links to a heading
    add_title(facts, whole, whole, 1)
    if longest < 0:
        return 0
    store_value(facts, text_of_node(facts, longest), &part)
    if 0 < size_of_value(part) < size_of_value(whole):
        start = find_text(facts.values.data + whole.start, facts.values.data + whole.end, text_of_value(facts, part))
        if start != NULL:
            add_flag(&facts.source, "one node")
            part = Value(start - facts.values.data, start - facts.values.data + size_of_value(part))
            add_title(facts, whole, part, 1)
    return 0


cdef int find_title(PageFacts* facts, Value* title) except -1 nogil:
    cdef const PageClues* clues = &facts.analysis.clues
    cdef const Graph* graph = &facts.graph
    cdef int32_t blocks[<int>MOST_MENTIONING_BLOCKS]
    cdef int32_t index, member
    for index in range(find_best_blocks(facts.analysis, HEADLINE_ROLE, blocks)):
        add_titles_of_block(facts, blocks[index])
    if clues.title >= 0:
        facts.text.utf8.size = 0
        lay_out(facts.tree, &facts.text, clues.title)
        store_value(facts, text_of_node(facts, clues.title), title)
        begin_source(facts, TITLE_ELEMENT_SOURCE)
        add_title_and_parts(facts, title[0])
    for index in range(clues.meta_count):
        if is_title_name(clues.meta_tags[index].name):
            store_source(facts, clues.meta_tags[index].content, title)
            begin_meta_source(facts, &clues.meta_tags[index])
            add_title_and_parts(facts, title[0])
    for index in range(read_item_count(facts)):
        member = member_named(graph, index, "headline")
        if member < 0 and item_at(graph, index).holder < 0 and has_text(type_of_item(graph, index), "product"):
            member = item_at(graph, index).named[<int>NAME_KEY]
        if member >= 0 and mention_count(facts) < MOST_SCORED_MENTIONS // 2:
            store_source(facts, text_of_datum(graph, member, NAME_KEY), title)
            begin_item_source(facts, index, member)
            add_title_and_parts(facts, title[0])
    compare_texts(facts)
    return choose_value(facts, TITLE_NETWORK, 0, title)


cdef int read_first_heading(PageFacts* facts, Value* title) except -1 nogil:
    cdef int32_t heading = next_with_tag(&facts.tree.nodes, 0, T_H1)
    title[0] = Value(0, 0)
    if heading < facts.tree.nodes.count:
        facts.text.utf8.size = 0
        lay_out(facts.tree, &facts.text, heading)
        store_value(facts, text_of_node(facts, heading), title)
    return 0


cdef inline bint is_title_name(Slice name) noexcept nogil:
    return is_word(name, "headline") or name.end - name.start >= 5 and has_prefix(name.end - 5, name.end, "title") and (
        not has_text(name, "app") and not has_text(name, "journal"))
