# Tells from the bytes of an HTML page, without parsing it, that a program can find nothing on it.
#
# plan/prefilter.py says what the page must have: one of some literals or words, or an item of some type. Every test
# here may give a false alarm, for markup inside a comment for instance. The page is then parsed, so only time is lost.

cdef enum:
    LONGEST_TYPE_VALUE = 2048  # bytes of an attribute's value; a longer one is an alarm
    MOST_COUNTED_BYTES = 64 << 10  # in a larger page, the tags are counted in a sample:
    SAMPLE_STRIDE = 16  # one chunk in so many


cdef bint seems_too_deep(Slice page, int64_t depth) noexcept nogil:
    """Return whether the page's start tags outnumber its end tags by half of the limit on depth, or more.

    Such a page is parsed, so that it is refused whatever the wrapper looks for.
    """
    cdef Py_ssize_t stride = 1 if page.end - page.start <= MOST_COUNTED_BYTES else SAMPLE_STRIDE
    cdef int64_t unclosed = 0
    cdef uint32_t openers
    while page.end - page.start > 16 * stride:
        openers = mask_of(equal(load_whole(page.start), c'<'))
        unclosed += count_bits(openers) - 2 * count_bits(openers & mask_of(equal(load_whole(page.start + 1), c'/')))
        page.start += 16 * stride
    return unclosed * stride >= depth // 2


cdef bint has_reference_to(Slice page, Slice characters) noexcept nogil:
    """Return whether the page writes one of the lower-case `characters` as a numeric reference, in any case."""
    cdef const uint8_t* p = find_first(page.start, page.end, slice_of_word("&#"))
    cdef Character character
    while p != NULL:
        if read_numeric_reference(p + 2, page.end, &character) != NULL and character.size == 1:
            if memchr(characters.start, lowered(character.utf8[0]), characters.end - characters.start) != NULL:
                return True
        p = find_first(p + 2, page.end, slice_of_word("&#"))
    return False


cdef inline uint32_t may_end_piece(Chunk chunk) noexcept nogil:
    """Return a bit for each byte that may begin something with no text: markup, a NUL or a soft hyphen."""
    return mask_of(either(either(either(equal(chunk, c'<'), equal(chunk, c']')), equal(chunk, c'&')),
                          either(equal(chunk, 0), equal(chunk, 0xC2))))


cdef uint64_t find_pieces(Slice page, Slice word, int known) noexcept nogil:
    """Look for the word's letters from index `known` on. Return a bit for each index that a piece of them reaches.

    A piece after the first must follow something that may have no text: markup, a NUL or a soft hyphen, which may be
    written as `&shy`, `&#173` or `&#xad`, with or without a semicolon.
    """
    cdef Py_ssize_t size = word.end - word.start, stop
    cdef const uint8_t* chunk_start = page.start
    cdef const uint8_t* p
    cdef uint64_t reached = 0
    cdef uint32_t hits
    cdef Chunk following
    while chunk_start < page.end and not reached >> size:
        hits = mask_of(equal(load(chunk_start, page.end), word.start[known]))
        if known + 1 < size:
            following = load(chunk_start + 1, page.end)
            hits &= mask_of(equal(following, word.start[known + 1])) | may_end_piece(following)
        while hits:
            p, hits, stop = chunk_start + lowest_bit(hits), hits & (hits - 1), known
            if known and not (p > page.start and (p[-1] in b">[;y3dD" or p[-1] in (0, 0xAD))):
                continue
            while stop < size and p < page.end and p[0] == word.start[stop]:
                stop, p = stop + 1, p + 1
            if stop == size or may_end_piece(load(p, page.end)) & 1:
                reached |= 1ULL << stop
        chunk_start += min(page.end - chunk_start, 16)
    return reached


cdef bint may_have_word(Slice page, Slice word) noexcept nogil:
    """Return whether the page's text may hold a word, perhaps put together from pieces, as in `<b>P</b>rice`.

    The pieces may be in any order, since the parser moves some text, such as that in a table outside its cells.
    """
    cdef uint64_t reached = 1
    cdef int known
    for known in range(word.end - word.start):
        if reached >> known & 1 and not reached >> (word.end - word.start):
            reached |= find_pieces(page, word, known)
    return reached >> (word.end - word.start)


cdef bint may_have_literal(const Prefilter* prefilter, Slice page) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(prefilter.literal_count):
        if find_first(page.start, page.end, prefilter.literals[index]) != NULL:
            return True
    for index in range(prefilter.word_count):
        if may_have_word(page, prefilter.words[index]):
            return True
    return prefilter.characters.start != prefilter.characters.end and has_reference_to(page, prefilter.characters)


cdef bint is_sought_type(const Program* program, Slice name) noexcept nogil:
    cdef Py_ssize_t index
    cdef int32_t _value
    for index in range(program.prefilter.item_type_count):
        if has_phrase(&program.lexicons[program.prefilter.item_types[index]], name, &_value):
            return True
    return False


cdef bint names_sought_type(const Program* program, Slice words) noexcept nogil:
    """Return whether the lower-case value of an `itemtype` or `typeof` may name a sought type, under any prefix."""
    cdef Slice word
    cdef const uint8_t* colon
    while next_word(&words, &word):
        colon = find_byte(word.start, word.end, c':')
        if is_sought_type(program, without_vocabulary(word)):
            return True
        if colon != word.end and is_sought_type(program, slice_of(colon + 1, word.end)):
            return True
    return False


cdef int read_lowered_value(const uint8_t* name, const uint8_t* end, Bytes* value) except -1 nogil:
    """Decode the value of the attribute whose name starts at `name`. Return False if that is too long or has no end."""
    cdef AttributeCursor cursor
    cdef Attribute attribute
    cdef Py_ssize_t index
    cursor.at, cursor.limit = name, name + min(end - name, LONGEST_TYPE_VALUE)
    next_attribute(&cursor, &attribute)
    value.size = 0
    reserve_bytes(value, 0)
    append_value(value, attribute.value, cursor.limit)
    for index in range(value.size):
        value.data[index] = lowered(value.data[index])
    return cursor.at != cursor.limit


cdef bint may_be_in_foreign_content(Slice page, Slice script) noexcept nogil:
    """Return whether a script's text could read differently where it stands, because it is inside SVG or MathML."""
    if find_byte(script.start, script.end, c'<') == script.end == find_byte(script.start, script.end, c'&'):
        return False
    return (find_first(page.start, script.start, slice_of_word("<svg")) != NULL
            or find_first(page.start, script.start, slice_of_word("<math")) != NULL)


cdef const uint8_t* copy_script(const uint8_t* attributes, Slice page, Bytes* excerpt) except NULL nogil:
    """Append a script to `excerpt` from one of its attributes on. Return where its text ends, or the page's end."""
    cdef AttributeCursor cursor
    cdef Attribute attribute
    cursor.at, cursor.limit = attributes, page.end
    while next_attribute(&cursor, &attribute):
        pass
    cdef Slice text = slice_of(min(cursor.at + 1, page.end), NULL)
    text.end = find_script_end(text.start, page.end)
    if text.end == page.end or may_be_in_foreign_content(page, text):
        return page.end
    append_text(excerpt, "<script ")
    append_slice(excerpt, slice_of(attributes, text.end))
    append_text(excerpt, "</script>")
    return text.end


cdef int read_type_attributes(const Program* program, Slice page, Bytes* value, Bytes* excerpt) except -1 nogil:
    """Look at all that may be an attribute `itemtype`, `typeof` or `type`, and return whether there is an alarm.

    The scripts of JSON-LD are copied to `excerpt`.
    """
    cdef const uint8_t* p = page.start
    cdef const uint8_t* after
    cdef Py_ssize_t work_left = 4 * (page.end - page.start)  # markup may look like many attributes that overlap
    cdef bint holds_item_types
    cdef Slice kind
    while work_left >= 0:
        p = find_first(p, page.end, slice_of_word("type"))
        if p == NULL:
            return False
        after = p + 6 if has_prefix(p + 4, page.end, "of") else p + 4
        holds_item_types = after == p + 6 or p - page.start >= 4 and has_prefix(p - 4, page.end, "item")
        if has_prefix(skip_spaces(after, page.end), page.end, "="):
            if not read_lowered_value(p, page.end, value):
                return True
            work_left -= value.size
            kind = without_spaces(contents(value))
            if holds_item_types and names_sought_type(program, kind):
                return True
            if not holds_item_types and has_prefix(kind.start, kind.end, "application/ld+json"):
                after = copy_script(p, page, excerpt)
                if after == page.end:
                    return True
                work_left -= after - p + (p - page.start) // 16
        p += 4
    return True


cdef int has_sought_item(Run* run) except -1 nogil:
    """Return whether the run's tree has an item of a sought type, or unreadable JSON-LD, which a report counts."""
    cdef const Prefilter* prefilter = run.program.prefilter
    cdef Py_ssize_t item, index
    read_page_items(run)
    for item in range(item_count(&run.graph)):
        for index in range(prefilter.item_type_count):
            if has_wanted_type(run, &run.graph, item_at(&run.graph, item), prefilter.item_types[index]):
                return True
    return run.graph.unreadable.size != 0
