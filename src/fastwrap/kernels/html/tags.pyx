# Numbers the known element names, and records what the HTML standard says about each of them.
#
# A tag is the number of an element's name, such as T_DIV; T_LEAF stands for a text node. A trait is a flag that puts a
# tag into one of the groups that the parser treats alike. A name of up to eight bytes is looked up as one 64-bit word.

# Other names are numbered from KNOWN_TAGS, page by page.
cpdef enum Tag:
    T_LEAF, T_A, T_ABBR, T_ADDRESS, T_ANNOTATION_XML, T_APPLET, T_AREA, T_ARTICLE, T_ASIDE, T_B, T_BASE
    T_BASEFONT, T_BGSOUND, T_BIG, T_BLOCKQUOTE, T_BODY, T_BR, T_BUTTON, T_CAPTION, T_CENTER, T_CIRCLE, T_CITE
    T_CODE, T_COL, T_COLGROUP, T_DD, T_DEFS, T_DESC, T_DETAILS, T_DIALOG, T_DIR, T_DIV, T_DL, T_DT, T_EM
    T_EMBED, T_FIELDSET, T_FIGCAPTION, T_FIGURE, T_FONT, T_FOOTER, T_FOREIGNOBJECT, T_FORM, T_FRAME, T_FRAMESET
    T_G, T_H1, T_H2, T_H3, T_H4, T_H5, T_H6, T_HEAD, T_HEADER, T_HGROUP, T_HR, T_HTML, T_I, T_IFRAME, T_IMAGE
    T_IMG, T_INPUT, T_INS, T_KEYGEN, T_LABEL, T_LEGEND, T_LI, T_LINK, T_LISTING, T_MAIN, T_MALIGNMARK, T_MAP
    T_MARQUEE, T_MATH, T_MENU, T_META, T_MGLYPH, T_MI, T_MN, T_MO, T_MS, T_MTEXT, T_NAV, T_NOBR, T_NOEMBED
    T_NOFRAMES, T_NOSCRIPT, T_OBJECT, T_OL, T_OPTGROUP, T_OPTION, T_P, T_PARAM, T_PATH, T_PICTURE, T_PLAINTEXT
    T_POLYGON, T_PRE, T_RB, T_RECT, T_RP, T_RT, T_RTC, T_RUBY, T_S, T_SCRIPT, T_SEARCH, T_SECTION, T_SELECT
    T_SMALL, T_SOURCE, T_SPAN, T_STRIKE, T_STRONG, T_STYLE, T_SUB, T_SUMMARY, T_SUP, T_SVG, T_SYMBOL, T_TABLE
    T_TBODY, T_TD, T_TEMPLATE, T_TEXTAREA, T_TFOOT, T_TH, T_THEAD, T_TIME, T_TITLE, T_TR, T_TRACK, T_TT, T_U
    T_UL, T_USE, T_VAR, T_WBR, T_XMP


cdef enum:
    KNOWN_TAGS = T_XMP + 1
    SHORT_NAME_BITS = 11


cdef enum:  # traits
    BLOCK = 1 << 0  # its edges divide lines of text
    VERBATIM = 1 << 1  # text below keeps its whitespace
    HIDDEN = 1 << 2  # text below is not in the page's text
    SPECIAL = 1 << 3  # the standard's "special" category
    SCOPE = 1 << 4  # stops the search for an element "in scope"
    P_IN_SCOPE = 1 << 5  # a `p` is open in button scope
    IMPLIED_END = 1 << 6  # closed where the standard says "generate implied end tags"
    HEADING = 1 << 7
    FORMATTING = 1 << 8  # such as `b`; it is reopened if another element's end closes it
    VOID = 1 << 9  # has no content and no end tag
    BREAKS_OUT = 1 << 10  # ends SVG and MathML content
    FOSTERS = 1 << 11  # holds only table parts; anything else moves before the table
    TABLE_PART = 1 << 12
    PARAGRAPH_CLOSER = 1 << 13  # a start tag that closes an open `p` and does nothing more
    SCOPED_END = 1 << 14  # an end tag that closes its element if that is in scope
    HEAD_CONTENT = 1 << 15  # follows the rules for "in head", even in the body
    OWN_START_RULE = 1 << 16  # the start tag does more than insert an element and perhaps close a `p`
    OWN_END_RULE = 1 << 17  # the end tag does more than pop, even if it names the current node
    LIST_SCOPE = 1 << 18  # like SCOPE, for "in list item scope"
    TABLE_SCOPE = 1 << 19  # like SCOPE, for "in table scope"
    SVG = 1 << 20
    MATHML = 1 << 21
    HTML_POINT = 1 << 22  # a foreign element whose content is HTML
    TEXT_POINT = 1 << 23  # a MathML element whose text and most start tags are HTML
    VISIBLE = 1 << 24  # a start tag that rules out a frameset
    SHADOW_ROOT = 1 << 25  # marks an open `template` that declares a shadow root
    SKIPS_TEXT = 1 << 26  # no rule can read the text here, so it need not be stored
    FOREIGN = SVG | MATHML


cdef Names known_names
cdef uint32_t TRAITS[KNOWN_TAGS + 1]  # the last stands for all other names
cdef uint32_t INHERITED[KNOWN_TAGS + 1]  # which traits an open element takes from the element around it

# A perfect hash of the known names of up to eight bytes.
cdef uint64_t short_multiplier
cdef uint64_t SHORT_KEYS[KNOWN_TAGS]
cdef uint8_t SHORT_SLOTS[1 << SHORT_NAME_BITS]


cdef struct Closing:
    # Tests for the end of an end tag, such as `div>`, in one step: (eight bytes | case_bits) & mask == word.
    # For a name of over seven bytes or an unknown name, `word` is 1 and `mask` is 0, so the test always fails.
    uint64_t word, mask, case_bits
    Py_ssize_t size  # of the name


cdef Closing CLOSINGS[KNOWN_TAGS + 1]


cdef inline uint64_t lower_word(uint64_t word) noexcept nogil:
    """Return eight bytes in lower case. Some bytes that are not letters change too, but none into a letter or digit."""
    return word | (word & 0x4040404040404040ULL) >> 1


cdef inline uint32_t traits_of(int32_t tag) noexcept nogil:
    return TRAITS[min(tag, <int32_t>KNOWN_TAGS)]


cdef uint32_t* inherited_for_text_in(list tags) except NULL:
    """Return a new table like INHERITED, in which all but `tags` inherit SKIPS_TEXT. -1 stands for any unknown name."""
    cdef uint32_t* inherited = <uint32_t*>resized(NULL, KNOWN_TAGS + 1, sizeof(uint32_t))
    cdef int tag
    for tag in range(KNOWN_TAGS + 1):
        inherited[tag] = INHERITED[tag] | SKIPS_TEXT
    for tag in tags:
        inherited[tag if tag >= 0 else <int>KNOWN_TAGS] &= ~SKIPS_TEXT
    return inherited


cdef int32_t text_traits(int32_t tag, int32_t outer) noexcept nogil:
    """Return the traits that an element hands down to its text, given the traits `outer` of its parent.

    This is for trees that the HTML rules here do not build: XHTML, and those from selectolax.
    """
    cdef int32_t traits = outer | traits_of(tag) & (VERBATIM | HIDDEN)
    if outer & SVG and tag in (T_TITLE, T_DESC, T_FOREIGNOBJECT):
        return traits & ~SVG | (0 if tag == T_FOREIGNOBJECT else HIDDEN)
    if outer & MATHML and tag in (T_MI, T_MO, T_MN, T_MS, T_MTEXT, T_ANNOTATION_XML):
        return traits & ~MATHML
    if not outer & FOREIGN and tag in (T_SVG, T_MATH):
        return traits | (SVG if tag == T_SVG else MATHML)
    return traits


cdef inline int32_t short_tag(uint64_t key) noexcept nogil:
    """Return the known tag whose lower-case name is the bytes of `key`, or 0."""
    cdef int32_t tag = SHORT_SLOTS[(key * short_multiplier) >> (64 - SHORT_NAME_BITS)]
    return tag if SHORT_KEYS[tag] == key else 0


cdef bint place_short_names() noexcept:
    """Fill SHORT_SLOTS using `short_multiplier`, and return whether no two names collided."""
    cdef uint8_t* slot
    cdef int tag
    memset(SHORT_SLOTS, 0, sizeof(SHORT_SLOTS))
    for tag in range(KNOWN_TAGS):
        if SHORT_KEYS[tag]:
            slot = &SHORT_SLOTS[(SHORT_KEYS[tag] * short_multiplier) >> (64 - SHORT_NAME_BITS)]
            if slot[0]:
                return False
            slot[0] = tag
    return True


cdef give_trait(uint32_t trait, bytes names):
    for name in names.split():
        TRAITS[find_name(&known_names, slice_of_bytes(name))] |= trait


cdef load_tag_names():
    global short_multiplier
    for tag in Tag:
        # No element can be named like a leaf, since tag names start with a letter.
        name = tag.name[2:].lower().replace("_", "-").encode() if tag else b"#text"
        intern_name(&known_names, slice_of_bytes(name))
        SHORT_KEYS[tag] = int.from_bytes(name, "little") if tag and len(name) <= 8 else 0
        CLOSINGS[tag].word = 1
        if tag and len(name) < 8:
            key = int.from_bytes(name + b">", "little")
            CLOSINGS[tag] = Closing(key, ~0ULL >> (56 - 8 * len(name)), (key & 0x4040404040404040) >> 1, len(name))
    CLOSINGS[<int>KNOWN_TAGS].word = 1
    short_multiplier = 1
    # Try pseudo-random multipliers, from Knuth's linear congruential generator, until the hash is perfect.
    while not place_short_names():
        short_multiplier = short_multiplier * 6364136223846793005ULL + 1442695040888963407ULL


cdef load_traits():
    headings = b" h1 h2 h3 h4 h5 h6 "
    sections = (b" address article aside blockquote center details dir div dl fieldset figcaption figure footer header"
                b" hgroup main menu nav ol section summary ul ")
    table_parts = b" caption col colgroup tbody td tfoot th thead tr "
    head_content = b" base basefont bgsound link meta noframes script style template title "
    void = b" area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr "
    formatting = b" a b big code em font i nobr s small strike strong tt u "
    scope = b" applet caption html marquee object select table td template th "
    special = (sections + headings + table_parts + head_content + void + scope
               + b"body button dd dt form frameset head iframe li listing noembed noscript p plaintext pre search"
                 b" textarea xmp")
    give_trait(BLOCK, sections + headings
               + b"body br caption dd dialog dt form head hr html legend li listing optgroup option p plaintext pre"
                 b" table tbody td textarea tfoot th thead title tr xmp")
    give_trait(VERBATIM, b"listing plaintext pre textarea xmp")
    give_trait(HIDDEN, b"iframe noembed noframes script style")
    give_trait(SPECIAL, special)
    give_trait(SCOPE | LIST_SCOPE, scope)
    give_trait(LIST_SCOPE, b"ol ul")
    give_trait(TABLE_SCOPE, b"html table template")
    give_trait(P_IN_SCOPE, b"p")
    give_trait(IMPLIED_END, b"dd dt li optgroup option p rb rp rt rtc")
    give_trait(HEADING, headings)
    give_trait(FORMATTING, formatting)
    give_trait(VOID, void)
    give_trait(BREAKS_OUT, headings
               + b"b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr"
                 b" ol p pre ruby s small span strike strong sub sup table tt u ul var")
    give_trait(FOSTERS, b"table tbody tfoot thead tr")
    give_trait(TABLE_PART, table_parts)
    give_trait(PARAGRAPH_CLOSER, sections + b"dialog p search")
    give_trait(SCOPED_END, sections + b"button dd dialog dt listing pre search select")
    give_trait(HEAD_CONTENT, head_content)
    give_trait(OWN_START_RULE, special + formatting + b"image math optgroup option rb rp rt rtc svg")
    give_trait(VISIBLE, b"applet area br button dd dt embed hr iframe image img keygen li listing marquee object pre"
                        b" select table textarea wbr xmp")
    give_trait(OWN_END_RULE, table_parts + b"applet body form html marquee object table template")
    for tag in range(KNOWN_TAGS + 1):
        if TRAITS[tag] & PARAGRAPH_CLOSER:
            TRAITS[tag] &= ~OWN_START_RULE
        INHERITED[tag] = VERBATIM | HIDDEN | (0 if TRAITS[tag] & SCOPE or tag == T_BUTTON else P_IN_SCOPE)


load_tag_names()
load_traits()
del globals()["Tag"]  # it was there only to give the names
