# Finds the lines of a page that may be one table: those inside a lattice of rulings, or those that have gaps in them.
#
# A caption is a title or a note that stands above or below a table. An em is the font size.

cdef double WIDEST_ROW_GAP = 2.6  # em between two lines of one table
cdef int MOST_LINES_WITHOUT_GAP = 25  # in a row, as in a cell that wraps
cdef int LEAST_CAPTION_WORDS = 5


@cython.final
cdef class Region:
    cdef list lines
    cdef list waiting  # the lines with one phrase that have come since its last line with a gap
    cdef Frame box  # around `lines`


cdef bint is_caption(Line line, int column_count) except -1:
    """Return whether a line is running text that starts at the left of a table, and passes over its columns."""
    cdef Phrase phrase = line.phrases[-1]
    return len(line.phrases) <= 2 and (<Phrase>line.phrases[0]).first == 0 and phrase.last > phrase.first and (
        phrase.word_count >= LEAST_CAPTION_WORDS or phrase.first == 0 and len(line.phrases) == 1 and column_count > 2)


cdef bint is_loose(Line line, int column_count) except -1:
    return not header_of(line) and (len(line.phrases) == 1 or is_caption(line, column_count))


cdef bint is_page_footer(Line line, Line above, int column_count) except -1:
    """Return whether a table's last line is sparse, smaller and set apart, as an address and a page number are."""
    return (len(line.phrases) < column_count and line.size < 0.92 * above.size
            and line.box.top - above.box.bottom > above.size)


cdef list without_loose_lines(list lines, int column_count):
    """Return the lines of a region without a preamble, and without captions and lone phrases at both ends."""
    if not header_of(lines[0]):
        lines = without_preamble(lines, column_count)
    cdef int first = 0, stop = len(lines)
    if stop > 2 and is_page_footer(lines[-1], lines[-2], column_count):
        stop -= 1
    while first < stop and is_loose(lines[first], column_count):
        first += 1
    while first < stop and is_loose(lines[stop - 1], column_count):
        stop -= 1
    return lines[first:stop]


cdef list without_preamble(list lines, int column_count):
    """Return the lines from the first full one on, if a gap sets it apart from a block of sparse lines above.

    An address and a date often stand so above a table, and happen to line up with its columns.
    """
    cdef Line line, before, first = lines[0]
    cdef int index
    cdef double gap, widest_gap = 0
    for index in range(1, min(len(lines) - 1, 2 * MOST_HEADER_LINES)):
        before, line = lines[index - 1], lines[index]
        gap = (line.box.top - before.box.bottom) / line.size
        if len(before.phrases) > max(2, column_count // 2):
            break
        if len(line.phrases) > max(2, column_count // 2):
            if (index > 1 or ":" in text_of_line(first)) and gap > widest_gap + 0.5 and not is_data_line(line):
                return lines[index:]
            break
        widest_gap = max(widest_gap, gap)
    return lines


cdef bint has_prose_in(Frame box, list prose) except -1:
    cdef Paragraph paragraph
    for paragraph in prose:
        if overlap_x(paragraph.frame, box) > 1 and overlap_y(paragraph.frame, box) > 1:
            return True
    return False


cdef list divided_by_prose(list lines, list prose):
    """Return the lines, cut in two wherever a column of prose runs through one."""
    cdef list divided = [], members
    cdef Line line
    cdef Phrase phrase
    for line in lines:
        if len(line.phrases) == 1 or not has_prose_in(line.box, prose):
            divided.append(line)
            continue
        members = []
        for phrase in line.phrases:
            if members and has_prose_in(
                    Frame((<Phrase>members[-1]).box.right, line.box.top, phrase.box.left, line.box.bottom), prose):
                divided.append(line_of(members))
                members = []
            members.append(phrase)
        divided.append(line_of(members))
    return divided


cdef bint passes_gaps(Line line, Line other) except -1:
    """Return whether a line's first phrase reaches over two phrases of another line."""
    cdef Phrase phrase, first = line.phrases[0]
    return len([phrase for phrase in other.phrases if overlap_x(phrase.box, first.box) > 0]) > 1


cdef bint takes_line(Region region, Line line, list prose) except -1:
    """Return whether a line that lies below a region can be a part of it."""
    cdef Line last = (region.waiting or region.lines)[-1], waiting
    cdef double gap = line.box.top - last.box.bottom
    if header_of(line):
        return header_of(line) == header_of(last)
    if header_of(region.lines[-1]):  # a note may stand between a header and its rows
        return gap < 2 * WIDEST_ROW_GAP * line.size and len(region.waiting) < MOST_HEADER_LINES
    if gap > WIDEST_ROW_GAP * min(line.size, last.size) or len(region.waiting) > MOST_LINES_WITHOUT_GAP:
        return False
    if has_prose_in(Frame(region.box.left, last.box.bottom, region.box.right, line.box.top), prose):
        return False
    if len(line.phrases) == 1:
        return line.size < 1.25 * (<Line>region.lines[-1]).size
    # One line across the columns may head a group of rows. Two are the note of one table and the title of the next.
    cdef list crossing = [waiting for waiting in region.waiting if passes_gaps(waiting, region.lines[-1])]
    return len(crossing) < 2 or len(region.lines) < 3 and not is_long((<Line>crossing[0]).phrases[0])


cdef bint is_in_header_of(Region region, Line line) except -1:
    return header_of(line) and header_of(line) == header_of(region.lines[-1])


cdef list regions_of(list lines, list prose):
    """Return the runs of lines that start and end with a line that has a gap. A known header starts a run."""
    cdef list regions = [], open_regions = []
    cdef Region region, found
    cdef Line line, added
    for line in lines:
        found = None
        for region in open_regions:
            if found is None and (overlap_x(region.box, line.box) > 0 or is_in_header_of(region, line)):
                found = region
        if found is None and open_regions and len(line.phrases) == 1:
            region = open_regions[-1]
            if len(region.lines) <= 3 and line.box.right < region.box.left:  # a label under an empty corner
                found = region
        if found is not None and not takes_line(found, line, prose):
            open_regions.remove(found)
            found = None
        if len(line.phrases) == 1 and not header_of(line):
            if found is not None:
                found.waiting.append(line)
            continue
        if found is None:
            found = Region()
            found.lines, found.waiting, found.box = [], [], line.box
            regions.append(found)
            open_regions = [*open_regions[-MOST_OPEN_PARAGRAPHS:], found]
        for added in [*found.waiting, line]:
            found.lines.append(added)
            found.box = frame_around(found.box, added.box)
        found.waiting = []
    return regions


cdef double nearest_border(list level, Frame box, double start, double reach) except? -1:
    """Return the distance to the nearest ruling across a box's width, within `reach` below `start`, or infinity.

    A negative `reach` looks above.
    """
    cdef Ruling ruling
    cdef double nearest = INFINITY
    for ruling in level:
        if 0 <= (ruling.place - start) / reach <= 1 and share_covered(ruling, box) > 0.85:
            nearest = min(nearest, fabs(ruling.place - start))
    return nearest


cdef list lines_next_to(Frame box, list lines, int direction):
    """Return the few free lines above (-1) or below (1) a box that overlap it from left to right, the nearest first."""
    cdef Line line
    cdef list found = [
        line for line in lines
        if overlap_x(line.box, box) > 0 and not (<Phrase>line.phrases[0]).is_taken
        and (middle_y(line.box) > box.bottom - 1 if direction > 0 else middle_y(line.box) < box.top + 1)]
    return found[::direction]


cdef bint goes_on_in(Line line, Line below) except -1:
    """Return whether the first phrase of the line below continues a line: it is close, flush, and in lower case."""
    cdef Phrase phrase = below.phrases[0]
    return starts_in_lower_case(phrase) and fabs(phrase.box.left - line.box.left) < 1 and (
        below.box.top - line.box.bottom < 0.35 * line.size) and is_data_line(below)


cdef list loose_ends(Frame box, list columns, list lines, list level, list table_lines, int direction):
    """Return the lines with one phrase that belong to a table's header (-1), or that wrap from its last row (1)."""
    cdef list taken = []
    cdef Line line, last = table_lines[0] if direction < 0 else table_lines[-1]
    cdef Phrase phrase
    cdef double border = nearest_border(level, box, middle_y(last.box), direction * 5 * last.size)
    cdef double origin = middle_y(last.box), distance
    cdef bint is_inside_border, fits_column, is_wrapped
    for line in lines_next_to(box, lines, direction)[:MOST_HEADER_LINES]:
        if line in table_lines:
            continue
        phrase, distance = line.phrases[0], fabs(middle_y(line.box) - origin)
        is_inside_border, fits_column = distance < border < INFINITY, find_covered(columns, phrase) <= 1
        if len(line.phrases) > 1 or phrase.header or distance > border or line.size > 1.25 * last.size or (
                -overlap_y(line.box, last.box) > (1.2 if is_inside_border or direction < 0 else 0.5) * last.size):
            break
        is_wrapped = overlap_y(line.box, last.box) > 0.2 * line.size or (
            starts_in_lower_case(phrase) if direction > 0 else goes_on_in(line, last))
        if phrase.first == 0 and not (fits_column and (is_inside_border or is_wrapped)):
            break
        if not is_inside_border and not fits_column and (
                direction > 0 or fabs(middle_x(line.box) - middle_x(box)) < line.size):  # a centred title
            break
        taken.append(line)
        last = line
    return taken[::direction]


cdef list unruled_rest(Frame box, list columns, list lines, int direction):
    """Return the lines above (-1) or below (1) a lattice that continue its columns with no ruling between them."""
    cdef list taken = [], waiting = []
    cdef Line line
    cdef Phrase phrase
    cdef Frame last = box
    for line in lines_next_to(box, lines, direction):
        if -overlap_y(line.box, last) > 1.5 * line.size:
            break
        if line.box.left < box.left - 2 or line.box.right > box.right + 2:
            break
        for phrase in line.phrases:
            if column_at(columns, phrase.box.left + 2) != column_at(columns, phrase.box.right - 2):
                return taken
        waiting += line.phrases
        if column_at(columns, line.box.left + 2) != column_at(columns, line.box.right - 2) and (
                2 * len(line.phrases) >= len(columns)):
            taken, waiting = taken + waiting, []
        elif len(waiting) > 3:
            break
        last = line.box
    return taken
