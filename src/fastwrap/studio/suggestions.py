"""Fields to start from: what `discover` finds on a page and on the samples that are built like it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fastwrap.discovery.drafting import Field, add_fields, fields_of, item_fields
from fastwrap.elog.assembly import Assembly
from fastwrap.elog.program import DOCUMENT, Program
from fastwrap.learning.sample_pages import SamplePage
from fastwrap.studio import edits
from fastwrap.studio.samples import Samples

_MOST_COMPARED, _MOST_OTHERS = 12, 2
_ALIKE = 0.6


def _parts(sheet: SamplePage) -> set[tuple[str, str]]:
    return {(name, own.get("class", "")) for name, own in zip(sheet.names, sheet.attributes, strict=True)}


def _alike(samples: Samples, page: int) -> Iterator[SamplePage]:
    own = _parts(samples.sheet(page))
    for number in sorted(range(len(samples.captures)), key=lambda each: abs(each - page))[1:_MOST_COMPARED]:
        if len(own & (other := _parts(samples.sheet(number)))) >= _ALIKE * len(own | other):
            yield samples.sheet(number)


@lru_cache(8)
def suggested(samples: Samples, page: int) -> list[Field]:
    sheets = [samples.sheet(page), *islice(_alike(samples, page), _MOST_OTHERS)]
    found = fields_of(sheets)
    rules = {each.rule for each in found}
    return [*found, *(each for each in item_fields(sheets[:1]) if each.rule not in rules)]


def with_field(program: Program, field: Field) -> tuple[Program, str]:
    """Also returns its pattern."""
    assembly = Assembly(rule.pattern for rule in program.rules)
    add_fields(assembly, [field._replace(name=edits.free_name(program, field.name))], DOCUMENT)
    added = assembly.program()
    program = program._replace(rules=(*program.rules, *added.rules))
    for directive in added.directives:
        for pattern in directive.patterns:
            program = edits.with_directive(program, directive.name, pattern, directive.values)
    return program, next(rule.pattern for rule in added.rules if rule.pattern not in assembly.marks["aux"])
