"""Brings the manifest of a run's folder from format 1 to format 2.

The formats differ in how they tell that a function or a remote file is unchanged. Where the old test finds no change,
the manifest takes today's value.
"""

import hashlib
import inspect
from collections.abc import Sequence
from contextlib import suppress

from fastwrap.base.events import Fault
from fastwrap.bulk.manifest import FORMAT_VERSION, Manifest
from fastwrap.bulk.post import Post
from fastwrap.sources.inputs import Input, version_by_opening
from fastwrap.sources.locations import is_http, is_remote, without_secrets

_SHA256_DIGITS = 64


def _old_identity(post: Post) -> str:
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


def _is_old_version_of(source: Input, version: str) -> bool:
    """Format 1 knew some remote files by a hash of their URL, or of their first bytes."""
    if not is_remote(source.location) or version == source.version or len(version) != _SHA256_DIGITS:
        return False
    if version == hashlib.sha256(source.location.encode(errors="replace")).hexdigest():
        return True
    with suppress(OSError):
        return not is_http(source.location) and version == version_by_opening(source.location, source.size)
    return False


def migrated(stored: Manifest, inputs: Sequence[Input | Fault], post: Post | None) -> Manifest:
    """Return the manifest in today's format. `inputs` and `post` are those of the run that would resume."""
    if stored["format"] != 1:
        return stored
    settings = dict(stored["settings"])
    if post and settings.get("post") == _old_identity(post):
        settings["post"] = post.identity()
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
    return stored | {"format": FORMAT_VERSION, "settings": settings, "inputs": listed}
