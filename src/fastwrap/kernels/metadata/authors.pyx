# Finds the mentions (mentions.pyx) of a page's authors. The value of a mention is a list of names, one on each line.
#
# A source is first divided into possible names (bylines.pyx). Since a list may end in a place or a job, as in "Tova
# Quill, Northport", each start of a list is a mention, and so is each name by itself.

cdef enum:
    MOST_AUTHORS = 32

cdef float LEAST_AUTHOR_CHANCE = 0.2


cdef inline bint is_author_name(Slice name) noexcept nogil:
    """Return whether a name with the hint "author" is that of the names, and not of an account or an institution."""
    return not (has_text(name, "twitter") or has_text(name, "author_") and not has_text(name, "name"))


cdef bint is_like_a_person(const PageFacts* facts, Value name) noexcept nogil:
    """Return whether a text is a few capitalised words, and one of the first two is a given name but not the last."""
    cdef Slice text = text_of_value(facts, name)
    cdef SplitText words
    split_stored_prose(text, &words)
    if not 2 <= words.count <= 5 or words.capitalised < 2:
        return False
    return is_given_name(facts.analysis.model, words.words[0]) or (
        words.count > 2 and is_given_name(facts.analysis.model, words.words[1]))


cdef int add_authors(PageFacts* facts, const int32_t* members, int count, const char* how) except -1 nogil:
    """Add a mention of the names that have these indexes. `how` says how they were put together."""
    cdef const BylineName* first = byline_name_at(facts, members[0])
    cdef Value names = Value(facts.values.size, 0), name
    cdef Mention* mention
    cdef SplitText words
    cdef int index, other, spaced = 0, people = 0
    for index in range(count):
        name, other = byline_name_at(facts, members[index]).value, 0
        while not is_same_key(facts, name, byline_name_at(facts, members[other]).value):
            other += 1
        if other == index:
            reserve_bytes(&facts.values, size_of_value(name) + 1)
            write_slice(&facts.values, text_of_value(facts, name))
            write_byte(&facts.values, c'\n')
        spaced += memchr(facts.values.data + name.start, c' ', size_of_value(name)) != NULL
        people += is_like_a_person(facts, name)
    names.end = facts.values.size - 1
    if not add_mention(facts, names, &mention):
        return 0
    describe_value(facts, mention, &words)
    mention.inputs.measures[<int>VALUE_LOG_SIZE] = rough_log(size_of_value(mention.key) / <float>count) - 2.5
    mention.inputs.measures[<int>VALUE_WORDS] = rough_log(words.count / <float>min(count, 4)) - 1
    mention.inputs.measures[<int>VALUE_PARTS] = rough_log(count - 1)
    add_flag(&mention.inputs, how)
    add_flag(&mention.inputs, "spaced" if spaced == count else "mixed" if spaced else "unspaced")
    mention.inputs.measures[<int>PEOPLE_SHARE] = 2 * people / <float>count
    mention.inputs.measures[<int>LAST_IS_PERSON] = count > 1 and is_like_a_person(facts, name)
    other = members[count - 1] + 1
    if other < byline_name_count(facts) and byline_name_at(facts, other).is_joined:
        name = byline_name_at(facts, other).value
        add_flag(&mention.inputs, "person next" if is_like_a_person(facts, name) else "other next")
    if first.fills_element:
        add_flag(&mention.inputs, "fills")
    for index in range(min(words.count, 4)):
        add_word(&mention.inputs, TEXT_WORD, words.words[words.count - 1 - index])
    add_word(&mention.inputs, FIRST_SIGN_WORD, kind_of_sign(facts.values.data[names.start]))
    add_word(&mention.inputs, LAST_SIGN_WORD, kind_of_sign(facts.values.data[names.end - 1]))
    add_word(&mention.inputs, PRECEDING_WORD, first.words_before[0])
    if first.words_before[1]:
        add_word(&mention.inputs, PRECEDING_WORD, first.words_before[1])
    add_word(&mention.inputs, FOLLOWING_WORD, byline_name_at(facts, members[count - 1]).word_after)
    if first.element >= 0:
        describe_inline_element(facts, first.element, &mention.inputs)
    return 0


cdef void describe_inline_element(const PageFacts* facts, int32_t element, Inputs* inputs) noexcept nogil:
    """Add the words of the element that holds a name or a date, and of its parent."""
    cdef uint64_t hints = 0
    cdef int _level
    for _level in range(2 if element else 1):
        hints |= add_markup_words(facts.analysis.model, facts.tree, element, INNER_CLASS_WORD, inputs)
        add_tag_word(facts.tree, element, inputs)
        element = facts.tree.nodes.parent[element]
    add_hint_words(facts.analysis.model, inputs, INNER_HINT_WORD, hints)


cdef int add_lists_of_names(PageFacts* facts, Py_ssize_t first, bint only_whole) except -1 nogil:
    """Add the mentions that the names from index `first` on make up."""
    cdef int32_t members[<int>MOST_AUTHORS]
    cdef Py_ssize_t index, stop = byline_name_count(facts)
    cdef int count = 0
    cdef bint goes_on
    for index in range(first, stop):
        count = count if byline_name_at(facts, index).is_joined and count < MOST_AUTHORS else 0
        members[count], count = index, count + 1
        goes_on = index + 1 < stop and byline_name_at(facts, index + 1).is_joined
        if not goes_on:
            add_authors(facts, members, count, "whole")
        elif count <= 4 and not only_whole:
            add_authors(facts, members, count, "start")
        if count == 2 and not goes_on and not only_whole:
            add_authors(facts, members + 1, 1, "end")
    return 0


cdef int add_unsplit_name(PageFacts* facts, Value name, bint is_joined) except -1 nogil:
    cdef BylineName whole
    memset(&whole, 0, sizeof(BylineName))
    whole.value, whole.element, whole.block, whole.is_joined, whole.fills_element = name, -1, -1, is_joined, True
    return append_bytes(&facts.names, &whole, sizeof(BylineName))


cdef int add_stated_authors(PageFacts* facts, const Value* texts, int count) except -1 nogil:
    """Add the mentions in the texts of one source: divided into names, and as they stand if that differs."""
    cdef Py_ssize_t first = byline_name_count(facts)
    cdef int32_t members[<int>MOST_AUTHORS]
    cdef BylineSplitter splitter
    cdef bint differs
    cdef int index
    for index in range(count):
        splitter = BylineSplitter(-1, -1, 0, byline_name_count(facts) > first, False, [0, 0])
        split_byline(facts, &splitter, texts[index])
    differs = byline_name_count(facts) - first != count
    for index in range(0 if differs else count):
        differs |= not byline_name_at(facts, first + index).fills_element
    add_lists_of_names(facts, first, not differs)
    facts.names.size = first * sizeof(BylineName)
    if differs and not is_in_chinese(facts):  # the network would take two short Chinese names for one
        for index in range(count):
            members[index] = first + index
            add_unsplit_name(facts, texts[index], True)
        add_authors(facts, members, count, "unsplit")
        facts.names.size = first * sizeof(BylineName)
    return 0


cdef int store_author(PageFacts* facts, Slice source, Value* texts, int count) except -1 nogil:
    """Store a stated author in `texts[count]` unless it is empty or a URL, and return the new count."""
    if count == MOST_AUTHORS or looks_like_address(source) or has_prefix(source.start, source.end, "www.") or (
            has_prefix(source.start, source.end, "@")):
        return count
    store_source(facts, source, &texts[count])
    return count + (0 < size_of_value(texts[count]) < LONGEST_TITLE)


cdef int add_authors_in_meta_tags(PageFacts* facts) except -1 nogil:
    """All the elements with one name are one source."""
    cdef const PageClues* clues = &facts.analysis.clues
    cdef Value texts[<int>MOST_AUTHORS]
    cdef uint64_t author_hint = hints_in_name(facts.analysis.model, slice_of_word("author"))
    cdef int index, other, count
    for index in range(clues.meta_count):
        if not facts.meta_hints[index] & author_hint or not is_author_name(clues.meta_tags[index].name):
            continue
        count = 0
        for other in range(clues.meta_count):
            if slices_equal(clues.meta_tags[other].name, clues.meta_tags[index].name):
                if other < index:
                    break
                count = store_author(facts, clues.meta_tags[other].content, texts, count)
        if count:
            begin_meta_source(facts, &clues.meta_tags[index])
            add_stated_authors(facts, texts, count)
    return 0


cdef int add_authors_of_item(PageFacts* facts, int32_t item, int32_t member) except -1 nogil:
    cdef const Graph* graph = &facts.graph
    cdef Value texts[<int>MOST_AUTHORS]
    cdef bint is_list = datum_at(graph, member).kind == LIST_DATUM
    cdef int32_t entry = datum_at(graph, member).start if is_list else member
    cdef int count = 0
    begin_item_source(facts, item, member)
    if entry >= 0 and datum_at(graph, entry).kind == OWN_ITEM:
        add_words_of_name(&facts.source, INNER_CLASS_WORD, type_of_item(graph, datum_at(graph, entry).start), 1)
    while entry >= 0:
        count = store_author(facts, text_of_datum(graph, entry, NAME_KEY), texts, count)
        entry = datum_at(graph, entry).next if is_list else -1
    return add_stated_authors(facts, texts, count) if count else 0


cdef int add_authors_of_block(PageFacts* facts, Py_ssize_t block) except -1 nogil:
    """Divide a block into names twice: at each text node, and as one text, since markup may also divide a name."""
    cdef const Tree* tree = facts.tree
    cdef int32_t root = lay_out_block(facts, block), node, leaves = 0
    cdef Py_ssize_t first = byline_name_count(facts), stop
    cdef BylineSplitter splitter = BylineSplitter(root, block, 0, False, False, [0, 0])
    cdef Value text
    begin_block_source(facts, BLOCK_SOURCE, block, BYLINE_ROLE)
    for node in range(root, tree.nodes.last[root] + 1):
        if tree.nodes.tag[node] == T_LEAF and facts.text.start.data[node] < facts.text.end.data[node]:
            splitter.element, leaves = tree.nodes.parent[node], leaves + 1
            splitter.look = mixed_hash(region_of_block(facts.analysis, block).path, look_of(tree, splitter.element))
            store_value(facts, text_of_node(facts, node), &text)
            split_byline(facts, &splitter, text)
    add_lists_of_names(facts, first, False)
    if leaves > 1:
        stop, splitter = byline_name_count(facts), BylineSplitter(-1, -1, 0, False, False, [0, 0])
        store_value(facts, text_of_node(facts, root), &text)
        split_byline(facts, &splitter, text)
        if byline_name_count(facts) - stop < stop - first:  # this way gives fewer names, so it has put some together
            add_flag(&facts.source, "merged")
            add_lists_of_names(facts, stop, True)
        facts.names.size = stop * sizeof(BylineName)
    return 0


cdef int add_authors_with_one_look(PageFacts* facts) except -1 nogil:
    """Add the names that fill elements of the same look as one list, in the order of the page."""
    cdef int32_t members[<int>MOST_AUTHORS]
    cdef Py_ssize_t index, other_index
    cdef const BylineName* name
    cdef const BylineName* other
    cdef int count, place, unjoined
    for index in range(byline_name_count(facts)):
        name, count, unjoined = byline_name_at(facts, index), 0, 0
        if name.fills_element:
            for other_index in range(byline_name_count(facts)):
                other = byline_name_at(facts, other_index)
                if other.look != name.look or not other.fills_element or count == MOST_AUTHORS:
                    continue
                if other_index < index:
                    break
                place, count, unjoined = count, count + 1, unjoined + (not other.is_joined)
                while place and byline_name_at(facts, members[place - 1]).element > other.element:
                    members[place], place = members[place - 1], place - 1
                members[place] = other_index
        if unjoined > 1:
            begin_block_source(facts, BLOCK_SOURCE, name.block, BYLINE_ROLE)
            add_authors(facts, members, count, "alike")
    return 0


cdef int find_authors(PageFacts* facts, Value* authors) except -1 nogil:
    cdef int32_t blocks[<int>MOST_MENTIONING_BLOCKS]
    cdef int32_t index, member
    facts.names.size = 0
    add_authors_in_meta_tags(facts)
    for index in range(read_item_count(facts)):
        member = member_named(&facts.graph, index, "author")
        member = member if member >= 0 else member_named(&facts.graph, index, "creator")
        if member >= 0 and mention_count(facts) < MOST_SCORED_MENTIONS // 4:
            add_authors_of_item(facts, index, member)
    for index in range(find_best_blocks(facts.analysis, BYLINE_ROLE, blocks)):
        add_authors_of_block(facts, blocks[index])
    add_authors_with_one_look(facts)
    compare_texts(facts)
    return choose_value(facts, AUTHOR_NETWORK, LEAST_AUTHOR_CHANCE, authors)
