"""What one piece of evidence finds on a page: the phrases that it proposes, and how fully it matches any phrase."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from fastwrap._core import ElementNames, pieces_made_of
from fastwrap.infer.built_in import HIDDEN, STRUCK
from fastwrap.infer.document import Document
from fastwrap.infer.labels import Zone, is_whole_label, zones
from fastwrap.infer.sections import sections_of
from fastwrap.model.description import Attribute, Evidence
from fastwrap.model.spotting import Matches, longest_matches, stops
from fastwrap.model.token_patterns import Marks
from fastwrap.model.tokens import BREAK, EDGE, LINE, SEPARATED, SEPARATOR, Span

# An element says less about a phrase that is only its beginning, and less again about one further in.
_OPENS_ELEMENT, _IN_ELEMENT, _IN_ZONE = 0.85, 0.6, 0.55
_LONGEST_MARKED = 60  # tokens of an element whose class still says what is in it
_LONGEST_MENTIONING = 2000  # characters
_LEAST_PROPOSING = 0.05  # the precision from which context proposes phrases
JOINERS = ("and", "&", "or", "/", "und", "et", "y")
_NOT_WORD = re.compile(r"[\W_]+")


class Finding(NamedTuple):
    proposed: Iterable[Span]
    strength: Callable[[int, int], float]


Elements = str | frozenset[str]  # a selector, or words of which their names have one


def elements_of(evidence: Evidence) -> Elements:
    if evidence.kind != "markup":
        return ", ".join(evidence.match)
    return frozenset(word.replace(" ", joint) for word in evidence.match for joint in ("", "-", "_"))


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
            spans = (self.document.trimmed(*self.document.span_of(*each)) for each in found)
            self._elements[elements] = [*dict.fromkeys(filter(None, spans))]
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
        return Finding([*longest_matches(matches)], lambda first, stop: matches.get(first, 0) >> (stop - first) & 1)

    def left(self, number: int, evidence: Evidence) -> Finding:
        document, ends = self.document, {at for each in self.matches[number].items() for at in stops(*each)}
        starts = ends | {at + 1 for at in ends if at < len(document.flags) and document.flags[at] & BREAK}
        proposed = (
            span
            for at in (starts if evidence.precision >= _LEAST_PROPOSING else ())
            if at < len(document.flags) and not document.flags[at] & (BREAK | SEPARATOR)
            for span in document.phrases_from(at, document.cut_after(at, LINE))
        )
        return Finding(proposed, lambda first, _: first in starts)

    def right(self, number: int, evidence: Evidence) -> Finding:
        document, starts = self.document, self.matches[number]
        ends = {*starts, *(at - 1 for at in starts if at and document.flags[at - 1] & BREAK)}
        proposed = (
            span
            for at in (ends if evidence.precision >= _LEAST_PROPOSING else ())
            for level in (SEPARATED, EDGE)
            if at and (span := document.trimmed(document.cut_before(at - 1, level), at))
        )
        return Finding(proposed, lambda _, stop: stop in ends)

    def label(self, number: int, attribute: Attribute) -> Finding:
        found: list[Zone] = [
            zone for span in longest_matches(self.matches[number]) for zone in zones(self.document, *span, self.labels)
        ]
        found = [
            zone._replace(first=after) if 0 < (after := self._void.get(zone.first, 0)) < zone.stop else zone
            for zone in found
        ]
        reach: dict[int, tuple[float, int]] = {}
        for first, stop, strength in found:
            further = strength * (1 if attribute.is_list else _IN_ZONE)
            for at in range(first, min(stop, first + _LONGEST_MARKED)):
                reach[at] = max(reach.get(at, (0, 0)), (strength if at == first else further, stop))

        def strength_of(first: int, stop: int) -> float:
            strength, limit = reach.get(first, (0, 0))
            # A pattern may go on over the zone's end, as an address does over its lines.
            return strength if stop <= limit or strength > _IN_ZONE else 0

        return Finding((span for zone in found for span in self._phrases_in(*zone[:2], attribute)), strength_of)

    def section(self, number: int) -> Finding:
        sections, covered = self.sections[number], bytearray(len(self.document.flags))
        for first, stop in sections:
            covered[first:stop] = b"\1" * (stop - first)
        lines = (line for section in sections for line in self.document.pieces(LINE, *section))
        return Finding(lines, lambda first, _: covered[first])

    def element(self, elements: Elements, evidence: Evidence, attribute: Attribute) -> Finding:
        spans = self.spans_of(elements)
        if evidence.kind == "markup" and not evidence.is_against:
            spans = [(first, stop) for first, stop in spans if stop - first <= _LONGEST_MARKED]
        covered, reached = bytearray(len(self.document.flags)), 0
        for first, stop in spans:
            if stop > reached:
                covered[first:stop], reached = b"\1" * (stop - first), stop
        if evidence.is_against:
            return Finding((), lambda first, _: covered[first])
        whole, openings = set(spans), {first for first, _ in spans}
        if attribute.is_list and evidence.kind == "in" and len(spans) > 1:  # each element is an item
            return Finding(spans, lambda *span: 1 if span in whole else _IN_ELEMENT * covered[span[0]])

        def strength_of(first: int, stop: int) -> float:
            if not covered[first] or not covered[stop - 1]:
                return 0
            if (first, stop) in whole:
                return 1
            return _OPENS_ELEMENT if first in openings or attribute.is_list else _IN_ELEMENT

        def proposed() -> Iterator[Span]:
            for first, stop in spans:
                if stop - first <= 3 * max(attribute.length.most, _LONGEST_MARKED):
                    yield from self._phrases_in(first, stop, attribute)
                    if stop - first <= _LONGEST_MARKED:
                        yield from self.document.pieces(EDGE, first, stop)

        return Finding(proposed(), strength_of)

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

        pieces = {
            document.trimmed(*each) for cut in (EDGE, LINE) for each in pieces_made_of(document.tokens, spans, cut)
        }
        proposed = [span for span in pieces if span and strength_of(*span)]
        proposed += [each for span in spans for each in document.pieces(SEPARATED, *span)]
        proposed += [each for span in spans for each in document.phrases_from(*span)]
        return Finding(proposed, strength_of)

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
        return [span for span in spans if span and span[1] - span[0] <= _LONGEST_MARKED]
