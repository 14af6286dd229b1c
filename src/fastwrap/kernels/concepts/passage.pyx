# Declares the `Passage` that numbers and dates are read from, the `Reading` that results, and their helpers.
#
# A passage is a stretch of UTF-8 with its locale (locale.pxd). Plain text loses some of what markup says: the text of
# 18<sup>49</sup> is "1849". A seam records such a fact at an offset in the text, here RAISED at the 4. A gap is a run
# of spaces and direction marks, without line breaks.

cpdef enum Seam:
    NO_SEAM
    JOINED  # the digits on its two sides are in different elements
    RAISED  # a `sup` starts
    NOTE  # a `sup` with a link starts
    CELL  # a table cell starts that is one pair of brackets

cpdef enum DateOrder:
    DAY_FIRST, MONTH_FIRST, YEAR_FIRST
    MONTH_FIRST_UNLESS_DOTTED  # a page that only says it is English may well mean 02.03. as Europe does
    EITHER_ORDER  # the evidence conflicts, so a date is read only if its numbers allow one order alone

cpdef enum LocaleSource:
    STATED_BY_WRAPPER
    STATED_BY_PAGE
    ONE_OF_SEVERAL  # the page states none, and several locales must agree

cdef enum:
    MOST_CELL_NODES = 16  # of a cell that may hold one amount and nothing else
    MOST_CELL_BYTES = 64
    LONGEST_SIGN = 32  # bytes of a currency
    LONGEST_PHRASE = 80  # bytes; enough for a magnitude in Tibetan letters


cdef struct Passage:
    const uint8_t* start
    const uint8_t* end
    const Locale* locale
    const Lexicon* lexicons  # all word lists; the locale has indexes into them
    const Text* text  # the page's text, which holds the passage and the seams
    Py_ssize_t* seam_hint  # where the last search among the seams ended
    bint is_price  # its number is money, also with no currency beside it


cdef struct Reading:
    Slice text  # what was read
    bint is_valid  # false if the text only looks like a value, or could mean several
    bint is_integer
    int64_t integer  # for a date, days since 1970; for a time or a duration, microseconds
    double number
    int32_t currency  # of a price: the three letters of its code, a byte each, or 0


cdef inline bint is_any_space(uint32_t code) noexcept nogil:
    """Return whether a character is a space of any width, no-break spaces included. Tabs and line breaks are not."""
    return code == c' ' or code == 0xA0 or 0x2000 <= code <= 0x200A or code == 0x202F or code == 0x3000


cdef inline bint is_direction_mark(uint32_t code) noexcept nogil:
    """Return whether a character is one of the invisible controls for left-to-right and right-to-left text."""
    return code in (0x61C, 0x200E, 0x200F) or 0x202A <= code <= 0x202E or 0x2066 <= code <= 0x2069


cdef inline bint is_alphanumeric(uint32_t code) noexcept nogil:
    return is_unicode_letter(code) or digit_of(code) >= 0


cdef inline bint is_digit_at(const Passage* passage, const uint8_t* p) noexcept nogil:
    return digit_of(code_at(p, passage.end)) >= 0


cdef inline int count_digits(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return how many digits follow in a row from `p`, counting no further than four."""
    cdef int count = 0
    while p < end and count < 4 and digit_of(read_code_point(&p)) >= 0:
        count += 1
    return count


cdef inline const uint8_t* skip_digits(const Passage* passage, const uint8_t* p) noexcept nogil:
    while is_digit_at(passage, p):
        read_code_point(&p)
    return p


cdef inline const uint8_t* skip_gap(const Passage* passage, const uint8_t* p) noexcept nogil:
    while is_any_space(code_at(p, passage.end)) or is_direction_mark(code_at(p, passage.end)):
        read_code_point(&p)
    return p


cdef inline const uint8_t* skip_gap_back(const Passage* passage, const uint8_t* p) noexcept nogil:
    while is_any_space(code_before(passage.start, p)) or is_direction_mark(code_before(passage.start, p)):
        p = step_back(p)
    return p


cdef inline const uint8_t* phrase_at(
    const Passage* passage, int32_t lexicon, const uint8_t* p, int32_t* value
) noexcept nogil:
    """Return the end of the lexicon's longest phrase at `p` and store its value, or return NULL."""
    return longest_phrase(&passage.lexicons[lexicon], p, passage.end, value)


cdef const uint8_t* phrase_before(
    const Passage* passage, int32_t lexicon, const uint8_t* end, int32_t* value
) noexcept nogil:
    """Return the start of the longest phrase that ends at `end` and splits no word, and store its value; or NULL."""
    cdef const uint8_t* start = end
    cdef const uint8_t* longest = NULL
    while start > passage.start and end - start < LONGEST_PHRASE:
        start = step_back(start)
        if digit_of(code_at(start, end)) >= 0:
            break
        if not (is_word_letter(code_at(start, end)) and is_word_letter(code_before(passage.start, start))):
            if has_phrase(&passage.lexicons[lexicon], slice_of(start, end), value):
                longest = start
    return longest


cdef inline Seam seam_at(const Passage* passage, const uint8_t* p) noexcept nogil:
    """Return the seam at `p`, or NO_SEAM.

    At the start of the passage only CELL counts, so the text of a `sup` that is read by itself is not raised.
    """
    cdef const Ints* seams = &passage.text.seams
    cdef int32_t offset = p - passage.text.utf8.data
    cdef Py_ssize_t index
    if likely(not seams.size) or p == passage.end:
        return NO_SEAM
    index = 2 * seek(seams.data, 2, seams.size // 2, offset, passage.seam_hint)
    if index == seams.size or seams.data[index] != offset or p == passage.start and seams.data[index + 1] != CELL:
        return NO_SEAM
    return <Seam>seams.data[index + 1]


cdef bint ends_with_raised_text(const Nodes* nodes, int32_t node) noexcept nogil:
    cdef int32_t inner
    for inner in range(max(node + 1, nodes.last[node] - 3), nodes.last[node]):
        if nodes.tag[inner] == T_SUP and nodes.last[inner] == nodes.last[node]:
            return True
    return False


cdef Seam seam_of_node(const Nodes* nodes, int32_t node, Slice text, const uint8_t* origin) noexcept nogil:
    """Return the seam at the start of a node with this `text`. `origin` is the start of the text around it."""
    cdef int32_t inner
    cdef const uint8_t* closing
    cdef Py_ssize_t size = text.end - text.start
    if nodes.tag[node] == T_LEAF:
        if digit_of(code_at(text.start, text.end)) >= 0 and digit_of(code_before(origin, text.start)) >= 0:
            return JOINED
    elif nodes.tag[node] == T_SUP:
        for inner in range(node + 1, min(node + 4, nodes.last[node] + 1)):
            if nodes.tag[inner] == T_A:
                return NOTE
        return NOTE if node and nodes.tag[nodes.parent[node]] == T_A and nodes.parent[node] == node - 1 else RAISED
    elif nodes.tag[node] in (T_TD, T_TH) and size <= MOST_CELL_BYTES and text.start[0] == c'(':
        # Financial reports often give the closing bracket a cell of its own.
        closing = <const uint8_t*>memchr(text.start, c')', size - 1)
        if closing == NULL or text.end - closing <= 4 and ends_with_raised_text(nodes, node):  # a footnote's mark
            return CELL
    return NO_SEAM


cdef int note_seams(const Nodes* nodes, Text* text, int32_t root) except -1 nogil:
    """Append the seams of a subtree to `text.seams`. The subtree's text must have just been laid out."""
    cdef const uint8_t* utf8 = text.utf8.data
    cdef int32_t node, start
    cdef Seam seam
    for node in range(root, nodes.last[root] + 1):
        start = text.start.data[node]
        if start == text.end.data[node] or text.seams.size and text.seams.data[text.seams.size - 2] == start:
            continue
        seam = seam_of_node(
            nodes, node, slice_of(utf8 + start, utf8 + text.end.data[node]), utf8 + text.start.data[root])
        if seam != NO_SEAM:
            append_int(&text.seams, start)
            append_int(&text.seams, seam)
    return 0


cdef int32_t cell_around(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return the small table cell that holds the node, or else the node itself."""
    cdef int32_t outer = node
    while outer > 0 and nodes.last[outer] - outer < MOST_CELL_NODES:
        if nodes.tag[outer] in (T_TD, T_TH):
            return outer
        outer = nodes.parent[outer]
    return node
