# The flat page. Only html/ writes it; every later part reads it. docs/internals.md has a worked dump.

cpdef enum Syntax:
    HTML_SYNTAX, XHTML_SYNTAX, XML_SYNTAX, JSON_SYNTAX


cdef struct Piece:  # a stretch of the source that holds text
    int32_t position  # how many nodes precede it
    int32_t owner  # its leaf; for hidden text and for whitespace outside a leaf, its element
    int32_t start  # in the source
    int32_t end
    int32_t kind  # flags: whether it has ink, is hidden or verbatim, and how its bytes are read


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
    bint repaired  # selectolax built it, and `source` was written to match
    bint quirks
