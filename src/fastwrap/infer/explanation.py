"""Why each value was chosen: its evidence and what each piece added, and the candidates that lost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.infer.candidates import AttributeReader, Candidate, ModelReader
from fastwrap.infer.combination import probability_of
from fastwrap.infer.pages import Parse
from fastwrap.model.description import Entity

_RUNNERS_UP = 2
_LONGEST_SHOWN = 70


class Reason(NamedTuple):
    evidence: str
    origin: str  # model, built in, samples or site
    matched: bool
    precision: float
    weight: float
    effect: float  # on the log odds


class Explained(NamedTuple):
    entity: str
    instance: int | None  # its number on the page, from 1; None for a candidate that was not taken
    attribute: str
    text: str
    span: tuple[int, int]  # in characters
    probability: float
    reasons: list[Reason]


def _explained(
    parse: Parse, entity: Entity, number: int | None, reader: AttributeReader, value: Candidate
) -> Explained:
    matched = dict(value.hits)
    reasons = [
        Reason(str(each), each.origin, at in matched, each.precision, each.weight, round(effect, 2))
        for at, effect in sorted(reader.combiner.effects(value.hits), key=lambda pair: -abs(pair[1]))
        for each in [reader.evidence[at]]
    ]
    span, probability = parse.document.characters(*value[:2]), round(probability_of(value.log_odds), 3)
    return Explained(entity.name, number, reader.attribute.name, value.text, span, probability, reasons)


def explain(parse: Parse, entities: Sequence[Entity], reader: ModelReader) -> Iterator[Explained]:
    for entity in entities:
        readers, taken = reader.readers[entity.name], set()
        nodes = (node for node in parse.nodes() if node.entity is entity and node.instance)
        for number, node in enumerate(nodes, 1):
            for own, (attribute, values) in zip(readers, node.values(), strict=True):
                taken |= {(attribute.name, value.text) for value in values}
                yield from (_explained(parse, entity, number, own, value) for value in values)
        for own, candidates in zip(readers, parse.candidates[entity.name], strict=True):
            ranked = sorted(candidates, key=lambda each: each.log_odds)
            best = {each.text: each for each in ranked if (own.attribute.name, each.text) not in taken}
            losers = sorted(best.values(), key=lambda each: -each.log_odds)[:_RUNNERS_UP]
            yield from (_explained(parse, entity, None, own, each) for each in losers)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 3]}..."


def explanation_lines(values: Sequence[Explained]) -> Iterator[str]:
    heading = None
    for value in values:
        if heading != (heading := (value.entity, value.instance)):
            yield f"  {value.entity} {value.instance or 'candidates that were not taken'}"
        yield f'    {value.attribute}: "{_shortened(value.text)}", probability {value.probability:.3f}'
        for reason in value.reasons:
            details = f"{reason.origin}; precision {reason.precision:.3g}, weight {reason.weight:.3g}"
            evidence = "no match: " * (not reason.matched) + _shortened(reason.evidence)
            yield f"      {reason.effect:+5.1f}  {evidence} ({details})"
    if not values:
        yield "  no evidence proposes any phrase"
