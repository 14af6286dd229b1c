# Tells the paragraphs of prose from the wrapped cells of a table, which look much the same.
#
# The order of the page's content is the best clue: the cells of a row follow each other in it, and so do the lines of a
# paragraph. Paragraph is declared in paragraphs.pyx. `judge` weighs the evidence; see pdf/scorers.py.

cdef double NARROWEST_PROSE = 6  # em


cdef Phrase neighbour_beside(Paragraph paragraph, list phrases, int order):
    """Return the phrase with this number in the page's content if it stands beside a paragraph, or else None."""
    cdef Phrase other = phrases[order] if 0 <= order < len(phrases) else None
    if other is None or other.is_taken or overlap_x(other.box, paragraph.frame) > 0:
        return None
    return other if overlap_y(other.box, paragraph.frame) > -other.size / 2 else None


cdef bint has_longer_ruling_near(Frame box, list level, double size) except -1:
    """Return whether a ruling passes closely above or below a box, and reaches well beyond it."""
    cdef Ruling ruling
    for ruling in level_rulings_in(level, Frame(box.left, box.top - 1.2 * size, box.right, box.bottom + 1.2 * size)):
        if ruling.end - ruling.start > box.right - box.left + 3 * size:
            return True
    return False


cdef int count_aligned_gaps(list lines) except -1:
    """Return how many lines have a gap that ends where one in the line above does."""
    cdef Line above, line
    cdef Phrase phrase
    cdef int count = 0
    for above, line in zip(lines, lines[1:]):
        if len(above.phrases) > 1 and len(line.phrases) > 1:
            starts = {rint(phrase.box.left) for phrase in above.phrases[1:]}
            count += not starts.isdisjoint([rint(phrase.box.left) for phrase in line.phrases[1:]])
    return count


cdef dict prose_features(Paragraph paragraph, list phrases, list level, double text_width):
    """`phrases` are all those of the page, in the order of its content. `text_width` is that of all of them."""
    cdef Line line, top = paragraph.lines[0]
    cdef Phrase other, first = top.phrases[0], last = (<Line>paragraph.lines[-1]).phrases[-1]
    cdef double size = paragraph.size, width = paragraph.frame.right - paragraph.frame.left
    cdef int flush_left = 0, flush_right = 0, cells_beside = 0, count = len(paragraph.lines)
    cdef int interruptions = 0, next_order = first.order
    for line in paragraph.lines:
        interruptions += (<Phrase>line.phrases[0]).order != next_order
        next_order = (<Phrase>line.phrases[-1]).order + 1
        flush_left += line.box.left - paragraph.frame.left < 1 or first.has_marker
        flush_right += paragraph.frame.right - line.box.right < 1
        for other in (neighbour_beside(paragraph, phrases, (<Phrase>line.phrases[0]).order - 1),
                      neighbour_beside(paragraph, phrases, (<Phrase>line.phrases[-1]).order + 1)):
            cells_beside += other is not None and not is_long(other) and not starts_in_lower_case(other)
    cdef Phrase before = neighbour_beside(paragraph, phrases, first.order - 1)
    cdef Phrase after = neighbour_beside(paragraph, phrases, last.order + 1)
    return {
        "bias": 1,
        "lines": log(min(count, 12)),
        "width": log(max(min(width / size, 40) / 15, 0.1)),
        "fills_text_width": width > 0.85 * text_width,
        "is_interrupted": min(interruptions, 2),
        "aligned_gaps": count_aligned_gaps(paragraph.lines) / (count - 1.0),
        "is_justified": count > 2 and min(flush_left, flush_right) >= count - 1,
        "is_ragged_at_left": flush_left + (top.box.left > paragraph.frame.left + 1) < count,  # an indent is not
        "has_marker": paragraph.has_marker,
        "is_shaded": first.shade != WHITE,
        "has_ruling_near": has_longer_ruling_near(paragraph.frame, level, size),
        "short_cells_beside": min(cells_beside, 2),
        "neighbours_beside": (before is not None) + (after is not None),
        "runs_on_from_beside": before is not None and is_long(before) and starts_in_lower_case(first),
        "runs_on_to_beside": after is not None and is_long(after) and starts_in_lower_case(after),
    }


cdef bint may_be_prose(Paragraph paragraph) except -1:
    """Prose has several wide lines. It has no line with several figures that stand apart, as a table's row does."""
    cdef Line line
    cdef Phrase phrase
    for line in paragraph.lines:
        if len([phrase for phrase in line.phrases if phrase.is_figure]) > 2:
            return False
    return len(paragraph.lines) > 1 and paragraph.frame.right - paragraph.frame.left > NARROWEST_PROSE * paragraph.size


cdef list mark_prose(list phrases, list level, judge):
    """Mark the phrases that are in prose and in no table, and return the paragraphs of prose."""
    cdef Phrase phrase
    cdef Line line
    cdef Paragraph paragraph
    cdef Frame text = no_frame()
    cdef list free = [phrase for phrase in phrases if not phrase.is_taken and phrase.is_upright], prose = []
    for phrase in phrases:
        text = frame_around(text, phrase.box)
    for paragraph in paragraphs_of(free, False):
        if may_be_prose(paragraph):
            if judge.is_prose(prose_features(paragraph, phrases, level, text.right - text.left), paragraph):
                prose.append(paragraph)
    for paragraph in prose:
        for line in paragraph.lines:
            for phrase in line.phrases:
                phrase.is_prose = True
    return prose
