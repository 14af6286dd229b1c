# Writes TeX into Markdown so that it stays valid TeX, and yet none of it becomes markup.
#
# A Markdown parser that knows no formulas reads `$a*b*c$` as emphasis, and backslashes before the stars would change
# the TeX. But spaces mean nothing in TeX, and they keep a parser from taking most signs as marks: `$a * b * c$`.

cdef inline bint is_ascii_word(uint32_t code) noexcept nogil:
    return code < 128 and (is_letter(code) or is_digit(code))


cdef Slice find_formula(Slice text) noexcept nogil:
    """Return the first `$...$` or `$$...$$` in a line, with its dollars, or else an empty slice at the line's end.

    To leave prices and variables alone, a lone dollar must have no space on its inner side, and no letter or digit on
    its outer side.
    """
    cdef const uint8_t* start = find_byte(text.start, text.end, c'$')
    cdef const uint8_t* end
    while text.end - start > 2:
        if start[1] == c'$':
            end = find_byte(start + 2, text.end, c'$')
            if end > start + 2 and has_prefix(end, text.end, "$$"):
                return slice_of(start, end + 2)
        else:
            end = find_byte(start + 1, text.end, c'$')
            if end != text.end and start[1] != c' ' and end[-1] != c' ' and not (
                    is_ascii_word(code_before(text.start, start)) or is_ascii_word(code_at(end + 1, text.end))):
                return slice_of(start, end + 1)
        start = end
    return slice_of(text.end, text.end)


cdef bint can_write_as_tex(const Markdown* writer, Slice formula) noexcept nogil:
    """Return whether spaces can make a formula harmless. They cannot do so for a backtick, or a bracket in a link."""
    return find_byte(formula.start, formula.end, c'`') == formula.end and (writer.link < 0 or (
        find_byte(formula.start, formula.end, c'[') == formula.end == find_byte(formula.start, formula.end, c']')))


cdef int write_subscript_sign(Markdown* writer, uint32_t following) except -1 nogil:
    """Write an underscore. Once one could open emphasis, each later one gets a space, so that it cannot close it."""
    cdef bint follows_word = is_surely_word(last_written(writer))
    if follows_word and is_surely_word(following):
        return append_byte(writer.out, c'_')
    if writer.has_open_underscore:
        append_byte(writer.out, c' ')
    writer.has_open_underscore |= not follows_word
    return append_byte(writer.out, c'_')


cdef int write_tex(Markdown* writer, Slice formula) except -1 nogil:
    """Write a formula, with its dollars."""
    cdef const uint8_t* p = formula.start
    cdef bint is_escaped = False  # a backslash before this character makes it plain text in Markdown too
    cdef uint32_t following
    writer.line = LINE_HAS_TEXT
    while p < formula.end:
        following = code_at(p + 1, formula.end)
        if p[0] == c'|' and writer.is_in_cell:
            append_text(writer.out, "Vert " if is_escaped else "\\vert ")
        elif is_escaped:
            append_byte(writer.out, p[0])
        elif p[0] == c'_':
            write_subscript_sign(writer, following)
        elif p[0] == c'*':
            append_text(writer.out, "*" if p[-1] == c' ' else " *")
            append_text(writer.out, "" if following == c' ' else " {}" if following == c'$' else " ")
        elif p[0] == c'~':  # a space in TeX, and struck text in Markdown
            append_text(writer.out, "\\ ")
        else:
            append_byte(writer.out, p[0])
            if (p[0] == c'<' and following != c' ' or p[0] == c']' and following == c'('
                    or p[0] == c'&' and may_be_reference(p + 1, formula.end)):
                append_text(writer.out, " {}" if following == c'$' else " ")
        is_escaped = p[0] == c'\\' and not is_escaped
        p += 1
    return 0


cdef int write_with_formulas(Markdown* writer, Slice text) except -1 nogil:
    """Write text that has no line break. Its formulas are written as TeX, and the rest is escaped."""
    cdef Slice formula
    while text.start < text.end:
        formula = find_formula(text)
        if formula.start != formula.end and not can_write_as_tex(writer, formula):
            formula.start = formula.end
        if text.start != formula.start:
            write_escaped(writer, slice_of(text.start, formula.start))
        write_tex(writer, formula) if formula.start != formula.end else 0
        text.start = formula.end
    return 0
