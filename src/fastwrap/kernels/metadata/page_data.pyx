# Says what kind of page this is, and writes the attribute `pagedata`: all that is known about the page, as JSON.

cdef enum KindMeasure:
    MEAN_BLOCK_MEASURES = 0  # of the expected content; one for each RegionMeasure
    HINT_SHARES = <int>REGION_MEASURES  # the share of the expected content that lies in an element with each hint
    BEST_ROLE_CHANCES = <int>REGION_MEASURES + <int>MOST_HINTS
    LOG_CONTENT_SIZE = <int>REGION_MEASURES + <int>MOST_HINTS + <int>ROLES
    HAS_AUTHORS, HAS_DATE, LOG_TITLE_SIZE
    KIND_MEASURES


cdef enum:
    PAGE_KINDS = 7

cdef const char* PAGE_KIND_NAMES[<int>PAGE_KINDS]
PAGE_KIND_NAMES[:] = ["article", "forum", "product", "collection", "listing", "documentation", "service"]


def page_kinds():
    """Return the names of the kinds of page, in the order of the network's outputs."""
    return [PAGE_KIND_NAMES[index].decode() for index in range(PAGE_KINDS)]


cdef void measure_content(const PageAnalysis* analysis, float* measures) noexcept nogil:
    cdef float per_expected = 1 / (analysis.regions.data[0].expected + 1), weight
    cdef const ScoredBlock* block
    cdef const Region* region
    cdef Py_ssize_t index
    cdef uint64_t hints
    cdef int number
    for number in range(HEADLINE_ROLE, ROLES):
        measures[BEST_ROLE_CHANCES + number] = HOPELESS_SCORE / SCORE_SCALE
    for index in range(block_count(analysis)):
        block, region = block_at(analysis, index), region_of_block(analysis, index)
        for number in range(HEADLINE_ROLE, ROLES):
            measures[BEST_ROLE_CHANCES + number] = max(
                measures[BEST_ROLE_CHANCES + number], block.scores[number] / SCORE_SCALE)
        if not region.is_kept:
            continue
        weight, hints = region.chance * region.own_size * per_expected, block.hints | block.outer_hints
        for number in range(REGION_MEASURES):
            measures[MEAN_BLOCK_MEASURES + number] += weight * block.measures[number]
        while hints:
            measures[HINT_SHARES + lowest_bit(hints)] += weight
            hints &= hints - 1
    measures[<int>LOG_CONTENT_SIZE] = rough_log(analysis.regions.data[0].expected) / 2 - 4


cdef int find_kind(PageFacts* facts, Value title, Value authors, Value date) except -1 nogil:
    """Return the index of the page's kind in PAGE_KIND_NAMES."""
    cdef const PageAnalysis* analysis = facts.analysis
    cdef int32_t body = next_with_tag(&facts.tree.nodes, 0, T_BODY)
    cdef NetworkOnPage network
    cdef Inputs inputs
    cdef SplitText words
    cdef float outputs[<int>OUTPUTS]
    cdef int index, best = 0
    clear_inputs(&inputs, KIND_MEASURES)
    measure_content(analysis, inputs.measures)
    inputs.measures[<int>HAS_AUTHORS] = size_of_value(authors) > 0
    inputs.measures[<int>HAS_DATE] = size_of_value(date) > 0
    inputs.measures[<int>LOG_TITLE_SIZE] = rough_log(size_of_value(title)) - 3.5
    if body < facts.tree.nodes.count:
        add_markup_words(analysis.model, facts.tree, body, CLASS_WORD, &inputs)
    if facts.url.start != facts.url.end:
        add_words_of_link(&inputs, facts.url, facts.url.end, 3)
    split_stored_prose(text_of_value(facts, title), &words)
    for index in range(words.count):
        add_word(&inputs, TEXT_WORD, words.words[index])
    begin_network(&network, &analysis.model.networks[<int>KIND_NETWORK], &analysis.clues.inputs)
    run_network(&network, &inputs, 0, slice_of_word(""), outputs)
    for index in range(PAGE_KINDS):
        best = index if outputs[index] > outputs[best] else best
    return best


cdef int append_member(const PageFacts* facts, Bytes* json, const char* key, Value value) except -1 nogil:
    append_text(json, key)
    return append_json_string(json, text_of_value(facts, value)) if size_of_value(value) else append_text(json, "null")


cdef int append_lines(Bytes* json, Slice lines) except -1 nogil:
    """Append the lines of a text as a JSON array."""
    cdef const uint8_t* end
    append_byte(json, c'[')
    while lines.start < lines.end:
        end = find_byte(lines.start, lines.end, c'\n')
        append_json_string(json, slice_of(lines.start, end))
        append_text(json, ", " if end < lines.end else "")
        lines.start = min(end + 1, lines.end)
    return append_byte(json, c']')


cdef int resolve_license(PageFacts* facts, const BaseUrl* base, PyObject* charset, Value* license) except -1 nogil:
    """Make the licence's URL absolute if it is relative. A licence may also be only a name."""
    cdef Slice text = text_of_value(facts, license[0])
    if not base.href.size or not (has_prefix(text.start, text.end, "/") or has_prefix(text.start, text.end, "../")):
        return 0
    facts.decoded.size = 0
    reserve_bytes(&facts.decoded, room_for_link(base, size_of_value(license[0])))
    if append_link(&facts.decoded, base, text, <Charset>charset):
        store_value(facts, contents(&facts.decoded), license)
    return 0


cdef int write_page_data(
    PageFacts* facts, const BaseUrl* base, PyObject* charset, Slice header_language, Bytes* json
) except -1 nogil:
    """Append the JSON of `pagedata`. `facts` must have its tree, analysis, budget, URL and graph."""
    cdef Value title, authors, date, description, license, kind_name = Value(0, 0)
    cdef int kind
    cdef bint is_web_page = not is_converted_pdf(facts.tree)  # the networks know only web pages
    cdef Slice url = facts.url
    facts.values.size = facts.mentions.size = facts.source_count = facts.text.piece_hint = 0
    reserve_bytes(&facts.values, 0)
    reserve_bytes(&facts.decoded, 0)
    reserve_bytes(&facts.text.utf8, 0)
    reserve_ints(&facts.text.start, facts.tree.nodes.count)
    reserve_ints(&facts.text.end, facts.tree.nodes.count)
    if not has_prefix(url.start, url.end, "http") and not find_link_with_rel(facts, T_LINK, "canonical", 0, &facts.url):
        facts.url = meta_content(facts, "og:url")
    note_meta_hints(facts)
    read_site_name(facts)
    read_language(facts, header_language)
    if is_web_page:
        find_title(facts, &title)
        find_authors(facts, &authors)
        find_date(facts, &date)
    else:
        authors = date = Value(0, 0)
        read_first_heading(facts, &title)
    kind = find_kind(facts, title, authors, date)
    if is_word(slice_of_word(PAGE_KIND_NAMES[kind]), "product") and not facts.published:
        authors = date = Value(0, 0)  # those that it shows belong to its reviews
    read_description(facts, &description)
    read_license(facts, &license)
    resolve_license(facts, base, charset, &license)
    append_member(facts, json, '{"title": ', title)
    append_text(json, ', "authors": ')
    append_lines(json, text_of_value(facts, authors))
    append_member(facts, json, ', "date": ', date)
    append_member(facts, json, ', "site_name": ', facts.site_name)
    append_member(facts, json, ', "description": ', description)
    if is_web_page and block_count(facts.analysis):
        store_value(facts, slice_of_word(PAGE_KIND_NAMES[kind]), &kind_name)
    append_member(facts, json, ', "kind": ', kind_name)
    append_member(facts, json, ', "license": ', license)
    append_member(facts, json, ', "language": ', facts.language)
    append_text(json, ', "robots": ')
    append_robots(facts, json)
    return append_byte(json, c'}')
