# Finds the cells that stand only a space apart, and so have been taken for one phrase.
#
# Such a phrase covers two columns, and one of its words is exactly in line with the other cells of a column.

cdef double IN_LINE = 0.3  # points


cdef bint has_cells_in_line(Table table, int column, double edge, bint is_left) except -1:
    """Return whether at least two cells of a column have their left or their right edge at `edge`."""
    cdef Cell cell
    cdef int count = 0
    for cell in table.cells:
        if cell.first == column == cell.last:
            count += fabs((cell.frame.left if is_left else cell.frame.right) - edge) < IN_LINE
            if count == 2:
                return True
    return False


cdef bint mark_close_cells(Table table, list words) except -1:
    """Set `starts_cell` on each word that begins the second of two close cells, and return whether there was one."""
    cdef Cell cell
    cdef Phrase phrase
    cdef Word before, word
    cdef int index
    cdef bint has_marked = False
    for cell in [cell for cell in table.cells if cell.last == cell.first + 1][:MOST_COLUMNS]:
        phrase = cell.phrases[0]
        for index in range(phrase.first_word, phrase.last_word):
            before, word = words[index], words[index + 1]
            if word.is_spaced and (has_cells_in_line(table, cell.last, word.box.left, True)
                                   or has_cells_in_line(table, cell.first, before.box.right, False)):
                word.starts_cell = has_marked = True
                break
    return has_marked
