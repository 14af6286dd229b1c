# The tape: a page's record as cells, in the order in which they are written. Every extractor makes one, and every
# format is written from one. All that can fail happens while it is made, so a writer never leaves half a page behind.

cdef enum CellKind:
    NULL_CELL, TEXT_CELL, LIST_CELL, OBJECT_CELL, INTEGER_CELL, NUMBER_CELL, DATE_CELL, TIME_CELL, BOOLEAN_CELL
    DURATION_CELL
    MAP_CELL  # its members are a key, a value, a key, and so on


cdef struct Cell:
    int32_t kind
    int32_t key  # in the schema; the items of a list have the list's
    int32_t start  # of a text, in the tape's
    int32_t size  # bytes of text, or how many members follow; any other value takes up this and `start`


cdef struct Cells:
    Cell* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef enum Tally:  # what the report counts for each key
    SEEN, FILLED, EXTRAS, MISTYPED
    FIGURE_TEXTS, LINK_TEXTS, SHORT_TEXTS, LONG_TEXTS  # in a sample
    COUNTERS


cdef struct Tape:
    Cells record
    Cells rows  # the record flattened: an object for each
    Py_ssize_t row_count
    Cells inherited  # what the rows in hand begin with: their provenance, and their ancestors' values
    Bytes* text  # not its own
    Ints remarks  # what the cells do not show, as triples of a key, a counter and an amount
    Bytes outer  # the containers around the cell in hand, for whatever walks the tape
