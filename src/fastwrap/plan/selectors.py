"""Plans CSS selectors and XPath expressions, as the same steps and tests that Elog's paths use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastwrap._core import AttributeKind, Folding, Operator, TestKind
from fastwrap.elog import selectors as ir
from fastwrap.elog.source import fold
from fastwrap.plan.axes import AXES
from fastwrap.plan.tables import ANY_ELEMENT, NO_ELEMENT, NONE, UNBOUNDED, Step, Tables, Test, add

if TYPE_CHECKING:
    from fastwrap.plan.xpath import XPathPlanner

_COMPARISONS = {
    "present": TestKind.HAS_ATTRIBUTE,
    "=": TestKind.EQUALS,
    "word": TestKind.HAS_WORD,
    "contains": TestKind.INCLUDES,
    "starts-with": TestKind.STARTS_WITH,
    "ends-with": TestKind.ENDS_WITH,
}
_FOLDINGS = {"always": Folding.ALWAYS_FOLD, "in quirks mode": Folding.FOLD_IN_QUIRKS}
_PLACES = {"empty": TestKind.IS_EMPTY, "scope": TestKind.IS_SCOPE, "root": TestKind.IS_ROOT}


def _merged(branches: Sequence[ir.Branch]) -> Sequence[ir.Branch]:
    """A list of selectors that all end alike needs only one pass."""
    first = branches[0]
    if len(branches) == 1 or any(
        branch.moves[0].axis != "query" or branch.moves[1:] != first.moves[1:] or branch.attribute != first.attribute
        for branch in branches
    ):
        return branches
    either = ir.Either(tuple(ir.Both((ir.Named(branch.moves[0].name), *branch.moves[0].tests)) for branch in branches))
    return [first._replace(moves=(ir.Move("query", tests=(either,)), *first.moves[1:]))]


def _leading_on(branch: ir.Branch) -> tuple[ir.Branch, int | None]:
    """Have the last step along siblings keep only those from which the rest of the path finds something.

    The first few results then come from the first few siblings, however many there are. Also gives that step's number.
    """
    moves = branch.moves
    for at in reversed(range(len(moves))):
        move, rest = moves[at], moves[at + 1 :]
        if move.axis in ir.SIBLING_AXES and rest and not move.filters:
            kept = move._replace(tests=(*move.tests, ir.Reaches((ir.Branch(rest),))))
            return branch._replace(moves=(*moves[:at], kept, *rest)), at
        if move.axis not in ir.INWARD_AXES or (move.axis == "self" and move.filters):
            break
    return branch, None


def _having_attribute(branch: ir.Branch) -> ir.Branch:
    if branch.attribute is None:
        return branch
    *earlier, last = branch.moves
    present = ir.Compare(ir.Operand(branch.attribute), "present")
    if last.filters:
        return branch._replace(moves=(*earlier, last._replace(filters=(*last.filters, present))))
    return branch._replace(moves=(*earlier, last._replace(tests=(*last.tests, present))))


def _farthest(filters: Sequence[ir.Test]) -> int:
    """How many nodes along the axis can matter."""
    first = filters[0] if filters else None
    return first.offset if isinstance(first, ir.Position) and first.step <= 0 and not first.from_end else UNBOUNDED


class SelectorPlanner:
    def __init__(self, tables: Tables):
        self._tables = tables
        self._planned: dict[int, tuple[ir.Test, int]] = {}  # by identity: a predicate recurs in those that follow it

    def _name(self, name: str) -> tuple[int, bool]:
        if name in (ir.ANY_ELEMENT, ir.ANY_NODE, ir.LEAF):
            return NO_ELEMENT if name == ir.LEAF else ANY_ELEMENT, name != ir.ANY_ELEMENT
        return self._tables.tag(name), False

    def _xpath(self) -> "XPathPlanner":
        from fastwrap.plan.xpath import XPathPlanner

        return XPathPlanner(self._tables, lambda branch: self.plan([branch]))

    def _is_scoped(self, *tests: int) -> bool:
        return any(self._tables.tests[test].scoped for test in tests if test != NONE)

    def _add(self, row: Test) -> int:
        scoped = row.scoped or self._is_scoped(row.left, row.right)
        return add(self._tables.tests, row._replace(slot=self._tables.new_slot(), scoped=scoped))

    def _comparison(self, test: ir.Compare) -> Test:
        tables, (name, normalised) = self._tables, test.operand
        attribute = tables.attribute("elementtext") if name is None else tables.attribute(name, may_be_computed=False)
        if normalised:
            attribute = tables.derived_attribute(AttributeKind.NORMALISED, attribute)
        kind = TestKind.HAS_ATTRIBUTE if test.how == "contains" and not test.value else _COMPARISONS[test.how]
        row = Test(kind, attribute=attribute, value=tables.string(test.value.encode()))
        if test.folding == "never":
            return row
        lower_cased = tables.derived_attribute(AttributeKind.LOWER_CASED, attribute)
        folded = self._add(row._replace(attribute=lower_cased, value=tables.string(fold(test.value).encode())))
        return row._replace(folding=_FOLDINGS[test.folding], folded=folded)

    def _joined(self, kind: TestKind, tests: Sequence[ir.Test]) -> int:
        """As a balanced tree, since the kernel recurses on it."""
        if not tests:
            always = kind == TestKind.BOTH
            return self._add(Test(TestKind.IS_NAMED, tag=ANY_ELEMENT if always else NO_ELEMENT, leaves=always))
        if len(tests) == 1:
            return self._test(tests[0])
        middle = len(tests) // 2
        return self._add(Test(kind, self._joined(kind, tests[:middle]), self._joined(kind, tests[middle:])))

    def _row(self, test: ir.Test) -> Test:
        match test:
            case ir.Compare():
                return self._comparison(test)
            case ir.Named(name):
                tag, leaves = self._name(name)
                return Test(TestKind.IS_NAMED, tag=tag, leaves=leaves)
            case ir.Negated(inner):
                return Test(TestKind.NEGATED, self._test(inner))
            case ir.Neighbour(axis, any_further, inner):
                return Test(
                    TestKind.SOME_NEIGHBOUR if any_further else TestKind.NEIGHBOUR, self._test(inner), axis=AXES[axis]
                )
            case ir.Position(step, offset, from_end):
                return Test(TestKind.AT_POSITION, step=step, offset=offset, from_end=from_end)
            case ir.Nth(position, among):
                return self._row(position)._replace(
                    kind=TestKind.NTH, left=NONE if among is None else self._test(among)
                )
            case ir.Reaches(branches):
                path = self.plan(branches, is_lazy=True)
                return Test(TestKind.REACHES, path=path, scoped=self._tables.steps[path].scoped)
            case ir.Holds(condition):
                return Test(TestKind.IS_SO, expression=self._xpath().plan(condition, "boolean", "node"))
            case ir.Is(what):
                return Test(_PLACES[what], scoped=what == "scope")
        raise AssertionError(test)

    def _test(self, test: ir.Test) -> int:
        if id(test) not in self._planned:
            if isinstance(test, ir.Both | ir.Either):
                index = self._joined(TestKind.BOTH if isinstance(test, ir.Both) else TestKind.EITHER, test.tests)
            else:
                index = self._add(self._row(test))
            self._planned[id(test)] = test, index
        return self._planned[id(test)][1]

    def _step(self, move: ir.Move) -> Step:
        test = self._joined(TestKind.BOTH, move.tests) if move.tests else NONE
        filters = [self._test(each) for each in move.filters]
        return Step(
            AXES[move.axis],
            *self._name(move.name),
            test=test,
            is_last=False,
            slot=self._tables.new_slot(),
            first_filter=self._tables.add_numbers(filters),
            filter_count=len(filters),
            farthest=_farthest(move.filters),
            raw_is_leaf=move.axis == "child" and move.name == ir.LEAF,
            scoped=self._is_scoped(test),
            expression=NONE if move.expression is None else self._xpath().plan_whole(move.expression),
        )

    def _steps(self, branch: ir.Branch, *, is_lazy: bool, is_alone: bool) -> list[Step]:
        branch, leads_on = _leading_on(_having_attribute(branch)) if is_lazy else (branch, None)
        return [
            # A union adds to the results of its first branch, so they cannot be used again.
            self._step(move)._replace(
                always_leads_on=index == leads_on, is_junction=is_alone and move.axis in ir.UPWARD_AXES
            )
            for index, move in enumerate(branch.moves)
        ]

    def plan_values(self, branches: Sequence[ir.Branch]) -> int:
        """As an expression."""
        if (computed := branches[0].moves[0].expression) is not None:
            return self._xpath().plan_whole(computed)
        return self._tables.expression(Operator.SELECTED, table_row=self.plan(branches))

    def plan(self, branches: Sequence[ir.Branch], *, is_lazy: bool = False) -> int:
        """A lazy path is asked only for its first few nodes."""
        tables, first = self._tables, NONE
        for branch in reversed(_merged(branches)):
            steps = self._steps(branch, is_lazy=is_lazy, is_alone=len(branches) == 1)
            attribute = NONE if branch.attribute is None else tables.attribute(branch.attribute, may_be_computed=False)
            steps[0] = steps[0]._replace(attribute=attribute, alternative=first)
            steps[-1] = steps[-1]._replace(is_last=True)
            first = len(tables.steps)
            tables.steps += steps
        return first
