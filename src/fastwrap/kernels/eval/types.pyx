# Reads a text as a typed value, such as a number, a price or a date, and resolves links.
#
# `read_typed` is the entry point. A Reader (plan.pxd) names the type and perhaps a locale; without one, the page's
# language decides. The value goes into a Reading, and each `read_` function returns whether there is a value. A text
# that could mean two values gives none. A text's origin (spans.pyx) says whether it was written for people or for
# machines.

cdef enum:
    MILLION = 1_000_000  # a decimal is held as a count of millionths

cdef enum:  # what `find_language` gives in place of an element
    NO_LANG_ELEMENT = -1
    NOT_IN_PAGE_NOTATION = -2  # a script, or a text that the wrapper has put a point or a comma into


@cython.final
cdef class Notations:
    """Holds the locales that a page's language stands for: one, or several that must agree on a value."""
    cdef Program program
    cdef object tables

    def __cinit__(self, tables):
        self.tables = tables
        load_program(&self.program, tables)

    def __dealloc__(self):
        free_program(&self.program)


cdef inline int32_t origin_of(Span text) noexcept nogil:
    """Return a text's origin, without the reader that `with_reader` may have packed into it."""
    return PAGE_TEXT if text.kind != STRING else OTHER_TEXT if text.origin >= 0 else -(-text.origin % ORIGINS)


cdef inline bint is_from_machine(Span text) noexcept nogil:
    return origin_of(text) not in (PAGE_TEXT, OTHER_TEXT, REPOINTED_TEXT)


cdef inline Span with_reader(Span text, int32_t reader) noexcept nogil:
    """Return the text with the number of its type's Reader packed into its origin."""
    text.origin = origin_of(text) - ORIGINS * (reader + 1)
    return text


cdef inline int32_t reader_of(Span text) noexcept nogil:
    """Return the number of the Reader that `with_reader` gave a text, or -1."""
    return -text.origin // ORIGINS - 1 if text.kind == STRING and text.origin < 0 else -1


cdef int find_base(Run* run) except -1 nogil:
    """Set the base for relative links, from the page's URL and its first `base` element with an `href`."""
    cdef const Tree* tree = run.whole_tree
    cdef int32_t node = next_with_tag(&tree.nodes, 0, T_BASE)
    cdef Slice href
    run.knows_base = True
    begin_base(&run.base, run.url, &run.scratch)
    while node < tree.nodes.count and not find_written(tree, node, "href", &href):
        node = next_with_tag(&tree.nodes, node + 1, T_BASE)
    if node < tree.nodes.count:
        run.scratch.size = 0
        append_value(&run.scratch, href, href.end)
        move_base(&run.base, &run.scratch, <Charset>run.charset, True)
    return 0


cdef inline int resolve_url(Run* run, Span* text) except -1 nogil:
    """Point `text` at the absolute form of its link, and return False if the link is no valid URL.

    With no base to resolve it by, a link stays as it is written.
    """
    cdef int32_t start = run.text.utf8.size
    if unlikely(not run.knows_base):
        find_base(run)
    if not run.base.href.size:
        return True
    reserve_bytes(&run.text.utf8, room_for_link(&run.base, text.end - text.start))
    spend(run.budget, 100)
    if not append_link(&run.text.utf8, &run.base, text_slice(run, text[0]), <Charset>run.charset):
        return False
    text.start, text.end = start, run.text.utf8.size
    return True


cdef Slice stated_language(const Run* run) noexcept nogil:
    """Return the page's Content-Language, from a `meta` element or else from the header."""
    cdef const Tree* tree = run.whole_tree
    cdef int32_t node = next_with_tag(&tree.nodes, 0, T_META)
    cdef Slice value
    while node < tree.nodes.count:
        if find_written(tree, node, "http-equiv", &value) and is_word(value, "content-language") and (
                find_written(tree, node, "content", &value)):
            return value
        node = next_with_tag(&tree.nodes, node + 1, T_META)
    return run.language


cdef int32_t find_language(Run* run, Span text, Slice* language) except -3 nogil:
    """Return the nearest element around a text that has a `lang`, and set `language` to its value.

    The result may also be NO_LANG_ELEMENT or NOT_IN_PAGE_NOTATION.
    """
    cdef int32_t node = min(text.first, text.last) if text.kind == TEXT else text.first
    cdef bint is_script = text.kind == STRING and text.origin >= 0 and run.nodes.tag[node] == T_SCRIPT
    if origin_of(text) == REPOINTED_TEXT or is_script:
        return NOT_IN_PAGE_NOTATION
    if text.kind == TEXT and run.text.end.data[node] < text.end:  # that is only its first child
        node = run.nodes.parent[node]
    while node >= 0:
        spend(run.budget, 4)
        if run.nodes.attributes[node] and (
                find_written(run.tree, node, "lang", language) or find_written(run.tree, node, "xml:lang", language)):
            if language.start != language.end:
                return node
        node = run.nodes.parent[node]
    return NO_LANG_ELEMENT


cdef Slice top_level_domain(Slice url) noexcept nogil:
    cdef Slice host = host_of(url)
    cdef const uint8_t* start
    host.end -= host.start < host.end and host.end[-1] == c'.'
    start = host.end
    while start > host.start and start[-1] != c'.':
        start -= 1
    return slice_of(start, host.end)


cdef const Program* notations_around(Run* run, const Reader* reader, Span text) except NULL nogil:
    """Return the number and date notations of a text's language."""
    cdef ReaderState* kept = &run.slots[reader.slot].state.reader
    cdef Slice language
    cdef int32_t holder = find_language(run, text, &language)
    if kept.notations == NULL or kept.language_holder != holder:
        if holder < 0:
            language = (stated_language(run) if holder == NO_LANG_ELEMENT
                        else slice_of(run.language.start, run.language.start))
        language.end = min(language.end, language.start + 64)
        spend(run.budget, 100 + (run.nodes.count >> 4) * (holder == NO_LANG_ELEMENT))
        with gil:
            notations = (<object>run.program.tables).notations_for(
                slice_to_bytes(language), reader.type, slice_to_bytes(top_level_domain(run.url)))
            kept.notations, kept.language_holder = &(<Notations?>notations).program, holder
    return kept.notations


cdef int read_plain_decimal(Slice text, Reading* out) except -1 nogil:
    """Read a text that is only digits, with at most a leading minus and one point."""
    cdef const uint8_t* p = text.start + has_prefix(text.start, text.end, "-")
    cdef int points = 0, digits = 0
    while p < text.end and (is_digit(p[0]) or p[0] == c'.'):
        points, digits, p = points + (p[0] == c'.'), digits + (p[0] != c'.'), p + 1
    return p == text.end and points < 2 and 0 < digits < 400 and read_json_number(text, out)


cdef int read_boolean(Slice text, Reading* out) except -1 nogil:
    if has_prefix(text.start, text.end, "http://schema.org/"):
        text.start += 18  # the length of that prefix
    elif has_prefix(text.start, text.end, "https://schema.org/"):
        text.start += 19
    out.integer = is_word(text, "true") or is_word(text, "yes") or is_word(text, "on") or is_word(text, "1")
    return out.integer or is_word(text, "false") or is_word(text, "no") or is_word(text, "off") or is_word(text, "0")


cdef int offset_in_zone(Run* run, const Reader* reader, Clock* clock, int64_t local_seconds) except -1 with gil:
    """Set the clock's offset from UTC by the reader's time zone, and return whether the zone gives an offset."""
    offset = (<object>run.program.tables).zones[reader.zone](local_seconds)
    clock.offset = offset or 0
    return offset is not None


cdef int read_instant(Run* run, const Reader* reader, const Passage* passage, Reading* out) except -1 nogil:
    """Read a date as days since 1970, or a date with a time as microseconds since 1970.

    A `datetime` is in UTC. A `local_datetime` is what the clock shows, whatever zone the text names.
    """
    cdef const Lexicon* zones = &run.program.lexicons[reader.zone_names] if reader.zone_names >= 0 else NULL
    cdef Clock clock
    cdef int64_t local
    if reader.format >= 0:
        if not read_formatted(passage, run.program.strings[reader.format], zones, out, &clock):
            return False
    elif not read_only_date(passage, out) or zones != NULL and not find_only_clock(passage, out.text, zones, &clock):
        return False
    if zones == NULL:
        return True
    local = out.integer * DAY + clock.microseconds
    if reader.type == LOCAL_DATETIME_VALUE:
        clock.offset = 0
    elif not clock.has_offset and not (reader.zone >= 0 and offset_in_zone(run, reader, &clock, local // 1_000_000)):
        return False
    out.integer = local - clock.offset * 1_000_000LL
    return days_since_1970(1, 1, 1) * DAY <= out.integer < days_since_1970(10_000, 1, 1) * DAY


cdef inline bint has_date(const Reader* reader) noexcept nogil:
    return reader.type in (DATE_VALUE, DATETIME_VALUE, LOCAL_DATETIME_VALUE)


cdef int read_in_locale(Run* run, const Reader* reader, const Passage* passage, Reading* out) except -1 nogil:
    """Read a passage in its one locale. For a number or a price, it must hold exactly one number."""
    cdef Reading other
    out.number = out.currency = 0
    spend(run.budget, 16 + 2 * (passage.end - passage.start))
    if reader.type == DURATION_VALUE and reader.format >= 0:
        return read_formatted_duration(passage, run.program.strings[reader.format], out)
    if reader.type == DURATION_VALUE:
        return read_duration(passage, out)
    if has_date(reader):
        return read_instant(run, reader, passage, out)
    if reader.type == FRACTION_VALUE and read_mixed_fraction(passage, out):
        out.integer = 0
        return True
    if not next_number(passage, passage.start, out) or not out.is_valid or next_number(passage, out.text.end, &other):
        return False
    if reader.type == PRICE_VALUE:
        out.currency = currency_of(passage, out.text)
        return not has_other_unit(passage, out.text.end)
    return reader.type != FRACTION_VALUE or not has_fraction_in_words(passage, out.text.end)


cdef inline bint has_other_unit(const Passage* passage, const uint8_t* amount_end) noexcept nogil:
    """Return whether an amount is a percentage, or in pence or cents as in 99p."""
    if code_at(amount_end, passage.end) in (c'p', c'c') and token_end(amount_end, passage.end) == amount_end + 1:
        return True
    return code_at(skip_gap(passage, amount_end), passage.end) == c'%'


cdef int shown_date_order(Run* run, Slice text, int locale_order) except -2 nogil:
    """Return the DateOrder that the text's date shows, or else the page's dates with the same separator; or -1.

    For example, 25/03/2020 shows that the day comes first.
    """
    cdef NumericDate date = next_numeric_date(text.start, text.end)
    cdef Slice source = run.whole_tree.source
    if not date.mark or date.has_short_year:
        return -1
    if not date.orders:
        if run.shown_date_orders < 0:
            run.shown_date_orders = date_orders_in(source)
            spend(run.budget, (source.end - source.start) >> 2)
        date.orders = run.shown_date_orders >> shift_for_mark(date.mark) & (SHOWS_DAY_FIRST | SHOWS_MONTH_FIRST)
    if date.orders == SHOWS_DAY_FIRST:
        return DAY_FIRST
    if date.orders == SHOWS_MONTH_FIRST:
        return MONTH_FIRST
    if date.orders or (
            run.shown_date_orders & HINTS_DAY_FIRST and locale_order in (MONTH_FIRST, MONTH_FIRST_UNLESS_DOTTED)):
        return EITHER_ORDER
    return -1


cdef int read_as_written(Run* run, const Reader* reader, Span text, Reading* out) except -1 nogil:
    """Read the visible part of a text in the reader's locale, or else in each locale of the text's language.

    All locales that can read the text must agree.
    """
    cdef const Program* notations = run.program if reader.locale >= 0 else notations_around(run, reader, text)
    cdef Passage passage = Passage(NULL, NULL, NULL, notations.lexicons, &run.text, &run.text.seam_hint, False)
    cdef Py_ssize_t first = max(reader.locale, 0), index
    cdef bint has_reading = False
    cdef Reading reading
    cdef Locale reordered
    cdef int date_order = -1
    visible_part(run, text, &text)
    passage.start, passage.end = text_slice(run, text).start, text_slice(run, text).end
    passage.is_price = reader.type == PRICE_VALUE
    if has_date(reader) and reader.locale < 0 and reader.format < 0:
        date_order = shown_date_order(run, text_slice(run, text), notations.locales[0].date_order)
    for index in range(first, first + 1 if reader.locale >= 0 else notations.locale_count):
        passage.locale = &notations.locales[index]
        if date_order >= 0:
            reordered = notations.locales[index]
            reordered.date_order, passage.locale = date_order, &reordered
        if read_in_locale(run, reader, &passage, &reading):
            if has_reading and (reading.number != out.number or reading.integer != out.integer):
                return False
            out[0], has_reading = reading, True
    return has_reading


cdef inline Slice bare_slice(const Run* run, Span text) noexcept nogil:
    return without_spaces(text_slice(run, text))


cdef bint count_millionths(Reading* reading) noexcept nogil:
    """Set the reading's integer to its number in millionths, and return whether that is exact and below 10^18.

    A double tells apart all decimals of up to 15 digits, so the shortest one that gives the number is what was read.
    """
    cdef int64_t scale = 1
    cdef double digits
    while scale <= MILLION and fabs(reading.number) < 1e12:
        digits = floor(reading.number * scale + 0.5)
        if fabs(digits) < 1e15 and digits / scale == reading.number:
            reading.integer = <int64_t>digits * (MILLION // scale)
            return True
        scale *= 10
    return False


cdef int read_json_container(Run* run, Span text) except -1 nogil:
    """Return whether the text is one JSON object or array, and leave it as strict JSON in `run.json.spelled`."""
    cdef Json* reader = begin_json(run)
    cdef JsonValue root
    text = trimmed(run, text)
    if text.start == text.end or text_slice(run, text).start[0] not in b"[{":
        return False
    reader.document = document_in(run, text)
    if reader.document.root_start < 0 or 0 <= reader.document.rest < text.end:
        return False
    root, reader.is_broken, reader.spelled.size = root_of(reader), False, 0
    serialise_json(reader, root, 0)
    return not reader.is_broken


cdef int read_typed(Run* run, const Reader* reader, Span text, Reading* out) except -1 nogil:
    """Read a text as the reader's type into `out`, and return whether it has a value."""
    cdef bint takes_plain = reader.locale < 0 and origin_of(text) != PAGE_TEXT, is_read
    out.currency = 0
    if reader.type == BOOLEAN_VALUE:
        visible_part(run, text, &text)
        return read_boolean(bare_slice(run, text), out)
    if reader.type == JSON_VALUE:
        return read_json_container(run, text)
    if reader.type not in (INTEGER_VALUE, NUMBER_VALUE, DECIMAL_VALUE, FRACTION_VALUE, PRICE_VALUE):
        return read_as_written(run, reader, text, out)
    if origin_of(text) == A_JSON_NUMBER:
        is_read = read_json_number(bare_slice(run, text), out)
    else:
        is_read = (takes_plain and is_from_machine(text) and read_plain_decimal(bare_slice(run, text), out)
                   or read_as_written(run, reader, text, out)
                   or takes_plain and not has_three_decimals(bare_slice(run, text))
                   and read_plain_decimal(bare_slice(run, text), out))
    if reader.type == DECIMAL_VALUE:
        return is_read and count_millionths(out)
    return is_read and (reader.type != INTEGER_VALUE or out.is_integer)


cdef inline bint has_three_decimals(Slice text) noexcept nogil:
    """Return whether a text has a point three bytes before its end, as in 1.234, which may divide thousands."""
    return text.end - text.start > 4 and text.end[-4] == c'.'
