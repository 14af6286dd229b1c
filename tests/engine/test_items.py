"""Items from JSON-LD, microdata and RDFa Lite."""

import json

import extruct
import pytest
from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap import build, items, many, one

from ..conftest import pages_in

URL = "https://a.example/p/"


def script(value):
    return f"<script type=application/ld+json>{value if isinstance(value, str) else json.dumps(value)}</script>"


def found(field, html):
    return fastwrap.compile(str(build({"v": field}))).extract(html, url=URL)["v"]


def items_in(html, kind=None):
    return [*map(json.loads, found(items(kind), html))]


LAMP = {
    "@type": "Product",
    "name": "Arc & Bell",
    "image": ["https://a.example/1.png", "https://a.example/p/2.png"],
    "offers": {"@type": "Offer", "price": "12.50", "validFrom": "2026-01-02"},
}
AS_MARKUP = """<div {scope}Product"><h1 {name}=name> Arc &amp;
    <b>Bell</b></h1><img {name}=image src=/1.png><link {name}=image href=2.png>
    <p {name}=offers {scope}Offer"><span {name}=price content=12.50>$12</span>
    <time {name}=validFrom datetime=2026-01-02>"""


@pytest.mark.parametrize(
    "html",
    [
        script({"@context": "https://schema.org", **LAMP}),
        script({"@graph": [LAMP | {"@type": "http://schema.org/Product", "name": {"@value": "Arc &amp; Bell"}}]}),
        script(f"//<![CDATA[\n[{json.dumps(LAMP)},];//]]>"),
        AS_MARKUP.format(scope='itemscope itemtype="https://schema.org/', name="itemprop"),
        AS_MARKUP.format(scope='ITEMSCOPE itemType="http://www.schema.org/', name="itemProp"),
        AS_MARKUP.format(scope='vocab="https://schema.org/" typeof="', name="property"),
        "<html prefix='s: http://schema.org/'>" + AS_MARKUP.format(scope='typeof="s:', name="property"),
    ],
)
def test_every_syntax_gives_one_form(html):
    assert (items_in(html), items_in(html, "Offer")) == ([LAMP], [LAMP["offers"]])
    assert found(items("Thing").json('"@type"'), html) == ["Product", "Offer"]


def test_subtypes_count_and_items_come_in_the_order_of_the_page():
    html = script({"@type": "WebPage", "name": "a", "about": [{"@type": ["X", "newsarticle"], "name": "b"}]})
    html += "<p itemscope itemtype=//x.example/Article><p itemscope itemtype=schema.org/BlogPosting><b itemprop=name>c"
    html += script({"type": "Report", "name": "d"})
    assert found(items("Article").json("name"), html) == ["b", "c", "d"]
    assert found(items("https://schema.org/CreativeWork").json("name").first(), html) == "a"
    assert items_in(html, "//x.example/Article") == [{"@type": "//x.example/Article"}]


def test_a_mistyped_type_is_refused():
    with pytest.raises(fastwrap.WrapperError, match="did you mean Product"):
        build({"v": items("Prodcut")})


def test_references_are_followed_across_scripts_and_syntaxes():
    html = script({"@type": "Article", "author": {"@id": "#me", "name": "Ann"}, "publisher": {"@id": f"{URL}#co"}})
    html += script({"@id": "#me", "@type": "Person", "name": "Ann", "worksFor": {"@id": "#co"}})
    html += "<p itemscope itemtype=https://schema.org/Organization itemid=#co><b itemprop=name>Lumen"
    fields = {"work": one().json("author.worksFor.name"), "publisher": one().json("publisher.name")}
    assert found(items("Article").fields(fields), html) == [{"work": "Lumen", "publisher": "Lumen"}]
    assert found(items("Person").json("name"), html) == ["Ann"]


def test_things_that_only_share_an_id_are_kept_apart():
    listed = [{"@type": "Product", "@id": "#p", "name": name, "sku": name} for name in "ab"]
    listed += [{"@type": "Review", "about": {"@id": "#p", "name": "c"}}]
    assert items_in(script(listed)) == listed


def test_a_circle_ends_with_an_item_in_brief():
    html = script([{"@id": "a", "name": "A", "knows": {"@id": "b"}}, {"@id": "b", "name": "B", "knows": {"@id": "a"}}])
    assert items_in(html)[0]["knows"] == {"@id": "b", "name": "B", "knows": {"@id": "a", "name": "A"}}
    html = (
        "<p id=a itemscope itemprop=knows itemref=b><b itemprop=name>A</b><p id=b itemscope itemprop=knows itemref=a>"
    )
    assert items_in(html) == [{"name": "A", "knows": {"knows": {"name": "A"}}}]


def test_itemref_takes_properties_but_not_those_of_other_items():
    html = """<div id=shared><b itemprop="color paint">red</b><p itemscope itemprop=brand><b itemprop=name>L</b></p>
        </div>
        <div itemscope itemref="shared none shared own"><b id=own itemprop=color>blue</b></div>
        <div itemscope itemref=shared></div>"""
    shared = {"paint": "red", "brand": {"name": "L"}}
    assert items_in(html) == [{"color": ["blue", "red"], **shared}, {"color": "red", **shared}]


def test_rdfa_refers_by_resource_and_leaves_opengraph_alone():
    html = """<meta property=og:title content=T><p typeof=Event><link property=location resource=#hall></p>
        <p typeof=Place resource=#hall><b property=name>Hall</b>"""
    assert found(items("Event").json("location.name"), html) == ["Hall"]
    assert len(items_in(html)) == 2


@pytest.mark.parametrize("offers", [{"price": 5}, [{"price": 5}], [{"price": [5]}, {}]])
@pytest.mark.parametrize("path", ["offers.price", "offers[0].price", "offers[*].price[]", "offers[?price].price[0]"])
def test_one_value_and_a_list_of_one_are_read_alike(offers, path):
    html = script({"@type": "Product", "offers": offers})
    assert found(items("Product").json(path).number(), html) == [5]
    assert found(items("Product").json("offers").json("price[0]"), html) == ["5"]


def test_items_below_an_element_in_an_item_and_in_a_json_page():
    html = f"<ul itemscope itemtype=ItemList><li itemprop=x itemscope><b itemprop=name>a</b><li>{script(LAMP)}</ul>"
    assert found(many("li").fields(name=items().json("name")), html) == [{"name": ["a"]}, {"name": [LAMP["name"]]}]
    assert found(items("Product").fields(price=items("Offer").json("price")), html) == [{"price": ["12.50"]}]
    assert build({"v": items("Offer").json("price")}).extract(json.dumps(LAMP), None, "application/ld+json")["v"] == [
        "12.50"
    ]


def test_a_broken_script_is_counted_and_costs_no_other():
    rows = fastwrap.stream(
        build({"v": items()}), f"""<html>{script('{"a": {"@type": "X"} "b": 1}')}{script(LAMP)}""".encode()
    )
    assert ([len(row["v"]) for row in rows], rows.report.fields["v"].mistyped) == ([1], 1)


@pytest.mark.parametrize("name", ["subitem", "subvalue", "subhtml"])
def test_a_pattern_may_have_the_name_of_a_newer_atom(name):
    rules = f"{name}(S, X) <- document(_, S), subelem(S, *.p, X).\nb(S, X) <- {name}(_, S), subelem(S, .b, X)."
    assert fastwrap.compile(rules).extract("<p><b>x") == {name: [{"b": ["x"]}]}


def facts_in(value):
    """The type and the key of each value that an item has."""
    if isinstance(value, list):
        return {fact for each in value for fact in facts_in(each)}
    if not isinstance(value, dict):
        return set()
    kinds = value.get("@type") or []
    kinds = [str(each).strip().rpartition("/")[2] for each in (kinds if isinstance(kinds, list) else [kinds])]
    own = {
        (kind, key.rpartition("/")[2])
        for kind in kinds
        for key in value
        if key not in ("@context", "@graph", "id", "value")
    }
    return (set() if "@value" in value else own) | facts_in([*value.values()])


def test_all_that_extruct_finds_on_real_pages(corpus):
    for page in pages_in(corpus, "products", "recipes"):
        html = html_to_unicode(None, page)[1]
        theirs = extruct.extract(html.encode(), URL, syntaxes=["json-ld", "microdata"], uniform=True, errors="ignore")
        assert facts_in([*theirs.values()]) <= facts_in(items_in(html))


@pytest.mark.parametrize(
    ("naming", "is_meant"),
    [
        ({"@type": "organization"}, True),
        ({"@type": "Person"}, False),
        ({"url": "/a"}, True),
        ({"url": "/b"}, False),
    ],
)
def test_a_reference_must_agree_with_what_it_names(naming, is_meant):
    full = {"@type": "NewsMediaOrganization", "@id": "#o", "url": "/a", "logo": "l.png"}
    (article,) = items_in(script(full) + script({"@type": "Article", "publisher": {"@id": "#o", **naming}}), "Article")
    assert ("logo" in article["publisher"]) == is_meant


@pytest.mark.parametrize("kind", ["Product", None])
def test_an_item_that_is_named_again_comes_once(kind):
    assert len(items_in(script({**LAMP, "@id": "#p"}) + script({"@type": "Product", "@id": "#p"}), kind)) == 1


@pytest.mark.parametrize("kind", ["//schema.org/Product", "http://schema.org/Product/"])
def test_microdata_as_sites_write_it(kind):
    html = f"""<p itemscope itemtype="{kind}"><a itemprop=name href=/a>Arc</a>
        <img itemprop=image src="data:," data-src=/1.png>"""
    assert items_in(html, "Product") == [{"@type": "Product", "name": "Arc", "image": "https://a.example/1.png"}]


def test_rdfa_of_a_byline_and_of_a_breadcrumb():
    html = """<article typeof=schema:Article><span rel=schema:author>
        <a typeof=schema:Person about=/u property=schema:name>Bob</a></span><b property=schema:name>Title</b></article>
        <li typeof=ListItem><a property=item typeof=WebPage href=/c><span property=name>Lamps</span></a>"""
    assert items_in(html) == [
        {"@type": "Article", "author": {"@type": "Person", "@id": "/u", "name": "Bob"}, "name": "Title"},
        {"@type": "ListItem", "item": {"@type": "WebPage", "@id": "https://a.example/c", "name": "Lamps"}},
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"@context": {"s": "https://schema.org/"}, "@type": "s:Product", "s:name": "Arc"},
        {"@context": ["https://schema.org", {"kind": "@type"}], "kind": "Product", "name": "Arc"},
        {"@context": {"title": "http://schema.org/name"}, "@type": "Product", "title": "Arc"},
        {"@context": {"s": "http://schema.org/", "title": {"@id": "s:name"}}, "@type": "Product", "title": "Arc"},
        {"@context": {"s": "http://schema.org/", "all": "@graph"}, "all": [{"@type": "s:Product", "name": "Arc"}]},
    ],
)
def test_the_terms_of_a_context(document):
    assert items_in(script(document), "Product") == [{"@type": "Product", "name": "Arc"}]


def test_a_context_holds_only_in_its_own_script():
    first = {"@context": {"title": "http://schema.org/name"}, "@type": "Product", "title": "Arc"}
    assert found(items("Product").json("name"), script(first) + script({"@type": "Product", "title": "Bell"})) == [
        "Arc"
    ]


@pytest.mark.parametrize(
    ("markup", "path", "expected"),
    [
        ("<a rel=url href=/arc>here</a>", "url", "https://a.example/arc"),
        ("<a rel=nofollow href=/arc>here</a>", "nofollow", None),
        ("<span property=availability resource=/InStock>yes</span>", "availability", "https://a.example/InStock"),
        ("<div rel=offers><p typeof=Offer><b property=price>12</b></div>", "offers.price", "12"),
        ("<div rel=brand><b property=name>Lumen</b></div>", "brand.name", "Lumen"),
        ("<div rel=brand resource=/lumen><b property=name>Lumen</b></div>", "brand.name", "Lumen"),
        ("<div resource=/other><b property=sku>7</b></div>", "sku", None),
        ("<div rev=itemReviewed><b property=name>Great</b><b property=sku>7</b></div>", "sku", None),
        ("<div about=/other><b property=sku>7</b></div>", "sku", None),
        ("</div><div about=#arc><b property=sku>7</b>", "sku", "7"),
    ],
)
def test_rdfa_gives_a_property_to_its_own_subject(markup, path, expected):
    html = f"<body vocab=https://schema.org/><div typeof=Product resource=#arc>{markup}<b property=name>Arc</b></div>"
    assert found(items("Product").json(path).first(), html) == expected
    assert found(items("Product").json("name"), html) == ["Arc"]
