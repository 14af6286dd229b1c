"""The built-in model `product`."""

import pytest

import fastwrap

from ..bulk.making import cli
from ..conftest import ROOT
from .subject_pages import BUY, RELATED, URL, found, item, script


def test_the_item_that_agrees_with_the_headline_gives_the_product():
    offers = [{"price": "1299.5", "priceCurrency": "EUR", "availability": "https://schema.org/SoldOut"}]
    own = item("Arc lamp", 0, sku="A-17", brand={"name": "Lumen"}, image=[{"url": "/a.png"}]) | {"offers": offers}
    assert found("product", f"<html lang=de>{script(item('Dome light', 64), own)}<h1>Arc lamp</h1>") == [
        {
            "name": "Arc lamp",
            "price": 1299.5,
            "regular_price": None,
            "currency": "EUR",
            "sku": "A-17",
            "gtin": None,
            "brand": "Lumen",
            "availability": "OutOfStock",
            "image": "https://shop.example/a.png",
        }
    ]


@pytest.mark.parametrize(
    ("language", "price", "label"),
    [("en", "£1,299.50", "Item number"), ("de", "1.299,50 €", "Artikelnummer"), ("fr", "1 299,50 €", "Référence")],
)
def test_a_product_from_its_text_in_the_notation_of_the_page(language, price, label):
    html = f"""<html lang={language}><title>Arc lamp | Shop</title><p>Free shipping over $50</p><h1>Arc lamp</h1>
        <p class=price><del>$1,500</del> <span>{price}</span><p>{label}: 44-1207</p>{BUY}{RELATED}"""
    [product] = found("product", html)
    assert [product[key] for key in ("name", "price", "sku")] == ["Arc lamp", 1299.5, "44-1207"]


@pytest.mark.parametrize(
    "html",
    [
        f"<title>404 Not Found</title><h1>404 Not Found</h1><p class=price>$50</p>{BUY}",
        f"<h1>About us</h1><p>Free shipping over $50</p>{RELATED}",
        "",
    ],
)
def test_a_page_that_sells_nothing(html):
    assert found("product", html) == []


def test_a_page_that_lists_several():
    html = f"{script(item('Arc', 5), item('Dome', 6), {'@type': 'Product', 'name': 'Reed'})}<h1>Lamps</h1>"
    assert [(each["name"], each["price"]) for each in found("product", html)] == [("Arc", 5), ("Dome", 6)]


def product_with(body, language="en"):
    [product] = found("product", f"<html lang={language}><title>Arc</title><h1>Arc</h1>{body}{BUY}")
    return product


@pytest.mark.parametrize(
    ("language", "body", "price", "currency"),
    [
        ("en", "$1,299", 1299, None),
        ("de", "1.299 €", 1299, "EUR"),
        ("ja", "12,800円", 12800, "JPY"),
        ("pt", "R$ 1.299,90", 1299.9, "BRL"),
        ("en", "49.00 USD", 49, "USD"),
        ("en", "<span class=regular-price>£59.00</span> <span class=sale-price>£39.00</span>", 39, "GBP"),
        ("en", "Regular price: £59.00<p class=price>Sale price: £39.00", 39, "GBP"),
        ("de", script(item("Arc", "1.299")), 1299, "EUR"),
    ],
)
def test_prices_as_shops_write_them(language, body, price, currency):
    product = product_with(f"<p class=price>{body}</p>", language)
    assert (product["price"], product["currency"]) == (price, currency)


@pytest.mark.parametrize("text", ["99p", "99c"])
def test_a_price_that_cannot_be_read_is_none(text):
    assert product_with(f"<p class=price>{text}</p>")["price"] is None


@pytest.mark.parametrize(
    ("offers", "key", "expected"),
    [
        ({"priceSpecification": [{"priceType": "StrikethroughPrice", "price": 59}, {"price": 39}]}, "price", 39),
        ({"availability": {"@id": "schema:OutOfStock"}}, "availability", "OutOfStock"),
        ([{"availability": "OutOfStock"}, {"availability": "InStock"}], "availability", "InStock"),
    ],
)
def test_offers(offers, key, expected):
    assert product_with(script({"@type": "Product", "name": "Arc", "offers": offers}))[key] == expected


@pytest.mark.parametrize("body", ["<p class=stock>Not in stock", "<p>Sold out<p><button disabled>Add to cart</button>"])
def test_what_cannot_be_had(body):
    [product] = found("product", f"<meta property=og:type content=product><h1>Arc</h1><p class=price>$5</p>{body}")
    assert product["availability"] == "OutOfStock"


def test_an_item_may_leave_its_name_to_the_page():
    rows = cli("infer", "product", ROOT / "examples/shop/shop.warc.gz", "--rows", "product").rows
    assert [(row["name"], row["price"], row["sku"]) for row in rows if row["sku"]][:2] == [
        ("Arc floor lamp", 1249, "ARC"),
        ("Bell pendant", 89.5, "BELL"),
    ]


def offer(number, price, stock):
    return {"url": f"/p/arc?size={number}", "sku": f"A-{number}", "price": price, "availability": stock}


OFFERS = [offer(1, "40", "InStock"), offer(2, "55", "OutOfStock"), offer(3, "70", "https://schema.org/BackOrder")]
VARIANTS = [{"sku": each["sku"], "offers": {key: each[key] for key in each.keys() - {"sku"}}} for each in OFFERS]


@pytest.mark.parametrize("variants", [{"offers": OFFERS, "sku": "A-0"}, {"hasVariant": VARIANTS}])
@pytest.mark.parametrize(
    ("query", "expected"),
    [("size=2", (55, "A-2", "OutOfStock")), ("from=mail&size=3", (70, "A-3", "BackOrder"))],
)
def test_all_values_are_those_of_the_variant_that_the_url_names(variants, query, expected):
    first_price = "<meta property=product:price:amount content=40>"
    html = first_price + script({"@type": "Product", "name": "Arc", **variants}) + "<h1>Arc</h1><p class=price>€40"
    inferrer = fastwrap.Inferrer("product")
    [product] = inferrer.extract(html, url=f"{URL}?{query}")["product"]
    assert (product["price"], product["sku"], product["availability"]) == expected
    assert inferrer.extract(html, url=f"https://shop.example/lamps/p/arc?{query}")["product"] == [product]
    assert inferrer.extract(html, url=f"{URL}?size=9") == inferrer.extract(html, url=URL)


def test_a_sale_price_with_the_regular_price_and_a_gtin():
    prices = [{"priceType": f"https://schema.org/{kind}Price", "price": n} for kind, n in (("List", 80), ("Sale", 64))]
    own = item("Arc", 0, gtin13="4006381333931") | {
        "offers": {"priceSpecification": prices, "availability": "PreOrder"}
    }
    [product] = found("product", f"{script(own)}<h1>Arc</h1>")
    values = [product[key] for key in ("price", "regular_price", "gtin", "availability")]
    assert values == [64, 80, "4006381333931", "PreOrder"]


@pytest.mark.parametrize(("prices", "expected"), [("<del>€80.00</del> €64.00", 64), ("<del>€95.00</del> €80.00", 80)])
def test_a_stated_price_that_is_struck_out_gives_way(prices, expected):
    html = f"<html lang=en>{script(item('Arc', 80))}<h1>Arc</h1><p class=price>{prices}</p>{BUY}"
    assert found("product", html)[0]["price"] == expected


LAMPS = {"Arc lamp": 249, "Bell pendant": 89.5, "Cone lamp": 42, "Dome light": 1064, "Ember lantern": 27}
CARDS = [
    "<li><a href=/p/{n}><img src=/{n}.png></a><h3>{name}</h3><p class=price>£{price:,.2f}</p>{buy}</li>",
    "<a href=/p/{n}><img src=/{n}.png alt='{name}'><div><s>£2,000.00</s> <b>£{price:,.2f}</b></div></a>",
    "<div><a href=/v/{n}>Quick view</a><img src='data:,' data-src=/{n}.png><a href=/p/{n}>{name}</a><p>£{price}</div>",
    "<li><a href=/p/{n}><img src=/{n}.png></a><p class=brand-name>Maker {n}<p class=product-name>{name}<p>£{price}",
]


def cards(card):
    return "".join(card.format(n=n, name=name, price=price, buy=BUY) for n, (name, price) in enumerate(LAMPS.items()))


@pytest.mark.parametrize("card", CARDS)
def test_a_collection_with_no_items_gives_its_cards(card):
    html = (
        f"<html lang=en><title>Lamps</title><h1>Lamps</h1><label>Sort by</label><ul class=products>{cards(card)}</ul>"
    )
    assert [(each["name"], each["price"], each["currency"], each["image"]) for each in found("product", html)] == [
        (name, price, "GBP", f"https://shop.example/{n}.png") for n, (name, price) in enumerate(LAMPS.items())
    ]


@pytest.mark.parametrize("card", CARDS)
def test_the_cards_under_a_product_do_not_make_it_a_collection(card):
    html = f"<html lang=en><title>Reed</title><h1>Reed</h1><p class=price>£15.00</p>{BUY}<ul>{cards(card)}</ul>"
    assert [(each["name"], each["price"]) for each in found("product", html)] == [("Reed", 15)]


def test_the_cards_of_a_basket_or_of_an_error_page_are_no_listing():
    listed = f"<ul>{cards(CARDS[0])}</ul>"
    assert found("product", f"{listed}<h1>Contact</h1><p>Write to us.") == []
    assert found("product", f"<title>404 Not Found</title><h1>404 Not Found</h1>{listed}") == []


def test_headlines_that_mention_money_are_no_cards():
    teaser = "<li><a href=/{0}><h3>The council will spend £{0}0 on each of its new street lamps</h3></a>"
    assert found("product", "<h1>News</h1><p>Subscribe<p>£5<ul>" + "".join(map(teaser.format, range(1, 7)))) == []


def test_a_size_in_a_box_of_prices_is_no_price():
    assert product_with('<div class=price><p>Screen size: up to 43"<p>Starting at $434</div>')["price"] == 434


@pytest.mark.parametrize(
    ("stated", "body", "expected"),
    [
        ("InStock", "<p class=price>€80</p><p class=stock>Out of stock</p>", (80, "OutOfStock")),
        ("OutOfStock", "<p class=price>€80</p><p class=stock>In stock</p>", (80, "InStock")),
        ("InStock", f"<p class=price>€64</p>{BUY}", (64, "InStock")),
        ("OutOfStock", f"<p class=price>€80</p>{BUY}", (80, "OutOfStock")),
        ("InStock", f"<p class=price>€80</p><p class=stock>Sold out</p>{BUY}", (80, "InStock")),
        ("InStock", "<p class=price>€80<p class=stock>Sold out</p><button disabled>Add to cart", (80, "OutOfStock")),
        ("InStock", f"{BUY}{RELATED}", (80, "InStock")),
    ],
)
def test_the_page_wins_only_where_it_plainly_contradicts_its_item(stated, body, expected):
    own = {"@type": "Product", "name": "Arc", "offers": {"price": 80, "availability": stated}}
    html = f"<html lang=en>{script(own)}<meta property=product:price:amount content=80><h1>Arc</h1>{body}"
    assert [(each["price"], each["availability"]) for each in found("product", html)] == [expected]


def tiles(button=""):
    lamps = {"Bell lamp": 89, "Cone lamp": 42, "Dome lamp": 64, "Tube lamp": 35}
    rows = (
        f"<li><a href=/{price}><h3>{name}</h3></a><p class=price>£{price}</p>{button}" for name, price in lamps.items()
    )
    return lamps, f"<ul>{''.join(rows)}</ul>"


@pytest.mark.parametrize(
    ("language", "body", "price"),
    [
        ("en", "<div class=price><span>Was £999</span> <span>Now £899</span></div>", 899),
        ("en", "<p class=price>RRP £999</p><p class=price>£899</p>", 899),
        ("pt", "<div class=preco><span>De R$ 3.499,00</span> <span>Por R$ 2.999,00</span></div>", 2999),
        ("pt", "<p class=preco>10x de R$ 299,90</p><p class=preco>R$ 2.999,00</p>", 2999),
        ("en", "<p class=price>£24.97 per month</p><p class=price>£899</p>", 899),
        ("de", "<p class=price>89,00 € / 1 kg</p><p class=price>8,90 €</p>", 8.9),
        ("en", "<p class=price>$4.99/lb</p>", 4.99),
        ("en", "<p class=price>US $12.50</p>", 12.5),
    ],
)
def test_a_former_price_an_instalment_or_a_unit_price_is_not_the_price(language, body, price):
    assert product_with(body, language)["price"] == price


@pytest.mark.parametrize(
    ("head", "own", "availability"),
    [
        ("", "<p>Price on request", None),
        (
            script(item("Arc", 80) | {"offers": {"availability": "InStock"}}),
            "<p class=stock>Out of stock",
            "OutOfStock",
        ),
        ("", "<form action=/cart><button disabled><span>Sold out</span></button></form>", "OutOfStock"),
    ],
)
def test_the_cart_buttons_of_other_products_say_nothing_of_this_one(head, own, availability):
    _, related = tiles("<a href=?add class=button>Add to basket</a>")
    body = f"<div class=single-product><h1>Arc</h1><p class=price>£80</p>{own}<h2>Related products</h2>{related}"
    [product] = found("product", f"<html lang=en><meta property=og:type content=product>{head}{body}")
    assert product["availability"] == availability


def test_a_group_of_products_is_in_stock_if_one_of_its_sizes_is():
    sizes = [{"offers": {"availability": f"https://schema.org/{state}"}} for state in ("OutOfStock", "InStock")]
    group = {"@type": "ProductGroup", "name": "Arc", "hasVariant": sizes}
    assert product_with(script(group))["availability"] == "InStock"


def test_listed_items_with_no_price_take_that_of_their_cards():
    prices, cards = tiles()
    items = [{"@type": "Product", "name": name, "sku": f"L-{price}"} for name, price in reversed(prices.items())]
    products = found("product", f"<html lang=en>{script(*items)}<h1>Lighting</h1><label>Sort by</label>{cards}")
    assert {(each["name"], each["price"], each["sku"]) for each in products} == {
        (name, price, f"L-{price}") for name, price in prices.items()
    }


def test_a_label_of_an_sku_needs_no_colon():
    assert product_with("<p class=price>CHF 90</p><p>Art.-Nr. 7781.02</p>", "de-CH")["sku"] == "7781.02"
