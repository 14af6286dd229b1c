"""A field as the user sees it: a pattern for its place, perhaps with a second that makes its value from that."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import with_conversion
from fastwrap.elog.program import Call, Expression, Program, Rule, Selector, Text
from fastwrap.studio import edits
from fastwrap.studio.anatomy import place_of

LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")

_LINK = Selector("xpath", "ancestor-or-self::a[@href][1]/@href"), Selector("xpath", ".//a/@href")
_IMAGE = "descendant-or-self::img/@"
_IS_AN_ADDRESS = "[contains(., '/') or contains(., '.')][not(starts-with(., 'data:'))]"  # as in `is_an_address`
_ATTRIBUTE = re.compile(r"@([a-z][a-z0-9_-]*)")
_STEPS = {
    "lower": "in lower case",
    "upper": "in upper case",
    "strip": "without the spaces at its ends",
    "split": "split at “{}”",
    "replace": "with “{}” replaced by “{}”",
}


class Value(NamedTuple):
    """`source` reads the place, and each step works on what comes before it."""

    source: Expression = elog.Source()
    steps: tuple[Call, ...] = ()  # without their first argument

    @property
    def kind(self) -> str | None:
        """text, link, image, or @ and an attribute. None for what only Elog can say."""
        selectors = [part for part in elog.parts_of(self.source) if isinstance(part, Selector)]
        if self.source == elog.Source():
            return "text"
        if selectors == [*_LINK]:
            return "link"
        if selectors and all(selector.text.startswith(_IMAGE) for selector in selectors):
            return "image"
        return (
            self.source.text if isinstance(self.source, Selector) and _ATTRIBUTE.fullmatch(self.source.text) else None
        )

    def described_steps(self) -> list[str]:
        return [
            _STEPS[step.function].format(*(getattr(argument, "text", "") for argument in step.arguments))
            for step in self.steps
        ]

    def expression(self) -> Expression:
        whole = self.source
        for step in self.steps:
            whole = Call(step.function, (whole, *step.arguments))
        return whole


def value_of(program: Program, pattern: str) -> Value | None:
    """None if the controls cannot change it."""
    own = [rule for rule in program.rules if rule.pattern == pattern]
    if not own or any(rule.parent == pattern for rule in program.rules):
        return None
    if place_of(program, pattern) == pattern:
        return None if any(isinstance(rule.extraction, elog.GetDocument) for rule in own) else Value()
    if own[0].conditions or own[0].range:
        return None
    match own[0].extraction:
        case elog.SubAtt(name) if _ATTRIBUTE.fullmatch(f"@{name}"):
            return Value(Selector("xpath", f"@{name}"))
        case elog.SubValue(expression):
            steps: list[Call] = []
            while isinstance(expression, Call) and expression.function in _STEPS:
                steps.insert(0, Call(expression.function, expression.arguments[1:]))
                expression = expression.arguments[0]
            return Value(expression, (*steps,))
    return None


def is_an_address(value: str) -> bool:
    """Return whether a value is an image's address, and neither a stand-in nor a flag as in data-lazy="false"."""
    return ("/" in value or "." in value) and not value.startswith("data:")


def _image_source(images: Sequence[Mapping[str, str]]) -> Expression:
    """A lazy image's `src` is a stand-in until a script runs."""
    present = {name for image in images for name, value in image.items() if is_an_address(value)}
    options: list[Expression] = [
        Selector("xpath", _IMAGE + name + _IS_AN_ADDRESS) for name in LAZY_SOURCES if name in present
    ]
    plain = Selector("xpath", f"{_IMAGE}src[not(starts-with(., 'data:'))]")
    sets = [
        Call("split", (Selector("xpath", _IMAGE + name), elog.Regex(r",?\s+")))
        for name in ("data-srcset", "srcset")
        if name in present
    ]
    options += [*sets, plain] if "data-srcset" in present else [plain, *sets]
    return Call("first", (Call("either", (*options,)) if len(options) > 1 else plain,))


def _with_value(program: Program, pattern: str, value: Value) -> Program:
    place = place_of(program, pattern)
    if place == pattern:
        return program if value == Value() else with_conversion(program, pattern, value.expression())
    changed = Rule(pattern, place, elog.SubValue(value.expression()))
    if value != Value():
        return program._replace(rules=tuple(changed if rule.pattern == pattern else rule for rule in program.rules))
    is_first = place in program.marked("first")
    rules = (
        rule._replace(pattern=pattern) if rule.pattern == place else rule
        for rule in program.rules
        if rule.pattern != pattern
    )
    plain = edits.pruned(program._replace(rules=tuple(rules)))
    return edits.with_directive(plain, "first", pattern, () if is_first else None)


def _changeable(program: Program, pattern: str) -> Value:
    if (value := value_of(program, pattern)) is None:
        raise FastwrapError(f"The value of {pattern} can only be changed in the Elog tab.")
    return value


def with_kind(program: Program, pattern: str, kind: str, images: Sequence[Mapping[str, str]]) -> Program:
    """`images` are the attributes of those on the page. Links and images are made absolute."""
    value = _changeable(program, pattern)
    sources: dict[str, Expression] = {"text": elog.Source(), "link": Call("first", (Call("either", _LINK),))}
    source = _image_source(images) if kind == "image" else sources.get(kind) or Selector("xpath", kind)
    program = _with_value(program, pattern, value._replace(source=source))
    if kind in ("link", "image") or (kind == "text" and program.marked("type").get(pattern) == ("url",)):
        program = edits.with_directive(program, "type", pattern, ("url",) if kind in ("link", "image") else None)
    return program


def with_step(program: Program, pattern: str, function: str, texts: Sequence[str]) -> Program:
    value = _changeable(program, pattern)
    if texts and not texts[0]:
        raise FastwrapError("Type the text to look for.")
    if function == "split":
        program = edits.with_directive(program, "one", pattern, None)
    return _with_value(program, pattern, value._replace(steps=(*value.steps, Call(function, (*map(Text, texts),)))))


def without_step(program: Program, pattern: str, number: int) -> Program:
    value = _changeable(program, pattern)
    return _with_value(program, pattern, value._replace(steps=value.steps[:number] + value.steps[number + 1 :]))


def described(program: Program, pattern: str) -> dict[str, Any] | None:
    value = value_of(program, pattern)
    places = (rule.extraction for rule in program.rules if rule.pattern == place_of(program, pattern))
    has_elements = not any(elog.gives_values(place) or isinstance(place, elog.SubText) for place in places)
    return None if value is None else {"kind": value.kind if has_elements else None, "steps": value.described_steps()}
