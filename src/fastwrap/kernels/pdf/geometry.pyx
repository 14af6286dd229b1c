# Defines boxes (Frame) and affine maps (Affine) on a page, and the arithmetic on them.
#
# Lengths are in points, and y grows downward. A point is a Frame of no size. PdfAffine is declared in pdfium.pyx.

cdef struct Frame:
    double left, top, right, bottom

cdef struct Affine:  # maps (x, y) to (a*x + c*y + e, b*x + d*y + f), as in PDF
    double a, b, c, d, e, f


cdef inline Affine followed_by(PdfAffine first, Affine then) noexcept:
    """Return the map that applies `first` and then `then`."""
    return Affine(
        first.a * then.a + first.b * then.c, first.a * then.b + first.b * then.d,
        first.c * then.a + first.d * then.c, first.c * then.b + first.d * then.d,
        first.e * then.a + first.f * then.c + then.e, first.e * then.b + first.f * then.d + then.f,
    )


cdef inline Frame mapped_point(Affine matrix, double x, double y) noexcept:
    x, y = matrix.a * x + matrix.c * y + matrix.e, matrix.b * x + matrix.d * y + matrix.f
    return Frame(x, y, x, y)


cdef inline Frame no_frame() noexcept:
    """Return the empty frame, which adds nothing in frame_around."""
    return Frame(INFINITY, INFINITY, -INFINITY, -INFINITY)


cdef inline Frame everywhere() noexcept:
    return Frame(-INFINITY, -INFINITY, INFINITY, INFINITY)


cdef inline Frame frame_around(Frame a, Frame b) noexcept:
    return Frame(min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom))


cdef inline Frame common_frame(Frame a, Frame b) noexcept:
    """Return the intersection. If the frames do not meet, its thickness is negative."""
    return Frame(max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom))


cdef inline double thickness_of(Frame box) noexcept:
    """Return the length of the shorter side."""
    return min(box.right - box.left, box.bottom - box.top)


cdef inline tuple sides_of(Frame box):
    return box.left, box.top, box.right, box.bottom


cdef inline double middle_x(Frame box) noexcept:
    return (box.left + box.right) / 2


cdef inline double middle_y(Frame box) noexcept:
    return (box.top + box.bottom) / 2


cdef inline double overlap_x(Frame a, Frame b) noexcept:
    """Return how far two boxes overlap from left to right. A gap between them is negative."""
    return min(a.right, b.right) - max(a.left, b.left)


cdef inline double overlap_y(Frame a, Frame b) noexcept:
    return min(a.bottom, b.bottom) - max(a.top, b.top)
