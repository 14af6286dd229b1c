"""Ranks the values that an attribute of a page's subject may have, such as the price of the product that it is about.

A candidate is a possible value, and its hits are the evidence that matches it, as pairs of a number and a strength.
Stated candidates come from the page's metadata (statements.py), and the others from its text. Candidates with the same
value are pooled, so that what speaks for them adds up. The candidate for a list holds all its items.

A `reader` finds and weighs the candidates of one attribute. To weigh a candidate is to work out its log odds from its
hits. The arguments of `Candidate` are its first token, the token after its last, its log odds, text, value and hits.
docs/reference/models.md and docs/guides/subjects.md list the kinds of evidence, such as `under`, `in` and `at`.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property
from html import escape
from operator import itemgetter
from typing import Any

from fastwrap._infer import Candidate
from fastwrap.analysis.page import language_of
from fastwrap.analysis.text import letters_and_digits
from fastwrap.base.scorer import logit
from fastwrap.elog.builder.field import one
from fastwrap.engine.building import build
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Wrapper
from fastwrap.infer import built_in
from fastwrap.infer.blocks import blocks_in, joined
from fastwrap.infer.candidates import AttributeReader, ModelReader, SiteEvidence
from fastwrap.infer.combination import Hits
from fastwrap.infer.document import Document
from fastwrap.infer.findings import Finder
from fastwrap.infer.lattice import best_of
from fastwrap.model.description import MANY, PRIOR, STATED, Attribute
from fastwrap.model.tokens import Span

_SETTLED = 2.0  # the log odds from which a stated value needs no look at the text
_MOST_OF_A_SOURCE = 5  # different texts that are taken from one piece of evidence, unless they are a list
_LATER_IN_SOURCE = 0.5  # the strength of the hit for each but the first of these
_LIKELY = -2.0  # the log odds above which a phrase may be a list's item, or the first value after the headline
_SURE_LIST = 1.0  # the log odds above which a list in the page may replace a shorter one that is stated
_LIST_GAP = 6  # the most tokens between two items of a list
_MOST_HEADLINES = 10
_PLAIN = 2.5  # the log odds from which a value in the text may overrule a stated one
_CONFIRMS = 0.0  # the log odds above which a mention protects a stated value; a disabled button is below that
_LEAST_IN_A_CARD = -3.0  # log odds


@cache
def _link_reader() -> Wrapper:
    """Return a wrapper that resolves a link against the URL of its page."""
    return build({"link": one("a").attribute("href").url()})


def key_of(value: Any) -> Hashable:
    """Return a key that is equal for two spellings of one value."""
    if isinstance(value, dict):  # a price is often stated without its currency
        return key_of(value["amount"])
    if isinstance(value, list):
        return tuple(map(key_of, value))
    return (letters_and_digits(value) or value) if isinstance(value, str) else value


def _weighed(reader: AttributeReader, candidate: Candidate, hits: Hits, features: dict[str, float]) -> Candidate:
    """Return a copy of the candidate that has these hits, hits for the built-in `features`, and their log odds."""
    strengths = dict(hits)
    strengths.update(reader.hits_of(features | {built_in.BASE_RATE: 1}))
    all_hits = [*strengths.items()]
    return candidate.weighed(reader.combiner.log_odds(all_hits), all_hits)


def _on_one_line(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _as_list(items: Sequence[Candidate]) -> Candidate:
    """Return the candidate for a list, not yet weighed. Each of its hits has the mean strength that its items have."""
    strengths: dict[int, float] = defaultdict(float)
    for item in items:
        for number, strength in item.hits:
            strengths[number] += strength / len(items)
    text = "; ".join(item.text for item in items)
    values = [_on_one_line(item.value) for item in items]
    return Candidate(items[0].start, items[-1].stop, 0, text, values, [*strengths.items()])


def _runs(reader: AttributeReader, phrases: Sequence[Candidate]) -> Iterator[Candidate]:
    """Yield a list for each run of likely phrases, in page order. A gap of over `_LIST_GAP` tokens ends a run."""
    runs: list[dict[Hashable, Candidate]] = []
    previous_stop = 0
    for candidate in sorted(best_of(phrases, _LIKELY), key=lambda candidate: candidate.start):
        if not runs or candidate.start - previous_stop > _LIST_GAP:
            runs.append({})
        runs[-1].setdefault(key_of(candidate.value), candidate)
        previous_stop = candidate.stop
    for run in runs:
        found = _as_list([*run.values()])
        yield _weighed(reader, found, found.hits, {})


def is_sought_in_text(attribute: Attribute) -> bool:
    """Return whether the page's text is searched too. It is not for a URL, or if the model names only metadata."""
    given = [evidence for evidence in attribute.evidence if evidence.origin != built_in.BUILT_IN and evidence.match]
    return attribute.type != "url" and (not given or any(evidence.kind not in STATED for evidence in given))


def pooled(
    reader: AttributeReader, stated: Sequence[Candidate], in_text: Sequence[Candidate] | None = None
) -> list[Candidate]:
    """Return one candidate for each value, the best first. It has the hits of its statements and of its best mention.

    A value loses odds if it is stated but the text lacks it. It loses none if `in_text` is None, which means that the
    text is not searched.
    """
    if len(stated) == 1 and in_text is None:  # there is nothing to pool, and the key of a long text takes time
        return [_weighed(reader, stated[0], stated[0].hits, {})]
    weakest_first = sorted(in_text or (), key=lambda candidate: (candidate.log_odds, -candidate.start))
    best = {key_of(candidate.value): candidate for candidate in weakest_first}
    stated_by_key: dict[Hashable, list[Candidate]] = defaultdict(list)
    for candidate in stated:
        stated_by_key[key_of(candidate.value)].append(candidate)
    for key, statements in stated_by_key.items():
        first = statements[0]
        # By strength, since the last hit of each piece of evidence is the one that counts.
        hits = sorted((hit for statement in statements for hit in statement.hits), key=itemgetter(1))
        mention = best.get(key)
        if mention and mention.log_odds > logit(PRIOR):
            has_currency = reader.attribute.type == "price" and mention.value["currency"]
            placed = Candidate(*mention.span, 0, first.text, mention.value if has_currency else first.value, ())
            best[key] = _weighed(reader, placed, [*hits, *mention.hits], {})
        else:
            best[key] = _weighed(reader, first, hits, {built_in.ONLY_STATED: in_text is not None})
    return sorted(best.values(), key=lambda candidate: (-candidate.log_odds, candidate.start))


def _is_settled(best: Candidate) -> bool:
    """Return whether the best stated value is so likely and complete that the text need not be searched."""
    lacks_currency = isinstance(best.value, dict) and not best.value["currency"]
    return best.log_odds >= _SETTLED and not lacks_currency


def _completes(shown: Candidate, stated: Candidate) -> bool:
    """Return whether a list in the page starts with the text of a stated list, and has more items."""
    shown_text, stated_text = (letters_and_digits("".join(map(str, found.value))) for found in (shown, stated))
    return len(shown.value) > len(stated.value) and shown.log_odds > _SURE_LIST and shown_text.startswith(stated_text)


def _is_opposed(reader: AttributeReader, candidate: Candidate) -> bool:
    """Return whether an element or the words around a candidate speak against it, as `del` or "was" do."""
    evidence = (reader.evidence[number] for number, _ in candidate.hits)
    return any(piece.is_against and piece.kind in ("label", "left", "right", "markup", "in") for piece in evidence)


def _overruling(reader: AttributeReader, stated: Candidate, in_text: Sequence[Candidate]) -> Candidate | None:
    """Return the value that the text plainly shows first after the headline, if it never shows the stated one."""
    shown = max(in_text, key=lambda candidate: candidate.log_odds, default=None)
    if not shown or shown.log_odds < _PLAIN:
        return None
    evidence = [reader.evidence[number] for number, _ in shown.hits]
    if not any(piece.kind == built_in.FIRST for piece in evidence) or not any(piece.overrules for piece in evidence):
        return None
    stated_key = key_of(stated.value)
    is_shown = any(key_of(found.value) == stated_key and found.log_odds > _CONFIRMS for found in in_text)
    return None if is_shown else shown


class SubjectValues:
    """Finds the candidates on one page. Its text is read only if some attribute needs it."""

    def __init__(self, model_reader: ModelReader, page: Page, site: SiteEvidence, document: Document | None):
        self._model_reader, self._page, self._site, self._document = model_reader, page, site, document
        self.card_spans: list[Span] = []  # of the other instances that the page lists, in the page's order
        self._in_text_by_name: dict[str, list[Candidate]] = {}

    @cached_property
    def _language(self) -> str:
        return language_of(self._page)

    @cached_property
    def document(self) -> Document:
        return self._document or Document(self._page)

    @cached_property
    def _finder(self) -> Finder:
        return self._model_reader.finder(self.document)

    @cached_property
    def headline(self) -> int:
        """Return the first token of the `h1` that has most words of the title, or else the token after the title."""
        document = self.document
        _, title_stop = document.title
        title = set(document.text_of(*document.title).casefold().split()) if title_stop else set()
        best = max(
            self._finder.spans_of(built_in.HEADLINE)[:_MOST_HEADLINES],
            key=lambda span: len(title.intersection(document.text_of(*span).casefold().split())),
            default=None,
        )
        return best[0] if best else title_stop

    def _value(self, reader: AttributeReader, text: str, kind: str) -> Any:
        """Return the typed value of a text that evidence of this kind states, or None if it cannot be the attribute."""
        if reader.attribute.type == "url":
            link = _link_reader().extract(f'<a href="{escape(text)}">', self._page.url)["link"]
            return None if text.lower().startswith("data:") else link
        is_prose = reader.attribute.length.most >= MANY  # it keeps its lines
        # `at` gives an element's text, written for people. The other kinds are for machines, with a decimal point.
        read = reader.values.value if kind == "at" else reader.values.stated
        return read(text if is_prose else _on_one_line(text), self._language)

    def stated(self, reader: AttributeReader, texts_by_evidence: dict[int, list[str]]) -> Iterator[Candidate]:
        """Yield the candidates, not yet weighed, for the texts that each piece of evidence states."""
        for number, given in texts_by_evidence.items():
            texts = given if reader.attribute.is_list else [*dict.fromkeys(given)][:_MOST_OF_A_SOURCE]
            found = []
            for text in texts:
                if (value := self._value(reader, text, reader.evidence[number].kind)) is not None:
                    found.append(Candidate(0, 0, 0, text, value, [(number, 1)]))  # it has no place in the text
            if found and reader.attribute.is_list:
                yield _as_list(found)
            elif found:
                yield found[0]
                for later in found[1:]:
                    yield later.weighed(0, [(number, _LATER_IN_SOURCE)])

    def _block_lists(self, reader: AttributeReader) -> Iterator[Candidate]:
        """Yield the lists of elements or lines that stand under the attribute's headings or in its `in` elements."""
        finder = self._finder
        sections = []
        for number in reader.pattern_numbers_of("under"):
            sections += finder.sections[number]
        for selector in reader.selectors_for():
            sections += joined(finder.spans_of(selector))
        lists = [*blocks_in(self.document, sections)]
        spans = {span for blocks in lists for span in blocks.spans}
        candidates = reader.candidates(finder, self._site, keeps_unlikely=True, given=spans)
        by_span = {candidate.span: candidate for candidate in candidates}
        for blocks in lists:
            if items := [by_span[span] for span in blocks.spans if span in by_span]:
                found = _as_list(items)
                yield _weighed(reader, found, found.hits, blocks.features)

    def _sought_in_text(self, reader: AttributeReader) -> Iterator[Candidate]:
        """Yield the candidates in the page's text. The first likely one after the headline gets a hit for that."""
        if reader.attribute.is_list and [*reader.pattern_numbers_of("under")]:
            yield from self._block_lists(reader)
            return
        headline = self.headline
        phrases = reader.candidates(self._finder, self._site, keeps_unlikely=False, headline=headline)
        found = [*_runs(reader, phrases)] if reader.attribute.is_list else phrases
        likely = [candidate for candidate in found if candidate.log_odds > _LIKELY and candidate.start >= headline]
        unopposed = (candidate for candidate in likely if not _is_opposed(reader, candidate))
        first_starts = {
            built_in.FIRST: next((candidate.start for candidate in unopposed), -1),
            built_in.FIRST_LIKELY: likely[0].start if likely else -1,
        }
        for candidate in found:
            if isinstance(candidate.value, str) and candidate.value != candidate.text:
                value = _on_one_line(candidate.value)
                candidate = Candidate(*candidate.span, candidate.log_odds, candidate.text, value, candidate.hits)
            if candidate.start in first_starts.values():
                features = {kind: float(start == candidate.start) for kind, start in first_starts.items()}
                candidate = _weighed(reader, candidate, candidate.hits, features)
            yield candidate

    def in_text(self, reader: AttributeReader) -> list[Candidate]:
        """Return the attribute's candidates in the page's text."""
        name = reader.attribute.name
        if name not in self._in_text_by_name:
            self._in_text_by_name[name] = [*self._sought_in_text(reader)]
        return self._in_text_by_name[name]

    def _card_of(self, candidate: Candidate) -> int | None:
        """Return the index of the card that holds a candidate."""
        position = bisect_right(self.card_spans, candidate.start, key=itemgetter(0)) - 1
        return position if position >= 0 and candidate.stop <= self.card_spans[position][1] else None

    def best_in_cards(self, reader: AttributeReader) -> list[Candidate | None]:
        """Return the attribute's best candidate in each card."""
        best: list[Candidate | None] = [None] * len(self.card_spans)
        for candidate in reversed(best_of(self.in_text(reader), _LEAST_IN_A_CARD)):
            if (position := self._card_of(candidate)) is not None:
                best[position] = candidate
        return best

    def _own_in_text(self, reader: AttributeReader) -> list[Candidate]:
        """Return the candidates in the text as values of the page's own subject, which is in no card.

        A card's price is only unlikely, since the cards may be the subject's sizes. Its other values do not count.
        """
        if not self.card_spans:
            return self.in_text(reader)
        if not any(piece.kind == built_in.IN_A_CARD for piece in reader.evidence):
            return [found for found in self.in_text(reader) if self._card_of(found) is None]
        return [
            found if self._card_of(found) is None else _weighed(reader, found, found.hits, {built_in.IN_A_CARD: 1})
            for found in self.in_text(reader)
        ]

    def ranked(self, reader: AttributeReader, texts_by_evidence: dict[int, list[str]]) -> list[Candidate]:
        """Return an attribute's candidates, the best first: those stated, and if need be those in the page's text."""
        attribute = reader.attribute
        stated = [*self.stated(reader, texts_by_evidence)]
        ranked = pooled(reader, stated)
        if ranked and attribute.is_list and len(ranked[0].value) < attribute.usual_count:
            longer = [found for found in self.in_text(reader) if _completes(found, ranked[0])]
            if longer:
                best = max(longer, key=lambda found: found.log_odds)
                return [_weighed(reader, best, [*ranked[0].hits, *best.hits], {}), *ranked]
        if ranked and _is_settled(ranked[0]):
            may_be_stale = any(piece.overrules for piece in attribute.evidence)
            shown = _overruling(reader, ranked[0], self._own_in_text(reader)) if may_be_stale else None
            return [shown, *ranked] if shown else ranked
        if is_sought_in_text(attribute) or attribute.field in self._site.wrapped:
            return pooled(reader, stated, self._own_in_text(reader))
        return ranked
