# Writes images and embedded videos as Markdown. The writer's state, `Markdown`, is declared in markdown_lines.pyx.

cdef inline bint stands_between_words(const View* view, int32_t node) noexcept nogil:
    cdef const uint8_t* utf8 = view.text.utf8.data
    cdef int32_t offset = view.text.start.data[node]
    return offset in (0, view.text.utf8.size) or is_space(utf8[offset - 1]) or is_space(utf8[offset])


cdef Slice largest_in_srcset(Slice srcset) noexcept nogil:
    """Return the URL with the greatest whole number after it in a list such as "a.jpg 400w, b.jpg 800w"."""
    cdef Slice address, descriptor, largest = slice_of(srcset.start, srcset.start)
    cdef int64_t size, largest_size = -1
    while next_word(&srcset, &address):
        size = 0
        if address.end[-1] == c',':
            address.end -= 1
        else:
            descriptor = slice_of(skip_spaces(srcset.start, srcset.end), find_byte(srcset.start, srcset.end, c','))
            srcset.start = min(descriptor.end + 1, srcset.end)
            while descriptor.start < descriptor.end and is_digit(descriptor.start[0]) and size < INT32_MAX:
                size, descriptor.start = 10 * size + descriptor.start[0] - c'0', descriptor.start + 1
        if size > largest_size:
            largest, largest_size = address, size
    return largest


cdef int read_source(Markdown* writer, int32_t node, Slice* source) except -1 nogil:
    """Set `source` to the undecoded URL of an image or a video, and return whether it has one that can be linked.

    Lazy loading puts the real URL into an attribute such as `data-src`, and a placeholder into `src`.
    """
    cdef AttributeCursor cursor = attributes_at(writer.view.tree, writer.view.tree.nodes.attributes[node])
    cdef Attribute attribute
    cdef Slice name, address
    cdef int rank, best_rank = 0
    while next_attribute(&cursor, &attribute):
        name, address = attribute.name, without_spaces(attribute.value)
        if is_word(name, "data-src") or is_word(name, "data-original") or is_word(name, "data-lazy-src") or (
                is_word(name, "data-lazy")):
            rank = 4 if find_byte(address.start, address.end, c'.') != address.end or (
                find_byte(address.start, address.end, c'/') != address.end) else 0  # it may be only "true"
        elif is_word(name, "srcset") or is_word(name, "data-srcset") or is_word(name, "data-lazy-srcset"):
            spend(writer.view.budget, address.end - address.start)
            rank, address = 1 if is_word(name, "srcset") else 3, largest_in_srcset(address)
        else:
            rank = 2 if is_word(name, "src") else 0
        if rank > best_rank and address.start != address.end and not is_unsafe(address.start, address.end):
            source[0], best_rank = address, rank
    return best_rank > 0 and resolve_address(writer, source[0]) and writer.scratch.size


cdef int read_first_source(Markdown* writer, int32_t holder, Slice* source) except -1 nogil:
    """Like `read_source`, for the first child of a `picture` or a `video`, if that is a `source` element."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    return holder < nodes.last[holder] and nodes.tag[holder + 1] == T_SOURCE and read_source(writer, holder + 1, source)


cdef int write_description(Markdown* writer, int32_t node, const char* name, const char* default) except -1 nogil:
    """Write the attribute `name` as the text of a link or an image."""
    cdef Slice description
    writer.line = LINE_HAS_TEXT
    if find_written(writer.view.tree, node, name, &description) and decode_on_one_line(writer.scratch, &description):
        return write_escaped(writer, description)
    return append_text(writer.out, default)


cdef int write_image(Markdown* writer, int32_t node) except -1 nogil:
    """Write an `img` as ![alt](url)."""
    cdef const Nodes* nodes = &writer.view.tree.nodes
    cdef Slice source
    if not (read_source(writer, node, &source)
            or nodes.tag[nodes.parent[node]] == T_PICTURE and read_first_source(writer, nodes.parent[node], &source)):
        return 0
    if stands_between_words(writer.view, node):
        ask_break(writer, SPACE_BREAK)
    begin_inline(writer, c'!', False, writer.link >= 0 and not shows_text(writer.view, writer.link))
    append_text(writer.out, "![")
    write_description(writer, node, "alt", "")
    resolve_address(writer, source)
    return write_address(writer)


cdef bint is_address_of_player(Slice address) noexcept nogil:
    """Return whether the URL of an `iframe` looks like that of a video. Other frames are mostly adverts and forms."""
    address.end = find_byte(address.start, address.end, c'?')
    return (find_first(address.start, address.end, slice_of_word("/embed/")) != NULL
            or find_first(address.start, address.end, slice_of_word("video")) != NULL
            or find_first(address.start, address.end, slice_of_word("player")) != NULL)


cdef inline bint is_player_element(const Tree* tree, int32_t node) noexcept nogil:
    cdef int32_t tag = tree.nodes.tag[node]
    return tag == T_IFRAME or tag >= KNOWN_TAGS and (has_name(tree, node, "video") or has_name(tree, node, "audio"))


cdef int write_player(Markdown* writer, int32_t node) except -1 nogil:
    """Write a `video`, an `audio` or the `iframe` of a player as a link, and return whether that was done."""
    cdef Slice source
    if writer.link >= 0 or not (read_source(writer, node, &source) or read_first_source(writer, node, &source)):
        return False
    if writer.view.tree.nodes.tag[node] == T_IFRAME and not is_address_of_player(source):
        return False
    ask_break(writer, SPACE_BREAK)
    begin_inline(writer, c'[', False, False)
    append_byte(writer.out, c'[')
    write_description(writer, node, "title", "Audio" if has_name(writer.view.tree, node, "audio") else "Video")
    resolve_address(writer, source)
    write_address(writer)
    ask_break(writer, SPACE_BREAK)
    return True
