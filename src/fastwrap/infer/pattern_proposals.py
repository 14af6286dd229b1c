"""Proposes patterns from samples: what their values look like, and what stands around them."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fastwrap._infer import LONGEST_MATCH, split_words
from fastwrap.analysis.labels import label_in_line, label_of
from fastwrap.infer.built_in import likeness, typicality
from fastwrap.infer.document import Document
from fastwrap.model.description import CONTENT, KINDS, Attribute, Evidence
from fastwrap.model.token_patterns import CLASSES, Pattern, Phrases, sequence
from fastwrap.model.tokens import BREAK, Span
from fastwrap.model.values import ValueReader

SAMPLES = "samples"

_MOST_OF_A_KIND = 25
_LEAST_NUMBERS = 8  # for a distribution
_LONGEST_SHAPE = 12
_LONGEST_LABEL = 5
_TELLING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "address", "caption", "cite", "time")


class Mention(NamedTuple):
    page: int
    document: Document
    span: Span


def bare(value: str) -> str:
    return value.strip(" :;,|")


def _class_of(word: str) -> str:
    if word.isdecimal():
        return "<digits>"
    if not word.isalpha():
        return word
    if word.isupper():
        return "<UPPER>" if len(word) > 1 else "<initial>"
    return "<lower>" if word.islower() else "<Cap>" if word != word.lower() else "<word>"


def _part(item: str) -> Pattern:
    return CLASSES[item[1:-1]] if len(item) > 2 and item[0] == "<" else Phrases((item,))


def _shapes(values: Sequence[str]) -> Iterator[Evidence]:
    """A word stays if several values have it, and otherwise becomes its class."""
    split = [words for value in values if len(words := split_words(value)) <= _LONGEST_SHAPE]
    counts = Counter(word for words in split for word in {word.lower() for word in words})
    common = {
        word
        for word, count in counts.items()
        if word.isalpha() and count >= max(min(3, len(split)), 2, len(split) / 20)
    }
    shapes = Counter(tuple(w.lower() if w.lower() in common else _class_of(w) for w in words) for words in split)
    for shape, count in shapes.most_common(_MOST_OF_A_KIND):
        if count > 1 or (len(values) < 5 and "<digits>" in shape):
            # With no pages to count on, a pattern is as precise as it is particular.
            detail = sum(2 if item in common else 1 if item[0] != "<" or item == "<digits>" else 0.2 for item in shape)
            precision = 0.6 if detail > 2.1 else 0.1 if detail > 1 else 0.03
            pattern = sequence(*map(_part, shape))
            yield Evidence("pattern", (" ".join(shape),), precision, 0, CONTENT, pattern=pattern, origin=SAMPLES)


def from_values(attribute: Attribute, values: Sequence[str], locale: str | None) -> Iterator[Evidence]:
    distinct = tuple(dict.fromkeys(filter(None, map(bare, values))))
    if attribute.type in ("integer", "number"):
        numbers = [n for n in map(ValueReader(attribute, locale).number, distinct) if n is not None]
        if not attribute.distribution and len(set(numbers)) >= _LEAST_NUMBERS:
            yield from typicality(statistics.fmean(numbers), 1.5 * statistics.stdev(numbers), SAMPLES)
    elif distinct and attribute.type == "text":
        if known := tuple(each for each in distinct if not each.isdecimal() and len(each) < 4 * LONGEST_MATCH):
            yield Evidence("examples", known, KINDS["examples"].precision, 0, CONTENT, 1, Phrases(known), SAMPLES)
            yield from likeness(known, SAMPLES)
        yield from _shapes(distinct)


def _labels_of(document: Document, first: int, stop: int) -> Iterator[str]:
    """Yield the label before some tokens, and the header of their column."""
    page, leaf = document.analysis, document.leaf[first]
    start, _ = document.characters(first, stop)
    if page.start[leaf] == start and (label := label_of(page, leaf)):
        if label.is_marked:
            yield label.text.rstrip(": ")
    else:
        yield label_in_line(page, start).rstrip(": ")
    for header in page.cells.headers_over(leaf)[-1:]:
        yield page.text_of(header).rstrip(": ")


def _contexts(document: Document, first: int, stop: int) -> Iterator[tuple[str, str]]:
    for size in (1, 2):
        for kind, tokens in (("left", range(first - size, first)), ("right", range(stop, stop + size))):
            if (
                tokens[0] > 0
                and tokens[-1] < len(document.flags)
                and not any(document.flags[t] & BREAK for t in tokens)
            ):
                words = (document.word(token).lower() for token in tokens)
                yield kind, " ".join("<digits>" if word.isdecimal() else word for word in words)
    node = document.holder(first, stop)
    for label in _labels_of(document, first, stop):
        if 0 < len(split_words(label)) <= _LONGEST_LABEL:
            yield "label", " ".join(label.lower().split())
    for _ in range(2 * (not document.is_plain)):
        if document.name(node) in _TELLING_TAGS:
            yield ("in", document.name(node))
        names = " ".join(document.page.attributes(node).get(each, "") for each in ("class", "id", "itemprop"))
        yield from (("markup", word.lower()) for word in re.findall("[A-Z]?[a-z]{4,}", names))
        node = max(document.parent[node], 0)


def from_mentions(attribute: Attribute, mentions: Sequence[Mention], data: Collection[str]) -> Iterator[Evidence]:
    """`data` are the values of all attributes, in lower case. One that stands beside another is no label."""
    page_count = len({mention.page for mention in mentions})
    pages: dict[tuple[str, str], set[int]] = defaultdict(set)
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for page, document, span in mentions:
        for context in _contexts(document, *span):
            pages[context].add(page)
            values[context].add(document.text_of(*span))
    given = {(evidence.kind, match.lower()) for evidence in attribute.evidence for match in evidence.match}
    given |= {context for context in pages if context[1] in data}
    taken: Counter[str] = Counter()
    for (kind, text), own in sorted(pages.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        is_general = min(len(own), len(values[kind, text])) >= min(2, page_count)
        if is_general and (kind, text) not in given and taken[kind] < _MOST_OF_A_KIND:
            taken[kind] += 1
            pattern = Phrases((text,)) if kind == "label" else sequence(*map(_part, text.split()))
            found = Evidence(kind, (text,), *KINDS[kind], origin=SAMPLES)
            yield found if kind in ("in", "markup") else found._replace(pattern=pattern)
