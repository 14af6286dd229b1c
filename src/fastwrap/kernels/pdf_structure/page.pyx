# Finds the tables and the paragraphs of a PDF page. `structure_of` is the entry point.
#
# Tables with upright rulings come first. Of the rest, prose is set aside, and lines with gaps in them are tried as
# tables. `judge`, a Python object from pdf/scorers.py, decides whether each candidate is one.

cdef double share_aligned(Table table) except -1:
    """Return the share of the body's cells that start, end or are centred where the cell above them is."""
    cdef list above = [None] * table.column_count
    cdef Cell cell, other
    cdef int aligned = 0, count = 0
    for cell in table.cells:
        if cell.top >= table.header_row_count:
            other, above[cell.first] = above[cell.first], cell
            if other is not None:
                count += 1
                aligned += min(fabs(other.frame.left - cell.frame.left), fabs(other.frame.right - cell.frame.right),
                               fabs(middle_x(other.frame) - middle_x(cell.frame))) < 1.5
    return (aligned + 0.5) / (count + 1)


cdef dict table_features(Table table, bint is_ruled, list level, Drawings drawings):
    """Return the evidence that a candidate is a table, and not a chart, a list or columns of prose."""
    cdef Cell cell
    cdef Phrase phrase
    cdef int figures = 0, long_cells = 0, lower_case = 0, slots = 0, markers = 0
    cdef list filled = [0] * table.row_count
    cdef double size = 0, count = len(table.cells)
    for cell in table.cells:
        phrase = cell.phrases[0]
        size = max(size, phrase.size)
        figures += phrase.is_figure and len(cell.phrases) == 1 and cell.first > 0
        long_cells += is_long(phrase)
        lower_case += starts_in_lower_case(phrase) and not phrase.is_figure
        markers += phrase.has_marker or cell.first == 0 and len(phrase.text) <= 2
        slots += (cell.bottom + 1 - cell.top) * (cell.last + 1 - cell.first)
        filled[cell.top] += 1
    cdef int full_rows = len([number for number in filled if number >= max(2, 0.6 * table.column_count)])
    cdef Frame box = table.frame
    cdef bint has_borders = (nearest_border(level, box, box.top + 3 * size, -5 * size) < INFINITY
                             and nearest_border(level, box, box.bottom - 2 * size, 4 * size) < INFINITY)
    return {
        "bias": 1,
        "has_lattice": is_ruled,
        "has_borders": has_borders and not is_ruled,
        "has_header": table.header_row_count > 0,
        "full_rows": log(max(min(full_rows, 12), 0.5)),
        "has_two_columns": table.column_count == 2 and not is_ruled,
        "empty_share": 1 - slots / <double>(table.row_count * table.column_count),
        "misaligned_share": 1 - share_aligned(table),
        "figure_share": figures / count,
        "long_share": 0 if is_ruled else long_cells / count,
        "lower_case_share": 0 if is_ruled else lower_case / count,
        "marker_share": 0 if is_ruled else markers / count,
        "pictures": log(1 + min(drawings.count_pictures_in(box), 20)),
    }


cdef list free_phrases(list phrases):
    """Return the phrases that no table has taken, each once."""
    cdef Phrase phrase
    return [phrase for phrase in dict.fromkeys(phrases) if not phrase.is_taken]


cdef inline bint is_inside(Phrase phrase, Frame box) noexcept:
    return box.left < middle_x(phrase.box) < box.right and box.top < middle_y(phrase.box) < box.bottom


@cython.final
cdef class TableFinder:
    cdef list phrases, level, tables
    cdef Drawings drawings
    cdef object judge
    cdef int fewest_rows

    cdef int try_table(self, list lines, list columns, list upright) except -1:
        """Build a table from some lines, and keep it if the judge takes it for one."""
        cdef Line line
        cdef Phrase phrase
        if len(lines) < self.fewest_rows or len(columns) < 2:
            return 0
        cdef Table table = table_of(lines, columns, self.level, upright, self.judge)
        if table.row_count < self.fewest_rows or table.column_count < 2:
            return 0
        if self.judge.is_table(table_features(table, bool(upright), self.level, self.drawings), table):
            self.tables.append(table)
            for line in lines:
                for phrase in line.phrases:
                    phrase.is_taken = True
        return 0

    cdef int try_lattice(self, Lattice lattice, list page_lines) except -1:
        cdef Phrase phrase
        cdef Frame box = lattice.box
        cdef list inside = free_phrases(
            [phrase for phrase in self.phrases if is_inside(phrase, box) and not is_watermark(phrase)])
        cdef list columns = ruled_columns(lattice, inside) if len(inside) > 1 else []
        if not columns:
            return 0
        cdef list beyond = unruled_rest(box, columns, page_lines, -1) + unruled_rest(box, columns, page_lines, 1)
        if beyond:
            inside = free_phrases(inside + beyond)
            columns = ruled_columns(lattice, inside)
        for lines in split_at_headers(lines_of(inside)):
            if not header_of(lines[-1]):  # the rows under a header in a box of its own are not ruled
                self.try_table(without_ruled_captions(lines, columns, lattice.upright), columns, lattice.upright)
        return 0

    cdef int try_region(self, Region region, list page_lines) except -1:
        if len(region.lines) < self.fewest_rows:
            return 0
        cdef list lines = region.lines, columns = unruled_columns(lines)
        cdef list kept = without_loose_lines(lines, len(columns))
        cdef Frame box = no_frame()
        cdef Line line
        cdef Phrase phrase
        if len(kept) < self.fewest_rows:
            return 0
        if len(kept) < len(lines):
            columns = unruled_columns(kept)
        for line in kept:
            box = frame_around(box, line.box)
        lines = kept if header_of(kept[0]) else loose_ends(box, columns, page_lines, self.level, kept, -1) + kept
        lines = lines + loose_ends(box, columns, page_lines, self.level, kept, 1)
        cdef list members = [phrase for line in lines for phrase in line.phrases]
        members += [phrase for phrase in self.phrases if phrase.is_prose and is_inside(phrase, box)]  # long cells
        if len(kept) == 1:  # a cell that wraps may have no line at the height of a lone row
            members += [phrase for phrase in self.phrases if phrase.is_upright and not phrase.is_prose
                        and overlap_y(phrase.box, box) > 0.2 * phrase.size]
        lines = lines_of(free_phrases(members))
        return self.try_table(lines, unruled_columns(lines), []) if lines else 0


cdef list split_at_headers(list lines):
    """Divide some lines into runs, with a new run at each known header."""
    cdef list runs = []
    cdef Line line
    for line in lines:
        if not runs or header_of(line) and header_of(line) != header_of(runs[-1][-1]):
            runs.append([])
        runs[-1].append(line)
    return runs


cdef list without_ruled_captions(list lines, list columns, list upright):
    """Return the lines of a lattice without the title and the notes that have a box across its whole width."""
    cdef int first = 0, stop = len(lines)
    while first < stop and fills_lattice(lines[first], columns, upright):
        first += 1
    while first < stop and fills_lattice(lines[stop - 1], columns, upright):
        stop -= 1
    cdef Line line
    if sum([(<Phrase>line.phrases[-1]).word_count for line in lines[:first]]) < LEAST_CAPTION_WORDS:
        first = 0  # a short text there is a heading over all columns
    return lines[first:stop]


cdef bint fills_lattice(Line line, list columns, list upright) except -1:
    cdef Column column
    if header_of(line):
        return False
    for column in columns[1:]:
        if column.is_ruled and not is_open_edge(column, upright, middle_y(line.box)):
            return False
    return len(line.phrases) == 1 or is_caption(line, len(columns))


def structure_of(list words not None, Drawings drawings not None, judge, headers=(), int fewest_rows=2):
    """Return the page's tables and its paragraphs. `headers` has the top and the bottom of each known header."""
    tables, paragraphs = find_structure(words, drawings, judge, headers, fewest_rows)
    if any([mark_close_cells(table, words) for table in tables]):
        return find_structure(words, drawings, judge, headers, fewest_rows)
    return tables, paragraphs


cdef tuple find_structure(list words, Drawings drawings, judge, headers, int fewest_rows):
    cdef TableFinder finder = TableFinder()
    cdef list phrases = phrases_of(words, drawings.indexed_rules())
    cdef Phrase phrase
    cdef Lattice lattice
    cdef Region region
    finder.phrases, finder.drawings, finder.judge, finder.tables = phrases, drawings, judge, []
    finder.level, finder.fewest_rows = rulings_of(drawings.rules, True), max(fewest_rows, 1)
    for number, (top, bottom) in enumerate(headers, 1):
        for phrase in phrases:
            if top < middle_y(phrase.box) < bottom:
                phrase.header = number
    cdef list lattices = lattices_of(finder.level, rulings_of(drawings.rules, False)), lines
    if lattices:
        lines = lines_of(phrases)
        for lattice in lattices:
            finder.try_lattice(lattice, lines)
    cdef list prose = mark_prose(phrases, finder.level, judge)
    lines = lines_of([phrase for phrase in free_phrases(phrases)
                      if phrase.is_upright and not (phrase.is_prose or is_watermark(phrase))])
    lines = divided_by_prose(lines, prose)
    for region in regions_of(lines, prose):
        finder.try_region(region, lines)
    cdef list free = free_phrases(phrases)
    for phrase in free:
        if not phrase.has_marker and drawings.has_bullet_before(phrase.box):
            phrase.text, phrase.has_marker = "• " + phrase.text, True
    paragraphs = paragraphs_of([phrase for phrase in free if phrase.is_upright], True)
    paragraphs += [paragraph_from(line_of([phrase])) for phrase in free if not phrase.is_upright]
    return finder.tables, paragraphs
