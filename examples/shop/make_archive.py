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
STYLE = """
<style>
  body { margin: 0 40px; font: 15px/1.5 system-ui, sans-serif; color: #2b2620; background: #faf7f2 }
  nav { margin: 0 -40px; padding: 12px 40px; background: #2b2620 }
  nav a { color: #ffd98a; letter-spacing: .2em; text-transform: uppercase }
  a { color: inherit; font-weight: 600; text-decoration: none }
  h1 { margin: 16px 0 12px; font: 28px Georgia, serif }
  ul { display: grid; grid-template-columns: repeat(3, 1fr); gap: 20px; margin: 0 0 14px; padding: 0 }
  li { display: grid; gap: 4px; justify-items: start; padding: 12px; border-radius: 10px; background: white }
  li::before {
    content: ""; width: 100%; height: 170px; margin-bottom: 6px; border-radius: 6px;
    background: radial-gradient(100% 100% at 50% 100%, var(--shade) 49%, #0000 50%) 50% 32px / 110px 90px no-repeat,
      linear-gradient(#8d8577, #8d8577) 50% 0 / 2px 80px no-repeat,
      radial-gradient(circle at 50% 122px, #fff6d6 13px, #ffd98a77 14px, #0000 95px), #3a3f4a;
  }
  li { --shade: #d9a441 } li + li { --shade: #8fbfc0 } li + li + li { --shade: #e8ddcb }
  dl { display: grid; grid-template-columns: 120px auto } dt, .price { color: #7a6f60 }
</style>
"""


def document(title, body, head=""):
    return (
        f"<!doctype html>\n<html lang=en>\n<title>{title}</title>{head}{STYLE}<nav><a href=/>Lamps</a></nav>\n{body}\n"
    )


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
