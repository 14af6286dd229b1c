"""Proposes new evidence for a model with a subject, from the samples' pages.

A subject is an entity that a whole page is about, and a sign is evidence that a page is about one. Single values get
the labels, words and elements that recur around them (training.py). Lists get the headings that they stand under, and
the subject gets the class words and headings that mostly its own pages have. A sample's unit is its site.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log

from fastwrap.analysis.text import words_in
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit, probability_of
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import ModelReader
from fastwrap.infer.document import Document
from fastwrap.infer.locating import places_of
from fastwrap.infer.pattern_proposals import NAME_WORD, SAMPLES
from fastwrap.infer.samples import Sample
from fastwrap.infer.subject_values import is_sought_in_text
from fastwrap.infer.subjects import SubjectReader
from fastwrap.infer.training import train
from fastwrap.model.description import KINDS, PRIOR, Attribute, Entity, Evidence, Model
from fastwrap.model.token_patterns import Phrases

_CAPTIONS = "h2, h3, h4, button, dt, th"  # the elements whose texts may be signs
_PLAIN_CAPTION = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,3}")  # up to four words
_MOST_SIGNS = 10  # of each kind
_SIGN_WEIGHT = 0.7  # before the fit; such signs tend to come together, so each adds less than it says alone
_FEW_UNITS = 3  # with fewer sites, each page counts as a unit of its own
_LEAST_UNITS = 2  # that must have a sign or a heading
_LEAST_SIGN_SHARE = 0.25  # of the units with a subject
_LEAST_SIGN_RATIO = 4  # of that share to the share of the other units
_MOST_SIGN_RATIO = 30  # that is believed, since the best of very many words were picked


def _with_shown_texts(sample: Sample, reader: SubjectReader) -> Sample:
    """Return the sample with its single values as its page spells them, and without its other values."""
    assert sample.document
    values = {}
    for attribute_reader in reader.readers:
        attribute = attribute_reader.attribute
        for text in () if attribute.is_list else sample.values.get(attribute.field, ()):
            value = attribute_reader.values.stated(text, sample.document.language)
            if value is not None and (places := places_of(attribute_reader, value, sample.document)):
                values[attribute.field] = [" ".join(sample.document.text_of(*places[0]).split())]
    return sample._replace(values=values)


def _units_by_word(samples: Sequence[Sample], words_of: Callable[[Sample], Iterable[str]]) -> dict[str, float]:
    """Return how many units have each word. A unit counts by the share of its pages that have the word."""
    by_unit = defaultdict(list)
    for sample in samples:
        by_unit[sample.unit].append(sample)
    units = list(by_unit.values()) if len(by_unit) >= _FEW_UNITS else [[sample] for sample in samples]
    counts: dict[str, float] = defaultdict(float)
    for unit in units:
        for sample in unit:
            for word in {"", *words_of(sample)}:  # the empty word counts the units themselves
                counts[word] += 1 / len(unit)
    return {word: round(count, 6) for word, count in counts.items()}  # three thirds must make one


def _as_caption(text: str) -> str:
    caption = " ".join(text.lower().split()).rstrip(": ")
    return caption if _PLAIN_CAPTION.fullmatch(caption) else ""


def _heading_over(document: Document, text: str) -> Iterator[str]:
    """Yield the heading that comes last before each mention of a text."""
    page = document.analysis
    for first, _ in document.mentions_of(text):
        headings = [heading for heading in page.headings if page.end[heading] <= document.start[first]]
        if headings and page.names[headings[-1]] != "h1":
            yield _as_caption(page.text_of(headings[-1]))


def _headings_for(attribute: Attribute, samples: Sequence[Sample]) -> Iterator[Evidence]:
    """Yield `under` evidence with the headings that recur over a list's first item, unless the model has them."""

    def headings_of(sample: Sample) -> Iterator[str]:
        assert sample.document
        return _heading_over(sample.document, sample.values[attribute.field][0])

    counts = _units_by_word([sample for sample in samples if sample.values.get(attribute.field)], headings_of)
    known = {text.lower() for evidence in attribute.evidence if evidence.kind == "under" for text in evidence.match}
    recurring = (heading for heading, count in counts.items() if heading and count >= _LEAST_UNITS)
    if headings := tuple(sorted(heading for heading in recurring if not any(text in heading for text in known))):
        yield Evidence("under", headings, *KINDS["under"], pattern=Phrases(headings), origin=SAMPLES)


def _class_words(sample: Sample) -> Iterator[str]:
    assert sample.document
    return map(str.lower, NAME_WORD.findall(" ".join(set(sample.document.page.css("[class]::attr(class)")))))


def _captions(sample: Sample) -> Iterator[str]:
    assert sample.document
    return map(_as_caption, sample.document.page.css(_CAPTIONS))


def _telling(samples: Sequence[Sample], words_of: Callable[[Sample], Iterable[str]]) -> list[tuple[str, float]]:
    """Return the words that best tell the pages with a subject from the others, each with its precision as a sign."""
    own = _units_by_word([sample for sample in samples if sample.has_values], words_of)
    other = _units_by_word([sample for sample in samples if not sample.has_values], words_of)
    rated = []
    for word, count in own.items():
        share, other_share = count / own[""], (other.get(word, 0) + 0.5) / (other.get("", 0) + 1)
        ratio = min(share / other_share, _MOST_SIGN_RATIO)
        if word and count >= _LEAST_UNITS and share >= _LEAST_SIGN_SHARE and ratio >= _LEAST_SIGN_RATIO:
            rated.append((-share * log(ratio), word, round(probability_of(logit(PRIOR) + log(ratio)), 3)))
    return [(word, precision) for _, word, precision in sorted(rated)[:_MOST_SIGNS]]


def _new_signs(known: Sequence[Evidence], samples: Sequence[Sample]) -> Iterator[Evidence]:
    """Yield the signs whose words the model's signs do not have yet."""
    known_words = set(words_in(" ".join(text for sign in known for text in sign.match)))
    proposed = list[tuple[str, str, tuple[str, ...], float]]()
    for word, precision in _telling(samples, _class_words):
        proposed.append(("markup", word, (word,), precision))
    for caption, precision in _telling(samples, _captions):
        proposed.append(("sign", caption, (_CAPTIONS, rf"(?i)\A{caption}\s*:?\z"), precision))
    for kind, text, match, precision in proposed:
        if not known_words.issuperset(words_in(text)):
            yield Evidence(kind, match, precision, recall=0, group=str(match), weight=_SIGN_WEIGHT, origin=SAMPLES)


def with_proposals(model: Model, samples: Sequence[Sample], limits: Limits) -> Model:
    """Return the model with new evidence and new signs at the end of its own."""
    reader = SubjectReader(model, ModelReader(model, limits), limits)
    samples = [sample for sample in samples if not sample.is_circular]
    with_values = [_with_shown_texts(sample, reader) for sample in samples if sample.has_values]
    one_per_page = model._replace(roots=(reader.entity._replace(per_page=1),))
    trained, _ = train(one_per_page, with_values, limits, learns_values=False)
    trained_evidence = {attribute.name: attribute.evidence for attribute in trained.roots[0].attributes}

    def extended(attribute: Attribute, _entity: Entity) -> Iterator[Evidence]:
        is_shown = any(attribute.field in sample.values for sample in with_values)
        for piece in attribute.evidence:
            # Built-in evidence alone does not start a search of the text, if the model names only metadata. So the
            # attribute's name, which is built in as a label and as a class, now counts as learned.
            if is_shown and not is_sought_in_text(attribute) and piece.kind in ("label", "markup"):
                yield piece._replace(origin=SAMPLES)
            elif piece.kind != BASE_RATE:  # the fit adds a new base rate
                yield piece
        if attribute.is_list:
            yield from _headings_for(attribute, samples)
        known = {(piece.kind, piece.match) for piece in attribute.evidence}
        for piece in trained_evidence[attribute.name]:
            if piece.origin == SAMPLES and piece.match and piece.weight and (piece.kind, piece.match) not in known:
                yield piece

    [entity] = model.with_evidence(extended).roots
    known_signs = [sign for sign in reader.subject.signs if sign.kind != BASE_RATE]
    signs = (*known_signs, *_new_signs(known_signs, samples))
    return model._replace(roots=(entity._replace(subject=reader.subject._replace(signs=signs)),))
