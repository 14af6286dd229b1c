# Indexes a page's elements by the classes, ids and other words of attributes that the program's steps ask for.
#
# An index key (IndexKey, in plan.pxd) is an attribute with a word, such as `class` with `price` for the selector
# `.price`. One pass over all attributes looks each word up in a hash table of the keys, ignoring case, and lists the
# element in the key's slot (slots.pyx). A step then tests only the listed elements. A fingerprint is a key's hash: its
# `| 0x20` folds the case of letters, and its long factors only mix the bits.

cpdef enum:
    SHORTEST_PART = 4  # a part of a word is looked up by that many of its first bytes


cdef inline uint32_t fingerprint_of_part(int32_t attribute, const uint8_t* start) noexcept nogil:
    """Return the hash of an attribute's number and the SHORTEST_PART bytes at `start`, which is never 0."""
    cdef uint32_t opening
    memcpy(&opening, start, SHORTEST_PART)
    return ((opening | 0x20202020U) + <uint64_t>attribute) * 0x9E3779B97F4A7C15ULL >> 32 | 1


cdef inline uint32_t fingerprint_of(int32_t attribute, Slice word, const uint8_t* limit) noexcept nogil:
    """Return the hash of an attribute's number and a word, which is never 0. Memory is readable up to `limit`."""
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
    """Build the program's hash table of its `count` index keys."""
    cdef const IndexKey* index_key
    cdef Slice word
    cdef uint32_t fingerprint
    cdef Py_ssize_t size = 1024, number, bucket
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
        bucket = fingerprint >> 8 & program.index_mask
        while program.index_table[bucket].fingerprint:
            bucket = (bucket + 1) & program.index_mask
        program.index_table[bucket] = IndexEntry(fingerprint, number)
    return 0


cdef inline int list_node(Slot* slot, int32_t node, bint is_sure) except -1 nogil:
    """Append an element to the slot's `ints`, unless it is there already, and `is_sure` to its `more`.

    An element surely has the word if the word stands, in the same case, in the first attribute of that name.
    """
    if not slot.ints.size or slot.ints.data[slot.ints.size - 1] != node:
        append_int(&slot.ints, node)
        append_int(&slot.more, is_sure)
    return 0


cdef inline int note_index_key(
    Run* run, int32_t attribute, Slice word, const uint8_t* limit, int32_t node, bint is_first
) except -1 nogil:
    """List the node under each index key with this attribute's and word's hash.

    `is_first` says that no indexed attribute has come before this one on the element.
    """
    cdef const IndexEntry* table = run.program.index_table
    cdef uint32_t fingerprint = fingerprint_of(attribute, word, limit)
    cdef Py_ssize_t bucket = fingerprint >> 8 & run.program.index_mask
    cdef const IndexKey* index_key
    while table[bucket].fingerprint:
        if table[bucket].fingerprint == fingerprint:
            index_key = &run.program.index_keys[table[bucket].index_key]
            list_node(&run.slots[index_key.slot], node,
                      is_first and index_key.attribute == attribute
                      and slices_equal(word, run.program.strings[index_key.word]))
        bucket = (bucket + 1) & run.program.index_mask
    return 0


cdef int note_parts(Run* run, int32_t attribute, Slice value, int32_t node) except -1 nogil:
    """List the node under each index key whose word stands anywhere in the value, even inside another word."""
    cdef const IndexEntry* table = run.program.index_table
    cdef const IndexKey* index_key
    cdef Slice part
    cdef uint32_t fingerprint
    cdef Py_ssize_t bucket, size, compared = 0
    while value.end - value.start >= SHORTEST_PART:
        fingerprint = fingerprint_of_part(attribute, value.start)
        bucket = fingerprint >> 8 & run.program.index_mask
        while unlikely(table[bucket].fingerprint):
            if table[bucket].fingerprint == fingerprint:
                index_key = &run.program.index_keys[table[bucket].index_key]
                part = run.program.strings[index_key.word]
                size = part.end - part.start
                compared += size
                if size <= value.end - value.start and same_name(slice_of(value.start, value.start + size), part):
                    list_node(&run.slots[index_key.slot], node, False)
            bucket = (bucket + 1) & run.program.index_mask
        value.start += 1
    return spend(run.budget, compared >> 2)


cdef inline int note_words(
    Run* run, int32_t attribute, Slice value, const uint8_t* limit, int32_t node, bint is_decoded, bint is_first
) except -1 nogil:
    """List the node under the index keys of each word of a value.

    Return False on meeting an ampersand in a value that is not yet decoded.
    """
    cdef const uint8_t* p = value.start
    cdef const uint8_t* start = p
    cdef Chunk chunk
    cdef uint32_t inside, gaps
    note_index_key(run, attribute, slice_of(p, p), limit, node, False)  # the empty word: it has the attribute at all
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
    """Like `note_words`, after decoding the value's character references."""
    run.scratch.size = 0
    append_value(&run.scratch, value, limit)
    note_words(run, attribute, contents(&run.scratch), run.scratch.data + run.scratch.size, node, True, False)
    return 0


cdef int list_index_keys(Run* run) except -1 nogil:
    """Make the one pass over the page's attributes that lists the elements of all index keys."""
    cdef const Slice* names = run.program.index_names
    cdef Py_ssize_t count = run.program.index_name_count, left
    cdef int32_t node, number, start
    cdef uint32_t elements
    cdef bint is_first
    cdef AttributeCursor cursor
    cdef Attribute attribute
    run.has_index_keys = True
    for start in range(0, run.nodes.count, 32):  # `equal_ints` compares 32 tags, and gives a bit for each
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
    """Return whether a step can use the index, and build the index if that now pays.

    It pays once the steps would have tested a good part of the page without it.
    """
    cdef Py_ssize_t ahead = last - first if step.tag == ANY_ELEMENT and not step.tag_count else 0
    if run.program.explaining or run.is_probing:
        return False
    if not run.has_index_keys and 4 * (2 * run.tested_count + ahead) > run.nodes.count:
        list_index_keys(run)
    return run.has_index_keys
