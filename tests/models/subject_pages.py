"""Parts of the pages on which the subject models are tested."""

import json

import fastwrap

URL = "https://shop.example/p/arc"
BUY = "<form action=/cart><input name=quantity><button>Add to cart</button></form>"
RELATED = "<div class=related><a href=/b><h3>Dome light</h3><span class=price>$64.00</span></a></div>"


def script(*values):
    return "".join(f"<script type=application/ld+json>{json.dumps(each)}</script>" for each in values)


def item(name, price, **more):
    return {"@type": "Product", "name": name, "offers": {"price": price, "priceCurrency": "EUR"}, **more}


def found(model, html):
    [instances] = fastwrap.Inferrer(model).extract(html, url=URL).values()
    return [{key: value for key, value in instance.items() if key != "_score"} for instance in instances]
