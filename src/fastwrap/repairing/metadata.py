"""Reads what outlasts a page's redesign: its items, its meta tags, and what the built-in models of `infer` find."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from fastwrap.base.errors import PageError
from fastwrap.engine.ready import ready_files
from fastwrap.induction.examples import as_list
from fastwrap.induction.json_rules import type_of_item, values_in
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.infer.api import Inferrer


class MetadataSource(NamedTuple):
    kind: str  # item, meta, model or headline
    name: str  # such as Recipe.recipeIngredient or og:title

    @property
    def property_name(self) -> str:
        _, _, after_type = self.name.partition(".")
        return after_type or self.name


@cache
def _models() -> list[Inferrer]:
    return [*map(Inferrer, ready_files(".trained.json").values())]


def _of_items(sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for item in sample.items:
        item_type = type_of_item(item) or ""
        if item_type.endswith(("Article", "Posting")):  # a site may change which kind of article it says
            item_type = "Article"
        for path, text in values_in(item):
            yield MetadataSource("item", f"{item_type}.{path}"), text


def _of_markup(sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for name, attributes in zip(sample.names, sample.attributes, strict=True):
        key = attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
        if name == "meta" and key and attributes.get("content"):
            yield MetadataSource("meta", key.lower()), attributes["content"]
    headlines = (sample.text_of(heading) for heading in sample.headings if sample.names[heading] == "h1")
    yield MetadataSource("headline", "h1"), next(filter(None, headlines), "")
    yield MetadataSource("headline", "title"), sample.title


def _of_model(model: Inferrer, sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for entity, instances in model.extract(sample.page).items():
        for attribute, value in (member for instance in instances for member in instance.items()):
            for text in as_list(value):
                if isinstance(text, str) and attribute != "text":  # the main text has features of its own
                    yield MetadataSource("model", f"{entity}.{attribute}"), text


def metadata_of(sample: SamplePage) -> dict[MetadataSource, list[str]]:
    """Return the distinct texts of each source."""
    stated = [*_of_items(sample), *_of_markup(sample)]
    for model in _models():
        with suppress(PageError):
            stated += _of_model(model, sample)
    texts = defaultdict(list)
    for source, text in stated:
        if text.strip():
            texts[source].append(text.strip())
    return {source: list(dict.fromkeys(of_source)) for source, of_source in texts.items()}
