"""Makes fields from the schema.org items that a template's pages are about, such as a Product or a Recipe."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.elog import program as elog
from fastwrap.induction.discover.field_drafts import DraftField
from fastwrap.induction.discover.naming import as_name
from fastwrap.induction.json_rules import SITE_TYPES, rule_for_property, type_of_item, values_in
from fastwrap.induction.sample_pages import SamplePage

# One site writes a recipe's steps as texts, as items, and as sections of items. This path reads all three.
_STEPS = "recipeInstructions[].[itemListElement || @][][].[text || @][]"
_PATHS_OF_STEPS = ("recipeInstructions", "recipeInstructions.text", "recipeInstructions.itemListElement.text")
_ALWAYS_SINGLE = ("title", "image", "date", "price", "currency", "availability", "yield")
_TYPES = {"price": "number", "image": "url"}
_ALWAYS_LISTS = ("recipeIngredient", _STEPS)

# The paths that come first, with the names of their fields.
_MAIN_PROPERTIES = {
    "name": "title",
    "headline": "title",
    "title": "title",
    "offers.price": "price",
    "offers.priceCurrency": "currency",
    "sku": "sku",
    "brand.name": "brand",
    "offers.availability": "availability",
    "author.name": "author",
    "author": "author",
    "datePublished": "date",
    "startDate": "date",
    "recipeIngredient": "ingredients",
    _STEPS: "instructions",
    "address.streetAddress": "address",
    "telephone": "phone",
    "articleBody": "text",
    "description": "description",
    "image": "image",
    "image.url": "image",
}
_RANKS = {path: rank for rank, path in enumerate(_MAIN_PROPERTIES)}
_TECHNICAL = re.compile(
    "@|Action|OfPage|PartOf|Count|Modified|[uU]rl|interaction|publisher|thumbnail|Instructions|sameAs|"
    r"^(?:comment|review|video|logo|width|height|(?:image|author|offers)\.)"
)


class _Property(NamedTuple):
    item_type: str
    path: str

    @property
    def rank(self) -> int:
        return _RANKS.get(self.path, len(_RANKS) + self.path.count("."))

    @property
    def field_name(self) -> str:
        """The standard name of a main property, and for another its last step, as `yield` is for `recipeYield`."""
        if self.path in _MAIN_PROPERTIES:
            return _MAIN_PROPERTIES[self.path]
        _, _, last = self.path.removesuffix(".name").removesuffix(".text").removesuffix(".url").rpartition(".")
        return as_name(last.removeprefix(self.item_type.lower())) or "value"


def _stated_values(sample: SamplePage) -> Iterator[tuple[_Property, str]]:
    """Yield the plain values of each item that is the only one of its type on the page."""
    counts = Counter(map(type_of_item, sample.items))
    for item in sample.items:
        item_type = type_of_item(item)
        if item_type and counts[item_type] == 1 and item_type not in SITE_TYPES and not item_type.endswith("Action"):
            for written_path, text in values_in(item):
                path = _STEPS if written_path in _PATHS_OF_STEPS else written_path
                is_plain = path.count(".") < 2 and not _TECHNICAL.search(path)
                if text.strip() and (is_plain or path in _MAIN_PROPERTIES):
                    yield _Property(item_type, path), text


def item_fields(samples: Sequence[SamplePage]) -> list[DraftField]:
    """Return a field for each property that most pages have and that varies or is a main one, the main ones first."""
    texts_by_page: dict[_Property, dict[int, list[str]]] = {}
    for page, sample in enumerate(samples):
        for stated, text in _stated_values(sample):
            texts_by_page.setdefault(stated, {}).setdefault(page, []).append(text)
    constant = {stated for stated, texts in texts_by_page.items() if len(set(map(tuple, texts.values()))) == 1}
    # An item with the same name on every page describes the site.
    of_site = {stated.item_type for stated in constant if stated.path == "name" and len(texts_by_page[stated]) > 1}
    # A page about a recipe also has an item for its article, which says less.
    main_counts = Counter(stated.item_type for stated in texts_by_page if stated.path in _MAIN_PROPERTIES)
    fields: dict[str, DraftField] = {}
    for stated in sorted(
        texts_by_page, key=lambda stated: (stated.rank, stated in constant, -main_counts[stated.item_type])
    ):
        texts, name = texts_by_page[stated], stated.field_name
        is_telling = stated.item_type not in of_site and (stated not in constant or stated.path in _MAIN_PROPERTIES)
        is_new = name not in fields and all(texts != field.texts for field in fields.values())
        if is_telling and is_new and len(texts) > len(samples) / 2:
            rule = rule_for_property(stated.item_type, stated.path, name)
            has_several = stated.path in _ALWAYS_LISTS or any(len(on_page) > 1 for on_page in texts.values())
            is_one = name in _ALWAYS_SINGLE or not has_several
            value_type = elog.Type(_TYPES[name]) if name in _TYPES else None
            fields[name] = DraftField(name, rule, is_one, value_type, sample=next(iter(texts.values()))[0], texts=texts)
    return list(fields.values())
