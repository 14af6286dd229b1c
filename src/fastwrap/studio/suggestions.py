"""Fields to start from: what `discover` finds on a page and on the samples that are built like it."""

from functools import lru_cache

from fastwrap.elog.assembly import Assembly, Stage
from fastwrap.elog.program import Program, SubAtt
from fastwrap.induction.discover.draft_text import add_fields, with_distinct_names
from fastwrap.induction.discover.drafting import fields_of
from fastwrap.induction.discover.field_drafts import DraftField, without_runners_up
from fastwrap.induction.discover.item_fields import item_fields
from fastwrap.induction.proposals import Proposal
from fastwrap.studio import edits
from fastwrap.studio.anatomy import is_data, split_off_attribute
from fastwrap.studio.samples import Samples

_MOST_OTHER_PAGES = 2
_MOST_SUGGESTED = 10


@lru_cache(8)
def suggested(samples: Samples, page: int) -> list[DraftField]:
    """Return the best few fields. A list is always among them, since it takes the most work to point at."""
    pages = [samples.sample(number) for number in (page, *samples.built_like(page)[:_MOST_OTHER_PAGES])]
    found = without_runners_up(fields_of(pages))
    names = {field.name for field in found}
    found += [field for field in item_fields(pages[:1]) if field.name not in names]
    return [field for rank, field in enumerate(found) if rank < _MOST_SUGGESTED or field.fields]


def _pointable(field: DraftField) -> DraftField:
    """Return the field with one pattern for each value, and with an element as the place of an attribute."""
    stages, attribute = split_off_attribute(field.rule.stages)
    rule = field.rule._replace(stages=(*stages, Stage(SubAtt(attribute)))) if attribute else field.rule
    return field._replace(rule=rule, keeps_text=False, fields=tuple(map(_pointable, field.fields)))


def with_field(program: Program, field: DraftField, parent: str) -> tuple[Program, str]:
    """Also returns its pattern."""
    assembly = Assembly(rule.pattern for rule in program.rules)
    field = _pointable(field)._replace(name=edits.free_name(program, field.name))
    first, *rest = field.rule.stages
    for rule in program.rules:
        if rest and is_data(program, rule.pattern) and first.as_rule(rule.pattern, parent) == rule:  # the same item
            field, parent = field._replace(rule=Proposal(tuple(rest))), rule.pattern
            break
    add_fields(assembly, with_distinct_names([field]), parent)
    added = assembly.program()
    program = program._replace(rules=(*program.rules, *added.rules))
    for directive in added.directives:
        for pattern in directive.patterns:
            program = edits.with_directive(program, directive.name, pattern, directive.values)
    return program, next(rule.pattern for rule in added.rules if rule.pattern not in assembly.marks["aux"])
