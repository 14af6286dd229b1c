"""Trains the built-in models on half of the sites. bench.accuracy scores them on the other half.

The corpus has products/ (Zyte's product extraction benchmark), recipes/ (the test pages of recipe-scrapers), redesigns/
(news pages from the tests of Fundus) and articles/ (WCXB), whose other kinds of page show what a model is not about.
"""

import argparse
import re
import tempfile
from pathlib import Path

import fastwrap
from fastwrap import one
from fastwrap.engine.ready import ready_files
from testbed.corpus import CORPUS, subject_pages, without_scripts

_FOR_MACHINES = rb'(?is)<meta\b[^>]*property[^>]*>|\bitem(?:prop|type|scope)\b(?:="[^"]*")?'
_STATED = {"price": "offers.price", "sku": "sku"}


def as_seen(page):
    """Return the page's HTML with nothing that is written for machines."""
    return re.sub(_FOR_MACHINES, b"", without_scripts(page.html()))


def stated_by(page):
    """What a product page with no labels says in its one item, and shows too."""
    wrapper = fastwrap.build({"item": fastwrap.items("Product").fields({k: one().json(q) for k, q in _STATED.items()})})
    found, text = wrapper.extract(page.html())["item"], fastwrap.Page(page.html()).text
    values = found[0].items() if len(found) == 1 else ()
    return {key: [value] for key, value in values if value and value.partition(".")[0] in text}


def versions_of(page):
    """A page is shown again with less to go by, or the model would learn nothing of its text."""
    yield page.html(), page.fields
    if page.kind == "recipe":
        yield without_scripts(page.html()), page.fields
    if page.kind == "product":
        text = fastwrap.Page(page.html()).text
        shown = {key: own for key, own in page.fields.items() if key != "sku" or not own or any(x in text for x in own)}
        yield as_seen(page), shown or stated_by(page)


def samples_for(name, pages, scratch):
    for number, page in enumerate(pages):
        if page.kind == name:
            versions = versions_of(page)
        elif {name, page.kind} == {"recipe", "article"} and (name == "article" or b"recipeIngredient" in page.html()):
            continue  # it is both
        else:
            versions = [(page.html(), {name: []})]
        for index, (html, values) in enumerate(versions):
            path = scratch / f"{page.site} {page.kind} {index}" / f"{number}.html"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(html)
            yield {"_source": str(path), **values}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    pages = [page for page in subject_pages(CORPUS) if page.is_for_tuning]
    for name, path in ready_files(".toml").items():
        if name in (arguments.names or [name]):
            with tempfile.TemporaryDirectory() as scratch:
                samples = [*samples_for(name, pages, Path(scratch))]
                fastwrap.Inferrer(path, samples).save(path.with_suffix(".trained.json"), overwrite=True)


if __name__ == "__main__":
    main()
