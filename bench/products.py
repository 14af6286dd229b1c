"""A ten-field wrapper with class selectors, a regex and typed prices, beside frostwork with Python after it."""

import re
import sys

import frostwork

from fastwrap import build, many, one

from .compare import rates
from .pages import UTF8, generated

WRAPPER = build(
    {
        "product": many("li.product").fields(
            name=".name",
            link="a.card-link::attr(href)",
            image="img.photo::attr(src)",
            brand=".brand",
            tags=many(".tag"),
            summary=".summary",
            stock=".stock",
            reviews=one(".reviews").matching(r"(\d+) reviews").integer("en"),
            old_price=one(".old-price").number("en"),
            price=one(".price").number("en"),
        )
    }
)
PEER = frostwork.Page().many(
    "product",
    "li.product",
    {
        "name": ".name::text",
        "link": "a.card-link::attr(href)",
        "image": "img.photo::attr(src)",
        "brand": ".brand::text",
        "tags": (".tag::text", "all"),
        "summary": ".summary::text",
        "stock": ".stock::text",
        "reviews": ".reviews::text",
        "old_price": ".old-price::text",
        "price": ".price::text",
    },
)
_REVIEWS, _PRICE = re.compile(r"(\d+) reviews").search, re.compile(r"[\d,]+\.\d+").search


def with_frostwork(html):
    record = PEER.extract(html, encoding="utf-8").to_dict()
    for product in record["product"]:
        product["reviews"] = int(_REVIEWS(product["reviews"])[1])
        for key in ("old_price", "price"):
            product[key] = float(_PRICE(product[key])[0].replace(",", ""))
    return record


def main():
    pages = generated(100)
    engines = {"fastwrap": lambda html: WRAPPER.extract(html, content_type=UTF8), "frostwork": with_frostwork}
    if any(engines["fastwrap"](page) != with_frostwork(page) for page in pages):
        sys.exit("the two give different values")
    speed = rates(engines, pages, 15)
    print(
        *(f"{name} {rate:.0f} MB/s," for name, rate in speed.items()), f"{speed['fastwrap'] / speed['frostwork']:.2f}x"
    )


if __name__ == "__main__":
    main()
