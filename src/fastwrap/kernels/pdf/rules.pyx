# Tells whether a ruling line, such as a table's border, runs between two pieces of text.
#
# A rule is such a line, given as a thin box, and is level if it is horizontal. It is stored as (place, start, end):
# for a level rule its y and its two ends in x, and the reverse for an upright rule. Lengths are in points.

cdef double RULE_CELL = 64, LONGEST_RULE = 20_000  # the side of a grid cell, and the extent of the grid


@cython.final
cdef class Rules:
    """Indexes a page's rules in a grid. Each rule is listed in every cell that it passes."""

    cdef dict cells  # lists of (place, start, end), by rule_cell()

    def __cinit__(self, rules):
        cdef double left, top, right, bottom, place, start, end
        cdef bint is_level
        cdef long along
        self.cells = {}
        for left, top, right, bottom in dict.fromkeys(rules):
            is_level = right - left > bottom - top
            place = (top + bottom) / 2 if is_level else (left + right) / 2
            start, end = (left, right) if is_level else (top, bottom)
            if not (fabs(place) < LONGEST_RULE and fabs(start) + fabs(end) < INFINITY):
                continue
            for along in range(<long>(min(max(start, 0), LONGEST_RULE) / RULE_CELL),
                               <long>(min(max(end, 0), LONGEST_RULE) / RULE_CELL) + 1):
                self.cells.setdefault(rule_cell(is_level, place, along * RULE_CELL), []).append((place, start, end))

    cdef bint divide(self, bint is_level, double low, double high, double middle, double reach) except -1:
        """Return whether a rule has its place between low and high, and extends `reach` to each side of `middle`.

        To bound the work, only the cells within about 100 points of `low` are searched.
        """
        cdef double place, start, end, across = low
        if not self.cells or not fabs(low) + fabs(middle) < 2 * LONGEST_RULE:
            return False
        while across < min(high, low + 100) + RULE_CELL:
            for place, start, end in self.cells.get(rule_cell(is_level, across, middle), ()):
                if low < place < high and start <= middle - reach and middle + reach <= end:
                    return True
            across = (floor(across / RULE_CELL) + 1) * RULE_CELL
            if across > high:
                break
        return False

    cpdef bint divide_across(self, double left, double right, double y, double size) except -1:
        """Return whether an upright rule between left and right crosses text of this font size at the height y."""
        return self.divide(False, left, right, y, size / 3)

    def divide_down(self, double top, double bottom, double left, double right, double size):
        """Return whether a level rule between top and bottom is wider than the text, as an underline is not."""
        return self.divide(True, top, bottom, (left + right) / 2, (right - left) / 2 + 0.05 * size)


cdef inline long rule_cell(bint is_level, double across, double along) noexcept:
    """Return the key of a grid cell, which packs its two indices and the direction into one number."""
    return 2 * (4096 * <long>floor(across / RULE_CELL) + <long>floor(along / RULE_CELL)) + is_level
