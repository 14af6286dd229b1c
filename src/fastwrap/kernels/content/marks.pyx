# Gives each shown element of a `View` (view.pyx) its NodeMark, so that the view's text says what a reader sees.
#
# What is hidden, ruby readings and the line numbers of code are removed. Formulas, raised and struck text, and
# checkboxes get marks of their own, since their plain text would mean something else. `mark_view` is the entry point.

cdef enum:
    MOST_WRAPPED_NODES = 60  # of a raised or struck element that is written as one piece
    MOST_NUMBERING_NODES = 20_000
    MOST_NODES_BEFORE_CODE = 12  # in a table, which may start with the name of the file


cdef enum ClassMeaning:
    NO_MEANING
    AROUND_FORMULA
    MATHJAX_OUTPUT
    TEX_PICTURE
    LINE_NUMBERS
    PAGE_CONTROL
    HEADING_LINK
    FOOTNOTE_LINK


cdef inline ClassMeaning meaning_of_class(Slice name) noexcept nogil:
    if name.end - name.start < 2 or lowered(name.start[0]) not in b"bfghklmpqt":
        return NO_MEANING
    if is_word(name, "katex") or is_word(name, "mwe-math-element"):
        return AROUND_FORMULA
    if has_prefix(name.start, name.end, "mathjax") and name.start[0] == c'M':  # in lower case, it marks prose with TeX
        return MATHJAX_OUTPUT
    if is_word(name, "latex") or is_word(name, "tex") or is_word(name, "math") or (
            is_word(name, "ql-img-inline-formula")):
        return TEX_PICTURE
    if (has_prefix(name.start, name.end, "lineno") or has_prefix(name.start, name.end, "linenum")
            or has_prefix(name.start, name.end, "line-num") or has_prefix(name.start, name.end, "line_num")
            or is_word(name, "pre-numbering") or is_word(name, "hljs-ln-numbers") or is_word(name, "blob-num")):
        return LINE_NUMBERS
    if is_word(name, "ln") or is_word(name, "lnt") or is_word(name, "gutter"):
        return LINE_NUMBERS
    if is_word(name, "headerlink") or is_word(name, "hash-link"):
        return HEADING_LINK
    if is_word(name, "mw-editsection"):
        return PAGE_CONTROL
    if has_prefix(name.start, name.end, "material-icons") or has_prefix(name.start, name.end, "material-symbols"):
        return PAGE_CONTROL  # a font draws its text as an icon
    return FOOTNOTE_LINK if has_prefix(name.start, name.end, "footnote") else NO_MEANING


cdef bint is_code_table(const Tree* tree, int32_t table) noexcept nogil:
    """Return whether a table lays out code beside its line numbers, going by the class of its first `td`."""
    cdef int32_t cell = table + 1
    cdef Slice classes, name
    while cell < min(tree.nodes.last[table], table + MOST_NODES_BEFORE_CODE) and tree.nodes.tag[cell] != T_TD:
        cell += 1
    if cell <= tree.nodes.last[table] and tree.nodes.tag[cell] == T_TD and find_written(tree, cell, "class", &classes):
        while next_class(&classes, &name):
            if meaning_of_class(name) == LINE_NUMBERS:
                return holds_code_cell(tree, tree.nodes.last[cell] + 1)
    return False


cdef bint holds_code_cell(const Tree* tree, int32_t cell) noexcept nogil:
    cdef Slice classes
    return cell < tree.nodes.count and tree.nodes.tag[cell] == T_TD and (
        find_written(tree, cell, "class", &classes) and has_text(classes, "code"))


cdef int has_only_digits(View* view, int32_t root) except -1 nogil:
    """Return whether a subtree has some text, and that is all digits and whitespace."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t node
    cdef bint has_text = False
    cdef Slice text
    for node in range(root, min(nodes.last[root], root + MOST_NUMBERING_NODES) + 1):
        spend(view.budget, 2)
        if nodes.tag[node] == T_LEAF:
            text, has_text = source_of_leaf(view.tree, node, &view.text.piece_hint), True
            spend(view.budget, text.end - text.start)
            while text.start < text.end and (is_digit(text.start[0]) or is_space(text.start[0])):
                text.start += 1
            if text.start != text.end:
                return False
    return has_text


cdef int holds_tag(View* view, int32_t root, int32_t tag) except -1 nogil:
    cdef int32_t node
    for node in range(root, view.tree.nodes.last[root] + 1):
        if view.tree.nodes.tag[node] == tag:
            spend(view.budget, node - root)
            return True
    spend(view.budget, view.tree.nodes.last[root] - root)
    return False


cdef int is_numbering_cell(View* view, int32_t cell) except -1 nogil:
    """Return whether a cell holds the line numbers of code: it has only digits, and both cells have a `pre`."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t row = nodes.parent[cell], other = nodes.last[cell] + 1
    if cell != row + 1 or nodes.last[cell] < cell + 2 or other > nodes.last[row] or nodes.last[other] < nodes.last[row]:
        return False
    return has_only_digits(view, cell) and holds_tag(view, cell, T_PRE) and holds_tag(view, other, T_PRE)


cdef int has_block_inside(View* view, int32_t root) except -1 nogil:
    cdef int32_t node
    spend(view.budget, view.tree.nodes.last[root] - root)
    for node in range(root, view.tree.nodes.last[root] + 1):
        if traits_of(view.tree.nodes.tag[node]) & BLOCK:
            return True
    return False


cdef int is_one_piece(View* view, int32_t node) except -1 nogil:
    return view.tree.nodes.last[node] - node <= MOST_WRAPPED_NODES and not has_block_inside(view, node)


cdef int is_code_block(View* view, int32_t code, const Appearance* appearance) except -1 nogil:
    """Return whether a `code` element keeps its whitespace, or is all that a `div` holds and has several lines."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t parent = nodes.parent[code]
    cdef bint fills_div = parent == code - 1 and nodes.tag[parent] == T_DIV and nodes.last[parent] == nodes.last[code]
    cdef Slice text
    if not (fills_div or has_declaration(appearance.style, "white-space", "pre")) or holds_tag(view, code, T_A):
        return False
    view.out.size = 0
    append_text_inside(&view.out, view.tree, code)
    text = without_spaces(contents(&view.out))
    spend(view.budget, view.out.size + nodes.last[code] - code)
    view.out.size = 0
    return find_byte(text.start, text.end, c'\n') != text.end


cdef bint opens_item_or_cell(const Nodes* nodes, int32_t node) noexcept nogil:
    """Return whether a node is the first thing in an `li` or a `td`, perhaps inside a paragraph or a label."""
    cdef int _level
    for _level in range(3):
        if not node or nodes.parent[node] != node - 1:
            return False
        node -= 1
        if nodes.tag[node] in (T_LI, T_TD):
            return True
    return False


cdef int32_t block_around(const View* view, int32_t node) except -1 nogil:
    while node > view.first and not traits_of(view.tree.nodes.tag[node]) & BLOCK:
        spend(view.budget, 1)
        node = max(view.tree.nodes.parent[node], view.first)
    return node


cdef bint is_lone_sign(View* view, int32_t node) noexcept nogil:
    cdef Slice text
    if size_of_node(view, node) != 1 or view.tree.nodes.tag[node + 1] != T_LEAF:
        return False
    text = source_of_leaf(view.tree, node + 1, &view.text.piece_hint)
    return text.start != text.end and not is_letter(text.start[0]) and not is_digit(text.start[0])


cdef int is_in_data_cell(View* view, int32_t node) except -1 nogil:
    """Return whether a small element is directly in a table cell, as a sort key is."""
    return node > view.first and is_cell(&view.tree.nodes, view.tree.nodes.parent[node]) and (
        size_of_node(view, node) < SHORT_LINE)


cdef int mark_for_hidden(View* view, int32_t node, Visibility visibility) except -1 nogil:
    """Return the NodeMark of an element that is not visible.

    An element with most of the view's text stays, since pages hide their article until a script has run. In main
    content, a hidden block also stays, since the page model has kept it: it may be a closed tab.
    """
    cdef int32_t tag = view.tree.nodes.tag[node]
    cdef bint is_table_part = tag in (T_TBODY, T_TFOOT, T_TR, T_TD, T_TH)
    if tag == T_THEAD:  # narrow layouts hide it, but it still names the columns
        return SHOWN
    measure_view(view)
    if size_of_node(view, node) == size_of_view(view):
        return SHOWN
    if visibility == FOR_SCREEN_READERS:  # it stays as a sign, such as the / of a fraction, or as all that a cell says
        if is_lone_sign(view, node) or size_of_node(view, node) == size_of_node(view, block_around(view, node)):
            return SHOWN
        return REMOVED
    if visibility == POPUP:
        return SHOWN if holds_tag(view, node, T_H1) and 2 * size_of_node(view, node) > size_of_view(view) else REMOVED
    if (tag == T_TBODY or not is_table_part) and has_block_inside(view, node):
        if 2 * size_of_node(view, node) > size_of_view(view):
            return SHOWN
        if view.is_main_content and not is_table_part and not is_in_data_cell(view, node):
            return SHOWN
    return LEFT_OUT if visibility == INVISIBLE else REMOVED


cdef int has_own_text(View* view, int32_t element) except -1 nogil:
    cdef int32_t child = element + 1
    while child <= view.tree.nodes.last[element] and view.tree.nodes.tag[child] != T_LEAF:
        child = view.tree.nodes.last[child] + 1
        spend(view.budget, 1)
    return child <= view.tree.nodes.last[element]


cdef int mark_by_meaning(View* view, int32_t node, ClassMeaning meaning, bint is_in_code) except -1 nogil:
    """Return the NodeMark that a class gives, if the element's content bears it out."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef int32_t tag = nodes.tag[node]
    cdef bint has_one_text = nodes.last[node] == node + 1 and nodes.tag[node + 1] == T_LEAF
    cdef Slice text
    if meaning == PAGE_CONTROL or meaning == MATHJAX_OUTPUT and precedes_tex_script(view.tree, node):
        return REMOVED
    if meaning in (AROUND_FORMULA, MATHJAX_OUTPUT):
        return FORMULA if not has_own_text(view, node) and math_inside(view.tree, node, view.budget) >= 0 else SHOWN
    if meaning == TEX_PICTURE:
        return FORMULA if tag == T_IMG else SHOWN
    if meaning == HEADING_LINK and has_one_text:  # a pilcrow or a space of no width, and not the heading itself
        text = source_of_leaf(view.tree, node + 1, &view.text.piece_hint)
        return REMOVED if is_word(text, "&para;") or is_word(text, "\xc2\xb6") or is_word(text, "#") or (
            is_word(text, "\xe2\x80\x8b")) else SHOWN
    if meaning == FOOTNOTE_LINK and tag == T_A and has_one_text and nodes.tag[nodes.parent[node]] != T_SUP:
        return RAISED_TEXT if not is_in_code and has_only_digits(view, node) else SHOWN
    if meaning == LINE_NUMBERS and tag not in (T_PRE, T_CODE) and has_only_digits(view, node):
        return REMOVED if is_in_code or tag == T_TD and holds_tag(view, node, T_PRE) else SHOWN
    return SHOWN


cdef inline int mark_by_class(View* view, int32_t node, Slice classes, bint is_in_code) except -1 nogil:
    """Return the NodeMark that the first class with a meaning gives."""
    cdef Slice name
    while next_class(&classes, &name):
        if unlikely(meaning_of_class(name) != NO_MEANING):
            return mark_by_meaning(view, node, meaning_of_class(name), is_in_code)
    return SHOWN


cdef inline int mark_for_element(View* view, int32_t node, bint is_in_code, bint is_in_struck) except -1 nogil:
    cdef const Tree* tree = view.tree
    cdef int32_t tag = tree.nodes.tag[node]
    cdef int mark = SHOWN
    cdef bint is_unselectable
    cdef Visibility visibility
    cdef Appearance appearance
    cdef Slice kind
    if tag == T_MATH or tag == T_SCRIPT and is_tex_script(tree, node):
        return FORMULA
    if tag in (T_RT, T_RP) and node > view.first:
        return REMOVED
    if tree.nodes.last[node] == node and tag in (T_PATH, T_SPAN, T_DIV, T_I, T_SOURCE, T_USE):
        return SHOWN  # it gives nothing anyway
    read_appearance(tree, node, &appearance)
    if tree.nodes.attributes[node] or tag == T_DIALOG:
        mark = mark_by_class(view, node, appearance.classes, is_in_code)
        visibility = visibility_from(&appearance, tag)
        if mark == SHOWN and visibility != IS_VISIBLE:
            mark = mark_for_hidden(view, node, visibility)
        if mark == FORMULA or mark != SHOWN and node > view.first:
            return mark
    if tag == T_TD and node > view.first and is_numbering_cell(view, node):
        return REMOVED
    if is_in_code:
        is_unselectable = tag == T_SPAN and has_declaration(appearance.style, "user-select", "none")
        return REMOVED if is_unselectable and has_only_digits(view, node) else SHOWN
    if tag == T_TABLE and is_code_table(tree, node) and not holds_tag(view, node, T_PRE):
        return CODE_BLOCK
    if tag == T_NOSCRIPT and tree.nodes.last[node] == node + 1 and node > view.first:
        if tree.nodes.tag[node - 1] == tree.nodes.tag[node + 1] == T_IMG:  # a copy of the lazy image before it
            return REMOVED
    if is_in_struck or is_struck(tree, node, &appearance):
        return STRUCK_TEXT
    if tag in (T_SUP, T_SUB) and is_one_piece(view, node):
        return RAISED_TEXT
    if tag == T_CODE and is_code_block(view, node, &appearance):
        return CODE_BLOCK
    if tag == T_INPUT and opens_item_or_cell(&tree.nodes, node) and find_written(tree, node, "type", &kind):
        return CHECKBOX if is_word(kind, "checkbox") else SHOWN
    return SHOWN


cdef int mark_view(View* view) except -1 nogil:
    """Mark the nodes that are not left out already. Struck blocks hand their mark down to the pieces of their text."""
    cdef const Nodes* nodes = &view.tree.nodes
    cdef uint8_t* marks = view.marks.data
    cdef int32_t node = view.first
    cdef int32_t code_to = -1, struck_to = -1  # the last nodes of the open code block and the open struck block
    cdef int32_t piece_to = -1  # the same for a raised or struck element that is written as one piece
    while node <= view.last:
        if marks[node] == SHOWN and nodes.tag[node] == T_LEAF:
            if node > view.first and is_player_element(view.tree, nodes.parent[node]):
                marks[node] = REMOVED  # "Your browser cannot play this"
            elif max(code_to, piece_to) < node <= struck_to:
                marks[node] = STRUCK_TEXT
        elif marks[node] == KNOWN_PLAIN and node > struck_to:
            marks[node] = SHOWN
        elif marks[node] in (SHOWN, KNOWN_PLAIN):
            marks[node] = mark_for_element(view, node, node <= code_to, piece_to < node <= struck_to)
            if marks[node] == STRUCK_TEXT and not is_one_piece(view, node):
                marks[node], struck_to = SHOWN, max(struck_to, nodes.last[node])
            if marks[node] in (RAISED_TEXT, STRUCK_TEXT):
                piece_to = max(piece_to, nodes.last[node])
            if marks[node] == CODE_BLOCK or traits_of(nodes.tag[node]) & VERBATIM:
                code_to = max(code_to, nodes.last[node])
        node = nodes.last[node] + 1 if is_unread(marks[node]) or marks[node] == FORMULA else node + 1
    return 0
