# Values of a @type. One that does not read is a null.

cdef inline void set_bits(Cell* cell, const void* eight_bytes) noexcept nogil:
    memcpy(&cell.start, eight_bytes, 8)


cdef inline int64_t cell_integer(const Cell* cell) noexcept nogil:
    cdef int64_t integer
    memcpy(&integer, &cell.start, 8)
    return integer


cdef inline double cell_number(const Cell* cell) noexcept nogil:
    cdef double number
    memcpy(&number, &cell.start, 8)
    return number


cdef int find_base(Run* run, Slice* href) except -1 nogil:
    """Whether the page has a <base href>, and its undecoded value."""
    cdef const uint8_t* name = <const uint8_t*>b"href"
    cdef AttributeCursor cursor
    cdef int32_t node
    for node in range(run.whole_tree.nodes.count):
        if run.whole_tree.nodes.tag[node] == T_BASE:
            cursor = attributes_at(run.whole_tree, run.whole_tree.nodes.attributes[node])
            if find_attribute(&cursor, slice_of(name, name + 4), href):
                return True
    return False


cdef int resolve_url(Run* run, Span* text) except -1 with gil:
    cdef dict notes = <dict>run.page_notes
    cdef Slice href
    if "resolve" not in notes:
        run.scratch.size = 0
        if find_base(run, &href):
            append_value(&run.scratch, href, href.end)
        notes["resolve"] = (<object>run.program.url_resolver)(
            <object>run.url, slice_to_str(contents(&run.scratch)), (<object>run.page).charset)
    spend(run.allowance, 300)
    url = notes["resolve"](slice_to_str(text_slice(run, text[0])))
    if url is None:
        return False
    encoded = url.encode()
    text.start = run.text.utf8.size
    append_slice(&run.text.utf8, slice_of_bytes(encoded))
    text.end = run.text.utf8.size
    return True


cdef int add_typed_cell(Run* run, Tape* tape, const Field* field, Span text) except -1 nogil:
    cdef const Pattern* pattern = &run.program.patterns[field.pattern]
    cdef const Concept* reader = run.program.concepts + pattern.reader
    cdef Slice whole = text_slice(run, text)
    cdef Reading reading, other
    cdef Cell* cell
    if pattern.type == URL_VALUE and resolve_url(run, &text):
        return add_text_cell(run, tape, field.key, text)
    add_cell(tape, NULL_CELL, field.key, 0, 0)
    spend(run.allowance, 16 + 2 * (text.end - text.start))
    if (pattern.type == URL_VALUE or not first_reading(run, reader, text, &reading)
            or not reading.is_valid or pattern.type == INTEGER_VALUE and not reading.is_integer
            or next_reading(run, reader, whole, reading.text.end, &other)):
        tape.tally.data[TALLY_WIDTH * (field - run.program.fields) + MISTYPED] += text.start != text.end
        return False
    cell = &tape.cells[tape.size - 1]
    if pattern.type == NUMBER_VALUE:
        cell.kind = NUMBER_CELL
        set_bits(cell, &reading.number)
    else:
        cell.kind = INTEGER_CELL if pattern.type == INTEGER_VALUE else DATE_CELL
        set_bits(cell, &reading.integer)
    return True
