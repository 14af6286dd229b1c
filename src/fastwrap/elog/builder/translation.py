"""Translates the fields of the builder into an Elog wrapper."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fastwrap.base.errors import WrapperError
from fastwrap.base.user_functions import UserFunction
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly
from fastwrap.elog.builder.definition import OWN_ELEMENT, Definition
from fastwrap.elog.builder.selectors import as_selector, regex
from fastwrap.elog.directives import type_directive
from fastwrap.elog.printer import serialise_program
from fastwrap.elog.source import Mistake

Definitions = Mapping[str, Definition]
Concepts = Mapping[str, Iterable[str] | elog.Regex]


class Translation(NamedTuple):
    text: str
    functions: dict[str, UserFunction]  # by pattern


class Design(NamedTuple):
    """All that `build` was given. Each of the `settings` is a directive, with the name of its parameter."""

    fields: Definitions
    next_page: Definition | None = None
    settings: tuple[tuple[str, elog.Directive], ...] = ()


def settings_for(
    drop: str | None,
    locale: str | None,
    concepts: Concepts,
    match_host: str | Iterable[str],
    match_url: str | None,
    match_selector: str | None,
) -> Iterator[tuple[str, elog.Directive]]:
    if drop:
        yield "drop", elog.Directive("drop", path=as_selector(drop))
    if locale:
        yield "locale", elog.Directive("locale", values=(locale,))
    for name, given in concepts.items():
        if isinstance(given, str):
            raise TypeError(f"the concept {name} is a list of words or regex(...), not a str")
        values = ("regex", given.text) if isinstance(given, elog.Regex) else ("words", *given)
        yield "concepts", elog.Directive("concept", values=(name, *values))
    if hosts := [match_host] if isinstance(match_host, str) else list(match_host):
        yield "match_host", elog.Directive("match", values=("host", *hosts))
    if match_url:
        yield "match_url", elog.Directive("match", values=("url", regex(match_url).text))
    if match_selector:
        yield "match_selector", elog.Directive("match", path=as_selector(match_selector))


class _Translator:
    def __init__(self) -> None:
        self.assembly = Assembly()
        self.functions: dict[str, UserFunction] = {}

    def add_members(self, members: Definitions, parent: str) -> None:
        """Add the fields of a record. A recursive field becomes a second parent of all of them."""
        patterns = {}
        for key, definition in members.items():
            patterns[key] = self.assembly.name_for(key, is_one=definition.is_one)
            self._add_field(definition, patterns[key], parent)
        for recursive_key in (key for key, definition in members.items() if definition.is_recursive):
            for key, definition in members.items():
                self.assembly.add_stages(definition.stages or OWN_ELEMENT, patterns[key], patterns[recursive_key])

    def _add_field(self, definition: Definition, pattern: str, parent: str) -> None:
        assembly = self.assembly
        assembly.add_stages(definition.stages or OWN_ELEMENT, pattern, parent)
        if definition.type:
            assembly.directives.append(type_directive((pattern,), definition.type))
        if definition.function:
            self.functions[pattern] = UserFunction(definition.function, f"the function of {pattern}")
            result_type = definition.result_type or definition.type_name() or "text"
            name = getattr(definition.function, "__name__", "function")
            assembly.directives.append(elog.Directive("apply", (pattern,), (name, result_type)))
        if definition.is_map:
            assembly.marks["pairs"].append(pattern)
        self.add_members(definition.members, pattern)


def _translated(design: Design) -> Translation:
    translator = _Translator()
    assembly = translator.assembly
    translator.add_members(design.fields, elog.DOCUMENT)
    if design.next_page is not None:
        link = assembly.auxiliary("next_page")
        assembly.add_stages(design.next_page.stages or OWN_ELEMENT, link, elog.DOCUMENT)
        assembly.rules.append(elog.Rule(elog.DOCUMENT, link, elog.GetDocument()))
    assembly.directives += [directive for _, directive in design.settings]
    return Translation(serialise_program(assembly.program()), translator.functions)


def translate(design: Design) -> Translation:
    try:
        return _translated(design)
    except Mistake as mistake:  # written conditions, and the selectors of `a + b`, are read this early
        raise WrapperError(str(mistake)) from None


def _shortened(fields: Definitions, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Definitions]]:
    """Yield the dotted name of each field, with the fields up to and including that one."""
    earlier: dict[str, Definition] = {}
    for key, definition in fields.items():
        if definition.members:
            bare = definition._replace(members={}, is_map=False)
            yield ".".join((*path, key)), earlier | {key: bare}
            for name, members in _shortened(definition.members, (*path, key)):
                yield name, earlier | {key: bare._replace(members=members)}
        earlier = earlier | {key: definition}
        yield ".".join((*path, key)), earlier


def error_for(design: Design, error: WrapperError, attempt: Callable[[Design], object]) -> WrapperError:
    """Return the error of a design that failed to compile, with the name of the field or the parameter at fault.

    `attempt` compiles a design. The part at fault is the one whose addition brings the error about.
    """
    placeholder = {"placeholder": Definition(True, OWN_ELEMENT)}
    steps: list[tuple[str, str | None, Design]] = [
        (parameter, None, Design(placeholder, None, design.settings[:count]))
        for count, (parameter, _) in enumerate(design.settings, 1)
    ]
    steps += [
        (f"field {name}", name, Design(fields, None, design.settings)) for name, fields in _shortened(design.fields)
    ]
    if design.next_page:
        steps.append(("next_page", None, design))
    for label, field, shortened in steps:
        try:
            attempt(shortened)
        except WrapperError as failure:
            if failure.reason == error.reason:
                return WrapperError(f"{label}: {error.reason}", reason=error.reason, field=field)
    return WrapperError(error.reason)
