# Reads a matched text as a number, price, date, URL or other type, and writes the value as cells on the tape
# (tape.pxd).
#
# A `Reader` (eval/plan.pxd) says which type to read, and a `Reading` (concepts/passage.pyx) is the result. A text that
# cannot be read as its type becomes a null, and counts as MISTYPED in the report unless it is empty.

cdef int add_price(Run* run, Tape* tape, int32_t key, const Reading* price) except -1 nogil:
    """Write a price as an object of an amount and a currency, which may be null."""
    cdef int32_t amount_key = run.program.fields[key].first_member, index
    add_cell(&tape.record, OBJECT_CELL, key, 0, 2)
    add_number(&tape.record, amount_key, price.number)
    add_cell(&tape.record, TEXT_CELL if price.currency else NULL_CELL, amount_key + 1, run.text.utf8.size, 3)
    for index in range(3):  # the currency's three letters are packed into one integer
        append_byte(&run.text.utf8, price.currency >> 8 * (2 - index))
    return 0


cdef int add_typed_cell(Run* run, Tape* tape, int32_t key, const Reader* reader, Span text) except -1 nogil:
    cdef Reading reading
    if not (resolve_url(run, &text) if reader.type == URL_VALUE else read_typed(run, reader, text, &reading)):
        add_cell(&tape.record, NULL_CELL, key, 0, 0)
        return remark(tape, key, MISTYPED, text.start != text.end)
    if reader.type == URL_VALUE:
        return add_text_cell(run, tape, key, text)
    if reader.type in (NUMBER_VALUE, FRACTION_VALUE):
        return add_number(&tape.record, key, reading.number)
    if reader.type == PRICE_VALUE:
        return add_price(run, tape, key, &reading)
    if reader.type == JSON_VALUE:
        store_json_output(run, &text)
        add_cell(&tape.record, JSON_CELL, key, text.start, text.end - text.start)
        return 0
    return add_integer(&tape.record, cell_kind_of(reader.type), key, reading.integer)


cdef inline int cell_kind_of(int32_t kind) except -1 nogil:
    if kind == INTEGER_VALUE:
        return INTEGER_CELL
    if kind == BOOLEAN_VALUE:
        return BOOLEAN_CELL
    if kind == DURATION_VALUE:
        return DURATION_CELL
    if kind == DECIMAL_VALUE:
        return DECIMAL_CELL
    if kind == LOCAL_DATETIME_VALUE:
        return LOCAL_TIME_CELL
    if kind == DATE_VALUE or kind == DATETIME_VALUE:
        return DATE_CELL if kind == DATE_VALUE else TIME_CELL
    return unknown_kind("type", kind)
