# Brings text into Unicode's composed form (NFC), so that a text is the same however its accents were stored.
#
# A cluster is a letter with the marks that follow it: "e" and a combining acute accent compose to "é". Python's
# unicodedata is asked only once about each block of 256 code points, and once about each cluster. The answers about
# clusters are cached in `Clusters` (text.pxd).

cdef enum:
    SOFT_HYPHEN = 0xAD
    FIRST_MARK = 0x300  # the combining grave accent; NFC changes nothing below it
    LAST_COMPOSED = 0x1FFFF  # later code points are left as they are
    LONGEST_CLUSTER = 64  # bytes
    MOST_CLUSTERS = 20_000

cdef enum:  # what is known of a character
    IS_MARK = 1
    MAY_COMPOSE = 2  # NFC may join it to the character before, or replace it


cdef uint8_t CHARACTER_TRAITS[LAST_COMPOSED + 1]
cdef uint8_t KNOWN_BLOCKS[(LAST_COMPOSED + 1) >> 8]


cdef int learn_block(uint32_t block) except -1 with gil:
    """Fill CHARACTER_TRAITS for one block of 256 code points."""
    from unicodedata import category, is_normalized

    cdef uint32_t code
    for code in range(block << 8, (block + 1) << 8):
        character = chr(code)
        is_jamo = 0x1161 <= code <= 0x11C2  # the vowels and final consonants of Korean syllables
        # NFC would also replace the ideographs that tell Japanese and Korean names apart.
        is_replaced = not is_normalized("NFC", character) and not 0xF900 <= code <= 0xFAFF
        CHARACTER_TRAITS[code] = (IS_MARK | MAY_COMPOSE if category(character)[0] == "M"
                                  else MAY_COMPOSE if is_jamo or is_replaced else 0)
    KNOWN_BLOCKS[block] = True
    return 0


cdef inline int character_traits(uint32_t code) except -1 nogil:
    if code < FIRST_MARK or code > LAST_COMPOSED:
        return 0
    if unlikely(not KNOWN_BLOCKS[code >> 8]):
        learn_block(code >> 8)
    return CHARACTER_TRAITS[code]


cdef int learn_cluster(Clusters* clusters, Slice written) except -1 with gil:
    """Compose a cluster, add it to the cache, and return its number there."""
    from unicodedata import normalize

    if clusters.ends.size == MOST_CLUSTERS:
        clear_names(&clusters.written)
        clusters.composed.size = clusters.ends.size = 0
    composed = normalize("NFC", slice_to_str(written)).encode()
    append_slice(&clusters.composed, slice_of_bytes(composed))
    append_int(&clusters.ends, clusters.composed.size)
    return intern_name(&clusters.written, written)


cdef int compose_last(Clusters* clusters, Bytes* out, Py_ssize_t floor) except -1 nogil:
    """Compose the cluster that `out` ends with. The cluster begins no earlier than the offset `floor`."""
    cdef const uint8_t* end = out.data + out.size
    cdef const uint8_t* start = step_back(end)
    cdef int32_t number, first
    while start > out.data + floor and character_traits(code_at(start, end)) & MAY_COMPOSE:
        if end - start > LONGEST_CLUSTER:
            return 0
        start = step_back(start)
    number = find_name(&clusters.written, slice_of(start, end))
    if number < 0:
        number = learn_cluster(clusters, slice_of(start, end))
    first = clusters.ends.data[number - 1] if number else 0
    out.size = start - out.data
    return append_bytes(out, clusters.composed.data + first, clusters.ends.data[number] - first)


cdef void free_clusters(Clusters* clusters) noexcept nogil:
    free_names(&clusters.written)
    free(clusters.composed.data)
    free(clusters.ends.data)


def as_page_text(text):
    """Return `text` as a page's text would have it: composed, and with no soft hyphen."""
    cdef Clusters clusters
    cdef Bytes out = Bytes(NULL, 0, 0)
    cdef Character character
    cdef Py_UCS4 code
    if text.isascii():
        return str(text)
    memset(&clusters, 0, sizeof(Clusters))
    try:
        for code in text:
            if code != SOFT_HYPHEN:
                # Half of a surrogate pair becomes the replacement character.
                encode_character(0xFFFD if 0xD800 <= code <= 0xDFFF else <uint32_t>code, &character)
                append_bytes(&out, character.utf8, character.size)
                if character_traits(code) & MAY_COMPOSE:
                    compose_last(&clusters, &out, 0)
        return slice_to_str(contents(&out))
    finally:
        free(out.data)
        free_clusters(&clusters)
