# Finds the groups of rows that share one merged cell in a table's first column, where no ruling shows its extent.
#
# Such a label is centred on its rows, so the labels' heights divide the rows. A band is the space between
# two level rulings, a phrase's `last` is the last column that it covers, and an em is the font size.

cdef double OFF_CENTRE = 0.3  # em by which a label may miss the middle of its rows


cdef bint is_whole_row(Line line) except -1:
    """Return whether a line's values stand by themselves, and are not the wrapped lines of some cells."""
    cdef Phrase phrase
    return is_data_line(line) or len(line.phrases) > 1 and not any(
        [starts_in_lower_case(phrase) for phrase in line.phrases])


cdef list labels_in(list lines):
    """Return the cells of the first column. A cell goes on in a close line that starts in lower case.

    It also goes on in any close line as long as it has had no values beside it.
    """
    cdef list labels = []
    cdef Line line
    cdef Phrase phrase
    cdef Cell label = None
    cdef bint has_values = False
    for line in lines:
        phrase = line.phrases[0]
        if phrase.last != 0:
            has_values = True
            continue
        if label is not None and phrase.box.top - label.frame.bottom < 0.35 * phrase.size and (
                not has_values or starts_in_lower_case(phrase) and len(line.phrases) == 1):
            add_to_cell(label, phrase)
        else:
            label, has_values = cell_from(phrase, 0), False
            labels.append(label)
        has_values |= len(line.phrases) > 1
    return labels


cdef list centred_groups(list lines):
    """Return each label with the lines of its values, or nothing unless the labels are centred on several rows."""
    cdef list labels = labels_in(lines), value_lines = [], groups = [], values
    cdef Line line, first
    cdef Cell label
    cdef int start = 0, stop
    cdef double reach, offset = 0
    for line in lines:
        values = line.phrases[1:] if (<Phrase>line.phrases[0]).last == 0 else line.phrases[:]
        if values:
            value_lines.append(line_of(values))
    if not 0 < len(labels) < len(value_lines) or not all([is_whole_row(line) for line in value_lines]):
        return []
    # If every label is in the line of a row, from the first row on, they may as well stand at the top of their rows.
    if len(value_lines) == len(lines) and (<Phrase>(<Line>lines[0]).phrases[0]).last == 0:
        return []
    for label in labels:
        reach, stop = OFF_CENTRE * (<Phrase>label.phrases[0]).size, start
        offset = -INFINITY
        while stop < len(value_lines) and offset < -reach:
            first, line = value_lines[start], value_lines[stop]
            offset = (first.box.top + line.box.bottom) / 2 - middle_y(label.frame)
            stop += 1
        if fabs(offset) > reach:
            return []
        groups.append((label, value_lines[start:stop]))
        start = stop
    return groups if start == len(value_lines) else []


cdef int add_band(list cells, int row_count, list lines, list columns, Spacing spacing, judge) except -1:
    """Add the cells of one band of a table's body, and return the number of the table's rows so far."""
    cdef list groups = centred_groups(lines), members
    cdef Cell label
    if not groups:
        return add_body_rows(cells, row_count, lines, columns, spacing, judge)
    for label, members in groups:
        label.top = row_count
        row_count = add_body_rows(cells, row_count, members, columns, spacing, judge)
        label.bottom = row_count - 1
        cells.append(label)
    return row_count
