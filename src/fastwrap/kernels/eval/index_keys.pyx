# One pass over a page's attributes for all the steps that ask for a class, an id or another word in one. It lists the
# elements that may have each index key, in any case of letters; unless that is sure, a step's own test decides.

cpdef enum:
    SHORTEST_PART = 4  # a part of a word is looked up by that many of its first bytes


cdef inline uint32_t fingerprint_of_part(int32_t attribute, const uint8_t* start) noexcept nogil:
    cdef uint32_t opening
    memcpy(&opening, start, SHORTEST_PART)
    return ((opening | 0x20202020U) + <uint64_t>attribute) * 0x9E3779B97F4A7C15ULL >> 32 | 1


cdef inline uint32_t fingerprint_of(int32_t attribute, Slice word, const uint8_t* limit) noexcept nogil:
    """Never 0. Memory is readable up to `limit`."""
    cdef Py_ssize_t size = word.end - word.start
    cdef uint64_t folding = 0x2020202020202020ULL, first = 0, last = 0
    if size >= 8:
        first, last = load_word(word.start) | folding, load_word(word.end - 8) | folding
    elif limit - word.start >= 8:
        first = (load_word(word.start) | folding) & ((1ULL << 8 * size) - 1)
    else:
        while word.end > word.start:
            word.end -= 1
            first = first << 8 | word.end[0] | 32
    return ((first * 0x9E3779B97F4A7C15ULL + last + (size << 8) + attribute) * 0xC2B2AE3D27D4EB4FULL) >> 32 | 1


cdef int hash_index_keys(Program* program, Py_ssize_t count) except -1:
    cdef const IndexKey* index_key
    cdef Slice word
    cdef uint32_t fingerprint
    cdef Py_ssize_t size = 1024, number, at
    while size < 16 * count:
        size *= 2
    program.index_table, program.index_mask = <IndexEntry*>resized(NULL, size, sizeof(IndexEntry)), size - 1
    memset(program.index_table, 0, size * sizeof(IndexEntry))
    for number in range(count):
        index_key = &program.index_keys[number]
        word = program.strings[index_key.word]
        program.part_key_count += index_key.is_part
        fingerprint = (fingerprint_of_part(index_key.attribute, word.start) if index_key.is_part
                       else fingerprint_of(index_key.attribute, word, word.end))
        at = fingerprint >> 8 & program.index_mask
        while program.index_table[at].fingerprint:
            at = (at + 1) & program.index_mask
        program.index_table[at] = IndexEntry(fingerprint, number)
    return 0


cdef inline int list_node(Slot* slot, int32_t node, bint is_sure) except -1 nogil:
    """The slot's `more` says of each element whether it surely has the word: in the first attribute of that name."""
    if not slot.ints.size or slot.ints.data[slot.ints.size - 1] != node:
        append_int(&slot.ints, node)
        append_int(&slot.more, is_sure)
    return 0


cdef inline int note_index_key(
    Run* run, int32_t attribute, Slice word, const uint8_t* limit, int32_t node, bint is_first
) except -1 nogil:
    cdef const IndexEntry* table = run.program.index_table
    cdef uint32_t fingerprint = fingerprint_of(attribute, word, limit)
    cdef Py_ssize_t at = fingerprint >> 8 & run.program.index_mask
    cdef const IndexKey* index_key
    while table[at].fingerprint:
        if table[at].fingerprint == fingerprint:
            index_key = &run.program.index_keys[table[at].index_key]
            list_node(&run.slots[index_key.slot], node,
                      is_first and index_key.attribute == attribute
                      and slices_equal(word, run.program.strings[index_key.word]))
        at = (at + 1) & run.program.index_mask
    return 0


cdef int note_parts(Run* run, int32_t attribute, Slice value, int32_t node) except -1 nogil:
    cdef const IndexEntry* table = run.program.index_table
    cdef const IndexKey* index_key
    cdef Slice part
    cdef uint32_t fingerprint
    cdef Py_ssize_t at, size, compared = 0
    while value.end - value.start >= SHORTEST_PART:
        fingerprint = fingerprint_of_part(attribute, value.start)
        at = fingerprint >> 8 & run.program.index_mask
        while unlikely(table[at].fingerprint):
            if table[at].fingerprint == fingerprint:
                index_key = &run.program.index_keys[table[at].index_key]
                part = run.program.strings[index_key.word]
                size = part.end - part.start
                compared += size
                if size <= value.end - value.start and same_name(slice_of(value.start, value.start + size), part):
                    list_node(&run.slots[index_key.slot], node, False)
            at = (at + 1) & run.program.index_mask
        value.start += 1
    return spend(run.budget, compared >> 2)


cdef inline int note_words(
    Run* run, int32_t attribute, Slice value, const uint8_t* limit, int32_t node, bint is_decoded, bint is_first
) except -1 nogil:
    """False if it stopped at an ampersand."""
    cdef const uint8_t* p = value.start
    cdef const uint8_t* start = p
    cdef Chunk chunk
    cdef uint32_t inside, gaps
    note_index_key(run, attribute, slice_of(p, p), limit, node, False)
    while p < value.end:
        chunk, inside = load(p, limit), (1U << min(value.end - p, 16)) - 1
        if unlikely(mask_of(equal(chunk, c'&')) & inside) and not is_decoded:
            return False
        gaps = mask_of(spaces(chunk)) & inside
        while gaps:
            note_index_key(run, attribute, slice_of(start, p + lowest_bit(gaps)), limit, node, is_first)
            start = p + lowest_bit(gaps) + 1
            gaps &= gaps - 1
        p += min(value.end - p, 16)
    note_index_key(run, attribute, slice_of(start, value.end), limit, node, is_first)
    if run.program.part_key_count:
        note_parts(run, attribute, value, node)
    return True


cdef int note_decoded_words(
    Run* run, int32_t attribute, Slice value, const uint8_t* limit, int32_t node
) except -1 nogil:
    run.scratch.size = 0
    append_value(&run.scratch, value, limit)
    note_words(run, attribute, contents(&run.scratch), run.scratch.data + run.scratch.size, node, True, False)
    return 0


cdef int list_index_keys(Run* run) except -1 nogil:
    cdef const Slice* names = run.program.index_names
    cdef Py_ssize_t count = run.program.index_name_count, left
    cdef int32_t node, number, start
    cdef uint32_t elements
    cdef bint is_first
    cdef AttributeCursor cursor
    cdef Attribute attribute
    run.has_index_keys = True
    for start in range(0, run.nodes.count, 32):
        elements = ~equal_ints(run.nodes.tag + start, T_LEAF) & ((1ULL << min(run.nodes.count - start, 32)) - 1)
        while elements:
            node, elements = start + lowest_bit(elements), elements & (elements - 1)
            cursor = attributes_at(run.tree, run.nodes.attributes[node])
            left = 1 if count == 1 else INT32_MAX  # of several, one may be there twice
            is_first = True
            while left and next_attribute(&cursor, &attribute):
                for number in range(count):
                    if same_name(attribute.name, names[number]):
                        if not note_words(run, number, attribute.value, cursor.limit, node, False, is_first):
                            note_decoded_words(run, number, attribute.value, cursor.limit, node)
                        left, is_first = left - 1, False
    return spend(run.budget, 4 * run.nodes.count)


cdef inline int should_use_index(Run* run, const Step* step, int32_t first, int32_t last) except -1 nogil:
    """The pass is made once the steps would have tested a good part of the page without it."""
    cdef Py_ssize_t ahead = last - first if step.tag == ANY_ELEMENT and not step.tag_count else 0
    if run.program.explaining or run.is_probing:
        return False
    if not run.has_index_keys and 4 * (2 * run.tested_count + ahead) > run.nodes.count:
        list_index_keys(run)
    return run.has_index_keys
