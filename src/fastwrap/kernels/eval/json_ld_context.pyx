# Reads the terms that a JSON-LD `@context` defines, and expands keys and types by them.
#
# A term is a prefix, or another name for a keyword or for a name of schema.org. With {"s": "https://schema.org/"}, the
# key `s:name` means `name`. Contexts are numbered, and each adds to an outer one. They are kept in LdContexts
# (run.pyx).

cdef inline void clear_contexts(LdContexts* contexts) noexcept nogil:
    clear_names(&contexts.terms)
    contexts.meanings.size = contexts.meaning_ends.size = contexts.outer.size = 0


cdef int make_term_key(LdContexts* contexts, int32_t context, Slice term) except -1 nogil:
    """Set `contexts.spelling` to the key of a term in `contexts.terms`: the context's number, then the term."""
    contexts.spelling.size = 0
    append_bytes(&contexts.spelling, &context, sizeof(context))
    return append_slice(&contexts.spelling, term)


cdef int define_terms(Run* run, int32_t context, JsonValue definitions) except -1 nogil:
    """Read one object of a context. A term's definition is a text, or an object with an `@id`."""
    cdef LdContexts* contexts = &run.contexts
    cdef Members members = members_of(definitions), details
    cdef JsonValue key, definition, detail_key, detail
    cdef Slice text
    while next_member(&run.json, &members, &key, &definition):
        if definition.kind == JSON_OBJECT:
            details = members_of(definition)
            while next_member(&run.json, &details, &detail_key, &detail):
                key_text(&run.json, detail_key, 0, &text)
                if is_exactly(text, "@id"):
                    definition = detail
        if definition.kind != JSON_STRING:
            continue
        key_text(&run.json, key, 0, &text)
        make_term_key(contexts, context, text)
        if intern_name(&contexts.terms, contents(&contexts.spelling)) == contexts.meaning_ends.size:
            string_text(&run.json, definition, 0, &text)
            append_slice(&contexts.meanings, text)
            append_int(&contexts.meaning_ends, contexts.meanings.size)
    return 0


cdef int32_t read_context(Run* run, JsonValue value, int32_t outer) except -2 nogil:
    """Read a `@context`, and return the number of the context that holds from here on.

    A context that is only a URL defines nothing, so the result is then `outer`.
    """
    cdef int32_t context = run.contexts.outer.size
    cdef Members members = members_of(value)
    cdef JsonValue _key, entry
    if value.kind != JSON_OBJECT and value.kind != JSON_ARRAY:
        return outer
    append_int(&run.contexts.outer, outer)
    if value.kind == JSON_OBJECT:
        define_terms(run, context, value)
    while value.kind == JSON_ARRAY and next_member(&run.json, &members, &_key, &entry):
        if entry.kind == JSON_OBJECT:
            define_terms(run, context, entry)
    return context


cdef int find_meaning(Run* run, int32_t context, Slice term, Slice* meaning) except -1 nogil:
    """Look a term up in a context and in the contexts around it, and return whether it is defined."""
    cdef LdContexts* contexts = &run.contexts
    cdef int32_t number
    while context >= 0:
        spend(run.budget, 8 + (term.end - term.start))
        make_term_key(contexts, context, term)
        number = find_name(&contexts.terms, contents(&contexts.spelling))
        if number >= 0:
            meaning.start = contexts.meanings.data + (contexts.meaning_ends.data[number - 1] if number else 0)
            meaning.end = contexts.meanings.data + contexts.meaning_ends.data[number]
            return True
        context = contexts.outer.data[context]
    return False


cdef int expand_term(Run* run, int32_t context, Slice* name) except -1 nogil:
    """Replace a key or a type by the keyword or the name in schema.org that it stands for. Any other name stays."""
    cdef Slice meaning = name[0], address
    cdef const uint8_t* colon
    if context < 0 or has_prefix(name.start, name.end, "@"):
        return 0
    find_meaning(run, context, name[0], &meaning)
    colon = find_byte(meaning.start, meaning.end, c':')
    if colon != meaning.end and find_meaning(run, context, slice_of(meaning.start, colon), &address):
        if is_vocabulary(address):
            name[0] = slice_of(colon + 1, meaning.end)
    elif colon == meaning.end and meaning.start != meaning.end or without_vocabulary(meaning).start != meaning.start:
        name[0] = meaning
    return 0


cdef void free_contexts(LdContexts* contexts) noexcept nogil:
    free_names(&contexts.terms)
    free(contexts.meanings.data)
    free(contexts.meaning_ends.data)
    free(contexts.outer.data)
    free(contexts.spelling.data)
