"""Turns the strings that users give the builder into selectors, regular expressions and landmarks."""

import re

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog

Landmark = str | elog.Selector | elog.Regex  # a plain string is a label: those words, and perhaps a colon

_XPATH_OPENING = (
    r"\s*(?:[/(@]|\.\.?(?:/|\s*$)|(?:re:|set:)?[a-z-]+\("
    r"|(?:ancestor|child|descendant|following|parent|preceding|self)[a-z-]*::)"
)


def css(selector: str) -> elog.Selector:
    # Elog strings stay on one line, and their \" is a bare quote.
    escaped = re.sub(r"\\.", lambda pair: r"\22 " if pair[0] == '\\"' else pair[0], selector)
    return elog.Selector("css", re.sub(r"[\r\n]", " ", escaped))


def xpath(expression: str) -> elog.Selector:
    literal_or_line_end = r""""[^"]*"|'[^']*'|(?P<line_end>[\r\n])"""
    return elog.Selector(
        "xpath", re.sub(literal_or_line_end, lambda found: " " if found.lastgroup else found[0], expression)
    )


def regex(pattern: str) -> elog.Regex:
    line_ends = {"\n": r"\n", "\r": r"\r"}
    return elog.Regex(re.sub(r"\\?([\r\n])|\\.", lambda found: line_ends.get(found[1] or "", found[0]), pattern))


def as_selector(selector: str | elog.Selector) -> elog.Selector:
    if isinstance(selector, elog.Selector):
        return selector
    if not isinstance(selector, str):
        raise TypeError(f"expected a selector, not {type(selector).__name__}")
    return xpath(selector) if re.match(_XPATH_OPENING, selector) else css(selector)


def as_landmark(landmark: Landmark) -> elog.Landmark:
    if isinstance(landmark, elog.Selector | elog.Regex):
        return landmark
    if not isinstance(landmark, str):
        raise TypeError(f"a landmark is a text, css(...), xpath(...) or regex(...), not {type(landmark).__name__}")
    if not landmark.strip():
        raise FastwrapError("a landmark needs some words")
    return elog.label_landmark(landmark)
