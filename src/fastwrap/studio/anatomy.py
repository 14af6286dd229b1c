"""Tells which patterns make up a field, and replaces the rules that find its place on the page.

A field is one pattern that the user sees, and perhaps auxiliary patterns that serve only it. Those are its sources. A
price that a regex cuts out of a paragraph has the paragraph as a source. A link has its element as a source.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, Stage
from fastwrap.elog.patterns import consulted
from fastwrap.elog.program import Program, Rule, Selector
from fastwrap.induction.proposals import Stages
from fastwrap.studio import edits

_NAME_OF_A_SOURCE = re.compile(r"_source\d*$")  # as the learner names them
_WITH_ATTRIBUTE = {
    "css": re.compile(r"([^,]+)::attr\(([a-z][a-z0-9_-]*)\)"),
    "xpath": re.compile(r"([^|]*[^/|])/@([a-z][a-z0-9_-]*)"),
}


def rules_of(program: Program, pattern: str) -> list[Rule]:
    return [rule for rule in program.rules if rule.pattern == pattern]


def _serves_only(program: Program, source: str, pattern: str) -> bool:
    if source == pattern or source not in program.marked("aux"):
        return False
    below = [rule for rule in program.rules if rule.parent == source]
    is_needed = any(rule.pattern != pattern for rule in below) or any(
        source in consulted(rule) for rule in program.rules
    )
    if is_needed or any(isinstance(rule.extraction, elog.GetDocument) for rule in rules_of(program, source)):
        return False
    # Otherwise it may be a record that the user has left out of the output.
    is_cut_from_it = all(
        elog.gives_values(rule.extraction) or isinstance(rule.extraction, elog.SubText) for rule in below
    )
    return is_cut_from_it or bool(_NAME_OF_A_SOURCE.search(source))


def sources_of(program: Program, pattern: str) -> list[str]:
    """Return the auxiliary patterns that serve only this one, the nearest first."""
    found = [pattern]
    for served in found:  # the list grows
        parents = dict.fromkeys(str(rule.parent) for rule in rules_of(program, served))
        found += [parent for parent in parents if parent not in found and _serves_only(program, parent, served)]
    return found[1:]


def place_of(program: Program, pattern: str) -> str:
    """Return the source from which the pattern's one rule computes its value, or else the pattern itself."""
    own = rules_of(program, pattern)
    if len(own) == 1 and elog.gives_values(own[0].extraction) and _serves_only(program, own[0].parent, pattern):
        return str(own[0].parent)
    return pattern


def is_data(program: Program, pattern: str) -> bool:
    """Return whether the pattern is auxiliary, and holds an item or other JSON that has no place on the page."""
    extractions = [rule.extraction for rule in rules_of(program, pattern)]
    return pattern in program.marked("aux") and all(isinstance(it, elog.SubItem | elog.SubJson) for it in extractions)


def converted_field(program: Program, pattern: str) -> str:
    """Return the field whose value this one only converts, as `price` does with `price_text`, or else the pattern."""
    own = rules_of(program, pattern)
    used = set(consulted(own[0])) if len(own) == 1 and isinstance(own[0].extraction, elog.SubValue) else set()
    return str(used.pop()) if len(used) == 1 and used.isdisjoint(program.marked("aux")) else pattern


def _chains(program: Program, pattern: str, sources: Sequence[str]) -> Iterator[tuple[str, Stages]]:
    """Yield each way to the pattern's instances: the parent that it starts from, and its stages."""
    for rule in rules_of(program, pattern):
        stage = Stage(rule.extraction, rule.conditions, rule.range)
        if rule.parent in sources:
            further = [source for source in sources if source != rule.parent]
            yield from ((parent, (*stages, stage)) for parent, stages in _chains(program, rule.parent, further))
        elif is_data(program, rule.parent):
            yield from ((parent, (*stages, stage)) for parent, stages in _chains(program, rule.parent, ()))
        else:
            yield str(rule.parent), (stage,)


def split_off_attribute(stages: Stages) -> tuple[Stages, str]:
    """Return stages that end at an element and not at its attribute or its text, and the attribute's name if any."""
    *earlier, last = stages
    match last.extraction:
        case elog.SubElem(Selector(language, text)) if found := _WITH_ATTRIBUTE[language].fullmatch(text):
            test = f"[{found[2]}]" if language == "css" else f"[@{found[2]}]"
            return (*earlier, last._replace(extraction=elog.SubElem(Selector(language, found[1] + test)))), found[2]
        case elog.SubValue(Selector() as selector):
            return split_off_attribute((*earlier, last._replace(extraction=elog.SubElem(selector))))
        case elog.SubAtt("elementtext") if earlier:
            return tuple(earlier), ""
    return stages, ""


def _is_on_the_page(stages: Stages) -> bool:
    return not any(elog.gives_values(stage.as_rule("any", elog.DOCUMENT).extraction) for stage in stages)


class Locator(NamedTuple):
    """The part of a field that pointing replaces."""

    pattern: str  # its instances are the field's places
    parent: str
    chains: list[Stages]  # its ways to a place on the page; one that reads JSON is left out
    attribute: str = ""  # that its rules read from the place


def _has_conversion_to_keep(program: Program, pattern: str) -> bool:
    """A conversion that joins some children of an element, or reads JSON, would not suit another place."""
    [rule] = rules_of(program, pattern)
    selectors = [part for part in elog.parts_of(rule.extraction) if isinstance(part, Selector)]
    return isinstance(rule.extraction, elog.SubAtt | elog.SubValue) and all("@" in it.text for it in selectors)


def locator_of(program: Program, pattern: str) -> Locator | None:
    """Return None if a click cannot replace the field's rules, since they say more than where the field is."""
    place = place_of(program, pattern)
    if place != pattern and not _has_conversion_to_keep(program, pattern):
        place = pattern
    sources = sources_of(program, place)
    for rule in (rule for name in (place, *sources) for rule in rules_of(program, name)):
        is_computed = isinstance(rule.extraction, elog.SubValue) and consulted(rule)
        if is_computed or isinstance(rule.extraction, elog.GetDocument) or (rule.source, rule.target) != ("S", "X"):
            return None
    chains = list(_chains(program, place, sources))
    if len(parents := {parent for parent, _ in chains}) != 1:
        return None
    split = [split_off_attribute(stages) for _, stages in chains]
    # The `content` of a meta tag has no place on the page either.
    on_the_page = [(stages, name) for stages, name in split if _is_on_the_page(stages) and name != "content"]
    if len({attribute for _, attribute in on_the_page}) > 1:  # one conversion cannot serve them all
        return None
    if not on_the_page and any(rule.parent == pattern for rule in program.rules):  # its fields read JSON
        return None
    attribute = on_the_page[0][1] if on_the_page and place == pattern else ""
    return Locator(place, parents.pop(), [stages for stages, _ in on_the_page], attribute)


def with_chains(program: Program, locator: Locator, chains: Sequence[Stages]) -> Program:
    """Return the program with these ways to the locator's places. They stand where its old rules stood."""
    replaced = {locator.pattern, *sources_of(program, locator.pattern)}
    kept = [rule for rule in program.rules if rule.pattern not in replaced]
    position = next((index for index, rule in enumerate(program.rules) if rule.pattern in replaced), len(kept))
    assembly = Assembly({locator.pattern, *(rule.pattern for rule in kept)})
    for stages in chains:
        assembly.add_stages(stages, locator.pattern, locator.parent)
    program = edits.pruned(program._replace(rules=(*kept[:position], *assembly.rules, *kept[position:])))
    for source in assembly.marks["aux"]:
        if source not in program.marked("aux"):
            program = edits.with_directive(program, "aux", source, ())
    return program


def without_fields(program: Program, patterns: Sequence[str]) -> Program:
    rest = program
    for pattern in patterns:  # one at a time, since a shared source goes with the last field that it serves
        gone = {pattern, *sources_of(rest, pattern)}
        rest = edits.pruned(rest._replace(rules=tuple(rule for rule in rest.rules if rule.pattern not in gone)))
    return edits.unless_needed(program, rest)
