# Finds the mathematical formulas of a page, and writes each as TeX.
#
# KaTeX, MathJax and MediaWiki put a formula into a page two or three times: as MathML, perhaps with its TeX source, and
# as styled letters or a picture. The element around all those copies stands for the formula, and is written once.

cdef enum:
    DEEPEST_FORMULA = 40  # levels of MathML; what lies deeper is written as plain text
    MOST_NODES_BEFORE_SCRIPT = 3  # MathJax 2 puts a preview and a rendering before the script that has the source


cdef inline bint has_name(const Tree* tree, int32_t node, const char* name) noexcept nogil:
    return is_word(tag_name(tree, tree.nodes.tag[node]), name)


cdef bint is_tex_script(const Tree* tree, int32_t node) noexcept nogil:
    cdef Slice kind
    return tree.nodes.tag[node] == T_SCRIPT and find_written(tree, node, "type", &kind) and (
        has_prefix(kind.start, kind.end, "math/tex"))


cdef bint precedes_tex_script(const Tree* tree, int32_t node) noexcept nogil:
    """Return whether one of the next few sibling elements is a script with TeX, with no text between them."""
    cdef int32_t sibling = node
    cdef int _step
    for _step in range(MOST_NODES_BEFORE_SCRIPT):
        sibling = tree.nodes.last[sibling] + 1
        if sibling == tree.nodes.count or tree.nodes.tag[sibling] == T_LEAF:
            break
        if is_tex_script(tree, sibling):
            return tree.nodes.parent[sibling] == tree.nodes.parent[node]
    return False


cdef int32_t math_inside(const Tree* tree, int32_t node, Budget* budget) except -2 nogil:
    """Return the only `math` element in a subtree, or -1."""
    cdef int32_t found = -1, inner = node
    spend(budget, tree.nodes.last[node] - node)
    while inner <= tree.nodes.last[node]:
        if tree.nodes.tag[inner] == T_MATH:
            if found >= 0:
                return -1
            found, inner = inner, tree.nodes.last[inner]
        inner += 1
    return found


cdef int append_text_inside(Bytes* out, const Tree* tree, int32_t node) except -1 nogil:
    cdef Py_ssize_t hint = 0
    return append_raw_content(out, tree, node, &hint)


cdef int append_token(Bytes* out, const Tree* tree, int32_t node, Bytes* scratch) except -1 nogil:
    """Append the text of a MathML token, such as `mi`, with TeX's special characters escaped."""
    cdef Slice text
    cdef bint is_words
    scratch.size = 0
    reserve_bytes(scratch, 0)
    append_text_inside(scratch, tree, node)
    text = contents(scratch) if tree.nodes.tag[node] == T_MTEXT else without_spaces(contents(scratch))
    is_words = tree.nodes.tag[node] == T_MTEXT or (
        tree.nodes.tag[node] == T_MI and text.end - text.start > 1 and is_letter(text.start[0]))
    if is_words:
        append_text(out, "\\text{")
    while text.start < text.end:
        if 0x2061 <= code_at(text.start, text.end) <= 0x2064:  # invisible operators, such as "times"
            text.start += 3
            continue
        if text.start[0] == c'\\':
            append_text(out, "\\backslash ")
        else:
            if text.start[0] in b"{}$%#&_":
                append_byte(out, c'\\')
            append_byte(out, text.start[0])
        text.start += 1
    return append_text(out, "}" if is_words else "")


cdef const char* template_of_accent(const Tree* tree, int32_t mover) noexcept nogil:
    """Return the TeX of an `mover` whose last child is an accent, such as a hat, or else NULL."""
    cdef Py_ssize_t hint = 0
    cdef int32_t leaf = tree.nodes.last[mover]
    cdef Character sign
    cdef Slice text
    cdef uint32_t code
    if tree.nodes.tag[leaf] != T_LEAF or tree.nodes.tag[leaf - 1] != T_MO or tree.nodes.parent[leaf - 1] != mover:
        return NULL
    text = source_of_leaf(tree, leaf, &hint)
    if text.start == text.end or read_character(text.start, text.end, REFERENCES, &sign) != text.end:
        return NULL
    code = code_at(sign.utf8, sign.utf8 + sign.size)
    if code in (c'^', 0x2C6, 0x302):
        return "\\hat{1}"
    if code in (c'_', 0xAF, 0x2015, 0x203E):
        return "\\bar{1}"
    if code in (c'~', 0x2DC):
        return "\\tilde{1}"
    if code in (0x2192, 0x20D7):
        return "\\vec{1}"
    if code == 0x2D9:
        return "\\dot{1}"
    return NULL


cdef const char* tex_template(const Tree* tree, int32_t node) noexcept nogil:
    """Return the TeX of a MathML element, in which a digit stands for that child and `@` for all the children."""
    cdef Slice thickness
    if has_name(tree, node, "mfrac"):
        if find_written(tree, node, "linethickness", &thickness) and (
                has_prefix(thickness.start, thickness.end, "0") and not has_text(thickness, ".")):
            return "{1 \\atop 2}"
        return "\\frac{1}{2}"
    if has_name(tree, node, "mover") and template_of_accent(tree, node) != NULL:
        return template_of_accent(tree, node)
    if has_name(tree, node, "msup") or has_name(tree, node, "mover"):
        return "1^{2}"
    if has_name(tree, node, "msub") or has_name(tree, node, "munder"):
        return "1_{2}"
    if has_name(tree, node, "msubsup") or has_name(tree, node, "munderover"):
        return "1_{2}^{3}"
    if has_name(tree, node, "msqrt"):
        return "\\sqrt{@}"
    if has_name(tree, node, "mroot"):
        return "\\sqrt[2]{1}"
    if has_name(tree, node, "mtable"):
        return "\\begin{matrix}@\\end{matrix}"
    if has_name(tree, node, "semantics"):
        return "1"
    return "" if has_name(tree, node, "mphantom") else "@"


cdef const char* tex_separator(const Tree* tree, int32_t node) noexcept nogil:
    """Return what stands between the children of a MathML element."""
    if has_name(tree, node, "mtable"):
        return " \\\\ "
    if has_name(tree, node, "mtr"):
        return " & "
    return "," if has_name(tree, node, "mfenced") else ""


cdef int append_fence(Bytes* out, const Tree* tree, int32_t node, const char* name, const char* usual) except -1 nogil:
    """Append the bracket that an `mfenced` has in its attribute `open` or `close`."""
    cdef Slice written
    if not find_written(tree, node, name, &written):
        return append_text(out, usual)
    if is_word(written, "{") or is_word(written, "}"):
        append_byte(out, c'\\')
    return append_value(out, written, written.end)


cdef int append_mathml(Bytes* out, const Tree* tree, int32_t node, int depth, Bytes* scratch) except -1 nogil:
    """Append the TeX of a MathML element."""
    cdef const char* template
    cdef int32_t child
    cdef int number
    if depth == DEEPEST_FORMULA or tree.nodes.tag[node] in (T_LEAF, T_MI, T_MN, T_MO, T_MS, T_MTEXT):
        return append_token(out, tree, node, scratch)
    template = tex_template(tree, node)
    if has_name(tree, node, "mfenced"):
        append_fence(out, tree, node, "open", "(")
    while template[0]:
        if template[0] == c'@' or is_digit(template[0]):
            child, number = node + 1, 1
            while child <= tree.nodes.last[node]:
                if template[0] == c'@' and number > 1:
                    append_text(out, tex_separator(tree, node))
                if template[0] == c'@' or template[0] == c'0' + number:
                    append_mathml(out, tree, child, depth + 1, scratch)
                child, number = tree.nodes.last[child] + 1, number + 1
        else:
            append_byte(out, template[0])
        template += 1
    return append_fence(out, tree, node, "close", ")") if has_name(tree, node, "mfenced") else 0


cdef int append_tex_of_math(Bytes* out, const Tree* tree, int32_t math, Bytes* scratch) except -1 nogil:
    """Append the TeX that a `math` element was made from, or else TeX that is made from its MathML."""
    cdef Slice written
    cdef int32_t node
    for node in range(math + 1, tree.nodes.last[math] + 1):
        if has_name(tree, node, "annotation") and find_written(tree, node, "encoding", &written) and (
                is_word(written, "application/x-tex") or is_word(written, "tex")):
            return append_text_inside(out, tree, node)
    if find_written(tree, math, "alttext", &written) and find_byte(written.start, written.end, c'\\') != written.end:
        return append_value(out, written, written.end)
    return append_mathml(out, tree, math, 0, scratch)


cdef Slice without_frame(Slice tex, const char* opening, const char* closing) noexcept nogil:
    cdef Py_ssize_t opening_size = strlen(opening), closing_size = strlen(closing)
    if tex.end - tex.start >= opening_size + closing_size and has_prefix(tex.start, tex.end, opening) and (
            has_prefix(tex.end - closing_size, tex.end, closing)):
        return without_spaces(slice_of(tex.start + opening_size, tex.end - closing_size))
    return tex


cdef int read_formula(View* view, int32_t node, Bytes* scratch, Slice* tex) except -1 nogil:
    """Point `tex` at the TeX of a node with the mark FORMULA, on one line, and return whether it is set apart.

    The TeX is put into `view.out`, which is not in use while the view's text is laid out.
    """
    cdef const Tree* tree = view.tree
    cdef Bytes* out = &view.out
    cdef int32_t math = math_inside(tree, node, view.budget)
    cdef Py_ssize_t index, size = 0
    cdef bint is_display = False, is_comment = False, has_lines
    cdef uint8_t previous = 0
    cdef Slice written
    out.size = 0
    if math >= 0:
        append_tex_of_math(out, tree, math, scratch)
        is_display = find_written(tree, math, "display", &written) and is_word(written, "block")
    elif tree.nodes.tag[node] == T_SCRIPT:
        append_text_inside(out, tree, node)
        is_display = find_written(tree, node, "type", &written) and (
            find_text(written.start, written.end, slice_of_word("display")) != NULL)
    elif find_written(tree, node, "alt", &written):
        append_value(out, written, written.end)
    has_lines = memchr(out.data, c'\n', out.size) != NULL  # on one line, a bare % is more likely meant as a sign
    for index in range(out.size):
        if out.data[index] in b"%\n":  # a comment goes to the end of its line
            is_comment = out.data[index] == c'%' and (is_comment or has_lines and previous != c'\\')
        previous = out.data[index]
        if is_comment:
            continue
        if out.data[index] > 32 or size and out.data[size - 1] != c' ':
            out.data[size] = max(out.data[index], 32)
            size += 1
    spend(view.budget, 20 * (tree.nodes.last[node] - node) + 2 * out.size)
    out.size = 0
    tex[0] = without_spaces(slice_of(out.data, out.data + size))
    tex[0] = without_frame(tex[0], "{\\displaystyle", "}")
    tex[0] = without_frame(tex[0], "$", "$")
    return is_display


cdef bint looks_like_tex(Slice text) noexcept nogil:
    r"""Return whether a text is one letter, or has an operator or a command. A regex such as \d+ is not taken."""
    cdef const uint8_t* p = text.start
    cdef bint has_sign = text.end - text.start == 1 and is_letter(text.start[0])
    while p < text.end:
        if p[0] == c'\\' and text.end - p > 1 and p[1] in b"dwsb." and not (text.end - p > 2 and is_letter(p[2])):
            return False
        has_sign |= p[0] in b"\\^_=<>+-/(,"
        p += 1
    return has_sign


cdef inline bint is_tex_environment(Slice text) noexcept nogil:
    return has_prefix(text.start, text.end, "\\begin{") and text.end[-1] == c'}' and has_text(text, "\\end{")


cdef int rewrite_tex_brackets(Bytes* text, Py_ssize_t start) except -1 nogil:
    r"""Rewrite \(x\) as $x$, and \[x\] as $$x$$, in the text from `start` on. The text gets no longer."""
    cdef uint8_t* end = text.data + text.size
    cdef const uint8_t* read = text.data + start
    cdef uint8_t* write = text.data + start
    cdef const uint8_t* closing
    cdef Slice tex
    cdef int dollars
    while read < end:
        if read[0] == c'\\' and end - read > 4 and read[1] in b"([":
            dollars = 1 if read[1] == c'(' else 2
            closing = find_pair(read + 2, end, c'\\', c')' if dollars == 1 else c']')
            if closing == end:
                break
            tex = without_spaces(slice_of(read + 2, closing))
            if looks_like_tex(tex):
                memmove(write + dollars, tex.start, tex.end - tex.start)
                memset(write, c'$', dollars)
                write += dollars + (tex.end - tex.start)
                memset(write, c'$', dollars)
                write += dollars
            else:
                memmove(write, read, closing + 2 - read)
                write += closing + 2 - read
            read = closing + 2
            continue
        write[0] = read[0]
        write, read = write + 1, read + 1
    memmove(write, read, end - read)
    text.size -= read - write
    return 0
