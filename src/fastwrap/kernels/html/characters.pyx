# Decodes the bytes of HTML source into characters, and has the basic helpers for UTF-8.
#
# Decoding replaces character references such as `&amp;`, turns CR and CRLF into LF, and turns NUL and broken UTF-8 into
# the replacement character U+FFFD. A parameter called `reading` holds the flags below. "Ink" measures how much a text
# shows, from nothing at all to a visible character.

cdef enum:  # how source bytes are read
    REFERENCES = 1 << 4  # `&amp;` is a character
    DROPS_NUL = 1 << 5  # otherwise a NUL is U+FFFD
    IN_ATTRIBUTE = 1 << 6  # a reference with no semicolon does not count before `=`, a letter or a digit


cdef enum Ink:  # a text has the greatest ink of any of its characters
    NOTHING = 0
    ONLY_SPACES = 1
    NO_BREAK_SPACES = 2
    SOLID = 3  # anything but whitespace


cdef struct Character:
    uint8_t utf8[8]  # a few references stand for two code points
    int size


cdef Names entity_names
cdef Character* entity_values
cdef uint32_t C1_REPLACEMENTS[32]  # numeric references 128 to 159 mean Windows-1252


cdef load_entities():
    global entity_values
    from html.entities import html5
    cdef bytes encoded
    cdef int32_t number
    entity_values = <Character*>resized(NULL, len(html5), sizeof(Character))
    for name, value in html5.items():
        number = intern_name(&entity_names, slice_of_bytes(name.encode()))
        encoded = value.encode()
        memcpy(entity_values[number].utf8, <const char*>encoded, len(encoded))
        entity_values[number].size = len(encoded)
    for code in range(128, 160):
        C1_REPLACEMENTS[code - 128] = ord(bytes([code]).decode("cp1252", "ignore") or chr(code))


load_entities()


cdef inline void encode_character(uint32_t code, Character* out) noexcept nogil:
    cdef int index
    if code < 0x80:
        out.utf8[0] = code
        out.size = 1
        return
    out.size = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    for index in range(out.size - 1, 0, -1):
        out.utf8[index] = 0x80 | (code & 0x3F)
        code >>= 6
    out.utf8[0] = <uint8_t>(0xF00 >> out.size) | code


cdef inline int utf8_size(uint8_t lead) noexcept nogil:
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


cdef inline uint32_t read_code_point(const uint8_t** cursor) noexcept nogil:
    """Return the code point at the cursor in valid UTF-8, and move the cursor past it."""
    cdef const uint8_t* p = cursor[0]
    cdef int size = utf8_size(p[0]), index
    cdef uint32_t code = p[0] if size == 1 else p[0] & (0x7F >> size)
    for index in range(1, size):
        code = code << 6 | (p[index] & 0x3F)
    cursor[0] = p + size
    return code


cdef inline uint32_t code_at(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the code point at `p`, or 0 at the end."""
    return read_code_point(&p) if p < end else 0


cdef inline const uint8_t* step_back(const uint8_t* p) noexcept nogil:
    """Return the start of the UTF-8 character before `p`."""
    p -= 1
    while p[0] & 0xC0 == 0x80:
        p -= 1
    return p


cdef inline uint32_t code_before(const uint8_t* start, const uint8_t* p) noexcept nogil:
    """Return the code point before `p`, or 0 at the start."""
    return code_at(step_back(p), p) if p > start else 0


cdef inline int sequence_size(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the length of the non-ASCII character at `p`.

    If it is broken, return minus the number of bytes that one U+FFFD replaces.
    """
    cdef uint8_t lead = p[0]
    # The bounds on the second byte rule out overlong forms, surrogates, and code points above U+10FFFF.
    cdef uint8_t low = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    cdef uint8_t high = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    if lead < 0xC2 or lead > 0xF4 or end - p < 2 or p[1] < low or p[1] > high:
        return -1
    if lead < 0xE0:
        return 2
    if end - p < 3 or p[2] & 0xC0 != 0x80:
        return -2
    if lead < 0xF0:
        return 3
    return -3 if end - p < 4 or p[3] & 0xC0 != 0x80 else 4


cdef const uint8_t* read_numeric_reference(const uint8_t* p, const uint8_t* end, Character* out) noexcept nogil:
    """Read what follows `&#` into `out`. Return the position after it, or NULL if it has no digits."""
    cdef bint hexadecimal = p < end and p[0] | 32 == c'x'
    cdef const uint8_t* digits = p + hexadecimal
    cdef uint32_t code = 0, digit
    p = digits
    while p < end and (is_digit(p[0]) or hexadecimal and c'a' <= p[0] | 32 <= c'f'):
        digit = p[0] - c'0' if is_digit(p[0]) else (p[0] | 32) - c'a' + 10
        code = min(<int32_t>(code * (16 if hexadecimal else 10) + digit), 0x110000)
        p += 1
    if p == digits:
        return NULL
    if code == 0 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:  # NUL, beyond Unicode, or a surrogate
        code = 0xFFFD
    elif 128 <= code < 160:
        code = C1_REPLACEMENTS[code - 128]
    encode_character(code, out)
    return p + (p < end and p[0] == c';')


cdef const uint8_t* read_reference(const uint8_t* p, const uint8_t* end, int reading, Character* out) noexcept nogil:
    """Read what follows an ampersand into `out`. Return the position after it, or NULL if it is no reference."""
    cdef const uint8_t* stop = p
    cdef int32_t number = -1
    if end - p >= 5 and (memcmp(p, b"amp;", 4) == 0 or memcmp(p, b"nbsp;", 5) == 0):
        encode_character(c'&' if p[0] == c'a' else 0xA0, out)
        return p + (4 if p[0] == c'a' else 5)
    if p < end and p[0] == c'#':
        return read_numeric_reference(p + 1, end, out)
    while stop < end and stop - p < 32 and (is_letter(stop[0]) or is_digit(stop[0])):
        stop += 1
    if stop < end and stop[0] == c';':
        number = find_name(&entity_names, slice_of(p, stop + 1))
        stop += number >= 0
    if number < 0 and reading & IN_ATTRIBUTE:
        if stop == end or stop[0] != c'=':
            number = find_name(&entity_names, slice_of(p, stop))
    elif number < 0:
        stop = min(stop, p + 6) + 1  # the names that need no semicolon have two to six letters
        while number < 0 and stop - p > 2:
            stop -= 1
            number = find_name(&entity_names, slice_of(p, stop))
    if number < 0:
        return NULL
    out[0] = entity_values[number]
    return stop


cdef const uint8_t* read_character(const uint8_t* p, const uint8_t* end, int reading, Character* out) noexcept nogil:
    """Decode one character of source into `out`, and return the position after it."""
    cdef const uint8_t* after
    cdef int size
    if p[0] >= 0x80:
        size = sequence_size(p, end)
        if size < 0:
            encode_character(0xFFFD, out)
            return p - size
        memcpy(out.utf8, p, size)
        out.size = size
        return p + size
    if p[0] == c'&' and reading & REFERENCES:
        after = read_reference(p + 1, end, reading, out)
        if after != NULL:
            return after
    elif p[0] == c'\r':
        encode_character(c'\n', out)
        return p + 1 + (end - p > 1 and p[1] == c'\n')
    elif p[0] == 0:
        encode_character(0xFFFD, out)
        if reading & DROPS_NUL:
            out.size = 0
        return p + 1
    encode_character(p[0], out)
    return p + 1


cdef inline Ink ink_of_character(const Character* character) noexcept nogil:
    if character.size == 0:
        return NOTHING
    if is_space(character.utf8[0]):
        return ONLY_SPACES
    # C2 A0 is the no-break space in UTF-8.
    return NO_BREAK_SPACES if character.utf8[0] == 0xC2 and character.utf8[1] == 0xA0 else SOLID


cdef Ink ink_of(const uint8_t* p, const uint8_t* end, int reading) noexcept nogil:
    cdef Ink most = NOTHING
    cdef Character character
    while p < end and most != SOLID:
        p = read_character(p, end, reading, &character)
        most = max(most, ink_of_character(&character))
    return most


cdef const uint8_t* skip_space_characters(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after any whitespace, including whitespace that is written as a reference like `&#32;`."""
    cdef Character character
    cdef const uint8_t* after
    while p < end:
        after = read_character(p, end, REFERENCES, &character)
        if ink_of_character(&character) != ONLY_SPACES:
            break
        p = after
    return p


cdef inline uint32_t copy_chunk(uint8_t* target, Chunk chunk) noexcept nogil:
    """Copy 16 bytes, and return a mask of those that may need decoding: NUL, non-ASCII, `&` and CR."""
    store(target, chunk)
    return mask_of(either(signed_below(chunk, 1), either(equal(chunk, c'&'), equal(chunk, c'\r'))))


cdef int append_decoded(Bytes* out, Slice source, const uint8_t* limit, int reading) except -1 nogil:
    """Append the decoded characters of `source`, and keep its whitespace. Memory must be readable up to `limit`."""
    cdef const uint8_t* p = source.start
    cdef Py_ssize_t plain, size, index
    cdef Character character
    cdef uint64_t special
    while p < source.end:
        reserve_bytes(out, 80)
        if likely(limit - p >= 64):
            special, size = 0, 64
            for index in range(0, 64, 16):
                special |= <uint64_t>copy_chunk(out.data + out.size + index, load_whole(p + index)) << index
        else:
            special, size = copy_chunk(out.data + out.size, load(p, limit)), 16
        size = min(size, source.end - p)
        plain = min(<Py_ssize_t>lowest_bit(special), size) if special else size
        p += plain
        out.size += plain
        if plain < size:
            p = read_character(p, source.end, reading, &character)
            memcpy(out.data + out.size, character.utf8, 8)
            out.size += character.size
    return 0


cdef int append_name(Bytes* out, Slice name) except -1 nogil:
    """Append a tag's or an attribute's name in lower case."""
    cdef Py_ssize_t start = out.size, index
    append_decoded(out, name, name.end, 0)
    for index in range(start, out.size):
        out.data[index] = lowered(out.data[index])
    return 0
