# Splits a page's text into tokens: runs of letters, runs of digits, single signs, and line breaks.
#
# "Price: $40" becomes "Price", ":", "$" and "40". A sign is any character that is no letter, digit or space. Each token
# has flags, a leaf (the text node that it is in), and a cut, which rates how clearly the text is divided before it.
# Offsets count characters of a Python string, not bytes.

cdef extern from "Python.h" nogil:  # these only read tables
    bint is_unicode_upper "Py_UNICODE_ISUPPER"(uint32_t code)
    bint is_unicode_lower "Py_UNICODE_ISLOWER"(uint32_t code)
    bint is_unicode_space "Py_UNICODE_ISSPACE"(uint32_t code)
    uint32_t to_unicode_lower "Py_UNICODE_TOLOWER"(uint32_t code)
    uint32_t read_unicode "PyUnicode_READ"(int kind, const void* data, Py_ssize_t at)
    int unicode_kind "PyUnicode_KIND"(object text)


cpdef enum TokenFlag:
    LOWER_WORD = 1
    CAPITAL_WORD = 2  # as "Oslo"
    UPPER_WORD = 4
    MIXED_WORD = 8  # as "iPhone"
    CASELESS_WORD = 16  # in a script that has no capitals
    ONE_CAPITAL = 32  # as "A"
    ANY_WORD = 63  # all the flags above
    DIGITS = 64
    SIGN = 128
    LINE_BREAK = 256
    SPACED = 512  # whitespace comes before it
    AT_EDGE = 1024  # an element starts or ends before it, or there is a wide gap
    SEPARATOR = 2048  # a sign that divides phrases, as the comma in "Oslo, Norway" does and that in "1,000" does not


cpdef enum Cut:  # how clearly the text is divided before a token
    IN_WORD  # as between the tokens of "A4"
    TOUCHING  # no space, but a sign or a caseless word on one side, as in "$40"
    SPACE_CUT
    SEPARATOR_CUT  # a separator on either side
    EDGE_CUT  # the token is AT_EDGE
    LINE_CUT  # a line break on either side


cdef enum:
    WRAPPED_LINE = 50  # characters from which a line of plain text may have been broken only for its length
    WIDE_GAP = 3  # spaces; a tab counts as that many
    LONGEST_ABBREVIATION = 4  # letters; a dot after so short a word is no separator


cdef struct Phrase:  # the tokens from `first` up to but not including `stop`; both are 0 for none
    int32_t first, stop


cdef inline tuple span_or_none(Phrase phrase):
    return (phrase.first, phrase.stop) if phrase.first < phrase.stop else None


cdef inline Py_ssize_t count_up_to(const int32_t* values, Py_ssize_t size, int32_t most) noexcept nogil:
    """Return how many of the sorted values are at most `most`."""
    cdef Py_ssize_t hint = 0
    return seek(values, 1, size, most + 1, &hint)


cdef struct Characters:  # a Python string's data, which can be read without the GIL
    const void* data
    int kind  # bytes per character
    int32_t size


cdef inline Characters characters_of(str text):
    return Characters(PyUnicode_DATA(text), unicode_kind(text), len(text))


cdef inline uint32_t character_at(const Characters* text, Py_ssize_t index) noexcept nogil:
    """Return a character of the text, or a line feed if the index is outside it."""
    return read_unicode(text.kind, text.data, index) if 0 <= index < text.size else c'\n'


cdef inline bint is_upper_case(uint32_t code) noexcept nogil:
    return c'A' <= code <= c'Z' if code < 128 else is_unicode_upper(code)


cdef inline bint is_lower_case(uint32_t code) noexcept nogil:
    return c'a' <= code <= c'z' if code < 128 else is_unicode_lower(code)


cdef inline uint32_t to_lower_case(uint32_t code) noexcept nogil:
    return lowered(code) if code < 128 else to_unicode_lower(code)


cdef inline bint is_blank(uint32_t code) noexcept nogil:
    """Return whether a character is whitespace, a zero-width space, a direction mark or a byte order mark."""
    return code == c' ' or is_unicode_space(code) or code in (0x200B, 0x200E, 0x200F, 0xFEFF)


cdef int32_t read_token(const Characters* text, int32_t start, int32_t stop, int32_t* flags) noexcept nogil:
    """Return the end of the token at `start`, which is at most `stop`, and store its kind in `flags`."""
    cdef uint32_t code = character_at(text, start)
    cdef int32_t offset = start + 1, upper = is_upper_case(code), lower = is_lower_case(code)
    if digit_of(code) >= 0:
        while offset < stop and digit_of(character_at(text, offset)) >= 0:
            offset += 1
        flags[0] = DIGITS
    elif not is_word_letter(code):
        flags[0] = CASELESS_WORD if is_unicode_letter(code) else SIGN
    else:
        while offset < stop and is_word_letter(character_at(text, offset)):
            upper += is_upper_case(character_at(text, offset))
            lower += is_lower_case(character_at(text, offset))
            offset += 1
        if not upper:
            flags[0] = LOWER_WORD if lower else CASELESS_WORD
        elif not lower:
            flags[0] = UPPER_WORD if upper > 1 else ONE_CAPITAL
        else:
            flags[0] = CAPITAL_WORD if upper == 1 and is_upper_case(code) else MIXED_WORD
    return offset


cdef int32_t skip_indent(const Characters* text, int32_t offset) noexcept nogil:
    """Step over blanks, but not over a line feed."""
    while character_at(text, offset) != c'\n' and is_blank(character_at(text, offset)):
        offset += 1
    return offset


cdef bint is_label_at(const Characters* text, int32_t offset) noexcept nogil:
    """Return whether a colon follows the token at `offset`."""
    cdef int32_t _flags
    return character_at(text, skip_indent(text, read_token(text, offset, text.size, &_flags))) == c':'


cdef bint is_wrapped(const Characters* text, int32_t line_start, int32_t line_end) noexcept nogil:
    """Return whether the line from `line_start` to `line_end` was broken only for its length.

    It must be long, the next line must have the same indent, and neither may start with a "Label:".
    """
    cdef int32_t first = skip_indent(text, line_start), following = skip_indent(text, line_end + 1)
    if line_end - first < WRAPPED_LINE or character_at(text, following) == c'\n' or (
            first - line_start != following - line_end - 1):
        return False
    return not is_label_at(text, first) and not is_label_at(text, following)


cdef bint is_separator(const Characters* text, int32_t offset, int32_t word_size) noexcept nogil:
    """Return whether the sign at `offset` divides phrases.

    `word_size` is the length of the word that the sign touches on its left, or 0.
    """
    cdef uint32_t code = character_at(text, offset)
    cdef uint32_t before = character_at(text, offset - 1), after = character_at(text, offset + 1)
    if code in (c',', c':'):
        return (digit_of(before) < 0 or digit_of(after) < 0) and after != c'/'
    if code == c'"' and digit_of(before) >= 0:  # inches
        return False
    if code == c'.':
        return is_blank(after) and not 0 < word_size <= LONGEST_ABBREVIATION
    if code in (c'-', c'/', c'*', c'>', c'<', c'~', 0x2013):  # U+2013 is an en dash
        return is_blank(before) and is_blank(after) or code == before or code == after and code != c'/'
    # The code points are « · » — “ ” • › and the wide 、。，：
    return code in (c';', c'|', c'(', c')', c'[', c']', c'"', 0xAB, 0xB7, 0xBB, 0x2014, 0x201C, 0x201D, 0x2022, 0x203A,
                    0x3001, 0x3002, 0xFF0C, 0xFF1A)


@cython.final
cdef class Tokens:
    """The tokens of one page. The first and the last are line breaks, so every other token has two neighbours."""

    cdef PageTree page
    cdef Ints start, end, flags, cut, leaf  # one item for each token
    cdef str source  # the page's text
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
        """Append a token. Line breaks in a row become one token."""
        if flags & LINE_BREAK and self.flags.size and self.flags.data[self.flags.size - 1] & LINE_BREAK:
            return 0
        append_int(&self.start, start)
        append_int(&self.end, end)
        append_int(&self.leaf, leaf)
        return append_int(&self.flags, flags)

    cdef int split(self, const Nodes* nodes, const Text* layout, bint joins_lines, Py_ssize_t most) except -1 nogil:
        """Split the text into tokens, stopping after `most`. With `joins_lines`, a wrapped line gets no line break."""
        cdef int32_t offset = 0, line_start = 0, leaf = 0, leaf_end = 0, gap = 0, word_size = 0, flags, end
        cdef int32_t pending_flags = 0  # for the next token, from what precedes it
        cdef uint32_t code
        self.add(0, 0, LINE_BREAK, 0)
        while offset < self.text.size and self.start.size <= most:
            code = character_at(&self.text, offset)
            if is_blank(code):
                gap += WIDE_GAP if code == c'\t' else 1
                pending_flags |= SPACED
                if code == c'\n':
                    if joins_lines and is_wrapped(&self.text, line_start, offset):
                        gap, line_start, offset = 0, offset + 1, skip_indent(&self.text, offset + 1)
                        continue
                    self.add(offset, offset, LINE_BREAK, leaf)
                    line_start = offset + 1
                offset, word_size = offset + 1, 0
                continue
            while offset >= leaf_end and leaf + 1 < nodes.count:
                leaf += 1
                leaf_end = 0 if nodes.tag[leaf] else layout.end.data[leaf]  # tag 0 is a text node
                pending_flags |= AT_EDGE
            end = read_token(&self.text, offset, leaf_end, &flags)
            if flags == SIGN and is_separator(&self.text, offset, word_size):
                flags |= SEPARATOR
            self.add(offset, end, flags | pending_flags | (AT_EDGE if gap >= WIDE_GAP else 0), leaf)
            word_size = end - offset if flags & ANY_WORD else 0
            offset = end
            gap = pending_flags = 0
        return self.add(offset, offset, LINE_BREAK, leaf)

    cdef int rate_cuts(self) except -1 nogil:
        """Fill in the Cut before each token."""
        cdef int32_t flags, both
        cdef Py_ssize_t index
        append_int(&self.cut, LINE_CUT)
        for index in range(1, self.flags.size):
            flags = self.flags.data[index]
            both = flags | self.flags.data[index - 1]  # the flags on either side of the cut
            append_int(&self.cut, LINE_CUT if both & LINE_BREAK else EDGE_CUT if flags & AT_EDGE
                       else SEPARATOR_CUT if both & SEPARATOR else SPACE_CUT if flags & SPACED
                       else TOUCHING if both & (SIGN | CASELESS_WORD) else IN_WORD)
        return 0

    cdef inline Phrase touched(self, int32_t start, int32_t end) noexcept nogil:
        """Return the tokens that overlap the characters from `start` to `end`."""
        return Phrase(count_up_to(self.end.data, self.end.size, start),
                      count_up_to(self.start.data, self.start.size, end - 1))

    cdef Phrase exactly(self, int32_t start, int32_t end) noexcept nogil:
        """Return the tokens of these characters without line breaks at the ends, or (0, 0) if they split a token."""
        cdef Phrase phrase = self.touched(start, end)
        while phrase.first < phrase.stop and self.flags.data[phrase.first] & LINE_BREAK:
            phrase.first += 1
        while phrase.first < phrase.stop and self.flags.data[phrase.stop - 1] & LINE_BREAK:
            phrase.stop -= 1
        if phrase.first < phrase.stop and (
                start <= self.start.data[phrase.first] and self.end.data[phrase.stop - 1] <= end):
            return phrase
        return Phrase(0, 0)

    def span_of(self, int32_t start, int32_t end):
        """Return the first and the stop of the tokens that these characters touch."""
        cdef Phrase phrase = self.touched(start, end)
        return phrase.first, phrase.stop

    def exact_span(self, int32_t start, int32_t end):
        """Return the first token and the stop of these characters, or None if they split a token or hold none."""
        return span_or_none(self.exactly(start, end))

    def columns(self):
        """Return five arrays: each token's start and end in characters, its flags, the cut before it, and its leaf."""
        return (view_of(self, &self.start), view_of(self, &self.end), view_of(self, &self.flags),
                view_of(self, &self.cut), view_of(self, &self.leaf))


cdef view_of(owner, const Ints* array):
    """Return a memoryview of the array that keeps `owner` alive."""
    cdef Column column = Column.__new__(Column)
    column.owner, column.data, column.count = owner, array.data, array.size
    return memoryview(column).cast("i")


def split_words(str phrase not None):
    """Return the texts of a phrase's tokens, split as a page would be."""
    cdef Characters text = characters_of(phrase)
    cdef int32_t offset = 0, end, _flags
    words = []
    while offset < text.size:
        end = read_token(&text, offset, text.size, &_flags)
        if not is_blank(character_at(&text, offset)):
            words.append(phrase[offset:end])
        offset = end
    return words
