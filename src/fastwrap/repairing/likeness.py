"""Which values on a new page are most like a field's old ones, and how likely they are to be right."""

import json
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache
from math import exp, log
from operator import mul
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.repairing.field_profiles import FieldProfile
from fastwrap.repairing.views import PageView, Values, overlap, stems_in

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_MOST_WEIGHED = 400  # candidates, by their length and number
_MOST_COMPARED = 25
_FOR_TEMPLATE = -4.0  # log odds, for a text of most pages where the old values varied


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights


class Verdict(NamedTuple):
    values: Values
    confidence: float  # the share of them that is expected to be right


class Comparison:
    """Compares a field's profile with a page. The wrapper gives `present` there now; `template` is on most pages."""

    def __init__(self, profile: FieldProfile, view: PageView, present: Values | None, template: Container[str] = ()):
        self._old, self._view, self._present, self._template = profile, view, present, template
        most = None if profile.is_many else 1
        said = {source: Counter(map(without_spaces, texts[:most])) for source, texts in view.said.items()}
        self._trusted = [
            (metadata_source.kind, trust, said[metadata_source])
            for metadata_source, trust in profile.trust.items()
            if metadata_source in said
        ]
        self._named = [
            (metadata_source.kind, bag)
            for metadata_source, bag in said.items()
            if profile.stems & stems_in(metadata_source.name.partition(".")[2] or metadata_source.name)
        ]
        self._backed = {key for own in (self._trusted, self._named) for each in own for key in each[-1]}
        self._backed |= {key for values in (*profile.values, *filter(None, [present])) for key in values.keys}

    def _by_metadata(self, new: Values) -> Iterator[tuple[str, float]]:
        agreements = [(kind, trust, overlap(bag, new.bag)) for kind, trust, bag in self._trusted]
        named = [(kind, overlap(bag, new.bag)) for kind, bag in self._named]
        for wanted in ("item", "model", "headline"):
            yield f"a trusted {wanted} agrees", max((t * it for kind, t, it in agreements if kind == wanted), default=0)
        for wanted in ("item", "model"):
            yield f"the {wanted} of its name agrees", max((it for kind, it in named if kind == wanted), default=0)

    def _by_text(self, new: Values) -> Iterator[tuple[str, float]]:
        old, spelling = self._old, new.spelling
        yield "is as before", max(overlap(values.bag, new.bag) for values in old.values)
        yield "has the old words", max(overlap(values.words, new.words) for values in old.values[:3])
        yield "length differs", min(abs(spelling.length - old.spelling.length), 3)
        yield "lengths vary more", max(spelling.spread - old.spelling.spread, 0)
        yield "habits differ", sum(abs(a - b) for a, b in zip(spelling.shares, old.spelling.shares, strict=True))
        yield "has an old outline", len(spelling.outlines & old.spelling.outlines) / max(len(spelling.outlines), 1)
        yield "are fewer", max(old.count - log(len(new.texts)), 0)
        yield "repeats itself", 1 - len(new.bag) / len(new.texts)
        yield "is what the wrapper gives", overlap(self._present.bag, new.bag) if self._present else 0

    def _by_main_share(self, new: Values) -> Iterator[tuple[str, float]]:
        old, own = self._old.main_share, new.main_share
        yield "is the main text too", old.of_main * own.of_main * own.in_main
        yield "has the main text's lines", old.of_main * overlap(self._view.main_lines, new.bag)
        yield "is in the title too", old.in_title * own.in_title
        yield "differs in being in the title", abs(old.in_title - own.in_title)

    def _by_placement(self, new: Values) -> Iterator[tuple[str, float]]:
        old, own = self._old, new.placement
        if not own:
            yield "is only stated", 1
            return
        yield "has a class of its name", bool(old.stems & own.names)
        yield "has a label of its name", bool(old.stems & stems_in(own.label))
        yield "has an old label", letters_and_digits(own.label) in old.labels
        yield "has old class words", len(old.names & own.names) / max(len(old.names | own.names), 2)
        yield "is a leaf", not self._view.sample.names[new.found[0].first]
        yield "is aside", own.is_aside and not any(placement.is_aside for placement in old.placements)
        if old.placements:
            yield "has the old tag", fmean([placement.tag == own.tag for placement in old.placements])
            yield (
                "stands elsewhere",
                min(min(abs(placement.height - own.height) for placement in old.placements), 6) / 3,
            )
            yield "differs in being a link", fmean([placement.is_link != own.is_link for placement in old.placements])

    def features(self, new: Values) -> dict[str, float]:
        every = (self._by_metadata(new), self._by_text(new), self._by_main_share(new), self._by_placement(new))
        return {name: value for own in every for name, value in own if value} | {"is any value": 1}

    def shortlist(self, candidates: Sequence[Values]) -> list[Values]:
        old = self._old

        def distance(new: Values) -> float:
            length, count = log(len(new.texts[len(new.texts) // 2]) + 3), log(len(new.texts))
            is_link = new.texts[0].startswith(("http", "/"))
            unlikeness = (
                abs(length - old.spelling.length) + abs(count - old.count) + abs(is_link - old.spelling.shares[-1])
            )
            if not self._backed.isdisjoint(new.keys[:3]):
                return unlikeness - 3
            placement = new.placement if unlikeness < 2 else None
            is_named = placement and (
                old.stems & (placement.names | stems_in(placement.label))
                or letters_and_digits(placement.label) in old.labels
            )
            return unlikeness - 2 * bool(is_named)

        return [*filter(None, [self._present]), *sorted(candidates, key=distance)[:_MOST_WEIGHED]]

    def chances(self, candidates: Sequence[Values]) -> list[tuple[Values, float]]:
        """Of the likeliest, each list of texts once. What they leave of 1 is the chance that the page has no value."""
        weights, best = _weights(), dict[tuple[str, ...], tuple[float, Values]]()
        for values in self.shortlist(candidates):
            own = self.features(values)
            score = sum(map(mul, own.values(), (weights.get(name, 0) for name in own)))
            score += _FOR_TEMPLATE * (self._old.varies and values.keys[0] in self._template)
            if values.keys not in best or score > best[values.keys][0]:
                best[values.keys] = score, values
        total = 1 + sum(exp(score) for score, _ in best.values())
        ranked = sorted(best.values(), key=lambda pair: -pair[0])[:_MOST_COMPARED]
        return [(values, exp(score) / total) for score, values in ranked]


def confidence_in(values: Values, chances: Sequence[tuple[Values, float]]) -> float:
    return sum(chance * overlap(values.bag, each.bag) for each, chance in chances)


def verdicts(chances: Sequence[tuple[Values, float]]) -> list[Verdict]:
    """The best first. Lists that overlap speak for each other."""
    return sorted(
        (Verdict(values, confidence_in(values, chances)) for values, _ in chances),
        key=lambda verdict: -verdict.confidence,
    )
