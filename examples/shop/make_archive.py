"""Writes shop.warc.gz: a made-up shop with two list pages and a page for each product."""

import gzip
import json
import uuid
from pathlib import Path

PRODUCTS = [
    ("arc", "Arc floor lamp", "1,249.00", "Brass", 4),
    ("bell", "Bell pendant", "89.50", "Glass", 12),
    ("creme", "Crème desk lamp", "42.00", "Steel", 0),
    ("dome", "Dome wall light", "64.90", "Copper", 7),
    ("ember", "Ember & ash lantern", "27.25", "Ash", 31),
]
PER_PAGE = 3


def document(title, body, head=""):
    return f"<!doctype html>\n<html lang=en>\n<title>{title}</title>{head}\n<nav><a href=/>Lamps</a></nav>\n{body}\n"


def list_page(number):
    items = "".join(
        f'  <li class="product{"" if stock else " sold-out"}"><a href="/lamps/{slug}">{name.replace("&", "&amp;")}</a>'
        f' <span class="price">${price}</span></li>\n'
        for slug, name, price, _, stock in PRODUCTS[(number - 1) * PER_PAGE : number * PER_PAGE]
    )
    onward = f'<a rel="next" href="/?page={number + 1}">Next</a>' if number * PER_PAGE < len(PRODUCTS) else ""
    return document(f"Lamps, page {number}", f"<h1>Lamps</h1>\n<ul>\n{items}</ul>\n{onward}")


def product_page(slug, name, price, material, stock):
    data = json.dumps({"@type": "Product", "sku": slug.upper(), "offers": {"price": price.replace(",", "")}})
    name = name.replace("&", "&amp;")
    facts = f"<dl><dt>Material</dt><dd>{material}</dd><dt>In stock</dt><dd>{stock}</dd></dl>"
    return document(name, f"<h1>{name}</h1>\n{facts}", f'\n<script type="application/ld+json">{data}</script>')


def pages():
    yield "https://shop.example/", list_page(1)
    yield "https://shop.example/?page=2", list_page(2)
    for product in PRODUCTS:
        yield f"https://shop.example/lamps/{product[0]}", product_page(*product)


def record(url, html):
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + html.encode()
    header = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <{uuid.uuid5(uuid.NAMESPACE_URL, url).urn}>\r\n"
        f"WARC-Date: 2026-03-01T12:00:00Z\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(header.encode() + block + b"\r\n\r\n", mtime=0)


if __name__ == "__main__":
    Path(__file__).with_name("shop.warc.gz").write_bytes(b"".join(record(*page) for page in pages()))
