"""Lets `repair` compare a field's values on one page with the candidates on another, whose labels give their merit.

Beside real redesigns, pages are rebuilt, and a page of one site stands in for another of its kind. A second page of
the same site shows a wrapper that still works, and a page of another kind a field that is gone.
"""

import random
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap.analysis.text import without_spaces
from fastwrap.repairing.candidates import Candidates
from fastwrap.repairing.field_profiles import FieldProfile, placed
from fastwrap.repairing.likeness import Comparison
from fastwrap.repairing.outputs import output_of
from fastwrap.repairing.page_views import Bag, PageView, overlap
from testbed.corpus import as_example
from testbed.redesign import rebuilt

from .fitting import Choice, Option
from .learning_choices import sample_of

_NEVER_GONE = ("title", "author", "name", "model")  # every kind of page has such a field
_WEIGHT_OF_REAL_REDESIGN, _WEIGHT_OF_GONE_FIELD = 4, 0.5
_NO_VALUE = Option({}, 0.5, None)  # it is right unless some candidate is better than this


class _NewPage(NamedTuple):
    html: bytes | str
    labels: dict
    weight: float = 1
    lacks_the_fields: bool = False


def _kind_of(site):
    return "recipe" if site.collection == "recipes" else site.name.partition("-")[0]


def _labelled_pages(site):
    return [page for page in site.pages if page.fields or page.records][:3]


def _new_pages(site, old, sites, rng):
    pages = _labelled_pages(site)
    for page in [page for page in pages if page is not old][:1]:
        yield _NewPage(page.html(), page.columns(), _WEIGHT_OF_REAL_REDESIGN if site.collection == "redesigns" else 1)
    others = [other for other in sites if other.name != site.name and other.collection != "forums"]
    alike = [page for other in others if _kind_of(other) == _kind_of(site) for page in _labelled_pages(other)]
    if site.collection != "listings":
        for page in rng.sample(alike, min(len(alike), 1 if _kind_of(site) == "recipe" else 2)):
            yield _NewPage(page.html(), page.columns())
    if site.collection in ("swde", "listings"):
        _, html = html_to_unicode(None, pages[-1].html())
        yield _NewPage(rebuilt(html), pages[-1].columns())
    stranger = _labelled_pages(rng.choice([other for other in others if _kind_of(other) != _kind_of(site)]))[0]
    yield _NewPage(stranger.html(), stranger.columns(), _WEIGHT_OF_GONE_FIELD, lacks_the_fields=True)


def _given_by(wrapper, field, view):
    matches = [match for written in output_of(wrapper, view.sample).get(field, ()) for match in written.values]
    return placed(view, matches) if matches else None


def _choices(site, old, new_pages):
    example = as_example(old.columns(), prefers_single=site.collection == "swde")
    try:
        wrapper = fastwrap.learn([(old.html(), example)]).wrapper
    except fastwrap.FastwrapError:
        return
    old_view = PageView(sample_of(old.html()))
    for new in new_pages:
        candidates = Candidates(view := PageView(sample_of(new.html)))
        for field, value in example.items():
            is_many, old_values = isinstance(value, list), _given_by(wrapper, field, old_view)
            is_gone = field not in new.labels and not field.startswith(_NEVER_GONE)
            if not old_values or not (is_gone if new.lacks_the_fields else field in new.labels):
                continue
            comparison = Comparison(
                FieldProfile(field, [old_values], is_many=is_many), view, _given_by(wrapper, field, view)
            )
            wanted = Bag(map(without_spaces, new.labels.get(field, [])[: None if is_many else 1]))
            options = [
                Option(comparison.score(values).features(), overlap(values.bag, wanted), values.keys)
                for values in comparison.shortlist(candidates.values(is_many=is_many))
            ]
            yield Choice(site.name, [*options, _NO_VALUE], new.weight)


def of_values(site, sites):
    if site.collection == "forums":
        return []
    rng, old_pages = random.Random(site.name), _labelled_pages(site)[: 1 if site.collection == "recipes" else 2]
    return [choice for old in old_pages for choice in _choices(site, old, _new_pages(site, old, sites, rng))]
