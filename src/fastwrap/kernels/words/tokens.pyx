# A page's text as tokens: runs of letters, runs of digits, single signs, and a token for each line break.

cdef extern from "Python.h" nogil:  # these only read tables
    bint is_unicode_upper "Py_UNICODE_ISUPPER"(uint32_t code)
    bint is_unicode_lower "Py_UNICODE_ISLOWER"(uint32_t code)
    bint is_unicode_space "Py_UNICODE_ISSPACE"(uint32_t code)
    uint32_t to_unicode_lower "Py_UNICODE_TOLOWER"(uint32_t code)
    uint32_t read_unicode "PyUnicode_READ"(int kind, const void* data, Py_ssize_t at)
    int unicode_kind "PyUnicode_KIND"(object text)


cpdef enum TokenFlag:
    LOWER_WORD = 1
    CAPITAL_WORD = 2
    UPPER_WORD = 4
    MIXED_WORD = 8
    CASELESS_WORD = 16
    ONE_CAPITAL = 32
    ANY_WORD = 63
    DIGITS = 64
    SIGN = 128
    LINE_BREAK = 256
    SPACED = 512  # whitespace comes before it
    AT_EDGE = 1024  # an element starts or ends before it, or there is a wide gap
    SEPARATOR = 2048  # a sign that divides phrases, as the comma in "Oslo, Norway" does and that in "1,000" does not


cpdef enum Cut:  # how clearly the text is divided before a token
    IN_WORD, TOUCHING, SPACE_CUT, SEPARATOR_CUT, EDGE_CUT, LINE_CUT


cdef enum:
    WRAPPED_LINE = 50  # characters from which a line of plain text may have been broken only for its length
    WIDE_GAP = 3
    LONGEST_ABBREVIATION = 4


cdef struct Phrase:  # of tokens; both are 0 for none
    int32_t first, stop


cdef inline tuple span_or_none(Phrase phrase):
    return (phrase.first, phrase.stop) if phrase.first < phrase.stop else None


cdef inline Py_ssize_t count_up_to(const int32_t* values, Py_ssize_t size, int32_t most) noexcept nogil:
    cdef Py_ssize_t hint = 0
    return seek(values, 1, size, most + 1, &hint)


cdef struct Characters:
    const void* data
    int kind
    int32_t size


cdef inline Characters characters_of(str text):
    return Characters(PyUnicode_DATA(text), unicode_kind(text), len(text))


cdef inline uint32_t character_at(const Characters* text, Py_ssize_t at) noexcept nogil:
    return read_unicode(text.kind, text.data, at) if 0 <= at < text.size else c'\n'


cdef inline bint is_upper_case(uint32_t code) noexcept nogil:
    return c'A' <= code <= c'Z' if code < 128 else is_unicode_upper(code)


cdef inline bint is_lower_case(uint32_t code) noexcept nogil:
    return c'a' <= code <= c'z' if code < 128 else is_unicode_lower(code)


cdef inline uint32_t to_lower_case(uint32_t code) noexcept nogil:
    return lowered(code) if code < 128 else to_unicode_lower(code)


cdef inline bint is_blank(uint32_t code) noexcept nogil:
    return code == c' ' or is_unicode_space(code) or code in (0x200B, 0x200E, 0x200F, 0xFEFF)


cdef int32_t read_token(const Characters* text, int32_t start, int32_t stop, int32_t* flags) noexcept nogil:
    cdef uint32_t code = character_at(text, start)
    cdef int32_t at = start + 1, upper = is_upper_case(code), lower = is_lower_case(code)
    if digit_of(code) >= 0:
        while at < stop and digit_of(character_at(text, at)) >= 0:
            at += 1
        flags[0] = DIGITS
    elif not is_word_letter(code):
        flags[0] = CASELESS_WORD if is_unicode_letter(code) else SIGN
    else:
        while at < stop and is_word_letter(character_at(text, at)):
            upper += is_upper_case(character_at(text, at))
            lower += is_lower_case(character_at(text, at))
            at += 1
        if not upper:
            flags[0] = LOWER_WORD if lower else CASELESS_WORD
        elif not lower:
            flags[0] = UPPER_WORD if upper > 1 else ONE_CAPITAL
        else:
            flags[0] = CAPITAL_WORD if upper == 1 and is_upper_case(code) else MIXED_WORD
    return at


cdef int32_t skip_indent(const Characters* text, int32_t at) noexcept nogil:
    while character_at(text, at) != c'\n' and is_blank(character_at(text, at)):
        at += 1
    return at


cdef bint is_label_at(const Characters* text, int32_t at) noexcept nogil:
    cdef int32_t _flags
    return character_at(text, skip_indent(text, read_token(text, at, text.size, &_flags))) == c':'


cdef bint is_wrapped(const Characters* text, int32_t line, int32_t feed) noexcept nogil:
    """Whether the next line goes on with this one: a long line of prose, then the same indent and no "Label:"."""
    cdef int32_t first = skip_indent(text, line), following = skip_indent(text, feed + 1)
    if feed - first < WRAPPED_LINE or character_at(text, following) == c'\n' or first - line != following - feed - 1:
        return False
    return not is_label_at(text, first) and not is_label_at(text, following)


cdef bint is_separator(const Characters* text, int32_t at, int32_t word_size) noexcept nogil:
    """`word_size` is the length of the word that the sign touches on its left, or 0."""
    cdef uint32_t code = character_at(text, at), before = character_at(text, at - 1), after = character_at(text, at + 1)
    if code in (c',', c':'):
        return (digit_of(before) < 0 or digit_of(after) < 0) and after != c'/'
    if code == c'"' and digit_of(before) >= 0:  # inches
        return False
    if code == c'.':
        return is_blank(after) and not 0 < word_size <= LONGEST_ABBREVIATION
    if code in (c'-', c'/', c'*', c'>', c'<', c'~', 0x2013):
        return is_blank(before) and is_blank(after) or code == before or code == after and code != c'/'
    return code in (c';', c'|', c'(', c')', c'[', c']', c'"', 0xAB, 0xB7, 0xBB, 0x2014, 0x201C, 0x201D, 0x2022, 0x203A,
                    0x3001, 0x3002, 0xFF0C, 0xFF1A)


@cython.final
cdef class Tokens:
    """The first and the last token are line breaks, so every other one has two neighbours."""

    cdef PageTree page
    cdef Ints start, end, flags, cut, leaf
    cdef str source
    cdef Characters text

    def __cinit__(self, PageTree page not None, bint joins_wrapped_lines, Py_ssize_t most):
        self.page, self.source = page, page.text()
        self.text = characters_of(self.source)
        with nogil:
            self.split(&page.tree.nodes, &page.layout, joins_wrapped_lines, most)
            self.rate_cuts()

    def __dealloc__(self):
        free(self.start.data)
        free(self.end.data)
        free(self.flags.data)
        free(self.cut.data)
        free(self.leaf.data)

    def __len__(self):
        return self.start.size

    cdef int add(self, int32_t start, int32_t end, int32_t flags, int32_t leaf) except -1 nogil:
        if flags & LINE_BREAK and self.flags.size and self.flags.data[self.flags.size - 1] & LINE_BREAK:
            return 0
        append_int(&self.start, start)
        append_int(&self.end, end)
        append_int(&self.leaf, leaf)
        return append_int(&self.flags, flags)

    cdef int split(self, const Nodes* nodes, const Text* layout, bint joins, Py_ssize_t most) except -1 nogil:
        """It stops after `most` tokens."""
        cdef int32_t at = 0, line = 0, leaf = 0, leaf_end = 0, gap = 0, before = 0, word_size = 0, flags, end
        cdef uint32_t code
        self.add(0, 0, LINE_BREAK, 0)
        while at < self.text.size and self.start.size <= most:
            code = character_at(&self.text, at)
            if is_blank(code):
                gap += WIDE_GAP if code == c'\t' else 1
                before |= SPACED
                if code == c'\n':
                    if joins and is_wrapped(&self.text, line, at):
                        gap, line, at = 0, at + 1, skip_indent(&self.text, at + 1)
                        continue
                    self.add(at, at, LINE_BREAK, leaf)
                    line = at + 1
                at, word_size = at + 1, 0
                continue
            while at >= leaf_end and leaf + 1 < nodes.count:
                leaf += 1
                leaf_end = 0 if nodes.tag[leaf] else layout.end.data[leaf]
                before |= AT_EDGE
            end = read_token(&self.text, at, leaf_end, &flags)
            if flags == SIGN and is_separator(&self.text, at, word_size):
                flags |= SEPARATOR
            self.add(at, end, flags | before | (AT_EDGE if gap >= WIDE_GAP else 0), leaf)
            at, word_size, gap, before = end, end - at if flags & ANY_WORD else 0, 0, 0
        return self.add(at, at, LINE_BREAK, leaf)

    cdef int rate_cuts(self) except -1 nogil:
        cdef int32_t own, both
        cdef Py_ssize_t index
        append_int(&self.cut, LINE_CUT)
        for index in range(1, self.flags.size):
            own = self.flags.data[index]
            both = own | self.flags.data[index - 1]
            append_int(&self.cut, LINE_CUT if both & LINE_BREAK else EDGE_CUT if own & AT_EDGE
                       else SEPARATOR_CUT if both & SEPARATOR else SPACE_CUT if own & SPACED
                       else TOUCHING if both & (SIGN | CASELESS_WORD) else IN_WORD)
        return 0

    cdef inline Phrase touched(self, int32_t start, int32_t end) noexcept nogil:
        return Phrase(count_up_to(self.end.data, self.end.size, start),
                      count_up_to(self.start.data, self.start.size, end - 1))

    cdef Phrase exactly(self, int32_t start, int32_t end) noexcept nogil:
        cdef Phrase own = self.touched(start, end)
        while own.first < own.stop and self.flags.data[own.first] & LINE_BREAK:
            own.first += 1
        while own.first < own.stop and self.flags.data[own.stop - 1] & LINE_BREAK:
            own.stop -= 1
        if own.first < own.stop and start <= self.start.data[own.first] and self.end.data[own.stop - 1] <= end:
            return own
        return Phrase(0, 0)

    def span_of(self, int32_t start, int32_t end):
        """The tokens that these characters touch."""
        cdef Phrase own = self.touched(start, end)
        return own.first, own.stop

    def exact_span(self, int32_t start, int32_t end):
        """None if these characters split a token."""
        return span_or_none(self.exactly(start, end))

    def columns(self):
        """Each token's start and end in characters, its flags, the cut before it, and its leaf."""
        return (view_of(self, &self.start), view_of(self, &self.end), view_of(self, &self.flags),
                view_of(self, &self.cut), view_of(self, &self.leaf))


cdef view_of(owner, const Ints* array):
    cdef Column column = Column.__new__(Column)
    column.owner, column.data, column.count = owner, array.data, array.size
    return memoryview(column).cast("i")


def split_words(str phrase not None):
    """A phrase's tokens, as a page would have them."""
    cdef Characters text = characters_of(phrase)
    cdef int32_t at = 0, end, _flags
    words = []
    while at < text.size:
        end = read_token(&text, at, text.size, &_flags)
        if not is_blank(character_at(&text, at)):
            words.append(phrase[at:end])
        at = end
    return words
