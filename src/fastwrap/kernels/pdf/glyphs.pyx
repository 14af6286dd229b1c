# Reads the glyphs of a PDF page from PDFium, with their places and styles.
#
# A glyph is one drawn character. A text object is a run of glyphs in one font, and a Pen holds what they share.
# An em is the font size. Frame (a box) and Affine (a matrix) are declared in geometry.pyx.

# Some PDFs draw an accent as a glyph of its own. The second string has the combining form of each accent in the first.
cdef str SPACING_ACCENTS = "´`¨ˆ^˜~ˇ˘˙˚˝¸˛¯"
cdef str JOINING_ACCENTS = "\u0301\u0300\u0308\u0302\u0302\u0303\u0303\u030c\u0306\u0307\u030a\u030b\u0327\u0328\u0304"


@cython.final
@cython.no_gc
cdef class Pen:
    """Holds what the glyphs of one text object share."""

    cdef tuple style  # size, bold, italic and colour
    cdef double size, cos, sin  # the font size in points, and the direction of writing
    cdef int angle, order  # degrees counterclockwise, and the text object's number in painting order
    cdef Frame clip
    cdef size_t font  # its address
    cdef int mode  # of rendering text, or PDF_INVISIBLE if the text is wholly transparent
    cdef bint is_slanted, is_painted, is_unseen_layer  # an unseen layer is invisible text, such as OCR adds

    cdef int set_size(self, double size) except -1:
        self.is_unseen_layer = size >= 1 and self.mode == PDF_INVISIBLE
        self.is_painted = size >= 1 and self.mode not in (PDF_INVISIBLE, PDF_CLIPPING)
        self.size = rint(size * 2) / 2  # to half points
        self.style = (self.size, *self.style[1:])
        return 0


@cython.final
@cython.no_gc
cdef class Glyph:
    cdef str text
    cdef Pen pen
    cdef double start, end, baseline  # along and across the direction of writing
    cdef double gap  # in em from the glyph before; infinite after a space, a ruling line or a change of line
    cdef bint follows_space


@cython.final
cdef class PdfText:
    """Reads the characters of PDFium's text page `handle`, in the coordinates that `matrix` leads to."""

    cdef Pdfium library
    cdef void* handle
    cdef Affine matrix

    def __cinit__(self, Pdfium library not None, size_t handle, matrix):
        self.library, self.handle = library, <void*>handle
        self.matrix = Affine(matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5])

    cdef Pen bare_pen_at(self, int index):
        """Return a pen that has only this character's size, direction and slant."""
        cdef Pen pen = Pen()
        cdef PdfAffine local = PdfAffine(1, 0, 0, 1, 0, 0)
        self.library.matrix_at(self.handle, index, &local)
        cdef Affine placed = followed_by(local, self.matrix)
        cdef double width = hypot(placed.a, placed.b) or 1, size = self.library.font_size_at(self.handle, index)
        cdef double height = fabs(placed.a * placed.d - placed.b * placed.c) / width
        if isfinite(size * height * width):
            # A negative size turns the text by half a circle. The result is from -180 to 179.
            pen.angle = (lround(atan2(-placed.b, placed.a) * 180 / M_PI) + 180 * (size < 0) + 540) % 360 - 180
            pen.size = fabs(size) * height
            # A shear of over a tenth of the height imitates italics.
            pen.is_slanted = fabs(placed.a * placed.c + placed.b * placed.d) / width > 0.1 * height
        pen.cos, pen.sin = cos(pen.angle * M_PI / 180), sin(pen.angle * M_PI / 180)
        return pen

    def angles(self):
        """Return the direction of writing, in degrees, of a sample of at most 50 characters."""
        cdef int count = self.library.count_characters(self.handle)
        sampled = range(0, count, count // 50 + 1)
        return [self.bare_pen_at(index).angle for index in sampled if not self.library.is_generated(self.handle, index)]

    cdef Pen pen_at(self, int index, void* text_object, Drawings drawings, weight_and_slant):
        """Return a character's pen. `weight_and_slant` tells from a font's name whether it is bold and italic."""
        cdef Pen pen = self.bare_pen_at(index)
        cdef char[200] name
        cdef int flags = 0, mode = self.library.render_mode(text_object)
        cdef unsigned red = 0, green = 0, blue = 0, alpha = 255
        cdef PdfColour colour_at = self.library.stroke_colour if mode == PDF_STROKED else self.library.fill_colour
        memset(name, 0, sizeof(name))
        self.library.font_at(self.handle, index, name, sizeof(name) - 1, &flags)
        colour_at(self.handle, index, &red, &green, &blue, &alpha)
        is_bold, is_italic = weight_and_slant(<bytes>name)
        pen.font, pen.mode = <size_t>self.library.font_of(text_object), mode if alpha else PDF_INVISIBLE
        pen.style = (
            pen.size,
            bool(is_bold or flags & PDF_BOLD_FLAG or mode == PDF_FILLED_AND_STROKED),
            bool(is_italic or flags & PDF_ITALIC_FLAG or pen.is_slanted),
            red << 16 | green << 8 | blue,
        )
        pen.set_size(pen.size)
        pen.order, (pen.clip.left, pen.clip.top, pen.clip.right, pen.clip.bottom) = drawings.texts.get(
            <size_t>text_object, (0, sides_of(everywhere()))
        )
        return pen

    cdef Glyph glyph_at(self, int index, Pen pen):
        cdef Glyph glyph = Glyph()
        cdef double x = 0, y = 0
        cdef PdfRect box = PdfRect(0, 0, 0, 0)
        self.library.origin_at(self.handle, index, &x, &y)
        self.library.box_at(self.handle, index, &box)
        cdef Frame origin = mapped_point(self.matrix, x, y)
        x, y = (<double>box.left + box.right) / 2, (<double>box.top + box.bottom) / 2
        cdef Frame middle = mapped_point(self.matrix, x, y)
        glyph.pen, glyph.start = pen, origin.left * pen.cos - origin.top * pen.sin
        # The glyph ends as far after the middle of its box as it starts before it.
        glyph.end = max(glyph.start, 2 * (middle.left * pen.cos - middle.top * pen.sin) - glyph.start)
        glyph.baseline = origin.left * pen.sin + origin.top * pen.cos
        return glyph

    cdef list glyphs(self, Drawings drawings, weight_and_slant):
        """Return the page's glyphs in PDFium's order. A space is no glyph, but sets the next one's `follows_space`."""
        cdef list glyphs = []
        cdef dict pens = {}
        cdef Glyph glyph
        cdef Py_UCS4 character
        cdef void* text_object
        cdef void* last_object = NULL
        cdef Pen pen = None
        cdef bint follows_space = True
        cdef int index
        for index in range(self.library.count_characters(self.handle)):
            character = min(self.library.unicode_at(self.handle, index), 0x10FFFF)  # the last code point
            text_object = self.library.object_of_character(self.handle, index)
            if character.isspace() or not text_object:
                follows_space |= not self.library.is_generated(self.handle, index)  # a guessed space is ignored
                continue
            if text_object != last_object:
                pen, last_object = pens.get(<size_t>text_object), text_object
            if pen is None:
                pen = pens[<size_t>text_object] = self.pen_at(index, text_object, drawings, weight_and_slant)
            glyph = self.glyph_at(index, pen)
            # PDFium gives U+0002 or U+FFFE for a hyphen at a line's end, and U+00AD is the soft hyphen.
            glyph.text = "-" if character in "\x02\ufffe\xad" else character
            glyph.follows_space, follows_space = follows_space, False
            glyphs.append(glyph)
        correct_sizes(glyphs)
        return glyphs


cdef int correct_sizes(list glyphs) except -1:
    """Estimate the size of each font whose glyphs are far too wide for the size that it states.

    PDFium's size leaves out a Type 3 font's own matrix. A glyph is half an em wide on average.
    """
    cdef dict widths = {}  # by font
    cdef Glyph glyph
    cdef list misfits = [
        glyph for glyph in glyphs if glyph.pen.size < 2 and glyph.end - glyph.start > 1 + glyph.pen.size]
    for glyph in misfits:
        widths.setdefault(glyph.pen.font, []).append(glyph.end - glyph.start)
    sizes = {font: 2 * sum(own) / len(own) for font, own in widths.items()}
    if sizes:
        for glyph in glyphs:
            if glyph.pen.size < 2 and glyph.pen.font in sizes:
                glyph.pen.set_size(sizes[glyph.pen.font])
    return 0


cdef bint takes_accent(Glyph letter, Glyph accent) except -1:
    """Add the accent to the letter's text if it is drawn over or under the letter, and return whether it was."""
    cdef double middle = (accent.start + accent.end) / 2, margin = (letter.end - letter.start) / 10
    if not letter.start + margin < middle < letter.end - margin:
        return False
    cdef Py_ssize_t kind = SPACING_ACCENTS.find(accent.text)
    if kind < 0 or not letter.text[0].isalpha():
        return False
    if fabs(letter.baseline - accent.baseline) > 0.6 * letter.pen.size:  # the accent is in another line
        return False
    letter.text = ("i" if letter.text == "ı" else letter.text) + JOINING_ACCENTS[kind]  # an accent replaces the dot
    return True


cdef list with_accents_joined(list glyphs):
    """Return the glyphs with each separate accent merged into the letter before or after it."""
    cdef list joined = []
    cdef Glyph glyph, before = None
    for glyph in glyphs:
        if before is not None and takes_accent(before, glyph):
            continue
        if before is not None and takes_accent(glyph, before):
            glyph.follows_space = before.follows_space
            joined.pop()
        joined.append(glyph)
        before = glyph
    return joined
