# Decides which regions of a page are its main content, and marks the rest as left out of the `View` (view.pyx).
#
# Regions are nested blocks of text (regions.pyx). From a region's measures and hints (judge.pxd), a small neural
# network gives two votes: one for the region's own text, and one that is handed down to all the text inside it. A
# text's chance of being content is the logistic function of the sum of its votes. `leave_out_boilerplate` is the entry
# point.

# The threshold is this share of the mean chance of the likely content, so a page of doubtful texts keeps its best.
cdef float KEPT_FROM = 0.65
cdef float HEADING_KEPT_FROM = 0.6, CODE_KEPT_FROM = 0.2  # shares of that threshold, if content follows


cdef struct Passed:  # the total own text of the regions before the current one
    int32_t size
    int32_t prose


cdef inline float rough_log(float value) noexcept nogil:
    """Return roughly ln(1 + value). The result is linear between powers of two."""
    cdef int32_t bits
    value += 1
    memcpy(&bits, &value, 4)
    # A float's bits grow by 0x800000 with each doubling. 0x3F800000 is 1.0, and 0.6931 is ln 2.
    return (bits - 0x3F800000) * <float>(0.6931 / 0x800000)


cdef inline void take_measures(const Regions* regions, Py_ssize_t index, Passed* passed, float* out) noexcept nogil:
    """Store a region's measures in `out`, and add its own text to `passed`. Regions must come in order.

    The constants scale each measure to a range of about one. The weights were fitted with these constants.
    """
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
    out[<int>TEXT_BEFORE_IT] = passed.size * per_text
    out[<int>PROSE_BEFORE_IT] = passed.prose * per_prose
    out[<int>PROSE_AFTER_IT] = (regions.data[0].prose - passed.prose - region.prose) * per_prose
    out[<int>SHARE_OF_PARENT_TEXT] = region.size * per_outer
    out[<int>SHARE_OF_PARENT_PROSE] = region.prose / <float>(outer.prose + 50)
    out[<int>PARENT_LINKED_SHARE] = outer.linked * per_outer
    out[<int>DIRECT_PROSE] = region.direct_prose * per_direct
    out[<int>PARENT_DIRECT_PROSE] = outer.direct_prose * per_direct
    out[<int>LOG_TWINS] = rough_log(regions.twins.data[region.look >> 1 & regions.twins.size - 1] - 1) / 2
    out[<int>HAS_TITLE] = region.titles > 0
    out[<int>IS_BEFORE_TITLE] = index < regions.title and not region.titles
    out[<int>IS_INNERMOST] = region.own_size == region.size
    out[<int>LOG_ALL_PROSE] = rough_log(regions.data[0].prose + 50) / 2 - 4
    passed.size += region.own_size
    passed.prose += region.own_prose


cdef inline void vote(
    const Judgement* judgement, Region* region, const float* measures, float inherited
) noexcept nogil:
    """Run the network on a region, and set its `handed_down` and `chance`.

    `inherited` is its parent's `handed_down`.
    """
    cdef float neurons[<int>NEURONS]
    cdef float handed_down[4]
    cdef float own[4]
    cdef uint64_t hints = region.hints
    cdef int row, index
    memcpy(neurons, judgement.bias, sizeof(neurons))
    for row in range(MEASURES):
        for index in range(NEURONS):
            neurons[index] += measures[row] * judgement.by_measure[row][index]
    while hints:
        row, hints = lowest_bit(hints), hints & (hints - 1)
        for index in range(NEURONS):
            neurons[index] += judgement.by_hint[row][index]
    for index in range(NEURONS):
        neurons[index] = neurons[index] if neurons[index] > 0 else 0
    for index in range(4):  # four sums side by side, which the compiler may not make of one by itself
        handed_down[index] = own[index] = 0
    for row in range(NEURONS // 4):
        for index in range(4):
            handed_down[index] += neurons[4 * row + index] * judgement.handed_down[4 * row + index]
            own[index] += neurons[4 * row + index] * judgement.own[4 * row + index]
    region.handed_down = inherited + handed_down[0] + handed_down[1] + handed_down[2] + handed_down[3]
    region.chance = 1 / (1 + expf(min(-(region.handed_down + own[0] + own[1] + own[2] + own[3]), 30)))


cdef void equalise_tables(const View* view, Regions* regions) noexcept nogil:
    """Give all regions of a table of data their mean chance, weighted by size.

    The table is then kept whole or not at all. A missing cell would pass for an empty one.
    """
    cdef const Nodes* nodes = &view.tree.nodes
    cdef Py_ssize_t index = 0, stop
    cdef int32_t table
    cdef float expected
    while index < regions.size:
        table, stop = regions.data[index].node, index + 1
        if nodes.tag[table] == T_TABLE and kind_of_table(view.tree, table) == DATA_TABLE:
            expected = regions.data[index].chance * regions.data[index].own_size
            while stop < regions.size and regions.data[stop].parent >= index:
                expected, stop = expected + regions.data[stop].chance * regions.data[stop].own_size, stop + 1
            expected /= regions.data[index].size
            for index in range(index, stop):
                regions.data[index].chance = expected
        index = stop


cdef float least_kept_chance(const Regions* regions) noexcept nogil:
    """Return the threshold: KEPT_FROM times the mean chance, with each text weighted by its size and its chance."""
    cdef double expected = 1e-30, squared = 0
    cdef Py_ssize_t index
    for index in range(regions.size):
        expected += regions.data[index].chance * regions.data[index].own_size
        squared += regions.data[index].chance * regions.data[index].chance * regions.data[index].own_size
    return KEPT_FROM * squared / expected


cdef Py_ssize_t find_headline(const Regions* regions, float threshold) noexcept nogil:
    """Return the region of the last `h1` before the middle of the content, or -1.

    An `h1` with a link is taken for the site's name, and skipped.
    """
    cdef Py_ssize_t index, ahead = 0, found = -1
    cdef const Region* region
    for index in range(regions.size):
        ahead += regions.data[index].own_size * (regions.data[index].chance >= threshold)
    for index in range(regions.size):
        region = &regions.data[index]
        if region.titles and region.own_size == region.size and not region.linked:
            found = index
        ahead -= 2 * region.own_size * (region.chance >= threshold)  # twice, so that it runs out halfway
        if ahead < 0:
            break
    return found


cdef void choose_regions(const Nodes* nodes, Regions* regions) noexcept nogil:
    """Set `is_kept` and `holds_kept` of each region.

    A heading or a block of code is too short to judge well, so its threshold is lower if the text after it is kept.
    """
    cdef float threshold = least_kept_chance(regions)
    cdef bint is_next_kept = False
    cdef Py_ssize_t index, headline = find_headline(regions, threshold)
    cdef Region* region
    cdef Region* outer
    for index in range(regions.size - 1, -1, -1):
        region, outer = &regions.data[index], &regions.data[regions.data[index].parent]
        region.is_kept = region.chance >= threshold
        if is_next_kept and nodes.tag[region.node] == T_PRE:
            region.is_kept = region.chance >= threshold * CODE_KEPT_FROM
        elif is_next_kept and region.headings == region.blocks == 1:
            region.is_kept = region.chance >= threshold * HEADING_KEPT_FROM
        region.is_kept |= index == headline
        if region.own_size:
            is_next_kept = region.is_kept
            region.holds_kept |= region.is_kept
        outer.holds_kept |= region.holds_kept


cdef bint shows_pictures(const Judgement* judgement, const Regions* regions, const Region* region) noexcept nogil:
    """Return whether a region's elements with no text, such as images, are kept.

    A figure among the content keeps its picture, even if its caption is left out.
    """
    cdef const Region* outer = &regions.data[region.parent]
    if region.hints & judgement.tag_hints[<int>T_FIGURE] and outer.is_kept and outer.holds_kept:
        return True
    return region.is_kept and region.holds_kept


cdef void mark_left_out(View* view, const Regions* regions, const Judgement* judgement) noexcept nogil:
    """Replace each node's NodeRole in `view.left_out` by whether the node is left out."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node = view.first
    cdef uint8_t* left_out = view.left_out.data
    cdef const Region* region
    cdef uint8_t role
    while node <= view.last:
        region, role = &regions.data[regions.of_node.data[node - view.first]], left_out[node]
        if role == BOUNDS_REGION:
            left_out[node] = not (region.holds_kept or shows_pictures(judgement, regions, region))
        elif role == HAS_NO_TEXT:
            memset(left_out + node, not shows_pictures(judgement, regions, region), nodes.last[node] + 1 - node)
            if unlikely(nodes.last[node] > node) and not left_out[node]:
                leave_out_controls(view, node)
        else:
            left_out[node] = role == IS_NEVER_CONTENT or not region.is_kept
        node = nodes.last[node] + 1 if left_out[node] or role == HAS_NO_TEXT else node + 1
    view.is_whole = False


cdef void leave_out_controls(View* view, int32_t holder) noexcept nogil:
    """Leave out only the text nodes, buttons and `noscript` elements inside `holder`."""
    cdef int32_t node
    for node in range(holder + 1, view.tree.nodes.last[holder] + 1):
        view.left_out.data[node] = view.tree.nodes.tag[node] in (T_LEAF, T_NOSCRIPT, T_BUTTON)


cdef int leave_out_boilerplate(View* view, Regions* regions, const Judgement* judgement) except -1 nogil:
    """Mark all of the view but its main content as left out."""
    cdef Passed passed = Passed(0, 0)
    cdef float measures[<int>MEASURES]
    cdef Py_ssize_t index
    find_regions(view, regions, judgement)
    for index in range(regions.size):
        take_measures(regions, index, &passed, measures)
        vote(judgement, &regions.data[index], measures, regions.data[regions.data[index].parent].handed_down)
    equalise_tables(view, regions)
    choose_regions(&view.tree.nodes, regions)
    mark_left_out(view, regions, judgement)
    return 0
