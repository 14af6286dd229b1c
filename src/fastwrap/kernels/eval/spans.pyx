# Declares Span, which is what an instance or a variable stands for, and sorts and compares spans.
#
# A span is a node, a run of siblings, or a stretch of text. Nodes are numbered in document order, so a subtree is the
# range from `first` to `last`. Texts are byte offsets into the run's text buffer (run.pyx). The `origin` of a STRING
# says where its text came from, which decides, for example, whether a number in it is in the page's locale.

cpdef enum SpanKind:
    NODE
    RUN  # neighbouring children of one node
    TEXT  # part of the page's text
    STRING  # other text: an attribute's value, or a script's
    VALUE  # a number, a date or a distance, which only a variable or an expression can hold
    TOP_NODE  # this and the next two are XPath's, and only an expression can hold them
    ATTRIBUTE_NODE
    COMMENT_NODE
    ROUTED_INSTANCE  # an instance on its way into a record, in output/records.pyx


cdef enum:  # the `origin` of a STRING that is not simply a node's attribute or raw text
    A_JSON_NUMBER = -1
    READ_JSON = -2  # its character references are decoded
    UNREAD_JSON_LD = -3
    MACHINE_TEXT = -4  # an attribute such as `content`, or a constant
    PAGE_TEXT = -5
    OTHER_TEXT = -6
    REPOINTED_TEXT = -7  # the wrapper has put a point or a comma into it
    ITEM_JSON = -8  # an item, or a part of one
    ORIGINS = 16  # `with_reader` packs a type's reader into the origin, in multiples of this


# A span's `kind` says which name of each union applies. Cython has no anonymous unions, so the struct is written in C.
cdef extern from *:
    """
    typedef struct {
        int32_t kind;
        union { int32_t first, instance; };
        union { int32_t last, origin, piece, edge; struct { uint32_t is_for_machines: 1, place: 31; }; };
        int32_t start;
        union { int32_t end, last_child, rank; };
    } Span;
    """
    ctypedef struct Span:
        int32_t kind
        # The nodes that it covers, or for a TEXT may cover. A STRING and an ATTRIBUTE_NODE have only `first`, which is
        # their element. For a COMMENT_NODE, `first` is the node before it.
        int32_t first
        int32_t last
        # Its bytes in the text buffer. A NODE or a RUN gets them only from `place`.
        int32_t start
        int32_t end
        int32_t last_child  # RUN, until it is placed
        int32_t origin  # STRING: its node, or one of the negative origins above
        int32_t piece  # COMMENT_NODE: its index in the tree's pieces
        int32_t place  # ATTRIBUTE_NODE: its position among its element's attributes, from 1
        bint is_for_machines  # ATTRIBUTE_NODE: its value has one notation in all locales, as `content` has
        int32_t instance  # ROUTED_INSTANCE: its number among the instances of its pattern
        int32_t edge  # ROUTED_INSTANCE: the edge that gave it
        int32_t rank  # ROUTED_INSTANCE: the rank of its rule, if the rules are fallbacks


cdef struct Spans:
    Span* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef inline bint is_nodes(int32_t kind) noexcept nogil:
    return kind == NODE or kind == RUN


cdef inline Span span_of(int32_t kind, int32_t first, int32_t last, int32_t start, int32_t end) noexcept nogil:
    cdef Span span
    span.kind, span.first, span.last, span.start, span.end = kind, first, last, start, end
    return span


cdef inline Span span_of_value(double value) noexcept nogil:
    """Return a VALUE span. The number's eight bytes lie in `start` and `end`."""
    cdef Span span = span_of(VALUE, 0, 0, 0, 0)
    memcpy(&span.start, &value, sizeof(double))
    return span


cdef inline double value_of(Span span) noexcept nogil:
    cdef double value
    memcpy(&value, &span.start, sizeof(double))
    return value


cdef inline Span part_of(Span text, int32_t start, int32_t end) noexcept nogil:
    """Return the span for a part of a TEXT or a STRING."""
    return span_of(text.kind, text.first, text.first if text.kind == STRING else text.last, start, end)


cdef inline int reserve_spans(Spans* spans, Py_ssize_t size) except -1 nogil:
    if unlikely(size > spans.capacity):
        spans.data = <Span*>grown(spans.data, &spans.capacity, size, sizeof(Span))
    return 0


cdef inline int append_span(Spans* spans, Span span) except -1 nogil:
    reserve_spans(spans, spans.size + 1)
    spans.data[spans.size] = span
    spans.size += 1
    return 0


cdef inline int32_t right_edge(const Span* span) noexcept nogil:
    return span.last if is_nodes(span.kind) else span.end


cdef inline int64_t order_key(const Span* span) noexcept nogil:
    """Return a key that sorts spans in document order, the outer before the inner.

    Equal keys mean the same nodes, or the same substring.
    """
    return <int64_t>(span.first if is_nodes(span.kind) else span.start) << 32 | (INT32_MAX - right_edge(span))


cdef inline bint same_span(const Span* a, const Span* b) noexcept nogil:
    return is_nodes(a.kind) == is_nodes(b.kind) and order_key(a) == order_key(b)


cdef inline Py_ssize_t end_of_sorted_stretch(const Span* spans, Py_ssize_t index, Py_ssize_t count) noexcept nogil:
    """Return the index after the sorted stretch of spans that starts at `index`."""
    index += 1
    while index < count and order_key(&spans[index - 1]) <= order_key(&spans[index]):
        index += 1
    return min(index, count)


cdef int sort_spans(Span* spans, Py_ssize_t count, Spans* spare) except -1 nogil:
    """Sort spans stably by merging the stretches that are already sorted. A few sorted lists merge in linear time."""
    cdef Py_ssize_t left, middle, right, stop, out
    while end_of_sorted_stretch(spans, 0, count) < count:
        reserve_spans(spare, count)
        out = 0
        while out < count:
            left = out
            right = middle = end_of_sorted_stretch(spans, left, count)
            stop = end_of_sorted_stretch(spans, middle, count)
            while out < stop:
                if right == stop or left < middle and order_key(&spans[left]) <= order_key(&spans[right]):
                    spare.data[out] = spans[left]
                    left += 1
                else:
                    spare.data[out] = spans[right]
                    right += 1
                out += 1
        memcpy(spans, spare.data, count * sizeof(Span))
    return 0


cdef int sort_once_each(Spans* spans, Py_ssize_t base, Spans* spare) except -1 nogil:
    """Sort spans[base:] and drop repeats."""
    cdef Py_ssize_t kept = base, index
    if spans.size - base < 2:
        return 0
    sort_spans(spans.data + base, spans.size - base, spare)
    for index in range(base + 1, spans.size):
        if order_key(&spans.data[index]) != order_key(&spans.data[kept]):
            kept += 1
            spans.data[kept] = spans.data[index]
    spans.size = kept + 1
    return 0


cdef inline void keep_slice(Spans* spans, Py_ssize_t base, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Replace spans[base:] by spans[start:stop]."""
    if start != base and stop > start:
        memmove(spans.data + base, spans.data + start, (stop - start) * sizeof(Span))
    spans.size = base + max(0, stop - start)


cdef void keep_minimal(Spans* spans, Py_ssize_t base) noexcept nogil:
    """Drop from the sorted spans[base:] each one that contains another."""
    cdef Py_ssize_t kept = spans.size - 1, index
    if kept <= base:
        return
    for index in range(spans.size - 2, base - 1, -1):
        if right_edge(&spans.data[index]) < right_edge(&spans.data[kept]):
            kept -= 1
            spans.data[kept] = spans.data[index]
    keep_slice(spans, base, kept, spans.size)


cdef inline bint is_smaller(Span target, Span parent) noexcept nogil:
    """Return whether a target is smaller than its parent. A recursive rule keeps only such targets, so it ends."""
    if parent.kind == STRING or parent.kind == TEXT and target.kind == TEXT:
        return target.end - target.start < parent.end - parent.start
    if target.kind == STRING:
        return True
    if target.first == parent.first and target.last == parent.last:
        return target.kind == NODE and parent.kind != NODE or target.kind == TEXT
    return parent.first <= target.first and target.last <= parent.last
