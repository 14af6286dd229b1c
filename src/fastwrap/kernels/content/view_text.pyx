# Lays out the text of a `View` (view.pyx), following the marks of its nodes (marks.pyx).
#
# This is the page's usual layout (text/layout.pyx) with some notation added: 10^6, ~~struck~~, $TeX$ and [x]. In plain
# text, a table of data has a line for each row and a tab between its cells. `lay_out_view` is the entry point.

cdef enum:
    DEEPEST_NOTATION = 4  # raised or struck elements inside one another; deeper ones are plain text
    BEFORE_FIRST_CELL = 0x7FFFFFFF  # no text lies inside this node


cdef struct PlainTable:  # the table of data that is being written with tabs
    int32_t last  # its last node, or -1 if there is no such table
    int32_t node
    int32_t row  # the present row, or the table before the first row
    int32_t tabs  # how many the row has so far, or -1 if the row has no text
    Grid grid


cdef struct ViewWriter:
    View* view
    Typesetter typesetter
    Bytes* scratch
    PlainTable table
    int32_t code  # the open element that keeps its lines; in a table of code, the present cell or BEFORE_FIRST_CELL
    int32_t code_to  # its last node, or -1 if there is none
    int32_t noted[<int>DEEPEST_NOTATION]  # the open raised and struck elements
    int depth  # how many of those there are


cdef int write_as_text_of(ViewWriter* writer, int32_t node, Slice text) except -1 nogil:
    cdef Bytes* out = &writer.view.text.utf8
    reserve_bytes(out, 1)
    begin_ink(&writer.typesetter, node)
    append_slice(out, text)
    writer.typesetter.ink_end = out.size
    return 0


cdef int write_formula_text(ViewWriter* writer, int32_t node) except -1 nogil:
    cdef Slice tex
    cdef Slice dollars = slice_of_word("$$" if read_formula(writer.view, node, writer.scratch, &tex) else "$")
    if tex.start != tex.end:
        write_as_text_of(writer, node, dollars)
        write_as_text_of(writer, node, tex)
        write_as_text_of(writer, node, dollars)
    return 0


cdef int enclose(ViewWriter* writer, int32_t node, const char* opening, const char* closing) except -1 nogil:
    """Put signs around the text of a node that has just ended. The offsets of the nodes inside it become invalid."""
    cdef Text* text = &writer.view.text
    cdef Py_ssize_t start = text.start.data[node], end = text.end.data[node]
    cdef Py_ssize_t opening_size = strlen(opening), closing_size = strlen(closing)
    cdef uint8_t* utf8
    reserve_bytes(&text.utf8, opening_size + closing_size)
    utf8 = text.utf8.data
    memmove(utf8 + end + opening_size + closing_size, utf8 + end, text.utf8.size - end)
    memmove(utf8 + start + opening_size, utf8 + start, end - start)
    memcpy(utf8 + start, opening, opening_size)
    memcpy(utf8 + end + opening_size, closing, closing_size)
    text.utf8.size += opening_size + closing_size
    text.end.data[node] = writer.typesetter.ink_end = end + opening_size + closing_size
    return 0


cdef int32_t link_in(const Nodes* nodes, int32_t root) noexcept nogil:
    """Return the first `a` in a small subtree, or -1."""
    cdef int32_t node
    for node in range(root, nodes.last[root] + 1):
        if nodes.tag[node] == T_A:
            return node
    return -1


cdef inline bint is_footnote_link(const Nodes* nodes, int32_t raised) noexcept nogil:
    """Return whether a raised element holds a link, or is the first thing in one."""
    return link_in(nodes, raised) >= 0 or raised and nodes.parent[raised] == raised - 1 and nodes.tag[raised - 1] == T_A


cdef bint is_word_ending(Slice text) noexcept nogil:
    """Return whether raised text only ends a word, as in 1st, 2ème or Mme."""
    cdef Slice endings = slice_of_word("st nd rd th er re e o me lle tm sm \xc2\xba \xc2\xaa \xc3\xa8me \xc3\xa8re")
    cdef Slice ending
    while next_word(&endings, &ending):
        if same_name(text, ending):
            return True
    return False


cdef Slice source_just_after(const ViewWriter* writer, int32_t node) noexcept nogil:
    """Return the source of the text that directly follows an element that has just ended, or an empty slice."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef const Piece* piece = writer.typesetter.piece
    if piece != nodes.pieces + nodes.piece_count and piece.owner == nodes.last[node] + 1:
        return piece_source(writer.view.tree, piece)
    return slice_of(NULL, NULL)


cdef bint is_numerator(const Nodes* nodes, int32_t node, Slice after) noexcept nogil:
    """Return whether a `sup` starts a fraction such as <sup>1</sup>/<sub>2</sub>."""
    cdef int32_t denominator = nodes.last[node] + 2
    return denominator < nodes.count and nodes.tag[denominator] == T_SUB and (
        is_word(after, "/") or is_word(after, "&frasl;") or is_word(after, "\xe2\x81\x84"))


cdef inline bint is_currency_sign(uint32_t code) noexcept nogil:
    return code in (c'$', 0xA3, 0xA5) or 0x20A0 <= code <= 0x20CF  # £, ¥, and Unicode's block of currency signs


cdef const char* mark_before_cents(const uint8_t* text_start, Slice raised, Slice after) noexcept nogil:
    """Return the decimal mark to write before raised cents, as in $19<sup>99</sup>, or NULL if they are no cents.

    The result is empty if the page has written the mark itself.
    """
    cdef bint mark_is_raised = raised.start[0] in b".,"
    cdef bint mark_is_before = raised.start > text_start and raised.start[-1] in b".,"
    cdef const uint8_t* cents = raised.start + mark_is_raised
    cdef const uint8_t* amount_end = raised.start - mark_is_before
    cdef const uint8_t* p = amount_end
    cdef uint8_t group_mark = 0
    if raised.end - cents != 2 or not is_digit(cents[0]) or not is_digit(cents[1]):
        return NULL
    while p > text_start and is_digit(p[-1]):
        p -= 1
    if p == amount_end:
        return NULL
    if p - text_start > 1 and p[-1] in b".," and is_digit(p[-2]):
        if amount_end - p != 3:  # the amount has its decimals already
            return NULL
        group_mark = p[-1]
    while p > text_start and (is_digit(p[-1]) or p[-1] in b"., "):
        p -= 1
    if not (is_currency_sign(code_before(text_start, p))
            or is_currency_sign(code_at(skip_spaces(after.start, after.end), after.end))
            or cents[0] == cents[1] == c'0' or cents[0] == cents[1] == c'9' and not is_usual_base(p, amount_end)):
        return NULL
    if mark_is_raised or mark_is_before:
        return ""
    return "," if group_mark == c'.' else "."


cdef inline bint is_usual_base(const uint8_t* start, const uint8_t* end) noexcept nogil:
    """Return whether the digits before `end` are 2 or 10, which are often raised to a power."""
    cdef const uint8_t* p = end
    while p > start and is_digit(p[-1]):
        p -= 1
    return is_word(slice_of(p, end), "2") or is_word(slice_of(p, end), "10")


cdef int note_raised_text(ViewWriter* writer, int32_t node) except -1 nogil:
    """Set raised or lowered text apart from its neighbours: 10^6, 2^(n+1), x_i, and [1] for a footnote's link."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef Slice text = text_in_view(writer.view, node), after = source_just_after(writer, node)
    cdef uint32_t first = code_at(text.start, text.end), before = code_before(writer.view.text.utf8.data, text.start)
    cdef const uint8_t* p = text.start + (utf8_size(text.start[0]) if first in (c'-', c'+', 0x2212, 0x2013) else 0)
    cdef const char* decimal_mark = mark_before_cents(writer.view.text.utf8.data, text, after)
    cdef bint is_lowered = nodes.tag[node] == T_SUB
    cdef bint runs_on = after.start != after.end and (
        is_digit(after.start[0]) or is_letter(after.start[0]) and is_letter(text.end[-1]))
    if first == c'(' and text.end[-1] == c')' and before:
        return enclose(writer, node, "_" if is_lowered else "^", "")
    if decimal_mark != NULL and not is_lowered and not is_footnote_link(nodes, node):
        return enclose(writer, node, decimal_mark, "")
    if not is_alphanumeric(code_at(p + has_prefix(p, text.end, "."), text.end)):  # such as ® or [1]
        return 0
    if is_lowered:  # H2O is read rightly as it is
        if not is_alphanumeric(before) and before != c')' or (
                digit_of(before) < 0 and count_digits(text.start, text.end) == text.end - text.start and not runs_on):
            return 0
    elif count_digits(text.start, text.end) == text.end - text.start and is_numerator(nodes, node, after):
        return enclose(writer, node, " ", "") if digit_of(before) >= 0 else 0
    elif is_footnote_link(nodes, node):
        return enclose(writer, node, "[", "]")
    elif is_word_ending(text):
        return 0
    while p < text.end and (is_alphanumeric(code_at(p, text.end)) or p[0] in b".,"):
        read_code_point(&p)
    if p == text.end and not runs_on:
        return enclose(writer, node, "_" if is_lowered else "^", "")
    return enclose(writer, node, "_(" if is_lowered else "^(", ")")


cdef int end_notation(ViewWriter* writer) except -1 nogil:
    """End the innermost raised or struck element, and write its signs."""
    cdef View* view = writer.view
    cdef int32_t node
    writer.depth -= 1
    node = writer.noted[writer.depth]
    close_up_to(&writer.typesetter, view.tree.nodes.parent[node])
    if node >= writer.typesetter.unplaced or not shows_text(view, node):
        return 0
    if view.marks.data[node] == RAISED_TEXT or view.tree.nodes.tag[node] in (T_SUP, T_SUB):
        note_raised_text(writer, node)
    return enclose(writer, node, "~~", "~~") if view.marks.data[node] == STRUCK_TEXT else 0


cdef inline bint is_in_struck_piece(const ViewWriter* writer) noexcept nogil:
    cdef int level
    for level in range(writer.depth):
        if writer.view.marks.data[writer.noted[level]] == STRUCK_TEXT:
            return True
    return False


cdef int is_in_code_element(const View* view, int32_t node) except -1 nogil:
    while node >= 0 and not traits_of(view.tree.nodes.tag[node]) & BLOCK:
        spend(view.budget, 1)
        if is_code_element(view.tree, view.tree.nodes.tag[node]):
            return True
        node = view.tree.nodes.parent[node]
    return False


cdef inline bint is_code_element(const Tree* tree, int32_t tag) noexcept nogil:
    if tag >= KNOWN_TAGS:
        return is_word(tag_name(tree, tag), "kbd") or is_word(tag_name(tree, tag), "samp")
    return tag in (T_CODE, T_TT) or traits_of(tag) & VERBATIM


cdef inline int rewrite_tex_in_leaf(ViewWriter* writer, int32_t leaf) except -1 nogil:
    """Give dollars to the TeX in a text node that has just been written, unless it is code."""
    cdef Text* text = &writer.view.text
    cdef const uint8_t* end = text.utf8.data + text.utf8.size
    if leaf >= writer.typesetter.unplaced or find_byte(text.utf8.data + text.start.data[leaf], end, c'\\') == end:
        return 0
    if writer.typesetter.ink_end == text.utf8.size and not is_in_code_element(writer.view, leaf):
        rewrite_tex_brackets(&text.utf8, text.start.data[leaf])
        writer.typesetter.ink_end = text.end.data[leaf] = text.utf8.size
        if is_tex_environment(text_in_view(writer.view, leaf)):
            enclose(writer, leaf, "$$", "$$")
    return 0


cdef int follow_plain_table(ViewWriter* writer, int32_t node) except -1 nogil:
    """Start a line at each row of the plain table, write the tabs before each cell, and keep a cell on one line."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef Typesetter* typesetter = &writer.typesetter
    cdef PlainTable* table = &writer.table
    cdef Bytes* out = &writer.view.text.utf8
    cdef int32_t parent = nodes.parent[node]
    if nodes.tag[node] == T_TR and table.node in (parent, nodes.parent[parent]):
        move_to_row(&table.grid, nodes, table.node, table.row, node)
        table.row, table.tabs = node, -1
        if holds_text(nodes, node, writer.view.marks.data, writer.view.budget):
            reserve_bytes(out, 1)
            table.tabs, typesetter.origin, typesetter.gap = 0, 0, LINE_GAP
            write_gap(typesetter)
    elif parent == table.row != table.node and is_cell(nodes, node):
        place_cell(&table.grid, writer.view.tree, node)
        spend(writer.view.budget, 10 + 16 * table.grid.width + table.grid.column)
        if table.tabs >= 0:
            append_repeated(out, c'\t', table.grid.column - table.tabs)
            table.tabs, typesetter.origin = table.grid.column, out.size  # no gap is written at the origin
    elif table.row != table.node and node <= nodes.last[table.row]:
        typesetter.gap &= SPACE_GAP
    return 0


cdef int write_picture_of_cell(ViewWriter* writer, int32_t image) except -1 nogil:
    """Write an image's `alt` if the image is all that a cell of the plain table has, as a tick may be."""
    cdef View* view = writer.view
    cdef Slice description
    if writer.table.tabs < 0 or view.text.utf8.size != writer.typesetter.origin:
        return 0
    if find_written(view.tree, image, "alt", &description) and not holds_text(
            &view.tree.nodes, block_around(view, image), view.marks.data, view.budget):
        if decode_on_one_line(writer.scratch, &description):
            write_as_text_of(writer, image, description)
    return 0


cdef bint is_emoji_picture(const Tree* tree, int32_t image) noexcept nogil:
    """Return whether an image's `alt` is only pictographs, with the marks that join or vary them."""
    cdef Slice description
    cdef uint32_t code
    if not find_written(tree, image, "alt", &description) or description.start == description.end:
        return False
    while description.start < description.end:
        code = read_code_point(&description.start)
        if not (0x1F000 <= code <= 0x1FAFF or 0x2600 <= code <= 0x27BF or code in (0x200D, 0x2B50, 0xFE0F)):
            return False
    return True


cdef int write_emoji(ViewWriter* writer, int32_t image) except -1 nogil:
    cdef Slice description
    find_written(writer.view.tree, image, "alt", &description)
    return write_as_text_of(writer, image, description)


cdef int decode_on_one_line(Bytes* scratch, Slice* value) except -1 nogil:
    """Decode and trim an attribute's value into `scratch`, with spaces for controls. Return whether any is left."""
    cdef Py_ssize_t index
    scratch.size = 0
    append_value(scratch, value[0], value.end)
    for index in range(scratch.size):
        scratch.data[index] = max(scratch.data[index], 32)
    value[0] = without_spaces(contents(scratch))
    return value.start != value.end


cdef inline int begin_marked_node(ViewWriter* writer, int32_t node) except -1 nogil:
    """Write what a node's mark puts in its place or before it, and return whether its content is to be skipped."""
    cdef View* view = writer.view
    cdef uint8_t mark = view.marks.data[node]
    cdef Slice _value
    if mark == LEFT_OUT:
        if view.tree.nodes.tag[node] == T_LEAF or node < view.tree.nodes.last[node]:
            writer.typesetter.gap |= SPACE_GAP
    elif mark == FORMULA:
        write_formula_text(writer, node)
    elif mark == CHECKBOX:
        write_as_text_of(writer, node, slice_of_word(
            "[x]" if find_written(view.tree, node, "checked", &_value) else "[ ]"))
        writer.typesetter.gap |= SPACE_GAP
    elif mark == CODE_BLOCK:
        # In a table of code, only the text inside the cells keeps its whitespace.
        writer.code = BEFORE_FIRST_CELL if view.tree.nodes.tag[node] == T_TABLE else node
        writer.code_to = view.tree.nodes.last[node]
        writer.typesetter.gap |= LINE_GAP
    elif writer.depth < DEEPEST_NOTATION and not (mark == STRUCK_TEXT and is_in_struck_piece(writer)):
        writer.noted[writer.depth] = node
        writer.depth += 1
    return mark == LEFT_OUT or mark == FORMULA


cdef inline int write_pieces_in_view(ViewWriter* writer, int32_t node) except -1 nogil:
    """Write the source text that follows the start of `node`, and end each raised or struck element that ends there."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    if node <= writer.code_to:
        write_pieces_after(&writer.typesetter, node, writer.code, VERBATIM)
    elif nodes.tag[node] == T_LEAF:
        write_pieces_after(&writer.typesetter, node, node, 0)
        rewrite_tex_in_leaf(writer, node)
    while unlikely(writer.depth) and nodes.last[writer.noted[writer.depth - 1]] == node:
        write_pieces_after(&writer.typesetter, node, writer.noted[writer.depth - 1], 0)
        end_notation(writer)
    return write_pieces_after(&writer.typesetter, node, writer.view.first if node == writer.view.last else -1, 0)


cdef int lay_out_view(View* view, int32_t first_plain_table, Bytes* scratch) except -1 nogil:
    """Fill in `view.text`. The tables of data from the node `first_plain_table` on are written with tabs."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node = view.first, tag
    cdef bint is_skipped
    cdef ViewWriter writer
    writer.view, writer.scratch, writer.code_to, writer.depth, writer.table.last = view, scratch, -1, 0, -1
    begin_typesetting(&writer.typesetter, view.tree, &view.text, view.first)
    while node <= view.last:
        tag, is_skipped = nodes.tag[node], view.marks.data[node] == REMOVED
        if unlikely(0 <= writer.table.last < node):
            writer.table.last, writer.typesetter.origin = -1, 0
        if is_skipped:
            close_up_to(&writer.typesetter, nodes.parent[node])
        else:
            open_node(&writer.typesetter, node)
            if unlikely(node <= writer.table.last):
                follow_plain_table(&writer, node)
            if view.marks.data[node] != SHOWN:
                is_skipped = begin_marked_node(&writer, node)
            elif tag == T_TABLE and node >= first_plain_table and node > writer.table.last:
                if kind_of_table(view.tree, node) != LAYOUT_TABLE:
                    writer.table = PlainTable(nodes.last[node], node, node, -1, Grid(&view.occupants, 0, 0, 0))
            elif traits_of(tag) & VERBATIM and node > writer.code_to:
                writer.code, writer.code_to = node, nodes.last[node]
            elif tag == T_TD and node <= writer.code_to and (
                    writer.code == BEFORE_FIRST_CELL or nodes.tag[writer.code] == T_TD):
                writer.code = node  # the next cell of a table of code
            elif tag == T_IMG and is_emoji_picture(view.tree, node):
                write_emoji(&writer, node)
            elif tag == T_IMG and node <= writer.table.last:
                write_picture_of_cell(&writer, node)
            elif tag == T_BR and node <= writer.code_to and view.text.utf8.size:
                append_byte(&view.text.utf8, c'\n')  # so that two make an empty line
        if is_skipped:
            skip_pieces_of(&writer.typesetter, node)
            node = nodes.last[node]
        write_pieces_in_view(&writer, node)
        node += 1
    end_typesetting(&writer.typesetter, view.last)
    return spend(view.budget, view.text.utf8.size)


cdef Slice plain_text_of_view(const View* view) noexcept nogil:
    """Return the view's text without the whitespace around it. Tabs stay, since they stand for empty cells."""
    cdef Slice text = contents(&view.text.utf8)
    while text.start < text.end and text.start[0] != c'\t' and is_space(text.start[0]):
        text.start += 1
    while text.start < text.end and text.end[-1] != c'\t' and is_space(text.end[-1]):
        text.end -= 1
    return text
