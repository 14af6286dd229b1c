# Declares the flat page: a parsed page as arrays of integers. Only html/ writes it, and every later part reads it.
#
# A node is an index into the arrays of `Nodes`. It is an element, or a leaf (a text node). Text and attributes are not
# copied: they stay in the source, and the arrays hold their offsets. "Ink" is any character but whitespace.
# docs/internals/design.md shows the arrays of a small page.

cpdef enum Syntax:
    HTML_SYNTAX, XHTML_SYNTAX, XML_SYNTAX, JSON_SYNTAX


cdef struct Piece:  # a stretch of the source that holds text
    int32_t position  # how many nodes precede it
    int32_t owner  # its leaf; for hidden text and for whitespace outside a leaf, its element
    int32_t start  # in the source
    int32_t end
    int32_t kind  # flags: HAS_INK and others in tree.pyx, VERBATIM and HIDDEN, and how to decode it (characters.pyx)


cdef struct Nodes:  # in preorder, so the subtree of n is n to last[n]
    int32_t* tag  # T_LEAF for text; from KNOWN_TAGS on, a name in Tree.names
    int32_t* parent  # -1 for the root
    int32_t* last  # the last descendant, or the node itself
    int32_t* attributes  # where they start in the source; 0 for none; ~offset in Tree.merged
    Py_ssize_t count
    Py_ssize_t capacity
    Piece* pieces  # in document order
    Py_ssize_t piece_count
    Py_ssize_t piece_capacity


cdef struct Tree:
    Nodes nodes
    Slice source  # UTF-8, perhaps broken; the tree's holder keeps it alive
    Bytes merged  # the attributes of an `html` or `body` that had several start tags
    Names names  # of the tags from KNOWN_TAGS on
    Syntax syntax
    int32_t first_fragment  # the nodes from here on are HTML that `subhtml` has parsed; INT32_MAX if there are none
    bint repaired  # selectolax built it, and `source` was written to match
    bint quirks  # the page is in the HTML standard's quirks mode
