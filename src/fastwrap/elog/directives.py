"""Reads the lines that start with @."""

from fastwrap.base.errors import did_you_mean
from fastwrap.elog import terms
from fastwrap.elog.program import Directive
from fastwrap.elog.source import Mistake
from fastwrap.elog.syntax import DirectiveLine, Quoted

MARKS = ("one", "aux", "nested", "first", "text")
_USAGE = dict.fromkeys(MARKS, "pattern, pattern, ...") | {
    "attr": "pattern attribute, attribute, ...",
    "rename": 'pattern "Key"',
    "type": 'pattern number "locale", with integer, number, date or url, and the locale optional',
    "locale": '"de"',
    "drop": 'css("selector")',
    "concept": 'isName regex "...", or words "a", "b", or file "path", or sqlite "path" "select ..."',
}


TYPES = ("integer", "number", "date", "url")
_CONCEPT_VALUES = {"regex": 1, "file": 1, "sqlite": 2, "words": None}


def _type(line: DirectiveLine, words: tuple[str, ...]) -> Directive | None:
    has_locale = (
        len(words) > 2 and (isinstance(line.items[-1], Quoted) or words[-1] not in TYPES) and words[-2] in TYPES
    )
    patterns, values = words[: -1 - has_locale], words[-1 - has_locale :]
    if patterns and values[0] not in TYPES:
        wrong = words[-2] if len(words) > 2 and isinstance(line.items[-1], Quoted) else words[-1]
        raise Mistake(f"the types are integer, number, date and url{did_you_mean(wrong, TYPES)}", wrong)
    return Directive(line.name, patterns, values) if patterns else None


def read_directive(line: DirectiveLine) -> Directive:
    name = line.name
    if name not in _USAGE:
        raise Mistake(f"there is no directive @{name}{did_you_mean(name, _USAGE)}", name)
    if name == "drop" and len(line.items) == 1:
        return Directive(name, path=terms.epd(line.items[0]))
    words = tuple(map(terms.text, line.items))
    if name == "type" and (typed := _type(line, words)):
        return typed
    if name == "locale" and len(words) == 1:
        return Directive(name, values=words)
    if name == "concept" and len(words) > 2 and _CONCEPT_VALUES.get(words[1], 0) in (len(words) - 2, None):
        return Directive(name, values=(*words[:2], terms.regex(line.items[2]).text) if words[1] == "regex" else words)
    if name in MARKS and words:
        return Directive(name, words)
    if name == "attr" and len(words) > 1:
        return Directive(name, words[:1], tuple(map(terms.attribute_name, words[1:])))
    if name == "rename" and len(words) == 2 and words[1]:
        return Directive(name, words[:1], words[1:])
    raise Mistake(f"this directive is written @{name} {_USAGE[name]}", name)
