"""Reads and checks the expression of a `subvalue`, and the arguments of a type."""

import re
from collections.abc import Collection, Sequence

from fastwrap.base.errors import did_you_mean
from fastwrap.elog import terms
from fastwrap.elog.program import Call, Expression, Instances, Path, Selector, Source, Text, Type, Typed, type_of
from fastwrap.elog.source import Mistake, Word
from fastwrap.elog.syntax import Group, Quoted, Term

TYPES = tuple("integer number decimal fraction price date datetime local_datetime duration boolean url json".split())

# For each function, a regex over the kinds of its arguments (a value, a text, a regex, nothing), and its usage.
_FUNCTIONS = {
    "replace": ("[vt][tr]t", 'value, "old" or regex("..."), "new"'),
    "strip": ("[vt]t?", 'value, and perhaps "characters"'),
    "lower": ("[vt]", "value"),
    "upper": ("[vt]", "value"),
    "split": ("[vt][tr]", 'value, "separator" or regex("...")'),
    "map": ("[vt](tt)+[tn]?", 'value, "from", "to", ..., and perhaps a default, which may be nothing()'),
    "measure": ("[vt](tt)+", 'value, "unit", "factor", ...'),
    "join": ("[vt]t", 'value, "separator"'),
    "unique": ("[vt]", "value"),
    "first": ("[vt]", "value"),
    "either": ("[vt]{2,}", "value, fallback, ..."),
    "combine": ("[vt]+", "value, value, ..."),
    "text_without": ("v", 'css("selector")'),
    "page_url": ("", ""),
    "nothing": ("", ""),
}
_KEEP_TYPES = ("first", "either")
_OPTIONS = {"date": ("format",), "datetime": ("format", "zone"), "local_datetime": ("format",), "duration": ("format",)}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"'}


def _unescaped(term: Quoted) -> Word:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[0])

    return Word(re.sub(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)", character, term), term.at)


def read_type(kind: Word, arguments: Sequence[Term]) -> Type:
    """After the type's name: perhaps a locale, and then such as format("%d.%m.%y")."""
    given: dict[str, str] = {}
    options = _OPTIONS.get(kind, ())
    for argument in arguments:
        match argument:
            case Group(name, (Quoted() as value,)) if name in options and name not in given:
                given[str(name)] = _unescaped(value)
            case Word() if not given:
                given["locale"] = terms.text(argument)
            case _:
                more = "".join(f', {name}("...")' for name in options)
                raise Mistake(f"{kind} takes only these, each once: a locale{more}", terms.spelling(argument))
    return Type(kind, **given)


def _kind(term: Term) -> str:
    if isinstance(term, Group):
        return {"regex": "r", "nothing": "n"}.get(term.name, "v")
    return "t" if isinstance(term, Quoted) else "v"


def _selects_nodes(expression: Expression) -> bool:
    return isinstance(expression, Selector) and not expression.gives_strings()


def _check_types(call: Call) -> None:
    kinds = {type_of(argument) for argument in call.arguments}
    if call.function not in _KEEP_TYPES and kinds - {None}:
        raise Mistake(f"{call.function} works on text; give its result the type instead", call.function)
    if len(kinds) > 1:
        raise Mistake(f"the values of {call.function} must all have one type, or all have none", call.function)


def read_expression(term: Term, source: str, patterns: Collection[str], *, is_argument: bool = False) -> Expression:
    match term:
        case Quoted():
            return Text(_unescaped(term))
        case Word() if term == source or term in patterns:
            return Source() if term == source else Instances(term)
        case Word():
            hint = did_you_mean(term, patterns)
            raise Mistake(f"expected {source}, a pattern, a selector, a text in quotes or a function here{hint}", term)
        case Group("css" | "xpath", _):
            selector = terms.epd(term)
            assert not isinstance(selector, Path)
            return selector
        case Group("regex", (written,)) if is_argument:
            return terms.regex(written)
        case Group(name, (subject, *arguments)) if name in TYPES:
            typed = Typed(read_expression(subject, source, patterns), read_type(name, arguments))
            if type_of(typed.subject):
                raise Mistake("this value has a type already", name)
            return typed
    if term.name not in _FUNCTIONS:
        raise Mistake(f"expected a value, such as strip({source}){did_you_mean(term.name, _FUNCTIONS)}", term.name)
    kinds, usage = _FUNCTIONS[term.name]
    if not re.fullmatch(kinds, "".join(map(_kind, term.items))):
        raise Mistake(f"{term.name} is written {term.name}({usage})", term.name)
    call = Call(term.name, tuple(read_expression(each, source, patterns, is_argument=True) for each in term.items))
    if call.function == "text_without" and not _selects_nodes(call.arguments[0]):
        raise Mistake("text_without takes a selector that gives elements", term.name)
    _check_types(call)
    return call
