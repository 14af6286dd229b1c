"""Ranks the candidates on a new page by their likeness to a field's old values, and gives each a probability."""

from collections.abc import Container, Sequence
from math import exp, log
from statistics import fmean
from typing import NamedTuple

from fastwrap.analysis.text import label_key, without_spaces
from fastwrap.analysis.text_style import is_url, log_length
from fastwrap.base.scorer import EITHER_WAY, LARGE, MEDIUM, SMALL, Score, Scorer
from fastwrap.repairing.field_profiles import FieldProfile
from fastwrap.repairing.page_views import Bag, FieldValues, PageView, overlap, stems_in

likeness = Scorer(
    "likeness",
    {
        "is_any_value": EITHER_WAY,  # as against the field being gone
        # The page's metadata. A trusted source agreed with the old values, and a named one fits the field's name.
        "trusted_item_agrees": MEDIUM,
        "trusted_model_agrees": MEDIUM,
        "trusted_headline_agrees": SMALL,
        "named_item_agrees": MEDIUM,
        "named_model_agrees": MEDIUM,
        # The texts.
        "has_old_values": MEDIUM,
        "has_old_words": LARGE,
        "has_old_outline": SMALL,
        "length_differs": -MEDIUM,
        "lengths_vary_more": -SMALL,
        "traits_differ": -MEDIUM,
        "are_fewer": -MEDIUM,
        "repeats_itself": -SMALL,
        "is_template_text": -LARGE,  # though the old values varied
        "is_what_wrapper_gives": MEDIUM,
        # The main text and the title.
        "is_main_text_too": LARGE,
        "has_main_texts_lines": LARGE,
        "is_in_title_too": MEDIUM,
        "differs_in_being_in_title": -SMALL,
        # The place.
        "is_only_stated": EITHER_WAY,
        "is_leaf": EITHER_WAY,
        "class_fits_name": MEDIUM,
        "label_fits_name": LARGE,
        "has_old_label": LARGE,
        "has_old_class_words": SMALL,
        "has_old_tag": SMALL,
        "stands_elsewhere": -SMALL,
        "differs_in_being_link": -MEDIUM,
        "is_boilerplate": -MEDIUM,
    },
)

_MOST_SCORED, _MOST_KEPT = 400, 25  # candidates
_PAGES_COMPARED_BY_WORDS = 3
_MOST_COUNTED_LENGTH_GAP, _MOST_COUNTED_DISTANCE = 3, 6
# A quick measure of unlikeness picks the candidates that are scored. These are taken off it.
_FOR_A_KNOWN_TEXT, _FOR_A_FITTING_NAME = 3, 2


class Ranked(NamedTuple):
    values: FieldValues
    probability: float


class Verdict(NamedTuple):
    values: FieldValues
    confidence: float  # the share of the values that is expected to be right


class _Statement(NamedTuple):
    """What one source of metadata says on the new page."""

    kind: str
    bag: Bag
    trust: float
    is_named: bool


class Comparison:
    """Compares a field's profile with the candidates on one new page."""

    def __init__(
        self, profile: FieldProfile, view: PageView, present: FieldValues | None, template: Container[str] = ()
    ):
        """`present` is what the wrapper gives on that page now. `template` has the texts that most new pages have."""
        self._old, self._view, self._present, self._template = profile, view, present, template
        self._statements = []
        for source, texts in view.metadata.items():
            is_named = not profile.stems.isdisjoint(stems_in(source.property_name))
            if is_named or source in profile.trust:
                bag = Bag(map(without_spaces, texts if profile.is_many else texts[:1]))
                self._statements.append(_Statement(source.kind, bag, profile.trust.get(source, 0), is_named))
        self._known_texts = {key for statement in self._statements for key in statement.bag}
        self._known_texts.update(*(values.keys for values in profile.pages), present.keys if present else ())

    def _by_metadata(self, new: FieldValues) -> Score:
        best_trusted, best_named = dict[str, float](), dict[str, float]()  # by the kind of source
        for kind, bag, trust, is_named in self._statements:
            if agreement := overlap(bag, new.bag):
                best_trusted[kind] = max(best_trusted.get(kind, 0), trust * agreement)
                best_named[kind] = max(best_named.get(kind, 0), agreement if is_named else 0)
        return likeness(
            trusted_item_agrees=best_trusted.get("item", 0),
            trusted_model_agrees=best_trusted.get("model", 0),
            trusted_headline_agrees=best_trusted.get("headline", 0),
            named_item_agrees=best_named.get("item", 0),
            named_model_agrees=best_named.get("model", 0),
        )

    def _by_text(self, new: FieldValues) -> Score:
        old, style = self._old, new.style
        return likeness(
            has_old_values=max(overlap(values.bag, new.bag) for values in old.pages),
            has_old_words=max(overlap(values.words, new.words) for values in old.pages[:_PAGES_COMPARED_BY_WORDS]),
            has_old_outline=len(style.outlines & old.style.outlines) / max(len(style.outlines), 1),
            length_differs=min(abs(style.log_length - old.style.log_length), _MOST_COUNTED_LENGTH_GAP),
            lengths_vary_more=max(style.length_spread - old.style.length_spread, 0),
            traits_differ=sum(abs(now - then) for now, then in zip(style.traits, old.style.traits, strict=True)),
            are_fewer=max(old.log_count - log(len(new.texts)), 0),
            repeats_itself=1 - len(new.bag) / len(new.texts),
            is_template_text=old.varies and new.keys[0] in self._template,
            is_what_wrapper_gives=overlap(self._present.bag, new.bag) if self._present else 0,
        )

    def _by_main_text(self, new: FieldValues) -> Score:
        then, now = self._old.main_share, new.main_share
        return likeness(
            is_main_text_too=then.of_main * now.of_main * now.in_main,
            has_main_texts_lines=then.of_main * overlap(self._view.main_lines, new.bag),
            is_in_title_too=then.in_title * now.in_title,
            differs_in_being_in_title=abs(then.in_title - now.in_title),
        )

    def _by_placement(self, new: FieldValues) -> Score:
        old, now = self._old, new.placement
        if not now:
            return likeness(is_only_stated=1)
        score = likeness(
            is_leaf=not self._view.sample.names[new.first_node],
            class_fits_name=bool(old.stems & now.name_stems),
            label_fits_name=bool(old.stems & stems_in(now.label)),
            has_old_label=label_key(now.label) in old.labels,
            has_old_class_words=len(old.name_stems & now.name_stems) / max(len(old.name_stems | now.name_stems), 2),
            is_boilerplate=now.is_boilerplate and not any(then.is_boilerplate for then in old.placements),
        )
        if not old.placements:
            return score
        return score + likeness(
            has_old_tag=fmean([then.tag == now.tag for then in old.placements]),
            stands_elsewhere=min(
                _MOST_COUNTED_DISTANCE, *(abs(then.distance - now.distance) for then in old.placements)
            ),
            differs_in_being_link=fmean([then.is_link != now.is_link for then in old.placements]),
        )

    def score(self, new: FieldValues) -> Score:
        by_texts = self._by_metadata(new) + self._by_text(new) + self._by_main_text(new)
        return likeness(is_any_value=1) + by_texts + self._by_placement(new)

    def _quick_unlikeness(self, new: FieldValues) -> float:
        old = self._old
        unlikeness = abs(log_length(new.texts[len(new.texts) // 2]) - old.style.log_length)
        unlikeness += abs(log(len(new.texts)) - old.log_count) + abs(is_url(new.texts[0]) - old.style.traits.is_url)
        if not self._known_texts.isdisjoint(new.keys[:3]):
            return unlikeness - _FOR_A_KNOWN_TEXT
        if unlikeness < _FOR_A_FITTING_NAME and (placement := new.placement):
            fits_name = old.stems & (placement.name_stems | stems_in(placement.label))
            if fits_name or label_key(placement.label) in old.labels:
                return unlikeness - _FOR_A_FITTING_NAME
        return unlikeness

    def shortlist(self, candidates: Sequence[FieldValues]) -> list[FieldValues]:
        """Return the candidates that are worth scoring."""
        nearest = sorted(candidates, key=self._quick_unlikeness)[:_MOST_SCORED]
        return [self._present, *nearest] if self._present else nearest

    def ranked(self, candidates: Sequence[FieldValues]) -> list[Ranked]:
        """Return the likeliest candidates, each list of texts once. The remaining probability is for no value."""
        scored = [(self.score(values).total, values) for values in self.shortlist(candidates)]
        best: dict[tuple[str, ...], tuple[float, FieldValues]] = {}
        for score, values in sorted(scored, key=lambda pair: pair[0], reverse=True):
            best.setdefault(values.keys, (score, values))
        total_odds = 1 + sum(exp(score) for score, _ in best.values())
        return [Ranked(values, exp(score) / total_odds) for score, values in list(best.values())[:_MOST_KEPT]]


def confidence_in(values: FieldValues, ranked: Sequence[Ranked]) -> float:
    """Return the share of the values that is expected to be right. Lists that overlap speak for each other."""
    return sum(probability * overlap(values.bag, candidate.bag) for candidate, probability in ranked)


def verdicts(ranked: Sequence[Ranked]) -> list[Verdict]:
    """Return the candidates with their confidence, the highest first."""
    judged = (Verdict(values, confidence_in(values, ranked)) for values, _ in ranked)
    return sorted(judged, key=lambda verdict: verdict.confidence, reverse=True)
