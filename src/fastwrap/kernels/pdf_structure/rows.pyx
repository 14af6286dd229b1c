# Divides the lines of a table's body into rows, and the phrases of its header into levels of headings.
#
# A band is the space between two level rulings. It may hold one row, whose cells wrap, or many rows. Each phrase knows
# its columns (columns.pyx). `judge` is the Python object that weighs the evidence; see pdf/scorers.py.

@cython.final
cdef class Cell:
    cdef readonly list phrases
    cdef Frame frame
    cdef readonly int top, bottom, first, last  # its first and last row, and its first and last column

    @property
    def box(self):
        return sides_of(self.frame)

    @property
    def text(self):
        """Its lines, with a line feed between each two."""
        return (<Phrase>self.phrases[0]).text if len(self.phrases) == 1 else text_of_lines(lines_of(self.phrases))


cdef Cell cell_from(Phrase phrase, int row):
    cdef Cell cell = Cell()
    cell.phrases, cell.frame = [phrase], phrase.box
    cell.top, cell.bottom, cell.first, cell.last = row, row, phrase.first, phrase.last
    return cell


cdef int add_to_cell(Cell cell, Phrase phrase) except -1:
    cell.phrases.append(phrase)
    cell.frame = frame_around(cell.frame, phrase.box)
    return 0


cdef Cell cell_above(list cells, Phrase phrase):
    """Return the last of the cells that shares a column with a phrase, or None."""
    cdef Cell cell
    for cell in reversed(cells):
        if cell.first <= phrase.last and phrase.first <= cell.last:
            return cell
    return None


cdef struct Spacing:  # of a table
    double widest_gap  # em between two lines of its body; the upper quartile, which is mostly one between rows
    bint has_ruled_rows  # it has several bands, and about as many as lines of figures
    int band_count
    bint is_drawn_by_rows  # and not column by column, in the order of the page's content


cdef dict row_features(list row, Line before, Line line, Line after, list columns, Spacing spacing):
    """Return the evidence that a line continues a row, which holds these cells so far. `after` may be None."""
    cdef Phrase phrase, upper, first = line.phrases[0]
    cdef Cell cell
    cdef double gap = (line.box.top - before.box.bottom) / line.size, room
    cdef int stacked = 0, stacked_figures = 0, lower_case = 0, unfinished = 0, fitting = 0, restyled = 0, figures = 0
    cdef int row_figures = 0, following = 0, amid = 0, last_order = 0
    for cell in row:
        row_figures += (<Phrase>cell.phrases[0]).is_figure and cell.first > 0
        last_order = max(last_order, (<Phrase>cell.phrases[-1]).order)
    for phrase in line.phrases:
        figures += phrase.is_figure and phrase.first > 0
        amid += phrase.order < last_order and not phrase.is_figure
        cell = cell_above(row, phrase)
        if cell is not None:
            upper = cell.phrases[-1]
            room = (<Column>columns[cell.last]).right - (<Column>columns[cell.first]).left
            room -= upper.box.right - upper.box.left
            stacked += 1
            following += phrase.order == upper.order + 1 and len(row) > 1 and not (phrase.is_figure and upper.is_figure)
            stacked_figures += upper.is_figure and phrase.is_figure
            lower_case += starts_in_lower_case(phrase) or phrase.text[0] == "(" and not phrase.is_figure
            unfinished += upper.text[-1] in ",-/&" and not upper.is_figure
            fitting += room > phrase.first_word_width + phrase.size
            restyled += upper.is_bold != phrase.is_bold
    cdef double share = 1.0 / max(stacked, 1)
    cdef bint is_label_alone = first.first == 0 and len(line.phrases) == 1
    cdef bint follows_label_alone = len(row) == 1 and (<Cell>row[0]).first == 0
    return {
        "bias": 1,
        "rows_are_ruled": spacing.has_ruled_rows,
        "has_one_ruling": spacing.has_ruled_rows and spacing.band_count == 2,
        "follows_text_above": share * following if spacing.is_drawn_by_rows else 0,
        "comes_amid_row": amid / <double>len(line.phrases) if spacing.is_drawn_by_rows else 0,
        "overlaps_line_before": gap < -0.2,
        "overlaps_only_line_after": gap >= -0.2 and after is not None and (
            overlap_y(line.box, after.box) > 0.2 * line.size),
        "is_closer_than_rows": min(max(spacing.widest_gap - gap, 0), 0.5) * 2,
        "gap": min(max(gap - 0.35, 0), 1),
        "figure_under_figure": min(stacked_figures, 2),
        "first_column_is_empty": first.first > 0,
        "fills_row": len(line.phrases) >= len(row) > 1 and first.first == 0,
        "nothing_above": not stacked,
        "starts_in_lower_case": share * lower_case,
        "text_above_is_unfinished": share * unfinished,
        "word_would_have_fitted": share * fitting,
        "weight_changes": share * restyled,
        "shade_changes": not are_alike(first.shade, (<Phrase>before.phrases[0]).shade),
        "label_alone_after_figures": is_label_alone and row_figures > 0,
        "figures_after_label_alone": follows_label_alone and figures > 0,
        "finishes_label": follows_label_alone and first.first == 0 and starts_in_lower_case(first),
        "label_ends_in_colon": follows_label_alone and (<Phrase>before.phrases[-1]).text[-1] == ":",
        "is_outdented": first.first == 0 == (<Cell>row[0]).first and first.box.left < (<Cell>row[0]).frame.left - 1,
    }


cdef bint is_surely_new_row(list row, Line line) except -1:
    """Return whether a line has two figures under figures, or an amount under an amount."""
    cdef Phrase phrase
    cdef Cell cell
    cdef int stacked_figures = 0
    for phrase in line.phrases:
        if phrase.is_figure:
            cell = cell_above(row, phrase)
            if cell is not None:
                stacked_figures += (<Phrase>cell.phrases[-1]).is_figure
                if stacked_figures == 2 or is_amount(phrase) and is_amount(cell.phrases[-1]):
                    return True
    return False


cdef int add_body_rows(list cells, int row_count, list lines, list columns, Spacing spacing, judge) except -1:
    """Add the cells of one band of the body, and return the number of the table's rows so far."""
    cdef list row = []
    cdef Line line, after, before = None
    cdef Phrase phrase
    cdef Cell cell
    for line, after in zip(lines, [*lines[1:], None]):
        if before is None or is_surely_new_row(row, line) or not judge.continues_row(
                row_features(row, before, line, after, columns, spacing), row, line):
            row, row_count = [], row_count + 1
        for phrase in line.phrases:
            cell = cell_above(row, phrase)
            if cell is None:
                row.append(cell_from(phrase, row_count - 1))
                cells.append(row[-1])
            else:
                add_to_cell(cell, phrase)
        before = line
    return row_count


cdef int widen_by_underline(Phrase heading, Line line, list columns, list rulings) except -1:
    """Give a heading the columns that the ruling below it passes, unless that ruling is under other headings too."""
    cdef Ruling ruling
    cdef Phrase other
    cdef Column column
    cdef int index
    cdef double middle = middle_x(heading.box)
    for ruling in rulings:
        if 0 < ruling.place - heading.baseline < 1.3 * heading.size and ruling.start < middle < ruling.end:
            for other in line.phrases:
                if other is not heading and ruling.start < middle_x(other.box) < ruling.end:
                    return False
            for index, column in enumerate(columns):
                if ruling.start < (column.left + column.right) / 2 < ruling.end:
                    heading.first, heading.last = min(heading.first, index), max(heading.last, index)
            return True
    return False


cdef int widen_by_centre(Phrase heading, Line line, list columns) except -1:
    """Give a heading the widest run of columns that it is centred over, if it is not within one column."""
    cdef Column column = columns[heading.first]
    cdef Phrase other
    cdef int first, last, low = 1, high = len(columns) - 1
    cdef double middle = middle_x(heading.box), offset, size = heading.size
    if heading.first == 0 or heading.first == heading.last and (
            column.left - size / 2 < heading.box.left and heading.box.right < column.right + size / 2
            or fabs(middle - (column.left + column.right) / 2) < size):
        return 0
    for other in line.phrases:
        if other.last < heading.first:
            low = max(low, other.last + 1)
        elif other.first > heading.last:
            high = min(high, other.first - 1)
    cdef int best_first = heading.first, best_last = heading.last
    for first in range(low, heading.first + 1):
        for last in range(heading.last, high + 1):
            offset = fabs(((<Column>columns[first]).left + (<Column>columns[last]).right) / 2 - middle)
            if offset < 1.2 * size and last - first > best_last - best_first:
                best_first, best_last = first, last
    heading.first, heading.last = best_first, best_last
    return 0


cdef bint wraps_into(Phrase heading, Line below) except -1:
    """Return whether a heading of one column goes on in the next line: just one phrase is under it, and centred."""
    cdef Phrase phrase
    cdef list under = [phrase for phrase in below.phrases if overlap_x(phrase.box, heading.box) > 0]
    if len(under) != 1 or heading.first != heading.last:
        return False
    phrase = under[0]
    return fabs(middle_x(phrase.box) - middle_x(heading.box)) < 0.1 * heading.size


cdef bint continues_heading(Cell cell, Phrase phrase, Line line, list rulings) except -1:
    cdef Phrase other
    if cell.frame.bottom > middle_y(phrase.box):
        return True
    if is_ruled_at(rulings, middle_y((<Phrase>cell.phrases[-1]).box), middle_y(phrase.box), middle_x(phrase.box)):
        return False
    if (cell.first, cell.last) == (phrase.first, phrase.last):
        return True
    for other in line.phrases:
        if other is not phrase and other.first <= cell.last and cell.first <= other.last:
            return False
    return phrase.first <= cell.first and cell.last <= phrase.last or (
        fabs(middle_x(phrase.box) - middle_x(cell.frame)) < phrase.size or starts_in_lower_case(phrase))


cdef int add_header_rows(list cells, int row_count, list lines, list columns, list rulings) except -1:
    """Add the cells of one band of the header, with a row for each level, and return the number of rows so far."""
    cdef list headings = []
    cdef Line line, below
    cdef Phrase phrase
    cdef Cell cell, other
    cdef int level, stop = row_count
    cdef list inner = level_rulings_in(rulings, Frame(
        -INFINITY, middle_y((<Line>lines[0]).box), INFINITY, middle_y((<Line>lines[-1]).box)))
    for line, below in zip(lines, [*lines[1:], None]):
        for phrase in line.phrases:
            if below is not None and not widen_by_underline(phrase, line, columns, inner):
                if not wraps_into(phrase, below):
                    widen_by_centre(phrase, line, columns)
            cell = cell_above(headings, phrase)
            if cell is not None and continues_heading(cell, phrase, line, inner):
                add_to_cell(cell, phrase)
                cell.first, cell.last = min(cell.first, phrase.first), max(cell.last, phrase.last)
                continue
            level = row_count
            for other in headings:
                if other.first <= phrase.last and phrase.first <= other.last:
                    level = max(level, other.top + 1)
            headings.append(cell_from(phrase, level))
            stop = max(stop, level + 1)
    for cell in headings:  # each reaches down to the next heading below it
        cell.bottom = stop - 1
        for other in headings:
            if other.top > cell.top and other.first <= cell.last and cell.first <= other.last:
                cell.bottom = min(cell.bottom, other.top - 1)
    cells += headings
    return stop
