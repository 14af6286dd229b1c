"""Decides whether a page is about one instance of a subject, lists several, or has none, and makes its record.

A subject is an entity that a whole page may be about, such as a product; its model names a schema.org type. Signs
(signs.py) are the evidence that a page is about one. Such a page's instance takes the best candidate value of each
attribute (subject_values.py). On any other page, the instances are the schema.org items that it lists (statements.py),
or else its cards (cards.py), which are the tiles of a grid.

`SubjectReader` is the compiled model, and `SubjectParse` is its work on one page. A candidate is a possible value. What
a page states in metadata is `Stated`: for each attribute, a dict from the number of a piece of evidence to its texts.
"""

import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit
from fastwrap.engine.page import Page
from fastwrap.infer import built_in
from fastwrap.infer.candidates import ModelReader, SiteEvidence
from fastwrap.infer.cards import Card, CardReader, cards_around
from fastwrap.infer.document import Document
from fastwrap.infer.lattice import best_of
from fastwrap.infer.signs import FITS_WRAPPER, SignReader
from fastwrap.infer.statements import NO_STATEMENTS, OwnStatements, Stated, StatementReader
from fastwrap.infer.subject_values import SubjectValues, is_sought_in_text, key_of, pooled
from fastwrap.model.description import Model
from fastwrap.model.records import Record, record_of

_LEAST_CHANCE = 0.5  # from which a page is taken to be about one instance
_KINDS_WITH_NO_CARDS = ("article", "forum", "documentation")  # cards on such a page are adverts
_LEAST_CARD_VALUE = -2.2  # log odds; a card's value is far from the headline and often in a link, so it is never sure
_MANY_CARDS = 24  # from which a page fully counts as having many
_NO_SITE = SiteEvidence()


class Instance(NamedTuple):
    values: list[Candidate | None]  # for each attribute; the candidate for a list holds all its items
    score: float


class SubjectReader:
    """A model with a subject, compiled."""

    def __init__(self, model: Model, reader: ModelReader, limits: Limits):
        [self.entity] = model.roots
        assert self.entity.subject
        self._model, self._limits, self.model_reader = model, limits, reader
        self.subject, self.readers = self.entity.subject, reader.readers[self.entity.name]
        self.sign_reader = SignReader(self.subject, limits)
        self.statement_reader = StatementReader(self.entity, self.subject, self.sign_reader, limits)
        self.card_reader = CardReader(self.entity, limits)
        self.index_of = {attribute.name: index for index, attribute in enumerate(self.entity.attributes)}

    def __reduce__(self) -> tuple[Any, ...]:
        return SubjectReader, (self._model, self.model_reader, self._limits)


class SubjectParse:
    """One page, read with a `SubjectReader`. Its `document` may be given if that has been made already."""

    def __init__(
        self, compiled: SubjectReader, page: Page, site: SiteEvidence = _NO_SITE, document: Document | None = None
    ):
        self._compiled, self._page = compiled, page
        self._entity, self._subject, self._attribute_readers = compiled.entity, compiled.subject, compiled.readers
        self._statements, self._cards = NO_STATEMENTS, list[Card]()
        self.signs: list[tuple[int, float]] = []  # the number and strength of each sign that the page has
        self.chance = 0.0  # that the page is about one
        self.values = SubjectValues(compiled.model_reader, page, site, document)
        # A page that fits the wrapper learned for its site (sites.py) is never ruled out.
        self.is_ruled_out = not (site.fits_wrapper or compiled.sign_reader.has_what_is_needed(page))
        if not self.is_ruled_out:
            self._weigh_signs(site)
        self.is_about_one = self.chance >= _LEAST_CHANCE
        self.has_own_item = bool(self._statements.own_items)

    def _weigh_signs(self, site: SiteEvidence) -> None:
        sign_reader = self._compiled.sign_reader
        self._statements = self._compiled.statement_reader.read(self._page)
        kinds = (built_in.BASE_RATE, FITS_WRAPPER.kind if site.fits_wrapper else None)
        self.signs = self._statements.signs + sign_reader.built_in(kinds)
        self.chance = sign_reader.chance(self.signs)
        may_be_a_listing = self._statements.page_kind not in _KINDS_WITH_NO_CARDS
        if self._subject.card_attributes and (may_be_a_listing or self.chance >= _LEAST_CHANCE):
            self._find_cards(self._compiled.index_of[self._subject.card_attributes[0]])
            self.chance = sign_reader.chance(self.signs)

    def _find_cards(self, index: int) -> None:
        """Find the cards around the values of the attribute with this index, and add the signs that they give."""
        values = best_of(self.values.in_text(self._attribute_readers[index]), _LEAST_CARD_VALUE)
        values = [value for value in values if value.start >= self.values.headline]  # a basket may stand before it
        self._cards = cards_around(self.values.document, values)
        self.values.card_spans = [card.span for card in self._cards]
        first = min((value.start for value in values), default=None)
        is_in_a_card = first is not None and any(first in range(*card.span) for card in self._cards)
        if first is not None:
            kind = built_in.CARD_FIRST if is_in_a_card else built_in.VALUE_FIRST
            self.signs += self._compiled.sign_reader.built_in([kind])
        for number, _ in self._compiled.sign_reader.built_in([built_in.MANY_CARDS] if self._cards else []):
            self.signs.append((number, min(len(self._cards) / _MANY_CARDS, 1)))

    @cached_property
    def _own(self) -> OwnStatements:
        return self._compiled.statement_reader.of_subject(self._page, self._statements)

    def stated_by_item(self, index: int) -> Candidate | None:
        """Return the best value that the page's own schema.org item gives an attribute.

        It is weighed as a value that the text does not show. Training uses it to keep the model's trust in items.
        """
        reader = self._attribute_readers[index]
        stated = self._own.stated[index].items()
        texts = {number: texts for number, texts in stated if reader.evidence[number].kind == "schema"}
        return next(iter(pooled(reader, [*self.values.stated(reader, texts)], in_text=())), None)

    def ranked(self, index: int) -> list[Candidate]:
        """Return the candidates of the attribute with this index, the best first."""
        reader = self._attribute_readers[index]
        if index in self._own.of_variant:  # the URL names a variant that states it, and the text may show another
            return pooled(reader, [*self.values.stated(reader, self._own.stated[index])])
        ranked = self.values.ranked(reader, self._own.stated[index])
        if other := reader.attribute.differs_from:
            ruled_out = {key_of(candidate.value) for candidate in self.ranked(self._compiled.index_of[other])[:1]}
            return [candidate for candidate in ranked if key_of(candidate.value) not in ruled_out]
        return ranked

    def _instance(self, values: list[Candidate | None], chance: float) -> Instance | None:
        """Return the instance with these values, or None if it lacks a required value or has none.

        Its score is the mean probability of its values, times the `chance` that the page has such an instance.
        """
        for attribute, value in zip(self._entity.attributes, values, strict=True):
            if attribute.is_required and not value:
                return None
        chances = [self._subject.chance(candidate.log_odds) for candidate in values if candidate]
        return Instance(values, chance * statistics.fmean(chances)) if chances else None

    def _best(self, index: int, ranked: Sequence[Candidate]) -> Candidate | None:
        """Return the first of an attribute's candidates, unless it is likelier that the instance has no such value."""
        described = self._entity.attributes[index]
        is_expected = described.is_required or not is_sought_in_text(described)
        # `filled` is the share of the instances that have a value.
        is_taken = ranked and (is_expected or ranked[0].log_odds + logit(described.filled) >= 0)
        return ranked[0] if is_taken else None

    def _stated_values(self, stated: Stated) -> list[Candidate | None]:
        """Return the best value of each attribute in one item or card of a listing. `pooled` merges equal values."""
        return [
            self._best(index, pooled(reader, [*self.values.stated(reader, texts)])) if texts else None
            for index, (reader, texts) in enumerate(zip(self._attribute_readers, stated, strict=True))
        ]

    @cached_property
    def _values_of_cards(self) -> list[list[Candidate | None]]:
        """The values of each card. `card` evidence gives them, or else the best candidate in the card's text."""
        stated = self._compiled.card_reader.stated_in(self.values.document, self._cards)
        in_text = {
            index: self.values.best_in_cards(reader)
            for index, reader in enumerate(self._attribute_readers)
            if reader.attribute.name in self._subject.card_attributes
        }
        all_values = [*map(self._stated_values, stated)]
        for position, values in enumerate(all_values):
            for index, best in in_text.items():
                values[index] = values[index] or best[position]
        return all_values

    def _completed_from_cards(self, listed: list[list[Candidate | None]]) -> Iterator[list[Candidate | None]]:
        """Yield the values of each item. One that lacks what every card has, such as a price, is filled from its card.

        An item's card is the only one with the same value of the first attribute, which is usually the name.
        """
        in_every_card = self._compiled.index_of[self._subject.card_attributes[0]]
        cards_by_name: dict[Hashable, list[list[Candidate | None]]] = defaultdict(list)
        if not all(values[in_every_card] for values in listed):
            for of_card in self._values_of_cards:
                if name := of_card[0]:
                    cards_by_name[key_of(name.value)].append(of_card)
        for values in listed:
            cards = cards_by_name.get(key_of(values[0].value), []) if values[0] else []
            if len(cards) == 1 and not values[in_every_card]:
                yield [stated or shown for stated, shown in zip(values, cards[0], strict=True)]
            else:
                yield values

    def _distinct(self, listed: Iterable[list[Candidate | None]]) -> list[Instance]:
        """Return the distinct instances of a listing. One with only one value, such as a name, is just a link."""
        distinct = {}
        for values in listed:
            instance = self._instance(values, chance=1)
            if instance and sum(map(bool, values)) > 1:
                distinct[tuple(key_of(candidate and candidate.value) for candidate in values)] = instance
        return [*distinct.values()]

    def instances(self) -> list[Instance]:
        if self.is_about_one:
            values = [self._best(index, self.ranked(index)) for index in range(len(self._attribute_readers))]
            instance = self._instance(values, self.chance)
            return [instance] if instance else []
        if self._statements.is_error_page and self._subject.card_attributes:
            return []
        listed = [*map(self._stated_values, self._statements.listed)]
        if not self._cards or self._statements.page_kind in _KINDS_WITH_NO_CARDS:
            return self._distinct(listed)
        items = self._distinct(self._completed_from_cards(listed))
        if 2 * len(items) > len(self._cards):  # items are surer than cards, unless they miss much of the listing
            return items
        return max(items, self._distinct(self._values_of_cards), key=len)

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
        return {self._entity.name: [] if self.is_ruled_out else [*map(self._record_of, self.instances())]}
