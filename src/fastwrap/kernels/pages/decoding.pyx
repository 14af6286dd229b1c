# Turns the body of a page into UTF-8, as a browser does, and finds whether it is HTML, XHTML, XML or JSON.
#
# A PDF is first converted to HTML. A byte order mark decides the charset, and after that the Content-Type.
# Every case but a plainly stated charset goes to "the library", which is the Python code in fastwrap/base/charsets.py.

cdef enum:
    LONGEST_LOCATION = 4096  # characters of a path or a URL that is given in place of its page

cdef dict CLAIMS = {None: CLAIMS_NOTHING, "html": CLAIMS_HTML, "xml": CLAIMS_XML, "json": CLAIMS_JSON}


@cython.final
@cython.internal
cdef class ContentType:
    cdef Claim claim  # the syntax that it names; see sniffing.pyx
    cdef Charset charset  # None if it names none


cdef dict known_types = {}


cdef ContentType content_type_named(name):
    """Return the parsed form of a Content-Type, which may be None. Up to 4096 answers are cached."""
    cdef ContentType known = known_types.get(name)
    if known is None:
        if not (name is None or isinstance(name, str)):
            raise TypeError(f"a content type is a str, not {type(name).__name__}")
        known = ContentType()
        known.claim = CLAIMS[media.claim_of(name)]
        stated = charsets.stated_charset(name)
        known.charset = charset_named(stated) if stated else None
        if len(known_types) >= 4096:
            known_types.clear()
        known_types[name] = known
    return known


@cython.final
@cython.internal
cdef class Decoder:
    """Holds one page in UTF-8, with no byte order mark. Broken sequences stay, for the scanner to replace."""
    cdef Slice utf8
    cdef object owner  # keeps `utf8` alive; None if that lies in `transcoded`
    cdef Bytes transcoded
    cdef Syntax syntax
    cdef Charset charset  # the page's original charset, in which the queries of its links are written
    cdef bytes language  # its Content-Language, or empty

    def __dealloc__(self):
        free(self.transcoded.data)

    cdef int take_object(self, page, Slice url, content_type, int64_t most_bytes) except -1:
        """Load a page that is given as a str, a bytes-like object or a Capture."""
        self.language = b""
        if type(page) is Capture:
            page, self.language = page.body, (page.language or "").encode(errors="replace")
        if type(page) is not bytes:
            if not isinstance(page, (str, bytes, bytearray, memoryview)):
                raise TypeError(f"a page is bytes or str, not {type(page).__name__}")
            if len(page) > most_bytes:
                exceed("page_bytes", most_bytes)
            if isinstance(page, str):
                if len(page) <= LONGEST_LOCATION and content_type is None and "<" not in page:
                    media.refuse_location(page)
                return self.take_text(page, url, content_type)
            page = bytes(page)
        return self.take(page, slice_of_bytes(page), url, content_type, None, most_bytes)

    cdef int take_text(self, page, Slice url, content_type) except -1:
        """Load a page that is given as a str."""
        cdef const uint8_t* start = <const uint8_t*>PyUnicode_DATA(page)
        cdef Slice utf8 = slice_of(start, start + PyUnicode_GET_LENGTH(page))
        if not PyUnicode_IS_ASCII(page):
            self.transcoded.size = 0
            append_page_text(&self.transcoded, page)
            page, utf8 = None, contents(&self.transcoded)
        return self.take(page, utf8, url, content_type, UTF8, INT64_MAX)

    cdef int take(self, owner, Slice body, Slice url, content_type, Charset charset, int64_t most_bytes) except -1:
        """Load the bytes `body`, which `owner` keeps alive. `charset` is None unless the page was a str."""
        cdef ContentType stated = content_type_named(content_type)
        if body.end - body.start > most_bytes:
            exceed("page_bytes", most_bytes)
        if charset is None and is_pdf(body):
            owner = media.pdf_as_html(whole_bytes(body, owner), most_bytes)
            body, charset, stated = slice_of_bytes(owner), UTF8, content_type_named(None)
        self.owner, self.utf8, self.syntax = owner, body, sniff_syntax(body, stated.claim)
        if charset is None and not may_have_byte_order_mark(body):
            charset = stated.charset
        self.charset = charset if charset is not None else self.charset_by_library(url, content_type)
        if not self.charset.is_utf8:
            self.transcode()
            self.syntax = sniff_syntax(self.utf8, stated.claim)
        if is_binary(self.utf8):
            refuse("this is binary data, not an HTML page")
        if has_prefix(self.utf8.start, self.utf8.end, "\xef\xbb\xbf"):  # the byte order mark
            self.utf8.start += 3
        if self.syntax == XML_SYNTAX and may_declare_entities(self.utf8):
            self.owner = charsets.with_entities_expanded(slice_to_bytes(self.utf8), min(most_bytes, INT32_MAX // 4))
            self.utf8 = slice_of_bytes(self.owner)
        return 0

    cdef Charset charset_by_library(self, Slice url, content_type):
        kind = "xml" if self.syntax == XML_SYNTAX else "json" if self.syntax == JSON_SYNTAX else "html"
        address = None if url.start == NULL else slice_to_str(url)
        return charset_named(charsets.charset_of(whole_bytes(self.utf8, self.owner), content_type, address, kind))

    cdef int transcode(self) except -1:
        self.transcoded.size = 0
        reserve_bytes(&self.transcoded, 0)
        if self.charset.table == NULL:
            append_by_library(&self.transcoded, self.charset, self.utf8)
        else:
            with nogil:
                append_by_table(&self.transcoded, self.charset, self.utf8)
        self.owner, self.utf8 = None, contents(&self.transcoded)
        return 0


cdef inline bint may_have_byte_order_mark(Slice body) noexcept nogil:
    """Return whether the body may start with a byte order mark. A NUL, as in UTF-16 with no mark, counts too."""
    return body.end - body.start > 1 and (body.start[0] >= 0xEF or not body.start[0] or not body.start[1])


cdef bint may_declare_entities(Slice xml) noexcept nogil:
    cdef Py_ssize_t prolog_size = skip_prolog(xml.start, xml.end) - xml.start
    return memmem(xml.start, prolog_size, b"<!ENTITY", 8) != NULL
