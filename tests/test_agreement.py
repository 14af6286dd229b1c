"""The features that guess read a value as the engine does. `.cell()` and `tables` meet in engine/test_cells.py."""

import json

import pytest

import fastwrap
from fastwrap import build, one
from fastwrap.analysis.prices import is_price

PRICES = [
    ("en", "$1,299.50"),
    ("en", "₹1,29,999.00"),
    ("en-IN", "Rs. 1,29,999"),
    ("en", "€ 49,99"),
    ("en", "CHF 10.50"),
    ("en", "Rp 150.000"),
    ("de", "1.299,50 €"),
    ("de-CH", "CHF 1'299.50"),
    ("fr", "1 299,50 €"),
    ("pl", "49,99 zł"),
    ("ja", "12,800円"),
]
BUY = "<form action=/cart><input name=quantity><button>Add to cart</button></form>"


def product_page(language, name, price):
    return f"<html lang={language}><title>{name}</title><h1>{name}</h1><p class=price>{price}</p>{BUY}"


def amount_on(html):
    return build({"price": one(".price").price()}).extract(html)["price"]["amount"]


@pytest.mark.parametrize(("language", "price"), PRICES)
def test_infer_reads_a_price_as_the_type_does(language, price):
    html = product_page(language, "Arc", price)
    assert [product["price"] for product in fastwrap.Inferrer("product").extract(html)["product"]] == [amount_on(html)]


@pytest.mark.parametrize(("language", "price"), PRICES)
def test_discover_names_and_reads_a_price_as_the_type_does(tmp_path, language, price):
    amounts = []
    for digit, name in zip("234", ("Arc lamp", "Bell lamp", "Cone lamp"), strict=True):
        html = product_page(language, name, price.replace("1", digit).replace("49", f"{digit}9"))
        amounts.append(amount_on(html))
        (tmp_path / f"{digit}.html").write_text(html.replace(" class=price", ""), "utf-8")
    rows = fastwrap.stream(fastwrap.discover(tmp_path).folder(), tmp_path)
    assert [row["price"] for row in rows] == amounts


@pytest.mark.parametrize("text", ["10.50", "Save $5 today", "$5 to $9", "CHF", "5 lamps", "$1.2.3"])
def test_what_is_no_price(text):
    assert not is_price(text, "en")


@pytest.mark.parametrize(
    "script",
    [
        "{}",
        "//<![CDATA[\n{}\n//]]>",
        "<!-- {} -->",
        '{{"lamp": {}, "more": [1, 2,],}}',
        "{{lamp: {}, 'shop': 'Lumen'}}",
    ],
)
def test_learn_reads_every_script_that_the_engine_reads(script):
    def page(code):
        return f"<h1>Lamp</h1><script type=application/json>{script.format(json.dumps({'code': code}))}</script>"

    assert fastwrap.learn([(page("AB-12"), {"code": "AB-12"})]).wrapper.extract(page("XY-7")) == {"code": "XY-7"}


def test_a_word_in_another_script_is_no_part_of_a_currency_sign():
    wrapper = build({"price": one("p").price()})
    assert [wrapper.extract(f"<html lang=en-US><p>{word}$5")["price"]["currency"] for word in ("料金", "価格")] == [
        "USD"
    ] * 2


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>{label}<td>{value}</table>",
        "<dl><dt>{label}<dd>{value}</dl>",
        "<p><b>{label}</b>: {value}",
        "<p>{label}: {value}",
        "<div><span>{label}:</span> <span>{value}</span></div>",
    ],
)
def test_infer_and_the_learner_find_one_value_by_its_label(markup):
    def page(pairs):
        return "<h1>Lamp</h1>" + "".join(markup.format(label=label, value=value) for label, value in pairs)

    example = page([("Maker", "Lumen"), ("Finish", "Brass"), ("Shade", "Linen")])
    other = page([("Shade", "Glass"), ("Maker", "Nordlys"), ("Cable", "Cotton"), ("Finish", "Copper")])
    third = page([("Finish", "Steel"), ("Maker", "Arc")])
    learned = fastwrap.learn([(example, {"finish": "Brass"}), (third, {"finish": "Steel"})]).wrapper
    model = fastwrap.parse_model('[lamp.finish]\ncount = 1\nlabel = "finish"')
    assert learned.extract(other) == {"finish": "Copper"}
    assert [lamp["finish"] for lamp in fastwrap.Inferrer(model).extract(other)["lamp"]] == ["Copper"]
