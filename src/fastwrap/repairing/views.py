"""How some values look on their page: their texts, their surroundings, and their part in the main text."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from math import log
from statistics import fmean
from typing import NamedTuple

from fastwrap.analysis.text import letters_and_digits, without_spaces, words_in
from fastwrap.base.errors import PageError
from fastwrap.elog.builder import one
from fastwrap.engine.wrapper import Wrapper, build
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.repairing.metadata import MetadataSource, metadata_of

_MOST_SAMPLED = 8  # values
_LONGEST_LABEL = 40
_NAME_WORD = re.compile("[A-Z]?[a-z]{3,}")
_RUNS = re.compile(r"(\d+)|([^\W\d_]+(?: [^\W\d_]+)*)")

Bag = Counter[str]


def stems_in(name: str) -> frozenset[str]:
    """Of a class, a key or a label."""
    return frozenset(word.lower()[:5] for word in _NAME_WORD.findall(name))


def overlap(one: Bag, other: Bag) -> float:
    """F1."""
    if one.keys().isdisjoint(other):
        return 0.0
    return 2 * (one & other).total() / (one.total() + other.total())


class Spelling(NamedTuple):
    """Means over some texts."""

    length: float  # its logarithm
    spread: float  # of that
    shares: tuple[float, ...]
    outlines: frozenset[str]  # with one sign for each run of digits or words


def _character_shares(text: str) -> tuple[float, ...]:
    start, words = text[:80], text[:80].split() or [""]
    return (
        min(2 * sum(map(str.isdigit, start)) / len(start), 1),
        sum(word[:1].isupper() for word in words) / len(words),
        text[0].isdigit(),
        text[-1] in '.!?"\u201c\u201d\u3002',
        text[-1] == ":",
        "\n" in text,
        text.startswith(("http", "/")),
    )


def spelling_of(texts: Sequence[str]) -> Spelling:
    sample = texts[:: len(texts) // _MOST_SAMPLED + 1]
    lengths = [log(len(text) + 3) for text in texts]
    mean = fmean(lengths)
    outlines = (_RUNS.sub(lambda run: "9" if run[1] else "a", each) for each in sample if len(each) < 60)
    shares = tuple(map(fmean, zip(*map(_character_shares, sample), strict=True)))
    return Spelling(mean, fmean([abs(length - mean) for length in lengths]), shares, frozenset(outlines))


class Placement(NamedTuple):
    """Where the first of some nodes stands."""

    tag: str
    names: frozenset[str]  # the stems in the classes and ids of it and around it
    label: str  # the short text before it
    height: float  # how far it is after the headline, in doublings
    is_aside: bool
    is_link: bool


class MainShare(NamedTuple):
    """Shares, from 0 to 1."""

    in_main: float
    of_main: float
    in_title: float


@cache
def _main_text_finder() -> Wrapper:
    return build({"text": one("html").attribute("maintext")})


class PageView:
    def __init__(self, sample: SamplePage):
        self.sample = sample
        self.placement = cache(self._placement_of)
        self._names = cache(self._names_of)

    @cached_property
    def said(self) -> dict[MetadataSource, list[str]]:
        return metadata_of(self.sample)

    @cached_property
    def main_lines(self) -> Bag:
        with suppress(PageError):
            return Counter(
                map(without_spaces, (_main_text_finder().extract(self.sample.page)["text"] or "").splitlines())
            )
        return Counter()

    @cached_property
    def _main(self) -> str:
        return "".join(self.main_lines)

    @cached_property
    def _title(self) -> str:
        return letters_and_digits(" ".join(self.said.get(MetadataSource("headline", "title"), ())))

    @cached_property
    def _headline(self) -> int:
        sample = self.sample
        return next((sample.start[heading] for heading in sample.headings if sample.names[heading] == "h1"), 0)

    def _names_of(self, node: int) -> frozenset[str]:
        attributes = self.sample.attributes[node]
        return stems_in(
            " ".join(
                attributes.get(key, "") for key in ("class", "id", "itemprop", "rel", "data-testid", "name", "property")
            )[:200]
        )

    def _placement_of(self, node: int) -> Placement:
        sample = self.sample
        around = [sample.element_of(node), *sample.ancestors(sample.element_of(node))]
        before = sample.leaf_before(node)
        if before is not None and not letters_and_digits(
            sample.text_of(before)[:_LONGEST_LABEL]
        ):  # a colon may stand apart
            before = sample.leaf_before(before)
        label = sample.text_of(before) if before is not None else ""
        distance = sample.start[node] - self._headline
        return Placement(
            sample.names[around[0]],
            frozenset().union(*map(self._names, around[:3])),
            label if len(label) <= _LONGEST_LABEL else "",
            log(1 + abs(distance) / 100, 2) * (1 if distance >= 0 else -1),
            bool(sample.is_boilerplate[node]),
            any(sample.names[each] == "a" for each in around[:2]),
        )

    def main_share(self, keys: Sequence[str], texts: Sequence[str]) -> MainShare:
        inside = [key for key in keys if key in self.main_lines or (len(key) > 30 and key[:40] in self._main)]
        in_title = len(texts[0]) < 300 and len(bare := letters_and_digits(texts[0])) > 2 and bare in self._title
        return MainShare(len(inside) / len(keys), min(sum(map(len, inside)) / (len(self._main) + 1), 1), in_title)


class Values:
    """Some instances on a page, or texts that it states. None is empty."""

    def __init__(self, view: PageView, found: Sequence[Match]):
        self.view, self.found = view, found
        self.texts = [match.text.strip() for match in found]
        self.keys = tuple(map(without_spaces, self.texts))
        self.bag = Counter(self.keys)

    @cached_property
    def words(self) -> Bag:
        return Counter(words_in(" ".join(self.texts)[:3000]))

    @cached_property
    def spelling(self) -> Spelling:
        return spelling_of(self.texts)

    @cached_property
    def main_share(self) -> MainShare:
        return self.view.main_share(self.keys, self.texts)

    @property
    def placement(self) -> Placement | None:
        return self.view.placement(self.found[0].first) if self.found[0].first else None
