"""Loads the corpus of real, labelled pages, and divides its sites into a tuning half and a held-out half.

The corpus belongs to its publishers, so it is not in the repository. It is a folder of collections. In `swde`,
`listings`, `recipes`, `forums` and `redesigns`, each site has a folder. In `products`, `articles`, `news`, `blogs` and
`seminars`, the pages of all sites share one. Such a folder has `pages/`, and `truth.jsonl` with a line for each page.
"""

import gzip
import hashlib
import json
import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from testbed import ROOT

CORPUS = Path(os.environ.get("FASTWRAP_CORPUS", ROOT.parent / "shared" / "data"))
NO_CORPUS = "no corpus of real pages; set FASTWRAP_CORPUS to its folder"

_SINGLE_FIELDS = ("title", "author")


def read_page(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def without_scripts(html):
    return re.sub(rb"(?is)<script\b.*?</script\s*>", b"", html)


class LabelledPage(NamedTuple):
    path: Path
    site: str  # its host, or the name of its site's folder
    is_for_tuning: bool
    kind: str  # such as "article" or "product", if the collection says
    fields: dict  # each value is a list of strings
    records: list  # each is like `fields`
    spans: dict  # the offsets of each field's mentions
    url: str | None

    def html(self):
        return read_page(self.path)

    def columns(self):
        """Return the fields that have values. For a page of records, a field holds the values of all records."""
        records = self.records or [self.fields]
        columns = {name: [value for record in records for value in record[name]] for name in records[0]}
        return {name: values for name, values in columns.items() if values}


class Site(NamedTuple):
    name: str  # of its folder
    collection: str
    is_for_tuning: bool
    pages: list


def _rows(folder):
    return map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines())


def _page(folder, row, site, is_for_tuning):
    labels = row.get("fields", {}), row.get("records", []), row.get("spans", {}), row.get("url")
    return LabelledPage(folder / "pages" / row["page"], site, is_for_tuning, row.get("kind", ""), *labels)


def is_tuning_name(name):
    """Return whether a site's folder, or a document, belongs to the tuning half."""
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 0


def sites_in(corpus, collection):
    """Return the sites of a collection that has a folder for each. A site is in the same half in every collection."""
    sites = []
    for folder in sorted((corpus / collection).iterdir()):
        name = folder.name.split("-")[1] if folder.name.startswith("news-") else folder.name.removeprefix("recipe-")
        pages = [_page(folder, row, name, is_tuning_name(name)) for row in _rows(folder)]
        sites.append(Site(folder.name, collection, is_tuning_name(name), pages))
    return sites


def pages_in(corpus, collection):
    """Return the pages of a collection that has one folder. They are halved by their host."""
    pages = []
    for row in _rows(corpus / collection):
        host = (urlsplit(row.get("url") or "").hostname or "").removeprefix("www.")
        # Every host of `blogs` has an even checksum.
        is_for_tuning = is_tuning_name(host) if collection == "blogs" else zlib.crc32(host.encode()) % 2 == 0
        pages.append(_page(corpus / collection, row, host, is_for_tuning))
    return pages


def subject_pages(corpus):
    """Return the pages for the built-in models of `infer`. Those with no fields show what a model is not about."""
    pages = [page._replace(kind="product") for page in pages_in(corpus, "products")]
    pages += [page._replace(fields={}) for page in pages_in(corpus, "articles")]
    pages += [page._replace(kind="recipe") for site in sites_in(corpus, "recipes") for page in site.pages]
    redesigns = sites_in(corpus, "redesigns")
    for site in redesigns:
        if site.name.startswith("recipe-") and site.is_for_tuning:
            pages += [page._replace(kind="recipe") for page in site.pages]
    for site in redesigns:
        for page in site.pages if site.name.startswith("news-") else ():
            fields = {name: values for name, values in page.fields.items() if name != "paragraphs"}
            pages.append(page._replace(kind="article", fields=fields))
    return pages


def as_example(fields, *, prefers_single=False):
    """Return labels as `learn` takes them: a title or an author as one value, and anything else as a list."""
    return {
        name: values[0] if name in _SINGLE_FIELDS or (prefers_single and len(values) == 1) else values
        for name, values in fields.items()
    }
