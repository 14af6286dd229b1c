"""Makes a wrapper of texts give what `infer` does: each value mapped, converted and typed."""

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import with_conversion
from fastwrap.elog.directives import type_directive
from fastwrap.elog.printer import serialise_program
from fastwrap.engine.wrapper import Wrapper
from fastwrap.model.description import Attribute, Model
from fastwrap.model.values import measured


def _conversion(attribute: Attribute) -> elog.Expression:
    value: elog.Expression = elog.Source()
    if attribute.map:
        pairs = (elog.Text(each) for pair in attribute.map.items() for each in pair)
        known = elog.Call("map", (elog.Call("lower", (value,)), *pairs, elog.Call("nothing")))
        value = elog.Call("either", (known, value))
    return measured(value, attribute.units) if attribute.units and attribute.type != "text" else value


def with_types(wrapper: Wrapper, model: Model) -> Wrapper:
    """A pattern that has a type, or computes its value, stays as it is."""
    program, keys = wrapper.compiled.program, wrapper.compiled.shape.keys
    owners = {key.pattern: key.name for own in keys.values() for key in own}
    attributes = {attribute.field: attribute for attribute in model.attributes()}
    finished = {
        *program.types(),
        *(rule.pattern for rule in program.rules if isinstance(rule.extraction, elog.SubValue)),
    }
    for key in (
        key for own in keys.values() for key in own if key.pattern not in finished and not keys.get(key.pattern)
    ):
        if not (attribute := attributes.get((owners.get(key.owner, ""), key.name))):
            continue
        added = []
        if (conversion := _conversion(attribute)) != elog.Source():
            program = with_conversion(program, key.pattern, conversion)
            added += (
                [elog.Directive("locale", values=(model.locale,))]
                if model.locale and not any(program.each("locale"))
                else []
            )
        if attribute.type != "text":
            added.append(type_directive((key.pattern,), elog.Type(attribute.type, model.locale or "")))
        program = program._replace(directives=(*program.directives, *added))
    if program == wrapper.compiled.program:
        return wrapper
    return Wrapper(serialise_program(program), limits=wrapper.limits, word_lists=wrapper.compiled.word_lists)
