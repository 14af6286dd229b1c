# What a PDF page draws besides glyphs: the clips around its text, the boxes that cover text, and ruling lines.

cdef double THICKEST_RULE = 2.5
cdef int MOST_SEGMENTS = 2000, DEEPEST_FORM = 20


@cython.final
cdef class Drawings:
    """All in the coordinates that `matrix` leads to from the page's own."""

    cdef Pdfium library
    cdef dict texts  # for a text object, when it is painted, and its clip
    cdef list covers  # each with the number of texts that are painted before it
    cdef readonly list rules
    cdef readonly double picture_area
    cdef readonly bint has_colour  # that may lie behind text

    def __cinit__(self, Pdfium library not None, size_t page, matrix):
        cdef Affine placed = Affine(matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5])
        cdef int index
        self.library, self.texts, self.covers, self.rules = library, {}, [], []
        for index in range(library.count_objects(<void*>page)):
            self.visit(library.object_at(<void*>page, index), placed, everywhere(), 0, True)

    cdef Affine inside(self, void* handle, Affine matrix) noexcept:
        cdef PdfAffine own = PdfAffine(1, 0, 0, 1, 0, 0)
        self.library.matrix_of_object(handle, &own)
        return followed_by(own, matrix)

    cdef Frame point(self, void* segment, Affine matrix) noexcept:
        cdef float x = 0, y = 0
        self.library.point_of(segment, &x, &y)
        return mapped_point(matrix, x, y)

    cdef Frame clipped(self, void* handle, Affine matrix, Frame box) noexcept:
        """A clip of any shape counts as the box around it."""
        cdef void* clip = self.library.clip_of(handle)
        cdef Frame own
        cdef int path, index, count
        for path in range(self.library.count_clips(clip) if clip else 0):
            count, own = self.library.count_clip_segments(clip, path), no_frame()
            if 0 < count <= MOST_SEGMENTS:
                for index in range(count):
                    own = frame_around(own, self.point(self.library.clip_segment_at(clip, path, index), matrix))
                box = common_frame(box, own)
        return box

    cdef int visit(self, void* handle, Affine matrix, Frame clip, int depth, bint is_opaque) except -1:
        cdef int index, kind = self.library.type_of_object(handle)
        cdef Affine inner = self.inside(handle, matrix)
        clip = self.clipped(handle, matrix, clip)
        if kind == PDF_TEXT:
            self.texts[<size_t>handle] = len(self.texts), sides_of(clip)
            return 0
        is_opaque = is_opaque and not self.library.is_transparent(handle)
        if kind == PDF_PATH:
            self.add_path(handle, inner, clip, is_opaque)
        elif kind == PDF_FORM and depth < DEEPEST_FORM:
            for index in range(self.library.count_in_form(handle)):
                self.visit(self.library.in_form_at(handle, index), inner, clip, depth + 1, is_opaque)
        else:
            self.has_colour = True
            self.picture_area += fabs(inner.a * inner.d - inner.b * inner.c) if kind == PDF_IMAGE else 0
        return 0

    cdef int add_rule(self, Frame box) except -1:
        if 0 <= thickness_of(box) <= THICKEST_RULE:
            self.rules.append(sides_of(box))
        return 0

    cdef int add_path(self, void* handle, Affine matrix, Frame clip, bint is_opaque) except -1:
        cdef int index, fills = 0, strokes = 0, figures = 0, count = self.library.count_segments(handle)
        cdef bint is_square = True
        cdef Frame figure = no_frame(), last = no_frame(), here
        cdef void* segment
        if count < 2 or not self.library.draw_mode(handle, &fills, &strokes):
            return 0
        for index in range(count):
            segment = self.library.segment_at(handle, index)
            if count > MOST_SEGMENTS or self.library.type_of_segment(segment) == PDF_CURVE:
                self.has_colour = True
                return 0
        for index in range(count + 1):
            segment = self.library.segment_at(handle, index) if index < count else NULL
            if not segment or self.library.type_of_segment(segment) == PDF_MOVE:
                if index and not strokes:
                    self.add_rule(common_frame(figure, clip))
                self.has_colour |= fills and thickness_of(figure) > THICKEST_RULE
                if not segment:
                    break
                figure = last = self.point(segment, matrix)
                figures += 1
                continue
            here = self.point(segment, matrix)
            if strokes:
                self.add_rule(common_frame(frame_around(last, here), clip))
            is_square &= thickness_of(frame_around(last, here)) < 0.1
            figure, last = frame_around(figure, here), here
        figure = common_frame(figure, clip)
        is_square &= figures == 1 and 4 <= count <= 5 and thickness_of(figure) > THICKEST_RULE
        if is_square and fills and is_opaque and self.texts:
            self.covers.append((len(self.texts), *sides_of(figure)))
        return 0

    cdef bint hide(self, Frame box, double margin, int order) except -1:
        """Whether a box that is painted later covers it."""
        cdef double left, top, right, bottom, y = (box.top + box.bottom) / 2
        cdef int painted
        for painted, left, top, right, bottom in reversed(self.covers):
            if painted <= order:
                break
            if left <= box.left + margin and right >= box.right - margin and top <= y - margin <= bottom - 2 * margin:
                return True
        return False
