"""Plans comparisons. Whether one is of numbers, dates or texts is known from its variables."""

from collections.abc import Mapping

from fastwrap._core import GoalKind, as_page_text
from fastwrap.elog.program import Comparison, Constant
from fastwrap.elog.source import Mistake
from fastwrap.plan.tables import Goal, Tables

_ORDERS = {"<": 1, "=": 2, ">": 4, "<=": 3, ">=": 6, "!=": 5}


def _value(constant: Constant, kind: str) -> float:
    from datetime import date

    try:
        if kind == "date":
            return (date.fromisoformat(constant.text if constant.is_quoted else "") - date(1970, 1, 1)).days
        return float(constant.text)
    except ValueError:
        example = '"2001-03-01"' if kind == "date" else "1500.5"
        raise Mistake(f"expected a {kind} here, written like {example}", constant.text) from None


def plan_comparison(tables: Tables, atom: Comparison, bound: Mapping[str, int], types: Mapping[str, str]) -> Goal:
    subject, operator, other = atom
    goal, kind = Goal(GoalKind.COMPARE, bound[subject], orders=_ORDERS[operator]), types.get(subject, "text")
    if not isinstance(other, Constant):
        if types.get(other, "text") != kind:
            raise Mistake(
                f"{subject} is a {kind} and {other} is a {types.get(other, 'text')}, so they cannot be compared", other
            )
        return goal._replace(other=bound[other])
    if kind != "text":
        return goal._replace(number=_value(other, kind))
    if not other.is_quoted and operator not in ("=", "!="):
        raise Mistake(
            f"{subject} is a text, in whose order 10 comes before 9; use isNumber({subject}, N) and compare N", subject
        )
    return goal._replace(text=tables.string(as_page_text(other.text).encode()))
