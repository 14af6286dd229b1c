"""Reads the lines that start with @."""

from fastwrap.elog import terms
from fastwrap.elog.program import Directive
from fastwrap.elog.source import Mistake
from fastwrap.elog.syntax import DirectiveLine
from fastwrap.errors import did_you_mean

MARKS = ("one", "aux", "nested", "first", "text")
_USAGE = {mark: "pattern, pattern, ..." for mark in MARKS} | {
    "attr": "pattern attribute, attribute, ...",
    "rename": 'pattern "Key"',
}


def read_directive(line: DirectiveLine) -> Directive:
    name = line.name
    if name not in _USAGE:
        raise Mistake(f"there is no directive @{name}{did_you_mean(name, _USAGE)}", name)
    words = tuple(map(terms.text, line.items))
    if name in MARKS and words:
        return Directive(name, words)
    if name == "attr" and len(words) > 1:
        return Directive(name, words[:1], tuple(map(terms.attribute_name, words[1:])))
    if name == "rename" and len(words) == 2 and words[1]:
        return Directive(name, words[:1], words[1:])
    raise Mistake(f"this directive is written @{name} {_USAGE[name]}", name)
