# Reads the members of an object or an array one by one, accepting JavaScript's literals as well as JSON.
#
# Nothing is copied: a `JsonValue` is a kind and a place in the text. Nested objects and arrays ("containers") are
# skipped by the index that structure.pyx has made. A value that only running the code would give, as in `{a: f(x)}`, is
# "computed". It reads as a null with the cause COMPUTED, which a query's conditions may not depend on.

cdef enum JsonKind:
    JSON_NULL, JSON_TRUE, JSON_FALSE, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT
    JSON_LIST  # a list that a query has made
    JSON_COUNT  # the result of length()
    JSON_TEXT_LITERAL  # this and the next are written in the query
    JSON_NUMBER_LITERAL


cdef enum:
    COMPUTED = -1  # the `null_cause` of a value that only running the code would give


# A value's `kind` says which name of the union applies. Cython has no anonymous unions, so the struct is written in C.
cdef extern from *:
    """
    typedef struct {
        int32_t kind, start, end;
        union { int32_t container, has_escapes, count, query_node, null_cause; };
    } JsonValue;
    """
    ctypedef struct JsonValue:
        JsonKind kind
        int32_t start  # in the text, and for a string inside its quotes; for a JSON_LIST, among the reader's `values`
        int32_t end
        int32_t container  # an array or an object: its number among the document's containers
        bint has_escapes  # a string
        int32_t count  # JSON_COUNT
        int32_t query_node  # a literal: the node of the query that holds it
        int32_t null_cause  # JSON_NULL: COMPUTED, or anything else for a plain null


cdef inline JsonValue json_value(JsonKind kind, int32_t start, int32_t end, int32_t detail) noexcept nogil:
    """Return a JsonValue. `detail` is the field that belongs to that kind, such as `has_escapes`."""
    cdef JsonValue value
    value.kind, value.start, value.end, value.container = kind, start, end, detail
    return value


cdef struct Json:  # the reader: the state of a query over one document
    const Bytes* text
    const JsonDocument* document
    const QueryNode* nodes  # the compiled queries; see query.pxd
    const Slice* strings  # the names and literals of those queries
    Budget* budget
    bint is_broken  # the text could not be read, or a condition met a computed value
    bint has_computed  # the query has selected a computed value
    bint is_declined  # only jmespath can say what the query gives
    Bytes values  # JsonValues: the items of the lists that the query has made
    Bytes pending  # JsonValues: the items of the lists that the query is still making
    Bytes decoded[3]  # scratch for decoded strings
    Bytes spelled  # the output of `serialise_json`
    Names keys  # scratch for finding a key that an object has twice


cdef struct Members:  # a cursor over the members of one object, array or list
    JsonKind kind
    int32_t at  # where the next member starts; for a JSON_LIST, its index in the reader's `values`
    int32_t end  # at the closing bracket
    int32_t container  # the number of the next nested container


cdef JsonValue NO_VALUE = json_value(JSON_NULL, 0, 0, 0)


cdef inline Members members_of(JsonValue value) noexcept nogil:
    if value.kind == JSON_LIST:
        return Members(JSON_LIST, value.start, value.end, 0)
    return Members(value.kind, value.start + 1, value.end - 1, value.container + 1)


cdef inline const uint8_t* skip_container(const Json* reader, Members* members) noexcept nogil:
    """Return the position after the next nested container, or NULL if structure.pyx found no such container."""
    cdef const Ints* containers = &reader.document.containers
    cdef const int32_t* container = containers.data + 2 * members.container
    if 2 * members.container >= containers.size or container[0] > members.end:
        return NULL
    members.container = container[1]
    return reader.text.data + container[0]


cdef const uint8_t* skip_expression(const Json* reader, Members* members, const uint8_t* p) noexcept nogil:
    """Return the comma that ends the expression at `p`, or the end of the members, or NULL if the code is broken."""
    cdef const uint8_t* end = reader.text.data + members.end
    cdef const uint8_t* after
    cdef int depth = 0
    while p < end and (depth or p[0] != c','):
        depth += (p[0] == c'(') - <int>(p[0] == c')')
        after = (skip_container(reader, members) if p[0] | 32 == c'{'  # `{` or `[`
                 else after_string(p, end) if is_quote(p[0]) else p + 1)
        if after == NULL or after <= p or depth < 0 or p[0] == c';':
            return NULL
        p = skip_gaps(after, end)
    return p


cdef inline const uint8_t* after_name(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while p < end and is_name_byte(p[0]):
        p += 1
    return p


cdef inline const uint8_t* after_digits(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while p < end and is_digit(p[0]):
        p += 1
    return p


cdef inline const uint8_t* after_number(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the position after the number at `p`, or `p` if there is none. `012` is none, as it may mean octal."""
    cdef const uint8_t* digits = p + (p[0] in b"+-")
    cdef const uint8_t* after = after_digits(digits, end)
    cdef const uint8_t* exponent
    if has_prefix(digits, end, "0x"):
        after = digits + 2
        while after < end and after - digits < 17 and hex_digit(after[0]) >= 0:
            after += 1
        return after if after - digits > 2 else p
    if after - digits > 1 and digits[0] == c'0':
        return p
    if after < end and after[0] == c'.':
        after = after_digits(after + 1, end)
    if after == digits or after == digits + 1 and digits[0] == c'.':
        return p
    if after < end and after[0] | 32 == c'e':
        exponent = after + 1 + (end - after > 1 and after[1] in b"+-")
        after = after_digits(exponent, end) if exponent < end and is_digit(exponent[0]) else after
    return after


cdef inline int hex_digit(uint8_t byte) noexcept nogil:
    """Return the value of a hexadecimal digit, or -1."""
    return byte - c'0' if is_digit(byte) else (byte | 32) - c'a' + 10 if c'a' <= byte | 32 <= c'f' else -1


cdef inline const uint8_t* read_string(
    const Json* reader, const uint8_t* p, const uint8_t* end, JsonValue* out
) noexcept nogil:
    """Read the string at `p` into `out`. Return the position after it, or NULL if it is not closed."""
    cdef bint has_escapes = False
    cdef const uint8_t* closing = find_closing_quote(p, end, &has_escapes)
    out[0] = json_value(JSON_STRING, p + 1 - reader.text.data, closing - reader.text.data, has_escapes)
    # A template literal with `${...}` in it is computed.
    if unlikely(p[0] == c'`') and find_pair(p, closing, c'$', c'{') != closing:
        out.kind, out.null_cause = JSON_NULL, COMPUTED
    return closing + 1 if closing != end else NULL


cdef inline bint is_exactly(Slice word, const char* wanted) noexcept nogil:
    return <size_t>(word.end - word.start) == strlen(wanted) and memcmp(word.start, wanted, strlen(wanted)) == 0


cdef const uint8_t* read_word(const Json* reader, Members* members, const uint8_t* p, JsonValue* out) noexcept nogil:
    """Read a value that is no string, number or container.

    Return the position after it, or NULL. `out` must come in as a null. Minifiers write true as `!0` and false as `!1`.
    """
    cdef const uint8_t* end = reader.text.data + members.end
    cdef Slice word = slice_of(p, after_name(p + (p[0] in b"!+-"), end))
    if is_exactly(word, "true") or is_exactly(word, "!0"):
        out.kind = JSON_TRUE
    elif is_exactly(word, "false") or is_exactly(word, "!1"):
        out.kind = JSON_FALSE
    elif p[0] in b"(!" or (is_exactly(word, "new") or is_exactly(word, "function") or is_exactly(word, "void")
                           or is_exactly(word, "async") or is_exactly(word, "typeof")):
        out.null_cause = COMPUTED
        return skip_expression(reader, members, p)
    elif word.end != p and not (is_exactly(word, "null") or is_exactly(word, "undefined")):
        out.null_cause = COMPUTED
    return word.end if word.end != p or p[0] in b",/" else NULL


cdef inline const uint8_t* read_value(
    const Json* reader, Members* members, const uint8_t* p, JsonValue* out
) noexcept nogil:
    """Read one value into `out`.

    Return the comma after it, or the end of the members, or NULL if the text is broken. A value that is left out, as in
    `[1,,2]`, is null.
    """
    cdef const uint8_t* end = reader.text.data + members.end
    cdef const uint8_t* after
    out[0] = json_value(JSON_NULL, p - reader.text.data, 0, members.container)
    if p == end:
        return p
    if is_quote(p[0]):
        after = read_string(reader, p, end, out)
    else:
        if p[0] | 32 == c'{':  # `{` or `[`
            out.kind, after = JSON_OBJECT if p[0] == c'{' else JSON_ARRAY, skip_container(reader, members)
        else:
            after = after_number(p, end)
            if after != p:
                out.kind = JSON_NUMBER
            else:
                after = read_word(reader, members, p, out)
        out.end = after - reader.text.data if after != NULL else 0
    if unlikely(after == NULL or after < p):
        return NULL
    after = skip_gaps(after, end)
    if likely(after == end or after[0] == c','):
        return after
    out.kind, out.null_cause = JSON_NULL, COMPUTED
    return skip_expression(reader, members, after) if after[0] in b"+-*/%?|&.=(" else NULL


cdef inline const uint8_t* read_key(
    const Json* reader, Members* members, const uint8_t* p, JsonValue* out
) noexcept nogil:
    """Read one key into `out`, and return where its value starts, or NULL if the text is broken.

    JavaScript's short forms `{a}` and `{a() {}}` are accepted.
    """
    cdef const uint8_t* end = reader.text.data + members.end
    cdef const uint8_t* after
    if likely(is_quote(p[0])):
        after = read_string(reader, p, end, out)
    else:
        after = after_name(p + 3 * has_prefix(p, end, "..."), end)
        out[0] = json_value(JSON_STRING, p - reader.text.data, after - reader.text.data, False)
    if unlikely(after == NULL or after == p):
        return NULL
    after = skip_gaps(after, end)
    if likely(after < end and after[0] == c':'):
        return skip_gaps(after + 1, end)
    return after if not is_quote(p[0]) and not is_digit(p[0]) and (after == end or after[0] in b",(") else NULL


cdef int next_member(Json* reader, Members* members, JsonValue* key, JsonValue* value) except -1 nogil:
    """Read the next member into `value`, and in an object its name into `key`.

    Return whether there was one. Broken text gives False too, and sets the reader's `is_broken`.
    """
    cdef const uint8_t* start = reader.text.data + members.at
    cdef const uint8_t* end = reader.text.data + members.end
    cdef const uint8_t* p
    if members.at >= members.end or reader.is_broken:
        return False
    if members.kind == JSON_LIST:
        value[0] = (<const JsonValue*>reader.values.data)[members.at]
        members.at += 1
        spend(reader.budget, 1)
        return True
    p = skip_gaps(start, end)
    while members.kind == JSON_OBJECT and p < end and p[0] == c',':
        p = skip_gaps(p + 1, end)
    if p == end:
        return False
    if members.kind == JSON_OBJECT:
        p = read_key(reader, members, p, key)
    if p != NULL:
        p = read_value(reader, members, p, value)
    if unlikely(p == NULL):
        reader.is_broken = True
        return False
    members.at = p + 1 - reader.text.data
    spend(reader.budget, 4 + (0 if value.kind in (JSON_OBJECT, JSON_ARRAY) else (p - start) >> 5))
    return True


cdef void free_json(Json* reader) noexcept nogil:
    cdef int index
    for index in range(3):
        free(reader.decoded[index].data)
    free(reader.values.data)
    free(reader.pending.data)
    free(reader.spelled.data)
    free_names(&reader.keys)
