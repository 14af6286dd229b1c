import pickle
import re

import pytest

import fastwrap

from ..conftest import ROOT

EXAMPLES = sorted(ROOT.glob("examples/**/*.toml"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example_models_compile_and_find_nothing_on_an_empty_page(path):
    model = fastwrap.load_model(path)
    inferrer = pickle.loads(pickle.dumps(fastwrap.Inferrer(model._replace(locale=model.locale or "en"))))
    assert [*inferrer.extract("").values()] == [[]]


def test_the_manuals_model():
    [text] = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/reference/models.md").read_text())
    page = "<h2>Acme VP201 IPS</h2><p>Size: 50 cm<p>Was: $200<p>Now: $150"
    [monitor] = fastwrap.Inferrer(fastwrap.parse_model(text)).extract(page)["monitor"]
    assert (monitor["name"], monitor["size"]) == ("Acme VP201 IPS", 19.685)
    assert [(each["price"], each["list_price"]) for each in monitor["offer"]] == [(150, 200)]


@pytest.mark.parametrize(
    ("text", "line", "key", "message"),
    [
        ("[a.b]\n\npatern = 'x'", 3, "a.b.patern", "did you mean pattern?"),
        ("[a]\nb = { count = 'many' }", 2, "a.b.count", "a range"),
        ("[a.b]\ncount = '3..1'", 2, "a.b.count", "smaller end first"),
        ("[a.b]\ntype = 'date'", 2, "a.b.type", "needs a locale"),
        ("[a.b]\npattern = '<date>'", 2, "a.b.pattern", "needs a locale"),
        ("[a.b]\nlocale = 'en'", 2, "a.b.locale", "no such key"),
        ("locale = 'xx'\n[a.b]", 1, "locale", "no such locale"),
        ("[a.b]\npattern = '$ <digits>'", 2, "a.b.pattern", "a dollar sign is"),
        ("[a.b]\npattern = '(x'", 2, "a.b.pattern", "never closed"),
        ("[a.b]\npattern = '<cap>'", 2, "a.b.pattern", "did you mean Cap?"),
        ("[a.b]\npattern = '[0-9]+'", 2, "a.b.pattern", "goes under the key regex"),
        ("[a.b]\nlabel = 'price|cost'", 2, "a.b.label", "several go in a list"),
        ("[a]\nname = 'h1'", 2, "a.name", "[a.name]"),
        ("[a.b]\nleft = '^'", 2, "a.b.left", "at least one token"),
        ("[a.b]\nregex = '(?<=x)y'", 2, "a.b.regex", "no lookaround"),
        ("[a.b]\nin = 'h1 >'", 2, "a.b.in", "h1 >"),
        ("[a.b]\nmarkup = 'x\"],y'", 2, "a.b.markup", "a selector goes under"),
        ("[a.b]\nwords = { file = 'none.txt' }", 2, "a.b.words", "cannot read none.txt"),
        ("[a.b]\nlabel = { match = 'x', precision = 90 }", 2, "a.b.label.precision", "from 0 to 1"),
        ("[concepts]\nx = '<y>'\ny = '<x>'\n[a.b]", 3, "concepts.y", "defined by itself"),
        ("[a]\nhas_many = 'cc'\n[a.b]\n[c.d]", 2, "a.has_many", "did you mean c?"),
        ("[a]\nhas_many = 'c'\nb = {}\n[c]\nhas_one = 'a'\nd = {}", 5, "c.has_one", "belong to itself"),
        ("[a]\npattern = 'x'", 2, "a.pattern", "belongs to an attribute"),
        ("[a._score]", 1, "a._score", "starts with a letter"),
        ("[a]\naxioms = ['b > 1']\nb = {}", 2, "a.axioms", 'type = "number"'),
        ('[a]\naxioms = [\'__import__("os").system("id")\']\nb = {}', 2, "a.axioms", "cannot hold"),
        ('[a.b]\nregex = "\\d"', 2, None, "single quotes"),
        ("", None, None, "1 to 100 attributes"),
    ],
)
def test_mistakes_name_their_key_and_line(text, line, key, message):
    with pytest.raises(fastwrap.ModelError, match=re.escape(message)) as caught:
        fastwrap.parse_model(text, "m.toml")
    assert (caught.value.line, caught.value.key) == (line, key)
    assert str(caught.value).startswith(f"m.toml:{line}: " if line else "m.toml: ")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    text = "['café'.name]\nwords = ['crème brûlée']\n"
    (tmp_path / "m.toml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert fastwrap.load_model(tmp_path / "m.toml") == fastwrap.parse_model(text)


def test_no_break_spaces_in_a_pasted_pattern():
    model = fastwrap.parse_model("[room.name]\npattern = 'room <3 digits>'".replace("m <3 ", "m\xa0<3\xa0"))
    assert fastwrap.Inferrer(model).extract("<p>We meet in room 101 at 9")["room"][0]["name"] == "room 101"
