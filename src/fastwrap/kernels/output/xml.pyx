# Writes the rows on a tape (tape.pxd) as XML, the way the Lixto system does.
#
# Each value is an element that is named after its key, and a list repeats that element. The `role` of a key
# (spelling.pyx) can make its value an attribute or the text of the element around it instead.

cdef enum:
    DEEPEST_INDENT = 200


cdef struct XmlContainer:  # an object or a list that is being written
    int32_t key
    int32_t left  # how many of its members are still to come
    int32_t depth  # of the elements inside it
    bint is_list  # then it has no element of its own
    bint has_text
    bint has_children


cdef int append_xml_escape(Bytes* out, Slice* text, bint in_attribute) except -1 nogil:
    """Append the first character of `text`, escaped if need be, and move `text` past it.

    XML 1.0 cannot hold most control characters, U+FFFE or U+FFFF, so those become the replacement character.
    """
    cdef const uint8_t* start = text.start
    cdef uint32_t code = read_code_point(&text.start)
    if code == c'&':
        return append_text(out, "&amp;")
    if code == c'<' or code == c'>':
        return append_text(out, "&lt;" if code == c'<' else "&gt;")
    if code == c'\r':
        return append_text(out, "&#13;")
    if in_attribute and code in (c'"', c'\n', c'\t'):
        return append_text(out, "&quot;" if code == c'"' else "&#10;" if code == c'\n' else "&#9;")
    if code < c' ' and code not in (c'\n', c'\t') or code in (0xFFFE, 0xFFFF):
        return append_text(out, "\xef\xbf\xbd")
    return append_slice(out, slice_of(start, text.start))


cdef int append_xml_value(Bytes* out, const Tape* tape, const Cell* cell, bint in_attribute) except -1 nogil:
    cdef Slice text
    cdef Chunk chunk, signs
    if not cell_has_text(cell):
        return append_typed(out, cell)
    text = cell_text(tape, cell)
    while text.start < text.end:
        reserve_bytes(out, 16)
        chunk = load_whole(text.start)
        signs = either(either(equal(chunk, c'&'), equal(chunk, c'"')), either(equal(chunk, c'<'), equal(chunk, c'>')))
        # 0xEF is the first byte of U+FFFE and U+FFFF.
        if keep_plain_bytes(out, &text, chunk, mask_of(either(signs, equal(chunk, 0xEF))) | control_bytes(chunk)):
            append_xml_escape(out, &text, in_attribute)
    return 0


cdef inline bint is_blank_cell(const Cell* cell) noexcept nogil:
    return cell.kind == NULL_CELL or cell.kind in (TEXT_CELL, MAP_CELL) and not cell.size


cdef inline int append_indent(Bytes* out, int32_t depth) except -1 nogil:
    cdef Py_ssize_t size = 2 * min(depth, <int32_t>DEEPEST_INDENT)
    reserve_bytes(out, size)
    memset(out.data + out.size, c' ', size)
    out.size += size
    return 0


cdef inline int append_xml_closing(Bytes* out, Slice name) except -1 nogil:
    append_text(out, "</")
    append_slice(out, name)
    return append_text(out, ">\n")


cdef int append_xml_head(
    Bytes* out, const Tape* tape, const OutputKey* keys, const Cell* cell, bint is_row
) except -1 nogil:
    """Append an object's attributes, and then `>` and its own text if it has any.

    Return whether it had text. They come first among an object's keys, except in a row, where they may stand anywhere.
    """
    cdef const Cell* text = NULL
    cdef int32_t count = cell.size, _member
    cell += 1
    for _member in range(count):
        if keys[cell.key].role == XML_ELEMENT and not is_row:
            break
        if keys[cell.key].role == XML_TEXT and not is_blank_cell(cell):
            text = cell
        elif keys[cell.key].role == XML_ATTRIBUTE and cell.kind != NULL_CELL or (
                keys[cell.key].role == XML_FLAG and cell.kind == BOOLEAN_CELL and cell_integer(cell)):
            append_byte(out, c' ')
            append_slice(out, keys[cell.key].name)
            append_text(out, '="')
            append_xml_value(out, tape, cell, True)
            append_byte(out, c'"')
        cell = after_values(cell, 1)
    if text != NULL:
        append_byte(out, c'>')
        append_xml_value(out, tape, text, False)
    return text != NULL


cdef int close_xml_object(Bytes* out, const OutputKey* keys, const XmlContainer* container) except -1 nogil:
    if container.has_children:
        append_indent(out, container.depth - 1)
    elif not container.has_text:
        return append_text(out, "/>\n")
    return append_xml_closing(out, keys[container.key].name)


cdef const Cell* append_xml_entries(Bytes* out, const Tape* tape, const Cell* key) except NULL nogil:
    """Append an `entry` element for each value of a map's key, and return the cell after the values."""
    cdef const Cell* after = after_values(key + 1, 1)
    cdef const Cell* value = key + 2 if key[1].kind == LIST_CELL and key[1].size else key + 1
    while value != after:
        append_text(out, '<entry key="')
        append_xml_value(out, tape, key, True)
        append_text(out, '">')
        if value.kind not in (NULL_CELL, LIST_CELL):
            append_xml_value(out, tape, value, False)
        append_text(out, "</entry>")
        value += 1
    return after


cdef const Cell* append_xml_leaf(Bytes* out, Tape* tape, const OutputKey* keys, const Cell* cell) except NULL nogil:
    """Finish an element that has only a value, after its name, and return the cell after the value.

    A list inside a list, such as a span, is written as JSON text.
    """
    cdef const Cell* after = cell + 1
    cdef int32_t _pair
    if is_blank_cell(cell):
        append_text(out, "/>\n")
        return after
    append_byte(out, c'>')
    if cell.kind == LIST_CELL:
        after = append_json(out, tape, keys, cell)
    elif cell.kind == MAP_CELL:
        for _pair in range(cell.size // 2):
            after = append_xml_entries(out, tape, after)
    else:
        append_xml_value(out, tape, cell, False)
    append_xml_closing(out, keys[cell.key].name)
    return after


cdef const Cell* append_xml_row(Bytes* out, Tape* tape, const OutputKey* keys, const Cell* row) except NULL nogil:
    """Append one row, and return the cell after it. The open containers are kept on the stack `tape.outer`."""
    cdef XmlContainer container = XmlContainer(-1, 1, 1, True, False, True)
    cdef const Cell* cell = row
    tape.outer.size = 0
    while container.left:
        container.left -= 1
        if not container.is_list and (keys[cell.key].role != XML_ELEMENT or cell.kind == NULL_CELL
                                      or cell.kind == LIST_CELL and not cell.size):
            cell += 1
        else:
            if not container.has_children:
                append_text(out, "\n" if container.has_text else ">\n")
                container.has_children = True
            if cell.kind == LIST_CELL and not container.is_list:
                append_bytes(&tape.outer, &container, sizeof(XmlContainer))
                container, cell = XmlContainer(cell.key, cell.size, container.depth, True, False, True), cell + 1
                continue
            append_indent(out, container.depth)
            append_byte(out, c'<')
            append_slice(out, keys[cell.key].name)
            if cell.kind == OBJECT_CELL:
                append_bytes(&tape.outer, &container, sizeof(XmlContainer))
                container = XmlContainer(cell.key, cell.size, container.depth + 1, False, False, False)
                container.has_text = append_xml_head(out, tape, keys, cell, cell == row)
                cell += 1
            else:
                cell = append_xml_leaf(out, tape, keys, cell)
        while not container.left and tape.outer.size:
            if not container.is_list:
                close_xml_object(out, keys, &container)
            pop_bytes(&tape.outer, &container, sizeof(XmlContainer))
    return cell
