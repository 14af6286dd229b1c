"""Writes a wrapper from Python: nested records from selectors, labels, regular expressions and types."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from string import Formatter
from types import EllipsisType
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, Found, Stage
from fastwrap.elog.builder_constants import Scalar, constant_text
from fastwrap.elog.builder_selectors import Landmark, as_landmark, as_selector, regex
from fastwrap.elog.directives import type_directive
from fastwrap.elog.printer import serialise_program
from fastwrap.elog.regex import with_named_groups

Fields = Mapping[str, "Field | str"]

_MILLION = 1_000_000


def _text(text: str, what: str) -> elog.Text:
    if not isinstance(text, str):
        raise TypeError(f"{what} is a str, not {type(text).__name__}")
    return elog.Text(text)


def _sought(sought: str | elog.Regex, what: str) -> elog.Expression:
    return sought if isinstance(sought, elog.Regex) else _text(sought, f"{what} is regex(...) or")


def _alternatives(expression: Any) -> tuple[Any, ...]:
    is_either = isinstance(expression, elog.Call) and expression.function == "either"
    return expression.arguments if is_either else (expression,)


def _computing(expression: Any) -> tuple[Stage, ...]:
    return (Stage(elog.SubValue(expression)),)


def _as_expression(stages: tuple[Stage, ...]) -> Any:
    match stages:
        case ():
            return elog.Source()
        case (Stage(elog.SubValue(inner) | elog.SubElem(elog.Selector() as inner), (), None),):
            return inner
    return Found(stages)


class Field:
    """Made by `one` or `many`. Each method returns a new field, and works on what the calls before it have found."""

    def __init__(
        self,
        is_one: bool,
        stages: tuple[Stage, ...],
        kind: elog.Type | None = None,
        members: Fields | None = None,
        *,
        is_map: bool = False,
    ):
        self.is_one, self.stages, self.kind, self.members = is_one, stages, kind, dict(members or {})
        self.is_map = is_map

    def __repr__(self) -> str:
        return f"<Field: {'one' if self.is_one else 'many'} {self._type_name() or 'text'}>"

    def _type_name(self) -> str:
        kind = self.kind or (elog.type_of(self.stages[-1].extraction) if self.stages else None)
        return "record" if self.members else str(kind.kind) if kind else ""

    def _untyped(self) -> tuple[Stage, ...]:
        """The stages, for more to follow. An absolute link is still a text."""
        if self.kind and self.kind.kind == "url":
            return Field(self.is_one, self.stages)._each(partial(elog.Typed, type=self.kind)).stages
        if self._type_name():
            raise FastwrapError("a type, or .fields(), comes last")
        return self.stages

    def _each(self, transform: Callable[[Any], elog.Expression]) -> "Field":
        stages = self._untyped()
        # It takes the place of the last extraction, so that a range after it counts as one after that would.
        starts = [index for index, stage in enumerate(stages) if not isinstance(stage.extraction, elog.Specialise)]
        cut = starts[-1] + isinstance(stages[starts[-1]].extraction, elog.GetDocument) if starts else 0
        earlier, last = stages[:cut], stages[cut:]
        return Field(self.is_one, (*earlier, *_computing(transform(_as_expression(last)))))

    def _call(self, function: str, *arguments: elog.Expression) -> "Field":
        return self._each(lambda subject: elog.Call(function, (subject, *arguments)))

    def _values(self) -> Any:
        """All that it finds, as an expression on the record's own element."""
        if self.members:
            raise FastwrapError("a record cannot be a fallback or a part of a value; put those inside its fields")
        found = _as_expression(self.stages)
        if self.is_one and not _is_single(found):
            found = elog.Call("first", (found,))
        return elog.Typed(found, self.kind) if self.kind else found

    def _then(self, extraction: elog.Extraction) -> "Field":
        return Field(self.is_one, (*self._untyped(), Stage(extraction)))

    def _open_stages(self) -> tuple[Stage, ...]:
        if not (stages := self._untyped()):
            raise FastwrapError("a condition needs something to keep: give a selector, or call .matching() first")
        # A rule applies its range last, so what comes after one needs a rule of its own.
        return (*stages, Stage(elog.Specialise())) if stages[-1].range else stages

    def _where(self, condition: elog.Condition) -> "Field":
        *earlier, last = self._open_stages()
        return Field(self.is_one, (*earlier, last._replace(conditions=(*last.conditions, condition))))

    def _typed(self, *kind: str | None) -> "Field":
        return Field(self.is_one, self._untyped(), elog.Type(*(each or "" for each in kind)))

    def attribute(self, name: str) -> "Field":
        """An attribute's value; also a computed one, such as innerhtml, maintext or markdown."""
        return self._then(elog.SubAtt(name))

    def matching(self, pattern: str, **groups: "Field") -> "Field":
        """The matches of an RE2 expression in the text, or of its one group. Several named groups are a record.

        A keyword says what becomes of the group of that name, as in width=one().integer().
        """
        text = regex(pattern).text
        whole, names = with_named_groups(text, {})
        named = {name: number for number, name in enumerate(names, 1) if name}
        if unknown := groups.keys() - named.keys():
            raise FastwrapError(f"{pattern} has no group named {unknown.pop()}")
        if len(names) < 2 and not groups:
            return self._then(elog.SubText(elog.Regex(with_named_groups(text, {1: "X"})[0])))
        if len(named) < 2 and not groups:
            advice = "name them for a record, or write (?:...) for all but the one that is the value"
            raise FastwrapError(f"{pattern} has {len(names)} groups; {advice}")
        members = {}
        for name, number in named.items():
            group = elog.SubText(elog.Regex(rf"\A(?:{with_named_groups(text, {number: 'X'})[0]})\z"))
            then = _field(groups.get(name, one()), name)
            members[name] = Field(
                then.is_one, (Stage(group), *then.stages), then.kind, then.members, is_map=then.is_map
            )
        return self._then(elog.SubText(elog.Regex(whole))).fields(members)

    def html(self) -> "Field":
        """The text, parsed as markup."""
        return self._then(elog.SubHtml())

    def select(self, selector: str | elog.Selector) -> "Field":
        """The matches of a selector inside what has been found."""
        return self._then(elog.SubElem(as_selector(selector)))

    def json(self, expression: str) -> "Field":
        """What a JMESPath expression selects from the text read as JSON."""
        return self._then(elog.SubJson(expression))

    def items(self, type: str | None = None) -> "Field":  # noqa: A002
        """The schema.org items of that type or a subtype, as JSON. With no type, all that are in no other."""
        if type is not None and not isinstance(type, str):
            raise TypeError(f'a type is a name such as "Product", not {type.__class__.__name__}')
        return self._then(elog.SubItem(type))

    def cell(self, column: str | int) -> "Field":
        """A table row's cell, by its header or its number from 1."""
        return self._then(elog.SubCell(column if isinstance(column, str) else operator.index(column)))

    def follow(self) -> "Field":
        """The page that this URL leads to."""
        return self._then(elog.GetDocument())

    def after(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep what stands at most `within` characters after a label or landmark. None is anywhere after."""
        return self._where(elog.Context("before", "X", as_landmark(landmark), elog.Distance(0), _distance(within)))

    def before(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        return self._where(elog.Context("after", "X", as_landmark(landmark), elog.Distance(0), _distance(within)))

    def containing(self, landmark: Landmark) -> "Field":
        return self._where(elog.Contains("X", as_landmark(landmark)))

    def without(self, landmark: Landmark) -> "Field":
        return self._where(elog.Not(elog.Contains("X", as_landmark(landmark))))

    def range(self, first: int, last: int) -> "Field":
        """Keep the first-th to the last-th, from 1; negative numbers count from the end."""
        *earlier, stage = self._open_stages()
        return Field(self.is_one, (*earlier, stage._replace(range=(first, last))))

    def first(self) -> "Field":
        """The first of all, or None, in place of a list."""
        if self.is_map:
            raise FastwrapError(".pairs() gives one dict already")
        return Field(True, self.stages, self.kind, self.members)

    def replace(self, old: str | elog.Regex, new: str) -> "Field":
        r"""With regex(...), `new` may refer to groups as \1 or \g<name>."""
        return self._call("replace", _sought(old, "what is replaced"), _text(new, "a replacement"))

    def strip(self, characters: str | None = None) -> "Field":
        return self._call("strip", *([] if characters is None else [_text(characters, "what is stripped")]))

    def lower(self) -> "Field":
        return self._call("lower")

    def upper(self) -> "Field":
        return self._call("upper")

    def split(self, separator: str | elog.Regex | None = None) -> "Field":
        """The parts, trimmed, and without the empty ones. With no separator, the words."""
        return self._call("split", _sought(elog.Regex(r"\s+") if separator is None else separator, "a separator"))

    def measure(self, factors: Mapping[str, float]) -> "Field":
        """Numbers with these units as one, each times its unit's factor. Give it a type, such as `number`."""
        return self._call("measure", *(_text(str(each), "a unit") for pair in factors.items() for each in pair))

    def map(self, table: Mapping[str, Scalar], default: Scalar | EllipsisType | None = ...) -> "Field":
        """Any other text stays as it is, or becomes `default`. With None it is left out."""
        spelled = [constant_text(each) for each in (*table.values(), default) if each is not ... and each is not None]
        kinds = {kind for _, kind in spelled}
        kinds -= {"integer"} if "number" in kinds else set()
        if len(kinds) != 1 or None in table.values():
            raise FastwrapError("a map needs values that are all of one type, such as texts or numbers, and not None")
        keys = [_text(key, "a key of a map") for key in table]
        pairs = [text for key, (value, _) in zip(keys, spelled, strict=False) for text in (key, value)]
        rest = [elog.Call("nothing")] if default is None else [value for value, _ in spelled[len(keys) :]]
        mapped = self._call("map", *pairs, *rest)
        return mapped._typed(kind) if (kind := kinds.pop()) else mapped

    def join(self, separator: str = " ") -> "Field":
        """One text from all that are not empty."""
        joined = elog.Call("join", (_as_expression(self._untyped()), _text(separator, "a separator")))
        return Field(True, _computing(joined))

    def unique(self) -> "Field":
        return Field(self.is_one, _computing(elog.Call("unique", (_as_expression(self._untyped()),))))

    def default(self, value: Scalar) -> "Field":
        """This value, if nothing else is found."""
        kind = self._type_name().replace("url", "") or None
        if not kind and not isinstance(value, str):
            raise FastwrapError(f"the default {value!r} is no text; give the field its type first")
        if isinstance(value, str) and kind in ("number", "integer", "boolean", "price"):
            raise FastwrapError(f"the default {value!r} is a text, and the field has the type {kind}")
        if kind == "integer" and isinstance(value, float) and not value.is_integer():
            raise FastwrapError(f"the default {value!r} is no integer")
        return self | Field(self.is_one, _computing(constant_text(value)[0]), elog.Type(kind) if kind else None)

    def __or__(self, other: "Field | str") -> "Field":
        """The first that finds anything. An empty text, or a value that fails its type, counts last."""
        fields = self, _field(other, "after |")
        values = [field._values() for field in fields]
        if len({field._type_name().replace("url", "") for field in fields}) > 1:
            raise FastwrapError(
                "the fallbacks of a field must all have one type; or type them together: (a | b).number()"
            )
        flat = [part for each in values for part in _alternatives(each)]
        return Field(all(field.is_one for field in fields), _computing(elog.Call("either", tuple(flat))))

    def __ror__(self, other: str) -> "Field":
        return _field(other, "before |") | self

    def number(self, locale: str | None = None) -> "Field":
        return self._typed("number", locale)

    def integer(self, locale: str | None = None) -> "Field":
        return self._typed("integer", locale)

    def price(self, locale: str | None = None) -> "Field":
        """An amount, and the ISO code of its currency."""
        return self._typed("price", locale)

    def date(self, locale: str | None = None, *, format: str | None = None) -> "Field":  # noqa: A002
        return self._typed("date", locale, format)

    def datetime(
        self,
        locale: str | None = None,
        *,
        format: str | None = None,  # noqa: A002
        zone: str | None = None,
    ) -> "Field":
        """An instant, in UTC. `zone` is that of the times that name none, such as "Europe/Berlin"."""
        return self._typed("datetime", locale, format, zone)

    def duration(self, locale: str | None = None) -> "Field":
        return self._typed("duration", locale)

    def boolean(self) -> "Field":
        return self._typed("boolean")

    def url(self) -> "Field":
        return self._typed("url")

    def fields(self, fields: Fields | None = None, /, **more: "Field | str") -> "Field":
        """Make each instance a record. A string is short for one(string)."""
        return Field(self.is_one, self._untyped(), members={**(fields or {}), **more})

    def pairs(self, key: "Field | str", value: "Field | str") -> "Field":
        """One dict, with an entry for each instance."""
        return Field(False, self._untyped(), members={"key": key, "value": value}, is_map=True)


def _is_single(expression: Any) -> bool:
    if isinstance(expression, elog.Call) and expression.function == "either":
        return all(map(_is_single, expression.arguments))
    if isinstance(expression, elog.Typed):
        return _is_single(expression.subject)
    return isinstance(expression, elog.Text | elog.Source) or (
        isinstance(expression, elog.Call) and expression.function in ("first", "join", "combine", "page_url", "nothing")
    )


def _field(field: Field | str, name: str) -> Field:
    if not isinstance(field, Field | str):
        raise TypeError(f"the field {name} must be one(...), many(...) or a selector, not {type(field).__name__}")
    return one(field) if isinstance(field, str) else field


def _distance(characters: int | None) -> elog.Distance:
    return (
        elog.Distance(100 * _MILLION) if characters is None else elog.Distance(characters * _MILLION, characters != 0)
    )


def _start(selector: str | elog.Selector | None) -> tuple[Stage, ...]:
    return () if selector is None else (Stage(elog.SubElem(as_selector(selector))),)


def one(selector: str | elog.Selector | None = None) -> Field:
    """The first match of a CSS selector or an XPath, or None. With no selector, the record's own element."""
    return Field(True, _start(selector))


def many(selector: str | elog.Selector | None = None) -> Field:
    """All matches, as a list."""
    return Field(False, _start(selector))


def items(type: str | None = None) -> Field:  # noqa: A002
    """The items in JSON-LD, microdata and RDFa, of that type or a subtype. With no type, all that are in no other."""
    return many().items(type)


def constant(value: Scalar | None) -> Field:
    """The same value on every page."""
    text, kind = (elog.Call("nothing"), "") if value is None else constant_text(value)
    return Field(True, _computing(text), elog.Type(kind) if kind else None)


def page_url() -> Field:
    return Field(True, _computing(elog.Call("page_url")))


def combine(template: str, /, **parts: Field | str) -> Field:
    """A text such as "{whole}.{cents}", from the first value of each part. It is None if a part has none."""
    pieces = []
    for literal, name, specification, conversion in Formatter().parse(template):
        if literal:
            pieces.append(elog.Text(literal))
        if name is not None and (name not in parts or specification or conversion):
            raise FastwrapError(f"each {{name}} in {template!r} must be just the name of a part, and {name!r} is not")
        if name is not None:
            pieces.append(_as_expression(_field(parts[name], name)._untyped()))
    return Field(True, _computing(elog.Call("combine", tuple(pieces or [elog.Text("")]))))


def _add(assembly: Assembly, key: str, given: Field | str, parent: str) -> None:
    field = _field(given, key)
    name = assembly.name_for(key, is_one=field.is_one)
    assembly.add_stages(field.stages or (Stage(elog.SubElem(elog.Path(()))),), name, parent)
    assembly.directives += [type_directive((name,), field.kind)] if field.kind else []
    if field.is_map:
        assembly.marks["pairs"].append(name)
    for member_key, member in field.members.items():
        _add(assembly, member_key, member, name)


def wrapper_text(fields: Fields, next_page: Field | str | None = None, drop: str | None = None) -> str:
    if not isinstance(fields, Mapping):
        raise TypeError('build takes a dict of fields, as in build({"title": one("h1")})')
    assembly = Assembly()
    for key, field in fields.items():
        _add(assembly, key, field, elog.DOCUMENT)
    if next_page is not None:
        link = assembly.auxiliary("next_page")
        assembly.add_stages(_field(next_page, "next_page").stages, link, elog.DOCUMENT)
        assembly.rules.append(elog.Rule(elog.DOCUMENT, link, elog.GetDocument()))
    assembly.directives += [elog.Directive("drop", path=as_selector(drop))] if drop else []
    return serialise_program(assembly.program())
