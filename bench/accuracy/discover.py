"""Gives `discover` the pages of many sites with no URL and no label, and scores its templates and their fields."""

import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import fastwrap
from testbed.corpus import sites_in
from testbed.metrics import bag_f1, f1, without_spaces, words_of

_PAGES_OF_A_SITE = 20
_MOST_SITES = 15  # of a collection
_FIRST_COLUMNS = 15  # a user would not look further for a field


def _leaves(value, path=()):
    """Yield each value of a row with the keys that lead to it."""
    if isinstance(value, list):
        for member in value:
            yield from _leaves(member, path)
    elif isinstance(value, dict):
        for key, member in value.items():
            if key == "_text" or not key.startswith("_"):
                yield from _leaves(member, (*path, key))
    elif value is not None:
        yield path, value


def _discovered_rows(pages):
    """Return the row that the discovered wrappers give for each page's path."""
    with tempfile.TemporaryDirectory() as folder:
        originals = {}
        for number, page in enumerate(pages):
            copy = Path(folder, f"{number:04}.html")
            copy.write_bytes(re.sub(rb"(?i)<base\b[^>]*>", b"", page.html()))  # it would give the site away
            originals[str(copy)] = page.path
        rows = fastwrap.stream(fastwrap.discover(folder).folder(), folder)
        return defaultdict(dict, {originals[row["_source"]]: row for row in rows})


def _template_f1(pages, rows):
    """Return the B-cubed F1 of the pages' wrappers against their sites."""
    pairs = [(page.site, rows[page.path].get("_wrapper", page.path)) for page in pages]
    shared, of_site, of_wrapper = Counter(pairs), *map(Counter, zip(*pairs, strict=True))
    precision = mean(shared[site, wrapper] / of_wrapper[wrapper] for site, wrapper in pairs)
    return f1(precision, mean(shared[site, wrapper] / of_site[site] for site, wrapper in pairs))


def _comparable(field, placed_values):
    """A forum post's text counts by its words, and any other value as a whole."""
    if field == "text":
        return [(path, word) for path, value in placed_values for word in words_of(str(value))]
    return [(path, without_spaces(value)) for path, value in placed_values]


def _field_scores(pages, rows):
    """Yield the F1 of the best column for each labelled field of one site."""
    columns, labelled = defaultdict(list), defaultdict(list)
    for page in pages:
        for keys, value in _leaves(rows[page.path]):
            columns[keys].append((page.path, value))
        for field, values in page.columns().items():
            labelled[field] += [(page.path, value) for value in values]
    for field, wanted in labelled.items():
        first_columns = list(columns.values())[:_FIRST_COLUMNS]
        yield max(
            (bag_f1(_comparable(field, column), _comparable(field, wanted)) for column in first_columns), default=0
        )


def figures(corpus, is_tuning):
    for label, collections in {"older sites": ("swde", "listings", "forums"), "recipes": ("recipes",)}.items():
        sites = []
        for collection in collections:
            half = [site for site in sites_in(corpus, collection) if site.is_for_tuning == is_tuning]
            sites += [site.pages[:_PAGES_OF_A_SITE] for site in half[:_MOST_SITES]]
        pages = [page for site in sites for page in site]
        rows = _discovered_rows(pages)
        yield f"templates of {label}", _template_f1(pages, rows)
        yield f"fields of {label}", mean(score for site in sites for score in _field_scores(site, rows))
