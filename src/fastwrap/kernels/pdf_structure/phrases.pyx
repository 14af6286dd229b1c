# Joins the words of a PDF page into phrases, and the phrases into lines.
#
# A phrase is a run of words with ordinary spaces between them, so it is at most one line of one table cell. A figure is
# a phrase such as 12.5%, or a sign that stands for a missing one. Word is declared in pdf/words.pyx. An em is the font
# size.

cdef double WIDEST_SPACE = 0.8, WIDEST_SPACE_BETWEEN_FIGURES = 0.42  # em
cdef double REACH_OF_MARKER = 3, REACH_OF_CURRENCY = 8  # em from a bullet to its text, and from a $ to its amount
cdef str BULLETS = "•◦▪▫■□●○·‣➢➤►✓♦", DASHES = "-–—*"
# Around raised text. The page's own text has no control characters.
cdef str START_OF_RAISED = "\x01", END_OF_RAISED = "\x02"


@cython.final
@cython.no_gc
cdef class Phrase:
    cdef readonly str text
    cdef Frame box
    cdef readonly double size
    cdef double baseline
    cdef double first_word_width
    cdef int word_count  # of those with a space before them
    cdef int first_word, last_word  # their indices among the page's words
    cdef Phrase mark  # raised text at its end that was drawn out of order, or None
    cdef int order  # its number in the order of the page's content
    cdef int shade  # the colour behind it
    cdef bint is_bold, is_italic, is_upright
    cdef bint is_figure
    cdef bint has_marker  # it starts with a bullet, or with the number of a list item
    cdef bint is_taken  # by a table, or as the mark of another phrase
    cdef bint is_prose
    cdef int header  # the number, from 1, of the known header that it is in, or 0
    cdef int first, last  # the columns that it covers in the table in hand

    @property
    def word_indices(self):
        return [*range(self.first_word, self.last_word + 1), *(self.mark.word_indices if self.mark else ())]


@cython.final
cdef class Line:
    """Holds phrases that stand side by side, from left to right."""

    cdef readonly list phrases
    cdef Frame box
    cdef double size


cdef bint is_figure_text(str text) except -1:
    """Return whether a text has more digits than letters, or is a short sign such as a dash."""
    cdef int digits = 0, letters = 0
    cdef Py_UCS4 character
    for character in text:
        if character == "\x01":
            break
        digits += character.isdigit()
        letters += character.isalpha()
    return digits > letters or not letters and len(text) <= 3


cdef bint is_item_number(str text) except -1:
    """Return whether a word numbers a list item, as 1. and (a) do."""
    if not 1 < len(text) <= 4 or text[-1] not in ".)":
        return False
    cdef str inner = text[:-1].removeprefix("(")
    return len(inner) < 3 and (inner.isdecimal() or inner.islower() and (text[-1] == ")" or inner in "abcdefgh"))


cdef bint is_amount(Phrase phrase) except -1:
    """Return whether a phrase is a figure whose last digits are cents, as in (1,200.50 €) but not in 1.2.24."""
    if not phrase.is_figure:
        return False
    cdef str text = phrase.text.partition(START_OF_RAISED)[0]
    cdef Py_ssize_t stop = len(text)
    while stop and not text[stop - 1].isdigit():
        stop -= 1
    return stop > 3 and text[stop - 3] in ".," and text[stop - 2].isdigit() and text.count(text[stop - 3]) == 1


cdef inline bint is_watermark(Phrase phrase) noexcept:
    return phrase.size > (36 if phrase.is_upright else 18)  # points


cdef inline bint starts_in_lower_case(Phrase phrase) except -1:
    cdef Py_UCS4 character = phrase.text[0]
    return character.islower()


cdef bint is_typed_thousands_gap(Word before, Word word) except -1:
    """Return whether two words are an amount such as 1 234,50 in a font whose space is as wide as its digits."""
    if len(before.text) > 3 or len(word.text) != 6 or word.text[3] not in ".," or not before.text[-1].isdigit():
        return False
    return fabs(word.start - before.end - (word.end - word.start) / 6) < 0.02 * word.pen.size


cdef bint are_separate_figures(Word before, Word word, double gap, bint has_unit) except -1:
    """Return whether two words that are `gap` em apart are two figures, and not one such as 1 200 or 12 (5%).

    `has_unit` says that the first word is a sign after a number, as in 12 €.
    """
    if before.text[-1] in ",:;" or word.text[0] == "(":
        return False
    if not (is_figure_text(before.text) and is_figure_text(word.text)):
        return False
    if is_typed_thousands_gap(before, word):
        return False
    if gap > WIDEST_SPACE_BETWEEN_FIGURES and (
            before.text[-1].isdigit() and word.text[0].isdigit() or has_unit and len(word.text) > 3):
        return True
    # Times, or amounts with cents, may be only a space apart.
    return len(before.text) > 3 and len(word.text) > 3 and before.text[-3] == word.text[-3] and word.text[-3] in ".:,"


cdef bint is_marker_before(Word marker, Word word) except -1:
    if marker.text in BULLETS:
        return len(word.text) > 1 or word.text.isalnum()
    return (marker.text in DASHES or is_item_number(marker.text)) and word.text[0].isalpha()


cdef bint continues_phrase(Phrase phrase, Word before, Word word, Rules rules) except -1:
    cdef double size = max(phrase.size, word.pen.size), gap = (word.start - before.end) / size
    if word.pen.angle != before.pen.angle or fabs(word.baseline - phrase.baseline) > 0.55 * size or gap < -0.5:
        return False
    if word.starts_cell:
        return False
    if not word.is_spaced:
        return True
    if phrase.is_upright and rules.divide_across(before.end - 1, word.start + 1, word.baseline - size / 3, size):
        return False
    if phrase.word_count == 1 and gap < REACH_OF_MARKER and is_marker_before(before, word):
        phrase.has_marker = True
        return True
    if phrase.word_count == 1 and before.text in "$£" and gap < REACH_OF_CURRENCY:
        return is_figure_text(word.text) or gap <= WIDEST_SPACE
    cdef bint has_unit = phrase.word_count == 2 and before.text in "€%"
    return gap <= WIDEST_SPACE and not are_separate_figures(before, word, gap, has_unit)


cdef Phrase phrase_from(Word word, int order):
    cdef Phrase phrase = Phrase()
    phrase.box, phrase.size, phrase.baseline = word.box, max(word.pen.size, 1), word.baseline
    phrase.first_word_width, phrase.word_count = word.box.right - word.box.left, 1
    phrase.order, phrase.shade, phrase.is_upright = order, word.background, not word.pen.angle
    phrase.is_bold, phrase.is_italic = word.pen.style[1], word.pen.style[2]
    return phrase


cdef inline bint is_raised_after(Phrase phrase, double size, double baseline) noexcept:
    return size < 0.92 * phrase.size and baseline < phrase.baseline - 0.15 * phrase.size


cdef int extend_phrase(Phrase phrase, Word word, list texts) except -1:
    cdef bint is_raised = is_raised_after(phrase, word.pen.size, word.baseline)
    if word.is_spaced:
        texts.append(" ")
        phrase.word_count += 1
    texts.append(START_OF_RAISED + word.text + END_OF_RAISED if is_raised else word.text)
    if phrase.word_count == 2 and (phrase.has_marker or word.pen.size > 1.15 * phrase.size):
        # The text sets the style, and not a bullet or a footnote's mark before it.
        phrase.size, phrase.baseline = max(word.pen.size, 1), word.baseline
        phrase.box.top, phrase.box.bottom, phrase.is_bold = word.box.top, word.box.bottom, word.pen.style[1]
    if phrase.is_upright:
        phrase.box.right = max(phrase.box.right, word.box.right)
    else:
        phrase.box = frame_around(phrase.box, word.box)
    if not is_raised:
        phrase.is_bold, phrase.is_italic = phrase.is_bold and word.pen.style[1], phrase.is_italic and word.pen.style[2]
    return 0


cdef list phrases_of(list words, Rules rules):
    """Return the phrases in the order of the page's content."""
    cdef list phrases = [], texts = []
    cdef Phrase phrase = None
    cdef Word word, before = None
    cdef int index
    for index, word in enumerate([*words, None]):  # None ends the last phrase
        if word is not None and phrase is not None and continues_phrase(phrase, before, word, rules):
            extend_phrase(phrase, word, texts)
        else:
            if phrase is not None:
                phrase.text, phrase.last_word = "".join(texts), index - 1
                phrase.is_figure = is_figure_text(phrase.text)
                phrases.append(phrase)
            if word is not None:
                phrase, texts = phrase_from(word, len(phrases)), [word.text]
                phrase.first_word = index
        before = word
    return with_marks_attached(phrases)


cdef Phrase phrase_before_mark(Phrase mark, dict by_right_edge):
    cdef Phrase phrase
    cdef long edge
    for edge in range(lround(mark.box.left) - 1, lround(mark.box.left) + 2):
        for phrase in by_right_edge.get(edge, ()):
            if overlap_y(phrase.box, mark.box) > 0.3 * mark.size and is_raised_after(phrase, mark.size, mark.baseline):
                return phrase
    return None


cdef list with_marks_attached(list phrases):
    """Add each short raised text to the phrase that it touches. Some PDFs draw a footnote's mark out of order."""
    cdef dict by_right_edge = {}
    cdef list kept = []
    cdef Phrase phrase, marked
    for phrase in phrases:
        by_right_edge.setdefault(lround(phrase.box.right), []).append(phrase)
    for phrase in phrases:
        marked = phrase_before_mark(phrase, by_right_edge) if len(phrase.text) <= 3 and phrase.is_upright else None
        if marked is not None and not marked.is_taken and marked.mark is None:
            marked.text += START_OF_RAISED + phrase.text + END_OF_RAISED
            marked.mark, marked.box.right, phrase.is_taken = phrase, phrase.box.right, True
        else:
            phrase.order = len(kept)
            kept.append(phrase)
    return kept


def height_of_phrase(Phrase phrase not None):
    return middle_y(phrase.box)


def left_of_phrase(Phrase phrase not None):
    return phrase.box.left


cdef Line line_of(list phrases):
    cdef Line line = Line()
    cdef Phrase phrase
    phrases.sort(key=left_of_phrase)
    line.phrases, line.box = phrases, no_frame()
    for phrase in phrases:
        line.box, line.size = frame_around(line.box, phrase.box), max(line.size, phrase.size)
    return line


cdef list lines_of(list phrases):
    """Return the lines from top to bottom. The middles of a line's phrases are at about one height."""
    cdef list lines = [], members = []
    cdef Phrase phrase, first = None
    for phrase in sorted(phrases, key=height_of_phrase):
        if first is None or middle_y(phrase.box) - middle_y(first.box) > 0.38 * max(first.size, phrase.size):
            if members:
                lines.append(line_of(members))
            first, members = phrase, []
        members.append(phrase)
    if members:
        lines.append(line_of(members))
    return lines


cdef inline int header_of(Line line) except -1:
    return (<Phrase>line.phrases[0]).header


cdef str text_of_line(Line line):
    """Return the texts of a line's phrases, with a space wherever they do not touch."""
    cdef Phrase phrase, before = None
    cdef list texts = []
    for phrase in line.phrases:
        if before is not None and fabs(phrase.box.left - before.box.right) > WORD_GAP * phrase.size:
            texts.append(" ")
        texts.append(phrase.text)
        before = phrase
    return "".join(texts)


cdef str text_of_lines(list lines):
    """Return the texts of some lines, with a line feed between each two."""
    cdef Line line
    return "\n".join([text_of_line(line) for line in lines])
