# Finds the columns of a table, from the gaps that its lines leave and from its upright rulings.
#
# Phrase and Line are declared in phrases.pyx, and Ruling in rulings.pyx. An em is the font size.

cdef int MOST_COLUMNS = 200


@cython.final
@cython.no_gc
cdef class Column:
    cdef double left, right  # the extent of its text
    cdef double edge  # where it starts: at a ruling, or in the middle of the gap before it
    cdef bint is_ruled  # a ruling, somewhere, divides it from the column before


cdef Column new_column(double left, double right):
    cdef Column column = Column()
    column.left, column.right, column.edge = left, right, left
    return column


cdef int find_covered(list columns, Phrase phrase) except -1:
    """Set a phrase's `first` and `last` to the columns whose text it overlaps, and return how many those are.

    If there are none, `first` is the next column to the right.
    """
    cdef double margin = 0.15 * phrase.size
    cdef int first = 0, stop
    while first < len(columns) and (<Column>columns[first]).right < phrase.box.left + margin:
        first += 1
    stop = first
    while stop < len(columns) and (<Column>columns[stop]).left < phrase.box.right - margin:
        stop += 1
    phrase.first, phrase.last = first, stop - 1
    return stop - first


def fewest_phrases_last(Line line not None):
    return -len(line.phrases)


cdef list aligned_columns(list lines):
    """Return a column for each stack of phrases. The fullest lines come first, so that no spanning cell joins two."""
    cdef list columns = []
    cdef Line line
    cdef Phrase phrase
    cdef Column column
    cdef int covered
    for line in sorted(lines, key=fewest_phrases_last):
        for phrase in line.phrases:
            covered = find_covered(columns, phrase)
            if covered <= 0 and len(columns) < MOST_COLUMNS:
                columns.insert(phrase.first, new_column(phrase.box.left, phrase.box.right))
            elif covered == 1:
                column = columns[phrase.first]
                column.left, column.right = min(column.left, phrase.box.left), max(column.right, phrase.box.right)
    return columns


cdef list with_doubtful_gaps_closed(list columns, list lines, double least_support):
    """Join two columns unless some lines have text in both, and more lines do so than cross the gap between them."""
    cdef Line line
    cdef Phrase phrase
    cdef int number, index
    cdef list crossings = [0] * len(columns)  # of the gap before each column
    cdef list starting = [set() for _ in columns], ending = [set() for _ in columns]  # the numbers of lines, by column
    for number, line in enumerate(lines):
        for phrase in line.phrases:
            if find_covered(columns, phrase) > 0:
                starting[phrase.first].add(number)
                ending[phrase.last].add(number)
                for index in range(phrase.first + 1, phrase.last + 1):
                    crossings[index] += 1
    cdef list kept = columns[:1]
    cdef set filled = set()  # the lines that have text in the last column that is kept
    for index in range(1, len(columns)):
        filled |= ending[index - 1]
        if len(filled & starting[index]) >= max(least_support, crossings[index] / 2.0) or (
                least_support <= 1 and are_far_apart(kept[-1], columns[index], lines) and not crossings[index]):
            kept.append(columns[index])
            filled = set()
        else:
            (<Column>kept[-1]).right = (<Column>columns[index]).right
    return kept


cdef bint are_far_apart(Column left, Column right, list lines) except -1:
    """Return whether two columns that share no line both have several phrases, and a wide gap between them."""
    cdef Line line
    cdef Phrase phrase
    cdef int in_left = 0, in_right = 0
    for line in lines:
        for phrase in line.phrases:
            in_left += left.left <= middle_x(phrase.box) <= left.right
            in_right += right.left <= middle_x(phrase.box) <= right.right
    return min(in_left, in_right) > 1 and right.left - left.right > 2 * (<Line>lines[0]).size


cdef list lines_below_spanners(list lines):
    """Return the lines without the first few sparse ones, whose headings may span several columns."""
    cdef Line line
    cdef Py_ssize_t most = max([len(line.phrases) for line in lines]), first = 0
    while first < 4 and 3 * len((<Line>lines[first]).phrases) < 2 * most:
        first += 1
    return lines[first:]


cdef int set_edges(list columns) except -1:
    cdef Column before, column
    for before, column in zip(columns, columns[1:]):
        column.edge = (before.right + column.left) / 2
    return 0


cdef int column_at(list columns, double x) except -1:
    cdef int index = len(columns) - 1
    while index and (<Column>columns[index]).edge > x:
        index -= 1
    return index


cdef list unruled_columns(list lines):
    """Return the columns of a table with no upright rulings, and place each phrase in its columns."""
    cdef list body = lines_below_spanners(lines)
    cdef list columns = with_doubtful_gaps_closed(aligned_columns(body), body, 1)
    cdef Line line
    cdef Phrase phrase
    set_edges(columns)
    for line in lines:
        for phrase in line.phrases:
            if find_covered(columns, phrase) <= 0:
                phrase.first = phrase.last = column_at(columns, middle_x(phrase.box))
    return columns


cdef list columns_between_rulings(list phrases, double left, double right):
    """Return the columns between two rulings. There are several if most lines there have a gap in common."""
    cdef Phrase phrase
    cdef list inside = [phrase for phrase in phrases if left - 2 <= phrase.box.left and phrase.box.right <= right + 2]
    cdef list lines = lines_of(inside), columns = []
    if len(inside) > len(lines) + 2:
        columns = with_doubtful_gaps_closed(aligned_columns(lines), lines, max(3, 0.5 * len(lines)))
    if len(columns) < 2:
        columns = [new_column(left, right)]
    set_edges(columns)
    (<Column>columns[0]).edge, (<Column>columns[0]).is_ruled = left, True
    return columns


cdef list ruled_columns(Lattice lattice, list phrases):
    """Return the columns of a table with upright rulings, and place each phrase in the columns that it reaches into."""
    cdef list edges = [lattice.box.left], columns = []
    cdef Ruling ruling
    cdef Phrase phrase
    cdef double left, right, margin
    for ruling in lattice.upright:
        if edges[-1] + 2 * SAME_PLACE < ruling.place < lattice.box.right - 2 * SAME_PLACE:
            edges.append(ruling.place)
    if not 1 < len(edges) < MOST_COLUMNS:
        return []
    for left, right in zip(edges, [*edges[1:], lattice.box.right]):
        columns += columns_between_rulings(phrases, left, right)
    for phrase in phrases:
        margin = min(0.7 * phrase.size, (phrase.box.right - phrase.box.left) / 2)
        phrase.first = column_at(columns, phrase.box.left + margin)
        phrase.last = max(phrase.first, column_at(columns, phrase.box.right - margin))
    return columns
