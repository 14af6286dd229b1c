"""Finds the variant of an item that a page's URL names, such as the size that `?variant=22` selects.

An item is a schema.org object as JSON. Its variants are the members of a list such as `offers`, each with its own URL.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from fastwrap.induction.examples import as_list

Item = dict[str, Any]


class Variant(NamedTuple):
    narrowed: Item  # the item without its other variants
    alone: Item  # the item with nothing but this variant


def _urls_of(member: Any, keys: Sequence[str]) -> Iterator[str]:
    """Yield the URL of a variant, and those of its own variants, as a size has offers."""
    if isinstance(member, dict):
        if isinstance(member.get("url"), str):
            yield member["url"]
        for key in keys:
            for inner in as_list(member.get(key)):
                yield from _urls_of(inner, ())


def _selects(page_url: str, variant_url: str) -> bool:
    """Return whether the page's URL has the variant's path and all of its parameters.

    It may have other parameters too, and more steps before the path, such as those of a category.
    """
    with suppress(ValueError):
        page, variant = urlsplit(page_url), urlsplit(urljoin(page_url, variant_url))
        parameters = set(parse_qsl(variant.query))
        is_same_path = page.path.rstrip("/").endswith(variant.path.rstrip("/"))
        return is_same_path and bool(parameters) and parameters <= set(parse_qsl(page.query))
    return False


def variant_named_by(url: str, items: Sequence[Item], keys: Sequence[str]) -> Variant | None:
    """Return the only variant, under one of an item's `keys`, that the URL selects."""
    for item in items:
        for key in keys:
            members = as_list(item.get(key))
            named = [member for member in members if any(_selects(url, own) for own in _urls_of(member, keys))]
            if len(named) == 1 and len(members) > 1:
                return Variant(item | {key: named[0]}, {"@type": item.get("@type"), key: named[0]})
    return None
