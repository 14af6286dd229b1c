# Collects what a PDF page draws besides glyphs, in one walk over the page's objects.
#
# A clip is the region outside which an object is not painted. A cover is an opaque rectangle that is painted over
# earlier text. A rule is a thin straight line, such as a table's border. A form is PDF's nested group of objects.
# A fill is a coloured rectangle, and a picture is an image or a path with a curve or a slant. A layer is a group of
# objects that the document can switch off. Frame (a box) and Affine (a matrix) are declared in geometry.pyx.

cdef double THICKEST_RULE = 2.5  # points
cdef int WHITE = 0xFFFFFF
cdef int MOST_SEGMENTS = 2000, DEEPEST_FORM = 20  # bounds on the work for one path, and on nesting
cdef int MOST_FILLS = 4000, MOST_PICTURES = 4000  # that are recorded


cdef struct Fill:
    Frame box
    int colour


@cython.final
cdef class Drawings:
    """Holds a page's clips, covers and rules."""

    cdef Pdfium library
    cdef dict texts  # for a text object's address, its number in painting order and its clip
    cdef list covers  # (number of texts painted before it, left, top, right, bottom)
    cdef Bytes fills, pictures  # of Fill and of Frame
    cdef Rules rule_index
    cdef readonly list rules
    cdef readonly dict layers  # for each layer's name, the addresses of its text objects
    cdef readonly double picture_area  # of all images together
    cdef bint has_colour  # whether something that may lie behind text is drawn

    def __cinit__(self, rules=()):
        self.texts, self.covers, self.rules, self.layers = {}, [], list(rules), {}

    def read(self, Pdfium library not None, size_t page, matrix):
        """Add what a PDF page draws, in the coordinates that `matrix` maps the page's own to."""
        cdef Affine placed = Affine(matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5])
        cdef int index
        self.library = library
        for index in range(library.count_objects(<void*>page)):
            self.visit(library.object_at(<void*>page, index), placed, everywhere(), 0, True, None)

    def __dealloc__(self):
        free(self.fills.data)
        free(self.pictures.data)

    def hide(self, text_objects):
        """Note that these text objects are not shown."""
        for address in text_objects:
            self.texts[address] = 0, sides_of(no_frame())

    cdef Rules indexed_rules(self):
        if self.rule_index is None:
            self.rule_index = Rules(self.rules)
        return self.rule_index

    cdef bytes layer_of(self, void* handle):
        """Return the name of the layer that an object is marked with, or None."""
        cdef char[256] text
        cdef unsigned long size = 0
        cdef void* mark
        cdef int index
        for index in range(self.library.count_marks(handle)):
            mark = self.library.mark_at(handle, index)
            if self.library.name_of_mark(mark, text, sizeof(text), &size) and size == 6 and (
                    memcmp(text, b"O\0C\0", 4) == 0):  # "OC" in UTF-16, for optional content
                has_name = self.library.text_of_mark(mark, b"Name", text, sizeof(text), &size) and size <= sizeof(text)
                return text[:size] if has_name else b""
        return None

    cdef int add_picture(self, void* handle, Affine matrix) except -1:
        """`matrix` is that of the object's parent."""
        cdef float left = 0, bottom = 0, right = 0, top = 0
        cdef Frame box
        self.has_colour = True
        if self.pictures.size < MOST_PICTURES * <Py_ssize_t>sizeof(Frame) and (
                self.library.bounds_of(handle, &left, &bottom, &right, &top)):
            box = frame_around(mapped_point(matrix, left, bottom), mapped_point(matrix, right, top))
            append_bytes(&self.pictures, &box, sizeof(Frame))
        return 0

    cdef int count_pictures_in(self, Frame box) noexcept:
        """Return how many pictures overlap a box and do not lie behind all of it."""
        cdef const Frame* pictures = <const Frame*>self.pictures.data
        cdef Frame common
        cdef int count = 0
        cdef Py_ssize_t index
        for index in range(self.pictures.size // sizeof(Frame)):
            common = common_frame(pictures[index], box)
            count += thickness_of(common) > 0 and memcmp(&common, &box, sizeof(Frame)) != 0
        return count

    cdef bint has_bullet_before(self, Frame line) noexcept:
        """Return whether a small round picture stands just left of a line of text, as a browser draws a bullet."""
        cdef const Frame* pictures = <const Frame*>self.pictures.data
        cdef double size = line.bottom - line.top, width
        cdef Py_ssize_t index
        for index in range(self.pictures.size // sizeof(Frame)):
            width = pictures[index].right - pictures[index].left
            if (line.top < pictures[index].top and pictures[index].bottom < line.bottom
                    and 0 < line.left - pictures[index].right < 1.5 * size and 0.2 * size < width < 0.6 * size
                    and fabs(pictures[index].bottom - pictures[index].top - width) < 0.1 * size):
                return True
        return False

    cdef int add_fill(self, void* handle, Frame box) except -1:
        cdef unsigned red = 0, green = 0, blue = 0, alpha = 0
        cdef Fill fill
        if self.fills.size < MOST_FILLS * <Py_ssize_t>sizeof(Fill) and (
                self.library.fill_of_object(handle, &red, &green, &blue, &alpha)):
            fill = Fill(box, red << 16 | green << 8 | blue)
            append_bytes(&self.fills, &fill, sizeof(Fill))
        return 0

    cdef int colour_at(self, double x, double y) noexcept:
        """Return the colour of the topmost fill at a point, or white."""
        cdef const Fill* fills = <const Fill*>self.fills.data
        cdef Py_ssize_t index
        for index in range(<Py_ssize_t>(self.fills.size // sizeof(Fill)) - 1, -1, -1):
            if fills[index].box.top <= y <= fills[index].box.bottom and (
                    fills[index].box.left <= x <= fills[index].box.right):
                return fills[index].colour
        return WHITE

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

    cdef int visit(self, void* handle, Affine matrix, Frame clip, int depth, bint is_opaque, bytes layer) except -1:
        """Record one object, and the objects inside it if it is a form."""
        cdef int index, kind = self.library.type_of_object(handle)
        cdef Affine inner = self.inside(handle, matrix)
        clip = self.clipped(handle, matrix, clip)
        if kind in (PDF_TEXT, PDF_FORM):
            own_layer = self.layer_of(handle)
            layer = layer if own_layer is None else (layer or b"") + own_layer
        if kind == PDF_TEXT:
            if layer is not None:
                self.layers.setdefault(layer, []).append(<size_t>handle)
            self.texts[<size_t>handle] = len(self.texts), sides_of(clip)
            return 0
        is_opaque = is_opaque and not self.library.is_transparent(handle)
        if kind == PDF_PATH:
            if not self.add_path(handle, inner, clip, is_opaque):
                self.add_picture(handle, matrix)
        elif kind == PDF_FORM and depth < DEEPEST_FORM:
            for index in range(self.library.count_in_form(handle)):
                self.visit(self.library.in_form_at(handle, index), inner, clip, depth + 1, is_opaque, layer)
        else:
            self.add_picture(handle, matrix)
            self.picture_area += fabs(inner.a * inner.d - inner.b * inner.c) if kind == PDF_IMAGE else 0
        return 0

    cdef int add_rule(self, Frame box) except -1:
        """Record the box as a rule if it is thin enough."""
        if 0 <= thickness_of(box) <= THICKEST_RULE:
            self.rules.append(sides_of(box))
        return 0

    cdef int add_path(self, void* handle, Affine matrix, Frame clip, bint is_opaque) except -1:
        """Record a path's rules and fills, and return False if it has a curve or a slant.

        A path is also a cover if it is one filled, opaque rectangle over earlier text.
        """
        cdef int index, fills = 0, strokes = 0, subpaths = 0, count = self.library.count_segments(handle)
        cdef bint is_rectangle = True
        cdef Frame subpath = no_frame(), last = no_frame(), here
        cdef void* segment
        if count < 2 or not self.library.draw_mode(handle, &fills, &strokes):
            return True
        for index in range(count):
            segment = self.library.segment_at(handle, index)
            if count > MOST_SEGMENTS or self.library.type_of_segment(segment) == PDF_CURVE:
                return False
        # The extra round, with no segment, ends the last subpath.
        for index in range(count + 1):
            segment = self.library.segment_at(handle, index) if index < count else NULL
            if not segment or self.library.type_of_segment(segment) == PDF_MOVE:
                if index and not strokes:
                    self.add_rule(common_frame(subpath, clip))
                if fills and thickness_of(subpath) > THICKEST_RULE:
                    self.has_colour = True
                    if is_rectangle and is_opaque:
                        self.add_fill(handle, common_frame(subpath, clip))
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
        if is_rectangle and fills and is_opaque and self.texts and (
                subpaths == 1 and 4 <= count <= 5 and thickness_of(subpath) > THICKEST_RULE):
            self.covers.append((len(self.texts), *sides_of(subpath)))
        return is_rectangle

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
