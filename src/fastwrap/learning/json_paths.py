"""JMESPath expressions for a value in a page's JSON-LD or state."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fastwrap.elog import program as elog
from fastwrap.learning.sample_pages import SamplePage, squeezed
from fastwrap.learning.trials import Proposal, selecting

_DEEPEST = 12
_MOST_PATHS = 12


def _member(name: str) -> str | None:
    return (
        name
        if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)
        else json.dumps(name)
        if re.fullmatch(r"[ -\[\]-~]+", name) and '"' not in name
        else None
    )


def _paths(value: Any, key: str, depth: int) -> Iterator[tuple[str, float]]:
    if isinstance(value, str) and squeezed(value) == key:
        yield "", 0.0
    elif isinstance(value, dict) and depth < _DEEPEST:
        for name, member in value.items():
            for rest, cost in _paths(member, key, depth + 1):
                if step := _member(name):
                    yield f".{step}{rest}", cost + 0.1
    elif isinstance(value, list) and depth < _DEEPEST:
        for at, item in enumerate(value):
            for rest, cost in _paths(item, key, depth + 1):
                kind = item.get("@type") if isinstance(item, dict) else None
                if isinstance(kind, str) and kind.isalnum():
                    yield f"""[?"@type"=='{kind}']{rest}""", cost + 0.1
                yield f"[]{rest}", cost + 0.3
                yield f"[{at}]{rest}", cost + (0.8 if not at else 2.5)


def by_json(sheet: SamplePage, key: str) -> Iterator[Proposal]:
    for node, document in sheet.json_scripts:
        attributes = sheet.attributes[node]
        is_linked_data = attributes["type"] == "application/ld+json"
        has_id = re.fullmatch(r"[A-Za-z_][\w-]*", attributes.get("id", "")) and not is_linked_data
        script = (
            f"script#{attributes['id']}"
            if has_id
            else f"script[type{'' if is_linked_data else '*'}='{'application/ld+json' if is_linked_data else 'json'}']"
        )
        for (path, cost), _ in zip(_paths(document, key, 0), range(_MOST_PATHS), strict=False):
            expression = path.removeprefix(".") + " | []" * (path.count("[") > 1)
            yield selecting(elog.Selector("css", script), 1.9 if is_linked_data else 2.8).then(
                elog.SubJson(expression or "@"), cost
            )
