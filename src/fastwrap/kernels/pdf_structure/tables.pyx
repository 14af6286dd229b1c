# Builds a table from its phrases and its columns: the header, the rows, and the cells that span several of either.
#
# A band is the space between two level rulings, and rows.pyx divides each band into rows. An em is the font size.

cdef int MOST_HEADER_LINES = 8


@cython.final
cdef class Table:
    cdef readonly list cells  # no two overlap; by rows, and from left to right
    cdef readonly int row_count, column_count, header_row_count
    cdef readonly list middles  # of its columns
    cdef readonly bint has_bold_start  # its first line is bold
    cdef Frame frame

    @property
    def box(self):
        return sides_of(self.frame)


cdef bint is_year(str text) except -1:
    return len(text) >= 4 and text[:2] in ("19", "20") and text[2:4].isdigit() and text[4:5] not in (".", ",")


cdef bint is_data_line(Line line) except -1:
    """Return whether a line's values have an amount, or half are figures but no years. Its first column is a label."""
    cdef Phrase phrase
    cdef int figures = 0, values = 0
    for phrase in line.phrases:
        if phrase.first > 0:
            if is_amount(phrase) and not phrase.text.endswith("%"):
                return True
            values += 1
            figures += phrase.is_figure and not is_year(phrase.text) and phrase.text[0] not in "(%€$£#"
            figures += phrase.is_figure and phrase.text[0] in "€$£" and len(phrase.text) > 1
    return figures and 2 * figures >= values


cdef list row_rulings(list rulings, Frame box, list columns, bint is_ruled):
    """Return the heights at which a ruling divides rows. A short one, such as an underline, does not."""
    cdef list heights = []
    cdef Ruling ruling
    cdef Column column
    cdef bint divides
    for ruling in rulings:
        divides = share_covered(ruling, box) > 0.5
        if is_ruled and not divides:
            for column in columns:
                divides |= ruling.start < column.left + SAME_PLACE and column.right - SAME_PLACE < ruling.end
        if divides and box.top + 1 < ruling.place < box.bottom - 1 and (not heights or ruling.place > heights[-1]):
            heights.append(ruling.place)
    return heights


cdef int count_lines_above(list lines, double height) except -1:
    cdef int count = 0
    while count < len(lines) and middle_y((<Line>lines[count]).box) < height:
        count += 1
    return count


cdef bint is_set_alike(Line line, Line other) except -1:
    """Return whether two lines start in one column, and have the same weight and shade."""
    cdef Phrase first = line.phrases[0], other_first = other.phrases[0]
    is_shaded_alike = are_alike(first.shade, other_first.shade)
    return first.first == other_first.first and is_shaded_alike and is_all_bold(line) == is_all_bold(other)


cdef int count_ruled_header_lines(list lines, list heights, list rulings, Frame box) except -1:
    """Return how many lines lie above the ruling that ends the header, or 0 if no ruling does."""
    cdef double height
    cdef int count, data_lines
    cdef Line line
    cdef Phrase phrase
    cdef bint ends_with_spanner
    for height in heights:
        count = count_lines_above(lines, height)
        if not count or not is_ruled_at(rulings, height, height, box.left + 0.05 * (box.right - box.left)):
            continue
        data_lines = len([line for line in lines[:count] if is_data_line(line)])
        if count > MOST_HEADER_LINES or count == len(lines) or data_lines > 1:
            return 0
        if data_lines == count == 1 and len(heights) > 2 and is_set_alike(lines[0], lines[1]):
            return 0  # the first of many ruled rows
        ends_with_spanner = False
        for phrase in (<Line>lines[count - 1]).phrases:
            ends_with_spanner |= phrase.last > phrase.first
        if not ends_with_spanner or is_data_line(lines[count]) or count + 1 == len(lines):
            return count
    return 0


cdef int count_known_header_lines(list lines) except -1:
    """Return how many lines are in a known header. That takes in a line of units under it, such as (kg)."""
    cdef int count = 0
    while count < len(lines) and (header_of(lines[count]) or count and has_only_units(lines[count])):
        count += 1
    return count


cdef bint has_only_units(Line line) except -1:
    cdef Phrase phrase
    for phrase in line.phrases:
        if phrase.text not in "$€£¥%" and (phrase.text[0] not in "([" or phrase.is_figure and len(phrase.text) > 3):
            return False
    return True


cdef bint any_data_line(list lines) except -1:
    return any([is_data_line(line) for line in lines])


cdef int count_unruled_header_lines(list lines) except -1:
    """Return how many lines come before the first line of figures, without the labels that stand alone before it."""
    cdef int count = 0
    cdef Line line
    while count < len(lines) and not is_data_line(lines[count]):
        count += 1
    if count < len(lines) and count <= MOST_HEADER_LINES:
        if len(lines[count].phrases) > 2 and all([len(line.phrases) == 1 for line in lines[:count]]):
            return 0  # a lone text heads a group of rows, or starts a wrapped cell
        while count > 1 and len((<Line>lines[count - 1]).phrases) == 1 and (
                (<Phrase>(<Line>lines[count - 1]).phrases[0]).first == 0):
            count -= 1
        # Lines that are as full as those of the body are rows of their own.
        if len([line for line in lines[:count] if (<Phrase>line.phrases[0]).first == 0 and len(line.phrases) > 1]) <= 2:
            return count
    return len(lines) > 1 and is_all_bold(lines[0]) and not is_all_bold(lines[1])


cdef int span_unruled_edges(list lines, list columns, list upright) except -1:
    """Widen each phrase of a band over the edges that have no ruling at its height, if it is alone in that space."""
    cdef Line line
    cdef Phrase phrase
    cdef int first, last
    cdef double height
    cdef list spaces = []
    cdef set shared = set(), seen
    for line in lines:
        seen = set()
        for phrase in line.phrases:
            first, last, height = phrase.first, phrase.last, middle_y(phrase.box)
            while first and is_open_edge(columns[first], upright, height):
                first -= 1
            while last + 1 < len(columns) and is_open_edge(columns[last + 1], upright, height):
                last += 1
            if (first, last) != (phrase.first, phrase.last):
                spaces.append((phrase, first, last))
                if first in seen:
                    shared.add(first)
            seen.add(first)
    for phrase, first, last in spaces:
        if first not in shared:
            phrase.first, phrase.last = first, last
    return 0


cdef inline bint is_open_edge(Column column, list upright, double height) except -1:
    return column.is_ruled and not is_ruled_at(upright, column.edge - 1, column.edge + 2 * SAME_PLACE, height)


cdef bint is_one_text(list phrases, int band_count) except -1:
    """Return whether the phrases that no ruling divides, in several bands of one column, are one cell."""
    cdef Phrase phrase, before = None
    cdef int capitals = 0
    for phrase in phrases:
        if before is not None and (
                phrase.last != before.last or phrase.is_figure and before.is_figure
                or phrase.box.top - before.box.bottom > 0.6 * phrase.size):
            return False
        capitals += not starts_in_lower_case(phrase)
        before = phrase
    return band_count < 3 or capitals < band_count


cdef list take_tall_cells(list bands, list heights, list columns, list rulings):
    """Take out of the bands the cells that span several, and return them. Their `top` and `bottom` count bands."""
    cdef list cells = [], phrases
    cdef int index, top, bottom
    cdef Column column
    cdef Phrase phrase
    cdef Cell cell
    for index, column in enumerate(columns):
        top = 0
        for bottom in range(len(bands)):
            if bottom < len(heights) and not is_ruled_at(
                    rulings, heights[bottom], heights[bottom], (column.left + column.right) / 2):
                continue
            if bottom > top:
                phrases = [phrase for band in bands[top : bottom + 1] for phrase in band if phrase.first == index]
                if phrases and is_one_text(phrases, bottom + 1 - top):
                    cell = cell_from(phrases[0], top)
                    cell.bottom = bottom
                    for phrase in phrases[1:]:
                        add_to_cell(cell, phrase)
                    cells.append(cell)
                    for band in bands[top : bottom + 1]:
                        band[:] = [phrase for phrase in band if phrase.first != index]
            top = bottom + 1
    return cells


cdef bint is_drawn_by_rows(list lines) except -1:
    """Return whether most full lines start, in the page's content, after the full line above them has ended."""
    cdef Line line
    cdef list full = [line.phrases for line in lines if len(line.phrases) > 1 and (<Phrase>line.phrases[0]).first == 0]
    cdef list backward = [lower for upper, lower in zip(full, full[1:])
                          if (<Phrase>lower[0]).order < (<Phrase>upper[-1]).order and (<Phrase>upper[-1]).is_figure]
    return 2 * len(backward) <= len(full)


cdef Spacing spacing_of(list lines, int band_count) except *:
    """`lines` are those of the body, and `band_count` is the number of its bands that have text."""
    cdef Line before, line
    cdef list gaps = sorted([(line.box.top - before.box.bottom) / line.size for before, line in zip(lines, lines[1:])])
    cdef int data_lines = len([line for line in lines if is_data_line(line)])
    cdef bint has_ruled_rows = band_count > 1 and band_count >= 0.7 * data_lines
    return Spacing(gaps[3 * len(gaps) // 4] if gaps else 0, has_ruled_rows, band_count, is_drawn_by_rows(lines))


def place_of_cell(Cell cell not None):
    return cell.top * MOST_COLUMNS * 4 + cell.first


cdef list without_overlaps(list cells, int column_count):
    """Return the cells by rows. Two that start in one place are joined, and one that runs into another is cut."""
    cdef list kept = [], occupants = [None] * column_count  # the last cell in each column
    cdef Cell cell, occupant
    cdef Phrase phrase
    cdef int column
    for cell in sorted(cells, key=place_of_cell):
        occupant = occupants[cell.first]
        if occupant is not None and occupant.bottom >= cell.top:
            if occupant.top < cell.top:
                occupant.bottom = cell.top - 1
            elif occupant.first < cell.first:
                occupant.last = cell.first - 1
            else:
                for phrase in cell.phrases:
                    add_to_cell(occupant, phrase)
                continue
        for column in range(cell.first, cell.last + 1):
            occupant = occupants[column]
            if occupant is not None and occupant.bottom >= cell.top and occupant.top < cell.top:
                cell.last = column - 1
                break
            occupants[column] = cell
        kept.append(cell)
    return kept


cdef int renumber(Table table, list columns) except -1:
    """Number the rows and the columns anew, without those in which no cell starts."""
    cdef Cell cell
    cdef list rows = sorted({cell.top for cell in table.cells}), used = sorted({cell.first for cell in table.cells})
    cdef int index
    if len(rows) < table.row_count or len(used) < len(columns):
        for cell in table.cells:
            cell.top, cell.bottom = bisect_right(rows, cell.top) - 1, bisect_right(rows, cell.bottom) - 1
            cell.first, cell.last = bisect_right(used, cell.first) - 1, bisect_right(used, cell.last) - 1
    table.header_row_count = bisect_right(rows, table.header_row_count - 1)
    table.row_count, table.column_count = len(rows), len(used)
    table.middles = [((<Column>columns[index]).left + (<Column>columns[index]).right) / 2 for index in used]
    return 0


cdef list bands_of(list lines, list heights):
    """Return the phrases of each band, from top to bottom."""
    cdef list bands = [[] for _ in range(len(heights) + 1)]
    cdef Line line
    cdef Phrase phrase
    for line in lines:
        for phrase in line.phrases:
            bands[bisect_right(heights, middle_y(phrase.box))].append(phrase)
    return bands


cdef Table table_of(list lines, list columns, list level, list upright, judge):
    """Return the table of some lines. `upright` holds its upright rulings, and is empty if it has none."""
    cdef Table table = Table()
    cdef Line line
    cdef Cell cell
    cdef double height, header_end = -INFINITY
    table.frame, table.has_bold_start = no_frame(), is_all_bold(lines[0])
    for line in lines:
        table.frame = frame_around(table.frame, line.box)
    cdef list rulings = level_rulings_in(level, table.frame)
    cdef list heights = row_rulings(rulings, table.frame, columns, bool(upright))
    if upright:
        for band in bands_of(lines, heights):
            span_unruled_edges(lines_of(band), columns, upright)
    cdef int header_lines = count_ruled_header_lines(lines, heights, rulings, table.frame)
    cdef int known_lines = count_known_header_lines(lines)
    if header_lines >= max(known_lines, 1) and not (known_lines and any_data_line(lines[known_lines:header_lines])):
        header_end = heights[bisect_right(heights, middle_y((<Line>lines[header_lines - 1]).box))]
    elif known_lines == len(lines):  # its rows may be on the next page
        header_lines, header_end = known_lines, table.frame.bottom
    elif header_lines := known_lines or count_unruled_header_lines(lines):
        header_end = (middle_y((<Line>lines[header_lines - 1]).box) + middle_y((<Line>lines[header_lines]).box)) / 2
        rulings = with_ruling_at(rulings, header_end)
    if header_lines:
        heights = sorted({header_end, *[height for height in heights if upright or height > header_end]})
    cdef list bands = bands_of(lines, heights)
    cdef int header_bands = bisect_right(heights, header_end)
    cdef Spacing spacing = spacing_of(lines[header_lines:], len([band for band in bands[header_bands:] if band]))
    cdef list tall_cells = take_tall_cells(bands, heights, columns, rulings), cells = [], first_rows = []
    cdef int number
    for number, band in enumerate(bands):
        first_rows.append(table.row_count)
        if not band:
            table.row_count += 1
        elif number < header_bands:
            table.row_count = add_header_rows(cells, table.row_count, lines_of(band), columns, rulings)
        else:
            table.row_count = add_band(cells, table.row_count, lines_of(band), columns, spacing, judge)
    first_rows.append(table.row_count)
    for cell in tall_cells:
        cell.top, cell.bottom = first_rows[cell.top], first_rows[cell.bottom + 1] - 1
    table.header_row_count = first_rows[header_bands]
    table.cells = without_overlaps(tall_cells + cells, len(columns))
    renumber(table, columns)
    return table


cdef list with_ruling_at(list rulings, double height):
    """Return the rulings, and one more across the whole table."""
    cdef Ruling added = Ruling(), ruling
    added.place, added.start, added.end = height, -INFINITY, INFINITY
    return [*[ruling for ruling in rulings if ruling.place <= height], added,
            *[ruling for ruling in rulings if ruling.place > height]]
