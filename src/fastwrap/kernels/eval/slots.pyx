# Declares the slot: the working storage that one row of a program's tables has while a page is evaluated.
#
# The tables (plan.pxd) never change, so a step, rule or other row keeps its results, caches and counts in
# `run.slots[row.slot]`. All of it is zero or empty when a page begins. A field that ends in `_hint` is where `seek`,
# the search in a sorted list, last stopped.

cdef struct Counts:  # for `explain` and `bench`
    int64_t tried  # a step's nodes with the right name, a rule's or a condition's targets, or an edge's parents
    int64_t passed  # how many of `tried` were accepted; for an edge its targets, and for an expression its items
    int64_t minimal  # the targets of a rule or an edge that remain when targets that contain others are dropped
    int64_t in_range  # the targets that a rule's range keeps
    int64_t unreadable  # the scripts in which a rule found no JSON that can be read
    int64_t nanoseconds  # that a rule took, if the program is timed


cdef struct StepState:
    int64_t scanned_nodes  # how many nodes the step has scanned on this page
    int64_t last_junction  # the one node that the step reached last time, and how many results were wanted
    int32_t walk_stamp  # marks the nodes that the walks from the present context nodes have passed
    Py_ssize_t candidate_hint, first_match_hint, last_match_hint


cdef struct GoalState:
    int64_t parent_serial  # the run's `parent_serial` when the slot's lists were made
    int64_t text_length  # of the parent in hand, in characters
    int64_t least_gap, most_gap  # in characters, between a target and its landmark
    Py_ssize_t target_hint, low_hint, high_hint


cdef struct RuleState:
    int64_t item_share_used  # by `subitem`, of the room that the page's items may take as JSON
    Py_ssize_t item_hint
    bint has_asked_plain_json, plain_json_answers  # for `subjson`


cdef struct TestState:  # the last search for a test's text, as offsets in the run's text
    int64_t search_start, search_stop
    bint has_hit  # the search stopped at the end of a hit


cdef struct ReaderState:
    const Program* notations  # the locales that were last needed, or NULL
    int32_t language_holder  # what `find_language` gave for them


cdef struct EdgeState:
    Py_ssize_t parent_count  # when the present round of a recursion began


cdef struct ConstantState:  # where a constant has been copied into the run's text
    int32_t start
    int32_t stop  # after the zero byte that ends it; 0 until it is copied


cdef union RowState:  # the table that the slot's row is in says which applies
    StepState step
    GoalState goal
    RuleState rule
    TestState test
    ReaderState reader
    EdgeState edge
    ConstantState constant


cdef struct Slot:
    Ints ints  # the file that evaluates each kind of row says what it keeps in these four lists
    Ints more
    Ints skips
    Spans spans
    RowState state
    Counts counts
