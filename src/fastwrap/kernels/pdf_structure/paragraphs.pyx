# Joins phrases into lines of running text, and those into paragraphs.
#
# Phrase and Line are declared in phrases.pyx. An em is the font size.

cdef double WIDEST_JUSTIFIED_SPACE = 1.6  # em
cdef double WIDEST_LEADING = 1.5  # em between two lines of a paragraph, which may be double-spaced
cdef double SHORTEST_PROSE_LINE = 11  # em
cdef int MOST_OPEN_PARAGRAPHS = 50  # side by side


@cython.final
cdef class Paragraph:
    cdef list lines
    cdef Frame frame
    cdef double leading  # the gap between its first two lines
    cdef readonly double size
    cdef readonly bint is_bold, is_italic, has_marker, is_upright

    @property
    def box(self):
        return sides_of(self.frame)

    @property
    def text(self):
        """Its lines, with a line feed between each two."""
        return text_of_lines(self.lines)


cdef bint is_same_text_line(Phrase before, Phrase phrase, bint is_prose_marked) except -1:
    """Return whether two neighbours in a line belong together, and are not in two columns of the page.

    Once prose is marked, a label and its value stay together across any gap.
    """
    cdef double gap = (phrase.box.left - before.box.right) / phrase.size
    if gap < WIDEST_SPACE or phrase.text[0] == ":" and is_prose_marked:
        return True
    if is_prose_marked and not (before.is_prose or phrase.is_prose) and fabs(before.size - phrase.size) <= 2 and (
            phrase.order == before.order + 1 or phrase.is_figure or before.text[-1] == ":"):
        return True
    if phrase.order != before.order + 1:
        return False
    return gap < WIDEST_JUSTIFIED_SPACE or before.word_count == 1 and gap < REACH_OF_MARKER


cdef list text_lines_of(list phrases, bint is_prose_marked):
    """Return the lines of running text from top to bottom. Each column of the page has lines of its own."""
    cdef list lines = [], members
    cdef Line line
    cdef Phrase phrase
    for line in lines_of(phrases):
        members = []
        for phrase in line.phrases:
            if members and not is_same_text_line(members[-1], phrase, is_prose_marked):
                lines.append(line_of(members))
                members = []
            members.append(phrase)
        lines.append(line_of(members))
    return lines


cdef bint is_all_bold(Line line) except -1:
    cdef Phrase phrase
    for phrase in line.phrases:
        if not phrase.is_bold:
            return False
    return True


cdef bint has_wide_gap(Line line) except -1:
    cdef Phrase phrase, before = None
    for phrase in line.phrases:
        if before is not None and phrase.box.left - before.box.right > REACH_OF_MARKER * phrase.size:
            return True
        before = phrase
    return False


cdef bint starts_with_label(Line line) except -1:
    cdef Phrase first = line.phrases[0]
    return first.text.find(": ", 0, 25) > 0 and not starts_in_lower_case(first)


cdef bint continues_paragraph(Paragraph paragraph, Line line) except -1:
    cdef Line last = paragraph.lines[-1]
    cdef Phrase first = line.phrases[0]
    cdef double size = paragraph.size, gap = line.box.top - last.box.bottom
    cdef double room = max(paragraph.frame.right, line.box.right) - last.box.right
    cdef bint is_centred = fabs(middle_x(line.box) - middle_x(last.box)) < 0.5 * size
    if first.has_marker or fabs(line.size - size) > 0.12 * size or not -0.4 * size < gap < WIDEST_LEADING * size:
        return False
    if has_wide_gap(last) or has_wide_gap(line) or starts_with_label(last) and starts_with_label(line):
        return False
    if len(paragraph.lines) > 1 and gap > paragraph.leading + 0.3 * size:
        return False
    if starts_in_lower_case(first):
        return gap < 0.7 * size or last.box.right - last.box.left > SHORTEST_PROSE_LINE * size
    if is_all_bold(line) != paragraph.is_bold or gap > 0.7 * size and len(paragraph.lines) == 1:
        return False
    if is_centred and fabs(line.box.left - last.box.left) > size:
        return paragraph.is_bold or len(paragraph.lines) == 1
    if line.box.left > last.box.left + 0.8 * size and len(paragraph.lines) > 1:  # the indent of a new paragraph
        return False
    # A line that was wrapped had no room for the next word.
    return room < first.first_word_width + size and last.box.right - last.box.left > SHORTEST_PROSE_LINE * size


cdef Paragraph paragraph_from(Line line):
    cdef Paragraph paragraph = Paragraph()
    cdef Phrase first = line.phrases[0]
    paragraph.lines, paragraph.frame, paragraph.size = [line], line.box, line.size
    paragraph.is_upright = first.is_upright
    paragraph.is_bold, paragraph.is_italic, paragraph.has_marker = is_all_bold(line), first.is_italic, first.has_marker
    return paragraph


cdef list paragraphs_of(list phrases, bint is_prose_marked):
    cdef list paragraphs = [], open_paragraphs = []
    cdef Paragraph paragraph, above
    cdef Line line
    for line in text_lines_of(phrases, is_prose_marked):
        above = None
        for paragraph in open_paragraphs:
            if overlap_x(paragraph.frame, line.box) > 0 and (
                    above is None or paragraph.frame.bottom > above.frame.bottom):
                above = paragraph
        if above is not None and continues_paragraph(above, line):
            if len(above.lines) == 1:
                above.leading = line.box.top - above.frame.bottom
            above.lines.append(line)
            above.frame = frame_around(above.frame, line.box)
            above.is_bold = above.is_bold and is_all_bold(line)
        else:
            paragraphs.append(paragraph_from(line))
            open_paragraphs = [paragraph for paragraph in open_paragraphs[-MOST_OPEN_PARAGRAPHS:]
                               if paragraph.frame.bottom > line.box.top - 2 * WIDEST_LEADING * paragraph.size]
            open_paragraphs.append(paragraphs[-1])
    return paragraphs


cdef inline bint is_long(Phrase phrase) noexcept:
    return phrase.box.right - phrase.box.left > SHORTEST_PROSE_LINE * phrase.size
