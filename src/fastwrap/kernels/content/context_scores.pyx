# Corrects the first scores of the blocks (region_scores.pyx) with what those scores say about the rest of the page.
#
# A short line is content if it stands between paragraphs of the article, and a long one is not if it comes after them.
# "Expected" content is the size of some text, with each block weighted by its chance of being content. The core is the
# innermost region with most of the page's expected content. `analyse_view` is the entry point.

cdef enum ContextMeasure:  # they follow the block's RegionMeasure
    FIRST_SCORES = <int>REGION_MEASURES  # one for each BlockRole
    HANDED_DOWN_SCORE = <int>REGION_MEASURES + <int>ROLES
    PREVIOUS_CHANCE, NEXT_CHANCE, PREVIOUS_LOG_SIZE, NEXT_LOG_SIZE, PREVIOUS_IS_SIBLING, NEXT_IS_SIBLING
    RECENT_CHANCE, COMING_CHANCE  # of the nearest few hundred characters
    PARENT_CHANCE, GRANDPARENT_CHANCE, PARENT_SHARE_OF_EXPECTED, GRANDPARENT_SHARE_OF_EXPECTED
    SHARE_EXPECTED_BEFORE, LOG_EXPECTED_BEFORE, LOG_EXPECTED_AFTER, LOG_ALL_EXPECTED
    IS_IN_CORE, LEVELS_FROM_CORE, DISTANCE_FROM_CORE, CORE_CHANCE
    PATH_CHANCE, PATH_SHARE_OF_EXPECTED  # of the blocks with the same path
    IS_BEFORE_HEADLINE, DISTANCE_FROM_HEADLINE, BLOCKS_FROM_HEADLINE, TEXT_SHARED_WITH_HEADLINE, PREVIOUS_IS_HEADING
    TYPICAL_BLOCK_SIZE, TYPICAL_LINKED_SHARE, TYPICAL_CHANCE  # of the page's expected content
    IS_HIDDEN_BLOCK, HIDDEN_BESIDE_VISIBLE  # the second says how much visible content a hidden block competes with
    CONTEXT_MEASURES


cdef enum:
    PATH_SLOTS = 256
    MOST_LEVELS = 8  # that are climbed from a block

cdef float SCORE_SCALE = 4  # a score is divided by this to be a measure
cdef float HOPELESS_SCORE = -5  # a block with a lower score does not have that role
cdef float SURE_SCORE = 3  # a content score beyond this, either way, needs no correction
cdef float CORE_SHARE = 0.6


cdef struct PathTotal:
    float size
    float expected


cdef struct PageContext:
    PathTotal paths[<int>PATH_SLOTS]  # a hash table in which a collision only blurs a measure
    float typical_block_size
    float typical_linked_share
    float typical_chance
    float visible_expected


cdef struct Neighbourhood:  # of one block
    float recent_chance
    float coming_chance


cdef void normalise_scores(PageAnalysis* analysis) noexcept nogil:
    """Make the scores for headline, byline and date the logs of chances that add up to one or less on the page."""
    cdef Py_ssize_t index
    cdef float total, best, score
    cdef int role
    analysis.headline = -1
    for role in range(HEADLINE_ROLE, ROLES):
        best = 0  # the score of having no such block
        for index in range(block_count(analysis)):
            if block_at(analysis, index).scores[role] > best:
                best = block_at(analysis, index).scores[role]
                analysis.headline = index if role == HEADLINE_ROLE else analysis.headline
        total = expf(-best)
        for index in range(block_count(analysis)):
            score = block_at(analysis, index).scores[role] - best
            total += expf(score) if score > 2 * HOPELESS_SCORE else 0
        total = best + logf(total)
        for index in range(block_count(analysis)):
            block_at(analysis, index).scores[role] = max(block_at(analysis, index).scores[role] - total, -16)


cdef void add_up_expected(PageAnalysis* analysis) noexcept nogil:
    """Set each region's expected content and each block's `expected_before`, and find the core."""
    cdef Region* regions = analysis.regions.data
    cdef Py_ssize_t index
    cdef float total = 0
    for index in range(analysis.regions.size):
        regions[index].expected = regions[index].chance * regions[index].own_size
        if regions[index].block >= 0:
            block_at(analysis, regions[index].block).expected_before = total
            total += regions[index].expected
    analysis.core = 0
    for index in range(analysis.regions.size - 1, 0, -1):
        regions[regions[index].parent].expected += regions[index].expected
        if not analysis.core and regions[index].children and regions[index].expected > CORE_SHARE * total:
            analysis.core = index


cdef inline bint is_in_hidden(const ScoredBlock* block) noexcept nogil:
    return (block.hints | block.outer_hints) & HIDDEN_HINT


cdef void survey_page(const PageAnalysis* analysis, PageContext* context, Neighbourhood* around) noexcept nogil:
    """Fill in the context of the page, and the chances in each block's Neighbourhood."""
    cdef Py_ssize_t count = block_count(analysis), index
    cdef float weight, running = 0, per_expected = 1 / (analysis.regions.data[0].expected + <float>1e-3)
    cdef const Region* region
    cdef PathTotal* path
    memset(context, 0, sizeof(PageContext))
    for index in range(count):
        region = region_of_block(analysis, index)
        path, weight = &context.paths[region.path >> 1 & PATH_SLOTS - 1], region.chance * region.own_size
        path.size, path.expected = path.size + region.own_size, path.expected + weight
        context.typical_block_size += weight * per_expected * (rough_log(region.own_size) / 2 - 2)
        context.typical_linked_share += weight * per_expected * block_at(analysis, index).measures[<int>LINKED_SHARE]
        context.visible_expected += weight * (not is_in_hidden(block_at(analysis, index)))
        context.typical_chance += weight * per_expected * region.chance
        around[index].recent_chance = running
        running += (region.chance - running) * region.own_size / (region.own_size + <float>150)
    running = 0
    for index in range(count - 1, -1, -1):
        region, around[index].coming_chance = region_of_block(analysis, index), running
        running += (region.chance - running) * region.own_size / (region.own_size + <float>150)


cdef inline int32_t climb_to_hold(const Regions* regions, int32_t start, int32_t other, int* levels) noexcept nogil:
    """Return the innermost region around `start` that holds `other` too, or 0 if that is over MOST_LEVELS up."""
    levels[0] = 0
    while not start <= other < regions.data[start].stop:
        if levels[0] == MOST_LEVELS:
            return 0
        start, levels[0] = regions.data[start].parent, levels[0] + 1
    return start


cdef inline void measure_place(const PageAnalysis* analysis, Py_ssize_t index, float* out) noexcept nogil:
    """Store the measures of where a block is, relative to the expected content, the core and the headline."""
    cdef const Regions* regions = &analysis.regions
    cdef const ScoredBlock* block = block_at(analysis, index)
    cdef const Region* region = &regions.data[block.region]
    cdef const Region* core = &regions.data[analysis.core]
    cdef const Region* headline
    cdef float expected = regions.data[0].expected, per_expected = 1 / (expected + 1)
    cdef int32_t shared
    cdef int levels
    out[<int>SHARE_EXPECTED_BEFORE] = block.expected_before * per_expected
    out[<int>LOG_EXPECTED_BEFORE] = rough_log(block.expected_before / 20) / 3
    out[<int>LOG_EXPECTED_AFTER] = rough_log(
        max(expected - block.expected_before - region.chance * region.own_size, 0) / 20) / 3
    out[<int>LOG_ALL_EXPECTED] = rough_log(expected) / 2 - 4
    out[<int>CORE_CHANCE] = core.expected / (core.size + 1)
    if analysis.core <= block.region < core.stop:
        shared, levels = block.region, 0
        while shared != analysis.core and levels < MOST_LEVELS:
            shared, levels = regions.data[shared].parent, levels + 1
        out[<int>IS_IN_CORE], out[<int>LEVELS_FROM_CORE] = 1, rough_log(levels)
    else:
        climb_to_hold(regions, analysis.core, block.region, &levels)
        out[<int>LEVELS_FROM_CORE] = -rough_log(levels)
        out[<int>DISTANCE_FROM_CORE] = signed_log((region.size_before - core.size_before - (
            core.size if block.region > analysis.core else 0)) / <float>50) / 3
    if analysis.headline >= 0:
        headline = region_of_block(analysis, analysis.headline)
        shared = climb_to_hold(regions, block.region, block_at(analysis, analysis.headline).region, &levels)
        out[<int>IS_BEFORE_HEADLINE] = index < analysis.headline
        out[<int>DISTANCE_FROM_HEADLINE] = 2 - rough_log(fabs(region.size_before - headline.size_before) / 50) / 3
        out[<int>BLOCKS_FROM_HEADLINE] = 2 - rough_log(fabs(index - analysis.headline)) / 2
        out[<int>TEXT_SHARED_WITH_HEADLINE] = regions.data[shared].size / <float>(regions.data[0].size + 1)


cdef inline void measure_context(
    const PageAnalysis* analysis, const PageContext* context, const Neighbourhood* around, Py_ssize_t index, float* out
) noexcept nogil:
    cdef const ScoredBlock* block = block_at(analysis, index)
    cdef const Region* region = &analysis.regions.data[block.region]
    cdef const Region* parent = &analysis.regions.data[region.parent]
    cdef const Region* grandparent = &analysis.regions.data[parent.parent]
    cdef const Region* other
    cdef const PathTotal* path = &context.paths[region.path >> 1 & PATH_SLOTS - 1]
    cdef float per_expected = 1 / (analysis.regions.data[0].expected + 1)
    cdef int role
    memcpy(out, block.measures, sizeof(block.measures))
    for role in range(ROLES):
        out[FIRST_SCORES + role] = max(-12, min(block.scores[role], 12)) / SCORE_SCALE
    out[<int>HANDED_DOWN_SCORE] = max(-12, min(block.handed_down, 12)) / SCORE_SCALE
    if index:
        other = region_of_block(analysis, index - 1)
        out[<int>PREVIOUS_CHANCE], out[<int>PREVIOUS_IS_SIBLING] = other.chance, other.parent == region.parent
        out[<int>PREVIOUS_LOG_SIZE], out[<int>PREVIOUS_IS_HEADING] = rough_log(other.own_size) / 4, other.headings > 0
    if index + 1 < block_count(analysis):
        other = region_of_block(analysis, index + 1)
        out[<int>NEXT_CHANCE], out[<int>NEXT_IS_SIBLING] = other.chance, other.parent == region.parent
        out[<int>NEXT_LOG_SIZE] = rough_log(other.own_size) / 4
    out[<int>RECENT_CHANCE], out[<int>COMING_CHANCE] = around[index].recent_chance, around[index].coming_chance
    out[<int>PARENT_CHANCE] = parent.expected / (parent.size + 1)
    out[<int>GRANDPARENT_CHANCE] = grandparent.expected / (grandparent.size + 1)
    out[<int>PARENT_SHARE_OF_EXPECTED] = parent.expected * per_expected
    out[<int>GRANDPARENT_SHARE_OF_EXPECTED] = grandparent.expected * per_expected
    out[<int>PATH_CHANCE], out[<int>PATH_SHARE_OF_EXPECTED] = path.expected / path.size, path.expected * per_expected
    out[<int>TYPICAL_BLOCK_SIZE], out[<int>TYPICAL_CHANCE] = context.typical_block_size, context.typical_chance
    out[<int>TYPICAL_LINKED_SHARE] = context.typical_linked_share
    if is_in_hidden(block):
        out[<int>IS_HIDDEN_BLOCK], out[<int>HIDDEN_BESIDE_VISIBLE] = 1, rough_log(context.visible_expected / 20) / 2
    measure_place(analysis, index, out)


cdef inline bint is_settled(const ScoredBlock* block) noexcept nogil:
    cdef const float* scores = block.scores
    cdef float best = max(scores[<int>HEADLINE_ROLE], scores[<int>BYLINE_ROLE], scores[<int>DATE_ROLE])
    return best < HOPELESS_SCORE and fabs(block.scores[<int>CONTENT_ROLE]) > SURE_SCORE and (
        block.scores[<int>CONTENT_ROLE] < 0 or not is_in_hidden(block))


cdef int score_in_context(const View* view, PageAnalysis* analysis) except -1 nogil:
    """Add the network's correction to the scores of each block that is in doubt."""
    cdef Py_ssize_t count = block_count(analysis), index
    cdef Neighbourhood* around
    cdef NetworkOnPage network
    cdef PageContext context
    cdef Inputs inputs
    cdef ScoredBlock* block
    cdef float outputs[<int>OUTPUTS]
    cdef int role
    analysis.scratch.size = 0
    reserve_bytes(&analysis.scratch, count * sizeof(Neighbourhood))
    around = <Neighbourhood*>analysis.scratch.data
    survey_page(analysis, &context, around)
    begin_network(&network, &analysis.model.networks[<int>CONTEXT_NETWORK], &analysis.clues.inputs)
    for index in range(count):
        block = block_at(analysis, index)
        if is_settled(block):
            continue
        clear_inputs(&inputs, CONTEXT_MEASURES)
        measure_context(analysis, &context, around, index, inputs.measures)
        add_hint_words(analysis.model, &inputs, HINT_WORD, block.hints)
        add_hint_words(analysis.model, &inputs, INNER_HINT_WORD, block.inner_hints)
        add_hint_words(analysis.model, &inputs, OUTER_HINT_WORD, block.outer_hints)
        add_word(&inputs, LAST_SIGN_WORD, block.last_sign)
        add_word(&inputs, PRECEDING_WORD, block_at(analysis, index - 1).last_sign if index else 0)
        run_network(&network, &inputs, region_of_block(analysis, index).first, slice_of_word(""), outputs)
        for role in range(ROLES):
            block.scores[role] = SCORE_SCALE * inputs.measures[FIRST_SCORES + role] + outputs[role]
    for index in range(count):  # only now, since the measures are of the first chances
        region_of_block(analysis, index).chance = logistic(block_at(analysis, index).scores[<int>CONTENT_ROLE])
    return spend(view.budget, 100 * count)


cdef int analyse_view(View* view, PageAnalysis* analysis, const ModelWeights* model) except -1 nogil:
    """Score the blocks of a view and choose its main content, unless that was done last for the same nodes."""
    if analysis.first == view.first and analysis.last == view.last:
        return 0
    analysis.model, analysis.last = model, -1
    read_page_clues(view, &analysis.clues)
    find_regions(view, &analysis.regions)
    score_regions(view, analysis, True)
    if not block_count(analysis):  # an element that has text always gives some
        score_regions(view, analysis, False)
    normalise_scores(analysis)
    add_up_expected(analysis)
    score_in_context(view, analysis)
    normalise_scores(analysis)
    add_up_expected(analysis)
    choose_content(view, analysis)
    analysis.first, analysis.last = view.first, view.last
    return 0
