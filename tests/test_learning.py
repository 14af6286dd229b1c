import json
import random
from datetime import date

import pytest

import fastwrap
from fastwrap import Node, Page, Span, learn
from fastwrap.elog.parser import parse
from fastwrap.learning.induction import Induced
from testbed.corpus import read_page
from testbed.redesign import redesigned, with_generated_classes

from .bulk.making import cli

NAMES = ["Arc lamp", "Bell", "Crème desk lamp", "Dome", "Ember & ash", "Fjord light", "Globe"]
MATERIALS = ["Brass", "Smoked glass", "Steel", "Oak"]


def product(number, **changes):
    rng = random.Random(number)
    values = {
        "name": NAMES[number],
        "price": f"{rng.randint(5, 999)}.{rng.randint(10, 99)}",
        "material": rng.choice(MATERIALS),
        "height": str(rng.randint(10, 200)),
        "tags": rng.sample(["new", "sale", "indoor", "dimmable"], rng.randint(1, 3)),
        "image": f"/img/{rng.getrandbits(32):x}.jpg",
        "sku": f"L-{rng.randint(1000, 9999)}",
    }
    return values | changes


def product_page(values):
    data = json.dumps({"@graph": [{"@type": "Shop", "sku": "none"}, {"@type": "Product", "sku": values["sku"]}]})
    tags = " ".join(f"<a href=/tags/{tag}>{tag}</a>" for tag in values["tags"])
    return f"""<title>Shop</title><script type="application/ld+json">{data}</script>
    <nav><a href=/>Home</a> <img src=/logo.png></nav><h1>{values["name"]}</h1><img class=photo src="{values["image"]}">
    <p>Only $ {values["price"]} while stocks last</p>
    <table><tr><td>Material:<td>{values["material"] or ""}<tr><td>Colour:<td>white</table>
    <ul><li><b>Height:</b> {(values["height"] and values["height"] + " cm") or ""}
    <li><b>Cable:</b> 150 cm<li><b>Tags:</b> {tags}</ul>"""


@pytest.fixture(scope="module")
def learned():
    return learn([(with_generated_classes(product_page(product(index)), 1), product(index)) for index in range(3)])


def test_values_of_every_kind(learned):
    assert not learned.problems
    assert [learned.wrapper.extract(product_page(product(index))) for index in range(7)] == [*map(product, range(7))]


def test_a_redesign_changes_no_value(learned):
    page = redesigned(with_generated_classes(product_page(product(5)), 2))
    assert page.index("Colour:") < page.index("Material:")
    assert learned.wrapper.extract(page) == product(5)


def test_an_empty_value_does_not_take_the_next_rows(learned):
    found = learned.wrapper.extract(product_page(product(4, material=None, height=None)))
    assert (found["material"] or None, found["height"]) == (None, None)


def test_the_program_is_short(learned):
    assert sum(2 + len(rule.conditions) for rule in parse(learned.wrapper.text).rules) <= 4.4 * len(product(0))


LISTS = {
    "elements": ("<ul>{}</ul>", "<li><a href={link}>{name}</a> {note} <span class=cost>{price}</span>", "<em>{}</em>"),
    "table rows": (
        "<table><tr><th>Lamp<th>Note<th>Price{}</table>",
        "<tr><td><a href={link}>{name}</a><td>{note}<td>{price}",
        "{}",
    ),
    "runs": (
        "<dl>{}</dl>",
        "<dt><a href={link}>{name}</a></dt>{note}<dd class=cost>{price}</dd>",
        "<dd class=note>{}</dd>",
    ),
    "lines": ("<p>Our lamps:<br>{}</p>", "<a href={link}>{name}</a> {note} for {price}<br>", "({})"),
    "preformatted": ("<pre>Price   Lamp\n{}</pre>", "{price}   <a href={link}>{name}</a> {note}\n", "[{}]"),
}


def listing(form, numbers):
    frame, row, note = LISTS[form]
    records = [
        {
            "name": NAMES[at],
            "link": f"/lamps/{at}",
            "price": product(at)["price"],
            "note": MATERIALS[at % 4] if at % 3 != 1 else None,
        }
        for at in numbers
    ]
    rows = "".join(
        row.format(**record | {"note": note.format(record["note"]) if record["note"] else ""}) for record in records
    )
    return (
        f"<ul><li><a href=/>Home</a><li><a href=/help>Help</a></ul>"
        f"<div>{frame.format(rows)}</div><p><a href=/top>Top</a>",
        records,
    )


@pytest.mark.parametrize("form", LISTS)
def test_records_whose_optional_fields_stay_aligned(form):
    (page, records), (other, expected) = listing(form, range(5)), listing(form, [4, 6, 5, 1])
    result = learn([(page, {"lamp": records[:3]})])
    assert not result.problems
    assert [
        {key: value or None for key, value in each.items()} for each in result.wrapper.extract(other)["lamp"]
    ] == expected


def test_records_inside_records():
    def catalogue(groups):
        sections = (
            f"<section><h2>{title}</h2><ol>{''.join(f'<li><b>{n}</b>' for n in names)}</ol></section>"
            for title, names in groups
        )
        return "".join(sections), {
            "group": [{"title": title, "lamp": [{"name": n} for n in names]} for title, names in groups]
        }

    wrapper = learn([catalogue([("Floor", NAMES[:2]), ("Desk", NAMES[2:5])])]).wrapper
    page, expected = catalogue([("Wall", NAMES[5:]), ("Garden", []), ("Hall", NAMES[:1])])
    assert wrapper.extract(page) == expected


def test_part_of_an_attribute_is_cut_by_its_context_and_not_by_its_form():
    page = "<h1>WorkerOptions</h1><p><a href='mailto:{}'>Write</a>"
    wrapper = learn([(page.format("desk1@example.org"), {"mail": "desk1@example.org"})]).wrapper
    assert wrapper.extract(page.format("front.desk2@mail.example.org")) == {"mail": "front.desk2@mail.example.org"}


@pytest.mark.parametrize(
    ("page", "shown", "other", "expected"),
    [
        ("<table>{}<tr><th>Men's size<td>{}</table>", ["", "7 cm"], ["<tr><th>Weight<td>4 kg", "9 cm"], "9 cm"),
        ("<p>{}Value: {} units", ["", "12"], ["", "1 200"], "1 200"),
        ("<p>By {1} on {0}", ["3 May", "Ann Lee"], ["5 June", "the online team"], "the online team"),
        ("<p>{}<p>Tags: {}", ["Hi", ["new", "sale", "red"]], ["Free today, or collect, any time", "one"], ["one"]),
    ],
)
def test_a_value_is_neither_cut_short_nor_taken_from_elsewhere(page, shown, other, expected):
    context, value = shown
    html = page.format(context, ", ".join(value) if isinstance(value, list) else value)
    assert learn([(html, {"value": value})]).wrapper.extract(page.format(*other)) == {"value": expected}


@pytest.mark.parametrize(
    ("page", "last"),
    [
        ("<dl><dt>Arc<dd>12<dt>Bell<dd>30<dt>Ember</dl>", None),
        ("<p>Arc: 12<br>Bell: 30<br>Ember: <br></p>", None),
        ("<li><a>Arc</a> <b>$12</b><li><a>Bell</a> <b>$30</b><li><a>Ember</a> <b>$8</b> pack of 3", "8"),
    ],
)
def test_a_record_that_differs_from_the_examples(page, last):
    shown = [{"name": "Arc", "price": "12"}, {"name": "Bell", "price": "30"}]
    records = learn([(page, {"lamp": shown})]).wrapper.extract(page)["lamp"]
    assert records == [*shown, {"name": "Ember", "price": last}]


def test_an_open_list_starts_with_its_examples():
    page = "<p class=body>Sign up<ul><li><p class=body>Flour<li><p class=body>Salt<li><p class=body>Oil</ul>"
    assert learn([(page, {"item": ["Flour", "Salt", ...]})]).wrapper.extract(page) == {"item": ["Flour", "Salt", "Oil"]}


def test_a_second_rule_where_one_cannot_cover_all():
    pages = ["<h1>a</h1><span class=price>5</span>", "<h1>b</h1><div id=deal><del>9</del><ins>7</ins></div>"]
    wrapper = learn(zip(pages, [{"price": "5"}, {"price": "7"}], strict=True)).wrapper
    assert [wrapper.extract(page.replace("5", "1").replace("7", "2"))["price"] for page in pages] == ["1", "2"]


def test_located_values_and_counter_examples():
    page = Page("<ul class=ads><li>Arc<li>Buy now</ul><ul class=stock><li>Arc<li>Bell<li>Cone</ul><p>No. 17")
    arcs = [node for node in range(len(page)) if page.name(node) == "li" and page.elementtext(node) == "Arc"]
    number = page.text.index("17")
    assert learn([(page, {"v": [Node(arcs[0]), ...], "_not": {"v": ["Cone"]}})]).wrapper.extract(page) == {
        "v": ["Arc", "Buy now"]
    }
    found = learn([(page, {"v": [Node(arcs[1]), ...], "n": Span(number, number + 2), "_not": {"v": [Node(arcs[0])]}})])
    assert found.wrapper.extract(page) == {"v": ["Arc", "Bell", "Cone"], "n": "17"}


def test_a_counter_example_among_records():
    page = "".join(f"<div class='item{' ad' * (name == 'Bell')}'><b>{name}</b></div>" for name in NAMES[2:] + NAMES[:2])
    wrapper = learn([(page, {"item": [{"name": name} for name in NAMES[2:4]], "_not": {"item": ["Bell"]}})]).wrapper
    assert [each["name"] for each in wrapper.extract(page)["item"]] == NAMES[2:] + NAMES[:1]


def test_unlabelled_pages_tell_the_template_from_the_data():
    pages = [f"<h1>Arc</h1><div><b>{name}</b></div>" for name in ("Arc", "Bell", "Cone", "Dome")]
    assert learn([(pages[0], {"name": "Arc"})]).wrapper.extract(pages[1]) == {"name": "Arc"}
    result = learn([(pages[0], {"name": "Arc"})], {"b": pages[1], "c": pages[2], "odd": "<h1>Arc</h1>", "d": pages[3]})
    assert (result.preview["b"], result.label_next.fields) == ({"name": "Bell"}, ("name",))


def test_the_page_that_would_teach_most_is_named():
    unlabelled = {"usual": product_page(product(3)), "odd": product_page(product(4)).replace("Material:", "Made of:")}
    examples = [(product_page(product(index)), {"material": product(index)["material"]}) for index in range(3)]
    assert learn(examples, unlabelled).label_next == ("odd", ("material",))


def test_a_typo_is_named_and_spoils_nothing():
    examples = [(product_page(product(index)), {"name": name}) for index, name in enumerate(["Arc lmap", "Bell"])]
    result = learn(examples)
    assert [*map(str, result.problems)] == [
        "name, on example 1: 'Arc lmap' is not on the page; the nearest text is 'Arc lamp'"
    ]
    assert result.preview["example 1"] == {"name": "Arc lamp"}


def test_another_method_is_verified_too():
    result = learn(
        [("<h1>a</h1><h2>b</h2>", {"v": "a"})],
        method=lambda _: Induced(parse("v(S, X) <- document(_, S), subelem(S, *.h2, X)")),
    )
    assert "the example has ['a'], and the wrapper gives ['b']" in result.problems[0].message


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"v": "absent"}, "nothing could be learned"),
        ({"v": True}, "must be a text, a number or a date"),
        ({"v": ["a", {"w": "a"}]}, "records in one place"),
        ({"v": Node(99)}, "not in the page"),
    ],
)
def test_mistakes(values, message):
    with pytest.raises(fastwrap.FastwrapError, match=message):
        learn([("<p>a", values)])


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (
            '{"_source": "é 0.html", "name": " Arc\\u00a0 lamp", "height": "HEIGHT"}\n\n'
            '{"_source": "é 2.html", "name": "Crème desk lamp"}',
            "utf-8-sig",
        ),
        (
            '[{"_source": "é 0.html",\n "name": "Arc lamp", "height": "HEIGHT"},\n'
            '{"_source": "é 2.html", "name": "Cre\u0300me desk lamp"}]',
            "utf-16",
        ),
        ('page,name,height\né 0.html, "Arc lamp",HEIGHT\n', "utf-8-sig"),
        ("Lamps;;\nname;height;Page\nArc lamp;HEIGHT;é 0.html\n;;\n", "cp1252"),
    ],
)
def test_the_command_on_examples_typed_by_hand(tmp_path, content, encoding):
    for index in range(4):
        (tmp_path / f"é {index}.html").write_text(product_page(product(index)))
    (tmp_path / "examples").write_bytes(
        content.replace("HEIGHT", product(0)["height"]).replace("\n", "\r\n").encode(encoding)
    )
    ran = cli("learn", tmp_path / "examples", tmp_path, "-o", tmp_path / "site.elog")
    assert (ran.status, 'name: "Dome"' in ran.err) == (0, True), ran.err
    assert fastwrap.load(tmp_path / "site.elog").extract(product_page(product(6))) == {
        "name": "Globe",
        "height": product(6)["height"],
    }
    assert cli("learn", tmp_path / "examples", "-o", tmp_path / "site.elog").status == 2


def test_a_line_of_output_can_be_fed_back(tmp_path):
    from .conftest import ROOT

    line = cli("run", ROOT / "examples/shop/products.elog", ROOT / "examples/shop/shop.warc.gz").out.splitlines()[0]
    (tmp_path / "examples.jsonl").write_bytes(line)
    wrapper = learn(tmp_path / "examples.jsonl").wrapper
    rows = fastwrap.stream(wrapper, ROOT / "examples/shop/shop.warc.gz", rows="product")
    assert [row["price"] for row in rows] == ["1,249.00", "89.50", "42.00", "64.90", "27.25"]


@pytest.mark.parametrize(
    ("page", "shown", "value", "other", "expected"),
    [
        ("<p class=price>{}", "$1,249.00", 1249.0, "$7.50", 7.5),
        ("<html lang=de><p>3 Stück für {} €", "1.249,50", 1249.5, "7,50", 7.5),
        ("<p>Posted <time>{}</time>", "3 March 2021", date(2021, 3, 3), "9 May 2022", date(2022, 5, 9)),
        ("<p>Posted <time>{}</time>", "3 March 2021", "2021-03-03", "9 May 2022", date(2022, 5, 9)),
        ("<a class=next href={}>More</a>", "/p/2", "https://shop.example/p/2", "3", "https://shop.example/a/3"),
        ("<p class=code>{}", "AB-12-3", "ab123", "X-9", "x9"),
        ("<ul class=tags>{}</ul>", "<li>new<li>sale", "new, sale", "<li>a<li>b<li>c", "a, b, c"),
        (
            "<div class=post><h3>Re</h3>{}</div>",
            "<p>It hums when the dimmer is low.<div class=ad>Buy now</div><p>Is that normal for such a lamp?",
            "It hums when the dimmer is low. Is that normal for such a lamp?",
            "<p>One.<p>Two.<p>Three.",
            "One.\nTwo.\nThree.",
        ),
        ("<p>नाम: {} (नया)", "हिन्दी", "हिन्दी", "किताबें", "किताबें"),
    ],
)
def test_a_value_as_a_run_would_print_it(page, shown, value, other, expected):
    learned = learn([(Page(page.format(shown), "https://shop.example/a/"), {"value": value})])
    assert not learned.problems
    assert learned.wrapper.extract(page.format(other), "https://shop.example/a/") == {"value": expected}


def test_a_typed_value_is_read_from_its_own_element_and_not_from_all_of_its_record():
    card = "<li><h2>{}</h2><span class=price>${}</span>"
    examples = [{"name": "Arc", "price": 12.5}, {"name": "Bell", "price": 7.25}]
    wrapper = learn([(card.format("Arc", "12.50") + card.format("Bell", "7.25"), {"lamp": examples})]).wrapper
    assert wrapper.extract(card.format("Dome 3000", "9.10")) == {"lamp": [{"name": "Dome 3000", "price": 9.1}]}


def test_a_number_of_json_asks_for_a_number(tmp_path):
    (tmp_path / "a.html").write_text("<p class=size>12 cm<p class=code>0034")
    (tmp_path / "e.jsonl").write_text('{"_source": "a.html", "size": 12, "code": "0034"}')
    assert learn(tmp_path / "e.jsonl").preview["a.html"] == {"size": 12, "code": "0034"}


def test_an_item_serves_whichever_syntax_a_page_has():
    item = '<script type="application/ld+json">{"@type": "Product", "brand": {"name": "Lumen"}}</script>'
    marked = "<p itemscope itemtype=https://schema.org/Product><b itemprop=brand itemscope><i itemprop=name>Lux"
    assert learn([(item, {"brand": "Lumen"})]).wrapper.extract(marked) == {"brand": "Lux"}


def test_an_open_list_stops_at_its_own_list():
    page = "<h2>Ingredients</h2><ul><li>Flour<li>Salt<li>Oil</ul><h2>Steps</h2><ul><li>Mix<li>Bake</ul>"
    assert learn([(page, {"item": ["Flour", "Salt", ...]})]).wrapper.extract(page) == {"item": ["Flour", "Salt", "Oil"]}


def test_records_that_span_rows_and_a_first_one_that_differs():
    rows = "".join(
        f"<tr><td><a class=user>{name}</a><tr><td><div>Post {index}</div>" for index, name in enumerate(NAMES)
    )
    boxes = "".join(
        f"<div class={'reply' if index else 'topic'}><b>{name}</b><p>Post {index}</div>"
        for index, name in enumerate(NAMES)
    )
    posts = [{"user": name, "text": f"Post {index}"} for index, name in enumerate(NAMES)]
    for page in (f"<table>{rows}</table>", f"<div class=menu><b>Home</b></div>{boxes}"):
        assert learn([(page, {"post": posts[:3]})]).wrapper.extract(page) == {"post": posts}


def test_one_bad_field_does_not_sink_the_rest():
    rows = "".join(f"<li><a href=/p/{70 + index}.html>{name}</a> <b>New</b>" for index, name in enumerate(NAMES))
    page = f"<p>Prices in USD<p>70 lamps, 71 shades<ul>{rows}</ul>"
    lamps = [{"name": name, "id": str(70 + index), "state": "New"} for index, name in enumerate(NAMES)]
    learned = learn([(page, {"lamp": [lamp | {"currency": "USD"} for lamp in lamps[:3]]})])
    assert learned.wrapper.extract(page) == {"lamp": lamps}
    assert {problem.field for problem in learned.problems} == {"lamp.currency"}


def test_a_record_does_not_borrow_a_value_from_the_next(corpus):
    """In this thread, authors and dates recur, and only the first post has its date before its author."""
    site = corpus / "forums/community.kaspersky.com"
    if not site.is_dir():
        pytest.skip("the corpus lacks this forum")
    shown = json.loads((site / "truth.jsonl").read_text().splitlines()[0])
    page = read_page(site / "pages" / shown["page"])
    posts = [{field: values[0] for field, values in post.items()} for post in shown["records"][:3]]
    found = learn([(page, {"post": posts})]).wrapper.extract(page)["post"]
    assert all(post in found for post in posts)


def test_pages_that_are_ignored_are_named():
    pages = [f"<h1>Lamp {number}</h1>" for number in range(40)]
    with pytest.warns(fastwrap.FaultWarning, match="page 31: only the first 30 unlabelled pages"):
        fastwrap.learn([("<h1>Arc</h1>", {"name": "Arc"})], pages)


def test_an_attribute_with_an_underscore_is_learned():
    def page(number):
        return f"<h1>Lamp {number}</h1><a class=buy data-product_sku=L-{number}7>Add to basket</a>"

    learned = learn([(page(number), {"sku": f"L-{number}7"}) for number in (1, 2)])
    assert learned.wrapper.extract(page(3)) == {"sku": "L-37"}
