# Evaluates XPath's operators and functions, such as `=`, `+`, count() and substring().
#
# Each `push_` function puts its result on `run.items`, the stack that expressions.pyx explains. The planner
# (plan/xpath.py) has put in every conversion, so each argument already has the right type. A truth value is the number
# 0 or 1.

cdef enum:  # the outcomes of a comparison; a COMPARED expression has a bit for each that it accepts
    COMPARES_LESS = 1
    COMPARES_EQUAL = 2
    COMPARES_GREATER = 4
    COMPARES_UNORDERED = 8  # two different texts, or a NaN


cdef inline int take_one(Run* run, int32_t index, Span context, Span* item) except -1 nogil:
    """Set `item` to the first item of expression `index`, and return whether it gives any."""
    cdef Py_ssize_t base = run.items.size
    push_items(run, index, context, 1)
    if run.items.size == base:
        return False
    item[0], run.items.size = run.items.data[base], base
    return True


cdef double number_argument(Run* run, const Expression* expr, Py_ssize_t number, Span context) except? -1 nogil:
    """Evaluate argument `number` of an expression, which is a number, and return it."""
    cdef Span item
    take_one(run, argument(run, expr, number), context, &item)
    return value_of(item)


cdef int evaluates_true(Run* run, int32_t index, Span context) except -1 nogil:
    cdef Span item
    take_one(run, index, context, &item)
    return value_of(item) != 0


cdef double number_of_item(Run* run, Span item) except? -1 nogil:
    """Return an item's text as a number, or NaN, as XPath's number() does."""
    cdef Reading reading
    as_string(run, item, &item)
    spend(run.budget, (item.end - item.start) >> 3)
    return reading.number if read_plain_decimal(without_spaces(text_slice(run, item)), &reading) else NAN


cdef inline double rounded(double number) noexcept nogil:
    """Round to the nearest integer, and a half upward."""
    return floor(number) + (number - floor(number) >= 0.5)


cdef int push_number_text(Run* run, double number) except -1 nogil:
    """Push a number as a text, with no exponent."""
    if fabs(number) < 1e15 and number == floor(number):
        run.scratch.size = 0
        append_text(&run.scratch, "-" if number < 0 else "")
        append_digits(&run.scratch, <uint64_t>fabs(number), 1)
        return push_text(run, contents(&run.scratch), MACHINE_TEXT)
    with gil:
        from decimal import Decimal

        digits = f"{Decimal(repr(number)).normalize():f}".encode()
        return push_text(run, slice_of_bytes(digits), MACHINE_TEXT)


cdef int order_of(Run* run, Span a, Span b) except -1 nogil:
    """Return the outcome of comparing two numbers or two texts."""
    if a.kind != VALUE:
        spend(run.budget, 1 + (min(a.end - a.start, b.end - b.start) >> 4))
        return COMPARES_EQUAL if slices_equal(text_slice(run, a), text_slice(run, b)) else COMPARES_UNORDERED
    spend(run.budget, 1)
    return (COMPARES_LESS if value_of(a) < value_of(b) else COMPARES_EQUAL if value_of(a) == value_of(b)
            else COMPARES_GREATER if value_of(a) > value_of(b) else COMPARES_UNORDERED)


cdef int compare_any(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Return whether any item of the first argument compares with any of the second as the expression asks."""
    cdef Py_ssize_t base = run.items.size, middle, stop, left, right
    push_items(run, argument(run, expr, 0), context, INT32_MAX)
    middle = run.items.size
    push_items(run, argument(run, expr, 1), context, INT32_MAX)
    stop, run.items.size = run.items.size, base
    for left in range(base, stop):
        if run.items.data[left].kind != VALUE:
            as_string(run, run.items.data[left], &run.items.data[left])
    for left in range(base, middle):
        for right in range(middle, stop):
            if order_of(run, run.items.data[left], run.items.data[right]) & expr.table_row:
                return True
    return False


cdef int push_set_function(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the count or the sum of the argument's items, or for FIGURES, each item as a number."""
    cdef Py_ssize_t base = run.items.size, index
    cdef double total = 0
    push_items(run, argument(run, expr, 0), context, INT32_MAX)
    for index in range(base, run.items.size):
        if expr.operator == FIGURES:
            run.items.data[index] = span_of_value(number_of_item(run, run.items.data[index]))
        else:
            total += value_of(run.items.data[index]) if expr.operator == SUM else 1
    if expr.operator == FIGURES:
        return 0
    run.items.size = base
    return push_number(run, total)


cdef double calculate(Run* run, const Expression* expr, Span context) except? -1 nogil:
    cdef double a = number_argument(run, expr, 0, context)
    cdef double b = number_argument(run, expr, 1, context) if expr.argument_count > 1 else 0
    if expr.operator in (ADD, SUBTRACT):
        return a + b if expr.operator == ADD else a - b
    if expr.operator in (MULTIPLY, DIVIDE):
        return a * b if expr.operator == MULTIPLY else a / b
    if expr.operator == REMAINDER:
        return fmod(a, b)
    return floor(a) if expr.operator == FLOOR else ceil(a) if expr.operator == CEILING else rounded(a)


cdef int push_substring(Run* run, const Expression* expr, Span context, Span text) except -1 nogil:
    cdef double first = rounded(number_argument(run, expr, 1, context)), position = 1
    cdef double stop = first + rounded(number_argument(run, expr, 2, context)) if expr.argument_count > 2 else INFINITY
    cdef Slice rest = text_slice(run, text)
    cdef const uint8_t* start
    while rest.start < rest.end and not position >= first:
        read_code_point(&rest.start)
        position += 1
    start = rest.start
    while rest.start < rest.end and position < stop:
        read_code_point(&rest.start)
        position += 1
    return append_span(&run.items, derived(text, start - run.text.utf8.data, rest.start - run.text.utf8.data))


cdef int push_translated(Run* run, Span text, Span old, Span new) except -1 nogil:
    """Push XPath's translate(): each character of `old` becomes the one at its position in `new`, or is dropped."""
    cdef int32_t start = run.text.utf8.size
    cdef Slice rest, olds, news, kept
    cdef uint32_t code
    spend(run.budget, <int64_t>(text.end - text.start) * (old.end - old.start) >> 2)
    reserve_bytes(&run.text.utf8, 4 * <Py_ssize_t>(text.end - text.start))
    rest = text_slice(run, text)
    while rest.start < rest.end:
        kept.start, olds, news = rest.start, text_slice(run, old), text_slice(run, new)
        code = read_code_point(&rest.start)
        kept.end = rest.start
        while olds.start < olds.end:
            news.end = min(news.start + utf8_size(news.start[0]), text_slice(run, new).end)
            if read_code_point(&olds.start) == code:
                kept = news
                break
            news.start = news.end
        write_slice(&run.text.utf8, kept)
    end_text(run, text, start, &text)
    return append_span(&run.items, text)


cdef int push_normalised(Run* run, Span text) except -1 nogil:
    """Push XPath's normalize-space() of a text, which is copied only if it may change."""
    cdef AttributeKey key = AttributeKey(NORMALISED, 0, 0)
    cdef Slice rest = text_slice(run, text)
    cdef bint was_space = True
    while rest.start < rest.end and (not is_space(rest.start[0]) or rest.start[0] == c' ' and not was_space):
        was_space, rest.start = rest.start[0] == c' ', rest.start + 1
    if rest.start != rest.end or was_space:
        end_text(run, text, append_derived(run, &key, text), &text)
    return append_span(&run.items, text)


cdef int push_text_search(Run* run, const Expression* expr, Span text, Span other) except -1 nogil:
    """Push the result of looking for `other` in `text`, as starts-with() or substring-after() does."""
    cdef Slice whole = text_slice(run, text), wanted = text_slice(run, other)
    cdef Py_ssize_t size = other.end - other.start
    cdef const uint8_t* hit
    if expr.operator == HAS_START or expr.operator == HAS_END:
        hit = whole.start if expr.operator == HAS_START else whole.end - min(size, whole.end - whole.start)
        return push_number(run, size <= whole.end - hit and slices_equal(slice_of(hit, hit + size), wanted))
    hit = find_text(whole.start, whole.end, wanted) if size else whole.start
    if expr.operator == HAS_TEXT:
        return push_number(run, hit != NULL)
    if hit == NULL:
        return append_span(&run.items, derived(text, text.start, text.start))
    if expr.operator == TEXT_BEFORE:
        return append_span(&run.items, derived(text, text.start, hit - run.text.utf8.data))
    return append_span(&run.items, derived(text, hit + size - run.text.utf8.data, text.end))


cdef int push_text_function(Run* run, const Expression* expr, Span context) except -1 nogil:
    cdef Span text, other, third
    take_one(run, argument(run, expr, 0), context, &text)
    spend(run.budget, (text.end - text.start) >> 1)
    if expr.operator == LENGTH:
        return push_number(run, count_characters(text_slice(run, text).start, text_slice(run, text).end))
    if expr.operator == NORMALISE:
        return push_normalised(run, text)
    if expr.operator == SUBSTRING:
        return push_substring(run, expr, context, text)
    if expr.operator == HAS_MATCH:
        find_matches(run, expr.table_row, text, &run.slots[expr.slot].ints, 1)
        return push_number(run, run.slots[expr.slot].ints.size != 0)
    take_one(run, argument(run, expr, 1), context, &other)
    if expr.operator != TRANSLATE:
        return push_text_search(run, expr, text, other)
    take_one(run, argument(run, expr, 2), context, &third)
    return push_translated(run, text, other, third)


cdef int push_name(Run* run, Span item, bint is_local) except -1 nogil:
    cdef AttributeCursor cursor = attributes_at(run.tree, run.nodes.attributes[item.first])
    cdef Attribute attribute
    cdef Slice name
    cdef int32_t _place
    run.scratch.size = 0
    reserve_bytes(&run.scratch, 0)
    if item.kind == NODE and run.nodes.tag[item.first] != T_LEAF:
        append_slice(&run.scratch, tag_name(run.tree, run.nodes.tag[item.first]))
    elif item.kind == ATTRIBUTE_NODE:
        for _place in range(item.place):
            next_attribute(&cursor, &attribute)
        append_name(&run.scratch, attribute.name)
    name = contents(&run.scratch)
    if is_local and find_byte(name.start, name.end, c':') != name.end:
        name.start = find_byte(name.start, name.end, c':') + 1
    return push_text(run, name, OTHER_TEXT)


cdef int push_first_item_function(Run* run, const Expression* expr, Span context) except -1 nogil:
    """Push the result of a function that looks only at the first item of its argument."""
    cdef Span item
    cdef const char* word
    cdef bint exists = take_one(run, argument(run, expr, 0), context, &item)
    if expr.operator == EXISTS:
        return push_number(run, exists)
    if not exists:
        return append_span(&run.items, span_of(STRING, 0, OTHER_TEXT, 0, 0))
    if expr.operator == FIRST_TEXT:
        as_string(run, item, &item)
        return append_span(&run.items, item)
    if expr.operator == NAME or expr.operator == LOCAL_NAME:
        return push_name(run, item, expr.operator == LOCAL_NAME)
    if expr.operator == NUMBER_TEXT:
        return push_number_text(run, value_of(item))
    if expr.operator == TRUTH_TEXT:
        word = "true" if value_of(item) else "false"
        return push_text(run, slice_of(<const uint8_t*>word, <const uint8_t*>word + strlen(word)), MACHINE_TEXT)
    exists = fabs(value_of(item)) > 0 if item.kind == VALUE else item.start != item.end
    return push_number(run, exists == (expr.operator == IS_TRUE))


cdef int push_xpath_value(Run* run, const Expression* expr, Span context) except -1 nogil:
    cdef Py_ssize_t number
    if expr.operator in (FIRST_TEXT, NUMBER_TEXT, TRUTH_TEXT, EXISTS, IS_TRUE, NOT_TRUE, NAME, LOCAL_NAME):
        return push_first_item_function(run, expr, context)
    if expr.operator in (POSITION, SIZE):
        return push_number(run, run.context_position if expr.operator == POSITION else run.context_size)
    if expr.operator == COMPARED:
        return push_number(run, compare_any(run, expr, context))
    if expr.operator in (ANY_TRUE, ALL_TRUE):
        for number in range(expr.argument_count):
            if evaluates_true(run, argument(run, expr, number), context) == (expr.operator == ANY_TRUE):
                return push_number(run, expr.operator == ANY_TRUE)
        return push_number(run, expr.operator == ALL_TRUE)
    if expr.operator in (FIGURES, COUNT, SUM):
        return push_set_function(run, expr, context)
    if expr.operator in (ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, FLOOR, CEILING, ROUND):
        return push_number(run, calculate(run, expr, context))
    if expr.operator in (LENGTH, NORMALISE, TRANSLATE, SUBSTRING, TEXT_BEFORE, TEXT_AFTER, HAS_TEXT, HAS_START, HAS_END,
                         HAS_MATCH):
        return push_text_function(run, expr, context)
    return unknown_kind("operator", expr.operator)
