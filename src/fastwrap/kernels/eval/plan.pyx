# Copies a plan from Python's tables into the C arrays of a Program, and frees them again.
#
# A plan is a compiled wrapper. plan/tables.py has each table as a list of named tuples, and plan.pxd declares a struct
# with the same fields for each.

ctypedef fused Row:
    int32_t
    Step
    Test
    AttributeKey
    Instruction
    Regex
    Expression
    Reader
    Goal
    Condition
    Rule
    Edge
    Pattern
    Field
    Concept
    Locale
    IndexKey
    Watch
    Query
    QueryNode


cdef int load_table(Row** table, rows) except -1:
    """Allocate a table and fill it from `rows`. Cython converts each row's dict to the struct, by field name."""
    table[0] = <Row*>resized(NULL, len(rows), sizeof(Row))
    for index, row in enumerate(rows):
        if Row is int32_t:
            table[0][<Py_ssize_t>index] = row
        else:
            table[0][<Py_ssize_t>index] = row._asdict()
    return 0


cdef int load_slices(Slice** table, strings) except -1:
    table[0] = <Slice*>resized(NULL, len(strings), sizeof(Slice))
    for index, string in enumerate(strings):
        table[0][<Py_ssize_t>index] = slice_of_buffer(string)
    return 0


cdef int load_lexicons(Program* program, lexicons) except -1:
    """Build each lexicon from a dict of phrases. A phrase outside ASCII is also added as a page's text has it."""
    cdef Py_ssize_t index
    program.lexicons = <Lexicon*>resized(NULL, len(lexicons), sizeof(Lexicon))
    program.lexicon_count = len(lexicons)
    memset(program.lexicons, 0, program.lexicon_count * sizeof(Lexicon))
    for index in range(program.lexicon_count):
        for phrase, value in (<dict?>lexicons[index]).items():
            for spelling in (phrase,) if (<str?>phrase).isascii() else (phrase, as_page_text(phrase)):
                encoded = spelling.encode()
                add_phrase(&program.lexicons[index], slice_of_bytes(encoded), value)
    return 0


cdef int load_prefilter(Program* program, prefilter) except -1:
    program.prefilter = <Prefilter*>resized(NULL, 1, sizeof(Prefilter))
    memset(program.prefilter, 0, sizeof(Prefilter))
    load_slices(&program.prefilter.literals, prefilter.literals)
    load_slices(&program.prefilter.words, prefilter.words)
    program.prefilter.word_count = len(prefilter.words)
    load_table(&program.prefilter.item_types, prefilter.item_types)
    program.prefilter.literal_count = len(prefilter.literals)
    program.prefilter.item_type_count = len(prefilter.item_types)
    program.prefilter.characters, program.prefilter.credit = slice_of_bytes(prefilter.characters), 1
    return 0


cdef int load_tags(Program* program, tables) except -1:
    cdef Py_ssize_t index
    program.known_tags = <int32_t*>resized(NULL, len(tables.tags) + 1, sizeof(int32_t))
    for index in range(len(tables.tags)):
        program.known_tags[index] = find_name(&known_names, program.strings[program.tags[index]])
    if tables.text_tags is not None:
        program.inherited = inherited_for_text_in([program.known_tags[tag] for tag in tables.text_tags])
    return 0


cdef int load_program(Program* program, tables) except -1:
    """Fill a Program from Python's tables. The program points into `tables`, which must outlive it."""
    load_slices(&program.strings, tables.strings)
    load_table(&program.numbers, tables.numbers)
    load_table(&program.tags, tables.tags)
    load_tags(program, tables)
    load_table(&program.steps, tables.steps)
    load_table(&program.tests, tables.tests)
    load_table(&program.attributes, tables.attributes)
    load_table(&program.links, tables.links)
    load_table(&program.regexes, tables.regexes)
    load_table(&program.expressions, tables.expressions)
    load_table(&program.readers, tables.readers)
    load_table(&program.goals, tables.goals)
    load_table(&program.conditions, tables.conditions)
    load_table(&program.rules, tables.rules)
    load_table(&program.edges, tables.edges)
    load_table(&program.patterns, tables.patterns)
    load_table(&program.fields, tables.fields)
    load_table(&program.concepts, tables.concepts)
    load_table(&program.locales, tables.locales)
    load_table(&program.watches, tables.watches)
    if tables.prefilter is not None:
        load_prefilter(program, tables.prefilter)
    load_table(&program.queries, tables.queries)
    load_table(&program.query_nodes, tables.query_nodes)
    load_slices(&program.wide_classes, [wide_class.table for wide_class in tables.wide_classes])
    load_lexicons(program, tables.lexicons)
    load_table(&program.index_keys, tables.index_keys)
    load_slices(&program.index_names, tables.index_names)
    program.index_name_count = len(tables.index_names)
    hash_index_keys(program, len(tables.index_keys))
    program.first_dropped, program.dropped_count = tables.dropped.start, len(tables.dropped)
    program.tables, program.watch_count = <PyObject*>tables, len(tables.watches)
    program.tag_count, program.edge_count = len(tables.tags), len(tables.edges)
    program.pattern_count = len(tables.patterns)
    program.slot_count, program.variable_count = tables.slot_count, tables.variable_count
    program.whole_text, program.has_locales = tables.whole_text, bool(tables.locales or tables.notations_for)
    program.page_model = NULL if tables.page_model is None else &(<PageModel?>tables.page_model).weights
    program.locale_count, program.has_functions = len(tables.locales), bool(tables.functions)
    return 0


cdef void free_program(Program* program) noexcept:
    cdef Py_ssize_t index
    for index in range(program.lexicon_count):
        free_lexicon(&program.lexicons[index])
    if program.prefilter != NULL:
        free(program.prefilter.literals)
        free(program.prefilter.words)
        free(program.prefilter.item_types)
    free(program.prefilter)
    free(program.inherited)
    free(program.known_tags)
    free(program.lexicons)
    free(program.concepts)
    free(program.locales)
    free(program.strings)
    free(program.numbers)
    free(program.tags)
    free(program.steps)
    free(program.tests)
    free(program.attributes)
    free(program.links)
    free(program.regexes)
    free(program.expressions)
    free(program.readers)
    free(program.goals)
    free(program.conditions)
    free(program.rules)
    free(program.edges)
    free(program.patterns)
    free(program.fields)
    free(program.index_keys)
    free(program.index_names)
    free(program.index_table)
    free(program.watches)
    free(program.queries)
    free(program.query_nodes)
    free(program.wide_classes)
