"""JMESPath expressions for a value in a page's schema.org items, or in a script of JSON."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from fastwrap.concepts.item_types import direct_subtypes
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.evaluator import Proposal, selecting
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.wanted_values import Wanted, as_string

_DEEPEST, _DEEPEST_IN_ITEM = 12, 4
_MOST_PATHS = 12
# Any page of a site has these, whatever it is about.
OF_THE_SITE = frozenset(
    "WebSite WebPage Organization Person ImageObject BreadcrumbList ListItem VideoObject SearchAction".split()
)


def member_step(name: str) -> str | None:
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return name
    return json.dumps(name) if re.fullmatch(r"[ -\[\]-~]+", name) and '"' not in name else None


def type_of_item(item: dict[str, Any]) -> str | None:
    kind = item.get("@type")
    kind = kind[0] if isinstance(kind, list) and kind else kind
    return kind if isinstance(kind, str) and kind.isascii() and kind.isalnum() else None


def values_in(item: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text of an item with its path, in which lists do not show."""
    if isinstance(item, str):
        yield path, item
    elif isinstance(item, list):
        yield from (pair for each in item for pair in values_in(each, path, depth))
    elif isinstance(item, dict) and depth < _DEEPEST_IN_ITEM:
        for name, member in item.items():
            if name != "@type" and (step := member_step(name)):
                yield from values_in(member, f"{path}.{step}" if path else step, depth + 1)


def from_item(kind: str, path: str, field: str) -> Proposal:
    """A property that is named like the field is the likeliest. An inner item is found however deep it lies."""
    is_named = any(word[:6] in path.lower() for word in re.findall("[a-z]{3,}", field.lower()))
    cost = 1.2 if is_named or path in ("text", "headline") else 1.5 if path == "name" else 2.0
    cost += 0.1 * path.count(".") + 0.1 * path.endswith(".name") + 1.0 * (kind in OF_THE_SITE)
    written = kind if kind in direct_subtypes() else f"schema:{kind}"  # or it would pass for a typing mistake
    return Proposal((Stage(elog.SubItem(written)), Stage(elog.SubJson(path))), cost)


def _by_item(sample: SamplePage, is_it: Callable[[str], bool], field: str) -> Iterator[Proposal]:
    found = {
        (kind, path)
        for item in sample.items
        if (kind := type_of_item(item))
        for path, it in values_in(item)
        if is_it(it)
    }
    return (from_item(*each, field) for each in sorted(found)[: 2 * _MOST_PATHS])


def _paths(value: Any, is_it: Callable[[str], bool], depth: int) -> Iterator[tuple[str, float]]:
    if isinstance(value, str) and is_it(value):
        yield "", 0.0
    elif isinstance(value, dict) and depth < _DEEPEST:
        for name, member in value.items():
            for rest, cost in _paths(member, is_it, depth + 1):
                if step := member_step(name):
                    yield f".{step}{rest}", cost + 0.1
    elif isinstance(value, list) and depth < _DEEPEST:
        for index, item in enumerate(value):
            for rest, cost in _paths(item, is_it, depth + 1):
                if isinstance(item, dict) and isinstance(item.get("@type"), str) and (kind := type_of_item(item)):
                    yield f"""[?"@type"=='{kind}']{rest}""", cost + 0.1
                yield f"[]{rest}", cost + 0.3
                yield f"[{index}]{rest}", cost + (0.8 if not index else 2.5)


def _script_selector(attributes: dict[str, str]) -> str:
    if attributes["type"] == "application/ld+json":
        return "script[type='application/ld+json']"
    has_id = re.fullmatch(r"[A-Za-z_][\w-]*", attributes.get("id", ""))
    return f"script#{attributes['id']}" if has_id else "script[type*='json']"


def by_json(sample: SamplePage, wanted: Wanted, field: str = "") -> Iterator[Proposal]:
    def is_it(text: str) -> bool:
        return len(text) < 8 * len(wanted.text) + 80 and wanted.is_met_by(sample, as_string(text))

    if wanted.span:
        return
    yield from _by_item(sample, is_it, field)
    for node, document in sample.json_scripts:
        script = selecting(elog.Selector("css", _script_selector(sample.attributes[node])), 2.8)
        for path, cost in islice(_paths(document, is_it, 0), _MOST_PATHS):
            expression = path.removeprefix(".") + (" | []" if path.count("[") > 1 else "")
            yield script.then(elog.SubJson(expression or "@"), cost)
