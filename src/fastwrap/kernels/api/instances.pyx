# Turns the instances that a run has found into Python objects.
#
# An instance is one occurrence of a pattern, such as one price. The kernels hold it as a Span (eval/spans.pyx), with
# offsets in bytes. Python gets offsets in characters.

cdef dict KIND_NAMES = {NODE: "node", RUN: "run", TEXT: "text", STRING: "string"}


@cython.final
cdef class Instance:
    """One match of a pattern, with its place on the page.

    With `@drop`, nodes and offsets are those of the page after the drop. A match inside markup that the wrapper has
    parsed from a text is a string, which has no place.

    Attributes:
        pattern: The name of its pattern.
        text: Its text.
        parent: The instance that it was found in.
        children: The instances that were found in it.
        kind: `"node"`, `"run"` of siblings, `"text"` for a part of the page's text, or `"string"` for a part of an
            attribute or a script.
        nodes: The numbers of the nodes that a node or a run covers, or of the node that a string came from.
        start: Where it starts in `Page.text`, or `None` for a string.
        end: Where it ends.
    """

    cdef readonly str pattern
    cdef readonly str text
    cdef readonly Instance parent
    cdef list own_children  # None until there is a child, or `children` is asked for
    cdef Span span  # with its offsets in characters

    @property
    def kind(self):
        return KIND_NAMES[self.span.kind]

    @property
    def nodes(self):
        return range(0) if self.span.kind == TEXT else range(self.span.first, max(self.span.first, self.span.last) + 1)

    @property
    def start(self):
        return None if self.span.kind == STRING else self.span.start

    @property
    def end(self):
        return None if self.span.kind == STRING else self.span.end

    @property
    def children(self):
        if self.own_children is None:
            self.own_children = []
        return self.own_children

    def __repr__(self):
        return f"<{self.pattern} {self.kind} {self.text[:40]!r}>"

    def __reduce__(self):
        return Instance, (), (self.pattern, self.text, self.parent, self.own_children, self.span)

    def __setstate__(self, state):
        self.pattern, self.text, self.parent, self.own_children, self.span = state


cdef int locate_text(Run* run, Span* span, Span* text) except -1:
    """Set `text` to a span's text, and give the span its offsets in the page's text, in characters."""
    cdef Span placed
    place(run, span[0], &placed)
    text_of(run, span[0], text)
    if span.kind == RUN and text.start != text.end:
        placed = text[0]
    if span.first > run.nodes.last[0] + (span.kind == TEXT) or span.kind == TEXT and span.last > run.nodes.last[0]:
        span.kind, span.first, span.last = STRING, 0, 0  # it is in a fragment, and has no place on the page
    if span.kind != STRING:
        span.start, span.end = character_offset(&run.text, placed.start), character_offset(&run.text, placed.end)
    return 0


cdef str locate(Run* run, Span* span):
    """Give a span its offsets in characters, and return its text."""
    cdef Span text
    locate_text(run, span, &text)
    spend(run.budget, 40 + 2 * (text.end - text.start))
    return read_str(text_slice(run, text))


cdef list places_of(Run* run, Py_ssize_t pattern):
    """Return the start and end of each of a pattern's instances that covers some of the page's text."""
    cdef const Spans* spans = instances_of(run, pattern)
    cdef Span span, text
    cdef Py_ssize_t index
    cdef list places = []
    spend(run.budget, 40 * spans.size)
    for index in range(spans.size):
        span = spans.data[index]
        locate_text(run, &span, &text)
        if span.kind != STRING and span.start != span.end:
            places.append((span.start, span.end))
    return places


cdef tuple describe_instance(Run* run, Span span):
    """Return a span's kind, first node, last node, start, end and text. A STRING has None for start and end."""
    text = locate(run, &span)
    if span.kind == STRING:
        return span.kind, span.first, max(span.first, span.last), None, None, text
    return span.kind, span.first, span.last, span.start, span.end, text


cdef list linked_instances(Run* run, list names):
    """Return for each pattern its Instance objects, with their parents and children set."""
    cdef list patterns = [], instances, parents
    cdef Instance instance, parent
    cdef const Spans* spans
    cdef const int32_t* bounds
    cdef Py_ssize_t number, index, child
    for number in range(run.program.pattern_count):
        spans, instances = instances_of(run, number), []
        for index in range(spans.size):
            instance = Instance.__new__(Instance)
            instance.pattern, instance.span = names[number], spans.data[index]
            instance.text = locate(run, &instance.span)
            instances.append(instance)
        patterns.append(instances)
    for number in range(run.program.edge_count):
        parents, instances = patterns[run.program.edges[number].parent], patterns[run.program.edges[number].pattern]
        for index in range(len(parents)):
            parent, bounds = parents[index], bounds_under(run, number, index)
            for child in range(bounds[0], bounds[1]):
                (<Instance>instances[child]).parent = parent
            if bounds[0] < bounds[1]:
                parent.own_children = (parent.own_children or []) + instances[bounds[0]:bounds[1]]
    return patterns
