# Reads what a page states about itself for machines: in `meta` elements, in links and in JSON-LD.
#
# The site's name, the description, the language, the licence and the robots directives are simply taken from there.
# Items and their data are declared in items/graph.pyx.

cdef enum:
    MOST_READ_ITEMS = 300


cdef inline Py_ssize_t read_item_count(const PageFacts* facts) noexcept nogil:
    return min(item_count(&facts.graph), <int32_t>MOST_READ_ITEMS)


cdef int32_t member_named(const Graph* graph, int32_t item, const char* name) noexcept nogil:
    """Return the number of the datum that an item has under a key, or -1."""
    cdef int32_t key = find_name(&graph.keys, slice_of_word(name)), member = item_at(graph, item).first
    while key >= 0 and member >= 0 and datum_at(graph, member).key != key:
        member = datum_at(graph, member).next
    return member if key >= 0 else -1


cdef Slice text_of_datum(const Graph* graph, int32_t number, int naming_key) noexcept nogil:
    """Return a datum's text, or that of its first entry. An item stands for its name or its URL, by `naming_key`."""
    cdef const Item* item
    cdef const Datum* text
    if number >= 0 and datum_at(graph, number).kind == LIST_DATUM:
        number = datum_at(graph, number).start
    if number >= 0 and datum_at(graph, number).kind == OWN_ITEM:
        item = item_at(graph, datum_at(graph, number).start)
        number = (item if item.meant < 0 else item_at(graph, item.meant)).named[naming_key]
    text = first_text(graph, number)
    return datum_text(graph, text) if text != NULL else slice_of(graph.text.data, graph.text.data)


cdef inline Slice type_of_item(const Graph* graph, int32_t item) noexcept nogil:
    return text_of_datum(graph, item_at(graph, item).named[<int>TYPE_KEY], NAME_KEY)


cdef bint describes_page(const Graph* graph, int32_t item) noexcept nogil:
    """Return whether an item is an article or a page, and is not a part of another item."""
    cdef Slice kind = type_of_item(graph, item)
    return item_at(graph, item).holder < 0 and (
        has_text(kind, "article") or has_text(kind, "posting") or has_text(kind, "page"))


cdef Slice stated_by_item(const PageFacts* facts, const char* key, int naming_key) noexcept nogil:
    """Return the first text that an item which describes the page has under a key, or an empty slice."""
    cdef Slice text = slice_of(NULL, NULL)
    cdef int32_t item
    for item in range(read_item_count(facts)):
        if text.start == text.end and describes_page(&facts.graph, item):
            text = text_of_datum(&facts.graph, member_named(&facts.graph, item, key), naming_key)
    return text


cdef void begin_item_source(PageFacts* facts, int32_t item, int32_t member) noexcept nogil:
    cdef const Graph* graph = &facts.graph
    cdef int32_t headline = member_named(graph, item, "headline"), holder = item_at(graph, item).holder
    cdef Slice name = text_of_datum(graph, headline if headline >= 0 else item_at(graph, item).named[<int>NAME_KEY], 0)
    cdef SplitText words
    begin_source(facts, JSON_LD_SOURCE)
    add_words_of_name(&facts.source, NAME_WORD, name_at(&graph.keys, datum_at(graph, member).key), 3)
    add_words_of_name(&facts.source, CLASS_WORD, type_of_item(graph, item), 3)
    if holder >= 0:
        add_flag(&facts.source, "nested")
    split_stored_prose(name, &words)
    facts.source.measures[<int>ITEM_NAME_IN_TITLE] = 2 * share_in(&facts.analysis.clues.title_words, &words)


cdef void note_meta_hints(PageFacts* facts) noexcept nogil:
    cdef const PageClues* clues = &facts.analysis.clues
    cdef int index
    for index in range(clues.meta_count):
        facts.meta_hints[index] = hints_in_name(facts.analysis.model, clues.meta_tags[index].name)


cdef Slice meta_content(const PageFacts* facts, const char* name) noexcept nogil:
    """Return the undecoded content of the first `meta` element with this name, or an empty slice."""
    cdef int index
    for index in range(facts.analysis.clues.meta_count):
        if is_word(facts.analysis.clues.meta_tags[index].name, name):
            return facts.analysis.clues.meta_tags[index].content
    return slice_of(NULL, NULL)


cdef inline Slice first_of(Slice preferred, Slice other) noexcept nogil:
    return preferred if preferred.start != preferred.end else other


cdef inline bint looks_like_address(Slice text) noexcept nogil:
    return has_prefix(text.start, text.end, "http:") or has_prefix(text.start, text.end, "https:") or (
        has_prefix(text.start, text.end, "/"))


cdef Slice name_in_host(Slice host) noexcept nogil:
    """Return the longest label of a host but the last, such as "example" for www.example.co.uk."""
    cdef Slice longest = slice_of(host.start, host.start)
    cdef const uint8_t* dot = find_byte(host.start, host.end, c'.')
    while dot < host.end:
        if dot - host.start >= longest.end - longest.start and not is_word(slice_of(host.start, dot), "www"):
            longest = slice_of(host.start, dot)
        host.start, dot = dot + 1, find_byte(dot + 1, host.end, c'.')
    return longest


cdef int read_site_name(PageFacts* facts) except -1 nogil:
    cdef const Graph* graph = &facts.graph
    cdef Slice name = meta_content(facts, "og:site_name")
    cdef int32_t item
    cdef Value host
    for item in range(read_item_count(facts)):
        if name.start == name.end and is_word(type_of_item(graph, item), "website"):
            name = text_of_datum(graph, item_at(graph, item).named[<int>NAME_KEY], NAME_KEY)
    if name.start == name.end:
        name = first_of(stated_by_item(facts, "publisher", NAME_KEY), meta_content(facts, "application-name"))
    store_source(facts, slice_of(NULL, NULL) if looks_like_address(name) else name, &facts.site_name)
    store_key(facts, facts.site_name, &facts.site_key)
    store_source(facts, name_in_host(host_of(facts.url)), &host)
    return store_key(facts, host, &facts.host_key)


cdef int read_description(PageFacts* facts, Value* description) except -1 nogil:
    cdef Slice text = first_of(meta_content(facts, "description"), meta_content(facts, "og:description"))
    if text.start == text.end:
        text = first_of(meta_content(facts, "twitter:description"), stated_by_item(facts, "description", NAME_KEY))
    return store_source(facts, text, description)


cdef int store_language_tag(PageFacts* facts, Slice written, Value* tag) except -1 nogil:
    """Store a language as BCP 47 spells it, such as zh-Hant-TW for ZH_hant_tw, and return whether it is one."""
    cdef Bytes* out = &facts.values
    cdef const uint8_t* p
    cdef Py_ssize_t size, index
    cdef bint is_capital
    cdef uint8_t letter
    written = without_spaces(written)
    reserve_bytes(out, 64)
    tag.start = tag.end = out.size
    while written.start < written.end and out.size - tag.start < 32:
        p = written.start
        while p < written.end and (is_letter(p[0]) or is_digit(p[0])):
            p += 1
        size = p - written.start
        if not 2 <= size <= (8 if out.size > tag.start else 3) or out.size == tag.start and is_digit(written.start[0]):
            break
        if out.size > tag.start:
            write_byte(out, c'-')
        for index in range(size):
            is_capital = tag.end > tag.start and (size == 2 or size == 4 and index == 0)  # a region, or a script
            letter = lowered(written.start[index])
            write_byte(out, letter & ~32 if is_capital and is_letter(letter) else letter)
        tag.end = out.size
        if p == written.end or p[0] not in b"-_":
            break
        written.start = p + 1
    if is_word(text_of_value(facts, tag[0]), "und"):
        tag.end = tag.start
    return tag.end > tag.start


cdef int read_language(PageFacts* facts, Slice from_header) except -1 nogil:
    cdef Slice written
    if find_written(facts.tree, 0, "lang", &written) and store_language_tag(facts, written, &facts.language):
        return 0
    if find_written(facts.tree, 0, "xml:lang", &written) and store_language_tag(facts, written, &facts.language):
        return 0
    if not (store_language_tag(facts, meta_content(facts, "content-language"), &facts.language)
            or store_language_tag(facts, from_header, &facts.language)
            or store_language_tag(facts, meta_content(facts, "og:locale"), &facts.language)):
        store_language_tag(facts, stated_by_item(facts, "inLanguage", NAME_KEY), &facts.language)
    return 0


cdef int find_link_with_rel(
    PageFacts* facts, int32_t tag, const char* rel, int32_t first, Slice* address
) except -1 nogil:
    """Set `address` to the `href` of the last element from `first` on with a tag and a `rel`, if there is one.

    A link in a figure is about the picture, and so does not count.
    """
    cdef const Nodes* nodes = &facts.tree.nodes
    cdef int32_t node = next_with_tag(nodes, first, tag), outer
    cdef bint is_found = False
    cdef Slice words, word
    while node <= nodes.last[0]:
        if find_written(facts.tree, node, "rel", &words):
            while next_word(&words, &word):
                outer = node if is_word(word, rel) else -2
                while outer >= 0 and nodes.tag[outer] != T_FIGURE:
                    outer = nodes.parent[outer]
                    spend(facts.budget, 1)
                if outer != -2:
                    is_found |= outer == -1 and find_written(facts.tree, node, "href", address)
                    break
        node = next_with_tag(nodes, node + 1, tag)
    return is_found


cdef int read_license(PageFacts* facts, Value* license) except -1 nogil:
    """Find the licence's URL or name. An `a` counts only from the last block of the main content on."""
    cdef const Regions* regions = &facts.analysis.regions
    cdef Slice text = stated_by_item(facts, "license", ADDRESS_KEY)
    cdef Py_ssize_t last_kept = regions.size - 1
    if text.start == text.end:
        text = first_of(meta_content(facts, "license"), meta_content(facts, "dcterms.license"))
    if text.start == text.end and not find_link_with_rel(facts, T_LINK, "license", 0, &text):
        while last_kept and not regions.data[last_kept].holds_kept:
            last_kept -= 1
        find_link_with_rel(facts, T_A, "license", regions.data[last_kept].first, &text)
    return store_source(facts, text, license)


cdef const uint8_t* end_of_directive(Slice text) noexcept nogil:
    """Return where the first directive ends: at a comma or a space, unless that is part of its value."""
    cdef const uint8_t* p = without_spaces(text).start
    cdef bint is_weekday
    if has_prefix(p, text.end, "unavailable_after"):  # its date may have a comma after the weekday
        p = find_byte(p, text.end, c',')
        is_weekday = p < text.end and is_letter(p[-1]) and text.end - p > 2 and is_digit(p[2])
        return find_byte(p + 1, text.end, c',') if is_weekday else p
    while p < text.end and p[0] not in b",;" and not (is_space(p[0]) and p[-1] != c':'):
        p += 1
    return p


cdef int append_directives(PageFacts* facts, Slice written, Bytes* json) except -1 nogil:
    """Append each directive of a list such as "NOINDEX, max-snippet:50" to a JSON array, in lower case."""
    cdef Value directive
    cdef const uint8_t* comma
    cdef int32_t offset
    while written.start < written.end:
        comma = end_of_directive(written)
        store_source(facts, slice_of(written.start, comma), &directive)
        for offset in range(directive.start, directive.end):
            facts.values.data[offset] = lowered(facts.values.data[offset])
        if size_of_value(directive):
            append_text(json, "" if json.data[json.size - 1] == c'[' else ", ")
            append_json_string(json, text_of_value(facts, directive))
        facts.values.size, written.start = directive.start, min(comma + 1, written.end)
    return 0


cdef int append_robots(PageFacts* facts, Bytes* json) except -1 nogil:
    cdef const PageClues* clues = &facts.analysis.clues
    cdef int index
    append_byte(json, c'[')
    for index in range(clues.meta_count):
        if is_word(clues.meta_tags[index].name, "robots"):
            append_directives(facts, clues.meta_tags[index].content, json)
    return append_byte(json, c']')
