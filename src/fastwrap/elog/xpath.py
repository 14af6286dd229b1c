"""XPath as the moves and tests that CSS also comes down to, as far as it goes.

Those run in linear passes. Whatever they cannot say stays an expression, which the kernels evaluate node by node.
"""

from functools import lru_cache
from typing import Literal, cast, get_args

from fastwrap.elog.selectors import (
    ANY_NODE,
    LEAF,
    Axis,
    Both,
    Branch,
    Compare,
    Either,
    Holds,
    Move,
    Named,
    Negated,
    Nth,
    Operand,
    Position,
    Reaches,
    Test,
    as_text_is_laid_out,
    leaves_below,
    text_search,
)
from fastwrap.elog.source import fold
from fastwrap.elog.xpath_syntax import (
    ANY_DEPTH,
    COMMENT,
    COMPARISONS,
    counts_positions,
    kind_of,
    parse_xpath,
)
from fastwrap.elog.xpath_tree import Located, Number, Operation, Source, Step, Text, Top, XPath

Search = Literal["contains", "starts-with", "ends-with"]

_POSITION, _LAST, _SPACE = Operation("position", ()), Operation("last", ()), Text(" ")
_STAY = Move("self", ANY_NODE)
_LARGEST_POSITION = 10**9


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
    for index, predicate in enumerate(predicates):
        if _counts_positions(predicate) and axis not in ("child", "self", "parent"):
            return Move(axis, name, tests, tuple(predicates[index:]))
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


def _whole_number(expression: XPath) -> int | None:
    is_whole = isinstance(expression, Number) and expression.value < _LARGEST_POSITION and expression.value.is_integer()
    return int(expression.value) if isinstance(expression, Number) and is_whole else None


def _position(operator: str, other: XPath) -> Test | None:
    match other:
        case Operation("-", (last, back)) if last == _LAST and (count := _whole_number(back)) is not None:
            from_end, bound = True, count + 1
        case _ if other == _LAST:
            from_end, bound = True, 1
        case _ if (count := _whole_number(other)) is not None:
            from_end, bound = False, count
        case _:
            return None
    if operator in ("=", "!="):
        return Position(0, bound, from_end) if operator == "=" else Negated(Position(0, bound, from_end))
    step = 1 if operator.startswith(">") != from_end else -1
    return Position(step, bound + step * (not operator.endswith("=")), from_end)


def _string(expression: XPath) -> tuple[Branch, bool, bool] | None:
    """What is compared, whether it is normalised, and whether it is one string, not a set of nodes."""
    if isinstance(expression, Operation) and expression.name in ("normalize-space", "string"):
        inner = _string(expression.arguments[0])
        return inner and (inner[0], inner[1] or expression.name != "string", True)
    branch = plain_branch(expression)
    return branch and (branch, False, False)


def _class_test(joined: XPath, value: str) -> Test | None:
    """contains(concat(' ', normalize-space(@class), ' '), ' name ')"""
    match joined:
        case Operation("concat", (before, inner, after)) if before == after == _SPACE and (found := _string(inner)):
            if found[0].attribute and not found[0].moves and value == f" {''.join(value.split())} " and value.strip():
                return Compare(Operand(found[0].attribute), "word", value.strip())
    return None


def _search(how: Search, subject: XPath, value: str) -> Test | None:
    if not (found := _string(subject)):
        return _class_test(subject, value) if how == "contains" else None
    branch, normalised, _ = found
    if branch.attribute is None:
        test = text_search(how, value, is_trimmed=normalised)
    else:
        test = Compare(Operand(branch.attribute, normalised), how, value)
    return _on_nodes(branch, test, first_only=True) if value else Both(())


def _comparison(subject: XPath, operator: str | None, value: str) -> Test | None:
    """With no operator, whether there is anything."""
    if not (found := _string(subject)):
        return None
    branch, normalised, is_string = found
    if value and branch.attribute is None:
        value = as_text_is_laid_out(value if normalised else value.strip())
        normalised |= " " in value
    operand = Operand(branch.attribute, normalised)
    present, equals = Compare(operand, "present"), Compare(operand, "=", value)
    differs = Both((present, Negated(equals)))
    if is_string:
        # No node at all reads as the empty string.
        test = _on_nodes(branch, equals if value else differs, first_only=True)
        return test if (operator == "=") == bool(value) else Negated(test)
    if operator:
        return _on_nodes(branch, equals if operator == "=" else differs, first_only=False)
    if branch.attribute:
        return _on_nodes(branch, present, first_only=False)
    return Reaches((branch,)) if branch.moves else Both(())


def plain_test(condition: XPath) -> Test | None:
    """For a condition of one of the usual forms, which asks for no position."""
    match condition:
        case Operation("contains" | "starts-with" | "ends-with" as how, (subject, Text(value))):
            return _search(how, subject, value)
        case Operation("=" | "!=" as operator, (subject, Text(value)) | (Text(value), subject)):
            return _comparison(subject, operator, value)
        case Operation("has-class", names):
            return Both(tuple(Compare(Operand("class"), "word", cast("Text", name).value or " ") for name in names))
    return _comparison(condition, None, "")


def _test(condition: XPath) -> Test | None:
    """None if it asks for a position in a way that only an expression can."""
    match condition:
        case Operation("or" | "and" | "not" as name, arguments):
            tests = [test for argument in arguments if (test := _test(argument))]
            if len(tests) < len(arguments):
                return None
            return Negated(tests[0]) if name == "not" else (Either if name == "or" else Both)(tuple(tests))
        case Operation(operator, (left, right)) if operator in COMPARISONS and left == _POSITION:
            return _position(operator, right)
        case Operation("=", (Operation("mod", (left, divisor)), rest)) if left == _POSITION:
            step, offset = _whole_number(divisor), _whole_number(rest)
            if step and offset is not None:
                return Position(step, offset) if offset < step else Either(())
    if counts_positions(Operation("boolean", (condition,))):
        return None
    return plain_test(condition) or Holds(condition)


def _tests(predicates: tuple[XPath, ...]) -> list[Test] | None:
    tests = [
        _position("=", predicate) if kind_of(predicate) == "number" else _test(predicate) for predicate in predicates
    ]
    return None if None in tests else cast("list[Test]", tests)


def _after(moves: tuple[Move, ...], move: Move, *, at_any_depth: bool, from_top: bool) -> tuple[Move, ...] | None:
    """The moves with one more. `from_top` is at the start of an absolute path, above the `html` element."""
    if from_top:
        if move.axis == "child" and not at_any_depth:
            return (move._replace(axis="root"),)
        if move.axis in ("child", "descendant", "descendant-or-self") and not (at_any_depth and move.filters):
            return Move("root"), move._replace(axis="descendant-or-self")
        if not at_any_depth:
            return None
        moves = (Move("root"),)
    if not at_any_depth:
        return (*moves, move)
    if move.axis != "child":
        return *moves, Move("descendant-or-self", ANY_NODE), move
    return *moves, move._replace(axis=leaves_below(moves).axis if move.name == LEAF else "descendant")


def _go_on(branch: Branch, step: Step, *, at_any_depth: bool, from_top: bool) -> Branch | None:
    tests = _tests(step.predicates)
    if tests is None or step.name in (COMMENT, "processing-instruction()"):
        return None
    if branch.attribute is not None:
        # Each element has one such attribute, so they are counted alike.
        if step.axis != "set" or not all(isinstance(test, Position) for test in tests):
            return None
        present = Compare(Operand(branch.attribute), "present")
        return Branch((*branch.moves, Move("self", ANY_NODE, (present,), tuple(tests))), branch.attribute)
    if step.axis == "set":
        return Branch((*branch.moves, Move("self", ANY_NODE, (), tuple(tests))))
    if step.axis == "attribute":
        if tests or step.name in ("*", ANY_NODE, LEAF) or (from_top and not at_any_depth):
            return None
        deeper = (Move("descendant-or-self"),) * at_any_depth
        return Branch((Move("root"),) * from_top + branch.moves + deeper, fold(step.name))
    if step.axis not in get_args(Axis):
        return None
    move = _move(cast("Axis", step.axis), step.name, tests)
    moves = _after(branch.moves, move, at_any_depth=at_any_depth, from_top=from_top)
    return None if moves is None else Branch(tuple(move for move in moves if move != _STAY))


@lru_cache(512)
def plain_branch(path: XPath) -> Branch | None:
    if isinstance(path, Source):
        return Branch(())
    if not isinstance(path, Located):
        return None
    from_top, at_any_depth = isinstance(path.start, Top), False
    branch = Branch(()) if from_top else plain_branch(path.start)
    for index, step in enumerate(path.steps, 1):
        if step == ANY_DEPTH and index < len(path.steps):
            at_any_depth = True
        elif branch:
            branch = _go_on(branch, step, at_any_depth=at_any_depth, from_top=from_top)
            from_top = at_any_depth = False
    return branch


def gives_elements(expression: XPath) -> bool:
    """Whether all that it gives are elements and leaves of text."""
    match expression:
        case Operation("|", paths):
            return all(map(gives_elements, paths))
        case Located(start, ()):
            return gives_elements(start)
        case Located(start, (*earlier, last)):
            if last.axis in ("attribute", "namespace") or last.name == COMMENT:
                return False
            keeps_context = last.name == ANY_NODE and (last.axis == "set" or last.axis.endswith("self"))
            return not keeps_context or gives_elements(Located(start, tuple(earlier)))
    return kind_of(expression) == "nodes"


@lru_cache(512)
def read_xpath(text: str) -> tuple[Branch, ...]:
    whole = parse_xpath(text)
    paths = whole.arguments if isinstance(whole, Operation) and whole.name == "|" else (whole,)
    branches = [branch for path in paths if (branch := plain_branch(path))]
    if len(branches) == len(paths) and len({branch.attribute is None for branch in branches}) == 1:
        return tuple(branch._replace(moves=branch.moves or (_STAY,)) for branch in branches)
    return (Branch((Move("computed", ANY_NODE, expression=whole),), is_computed_text=not gives_elements(whole)),)
