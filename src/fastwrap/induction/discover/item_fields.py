"""Makes fields from the schema.org items that a template's pages are about, such as a Product or a Recipe."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.induction.discover.field_drafts import DraftField
from fastwrap.induction.discover.naming import as_name
from fastwrap.induction.json_rules import SITE_TYPES, rule_for_property, type_of_item, values_in
from fastwrap.induction.sample_pages import SamplePage

_MAIN_PROPERTIES = """
    name headline title offers.price offers.priceCurrency sku brand.name offers.availability author.name author
    datePublished startDate recipeIngredient recipeInstructions.text recipeInstructions address.streetAddress telephone
    description image image.url""".split()
_TECHNICAL = re.compile("@|Action|OfPage|PartOf")


class _Property(NamedTuple):
    item_type: str
    path: str

    @property
    def rank(self) -> int:
        if self.path in _MAIN_PROPERTIES:
            return _MAIN_PROPERTIES.index(self.path)
        return len(_MAIN_PROPERTIES) + self.path.count(".")

    @property
    def field_name(self) -> str:
        """`brand` for `brand.name`, and `price` for `offers.price`."""
        _, _, last = self.path.removesuffix(".name").removesuffix(".text").removesuffix(".url").rpartition(".")
        return as_name(last) or "value"


def _stated_values(sample: SamplePage) -> Iterator[tuple[_Property, str]]:
    """Yield the plain values of each item that is the only one of its type on the page."""
    counts = Counter(map(type_of_item, sample.items))
    for item in sample.items:
        item_type = type_of_item(item)
        if item_type and counts[item_type] == 1 and item_type not in SITE_TYPES and not item_type.endswith("Action"):
            for path, text in values_in(item):
                if text.strip() and path.count(".") < 2 and not _TECHNICAL.search(path):
                    yield _Property(item_type, path), text


def item_fields(samples: Sequence[SamplePage]) -> list[DraftField]:
    """Return a field for each property that most pages have and that varies or is a main one, the main ones first."""
    texts_by_page: dict[_Property, dict[int, list[str]]] = {}
    for page, sample in enumerate(samples):
        for stated, text in _stated_values(sample):
            texts_by_page.setdefault(stated, {}).setdefault(page, []).append(text)
    constant = {stated for stated, texts in texts_by_page.items() if len(set(map(tuple, texts.values()))) == 1}
    fields, taken = [], []
    for stated in sorted(texts_by_page, key=lambda stated: (stated.rank, stated in constant)):
        texts = texts_by_page[stated]
        is_telling = stated not in constant or stated.path in _MAIN_PROPERTIES
        if is_telling and len(texts) > len(samples) / 2 and texts not in taken:
            taken.append(texts)
            rule = rule_for_property(stated.item_type, stated.path, stated.field_name)
            is_one = all(len(on_page) == 1 for on_page in texts.values())
            fields.append(DraftField(stated.field_name, rule, is_one, sample=next(iter(texts.values()))[0]))
    return fields
