# Puts a page's candidates in reading order, and finds the blocks around them that could each hold one instance.
#
# A candidate is a phrase that may be an attribute's value (evidence/candidates.pyx). An item is an `Aggregate` of
# overlapping candidates. The bond of two neighbouring items names the smallest block that holds both: it is the number
# of their common node, plus a fraction if they share a column, a line or a paragraph. Nodes are numbered in preorder,
# so an inner block has a greater bond than the blocks around it.

cdef enum:
    MOST_ALTERNATIVES = 2
    TOKENS_OF_AN_ITEM = 3  # the assumed distance between items, where the distance in the text says nothing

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


cdef list sorted_payloads(list entries):
    """Sort triples of a key, a tie-breaker and a payload, and return the payloads."""
    entries.sort()
    return [(<tuple>entry)[2] for entry in entries]


def aggregated(int32_t attribute, candidates, double floor):
    """Group the candidates whose log odds exceed `floor` into Aggregates, and return those, the best first."""
    cdef list ranked = [], found = []
    cdef dict owners = {}  # for each token, the aggregate whose best candidate covers it
    cdef Candidate candidate
    cdef Aggregate owner
    cdef int32_t token
    for candidate in candidates:
        if candidate is not None and candidate.log_odds > floor:
            # Ties go to the longer candidate, and then to the earlier.
            ranked.append(
                (-candidate.log_odds, (candidate.start - candidate.stop, candidate.start, len(ranked)), candidate))
    for candidate in sorted_payloads(ranked):
        owner = None
        for token in range(candidate.start, candidate.stop):
            owner = owners.get(token)
            if owner is not None:
                break
        if owner is None:
            owner = Aggregate(attribute, candidate)
            found.append(owner)
            for token in range(candidate.start, candidate.stop):
                owners[token] = owner
        elif len(owner.others) < MOST_ALTERNATIVES:
            owner.others.append(candidate)
    return found


def in_reading_order(candidates, double floor):
    """Return the Aggregates of all attributes, by their start and then the longest first.

    `candidates` has a list for each attribute.
    """
    cdef list entries = []
    cdef Aggregate item
    for attribute, of_attribute in enumerate(candidates):
        for item in aggregated(attribute, of_attribute, floor):
            entries.append((<int64_t>item.best.start << 32 | INT32_MAX - item.best.stop, attribute, item))
    return sorted_payloads(entries)


cdef struct ItemPosition:
    int32_t start, stop  # in tokens
    int32_t node
    int32_t table, cell, column  # in a table that is read by columns; else -1
    bint is_copy  # the item repeats, for a later row, a value whose cell spans rows


@cython.final
cdef class Lattice:
    """A page's items in order, with the bonds between neighbours.

    `places` has three things for each item: its node, its cell if its table is read by columns or else None, and
    whether it is a copy.
    """

    cdef Phrasing page
    cdef readonly tuple items
    cdef Bytes positions, known_bonds  # arrays of ItemPosition and of double

    def __cinit__(self, Phrasing page not None, items, list places=None):
        cdef Aggregate item
        cdef ItemPosition position
        cdef Py_ssize_t index
        self.page, self.items = page, tuple(items)
        for index in range(len(self.items)):
            item = <Aggregate?>self.items[index]
            page.check_phrase(Phrase(item.best.start, item.best.stop))
            position = ItemPosition(item.best.start, item.best.stop, page.leaf[item.best.start], -1, -1, -1, False)
            if places is not None:
                position.node, cell, position.is_copy = places[index]
                page.tokens.page.check(position.node)
                if cell is not None:
                    position.cell, position.table, _, position.column = cell[:4]
            append_bytes(&self.positions, &position, sizeof(position))

    def __dealloc__(self):
        free(self.positions.data)
        free(self.known_bonds.data)

    cdef inline const ItemPosition* position(self, Py_ssize_t index) except NULL:
        if not 0 <= index < len(self.items):
            raise IndexError("there is no such item")
        return <const ItemPosition*>self.positions.data + index

    cdef bint has_blank_line(self, int32_t first, int32_t second) noexcept:
        """Return whether a blank line lies between two tokens."""
        cdef const Characters* text = &self.page.tokens.text
        cdef int32_t index
        for index in range(self.page.start[first], self.page.start[second]):
            if character_at(text, index) == c'\n' and character_at(text, skip_indent(text, index + 1)) == c'\n':
                return True
        return False

    cdef double bond_of(self, const ItemPosition* one, const ItemPosition* other) except? -1:
        """Return the bond of two items."""
        cdef Phrasing page = self.page
        cdef int32_t first = min(one.start, other.start), second = max(one.start, other.start)
        if one.is_copy or other.is_copy:
            return common_ancestor(page.nodes, one.node, other.node)
        if one.table >= 0 and one.table == other.table and one.cell != other.cell:
            return one.table + COLUMN_BOND * (one.column == other.column)
        cdef int32_t node = common_ancestor(page.nodes, page.leaf[first], page.leaf[second])
        if page.cut_after(first, LINE_CUT) > second:
            return node + LINE_BOND
        # Only a text node, whose tag is 0, is divided into paragraphs.
        return node + PARAGRAPH_BOND * (not page.nodes.tag[node] and not self.has_blank_line(first, second))

    cdef const double* all_bonds(self) except NULL:
        """Return an array of the bond between each item and the next, computing it on the first call.

        The array has -1 for the last item, and also at index -1.
        """
        cdef Py_ssize_t index, count = len(self.items)
        cdef double bond
        for index in range(self.known_bonds.size // sizeof(double) - 1, count):
            bond = self.bond_of(self.position(index), self.position(index + 1)) if 0 <= index < count - 1 else -1
            append_bytes(&self.known_bonds, &bond, sizeof(bond))
        return <const double*>self.known_bonds.data + 1

    def bonds(self):
        """Return the bond between each item and the next, and -1 for the last item."""
        cdef const double* bonds = self.all_bonds()
        cdef Py_ssize_t index
        return [bonds[index] for index in range(len(self.items))]

    cpdef int32_t distance(self, int32_t first, int32_t second) except -1:
        """Return the distance of two items in tokens.

        For copies and in tables read by columns, estimate it from indexes.
        """
        cdef const ItemPosition* one = self.position(first)
        cdef const ItemPosition* other = self.position(second)
        if one.table >= 0 and other.table >= 0 or one.is_copy or other.is_copy:
            return TOKENS_OF_AN_ITEM * abs(first - second)
        return max(one.start - other.stop, other.start - one.stop, 0)

    cpdef list windows(self, int32_t anchor, int32_t low_rival, int32_t high_rival):
        """Return the first and last item of each block around the item `anchor`, and whether a rival shares the block.

        Inner blocks come first. The rivals are the items on either side that belong to other instances, or -1 and the
        number of items. The first block that holds a rival is the last. It is offered up to three times, without the
        rival's own block: with the items to the left of the previous block, with those to the right, and with both.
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
