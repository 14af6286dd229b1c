"""Orders a rule's constraints into goals, so that each is solved with as little search as its variables allow."""

from collections.abc import Callable, Iterable

from fastwrap._core import GoalKind, Side
from fastwrap.elog.program import Child, Contains, Context, Distance, Reference, Regex, Rule, SubSq
from fastwrap.elog.source import Mistake
from fastwrap.plan.constraints import Capture, Constraint, Negation, components
from fastwrap.plan.paths import plan_attribute, plan_path
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import NONE, SOURCE, TARGET, Condition, Goal, Tables, add

Variables = dict[str, int]
MILLION = 1_000_000
ANYWHERE = Distance(100 * MILLION)


def _cost(constraint: Constraint, bound: Variables) -> int:
    """Checks come before searches, and narrow searches before wide ones."""
    match constraint.atom:
        case Reference(subject=subject):
            return 0 if subject in bound else 6
        case Child():
            return 1
        case Capture():
            return 2
        case Contains():
            return 3
        case Context():
            return 4
    return 5


def _bound_of(distance: Distance) -> int:
    return distance.millionths // MILLION if distance.in_characters else distance.millionths


class GoalPlanner:
    def __init__(self, tables: Tables, rule: Rule, resolve: Callable[[Reference], tuple[int, int]]):
        self._tables = tables
        self._rule = rule
        self._resolve = resolve  # a reference to its pattern and edge

    def conditions(self, constraints: list[Constraint], matched: Variables) -> list[Condition]:
        bound = {self._rule.source: SOURCE, self._rule.target: TARGET} | matched
        groups = components(constraints, set(bound))
        return [Condition(self._chain([self._solve(group, bound)]), self._side(group)) for group in groups]

    def _side(self, group: list[Constraint]) -> int:
        if not isinstance(self._rule.extraction, SubSq):
            return Side.WHOLE_RUN
        sides = set(self._sides(group))
        return Side.WHOLE_RUN if len(sides) > 1 else sides.pop() if sides else Side.RUN_START

    def _sides(self, constraints: Iterable[Constraint]) -> Iterable[int]:
        for each in constraints:
            if isinstance(each.atom, Negation):
                yield from self._sides(each.atom.constraints)
            elif self._rule.target in each.binds:
                yield Side.WHOLE_RUN
            elif self._rule.target in each.reads:
                match each.atom:
                    case Context(side="before") | Child(which="firstsubtree"):
                        yield Side.RUN_START
                    case Context() | Child():
                        yield Side.RUN_END
                    case _:
                        yield Side.WHOLE_RUN

    def _chain(self, goals: list[Goal]) -> int:
        first = NONE
        for goal in reversed(goals):
            first = add(self._tables.goals, goal._replace(next=first, slot=self._tables.new_slot()))
        return first

    def _solve(self, group: list[Constraint], bound: Variables) -> Goal:
        ready = [each for each in group if set(each.reads) <= bound.keys()]
        if not ready:
            name = next(name for name in group[0].reads if name not in bound)
            raise Mistake(f"nothing in this rule gives {name} a value", name)
        head = min(ready, key=lambda each: _cost(each, bound))
        if isinstance(head.atom, Negation):
            groups = components(list(head.atom.constraints), set(bound))
            return Goal(GoalKind.NOT, inner=self._chain([self._solve(each, bound) for each in groups]))
        if isinstance(head.atom, Reference) and head.atom.subject in bound:
            pattern, edge = self._resolve(head.atom)
            return Goal(GoalKind.IS_INSTANCE, bound[head.atom.subject], pattern=pattern, edge=edge)

        # A variable that is bound again gets a second place, and the two must turn out the same.
        fresh = {name: self._tables.new_variable() for name in head.binds}
        inner = [Goal(GoalKind.SAME, fresh[name], bound[name]) for name in fresh if name in bound]
        sieve = []
        wider = fresh | bound
        of_landmark = {self._rule.source} | (fresh.keys() - bound.keys())
        for rest in components([each for each in group if each is not head], set(wider)):
            known = {name for each in rest for name in each.variables if name in wider}
            sifts = isinstance(head.atom, Context) and known <= of_landmark - {head.atom.distance}
            (sieve if sifts else inner).append(self._solve(rest, wider))
        return self._search(head, bound, fresh)._replace(inner=self._chain(inner), sieve=self._chain(sieve))

    def _search(self, constraint: Constraint, bound: Variables, fresh: Variables) -> Goal:
        atom, tables = constraint.atom, self._tables
        if isinstance(atom, Reference):
            pattern, edge = self._resolve(atom)
            return Goal(GoalKind.EACH_INSTANCE, pattern=pattern, edge=edge, found=fresh[atom.subject])
        if isinstance(atom, Capture):
            attribute = plan_attribute(tables, atom.condition.name)
            regex = plan_regex(tables, atom.condition.value, whole=True, variables=fresh)
            return Goal(GoalKind.CAPTURE, bound[atom.subject], attribute=attribute, regex=regex)
        assert isinstance(atom, Child | Contains | Context)
        goal = Goal(GoalKind.CONTAINS, bound[atom.subject], found=fresh[atom.found])
        if isinstance(atom, Child):
            return goal._replace(kind=GoalKind.FIRST_CHILD if atom.which == "firstsubtree" else GoalKind.LAST_CHILD)
        distance = atom.distance if isinstance(atom, Context) else ""
        if isinstance(atom.landmark, Regex):
            groups = {name: place for name, place in fresh.items() if name not in (atom.found, distance)}
            goal = goal._replace(regex=plan_regex(tables, atom.landmark.text, target=atom.found, variables=groups))
        else:
            goal = goal._replace(path=plan_path(tables, atom.landmark, any_depth=True))
        if isinstance(atom, Contains):
            return goal
        return goal._replace(
            kind=GoalKind.BEFORE if atom.side == "before" else GoalKind.AFTER,
            distance=fresh.get(distance, NONE),
            measured=bool(atom.low.millionths) or atom.high != ANYWHERE or distance in fresh,
            low=_bound_of(atom.low),
            high=_bound_of(atom.high),
            low_in_characters=atom.low.in_characters,
            high_in_characters=atom.high.in_characters,
        )
