"""Reads CSS selectors. A combinator becomes a test of the node on its right, so a selector is one pass."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from fastwrap.base.errors import did_you_mean
from fastwrap.elog.selectors import (
    ANY_ELEMENT,
    LEAF,
    MOST_STEPS,
    Axis,
    Both,
    Branch,
    Compare,
    Either,
    Is,
    Move,
    Named,
    Negated,
    Neighbour,
    Nth,
    Operand,
    Position,
    Reaches,
    SelectorReader,
    Test,
    leaves_below,
    text_search,
)
from fastwrap.elog.source import fold

_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|[^\n])"
_NAME = rf"(?:[\w-]|[^\0-\x7f]|{_ESCAPE})+"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ELEMENT = Named(ANY_ELEMENT)
_FIRST, _LAST = Position(0, 1), Position(0, 1, from_end=True)
_PLAIN: dict[str, Test] = {
    "first-child": Nth(_FIRST, _ELEMENT),
    "last-child": Nth(_LAST, _ELEMENT),
    "only-child": Both((Nth(_FIRST, _ELEMENT), Nth(_LAST, _ELEMENT))),
    "first-of-type": Nth(_FIRST, None),
    "last-of-type": Nth(_LAST, None),
    "only-of-type": Both((Nth(_FIRST, None), Nth(_LAST, None))),
    "empty": Is("empty"),
    "scope": Is("scope"),
    "root": Is("root"),
}
_FUNCTIONS = ["not", "is", "where", "has", "contains", "nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type"]
# HTML has selectors ignore the case of these attributes' values.
_CASELESS = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare
    defer dir direction disabled enctype face frame hreflang http-equiv lang language link media method
    multiple nohref noresize noshade nowrap readonly rel rev rules scope scrolling selected shape target
    text type valign valuetype vlink""".split()
)


class _Compound(NamedTuple):
    combinator: str  # the one on its left: " ", ">", "+" or "~"
    name: str
    tests: tuple[Test, ...]

    def as_test(self, *more: Test) -> Test:
        return Both((Named(self.name), *self.tests, *more))


def _unescape(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if not re.match("[0-9a-fA-F]", escape[0][1]):
            return escape[0][1]
        code = int(escape[0][1:], 16)
        return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"

    return re.sub(_ESCAPE, character, written)


def _leftward(compounds: list[_Compound]) -> tuple[Test, ...]:
    """What the compounds before the last ask of the node that matches the last."""
    if len(compounds) == 1:
        return ()
    combinator = compounds[-1].combinator
    axis: Axis = "parent" if combinator in " >" else "preceding-sibling"
    return (Neighbour(axis, combinator in " ~", compounds[-2].as_test(*_leftward(compounds[:-1]))),)


def _rightward(compounds: list[_Compound]) -> Test:
    """What :has asks."""
    first, *rest = compounds
    more = (_rightward(rest),) if rest else ()
    if first.combinator in "+~":
        return Neighbour("following-sibling", first.combinator == "~", first.as_test(*more))
    return Reaches(
        (Branch((Move("child" if first.combinator == ">" else "descendant", first.name, first.tests + more),)),)
    )


def _downward(compounds: list[_Compound]) -> tuple[Move, ...]:
    """The moves after a leading :scope. Siblings go with the move that reaches their level."""
    levels: list[list[_Compound]] = []
    for compound in compounds:
        if compound.combinator in " >":
            levels.append([])
        levels[-1].append(compound)
    return tuple(
        Move(
            "child" if level[0].combinator == ">" else "descendant", level[-1].name, level[-1].tests + _leftward(level)
        )
        for level in levels
    )


class _CssReader(SelectorReader):
    language = "CSS selector"

    def _name(self, what: str) -> str:
        return _unescape(self.need(_NAME, what)[0])

    def _value(self) -> str:
        string = self.take(_STRING)
        return _unescape(string[0][1:-1]) if string else self._name("a word, or a value in quotes")

    def _attribute(self) -> Test:
        self.take(r"\s*")
        operand = Operand(fold(self._name("the name of an attribute")))
        if not (operator := self.take(r"\s*([~|^$*]?)=\s*")):
            self.need(r"\s*\]", "']' or one of = ~= |= ^= $= *=")
            return Compare(operand, "present")
        value = self._value()
        flag = self.need(r"\s*([iIsS]?)\s*\]", "']' (a value that is not one word needs quotes)")[1].lower()
        equals = Compare(
            operand, "=", value, "always" if flag == "i" or (not flag and operand.attribute in _CASELESS) else "never"
        )
        if operator[1] in ("", "|"):
            return Either((equals, equals._replace(how="starts-with", value=f"{value}-"))) if operator[1] else equals
        if not value or (operator[1] == "~" and re.search(r"[ \t\n\r\f]", value)):
            return Either(())
        if operator[1] in "~*":
            return equals._replace(how="word" if operator[1] == "~" else "contains")
        return equals._replace(how="starts-with" if operator[1] == "^" else "ends-with")

    def _nth(self, name: str) -> Test:
        written = self.need(
            r"(?i)\s*(?:(odd|even)|([+-]?)([0-9]{0,9})n(?:\s*([+-])\s*([0-9]{1,9}))?|([+-]?[0-9]{1,9}))",
            "a form such as 2n+1",
        )
        parity, sign, step, offset_sign, offset, alone = written.groups("")
        if parity or alone:
            position = Position(0, int(alone)) if alone else Position(2, int(parity.lower() == "odd"))
        else:
            position = Position(int(sign + (step or "1")), int(offset_sign + (offset or "0")))
        among = None if name.endswith("type") else _ELEMENT
        if among and self.take(r"\s+of\s"):
            start, listed = self.at, self._list()
            if ":scope" in self.text[start : self.at].lower():
                raise self.refuse(f":scope is not supported inside :{name}", start)
            return Nth(position._replace(from_end="last" in name), listed)
        return Nth(position._replace(from_end="last" in name), among)

    def _list(self, *, is_relative: bool = False) -> Test:
        tests = []
        while True:
            compounds = self._complex(is_relative=is_relative)
            tests.append(_rightward(compounds) if is_relative else compounds[-1].as_test(*_leftward(compounds)))
            if not self.take(r"\s*,"):
                return Either(tuple(tests))

    def _pseudo_class(self) -> Test:
        start, name = self.at - 1, self._name("the name of a pseudo-class").lower()
        if name in _PLAIN:
            return _PLAIN[name]
        if name not in _FUNCTIONS:
            raise self.refuse(f":{name} is not supported{did_you_mean(name, [*_PLAIN, *_FUNCTIONS])}", start)
        self.need(r"\(\s*", f"'(' after :{name}")
        self.enter()
        if name == "contains":
            test = text_search("contains", self._value(), is_trimmed=False)
        else:
            test = self._nth(name) if name.startswith("nth") else self._list(is_relative=name == "has")
        self.leave(")")
        return Negated(test) if name == "not" else test

    def _compound(self, combinator: str) -> _Compound:
        start, tests = self.at, list[Test]()
        name = ANY_ELEMENT if self.take(r"\*") or not self.sees(_NAME) else fold(self._name(""))
        while mark := self.take(r"[.#\[]|:(?!:)"):
            if mark[0] == ".":
                tests.append(Compare(Operand("class"), "word", self._name("a class name"), "in quirks mode"))
            elif mark[0] == "#":
                tests.append(Compare(Operand("id"), "=", self._name("an id"), "in quirks mode"))
            else:
                tests.append(self._attribute() if mark[0] == "[" else self._pseudo_class())
        if self.sees(r"\|"):
            raise self.refuse("namespaces are not supported; elements are known by name alone")
        if self.at == start and not self.sees("::"):
            hint = "; XPath goes in xpath(...)" if self.sees("/") else ""
            raise (
                self.expected("an element, a .class, an #id or an [attribute]")
                if not hint
                else self.refuse(f"/ is not CSS{hint}")
            )
        return _Compound(combinator, name, tuple(tests))

    def _complex(self, *, is_relative: bool) -> list[_Compound]:
        self.take(r"\s*")
        opening = self.take(r"([>+~])\s*") if is_relative else None
        if not opening and self.sees("[>+~]"):
            raise self.refuse("a selector cannot start with a combinator; put :scope before it")
        compounds = [self._compound(opening[1] if opening else " ")]
        while combinator := self.take(r"\s*([>+~])\s*|\s+(?![\s,)]|\*?::|\Z)"):
            compounds.append(self._compound(combinator[1] or " "))
            if len(compounds) > MOST_STEPS:
                raise self.refuse(f"it has more than {MOST_STEPS} steps")
        return compounds

    def _moves(self) -> tuple[Move, ...]:
        start, compounds = self.at, self._complex(is_relative=False)
        first, *rest = compounds
        if Is("scope") not in first.tests:
            return (Move("query", compounds[-1].name, compounds[-1].tests + _leftward(compounds)),)
        if rest and rest[0].combinator in "+~":
            raise self.refuse("CSS matches only below the source; for siblings use xpath(...)", start)
        others = tuple(test for test in first.tests if test != Is("scope"))
        is_bare = rest and not others and first.name == ANY_ELEMENT
        return (Move("self", first.name, others),) * (not is_bare) + _downward(rest)

    def _branch(self) -> Branch:
        """As in parsel, an ending with nothing, or just *, directly before it applies to the element and all below."""
        moves = () if self.sees(r"\s*\*?::") else self._moves()
        if not (ending := self.take(r"(\s*)\*?::")):
            return Branch(moves)
        is_deep = bool(ending[1]) or not moves
        start, name = self.at - 2, self._name("text or attr(name)").lower()
        if name == "text":
            return Branch((*moves, leaves_below(moves) if is_deep else Move("child", LEAF)))
        if name != "attr":
            raise self.refuse(
                f"::{name} is not supported; CSS ends in ::text or ::attr(name), and XPath goes in xpath(...)", start
            )
        attribute = self.need(r"""\(\s*["']?([^\s"'()]+)["']?\s*\)""", "(name) after ::attr")[1]
        return Branch(moves + (Move("descendant-or-self"),) * is_deep, fold(_unescape(attribute)))

    def selector(self) -> tuple[Branch, ...]:
        branches = [self._branch()]
        while self.take(r"\s*,"):
            branches.append(self._branch())
        if self.sees(r"[/(@]"):
            raise self.refuse("this is not CSS; XPath goes in xpath(...), or starts with ./")
        return self.finish(branches)


@lru_cache(512)
def read_css(text: str) -> tuple[Branch, ...]:
    return _CssReader(text).selector()
