"""What a page says of itself in ways that outlast a redesign: its items, its meta tags, and what the models find."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from fastwrap.base.errors import PageError
from fastwrap.engine.ready import ready_files
from fastwrap.infer.api import Inferrer
from fastwrap.learning.induction import as_list
from fastwrap.learning.json_paths import type_of_item, values_in
from fastwrap.learning.sample_pages import SamplePage


class Witness(NamedTuple):
    kind: str  # item, meta, model or headline
    name: str


@cache
def _models() -> list[Inferrer]:
    return [*map(Inferrer, ready_files(".trained.json").values())]


def _of_items(sheet: SamplePage) -> Iterator[tuple[Witness, str]]:
    for item in sheet.items:
        kind = type_of_item(item) or ""
        kind = "Article" if kind.endswith(("Article", "Posting")) else kind  # a site may change which it says
        yield from ((Witness("item", f"{kind}.{path}"), text) for path, text in values_in(item))


def _of_markup(sheet: SamplePage) -> Iterator[tuple[Witness, str]]:
    for node, name in enumerate(sheet.names):
        if name == "meta" and (content := sheet.attributes[node].get("content")):
            attributes = sheet.attributes[node]
            key = attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
            yield from [(Witness("meta", key.lower()), content)] if key else []
    for name in ("h1", "title"):
        texts = (sheet.text_of(node) for node, own in enumerate(sheet.names) if own == name)
        yield Witness("headline", name), next(filter(None, texts), "")


def _of_models(sheet: SamplePage) -> Iterator[tuple[Witness, str]]:
    for model in _models():
        with suppress(PageError):
            for entity, instances in model.extract(sheet.page).items():
                values = (
                    pair for instance in instances for pair in instance.items() if pair[0] not in ("_score", "text")
                )
                yield from (
                    (Witness("model", f"{entity}.{k}"), it)
                    for k, own in values
                    for it in as_list(own)
                    if isinstance(it, str)
                )


def testimony(sheet: SamplePage) -> dict[Witness, list[str]]:
    said: dict[Witness, dict[str, None]] = defaultdict(dict)
    for witness, text in (*_of_items(sheet), *_of_markup(sheet), *_of_models(sheet)):
        if text.strip():
            said[witness][text.strip()] = None
    return {witness: [*texts] for witness, texts in said.items()}
