# Parses the attributes of a start tag, and finds where a tag ends.
#
# Attributes stay unparsed in the source until something asks for one. An `AttributeCursor` then starts just after the
# tag's name, and each call of `next_attribute` reads one attribute.

cdef struct Attribute:
    Slice name
    Slice value  # not yet decoded


cdef struct AttributeCursor:
    const uint8_t* at  # the next byte to read
    const uint8_t* limit  # the end of the buffer; the tag itself ends at its `>`


cdef inline const uint8_t* find_word_end(const uint8_t* p, const uint8_t* limit, uint8_t a, uint8_t b) noexcept nogil:
    """Return the first place of whitespace, `>`, `a` or `b`, or else `limit`."""
    cdef Chunk chunk
    cdef uint32_t hits
    while p < limit:
        chunk = load(p, limit)
        hits = mask_of(either(either(spaces(chunk), equal(chunk, c'>')), either(equal(chunk, a), equal(chunk, b))))
        if hits:
            return p + lowest_bit(hits)
        p += 16
    return limit


cdef inline bint next_attribute(AttributeCursor* cursor, Attribute* attribute) noexcept nogil:
    """Read the next attribute, and return whether there was one.

    After the last, the cursor rests on the tag's `>`, or on the limit if the tag is cut off.
    """
    cdef const uint8_t* p = cursor.at
    cdef const uint8_t* limit = cursor.limit
    cdef Chunk chunk
    cdef Py_ssize_t size
    if likely(limit - p > 20) and p[0] == c' ':
        # The usual form, name="value", with no loop over single bytes.
        chunk = load_whole(p + 1)
        size = lowest_bit(mask_of(either(either(signed_below(chunk, c'-'), equal(chunk, c'/')),
                                         either(equal(chunk, c'='), equal(chunk, c'>')))) | 0x10000)
        if likely((size != 0) & (p[size + 1] == c'=') & (p[size + 2] == c'"')):
            attribute.name = slice_of(p + 1, p + size + 1)
            attribute.value = slice_of(p + size + 3, find_byte(p + size + 3, limit, c'"'))
            cursor.at = min(attribute.value.end + 1, limit)
            return True
    while p < limit and (is_space(p[0]) or p[0] == c'/'):
        p += 1
    if p == limit or p[0] == c'>':
        cursor.at = p
        return False
    attribute.name = slice_of(p, find_word_end(p + 1, limit, c'/', c'='))
    p = attribute.name.end
    while p < limit and is_space(p[0]):
        p += 1
    attribute.value = slice_of(p, p)
    if p < limit and p[0] == c'=':
        p += 1
        while p < limit and is_space(p[0]):
            p += 1
        if p < limit and (p[0] == c'"' or p[0] == c"'"):
            attribute.value = slice_of(p + 1, find_byte(p + 1, limit, p[0]))
            p = min(attribute.value.end + 1, limit)
        else:
            attribute.value = slice_of(p, find_word_end(p, limit, c'>', c'>'))
            p = attribute.value.end
    cursor.at = p
    return True


cdef inline bint same_name(Slice a, Slice b) noexcept nogil:
    """Return whether two names are equal in any ASCII case."""
    cdef Py_ssize_t index = 0, size = a.end - a.start
    if size != b.end - b.start:
        return False
    while index < size and (a.start[index] == b.start[index] or lowered(a.start[index]) == lowered(b.start[index])):
        index += 1
    return index == size


cdef inline bint find_attribute(AttributeCursor* cursor, Slice name, Slice* value) noexcept nogil:
    """Return whether an attribute called `name` follows the cursor, and set `value` to its undecoded value."""
    cdef Attribute attribute
    while next_attribute(cursor, &attribute):
        if same_name(attribute.name, name):
            value[0] = attribute.value
            return True
    return False


cdef inline int append_value(Bytes* out, Slice value, const uint8_t* limit) except -1 nogil:
    """Append an attribute's value, decoded."""
    return append_decoded(out, value, limit, REFERENCES | IN_ATTRIBUTE)


cdef int append_attribute_source(Bytes* out, Slice name, Slice decoded) except -1 nogil:
    """Append ` name="value"`, escaped so that `next_attribute` and `append_value` read the same value back."""
    append_byte(out, c' ')
    append_slice(out, name)
    append_text(out, '="')
    append_source(out, decoded)
    return append_byte(out, c'"')


cdef int append_source(Bytes* out, Slice decoded) except -1 nogil:
    """Append text as HTML source, escaped so that `append_decoded` reads the same text back."""
    cdef Py_ssize_t index
    for index in range(decoded.end - decoded.start):
        if decoded.start[index] == c'&':
            append_text(out, "&amp;")
        elif decoded.start[index] == c'"':
            append_text(out, "&quot;")
        elif decoded.start[index] == c'\r':
            append_text(out, "&#13;")
        else:
            append_byte(out, decoded.start[index])
    return 0


cdef inline const uint8_t* find_simple_tag_end(const uint8_t* p, const uint8_t* end, bint wide) noexcept nogil:
    """Return the `>` that ends a simple tag, or NULL if the tag is not simple or the page ends too soon.

    In a simple tag, all quotes are double and each opening quote follows `name=`. The search takes 64 bytes at a time,
    as masks with a bit for each byte. `wide` selects the AVX2 code.
    """
    cdef TagMasks masks
    cdef uint64_t quoted, equals, closers, value_starts, openers, bare, irregular
    cdef uint64_t was_quoted = 0, after_equals = 0, after_blank = 0, in_bare = 0  # carried from the 64 bytes before
    while end - p >= 64:
        classify_tag(p, &masks, wide)
        quoted = prefix_parity(masks.quotes, wide) ^ was_quoted  # set from each opening quote up to its partner
        equals = masks.equals & ~quoted
        closers = masks.closers & ~quoted
        openers = masks.quotes & quoted
        value_starts = equals << 1 | after_equals
        # Adding a bit at its start carries through an unquoted value, and so marks it and the blank that ends it.
        bare = (value_starts & ~openers) | in_bare
        bare |= (~masks.blanks + bare) ^ ~masks.blanks
        irregular = ((openers & (~value_starts | bare))
                     | (value_starts & (masks.blanks | masks.rare))
                     | (equals & ((masks.blanks | masks.quotes | masks.rare) << 1 | after_blank)))
        if unlikely(irregular & (closers ^ (closers - 1)) != 0):  # only the bytes up to the first `>` matter
            return NULL
        if closers:
            return p + lowest_bit(closers)
        was_quoted = 0 - (quoted >> 63)
        after_equals = equals >> 63
        after_blank = (masks.blanks | masks.quotes | masks.rare) >> 63
        in_bare = (bare & ~masks.blanks) >> 63
        p += 64
    return NULL
