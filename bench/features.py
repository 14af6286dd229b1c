"""A job for each feature of the language, and the quickest ways to do it with other tools.

Every job gives one list for a page, so that `interfaces.py` can send any of them through any interface.
"""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import ada_url
import frostwork
import orjson
import turbohtml

from fastwrap import css, many, xpath
from fastwrap.elog.builder.field import Field

URL = "https://shop.example/lamps/"


class Feature(NamedTuple):
    field: Field
    peer: Callable[[bytes], list]
    selector: str | None = None  # if `Page.css` can do the job
    charset: str = "utf-8"


def streaming(selector, finish=None, charset="utf-8"):
    schema = frostwork.Page().field_all("v", selector)

    def extract(html):
        found = schema.extract(html, encoding=charset).to_dict()["v"]
        return finish(found) if finish else found

    return extract


def on_tree(extract):
    return lambda html: extract(turbohtml.parse(html, encoding="utf-8"))


def selecting(selector, peer_selector, charset="utf-8"):
    return Feature(many(selector), streaming(peer_selector, charset=charset), selector, charset)


def first_title():
    schema = frostwork.Page().field("v", "title::text")
    return Feature(many("title").range(1, 1), lambda html: [schema.extract(html, encoding="utf-8").to_dict()["v"]])


def each(convert):
    return lambda found: [convert(value) for value in found]


def matches(pattern):
    find_all = re.compile(pattern).findall
    return Feature(many(".summary").matching(pattern), streaming(".summary::text", lambda v: find_all("\n".join(v))))


def from_json(selector, expression, pick):
    peer = streaming(f"{selector}::text", lambda found: [value for text in found for value in pick(orjson.loads(text))])
    return Feature(many(selector).json(expression), peer)


def column(tree):
    return [row.select("td")[1].text for row in tree.select("tbody tr")]


MANY_CLASSES = ", ".join([".brand", *(f".promotion-{number}" for number in range(40))])

FEATURES = {
    "tag": selecting("h3", "h3::text"),
    "class": selecting("li.product .price", "li.product .price::text"),
    "attribute": selecting("img::attr(src)", "img::attr(src)"),
    "position": selecting(".details > :nth-child(2)", ".details > :nth-child(2)::text"),
    "41 selectors": selecting(MANY_CLASSES, MANY_CLASSES.replace(",", "::text,") + "::text"),
    "windows-1252": selecting("h3", "h3::text", "windows-1252"),
    "gb18030": selecting("h3", "h3::text", "gb18030"),
    "first in the head": first_title(),
    "XPath": Feature(many(xpath("//li[@data-sku]/a/@href")), streaming("//li[@data-sku]/a/@href")),
    "containing": Feature(
        many("li").containing(css(".out")).attribute("data-sku"),
        on_tree(lambda tree: [item.attrs["data-sku"] for item in tree.select("li:has(.out)")]),
    ),
    "landmark": Feature(many("span").after(css("del")), streaming("del + span::text")),
    "cell": Feature(many("tbody tr").cell("Added"), on_tree(column)),
    "markup": Feature(many(".details").attribute("outerhtml"), streaming(".details")),
    "regex": matches(r"\b(?:brass|glass) \w+"),
    "absolute link": Feature(
        many("a::attr(href)").url(), streaming("a::attr(href)", each(lambda link: ada_url.join_url(URL, link)))
    ),
    "number": Feature(many(".price").number("en"), streaming(".price::text", each(lambda text: float(text[1:])))),
    "date": Feature(many("td.added").date("en"), streaming("td.added::text", each(date.fromisoformat))),
    "JSON-LD": from_json(
        'script[type="application/ld+json"]', "offers[].sku", lambda item: [offer["sku"] for offer in item["offers"]]
    ),
    "JSON filter": from_json(
        "#state", "[?id < `3`].label", lambda items: [item["label"] for item in items if item["id"] < 3]
    ),
}
