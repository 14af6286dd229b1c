"""The values that an attribute of a page's subject may have. What speaks for one, in the text or outside, adds up."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property
from html import escape
from typing import Any

from fastwrap._infer import Candidate
from fastwrap.analysis.page import language_of
from fastwrap.analysis.text import letters_and_digits
from fastwrap.elog.builder import one
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Wrapper, build
from fastwrap.infer import built_in as forms
from fastwrap.infer.blocks import blocks_in, joined
from fastwrap.infer.candidates import AttributeReader, Local, ModelReader
from fastwrap.infer.combination import Hits, logit
from fastwrap.infer.document import Document
from fastwrap.infer.findings import Finder
from fastwrap.infer.lattice import best_of
from fastwrap.model.description import MANY, PRIOR, STATED, Attribute

_SETTLED = 2.0  # the log odds from which a stated value needs no look at the text
_MOST_OF_A_SOURCE, _LATER_IN_SOURCE = 5, 0.5
_LIKELY = -2.0
_LIST_GAP = 6  # tokens
_MOST_HEADLINES = 10


@cache
def _link_reader() -> Wrapper:
    return build({"link": one("a").attribute("href").url()})


def key_of(value: Any) -> Hashable:
    """Values with the same key are one."""
    if isinstance(value, dict):  # a price is often stated without its currency
        return key_of(value["amount"])
    if isinstance(value, list):
        return tuple(map(key_of, value))
    return (letters_and_digits(value) or value) if isinstance(value, str) else value


def _weighed(reader: AttributeReader, like: Candidate, hits: Hits, own_forms: dict[str, float]) -> Candidate:
    every = [*(dict(hits) | dict(reader.hits_of(own_forms | {forms.BASE_RATE: 1}))).items()]
    return like.weighed(reader.combiner.log_odds(every), every)


def _on_one_line(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _as_list(items: Sequence[Candidate]) -> Candidate:
    """It has each piece of evidence as fully as its items have it on average."""
    strengths: dict[int, float] = defaultdict(float)
    for number, strength in (hit for candidate in items for hit in candidate.hits):
        strengths[number] += strength / len(items)
    text, values = (
        "; ".join(candidate.text for candidate in items),
        [_on_one_line(candidate.value) for candidate in items],
    )
    return Candidate(items[0].start, items[-1].stop, 0, text, values, [*strengths.items()])


def _runs(reader: AttributeReader, phrases: Sequence[Candidate]) -> Iterator[Candidate]:
    """Lists of likely phrases that stand together."""
    runs: list[dict[Hashable, Candidate]] = []
    reached = -_LIST_GAP
    for candidate in best_of(phrases, _LIKELY):
        if not runs or candidate.start - reached > _LIST_GAP:
            runs.append({})
        runs[-1].setdefault(key_of(candidate.value), candidate)
        reached = candidate.stop
    for run in runs:
        found = _as_list([*run.values()])
        yield _weighed(reader, found, found.hits, {})


def is_sought_in_text(attribute: Attribute) -> bool:
    """Not if the model only says where it is stated."""
    own = [evidence for evidence in attribute.evidence if evidence.origin != forms.BUILT_IN and evidence.match]
    return attribute.type != "url" and (not own or any(evidence.kind not in STATED for evidence in own))


def pooled(
    reader: AttributeReader, stated: Sequence[Candidate], in_text: Sequence[Candidate] | None = None
) -> list[Candidate]:
    """The best first. A value has all its statements, and its best place in the text."""
    best = {
        key_of(candidate.value): candidate
        for candidate in sorted(in_text or (), key=lambda candidate: (candidate.log_odds, -candidate.start))
    }
    alike: dict[Hashable, list[Candidate]] = defaultdict(list)
    for candidate in stated:
        alike[key_of(candidate.value)].append(candidate)
    for key, own in alike.items():
        hits = sorted((hit for candidate in own for hit in candidate.hits), key=lambda hit: hit[1])
        if (shown := best.get(key)) and shown.log_odds > logit(PRIOR):
            value = shown.value if reader.attribute.type == "price" and shown.value["currency"] else own[0].value
            placed = Candidate(*shown.span, 0, own[0].text, value, ())
            best[key] = _weighed(reader, placed, [*hits, *shown.hits], {})
        else:
            best[key] = _weighed(reader, own[0], hits, {forms.ONLY_STATED: in_text is not None})
    return sorted(best.values(), key=lambda candidate: (-candidate.log_odds, candidate.start))


class SubjectValues:
    """For one page. Its text is read only if some attribute needs it."""

    def __init__(self, model_reader: ModelReader, page: Page):
        self._model_reader, self._page = model_reader, page
        self._language = language_of(page)

    @cached_property
    def document(self) -> Document:
        return Document(self._page)

    @cached_property
    def _finder(self) -> Finder:
        return self._model_reader.finder(self.document)

    @cached_property
    def _headline(self) -> int:
        """The token where the `h1` starts that has most words of the title."""
        document = self.document
        title = set(document.text_of(*document.title).casefold().split()) if document.title[1] else set()
        best = max(
            self._finder.spans_of(forms.HEADLINE)[:_MOST_HEADLINES],
            key=lambda span: len(title.intersection(document.text_of(*span).casefold().split())),
            default=None,
        )
        return best[0] if best else document.title[1]

    def _value(self, reader: AttributeReader, text: str, kind: str) -> Any:
        if reader.attribute.type == "url":
            link = _link_reader().extract(f'<a href="{escape(text)}">', self._page.url)["link"]
            return None if text.lower().startswith("data:") else link
        is_prose = reader.attribute.length.most >= MANY  # it keeps its lines
        read = reader.values.value if kind == "at" else reader.values.stated
        return read(text if is_prose else _on_one_line(text), self._language)

    def stated(self, reader: AttributeReader, texts_by_evidence: dict[int, list[str]]) -> Iterator[Candidate]:
        for number, given in texts_by_evidence.items():
            texts = given if reader.attribute.is_list else [*dict.fromkeys(given)][:_MOST_OF_A_SOURCE]
            values = ((text, self._value(reader, text, reader.evidence[number].kind)) for text in texts)
            found = [Candidate(0, 0, 0, text, value, [(number, 1)]) for text, value in values if value is not None]
            if found and reader.attribute.is_list:
                yield _as_list(found)
            elif found:
                yield from (found[0], *(candidate.weighed(0, [(number, _LATER_IN_SOURCE)]) for candidate in found[1:]))

    def _block_lists(self, reader: AttributeReader) -> Iterator[Candidate]:
        finder = self._finder
        sections = [each for number in reader.numbers_of("under") for each in finder.sections[number]]
        sections += [each for selector in reader.selectors_for() for each in joined(finder.spans_of(selector))]
        lists = [*blocks_in(self.document, sections)]
        spans = {span for blocks in lists for span in blocks.spans}
        judged = {
            candidate.span: candidate
            for candidate in reader.candidates(finder, Local(), keeps_hopeless=True, given=spans)
        }
        for blocks in lists:
            if items := [judged[span] for span in blocks.spans if span in judged]:
                found = _as_list(items)
                yield _weighed(reader, found, found.hits, blocks.forms)

    def _in_text(self, reader: AttributeReader) -> Iterator[Candidate]:
        if reader.attribute.is_list and [*reader.numbers_of("under")]:
            yield from self._block_lists(reader)
            return
        phrases = reader.candidates(self._finder, Local(), keeps_hopeless=False, headline=self._headline)
        found = [*_runs(reader, phrases)] if reader.attribute.is_list else phrases
        first = next(
            (
                candidate.start
                for candidate in found
                if candidate.start >= self._headline and candidate.log_odds > _LIKELY
            ),
            -1,
        )
        for each in found:
            if isinstance(each.value, str) and each.value != each.text:
                each = Candidate(*each.span, each.log_odds, each.text, _on_one_line(each.value), each.hits)
            yield _weighed(reader, each, each.hits, {forms.FIRST: 1}) if each.start == first else each

    def ranked(self, reader: AttributeReader, texts_by_evidence: dict[int, list[str]]) -> list[Candidate]:
        stated = [*self.stated(reader, texts_by_evidence)]
        ranked = pooled(reader, stated)
        is_whole = ranked and not (isinstance(ranked[0].value, dict) and not ranked[0].value["currency"])
        if (is_whole and ranked[0].log_odds >= _SETTLED) or not is_sought_in_text(reader.attribute):
            return ranked
        return pooled(reader, stated, [*self._in_text(reader)])
