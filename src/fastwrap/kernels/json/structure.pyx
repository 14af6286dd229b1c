# Finds a JSON or JavaScript value in a script, and where each of the value's objects and arrays ends.
#
# That takes one quick pass over the brackets. The rest of the value is read only when a query gets there (members.pyx).
# A container is an object or an array, and a gap is whitespace or a comment. The text lies in a `Bytes` buffer that may
# move as it grows, so places are kept as offsets. `byte | 32 == '{'` tests for `{` or `[` at once, and an opening
# bracket plus 2 is its closing bracket.

cdef struct JsonDocument:
    int32_t start  # of the text in which the value was sought
    int32_t end
    int32_t root_start  # of the value; -1 if there is no value that can be read
    int32_t root_end
    int32_t rest  # where the search for a further value goes on; -1 if there can be none
    bint is_in_code  # the value was found among JavaScript code, and not in plain JSON
    bint has_references  # it is JSON-LD, in whose strings sites write HTML references such as `&amp;`
    bint is_item  # it is a schema.org item: one value counts as a list of one, and a key reaches into a list's entries
    Ints containers  # two integers for each, in preorder: its end, and the number of the next one that is not inside it


cdef inline bint is_quote(uint8_t byte) noexcept nogil:
    return byte in b"\"'`"


cdef inline bint is_name_byte(uint8_t byte) noexcept nogil:
    return is_letter(byte) or is_digit(byte) or byte in b"_$" or byte >= 0x80


cdef inline const uint8_t* find_closing_quote(const uint8_t* p, const uint8_t* end, bint* has_escapes) noexcept nogil:
    """Return the closing quote of the string that opens at `p`, or `end`. Set `has_escapes` on a backslash."""
    cdef uint8_t quote = p[0]
    cdef Chunk chunk
    cdef uint32_t hits
    p += 1
    while p < end:
        chunk = load_whole(p)
        hits = mask_of(either(equal(chunk, quote), equal(chunk, c'\\')))
        p += lowest_bit(hits | 0x10000)
        if hits and p < end:
            if p[0] == quote:
                return p
            has_escapes[0] = True
            p += 2
    return end


cdef inline const uint8_t* after_string(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef bint _has_escapes
    return min(find_closing_quote(p, end, &_has_escapes) + 1, end)


cdef const uint8_t* after_comment(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return the end of the JavaScript comment at `p`, or `p` if there is no comment."""
    if has_prefix(p, end, "//"):
        return find_byte(p, end, c'\n')
    return past(p + 2, end, "*/") if has_prefix(p, end, "/*") else p


cdef inline const uint8_t* skip_gaps(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* after
    while p < end:
        if is_space(p[0]):
            p += 1
        elif likely(p[0] != c'/' and p[0] != 0xC2):
            break
        else:
            # C2 A0 is the no-break space in UTF-8.
            after = p + 2 if p[0] == 0xC2 and p[1] == 0xA0 else after_comment(p, end)
            if after == p:
                break
            p = after
    return p


cdef struct JsonMasks:  # a bit for each of 64 bytes
    uint64_t quotes, backslashes, brackets
    uint64_t others  # `'`, a backtick or `/`, which may start another kind of string, or a comment


cdef inline JsonMasks classify_json(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef JsonMasks masks = JsonMasks(0, 0, 0, 0)
    cdef Chunk chunk
    cdef int index
    for index in range(0, 64, 16):
        chunk = load(p + index, end) if end - p > index else load(end, end)
        masks.quotes |= <uint64_t>mask_of(equal(chunk, c'"')) << index
        masks.backslashes |= <uint64_t>mask_of(equal(chunk, c'\\')) << index
        masks.brackets |= <uint64_t>mask_of(either(equal(folded(chunk), c'{'), equal(folded(chunk), c'}'))) << index
        masks.others |= <uint64_t>mask_of(
            either(either(equal(chunk, c"'"), equal(chunk, c'`')), equal(chunk, c'/'))) << index
    return masks


cdef inline uint64_t escaped_bytes(uint64_t backslashes, uint64_t* carry) noexcept nogil:
    """Return a mask of the bytes that a backslash escapes. `carry` passes an escape on to the next 64 bytes."""
    cdef uint64_t escaped = carry[0], bit
    carry[0] = 0
    backslashes &= ~escaped
    while backslashes:
        bit = backslashes & (0 - backslashes)
        escaped |= bit << 1
        carry[0] = bit >> 63
        backslashes &= ~(bit | bit << 1)
    return escaped


cdef int list_containers(Ints* containers, const uint8_t* text, int32_t start, int32_t stop) except -2 nogil:
    """Fill `containers` for the value whose bracket is at `start`.

    Return where the value ends, or -1 if its brackets do not match.
    """
    cdef const uint8_t* p = text + start
    cdef const uint8_t* end = text + stop
    cdef uint64_t was_quoted = 0, carry = 0, quoted, others, brackets
    cdef int32_t inner = -1, outer, offset  # `inner` is the index in `containers` of the innermost open one
    cdef JsonMasks masks
    containers.size = 0
    while p < end:
        masks = classify_json(p, end)
        quoted = prefix_parity(masks.quotes & ~escaped_bytes(masks.backslashes, &carry), False) ^ was_quoted
        others = masks.others & ~quoted
        brackets = masks.brackets & ~quoted & (others - 1) & ~others  # only those before the first of `others`
        reserve_ints(containers, containers.size + 128)
        while brackets:
            offset, brackets = p + lowest_bit(brackets) - text, brackets & (brackets - 1)
            if text[offset] | 32 == c'{':  # while it is open, its entry holds its start and its parent's index
                containers.data[containers.size], containers.data[containers.size + 1] = offset, inner
                inner, containers.size = containers.size, containers.size + 2
                continue
            if text[containers.data[inner]] + 2 != text[offset]:
                return -1
            outer = containers.data[inner + 1]
            containers.data[inner], containers.data[inner + 1] = offset + 1, containers.size // 2
            if outer < 0:
                return offset + 1
            inner = outer
        # Step over such a string or comment, and begin afresh after it.
        if others:
            p += lowest_bit(others)
            p, was_quoted, carry = after_string(p, end) if p[0] != c'/' else max(after_comment(p, end), p + 1), 0, 0
        else:
            p, was_quoted = p + min(end - p, 64), 0 - (quoted >> 63)
    return -1


cdef const uint8_t* skip_wrapping(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Step over gaps, a byte order mark, and the marks that hide a script from old browsers or from XML.

    If nothing follows a `<!-- -->` comment, the value is sought inside it.
    """
    cdef const uint8_t* inside
    while True:
        p = skip_gaps(p, end)
        if has_prefix(p, end, "\xef\xbb\xbf") or has_prefix(p, end, "-->"):
            p += 3
        elif has_prefix(p, end, "<![cdata["):
            p += 9
        elif has_prefix(p, end, "<!--"):
            inside = past(p, end, "-->")
            p = inside if skip_gaps(inside, end) != end else p + 4
        else:
            return p


cdef inline bint comes_after(const uint8_t* start, const uint8_t* p, const char* word) noexcept nogil:
    """Return whether the text from `start` to `p` ends with `word`."""
    return <size_t>(p - start) >= strlen(word) and memcmp(p - strlen(word), word, strlen(word)) == 0


cdef inline bint may_open_value(const uint8_t* start, const uint8_t* previous, bint follows_json) noexcept nogil:
    """Return whether a value may follow the code that ends at `previous`.

    It may after an assignment, a `return` or a `(`, and at the start if plain JSON came before.
    """
    if previous == start or previous == start + 1 and start[0] == c',':
        return follows_json
    if previous[-1] == c'=':
        return previous - start < 2 or previous[-2] not in b"=!<>"
    return comes_after(start, previous, "return") or previous[-1] == c'('


cdef bint stands_alone(const uint8_t* after, const uint8_t* end, bint is_argument) noexcept nogil:
    """Return whether a literal that ends at `after` is a whole value.

    It is not if it is one argument of several, or a part of an expression.
    """
    after = skip_gaps(after, end)
    if after == end:
        return True
    return after[0] == c')' if is_argument else after[0] not in b".[?|&+="


cdef const uint8_t* find_literal(
    const uint8_t* start, const uint8_t* end, bint follows_json, bint* is_argument
) noexcept nogil:
    """Return the next place in code where a value may start, or NULL.

    That is an object or an array that is not empty, or the string that is given to JSON.parse.
    """
    cdef const uint8_t* p = start
    cdef const uint8_t* previous = start  # just after the last thing that is no gap
    cdef const uint8_t* inside
    while p < end:
        if p[0] | 32 == c'{':
            inside = skip_gaps(p + 1, end)
            if may_open_value(start, previous, follows_json) and inside < end and inside[0] != p[0] + 2:
                is_argument[0] = previous != start and previous[-1] == c'('
                return p
        if not is_quote(p[0]):
            previous = p + 1
        elif comes_after(start, previous, "JSON.parse("):
            return p
        else:  # a string that runs past its line was really a quote in a regular expression
            previous = after_string(p, end)
            previous = previous if p[0] == c'`' else min(previous, find_byte(p, previous, c'\n') + 1)
        p = skip_gaps(previous, end)
    return NULL
