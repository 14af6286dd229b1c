"""Reads what a page states about its subject outside its running text: in schema.org items, meta tags and the like.

A subject is an entity that a whole page may be about, such as a product. An item is a schema.org object of its type, in
JSON-LD, microdata or RDFa. The page's own items are those whose name agrees with its headline. A sign (signs.py) is
evidence that a page is about one subject. All of this is read by wrappers that are built from the model's evidence.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fastwrap.analysis.text import words_in
from fastwrap.base.limits import Limits
from fastwrap.elog.builder.field import Field, items, many, one
from fastwrap.engine.building import build
from fastwrap.engine.page import Page
from fastwrap.induction.examples import as_list
from fastwrap.infer import built_in
from fastwrap.infer.signs import SignReader
from fastwrap.infer.variants import variant_named_by
from fastwrap.model.description import STATED, Attribute, Entity, Evidence, Subject
from fastwrap.model.sources import sign_field, source_field

Stated = list[dict[int, list[str]]]  # for each attribute, the stated texts by the number of the evidence that gave them

_MOST_ITEMS = 500
_MOST_HEADLINES = 10  # `title` and `h1` elements whose words an item's name is compared with
_LEAST_AGREEMENT = 0.6  # the share of an item's name that the headline or the title must have
_AGREEMENT_MARGIN = 0.01  # an item whose share is this near the best one's is the page's own too
_DEEPEST = 8  # levels of JSON that are searched for texts

_VOCABULARY = re.compile(r"(?i)\A(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)")
_ITEM_NUMBER = re.compile(r"(?:\A|(?<=[.!?。])\s*)([0-9]{1,2})[.)]\s+")  # after the end of a sentence
_MARKUP = re.compile(r"(?i)</?(?:p|br|li|a|b|i|em|strong|span|div|ol|ul)\b[^<>]*>|&(?:#[0-9]+|[a-z]+);")


class Statements(NamedTuple):
    signs: list[tuple[int, float]]  # the number and strength of each sign that the page has
    own_items: list[dict[str, Any]]  # the items of what the page is about
    listed: list[Stated]  # what each item states, if the items are all of other things, as on a listing
    of_page_model: dict[str, Any]  # the values of the evidence `page`, if it has been read
    page_kind: str | None = None  # if a sign or a search for cards needs it
    is_error_page: bool = False


NO_STATEMENTS = Statements([], [], [], {})


class OwnStatements(NamedTuple):
    """What a page states about its own subject."""

    stated: Stated
    of_variant: frozenset[int] = frozenset()  # the attributes whose values are those of the variant in the URL


class _Source(NamedTuple):
    """A piece of evidence that states values."""

    attribute_index: int
    number: int  # in the attribute's evidence


def _plain_texts(value: Any, keys: Sequence[str], depth: int = 0) -> Iterator[str]:
    """Yield the texts of a JSON value. An object stands for the first of the `keys` that it has a value for."""
    if isinstance(value, list) and depth < _DEEPEST:
        for member in value:
            yield from _plain_texts(member, keys, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        term = value.get("@id") if _VOCABULARY.match(str(value.get("@id"))) else None  # such as schema.org/InStock
        yield from _plain_texts(next(filter(None, map(value.get, keys)), term), keys, depth + 1)
    elif isinstance(value, str):
        yield value


def _texts_of(stated: str | None, attribute: Attribute, evidence: Evidence) -> Iterator[str]:
    """Yield the texts in a stated value. An item's value loses its JSON, its HTML and the prefix schema.org/."""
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


def _numbered_parts(text: str) -> list[str]:
    """Split a text such as "1. Chop. 2. Fry." at its numbers, which must start it and count up from 1."""
    parts, start, expected = [], 0, 1
    for number in _ITEM_NUMBER.finditer(text):
        if int(number[1]) == expected and (expected > 1 or not number.start()):
            parts.append(text[start : number.start()].strip())
            start, expected = number.end(), expected + 1
    return [*parts[1:], text[start:].strip()] if len(parts) > 1 else [text]


def _classify_items(record: dict[str, Any]) -> tuple[str | None, list[dict[str, Any]]]:
    """Return the kind of sign that a page's items give, if it has any, and the items of what the page is about."""
    page_items = record["item"]
    if not page_items:
        return None, []
    names = [set(words_in(item["name"] or "")) for item in page_items]
    if len(page_items) == 1 and not names[0]:  # the item leaves its name to the page
        return built_in.OWN_ITEM, page_items
    headline_words = set(words_in(" ".join(record["headline"][:_MOST_HEADLINES] + record["shared_as"][:1])))
    shares = [len(name & headline_words) / len(name) if name else 0 for name in names]
    least_share = max(max(shares) - _AGREEMENT_MARGIN, _LEAST_AGREEMENT)
    if agreeing := [item for item, share in zip(page_items, shares, strict=True) if share >= least_share]:
        return built_in.OWN_ITEM, agreeing
    distinct_names = {frozenset(name) for name in names if name}
    nameless_count = sum(not name for name in names)
    if len(distinct_names) <= 1 and nameless_count <= 1:
        return built_in.LONE_ITEM, page_items
    return built_in.OTHERS_ITEMS, []


class StatementReader:
    """Has a wrapper for the page model, one for a page's signs and items, and one for a subject's other statements."""

    def __init__(self, entity: Entity, subject: Subject, signs: SignReader, limits: Limits):
        self._entity, self._signs = entity, signs
        self._sources: dict[str, _Source] = {}  # by their key in a wrapper's record
        item_fields: dict[str, Field | str] = {"name": one().json("name || headline")}
        subject_fields: dict[str, Field | str] = {}
        model_fields: dict[str, Field | str] = {}
        for index, attribute in enumerate(entity.attributes):
            for number, evidence in enumerate(attribute.evidence):
                if evidence.kind in STATED and evidence.kind != "card":
                    key = f"v{index}_{number}"
                    self._sources[key] = _Source(index, number)
                    fields = {"schema": item_fields, "page": model_fields}.get(evidence.kind, subject_fields)
                    fields[key] = source_field(evidence.kind, evidence.match)
        page_fields: dict[str, Field | str] = {
            "headline": many("title, h1"),
            "shared_as": source_field("meta", ("og:title",)),
            **signs.fields,
            "error": sign_field(*built_in.ERROR_SIGN),
            "item": items(subject.item_type).range(1, _MOST_ITEMS).fields(item_fields),
        }
        self._model_wrapper = None  # it reads the page's kind. The page model's values come with that at no cost.
        if subject.card_attributes or any(sign.kind == "page" for sign in subject.signs):
            model_fields |= {"kind": source_field("page", ("kind",)).first(), "error": page_fields["error"]}
            self._model_wrapper = build(model_fields, limits=limits)
        else:
            subject_fields |= model_fields
        self._needs_only_page_model = all(
            any(evidence.kind == "page" for evidence in attribute.evidence) for attribute in entity.attributes
        ) and not any(sign.kind in ("sign", "markup") for sign in subject.signs)
        self._page_wrapper = build(page_fields, limits=limits)
        self._variant_keys = subject.variants
        if subject.variants:
            self._json_wrapper = build({"item": items(subject.item_type).range(1, _MOST_ITEMS)}, limits=limits)
        self._subject_wrapper = build(subject_fields, limits=limits) if subject_fields else None

    def _stated(self, records: Sequence[dict[str, Any]]) -> Stated:
        """Return the texts that some records of the wrappers state. A list comes from the first record that has it."""
        stated: Stated = [{} for _ in self._entity.attributes]
        for key, (index, number) in self._sources.items():
            attribute = self._entity.attributes[index]
            for record in records:
                texts: list[str] = []
                for value in as_list(record.get(key)):
                    texts += filter(None, _texts_of(value, attribute, attribute.evidence[number]))
                if attribute.is_list and len(texts) == 1:  # a list that is written as one text
                    texts = [line for line in map(str.strip, texts[0].splitlines()) if line]
                if attribute.usual_count and len(texts) == 1:
                    texts = _numbered_parts(texts[0])
                if texts and not (attribute.is_list and number in stated[index]):
                    stated[index].setdefault(number, []).extend(texts)
        return stated

    def read(self, page: Page) -> Statements:
        """Return the page's signs and items. The items are not read if the page model has said all that is needed."""
        found = self._model_wrapper.extract(page) if self._model_wrapper else {}
        page_kind = found.get("kind")
        signs = self._signs.of_page_kind(page_kind)
        if signs and self._needs_only_page_model and not found["error"]:
            return Statements(signs, [], [], found, page_kind)
        record = self._page_wrapper.extract(page)
        item_sign, own_items = _classify_items(record)
        signs += self._signs.in_markup(page, record)
        signs += self._signs.built_in((item_sign, built_in.ERROR_PAGE if record["error"] else None))
        listed = [self._stated([item]) for item in record["item"]] if item_sign == built_in.OTHERS_ITEMS else []
        return Statements(signs, own_items, listed, found, page_kind, is_error_page=bool(record["error"]))

    def _variant_records(self, page: Page) -> list[dict[str, Any]]:
        """Return the records of the item narrowed to the variant that the URL names, and of that variant alone."""
        if not (self._variant_keys and page.url and "?" in page.url):
            return []
        page_items = [json.loads(item) for item in self._json_wrapper.extract(page)["item"]]
        variant = variant_named_by(page.url, page_items, self._variant_keys)
        # The model's paths are read by the engine, so each item becomes a page again.
        scripts = (json.dumps(item).replace("<", "\\u003c") for item in variant or ())
        pages = (f'<script type="application/ld+json">{script}</script>' for script in scripts)
        return [record for html in pages for record in self._page_wrapper.extract(html)["item"][:1]]

    def of_subject(self, page: Page, statements: Statements) -> OwnStatements:
        """Return all that the page states about its subject, outside its items and in its own items.

        What the variant that the URL names states replaces all other sources, which may describe another variant.
        """
        outside_items = self._subject_wrapper.extract(page) if self._subject_wrapper else {}
        match self._variant_records(page):
            case [narrowed, alone]:
                of_item = self._stated([statements.of_page_model, outside_items, narrowed])
                of_variant = self._stated([alone])
                stated = [own or general for own, general in zip(of_variant, of_item, strict=True)]
                return OwnStatements(stated, frozenset(index for index, own in enumerate(of_variant) if own))
        return OwnStatements(self._stated([statements.of_page_model, outside_items, *statements.own_items]))
