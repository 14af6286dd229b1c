"""What a page states of an entity outside its running text. Wrappers read it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fastwrap.analysis.text import words_in
from fastwrap.base.limits import Limits
from fastwrap.elog.builder import Field, items, many, one
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import build
from fastwrap.induction.examples import as_list
from fastwrap.infer import built_in as forms
from fastwrap.model.description import STATED, Attribute, Entity, Evidence, Subject
from fastwrap.model.sources import sign_field, source_field

Stated = list[dict[int, list[str]]]  # for each attribute, by the number of its evidence

_MOST_ITEMS = 500
_LEAST_AGREEMENT = 0.6  # the share of an item's name that the headline or the title must have
_VOCABULARY = re.compile(r"(?i)\A(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)")
_MARKUP = re.compile(r"(?i)</?(?:p|br|li|a|b|i|em|strong|span|div|ol|ul)\b[^<>]*>|&(?:#[0-9]+|[a-z]+);")

_DEEPEST = 8


class Statements(NamedTuple):
    signs: list[tuple[int, float]]  # that the page is about one instance
    own_items: list[dict[str, Any]]  # those of that one
    listed: list[Stated]  # its items, if they are all of other things


def _plain_texts(value: Any, keys: Sequence[str], depth: int = 0) -> Iterator[str]:
    """An item stands for its text or its name, and a list of items for each of them."""
    if isinstance(value, list) and depth < _DEEPEST:
        yield from (text for each in value for text in _plain_texts(each, keys, depth + 1))
    elif isinstance(value, dict) and depth < _DEEPEST:
        term = value.get("@id") if _VOCABULARY.match(str(value.get("@id"))) else None  # such as schema.org/InStock
        yield from _plain_texts(next(filter(None, map(value.get, keys)), term), keys, depth + 1)
    elif isinstance(value, str):
        yield value


def _texts_of(stated: str | None, attribute: Attribute, evidence: Evidence) -> Iterator[str]:
    texts = [stated] if stated else []
    if evidence.kind != "schema":
        yield from texts
        return
    if stated and stated.startswith(('{"', "{}", '["', "[{")):
        keys = ("url", "contentUrl") if attribute.type == "url" else ("itemListElement", "text", "name", "value")
        with suppress(ValueError):  # a text may start so too
            texts = [*_plain_texts(json.loads(stated), keys)]
    for text in texts:
        is_markup = attribute.type != "url" and _MARKUP.search(text)
        text = _VOCABULARY.sub("", Page(text).text if is_markup else text).strip()
        yield text.partition("\n")[0] if attribute.type == "number" else text  # the former price may follow


class StatementReader:
    def __init__(self, entity: Entity, subject: Subject, limits: Limits):
        self._entity, self._signs = entity, subject.signs
        self._sources = {
            f"v{index}_{number}": (index, number)
            for index, attribute in enumerate(entity.attributes)
            for number, evidence in enumerate(attribute.evidence)
            if evidence.kind in STATED
        }
        of_page: dict[str, Field | str] = {
            "headline": many("title, h1"),
            "shared_as": source_field("meta", ("og:title",)),
        }
        of_subject: dict[str, Field | str] = {}
        of_item: dict[str, Field | str] = {"name": one().json("name || headline")}
        for key, (at, number) in self._sources.items():
            evidence = entity.attributes[at].evidence[number]
            (of_item if evidence.kind == "schema" else of_subject)[key] = source_field(evidence.kind, evidence.match)
        of_page |= {f"s{index}": sign_field(*sign.match) for index, sign in enumerate(subject.signs) if sign.match}
        of_page |= {
            "error": sign_field(*forms.ERROR_SIGN),
            "item": items(subject.item_type).range(1, _MOST_ITEMS).fields(of_item),
        }
        self._wrapper = build(of_page, limits=limits)
        self._subject_wrapper = build(of_subject, limits=limits) if of_subject else None

    def _stated(self, records: Sequence[dict[str, Any]]) -> Stated:
        """A list comes from the first record that has it."""
        stated: Stated = [{} for _ in self._entity.attributes]
        for key, (at, number) in self._sources.items():
            attribute = self._entity.attributes[at]
            for record in records:
                found = (_texts_of(each, attribute, attribute.evidence[number]) for each in as_list(record.get(key)))
                texts = [text for own in found for text in own if text]
                if attribute.is_list and len(texts) == 1:  # a list that is written as one text
                    texts = [line for line in map(str.strip, texts[0].splitlines()) if line]
                if texts and not (attribute.is_list and number in stated[at]):
                    stated[at].setdefault(number, []).extend(texts)
        return stated

    def read(self, page: Page) -> Statements:
        record = self._wrapper.extract(page)
        headline, found = set(words_in(" ".join(record["headline"][:10] + record["shared_as"][:1]))), record["item"]
        names = [set(words_in(item["name"] or "")) for item in found]
        shares = [len(name & headline) / len(name) if name else 0 for name in names]
        best = max(shares, default=0)
        has_one = len({frozenset(name) for name in names if name}) <= 1 and len(found) - sum(map(bool, names)) <= 1
        own = [each for each, share in zip(found, shares, strict=True) if share >= max(best - 0.01, _LEAST_AGREEMENT)]
        if len(found) == 1 and not names[0]:  # it leaves its name to the page
            own = found
        form = forms.OWN_ITEM if own else None if not found else forms.LONE_ITEM if has_one else forms.OTHERS_ITEMS
        shown = {form, forms.ERROR_PAGE if record["error"] else None}
        return Statements(
            [(index, 1.0) for index, sign in enumerate(self._signs) if record.get(f"s{index}") or sign.kind in shown],
            found if form == forms.LONE_ITEM else own,
            [self._stated([each]) for each in found] if form == forms.OTHERS_ITEMS else [],
        )

    def of_subject(self, page: Page, statements: Statements) -> Stated:
        return self._stated(
            [self._subject_wrapper.extract(page) if self._subject_wrapper else {}, *statements.own_items]
        )
