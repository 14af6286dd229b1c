"""Trains the built-in models on half of the sites. bench.built_in scores them on the other half.

The corpus has products/ (Zyte's product extraction benchmark), recipes/ (the test pages of recipe-scrapers), redesigns/
(news pages from the tests of Fundus) and articles/ (WCXB), whose other kinds of page show what a model is not about.
"""

import argparse
import gzip
import hashlib
import json
import re
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import fastwrap
from fastwrap import one
from fastwrap.engine.ready import ready_files

_FOR_MACHINES = rb'(?is)<meta\b[^>]*property[^>]*>|\bitem(?:prop|type|scope)\b(?:="[^"]*")?'
_STATED = {"price": "offers.price", "sku": "sku"}


class Labelled(NamedTuple):
    path: Path
    site: str
    kind: str
    fields: dict
    is_of_a_folder: bool

    @property
    def is_for_tuning(self):
        """Hosts are halved as for the main text. That checksum is even for every folder here, so they take another."""
        name = self.site.encode()
        return (hashlib.sha256(name).digest()[0] if self.is_of_a_folder else zlib.crc32(name)) % 2 == 0

    def html(self):
        return gzip.decompress(self.path.read_bytes())

    def without_scripts(self):
        return re.sub(rb"(?is)<script\b.*?</script\s*>", b"", self.html())

    def as_seen(self):
        """With nothing that is written for machines."""
        return re.sub(_FOR_MACHINES, b"", self.without_scripts())


def labelled_in(folder, kind=None, site=None):
    for row in map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines()):
        host = site or urlsplit(row["url"]).hostname.removeprefix("www.")
        yield Labelled(
            folder / "pages" / row["page"], host, kind or row["kind"], row["fields"] if kind else {}, bool(site)
        )


def labelled_pages(corpus):
    yield from labelled_in(corpus / "products", "product")
    yield from labelled_in(corpus / "articles")
    for folder in sorted((corpus / "recipes").iterdir()):
        yield from labelled_in(folder, "recipe", folder.name)
    for folder in sorted(corpus.glob("redesigns/recipe-*")):
        pages = labelled_in(folder, "recipe", folder.name.removeprefix("recipe-"))
        yield from (page for page in pages if page.is_for_tuning)
    for folder in sorted(corpus.glob("redesigns/news-*")):
        for page in labelled_in(folder, "article", folder.name.split("-")[1]):
            yield page._replace(fields={key: own for key, own in page.fields.items() if key != "paragraphs"})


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
        yield page.without_scripts(), page.fields
    if page.kind == "product":
        text = fastwrap.Page(page.html()).text
        shown = {key: own for key, own in page.fields.items() if key != "sku" or not own or any(x in text for x in own)}
        yield page.as_seen(), shown or stated_by(page)


def samples_for(name, pages, scratch):
    for number, page in enumerate(pages):
        if page.kind == name:
            versions = versions_of(page)
        elif {name, page.kind} == {"recipe", "article"} and (name == "article" or b"recipeIngredient" in page.html()):
            continue  # it is both
        else:
            versions = [(page.html(), {name: []})]
        for at, (html, values) in enumerate(versions):
            path = scratch / f"{page.site} {page.kind} {at}" / f"{number}.html"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(html)
            yield {"_source": str(path), **values}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    pages = [each for each in labelled_pages(arguments.corpus) if each.is_for_tuning]
    for name, path in ready_files(".toml").items():
        if name in (arguments.names or [name]):
            with tempfile.TemporaryDirectory() as scratch:
                samples = [*samples_for(name, pages, Path(scratch))]
                fastwrap.Inferrer(path, samples).save(path.with_suffix(".trained.json"))


if __name__ == "__main__":
    main()
