import csv
import io
import json
import random
import xml.etree.ElementTree as ET
from datetime import date

import pyarrow.parquet as pq
import pytest

import fastwrap

from ..bulk.making import cli, response, warc_record
from ..conftest import ROOT

PRODUCT = """locale = "en"
[product.name]
count = 1
pattern = "<Cap> (lamp | light)"
[product.colour]
words = ["red", "green", "blue"]
[product.price]
type = "number"
pattern = "<currency> <number>"
"""
NAMES = "Arc Dome Reed Halo Tulip Comet Fern Orb Pipe Moon Iris Nova Echo Vega Luna".split()


def infer(model, page, samples=None, **options):
    [instances] = fastwrap.Inferrer(fastwrap.parse_model(model), samples).extract(page, **options).values()
    return [tuple(value for key, value in instance.items() if key != "_score") for instance in instances]


def products(seed, *, has_gaps):
    chance = random.Random(seed)
    gap = lambda value: None if has_gaps and chance.random() < 0.25 else value  # noqa: E731
    return [
        (f"{name} lamp", gap(chance.choice(["red", "green", "blue"])), float(chance.randint(5, 20)))
        for name in chance.choices(NAMES, k=7)
    ]


def cells(item):
    return item[0], item[1] or "", f"${item[2]:.2f}"


def table(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows) + "</table>"


LAYOUTS = {
    "cards": lambda rows: "".join("<div><h3>{}</h3><i>{}</i><p>{}</div>".format(*row) for row in rows),
    "price first": lambda rows: (
        "<ul>" + "".join("<li><b>{2}</b> {1} <a>{0}</a>".format(*row) for row in rows) + "</ul>"
    ),
    "flat": lambda rows: "<dl>" + "".join("<dt>{}<dd>{}<dd>{}".format(*row) for row in rows) + "</dl>",
    "lines": lambda rows: "<p>" + "".join("{2}, {1}, {0}<br>".format(*row) for row in rows),
    "rows": table,
    "columns": lambda rows: table(zip(*rows, strict=True)),
    "columns in bands": lambda rows: table([*zip(*rows[:4], strict=True), *zip(*rows[4:], strict=True)]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("has_gaps", [False, True])
def test_attributes_are_grouped_rightly(layout, has_gaps):
    for seed in range(10):
        items = products(seed, has_gaps=has_gaps)
        page = f"<p>Free delivery over $99</p><main>{LAYOUTS[layout](list(map(cells, items)))}</main><p>We are green."
        assert infer(PRODUCT, page) == items, seed


@pytest.mark.parametrize("shared", range(3))
def test_a_cell_that_spans_rows_belongs_to_each(shared):
    inferrer = fastwrap.Inferrer(fastwrap.parse_model(PRODUCT))
    for seed in range(10):
        chance, items, page = random.Random(seed), [], "<table>"
        for group in products(seed, has_gaps=False)[:4]:
            height = chance.randint(1, 3)
            for number, product in enumerate(products(chance.random(), has_gaps=False)[:height]):
                items.append((*product[:shared], group[shared], *product[shared + 1 :]))
                row = [f"<td>{text}" for text in cells(items[-1])]
                row[shared] = "" if number else row[shared].replace("<td>", f"<td rowspan={height}>")
                page += "<tr>" + "".join(row)
        for site in (None, inferrer.study([page])):
            found = inferrer.extract(page, site=site)["product"]
            assert [(each["name"], each["colour"], each["price"]) for each in found] == items, seed


def test_rows_beside_a_spanning_cell_can_be_one_instance():
    items = products(0, has_gaps=False)
    page = "<table>" + "".join("<tr><td rowspan=2>{}<td>{}<tr><td>{}".format(*cells(each)) for each in items)
    assert infer(PRODUCT, page) == items


def test_paragraphs_of_plain_text_are_blocks():
    text = "$5\nArc lamp\n\nDome lamp\nred\n\nblue, $7\nReed lamp\n"
    expected = [("Arc lamp", None, 5), ("Dome lamp", "red", None), ("Reed lamp", "blue", 7)]
    assert infer(PRODUCT, text, content_type="text/plain") == expected


def test_an_item_does_not_take_its_neighbours_value():
    page = "<ul><li>Arc lamp <s>$9</s> $7<li>Dome lamp<li>Reed lamp $5 or $6<li>Orb lamp</ul><p>Total $12"
    assert [(name, price) for name, _, price in infer(PRODUCT, page)] == [
        ("Arc lamp", 7),
        ("Dome lamp", None),
        ("Reed lamp", 5),
        ("Orb lamp", None),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<p>Title: Dune<p>Author: Frank Herbert",
        "<p>Title: Dune Author: Frank Herbert",
        "<dl><dt>Title<dd>Dune<dt>Author<dd>Frank Herbert</dl>",
        "<p><b>Title</b>: Dune<br><b>Author</b> Frank Herbert",
        table([("Title", "Dune"), ("Author", "Frank Herbert")]),
        table([("Title", "Author"), ("Dune", "Frank Herbert")]),
    ],
)
def test_an_attributes_name_is_its_label(page):
    assert infer("[book.title]\n[book.author]", page) == [("Dune", "Frank Herbert")]


def test_types_units_and_ranges():
    model = """locale = "de"
    [parcel.weight]
    type = "number"
    units = { kg = 1, g = 0.001 }
    range = "0.1..30"
    [parcel.sent]
    type = "date"
    """
    assert infer(model, "<p>2 g Porto, 1.250 g Inhalt<p>Sent: 3. März 2021") == [(1.25, date(2021, 3, 3))]


@pytest.mark.parametrize(
    ("text", "grams"),
    [("3 kg", 3000), ("1 kg 200 g", 1200), ("about 1,500g", 1500), ("3 lb", None), ("3", None), ("1/2 kg", None)],
)
def test_a_measure_is_right_or_absent(text, grams):
    model = 'locale = "en"\n[box.weight]\ntype = "integer"\nunits = { g = 1, kg = 1000 }'
    assert infer(model, f"<p>Weight: {text}") == [(grams,)] * bool(grams)


@pytest.mark.parametrize("old", ["<s>$30</s>", "<i style='text-decoration:line-through'>$30</i>", "<i hidden>9</i>"])
def test_a_label_passes_over_what_is_struck_out_or_hidden(old):
    assert infer('locale = "en"\n[offer.price]\ntype = "number"', f"<p>Price: {old} $20") == [(20,)]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<form><label>Name</label><input><label>Email</label><input></form>", []),
        (table([("Name", "A"), ("Colour", ""), ("Weight", "3 kg")]), [("A", None)]),
        ("<p>Name: A<p>Colour:<p>Weight: 3 kg", [("A", None)]),
        ('<p>Name: 10" Colour: Red Weight: 3 kg', [('10"', "Red")]),
        (table([("Name", "Size", "Colour", "Stock"), "A1R5", "B2G6"]), [("A", "R"), ("B", "G")]),
    ],
)
def test_another_label_is_no_value(page, expected):
    assert infer("[thing.name]\n[thing.colour]", page) == expected


def test_each_element_is_one_item_of_a_list():
    lines = ["1 onion, chopped", "salt and pepper", "1 tbsp oil", "1 tbsp oil", "Serves four, or more."]
    assert infer('[dish.steps]\ncount = "1.."\nin = "li"', "<ul><li>" + "<li>".join(lines)) == [(lines,)]


def test_an_axiom_bounds_a_date():
    model = 'locale = "en"\n[news]\naxioms = [\'day >= "2020-01-01"\']\nday = { type = "date", pattern = "<date>" }'
    assert infer(model, "<p>May 3, 1999<p>May 3, 2021") == [(date(2021, 5, 3),)]


@pytest.mark.parametrize("heads", [[("Product", "Hue", "Cost")], []])
def test_samples_of_a_catalogue_teach_its_other_pages(tmp_path, heads):
    pages = [[cells(product) for product in products(seed, has_gaps=False)] for seed in range(4)]
    for number, rows in enumerate(pages):
        (tmp_path / f"{number}.html").write_text("<p><a>Arc lamp</a> <a>Sale</a>" + table(heads + rows))
    records = [[dict(zip(("name", "colour", "price"), row, strict=True)) for row in rows] for rows in pages]
    samples = [{"_source": str(tmp_path / f"{number}.html"), "product": records[number]} for number in range(2)]
    inferrer = fastwrap.Inferrer(fastwrap.parse_model("[product.name]\n[product.colour]\n[product.price]"), samples)
    found = [
        [(e["name"], e["colour"], e["price"]) for e in row["product"]] for row in fastwrap.stream(inferrer, tmp_path)
    ]
    assert found == pages


def test_a_value_that_all_pages_share_is_kept(tmp_path):
    for name in NAMES[:5]:
        (tmp_path / f"{name}.html").write_text(f"<h1>{name} lamp</h1><p>Only $19.99")
    rows = fastwrap.stream(fastwrap.Inferrer(ROOT / "examples/sites/lamp.toml"), tmp_path)
    assert [row["lamp"][0]["price"] for row in rows] == ["$19.99"] * 5


@pytest.mark.parametrize(
    ("price", "expected"),
    [
        ("$12<sup>99</sup>", 12.99),
        ("$12 <sup>99</sup>", 12.99),
        ("$12<sup>1</sup>", None),
        ("$12<span>99</span>", None),
        ("$1.2 million", 1_200_000),
    ],
)
def test_numbers_are_read_with_their_markup(price, expected):
    assert infer(PRODUCT, f"<p>Arc lamp {price}") == [("Arc lamp", None, expected)]


def test_brackets_that_fill_a_cell_are_a_minus():
    model = 'locale = "en"\n[line.name]\ncount = 1\nwords = ["Sales", "Losses"]\n[line.sum]\ncount = 1\ntype = "number"'
    model += '\npattern = "<number>"'
    assert infer(model, "<table><tr><td>Sales<td>4,100<tr><td>Losses<td>(1,204)") == [
        ("Sales", 4100),
        ("Losses", -1204),
    ]


def test_a_distribution_prefers_likely_numbers():
    model = (
        'locale = "en"\n[man]\nper_page = 1\n[man.height]\nunits = "cm"\ndistribution = { mean = %d, deviation = 9 }'
    )
    page = "<p>60 cm<p>180 cm"
    assert [infer(model % mean, page) for mean in (175, 55)] == [[("180 cm",)], [("60 cm",)]]


def test_axioms_choose_between_readings():
    model = 'locale = "en"\n[offer]\nper_page = 1\naxioms = [%s]\n'
    model += "".join(f'[offer.{name}]\ntype = "number"\npattern = "<currency> <number>"\n' for name in ("net", "gross"))
    assert infer(model % '"gross > net"', "$12 ($10)") == [(10, 12)]
    assert infer(model % '{ rule = "before(gross, net)", probability = 0.9 }', "$10 ($12)") == [(12, 10)]


def test_a_value_lies_inside_another_only_if_the_model_says_so():
    model = "[camera.name]\nin = 'h1'\nlength = '2..9'\n[camera.make]\nwords = { match = 'Acme', precision = 0.9 }\n"
    assert infer(model + "inside = 'name'", "<h1>Acme Zoom 5</h1>") == [("Acme Zoom 5", "Acme")]
    assert ("Acme Zoom 5", "Acme") not in infer(model, "<h1>Acme Zoom 5</h1>")


def test_relationships_and_lists():
    model = """[album]
    has_many = "track"
    has_one = "maker"
    title = { in = "h2" }
    maker_note = { label = "note" }
    [maker.artists]
    count = "0.."
    label = "by"
    [track.song]
    in = "li"
    """
    page = "<ol><li>Stray</ol><h2>Blue</h2><p>By: Ann, Bo and Cy<ol><li>One<li>Two</ol><h2>Red</h2><ol><li>Three</ol>"
    albums = fastwrap.Inferrer(fastwrap.parse_model(model)).extract(page)["album"]
    assert [(a["title"], a["maker"]["artists"], [t["song"] for t in a["track"]]) for a in albums] == [
        (None, [], ["Stray"]),
        ("Blue", ["Ann", "Bo", "Cy"], ["One", "Two"]),
        ("Red", [], ["Three"]),
    ]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_mentions_are_offsets_in_the_file(tmp_path, encoding, newline):
    text = "Café talk\nWho:  Dr. Ada Byron\nTime: 3:00 PM - 4:00 PM\n\nAda Byron will speak at 3pm.\n".replace(
        "\n", newline
    )
    (tmp_path / "talk.txt").write_bytes(text.encode(encoding))
    [row] = cli("infer", ROOT / "examples/models/seminar.toml", tmp_path, "--mentions").rows
    [seminar] = row["seminar"]
    assert seminar["speaker"] == ["Dr. Ada Byron"]
    assert {key: [text[a:b] for a, b in spans] for key, spans in seminar["_mentions"].items()} == {
        "speaker": ["Dr. Ada Byron", "Ada Byron"],
        "location": [],
        "stime": ["3:00 PM", "3pm"],
        "etime": ["4:00 PM"],
    }


def test_an_explanation_adds_up():
    from fastwrap.base.scorer import probability_of

    values = fastwrap.Inferrer(fastwrap.parse_model(PRODUCT)).explain("<p>Arc lamp, $5<nav>$9</nav>")
    assert [(each.text, each.instance) for each in values] == [("Arc lamp", 1), ("$5", 1), ("$9", None)]
    for each in values:
        assert probability_of(-3.892 + sum(r.effect for r in each.reasons)) == pytest.approx(each.probability, abs=0.01)


@pytest.mark.parametrize("text", ["sku\nAB-1200\nXY-77\nQR-310\n", "SKU,note\nAB-1200,\nXY-77,\nQR-310,\n"])
def test_values_alone_teach_a_shape(tmp_path, text):
    (tmp_path / "s.tsv").write_text(text)
    model, page = "[part.sku]\n[part.note]", "<p>Order ZZ-41 before May 5"
    assert (infer(model, page), infer(model, page, tmp_path / "s.tsv")) == ([], [("ZZ-41", None)])


@pytest.mark.parametrize("combine", ["odds", "matched mean", "full mean"])
def test_pages_teach_a_label(tmp_path, combine):
    samples = []
    for number, name in enumerate(NAMES[:6]):
        (path := tmp_path / f"{number}.txt").write_text(f"From: {NAMES[-number - 1]}\nPenned by: {name}\n")
        samples.append({"_source": str(path), "book": [{"author": name, "_score": 1}]})
    model = f'combine = "{combine}"\n[book]\nper_page = {9 if combine == "odds" else 1}\n[book.author]'
    assert infer(model, "<p>From: Ulla<p>Penned by: Zadie", samples) == [("Zadie",)]


def test_faulty_samples(tmp_path):
    (tmp_path / "m.toml").write_text(PRODUCT)
    (tmp_path / "a.html").write_text("<p>Arc lamp $5.00")

    def run(lines):
        (tmp_path / "s.jsonl").write_text(lines)
        return cli("infer", "m.toml", "a.html", "--samples", "s.jsonl", "-q", cwd=tmp_path)

    assert "there are no samples" in run("").err
    assert run("").rows == cli("infer", "m.toml", "a.html", cwd=tmp_path).rows
    assert run('{"_source": "a.html", "name": "Arc lamp", "price": 5.0}').err == ""
    assert "s.jsonl:1: name 'Ark lamp' is not on its page" in run('{"_source": "a.html", "name": "Ark lamp"}').err
    assert run('\n{"prize": 5}')[::2] == (
        2,
        "fastwrap: s.jsonl:2: the model has no attribute prize; did you mean price?\n",
    )


def shop_page(host, name, colour, price):
    if host == "a.example":
        return f"<h1>{name} lamp</h1><p class=hue>{colour}<p class=cost>${price}<p class=note>We are green"
    return f"<table><tr><td class=n>{name} lamp<td class=p>${price}<td class=c>{colour}</table>"


@pytest.fixture
def crawl(tmp_path):
    """Two sites whose pages alternate. The model knows no colour mauve."""
    wanted = [
        (host, name, "mauve" if index in (2, 13) else ("red", "blue")[index % 2], index + 5)
        for index, name in enumerate(NAMES)
        for host in ("a.example", "b.example")
    ]
    members = (warc_record(f"http://{each[0]}/{each[1]}", response(shop_page(*each).encode())) for each in wanted)
    (tmp_path / "crawl.warc").write_bytes(b"".join(members))
    (tmp_path / "m.toml").write_text(PRODUCT.replace("[product.name]", "[product]\nper_page = 1\n[product.name]"))
    return [(f"{name} lamp", colour, price) for _, name, colour, price in wanted]


def values(ran):
    return [(each["name"], each["colour"], each["price"]) for row in ran.rows for each in row["product"]]


def test_the_joint_parse_finds_what_the_model_cannot(tmp_path, crawl):
    def run(*arguments, **options):
        return cli("infer", "m.toml", *arguments, cwd=tmp_path, **options)

    assert values(run("crawl.warc", "--no-joint")) != crawl
    whole = run("crawl.warc")
    assert values(whole) == crawl
    assert run("crawl.warc", "-j", "2", "--shard-size", "1K").out == whole.out
    assert values(run("-", input=(tmp_path / "crawl.warc").read_bytes())) == crawl
    rows = fastwrap.stream(fastwrap.Inferrer(tmp_path / "m.toml"), tmp_path / "crawl.warc")
    assert [row["product"] for row in rows] == [row["product"] for row in whole.rows]


def test_wrappers_are_saved_and_used_again(tmp_path, crawl):
    def run(*arguments):
        return cli(*arguments, "crawl.warc", cwd=tmp_path)

    refused = run("infer", "m.toml", "--save-wrapper", "one.elog", "-o", "out.jsonl")
    assert (refused.status, "2 sites" in refused.err, (tmp_path / "out.jsonl").exists()) == (2, True, False)
    assert values(run("infer", "m.toml", "--save-wrapper", "saved/")) == crawl
    assert values(run("run", "saved/b.example.elog", "--url", "b.example")) == crawl[1::2]
    assert "exists" in run("infer", "m.toml", "--save-wrapper", "saved/").err
    assert values(run("infer", "m.toml", "--wrapper", "saved")) == crawl
    (tmp_path / "other.elog").write_text("x(S, X) <- document(_, S), subelem(S, *.p, X).")
    assert "for another model" in run("infer", "m.toml", "--wrapper", "other.elog").err


def test_a_saved_wrapper_converts_units_and_maps_as_infer_does(tmp_path):
    (tmp_path / "m.toml").write_text("""locale = "de"
        [box]
        per_page = 1
        [box.name]
        count = 1
        [box.weight]
        type = "number"
        units = { kg = 1, g = 0.001 }
        [box.stock]
        words = ["auf Lager", "ausverkauft"]
        map = { yes = "auf Lager", no = "ausverkauft" }""")
    boxes = [("Arc", "1,5 kg", "Auf Lager"), ("Bell", "250 g", "Ausverkauft"), ("Dome", "2 kg", "Auf Lager")]
    pages = [f"<h1>{a}</h1><dl><dt>Weight<dd class=w>{b}<dt>Stock<dd class=s>{c}</dl>" for a, b, c in boxes]
    inferrer = fastwrap.Inferrer(tmp_path / "m.toml")
    wrapper = inferrer.study(pages).wrapper
    wanted = [("Arc", 1.5, "yes"), ("Bell", 0.25, "no"), ("Dome", 2.0, "yes")]
    assert [tuple(wrapper.extract(page)["box"][0].values()) for page in pages] == wanted
    site = inferrer.study(pages, wrapper)
    assert (site.wrapper.text, site.reproduced) == (wrapper.text, 9)


def test_every_sink(tmp_path, crawl):
    def run(*arguments):
        return cli("infer", "m.toml", "crawl.warc", "--mentions", "--rows", "product", *arguments, cwd=tmp_path)

    rows = run().rows
    assert run("-o", "out/").status == 0
    assert "done by an earlier run" in run("-o", "out/").err
    keys = ["name", "colour", "price", "_score", "_mentions"]
    assert pq.read_table(tmp_path / "out", columns=keys).to_pylist() == [{k: row[k] for k in keys} for row in rows]
    lines = list(csv.DictReader(io.StringIO(run("--format", "csv").out.decode())))
    assert [json.loads(line["_mentions.price"]) for line in lines] == [row["_mentions"]["price"] for row in rows]
    assert [each.findtext("name") for each in ET.fromstring(run("--format", "xml").out)] == [each[0] for each in crawl]


def test_a_refused_page_does_not_end_the_run(tmp_path):
    (tmp_path / "a.html").write_text("<p>" + ". " * 1_000_001)
    (tmp_path / "b.html").write_text("<h1>Arc lamp</h1> $5")
    ran = cli("infer", ROOT / "examples/sites/lamp.toml", tmp_path)
    assert (ran.status, len(ran.rows), "over 1,000,000 words" in ran.err) == (1, 1, True)


def test_a_date_is_found_under_a_label_that_the_model_does_not_know():
    model = fastwrap.parse_model(
        'locale = "en"\n[book]\nper_page = 1\n[book.title]\nin = "h1"\n'
        '[book.published]\ntype = "date"\nfilled = 0.7\npattern = { match = "<date>", precision = 0.1 }'
    )
    html = "<h1>Lamps</h1><p>{}<h2>Reviews</h2><p>Ann liked it on June 2, 2021 and said so."
    dates = [
        fastwrap.Inferrer(model).extract(html.format(line))["book"][0]["published"]
        for line in ("First printed: March 5, 2020", "A fine book")
    ]
    assert [found and found.isoformat() for found in dates] == ["2020-03-05", None]


def test_a_list_keeps_numbers_that_differ_only_in_a_repeated_part():
    model = fastwrap.parse_model('[kit.sizes]\ncount = "1.."\nlabel = "sizes"\nregex = "[0-9]+(?:[.][0-9])?"')
    assert fastwrap.Inferrer(model).extract("<p>Sizes: 5, 5.5, 6")["kit"][0]["sizes"] == ["5", "5.5", "6"]
