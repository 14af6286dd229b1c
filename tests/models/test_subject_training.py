"""A model with a schema.org type learns from pages that label themselves, and from the pages of one site."""

import json
import random
from datetime import date

import pytest

import fastwrap
from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.infer.self_labelling import without_metadata

from ..bulk.making import cli
from .subject_pages import script

COURSE = """[course]
schema = "Course"
[course.name]
count = 1
schema = "name"
[course.start]
type = "date"
schema = "startDate"
[course.cost]
type = "number"
schema = "offers.price"
[course.topics]
count = "0.."
schema = "teaches"
"""
CRAFTS = "Weaving Joinery Glazing Forging Carving Dyeing Binding Casting Etching Turning".split()


def course_page(number, *, has_item, layout="<p>{}: <b>{}</b></p>"):
    """Return a page and its values. Its text spells them otherwise than its item, among other dates and prices."""
    rng = random.Random(number)
    name, start = f"{rng.choice(CRAFTS)} level {number}", date(2026, rng.randint(1, 12), rng.randint(1, 28))
    cost, topics = rng.randint(1100, 1900), [f"Basic {craft.lower()} by hand" for craft in rng.sample(CRAFTS, 3)]
    item = {"@type": "Course", "name": name, "startDate": str(start), "offers": {"price": f"{cost}.00"}}
    facts = {"Updated": f"May {rng.randint(1, 28)}, 2025", "Begins": f"{start:%B} {start.day}, {start.year}"}
    facts |= {"Deposit": f"${rng.randint(10, 99)}", "Tuition": f"${cost:,}"}
    html = f"""<html lang=en><title>{name}</title>{script(item | {"teaches": topics}) if has_item else ""}
        <div class=prospectus><h1>{name}</h1>{"".join(layout.format(*fact) for fact in facts.items())}
        <h2>Syllabus</h2><ul>{"".join(f"<li>{topic}" for topic in topics)}</ul><button>Enrol now</button></div>"""
    return html, {"name": name, "start": start, "cost": cost, "topics": topics}


def other_page(number):
    return f"<html lang=en><title>News {number}</title><h1>News {number}</h1><p>Updated: <b>May 3, 2025</b><p>We moved."


def values_of(record):
    return [{key: value for key, value in course.items() if key != "_score"} for course in record["course"]]


def crawl():
    pages = [course_page(number, has_item=True)[0] for number in range(24)] + [*map(other_page, range(24))]
    return [
        fastwrap.Capture(html.encode(), "crawl", f"https://school{number % 12}.example/{number}")
        for number, html in enumerate(pages)
    ]


def test_a_model_of_only_schema_paths_learns_to_read_pages_with_no_item(tmp_path):
    model, (html, expected) = fastwrap.parse_model(COURSE), course_page(99, has_item=False)
    assert fastwrap.Inferrer(model).extract(html) == {"course": []}
    fastwrap.Inferrer(model, learn_from=crawl()).save(tmp_path / "course.json")
    trained = fastwrap.Inferrer(tmp_path / "course.json")
    assert values_of(trained.extract(html)) == [expected]
    assert trained.extract(other_page(99)) == {"course": []}
    item = {"@type": "Course", "name": "Hats", "startDate": "2026-01-02", "offers": {"price": 5}, "teaches": "Felt"}
    assert values_of(trained.extract(f"{script(item)}<h1>Hats</h1>")) == [
        {"name": "Hats", "start": date(2026, 1, 2), "cost": 5, "topics": ["Felt"]}
    ]


def test_a_path_that_finds_nothing_is_told():
    notes = fastwrap.Inferrer(fastwrap.parse_model(COURSE.replace("startDate", "startDat")), learn_from=crawl()).notes
    assert notes == [
        "no page both states and shows its start, so nothing is learned about it; check its path and its type"
    ]


def test_the_command_learns_from_a_folder(tmp_path):
    (tmp_path / "course.toml").write_text(COURSE)
    (tmp_path / "pages").mkdir()
    for number, page in enumerate(crawl()):
        (tmp_path / "pages" / f"{number}.html").write_bytes(page.body)
    html, expected = course_page(99, has_item=False)
    (tmp_path / "new.html").write_text(html)
    [row] = cli("infer", "course.toml", "new.html", "--learn-from", "pages", "--rows", "course", cwd=tmp_path).rows
    assert (row["name"], row["cost"]) == (expected["name"], expected["cost"])


@pytest.mark.parametrize(
    ("model", "pages", "message"),
    [
        (COURSE, [other_page(1).encode()], "no page has an item of the type Course"),
        (COURSE, "missing.warc", "missing.warc"),
        ("[lamp.name]\nin = 'h1'", [b"<h1>Arc"], "only a model with a type"),
    ],
)
def test_when_there_is_nothing_to_learn_from(model, pages, message):
    with pytest.raises(fastwrap.FastwrapError, match=message):
        fastwrap.Inferrer(fastwrap.parse_model(model), learn_from=pages)


def test_hiding_the_metadata_leaves_the_text():
    html = """<meta property=og:title content="Home > A">
        <div itemscope itemtype='https://schema.org/Course' class='property-price'>
        <p itemprop=name>A fine property = yours, é</p><script>1</script></div>"""
    page = without_metadata(fastwrap.Page(html), DEFAULT_LIMITS)
    assert page.text == "A fine property = yours, é"
    assert page.css("meta, script, [itemprop], [itemscope], [itemtype]") == []
    assert page.css("div::attr(class)") == ["property-price"]


def site_folder(tmp_path):
    """Write a site on which every third page lacks its item, and return the values of all its pages."""
    (tmp_path / "course.toml").write_text(COURSE)
    (tmp_path / "site").mkdir()
    pages = [course_page(number, has_item=number % 3 > 0) for number in range(9)]
    for number, (html, _) in enumerate(pages):
        (tmp_path / "site" / f"{number}.html").write_text(html)
    (tmp_path / "site" / "news.html").write_text(other_page(1))
    return [values for _, values in pages]


def test_the_pages_of_a_site_that_have_items_teach_those_that_have_none(tmp_path):
    expected = site_folder(tmp_path)

    def found(**options):
        records = fastwrap.stream(fastwrap.Inferrer(tmp_path / "course.toml", **options), tmp_path / "site")
        return [values for record in records for values in values_of(record)]

    assert found() == expected
    assert found(joint=False) == [values for number, values in enumerate(expected) if number % 3]


def test_a_sites_wrapper_is_saved_and_runs_by_itself(tmp_path):
    site_folder(tmp_path)
    assert cli("infer", "course.toml", "site", "--save-wrapper", "site.elog", cwd=tmp_path).status == 0
    html, expected = course_page(99, has_item=False)
    assert fastwrap.load(tmp_path / "site.elog").extract(html) == {"course": [expected]}
    (tmp_path / "new.html").write_text(html)
    [row] = cli("infer", "course.toml", "new.html", "--wrapper", "site.elog", "--rows", "course", cwd=tmp_path).rows
    assert row["cost"] == expected["cost"]


def test_a_wrapper_reads_from_the_item_what_the_text_does_not_show():
    def page(number):
        item = {"@type": "Product", "name": f"Lamp {number}", "sku": f"L-{number}7", "offers": {"price": 40 + number}}
        return f"<html lang=en>{script(item)}<h1>Lamp {number}</h1><p class=price>${40 + number}.00</p>"

    site = fastwrap.Inferrer("product").study([*map(page, range(4))])
    [product] = site.wrapper.extract(page(8))["product"]
    assert json.dumps(product, sort_keys=True) == '{"name": "Lamp 8", "price": 48.0, "sku": "L-87"}'
    assert site.reproduced == site.values == 12
