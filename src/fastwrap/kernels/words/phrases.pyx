# The phrases that a page's tokens form. A phrase is a first token and a stop.

cdef enum:
    MOST_ENDINGS = 4
    LONGEST_BRACKET = 1000  # tokens


cdef inline uint32_t opening_of(uint32_t closing) noexcept nogil:
    return c'(' if closing == c')' else c'[' if closing == c']' else 0x201C if closing == 0x201D else (
        closing if closing == c'"' else 0)


@cython.final
cdef class Phrasing:
    cdef Tokens tokens
    cdef const int32_t* start
    cdef const int32_t* end
    cdef const int32_t* flags
    cdef const int32_t* cut
    cdef int32_t count
    cdef bint is_plain
    cdef Ints cuts[3]  # the tokens after at least a separator, an edge, and a line break

    def __cinit__(self, Tokens tokens not None, bint is_plain):
        cdef int32_t at, level
        self.tokens, self.is_plain, self.count = tokens, is_plain, tokens.start.size
        self.start, self.end = tokens.start.data, tokens.end.data
        self.flags, self.cut = tokens.flags.data, tokens.cut.data
        for at in range(self.count):
            for level in range(SEPARATOR_CUT, self.cut[at] + 1):
                append_int(&self.cuts[level - SEPARATOR_CUT], at)

    def __dealloc__(self):
        cdef int level
        for level in range(3):
            free(self.cuts[level].data)

    cdef inline int check(self, int32_t first, int32_t stop) except -1:
        if not (0 <= first <= self.count and 0 <= stop <= self.count):
            raise IndexError("there is no such token")
        return 0

    cdef inline const Ints* cuts_of(self, int level) except NULL:
        if not SEPARATOR_CUT <= level <= LINE_CUT:
            raise ValueError("there is no such cut")
        return &self.cuts[level - SEPARATOR_CUT]

    cdef inline uint32_t sign_at(self, int32_t token) noexcept:
        """0 for any other token."""
        if 0 <= token < self.count and self.flags[token] & SIGN:
            return character_at(&self.tokens.text, self.start[token])
        return 0

    cpdef bint is_colon(self, int32_t token) noexcept:
        return self.sign_at(token) in (c':', 0xFF1A) and self.flags[token] & SEPARATOR

    cpdef str word(self, int32_t token):
        self.check(token, token + 1)
        return self.tokens.source[self.start[token]:self.end[token]]

    cpdef int32_t cut_after(self, int32_t token, int level) except -1:
        cdef const Ints* cuts = self.cuts_of(level)
        return cuts.data[min(count_up_to(cuts.data, cuts.size, token), cuts.size - 1)]

    cpdef int32_t cut_before(self, int32_t token, int level) except -1:
        """The last cut that is not after the token."""
        cdef const Ints* cuts = self.cuts_of(level)
        return cuts.data[max(count_up_to(cuts.data, cuts.size, token) - 1, 0)]

    cdef bint has_sign(self, int32_t first, int32_t stop, uint32_t sign) noexcept:
        cdef int32_t at
        for at in range(first, stop):
            if self.sign_at(at) == sign:
                return True
        return False

    cdef bint closes_inside(self, int32_t first, int32_t stop) noexcept:
        """Whether a bracket closes before those at the very end."""
        while stop > first and self.sign_at(stop - 1) == c')':
            stop -= 1
        return self.has_sign(first, stop, c')')

    cpdef tuple trimmed(self, int32_t first, int32_t stop):
        """Without the separators at its ends, but for a bracket whose partner stays, or a sentence's full stop."""
        cdef uint32_t sign
        cdef int tries = MOST_ENDINGS  # of brackets, or a run of them would cost its square
        self.check(first, stop)
        while first < stop and self.flags[first] & (LINE_BREAK | SEPARATOR):
            if self.sign_at(first) == c'(' and tries:
                if self.closes_inside(first, min(stop, first + LONGEST_BRACKET)):
                    break
                tries -= 1
            first += 1
        while first < stop and self.flags[stop - 1] & (LINE_BREAK | SEPARATOR):
            sign = self.sign_at(stop - 1)
            if opening_of(sign) and tries > -MOST_ENDINGS:
                if self.has_sign(max(first, stop - LONGEST_BRACKET), stop - 1, opening_of(sign)):
                    break
                tries -= 1
            if not self.is_plain and sign == c'.' and min(self.cut[first], self.cut[stop]) >= EDGE_CUT:
                break
            stop -= 1
        return (first, stop) if first < stop else None

    def trimmed_spans(self, characters):
        """The distinct phrases that these starts and ends in the text touch."""
        cdef dict found = {}
        cdef int32_t start, end
        for start, end in characters:
            span = self.trimmed(count_up_to(self.end, self.count, start), count_up_to(self.start, self.count, end - 1))
            found[span] = None
        found.pop(None, None)
        return list(found)

    def pieces(self, int level, int32_t first=0, int32_t stop=-1, bint keeps_signs=False):
        """The stretches between cuts of at least that level."""
        cdef const Ints* cuts = self.cuts_of(level)
        cdef Py_ssize_t at = count_up_to(cuts.data, cuts.size, first)
        cdef int32_t end
        cdef list found = []
        stop = self.count - 1 if stop < 0 else stop
        self.check(first, stop)
        while first < stop:
            end = min(cuts.data[at], stop) if at < cuts.size else stop
            if not (self.flags[first] | self.flags[end - 1]) & (LINE_BREAK | SEPARATOR * (not keeps_signs)):
                found.append((first, end))
            elif end - first > 1 and (span := self.trimmed(first, end)):
                found.append(span)
            first, at = end, at + 1
        return found

    def phrases_from(self, int32_t first, int32_t stop):
        """The ways in which a value that starts here may end."""
        cdef set found = {self.trimmed(first, stop), self.trimmed(first, min(stop, self.cut_after(first, LINE_CUT)))}
        cdef const Ints* cuts
        cdef Py_ssize_t start, at
        cdef int level
        for level in range(SEPARATOR_CUT, LINE_CUT):
            cuts = self.cuts_of(level)
            start = count_up_to(cuts.data, cuts.size, first)
            for at in range(start, min(start + MOST_ENDINGS, cuts.size)):
                if cuts.data[at] < stop:
                    found.add(self.trimmed(first, cuts.data[at]))
        found.discard(None)
        return found


cdef inline Py_ssize_t count_up_to(const int32_t* values, Py_ssize_t size, int32_t most) noexcept nogil:
    cdef Py_ssize_t hint = 0
    return seek(values, 1, size, most + 1, &hint)
