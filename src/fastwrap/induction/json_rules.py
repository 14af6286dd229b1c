"""Proposes rules for a value in a page's schema.org items or in a script of JSON. Their paths are JMESPath."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from fastwrap.base.scorer import ZERO, Score
from fastwrap.concepts.item_types import direct_subtypes
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.proposals import Proposal, css, selecting
from fastwrap.induction.sample_pages import SamplePage, as_string
from fastwrap.induction.wanted_values import Wanted

# Any page of a site has items of these types, whatever the page is about.
SITE_TYPES = frozenset(
    "WebSite WebPage Organization Person ImageObject BreadcrumbList ListItem VideoObject SearchAction".split()
)

_DEEPEST_IN_SCRIPT, _DEEPEST_IN_ITEM = 12, 4
_MOST_PATHS_IN_SCRIPT, _MOST_PATHS_IN_ITEMS = 12, 24

IsWanted = Callable[[str], bool]


def _member_step(name: str) -> str | None:
    """Return a member's name as JMESPath spells it, or None if a rule cannot hold it."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return name
    is_printable_ascii = name.isascii() and name.isprintable()
    return json.dumps(name) if name and is_printable_ascii and '"' not in name and "\\" not in name else None


def type_of_item(item: dict[str, Any]) -> str | None:
    item_type = item.get("@type")
    if isinstance(item_type, list) and item_type:
        item_type = item_type[0]
    return item_type if isinstance(item_type, str) and item_type.isascii() and item_type.isalnum() else None


def values_in(item: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each value in an item, such as `offers.price`. A path passes through lists."""
    if isinstance(item, str):
        yield path, item
    elif isinstance(item, list):
        for member in item:
            yield from values_in(member, path, depth)
    elif isinstance(item, dict) and depth < _DEEPEST_IN_ITEM:
        for name, member in item.items():
            if name != "@type" and (step := _member_step(name)):
                yield from values_in(member, f"{path}.{step}" if path else step, depth + 1)


def rule_for_property(item_type: str, path: str, field: str) -> Proposal:
    """Return the rule that reads a path in every item of a type."""
    is_named_like_field = any(word[:6] in path.lower() for word in re.findall("[a-z]{3,}", field.lower()))
    fits_field = is_named_like_field or path in ("text", "headline")
    cost = rule_cost(
        from_item=1,
        property_fits_field=fits_field,
        property_is_another=not fits_field and path != "name",
        property_depth=path.count("."),
        property_is_inner_name=path.endswith(".name"),
        item_is_of_the_site=item_type in SITE_TYPES,
    )
    if item_type not in direct_subtypes():  # without the prefix, it would pass for a typing mistake
        item_type = f"schema:{item_type}"
    return Proposal((Stage(elog.SubItem(item_type)), Stage(elog.SubJson(path))), cost)


def _rules_in_items(sample: SamplePage, is_wanted: IsWanted, field: str) -> Iterator[Proposal]:
    found = set()
    for item in sample.items:
        if item_type := type_of_item(item):
            found |= {(item_type, path) for path, text in values_in(item) if is_wanted(text)}
    for item_type, path in sorted(found)[:_MOST_PATHS_IN_ITEMS]:
        yield rule_for_property(item_type, path, field)


def _paths_in_json(value: Any, is_wanted: IsWanted, depth: int = 0) -> Iterator[tuple[str, Score]]:
    """Yield each path to the wanted text. An item of a list is reached by its type, with all others, or by position."""
    if isinstance(value, str) and is_wanted(value):
        yield "", ZERO
    elif isinstance(value, dict) and depth < _DEEPEST_IN_SCRIPT:
        for name, member in value.items():
            for rest, cost in _paths_in_json(member, is_wanted, depth + 1):
                if step := _member_step(name):
                    yield f".{step}{rest}", cost + rule_cost(json_members=1)
    elif isinstance(value, list) and depth < _DEEPEST_IN_SCRIPT:
        for index, item in enumerate(value):
            for rest, cost in _paths_in_json(item, is_wanted, depth + 1):
                if isinstance(item, dict) and isinstance(item.get("@type"), str) and (item_type := type_of_item(item)):
                    yield f"""[?"@type"=='{item_type}']{rest}""", cost + rule_cost(json_item_by_type=1)
                yield f"[]{rest}", cost + rule_cost(json_all_items=1)
                yield f"[{index}]{rest}", cost + rule_cost(json_item_by_position=1, json_item_is_not_first=index > 0)


def _script_selector(attributes: dict[str, str]) -> str:
    if attributes["type"] == "application/ld+json":
        return "script[type='application/ld+json']"
    has_id = re.fullmatch(r"[A-Za-z_][\w-]*", attributes.get("id", ""))
    return f"script#{attributes['id']}" if has_id else "script[type*='json']"


def json_rules(sample: SamplePage, wanted: Wanted, field: str = "") -> Iterator[Proposal]:
    def is_wanted(text: str) -> bool:
        may_be_equal = len(text) < 8 * len(wanted.text) + 80  # a quick test, which allows for much whitespace
        return may_be_equal and wanted.is_met_by(sample, as_string(text))

    if wanted.span:  # the user has pointed at the visible text
        return
    yield from _rules_in_items(sample, is_wanted, field)
    for node, document in sample.json_scripts:
        script = selecting(css(_script_selector(sample.attributes[node])), rule_cost(from_script=1))
        for path, cost in islice(_paths_in_json(document, is_wanted), _MOST_PATHS_IN_SCRIPT):
            flattening = " | []" if path.count("[") > 1 else ""
            yield script.then(elog.SubJson(path.removeprefix(".") + flattening or "@"), cost)
