"""An entity that a whole page may be about: whether the page has one instance, lists several, or has none."""

import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import ModelReader
from fastwrap.infer.combination import Combiner, logit, probability_of
from fastwrap.infer.statements import Stated, StatementReader
from fastwrap.infer.subject_values import SubjectValues, is_sought_in_text, key_of, pooled
from fastwrap.model.description import Model
from fastwrap.model.records import Record, record_of


class Instance(NamedTuple):
    values: list[Candidate | None]  # that of a list is all its items
    score: float


class SubjectReader:
    """A model with a subject, compiled."""

    def __init__(self, model: Model, reader: ModelReader, limits: Limits):
        [self.entity] = model.roots
        assert self.entity.subject
        self._model, self._limits, self.model_reader = model, limits, reader
        self.readers = reader.readers[self.entity.name]
        self.statements = StatementReader(self.entity, self.entity.subject, limits)
        self.subject, self.signs = self.entity.subject, self.entity.subject.signs
        self.sign_combiner = Combiner(self.signs, "odds")

    def __reduce__(self) -> tuple[Any, ...]:
        return SubjectReader, (self._model, self.model_reader, self._limits)


class SubjectParse:
    def __init__(self, reader: SubjectReader, page: Page):
        self._entity, self._subject, self._readers = reader.entity, reader.subject, reader.readers
        self._statements, self.values = reader.statements.read(page), SubjectValues(reader.model_reader, page)
        self._statement_reader, self._page = reader.statements, page
        base_rate = [(index, 1.0) for index, sign in enumerate(reader.signs) if sign.kind == BASE_RATE]
        self.signs = self._statements.signs + base_rate
        self.chance = probability_of(reader.sign_combiner.log_odds(self.signs))
        self.is_about_one = self.chance >= 0.5

    @cached_property
    def _stated(self) -> Stated:
        return self._statement_reader.of_subject(self._page, self._statements)

    def ranked(self, attribute: int) -> list[Candidate]:
        return self.values.ranked(self._readers[attribute], self._stated[attribute])

    def _instance(self, ranked: Sequence[Sequence[Candidate]], chance: float) -> Instance | None:
        values: list[Candidate | None] = []
        for attribute, own in zip(self._entity.attributes, ranked, strict=True):
            if attribute.is_required and not own:
                return None
            is_expected = attribute.is_required or not is_sought_in_text(attribute)
            is_taken = own and (is_expected or own[0].log_odds + logit(attribute.filled) >= 0)
            values.append(own[0] if is_taken else None)
        chances = [self._subject.chance(each.log_odds) for each in values if each]
        return Instance(values, chance * statistics.fmean(chances)) if chances else None

    def _listed(self) -> list[Instance]:
        """An item that has only a name is a link to a page of its own."""
        distinct = {}
        for item in self._statements.listed:
            pairs = zip(self._readers, item, strict=True)
            instance = self._instance(
                [
                    pooled(attribute_reader, [*self.values.stated(attribute_reader, texts)])
                    for attribute_reader, texts in pairs
                ],
                1,
            )
            if instance and sum(map(bool, instance.values)) > 1:
                distinct[tuple(key_of(each and each.value) for each in instance.values)] = instance
        return [*distinct.values()]

    def instances(self) -> list[Instance]:
        if not self.is_about_one:
            return self._listed()
        instance = self._instance([self.ranked(index) for index in range(len(self._readers))], self.chance)
        return [instance] if instance else []

    def _record_of(self, instance: Instance) -> Record:
        values = {
            attribute.name: each.value[: int(min(attribute.cardinality.most, len(each.value)))]
            if attribute.is_list
            else [each.value]
            for attribute, each in zip(self._entity.attributes, instance.values, strict=True)
            if each
        }
        return record_of(self._entity, values) | {"_score": round(instance.score, 3)}

    def record(self) -> Record:
        return {self._entity.name: [*map(self._record_of, self.instances())]}
