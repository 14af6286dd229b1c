"""Explains why each value was chosen, for `--explain`: its evidence, what each piece added, and which candidates lost.

A candidate is a phrase that may be an attribute's value, and its hits are the evidence that matches it. A subject is an
entity that a whole page is about, and its signs are the evidence that the page is about one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.scorer import probability_of
from fastwrap.infer.candidates import AttributeReader, ModelReader
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.pages import Parse
from fastwrap.infer.subject_values import SubjectValues
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.model.description import Entity, Evidence

_RUNNERS_UP = 2  # the losing candidates that are shown for each attribute
_LONGEST_SHOWN = 70  # characters


class Reason(NamedTuple):
    evidence: str
    origin: str  # model, built in, samples or site
    matched: bool  # otherwise its absence counted
    precision: float  # how often a match is the attribute
    weight: float
    effect: float  # on the log odds


class Explained(NamedTuple):
    entity: str
    instance: int | None  # its number on the page, from 1; None for a candidate that was not taken
    attribute: str
    text: str
    span: tuple[int, int]  # in characters; (0, 0) for a value that is not in the text
    probability: float
    reasons: list[Reason]


def _reasons(evidence: Sequence[Evidence], combiner: Combiner, hits: Hits) -> list[Reason]:
    """Return a reason for each piece of evidence that counted, the strongest first."""
    matched, effects = dict(hits), dict(combiner.effects(hits))
    reasons = []
    for number in sorted(effects, key=lambda number: -abs(effects[number])):
        piece, effect = evidence[number], round(effects[number], 2)
        reasons.append(Reason(str(piece), piece.origin, number in matched, piece.precision, piece.weight, effect))
    return reasons


def _explained(
    parse: Parse | SubjectValues, entity: Entity, number: int | None, reader: AttributeReader, value: Candidate
) -> Explained:
    span = parse.document.characters(*value.span) if value.stop else (0, 0)
    reasons = _reasons(reader.evidence, reader.combiner, value.hits)
    probability = entity.subject.chance(value.log_odds) if entity.subject else probability_of(value.log_odds)
    return Explained(entity.name, number, reader.attribute.name, value.text, span, round(probability, 3), reasons)


def explain_subject(parse: SubjectParse, reader: SubjectReader) -> Iterator[Explained]:
    """Yield the verdict on whether the page is about one subject, then the values, and then the runners-up."""
    entity, instances = reader.entity, parse.instances()
    yield Explained(
        entity=entity.name,
        instance=1 if parse.is_about_one else None,
        attribute="the page",
        text=f"has nothing that a {entity.name} needs" if parse.is_ruled_out else f"is about one {entity.name}",
        span=(0, 0),
        probability=round(parse.chance, 3),
        reasons=_reasons(reader.sign_reader.signs, reader.sign_reader.combiner, parse.signs),
    )
    for number, instance in enumerate(instances, 1):
        for attribute_reader, value in zip(reader.readers, instance.values, strict=True):
            if value:
                yield _explained(parse.values, entity, number, attribute_reader, value)
    if not parse.is_about_one:
        return
    for index, attribute_reader in enumerate(reader.readers):
        ranked = parse.ranked(index)
        is_best_taken = instances and instances[0].values[index]
        losers = ranked[1:] if is_best_taken else ranked
        for loser in losers[:_RUNNERS_UP]:
            yield _explained(parse.values, entity, None, attribute_reader, loser)


def _runners_up(candidates: Sequence[Candidate], taken_texts: set[str]) -> list[Candidate]:
    """Return the best few candidates whose texts differ from each other and from the texts that were taken."""
    weakest_first = sorted(candidates, key=lambda candidate: candidate.log_odds)
    best_by_text = {candidate.text: candidate for candidate in weakest_first if candidate.text not in taken_texts}
    return sorted(best_by_text.values(), key=lambda candidate: -candidate.log_odds)[:_RUNNERS_UP]


def explain(parse: Parse, entities: Sequence[Entity], reader: ModelReader) -> Iterator[Explained]:
    """Yield for each entity the values of its instances, and then the runners-up."""
    for entity in entities:
        readers = reader.readers[entity.name]
        taken_texts: dict[str, set[str]] = {attribute.name: set() for attribute in entity.attributes}
        nodes = (node for node in parse.nodes() if node.entity is entity and node.instance)
        for number, node in enumerate(nodes, 1):
            for attribute_reader, (attribute, values) in zip(readers, node.values(), strict=True):
                for value in values:
                    taken_texts[attribute.name].add(value.text)
                    yield _explained(parse, entity, number, attribute_reader, value)
        for attribute_reader, candidates in zip(readers, parse.candidates[entity.name], strict=True):
            for loser in _runners_up(candidates, taken_texts[attribute_reader.attribute.name]):
                yield _explained(parse, entity, None, attribute_reader, loser)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - len('...')]}..."


def explanation_lines(values: Sequence[Explained]) -> Iterator[str]:
    heading = None
    for value in values:
        if heading != (value.entity, value.instance):
            heading = value.entity, value.instance
            yield f"  {value.entity} {value.instance or 'candidates that were not taken'}"
        yield f'    {value.attribute}: "{_shortened(value.text)}", probability {value.probability:.3f}'
        for reason in value.reasons:
            details = f"{reason.origin}; precision {reason.precision:.3g}, weight {reason.weight:.3g}"
            evidence = ("no match: " if not reason.matched else "") + _shortened(reason.evidence)
            yield f"      {reason.effect:+5.1f}  {evidence} ({details})"
    if not values:
        yield "  no evidence proposes any phrase"
