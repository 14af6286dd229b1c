# Finds the nearest box along a row or a column, and counts aligned edges, for layout's many searches.
#
# The page is cut into thin parallel strips. Each box covers the range from `low` to `high` across the strips, and has
# one `position` along them. To find the box to the right of a word, the strips are horizontal: pick the strip at the
# word's height, and bisect its boxes by their left edges. Ints is a growable array (see kernels/base/memory.pxd).

cdef double MOST_STRIP_ENTRIES = 4_000_000  # the strips are widened to keep to about this many


@cython.final
cdef class Strips:
    """Lists each box in every strip that it crosses, in order of position along the strip."""

    cdef const double[:] position
    cdef double width  # of a strip
    cdef int64_t lowest, count  # the number of the first strip, counted from 0 on the page, and how many there are
    cdef Ints ends, owners  # the boxes of strip n are owners[ends[n]:ends[n + 1]]

    def __cinit__(self, const double[:] low, const double[:] high, position, double width):
        cdef const int64_t[:] order = position.argsort(kind="stable")
        cdef double extent = 0, least = INFINITY, most = -INFINITY
        cdef int64_t index, box, strip
        for box in range(len(low)):
            extent, least = extent + max(high[box] - low[box], 0), min(least, low[box])
            most = max(most, low[box], high[box])
        if not (len(low) == len(high) == len(order) and isfinite(extent + most - least)):
            return
        self.position, self.width = position, max(width, 1e-3, (extent + most - least) / MOST_STRIP_ENTRIES)
        self.lowest = <int64_t>floor(least / self.width)
        self.count = self.strip_of(most) + 1
        # A counting sort. Strip n is counted in ends[n + 2], so that after the sums ends[n + 1] is its start. Filling
        # the strip then moves that entry to its end.
        fill_ints(&self.ends, self.count + 2, 0)
        for box in range(len(low)):
            for strip in range(self.strip_of(low[box]), self.strip_of(max(low[box], high[box])) + 1):
                self.ends.data[strip + 2] += 1
        for strip in range(self.count):
            self.ends.data[strip + 2] += self.ends.data[strip + 1]
        fill_ints(&self.owners, self.ends.data[self.count + 1], 0)
        for index in range(len(low)):
            box = order[index]
            for strip in range(self.strip_of(low[box]), self.strip_of(max(low[box], high[box])) + 1):
                self.owners.data[self.ends.data[strip + 1]] = box
                self.ends.data[strip + 1] += 1

    def __dealloc__(self):
        free(self.ends.data)
        free(self.owners.data)

    cdef inline int64_t strip_of(self, double across) noexcept:
        return <int64_t>floor(across / self.width) - self.lowest

    cdef int64_t box_from(self, double across, double start, bint takes_last) noexcept:
        """Return the first box at or after `start` in the strip at `across`, or the last such box; -1 if none."""
        cdef int64_t strip = self.strip_of(across) if self.count and fabs(across) < 1e12 else -1
        if not 0 <= strip < self.count:
            return -1
        cdef int32_t low = self.ends.data[strip], high = self.ends.data[strip + 1], middle
        low = max(low, high - 1) if takes_last else low
        while low < high:
            middle = (low + high) // 2
            if self.position[self.owners.data[middle]] < start:
                low = middle + 1
            else:
                high = middle
        return self.owners.data[low] if low < self.ends.data[strip + 1] else -1

    def seek(
        self, probes, const double[:] start, const double[:] em, double least_gap, double reach, bint takes_last,
        int64_t[:] found, double[:] gaps,
    ):
        """Fill `found` with the next box after each `start`, and `gaps` with its distance in that seeker's `em`.

        A probe is an array with a place across the strips for each seeker, and a handicap. The probe with the least
        gap plus handicap wins. If there is no box, or the winner's is beyond `reach`, the result is -1 and infinity.
        """
        cdef const double[:] across
        cdef double[:] best = gaps.copy()
        cdef double handicap, gap
        cdef int64_t index, box
        found[:], gaps[:], best[:] = -1, INFINITY, INFINITY
        for across, handicap in probes:
            for index in range(len(start)):
                if best[index] <= least_gap + handicap:
                    continue
                box = self.box_from(across[index], start[index] + least_gap * em[index], takes_last)
                if box >= 0 and (gap := (self.position[box] - start[index]) / em[index]) + handicap < best[index]:
                    best[index] = gap + handicap
                    found[index] = box if gap <= reach else -1
                    gaps[index] = gap if gap <= reach else INFINITY


def count_company(const double[:] edges, const int64_t[:] order, double reach, int64_t[:] company):
    """Raise each entry of `company` to the number of edges within reach of its own edge. `order` sorts the edges."""
    cdef Py_ssize_t index, low = 0, high = 0, count = len(order)
    for index in range(count):
        while low < count and edges[order[low]] < edges[order[index]] - reach:
            low += 1
        while high < count and edges[order[high]] < edges[order[index]] + reach:
            high += 1
        company[order[index]] = max(company[order[index]], high - low)
