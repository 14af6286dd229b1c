"""Reads the part of XPath 1.0 that selects nodes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, cast, get_args

from fastwrap._core import is_html_tag
from fastwrap.base.errors import did_you_mean
from fastwrap.elog.selectors import (
    ANY_NODE,
    LEAF,
    MOST_STEPS,
    Axis,
    Both,
    Branch,
    Compare,
    Either,
    Move,
    Named,
    Negated,
    Nth,
    Operand,
    Position,
    Reaches,
    SelectorReader,
    Test,
    as_text_is_laid_out,
    leaves_below,
    text_search,
)
from fastwrap.elog.source import fold

_NAME = r"[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?"
_LITERAL = r"""\s*(?:"([^"]*)"|'([^']*)')"""
_CALL = rf"\s*(?!(?:text|node)\s*\()({_NAME})\s*\("
_AXES = [axis for axis in get_args(Axis) if axis not in ("query", "root")]
_FUNCTIONS = "contains, starts-with, ends-with, normalize-space, string, not, position and last"
_CLASS_IDIOM = (
    rf"""\s*concat\(\s*["'] ["']\s*,\s*(?:normalize-space\(\s*@({_NAME})\s*\)|@({_NAME}))\s*,\s*["'] ["']\s*\)"""
)
_HERE = Branch(())


def _counts_positions(test: Test) -> bool:
    if isinstance(test, Both | Either):
        return any(map(_counts_positions, test.tests))
    return _counts_positions(test.test) if isinstance(test, Negated) else isinstance(test, Position)


def _among(test: Test, siblings: Test) -> Test:
    """A child's position is the same from wherever its parent was reached, so it is a test of the child alone."""
    if isinstance(test, Both | Either):
        return type(test)(tuple(_among(each, siblings) for each in test.tests))
    if isinstance(test, Negated):
        return Negated(_among(test.test, siblings))
    return Nth(test, siblings) if isinstance(test, Position) else test


def _move(axis: Axis, name: str, predicates: list[Test]) -> Move:
    tests: tuple[Test, ...] = ()
    for at, predicate in enumerate(predicates):
        if _counts_positions(predicate) and axis not in ("child", "self", "parent"):
            return Move(axis, name, tests, tuple(predicates[at:]))
        if axis == "child":
            tests += (_among(predicate, Both((Named(name), *tests))),)
        elif _counts_positions(predicate):
            return Move(
                "ancestor-or-self" if axis == "self" else "ancestor",
                ANY_NODE,
                (),
                (Position(0, 1), Named(name), *predicates),
            )
        else:
            tests += (predicate,)
    return Move(axis, name, tests)


def _on_nodes(branch: Branch, test: Test, *, first_only: bool) -> Test:
    """Whether a node that the branch reaches passes. A string function looks only at the first."""
    if not branch.moves:
        return test
    present = (Compare(Operand(branch.attribute), "present"),) if branch.attribute else ()
    first = (Move("self", ANY_NODE, present, (Position(0, 1),)),) * first_only
    return Reaches((Branch((*branch.moves, *first, Move("self", ANY_NODE, (test,)))),))


class _XPathReader(SelectorReader):
    language = "XPath expression"

    def _refuse_call(self, why: str) -> None:
        if call := self.take(_CALL):
            raise self.refuse(f"{call[1]}() is not supported {why}", call.start(1))

    def _predicates(self) -> list[Test]:
        predicates = []
        while self.take(r"\s*\["):
            self.enter()
            if self.sees(r"\s*(?:[0-9]+|last\(\s*\)(?:\s*-\s*[0-9]+)?)\s*\]"):
                predicates.append(self._position("="))
            else:
                predicates.append(self._joined("or", Either, lambda: self._joined("and", Both, self._condition)))
            self.leave("]")
            if len(predicates) > MOST_STEPS:
                raise self.refuse(f"a step has more than {MOST_STEPS} predicates")
        return predicates

    def _joined(self, word: str, join: type[Both | Either], read: Callable[[], Test]) -> Test:
        tests = [read()]
        while self.take(rf"\s*{word}(?![\w-])"):
            tests.append(read())
        return join(tuple(tests)) if len(tests) > 1 else tests[0]

    def _position(self, operator: str) -> Test:
        written = self.need(r"\s*(?:([0-9]{1,9})|last\(\s*\)(?:\s*-\s*([0-9]{1,9}))?)", "a whole number or last()")
        from_end = written[1] is None
        bound = int(written[2] or 0) + 1 if from_end else int(written[1])
        if operator in ("=", "!="):
            return Position(0, bound, from_end) if operator == "=" else Negated(Position(0, bound, from_end))
        step = 1 if operator.startswith(">") != from_end else -1
        return Position(step, bound + step * (not operator.endswith("=")), from_end)

    def _literal(self) -> str:
        self._refuse_call("here; compare with a text in quotes")
        found = self.need(_LITERAL, "a text in quotes (for numbers, use isNumber in the rule)")
        return found[1] or found[2] or ""

    def _string(self) -> tuple[Branch, bool, bool]:
        """What is compared, whether it is normalised, and whether it is one string, not a set of nodes."""
        if not (call := self.take(r"\s*(normalize-space|string)\s*\(")):
            self._refuse_call(f"here; the functions are {_FUNCTIONS}")
            return self._path(), False, False
        self.enter()
        branch, normalised, _ = (_HERE, False, True) if self.sees(r"\s*\)") else self._string()
        self.leave(")")
        return branch, normalised or call[1] != "string", True

    def _search(self, how: Literal["contains", "starts-with", "ends-with"]) -> Test:
        if how == "contains" and (idiom := self.take(_CLASS_IDIOM)):
            word = self.need(r"""\s*,\s*["'] ([^\s"']+) ["']""", "one word between spaces")[1]
            return Compare(Operand(fold(idiom[1] or idiom[2])), "word", word)
        branch, normalised, _ = self._string()
        self.need(r"\s*,", "','")
        value = self._literal()
        if branch.attribute is None:
            test = text_search(how, value, is_trimmed=normalised)
        else:
            test = Compare(Operand(branch.attribute, normalised), how, value)
        return _on_nodes(branch, test, first_only=True) if value else Both(())

    def _comparison(self) -> Test:
        value = self._literal() if self.sees(_LITERAL) else None
        operator = self.need(r"\s*(!?=)", "= or !=") if value is not None else None
        branch, normalised, is_string = self._string()
        if value is None and (operator := self.take(r"\s*(!?=)")):
            value = self._literal()
        if self.sees(r"\s*[<>|]"):
            raise self.refuse("<, > and | are not supported in a predicate; use `or`, or isNumber in the rule")
        if value and branch.attribute is None:
            value = as_text_is_laid_out(value if normalised else value.strip())
            normalised |= " " in value
        operand = Operand(branch.attribute, normalised)
        present, equals = Compare(operand, "present"), Compare(operand, "=", value or "")
        differs = Both((present, Negated(equals)))
        if is_string:
            # No node at all reads as the empty string.
            test = _on_nodes(branch, equals if value else differs, first_only=True)
            wants_equal = operator is not None and operator[1] == "="
            return test if wants_equal == bool(value) else Negated(test)
        if operator is None:
            return (
                _on_nodes(branch, present, first_only=False)
                if branch.attribute
                else Reaches((branch,))
                if branch.moves
                else Both(())
            )
        return _on_nodes(branch, equals if operator[1] == "=" else differs, first_only=False)

    def _condition(self) -> Test:
        if modulo := self.take(r"\s*position\(\s*\)\s*mod\s*([1-9][0-9]{0,8})\s*=\s*([0-9]{1,9})"):
            return Position(int(modulo[1]), int(modulo[2])) if int(modulo[2]) < int(modulo[1]) else Either(())
        if self.take(r"\s*position\(\s*\)"):
            return self._position(self.need(r"\s*(!?=|[<>]=?)", "a comparison")[1])
        if not (opening := self.take(r"\s*(not|contains|starts-with|ends-with|)\s*\(")):
            return self._comparison()
        self.enter()
        if opening[1] in ("not", ""):
            test = self._joined("or", Either, lambda: self._joined("and", Both, self._condition))
        else:
            test = self._search(cast("Literal['contains', 'starts-with', 'ends-with']", opening[1]))
        self.leave(")")
        return Negated(test) if opening[1] == "not" else test

    def _step(self) -> Move:
        if dots := self.take(r"\s*(\.\.?)"):
            return _move("self" if dots[1] == "." else "parent", ANY_NODE, self._predicates())
        axis = self.take(r"\s*([a-z-]+)\s*::")
        if axis and axis[1] not in _AXES:
            raise self.refuse(f"the {axis[1]} axis is not supported{did_you_mean(axis[1], _AXES)}", axis.start(1))
        self._refuse_call("as a step; subatt and subtext take strings from a node")
        test = self.need(rf"\s*(?:(text|node)\s*\(\s*\)|(\*|{_NAME}))", "an element, *, text() or @attribute")
        name = f"{test[1]}()" if test[1] else fold(test[2])
        return _move(cast("Axis", axis[1]) if axis else "child", name, self._predicates())

    def _after(self, moves: tuple[Move, ...], slashes: str, *, from_top: bool) -> tuple[Move, ...]:
        """The moves with one more step. `from_top` is at the start of an absolute path, above the `html` element."""
        start, move = self.at, self._step()
        if from_top:
            if move.axis == "child" and slashes == "/":
                if move.name != "html" and is_html_tag(move.name):
                    raise self.refuse(f"only html is at the top; write //{move.name} for any depth", start)
                return (move._replace(axis="root"),)
            if move.axis in ("child", "descendant", "descendant-or-self") and not (slashes == "//" and move.filters):
                return Move("root"), move._replace(axis="descendant-or-self")
            moves = (Move("root"),)
        if slashes == "/":
            return (*moves, move)
        if move.axis != "child":
            return *moves, Move("descendant-or-self", ANY_NODE), move
        return *moves, move._replace(axis=leaves_below(moves).axis if move.name == LEAF else "descendant")

    def _path(self, moves: tuple[Move, ...] | None = None) -> Branch:
        """`moves` are those of a bracketed expression that the path continues."""
        opening = self.take(r"\s*(//?)")
        if moves is not None and not opening:
            return Branch(moves)
        slashes, from_top, moves = opening[1] if opening else "/", bool(opening) and moves is None, moves or ()
        while True:
            if self.take(r"\s*(?:@|attribute\s*::)"):
                name = self.need(rf"\s*({_NAME})", "the name of an attribute")[1]
                moves = (Move("root"),) * from_top + moves + (Move("descendant-or-self"),) * (slashes == "//")
                if self.sees(r"\s*[/\[]"):
                    raise self.refuse("nothing is supported after an attribute; put the predicate on its element")
                return self._without_dots(Branch(moves, fold(name)))
            moves, from_top = self._after(moves, slashes, from_top=from_top), False
            if len(moves) > MOST_STEPS:
                raise self.refuse(f"it has more than {MOST_STEPS} steps")
            if not (more := self.take(r"\s*(//?)")):
                return self._without_dots(Branch(moves))
            slashes = more[1]

    @staticmethod
    def _without_dots(branch: Branch) -> Branch:
        return branch._replace(moves=tuple(move for move in branch.moves if move != Move("self", ANY_NODE)))

    def _branch(self) -> Branch:
        if not self.take(r"\s*\("):
            return self._path()
        self.enter()
        inner = self._branch()
        if self.sees(r"\s*\|"):
            raise self.refuse("| is supported only at the top; write each branch in full")
        self.leave(")")
        present = (Compare(Operand(inner.attribute), "present"),) if inner.attribute else ()
        moves = (*inner.moves, Move("self", ANY_NODE, present, tuple(self._predicates())))
        return Branch(moves, inner.attribute) if inner.attribute else self._path(moves)

    def expression(self) -> tuple[Branch, ...]:
        branches = [self._branch()]
        while self.take(r"\s*\|"):
            branches.append(self._branch())
        return self.finish([each._replace(moves=each.moves or (Move("self", ANY_NODE),)) for each in branches])


@lru_cache(512)
def read_xpath(text: str) -> tuple[Branch, ...]:
    return _XPathReader(text).expression()
