# The glyphs of a PDF page, with their places and styles.

cdef str SPACING_ACCENTS = "´`¨ˆ^˜~ˇ˘˙˚˝¸˛¯"
cdef str JOINING_ACCENTS = "\u0301\u0300\u0308\u0302\u0302\u0303\u0303\u030c\u0306\u0307\u030a\u030b\u0327\u0328\u0304"


@cython.final
cdef class Pen:
    """What the glyphs of one text object share."""

    cdef tuple style  # size, bold, italic and colour
    cdef double size, cos, sin
    cdef int angle, order
    cdef Frame clip
    cdef bint is_slanted, is_painted, is_unseen_layer


@cython.final
cdef class Glyph:
    cdef str text
    cdef Pen pen
    cdef double start, end, baseline  # along and across the direction of writing
    cdef double gap  # in em from the one before, and infinite if they are not on one line in one cell
    cdef bint follows_space


@cython.final
cdef class PdfText:
    cdef Pdfium library
    cdef void* handle
    cdef Affine matrix

    def __cinit__(self, Pdfium library not None, size_t handle, matrix):
        self.library, self.handle = library, <void*>handle
        self.matrix = Affine(matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5])

    cdef Pen slope_at(self, int at):
        cdef Pen pen = Pen()
        cdef PdfAffine own = PdfAffine(1, 0, 0, 1, 0, 0)
        self.library.matrix_at(self.handle, at, &own)
        cdef Affine m = followed_by(own, self.matrix)
        cdef double width = hypot(m.a, m.b) or 1, size = self.library.font_size_at(self.handle, at)
        cdef double height = fabs(m.a * m.d - m.b * m.c) / width
        if isfinite(size * height * width):
            pen.angle = (lround(atan2(-m.b, m.a) * 180 / M_PI) + 180 * (size < 0) + 540) % 360 - 180
            pen.size, pen.is_slanted = fabs(size) * height, fabs(m.a * m.c + m.b * m.d) / width > 0.1 * height
        pen.cos, pen.sin = cos(pen.angle * M_PI / 180), sin(pen.angle * M_PI / 180)
        return pen

    def angles(self):
        """Of a sample of the characters, in degrees."""
        cdef int count = self.library.count_characters(self.handle)
        sampled = range(0, count, count // 200 + 1)
        return [self.slope_at(at).angle for at in sampled if not self.library.is_generated(self.handle, at)]

    cdef Pen pen_at(self, int at, void* text_object, Drawings drawings, weight_and_slant):
        cdef Pen pen = self.slope_at(at)
        cdef char[200] name
        cdef int flags = 0, mode = self.library.render_mode(text_object)
        cdef unsigned red = 0, green = 0, blue = 0, alpha = 255
        cdef PdfColour colour_at = self.library.stroke_colour if mode == PDF_STROKED else self.library.fill_colour
        memset(name, 0, sizeof(name))
        self.library.font_at(self.handle, at, name, sizeof(name) - 1, &flags)
        colour_at(self.handle, at, &red, &green, &blue, &alpha)
        is_bold, is_italic = weight_and_slant(<bytes>name)
        pen.is_unseen_layer = pen.size >= 1 and (mode == PDF_INVISIBLE or not alpha)
        pen.is_painted = pen.size >= 1 and not pen.is_unseen_layer and mode != PDF_CLIPPING
        pen.size = round(pen.size * 2) / 2
        pen.style = (
            pen.size,
            bool(is_bold or flags & PDF_BOLD_FLAG or mode == PDF_FILLED_AND_STROKED),
            bool(is_italic or flags & PDF_ITALIC_FLAG or pen.is_slanted),
            red << 16 | green << 8 | blue,
        )
        pen.order, (pen.clip.left, pen.clip.top, pen.clip.right, pen.clip.bottom) = drawings.texts.get(
            <size_t>text_object, (0, sides_of(everywhere()))
        )
        return pen

    cdef Glyph glyph_at(self, int at, Pen pen):
        cdef Glyph glyph = Glyph()
        cdef double x = 0, y = 0
        cdef PdfRect box = PdfRect(0, 0, 0, 0)
        self.library.origin_at(self.handle, at, &x, &y)
        self.library.box_at(self.handle, at, &box)
        cdef Frame origin = mapped_point(self.matrix, x, y)
        x, y = (<double>box.left + box.right) / 2, (<double>box.top + box.bottom) / 2
        cdef Frame middle = mapped_point(self.matrix, x, y)
        glyph.pen, glyph.start = pen, origin.left * pen.cos - origin.top * pen.sin
        glyph.end = max(glyph.start, 2 * (middle.left * pen.cos - middle.top * pen.sin) - glyph.start)
        glyph.baseline = origin.left * pen.sin + origin.top * pen.cos
        return glyph

    cdef list glyphs(self, Drawings drawings, weight_and_slant):
        cdef list glyphs = []
        cdef dict pens = {}
        cdef Glyph glyph
        cdef Py_UCS4 character
        cdef void* text_object
        cdef bint follows_space = True
        cdef int index
        for index in range(self.library.count_characters(self.handle)):
            character = min(self.library.unicode_at(self.handle, index), 0x10FFFF)
            text_object = self.library.object_of_character(self.handle, index)
            if character.isspace() or not text_object:
                follows_space |= not self.library.is_generated(self.handle, index)
                continue
            pen = pens.get(<size_t>text_object)
            if pen is None:
                pen = pens[<size_t>text_object] = self.pen_at(index, text_object, drawings, weight_and_slant)
            glyph = self.glyph_at(index, pen)
            glyph.text = "-" if character in "\x02\ufffe\xad" else character  # PDFium's hyphen at a line's end
            glyph.follows_space, follows_space = follows_space, False
            glyphs.append(glyph)
        return glyphs


cdef bint takes_accent(Glyph letter, Glyph accent) except -1:
    """If the accent is drawn over or under the letter, it becomes a part of it."""
    cdef Py_ssize_t kind = SPACING_ACCENTS.find(accent.text)
    cdef double middle = (accent.start + accent.end) / 2, margin = (letter.end - letter.start) / 10
    if kind < 0 or not letter.text[0].isalpha() or not letter.start + margin < middle < letter.end - margin:
        return False
    if fabs(letter.baseline - accent.baseline) > 0.6 * letter.pen.size:
        return False
    letter.text = ("i" if letter.text == "ı" else letter.text) + JOINING_ACCENTS[kind]
    return True


cdef list with_accents_joined(list glyphs):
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
