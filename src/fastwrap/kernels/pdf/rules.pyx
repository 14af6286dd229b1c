# Whether a ruling line runs between two pieces of text. Lengths are in points.

cdef double RULE_CELL = 64, LONGEST_RULE = 20_000


@cython.final
cdef class Rules:
    """Each is listed in the cells of a grid that it passes, with its place across and its two ends."""

    cdef dict cells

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

    cdef bint divide(self, bint is_level, double low, double high, double at, double reach) except -1:
        cdef double place, start, end, across = low
        if not self.cells or not fabs(low) + fabs(at) < 2 * LONGEST_RULE:
            return False
        while across < min(high, low + 100) + RULE_CELL:
            for place, start, end in self.cells.get(rule_cell(is_level, across, at), ()):
                if low < place < high and start <= at - reach and at + reach <= end:
                    return True
            across = (floor(across / RULE_CELL) + 1) * RULE_CELL
            if across > high:
                break
        return False

    cpdef bint divide_across(self, double left, double right, double y, double size) except -1:
        return self.divide(False, left, right, y, size / 3)

    def divide_down(self, double top, double bottom, double left, double right, double size):
        """An underline, which is no wider than its text, does not count."""
        return self.divide(True, top, bottom, (left + right) / 2, (right - left) / 2 + 0.05 * size)


cdef inline long rule_cell(bint is_level, double across, double along) noexcept:
    return 2 * (4096 * <long>floor(across / RULE_CELL) + <long>floor(along / RULE_CELL)) + is_level
