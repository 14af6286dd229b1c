"""No control character of a page reaches the terminal, or a wrapper that is written from the page."""

import json

import fastwrap

from .bulk.making import cli

ESCAPE = "\x1b]0;owned\x07\x1b[31m\x9b2J"


def page_of(name, price):
    rows = [("Maker", "Lumen"), (f"Price{ESCAPE}", price), ("Stock", name)]
    rows = rows[::-1] if len(name) % 2 else rows[1:] + rows[:1]
    return f"<h1>{name}</h1><dl>" + "".join(f"<dt>{label}<dd>{value}" for label, value in rows)


def has_control(text):
    return any(control in text for control in "\x1b\x07\x9b")


def test_learn_and_explain(tmp_path):
    prices = {"Arc": "nine", "Bell": "four", "Cone": "five", "Globe": "six"}
    with (tmp_path / "examples.jsonl").open("w") as examples:
        for name, price in prices.items():
            (tmp_path / f"{name}.html").write_text(page_of(name, price), "utf-8")
            print(json.dumps({"_source": f"{name}.html", "price": price}), file=examples)
    learned = cli("learn", "examples.jsonl", cwd=tmp_path)
    text = learned.out.decode()
    assert ("Price" in text, has_control(text + learned.err)) == (True, False), learned.err
    assert fastwrap.compile(text).extract(page_of("Dome", "ten")) == {"price": "ten"}

    (tmp_path / "learned.elog").write_text(text.replace("\\u001b", "\x1b"), "utf-8")
    explained = cli("explain", "learned.elog", "Arc.html", cwd=tmp_path).out.decode()
    assert ("Price" in explained, has_control(explained)) == (True, False)


def test_a_built_wrapper_is_printed_with_escapes_that_read_back():
    fields = {
        f"key{ESCAPE}": fastwrap.one("dd").after(f"Price{ESCAPE}"),
        "label": fastwrap.one(f"//dt[contains(., '{ESCAPE}')]").matching("\x07"),
    }
    text = str(fastwrap.build(fields))
    assert not has_control(text)
    assert fastwrap.compile(text).extract(page_of("Arc", "nine")) == {f"key{ESCAPE}": "nine", "label": "\x07"}
