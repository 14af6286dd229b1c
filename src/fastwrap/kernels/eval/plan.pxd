# Declares the plan: a compiled wrapper, as tables of integers that plan/ writes and the kernels only read.
#
# A pattern is a named kind of thing to extract, such as `price`, and an instance is one occurrence of it. A rule starts
# from an instance of its parent pattern (its source) and finds instances of its own pattern (its targets).
# Rows refer to each other by index, and -1 is "none". "In `strings`" means an index into that table of the Program, at
# the end of this file. A `slot` numbers a row's working storage for one page (slots.pyx). A flag is 0 or 1.

cpdef enum Axis:  # the direction in which a step looks from a node, as in XPath
    SELF_AXIS, CHILD_AXIS, DESCENDANT_AXIS
    SUBTREE_AXIS  # descendant-or-self
    QUERY_AXIS  # the descendants, and from the root also the root, as querySelectorAll has it
    ROOT_AXIS
    PARENT_AXIS, ANCESTOR_AXIS, ANCESTOR_OR_SELF_AXIS, LATER_SIBLING_AXIS, EARLIER_SIBLING_AXIS
    COMPUTED_AXIS  # whatever the step's expression gives
    FOLLOWING_AXIS, PRECEDING_AXIS, ATTRIBUTE_AXIS  # only an expression takes these three, and WHOLE_SET
    WHOLE_SET  # no step, but predicates on a set of nodes, as in (//a)[2]


cpdef enum TestKind:
    HAS_ATTRIBUTE, EQUALS, INCLUDES, HAS_WORD, STARTS_WITH, ENDS_WITH, MATCHES  # these look at an attribute's value
    BOTH, EITHER, NEGATED, IS_NAMED  # and, or, not; and a test of the tag
    # These look at a node's place in the tree: see `place_passes` in structure.pyx.
    NEIGHBOUR, SOME_NEIGHBOUR, NTH, AT_POSITION, REACHES, IS_EMPTY, IS_SCOPE, IS_ROOT, IS_SO


cpdef enum Folding:  # when a test ignores the case of letters
    NEVER_FOLD, ALWAYS_FOLD, FOLD_IN_QUIRKS


cpdef enum ConceptKind:  # a concept is a class of texts, such as dates or the words of a list
    WORDS_CONCEPT, REGEX_CONCEPT, NUMBER_CONCEPT, DATE_CONCEPT


cpdef enum ValueType:
    INTEGER_VALUE, NUMBER_VALUE, PRICE_VALUE, DATE_VALUE, DATETIME_VALUE, DURATION_VALUE, BOOLEAN_VALUE, URL_VALUE
    DECIMAL_VALUE, LOCAL_DATETIME_VALUE, JSON_VALUE, FRACTION_VALUE


cpdef enum:
    LONGEST_CONCEPT = 1000  # bytes


cpdef enum AttributeKind:  # WRITTEN is an attribute in the markup; those from ELEMENT_TEXT on are computed
    WRITTEN, INHERITED_OR_WRITTEN, ELEMENT_TEXT, OWN_TEXT, TAG_NAME, INNER_HTML, OUTER_HTML, NORMALISED, LOWER_CASED
    MAIN_TEXT, MARKDOWN, MAIN_MARKDOWN, TABLE_DATA, PAGE_DATA


cpdef enum InstructionKind:  # see regex_instructions.pyx
    REPEAT, LAZY_REPEAT, MARK, FORK, LAZY_FORK, JUMP
    TEXT_START, TEXT_END, LINE_START, LINE_END, WORD_EDGE, ASCII_WORD_EDGE, NO_ASCII_WORD_EDGE


cpdef enum Wide:  # which characters outside ASCII a regex class has; UNKNOWN_WIDE means that RE2 is asked
    NO_WIDE, ALL_WIDE, UNKNOWN_WIDE


cpdef enum GoalKind:
    BEFORE, AFTER, CONTAINS, FIRST_CHILD, LAST_CHILD, CAPTURE, IS_INSTANCE, EACH_INSTANCE, SAME, NOT, CONCEPT, COMPARE


cpdef enum Side:  # the part of a run of siblings that a condition depends on
    WHOLE_RUN, RUN_START, RUN_END


cpdef enum Extraction:  # how a rule finds its targets; SPECIALISE takes them from another pattern's instances
    SUBELEM, SUBSQ, SUBSPLIT, SUBTEXT, SUBATT, SUBJSON, SUBCELL, SUBVALUE, SUBHTML, SUBITEM, SPECIALISE


cpdef enum:  # in place of a lexicon of types
    OUTERMOST_ITEMS = -1
    ANY_TYPED_ITEM = -2


cpdef enum Operator:  # each gives a list of items; the comments say what an Expression holds beside its arguments
    CONSTANT_TEXT  # name
    CONSTANT_NUMBER  # number
    CONTEXT, TOP, PAGE_URL
    INSTANCES_BELOW  # items: the edges that lead to them
    SELECTED  # table_row: a path
    FIRST, FALLBACK, COMBINE, UNIQUE
    JOIN, STRIP  # name
    LOWER, UPPER
    REPLACE  # table_row: a regex; items: strings, and ~n for the match's n-th pair of offsets
    SPLIT  # table_row: a regex
    MAP  # table_row: a lexicon of strings
    MEASURE  # table_row: a regex of units; items: their lexicon, and a reader; number: the factor of a bare one, or 0
    TYPED, ABSOLUTE  # table_row: a reader
    STEP  # items: an Axis and a NodeTest; name; number: the last position that matters, 0 for any, -1 for none
    UNION
    WITH_ID  # table_row: that attribute
    COMPARED  # table_row: 1 less, 2 equal, 4 greater, 8 no number
    HAS_MATCH  # table_row: a regex
    FIRST_TEXT, NUMBER_TEXT, TRUTH_TEXT, FIGURES, EXISTS, IS_TRUE, NOT_TRUE, ANY_TRUE, ALL_TRUE
    POSITION, SIZE, COUNT, SUM, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, FLOOR, CEILING, ROUND
    NAME, LOCAL_NAME, LENGTH, NORMALISE, TRANSLATE, SUBSTRING, TEXT_BEFORE, TEXT_AFTER, HAS_TEXT, HAS_START, HAS_END
    TEXT_WITHOUT


cpdef enum NodeTest:
    ONE_NAME, ANY_NAME, ANY_KIND, ONLY_LEAVES, ONLY_COMMENTS


cpdef enum FieldKind:
    INSTANCES, OWN_VALUE, OWN_ATTRIBUTE


cdef struct Step:  # one step of a path; the steps of a path are neighbours
    int32_t axis
    int32_t tag  # in `tags`, or ANY_ELEMENT, NO_ELEMENT or THE_SOURCE
    int32_t leaves  # a flag: the step takes text nodes
    int32_t test  # in `tests`: what a node must also pass
    int32_t is_last
    int32_t slot  # holds the nodes that the step reached, and its counts
    int32_t first_filter  # in `numbers`: tests that may ask for a node's position along the axis
    int32_t filter_count
    int32_t farthest  # the last position that the filters can keep
    int32_t raw_is_leaf  # a script stands in for the leaf that its text would be
    int32_t scoped  # a flag: the test depends on the path's source, as :scope does
    int32_t attribute  # on the first step: the path ends in this attribute
    int32_t alternative  # on the first step: the next branch of a union
    int32_t always_leads_on  # each node of this step gives the path a result, so the step may stop early too
    int32_t is_junction  # many sources may reach the same one node here
    int32_t first_tag  # in `numbers`: if its tag is ANY_ELEMENT, those that its test allows
    int32_t tag_count
    int32_t asks_only_tags  # the step's test asks for nothing but one of these tags
    int32_t candidates  # the slot that lists the only elements that can pass this step (index_keys.pyx)
    int32_t asks_only_word  # the step's test asks for nothing but the word of its index key
    int32_t holders  # like `candidates`, but the listed elements are ancestors of the step's nodes
    int32_t expression  # for COMPUTED_AXIS


cdef struct IndexKey:  # an attribute that an element has, perhaps with a certain word in it
    int32_t attribute  # in `index_names`
    int32_t word  # in `strings`
    int32_t slot  # lists the elements that have this index key, or another with the same slot
    int32_t is_part  # the word may stand inside another


cdef struct IndexEntry:  # an entry of the hash table of index keys
    uint32_t fingerprint  # the key's hash; 0 in an empty entry
    int32_t index_key


cdef struct Watch:  # what must hold before the rest of a page can be passed over; either of two things will do
    int32_t path  # a path from the root, whose first `needed` nodes must have been scanned to their ends
    int32_t needed
    int32_t hides_extras  # @one drops the others, and a run's report must count them
    int32_t first_tag  # in `numbers`: tags that must neither start in the rest of the page nor be open
    int32_t tag_count
    int32_t may_be_open  # a flag: an open element with one of those tags does no harm
    int32_t attribute  # in `strings`: if set, only the start tags that have this attribute count,
    int32_t word  # and only if its value holds this, in any case


cdef struct Prefilter:  # what a page must have to give any instance; see plan/prefilter.py
    Slice* literals
    Slice* words
    int32_t* item_types
    Py_ssize_t literal_count, word_count, item_type_count
    Slice characters
    int64_t credit  # see base/shortcuts.pyx


cdef struct Test:  # a condition on one node; its kind says which fields count
    int32_t kind
    int32_t left  # with `right`, the operands of BOTH, EITHER and NEGATED; also the test of a neighbour or sibling
    int32_t right
    int32_t attribute  # for the kinds that look at a value
    int32_t value  # in `strings`: what that is compared with
    int32_t regex  # for MATCHES
    int32_t folding  # when to use the test `folded` instead, which ignores case
    int32_t folded
    int32_t tag  # for IS_NAMED, with `leaves`, as in a Step
    int32_t leaves
    int32_t axis  # for NEIGHBOUR and SOME_NEIGHBOUR
    int32_t step  # for NTH and AT_POSITION: the positions `step` times n plus `offset`
    int32_t offset
    int32_t from_end  # a flag: positions count from the last node
    int32_t path  # for REACHES: a path that must find a node
    int32_t expression  # for IS_SO: an XPath expression that must be true
    int32_t scoped  # a flag: the test depends on the path's source
    int32_t slot


cdef struct AttributeKey:  # an attribute that the program reads, written or computed
    int32_t kind
    int32_t name  # in `strings`; for NORMALISED and LOWER_CASED, the AttributeKey that the value is made from
    int32_t slot  # keeps each node's value, for all rules


cdef struct Instruction:  # one item of a regular expression, as the kernel matches it
    int32_t kind
    int32_t members  # in `strings`: 256 flags, for the bytes that may start a member of the class
    int32_t wide  # which characters outside ASCII belong: a Wide, or the one code point
    int32_t wide_class  # for UNKNOWN_WIDE
    int32_t least  # the fewest repeats; a MARK's number; for a FORK or a JUMP, the distance to its destination
    int32_t most  # the most repeats
    int32_t leads  # every match starts with this repeat, so if one start inside its stretch fails, all do
    int32_t first_bytes  # in `strings`: 256 flags, for the bytes at which a match from here on can start; or -1 for any


cdef struct Regex:
    int32_t whole  # a flag: the regex must match all of the text
    int32_t literal  # in `strings`: bytes that every match holds
    int32_t first_link  # in `links`: its first Instruction
    int32_t link_count  # 0 if only RE2 can match it
    int32_t prefix  # in `strings`: bytes that every match starts with
    int32_t openings  # in `strings`: 256 flags for the first byte of a match, then two ranges that hold the ASCII ones
    int32_t second_bytes  # in `strings`: 256 flags, for the bytes that may follow a first character in ASCII
    int32_t first_variable  # in `numbers`: the variables that its groups bind
    int32_t variable_count
    int32_t first_concept  # in `numbers`: one for each \var
    int32_t concept_count
    int32_t is_one_concept  # it is a \var and nothing else
    int32_t has_boundaries  # it has a \b that is to know all of Unicode's letters
    int32_t is_label  # only its matches of whole words count


cdef struct Concept:
    int32_t kind
    int32_t lexicon  # of its words
    int32_t locale  # for numbers and dates
    int32_t regex  # tests a whole text
    int32_t finder  # the regex that finds its mentions


cdef struct Goal:  # one predicate among a rule's conditions, such as `before` or `contains`
    int32_t kind
    int32_t subject  # the variable that it is about
    int32_t other  # a second variable that it reads
    int32_t path  # finds the landmark (the node or text that the goal looks for), unless `regex` does
    int32_t regex
    int32_t attribute  # for CAPTURE
    int32_t pattern  # for IS_INSTANCE and EACH_INSTANCE
    int32_t edge  # set if only that pattern's instances under the same parent count
    int32_t found  # the variable that it binds
    int32_t distance  # the variable that gets the distance to the landmark
    int32_t measured  # whether distances matter
    int64_t low  # with `high`, the bounds of that distance: in characters, or in millionths of a percent
    int64_t high
    int32_t low_in_characters
    int32_t high_in_characters
    int32_t sieve  # goals about the landmark alone, solved once for each
    int32_t inner  # goals that are solved for each binding
    int32_t next  # the next goal of the same list
    int32_t prefers_exact_label  # it counts in the run's `inexact_labels` if only a part of a longer label matched
    int32_t needs_label_element  # a label is exact only if it has an element to itself
    int32_t concept
    int32_t orders  # for a comparison: 1 less, 2 equal, 4 greater
    int32_t text  # in `strings`: the constant that a comparison uses, unless that is `number`
    double number
    int32_t slot


cdef struct Condition:  # a list of goals that a rule's target must satisfy
    int32_t goal  # the first of the list
    int32_t side  # which part of a `subsq` run it depends on
    int32_t slot  # counts the targets tried, and those that passed


cdef struct Rule:
    int32_t extraction
    int32_t path
    int32_t first  # the steps that test the first and the last child of a run
    int32_t last
    int32_t regex
    int32_t attribute
    int32_t base  # for SPECIALISE: the edge whose instances are the candidates
    int32_t header  # for `subcell`: the test of the header cell
    int32_t column  # for `subcell` with no header: the column, from 0
    int32_t query  # for `subjson`
    int32_t expression  # for `subvalue`
    int32_t item_types  # for `subitem`: a lexicon
    int32_t scripts  # for `subjson`: the parent pattern, if its instances all belong to the page and so compete
    int32_t keeps_source  # only `subjson` reads its targets, so they need not be serialised
    int32_t key  # of the schema, where JSON that cannot be read is counted
    int32_t first_condition
    int32_t condition_count
    int32_t low  # with `high`, the range of targets to keep: from 1, inclusive, and negative from the end
    int32_t high
    int32_t most  # how many of its targets can reach the output
    int32_t prefers_exact_labels  # it keeps the targets that needed the fewest matches of a part of a label
    int32_t rank  # its place among the rules of its pattern
    int32_t slot  # counts targets: proposed, accepted, minimal, in range


cdef struct Edge:  # the rules that give one pattern its instances under one parent pattern
    int32_t parent
    int32_t pattern
    int32_t first_rule
    int32_t rule_count
    int32_t fallbacks  # only the first rule with targets counts
    int32_t skips_empty  # among fallbacks, a rule whose targets have no text does not count
    int32_t minimal  # a target that contains another is dropped
    int32_t in_rule_order  # targets are in the order of the rules, not of the document
    int32_t recursive  # each target must be smaller than its parent, so that the recursion ends
    int32_t ends_stratum  # edges that feed each other are neighbours, and this is the last of them
    int32_t slot  # counts parents, merged targets, and instances


cdef struct Expression:  # a transform, a type, or a part of an XPath
    int32_t operator
    int32_t first_argument  # in `numbers`: other expressions
    int32_t argument_count
    int32_t first_item  # in `numbers`: constants, which the Operator's comment explains
    int32_t item_count
    int32_t table_row  # an index into the table that the Operator's comment names
    int32_t name  # in `strings`; for a step to elements, in `tags`
    double number
    int32_t slot  # counts its items, and keeps the first for `explain`


cdef struct Reader:  # how to read a text as a typed value
    int32_t type  # a ValueType
    int32_t locale  # if none, the page's
    int32_t format  # in `strings`
    int32_t zone  # in the tables' `zones`
    int32_t zone_names  # a lexicon
    int32_t slot  # keeps the page's notations


cdef struct Pattern:
    int32_t reader  # if it has a type
    int32_t slot  # holds its instances


cdef struct Field:  # how to fill the schema's key of the same number
    int32_t kind
    int32_t pattern  # whose instances it holds; otherwise that of its object
    int32_t attribute
    int32_t one  # a flag: the field holds one value, not a list
    int32_t first_member  # the fields of an instance; none if that is written as its value
    int32_t member_count
    int32_t first_route  # in `numbers`: the edges that lead from the object's pattern to this one
    int32_t route_count
    int32_t needs_sorting  # its instances come by several routes
    int32_t has_rivals  # its pattern's rules are fallbacks, and have several parents
    int32_t is_map  # its two members are a key and a value


cdef struct Program:
    Slice* strings
    int32_t* numbers  # lists that rows point into
    int32_t* tags  # in `strings`
    Step* steps
    Test* tests
    AttributeKey* attributes
    Instruction* links  # the instructions of all regexes
    Regex* regexes
    Expression* expressions
    Reader* readers
    Goal* goals
    Condition* conditions
    Rule* rules
    Edge* edges  # in the order in which they are evaluated
    Pattern* patterns  # the first is `document`
    Field* fields  # the first is the page's record
    IndexKey* index_keys
    Slice* index_names
    IndexEntry* index_table
    Watch* watches  # none if the whole page can matter
    Prefilter* prefilter  # NULL if any page may give an instance
    uint32_t* inherited  # for the scanner, if only the text inside some tags is needed; see `inherited_for_text_in`
    int32_t* known_tags  # for each of `tags`, its number if that is the same on every page, or else -1
    Query* queries
    QueryNode* query_nodes
    Slice* wide_classes  # by code point: 0 not yet known, 1 outside the class, 2 inside
    Concept* concepts
    Locale* locales
    Lexicon* lexicons
    const ModelWeights* page_model  # if it asks for main content or `pagedata`
    Py_ssize_t lexicon_count, tag_count, edge_count, pattern_count, slot_count, variable_count
    Py_ssize_t index_name_count, part_key_count, index_mask, watch_count, locale_count
    Py_ssize_t first_dropped, dropped_count  # in `numbers`: the paths of @drop
    bint whole_text  # otherwise a node's text is laid out only when it is asked for
    bint has_locales
    bint has_functions  # some fields have a Python function, in `tables.functions`
    bint keeps_all  # find also the instances that @one leaves out
    bint counts_extras  # the instances that @one leaves out must at least be counted
    bint explaining  # no step may stop early, since all that it would give is counted
    bint timed  # measure the time of each rule and stage
    PyObject* tables  # for what only Python can run
