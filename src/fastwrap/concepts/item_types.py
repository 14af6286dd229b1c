"""The types of schema.org, and which is a kind of which."""

from functools import cache

from fastwrap.concepts.lists import read_lists


@cache
def direct_subtypes() -> dict[str, list[str]]:
    """Of every type."""
    listed = read_lists("item_types.txt")
    return {name: [] for subtypes in listed.values() for name in subtypes} | listed


def with_subtypes(name: str) -> set[str]:
    return {name}.union(*map(with_subtypes, direct_subtypes().get(name, [])))
