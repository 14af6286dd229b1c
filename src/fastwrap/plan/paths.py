"""Plans element path definitions as steps and node tests."""

from fastwrap._core import AttributeKind, Axis, TestKind
from fastwrap.elog.program import AttributeCondition, Epd
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import ANY_ELEMENT, NONE, AttributeKey, Step, Tables, Test, add

_COMPUTED = {
    "elementtext": AttributeKind.ELEMENT_TEXT,
    "owntext": AttributeKind.OWN_TEXT,
    "tagname": AttributeKind.TAG_NAME,
}
_MODES = {"exact": TestKind.EQUALS, "substr": TestKind.INCLUDES, "word": TestKind.HAS_WORD}


def plan_attribute(tables: Tables, name: str) -> int:
    """All rules share one key for a name, and so each node's value is read once."""
    wanted = (_COMPUTED.get(name, AttributeKind.WRITTEN), tables.string(name.encode()))
    for index, key in enumerate(tables.attributes):
        if key[:2] == wanted:
            return index
    return add(tables.attributes, AttributeKey(*wanted, tables.new_slot()))


def plan_tag(tables: Tables, name: str) -> int:
    string = tables.string(name.encode())
    return tables.tags.index(string) if string in tables.tags else add(tables.tags, string)


def _plan_condition(tables: Tables, condition: AttributeCondition) -> int:
    test = Test(TestKind.HAS_ATTRIBUTE, attribute=plan_attribute(tables, condition.name), slot=tables.new_slot())
    if condition.mode == "regvar":
        test = test._replace(kind=TestKind.MATCHES, regex=plan_regex(tables, condition.value, whole=True))
    elif condition.value or condition.mode != "substr":
        test = test._replace(kind=_MODES[condition.mode], value=tables.string(condition.value.encode()))
    return add(tables.tests, test)


def _plan_conditions(tables: Tables, conditions: tuple[AttributeCondition, ...]) -> int:
    test = NONE
    for condition in sorted(conditions, key=lambda each: (each.mode == "regvar", each.name in _COMPUTED), reverse=True):
        cheaper = _plan_condition(tables, condition)
        test = cheaper if test == NONE else add(tables.tests, Test(TestKind.BOTH, cheaper, test))
    return test


def plan_path(tables: Tables, path: Epd, *, any_depth: bool = False) -> int:
    moves: list[tuple[int, str]] = []
    axis = Axis.DESCENDANT_AXIS if any_depth else Axis.CHILD_AXIS
    for name in path.steps:
        if name != "*":
            moves.append((axis, name))
        axis = Axis.DESCENDANT_AXIS if name == "*" else Axis.CHILD_AXIS
    if not path.steps or path.steps[-1] == "*":
        moves.append((axis if path.steps else Axis.SELF_AXIS, "*"))
    test = _plan_conditions(tables, path.conditions)
    first = len(tables.steps)
    for number, (move, name) in enumerate(moves, 1):
        tag = ANY_ELEMENT if name == "*" else plan_tag(tables, name)
        is_last = number == len(moves)
        tables.steps.append(Step(move, tag, name == "content", test if is_last else NONE, is_last, tables.new_slot()))
    return first
