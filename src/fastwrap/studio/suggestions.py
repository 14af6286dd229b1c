"""Fields to start from: what `discover` finds on a page and on the samples that are built like it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fastwrap.analysis.structure import Step, step_of
from fastwrap.elog.assembly import Assembly, Stage
from fastwrap.elog.program import Program, Selector, SubAtt, SubElem
from fastwrap.induction.discover.draft_text import add_fields
from fastwrap.induction.discover.drafting import fields_of
from fastwrap.induction.discover.field_drafts import DraftField, without_runners_up
from fastwrap.induction.discover.item_fields import item_fields
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio import edits
from fastwrap.studio.samples import Samples

_MOST_COMPARED, _MOST_OTHERS = 12, 2
_ALIKE = 0.6


def _parts(sample: SamplePage) -> set[Step]:
    return {step_of(sample, node) for node in range(len(sample.names))}


def _alike(samples: Samples, page: int) -> Iterator[SamplePage]:
    own = _parts(samples.sample(page))
    for number in sorted(range(len(samples.captures)), key=lambda each: abs(each - page))[1:_MOST_COMPARED]:
        if len(own & (other := _parts(samples.sample(number)))) >= _ALIKE * len(own | other):
            yield samples.sample(number)


@lru_cache(8)
def suggested(samples: Samples, page: int) -> list[DraftField]:
    sample_pages = [samples.sample(page), *islice(_alike(samples, page), _MOST_OTHERS)]
    found = without_runners_up(fields_of(sample_pages))
    rules = {draft_field.rule.stages for draft_field in found}
    return [*found, *(field for field in item_fields(sample_pages[:1]) if field.rule.stages not in rules)]


def _pointable(field: DraftField) -> DraftField:
    """With one pattern for each value, and an element as its place, so that a click can correct it."""
    *stages, last = field.rule.stages
    path = last.extraction.path if isinstance(last.extraction, SubElem) else None
    if (
        isinstance(path, Selector)
        and (found := re.fullmatch(r"([^,]+)::attr\(([a-z-]+)\)", path.text))
        and not last.range
    ):
        stages.append(last._replace(extraction=SubElem(path._replace(text=f"{found[1]}[{found[2]}]"))))
        last = Stage(SubAtt(found[2]))
    rule = field.rule._replace(stages=(*stages, last))
    return field._replace(rule=rule, keeps_text=False, fields=tuple(map(_pointable, field.fields)))


def with_field(program: Program, field: DraftField, parent: str) -> tuple[Program, str]:
    """Also returns its pattern."""
    assembly = Assembly(rule.pattern for rule in program.rules)
    add_fields(assembly, [_pointable(field)._replace(name=edits.free_name(program, field.name))], parent)
    added = assembly.program()
    program = program._replace(rules=(*program.rules, *added.rules))
    for directive in added.directives:
        for pattern in directive.patterns:
            program = edits.with_directive(program, directive.name, pattern, directive.values)
    return program, next(rule.pattern for rule in added.rules if rule.pattern not in assembly.marks["aux"])
