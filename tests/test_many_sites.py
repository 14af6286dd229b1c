"""@match, a folder of wrappers, and discover."""

import csv
import json
import pickle
import random

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.elog.parser import parse
from fastwrap.elog.printer import serialise_program

from .bulk.making import cli, response, warc_record, write_archive
from .test_learning import NAMES, listing, product, product_page
from .test_upkeep import modern_page

TITLE = '@one title\ntitle(S, X) <- document(_, S), subelem(S, css("h1"), X).\n'
LINKS = 'link(S, X) <- document(_, S), subelem(S, css("a"), X).\n'


@pytest.mark.parametrize(
    ("lines", "url", "expected"),
    [
        ('host "shop.example"', "https://WWW.Shop.example:8443/a", True),
        ('host "shop.example"', "https://blog.shop.example/", False),
        ('host "a.example", "*.shop.example"', "https://blog.shop.example/", True),
        ('host "bücher.example"', "https://xn--bcher-kva.example/", True),
        ('host "shop.example"', "https://shop.example@other.example/", False),
        ('url "/p/[0-9]+"', "https://shop.example/p/12", True),
        ('url "/p/[0-9]+"\n@match host "other.example"', "https://shop.example/p/12", False),
        ('host "other.example"', None, True),
        ('css("p.price")', None, True),
        ('css(".Price")\n@match *.h1', None, False),
        ('css("#lamp")\n@match not xpath("//p")', "https://shop.example/", False),
    ],
)
def test_match(lines, url, expected):
    wrapper, page = (
        fastwrap.compile(f"@match {lines}\n{TITLE}"),
        "<!doctype html><h1 id=lamp>Arc</h1><p class='a price'>",
    )
    assert wrapper.matches(page, url) == expected
    stored = warc_record(url, response(page.encode())) if url else page.encode()
    assert len([*fastwrap.stream(wrapper, stored)]) == expected
    assert parse(serialise_program(wrapper.compiled.program)) == wrapper.compiled.program


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('host "https://a.example/"', "expected a host"),
        ('url "("', "regular expression"),
        ("shop", "is written @match"),
    ],
)
def test_mistakes_in_a_match(line, message):
    with pytest.raises(fastwrap.WrapperError, match=f"(?s):1:.*{message}"):
        fastwrap.compile(f"@match {line}\n{TITLE}")


@pytest.fixture
def crawl(tmp_path):
    (tmp_path / "w").mkdir()
    texts = {
        "a": f'@match host "a.example"\n{TITLE}',
        "list": f'@match host "a.example"\n@match css("ul.all")\n{LINKS}',
    }
    for name, text in (texts | {"blog": f'@match css("article.post")\n{TITLE}'}).items():
        (tmp_path / f"w/{name}.elog").write_text(text)
    kinds = [
        ("a.example", "<h1>{}</h1>", "a"),
        ("a.example", "<ul class=all><li><a>{}</a></ul>", "list"),
        ("b.example", "<article class=post><h1>{}</h1></article>", "blog"),
        ("c.example", "<h1>{}</h1>", None),
    ]
    pages = random.Random(0).choices(kinds, k=80)
    records = (
        warc_record(f"https://{page[0]}/p/{index}", response(page[1].format(index).encode()))
        for index, page in enumerate(pages)
    )
    write_archive(tmp_path / "in.warc", [*records])
    return [(name, str(index)) for index, (*_, name) in enumerate(pages) if name]


def taken(rows):
    return [(row["_wrapper"], row.get("title") or row["link"][0]) for row in rows]


def test_json_lines_mix_the_wrappers_in_the_order_of_the_pages(tmp_path, crawl):
    ran = cli("run", "w", "in.warc", "--shard-size", "3000", "--report", "r.json", cwd=tmp_path)
    assert (ran.status, taken(ran.rows)) == (0, crawl)
    assert f"no wrapper took {80 - len(crawl)} pages of c.example/p/" in ran.err
    report = json.loads((tmp_path / "r.json").read_text())
    assert {name: each["pages"] for name, each in report["wrappers"].items()} == {
        name: sum(own == name for own, _ in crawl) for name in ("a", "blog", "list")
    }
    folder = pickle.loads(pickle.dumps(fastwrap.load_folder(tmp_path / "w")))
    assert taken(fastwrap.stream(folder, tmp_path / "in.warc")) == crawl
    assert taken(filter(None, map(folder.extract, fastwrap.read(tmp_path / "in.warc")))) == crawl


def test_formats_with_a_schema_get_an_output_for_each_wrapper(tmp_path, crawl):
    assert cli("run", "w", "in.warc", "-o", "out.csv", cwd=tmp_path).status == 0
    rows = csv.DictReader((tmp_path / "out.blog.csv").read_text().splitlines())
    assert taken(rows) == [each for each in crawl if each[0] == "blog"]
    assert "name a folder" in cli("run", "w", "in.warc", "--format", "csv", cwd=tmp_path).err
    (tmp_path / "w/list.elog").unlink()
    assert cli("run", "w", "in.warc", "-o", "one.parquet", cwd=tmp_path).status == 0
    assert set(pq.read_table(tmp_path / "one.parquet")["_wrapper"].to_pylist()) == {"a", "blog"}


@pytest.mark.parametrize("place", ["{}/out/", "file://{}/out/"])
def test_a_folder_of_outputs_resumes_and_starts_again(tmp_path, crawl, place):
    def run(**options):
        folder = fastwrap.load_folder(tmp_path / "w")
        return fastwrap.run(folder, tmp_path / "in.warc", place.format(tmp_path), shard_bytes=3000, jobs=1, **options)

    def rows_of(name):
        return taken(pq.read_table(tmp_path / "out" / name).to_pylist())

    run()
    min((tmp_path / "out/list").iterdir()).unlink()
    assert 0 < run().resumed_pages < len(crawl)
    assert [rows_of(name) for name in ("a", "list")] == [
        [it for it in crawl if it[0] == name] for name in ("a", "list")
    ]
    (tmp_path / "w/blog.elog").unlink()
    with pytest.raises(fastwrap.FastwrapError, match="a wrapper of the folder"):
        run()
    run(overwrite=True)
    assert not [*(tmp_path / "out/blog").iterdir()]


def test_two_wrappers_for_any_page_are_refused():
    with pytest.raises(fastwrap.FastwrapError, match="a and b both have no @match"):
        fastwrap.WrapperFolder({"a": fastwrap.compile(TITLE), "b": fastwrap.compile(LINKS)})


@pytest.mark.parametrize("has_urls", [True, False])
def test_discover_sorts_a_pile_and_its_wrappers_take_their_own_pages(tmp_path, has_urls):
    pages = [(f"a.example/lamps/{index}", product_page(product(index))) for index in range(7)]
    pages += [(f"b.example/p/{index}", modern_page(product(index))) for index in range(6)]
    pages += [(f"a.example/?page={index}", listing("table rows", range(index, index + 4))[0]) for index in range(3)]
    for index, (url, html) in enumerate(pages):
        if has_urls:
            write_archive(tmp_path / f"{index:02}.warc", [warc_record(f"https://{url}", response(html.encode()))])
        else:
            (tmp_path / f"{index:02}.html").write_text(html)
    inputs = sorted(tmp_path.iterdir())
    ran = cli("discover", *inputs, "-o", tmp_path / "w")
    assert ran.status == 0, ran.err
    assert [line.split()[1] for line in ran.out.decode().splitlines()] == ["pages", "7", "6", "3"]
    rows = [*fastwrap.stream(fastwrap.load_folder(tmp_path / "w"), inputs)]
    names = ["a.example-1", "b.example-1", "a.example-2"] if has_urls else ["template-1", "template-2", "template-3"]
    assert [row["_wrapper"] for row in rows] == [names[0]] * 7 + [names[1]] * 6 + [names[2]] * 3
    lamp = product(6)
    assert (rows[6]["title"], rows[6]["material"], rows[6]["sku"]) == (lamp["name"], lamp["material"], lamp["sku"])
    assert rows[12]["price"] == float(product(5)["price"])
    assert "has wrappers" in cli("discover", *inputs, "-o", tmp_path / "w").err


@pytest.mark.parametrize("form", ["elements", "table rows", "runs", "preformatted"])
def test_one_list_page_is_enough(form):
    page, records = listing(form, range(7))
    [template] = fastwrap.discover(page.encode()).templates
    found = next(iter(template.wrapper.extract(page).values()))
    assert len(found) == 7 + (form == "preformatted")  # its line of heads looks like any other
    columns = [[str(each[key]) for each in found[-7:]] for key in found[0]]
    assert NAMES in columns
    assert [record["price"] for record in records] in columns


def test_the_wrappers_that_infer_saves_run_as_a_folder(tmp_path):
    (tmp_path / "m.toml").write_text("[lamp]\nper_page = 1\n[lamp.name]\ncount = 1\n[lamp.material]")
    for site, page in (("a", product_page), ("b", modern_page)):
        (tmp_path / site).mkdir()
        for index in range(4):
            (tmp_path / f"{site}/{index}.html").write_text(page(product(index)))
    assert cli("infer", "m.toml", "a", "b", "--save-wrapper", "saved/", cwd=tmp_path).status == 0
    rows = cli("run", "saved", "a", "b", "--rows", "lamp", cwd=tmp_path).rows
    assert [(row["_wrapper"], row["name"]) for row in rows] == [(site, name) for site in "ab" for name in NAMES[:4]]
