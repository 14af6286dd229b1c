# Implements `Names` (memory.pxd), a hash table that numbers byte strings from 0 in the order in which they are added.

# Varies by process, so that no page can be written to collide.
cdef uint64_t NAME_SEED = <uint64_t><int64_t>hash("fastwrap")


cdef inline Slice name_at(const Names* names, Py_ssize_t number) noexcept nogil:
    cdef int32_t start = names.ends.data[number - 1] if number else 0
    return slice_of(names.spellings.data + start, names.spellings.data + names.ends.data[number])


cdef inline int32_t* slot_for(const Names* names, Slice name) noexcept nogil:
    """Return the slot that holds the name's number, or else the free slot where that number belongs."""
    cdef uint64_t mixed = NAME_SEED
    cdef Py_ssize_t index
    for index in range(name.end - name.start):
        mixed = (mixed ^ name.start[index]) * 0x9E3779B97F4A7C15ULL  # 2**64 divided by the golden ratio
    index = (mixed >> 32) & (names.slots.size - 1)
    while names.slots.data[index] >= 0 and not slices_equal(name_at(names, names.slots.data[index]), name):
        index = (index + 1) & (names.slots.size - 1)
    return &names.slots.data[index]


cdef inline int32_t find_name(const Names* names, Slice name) noexcept nogil:
    """Return the name's number, or -1 if the name is not in the table."""
    return slot_for(names, name)[0] if names.ends.size else -1


cdef int32_t intern_name(Names* names, Slice name) except -1 nogil:
    """Return the name's number, and add the name first if it is new."""
    cdef Py_ssize_t number
    cdef int32_t* slot
    if names.ends.size * 2 >= names.slots.size:
        fill_ints(&names.slots, max(64, names.slots.size * 2), -1)
        for number in range(names.ends.size):
            slot_for(names, name_at(names, number))[0] = number
    slot = slot_for(names, name)
    if slot[0] < 0:
        append_slice(&names.spellings, name)
        append_int(&names.ends, names.spellings.size)
        slot[0] = names.ends.size - 1
    return slot[0]


cdef inline void clear_names(Names* names) noexcept nogil:
    names.spellings.size = names.ends.size = names.slots.size = 0


cdef void free_names(Names* names) noexcept nogil:
    free(names.spellings.data)
    free(names.ends.data)
    free(names.slots.data)
