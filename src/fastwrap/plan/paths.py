"""Plans element path definitions as steps and node tests."""

from collections.abc import Mapping

from fastwrap._core import Axis, TestKind, as_page_text
from fastwrap.elog.program import AttributeCondition, Epd, Selector
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import ANY_ELEMENT, NONE, THE_SOURCE, Step, Tables, Test, add

Concepts = Mapping[str, int]  # by the variable that \var names

_MODES = {"exact": TestKind.EQUALS, "substr": TestKind.INCLUDES, "word": TestKind.HAS_WORD}


def _plan_condition(tables: Tables, condition: AttributeCondition, concepts: Concepts) -> int:
    test = Test(TestKind.HAS_ATTRIBUTE, attribute=tables.attribute(condition.name), slot=tables.new_slot())
    if condition.mode == "regvar":
        test = test._replace(kind=TestKind.MATCHES, regex=plan_regex(tables, condition.value, concepts, whole=True))
    elif condition.value or condition.mode != "substr":
        value = as_page_text(condition.value) if condition.name in ("elementtext", "owntext") else condition.value
        test = test._replace(kind=_MODES[condition.mode], value=tables.string((value or condition.value).encode()))
    return add(tables.tests, test)


def _plan_conditions(tables: Tables, conditions: tuple[AttributeCondition, ...], concepts: Concepts) -> int:
    test = NONE
    for condition in sorted(
        conditions,
        key=lambda attribute_condition: (
            attribute_condition.mode != "regvar",
            not attribute_condition.name.endswith("text"),
        ),
    ):
        cheaper = _plan_condition(tables, condition, concepts)
        test = cheaper if test == NONE else add(tables.tests, Test(TestKind.BOTH, cheaper, test))
    return test


def plan_path(tables: Tables, path: Epd, concepts: Concepts, *, any_depth: bool = False, is_lazy: bool = False) -> int:
    if isinstance(path, Selector):
        from fastwrap.plan.selectors import SelectorPlanner

        return SelectorPlanner(tables).plan(path.branches(), is_lazy=is_lazy)
    moves: list[tuple[int, int, bool]] = []
    axis = Axis.DESCENDANT_AXIS if any_depth else Axis.CHILD_AXIS
    for name in path.steps:
        if name != "*":
            moves.append((axis, tables.tag(name), name == "content"))
        axis = Axis.DESCENDANT_AXIS if name == "*" else Axis.CHILD_AXIS
    if not path.steps or path.steps[-1] == "*":
        moves.append((axis, ANY_ELEMENT, False) if path.steps else (Axis.SELF_AXIS, THE_SOURCE, False))
    test = _plan_conditions(tables, path.conditions, concepts)
    first = len(tables.steps)
    for number, move in enumerate(moves, 1):
        is_last = number == len(moves)
        tables.steps.append(Step(*move, test if is_last else NONE, is_last, tables.new_slot()))
    return first


def plan_bound(tables: Tables, path: Epd, concepts: Concepts) -> int:
    """The first or last child of a run: one step, of which only the name and the test are used."""
    if not isinstance(path, Selector):
        return plan_path(tables, path, concepts)
    from fastwrap.elog import selectors as ir
    from fastwrap.plan.selectors import SelectorPlanner

    tests = (ir.Both((ir.Named(move.name), *move.tests)) for branch in path.branches() for move in branch.moves)
    return SelectorPlanner(tables).plan([ir.Branch((ir.Move("self", ir.ANY_NODE, (ir.Either(tuple(tests)),)),))])
