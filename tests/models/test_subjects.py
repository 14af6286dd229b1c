"""Models of what a whole page is about, the built-in `recipe` and `article`, and trained models as files."""

import pickle
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.engine.ready import ready_files
from fastwrap.infer.built_in import BASE_RATE, with_built_in

from ..bulk.making import cli
from ..conftest import ROOT
from .subject_pages import RELATED, found, item, script

INGREDIENTS, STEPS = ["1 egg", "2 pears", "3 figs", "salt"], ["Heat the oven well before you start.", "Bake it all."]


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Ingredients</h2><ul><li>{}<li>{}<li>{}<li>{}</ul><h2>Method</h2><ol><li>{}<li>{}</ol>",
        "<h2>Zutaten</h2>" + "<div>▢ {}</div>" * 4 + "<h2>Zubereitung</h2><p>1. {}<p>2. {}",
    ],
)
def test_a_recipe_from_its_text(body):
    html = f"<title>Tart recipe</title><h1>Tart</h1><p class=author>By Ann Lee</p>{body.format(*INGREDIENTS, *STEPS)}"
    html += "<ul class=comments><li>I made it with 2 eggs.</ul><i class=ingredient-note></i>"
    assert found("recipe", html) == [
        {"title": "Tart", "author": "Ann Lee", "ingredients": INGREDIENTS, "instructions": STEPS}
    ]


def test_a_recipe_from_an_item_with_sections_and_markup():
    steps = [{"@type": "HowToSection", "name": "A", "itemListElement": [{"text": f"<p>{step}</p>"} for step in STEPS]}]
    recipe = {"@type": "Recipe", "name": "Tart", "recipeIngredient": INGREDIENTS, "recipeInstructions": steps}
    [result] = found("recipe", f"{script(recipe)}<h1>Tart</h1>")
    assert (result["ingredients"], result["instructions"]) == (INGREDIENTS, STEPS)


def test_an_article():
    text = "The lamp was made in a small workshop, and it has lit our kitchen for many years. " * 3
    article = {"@type": "NewsArticle", "headline": "Lamps", "author": [{"name": "Ann Lee"}, {"name": "Bo Ek"}]}
    html = f"{script(article | {'datePublished': '2026-03-01T23:30:00-05:00'})}<article><h1>Lamps</h1><p>{text}"
    [result] = found("article", html)
    assert result == {
        "title": "Lamps",
        "authors": ["Ann Lee", "Bo Ek"],
        "date": date(2026, 3, 1),
        "text": f"Lamps\n{text.strip()}",
    }


EVENT = """[event]
schema = "Event"
[event.name]
schema = "name"
[event.start]
type = "datetime"
schema = "startDate"
[event.length]
type = "duration"
schema = "duration"
[event.free]
type = "boolean"
map = { yes = "gratis" }
at = { match = "[data-fee]::attr(data-fee)", precision = 0.9 }
[event.code]
state = "code"
"""


def test_a_model_of_ones_own_with_every_type_to_parquet(tmp_path):
    event = {"@type": "MusicEvent", "name": "Gig", "startDate": "2026-03-01T20:00+01:00", "duration": "PT2H"}
    (tmp_path / "m.toml").write_text(EVENT)
    (tmp_path / "a.html").write_text(f'{script(event)}<h1 data-fee=Gratis>Gig</h1><script>s={{"code": "G7"}}</script>')
    assert cli("infer", "m.toml", "a.html", "--rows", "event", "-o", "o.parquet", cwd=tmp_path).status == 0
    [row] = pq.read_table(tmp_path / "o.parquet").to_pylist()
    assert (row["start"].hour, row["length"], row["free"], row["code"]) == (19, timedelta(hours=2), True, "G7")
    assert cli("infer", "m.toml", "a.html", "--rows", "event", cwd=tmp_path).rows[0]["length"] == "PT2H"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[a.b]\nmeta = "og:title"', 'put a line such as schema = "Product" under'),
        ('[a]\nschema = "Prodcut"\n[a.b]', "no type Prodcut"),
        ('[a]\nschema = "Product"\n[a.b]\nat = "p:"', "a.b.at: the CSS selector"),
        ('[a]\nschema = "Product"\nper_page = 1\n[a.b]', "no per_page"),
        ('[a]\nschema = "Product"\nsigns = [{ regex = "x" }]\n[a.b]', "needs a selector"),
        ('[a]\nschema = "Product"\nsigns = [{ in = "p", markup = "x" }]\n[a.b]', "only one of"),
        ('[a]\nschema = "Product"\ncards = "cost"\n[a.b]', "cost is not known"),
        ('[a]\nschema = "Product"\njoint = "no"\n[a.b]', "true or false"),
        ('[a]\nschema = "Product"\n[a.b]\ndiffers_from = "b"', "an earlier attribute"),
        ('[a]\nschema = "Product"\n[a.b]\ncard = "h3"', "card needs a line"),
        ('[a]\ncards = "b"\n[a.b]', "needs the type"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(fastwrap.ModelError, match=message):
        fastwrap.parse_model(text)


def test_a_stated_price_takes_its_currency_from_the_text():
    model = fastwrap.parse_model(
        '[a]\nschema = "Product"\n[a.cost]\ntype = "price"\nschema = "offers.price"\nregex = "[0-9,]+ €"'
    )
    item = {"@type": "Product", "name": "Arc", "offers": {"price": "19.90"}}
    html = f"<html lang=de>{script(item)}<h1>Arc</h1><p>5,00 €<p>19,90 €"
    assert fastwrap.Inferrer(model).extract(html)["a"][0]["cost"] == {"amount": 19.9, "currency": "EUR"}


def test_any_model_passes_over_error_pages_and_related_items():
    model = ROOT / "examples/models/product.toml"
    assert found(model, "<h1>404 Not Found</h1><p>$50") == []
    html = f"<div><h1>Arc lamp</h1><p class=price>$5</div>{RELATED * 3}"
    assert found(model, html) == [{"name": "Arc lamp", "price": 5}]
    assert found(model, RELATED) == [{"name": "Dome light", "price": 64}]


@pytest.mark.parametrize("name", ready_files(".toml"))
def test_a_built_in_model_is_its_file_with_other_weights(name):
    def unweighted(evidence):
        return tuple(each._replace(weight=1) for each in evidence if each.kind != BASE_RATE)

    def plain(model):
        [entity] = model.with_evidence(lambda each, _: unweighted(each.evidence)).roots
        return entity._replace(subject=(entity.subject.item_type, unweighted(entity.subject.signs)))

    printed = fastwrap.parse_model(cli("show", name).out.decode())
    assert plain(fastwrap.load_model(name)) == plain(with_built_in(printed))


def test_a_trained_model_is_saved_whole(tmp_path):
    sites, file = ROOT / "examples/sites", tmp_path / "lamp.json"
    trained = fastwrap.Inferrer(sites / "lamp-full.toml", sites / "samples.tsv")
    assert cli("infer", sites / "lamp-full.toml", "--samples", sites / "samples.tsv", "--save-model", file).status == 0
    assert fastwrap.Inferrer(file).model == trained.model
    assert cli("infer", file, sites / "advert.txt").rows[0]["lamp"][0]["name"] == "Fern desk lamp"
    text = file.read_text()
    for changed, message in {
        text[:-99]: "no whole",
        text.replace("h1", "h2"): "changed",
        text.replace('"version": 1', '"version": 2'): "later",
    }.items():
        file.write_text(changed)
        with pytest.raises(fastwrap.ModelError, match=message):
            fastwrap.load_model(file)


def test_it_is_explained_and_can_be_pickled():
    inferrer = pickle.loads(pickle.dumps(fastwrap.Inferrer("product")))
    explained = inferrer.explain(f"{script(item('Arc', 5))}<h1>Arc</h1>")
    assert [each.attribute for each in explained[:3]] == ["the page", "name", "price"]
    assert explained[2].reasons[0].evidence.startswith("schema offers.price")


@pytest.mark.parametrize(
    ("language", "head"),
    [
        ("en", "<p class=byline>By Jane Doe<p class=date>March 5, 2024"),
        ("de", "<p class=author>Von Jane Doe<p class=date>5. März 2024"),
    ],
)
def test_a_byline_and_a_date_in_the_text(language, head):
    text = "<p>" + "The lamp was made in a small workshop, and it has lit our kitchen for many years. " * 3
    html = f"<html lang={language}><meta property=og:type content=article><article><h1>Lamps</h1>{head}{text * 6}"
    assert [(each["authors"], each["date"]) for each in found("article", html)] == [(["Jane Doe"], date(2024, 3, 5))]


def test_a_list_that_is_written_as_one_text():
    recipe = {
        "@type": "Recipe",
        "name": "T",
        "recipeIngredient": "1 egg\n2 figs",
        "recipeInstructions": "<p>Mix<p>Bake",
    }
    [result] = found("recipe", f"{script(recipe)}<h1>T</h1>")
    assert (result["ingredients"], result["instructions"]) == (["1 egg", "2 figs"], ["Mix", "Bake"])


def test_samples_of_a_subject_are_its_own_output_and_a_lost_value_is_told(tmp_path):
    (page := tmp_path / "a.html").write_text(f"{script({'@type': 'Event', 'name': 'Gig'})}<h1 data-fee=gratis>Gig</h1>")
    samples = [{"_source": str(page), "event": [{"name": "Nope", "free": True}]}]
    notes = fastwrap.Inferrer(fastwrap.parse_model(EVENT), samples).notes
    assert notes == ["sample 1: no evidence finds the name 'Nope' on its page"]


METHOD = [
    "Heat the oven to 200. Grease a tin with butter.",
    "Mix the flour with 2.5 dl of the milk.",
    "Pour it into the tin, and bake it until it is brown.",
    "Let it cool for ten minutes before you cut it.",
]


@pytest.mark.parametrize(
    ("stated", "is_shown"),
    [
        (" ".join(f"{number}. {step}" for number, step in enumerate(METHOD, 1)), False),
        ([{"name": f"Step {number}", "description": step} for number, step in enumerate(METHOD, 1)], False),
        (METHOD[:2], True),
        (" ".join(METHOD), True),
    ],
    ids=["numbered text", "descriptions", "the first two", "one text"],
)
def test_steps_come_whole_and_separate(stated, is_shown):
    shown = "<h2>Method</h2><ol>" + "".join(f"<li>{step}" for step in METHOD) + "</ol>" if is_shown else ""
    html = script({"@type": "Recipe", "name": "Pancake", "recipeInstructions": stated}) + f"<h1>Pancake</h1>{shown}"
    assert found("recipe", html)[0]["instructions"] == METHOD


def test_a_recipe_with_no_author_has_none():
    body = "<h2>Ingredients</h2><ul><li>{}<li>{}<li>{}<li>{}</ul><h2>Method</h2><ol><li>{}<li>{}</ol>"
    html = f"<title>Pear Tart recipe</title><h1>Pear Tart</h1>{body.format(*INGREDIENTS, *STEPS)}"
    assert [(each["title"], each["author"]) for each in found("recipe", html)] == [("Pear Tart", None)]


def test_a_page_that_lacks_what_a_model_needs_has_no_instance():
    text = '[a]\nschema = "Event"\nneeds = { in = "time" }\nsigns = [{ markup = "gig box" }]\n[a.b]\nat = "h1"'
    inferrer = fastwrap.Inferrer(fastwrap.parse_model(text))
    pages = ("", "<time>Today</time>", script({"@type": "Event"}))
    assert [len(inferrer.extract(f"<h1 class=gig-box>Gig</h1>{more}")["a"]) for more in pages] == [0, 1, 1]


@pytest.mark.parametrize("sign", ["。", "!", ".", "…"])
def test_the_last_step_of_a_recipe_keeps_its_closing_sign(sign):
    steps = [f"{step}{sign}" for step in ("Peel and slice the pears", "Lay them on the pastry", "Bake until golden")]
    ingredients, method = ("".join(f"<li>{text}</li>" for text in texts) for texts in (INGREDIENTS, steps))
    body = f"<h2>Ingredients</h2><ul>{ingredients}</ul><h2>Method</h2><ol>{method}</ol>"
    html = f"<title>Pear recipe</title><h1>Pear</h1>{body}"
    assert found("recipe", html)[0]["instructions"] == steps


def test_a_time_with_no_zone_is_a_local_datetime():
    text = '[event]\nschema = "Event"\n[event.start]\ntype = "local_datetime"\nschema = "startDate"'
    inferrer = fastwrap.Inferrer(fastwrap.parse_model(text))
    pages = [script({"@type": "Event", "startDate": f"2027-03-04T19:30:00{zone}"}) for zone in ("", "+01:00")]
    table = inferrer.extract_arrow(pages, rows="event")
    assert [start.isoformat() for start in table["start"].to_pylist()] == ["2027-03-04T19:30:00"] * 2
