"""Fits the weights by which `repair` compares values, on half of the sites. bench.accuracy scores the other half.

Beside real redesigns, pages are rebuilt, and a page of one site stands in for another of its kind. A second page of
the same site shows a wrapper that still works, and a page of another kind a field that is gone.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap.analysis.text import without_spaces
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.repairing.field_profiles import FieldProfile, placed
from fastwrap.repairing.groups import Groups
from fastwrap.repairing.likeness import WEIGHTS_FILE, Comparison
from fastwrap.repairing.views import PageView, overlap
from testbed.corpus import CORPUS, as_example, read_page, sites_in
from testbed.redesign import rebuilt

ON_EVERY_KIND_OF_PAGE = ("title", "author", "name", "model")  # so such a field is never gone
REBUILT = ".rebuilt"  # after a page's name
REAL_WEIGHT = 4
L2_PENALTY = 0.5
AGAINST = re.compile("differ|more|fewer|repeats|template|aside|elsewhere")
EITHER_WAY = ("is any value", "is only stated", "is a leaf")


def is_for_tuning(site):
    """`repair` is not scored on the older sites, so all of them serve."""
    return site.collection in ("swde", "listings") or site.is_for_tuning


def labelled(site):
    return [(page.path, page.columns()) for page in site.pages if page.fields or page.records]


def html_of(path):
    if path.suffix == REBUILT:
        return rebuilt(html_to_unicode(None, read_page(path.with_suffix("")))[1])
    return read_page(path)


@cache
def groups_on(path):
    return Groups(PageView(SamplePage(fastwrap.Page(html_of(path)), path.name)))


def given_by(wrapper, field, view, is_many):
    plan, engine = wrapper.compiled.planned()
    found = [Match(*each) for each in engine.instances(view.sample.page.flat)[1][plan.pattern_numbers[field]]]
    found = [each for each in found if each.text.strip()][: None if is_many else 1]
    return placed(view, found) if found else None


def cases(old, pairs):
    """For each field and new page: the features of each candidate, its merit, and the weight of the case."""
    path, fields = old
    example = as_example(fields, prefers_single="swde" in path.parts)
    try:
        wrapper = fastwrap.learn([(html_of(path), example)]).wrapper
    except fastwrap.FastwrapError:
        return
    for field in wrapper.compiled.shape.names() & fields.keys():
        is_many = isinstance(example[field], list)
        if not (values := given_by(wrapper, field, groups_on(path).view, is_many)):
            continue
        for (new_path, truth), weight, is_gone in pairs:
            if (field in truth) == is_gone or (is_gone and field.startswith(ON_EVERY_KIND_OF_PAGE)):
                continue
            groups = groups_on(new_path)
            present = given_by(wrapper, field, groups.view, is_many)
            comparison = Comparison(FieldProfile(field, [values], is_many=is_many), groups.view, present)
            wanted = Counter(map(without_spaces, truth.get(field, [])[: None if is_many else 1]))
            candidates = comparison.shortlist(groups.values(is_many=is_many))
            merits = [overlap(candidate.bag, wanted) for candidate in candidates]
            yield [*map(comparison.features, candidates)], merits, [candidate.keys for candidate in candidates], weight


def all_cases(corpus):
    rng, kinds = random.Random(0), defaultdict(list)
    for collection in ("listings", "recipes", "redesigns", "swde"):
        for site in filter(is_for_tuning, sites_in(corpus, collection)):
            kind = "recipe" if collection == "recipes" else site.name.partition("-")[0]
            kinds[kind].append((site, labelled(site)[:3]))
    for kind, sites in kinds.items():
        strangers = [pages[0] for other, own in kinds.items() if other != kind for _, pages in own[:10]]
        for site, pages in sites:
            others = [page for other, its_pages in sites if other is not site for page in its_pages]
            for old in pages[: 1 if site.collection == "recipes" else 2]:
                weight = REAL_WEIGHT if site.collection == "redesigns" else 1
                pairs = [(page, weight, False) for page in pages if page != old][:1]
                pairs += [(page, 1, False) for page in rng.sample(others, min(len(others), 1 + (kind != "recipe")))]
                if site.collection in ("swde", "listings"):
                    pairs = pairs[: 1 if site.collection == "listings" else None]
                    pairs += [((Path(f"{path}{REBUILT}"), fields), 1, False) for path, fields in pages[-1:]]
                yield from cases(old, [*pairs, (rng.choice(strangers), 0.5, True)])


def fitted(every):
    """A softmax over each case's candidates and "none", by Newton's method. Of equal texts, the best place counts.

    No likeness may count against a value, nor any difference for it.
    """
    names = sorted({name for features, *_ in every for feature in features for name in feature})
    matrices = [
        np.array([[feature.get(name, 0) for name in names] for feature in features], float) for features, *_ in every
    ]
    weights = np.zeros(len(names))
    signs = np.array([0 if name in EITHER_WAY else -1 if AGAINST.search(name) else 1 for name in names])
    for _ in range(25):
        gradient, hessian = L2_PENALTY * weights, L2_PENALTY * np.eye(len(names))
        for matrix, (_, merits, keys, weight) in zip(matrices, every, strict=True):
            rows = [*{keys[at]: at for at in np.argsort(matrix @ weights, kind="stable")}.values()]
            own, merit = np.vstack([matrix[rows], np.zeros(len(names))]), np.array([*np.array(merits)[rows], 0.5])
            wanted = np.exp(30 * merit)
            chances = np.exp(own @ weights - (own @ weights).max())
            chances /= chances.sum()
            mean = chances @ own
            gradient += weight * (mean - wanted / wanted.sum() @ own)
            hessian += weight * ((own.T * chances) @ own - np.outer(mean, mean))
        is_free = (weights != 0) | (signs * gradient <= 0)
        step = np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free])
        weights[is_free] -= step / max(1, abs(step).max())
        weights[signs * weights < 0] = 0
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    WEIGHTS_FILE.write_text(json.dumps(fitted([*all_cases(CORPUS)]), indent=0) + "\n")


if __name__ == "__main__":
    main()
