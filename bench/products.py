"""A ten-field wrapper with transforms, typed prices and dates, beside frostwork with the same work in Python."""

import re
import sys
from datetime import date

import ada_url
import frostwork

from fastwrap import build, many, one

from .compare import rates
from .features import URL
from .pages import UTF8, generated

STOCK = {"In stock": True, "Sold out": False}
CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP"}
WRAPPER = build(
    {
        "product": many("li.product").fields(
            name=one(".title") | one(".name"),
            link=one("a.card-link::attr(href)").url(),
            sku=one("@data-sku").replace("L", "lamp-"),
            brand=one(".brand").upper(),
            tags=many(".tag").join(", "),
            added=one(".added").date("en-US"),
            stock=one(".stock").map(STOCK),
            reviews=one(".reviews").matching(r"(\d+) reviews").integer("en"),
            old_price=one(".old-price").price("en-US"),
            price=one(".price").price("en-US"),
        )
    }
)
PEER = frostwork.Page().many(
    "product",
    "li.product",
    {
        "title": ".title::text",
        "name": ".name::text",
        "link": "a.card-link::attr(href)",
        "sku": "::attr(data-sku)",
        "brand": ".brand::text",
        "tags": (".tag::text", "all"),
        "added": ".added::text",
        "stock": ".stock::text",
        "reviews": ".reviews::text",
        "old_price": ".old-price::text",
        "price": ".price::text",
    },
)
_REVIEWS, _PRICE = re.compile(r"(\d+) reviews"), re.compile(r"([$€£])([\d,.]+)")


def _price(text):
    sign, figure = _PRICE.search(text).groups()
    return {"amount": float(figure.replace(",", "")), "currency": CURRENCIES[sign]}


def _finished(row):
    month, day, year = map(int, row["added"].split("/"))
    return {
        "name": row["title"] or row["name"],
        "link": ada_url.join_url(URL, row["link"]),
        "sku": row["sku"].replace("L", "lamp-"),
        "brand": row["brand"].upper(),
        "tags": ", ".join(row["tags"]),
        "added": date(year, month, day),
        "stock": STOCK[row["stock"]],
        "reviews": int(_REVIEWS.search(row["reviews"])[1]),
        "old_price": _price(row["old_price"]),
        "price": _price(row["price"]),
    }


ENGINES = {
    "fastwrap": lambda html: WRAPPER.extract(html, URL, UTF8),
    "frostwork": lambda html: {"product": [*map(_finished, PEER.extract(html, encoding="utf-8").to_dict()["product"])]},
}

if __name__ == "__main__":
    pages = generated()
    if any(ENGINES["fastwrap"](page) != ENGINES["frostwork"](page) for page in pages):
        sys.exit("the two give different values")
    speed = rates(ENGINES, pages, 15)
    figures = ", ".join(f"{name} {rate:.0f} MB/s" for name, rate in speed.items())
    print(f"{speed['fastwrap'] / speed['frostwork']:.2f}x  ten fields with transforms and types: {figures}")
