"""check, the report by host, baselines and repair."""

import json

import pytest

import fastwrap
from fastwrap import Capture, build, many, one
from testbed.redesign import rebuilt

from .bulk.making import cli, response, warc_record, write_archive
from .test_learning import NAMES, listing, product, product_page

SHOP = build({"name": "h1", "price": one("p").matching("[0-9.]+").number("en"), "tags": many("li a")})


def messages(values, page="<h1>Arc</h1><p>$5.50<li><a>new</a><li><a>sale</a>", wrapper=SHOP):
    return [f"{each.field}: {each.message}" for each in fastwrap.check(wrapper, [(page, values)])]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"name": " Arc", "price": 5.5, "tags": ["new", "sale"]}, []),
        ({"price": "5.50", "tags": ["new", "..."]}, []),
        ({"name": "Bell", "price": None}, ['name: expected "Bell", got "Arc"', "price: expected null, got 5.5"]),
        ({"tags": ["new", "old"]}, ['tags: lacks "old"; also has "sale"']),
        ({"tags": ["sale", "new"]}, ['tags: has another order, or more before these: "new", "sale"']),
        ({"tags": ["new", ...], "_not": {"tags": ["sale"]}}, ['tags: got "sale", which the example rules out']),
        ({"colour": "red"}, ["colour: the wrapper has no such field"]),
    ],
)
def test_check_names_each_difference(values, expected):
    assert messages(values) == expected


def test_check_of_records():
    wrapper, page = build({"lamp": many("li").fields(name="b")}), "<li><b>Arc</b><li><b>Bell</b><li><b>Dome</b>"
    shown = [{"name": "Arc"}, {"name": "Bell"}]
    assert messages({"lamp": shown}, page, wrapper) == []
    assert messages({"lamp": shown, "_whole": True}, page, wrapper) == ["lamp: expected 2 records, got 3"]
    assert messages({"lamp": [shown[0], {"name": "Cone"}]}, page, wrapper) == [
        'lamp[2].name: expected "Cone", got "Bell"'
    ]


def test_recording_and_checking_from_another_folder(tmp_path):
    fields = {"name": "h1", "day": one("time").date(), "took": one("i").duration(), "cost": one("b").price("de")}
    (tmp_path / "w.elog").write_text(build(fields | {"ok": one("u").boolean()}).text)
    (tmp_path / "tests").mkdir()
    page = "<h1>{}</h1><time>2024-03-01</time><i>PT5M</i><b>1,50 €</b><u>yes</u>"
    (tmp_path / "a.html").write_text(page.format("Arc"))
    assert cli("check", "w.elog", "tests/w.jsonl", "a.html", "--record", cwd=tmp_path).status == 0
    assert cli("check", "../w.elog", "w.jsonl", cwd=tmp_path / "tests").status == 0
    (tmp_path / "a.html").write_text(page.format("Bell"))
    ran = cli("check", "w.elog", "tests/w.jsonl", cwd=tmp_path)
    assert (ran.status, ran.out.decode()) == (1, '../a.html\n  name: expected "Arc", got "Bell"\n')
    assert cli("check", "w.elog", "tests/w.jsonl", "a.html", "--record", cwd=tmp_path).status == 2
    assert cli("check", "w.elog", "tests/w.jsonl", "--record", cwd=tmp_path).status == 0
    assert fastwrap.check(fastwrap.load(tmp_path / "w.elog"), tmp_path / "tests/w.jsonl") == []


def crawl(path, price_of):
    hosts = ["user:secret@Big.example:8080"] * 194 + ["small.example"] * 6
    pages = ((host, f"<h1>Lamp {index}</h1>{price_of(host)}".encode()) for index, host in enumerate(hosts))
    write_archive(
        path, [warc_record(f"https://{host}/{index}", response(it)) for index, (host, it) in enumerate(pages)]
    )


def test_a_small_site_that_is_wholly_broken_stands_out(tmp_path):
    def run(*options):
        return cli(
            "run", "-e", "price=p", "-e", "name=h1", "a.warc", "-o", "o.jsonl", "--overwrite", *options, cwd=tmp_path
        )

    crawl(tmp_path / "a.warc", lambda host: "" if host == "small.example" else "<p>$5")
    ran = run("--require", "price=95%", "--report", "r.json", "--shard-size", "5000")
    assert (ran.status, "stands out: small.example has price in 0 of 6, against 100% elsewhere" in ran.err) == (0, True)
    hosts = json.loads((tmp_path / "r.json").read_text())["hosts"]
    assert {host: each["fields"]["price"] for host, each in hosts.items()} == {
        "big.example": {"seen": 194, "filled": 194},
        "small.example": {"seen": 6, "filled": 0},
    }
    ran = run("--require-per-host", "price=95%")
    assert (ran.status, "price is filled in 0 of 6 on small.example" in ran.err) == (1, True)
    assert run("--baseline", "r.json").status == 0
    assert "not a report" in run("--baseline", "o.jsonl").err


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (lambda _: "<p>$7.25", None),
        (lambda _: "<p>Add to cart", "price holds short texts in 100%, and did in 0%"),
        (lambda host: "<p>$5" * (host != "small.example"), "price is filled in 0% on small.example, and was in 100%"),
    ],
)
def test_a_baseline_shows_what_has_shifted(tmp_path, later, message):
    wrapper, reports = build({"price": "p"}), []
    for price_of in (lambda _: "<p>$5", later):
        crawl(tmp_path / "a.warc", price_of)
        rows = fastwrap.stream(wrapper, tmp_path / "a.warc")
        assert len([*rows]) == 200
        reports.append(rows.report)
    assert fastwrap.shifts(*reports) == [message] * bool(message)


def modern_page(values):
    tags = "".join(f"<span class=chip>{tag}</span>" for tag in values["tags"])
    return f"""<title>{values["name"]} | Shop</title><header><a href=/>Home</a>
    <b>Free shipping over $ 50.00</b></header>
    <main class=pdp><h2 class=product-name>{values["name"]}</h2>
    <div class=buy><span class=price>{values["price"]}</span></div>
    <div class=spec><div><em>Colour:</em> white</div><div><em>Material:</em> {values["material"]}</div></div>
    <div class=tags>{tags}</div></main>"""


WRAPPER = """% The shop's lamps.
@one name, price, material, sku
@type price number "en"

name(S, X)     <- document(_, S), subelem(S, css("h1"), X).  % the headline
cost(S, X)     <- document(_, S), subelem(S, css("h1 ~ p"), X).
price(S, X)    <- cost(_, S), subtext(S, "[0-9]+\\.[0-9]+", X).
material(S, X) <- document(_, S), subelem(S, xpath("//td[.='Material:']/following-sibling::td"), X).
product(S, X)  <- document(_, S), subitem(S, "Product", X).
sku(S, X)      <- product(_, S), subjson(S, "sku", X).
@aux cost, product
"""


def test_repair_mends_what_it_can_keeps_the_rest_and_guesses_nothing():
    wrapper, old = fastwrap.compile(WRAPPER), [product_page(product(index)) for index in range(3)]
    repaired = fastwrap.repair(wrapper, old, [modern_page(product(index)) for index in range(3, 6)])
    assert [(field.name, field.state) for field in repaired.fields] == [
        ("name", "repaired"),
        ("price", "repaired"),
        ("material", "repaired"),
        ("sku", "broken"),
    ]
    lamp = product(6)
    expected = {"name": lamp["name"], "price": float(lamp["price"]), "material": lamp["material"], "sku": None}
    assert repaired.wrapper.extract(modern_page(lamp)) == expected
    assert repaired.wrapper.extract(product_page(lamp)) == wrapper.extract(product_page(lamp))
    assert set(WRAPPER.splitlines()) <= set(repaired.wrapper.text.splitlines())


def test_a_wrapper_that_works_is_left_as_it_is():
    pages = [product_page(product(index)) for index in range(6)]
    repaired = fastwrap.repair(fastwrap.compile(WRAPPER), pages[:3], pages[3:])
    assert ({field.state for field in repaired.fields}, repaired.change) == ({"works"}, "")


def test_a_field_whose_type_cannot_read_its_new_text_is_repaired():
    old = [f"<h1>{name}</h1><p class=price>${index + 11}.50" for index, name in enumerate(NAMES[:3])]
    new = [f"<h1>{name}</h1><p class=price>Our price<p>${index + 21}.50" for index, name in enumerate(NAMES[3:6])]
    repaired = fastwrap.repair(build({"name": "h1", "price": one(".price").number("en")}), old, new)
    assert [field.state for field in repaired.fields] == ["works", "repaired"]
    assert [repaired.wrapper.extract(page)["price"] for page in new] == [21.5, 22.5, 23.5]


def test_a_rule_that_now_gives_another_value_gives_way_on_the_new_pages_only():
    old = [f"<title>{name}</title><h1>{name}</h1>" for name in NAMES[:3]]
    new = [
        f"<title>{name}</title><h1 class=logo>The Shop</h1><div class=page><h2>{name}</h2></div>" for name in NAMES[3:]
    ]
    wrapper = fastwrap.repair(build({"name": "h1"}), old, new[:3]).wrapper
    assert [wrapper.extract(page)["name"] for page in old + new] == NAMES


@pytest.mark.parametrize(
    ("form", "is_found"), [("elements", True), ("table rows", True), ("runs", False), ("lines", False)]
)
def test_records_in_bare_boxes_are_found_again_or_left_broken(form, is_found):
    (old, shown), (new, expected) = listing("elements", range(7)), listing(form, [4, 6, 5, 1, 0, 2])
    wrapper = fastwrap.learn(
        [(old, {"lamp": [{key: it[key] for key in ("name", "price")} for it in shown[:3]]})]
    ).wrapper
    repaired = fastwrap.repair(wrapper, [old], [rebuilt(new)])
    wanted = [{key: it[key] for key in ("name", "price")} for it in expected if is_found]
    assert repaired.wrapper.extract(rebuilt(new))["lamp"] == wanted
    assert (repaired.fields[0].state != "broken") == is_found
    assert repaired.wrapper.extract(old) == wrapper.extract(old)


def test_the_command(tmp_path):
    for age, page, numbers in (("old", product_page, range(3)), ("new", modern_page, range(3, 6))):
        for at in numbers:
            (tmp_path / f"{age}{at}.html").write_text(page(product(at)))
    (tmp_path / "w.elog").write_text(f'@match css("img.photo")\n{WRAPPER}')
    pages = ["--old", "old0.html", "old1.html", "old2.html", "--new", "new*.html"]
    ran = cli("repair", "w.elog", *pages, "-o", "new.elog", cwd=tmp_path)
    assert (ran.status, "+name(S, X) <-" in ran.err, "sku       left broken" in ran.err) == (1, True, True), ran.err
    rows = fastwrap.stream(fastwrap.load(tmp_path / "new.elog"), [tmp_path / "old0.html", tmp_path / "new5.html"])
    assert [row["name"] for row in rows] == [NAMES[0], NAMES[5]]


def test_old_pages_that_give_nothing_are_refused():
    with pytest.raises(fastwrap.FastwrapError, match="nothing on the old pages"):
        fastwrap.repair(SHOP, [Capture(b"<div>x</div>", "a")], ["<h1>Arc</h1>"])
