# Joins the glyphs of a PDF page into words, and keeps the words that can be seen.
#
# A PDF need not contain spaces, so a word ends at a gap that is wider than the tracking: the even spacing between its
# letters. A word is unseen if it is clipped away, covered, or in the colour of its background. An em is the font size.
# Glyph and Pen (the style that glyphs share) are declared in glyphs.pyx, and Frame (a box) in geometry.pyx.

cdef double ASCENT = 0.8, DESCENT = 0.2  # em of a word's box above and below the baseline
cdef double WORD_GAP = 0.17, NUMBER_GAP = 0.07  # em beyond the tracking that end a word, or part two digits
cdef double WIDEST_TRACKING = 0.22  # em
cdef int UNSEEN = -1
cdef int SHORTEST_LEADER = 5  # dots or dashes in a row that lead the eye or draw a line, and are no text


@cython.final
@cython.no_gc
cdef class Word:
    cdef str text
    cdef Pen pen
    cdef Frame box
    cdef double start, end, baseline  # along and across the direction of writing
    cdef int background
    cdef bint is_spaced  # from the word before it
    cdef bint starts_cell  # it is known to be in another cell than the word before it

    def described(self):
        """Return its text, box, style and angle, and whether it is spaced from the word before it."""
        return self.text, sides_of(self.box), (*self.pen.style, self.background), self.pen.angle, self.is_spaced


def upright_word(str text not None, box, style, bint is_spaced, bint starts_cell):
    """Return a horizontal word. The arguments are like the results of `Word.described`."""
    cdef Word word = Word()
    if not text:
        raise ValueError("a word has no text")
    word.text, word.is_spaced, word.starts_cell, word.pen = text, is_spaced, starts_cell, Pen()
    word.box.left, word.box.top, word.box.right, word.box.bottom = box
    word.pen.style, word.pen.size, word.background = tuple(style[:4]), style[0], style[4]
    word.start, word.end, word.baseline = word.box.left, word.box.right, word.box.bottom - DESCENT * word.pen.size
    return word


cpdef bint are_alike(int first, int second) noexcept:
    """Return whether two 0xRRGGBB colours cannot be told apart: each channel differs by less than 12."""
    cdef int shift
    for shift in range(0, 24, 8):
        if fabs((first >> shift & 255) - (second >> shift & 255)) >= 12:
            return False
    return True


cdef double gap_between(Glyph before, Glyph glyph, Rules rules) except? -1:
    """Return the gap between two glyphs in em, or infinity if they cannot be in one word."""
    cdef double size = max(glyph.pen.size, before.pen.size, 1), gap = (glyph.start - before.end) / size
    # A space, a turn, or a step backward.
    if glyph.follows_space or glyph.pen.angle != before.pen.angle or glyph.start < before.start - 0.1 * size:
        return INFINITY
    if fabs(glyph.baseline - before.baseline) > 0.6 * size:  # another line
        return INFINITY
    # A ruling line between them. Glyphs of one text object that touch are not tested.
    if (gap > 0.02 or glyph.pen is not before.pen) and not glyph.pen.angle and rules.divide_across(
        (before.start + before.end) / 2, (glyph.start + glyph.end) / 2, glyph.baseline - size / 3, size
    ):
        return INFINITY
    return gap


cdef int take_out_tracking(list stretch) except -1:
    """Subtract the median gap, which is the tracking, from the glyphs' gaps. The first glyph's gap is left alone."""
    cdef Glyph glyph
    cdef double tracking
    cdef Py_ssize_t spaced = 0
    for glyph in stretch:
        spaced += glyph.gap > 0.01
    if 2 * spaced <= len(stretch):  # the median is about 0, as it is for most words
        return 0
    if len(stretch) > 2 or (len(stretch) == 2 and (<Glyph>stretch[0]).pen is (<Glyph>stretch[1]).pen):
        tracking = max(sorted([glyph.gap for glyph in stretch[1:]])[(len(stretch) - 2) // 2], 0)
        for glyph in stretch[1:]:
            glyph.gap -= tracking
    return 0


cdef int measure_gaps(list glyphs, Rules rules) except -1:
    """Set each glyph's gap from the glyph before it, without the tracking of its stretch of close glyphs."""
    cdef Glyph glyph
    cdef Py_ssize_t index, first = 0
    for index, glyph in enumerate(glyphs):
        glyph.gap = gap_between(glyphs[index - 1], glyph, rules) if index else INFINITY
        if glyph.gap > WIDEST_TRACKING:
            take_out_tracking(glyphs[first:index])
            first = index
    return take_out_tracking(glyphs[first:])


cdef Frame frame_of_word(Glyph first, Glyph last) noexcept:
    cdef Pen pen = first.pen
    cdef Affine turn = Affine(pen.cos, -pen.sin, pen.sin, pen.cos, 0, 0)
    cdef double top = first.baseline - ASCENT * pen.size, bottom = first.baseline + DESCENT * pen.size
    return frame_around(
        frame_around(mapped_point(turn, first.start, top), mapped_point(turn, first.start, bottom)),
        frame_around(mapped_point(turn, last.end, top), mapped_point(turn, last.end, bottom)),
    )


cdef int colour_behind(const uint32_t[:, :] pixels, double scale, Frame box, int ink) except -2:
    """Return the commonest colour in a word's box that is unlike its ink, or UNSEEN if the word does not show."""
    cdef Py_ssize_t x0 = <long>max(0, box.left * scale + 0.5), y0 = <long>max(0, box.top * scale + 0.5)
    cdef Py_ssize_t x1 = <long>min(box.right * scale + 0.5, pixels.shape[1] - 1)
    cdef Py_ssize_t y1 = <long>min(box.bottom * scale + 0.5, pixels.shape[0] - 1)
    cdef int[1024] colours, counts  # a hash table, which the at most 24 by 40 sampled pixels cannot fill
    cdef int slot, colour, total = 0, most = 0, behind = -1  # `most` and `behind` are slots
    cdef Py_ssize_t x, y
    memset(counts, 0, sizeof(counts))
    for y from y0 <= y <= y1 by (y1 - y0) // 24 + 1:
        for x from x0 <= x <= x1 by (x1 - x0) // 40 + 1:
            colour = pixels[y, x] & WHITE
            slot = (<uint32_t>colour * 2654435761U) >> 22  # Knuth's multiplicative hash, to 10 bits
            while counts[slot] and colours[slot] != colour:
                slot = (slot + 1) % 1024
            colours[slot] = colour
            counts[slot] += 1
            total += 1
            most = slot if counts[slot] > counts[most] else most
            if not are_alike(colour, ink) and (behind < 0 or counts[slot] > counts[behind]):
                behind = slot
    # The word does not show if its box is all of one colour, or over 80% of it is one colour like the ink.
    if behind < 0 or counts[most] == total or (are_alike(colours[most], ink) and counts[most] > 0.8 * total):
        return UNSEEN
    return colours[behind]


@cython.final
cdef class PdfWords:
    """Holds a page's glyphs and makes words of them. On a scan, it uses the invisible text that OCR has added."""

    cdef Drawings drawings
    cdef Frame page
    cdef list glyphs
    cdef bint is_scan

    def __cinit__(
        self, PdfText text not None, Drawings drawings not None, double width, double height, weight_and_slant
    ):
        cdef Glyph glyph
        every = text.glyphs(drawings, weight_and_slant)
        painted = [glyph for glyph in every if glyph.pen.is_painted]
        # On a scan, images cover over a third of the page, and under a fifth of the glyphs are painted.
        self.is_scan = drawings.picture_area > width * height / 3 and 5 * len(painted) < len(every)
        shown = [glyph for glyph in every if glyph.pen.is_painted or (self.is_scan and glyph.pen.is_unseen_layer)]
        self.drawings, self.page, self.glyphs = drawings, Frame(0, 0, width, height), with_accents_joined(shown)
        measure_gaps(self.glyphs, drawings.indexed_rules())

    cdef bint is_hidden(self, Word word) except -1:
        """Return whether a word is clipped away or covered."""
        cdef Frame clip = common_frame(word.pen.clip, self.page)
        cdef double x = middle_x(word.box), y = middle_y(word.box)
        if not (clip.left <= x <= clip.right and clip.top <= y <= clip.bottom):
            return True
        return self.drawings.hides(word.box, 0.25 * word.pen.size, word.pen.order)

    cdef list words_of(self, list glyphs, normalised):
        """Return the words that are not hidden. A change of style ends a word, too."""
        cdef list words = [], texts = []
        cdef Glyph glyph, first = None, last = None
        cdef bint is_spaced = True, is_apart
        cdef Word word
        for glyph in [*glyphs, None]:  # None ends the last word
            if last is not None:
                # Kerning often sets the first digit of a number apart.
                is_apart = glyph is None or glyph.gap > WORD_GAP or (
                    glyph.gap > NUMBER_GAP and len(texts) > 1 and glyph.text.isdigit() and last.text.isdigit())
                if is_apart or (glyph.pen is not last.pen and glyph.pen.style != last.pen.style):
                    word = word_from(first, last, "".join(texts), is_spaced, normalised)
                    if word.text and not self.is_hidden(word):
                        words.append(word)
                    texts, first, is_spaced = [], None, is_apart
            if glyph is not None:
                texts.append(glyph.text)
                first, last = glyph if first is None else first, glyph
        return with_numbers_joined(words)

    def visible(self, normalised, render, bint needs_exact_colours):
        """Return the visible words, without leaders. `normalised` cleans a text that is not plain ASCII.

        A word's background is the fill behind it. The page is rendered if a word has that fill's colour, or for
        exact colours. `render` returns the pixels, and how many of them make a point.
        """
        cdef list visible = []
        cdef const uint32_t[:, :] pixels = None
        cdef double scale = 1
        cdef Word word
        cdef bint is_in_doubt
        for word in self.words_of(without_leaders(self.glyphs, self.drawings.rules), normalised):
            word.background = self.drawings.colour_at(middle_x(word.box), middle_y(word.box))
            is_in_doubt = word.pen.is_painted and are_alike(word.pen.style[3], word.background)
            if self.drawings.has_colour and (is_in_doubt or needs_exact_colours and not self.is_scan):
                if pixels is None:
                    pixels, scale = render()
                word.background = colour_behind(pixels, scale, word.box, word.pen.style[3])
            elif is_in_doubt:
                word.background = UNSEEN
            if word.background != UNSEEN:
                visible.append(word)
        return visible


cdef Word word_from(Glyph first, Glyph last, str text, bint is_spaced, normalised):
    cdef Word word = Word()
    cdef Py_UCS4 character
    word.text, word.pen, word.box, word.is_spaced = text, first.pen, frame_of_word(first, last), is_spaced
    word.start, word.end, word.baseline = first.start, last.end, first.baseline
    for character in text:
        if not " " <= character <= "~":
            word.text = normalised(text)
            break
    return word


cdef bint is_part_of_number(Word word) except -1:
    cdef Py_UCS4 character
    for character in word.text:
        if not ("0" <= character <= "9" or character in ".,:"):
            return False
    return not word.pen.angle


def place_of_word(Word word not None):
    return rint(word.baseline) * 1e5 + word.start


cdef list with_numbers_joined(list words):
    """Join the parts of each number that touch at a separator. Some timetables draw all hours, and then all minutes."""
    cdef Word word, before = None
    cdef list parts = [word for word in words if is_part_of_number(word)]
    cdef set absorbed = set()
    if not [word for word in parts if word.text[0] in ".,:" or word.text[-1] in ".,:"]:
        return words
    for word in sorted(parts, key=place_of_word):
        if (before is not None and fabs(word.baseline - before.baseline) < 0.5 and word.pen.size == before.pen.size
                and fabs(word.start - before.end) < WORD_GAP * word.pen.size
                and (word.text[0] in ".,:") != (before.text[-1] in ".,:")):
            before.text, before.end, before.box = before.text + word.text, word.end, frame_around(before.box, word.box)
            absorbed.add(word)
        else:
            before = word
    if not absorbed:
        return words
    for before, word in zip(words, words[1:]):
        word.is_spaced |= before in absorbed and before.is_spaced
    return [word for word in words if word not in absorbed]


cdef list without_leaders(list glyphs, list rules):
    """Return the glyphs without long rows of dots or dashes. A row of dashes is added to the rules."""
    cdef list kept = []
    cdef Py_ssize_t first = 0, stop
    cdef Glyph glyph, last, following
    cdef Py_UCS4 sign
    while first < len(glyphs):
        glyph, stop = glyphs[first], first + 1
        sign, last = glyph.text[0], glyph
        while sign in ".·…-_=" and stop < len(glyphs):
            following = glyphs[stop]
            if following.text != glyph.text or following.baseline != glyph.baseline or not (
                    -1 < following.start - last.end < (0.7 if sign in ".·" else 0.2) * glyph.pen.size):
                break
            last, stop = following, stop + 1
        if stop - first < SHORTEST_LEADER:
            kept.append(glyph)
            first += 1
            continue
        if sign in "-_=" and not glyph.pen.angle:
            height = glyph.baseline - 0.3 * glyph.pen.size
            rules.append((glyph.start, height, last.end, height))
        if stop < len(glyphs):
            (<Glyph>glyphs[stop]).gap = INFINITY
        first = stop
    return kept
