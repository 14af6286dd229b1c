# Decides whether a doctype asks for quirks mode. To the parser, that mode only means that a table does not close a `p`.

# Lower-case prefixes of public identifiers, as the HTML standard lists them. A NUL ends each.
cdef const char* QUIRKY_PREFIXES = (
    b"+//silmaril//dtd html pro v0r11 19970101//\0-//as//dtd html 3.0 aswedit + extensions//\0"
    b"-//advasoft ltd//dtd html 3.0 aswedit + extensions//\0-//ietf//dtd html 2.0 level 1//\0"
    b"-//ietf//dtd html 2.0 level 2//\0-//ietf//dtd html 2.0 strict level 1//\0"
    b"-//ietf//dtd html 2.0 strict level 2//\0-//ietf//dtd html 2.0 strict//\0-//ietf//dtd html 2.0//\0"
    b"-//ietf//dtd html 2.1e//\0-//ietf//dtd html 3.0//\0-//ietf//dtd html 3.2 final//\0-//ietf//dtd html 3.2//\0"
    b"-//ietf//dtd html 3//\0-//ietf//dtd html level 0//\0-//ietf//dtd html level 1//\0-//ietf//dtd html level 2//\0"
    b"-//ietf//dtd html level 3//\0-//ietf//dtd html strict level 0//\0-//ietf//dtd html strict level 1//\0"
    b"-//ietf//dtd html strict level 2//\0-//ietf//dtd html strict level 3//\0-//ietf//dtd html strict//\0"
    b"-//ietf//dtd html//\0-//metrius//dtd metrius presentational//\0"
    b"-//microsoft//dtd internet explorer 2.0 html strict//\0-//microsoft//dtd internet explorer 2.0 html//\0"
    b"-//microsoft//dtd internet explorer 2.0 tables//\0-//microsoft//dtd internet explorer 3.0 html strict//\0"
    b"-//microsoft//dtd internet explorer 3.0 html//\0-//microsoft//dtd internet explorer 3.0 tables//\0"
    b"-//netscape comm. corp.//dtd html//\0-//netscape comm. corp.//dtd strict html//\0"
    b"-//o'reilly and associates//dtd html 2.0//\0-//o'reilly and associates//dtd html extended 1.0//\0"
    b"-//o'reilly and associates//dtd html extended relaxed 1.0//\0-//sq//dtd html 2.0 hotmetal + extensions//\0"
    b"-//softquad software//dtd hotmetal pro 6.0::19990601::extensions to html 4.0//\0"
    b"-//softquad//dtd hotmetal pro 4.0::19971010::extensions to html 4.0//\0-//spyglass//dtd html 2.0 extended//\0"
    b"-//sun microsystems corp.//dtd hotjava html//\0-//sun microsystems corp.//dtd hotjava strict html//\0"
    b"-//w3c//dtd html 3 1995-03-24//\0-//w3c//dtd html 3.2 draft//\0-//w3c//dtd html 3.2 final//\0"
    b"-//w3c//dtd html 3.2//\0-//w3c//dtd html 3.2s draft//\0-//w3c//dtd html 4.0 frameset//\0"
    b"-//w3c//dtd html 4.0 transitional//\0-//w3c//dtd html experimental 19960712//\0"
    b"-//w3c//dtd html experimental 970421//\0-//w3c//dtd w3 html//\0-//w3o//dtd w3 html 3.0//\0"
    b"-//webtechs//dtd mozilla html 2.0//\0-//webtechs//dtd mozilla html//\0"
)


cdef const uint8_t* read_identifier(const uint8_t* p, const uint8_t* end, Slice* identifier) noexcept nogil:
    """Read a quoted identifier. Return the position after it and any whitespace, or NULL if it is malformed."""
    p = skip_spaces(p, end)
    if p == end or p[0] != c'"' and p[0] != c"'":
        return NULL
    identifier[0] = slice_of(p + 1, find_byte(p + 1, end, p[0]))
    return skip_spaces(identifier.end + 1, end) if identifier.end != end else NULL


cdef bint is_quirky_public(Slice name, bint has_system) noexcept nogil:
    """Return whether a public identifier means quirks mode. `has_system` says that a system identifier follows."""
    cdef const char* prefix = QUIRKY_PREFIXES
    while prefix[0]:
        if has_prefix(name.start, name.end, prefix):
            return True
        prefix += strlen(prefix) + 1
    return (is_word(name, "html") or is_word(name, "-//w3o//dtd w3 html strict 3.0//en//")
            or is_word(name, "-/w3c/dtd html 4.0 transitional/en")
            or not has_system and (has_prefix(name.start, name.end, "-//w3c//dtd html 4.01 frameset//")
                                   or has_prefix(name.start, name.end, "-//w3c//dtd html 4.01 transitional//")))


cdef bint asks_for_quirks(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """Return whether the text between `<!DOCTYPE` and `>` asks for quirks mode."""
    cdef Slice public_name = slice_of(end, end), system_name = public_name
    p = skip_spaces(p, end)
    if not has_prefix(p, end, "html") or p + 4 != end and not is_space(p[4]):
        return True
    p = skip_spaces(p + 4, end)
    if has_prefix(p, end, "public"):
        p = read_identifier(p + 6, end, &public_name)
        if p != NULL and p != end:
            p = read_identifier(p, end, &system_name)
    elif has_prefix(p, end, "system"):
        p = read_identifier(p + 6, end, &system_name)
    else:
        return p != end
    return (p == NULL or is_quirky_public(public_name, system_name.start != system_name.end)
            or is_word(system_name, "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd"))
