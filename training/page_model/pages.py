"""Loads the pages that the page model is fitted on, each with what is known about it."""

import re
import zlib
from typing import NamedTuple

from fastwrap import build, items, one
from testbed.corpus import pages_in, sites_in, without_scripts

LABELLED_SETS = ("articles", "news", "blogs")
FIELDS = ("title", "authors", "date")
FOLDS = 3

_META_ELEMENT = rb"(?is)<meta\b(?![^>]*charset)[^>]*>"
_UNSIGNED_KINDS = ("product", "collection", "listing", "service", "documentation")
_STATED_FIELDS = {
    "title": one().json("headline"),
    "authors": one().json("author.name"),
    "date": one().json("datePublished").matching(r"^\d{4}-\d\d-\d\d"),
}


class KnownPage(NamedTuple):
    html: bytes
    url: str | None
    site: str
    collection: str
    kind: str  # or "" if it is not known
    labels: dict  # as the corpus has them; an empty list says that the page has no such value
    stated: dict  # the title, the authors and the date in its JSON-LD

    @property
    def fold(self):
        return zlib.crc32(self.site[::-1].encode()) % FOLDS

    def without_statements(self):
        """Return the page with nothing that is written for machines. What it stated then serves as its labels."""
        html = re.sub(_META_ELEMENT, b"", without_scripts(self.html))
        labels = self.stated | {field: self.labels[field] for field in FIELDS if self.labels.get(field)}
        return self._replace(html=html, collection="as seen", kind="", labels=labels)


def _stated_by(html, reader):
    articles = reader.extract(html)["article"]
    if len(articles) != 1:
        return {}
    return {field: [value] for field, value in articles[0].items() if value and not value.startswith("[")}


def _kind_and_labels(page, collection):
    labels = {name: values for name, values in page.fields.items() if collection in LABELLED_SETS}
    if collection == "articles":
        if page.kind == "article" or page.kind in _UNSIGNED_KINDS:
            labels = {"authors": [], "date": []} | labels
        return page.kind, labels
    if posts := [text for record in page.records for text in record.get("text", ())]:
        labels = {"text": ["\n".join(posts)]}
    if collection == "blogs":
        return "article" if "authors" in labels and "date" in labels else "", labels
    return {"news": "article", "products": "product", "forums": "forum"}.get(collection, ""), labels


def tuning_pages(corpus, left_out=None):
    """Return the pages of the sites that no collection holds out, but for those of the collection `left_out`."""
    pages = {name: pages_in(corpus, name) for name in (*LABELLED_SETS, "products")}
    for name in ("forums", "recipes"):
        pages[name] = [page for site in sites_in(corpus, name) for page in site.pages]
    held_out = {page.site for collection in pages.values() for page in collection if not page.is_for_tuning}
    reader = build({"article": items("Article").fields(_STATED_FIELDS)})
    known = []
    for name, collection in pages.items():
        for page in collection:
            if name != left_out and page.site not in held_out:
                html = page.html()
                kind, labels = _kind_and_labels(page, name)
                known.append(KnownPage(html, page.url, page.site, name, kind, labels, _stated_by(html, reader)))
    return known
