"""Why each value was chosen: its evidence and what each piece added, and the candidates that lost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.candidates import AttributeReader, ModelReader
from fastwrap.infer.combination import Combiner, Hits, probability_of
from fastwrap.infer.pages import Parse
from fastwrap.infer.subject_values import SubjectValues
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.model.description import Entity, Evidence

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
    span: tuple[int, int]  # in characters; (0, 0) for a value that is not in the text
    probability: float
    reasons: list[Reason]


def _reasons(evidence: Sequence[Evidence], combiner: Combiner, hits: Hits) -> list[Reason]:
    matched = dict(hits)
    return [
        Reason(str(each), each.origin, at in matched, each.precision, each.weight, round(effect, 2))
        for at, effect in sorted(combiner.effects(hits), key=lambda pair: -abs(pair[1]))
        for each in [evidence[at]]
    ]


def _explained(
    parse: Parse | SubjectValues, entity: Entity, number: int | None, reader: AttributeReader, value: Candidate
) -> Explained:
    span = parse.document.characters(*value.span) if value.stop else (0, 0)
    reasons = _reasons(reader.evidence, reader.combiner, value.hits)
    probability = (entity.subject.chance if entity.subject else probability_of)(value.log_odds)
    return Explained(entity.name, number, reader.attribute.name, value.text, span, round(probability, 3), reasons)


def explain_subject(parse: SubjectParse, reader: SubjectReader) -> Iterator[Explained]:
    entity, instances, is_about_one = reader.entity, parse.instances(), parse.is_about_one
    reasons = _reasons(reader.signs, reader.sign_combiner, parse.signs)
    yield Explained(
        entity.name,
        1 if is_about_one else None,
        "the page",
        f"is about one {entity.name}",
        (0, 0),
        round(parse.chance, 3),
        reasons,
    )
    for number, instance in enumerate(instances, 1):
        taken = zip(reader.readers, instance.values, strict=True)
        yield from (
            _explained(parse.values, entity, number, attribute_reader, value)
            for attribute_reader, value in taken
            if value
        )
    for index, attribute_reader in enumerate(reader.readers if is_about_one else ()):
        losers = parse.ranked(index)[bool(instances and instances[0].values[index]) :]
        yield from (_explained(parse.values, entity, None, attribute_reader, loser) for loser in losers[:_RUNNERS_UP])


def explain(parse: Parse, entities: Sequence[Entity], reader: ModelReader) -> Iterator[Explained]:
    for entity in entities:
        readers, taken = reader.readers[entity.name], set()
        nodes = (node for node in parse.nodes() if node.entity is entity and node.instance)
        for number, node in enumerate(nodes, 1):
            for own, (attribute, values) in zip(readers, node.values(), strict=True):
                taken |= {(attribute.name, value.text) for value in values}
                yield from (_explained(parse, entity, number, own, value) for value in values)
        for attribute_reader, candidates in zip(readers, parse.candidates[entity.name], strict=True):
            ranked = sorted(candidates, key=lambda candidate: candidate.log_odds)
            best = {
                candidate.text: candidate
                for candidate in ranked
                if (attribute_reader.attribute.name, candidate.text) not in taken
            }
            losers = sorted(best.values(), key=lambda candidate: -candidate.log_odds)[:_RUNNERS_UP]
            yield from (_explained(parse, entity, None, attribute_reader, loser) for loser in losers)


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
            evidence = ("no match: " if not reason.matched else "") + _shortened(reason.evidence)
            yield f"      {reason.effect:+5.1f}  {evidence} ({details})"
    if not values:
        yield "  no evidence proposes any phrase"
