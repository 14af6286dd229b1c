"""Splits a program that follows links into one program for each kind of page.

In such a program a link is a string that is written under a key of its own, and every key holds a list. The crawler
puts the pages together and gives them their true shape.
"""

from fastwrap.elog.patterns import Patterns, consulted, reachable
from fastwrap.elog.program import (
    DOCUMENT,
    AttributeCondition,
    Directive,
    GetDocument,
    Path,
    Program,
    Rule,
    SubAtt,
    SubElem,
)
from fastwrap.elog.shape import Shape
from fastwrap.elog.source import Mistake

# These hold a space, so no pattern of the user's has such a name.
BASE = "base href"
_BASE_ELEMENT = "base element"


def link_key(pattern: str) -> str:
    return f"link to {pattern}"


def page_program(program: Program, patterns: Patterns, shape: Shape, root: str) -> Program:
    """For the pages that are instances of `root`. A root other than `document` is a pattern for the `html` element."""
    on_page = {
        name: [child for child in children if child not in patterns.linked]
        for name, children in patterns.children.items()
    }
    present = reachable([root], on_page)
    rules = [] if root == DOCUMENT else [Rule(root, DOCUMENT, SubElem(Path(())))]
    for rule in program.rules:
        if rule.parent not in present:
            continue
        if isinstance(rule.extraction, GetDocument):
            rule = rule._replace(pattern=link_key(rule.pattern), extraction=SubAtt("elementtext"))
        for other in consulted(rule):
            if other not in present:
                raise Mistake(f"{other} is on another page, so no condition or value here can refer to it", other)
        rules.append(rule)
    base = Path(("*", "base"), (AttributeCondition("href", "", "substr"),))
    rules += [Rule(_BASE_ELEMENT, DOCUMENT, SubElem(base), range=(1, 1)), Rule(BASE, _BASE_ELEMENT, SubAtt("href"))]

    directives = [Directive("aux", (_BASE_ELEMENT,))]
    for directive in program.directives:
        names = tuple(
            name for name in directive.patterns if name in present and (name != root or directive.name != "aux")
        )
        if directive.name not in ("one", "rename", "pairs", "match") and (names or not directive.patterns):
            directives.append(directive._replace(patterns=names))
    # A pattern that is truly written as its text may be an object here, for the sake of a link below it.
    as_text = [name for name, keys in shape.keys.items() if name in present and not keys]
    return Program(tuple(rules), (*directives, Directive("text", tuple(as_text))))
