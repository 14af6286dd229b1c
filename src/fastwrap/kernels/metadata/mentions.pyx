# Holds the mentions of a page's title, authors or date, and picks the best value among them.
#
# A mention is one place that gives a possible value: a `meta` element, a JSON-LD key, the URL, or a block that the page
# model (content/page_model.pxd) takes for a headline, a byline or a date. A network scores each mention. The mentions
# of one value then add up their chances, and compete with the other values and with there being none.

cdef enum:
    MOST_SCORED_MENTIONS = 80
    MOST_MENTIONING_BLOCKS = 5  # for each role
    LARGEST_MENTIONING_BLOCK = 300  # characters
    LONGEST_VALUE = 2000  # bytes

cdef float LEAST_COMPARED_CHANCE = 0.2  # of ROLE_CHANCE; the mentions in a less likely block say nothing of others


cdef enum SourceKind:
    TITLE_ELEMENT_SOURCE, META_SOURCE, JSON_LD_SOURCE, BLOCK_SOURCE, ATTRIBUTE_SOURCE, URL_SOURCE, SCRIPT_SOURCE


cdef enum MentionMeasure:
    ROLE_CHANCE, ROLE_SCORE, BLOCK_CONTENT_CHANCE, BLOCK_LOG_SIZE, SHARE_OF_BLOCK  # of the block that has the mention
    NEARNESS_TO_HEADLINE, PRECEDES_HEADLINE, CONTENT_BEFORE_BLOCK
    ITEM_NAME_IN_TITLE  # for a JSON-LD item, the share of its name's words that the page's title has
    EARLIER_OF_ITS_KIND, AGREEING_SOURCES, BEST_AGREEING_CHANCE, LOG_VALUES
    VALUE_LOG_SIZE, VALUE_WORDS, VALUE_CAPITALISED, VALUE_PARTS
    IS_SITE_NAME, HAS_SITE_NAME, PEOPLE_SHARE, LAST_IS_PERSON
    INSIDE_BEST_BLOCK, AROUND_BEST_BLOCK  # how much of the longer text the shorter one is, if one holds the other
    INSIDE_STATED, AROUND_STATED  # the same beside any value that is stated for machines
    AFTER_EARLIEST, BEFORE_LATEST, IS_DAY_BESIDE_SHOWN, IS_DAY_BESIDE_STATED, URL_AGREEMENT  # for dates
    MENTION_MEASURES


cdef struct Value:  # a text in `PageFacts.values`
    int32_t start
    int32_t end


cdef struct Mention:
    Value value
    Value key  # the value's letters and digits in lower case, by which values are compared
    SourceKind kind
    int32_t source  # the mentions from one element, key or block have the same number
    int32_t days  # of a date, since 1970
    float chance
    Inputs inputs


cdef struct PageFacts:  # the state of reading one page's metadata
    const Tree* tree
    const PageAnalysis* analysis
    Budget* budget
    Slice url
    uint64_t meta_hints[<int>MOST_META_TAGS]  # that the name of each `meta` element gives; see content/words.pyx
    Graph graph  # the items of the page's JSON-LD
    Text text  # of the blocks that have been laid out
    Bytes values
    Bytes decoded  # scratch space
    Bytes mentions  # an array of Mention
    Bytes names  # an array of BylineName
    Inputs source  # what describes the source in hand; each of its mentions starts as a copy
    SourceKind source_kind
    int32_t source_count
    Value site_name
    Value site_key
    Value host_key  # the name in the URL's host, such as "example" for news.example.co.uk
    Value language
    int32_t published  # the latest day that the page states for machines as that of its publication, or 0


cdef inline Slice text_of_value(const PageFacts* facts, Value value) noexcept nogil:
    return slice_of(facts.values.data + value.start, facts.values.data + value.end)


cdef inline int32_t size_of_value(Value value) noexcept nogil:
    return value.end - value.start


cdef inline Mention* mention_at(const PageFacts* facts, Py_ssize_t index) noexcept nogil:
    return <Mention*>facts.mentions.data + index


cdef inline Py_ssize_t mention_count(const PageFacts* facts) noexcept nogil:
    return facts.mentions.size // sizeof(Mention)


cdef int store_value(PageFacts* facts, Slice text, Value* value) except -1 nogil:
    """Copy valid UTF-8 to `facts.values`, on one line and with single spaces. It must not lie in that buffer."""
    cdef Bytes* out = &facts.values
    cdef const uint8_t* p = text.start
    cdef const uint8_t* character
    cdef uint32_t code
    reserve_bytes(out, LONGEST_VALUE + 8)
    value.start = out.size
    while p < text.end and out.size - value.start < LONGEST_VALUE:
        character, code = p, read_code_point(&p)
        if code <= 32 or code > 127 and is_any_space(code):
            if out.size > value.start and out.data[out.size - 1] != c' ':
                write_byte(out, c' ')
        elif code < 128:
            write_byte(out, code)
        elif code not in (SOFT_HYPHEN, 0x200B, 0xFEFF):  # the others are spaces of no width
            write_slice(out, slice_of(character, p))
    value.end = out.size - (out.size > value.start and out.data[out.size - 1] == c' ')
    return spend(facts.budget, p - text.start)


cdef int store_source(PageFacts* facts, Slice source, Value* value) except -1 nogil:
    """Like `store_value`, for a text whose character references are not yet decoded."""
    source.end = min(source.end, source.start + 4 * LONGEST_VALUE)
    facts.decoded.size = 0
    append_value(&facts.decoded, source, source.end)
    return store_value(facts, contents(&facts.decoded), value)


cdef int store_key(PageFacts* facts, Value value, Value* key) except -1 nogil:
    cdef Bytes* out = &facts.values
    cdef const uint8_t* p
    cdef uint32_t code
    cdef Character character
    reserve_bytes(out, 2 * size_of_value(value) + 8)
    key.start, p = out.size, out.data + value.start
    while p < out.data + value.end:
        code = read_code_point(&p)
        if code < 128:
            if is_letter(code) or is_digit(code):
                write_byte(out, lowered(code))
        elif is_alphanumeric(code):
            encode_character(unicode_lower(code), &character)
            write_slice(out, slice_of(character.utf8, character.utf8 + character.size))
    key.end = out.size
    return 0


cdef inline bint is_same_key(const PageFacts* facts, Value one, Value other) noexcept nogil:
    return slices_equal(text_of_value(facts, one), text_of_value(facts, other))


cdef float share_held(const PageFacts* facts, Value whole, Value part) noexcept nogil:
    """Return how much of the key `whole` the key `part` is, or 0 if it is not in there."""
    if not 2 < size_of_value(part) <= size_of_value(whole) or find_text(
            text_of_value(facts, whole).start, text_of_value(facts, whole).end, text_of_value(facts, part)) == NULL:
        return 0
    return size_of_value(part) / <float>size_of_value(whole)


cdef float likeness_to_site(const PageFacts* facts, Value key) noexcept nogil:
    """Return up to 1 if a key is the site's name or its host's, or holds it, or is a part of it."""
    return max(share_held(facts, key, facts.site_key), share_held(facts, facts.site_key, key),
               share_held(facts, key, facts.host_key), share_held(facts, facts.host_key, key))


cdef inline uint64_t word_for_source(SourceKind kind) noexcept nogil:
    cdef const char* names = "title\0\0\0meta\0\0\0\0json-ld\0block\0\0\0attr\0\0\0\0url\0\0\0\0\0script\0\0"
    return load_word(<const uint8_t*>names + 8 * kind)


cdef void begin_source(PageFacts* facts, SourceKind kind) noexcept nogil:
    facts.source_kind, facts.source_count = kind, facts.source_count + 1
    clear_inputs(&facts.source, MENTION_MEASURES)
    add_word(&facts.source, FLAG_WORD, word_for_source(kind))


cdef void begin_meta_source(PageFacts* facts, const MetaTag* tag) noexcept nogil:
    begin_source(facts, META_SOURCE)
    add_words_of_name(&facts.source, NAME_WORD, tag.name, 4)
    if facts.tree.nodes.tag[facts.tree.nodes.parent[tag.node]] != T_HEAD:
        add_flag(&facts.source, "in body")


cdef void begin_block_source(PageFacts* facts, SourceKind kind, Py_ssize_t index, BlockRole role) noexcept nogil:
    cdef const PageAnalysis* analysis = facts.analysis
    cdef const ScoredBlock* block = block_at(analysis, index)
    cdef const Region* region = region_of_block(analysis, index)
    cdef float* measures = facts.source.measures
    begin_source(facts, kind)
    measures[<int>ROLE_CHANCE] = 2 * expf(block.scores[<int>role])
    measures[<int>ROLE_SCORE] = block.scores[<int>role] / SCORE_SCALE
    measures[<int>BLOCK_CONTENT_CHANCE], measures[<int>BLOCK_LOG_SIZE] = region.chance, rough_log(region.size) / 4
    measures[<int>CONTENT_BEFORE_BLOCK] = block.expected_before / (analysis.regions.data[0].expected + 1)
    if analysis.headline >= 0:
        measures[<int>NEARNESS_TO_HEADLINE] = 2 - rough_log(fabs(index - analysis.headline)) / 2
        measures[<int>PRECEDES_HEADLINE] = index < analysis.headline
    add_hint_words(analysis.model, &facts.source, HINT_WORD, block.hints)


cdef int find_best_blocks(const PageAnalysis* analysis, BlockRole role, int32_t* best) noexcept nogil:
    """List the few short blocks that most likely have a role, the best first, and return how many there are."""
    cdef Py_ssize_t index
    cdef int count = 0, place
    cdef float score
    for index in range(block_count(analysis)):
        score = block_at(analysis, index).scores[<int>role]
        if score < HOPELESS_SCORE - 2 or region_of_block(analysis, index).size > LARGEST_MENTIONING_BLOCK:
            continue
        place = count
        while place and score > block_at(analysis, best[place - 1]).scores[<int>role]:
            place -= 1
        if place < MOST_MENTIONING_BLOCKS:
            count = min(count + 1, <int>MOST_MENTIONING_BLOCKS)
            memmove(best + place + 1, best + place, (count - 1 - place) * sizeof(int32_t))
            best[place] = index
    return count


cdef inline Slice text_of_node(const PageFacts* facts, int32_t node) noexcept nogil:
    """Return the text of a node in the block that `lay_out_block` has laid out last."""
    cdef const Text* text = &facts.text
    return slice_of(text.utf8.data + text.start.data[node], text.utf8.data + text.end.data[node])


cdef int32_t lay_out_block(PageFacts* facts, Py_ssize_t index) except -1 nogil:
    """Lay out a block's text, and return the block's outermost element."""
    cdef int32_t node = region_of_block(facts.analysis, index).first
    if not block_at(facts.analysis, index).region:  # the whole page is one block; its head is not part of that
        node = region_of_block(facts.analysis, index).node
    facts.text.utf8.size = 0
    lay_out(facts.tree, &facts.text, node)
    spend(facts.budget, 8 * (facts.tree.nodes.last[node] - node) + facts.text.utf8.size)
    return node


cdef int add_mention(PageFacts* facts, Value value, Mention** added) except -1 nogil:
    """Add a mention from the source in hand, and return whether that was done. It must have a letter or a digit."""
    cdef Mention* mention
    cdef Value key
    if mention_count(facts) == MOST_SCORED_MENTIONS:
        return False
    store_key(facts, value, &key)
    if not size_of_value(key):
        return False
    reserve_bytes(&facts.mentions, sizeof(Mention))
    mention = added[0] = mention_at(facts, mention_count(facts))
    facts.mentions.size += sizeof(Mention)
    mention.value, mention.key, mention.kind, mention.source = value, key, facts.source_kind, facts.source_count
    mention.inputs = facts.source
    return True


cdef void describe_value(const PageFacts* facts, Mention* mention, SplitText* words) noexcept nogil:
    """Store the measures of a title's or a name's own text, and put its first words into `words`."""
    cdef float* measures = mention.inputs.measures
    cdef Slice text = text_of_value(facts, mention.value)
    split_stored_prose(text, words)
    measures[<int>VALUE_LOG_SIZE] = rough_log(size_of_value(mention.key)) - 3
    measures[<int>VALUE_WORDS] = rough_log(words.count) - 1
    measures[<int>VALUE_CAPITALISED] = words.capitalised / <float>max(words.count, 1)
    measures[<int>IS_SITE_NAME] = 2 * likeness_to_site(facts, mention.key)
    measures[<int>HAS_SITE_NAME] = measures[<int>IS_SITE_NAME] > 0


cdef void compare_texts(const PageFacts* facts) noexcept nogil:
    """Store how each mention's text lies inside or around those of other sources."""
    cdef Py_ssize_t index, other_index
    cdef Mention* mention
    cdef const Mention* other
    cdef float* measures
    cdef float weight, inside, around
    for index in range(mention_count(facts)):
        mention = mention_at(facts, index)
        measures = mention.inputs.measures
        for other_index in range(mention_count(facts)):
            other = mention_at(facts, other_index)
            if other.source == mention.source or size_of_value(other.key) == size_of_value(mention.key):
                continue
            weight = other.inputs.measures[<int>ROLE_CHANCE]
            if other.kind == BLOCK_SOURCE and weight <= LEAST_COMPARED_CHANCE:
                continue
            if other.kind != BLOCK_SOURCE and mention.kind != BLOCK_SOURCE:
                continue
            inside, around = share_held(facts, other.key, mention.key), share_held(facts, mention.key, other.key)
            if other.kind == BLOCK_SOURCE:
                measures[<int>INSIDE_BEST_BLOCK] = max(measures[<int>INSIDE_BEST_BLOCK], weight * inside)
                measures[<int>AROUND_BEST_BLOCK] = max(measures[<int>AROUND_BEST_BLOCK], weight * around)
            else:
                measures[<int>INSIDE_STATED] = max(measures[<int>INSIDE_STATED], inside)
                measures[<int>AROUND_STATED] = max(measures[<int>AROUND_STATED], around)


cdef void note_agreement(const PageFacts* facts, int32_t* first_alike) noexcept nogil:
    """Tell each mention which other sources have its value.

    `first_alike` gets, for each mention, the first one that has the same value.
    """
    cdef Py_ssize_t count = mention_count(facts), index, other_index
    cdef Mention* mention
    cdef const Mention* other
    cdef uint32_t kinds
    cdef int value_count = 0, agreeing, earlier
    for index in range(count):
        other_index = 0
        while not is_same_key(facts, mention_at(facts, other_index).key, mention_at(facts, index).key):
            other_index += 1
        first_alike[index] = other_index
        value_count += other_index == index
    for index in range(count):
        mention, kinds, agreeing, earlier = mention_at(facts, index), 0, 0, 0
        for other_index in range(count):
            other = mention_at(facts, other_index)
            if other.source == mention.source:
                continue
            if first_alike[other_index] == first_alike[index]:
                kinds, agreeing = kinds | 1 << other.kind, agreeing + 1
                mention.inputs.measures[<int>BEST_AGREEING_CHANCE] = max(
                    mention.inputs.measures[<int>BEST_AGREEING_CHANCE], other.inputs.measures[<int>ROLE_CHANCE])
            elif other_index < index and other.kind == mention.kind:
                earlier += 1
        mention.inputs.measures[<int>AGREEING_SOURCES] = rough_log(agreeing)
        mention.inputs.measures[<int>EARLIER_OF_ITS_KIND] = rough_log(earlier) / 2
        mention.inputs.measures[<int>LOG_VALUES] = rough_log(value_count) / 2
        while kinds:
            add_word(&mention.inputs, AGREEING_WORD, word_for_source(<SourceKind>lowest_bit(kinds)))
            kinds &= kinds - 1


cdef int choose_value(PageFacts* facts, NetworkName name, float least_chance, Value* chosen) except -1 nogil:
    """Set `chosen` to the likeliest value as its best mention spells it, or to an empty one if that is too unlikely.

    The mentions are then cleared.
    """
    cdef Py_ssize_t count = mention_count(facts), index, best = 0
    cdef int32_t first_alike[<int>MOST_SCORED_MENTIONS]
    cdef float value_chances[<int>MOST_SCORED_MENTIONS]
    cdef float outputs[<int>OUTPUTS]
    cdef float total = 1  # the odds of there being no value
    cdef NetworkOnPage network
    cdef Mention* mention
    note_agreement(facts, first_alike)
    begin_network(&network, &facts.analysis.model.networks[<int>name], &facts.analysis.clues.inputs)
    for index in range(count):
        mention = mention_at(facts, index)
        run_network(&network, &mention.inputs, mention.source, text_of_value(facts, mention.value), outputs)
        mention.chance, value_chances[index] = expf(max(-40, min(outputs[0], 40))), 0
        value_chances[first_alike[index]] += mention.chance
        total += mention.chance
    for index in range(1, count):
        if first_alike[index] == first_alike[best]:
            best = index if mention_at(facts, index).chance > mention_at(facts, best).chance else best
        elif value_chances[first_alike[index]] > value_chances[first_alike[best]]:
            best = index
    chosen[0] = Value(0, 0)
    if count and value_chances[first_alike[best]] >= least_chance * total:
        chosen[0] = mention_at(facts, best).value
    facts.mentions.size = 0
    return spend(facts.budget, 100 * count + 4 * count * count)


cdef void free_facts(PageFacts* facts) noexcept nogil:
    free_graph(&facts.graph)
    free_text(&facts.text)
    free(facts.values.data)
    free(facts.decoded.data)
    free(facts.mentions.data)
    free(facts.names.data)
