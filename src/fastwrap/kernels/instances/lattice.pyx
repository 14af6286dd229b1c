# A page's candidates in reading order, and the blocks that enclose them.

cdef enum:
    MOST_ALTERNATIVES = 2
    TOKENS_OF_AN_ITEM = 3  # where the distance in the text says nothing

# Blocks that are not elements. They rank between the element around them and those inside them.
cdef double COLUMN_BOND = 0.5, LINE_BOND = 0.4, PARAGRAPH_BOND = 0.2


@cython.final
@cython.no_gc
cdef class Aggregate:
    """Overlapping candidates of one attribute. The others are used only if the best collides with another value."""

    cdef readonly int32_t attribute
    cdef readonly Candidate best
    cdef list others

    def __cinit__(self, int32_t attribute, Candidate best not None):
        self.attribute, self.best, self.others = attribute, best, []


cdef list in_order(list entries):
    """Each is a key, something that breaks ties, and what is wanted."""
    entries.sort()
    return [(<tuple>each)[2] for each in entries]


def aggregated(int32_t attribute, candidates, double floor):
    """Those above the `floor`, the best first."""
    cdef list ranked = [], found = []
    cdef dict owners = {}
    cdef Candidate each
    cdef Aggregate owner
    cdef int32_t token
    for each in candidates:
        if each is not None and each.log_odds > floor:
            ranked.append((-each.log_odds, (each.start - each.stop, each.start, len(ranked)), each))
    for each in in_order(ranked):
        owner = None
        for token in range(each.start, each.stop):
            owner = owners.get(token)
            if owner is not None:
                break
        if owner is None:
            owner = Aggregate(attribute, each)
            found.append(owner)
            for token in range(each.start, each.stop):
                owners[token] = owner
        elif len(owner.others) < MOST_ALTERNATIVES:
            owner.others.append(each)
    return found


def in_reading_order(candidates, double floor):
    """The aggregates of each attribute's candidates."""
    cdef list entries = []
    cdef Aggregate item
    for attribute, own in enumerate(candidates):
        for item in aggregated(attribute, own, floor):
            entries.append((<int64_t>item.best.start << 32 | INT32_MAX - item.best.stop, attribute, item))
    return in_order(entries)


cdef struct Standing:  # of an item
    int32_t start, stop
    int32_t node
    int32_t table, cell, column  # in a table that is read by columns; else -1
    bint is_copy  # of a value in a cell that spans rows, for a later row


@cython.final
cdef class Lattice:
    """`places` has for each item its node, its cell if that is read by columns, and whether it is a copy."""

    cdef Phrasing page
    cdef readonly tuple items
    cdef Bytes standings, known_bonds

    def __cinit__(self, Phrasing page not None, items, list places=None):
        cdef Aggregate item
        cdef Standing own
        cdef Py_ssize_t index
        self.page, self.items = page, tuple(items)
        for index in range(len(self.items)):
            item = <Aggregate?>self.items[index]
            page.check_phrase(Phrase(item.best.start, item.best.stop))
            own = Standing(item.best.start, item.best.stop, page.leaf[item.best.start], -1, -1, -1, False)
            if places is not None:
                own.node, cell, own.is_copy = places[index]
                page.tokens.page.check(own.node)
                if cell is not None:
                    own.cell, own.table, _, own.column = cell[:4]
            append_bytes(&self.standings, &own, sizeof(own))

    def __dealloc__(self):
        free(self.standings.data)
        free(self.known_bonds.data)

    cdef inline const Standing* standing(self, Py_ssize_t at) except NULL:
        if not 0 <= at < len(self.items):
            raise IndexError("there is no such item")
        return <const Standing*>self.standings.data + at

    cdef bint has_blank_line(self, int32_t first, int32_t second) noexcept:
        cdef const Characters* text = &self.page.tokens.text
        cdef int32_t index
        for index in range(self.page.start[first], self.page.start[second]):
            if character_at(text, index) == c'\n' and character_at(text, skip_indent(text, index + 1)) == c'\n':
                return True
        return False

    cdef double bond_of(self, const Standing* one, const Standing* other) except? -1:
        cdef Phrasing page = self.page
        cdef int32_t first = min(one.start, other.start), second = max(one.start, other.start)
        if one.is_copy or other.is_copy:
            return common_ancestor(page.nodes, one.node, other.node)
        if one.table >= 0 and one.table == other.table and one.cell != other.cell:
            return one.table + COLUMN_BOND * (one.column == other.column)
        cdef int32_t node = common_ancestor(page.nodes, page.leaf[first], page.leaf[second])
        if page.cut_after(first, LINE_CUT) > second:
            return node + LINE_BOND
        return node + PARAGRAPH_BOND * (not page.nodes.tag[node] and not self.has_blank_line(first, second))

    cdef const double* all_bonds(self) except NULL:
        """Also at -1, before the first item."""
        cdef Py_ssize_t index, count = len(self.items)
        cdef double bond
        for index in range(self.known_bonds.size // sizeof(double) - 1, count):
            bond = self.bond_of(self.standing(index), self.standing(index + 1)) if 0 <= index < count - 1 else -1
            append_bytes(&self.known_bonds, &bond, sizeof(bond))
        return <const double*>self.known_bonds.data + 1

    def bonds(self):
        """For each item and the next, their smallest common block. Of two nested blocks, the inner has the greater."""
        cdef const double* bonds = self.all_bonds()
        cdef Py_ssize_t index
        return [bonds[index] for index in range(len(self.items))]

    cpdef int32_t distance(self, int32_t first, int32_t second) except -1:
        """In tokens, or in a column and from a copy, in items."""
        cdef const Standing* one = self.standing(first)
        cdef const Standing* other = self.standing(second)
        if one.table >= 0 and other.table >= 0 or one.is_copy or other.is_copy:
            return TOKENS_OF_AN_ITEM * abs(first - second)
        return max(one.start - other.stop, other.start - one.stop, 0)

    cpdef list windows(self, int32_t anchor, int32_t low_rival, int32_t high_rival):
        """The first and last item of each block around an anchor, inner ones first, and whether a rival shares it.

        Of the first block that holds a rival, the items on either side are offered, without the rival's own block.
        """
        if not -1 <= low_rival < anchor < high_rival <= len(self.items):
            raise IndexError("there is no such item")
        cdef const double* bonds = self.all_bonds()
        cdef int32_t low = anchor, high = anchor, left, right
        cdef double level = max(bonds[low - 1], bonds[high])
        cdef list found = [(low, high, False)]
        while level >= 0:
            left, right = low, high
            while left > low_rival and bonds[left - 1] >= level:
                left -= 1
            while right < high_rival and bonds[right] >= level:
                right += 1
            if left == low_rival or right == high_rival:
                break
            low, high = left, right
            found.append((low, high, False))
            level = max(bonds[low - 1], bonds[high])
        else:
            return found
        if left == low_rival:
            left += 1
            while left < low and bonds[left - 1] != level:
                left += 1
        if right == high_rival:
            right -= 1
            while right > high and bonds[right] != level:
                right -= 1
        shared = {(left, high, True), (low, right, True), (left, right, True)}
        return found + sorted(shared - {(low, high, True)})
