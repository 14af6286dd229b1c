# Finds the mentions (mentions.pyx) of the day on which a page was first published.
#
# Dates are read by the engine's own reader (concepts/dates.pyx), with the month names of many languages at once, since
# pages often state the wrong language. A date such as 02/03/2024 is a mention of both days that it may mean.

cdef enum:
    FIRST_YEAR = 1900
    FIRST_WEB_YEAR = 1991  # an earlier date in the text is nearly always that of some event
    LAST_YEAR = 2100
    MOST_DATES_IN_TEXT = 4
    MOST_DATE_ATTRIBUTES = 16  # that are read in one block
    LONGEST_DATELINE = 50  # bytes
    LONGEST_JOINING_LABEL = 18  # bytes

cdef float LEAST_DATE_CHANCE = 0.15


cdef int add_date(PageFacts* facts, int64_t days, Mention** mention) except -1 nogil:
    """Add a mention whose value is an ISO date, and return whether that was done."""
    cdef int year, month, day
    cdef Value value = Value(facts.values.size, facts.values.size + 10)
    civil_date(days, &year, &month, &day)
    if not FIRST_YEAR <= year <= LAST_YEAR or not days:  # 1 January 1970 is what a missing date turns into
        return False
    if year < FIRST_WEB_YEAR and facts.source_kind == BLOCK_SOURCE:
        return False
    append_digits(&facts.values, year, 4)
    append_byte(&facts.values, c'-')
    append_digits(&facts.values, month, 2)
    append_byte(&facts.values, c'-')
    append_digits(&facts.values, day, 2)
    if not add_mention(facts, value, mention):
        return False
    mention[0].days = days
    if year < 1996:
        add_flag(&mention[0].inputs, "old")
    if month == day == 1:
        add_flag(&mention[0].inputs, "new year")
    return True


cdef inline int digits_at(const uint8_t* p, int count) noexcept nogil:
    cdef int index, number = 0
    for index in range(count):
        number = 10 * number + p[index] - c'0'
    return number


cdef bint read_bare_date(Slice text, const uint8_t* p, Reading* out) noexcept nogil:
    """Read 20240305, or 5.3.24, at the start of a run of digits. The engine's reader does not guess at such forms."""
    cdef const uint8_t* parts[4]
    cdef int index, year, month, day
    parts[0] = p
    for index in range(3):
        while p < text.end and is_digit(p[0]):
            p += 1
        parts[index + 1] = p + 1
        if index < 2 and not (p + 1 < text.end and p[0] == c'.' and is_digit(p[1])):
            break
        p += index < 2
    if parts[1] - parts[0] - 1 in (8, 12, 14):
        year, month, day = digits_at(parts[0], 4), digits_at(parts[0] + 4, 2), digits_at(parts[0] + 6, 2)
    elif index == 2 and parts[1] - parts[0] <= 3 and parts[2] - parts[1] <= 3 and parts[3] - parts[2] == 3:
        day, month = digits_at(parts[0], parts[1] - parts[0] - 1), digits_at(parts[1], parts[2] - parts[1] - 1)
        year = digits_at(parts[2], 2)
        year += 2000 if year < 70 else 1900
    else:
        return False
    out.text, out.is_valid = slice_of(parts[0], p), 1 <= month <= 12 and day >= 1 and is_real_day(year, month, day)
    out.integer = days_since_1970(year, month, day) if out.is_valid else 0
    return out.is_valid


cdef bint prefers_month_first(const PageFacts* facts, Slice date) noexcept nogil:
    cdef Slice language = text_of_value(facts, facts.language)
    return find_byte(date.start, date.end, c'/') != date.end and (
        language.start == language.end or is_word(language, "en") or is_word(language, "en-us"))


cdef bint is_told_in_content(const PageFacts* facts, Slice text, Slice date) noexcept nogil:
    """Return whether a date stands inside a sentence of the main content. It is then that of some event."""
    text = without_spaces(text)
    return (facts.source_kind == BLOCK_SOURCE and facts.source.measures[<int>BLOCK_CONTENT_CHANCE] > 0.7
            and text.end[-1] == c'.' and date.start > text.start and text.end - text.start > LONGEST_DATELINE)


cdef bint is_day_of_joining(Slice text, Slice date) noexcept nogil:
    """Return whether the words before a date say that a forum's member joined on that day."""
    cdef Slice before = slice_of(max(text.start, date.start - LONGEST_JOINING_LABEL), date.start)
    return (has_text(before, "joined") or has_text(before, "join date") or has_text(before, "member since")
            or has_text(before, "registered") or has_text(before, "registriert"))


cdef void describe_words_around(Slice text, Slice date, Inputs* inputs) noexcept nogil:
    cdef SplitText words
    cdef int index
    if date.start != date.end:
        inputs.measures[<int>SHARE_OF_BLOCK] = 2 * (date.end - date.start) / <float>(text.end - text.start)
    split_prose(slice_of(max(text.start, date.start - 28), date.start), text.end, &words)
    for index in range(max(words.count - 3, 0), words.count):
        add_word(inputs, PRECEDING_WORD, words.words[index])
    split_prose(slice_of(date.end, text.end), text.end, &words)
    add_word(inputs, FOLLOWING_WORD, words.words[0] if words.count else 0)


cdef int add_dates_in(PageFacts* facts, Slice text, int most, Slice context) except -1 nogil:
    """Add the first dates in a text, which must be valid UTF-8 outside `facts.values`.

    `context` is the text before it, for a date that is given by an attribute.
    """
    cdef Locale locale
    cdef Py_ssize_t hint = 0
    cdef const Lexicon* lexicons = facts.analysis.model.lexicons
    cdef Passage passage = Passage(text.start, text.end, &locale, lexicons, &facts.text, &hint, False)
    cdef const uint8_t* p = text.start
    cdef Reading readings[2]
    cdef Mention* mention
    cdef bint is_found, is_ambiguous
    cdef int order
    memset(&locale, 0, sizeof(Locale))
    locale.first_foreign_year, locale.last_foreign_year, locale.calendar_offset = 2400, 2700, -543  # as in Thailand
    locale.months, locale.date_words = MONTH_LEXICON, DATE_WORD_LEXICON
    spend(facts.budget, 10 * (text.end - text.start))
    while p < text.end and most:
        readings[1].is_valid, locale.date_order = False, DAY_FIRST
        is_found = read_date(&passage, p, &readings[0])
        if is_found and is_digit(p[0]):
            locale.date_order = MONTH_FIRST
            read_date(&passage, p, &readings[1])
        if not (is_found or is_digit(p[0]) and read_bare_date(text, p, &readings[0])):
            p = skip_digits(&passage, p) if is_digit_at(&passage, p) else token_end(p, text.end)
            continue
        is_ambiguous = readings[0].is_valid and readings[1].is_valid and readings[0].integer != readings[1].integer
        for order in range(2):
            if not readings[order].is_valid or order and readings[0].is_valid and not is_ambiguous:
                continue
            if is_ambiguous and order and find_byte(p, readings[0].text.end, c'.') != readings[0].text.end:
                continue  # with points, the day comes first
            if is_told_in_content(facts, text, readings[0].text) or is_day_of_joining(text, readings[0].text):
                continue
            if add_date(facts, readings[order].integer, &mention):
                if is_ambiguous and order != prefers_month_first(facts, readings[0].text):
                    add_flag(&mention.inputs, "unusual")
                if not is_found:
                    add_flag(&mention.inputs, "bare")
                if context.start != NULL:
                    describe_words_around(context, slice_of(context.end, context.end), &mention.inputs)
                elif facts.source_kind == BLOCK_SOURCE:
                    describe_words_around(text, readings[order].text, &mention.inputs)
        p, most = readings[0].text.end, most - 1
    return 0


cdef int add_stated_date(PageFacts* facts, Slice source, Slice context) except -1 nogil:
    """Add the first date in the undecoded value of an attribute or a key."""
    facts.decoded.size = 0
    append_value(&facts.decoded, slice_of(source.start, min(source.end, source.start + 80)), source.end)
    return add_dates_in(facts, contents(&facts.decoded), 1, context)


cdef int add_dates_of_block(PageFacts* facts, Py_ssize_t block) except -1 nogil:
    """Add the dates in a block's text, and those in attributes such as `datetime`."""
    cdef const Tree* tree = facts.tree
    cdef int32_t root = lay_out_block(facts, block), node
    cdef Py_ssize_t index, first = mention_count(facts), attribute_count = 0
    cdef Slice text = text_of_node(facts, root), written
    begin_block_source(facts, BLOCK_SOURCE, block, DATE_ROLE)
    add_hint_words(facts.analysis.model, &facts.source, INNER_HINT_WORD, block_at(facts.analysis, block).inner_hints)
    facts.decoded.size = 0
    for node in range(root, tree.nodes.last[root] + 1):  # a space keeps a date apart from the time in the next element
        if tree.nodes.tag[node] == T_LEAF:
            append_slice(&facts.decoded, text_of_node(facts, node))
            append_byte(&facts.decoded, c' ')
    add_dates_in(facts, contents(&facts.decoded), MOST_DATES_IN_TEXT, slice_of(NULL, NULL))
    for index in range(first, mention_count(facts)):
        mention_at(facts, index).inputs.measures[<int>VALUE_PARTS] = rough_log(index - first)
    for node in range(root, tree.nodes.last[root] + 1):
        if tree.nodes.attributes[node] and (
                find_written(tree, node, "datetime", &written) or find_written(tree, node, "content", &written)
                or find_written(tree, node, "title", &written) and tree.nodes.tag[node] != T_A) and (
                attribute_count < MOST_DATE_ATTRIBUTES):
            attribute_count += 1
            begin_block_source(facts, ATTRIBUTE_SOURCE, block, DATE_ROLE)
            describe_inline_element(facts, node, &facts.source)
            add_stated_date(facts, written, slice_of(text.start, max(text.start, text_of_node(facts, node).start)))
    return 0


cdef int add_named_date(PageFacts* facts, Slice name, Slice source, bint is_of_page) except -1 nogil:
    """Add the date of a `meta` element or a JSON-LD key, and note it if it is the page's day of publication."""
    cdef Py_ssize_t first = mention_count(facts)
    add_stated_date(facts, source, slice_of(NULL, NULL))
    if is_of_page and mention_count(facts) == first + 1 and has_text(name, "publi"):
        facts.published = max(facts.published, mention_at(facts, first).days)
    return 0


cdef void drop_dates_after_publication(PageFacts* facts) noexcept nogil:
    """Drop the days of updates and of other stories. The next day stays, since it may be the same in another zone."""
    cdef Py_ssize_t index, kept = 0
    for index in range(mention_count(facts)):
        if mention_at(facts, index).days <= facts.published + 1:
            if kept != index:
                mention_at(facts, kept)[0] = mention_at(facts, index)[0]
            kept += 1
    facts.mentions.size = kept * sizeof(Mention)


cdef int add_dates_of_items(PageFacts* facts) except -1 nogil:
    cdef const Graph* graph = &facts.graph
    cdef int32_t item, member
    cdef Slice key
    for item in range(read_item_count(facts)):
        member = item_at(graph, item).first
        while member >= 0 and mention_count(facts) < MOST_SCORED_MENTIONS // 2:
            key = name_at(&graph.keys, datum_at(graph, member).key)
            if has_prefix(key.start, key.end, "date") or is_word(key, "uploaddate"):
                spend(facts.budget, item_at(graph, item).size)
                begin_item_source(facts, item, member)
                add_named_date(facts, key, text_of_datum(graph, member, NAME_KEY), describes_page(graph, item))
            member = datum_at(graph, member).next
    return 0


cdef int add_dates_in_source(PageFacts* facts) except -1 nogil:
    """Add the first few dates that follow a key with "publi" in it, anywhere in the page's source."""
    cdef Slice source = facts.tree.source, key
    cdef const uint8_t* p = find_first(source.start, source.end, slice_of_word("publi"))
    cdef Py_ssize_t stop = mention_count(facts) + 3
    cdef int tries = 40
    while p != NULL and mention_count(facts) < stop and tries:
        key = slice_of(p, p)
        while key.start > source.start and p - key.start < 20 and (is_letter(key.start[-1]) or key.start[-1] in b"_-"):
            key.start -= 1
        while key.end < source.end and key.end - p < 24 and (is_letter(key.end[0]) or key.end[0] in b"_-"):
            key.end += 1
        p = key.end
        while p < source.end and p - key.end < 16 and (p[0] in b"\"'\\:= " or has_prefix(p, source.end, "&quot;")):
            p += 6 if p[0] == c'&' else 1
        if p < source.end and is_digit(p[0]) and p - key.end > 1:
            begin_source(facts, SCRIPT_SOURCE)
            add_words_of_name(&facts.source, NAME_WORD, key, 3)
            add_stated_date(facts, slice_of(p, min(p + 12, source.end)), slice_of(NULL, NULL))
        p, tries = find_first(p, source.end, slice_of_word("publi")), tries - 1
    return spend(facts.budget, (source.end - source.start) >> 5)


cdef float agreement_with_url(Slice url, Slice iso_date) noexcept nogil:
    """Return 1 if a URL has a date's year and month as /2024/03/, less for the year alone, and -1 for another year."""
    cdef const uint8_t* p = find_pair(url.start, url.end, c'/', c'2')
    while url.end - p >= 6:
        if p[2] == c'0' and is_digit(p[3]) and is_digit(p[4]) and p[5] in b"/-":
            if memcmp(p + 1, iso_date.start, 4):
                return -1
            if url.end - p >= 9 and is_digit(p[6]) and is_digit(p[7]) and p[8] in b"/-":
                return -0.5 if memcmp(p + 6, iso_date.start + 5, 2) else 1
            return 0.5
        p = find_pair(p + 1, url.end, c'/', c'2')
    return 0


cdef void compare_dates(const PageFacts* facts) noexcept nogil:
    """Store how each date lies among the others. A day's difference may be only that between two time zones."""
    cdef Py_ssize_t index, other_index
    cdef Mention* mention
    cdef const Mention* other
    cdef float* measures
    cdef float distance
    cdef bint is_shown
    for index in range(mention_count(facts)):
        mention = mention_at(facts, index)
        measures = mention.inputs.measures
        measures[<int>URL_AGREEMENT] = agreement_with_url(facts.url, text_of_value(facts, mention.value))
        for other_index in range(mention_count(facts)):
            other = mention_at(facts, other_index)
            is_shown = other.kind in (BLOCK_SOURCE, ATTRIBUTE_SOURCE)
            if is_shown and other.inputs.measures[<int>ROLE_CHANCE] < LEAST_COMPARED_CHANCE:
                continue
            distance = 0.5 + rough_log(fabs(other.days - mention.days)) / 8
            if other.days < mention.days:
                measures[<int>AFTER_EARLIEST] = max(measures[<int>AFTER_EARLIEST], distance)
            elif other.days > mention.days:
                measures[<int>BEFORE_LATEST] = max(measures[<int>BEFORE_LATEST], distance)
            if fabs(other.days - mention.days) == 1:
                measures[<int>IS_DAY_BESIDE_SHOWN if is_shown else <int>IS_DAY_BESIDE_STATED] = 1


cdef int find_date(PageFacts* facts, Value* date) except -1 nogil:
    cdef const PageClues* clues = &facts.analysis.clues
    cdef int32_t blocks[<int>MOST_MENTIONING_BLOCKS]
    cdef uint64_t date_hints = hints_in_name(facts.analysis.model, slice_of_word("date updated"))
    cdef Slice path = slice_of(host_of(facts.url).end, facts.url.end)
    cdef const MetaTag* tag
    cdef int index
    facts.published = 0
    for index in range(clues.meta_count):
        if facts.meta_hints[index] & date_hints and mention_count(facts) < MOST_SCORED_MENTIONS // 4:
            tag = &clues.meta_tags[index]
            begin_meta_source(facts, tag)
            # Microdata may be about a comment or another story.
            add_named_date(facts, tag.name, tag.content, not is_word(tag.name, "datepublished"))
    add_dates_of_items(facts)
    if not mention_count(facts):
        add_dates_in_source(facts)
    if path.start != NULL:
        begin_source(facts, URL_SOURCE)
        facts.decoded.size = 0
        append_decoded(&facts.decoded, slice_of(path.start, min(path.end, path.start + 300)), path.end, 0)
        add_dates_in(facts, contents(&facts.decoded), 1, slice_of(NULL, NULL))
    for index in range(find_best_blocks(facts.analysis, DATE_ROLE, blocks)):
        add_dates_of_block(facts, blocks[index])
    if facts.published:
        drop_dates_after_publication(facts)
    compare_dates(facts)
    return choose_value(facts, DATE_NETWORK, LEAST_DATE_CHANCE, date)
