"""Pages to measure on: generated ones, or those in any folder."""

import json
import random
from pathlib import Path

from w3lib.encoding import html_to_unicode

UTF8 = "text/html; charset=utf-8"
_WORDS = "lamp brass light shade desk warm floor glass cable switch the a with for and crème 40 2700 über".split()


def _words(rng, count):
    return " ".join(rng.choices(_WORDS, k=count))


def product(rng, number):
    tags = "".join(f'<span class="tag tag-{word}">{word}</span> ' for word in rng.sample(_WORDS[:10], 2))
    return f"""
      <li class="product card col-md-4" data-sku="L{number:05}" data-position="{number}">
        <a class="card-link" href="/lamps/{number}?ref=list&amp;at={rng.randrange(999)}">
          <img class="photo" src="/img/{rng.getrandbits(64):x}.jpg" alt="{_words(rng, 3)}" loading="lazy">
          <h3 class="name">{_words(rng, 4)}</h3></a>
        <div class="details"><span class="brand">{_words(rng, 1)}</span> {tags}
          <p class="summary">{_words(rng, rng.randint(8, 30))}</p>
          <del class="old-price">${rng.randint(1, 9)},{rng.randrange(1000):03}.00</del>
          <span class="price">${rng.randint(5, 999)}.{rng.randrange(100):02}</span>
          <time class="added">{rng.randint(1, 12)}/{rng.randint(1, 28)}/2024</time>
          <span class="reviews">{rng.randrange(500)} reviews</span>
          <span class="stock {rng.choice(["in", "out"])}">{rng.choice(["In stock", "Sold out"])}</span></div>
      </li>"""


def shop_page(rng):
    menu = "".join(f'<li class="menu-item"><a href="/c/{index}">{_words(rng, 2)}</a></li>\n' for index in range(60))
    state = ",".join(f'{{"id":{index},"label":"{_words(rng, 6)}"}}' for index in range(rng.randint(100, 600)))
    products = "".join(product(rng, number) for number in range(rng.randint(20, 60)))
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{_words(rng, 5)}</title>
    <style>{".card>a{margin:0}" * 200}</style><script>window.state=[{state}]</script></head>
    <body><nav><ul>{menu}</ul></nav><h1>{_words(rng, 3)}</h1><p>{_words(rng, 40)}</p><h2>Offers</h2>
    <ul class="products">{products}</ul><footer><p>{_words(rng, 20)}</p></footer></body></html>""".encode()


def generated(count=40):
    rng = random.Random(1)
    return [shop_page(rng) for _ in range(count)]


def catalogue_page(rng, count, charset):
    """`count` products: as cards, in a table, as JSON-LD, and in an application's state."""
    item = {
        "@type": "Product",
        "offers": [{"@type": "Offer", "sku": f"L{index}", "price": index} for index in range(count)],
    }
    state = [{"id": index, "label": _words(rng, 6)} for index in range(3 * count)]
    rows = "".join(
        f"<tr><td>L{index}</td><td class=added>2024-05-{index % 28 + 1:02}</td></tr>" for index in range(count)
    )
    return f"""<!doctype html><html><head><meta charset="{charset}"><title>{_words(rng, 5)}</title>
    <script type="application/ld+json">{json.dumps(item)}</script></head>
    <body><ul>{"".join(product(rng, index) for index in range(count))}</ul>
    <table><thead><tr><th>Code</th><th>Added</th></tr></thead><tbody>{rows}</tbody></table>
    <script id="state" type="application/json">{json.dumps(state)}</script></body></html>""".encode(charset)


def catalogue_pages(products, count, charset):
    rng = random.Random(2)
    return [catalogue_page(rng, products, charset) for _ in range(count)]


def rows_page(count):
    """`count` rows in one parent."""
    rows = (
        f'<dt class="k">Key {index}</dt><dd><a href="/{index}">é {index}.50</a> <b>x</b></dd>' for index in range(count)
    )
    return f"<h2>Rows</h2><dl>{''.join(rows)}</dl><hr>".encode()


def page_files(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in (".html", ".htm"))


def from_folder(folder):
    """As UTF-8, so that no engine is timed on guessing a charset."""
    return [html_to_unicode(None, path.read_bytes())[1].encode() for path in page_files(folder)]
