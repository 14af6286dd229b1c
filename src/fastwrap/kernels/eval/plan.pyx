# A compiled wrapper as the kernels read it. plan/tables.py documents each table; -1 means "none".

cpdef enum Axis:
    SELF_AXIS, CHILD_AXIS, DESCENDANT_AXIS
    SUBTREE_AXIS  # descendant-or-self
    QUERY_AXIS  # the descendants, and from the root also the root, as querySelectorAll has it
    ROOT_AXIS
    PARENT_AXIS, ANCESTOR_AXIS, LINEAGE_AXIS, FOLLOWING_AXIS, PRECEDING_AXIS  # the last two are of siblings


cpdef enum TestKind:
    HAS_ATTRIBUTE, EQUALS, INCLUDES, HAS_WORD, STARTS_WITH, ENDS_WITH, MATCHES
    BOTH, EITHER, NEGATED, IS_NAMED
    NEIGHBOUR, SOME_NEIGHBOUR, NTH, AT_POSITION, REACHES, IS_EMPTY, IS_SCOPE, IS_ROOT


cpdef enum Folding:
    NEVER_FOLD, ALWAYS_FOLD, FOLD_IN_QUIRKS


cpdef enum ConceptKind:
    WORDS_CONCEPT, REGEX_CONCEPT, NUMBER_CONCEPT, DATE_CONCEPT


cpdef enum ValueType:
    TEXT_VALUE, INTEGER_VALUE, NUMBER_VALUE, DATE_VALUE, URL_VALUE


cpdef enum:
    LONGEST_CONCEPT = 1000  # bytes


cpdef enum AttributeKind:
    WRITTEN, INHERITED_OR_WRITTEN, ELEMENT_TEXT, OWN_TEXT, TAG_NAME, INNER_HTML, OUTER_HTML, NORMALISED, LOWER_CASED


cpdef enum LinkKind:
    REPEAT, LAZY_REPEAT, MARK, TEXT_START, TEXT_END, LINE_START, LINE_END


cpdef enum Wide:
    NO_WIDE, ALL_WIDE, UNKNOWN_WIDE


cpdef enum GoalKind:
    BEFORE, AFTER, CONTAINS, FIRST_CHILD, LAST_CHILD, CAPTURE, IS_INSTANCE, EACH_INSTANCE, SAME, NOT, CONCEPT, COMPARE


cpdef enum Side:
    WHOLE_RUN, RUN_START, RUN_END


cpdef enum Extraction:
    SUBELEM, SUBSQ, SUBSPLIT, SUBTEXT, SUBATT, SUBJSON, SUBCELL, SPECIALISE


cpdef enum FieldKind:
    INSTANCES, OWN_VALUE, OWN_ATTRIBUTE


cdef struct Step:
    int32_t axis, tag, leaves, test, is_last, slot
    int32_t first_filter, filter_count, farthest, raw_is_leaf, scoped, attribute, alternative
    int32_t always_leads_on, is_junction


cdef struct Test:
    int32_t kind, left, right, attribute, value, regex, slot
    int32_t folding, folded, tag, leaves, axis, step, offset, from_end, path, scoped


cdef struct AttributeKey:
    int32_t kind, name, slot


cdef struct Link:
    int32_t kind, members, wide, least, most


cdef struct Regex:
    int32_t whole, literal, first_link, link_count, first_variable, variable_count
    int32_t first_concept, concept_count, is_one_concept, has_boundaries


cdef struct Concept:
    int32_t kind, lexicon, locale, regex, finder


cdef struct Goal:
    int32_t kind, subject, other, path, regex, attribute, pattern, edge, found, distance
    int32_t measured, low_in_characters, high_in_characters, sieve, inner, next, slot
    int32_t concept, orders, text
    int64_t low, high
    double number


cdef struct Condition:
    int32_t goal, side, slot


cdef struct Rule:
    int32_t extraction, path, first, last, regex, attribute, base, first_condition, condition_count, low, high, slot
    int32_t header, column, query, most, rank


cdef struct Edge:
    int32_t parent, pattern, first_rule, rule_count, minimal, in_rule_order, recursive, ends_stratum, slot
    int32_t fallbacks, skips_empty


cdef struct Pattern:
    int32_t first_field, field_count, type, reader, slot


cdef struct Field:
    int32_t kind, key, pattern, attribute, one, first_route, route_count, needs_sorting, has_rivals, level


cdef struct Program:
    Slice* strings
    int32_t* numbers
    int32_t* tags
    Step* steps
    Test* tests
    AttributeKey* attributes
    Link* links
    Regex* regexes
    Goal* goals
    Condition* conditions
    Rule* rules
    Edge* edges
    Pattern* patterns
    Field* fields
    Concept* concepts
    Locale* locales
    Lexicon* lexicons
    Slice* json_keys
    Py_ssize_t lexicon_count, first_dropped, dropped_count
    Py_ssize_t tag_count, edge_count, pattern_count, field_count, slot_count, variable_count
    Py_ssize_t first_column, column_count, first_level, level_count
    bint whole_text
    bint has_locales
    bint keeps_all  # also the instances that @one leaves out
    bint explaining  # no step may stop early, since all that it would give is counted
    bint timed
    PyObject* queries  # a list of what `subjson` runs
    PyObject* url_resolver
    PyObject* matchers  # a list, by regex
    PyObject* keys  # a list of str, by the `key` of a field


ctypedef fused Row:
    int32_t
    Step
    Test
    AttributeKey
    Link
    Regex
    Goal
    Condition
    Rule
    Edge
    Pattern
    Field
    Concept
    Locale


cdef int load_table(Row** table, rows) except -1:
    table[0] = <Row*>resized(NULL, len(rows), sizeof(Row))
    for at, row in enumerate(rows):
        if Row is int32_t:
            table[0][<Py_ssize_t>at] = row
        else:
            table[0][<Py_ssize_t>at] = row._asdict()
    return 0


cdef int load_slices(Slice** table, strings) except -1:
    table[0] = <Slice*>resized(NULL, len(strings), sizeof(Slice))
    for at, string in enumerate(strings):
        table[0][<Py_ssize_t>at] = slice_of_bytes(string)
    return 0


cdef int load_lexicons(Program* program, lexicons) except -1:
    cdef Py_ssize_t at
    program.lexicons = <Lexicon*>resized(NULL, len(lexicons), sizeof(Lexicon))
    program.lexicon_count = len(lexicons)
    memset(program.lexicons, 0, program.lexicon_count * sizeof(Lexicon))
    for at in range(program.lexicon_count):
        for phrase, value in (<dict?>lexicons[at]).items():
            for spelling in (phrase,) if (<str?>phrase).isascii() else (phrase, as_page_text(phrase)):
                encoded = spelling.encode()
                add_phrase(&program.lexicons[at], slice_of_bytes(encoded), value)
    return 0


cdef int load_program(Program* program, tables) except -1:
    """The program points into `tables`, which must outlive it."""
    load_slices(&program.strings, tables.strings)
    load_slices(&program.json_keys, tables.json_keys)
    load_table(&program.numbers, tables.numbers)
    load_table(&program.tags, tables.tags)
    load_table(&program.steps, tables.steps)
    load_table(&program.tests, tables.tests)
    load_table(&program.attributes, tables.attributes)
    load_table(&program.links, tables.links)
    load_table(&program.regexes, tables.regexes)
    load_table(&program.goals, tables.goals)
    load_table(&program.conditions, tables.conditions)
    load_table(&program.rules, tables.rules)
    load_table(&program.edges, tables.edges)
    load_table(&program.patterns, tables.patterns)
    load_table(&program.fields, tables.fields)
    load_table(&program.concepts, tables.concepts)
    load_table(&program.locales, tables.locales)
    load_lexicons(program, tables.lexicons)
    program.first_dropped, program.dropped_count = tables.dropped.start, len(tables.dropped)
    program.queries, program.url_resolver = <PyObject*>tables.queries, <PyObject*>tables.url_resolver
    program.tag_count, program.edge_count = len(tables.tags), len(tables.edges)
    program.pattern_count, program.field_count = len(tables.patterns), len(tables.fields)
    program.slot_count, program.variable_count = tables.slot_count, tables.variable_count
    program.first_column, program.column_count = tables.columns.start, len(tables.columns)
    program.first_level, program.level_count = tables.levels.start, len(tables.levels)
    program.whole_text, program.has_locales = tables.whole_text, bool(tables.locales)
    program.matchers = <PyObject*>tables.matchers
    program.keys = <PyObject*>tables.keys
    return 0


cdef void free_program(Program* program) noexcept:
    cdef Py_ssize_t at
    for at in range(program.lexicon_count):
        free_lexicon(&program.lexicons[at])
    free(program.lexicons)
    free(program.concepts)
    free(program.locales)
    free(program.strings)
    free(program.json_keys)
    free(program.numbers)
    free(program.tags)
    free(program.steps)
    free(program.tests)
    free(program.attributes)
    free(program.links)
    free(program.regexes)
    free(program.goals)
    free(program.conditions)
    free(program.rules)
    free(program.edges)
    free(program.patterns)
    free(program.fields)
