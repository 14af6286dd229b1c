"""Pages that exhaust parsers, each as a function of its scale. 1 is the full size."""

import fastwrap

NEEDS_REPAIR = "<pre></></pre>"  # the scanner declines a page that has this

WRAPPER = fastwrap.compile("""
@one last
@aux a
a(S, X)    <- document(_, S), subelem(S, *.a, X).
link(S, X) <- a(_, S), subatt(S, href, X).
last(S, X) <- document(_, S), subelem(S, *.p, X), before(S, X, *, 0, 50) [-1, -1].
""")


def _times(count, piece):
    return lambda scale: "".join(piece.format(at) for at in range(int(count * scale)))


def _joined(*parts):
    return lambda scale: "".join(part if isinstance(part, str) else part(scale) for part in parts)


def _filler(megabytes, piece):
    return lambda scale: piece * int(megabytes * 1e6 * scale / len(piece.encode()))


AWKWARD = {
    "reopened formatting": _joined("<p>", _times(3000, "<b id={}>"), _times(3000, "<p>x")),
    "unclosed equal formatting": _joined(_times(100_000, "<p><font size=2><b>x")),
    "attributes on one tag": _joined("<p", _times(100_000, " a{}"), ">x"),
    "attributes on many body tags": _times(100_000, "<body a{}>"),
    "distinct attribute names": _times(200_000, "<br a{}>"),
    "distinct tag names": _times(200_000, "<x{0}></x{0}>"),
    "stray text in a table": _joined("<table>", _times(100_000, "<tr><td>a</td></tr>stray")),
    "nested div": _times(400_000, "<div>"),
    "nested template": _times(100_000, "<template>"),
    "4,000 levels": _times(4000, "<div><a href={}></a>"),
    "options": _joined("<select>", _times(100_000, "<option>x")),
    "paragraphs at depth": _joined("<div>" * 4000, _filler(8, "<p>some text")),
    "stray end tags at depth": _joined("<span>" * 4000, _filler(8, "</x>")),
    "misnested links": _times(100_000, "<a href={}><p>x</a></p>"),
    "a million siblings": _times(1_000_000, "<p>x"),
    "text between stray tags": _filler(8, "text</x>"),
    "a long text": _joined("<p>", _filler(50, "é &amp; text <  ")),
    "a long comment": _joined("<!--", _filler(50, "-> --!-")),
    "a long script": _joined("<script>", _filler(50, "<!--<script>")),
    "a long attribute": _joined('<a href="', _filler(50, "&amp&x"), '">'),
    "a tag that never ends": _joined("<a href='", _filler(50, '<a b="c">')),
    "the most nodes": _filler(64, "<p>x"),
}
