"""Pages that exhaust parsers, each as a function of its scale. 1 is the full size."""

import json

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
    return lambda scale: "".join(piece.format(index) for index in range(int(count * scale)))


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

CONTENT = fastwrap.build(
    {
        "item": fastwrap.items(),
        "name": fastwrap.items("Thing").json("name"),
        "text": fastwrap.one().attribute("maintext"),
        "markdown": fastwrap.one().attribute("markdown"),
        "data": fastwrap.one().attribute("pagedata"),
        "table": fastwrap.many("table").attribute("tabledata"),
    }
)


def _graph(count, targets):
    """`targets` gives the numbers of those that an item refers to, from its own and from how many there are."""

    def page(scale):
        total = int(count * scale)
        listed = [
            {
                "@id": f"#{index}",
                "@type": "Thing",
                "name": str(index),
                "knows": [{"@id": f"#{to}"} for to in targets(index, total)],
            }
            for index in range(total)
        ]
        return f"<script type=application/ld+json>{json.dumps({'@graph': listed})}</script>"

    return page


def _ring(count, piece):
    return lambda scale: "".join(
        piece.format(index, *((index + step) % int(count * scale) for step in (1, 2)))
        for index in range(int(count * scale))
    )


_THING = "itemscope itemtype=https://schema.org/Thing"
AWKWARD_CONTENT = {
    "a ring of @id": _graph(50_000, lambda at, total: [(at + 1) % total]),
    "@id that doubles at each step": _graph(10_000, lambda at, total: [(at + 1) % total] * 10),
    "all refer to one that lists all": _graph(50_000, lambda at, total: [0] if at else range(total)),
    "a ring of itemref": _ring(50_000, f"<p id=i{{}} itemprop=knows {_THING} itemref='i{{}} i{{}}'></p>"),
    "all take the same properties": _joined(
        "<div id=a>", _times(20_000, "<b itemprop=p{}>x</b>"), "</div>", _times(20_000, f"<p {_THING} itemref=a></p>")
    ),
    "nested items": _times(4000, f"<div itemprop=part {_THING}><b itemprop=name>{{}}</b>"),
    "nested properties": _joined(f"<div {_THING}>", _times(4000, "<span itemprop=name>"), "x"),
    "one property many times": _joined(f"<div {_THING}>", _times(500_000, "<b itemprop=name>{}</b>")),
    "deep JSON-LD": _joined("<script type=application/ld+json>", _times(10**6, "["), _times(10**6, "]"), "</script>"),
    "nested lists and quotes": _joined(_times(1300, "<ul><li><blockquote>"), _times(100_000, "<p>x")),
    "nested tables": _times(1000, "<table><tr><td>a<td>"),
    "wide cells": _joined("<table><tr><th>a<th>b", _times(20_000, "<tr><td colspan=1000>x<td>y")),
    "tall cells": _joined("<table><tr><th>a<th>b", _times(20_000, "<tr><td rowspan=0>x")),
    "emphasis that cannot close": _times(300_000, "<b>a.</b>b"),
    "one long code span": _joined("<code>", _times(300_000, "<i>`</i>")),
    "nested code with links": _joined(_times(2000, "<pre>"), _times(100_000, "<a href=a>x</a>\n")),
    "a long block of carriage returns": _joined("<pre>", _times(500_000, "x&#13;")),
    "nested raised and struck text": _joined(_times(2000, "<sup><s>1"), _times(100_000, "<sup>2</sup><s>x</s>")),
    "nested hidden elements": _joined(
        "<p>a", _times(3000, "<span hidden><i class=sr-only>"), _times(100_000, "<b>x</b>")
    ),
    "a deep formula": _joined("<math>", _times(3000, "<mfrac><mi>a</mi>"), _times(100_000, "<mi>x</mi>")),
    "dollars and brackets": _joined("<p>", _times(300_000, "$a \\( ")),
    "a long code span with tex": _joined("<p>", _times(2000, "<span>"), _times(100_000, "<b>\\(a\\)</b>")),
    "many bylines": _times(50_000, "<meta name=author content='A B, C D'><p class=byline>By A B and C D, 1.2.2020"),
    "many copies": _times(3000, "<div><p>" + "The same words, again. " * 30 + "<p>And more.</div>"),
    "many small blocks": _times(500_000, "<p class=post>a, b."),
}
