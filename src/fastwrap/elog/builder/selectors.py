"""Turns the strings that users give the builder into selectors, regular expressions and landmarks."""

import re

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog

Landmark = str | elog.Selector | elog.Regex  # a plain string is a label: those words, and perhaps a colon

_XPATH_OPENING = (
    r"\s*(?:[/(@]|\.\.?(?:/|\s*$)|(?:re:|set:)?[a-z-]+\("
    r"|(?:ancestor|child|descendant|following|parent|preceding|self)[a-z-]*::)"
)

# Strings that a user hardly means as words. Tags that are also words or units, such as `table` and `hr`, count only
# with a class, an id or the like after them.
_PLAIN_TAG = r"(?:h[1-6]|img|div|span|svg|dl|dt|dd|ul|li|tr|td|th|thead|tbody)"
_WORD_TAG = r"(?:[abip]|em|ol|hr|br|nav|main|time|table|label|input|button|strong|header|footer|section|article|aside)"
_ATTRIBUTE = r"(?:(?:data|aria)-[\w-]+|href|src|alt|class|id|title|hidden|disabled|checked|itemprop)"
_CSS_TEST = rf"(?:[.#][A-Za-z_][\w-]+|\[(?:{_ATTRIBUTE}|[a-z-]+[~|^$*]?=[^\]]+)\]|:[a-z-]+(?:-child|-of-type|\(.*\)))"
_COMPOUND = rf"(?:{_PLAIN_TAG}(?:{_CSS_TEST}|\.[a-z])*|{_WORD_TAG}?{_CSS_TEST}+)"
_STEP = rf"(?:{_COMPOUND}|{_WORD_TAG})"
_LIKE_CSS = rf"(?:{_WORD_TAG}(?: ?[>+~] ?| (?={_PLAIN_TAG})))?{_COMPOUND}(?:(?: ?[>+~,] ?| ){_STEP})*"
_LIKE_XPATH = r"(?:\./|\.?//)[a-z*][\w*:-]*(?:[/\[].*)?"


def css(selector: str) -> elog.Selector:
    """Mark a string as a CSS selector. A landmark needs this, since a plain string there means words.

    Args:
        selector: A CSS selector, which may end in `::text` or `::attr(name)`.
    """
    # Elog strings stay on one line, and their \" is a bare quote.
    escaped = re.sub(r"\\.", lambda pair: r"\22 " if pair[0] == '\\"' else pair[0], selector)
    return elog.Selector("css", re.sub(r"[\r\n]", " ", escaped))


def xpath(expression: str) -> elog.Selector:
    """Mark a string as an XPath.

    Args:
        expression: An XPath 1.0 expression.
    """
    literal_or_line_end = r""""[^"]*"|'[^']*'|(?P<line_end>[\r\n])"""
    return elog.Selector(
        "xpath", re.sub(literal_or_line_end, lambda found: " " if found.lastgroup else found[0], expression)
    )


def regex(pattern: str) -> elog.Regex:
    """Mark a string as a regular expression, for a landmark, `Field.replace` or `Field.split`.

    Args:
        pattern: A regular expression in RE2's syntax, which has no lookaround and no backreferences.
    """
    line_ends = {"\n": r"\n", "\r": r"\r"}
    return elog.Regex(re.sub(r"\\?([\r\n])|\\.", lambda found: line_ends.get(found[1] or "", found[0]), pattern))


def label(words: str) -> elog.Regex:
    """Mark a string as the words of a landmark. Only words that look like a selector, such as `.NET`, need this.

    Args:
        words: The words. They match as whole words, in the same case, and may have a colon after them.
    """
    if not words.strip():
        raise FastwrapError("a landmark needs some words")
    return elog.label_landmark(words)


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
    if re.fullmatch(_LIKE_XPATH, landmark.strip()) or re.fullmatch(_LIKE_CSS, landmark.strip()):
        marker = "xpath" if re.fullmatch(_LIKE_XPATH, landmark.strip()) else "css"
        raise FastwrapError(
            f"the landmark {landmark!r} looks like a selector, but a plain string is searched for as words; "
            f"write {marker}({landmark!r}) for the element, or label({landmark!r}) for the words"
        )
    return label(landmark)
