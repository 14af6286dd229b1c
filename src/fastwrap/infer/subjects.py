"""Decides whether a page is about one instance of a subject, lists several, or has none, and makes its record.

A subject is an entity that a whole page may be about, such as a product; its model names a schema.org type. Signs are
the evidence that a page is about one. Such a page's instance takes the best candidate value of each attribute
(subject_values.py). On any other page, the instances are the schema.org items that it lists (statements.py).
"""

import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit, probability_of
from fastwrap.engine.page import Page
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import ModelReader
from fastwrap.infer.combination import Combiner
from fastwrap.infer.statements import Stated, StatementReader
from fastwrap.infer.subject_values import SubjectValues, is_sought_in_text, key_of, pooled
from fastwrap.model.description import Model
from fastwrap.model.records import Record, record_of

_LEAST_CHANCE = 0.5  # from which a page is taken to be about one instance


class Instance(NamedTuple):
    values: list[Candidate | None]  # for each attribute; the candidate for a list holds all its items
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
    """One page, read with a `SubjectReader`."""

    def __init__(self, reader: SubjectReader, page: Page):
        self._entity, self._subject, self._readers = reader.entity, reader.subject, reader.readers
        self._statements = reader.statements.read(page)
        self.values = SubjectValues(reader.model_reader, page)
        self._statement_reader, self._page = reader.statements, page
        base_rate = [(index, 1.0) for index, sign in enumerate(reader.signs) if sign.kind == BASE_RATE]
        self.signs = self._statements.signs + base_rate  # the number and strength of each sign that the page has
        self.chance = probability_of(reader.sign_combiner.log_odds(self.signs))  # that the page is about one
        self.is_about_one = self.chance >= _LEAST_CHANCE

    @cached_property
    def _stated(self) -> Stated:
        return self._statement_reader.of_subject(self._page, self._statements)

    def ranked(self, attribute: int) -> list[Candidate]:
        """Return the candidates of the attribute with this index, the best first."""
        return self.values.ranked(self._readers[attribute], self._stated[attribute])

    def _instance(self, ranked: Sequence[Sequence[Candidate]], chance: float) -> Instance | None:
        """Return the instance of each attribute's best candidate, or None if it lacks a required value or has none.

        Its score is the mean probability of its values, times the `chance` that the page has such an instance.
        """
        values: list[Candidate | None] = []
        for attribute, candidates in zip(self._entity.attributes, ranked, strict=True):
            if attribute.is_required and not candidates:
                return None
            is_expected = attribute.is_required or not is_sought_in_text(attribute)
            is_taken = candidates and (is_expected or candidates[0].log_odds + logit(attribute.filled) >= 0)
            values.append(candidates[0] if is_taken else None)
        chances = [self._subject.chance(candidate.log_odds) for candidate in values if candidate]
        return Instance(values, chance * statistics.fmean(chances)) if chances else None

    def _listed(self) -> list[Instance]:
        """Return the distinct items of a listing. An item with only one value, such as a name, is just a link."""
        distinct = {}
        for item in self._statements.listed:
            ranked = []
            for reader, texts in zip(self._readers, item, strict=True):
                ranked.append(pooled(reader, [*self.values.stated(reader, texts)]))
            instance = self._instance(ranked, chance=1)
            if instance and sum(map(bool, instance.values)) > 1:
                distinct[tuple(key_of(candidate and candidate.value) for candidate in instance.values)] = instance
        return [*distinct.values()]

    def instances(self) -> list[Instance]:
        if not self.is_about_one:
            return self._listed()
        instance = self._instance([self.ranked(index) for index in range(len(self._readers))], self.chance)
        return [instance] if instance else []

    def _record_of(self, instance: Instance) -> Record:
        values = {}
        for attribute, candidate in zip(self._entity.attributes, instance.values, strict=True):
            if candidate and attribute.is_list:
                count = int(min(attribute.cardinality.most, len(candidate.value)))
                values[attribute.name] = candidate.value[:count]
            elif candidate:
                values[attribute.name] = [candidate.value]
        return record_of(self._entity, values) | {"_score": round(instance.score, 3)}

    def record(self) -> Record:
        return {self._entity.name: [*map(self._record_of, self.instances())]}
