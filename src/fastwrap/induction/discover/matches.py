"""Writes the @match lines that tell one template's pages from those of the other templates on its host.

A sign is a CSS selector that finds something on a page, such as `#product` or `form[action='/cart']`. A template's
lines ask for signs that all of its sample pages have, and that rule out the other templates.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from fastwrap.analysis.class_names import is_for_layout, is_generated, is_short
from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, Score, Scorer
from fastwrap.elog.program import Directive
from fastwrap.induction.element_selectors import PLAIN_NAME, tag_of
from fastwrap.induction.proposals import css
from fastwrap.induction.sample_pages import SamplePage

sign_cost = Scorer(
    "sign_cost",
    {
        "log_smallness": SMALL,  # an element that holds much of the page is no accident
        "holds_whole_page": MEDIUM,  # but such an element is in every template of the site
        "name_is_generated": LARGE,
        "name_is_for_layout": MEDIUM,
        "name_ends_in_digit": SMALL,
        "name_is_short": SMALL,
        "is_not_a_name": LARGE,
        "attribute_is_for_looks": SMALL,
        "by_tags_alone": MEDIUM,
    },
    is_cost=True,
)

_MOST_LINES = 3
_MOST_SIGNS, _MOST_CLASSES = 400, 4
_WHOLE_PAGE = 0.94  # of its text
_PLAIN_VALUE = re.compile(r"""[!#-&(-\[\]-~][ !#-&(-\[\]-~]{0,79}""")  # ASCII, with no quote and no backslash
_FOR_LOOKS = ("background", "bgcolor", "width", "size", "alt")
_ATTRIBUTES = ("action", "src", "name", "href", *_FOR_LOOKS)


def _signs_of_element(sample: SamplePage, node: int) -> Iterator[tuple[str, Score]]:
    attributes, tag = sample.attributes[node], tag_of(sample, node)
    share = (sample.end[node] - sample.start[node] + 1) / (len(sample.text) + 1)
    cost = sign_cost(log_smallness=-log(share), holds_whole_page=share > _WHOLE_PAGE)
    # An id is one name even if it has spaces, and classes are divided only by ASCII whitespace.
    names = [("#", attributes["id"])] if "id" in attributes else []
    names += [(".", name) for name in re.findall(r"[^ \t\n\f\r]+", attributes.get("class", ""))[:_MOST_CLASSES]]
    for prefix, name in names:
        if PLAIN_NAME.fullmatch(name):
            name_cost = sign_cost(
                name_is_generated=is_generated(name),
                name_is_for_layout=is_for_layout(name),
                name_ends_in_digit=name[-1].isdigit(),
                name_is_short=is_short(name),
            )
            yield prefix + name, cost + name_cost
    for name, value in attributes.items():
        if name in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(value):
            yield (
                f"{tag}[{name}='{value}']",
                cost + sign_cost(is_not_a_name=1, attribute_is_for_looks=name in _FOR_LOOKS),
            )
    if node and (parent := sample.parent[node]):
        path = f"{tag_of(sample, sample.parent[parent])} > {tag_of(sample, parent)} > {tag}"
        yield path, cost + sign_cost(is_not_a_name=1, by_tags_alone=1)


def signs_on(sample: SamplePage) -> dict[str, Score]:
    """Return each sign that a page has, at its lowest cost."""
    signs: dict[str, Score] = {}
    for node, name in enumerate(sample.names):
        for sign, cost in _signs_of_element(sample, node) if name else ():
            if sign not in signs or cost.total < signs[sign].total:
                signs[sign] = cost
    return signs


class Signs(NamedTuple):
    """The signs of one template."""

    of_all: list[str]  # those that all of its sample pages have, the cheapest first
    of_any: frozenset[str]


def signs_of(samples: Sequence[SamplePage]) -> Signs:
    first, *others = map(signs_on, samples)
    shared = [sign for sign in first if all(sign in signs for signs in others)]
    return Signs(sorted(shared, key=lambda sign: first[sign].total)[:_MOST_SIGNS], frozenset(first).union(*others))


class Rivals:
    """Templates that a page's host does not tell apart. They are known by their index."""

    def __init__(self, templates: Sequence[Signs]):
        self._templates, self._templates_with = templates, defaultdict[str, set[int]](set)
        usable = {sign for template in templates for sign in template.of_all}
        for number, template in enumerate(templates):
            for sign in template.of_any & usable:
                self._templates_with[sign].add(number)

    def lines_for(self, number: int) -> list[Directive]:
        """Add the sign that rules out most rivals, a few times. Then forbid a sign of each rival that is left."""
        template, lines = self._templates[number], list[Directive]()
        if not template.of_all:
            return []
        matched = set(range(len(self._templates)))  # the templates that the lines so far would take
        while len(lines) < _MOST_LINES:
            best = min(template.of_all, key=lambda sign: len(self._templates_with[sign] & matched))
            if lines and matched <= self._templates_with[best]:
                break
            matched &= self._templates_with[best]
            lines.append(Directive("match", path=css(best)))
        for rival in sorted(matched - {number})[:_MOST_LINES]:
            if sign := next((sign for sign in self._templates[rival].of_all if sign not in template.of_any), None):
                lines.append(Directive("match", values=("not",), path=css(sign)))
        return list(dict.fromkeys(lines))
