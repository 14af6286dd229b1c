# Fingerprints pages and finds similar fingerprints, so that pages can be sorted by their template.
#
# A feature is a hash of how an element is named and nested, or of one of its attributes. A fingerprint is a MinHash:
# each feature falls into one of 128 slots, and a slot keeps its least hash. Pages of one template agree in many slots.
# A band is a pair of neighbouring slots, and the index finds the fingerprints that share a band with a given one.

cpdef enum:
    FINGERPRINT_BYTES = 256


cdef enum:
    SLOTS = 128  # of 16 bits each; 0 is an empty one
    SLOTS_OF_A_BAND = 2
    MOST_OF_A_BAND = 8  # fingerprints that are listed under one band
    LONGEST_FEATURE = 48  # bytes of an attribute that count


cdef inline uint64_t mixed_in(uint64_t state, uint64_t more) noexcept nogil:
    """Return a hash state with a further value mixed in."""
    state = (state ^ more) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 29


cdef inline uint64_t hash_of_name(uint64_t state, Slice name) noexcept nogil:
    """Return a hash state with a name mixed in, ignoring case and digits.

    Digits number the records of a list and the pages of a site, so they differ within a template.
    """
    cdef Py_ssize_t index
    for index in range(min(name.end - name.start, <Py_ssize_t>LONGEST_FEATURE)):
        if not is_digit(name.start[index]):
            state = state * 33 + (name.start[index] | 32)
    return mixed_in(state, 1)


cdef inline void note_feature(uint32_t* minima, uint64_t feature) noexcept nogil:
    """Lower the minimum of the feature's slot to the feature's hash."""
    feature = mixed_in(feature, 2)
    minima[feature % SLOTS] = min(minima[feature % SLOTS], <uint32_t>(feature >> 32))


cdef uint64_t kind_of_element(const Tree* tree, int32_t node, uint32_t* minima) noexcept nogil:
    """Return a hash of an element's tag and first class, and note its other attributes as features."""
    cdef uint64_t tag = hash_of_name(0, tag_name(tree, tree.nodes.tag[node])), kind = tag
    cdef AttributeCursor cursor
    cdef Attribute attribute
    cdef Slice word
    if not tree.nodes.attributes[node]:
        return kind
    cursor = attributes_at(tree, tree.nodes.attributes[node])
    while next_attribute(&cursor, &attribute):
        if is_word(attribute.name, "class"):
            next_word(&attribute.value, &word)
            kind = hash_of_name(tag, word)
        elif is_word(attribute.name, "id"):
            note_feature(minima, hash_of_name(3, attribute.value))
        elif tree.nodes.tag[node] not in (T_A, T_IMG, T_META, T_OPTION) and not is_word(attribute.name, "value"):
            note_feature(minima, hash_of_name(hash_of_name(tag, attribute.name), attribute.value)
                         if attribute.name.end - attribute.name.start <= 7 else hash_of_name(tag, attribute.name))
    return kind


cdef int take_fingerprint(const Tree* tree, Ints* kinds, uint16_t* fingerprint) except -1 nogil:
    """Write a tree's fingerprint.

    `kinds` is scratch space. Each element gives a feature, made of its own kind, its parent's and its grandparent's.
    """
    cdef uint32_t minima[SLOTS]
    cdef int32_t node, parent, index
    cdef uint64_t feature
    memset(minima, 0xFF, sizeof(minima))
    reserve_ints(kinds, tree.nodes.count)
    for node in range(tree.nodes.count):
        if tree.nodes.tag[node] != T_LEAF:
            feature = kinds.data[node] = <uint16_t>kind_of_element(tree, node, minima)
            parent = tree.nodes.parent[node]
            if parent > 0:
                feature |= <uint64_t>kinds.data[parent] << 16 | <uint64_t>kinds.data[tree.nodes.parent[parent]] << 32
            note_feature(minima, feature)
    for index in range(SLOTS):
        fingerprint[index] = 0 if minima[index] == 0xFFFFFFFFU else <uint16_t>(minima[index] >> 16 | 1)
    return 0


cdef double resemblance(const uint16_t* one, const uint16_t* other) noexcept nogil:
    """Return an estimate of the share of their features that two fingerprints have in common."""
    cdef int index, same = 0, used = 0
    for index in range(SLOTS):
        same += one[index] == other[index] and one[index] != 0
        used += (one[index] | other[index]) != 0
    return same / <double>used if used else 1


cdef double containment(const uint16_t* one, const uint16_t* other) noexcept nogil:
    """Return an estimate of the share of the smaller page's features that the larger page has too.

    Where a page has the lower hash in a slot, the other page lacks that feature. Where they agree, both have it.
    """
    cdef int index, same = 0, only_one = 0, only_other = 0
    for index in range(SLOTS):
        if one[index] == other[index]:
            same += one[index] != 0
        elif not other[index] or 0 < one[index] < other[index]:
            only_one += 1
        else:
            only_other += 1
    return same / <double>(same + min(only_one, only_other)) if same else 0


cdef inline const uint16_t* slots_of(bytes fingerprint) except NULL:
    if fingerprint is None or len(fingerprint) != FINGERPRINT_BYTES:
        raise ValueError("this is no fingerprint")
    return <const uint16_t*><const char*>fingerprint


def fingerprints(PageBatch pages not None, limits):
    """Return for each page its fingerprint, or the error that refused it."""
    cdef Budget budget
    cdef Workspace workspace
    cdef uint16_t fingerprint[SLOTS]
    cdef Py_ssize_t number
    cdef list found = []
    allow(&budget, limits)
    for number in range(len(pages)):
        workspace = borrow_workspace(&budget)
        try:
            take_stored(workspace, pages, number)
            flatten_decoded(workspace)
            with nogil:
                take_fingerprint(&workspace.tree, &workspace.dropped, fingerprint)
            found.append((<char*>fingerprint)[:FINGERPRINT_BYTES])
        except Exception as error:
            found.append(as_refusal(error))
        finally:
            give_back(workspace)
    return found


@cython.final
cdef class FingerprintIndex:
    """Finds the fingerprints that resemble a given fingerprint, by the bands that they share with it."""

    cdef Bytes known  # all fingerprints, one after another
    cdef Names bands
    cdef Ints last_entry, entry_counts  # for each band
    cdef Ints entries  # pairs: a fingerprint's number, and the band's entry before it or -1
    cdef Ints asked  # for each fingerprint, the last `question` that met it
    cdef int32_t question  # numbers the calls of `resembling`

    def __dealloc__(self):
        free(self.known.data)
        free_names(&self.bands)
        free(self.last_entry.data)
        free(self.entry_counts.data)
        free(self.entries.data)
        free(self.asked.data)

    cdef inline int32_t band_of(self, const uint16_t* slots, int first_slot, int32_t group, bint adds) except -2:
        """Return the number of the band at `first_slot`, or -1 if it is empty or, without `adds`, unknown."""
        cdef int32_t key[3]
        key[0], key[1], key[2] = group, first_slot, slots[first_slot] | slots[first_slot + 1] << 15
        if not key[2]:
            return -1
        cdef Slice key_bytes = slice_of(<uint8_t*>key, <uint8_t*>key + sizeof(key))
        return intern_name(&self.bands, key_bytes) if adds else find_name(&self.bands, key_bytes)

    def add(self, bytes fingerprint, int32_t group):
        """Add a fingerprint and return its number. Only a search in the same `group` finds it."""
        cdef const uint16_t* slots = slots_of(fingerprint)
        cdef int32_t number = self.asked.size, band
        cdef int index
        append_bytes(&self.known, slots, FINGERPRINT_BYTES)
        append_int(&self.asked, 0)
        for index in range(0, SLOTS, SLOTS_OF_A_BAND):
            band = self.band_of(slots, index, group, True)
            if band == self.last_entry.size:
                append_int(&self.last_entry, -1)
                append_int(&self.entry_counts, 0)
            if band >= 0 and self.entry_counts.data[band] < MOST_OF_A_BAND:
                append_int(&self.entries, number)
                append_int(&self.entries, self.last_entry.data[band])
                self.last_entry.data[band] = self.entries.size - 2
                self.entry_counts.data[band] += 1
        return number

    def resembling(self, bytes fingerprint, int32_t group, double least):
        """Return the resemblance, containment and number of each fingerprint that resembles this one by `least`.

        The greatest resemblance comes first.
        """
        cdef const uint16_t* slots = slots_of(fingerprint)
        cdef int32_t band, entry, number
        cdef const uint16_t* known
        cdef double share
        cdef list found = []
        cdef int index
        self.question = self.question % INT32_MAX + 1
        for index in range(0, SLOTS, SLOTS_OF_A_BAND):
            band = self.band_of(slots, index, group, False)
            entry = self.last_entry.data[band] if band >= 0 else -1
            while entry >= 0:
                number, entry = self.entries.data[entry], self.entries.data[entry + 1]
                if self.asked.data[number] != self.question:
                    self.asked.data[number] = self.question
                    known = <const uint16_t*>self.known.data + <Py_ssize_t>number * SLOTS
                    share = resemblance(slots, known)
                    if share >= least:
                        found.append((share, containment(slots, known), number))
        found.sort(reverse=True)
        return found
