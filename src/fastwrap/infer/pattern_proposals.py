"""Proposes new evidence from samples: what their values look like, and what stands around them on their pages.

A shape is a value with its rarer words replaced by their classes: "Room 5409" may give `room <digits>`. A context is a
kind of evidence with a text, such as the label "price". A precision says how often a match is the attribute; if the
samples have pages, training.py replaces the ones that are guessed here by counting.
"""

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

SAMPLES = "samples"  # an origin of evidence

_MOST_OF_A_KIND = 25  # pieces of evidence that are proposed for one attribute
_LEAST_NUMBERS = 8  # different ones, for a distribution
_DEVIATION_MARGIN = 1.5  # widens the samples' standard deviation, since other values may vary more
_EXAMPLE_LENGTH_LIMIT = 4 * LONGEST_MATCH  # characters; a pattern matches at most LONGEST_MATCH tokens

_LONGEST_SHAPE = 12  # tokens
# A word is common if 3 values have it, or both of 2; and among many values, at least one in 20.
_COMMON_COUNT, _LEAST_COMMON_COUNT, _COMMON_ONE_IN = 3, 2, 20
_FEW_VALUES = 5  # with fewer, a shape with digits is proposed even if only one value has it
# With no pages to count on, a shape is as precise as it is particular. Each of its parts adds to its detail.
_COMMON_WORD_DETAIL, _SIGN_OR_DIGITS_DETAIL, _WORD_CLASS_DETAIL = 2, 1, 0.2
_MUCH_DETAIL, _SOME_DETAIL = 2.1, 1
_DETAILED_PRECISION, _MIDDLING_PRECISION, _VAGUE_PRECISION = 0.6, 0.1, 0.03

_CONTEXT_SIZES = (1, 2)  # tokens on the left or the right of a value
_LONGEST_LABEL = 5  # tokens
_ELEMENTS_AROUND = 2  # the element around a value, and its parent
_LEAST_REPEATS = 2  # a context must be on so many pages, with so many different values, unless there is only one page
_TELLING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "address", "caption", "cite", "time")
NAME_WORD = re.compile("[A-Z]?[a-z]{4,}")  # in a class or an id, such as "Price" in "ourPrice"


class Mention(NamedTuple):
    """A place where a sample's value stands on its page."""

    page: int  # the index of the sample
    document: Document
    span: Span


class _Context(NamedTuple):
    kind: str  # "left", "right", "label", "in" or "markup"
    text: str


def bare(value: str) -> str:
    """Return the value without separators at its ends."""
    return value.strip(" :;,|")


def _class_of(word: str) -> str:
    """Return the token's class as a pattern writes it. A sign stands for itself."""
    if word.isdecimal():
        return "<digits>"
    if not word.isalpha():
        return word
    if word.isupper():
        return "<UPPER>" if len(word) > 1 else "<initial>"
    if word.islower():
        return "<lower>"
    return "<Cap>" if word != word.lower() else "<word>"


def _pattern_of(parts: Sequence[str]) -> Pattern:
    """Return the pattern for a sequence of words, signs and classes such as `<digits>`."""
    return sequence(*(CLASSES[part[1:-1]] if len(part) > 2 and part[0] == "<" else Phrases((part,)) for part in parts))


def _guessed_precision(shape: Sequence[str], common_words: set[str]) -> float:
    def detail_of(part: str) -> float:
        if part in common_words:
            return _COMMON_WORD_DETAIL
        return _SIGN_OR_DIGITS_DETAIL if part[0] != "<" or part == "<digits>" else _WORD_CLASS_DETAIL

    detail = sum(map(detail_of, shape))
    if detail > _MUCH_DETAIL:
        return _DETAILED_PRECISION
    return _MIDDLING_PRECISION if detail > _SOME_DETAIL else _VAGUE_PRECISION


def _shapes(values: Sequence[str]) -> Iterator[Evidence]:
    """Yield a pattern for each frequent shape. A word stays if it is common, and otherwise becomes its class."""
    split_values = [words for value in values if len(words := split_words(value)) <= _LONGEST_SHAPE]
    word_counts = Counter(word for words in split_values for word in set(map(str.lower, words)))
    least_count = max(min(_COMMON_COUNT, len(split_values)), _LEAST_COMMON_COUNT, len(split_values) / _COMMON_ONE_IN)
    common = {word for word, count in word_counts.items() if word.isalpha() and count >= least_count}
    shapes = Counter(
        tuple(word.lower() if word.lower() in common else _class_of(word) for word in words) for words in split_values
    )
    for shape, count in shapes.most_common(_MOST_OF_A_KIND):
        if count > 1 or (len(values) < _FEW_VALUES and "<digits>" in shape):
            precision, pattern = _guessed_precision(shape, common), _pattern_of(shape)
            yield Evidence("pattern", (" ".join(shape),), precision, 0, CONTENT, pattern=pattern, origin=SAMPLES)


def from_values(attribute: Attribute, values: Sequence[str], locale: str | None) -> Iterator[Evidence]:
    """Yield the evidence that needs no pages: a distribution for numbers, and examples and shapes for texts."""
    distinct = tuple(dict.fromkeys(filter(None, map(bare, values))))
    if attribute.type in ("integer", "number"):
        numbers = [number for number in map(ValueReader(attribute, locale).number, distinct) if number is not None]
        if not attribute.distribution and len(set(numbers)) >= _LEAST_NUMBERS:
            yield from typicality(statistics.fmean(numbers), _DEVIATION_MARGIN * statistics.stdev(numbers), SAMPLES)
    elif distinct and attribute.type == "text":
        if examples := tuple(text for text in distinct if not text.isdecimal() and len(text) < _EXAMPLE_LENGTH_LIMIT):
            precision = KINDS["examples"].precision
            yield Evidence("examples", examples, precision, 0, CONTENT, 1, pattern=Phrases(examples), origin=SAMPLES)
            yield from likeness(examples, SAMPLES)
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


def _contexts(document: Document, first: int, stop: int) -> Iterator[_Context]:
    """Yield the words beside a value in its line, its labels, and the tags and names of the elements around it."""
    for size in _CONTEXT_SIZES:
        for kind, tokens in (("left", range(first - size, first)), ("right", range(stop, stop + size))):
            is_on_page = tokens[0] > 0 and tokens[-1] < len(document.flags)
            if is_on_page and not any(document.flags[token] & BREAK for token in tokens):
                words = (document.word(token).lower() for token in tokens)
                yield _Context(kind, " ".join("<digits>" if word.isdecimal() else word for word in words))
    node = document.holder(first, stop)
    for label in _labels_of(document, first, stop):
        if 0 < len(split_words(label)) <= _LONGEST_LABEL:
            yield _Context("label", " ".join(label.lower().split()))
    if document.is_plain:
        return
    for _ in range(_ELEMENTS_AROUND):
        if document.name(node) in _TELLING_TAGS:
            yield _Context("in", document.name(node))
        attributes = document.page.attributes(node)
        names = " ".join(attributes.get(name, "") for name in ("class", "id", "itemprop"))
        for word in NAME_WORD.findall(names):
            yield _Context("markup", word.lower())
        node = max(document.parent[node], 0)


def _evidence_for(context: _Context) -> Evidence:
    evidence = Evidence(context.kind, (context.text,), *KINDS[context.kind], origin=SAMPLES)
    if context.kind == "label":
        return evidence._replace(pattern=Phrases((context.text,)))
    if context.kind in ("left", "right"):
        return evidence._replace(pattern=_pattern_of(context.text.split()))
    return evidence


def from_mentions(attribute: Attribute, mentions: Sequence[Mention], all_values: Collection[str]) -> Iterator[Evidence]:
    """Yield evidence for the contexts that recur around the samples' values and that the attribute does not have yet.

    `all_values` are the values of all attributes, in lower case. A value that stands beside another is no label.
    """
    pages: dict[_Context, set[int]] = defaultdict(set)
    values: dict[_Context, set[str]] = defaultdict(set)
    for page, document, span in mentions:
        for context in _contexts(document, *span):
            pages[context].add(page)
            values[context].add(document.text_of(*span))
    known = {(evidence.kind, match.lower()) for evidence in attribute.evidence for match in evidence.match}
    least_repeats = min(_LEAST_REPEATS, len({mention.page for mention in mentions}))
    proposed_counts: Counter[str] = Counter()
    for context in sorted(pages, key=lambda context: (-len(pages[context]), context)):
        is_general = min(len(pages[context]), len(values[context])) >= least_repeats
        is_new = context not in known and context.text not in all_values
        if is_general and is_new and proposed_counts[context.kind] < _MOST_OF_A_KIND:
            proposed_counts[context.kind] += 1
            yield _evidence_for(context)
