"""Adds a model's maps, units and types to a wrapper that gives texts, so that "1 h 30 min" becomes 90 as in `infer`."""

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import with_conversion
from fastwrap.elog.directives import type_directive
from fastwrap.elog.printer import serialise_program
from fastwrap.engine.wrapper import Wrapper
from fastwrap.model.description import Attribute, Model, attributes_of
from fastwrap.model.values import measured


def _conversion(attribute: Attribute) -> elog.Expression:
    """Return an expression such as `measure(either(map(lower(S), ..., nothing()), S), ...)`, or just S."""
    value: elog.Expression = elog.Source()
    if attribute.map:
        pairs = (elog.Text(text) for pair in attribute.map.items() for text in pair)
        known = elog.Call("map", (elog.Call("lower", (value,)), *pairs, elog.Call("nothing")))
        value = elog.Call("either", (known, value))
    return measured(value, attribute.units) if attribute.units and attribute.type != "text" else value


def with_types(wrapper: Wrapper, model: Model) -> Wrapper:
    """Return the typed wrapper. A pattern that already has a type, or computes its value, stays as it is."""
    program, keys_by_owner = wrapper.compiled.program, wrapper.compiled.shape.keys
    all_keys = [key for keys in keys_by_owner.values() for key in keys]
    names = {key.pattern: key.name for key in all_keys}
    attributes = {attribute.field: attribute for attribute in attributes_of(model)}  # by entity and attribute name
    computed = {rule.pattern for rule in program.rules if isinstance(rule.extraction, elog.SubValue)}
    finished = {*program.types(), *computed}
    for key in all_keys:
        is_record = bool(keys_by_owner.get(key.pattern))
        attribute = attributes.get((names.get(key.owner, ""), key.name))
        if attribute is None or is_record or key.pattern in finished:
            continue
        added = []
        if (conversion := _conversion(attribute)) != elog.Source():
            program = with_conversion(program, key.pattern, conversion)
            if model.locale and not any(program.each("locale")):
                added.append(elog.Directive("locale", values=(model.locale,)))
        if attribute.type != "text":
            added.append(type_directive((key.pattern,), elog.Type(attribute.type, model.locale or "")))
        program = program._replace(directives=(*program.directives, *added))
    if program == wrapper.compiled.program:
        return wrapper
    return Wrapper(serialise_program(program), limits=wrapper.limits, word_lists=wrapper.compiled.word_lists)
