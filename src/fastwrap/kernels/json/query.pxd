# Declares the compiled form of the JMESPath queries that queries.pyx evaluates.
#
# A query is a tree of nodes, and the comments on the kinds name the fields of `QueryNode` that each uses. `a.b` is a
# CHAIN_QUERY of two FIELD_QUERY nodes. plan/json_queries.py writes the nodes, and leaves other forms to jmespath.

cpdef enum QueryKind:
    CURRENT_QUERY  # `@`, the value itself
    FIELD_QUERY  # the member called `text`
    INDEX_QUERY  # the item at `first`
    SLICE_QUERY  # the items from `first` to `stop`
    CHAIN_QUERY  # `right` of what `left` gives
    PROJECTION_QUERY  # `right` of each item of `left` that meets any `condition`
    VALUES_QUERY  # the members of `left`, as a list
    FLATTEN_QUERY  # of `left`
    LIST_QUERY  # `left`, and then the items of any `right`, which is a list too
    TEXT_QUERY  # a literal `text`
    NUMBER_QUERY  # a literal `number`, written as `text`
    TRUE_QUERY
    FALSE_QUERY
    NULL_QUERY
    COMPARISON_QUERY  # `first` has a bit for less, for equal and for greater
    OR_QUERY
    AND_QUERY
    NOT_QUERY
    NOT_NULL_QUERY  # these are functions of `left` and `right`
    CONTAINS_QUERY
    STARTS_WITH_QUERY
    ENDS_WITH_QUERY
    LENGTH_QUERY
    TO_ARRAY_QUERY


cdef struct QueryNode:
    int32_t kind
    int32_t left  # this and the next two are the numbers of other nodes; negative for none
    int32_t right
    int32_t condition
    int32_t text  # in the plan's `strings`
    int32_t first
    int32_t stop
    double number


cdef struct Query:
    int32_t root  # the number of its top node
    int32_t is_partial  # jmespath goes on from what the root gives
