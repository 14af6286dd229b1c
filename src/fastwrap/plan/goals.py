"""Orders a rule's constraints into goals, so that each is solved with as little search as its variables allow."""

from collections.abc import Callable, Iterable

from fastwrap._core import GoalKind, Side
from fastwrap.elog.program import (
    Child,
    Comparison,
    ConceptTest,
    Contains,
    Context,
    Distance,
    Reference,
    Regex,
    Rule,
    Selector,
    SubSq,
)
from fastwrap.elog.source import Mistake
from fastwrap.plan.comparisons import plan_comparison
from fastwrap.plan.concepts import ConceptPlanner
from fastwrap.plan.constraints import Binding, Constraint, Negation, RuleConstraints, components
from fastwrap.plan.paths import plan_path
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import NONE, SOURCE, TARGET, UNUSED, Condition, Goal, Tables, add

Variables = dict[str, int]
MILLION = 1_000_000
ANYWHERE = Distance(100 * MILLION)


def _cost(constraint: Constraint, bound: Variables) -> int:
    """Checks come before searches, and narrow searches before wide ones."""
    match constraint.atom:
        case Reference(subject=subject):
            return 0 if subject in bound else 6
        case Comparison():
            return 0
        case Child() | ConceptTest():
            return 1
        case Binding():
            return 2
        case Contains():
            return 3
        case Context():
            return 4
    return 5


def _bound_of(distance: Distance) -> int:
    return distance.millionths // MILLION if distance.in_characters else distance.millionths


class GoalPlanner:
    def __init__(
        self,
        tables: Tables,
        rule: Rule,
        concepts: ConceptPlanner,
        resolve: Callable[[Reference], tuple[int, int]],
        *,
        gives_one: bool,
    ):
        """Unless the rule `gives_one` value, `contains` filters a list, and must keep all targets that have a label."""
        self._gives_one = gives_one
        self.prefers_exact_labels = False
        self._tables, self._rule, self._concepts = tables, rule, concepts
        self._resolve = resolve  # a reference to its pattern and edge
        self._body = RuleConstraints(rule)
        self.var_concepts = {name: concepts.concept(concept) for name, concept in self._body.concepts.items()}
        self.matched = {name: tables.new_variable() for name in self._body.matched}

    def conditions(self) -> list[tuple[Condition, set[int]]]:
        """Each with the numbers of the rule's conditions that it stands for."""
        bound = {self._rule.source: SOURCE, self._rule.target: TARGET} | self.matched
        return [
            (
                Condition(self._chain([self._solve(group, bound)]), self._side(group), self._tables.new_slot()),
                {constraint.origin for constraint in group},
            )
            for group in components(self._body.constraints, set(bound))
        ]

    def _side(self, group: list[Constraint]) -> int:
        if not isinstance(self._rule.extraction, SubSq):
            return Side.WHOLE_RUN
        sides = set(self._sides(group))
        return Side.WHOLE_RUN if len(sides) > 1 else sides.pop() if sides else Side.RUN_START

    def _sides(self, constraints: Iterable[Constraint]) -> Iterable[int]:
        for constraint in constraints:
            if isinstance(constraint.atom, Negation):
                yield from self._sides(constraint.atom.constraints)
            elif self._rule.target in constraint.binds:
                yield Side.WHOLE_RUN
            elif self._rule.target in constraint.reads:
                match constraint.atom:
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
        ready = [constraint for constraint in group if set(constraint.reads) <= bound.keys()]
        if not ready:
            bindable = {name for constraint in group for name in constraint.binds}
            name = min(
                (name for constraint in group for name in constraint.reads if name not in bound),
                key=bindable.__contains__,
            )
            raise Mistake(f"nothing in this rule gives {name} a value", name)
        head = min(ready, key=lambda constraint: _cost(constraint, bound))
        if isinstance(head.atom, Negation):
            groups = components(list(head.atom.constraints), set(bound))
            return Goal(GoalKind.NOT, inner=self._chain([self._solve(group, bound) for group in groups]))
        if isinstance(head.atom, Reference) and head.atom.subject in bound:
            pattern, edge = self._resolve(head.atom)
            return Goal(GoalKind.IS_INSTANCE, bound[head.atom.subject], pattern=pattern, edge=edge)

        # A variable that is bound again gets a second place, and the two must turn out the same.
        fresh = {name: self._tables.new_variable() for name in head.binds}
        inner = [Goal(GoalKind.SAME, fresh[name], bound[name]) for name in fresh if name in bound]
        sieve: list[Goal] = []
        wider = fresh | bound
        of_landmark = {self._rule.source} | (fresh.keys() - bound.keys())
        for rest in components([constraint for constraint in group if constraint is not head], set(wider)):
            known = {name for constraint in rest for name in constraint.variables if name in wider}
            sifts = isinstance(head.atom, Context) and known <= of_landmark - {head.atom.distance}
            (sieve if sifts else inner).append(self._solve(rest, wider))
        return self._search(head, bound, fresh)._replace(inner=self._chain(inner), sieve=self._chain(sieve))

    def _search(self, constraint: Constraint, bound: Variables, fresh: Variables) -> Goal:
        atom, tables = constraint.atom, self._tables
        if isinstance(atom, Reference):
            pattern, edge = self._resolve(atom)
            return Goal(GoalKind.EACH_INSTANCE, pattern=pattern, edge=edge, found=fresh[atom.subject])
        if isinstance(atom, Comparison):
            return plan_comparison(tables, atom, bound, self._body.value_types)
        if isinstance(atom, ConceptTest):
            concept = self._concepts.concept(atom.concept)
            return Goal(GoalKind.CONCEPT, bound[atom.subject], concept=concept, found=fresh.get(atom.value, UNUSED))
        if isinstance(atom, Binding):
            attribute = tables.attribute(atom.condition.name)
            regex = plan_regex(tables, atom.condition.value, self.var_concepts, whole=True, variables=fresh)
            return Goal(GoalKind.CAPTURE, bound[atom.subject], attribute=attribute, regex=regex)
        assert isinstance(atom, Child | Contains | Context)
        goal = Goal(GoalKind.CONTAINS, bound[atom.subject], found=fresh[atom.found])
        if isinstance(atom, Child):
            return goal._replace(kind=GoalKind.FIRST_CHILD if atom.which == "firstsubtree" else GoalKind.LAST_CHILD)
        distance = atom.distance if isinstance(atom, Context) else ""
        if isinstance(atom.landmark, Regex):
            groups = {name: place for name, place in fresh.items() if name not in (atom.found, distance)}
            text, is_label = atom.landmark.text, bool(atom.landmark.label)
            regex = plan_regex(tables, text, self.var_concepts, is_label=is_label, target=atom.found, variables=groups)
            prefers_exact = is_label and (isinstance(atom, Context) or self._gives_one)
            self.prefers_exact_labels |= prefers_exact and not isinstance(self._rule.extraction, SubSq)
            goal = goal._replace(
                regex=regex, prefers_exact_label=prefers_exact, needs_label_element=not self._gives_one
            )
        else:
            goal = goal._replace(path=plan_path(tables, atom.landmark, self.var_concepts, any_depth=True))
            if isinstance(atom.landmark, Selector) and atom.landmark.language == "xpath":
                goal = goal._replace(other=SOURCE)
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
