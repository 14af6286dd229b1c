"""What one piece of evidence finds on a page: the phrases that it proposes, and how fully it matches any phrase."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from fastwrap._core import (
    LONGEST_MARKED,
    Cover,
    EdgeReach,
    ElementNames,
    ElementReach,
    MatchReach,
    MentionReach,
    Reach,
    ZoneReach,
)
from fastwrap.infer.built_in import HIDDEN, STRUCK
from fastwrap.infer.document import Document
from fastwrap.infer.labels import Zone, is_whole_label, zones
from fastwrap.infer.sections import sections_of
from fastwrap.model.description import Attribute, Evidence
from fastwrap.model.spotting import Matches, longest_matches, stops
from fastwrap.model.token_patterns import Marks
from fastwrap.model.tokens import BREAK, EDGE, LINE, SEPARATED, SEPARATOR, Span

_LONGEST_MENTIONING = 2000  # characters
_LEAST_PROPOSING = 0.05  # the precision from which context proposes phrases
JOINERS = ("and", "&", "or", "/", "und", "et", "y")
_NOT_WORD = re.compile(r"[\W_]+")


class Finding(NamedTuple):
    proposed: Iterable[Span]
    reach: Reach


Elements = str | frozenset[str]  # a selector, or words of which their names have one


def spellings_of(word: str) -> set[str]:
    """As a class or an id may write it."""
    return {word.replace(" ", joint) for joint in ("", "-", "_")}


def elements_of(evidence: Evidence) -> Elements:
    if evidence.kind != "markup":
        return ", ".join(evidence.match)
    return frozenset().union(*map(spellings_of, evidence.match))


def _bare(text: str) -> str:
    return _NOT_WORD.sub(" ", text.casefold()).strip()


class Finder:
    """For one page. What several attributes need is worked out once."""

    def __init__(
        self,
        document: Document,
        matches: list[Matches],
        found: dict[Marks | str, list[Span]],
        label_numbers: Iterable[int],
        heading_numbers: Iterable[int],
    ):
        self.document, self.matches, self._found = document, matches, found
        self.labels = {
            first: stop
            for number in label_numbers
            for first, stop in longest_matches(matches[number])
            if is_whole_label(document, first, stop)
        }
        self.sections = sections_of(document, {number: matches[number] for number in heading_numbers})
        self._elements: dict[Elements, list[Span]] = {}
        self._mentioned: dict[str, Finding] = {}

    @cached_property
    def _names(self) -> ElementNames:
        return ElementNames(self.document.page.flat)

    def spans_of(self, elements: Elements) -> list[Span]:
        if elements not in self._elements:
            found = self._found[elements] if isinstance(elements, str) else self._names.holding(elements)
            self._elements[elements] = self.document.phrasing.trimmed_spans(found)
        return self._elements[elements]

    @cached_property
    def _void(self) -> dict[int, int]:
        """Text that is struck out or hidden: for its first token, its stop."""
        return dict(self.spans_of(STRUCK) + self.spans_of(HIDDEN))

    def _items(self, first: int, stop: int) -> Iterator[Span]:
        document = self.document
        yield from document.pieces(EDGE, first, stop)
        for start, end in document.pieces(SEPARATED, first, stop):
            joints = [at for at in range(start, min(end, start + 30)) if document.word(at) in JOINERS]
            yield from ((left + 1, right) for left, right in pairwise([start - 1, *joints, end]) if left + 1 < right)

    def _phrases_in(self, first: int, stop: int, attribute: Attribute) -> Iterable[Span]:
        if attribute.is_list:
            return self._items(first, stop)
        return self.document.phrases_from(first, stop)

    def content(self, number: int) -> Finding:
        matches = self.matches[number]
        return Finding([*longest_matches(matches)], MatchReach(matches))

    def left(self, number: int, evidence: Evidence) -> Finding:
        document, ends = self.document, {at for each in self.matches[number].items() for at in stops(*each)}
        starts = ends | {at + 1 for at in ends if at < len(document.flags) and document.flags[at] & BREAK}
        proposed = (
            span
            for at in (starts if evidence.precision >= _LEAST_PROPOSING else ())
            if at < len(document.flags) and not document.flags[at] & (BREAK | SEPARATOR)
            for span in document.phrases_from(at, document.cut_after(at, LINE))
        )
        return Finding(proposed, EdgeReach(starts, are_stops=False))

    def right(self, number: int, evidence: Evidence) -> Finding:
        document, starts = self.document, self.matches[number]
        ends = {*starts, *(at - 1 for at in starts if at and document.flags[at - 1] & BREAK)}
        proposed = (
            span
            for at in (ends if evidence.precision >= _LEAST_PROPOSING else ())
            for level in (SEPARATED, EDGE)
            if at and (span := document.trimmed(document.cut_before(at - 1, level), at))
        )
        return Finding(proposed, EdgeReach(ends, are_stops=True))

    def label(self, number: int, attribute: Attribute) -> Finding:
        found: list[Zone] = [
            zone for span in longest_matches(self.matches[number]) for zone in zones(self.document, *span, self.labels)
        ]
        found = [
            zone._replace(first=after) if 0 < (after := self._void.get(zone.first, 0)) < zone.stop else zone
            for zone in found
        ]
        proposed = (span for zone in found for span in self._phrases_in(*zone[:2], attribute))
        return Finding(proposed, ZoneReach(found, attribute.is_list))

    def section(self, number: int) -> Finding:
        document, sections = self.document, self.sections[number]
        lines = (line for section in sections for line in document.pieces(LINE, *section))
        return Finding(lines, ElementReach(document.phrasing, sections, Cover.ALL_ALIKE))

    def element(self, elements: Elements, evidence: Evidence, attribute: Attribute) -> Finding:
        spans, phrasing = self.spans_of(elements), self.document.phrasing
        if evidence.is_against:
            return Finding((), ElementReach(phrasing, spans, Cover.ALL_ALIKE))
        if evidence.kind == "markup":
            spans = [(first, stop) for first, stop in spans if stop - first <= LONGEST_MARKED]
        if attribute.is_list and evidence.kind == "in" and len(spans) > 1:
            return Finding(spans, ElementReach(phrasing, spans, Cover.ONE_ITEM))

        def proposed() -> Iterator[Span]:
            for first, stop in spans:
                if stop - first <= 3 * max(attribute.length.most, LONGEST_MARKED):
                    yield from self._phrases_in(first, stop, attribute)
                    if stop - first <= LONGEST_MARKED:
                        yield from self.document.pieces(EDGE, first, stop)

        return Finding(
            proposed(), ElementReach(phrasing, spans, Cover.SOME_VALUES if attribute.is_list else Cover.ONE_VALUE)
        )

    def _mentions(self, selector: str) -> Finding:
        document, spans = self.document, self.spans_of(selector)[:10]
        parts = [_bare(document.text_of(*each)) for span in spans for each in document.pieces(SEPARATED, *span)]
        text = f" {' '.join(parts)} "[:_LONGEST_MENTIONING]
        joints, at = {0}, 0
        for part in parts:
            joints.add(at := at + len(part) + 1)

        @cache
        def strength_of(first: int, stop: int) -> float:
            """More for a long phrase, for one between separators, and for one at the very start."""
            bare = f" {_bare(document.text_of(first, stop))} "
            if len(bare) < 4 or (at := text.find(bare)) < 0:
                return 0
            size = min(1, len(bare) / 30)
            strength = (
                0.35 + 0.25 * size + 0.1 * (at in joints) + 0.15 * (at + len(bare) - 1 in joints) + 0.15 * (not at)
            )
            strength *= 0.6 if at and at in joints and at + len(bare) == len(text) else 1  # where a site's name stands
            return strength * (0.6 if any(start <= first < end for start, end in spans) else 1)

        reach = MentionReach(document.phrasing, spans, strength_of)
        proposed = reach.pieces(EDGE) + reach.pieces(LINE)
        proposed += [each for span in spans for each in document.pieces(SEPARATED, *span)]
        proposed += [each for span in spans for each in document.phrases_from(*span)]
        return Finding(proposed, reach)

    def mentions(self, selector: str) -> Finding:
        if selector not in self._mentioned:
            self._mentioned[selector] = self._mentions(selector)
        return self._mentioned[selector]

    def around_words(self, number: int) -> Sequence[Span]:
        """The short pieces that hold a match."""
        document = self.document
        spans = (
            document.trimmed(document.cut_before(at, level), document.cut_after(at, level))
            for at in self.matches[number]
            for level in (SEPARATED, EDGE)
        )
        return [span for span in spans if span and span[1] - span[0] <= LONGEST_MARKED]
