"""The same jobs for each engine: UTF-8 bytes in, Python values out."""

import domq
import frostwork
import parsel
import scah
import turbohtml
from selectolax.lexbor import LexborHTMLParser

import fastwrap

from .pages import UTF8


def _fastwrap(text):
    wrapper = fastwrap.compile(text)
    return lambda html: wrapper.extract(html, content_type=UTF8)


def _frostwork(page, finish=lambda row: row):
    return lambda html: finish(page.extract(html, encoding="utf-8").to_dict())


def _scah(queries, job):
    """scah finds the matches of its queries in one pass, and the job then asks for them by their selectors."""
    built = [query.build() for query in queries]

    def extract(html):
        store = scah.parse(html.decode(), built)
        return job(store, _scah_matches, lambda n: n.raw_text or "", lambda n, a: n.get_attribute(a) or "")

    return extract


def _scah_matches(scope, selector):
    try:
        return scope.get(selector) or []
    except ValueError:  # an element with no match inside
        return []


def _on_trees(job):
    """`job` is written once, against select(css), text(node) and attribute(node, name)."""

    def with_selectolax(html):
        return job(LexborHTMLParser(html), lambda n, css: n.css(css), lambda n: n.text(), lambda n, a: n.attrs[a] or "")

    def with_turbohtml(html):
        root = turbohtml.parse(html, encoding="utf-8")
        return job(root, lambda n, css: n.select(css), lambda n: n.text, lambda n, a: n.attrs[a])

    def with_domq(html):
        root = domq.parse(html.decode())
        return job(root, lambda n, css: n.select(css), lambda n: n.text_content, lambda n, a: n.attr(a))

    def with_parsel(html):
        root = parsel.Selector(body=html)
        return job(root, lambda n, css: n.css(css), lambda n: n.root.text_content(), lambda n, a: n.attrib[a])

    return {"domq": with_domq, "turbohtml": with_turbohtml, "selectolax": with_selectolax, "parsel": with_parsel}


LINKS = """
@nested title, a
@aux a
title(S, X) <- document(_, S), subelem(S, *.title, X).
a(S, X)     <- document(_, S), subelem(S, *.a, X).
link(S, X)  <- a(_, S), subatt(S, href, X).
"""
TEXT = """
@nested heading, paragraph
heading(S, X)   <- document(_, S), subelem(S, *.h1, X).
paragraph(S, X) <- document(_, S), subelem(S, *.p, X).
"""
IMAGES = """
@nested item, img
@aux img
item(S, X)  <- document(_, S), subelem(S, *.li, X).
img(S, X)   <- item(_, S), subelem(S, *.img, X).
image(S, X) <- img(_, S), subatt(S, src, X).
"""


def links(root, select, text, attribute):
    return {
        "title": [*map(text, select(root, "title"))],
        "link": [attribute(a, "href") for a in select(root, "a[href]")],
    }


def _text(root, select, text, _attribute):
    return {"heading": [*map(text, select(root, "h1"))], "paragraph": [*map(text, select(root, "p"))]}


def _images(root, select, _text, attribute):
    return {"item": [{"image": [attribute(img, "src") for img in select(li, "img[src]")]} for li in select(root, "li")]}


FROSTWORK_LINKS = frostwork.Page().field_all("title", "title::text").field_all("link", "a::attr(href)")

_ITS_TEXT, _ITS_ATTRIBUTES, _NOTHING = scah.Save.only_raw_text(), scah.Save.none(), scah.Save.name_only()

JOBS = {
    "links": {
        "fastwrap": _fastwrap(LINKS),
        "frostwork": _frostwork(FROSTWORK_LINKS),
        "scah": _scah([scah.Query.all("title", _ITS_TEXT), scah.Query.all("a[href]", _ITS_ATTRIBUTES)], links),
        **_on_trees(links),
    },
    "text": {
        "fastwrap": _fastwrap(TEXT),
        "frostwork": _frostwork(frostwork.Page().field_all("heading", "h1 ::text").field_all("paragraph", "p ::text")),
        "scah": _scah([scah.Query.all("h1", _ITS_TEXT), scah.Query.all("p", _ITS_TEXT)], _text),
        **_on_trees(_text),
    },
    "records": {
        "fastwrap": _fastwrap(IMAGES),
        "frostwork": _frostwork(frostwork.Page().many("item", "li", {"image": ("img::attr(src)", "all")})),
        "scah": _scah([scah.Query.all("li", _NOTHING).then(lambda li: [li.all("img[src]", _ITS_ATTRIBUTES)])], _images),
        **_on_trees(_images),
    },
}
