"""Which run a folder belongs to, and whether another is the same run."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from fastwrap.base.events import Fault
from fastwrap.bulk.job import Setup
from fastwrap.sinks.formats import Format
from fastwrap.sources.inputs import Input
from fastwrap.sources.locations import without_secrets

FORMAT_VERSION = 2

Manifest = dict[str, Any]


def describe(setup: Setup, output_format: Format, inputs: Sequence[Input | Fault], shard_bytes: int) -> Manifest:
    selection = setup.selection
    settings = setup.extractor.identity() | {
        "the format": output_format.name,
        "--url": selection.url and selection.url.pattern,
        "--status": sorted(selection.statuses),
        "--type": None if selection.types == {"html"} else sorted(selection.types),
        "--start": hashlib.sha256(repr(selection.starts).encode()).hexdigest() if selection.starts else None,
        "--column": selection.html_column,
        "--url-column": selection.url_column,
        "--base": selection.base and without_secrets(selection.base).rstrip("/"),
        "--encoding": selection.encoding,
        "--keep": [[member.name, member.type] for member in selection.kept] or None,
        "--skip-empty": setup.skips_empty or None,
        "post": setup.post and setup.post.identity(),
        "--shard-size": shard_bytes,
    }
    return {
        "format": FORMAT_VERSION,
        "settings": settings,
        "inputs": [[source.name, source.size, source.version] for source in inputs if isinstance(source, Input)],
        **({"outputs": [*setup.extractor.branches]} if setup.is_split else {}),
        "unavailable": [fault.source for fault in inputs if isinstance(fault, Fault)],
    }


def knows_unseen(stored: Manifest, inputs: Sequence[Input | Fault]) -> bool:
    """Whether an earlier run began with a look at inputs that are unseen now."""
    unseen = {source.name for source in inputs if isinstance(source, Input) and source.is_unseen}
    return bool(unseen) and not unseen <= {name for name, _, version in stored["inputs"] if not version}


def _lies_in(name: str, location: str) -> bool:
    """A location is a file, a folder or a glob."""
    return name == location or name.startswith(location.rstrip("/") + "/") or fnmatchcase(name, location + "*")


def difference(stored: Manifest, wanted: Manifest) -> str | None:
    """Return why a run cannot resume a folder. An input that the earlier run could not find may be back."""
    if stored["format"] > FORMAT_VERSION:
        return "a later release of fastwrap wrote it"
    for name, value in wanted["settings"].items():
        if stored["settings"].get(name) != value:
            return f"{name} has changed"
    earlier, unavailable = stored["inputs"], set(stored["unavailable"])
    known = {tuple(each) for each in earlier}
    expected = [
        each
        for each in wanted["inputs"]
        if tuple(each) in known or not any(_lies_in(each[0], location) for location in unavailable)
    ]
    before, now = ({name: rest for name, *rest in each} for each in (earlier, expected))
    present = {name for name, *_ in wanted["inputs"]}
    for name in before | now:
        if name not in before:
            return f"the input {name} is new"
        if before[name] != now.get(name):
            return f"the input {name} {'has changed' if name in present else 'is gone, or cannot be reached now'}"
    return None if earlier == expected else "the order of the inputs has changed"
