"""Writes the @match lines that tell one template's pages from those of the other templates on its host.

A sign is a CSS selector that finds something on a page, such as `#product` or `form[action='/cart']`. A template's
lines ask for signs that all of its sample pages have, and that rule out the other templates.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import log
from typing import NamedTuple

from fastwrap.analysis.class_names import is_for_layout, is_generated, is_short
from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, Score, Scorer
from fastwrap.elog.program import Directive
from fastwrap.induction.element_selectors import PLAIN_NAME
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
_CLASS = re.compile(r"[^ \t\n\f\r]+")  # only ASCII whitespace divides classes


def _signs_with_lengths(sample: SamplePage) -> dict[str, list[int]]:
    """Return each sign that a page has, with the length of the text of each element that has it."""
    lengths: dict[str, list[int]] = defaultdict(list)
    tags = {name: name if PLAIN_NAME.fullmatch(name) else "*" for name in set(sample.names)}
    names, parents = sample.names, sample.parent
    for node, (name, attributes) in enumerate(zip(names, sample.attributes, strict=True)):
        if not name:
            continue
        length = sample.end[node] - sample.start[node]
        for attribute, value in attributes.items():
            if attribute == "class":
                for class_name in _CLASS.findall(value)[:_MOST_CLASSES]:
                    lengths[f".{class_name}"].append(length)
            elif attribute == "id":
                lengths[f"#{value}"].append(length)
            elif attribute in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(value):
                lengths[f"{tags[name]}[{attribute}='{value}']"].append(length)
        if node and (parent := parents[node]):
            lengths[f"{tags[names[parents[parent]]]} > {tags[names[parent]]} > {tags[name]}"].append(length)
    return {sign: found for sign, found in lengths.items() if sign[0] not in ".#" or PLAIN_NAME.fullmatch(sign, 1)}


def _cost_of(sign: str, text_lengths: Sequence[int], page_length: int) -> Score:
    shares = [(length + 1) / (page_length + 1) for length in text_lengths]
    share = max((share for share in shares if share <= _WHOLE_PAGE), default=shares[0])
    cost = sign_cost(log_smallness=-log(share), holds_whole_page=share > _WHOLE_PAGE)
    if sign[0] in ".#":
        name = sign[1:]
        return cost + sign_cost(
            name_is_generated=is_generated(name),
            name_is_for_layout=is_for_layout(name),
            name_ends_in_digit=name[-1].isdigit(),
            name_is_short=is_short(name),
        )
    attribute = sign.partition("[")[2].partition("=")[0]
    return cost + sign_cost(
        is_not_a_name=1, attribute_is_for_looks=attribute in _FOR_LOOKS, by_tags_alone=not attribute
    )


def signs_on(sample: SamplePage) -> dict[str, Score]:
    """Return each sign that a page has, with its cost."""
    return {sign: _cost_of(sign, lengths, len(sample.text)) for sign, lengths in _signs_with_lengths(sample).items()}


class Signs(NamedTuple):
    """The signs of one template."""

    of_all: list[str]  # those that all of its sample pages have, the cheapest first
    of_any: frozenset[str]  # in lower case, since a selector ignores the case of a colour, and in quirks mode of a name


def signs_of(samples: Sequence[SamplePage]) -> Signs:
    first, *others = map(_signs_with_lengths, samples)
    shared = set(first).intersection(*others)
    costs = {sign: _cost_of(sign, first[sign], len(samples[0].text)).total for sign in first if sign in shared}
    return Signs(sorted(costs, key=costs.__getitem__)[:_MOST_SIGNS], frozenset(map(str.lower, chain(first, *others))))


class Rivals:
    """Templates that a page's host does not tell apart. They are known by their index."""

    def __init__(self, templates: Sequence[Signs]):
        self._templates, self._templates_with = templates, defaultdict[str, set[int]](set)
        usable = {sign.lower() for template in templates for sign in template.of_all}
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
            best = min(template.of_all, key=lambda sign: len(self._templates_with[sign.lower()] & matched))
            if lines and matched <= self._templates_with[best.lower()]:
                break
            matched &= self._templates_with[best.lower()]
            lines.append(Directive("match", path=css(best)))
        for rival in sorted(matched - {number})[:_MOST_LINES]:
            if sign := next(
                (sign for sign in self._templates[rival].of_all if sign.lower() not in template.of_any), None
            ):
                lines.append(Directive("match", values=("not",), path=css(sign)))
        return list(dict.fromkeys(lines))
