"""The @match lines that tell one template's pages from those of the others."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from fastwrap.elog.program import Directive
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.selectors import GENERATED_COST, css, name_cost, tag_of

_MOST_LINES = 3
_MOST_SIGNS = 400
_NAME = re.compile("[a-zA-Z][a-zA-Z0-9_-]*")
_PLAIN_VALUE = re.compile(r"""[!#-&(-\[\]-~][ !#-&(-\[\]-~]{0,79}""")
_TELLING = ("action", "src", "name", "href", "background", "bgcolor", "width", "size", "alt")


def _signs_of(sample: SamplePage) -> Iterator[tuple[str, float]]:
    """Selectors, each with a cost. One for an element that holds much of the page is no accident."""
    for node, name in enumerate(sample.names):
        if not name:
            continue
        attributes, tag = sample.attributes[node], tag_of(sample, node)
        smallness = log((len(sample.text) + 1) / (sample.end[node] - sample.start[node] + 1)) / 3
        smallness += 1.0 * (smallness < 0.02)  # what holds all of it is on every template of the site
        for mark, key in (("#", "id"), (".", "class")):
            words = filter(_NAME.fullmatch, attributes.get(key, "").split()[:4])
            yield from ((mark + word, smallness + name_cost(word, 0, "")) for word in words)
        for key in (each for each in _TELLING if each in attributes and _PLAIN_VALUE.fullmatch(attributes[each])):
            yield f"{tag}[{key}='{attributes[key]}']", GENERATED_COST - 3 + smallness / 3 + 0.2 * _TELLING.index(key)
        if node and (parent := sample.parent[node]):
            yield (
                f"{tag_of(sample, sample.parent[parent])} > {tag_of(sample, parent)} > {tag}",
                GENERATED_COST + smallness,
            )


class Signs(NamedTuple):
    """Of one template."""

    of_all: list[str]  # its samples, the best first
    of_any: frozenset[str]


def signs_of(samples: Sequence[SamplePage]) -> Signs:
    each = [dict(sorted(_signs_of(sample), key=lambda sign: -sign[1])) for sample in samples]
    shared = [sign for sign in each[0] if all(sign in own for own in each)]
    return Signs(sorted(shared, key=each[0].__getitem__)[:_MOST_SIGNS], frozenset().union(*each))


class Rivals:
    """Templates that a page's host does not tell apart."""

    def __init__(self, templates: Sequence[Signs]):
        self._templates, self._having = templates, defaultdict[str, set[int]](set)
        wanted = {sign for template in templates for sign in template.of_all}
        for number, template in enumerate(templates):
            for sign in template.of_any & wanted:
                self._having[sign].add(number)

    def lines_for(self, number: int) -> list[Directive]:
        own, lines = self._templates[number], list[Directive]()
        left: set[int] | None = None  # the templates that the lines so far would take

        def taken(sign: str) -> set[int]:
            return self._having[sign] if left is None else self._having[sign] & left

        while own.of_all and len(lines) < _MOST_LINES and (left is None or len(left) > 1):
            best = min(own.of_all, key=lambda sign: len(taken(sign)))
            if left == taken(best):
                break
            left = taken(best)
            lines.append(Directive("match", path=css(best)))
        for rival in sorted((left or set()) - {number})[:_MOST_LINES]:
            theirs = (sign for sign in self._templates[rival].of_all if sign not in own.of_any)
            lines += [Directive("match", values=("not",), path=css(sign)) for sign in [*theirs][:1]]
        return [*dict.fromkeys(lines)]
