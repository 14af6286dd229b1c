"""A rule's conditions as constraints, each of which reads some variables and binds others."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from fastwrap.elog.program import (
    ANONYMOUS,
    AttributeCondition,
    Child,
    Comparison,
    ConceptTest,
    Condition,
    Contains,
    Context,
    Landmark,
    Not,
    Path,
    Positive,
    Reference,
    Regex,
    Rule,
    SubElem,
    SubSplit,
    SubSq,
    SubText,
    positive,
)
from fastwrap.elog.regex import group_names, read_regex
from fastwrap.elog.source import Mistake


class Binding(NamedTuple):
    """Binds the groups of a `regvar` condition that a node has already met."""

    subject: str
    condition: AttributeCondition


class Negation(NamedTuple):
    constraints: tuple["Constraint", ...]


class Constraint(NamedTuple):
    atom: Positive | Binding | Negation
    reads: tuple[str, ...]
    binds: tuple[str, ...]
    origin: int = -1  # which of the rule's conditions it comes from

    @property
    def variables(self) -> tuple[str, ...]:
        return self.reads + self.binds


def groups_of(landmark: Landmark) -> list[str]:
    if isinstance(landmark, Regex):
        return group_names(read_regex(landmark.text))
    return [name for regvar in _regvars(landmark) for name in groups_of(Regex(regvar.value))]


def _var_names(landmark: Landmark) -> list[str]:
    texts = [landmark.text] if isinstance(landmark, Regex) else [regvar.value for regvar in _regvars(landmark)]
    return [token.name for text in texts for token in read_regex(text) if token.kind == "mention"]


def _regvars(landmark: Landmark) -> list[AttributeCondition]:
    return (
        [condition for condition in landmark.conditions if condition.mode == "regvar"]
        if isinstance(landmark, Path)
        else []
    )


def _variables(atom: Positive) -> Iterator[str]:
    yield atom.subject
    if isinstance(atom, Context | Contains | Child):
        yield atom.found
    if isinstance(atom, Context):
        yield atom.distance
    if isinstance(atom, ConceptTest):
        yield atom.value
    if isinstance(atom, Comparison) and isinstance(atom.other, str):
        yield atom.other
    if isinstance(atom, Context | Contains):
        yield from groups_of(atom.landmark)


class RuleConstraints:
    def __init__(self, rule: Rule):
        self._fresh = (f"_{number}" for number in count())
        extraction = rule.extraction
        landmarks: tuple[Landmark, ...] = ()
        if isinstance(extraction, SubElem | SubSq | SubSplit | SubText):
            landmarks = extraction
        extracted = [name for landmark in landmarks for name in groups_of(landmark)]
        atoms = [*map(positive, rule.conditions)]
        landmarks += tuple(atom.landmark for atom in atoms if isinstance(atom, Context | Contains))
        self.concepts: dict[str, str] = {}  # by the variable that \var names
        conditions = self._without_var_concepts(rule, {name for landmark in landmarks for name in _var_names(landmark)})
        self._uses = Counter([rule.source, rule.target] * 2 + extracted)
        self._uses.update(name for condition in conditions.values() for name in _variables(positive(condition)))
        self.value_types = {atom.distance: "number" for atom in atoms if isinstance(atom, Context)}
        self.value_types |= {a.value: a.concept[2:].lower() for a in atoms if isinstance(a, ConceptTest)}
        self.value_types.pop(ANONYMOUS, None)
        self.matched = [name for name in extracted if self._is_used(name) and name != rule.target]
        self.constraints = [
            constraint._replace(origin=at)
            for at, condition in conditions.items()
            for constraint in self._lower(condition)
        ]
        if not isinstance(extraction, SubText):
            if rule.target in extracted:
                message = f"{rule.target} is an element here; to take part of a value, use subatt and then subtext"
                raise Mistake(message, extracted[extracted.index(rule.target)])
            if isinstance(extraction, SubElem):
                self.constraints += self._captures(rule.target, extraction.path)
            elif self.matched:
                raise Mistake("the paths of a run cannot bind variables; use contains", self.matched[0])
            self.matched = []
        for name in (rule.source, rule.target, *extracted):
            if name in self.value_types:
                raise Mistake(f"{name} is a node or a text, and cannot also be a value", name)
        self._share_with_negations({rule.source, rule.target, *self.matched})

    def _without_var_concepts(self, rule: Rule, var_names: set[str]) -> dict[int, Condition]:
        r"""\var matches only what its concept accepts, so that concept need not be tested again."""
        conditions = dict(enumerate(rule.conditions))
        for index, atom in enumerate(rule.conditions):
            if isinstance(atom, ConceptTest) and atom.subject in var_names and atom.subject not in self.concepts:
                self.concepts[atom.subject] = atom.concept
                if atom.value == ANONYMOUS:
                    del conditions[index]
        return conditions

    def _is_used(self, name: str) -> bool:
        return name != ANONYMOUS and self._uses[name] > 1

    def _captures(self, node: str, landmark: Landmark) -> list[Constraint]:
        return [
            Constraint(Binding(node, regvar), (node,), names)
            for regvar in _regvars(landmark)
            if (names := tuple(filter(self._is_used, groups_of(Regex(regvar.value)))))
        ]

    def _lower(self, condition: Condition) -> list[Constraint]:
        if isinstance(condition, Not):
            inner = tuple(self._lower(condition.condition))
            return [Constraint(Negation(inner), (), ())]
        if condition.subject == ANONYMOUS:
            if not isinstance(condition, Reference):
                raise Mistake("expected the variable that the condition is about, such as X", condition.subject)
            condition = condition._replace(subject=next(self._fresh))
        if condition.subject in self.value_types and not isinstance(condition, Comparison):
            raise Mistake(
                f"{condition.subject} is a {self.value_types[condition.subject]}, so it can only be compared",
                condition.subject,
            )
        if isinstance(condition, Reference):
            return [Constraint(condition, (), (condition.subject,))]
        if isinstance(condition, Comparison):
            return [Constraint(condition, tuple(_variables(condition)), ())]
        if isinstance(condition, ConceptTest):
            return [Constraint(condition, (condition.subject,), (condition.value,) * self._is_used(condition.value))]
        if condition.found == ANONYMOUS:
            condition = condition._replace(found=next(self._fresh))
        binds = [condition.found]
        if condition.found in self.value_types:
            raise Mistake(f"{condition.found} is a value, and cannot also be a node or a text", condition.found)
        if isinstance(condition, Child):
            return [Constraint(condition, (condition.subject,), tuple(binds))]
        if isinstance(condition.landmark, Regex):
            binds += [name for name in groups_of(condition.landmark) if self._is_used(name) and name not in binds]
        if isinstance(condition, Context) and self._is_used(condition.distance):
            binds.append(condition.distance)
        own = Constraint(condition, (condition.subject,), tuple(binds))
        return [own, *self._captures(condition.found, condition.landmark)]

    def _share_with_negations(self, given: set[str]) -> None:
        """A negation reads the variables that are bound outside it. The rest are its own."""
        outside = given | {name for constraint in self.constraints for name in constraint.binds}
        for index, constraint in enumerate(self.constraints):
            if isinstance(constraint.atom, Negation):
                inside = [name for inner in constraint.atom.constraints for name in inner.variables]
                subject = constraint.atom.constraints[0].reads
                if (
                    isinstance(reference := constraint.atom.constraints[0].atom, Reference)
                    and reference.subject[0] != "_"
                ):
                    subject = (reference.subject,)
                shared = dict.fromkeys([*subject, *(name for name in inside if name in outside)])
                self.constraints[index] = constraint._replace(reads=tuple(shared))


def components(constraints: list[Constraint], bound: set[str]) -> list[list[Constraint]]:
    """Groups of constraints that share no unbound variable, and so can be solved apart."""
    groups: list[list[Constraint]] = []
    pending = list(constraints)
    while pending:
        group = [pending.pop(0)]
        for member in group:
            free = set(member.variables) - bound
            group += [other for other in pending if free.intersection(other.variables)]
            pending = [other for other in pending if not free.intersection(other.variables)]
        groups.append(group)
    return groups
