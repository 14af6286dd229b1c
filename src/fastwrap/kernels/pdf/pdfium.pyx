# Declares the functions of PDFium, the PDF library, that are called for each glyph or object.
#
# The module is not linked against PDFium. pypdfium2 loads it, and pdf/reading.py passes in each function's address, so
# that the kernels call it through a C pointer. A void* is one of PDFium's handles: a page, an object or a segment.

cdef struct PdfAffine:  # PDFium's FS_MATRIX
    float a, b, c, d, e, f

cdef struct PdfRect:  # PDFium's FS_RECTF
    float left, top, right, bottom

ctypedef int (*PdfCount)(void*) noexcept
ctypedef int (*PdfCountAt)(void*, int) noexcept
ctypedef void* (*PdfMember)(void*, int) noexcept
ctypedef int (*PdfColour)(void*, int, unsigned*, unsigned*, unsigned*, unsigned*) noexcept
ctypedef void* (*PdfClip)(void*) noexcept
ctypedef void* (*PdfClipSegment)(void*, int, int) noexcept
ctypedef void* (*PdfFormMember)(void*, unsigned long) noexcept
ctypedef int (*PdfObjectMatrix)(void*, PdfAffine*) noexcept
ctypedef int (*PdfPoint)(void*, float*, float*) noexcept
ctypedef int (*PdfDrawMode)(void*, int*, int*) noexcept
ctypedef unsigned (*PdfUnicode)(void*, int) noexcept
ctypedef int (*PdfOrigin)(void*, int, double*, double*) noexcept
ctypedef int (*PdfCharBox)(void*, int, PdfRect*) noexcept
ctypedef int (*PdfCharMatrix)(void*, int, PdfAffine*) noexcept
ctypedef double (*PdfFontSize)(void*, int) noexcept
ctypedef int (*PdfObjectColour)(void*, unsigned*, unsigned*, unsigned*, unsigned*) noexcept
ctypedef int (*PdfBounds)(void*, float*, float*, float*, float*) noexcept
ctypedef int (*PdfMarkName)(void*, void*, unsigned long, unsigned long*) noexcept
ctypedef int (*PdfMarkText)(void*, const char*, void*, unsigned long, unsigned long*) noexcept
ctypedef unsigned long (*PdfFontInfo)(void*, int, void*, unsigned long, int*) noexcept

cdef enum:
    PDF_TEXT = 1, PDF_PATH = 2, PDF_IMAGE = 3, PDF_SHADING = 4, PDF_FORM = 5  # types of page objects
    PDF_CURVE = 1, PDF_MOVE = 2  # types of path segments
    PDF_STROKED = 1, PDF_FILLED_AND_STROKED = 2, PDF_INVISIBLE = 3, PDF_CLIPPING = 7  # text rendering modes
    PDF_ITALIC_FLAG = 1 << 6, PDF_BOLD_FLAG = 1 << 18  # flags of a font


@cython.final
cdef class Pdfium:
    """Holds the pointers to PDFium's functions. `address_of` returns the address for a function's C name."""

    cdef PdfCount count_objects, count_in_form, type_of_object, is_transparent, count_clips, count_segments
    cdef PdfCount type_of_segment, count_characters, render_mode
    cdef PdfCountAt count_clip_segments, is_generated
    cdef PdfMember object_at, segment_at, object_of_character
    cdef PdfColour fill_colour, stroke_colour
    cdef PdfClip clip_of
    cdef PdfClipSegment clip_segment_at
    cdef PdfFormMember in_form_at
    cdef PdfObjectMatrix matrix_of_object
    cdef PdfPoint point_of
    cdef PdfDrawMode draw_mode
    cdef PdfUnicode unicode_at
    cdef PdfOrigin origin_at
    cdef PdfCharBox box_at
    cdef PdfCharMatrix matrix_at
    cdef PdfFontSize font_size_at
    cdef PdfFontInfo font_at
    cdef PdfObjectColour fill_of_object
    cdef PdfBounds bounds_of
    cdef PdfClip font_of
    cdef PdfCount count_marks
    cdef PdfFormMember mark_at
    cdef PdfMarkName name_of_mark
    cdef PdfMarkText text_of_mark

    def __cinit__(self, address_of):
        self.count_objects = <PdfCount><size_t>address_of("FPDFPage_CountObjects")
        self.object_at = <PdfMember><size_t>address_of("FPDFPage_GetObject")
        self.count_in_form = <PdfCount><size_t>address_of("FPDFFormObj_CountObjects")
        self.in_form_at = <PdfFormMember><size_t>address_of("FPDFFormObj_GetObject")
        self.type_of_object = <PdfCount><size_t>address_of("FPDFPageObj_GetType")
        self.is_transparent = <PdfCount><size_t>address_of("FPDFPageObj_HasTransparency")
        self.matrix_of_object = <PdfObjectMatrix><size_t>address_of("FPDFPageObj_GetMatrix")
        self.clip_of = <PdfClip><size_t>address_of("FPDFPageObj_GetClipPath")
        self.count_clips = <PdfCount><size_t>address_of("FPDFClipPath_CountPaths")
        self.count_clip_segments = <PdfCountAt><size_t>address_of("FPDFClipPath_CountPathSegments")
        self.clip_segment_at = <PdfClipSegment><size_t>address_of("FPDFClipPath_GetPathSegment")
        self.count_segments = <PdfCount><size_t>address_of("FPDFPath_CountSegments")
        self.segment_at = <PdfMember><size_t>address_of("FPDFPath_GetPathSegment")
        self.draw_mode = <PdfDrawMode><size_t>address_of("FPDFPath_GetDrawMode")
        self.type_of_segment = <PdfCount><size_t>address_of("FPDFPathSegment_GetType")
        self.point_of = <PdfPoint><size_t>address_of("FPDFPathSegment_GetPoint")
        self.render_mode = <PdfCount><size_t>address_of("FPDFTextObj_GetTextRenderMode")
        self.count_characters = <PdfCount><size_t>address_of("FPDFText_CountChars")
        self.unicode_at = <PdfUnicode><size_t>address_of("FPDFText_GetUnicode")
        self.is_generated = <PdfCountAt><size_t>address_of("FPDFText_IsGenerated")
        self.object_of_character = <PdfMember><size_t>address_of("FPDFText_GetTextObject")
        self.origin_at = <PdfOrigin><size_t>address_of("FPDFText_GetCharOrigin")
        self.box_at = <PdfCharBox><size_t>address_of("FPDFText_GetLooseCharBox")
        self.matrix_at = <PdfCharMatrix><size_t>address_of("FPDFText_GetMatrix")
        self.font_size_at = <PdfFontSize><size_t>address_of("FPDFText_GetFontSize")
        self.font_at = <PdfFontInfo><size_t>address_of("FPDFText_GetFontInfo")
        self.fill_colour = <PdfColour><size_t>address_of("FPDFText_GetFillColor")
        self.fill_of_object = <PdfObjectColour><size_t>address_of("FPDFPageObj_GetFillColor")
        self.bounds_of = <PdfBounds><size_t>address_of("FPDFPageObj_GetBounds")
        self.font_of = <PdfClip><size_t>address_of("FPDFTextObj_GetFont")
        self.count_marks = <PdfCount><size_t>address_of("FPDFPageObj_CountMarks")
        self.mark_at = <PdfFormMember><size_t>address_of("FPDFPageObj_GetMark")
        self.name_of_mark = <PdfMarkName><size_t>address_of("FPDFPageObjMark_GetName")
        self.text_of_mark = <PdfMarkText><size_t>address_of("FPDFPageObjMark_GetParamStringValue")
        self.stroke_colour = <PdfColour><size_t>address_of("FPDFText_GetStrokeColor")
