# Declares the tape: a page's record as a flat array of cells, in the order in which they are written.
#
# A cell is one value, and the cell of a list or an object is followed by its members. {"tags": ["a", "b"]} is
#     OBJECT_CELL (size 1), LIST_CELL (size 2), TEXT_CELL "a", TEXT_CELL "b"
# Every extractor makes a tape, and every output format is written from one. All that can fail happens while the tape is
# made, so a writer never leaves half a page behind.

cdef enum CellKind:
    NULL_CELL, TEXT_CELL, LIST_CELL, OBJECT_CELL, INTEGER_CELL, NUMBER_CELL, DATE_CELL, TIME_CELL, BOOLEAN_CELL
    DURATION_CELL, LOCAL_TIME_CELL
    DECIMAL_CELL  # a count of millionths
    JSON_CELL  # a text that is a JSON object or array
    MAP_CELL  # its members are a key, a value, a key, and so on


cdef struct Cell:
    int32_t kind
    int32_t key  # the number of its key in the schema; the items of a list have the list's key
    int32_t start  # of a text, in the tape's `text`
    int32_t size  # bytes of text, or how many members follow; a number or the like fills both `start` and this


cdef struct Cells:
    Cell* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef enum Tally:  # what the report counts for each key
    SEEN, FILLED, EXTRAS, MISTYPED  # places for a value; those with one; values left out; values that could not be read
    FIGURE_TEXTS, LINK_TEXTS, SHORT_TEXTS, LONG_TEXTS  # the kinds of text in a sample
    COUNTERS  # how many counters there are


cdef struct Tape:
    Cells record
    Cells rows  # the record flattened: an object for each row
    Py_ssize_t row_count
    Cells inherited  # what the next rows begin with: where the page came from, and the values of the objects above
    Bytes* text  # the buffer that text cells point into; the tape does not own it
    Ints remarks  # counts that the cells do not show, as triples of a key, a Tally and an amount
    Bytes outer  # a stack of the containers around the present cell, for whatever walks the tape
