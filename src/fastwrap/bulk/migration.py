"""Brings the manifest and the journal of a run's folder from format 1 to format 2. No other module knows format 1.

The formats differ in how they tell that a function, a model or a remote file is unchanged. Where the old test finds
no change, the manifest takes today's value.
"""

import hashlib
import inspect
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from fastwrap.base.events import Fault
from fastwrap.base.user_functions import UserFunction
from fastwrap.bulk.job import Setup
from fastwrap.bulk.journal import Entry
from fastwrap.bulk.manifest import FORMAT_VERSION, Manifest
from fastwrap.sources.inputs import Input, version_by_opening
from fastwrap.sources.locations import is_http, is_remote, without_secrets

_SHA256_DIGITS = 64
_MODEL_SETTINGS = ("the model", "the model, or a sample")
# Regexes for the last keys of each part of a model. Those that were added last come first.
_UNSET_KEYS = (
    "overrules=False",
    "sum_of=None, usual_count=0, differs_from=None",
    r"variants=\(\), needs=\(\), card_attributes=\(\), is_joint=\w+",
    "clock=None",
    r"map=\{\}, only=None",
    "subject=None",
)
_LATER_EVIDENCE = re.compile(r", Evidence\(kind='has some label'.*?overrules=False\)")
_RENAMED_EVIDENCE = (
    "is the first one after the headline that nothing speaks against",
    "is the first likely one after the headline",
)


def _old_identity(post: UserFunction) -> str:
    """Format 1 knew a function by its own source and the plain values that it names."""
    try:
        used = inspect.getclosurevars(post.function)
        values = (
            *used.nonlocals.values(),
            *(used.globals[name] for name in sorted(used.globals)),
            post.function.__defaults__,
        )
        spelled = [repr(sorted(map(repr, value)) if isinstance(value, set) else value) for value in values]
        known = repr([inspect.getsource(post.function), [text for text in spelled if " at 0x" not in text]]).encode()
    except (OSError, TypeError, ValueError):
        known = post.pickled
    return hashlib.sha256(known).hexdigest()


def _old_digest(model: object) -> str:
    """Format 1 knew a model by its `repr`, without the keys and the built-in evidence that were added later."""
    text = _LATER_EVIDENCE.sub("", repr(model)).replace(*_RENAMED_EVIDENCE)
    for unset in _UNSET_KEYS:
        text = re.sub(rf", {unset}\)", ")", text)
    return hashlib.sha256(text.encode()).hexdigest()


def _is_old_version_of(source: Input, version: str) -> bool:
    """Format 1 knew some remote files by a hash of their URL, or of their first bytes."""
    if not is_remote(source.location) or version == source.version or len(version) != _SHA256_DIGITS:
        return False
    if version == hashlib.sha256(source.location.encode(errors="replace")).hexdigest():
        return True
    with suppress(OSError):
        return not is_http(source.location) and version == version_by_opening(source.location, source.size)
    return False


def _migrated_settings(stored: dict[str, object], setup: Setup) -> dict[str, object]:
    settings = dict(stored)
    if setup.post and settings.get("post") == _old_identity(setup.post):
        settings["post"] = setup.post.identity()
    for name, digest in setup.extractor.identity().items():
        if name in _MODEL_SETTINGS and settings.get(name) == _old_digest(setup.extractor.model):
            settings[name] = digest
    return settings


def migrated_entry(entry: Entry) -> Entry:
    """Return a line of the journal in today's format. Format 1 took some refusals of a server for final."""
    if "format" in entry:
        return entry
    faults = [Fault(**fault) for fault in entry["report"]["faults"]]
    report = entry["report"] | {"faults": [_retryable_if_refused(fault)._asdict() for fault in faults]}
    repeatable = {
        key: event if isinstance(event, str) else _retryable_if_refused(Fault(*event))
        for key, event in entry.get("repeatable", {}).items()
    }
    return entry | {"format": FORMAT_VERSION, "report": report, "repeatable": repeatable}


def _retryable_if_refused(fault: Fault) -> Fault:
    return fault._replace(transient=True) if fault.message.startswith("the server answered") else fault


def migrated_manifest(
    stored: Manifest, journal: Iterable[Entry], inputs: Sequence[Input | Fault], setup: Setup
) -> Manifest:
    """Return the manifest in today's format. `inputs` and `setup` are those of the run that would resume."""
    if stored["format"] != 1:
        return stored
    sources = {source.name: source for source in inputs if isinstance(source, Input)}
    listed = []
    for stored_name, size, version in stored["inputs"]:
        name = without_secrets(stored_name)
        is_unchanged = name in sources and _is_old_version_of(sources[name], version)
        listed.append([name, size, sources[name].version if is_unchanged else version])
    # A store's files were sorted by their whole path, and are now sorted folder by folder, as on a disk.
    places = {name: place for place, name in enumerate(sources)}
    if sorted(name for name, _, _ in listed) == sorted(places) and all(
        is_remote(name) and not is_http(name) for name in places
    ):
        listed.sort(key=lambda entry: places[entry[0]])
    faults = (fault for entry in journal for fault in entry["report"]["faults"])
    return stored | {
        "format": FORMAT_VERSION,
        "settings": _migrated_settings(stored["settings"], setup),
        "inputs": listed,
        "unavailable": stored.get("unavailable", [fault["source"] for fault in faults if fault["offset"] is None]),
    }
