"""Writes drafted fields as Elog. A runner-up becomes a block of comments that a user can switch on by itself."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from fastwrap.analysis.text import shortened
from fastwrap.base.events import printed
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, Stage, unused_name
from fastwrap.elog.directives import type_directive
from fastwrap.elog.printer import serialise_program
from fastwrap.induction.discover.field_drafts import DraftField
from fastwrap.induction.discover.naming import as_name

_LONGEST_SAMPLE = 60  # characters
_RUNNERS_UP_HEADING = "%% More fields. To switch one on, remove the % from the start of its lines.\n"


def _item_pattern(assembly: Assembly, item: elog.SubItem, parent: str) -> str:
    """Return the auxiliary pattern for the items of a type, which all fields from those items share."""
    for rule in assembly.rules:
        if rule.parent == parent and rule.extraction == item:
            return rule.pattern
    pattern = assembly.auxiliary(as_name((item.type or "").removeprefix("schema:")))
    assembly.add_stages((Stage(item),), pattern, parent)
    return pattern


def _add_field(assembly: Assembly, field: DraftField, parent: str) -> str:
    """Add one field's rules, and return its pattern. A field that keeps its text gives `price_text` and `price`."""
    pattern = assembly.name_for(f"{field.name}_text" if field.keeps_text else field.name, is_one=field.is_one)
    first, *rest = field.rule.stages
    if isinstance(first.extraction, elog.SubItem) and rest:
        assembly.add_stages(tuple(rest), pattern, _item_pattern(assembly, first.extraction, parent))
    else:
        assembly.add_stages(field.rule.stages, pattern, parent)
    if field.type and field.keeps_text:
        typed = elog.SubValue(elog.Typed(elog.Instances(pattern), field.type))
        assembly.rules.append(elog.Rule(assembly.name_for(field.name, is_one=field.is_one), parent, typed))
    elif field.type:
        assembly.directives.append(type_directive((pattern,), field.type))
    return pattern


def with_distinct_names(fields: Iterable[DraftField]) -> Iterator[DraftField]:
    """Yield the fields, with a number after each name that an earlier field of the same parent has."""
    keys: set[str] = set()
    for field in fields:
        key = unused_name(field.name, keys | {key.removesuffix("_text") for key in keys if field.keeps_text})
        keys.update((key, f"{key}_text") if field.keeps_text else (key,))
        yield field._replace(name=key, fields=tuple(with_distinct_names(field.fields)))


def add_fields(assembly: Assembly, fields: Iterable[DraftField], parent: str) -> list[tuple[DraftField, str]]:
    """Add the fields' rules below the pattern `parent`. Return the runners-up instead, each with its parent."""
    runners_up = []
    for field in fields:
        if field.is_runner_up:
            runners_up.append((field, parent))
        else:
            runners_up += add_fields(assembly, field.fields, _add_field(assembly, field, parent))
    return runners_up


def _caption(field: DraftField) -> str:
    if field.fields:
        return f"%% {field.name}, a list with {', '.join(inner.name for inner in field.fields)}\n"
    return f"%% {field.name}, such as: {printed(shortened(field.sample, _LONGEST_SAMPLE))}\n"


def text_of_draft(fields: Sequence[DraftField], match_lines: Sequence[elog.Directive] = ()) -> str:
    """Return the text of a wrapper with these fields, whose names must be distinct."""
    assembly = Assembly()
    runners_up = add_fields(assembly, fields, elog.DOCUMENT)
    program = assembly.program()
    blocks = [serialise_program(program._replace(directives=(*match_lines, *program.directives)))]
    if runners_up:
        blocks.append(_RUNNERS_UP_HEADING)
    patterns = {rule.pattern for rule in program.rules}
    for field, parent in runners_up:
        addition = Assembly(patterns)
        add_fields(addition, [field._replace(is_runner_up=False)], parent)
        patterns.update(rule.pattern for rule in addition.rules)
        lines = serialise_program(addition.program()).replace("\n\n", "\n")
        blocks.append(_caption(field) + indent(lines, "% "))
    return "\n".join(blocks)
