"""What a field of the builder holds, and the steps by which its methods change that."""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Found, Merged, Stage, WrittenConditions

_FUNCTIONS_WITH_ONE_VALUE = ("first", "join", "combine", "page_url", "nothing")


def computing(expression: Any) -> tuple[Stage, ...]:
    return (Stage(elog.SubValue(expression)),)


def as_expression(stages: tuple[Stage, ...]) -> Any:
    match stages:
        case ():
            return elog.Source()
        case (Stage(elog.SubValue(inner) | elog.SubElem(elog.Selector() as inner), (), None),):
            return inner
    return Found(stages)


def _has_one_value(expression: Any) -> bool:
    match expression:
        case elog.Call("either", alternatives):
            return all(map(_has_one_value, alternatives))
        case elog.Call(function, _):
            return function in _FUNCTIONS_WITH_ONE_VALUE
        case elog.Typed(subject, _):
            return _has_one_value(subject)
    return isinstance(expression, elog.Text | elog.Source)


def _alternatives(expression: Any) -> tuple[Any, ...]:
    is_either = isinstance(expression, elog.Call) and expression.function == "either"
    return expression.arguments if is_either else (expression,)


class Definition(NamedTuple):
    """Each of the `stages` becomes a rule, which works on what the stage before it has found."""

    is_one: bool
    stages: tuple[Stage, ...]
    type: elog.Type | None = None
    members: Mapping[str, "Definition"] = MappingProxyType({})  # of a record; for a map, its key and its value
    is_map: bool = False
    is_recursive: bool = False  # its records have the same members as the record that it is in
    function: Callable[[Any], Any] | None = None
    result_type: str = ""  # of the function

    def type_name(self) -> str:
        """Return the type of the values before any function: "record", a type of Elog, or "" for text."""
        if self.members or self.is_recursive:
            return "record"
        if self.type:
            return self.type.kind
        last = self.stages[-1].extraction if self.stages else None
        computed = elog.type_of(last) if isinstance(last, elog.SubValue) else None
        return computed.kind if computed else ""

    def open_stages(self) -> tuple[Stage, ...]:
        """Return the stages, for more to follow. An absolute link is still a text."""
        if self.function:
            raise FastwrapError(
                ".apply() comes last: no method can follow it, and combine() and + cannot take its result"
            )
        if self.type and self.type.kind == "url":
            return Definition(self.is_one, self.stages).transformed(partial(elog.Typed, type=self.type)).stages
        if self.type_name():
            raise FastwrapError(f"this field already has the type {self.type_name()}; a type, or .fields(), comes last")
        return self.stages

    def then(self, stage: Stage) -> "Definition":
        return Definition(self.is_one, (*self.open_stages(), stage))

    def transformed(self, transform: Callable[[Any], elog.Expression]) -> "Definition":
        """Replace the last extraction by a transform of it, so that a later range counts as it would have before."""
        stages, cut = self.open_stages(), 0
        for index, stage in enumerate(stages):
            if isinstance(stage.extraction, elog.GetDocument):
                cut = index + 1
            elif not isinstance(stage.extraction, elog.Specialise):
                cut = index
        return Definition(self.is_one, (*stages[:cut], *computing(transform(as_expression(stages[cut:])))))

    def _stages_to_filter(self) -> tuple[Stage, ...]:
        if not (stages := self.open_stages()):
            raise FastwrapError("a condition needs something to keep: give a selector, or call .matching() first")
        # A rule applies its range last, so what comes after a range needs a rule of its own.
        needs_own_rule = stages[-1].range or isinstance(stages[-1].extraction, Merged)
        return (*stages, Stage(elog.Specialise())) if needs_own_rule else stages

    def where(self, condition: elog.Condition | WrittenConditions) -> "Definition":
        *earlier, last = self._stages_to_filter()
        return Definition(self.is_one, (*earlier, last._replace(conditions=(*last.conditions, condition))))

    def in_range(self, first: int, last: int) -> "Definition":
        *earlier, stage = self._stages_to_filter()
        return Definition(self.is_one, (*earlier, stage._replace(range=(first, last))))

    def _values(self) -> Any:
        """Return all that the field finds, as an expression on the record's own element."""
        if self.type_name() == "record":
            raise FastwrapError("a record cannot be a fallback or a part of a value; put those inside its fields")
        if self.function:
            raise FastwrapError(".apply() comes last, as in (a | b).apply(function)")
        found = as_expression(self.stages)
        if self.is_one and not _has_one_value(found):
            found = elog.Call("first", (found,))
        return elog.Typed(found, self.type) if self.type else found

    def _unless_blank(self) -> "Definition":
        """Take the one value before testing it, so that the next match does not move up in place of a blank one."""
        if self.type_name() or not self.is_one:
            return self
        return Definition(True, computing(self._values())).then(Stage(elog.SubText(elog.Regex(r"(?s)\S.*"))))

    def or_else(self, other: "Definition") -> "Definition":
        if other.stages == computing(elog.Call("nothing")):
            return self._unless_blank()
        alternatives = (*_alternatives(self._values()), *_alternatives(other._values()))
        if self.type_name().replace("url", "") != other.type_name().replace("url", ""):
            raise FastwrapError(
                "the fallbacks of a field must all have one type; or type them together: (a | b).number()"
            )
        return Definition(self.is_one and other.is_one, computing(elog.Call("either", alternatives)))

    def with_type(self, kind: elog.Type) -> "Definition":
        """Give a type to a field that has none. Each of its fallbacks gets it, so one that fails gives way."""
        match as_expression(self.stages):
            case elog.Call("either", alternatives):
                typed = tuple(elog.Typed(alternative, kind) for alternative in alternatives)
                return self._replace(stages=computing(elog.Call("either", typed)))
        return self._replace(type=kind)

    def merged_with(self, other: "Definition") -> "Definition":
        if any(part.type_name() not in ("", "url") or part.function for part in (self, other)):
            raise FastwrapError("+ comes before a type, .fields() or .apply(), as in (a + b).number()")
        parts = (part.in_range(1, 1) if part.is_one and part.stages else part for part in (self, other))
        return Definition(False, (Stage(Merged(tuple(part.open_stages() or OWN_ELEMENT for part in parts))),))


OWN_ELEMENT = (Stage(elog.SubElem(elog.Path(()))),)
