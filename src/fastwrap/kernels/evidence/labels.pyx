# Finds where the value that a label names is: after the label, beside it in its row, or below it in its column.
#
# In "Price: $40 Weight: 2 kg", the label "Price" names the zone "$40". A zone is the run of tokens in which the value
# is looked for, and its strength, up to 1, says how much the label counts. Positions are token numbers. `Phrase` and
# `Cut`, which rates how clearly the text is divided before a token, are declared in words/tokens.pyx. `page` is a
# Phrasing (words/phrases.pyx).

cdef enum:
    LONGEST_LABEL = 8  # tokens
    LONGEST_ZONE = 80  # tokens
    NEAR_NODES = 12  # how many nodes are searched for a form's field, and how many cells of a row for headers

# How much a label counts if it has other words too, lacks a colon inside running text, or is a link.
cdef double PARTIAL_LABEL = 0.6, INLINE_LABEL = 0.6, LINKED_LABEL = 0.6


@cython.final
cdef class Labels:
    """All a model's labels on one page, given as the matches of their patterns."""

    cdef Phrasing page
    cdef TableCells cells
    cdef Ints stops  # of the label that starts at each token, or 0

    def __cinit__(self, Phrasing page not None, TableCells cells not None, patterns):
        cdef int32_t first, stop
        self.page, self.cells = page, cells
        fill_ints(&self.stops, page.count + 1, 0)
        for matches in patterns:
            for first, stop in longest_matches(matches):
                page.check(first, stop + 1)
                if page.is_colon(stop) or min(page.cut[first], page.cut[stop]) >= EDGE_CUT:
                    self.stops.data[first] = stop

    def __dealloc__(self):
        free(self.stops.data)

    cdef inline bint starts_at(self, int32_t token) noexcept:
        """Return whether a label starts at a token."""
        return self.stops.data[token] != 0

    cdef inline bint divides(self, int32_t token) noexcept:
        """Return whether a token is a separator that ends a label. Brackets and slashes may be part of a label."""
        return self.page.flags[token] & SEPARATOR and self.page.sign_at(token) not in (c'(', c')', c'[', c']', c'/')

    cdef Phrase whole_label(self, Phrase match) noexcept:
        """Return the whole label around a match, such as "List price" around "price", or (0, 0).

        A label must be short, and must either end at a colon or fill an element or a line.
        """
        cdef Phrasing page = self.page
        cdef int32_t start = match.first, end = match.stop
        while page.cut[end] < EDGE_CUT and not self.divides(end) and end - match.stop <= LONGEST_LABEL:
            end += 1
        while page.cut[start] < EDGE_CUT and not self.divides(start - 1) and match.first - start <= LONGEST_LABEL:
            start -= 1
        if page.is_colon(end) and page.cut[start] < EDGE_CUT and page.is_colon(start - 1):
            start = match.first  # what comes before is the value of another label on this line
        is_closed = page.is_colon(end) or min(page.cut[start], page.cut[end]) >= EDGE_CUT
        is_short = end - start <= max(<int32_t>LONGEST_LABEL, match.stop - match.first)
        return Phrase(start, end) if is_closed and is_short else Phrase(0, 0)

    cdef bint is_in_a_form(self, int32_t label, int32_t value) except -1:
        """Return whether a form's field lies between two tokens. The label then names that field, and not a value."""
        cdef Phrasing page = self.page
        cdef int32_t node
        for node in range(page.leaf[label], min(page.leaf[value], page.leaf[label] + NEAR_NODES)):
            if page.nodes.tag[node] == T_INPUT or page.nodes.tag[node] == T_TEXTAREA:
                if attribute_dict(page.tree, node).get("type", "").lower() != "hidden":
                    return True
        return False

    cdef bint opens_with_a_label(self, int32_t first, int32_t line_end) noexcept:
        """Return whether one of the first three tokens of a line is a colon."""
        cdef int32_t index
        for index in range(first, min(first + 3, line_end)):
            if self.page.is_colon(index):
                return True
        return False

    cdef int32_t end_of_value(self, int32_t label, int32_t first) except -1:
        """Return the stop of a value that starts at `first`: the end of its line, or of its element if later."""
        cdef Phrasing page = self.page
        cdef int32_t node = page.leaf[first], stop = page.cut_after(first, LINE_CUT)
        if node == page.leaf[label]:
            return stop
        while page.nodes.parent[node] > page.leaf[label]:
            node = page.nodes.parent[node]
        cdef int32_t end = page.of_node(node).stop
        return max(stop, end) if end - first <= LONGEST_ZONE else stop

    cdef Phrase zone_after(self, int32_t label, int32_t first) except *:
        """Return the zone from `first` on of the label that starts at `label`, or (0, 0).

        It stops before the next label.
        """
        cdef Phrasing page = self.page
        cdef int32_t token
        while first < page.count - 1 and page.flags[first] & (LINE_BREAK | SEPARATOR) and page.sign_at(first) != c'(':
            first += 1
        if first >= page.count - 1 or self.starts_at(first) or self.is_in_a_form(label, first):
            return Phrase(0, 0)
        if page.cut_after(label, LINE_CUT) < first and self.opens_with_a_label(first, page.cut_after(first, LINE_CUT)):
            return Phrase(0, 0)  # the label has no value, and this is the next one
        cdef int32_t stop = self.end_of_value(label, first)
        for token in range(first + 1, min(stop, first + LONGEST_ZONE)):
            if self.starts_at(token):
                return Phrase(first, token)
            if page.is_colon(token) and page.cut_before(token - 1, EDGE_CUT) > first:
                return Phrase(first, page.cut_before(token - 1, EDGE_CUT))
            if page.is_colon(token) and page.cut[label] < SEPARATOR_CUT and token > first + 1:
                return Phrase(first, token - 1)
        return Phrase(first, stop)

    cdef inline bint is_header(self, int32_t node) noexcept:
        return self.page.nodes.tag[node] == T_TH or self.starts_at(self.page.of_node(node).first)

    cdef bint has_digits_or_colon(self, int32_t node) noexcept:
        cdef Phrase phrase = self.page.of_node(node)
        cdef int32_t index
        for index in range(phrase.first, phrase.stop):
            if self.page.flags[index] & DIGITS or self.page.sign_at(index) == c':':
                return True
        return False

    cdef bint heads_a_column(self, const PlacedCell* cell) noexcept:
        """Return whether a label's cell names the cells below it, rather than those beside it."""
        cdef const PlacedCell* below = self.cells.at(cell.below) if cell.below >= 0 else NULL
        cdef int32_t number, node, others = 0, headers = 0
        cdef bint is_plain_header = cell.row == 0 and cell.rows > 2  # a first row of words alone
        if cell.row_stop - cell.row_first < 2 or cell.row == cell.rows - 1:
            return False
        if below != NULL and below.row == cell.row + 1 and self.is_header(below.node):
            return False
        if cell.is_in_header:
            return True
        for number in range(cell.row_first, min(cell.row_stop, cell.row_first + NEAR_NODES)):
            node = self.cells.at(number).node
            if node != cell.node and not self.page.is_empty(node):
                others += 1
                headers += self.is_header(node)
                is_plain_header = is_plain_header and not self.has_digits_or_colon(node)
        return 2 * headers >= others > 0 or headers and is_plain_header

    cdef bint add_cells_named(self, PhraseList found, Phrase label) except -1:
        """Add to `found` the texts of the cells below or beside a label, up to the next label.

        Return False unless the label fills a table cell, and there is a cell for its value, even an empty one.
        """
        cdef Phrasing page = self.page
        cdef int32_t number = self.cells.number_around(page.leaf[label.first]), node
        if number < 0:
            return False
        cdef PlacedCell cell = self.cells.at(number)[0]
        cdef Phrase whole = page.of_node(cell.node), value = page.trim(whole.first, whole.stop)
        label = page.trim(label.first, label.stop)
        if compare_phrases(&value, &label):
            return False
        cdef bint goes_down = self.heads_a_column(&cell), has_value_cell = False, has_ended = False
        while not (has_ended and has_value_cell):
            number = self.cells.at(number).below if goes_down else number + 1 if number + 1 < cell.row_stop else -1
            if number < 0:
                break
            node = self.cells.at(number).node
            whole = page.of_node(node)
            value = page.trim(whole.first, whole.stop)
            if value.stop and (self.starts_at(value.first) or page.is_colon(whole.stop - 1)):
                has_ended = True
            elif value.stop and not has_ended:
                found.add(value)
                has_value_cell = True
            has_value_cell = has_value_cell or page.is_empty(node)
        return has_value_cell

    cdef int add_zones(self, list zones, Phrase match) except -1:
        """Append the zones of one match of a label, each as its first token, its stop and its strength."""
        cdef Phrasing page = self.page
        cdef Phrase zone
        cdef int32_t index
        if page.cut[match.first] < SPACE_CUT and not page.flags[match.first - 1] & SIGN:
            return 0
        cdef Phrase label = self.whole_label(match)
        if not label.stop:
            if page.cut[match.stop] >= SPACE_CUT and self.starts_a_piece(match.first):
                zone = self.zone_after(match.first, match.stop)
                if zone.stop:
                    zones.append((zone.first, zone.stop, INLINE_LABEL))
            return 0
        cdef bint is_exact = True  # the label has only signs besides the match
        for index in range(label.first, label.stop):
            is_exact = is_exact and (match.first <= index < match.stop or page.flags[index] & SIGN)
        cdef double strength = 1.0 if is_exact else PARTIAL_LABEL
        if not page.is_colon(label.stop):
            if page.nodes.tag[page.holder(label.first, label.stop)] == T_A:
                strength *= LINKED_LABEL
            if not is_exact and label.first == match.first and page.cut[match.stop] >= SPACE_CUT:
                zones.append((match.stop, label.stop, INLINE_LABEL))  # the rest may be the value, as in "Color red"
                strength *= PARTIAL_LABEL
        cdef PhraseList named = PhraseList()
        if not self.add_cells_named(named, label):
            named.add(self.zone_after(match.first, label.stop))
        for index in range(named.count()):
            zones.append((named.at(index).first, named.at(index).stop, strength))
        return 0

    cdef bint starts_a_piece(self, int32_t token) noexcept:
        """Return whether a token follows an edge or a separator, or is a capital after a number (a lost space)."""
        cdef Phrasing page = self.page
        if page.cut[token] >= EDGE_CUT or self.divides(token - 1):
            return True
        return page.flags[token - 1] & DIGITS and is_upper_case(character_at(&page.tokens.text, page.start[token]))
