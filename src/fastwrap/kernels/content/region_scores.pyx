# Gives each block of a page a first score for each BlockRole, from the block itself and the regions around it.
#
# Regions, blocks and prose are explained in regions.pyx. For each region, the network gives a score that counts for the
# region's own text, and one that is handed down to all that is in it. A further score says whether the region holds
# anything worth a look; most menus do not, and are passed over unread.

cdef enum RegionMeasure:  # twins have the same parent and look; the title is the first `h1`
    LOG_SIZE, LINKED_SHARE, STOP_DENSITY, LOG_LINKS, LOG_BLOCKS, LOG_BLOCK_SIZE, REPEATED_SHARE, HEADING_SHARE
    PROSE_DENSITY, SHARE_OF_TEXT, SHARE_OF_PROSE, TEXT_BEFORE_IT, PROSE_BEFORE_IT, PROSE_AFTER_IT
    SHARE_OF_PARENT_TEXT, SHARE_OF_PARENT_PROSE, PARENT_LINKED_SHARE, DIRECT_PROSE, PARENT_DIRECT_PROSE
    LOG_TWINS, HAS_TITLE, IS_BEFORE_TITLE, NEARNESS_TO_TITLE, IS_INNERMOST, LOG_ALL_PROSE, LOG_NODES_PER_BLOCK
    # These describe the start of a block's own text.
    WORDS_IN_TITLE, WORDS_IN_DESCRIPTION, SIZE_BESIDE_TITLE, CAPITALISED_SHARE, NUMBER_SHARE, HAS_GIVEN_NAME
    REGION_MEASURES


cdef enum:
    WORTH_OUTPUT = ROLES  # the network's outputs are a score for each role and this one, and then those to hand down
    SCORES = ROLES + 1
    MOST_DESCRIBED_ELEMENTS = 6  # of the inline elements of a region
    MOST_DESCRIBED_LEAVES = 5
    LONG_BLOCK = 160  # characters; the words of a longer block say little about its role

cdef float LEAST_WORTH = -1.5  # a region with a lower score is passed over


cdef struct ScoredBlock:
    int32_t region
    float scores[<int>ROLES]  # log odds for content; for the other roles, the log of the chance that it is the one
    float handed_down  # the part of its first content score that comes from the regions around it
    float measures[<int>REGION_MEASURES]
    uint64_t hints  # of its own elements
    uint64_t inner_hints  # of the inline elements in it
    uint64_t outer_hints  # of the regions around it
    uint64_t last_sign  # see `kind_of_sign`
    float expected_before  # the size of the blocks before it, each weighted by its chance


cdef struct OpenRegion:  # a region around the one in hand
    int32_t stop
    uint64_t hints  # its own, and those of the regions around it
    float handed_down[<int>SCORES]


cdef struct PageAnalysis:
    const ModelWeights* model
    PageClues clues
    Regions regions
    Bytes blocks  # an array of ScoredBlock, for those that were scored
    Bytes scratch
    int32_t core  # the innermost region with most of the content
    int32_t headline  # the index of the block that is most likely the headline, or -1
    int32_t first, last  # the nodes that have been analysed; `last` is -1 if none have


cdef inline ScoredBlock* block_at(const PageAnalysis* analysis, Py_ssize_t index) noexcept nogil:
    return <ScoredBlock*>analysis.blocks.data + index


cdef inline Py_ssize_t block_count(const PageAnalysis* analysis) noexcept nogil:
    return analysis.blocks.size // sizeof(ScoredBlock)


cdef inline Region* region_of_block(const PageAnalysis* analysis, Py_ssize_t index) noexcept nogil:
    return &analysis.regions.data[block_at(analysis, index).region]


cdef inline void take_measures(const View* view, const Regions* regions, Py_ssize_t index, float* out) noexcept nogil:
    """Store the measures that follow from a region's counts. The constants scale each to a range of about one."""
    cdef const Region* region = &regions.data[index]
    cdef const Region* outer = &regions.data[region.parent]
    cdef float per_own = 1 / <float>max(region.size, 1), per_text = 1 / <float>(regions.data[0].size + 1)
    cdef float per_prose = 1 / <float>(regions.data[0].prose + 50), per_outer = 1 / <float>(outer.size + 1)
    cdef float per_block = 1 / <float>max(region.blocks, 1), per_direct = 1 / <float>(regions.most_direct_prose + 1)
    out[<int>LOG_SIZE] = rough_log(region.size) / 4 - 1
    out[<int>LINKED_SHARE] = region.linked * per_own
    out[<int>STOP_DENSITY] = min(region.stops * per_own * 30, 2)
    out[<int>LOG_LINKS] = rough_log(region.links) / 3
    out[<int>LOG_BLOCKS] = rough_log(max(region.blocks - 1, 0)) / 3
    out[<int>LOG_BLOCK_SIZE] = rough_log(region.size * per_block) / 2 - 2
    out[<int>REPEATED_SHARE] = region.repeated * per_own
    out[<int>HEADING_SHARE] = min(region.headings * per_block * 2, 1)
    out[<int>PROSE_DENSITY] = region.prose * per_own
    out[<int>SHARE_OF_TEXT] = region.size * per_text
    out[<int>SHARE_OF_PROSE] = region.prose * per_prose
    out[<int>TEXT_BEFORE_IT] = region.size_before * per_text
    out[<int>PROSE_BEFORE_IT] = region.prose_before * per_prose
    out[<int>PROSE_AFTER_IT] = (regions.data[0].prose - region.prose_before - region.prose) * per_prose
    out[<int>SHARE_OF_PARENT_TEXT] = region.size * per_outer
    out[<int>SHARE_OF_PARENT_PROSE] = region.prose / <float>(outer.prose + 50)
    out[<int>PARENT_LINKED_SHARE] = outer.linked * per_outer
    out[<int>DIRECT_PROSE] = region.direct_prose * per_direct
    out[<int>PARENT_DIRECT_PROSE] = outer.direct_prose * per_direct
    out[<int>LOG_TWINS] = rough_log(twins_of(regions, region)[0] - 1) / 2
    out[<int>HAS_TITLE] = region.titles > 0
    out[<int>IS_BEFORE_TITLE] = index < regions.title and not region.titles
    if regions.title >= 0:
        out[<int>NEARNESS_TO_TITLE] = max(
            0, 2 - rough_log(fabs(region.size_before - regions.data[regions.title].size_before) / <float>40) / 2)
    out[<int>IS_INNERMOST] = region.own_size == region.size
    out[<int>LOG_ALL_PROSE] = rough_log(regions.data[0].prose + 50) / 2 - 4
    out[<int>LOG_NODES_PER_BLOCK] = rough_log((view.tree.nodes.last[region.first] - region.first) * per_block) / 2 - 1


cdef inline void add_tag_word(const Tree* tree, int32_t node, Inputs* inputs) noexcept nogil:
    if tree.nodes.tag[node] < KNOWN_TAGS:
        add_word(inputs, INNER_TAG_WORD, SHORT_KEYS[tree.nodes.tag[node]])


cdef inline void add_picture_word(const View* view, int32_t root, Inputs* inputs) noexcept nogil:
    """Add the tag of the first picture or control near the start of an element that has no text."""
    cdef int32_t node
    for node in range(root, min(view.tree.nodes.last[root], root + 6) + 1):
        if view.tree.nodes.tag[node] in (T_IMG, T_SVG, T_INPUT, T_IFRAME, T_SELECT, T_TEXTAREA, T_BUTTON):
            add_tag_word(view.tree, node, inputs)
            return


cdef inline void describe_text(
    const PageAnalysis* analysis, const Region* region, const SplitText* words, Inputs* inputs
) noexcept nogil:
    cdef const PageClues* clues = &analysis.clues
    cdef float per_word = 1 / <float>max(words.count, 1)
    cdef int index
    inputs.measures[<int>WORDS_IN_TITLE] = 2 * share_in(&clues.title_words, words)
    inputs.measures[<int>WORDS_IN_DESCRIPTION] = share_in(&clues.description_words, words)
    inputs.measures[<int>SIZE_BESIDE_TITLE] = (
        min(region.own_size, clues.title_size) / <float>max(region.own_size, clues.title_size))
    inputs.measures[<int>CAPITALISED_SHARE] = words.capitalised * per_word
    inputs.measures[<int>NUMBER_SHARE] = 2 * words.numbers * per_word
    for index in range(words.count if region.own_size < LONG_BLOCK else min(words.count, 3)):
        add_word(inputs, TEXT_WORD, words.words[index])
    if words.capitalised > 1 and region.own_size < LONG_BLOCK:
        for index in range(min(words.count - 1, 5)):
            if is_given_name(analysis.model, words.words[index]):
                inputs.measures[<int>HAS_GIVEN_NAME] = 1


cdef inline void join_words(SplitText* words, const SplitText* more) noexcept nogil:
    cdef int count = min(more.count, MOST_SPLIT_WORDS - words.count)
    memcpy(words.words + words.count, more.words, count * sizeof(uint64_t))
    words.count += count
    words.capitalised += min(more.capitalised, count)
    words.numbers += min(more.numbers, count)


cdef int describe_region(
    View* view, const PageAnalysis* analysis, int32_t index, ScoredBlock* block, uint64_t* last_word, Inputs* inputs
) except -1 nogil:
    """Fill in the inputs for a region, and the hints of its block. `last_word` is that of the short block before."""
    cdef const Tree* tree = view.tree
    cdef const Regions* regions = &analysis.regions
    cdef const Region* region = &regions.data[index]
    cdef int32_t node = region.first, last = tree.nodes.last[node] if index else view.last, last_leaf = -1
    cdef int elements = 0, leaves = 0, pictures = 0
    cdef SplitText words, more
    cdef Slice text
    cdef NodePlace place
    clear_inputs(inputs, REGION_MEASURES)
    take_measures(view, regions, index, inputs.measures)
    block.hints = block.inner_hints = block.last_sign = words.count = words.capitalised = words.numbers = 0
    while node <= last:
        place = place_of(regions, node)
        if region_of(regions, node) != index:
            node = tree.nodes.last[node]
        elif place >= HAS_NO_TEXT:
            if pictures < 3:
                add_picture_word(view, node, inputs)
            node, pictures = tree.nodes.last[node], pictures + 1
        elif tree.nodes.tag[node] == T_LEAF:
            if leaves < MOST_DESCRIBED_LEAVES and words.count < MOST_SPLIT_WORDS:
                text = source_of_leaf(tree, node, &view.text.piece_hint)
                if not leaves and text.start != text.end:
                    add_word(inputs, FIRST_SIGN_WORD, kind_of_sign(text.start[0]))
                split_prose(text, tree.source.end, &more)
                join_words(&words, &more)
            leaves, last_leaf = leaves + 1, node
        elif place == BOUNDS_REGION:
            if index:  # the first region's hints would be the same for all the text
                block.hints |= add_markup_words(analysis.model, tree, node, CLASS_WORD, inputs)
        elif elements < (MOST_DESCRIBED_ELEMENTS if region.own_size < LONG_BLOCK else 1):
            block.inner_hints |= add_markup_words(analysis.model, tree, node, INNER_CLASS_WORD, inputs)
            add_tag_word(tree, node, inputs)
            elements += 1
        node += 1
    add_hint_words(analysis.model, inputs, HINT_WORD, block.hints)
    add_hint_words(analysis.model, inputs, INNER_HINT_WORD, block.inner_hints)
    if last_leaf >= 0:
        text = source_of_leaf(tree, last_leaf, &view.text.piece_hint)
        block.last_sign = kind_of_sign(text.end[-1]) if text.start != text.end else 0
        add_word(inputs, LAST_SIGN_WORD, block.last_sign)
        describe_text(analysis, region, &words, inputs)
        add_word(inputs, PRECEDING_WORD, last_word[0])
        last_word[0] = words.words[words.count - 1] if 0 < words.count < 5 else 0
    return 0


cdef int score_regions(View* view, PageAnalysis* analysis, bint may_pass_over) except -1 nogil:
    """Run the network on the regions from the outside in, and list the blocks that it has scored."""
    cdef Regions* regions = &analysis.regions
    cdef NetworkOnPage network
    cdef Inputs inputs
    cdef ScoredBlock block
    cdef OpenRegion outer, inner
    cdef Region* region
    cdef float outputs[<int>OUTPUTS]
    cdef uint64_t last_word = 0
    cdef int32_t index = 0
    cdef bint is_worthless
    cdef int score
    begin_network(&network, &analysis.model.networks[<int>REGION_NETWORK], &analysis.clues.inputs)
    memset(&outer, 0, sizeof(OpenRegion))
    outer.stop, analysis.scratch.size, analysis.blocks.size = regions.size, 0, 0  # `scratch` is a stack of OpenRegion
    while index < regions.size:
        region = &regions.data[index]
        while index >= outer.stop:
            pop_bytes(&analysis.scratch, &outer, sizeof(OpenRegion))
        describe_region(view, analysis, index, &block, &last_word, &inputs)
        run_network(&network, &inputs, region.first, slice_of_word(""), outputs)
        spend(view.budget, 100)
        region.hints, inner.stop, inner.hints = block.hints, region.stop, outer.hints | block.hints
        for score in range(SCORES):
            inner.handed_down[score] = outer.handed_down[score] + outputs[SCORES + score]
            outputs[score] += inner.handed_down[score]
        is_worthless = outputs[<int>WORTH_OUTPUT] < LEAST_WORTH and regions.data[region.parent].chance < 0.5
        if may_pass_over and index and (is_worthless or (
                block.hints & POPUP_HINT and not (region.titles and 2 * region.size > regions.data[0].size))):
            index = region.stop
            continue
        region.chance = logistic(outputs[<int>CONTENT_ROLE])
        if region.own_size:
            block.region, block.outer_hints, region.block = index, outer.hints, block_count(analysis)
            block.handed_down = outer.handed_down[<int>CONTENT_ROLE]
            memcpy(block.scores, outputs, sizeof(block.scores))
            memcpy(block.measures, inputs.measures, sizeof(block.measures))
            append_bytes(&analysis.blocks, &block, sizeof(ScoredBlock))
        if region.children:
            append_bytes(&analysis.scratch, &outer, sizeof(OpenRegion))
            outer = inner
        index += 1
    return 0


cdef inline Py_ssize_t analysis_footprint(const PageAnalysis* analysis) noexcept nogil:
    """Return roughly how many bytes are allocated."""
    return (sizeof(Region) * analysis.regions.capacity + 5 * analysis.regions.places.capacity
            + 8 * analysis.regions.seen.capacity + analysis.blocks.capacity + analysis.scratch.capacity)


cdef void free_analysis(PageAnalysis* analysis) noexcept nogil:
    free_regions(&analysis.regions)
    free(analysis.blocks.data)
    free(analysis.scratch.data)
