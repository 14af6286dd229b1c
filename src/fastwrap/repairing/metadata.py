"""What a page says of itself in ways that outlast a redesign: its items, its meta tags, and what the models find."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from fastwrap.base.errors import PageError
from fastwrap.engine.ready import ready_files
from fastwrap.induction.json_rules import type_of_item, values_in
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import as_list
from fastwrap.infer.api import Inferrer


class MetadataSource(NamedTuple):
    kind: str  # item, meta, model or headline
    name: str


@cache
def _models() -> list[Inferrer]:
    return [*map(Inferrer, ready_files(".trained.json").values())]


def _of_items(sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for item in sample.items:
        kind = type_of_item(item) or ""
        kind = "Article" if kind.endswith(("Article", "Posting")) else kind  # a site may change which it says
        yield from ((MetadataSource("item", f"{kind}.{path}"), text) for path, text in values_in(item))


def _of_markup(sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for node, name in enumerate(sample.names):
        if name == "meta" and (content := sample.attributes[node].get("content")):
            attributes = sample.attributes[node]
            key = attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
            yield from [(MetadataSource("meta", key.lower()), content)] if key else []
    for name in ("h1", "title"):
        texts = (sample.text_of(node) for node, own in enumerate(sample.names) if own == name)
        yield MetadataSource("headline", name), next(filter(None, texts), "")


def _of_models(sample: SamplePage) -> Iterator[tuple[MetadataSource, str]]:
    for model in _models():
        with suppress(PageError):
            for entity, instances in model.extract(sample.page).items():
                values = (
                    pair for instance in instances for pair in instance.items() if pair[0] not in ("_score", "text")
                )
                yield from (
                    (MetadataSource("model", f"{entity}.{k}"), it)
                    for k, own in values
                    for it in as_list(own)
                    if isinstance(it, str)
                )


def metadata_of(sample: SamplePage) -> dict[MetadataSource, list[str]]:
    said: dict[MetadataSource, dict[str, None]] = defaultdict(dict)
    for source, text in (*_of_items(sample), *_of_markup(sample), *_of_models(sample)):
        if text.strip():
            said[source][text.strip()] = None
    return {source: [*texts] for source, texts in said.items()}
