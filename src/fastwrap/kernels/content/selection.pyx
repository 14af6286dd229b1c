# Decides from their scores which regions of a `View` (view.pyx) are its main content.
#
# Regions and blocks are explained in regions.pyx, and their chances come from context_scores.pyx. A threshold decides,
# and a few rules then correct what the corpus has too few examples of.

# The threshold is this share of the mean chance of the likely content, so a page of doubtful texts keeps its best.
cdef float KEPT_FROM = 0.55
cdef float DOUBTFUL_MEAN = 0.3  # below this mean the chances say little, and the share falls with the mean

cdef enum:
    LONGEST_BUTTON = 20  # characters; a longer one may be the question of a folded answer
    LONGEST_NOTICE = 1500  # characters; a longer hidden text is left to the model, since it may be the article
    LEAST_COPIED_SIZE = 500  # characters; a shorter text may be repeated on purpose, as a refrain is


cdef void equalise_tables(const View* view, Regions* regions) noexcept nogil:
    """Give all regions of a table of data their mean chance, weighted by size.

    The table is then kept whole or not at all. A missing cell would pass for an empty one.
    """
    cdef Py_ssize_t index = 0, inner
    cdef Region* table
    while index < regions.size:
        table = &regions.data[index]
        if view.tree.nodes.tag[table.node] != T_TABLE or not table.expected or (
                kind_of_table(view.tree, table.node) != DATA_TABLE):
            index += 1
            continue
        for inner in range(index, table.stop):
            regions.data[inner].chance = table.expected / table.size
        index = table.stop


cdef float least_kept_chance(const Regions* regions) noexcept nogil:
    """Return the threshold: KEPT_FROM times the mean chance, with each text weighted by its size and its chance."""
    cdef double expected = 1e-30, squared = 1e-60
    cdef Py_ssize_t index
    for index in range(regions.size):
        expected += <double>regions.data[index].chance * regions.data[index].own_size
        squared += <double>regions.data[index].chance * regions.data[index].chance * regions.data[index].own_size
    return KEPT_FROM * squared / expected * min(1, squared / expected / DOUBTFUL_MEAN)


cdef inline bint is_listing_or_data(const View* view, const Region* region) noexcept nogil:
    cdef int32_t tag = view.tree.nodes.tag[region.node]
    if is_code_listing(view.tree, region.node):
        return True
    return tag == T_TABLE and 2 * region.linked < region.size and not region.repeated and (
        kind_of_table(view.tree, region.node) == DATA_TABLE)


cdef void keep_code_and_tables(const View* view, Regions* regions) noexcept nogil:
    """Keep the code or the table that directly follows content nearby. The model knows little of either."""
    cdef Py_ssize_t index, inner, previous = -1  # the last block so far
    cdef bint is_nearby
    cdef Region* region
    for index in range(1, regions.size):
        region = &regions.data[index]
        is_nearby = previous >= regions.data[region.parent].parent  # inside the region's grandparent
        if not region.is_kept and is_nearby and regions.data[previous].is_kept:
            if is_listing_or_data(view, region):
                for inner in range(index, region.stop):
                    regions.data[inner].is_kept = True
        previous = index if region.own_size else previous


cdef void keep_summaries(const View* view, Regions* regions) noexcept nogil:
    """Keep the `summary` of a folded text that is kept. Without its question, an answer would seem to be another's."""
    cdef Py_ssize_t index, inner
    cdef const Region* summary
    for index in range(1, regions.size):
        summary = &regions.data[index]
        if view.tree.nodes.tag[summary.first] == T_SUMMARY and summary.stop < regions.data[summary.parent].stop:
            if regions.data[summary.stop].is_kept:
                for inner in range(index, summary.stop):
                    regions.data[inner].is_kept = True


cdef void keep_all_posts(Regions* regions) noexcept nogil:
    """Keep a short post among long ones. It has the same path as most of the kept text, in a record of its own."""
    cdef Py_ssize_t index
    cdef Region* region
    cdef uint32_t main_path = 0, previous_path = 0
    cdef int64_t lead = 0, all_kept = 0, kept = 0, count = 0, kept_count = 0
    for index in range(regions.size):  # a weighted majority vote, after Boyer and Moore
        region = &regions.data[index]
        if region.is_kept and region.own_size:
            all_kept += region.own_size
            lead += region.own_size if region.path == main_path else -region.own_size
            if lead < 0:
                main_path, lead = region.path, -lead
    for index in range(regions.size):
        region = &regions.data[index]
        if not region.own_size:
            continue
        if region.path == main_path == previous_path:  # these are the paragraphs of one text
            return
        previous_path = region.path
        if region.path == main_path:
            count, kept_count, kept = count + 1, kept_count + region.is_kept, kept + region.own_size * region.is_kept
    if kept_count >= 2 and 2 * kept_count >= count and 2 * kept > all_kept:
        for index in range(regions.size):
            regions.data[index].is_kept |= regions.data[index].path == main_path and not regions.data[index].linked


cdef void drop_hidden_notices(const PageAnalysis* analysis) noexcept nogil:
    """Drop each small hidden region that no class calls content or a tab, if the page also shows some prose."""
    cdef const Regions* regions = &analysis.regions
    cdef Slice names = slice_of_word("content article text message product more tab")
    cdef uint64_t content_hints = hints_in_name(analysis.model, names)
    cdef Py_ssize_t index = 0, inner
    cdef int64_t visible_prose = 0
    cdef const Region* region
    while index < regions.size:
        region = &regions.data[index]
        visible_prose += region.own_prose * (region.is_kept and not region.hints & HIDDEN_HINT)
        index = region.stop if region.hints & HIDDEN_HINT else index + 1
    if visible_prose:
        for index in range(regions.size):
            region = &regions.data[index]
            if region.hints & HIDDEN_HINT and not (region.hints & content_hints or region.titles):
                for inner in range(index, region.stop if region.size < LONGEST_NOTICE else index):
                    regions.data[inner].is_kept = False


cdef const Piece* next_piece_with_ink(const Nodes* nodes, const Piece* piece, int32_t root) noexcept nogil:
    """Return the first piece of visible text from `piece` on, or NULL if the subtree `root` has no more."""
    while piece != nodes.pieces + nodes.piece_count and piece.position <= nodes.last[root] + 1:
        if piece.kind & (HAS_INK | HIDDEN) == HAS_INK and piece.owner >= root:
            return piece
        piece += 1
    return NULL


cdef bint has_same_text(const Tree* tree, const Region* one, const Region* other) noexcept nogil:
    cdef Py_ssize_t hint = 0
    cdef const Piece* piece = tree.nodes.pieces + first_piece_from(&tree.nodes, one.first, &hint)
    cdef const Piece* other_piece = tree.nodes.pieces + first_piece_from(&tree.nodes, other.first, &hint)
    if one.children or other.children:
        return False
    while True:
        piece = next_piece_with_ink(&tree.nodes, piece, one.first)
        other_piece = next_piece_with_ink(&tree.nodes, other_piece, other.first)
        if piece == NULL or other_piece == NULL:
            return piece == other_piece
        if not slices_equal(without_spaces(piece_source(tree, piece)), without_spaces(piece_source(tree, other_piece))):
            return False
        piece, other_piece = piece + 1, other_piece + 1


cdef void drop_second_copies(const View* view, Regions* regions) noexcept nogil:
    """Drop each large region that only repeats kept blocks. Pages may have their text once for each screen size."""
    cdef Py_ssize_t index, inner
    cdef const Region* block
    cdef Region* region
    cdef bint is_copy
    for index in range(regions.size - 1, 0, -1):  # backwards, so that the earlier copy is not yet dropped
        region = &regions.data[index]
        if not (region.children and region.size >= LEAST_COPIED_SIZE and region.repeated == region.size):
            continue
        if regions.data[region.parent].repeated == regions.data[region.parent].size:
            continue
        is_copy = not traits_of(view.tree.nodes.tag[region.first]) & TABLE_PART
        for inner in range(index, region.stop):
            block = &regions.data[inner]
            if is_copy and block.own_size and block.is_kept:
                is_copy = regions.data[block.earlier_copy].is_kept and block.earlier_copy < index and (
                    has_same_text(view.tree, block, &regions.data[block.earlier_copy]))
        for inner in range(index, region.stop if is_copy else index):
            regions.data[inner].is_kept = False


cdef void choose_by_chances(const View* view, PageAnalysis* analysis) noexcept nogil:
    """An `h1` headline is kept, and a button among content is not."""
    cdef Regions* regions = &analysis.regions
    cdef Py_ssize_t index
    cdef Region* region
    cdef float threshold
    equalise_tables(view, regions)
    threshold = least_kept_chance(regions)
    for index in range(regions.size):
        region = &regions.data[index]
        region.is_kept = region.chance >= threshold
        if region.titles and region.block >= 0 and region.block == analysis.headline:
            region.is_kept = True
        if index and view.tree.nodes.tag[region.node] == T_BUTTON and region.size < LONGEST_BUTTON:
            region.is_kept &= region.headings > 0 or 4 * region.chance * region.size > regions.data[0].expected
    keep_code_and_tables(view, regions)
    keep_summaries(view, regions)
    keep_all_posts(regions)
    drop_hidden_notices(analysis)
    drop_second_copies(view, regions)


cdef bint is_converted_pdf(const Tree* tree) noexcept nogil:
    """Return whether the page's root has the attribute that pdf/markup.py gives it."""
    cdef AttributeCursor cursor
    cdef Slice value
    cdef int32_t node
    for node in range(min(2, tree.nodes.last[0] + 1)):
        if tree.nodes.tag[node] == T_HTML and tree.nodes.attributes[node]:
            cursor = attributes_at(tree, tree.nodes.attributes[node])
            return find_attribute(&cursor, slice_of_word("data-from-pdf"), &value)
    return False


cdef void choose_content(const View* view, PageAnalysis* analysis) noexcept nogil:
    """Set `is_kept` and `holds_kept` of each region. A PDF has no boilerplate but its running headers and footers."""
    cdef Regions* regions = &analysis.regions
    cdef Py_ssize_t index
    cdef Region* region
    if is_converted_pdf(view.tree):
        for index in range(regions.size):
            region = &regions.data[index]
            region.is_kept = not index or view.tree.nodes.tag[region.node] not in (T_HEADER, T_FOOTER)
    else:
        choose_by_chances(view, analysis)
    for index in range(regions.size - 1, -1, -1):
        region = &regions.data[index]
        region.holds_kept |= region.is_kept and region.own_size > 0
        regions.data[region.parent].holds_kept |= region.holds_kept
