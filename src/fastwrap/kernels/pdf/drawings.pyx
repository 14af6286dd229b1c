# Collects what a PDF page draws besides glyphs, in one walk over the page's objects.
#
# A clip is the region outside which an object is not painted. A cover is an opaque rectangle that is painted over
# earlier text. A rule is a thin straight line, such as a table's border. A form is PDF's nested group of objects.
# Frame (a box) and Affine (a matrix) are declared in geometry.pyx.

cdef double THICKEST_RULE = 2.5  # points
cdef int MOST_SEGMENTS = 2000, DEEPEST_FORM = 20  # bounds on the work for one path, and on nesting


@cython.final
cdef class Drawings:
    """Holds a page's clips, covers and rules, in the coordinates that `matrix` maps the page's own to."""

    cdef Pdfium library
    cdef dict texts  # for a text object's address, its number in painting order and its clip
    cdef list covers  # (number of texts painted before it, left, top, right, bottom)
    cdef readonly list rules
    cdef readonly double picture_area  # of all images together
    cdef readonly bint has_colour  # whether something that may lie behind text is drawn

    def __cinit__(self, Pdfium library not None, size_t page, matrix):
        cdef Affine placed = Affine(matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5])
        cdef int index
        self.library, self.texts, self.covers, self.rules = library, {}, [], []
        for index in range(library.count_objects(<void*>page)):
            self.visit(library.object_at(<void*>page, index), placed, everywhere(), 0, True)

    cdef Affine inside(self, void* handle, Affine matrix) noexcept:
        """Return the matrix for an object's content: the object's own, followed by its parent's `matrix`."""
        cdef PdfAffine local = PdfAffine(1, 0, 0, 1, 0, 0)
        self.library.matrix_of_object(handle, &local)
        return followed_by(local, matrix)

    cdef Frame point(self, void* segment, Affine matrix) noexcept:
        cdef float x = 0, y = 0
        self.library.point_of(segment, &x, &y)
        return mapped_point(matrix, x, y)

    cdef Frame clipped(self, void* handle, Affine matrix, Frame box) noexcept:
        """Return `box` cut down to the object's clip. A clip of any shape counts as the box around it."""
        cdef void* clip = self.library.clip_of(handle)
        cdef Frame outline
        cdef int path, index, count
        if not clip:
            return box
        for path in range(self.library.count_clips(clip)):
            count, outline = self.library.count_clip_segments(clip, path), no_frame()
            if 0 < count <= MOST_SEGMENTS:
                for index in range(count):
                    outline = frame_around(outline, self.point(self.library.clip_segment_at(clip, path, index), matrix))
                box = common_frame(box, outline)
        return box

    cdef int visit(self, void* handle, Affine matrix, Frame clip, int depth, bint is_opaque) except -1:
        """Record one object, and the objects inside it if it is a form."""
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
        """Record the box as a rule if it is thin enough."""
        if 0 <= thickness_of(box) <= THICKEST_RULE:
            self.rules.append(sides_of(box))
        return 0

    cdef int add_path(self, void* handle, Affine matrix, Frame clip, bint is_opaque) except -1:
        """Record a path's rules, and the path as a cover if it is one filled, opaque rectangle over earlier text."""
        cdef int index, fills = 0, strokes = 0, subpaths = 0, count = self.library.count_segments(handle)
        cdef bint is_rectangle = True
        cdef Frame subpath = no_frame(), last = no_frame(), here
        cdef void* segment
        if count < 2 or not self.library.draw_mode(handle, &fills, &strokes):
            return 0
        for index in range(count):
            segment = self.library.segment_at(handle, index)
            if count > MOST_SEGMENTS or self.library.type_of_segment(segment) == PDF_CURVE:
                self.has_colour = True
                return 0
        # The extra round, with no segment, ends the last subpath.
        for index in range(count + 1):
            segment = self.library.segment_at(handle, index) if index < count else NULL
            if not segment or self.library.type_of_segment(segment) == PDF_MOVE:
                if index and not strokes:
                    self.add_rule(common_frame(subpath, clip))
                self.has_colour |= fills and thickness_of(subpath) > THICKEST_RULE
                if not segment:
                    break
                subpath = last = self.point(segment, matrix)
                subpaths += 1
                continue
            here = self.point(segment, matrix)
            if strokes:
                self.add_rule(common_frame(frame_around(last, here), clip))
            is_rectangle &= thickness_of(frame_around(last, here)) < 0.1  # the edge is level or upright
            subpath, last = frame_around(subpath, here), here
        subpath = common_frame(subpath, clip)
        is_rectangle &= subpaths == 1 and 4 <= count <= 5 and thickness_of(subpath) > THICKEST_RULE
        if is_rectangle and fills and is_opaque and self.texts:
            self.covers.append((len(self.texts), *sides_of(subpath)))
        return 0

    cdef bint hides(self, Frame box, double margin, int order) except -1:
        """Return whether a cover painted after text number `order` spans the box, but for a margin, at mid-height."""
        cdef double left, top, right, bottom, y = (box.top + box.bottom) / 2
        cdef int painted
        for painted, left, top, right, bottom in reversed(self.covers):
            if painted <= order:
                break
            if left <= box.left + margin and right >= box.right - margin and top <= y - margin <= bottom - 2 * margin:
                return True
        return False
