"""Writes a wrapper from Python: nested records from selectors, labels, regular expressions and types."""

import operator
import re
from collections.abc import Mapping

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, Stage, words_landmark
from fastwrap.elog.printer import spell_program

Landmark = str | elog.Selector | elog.Regex  # a plain string is a label: that very text
Fields = Mapping[str, "Field | str"]

_MILLION = 1_000_000


def css(selector: str) -> elog.Selector:
    # Elog strings stay on one line, and their \" is a bare quote.
    escaped = re.sub(r"\\.", lambda pair: r"\22 " if pair[0] == '\\"' else pair[0], selector)
    return elog.Selector("css", re.sub(r"[\r\n]", " ", escaped))


def xpath(expression: str) -> elog.Selector:
    return elog.Selector("xpath", re.sub(r"[\r\n]", " ", expression))


def regex(pattern: str) -> elog.Regex:
    line_ends = {"\n": r"\n", "\r": r"\r"}
    return elog.Regex(re.sub(r"\\?([\r\n])|\\.", lambda found: line_ends.get(found[1] or "", found[0]), pattern))


def _selector(selector: str | elog.Selector) -> elog.Selector:
    if isinstance(selector, elog.Selector):
        return selector
    if not isinstance(selector, str):
        raise TypeError(f"expected a selector, not {type(selector).__name__}")
    return xpath(selector) if re.match(r"\s*(?:[/(@]|\.\.?(?:/|\s*$))", selector) else css(selector)


def _landmark(landmark: Landmark) -> elog.Landmark:
    if isinstance(landmark, elog.Selector | elog.Regex):
        return landmark
    if not isinstance(landmark, str):
        raise TypeError(f"a landmark is a text, css(...), xpath(...) or regex(...), not {type(landmark).__name__}")
    return words_landmark(landmark)


def _narrowed(pattern: str) -> elog.Regex:
    """As in re.findall, a single group is the part that is wanted."""
    text = re.sub(r"\\.|\(\?P?<\w+>", lambda found: found[0] if found[0][0] == "\\" else "(", regex(pattern).text)
    groups = [found for found in re.finditer(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\((?!\?)", text) if found[0] == "("]
    if not groups:
        return elog.Regex(text)
    if len(groups) > 1:
        raise FastwrapError(f"{pattern} has {len(groups)} groups; write (?:...) for all but the one that is the value")
    return elog.Regex(f"{text[: groups[0].end()]}?P<X>{text[groups[0].end() :]}")


class Field:
    """Made by `one` or `many`. Each method returns a new field, and works on what the calls before it have found."""

    def __init__(
        self, is_one: bool, stages: tuple[Stage, ...], kind: tuple[str, ...] = (), members: Fields | None = None
    ):
        self.is_one, self.stages, self.kind, self.members = is_one, stages, kind, dict(members or {})

    def _with(self, stages: tuple[Stage, ...]) -> "Field":
        if self.kind or self.members:
            raise FastwrapError("a type, or .fields(), comes last")
        return Field(self.is_one, stages)

    def _then(self, extraction: elog.Extraction) -> "Field":
        return self._with((*self.stages, Stage(extraction)))

    def _open_stages(self) -> tuple[Stage, ...]:
        if not self.stages:
            raise FastwrapError("a condition needs something to keep: give a selector, or call .matching() first")
        # A rule applies its range last, so what comes after one needs a rule of its own.
        return (*self.stages, Stage(elog.Specialise())) if self.stages[-1].range else self.stages

    def _where(self, condition: elog.Condition) -> "Field":
        *earlier, last = self._open_stages()
        return self._with((*earlier, last._replace(conditions=(*last.conditions, condition))))

    def _typed(self, *kind: str) -> "Field":
        return Field(self.is_one, self._with(self.stages).stages, kind)

    def attribute(self, name: str) -> "Field":
        """An attribute's value; also elementtext, owntext, tagname, innerhtml and outerhtml."""
        return self._then(elog.SubAtt(name))

    def matching(self, pattern: str) -> "Field":
        """The matches of an RE2 expression in the text, or of its one group."""
        return self._then(elog.SubText(_narrowed(pattern)))

    def json(self, expression: str) -> "Field":
        """What a JMESPath expression selects from the text read as JSON."""
        return self._then(elog.SubJson(expression))

    def cell(self, column: str | int) -> "Field":
        """A table row's cell, by its header or its number from 1."""
        return self._then(elog.SubCell(column if isinstance(column, str) else operator.index(column)))

    def follow(self) -> "Field":
        """The page that this URL leads to."""
        return self._then(elog.GetDocument())

    def after(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep what stands at most `within` characters after a label or landmark. None is anywhere after."""
        return self._where(elog.Context("before", "X", _landmark(landmark), elog.Distance(0), _distance(within)))

    def before(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        return self._where(elog.Context("after", "X", _landmark(landmark), elog.Distance(0), _distance(within)))

    def containing(self, landmark: Landmark) -> "Field":
        return self._where(elog.Contains("X", _landmark(landmark)))

    def without(self, landmark: Landmark) -> "Field":
        return self._where(elog.Not(elog.Contains("X", _landmark(landmark))))

    def range(self, first: int, last: int) -> "Field":
        """Keep the first-th to the last-th, from 1; negative numbers count from the end."""
        *earlier, stage = self._open_stages()
        return self._with((*earlier, stage._replace(range=(first, last))))

    def number(self, locale: str) -> "Field":
        return self._typed("number", locale)

    def integer(self, locale: str) -> "Field":
        return self._typed("integer", locale)

    def date(self, locale: str) -> "Field":
        return self._typed("date", locale)

    def url(self) -> "Field":
        return self._typed("url")

    def fields(self, fields: Fields | None = None, /, **more: "Field | str") -> "Field":
        """Make each instance a record. A string is short for one(string)."""
        return Field(self.is_one, self._with(self.stages).stages, members={**(fields or {}), **more})


def _distance(characters: int | None) -> elog.Distance:
    return (
        elog.Distance(100 * _MILLION) if characters is None else elog.Distance(characters * _MILLION, characters != 0)
    )


def _start(selector: str | elog.Selector | None) -> tuple[Stage, ...]:
    return () if selector is None else (Stage(elog.SubElem(_selector(selector))),)


def one(selector: str | elog.Selector | None = None) -> Field:
    """The first match of a CSS selector or an XPath, or None. With no selector, the record's own element."""
    return Field(True, _start(selector))


def many(selector: str | elog.Selector | None = None) -> Field:
    """All matches, as a list."""
    return Field(False, _start(selector))


def _add(assembly: Assembly, key: str, field: Field | str, parent: str) -> None:
    field = one(field) if isinstance(field, str) else field
    if not isinstance(field, Field):
        raise TypeError(f"the field {key} must be one(...), many(...) or a selector, not {type(field).__name__}")
    name = assembly.name_for(key, is_one=field.is_one)
    assembly.add_stages(field.stages or (Stage(elog.SubElem(elog.Path(()))),), name, parent)
    assembly.directives += [elog.Directive("type", (name,), field.kind)] * bool(field.kind)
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
        assembly.add_stages((one(next_page) if isinstance(next_page, str) else next_page).stages, link, elog.DOCUMENT)
        assembly.rules.append(elog.Rule(elog.DOCUMENT, link, elog.GetDocument()))
    assembly.directives += [elog.Directive("drop", path=_selector(drop))] if drop else []
    return spell_program(assembly.program())
