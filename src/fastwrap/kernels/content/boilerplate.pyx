# Marks all of a `View` (view.pyx) but its main content as left out, once selection.pyx has chosen the regions to keep.

cdef enum:
    LARGEST_FIGURE = 640  # characters; a `figure` with more text is judged as any other region


cdef inline bint is_figure(const Nodes* nodes, const Region* region) noexcept nogil:
    return nodes.tag[region.first] == T_FIGURE or nodes.tag[region.node] in (T_FIGURE, T_FIGCAPTION)


cdef bint is_among_content(const Regions* regions, const Region* region) noexcept nogil:
    """Return whether the rest of the region around this one is mostly content."""
    cdef const Region* outer = &regions.data[region.parent]
    return outer.holds_kept and (outer.is_kept or 2 * outer.expected > outer.size - region.size)


cdef void keep_pictures_in(View* view, int32_t holder) noexcept nogil:
    """Show an element that has no text, but for the buttons, icons and `noscript` elements in it."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node = holder
    while node <= nodes.last[holder]:
        if nodes.tag[node] in (T_LEAF, T_NOSCRIPT, T_BUTTON, T_SVG):
            view.marks.data[node] = LEFT_OUT
            node = nodes.last[node]
        node += 1


cdef void mark_boilerplate(View* view, const PageAnalysis* analysis, bint keeps_figures) noexcept nogil:
    """Mark all of the view but its main content as left out.

    With `keeps_figures`, a figure among the content keeps its picture and its caption, whatever the caption's score.
    """
    cdef const Nodes* nodes = &view.tree.nodes
    cdef const Regions* regions = &analysis.regions
    cdef uint64_t unusual_hints = HIDDEN_HINT | POPUP_HINT | NOTATION_HINT | hints_in_name(
        analysis.model, slice_of_word("tooltip hidden"))
    cdef int32_t node = view.first, figure_to = -1  # the last node of the figure that is being kept
    cdef const Region* region
    cdef NodePlace place
    cdef bint is_shown
    while node <= view.last:
        region, place = &regions.data[region_of(regions, node)], place_of(regions, node)
        if place == BOUNDS_REGION:
            if keeps_figures and node > figure_to and is_figure(nodes, region) and is_among_content(regions, region):
                figure_to = nodes.last[node] if region.size < LARGEST_FIGURE else figure_to
            is_shown = region.holds_kept or node <= figure_to and nodes.tag[node] not in (T_BUTTON, T_NOSCRIPT)
        elif place == HAS_NO_TEXT:
            is_shown = node <= figure_to or region.holds_kept and (region.is_kept or 2 * region.expected > region.size)
        else:
            is_shown = place == IS_INLINE_TEXT and (region.is_kept or node <= figure_to)
        if not is_shown:
            view.marks.data[node] = REMOVED if nodes.tag[node] == T_RP else LEFT_OUT
        elif place == HAS_NO_TEXT:
            keep_pictures_in(view, node)
        elif place == BOUNDS_REGION and region.first > view.first and not region.hints & unusual_hints:
            if nodes.tag[node] in (T_DIV, T_P, T_LI) or traits_of(nodes.tag[node]) & HEADING:
                view.marks.data[node] = KNOWN_PLAIN
        node = node + 1 if is_shown and place != HAS_NO_TEXT else nodes.last[node] + 1
    view.is_main_content = True
