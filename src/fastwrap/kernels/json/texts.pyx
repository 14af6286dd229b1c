# Decodes the strings and numbers of a JSON or JavaScript value, and serialises any value as plain JSON.
#
# members.pyx declares `JsonValue` and the reader, `Json`. A decoded string goes into one of the reader's three scratch
# buffers, `decoded[room]`, so that two strings can be held at once.

cdef enum:
    DEEPEST_SPELLING = 500  # a value that is nested more deeply counts as broken


cdef const uint8_t* read_hex(const uint8_t* p, const uint8_t* end, Py_ssize_t count, uint32_t* code) noexcept nogil:
    """Read `count` hexadecimal digits into `code`. Return the position after them, or NULL if there are fewer."""
    cdef Py_ssize_t index
    code[0] = 0
    for index in range(count):
        if p + index >= end or hex_digit(p[index]) < 0:
            return NULL
        code[0] = code[0] * 16 + hex_digit(p[index])
    return p + count


cdef const uint8_t* read_code_escape(const uint8_t* p, const uint8_t* end, uint32_t* code) noexcept nogil:
    """Read an escape such as x41, u0041 or u{41} into `code`.

    Return the position after it, or NULL if it is invalid.
    """
    cdef const uint8_t* after
    cdef uint32_t second
    if has_prefix(p, end, "u{"):
        after = find_byte(p, min(p + 9, end), c'}')
        if not p + 2 < after < min(p + 9, end) or read_hex(p + 2, end, after - p - 2, code) == NULL:
            return NULL
        return after + 1
    p = read_hex(p + 1, end, 2 if p[0] == c'x' else 4, code)
    # A high surrogate and the low surrogate after it are one character.
    if p != NULL and 0xD800 <= code[0] < 0xDC00 and end - p > 2 and p[0] == c'\\' and p[1] == c'u':
        after = read_hex(p + 2, end, 4, &second)
        if after != NULL and 0xDC00 <= second <= 0xDFFF:
            code[0] = 0x10000 + ((code[0] - 0xD800) << 10) + second - 0xDC00
            return after
    return p


cdef const uint8_t* append_escape(Bytes* out, const uint8_t* p, const uint8_t* end) except NULL nogil:
    """Append what the escape after a backslash means, and return the position after the escape.

    The backslash stays before a letter or a digit that it gives no meaning.
    """
    cdef const char* letters = "btnvfr"  # they stand for the bytes 8 to 13
    cdef const uint8_t* after
    cdef Character character
    cdef uint32_t code
    if p[0] in b"btnvfr":
        append_byte(out, 8 + (<const char*>memchr(letters, p[0], 6) - letters))
        return p + 1
    after = read_code_escape(p, end, &code) if p[0] in b"ux" else NULL
    if after != NULL:
        # A lone surrogate, or a code beyond Unicode, becomes the replacement character.
        encode_character(0xFFFD if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else code, &character)
        append_bytes(out, character.utf8, character.size)
        return after
    if is_letter(p[0]) or is_digit(p[0]):
        append_byte(out, c'\\')
    if p[0] != c'\n':
        append_byte(out, p[0])
    return p + 1


cdef int append_unescaped(Bytes* out, Slice text) except -1 nogil:
    cdef const uint8_t* backslash
    reserve_bytes(out, 0)
    while text.start < text.end:
        backslash = find_byte(text.start, text.end, c'\\')
        append_slice(out, slice_of(text.start, backslash))
        text.start = append_escape(out, backslash + 1, text.end) if text.end - backslash > 1 else text.end
    return 0


cdef int append_dereferenced(Bytes* out, Slice text) except -1 nogil:
    """Append text with its HTML references decoded.

    Only a reference that ends in a semicolon counts, so that the query of a URL stays as it is.
    """
    cdef const uint8_t* ampersand
    cdef const uint8_t* after
    cdef Character character
    reserve_bytes(out, 0)
    while text.start < text.end:
        ampersand = find_byte(text.start, text.end, c'&')
        append_slice(out, slice_of(text.start, ampersand))
        if ampersand == text.end:
            break
        after = read_reference(ampersand + 1, text.end, IN_ATTRIBUTE, &character)
        if after == NULL or after[-1] != c';':
            after = ampersand + 1
            encode_character(c'&', &character)
        append_bytes(out, character.utf8, character.size)
        text.start = after
    return 0


cdef inline Slice source_of(const Json* reader, JsonValue value) noexcept nogil:
    return slice_of(reader.text.data + value.start, reader.text.data + value.end)


cdef inline bint is_json_text(JsonValue value) noexcept nogil:
    return value.kind == JSON_STRING or value.kind == JSON_TEXT_LITERAL


cdef inline bint is_json_number(JsonValue value) noexcept nogil:
    return value.kind in (JSON_NUMBER, JSON_COUNT, JSON_NUMBER_LITERAL)


cdef inline bint is_json_list(JsonValue value) noexcept nogil:
    return value.kind == JSON_ARRAY or value.kind == JSON_LIST


cdef inline int key_text(Json* reader, JsonValue key, int room, Slice* text) except -1 nogil:
    """Set `text` to a key or a string with its escapes decoded. It is valid until that `room` is used again."""
    text[0] = source_of(reader, key)
    if key.has_escapes:
        reader.decoded[room].size = 0
        append_unescaped(&reader.decoded[room], text[0])
        text[0] = contents(&reader.decoded[room])
    return 0


cdef int string_text(Json* reader, JsonValue string, int room, Slice* text) except -1 nogil:
    """Set `text` to a string's value, with HTML references decoded too if it is JSON-LD. `room` is 0 or 1."""
    reader.decoded[room].size = 0
    if string.kind == JSON_TEXT_LITERAL:
        append_slice(&reader.decoded[room], reader.strings[reader.nodes[string.query_node].text])
        text[0] = contents(&reader.decoded[room])
        return 0
    key_text(reader, string, 2 if reader.document.has_references else room, text)
    if reader.document.has_references:
        append_dereferenced(&reader.decoded[room], text[0])
        text[0] = contents(&reader.decoded[room])
    return spend(reader.budget, (string.end - string.start) >> 3)


cdef int append_json_number(Bytes* out, Slice number) except -1 nogil:
    """Append a number as it is written, but turn JavaScript's forms such as +1, .5, 5. and 0x1F into JSON."""
    cdef const uint8_t* p = number.start + (number.start[0] in b"+-")
    cdef const uint8_t* point = after_digits(p, number.end)
    cdef uint64_t whole = 0
    if number.start[0] == c'-':
        append_byte(out, c'-')
    if has_prefix(p, number.end, "0x"):
        p += 2
        while p < number.end:
            whole, p = whole * 16 + hex_digit(p[0]), p + 1
        return append_digits(out, whole, 1)
    if point == p:
        append_byte(out, c'0')
    append_slice(out, slice_of(p, point))
    if point < number.end and point[0] == c'.' and not (number.end - point > 1 and is_digit(point[1])):
        point += 1
    return append_slice(out, slice_of(point, number.end))


cdef bint read_short_number(Slice text, double* number, bint* is_whole) noexcept nogil:
    """Read a number of up to fifteen characters with no exponent, and return whether `text` is such a number.

    With so few digits, one division gives the correctly rounded value.
    """
    cdef const uint8_t* p = text.start + (text.start[0] == c'-')
    cdef int64_t digits = 0, divisor = 1
    cdef bint is_fraction = False
    if text.end - p > 15:
        return False
    while p < text.end:
        if p[0] == c'.':
            is_fraction = True
        elif not is_digit(p[0]):
            return False
        else:
            digits, divisor = 10 * digits + p[0] - c'0', divisor * (10 if is_fraction else 1)
        p += 1
    number[0], is_whole[0] = <double>digits / divisor * (-1 if text.start[0] == c'-' else 1), digits % divisor == 0
    return True


cdef int serialise_members(Json* reader, JsonValue container, int depth) except -1 nogil:
    cdef Members members = members_of(container)
    cdef bint is_object = container.kind == JSON_OBJECT, is_first = True
    cdef JsonValue key, value
    cdef Slice text
    reader.is_broken |= depth > DEEPEST_SPELLING
    append_byte(&reader.spelled, c'{' if is_object else c'[')
    while next_member(reader, &members, &key, &value):
        if not is_first:
            append_text(&reader.spelled, ", ")
        is_first = False
        if is_object:
            key_text(reader, key, 0, &text)
            append_json_string(&reader.spelled, text)
            append_text(&reader.spelled, ": ")
        serialise_json(reader, value, depth + 1)
    return append_byte(&reader.spelled, c'}' if is_object else c']')


cdef int serialise_json(Json* reader, JsonValue value, int depth) except -1 nogil:
    """Append a value as JSON to the reader's `spelled` buffer."""
    cdef Slice text
    if is_json_text(value):
        string_text(reader, value, 0, &text)
        return append_json_string(&reader.spelled, text)
    if value.kind == JSON_NUMBER:
        return append_json_number(&reader.spelled, source_of(reader, value))
    if value.kind == JSON_COUNT:
        return append_digits(&reader.spelled, value.count, 1)
    if value.kind == JSON_NUMBER_LITERAL:
        return append_slice(&reader.spelled, reader.strings[reader.nodes[value.query_node].text])
    if value.kind == JSON_OBJECT or is_json_list(value):
        return serialise_members(reader, value, depth)
    if value.kind == JSON_NULL:
        return append_text(&reader.spelled, "null")
    return append_text(&reader.spelled, "true" if value.kind == JSON_TRUE else "false")
