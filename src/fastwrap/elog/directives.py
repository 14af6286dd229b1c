"""Reads the lines that start with @."""

from fastwrap.base.errors import did_you_mean
from fastwrap.elog import terms
from fastwrap.elog.expressions import TYPES, read_type
from fastwrap.elog.program import Directive, Type
from fastwrap.elog.source import Mistake, Word
from fastwrap.elog.syntax import DirectiveLine, Group, Quoted

MARKS = ("one", "aux", "nested", "first", "text", "pairs")
_USAGE = dict.fromkeys(MARKS, "pattern, pattern, ...") | {
    "attr": "pattern attribute, attribute, ...",
    "rename": 'pattern "Key"',
    "type": 'pattern number "locale", with the locale optional',
    "apply": 'pattern "name of the function" type',
    "locale": '"de"',
    "drop": 'css("selector")',
    "match": 'host "shop.example", or url "regex", or css("selector"), or not css("selector")',
    "concept": 'isName regex "...", or words "a", "b", or file "path", or sqlite "path" "select ..."',
}


_CONCEPT_VALUES = {"regex": 1, "file": 1, "sqlite": 2, "words": None}


def _type(line: DirectiveLine) -> Directive | None:
    options = [item for item in line.items if isinstance(item, Group)]
    words = tuple(map(terms.text, line.items[: len(line.items) - len(options)]))
    ends_quoted = len(words) > 2 and isinstance(line.items[len(words) - 1], Quoted)
    has_locale = len(words) > 2 and (ends_quoted or words[-1] not in TYPES) and words[-2] in TYPES
    patterns, values = words[: -1 - has_locale], words[-1 - has_locale :]
    if not patterns:
        return None
    if values[0] not in TYPES:
        wrong = words[-2] if ends_quoted else words[-1]
        raise Mistake(f"the types are {', '.join(TYPES)}{did_you_mean(wrong, TYPES)}", wrong)
    return type_directive(patterns, read_type(values[0], [*values[1:], *options]))


def type_directive(patterns: tuple[str, ...], kind: Type) -> Directive:
    last = max(index for index, value in enumerate(kind) if value)
    return Directive("type", patterns, kind[: last + 1])


def _match(line: DirectiveLine) -> Directive | None:
    match line.items:
        case (Word() as kind, *values) if kind in ("host", "url") and values:
            texts = (terms.regex(each).text if kind == "url" else terms.text(each) for each in values)
            return Directive("match", values=(kind, *texts))
        case (Word() as kind, path) if kind == "not":
            return Directive("match", values=("not",), path=terms.epd(path))
        case (path,) if isinstance(path, Group) or path.startswith((".", "*")):
            return Directive("match", path=terms.epd(path))
    return None


def read_directive(line: DirectiveLine) -> Directive:
    name = line.name
    if name not in _USAGE:
        raise Mistake(f"there is no directive @{name}{did_you_mean(name, _USAGE)}", name)
    if name == "drop" and len(line.items) == 1:
        return Directive(name, path=terms.epd(line.items[0]))
    if name == "type" and (typed := _type(line)):
        return typed
    if name == "match" and (matching := _match(line)):
        return matching
    words = tuple(map(terms.text, line.items)) if name != "match" else ()
    if name == "locale" and len(words) == 1:
        return Directive(name, values=words)
    if name == "concept" and len(words) > 2 and _CONCEPT_VALUES.get(words[1], 0) in (len(words) - 2, None):
        return Directive(name, values=(*words[:2], terms.regex(line.items[2]).text) if words[1] == "regex" else words)
    if name in MARKS and words:
        return Directive(name, words)
    if name == "attr" and len(words) > 1:
        return Directive(name, words[:1], tuple(map(terms.attribute_name, words[1:])))
    if name == "apply" and len(words) == 3 and words[2] in ("text", *TYPES) and words[2] != "price":
        return Directive(name, words[:1], words[1:])
    if name == "rename" and len(words) == 2 and words[1]:
        return Directive(name, words[:1], words[1:])
    raise Mistake(f"this directive is written @{name} {_USAGE[name]}", name)
