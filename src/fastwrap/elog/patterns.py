"""How a program's patterns depend on each other, and what kind of instances each has."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from fastwrap.elog.program import (
    DOCUMENT,
    GetDocument,
    Instances,
    Path,
    Program,
    Reference,
    Rule,
    Specialise,
    SubElem,
    SubText,
    gives_values,
    parts_of,
    positive,
)
from fastwrap.elog.source import Mistake

# "text" lies in the page's text, and so has nodes inside it. "string" does not.
Kind = Literal["tree", "text", "string"]


class Edge(NamedTuple):
    """The rules that give a pattern its instances under one parent pattern."""

    parent: str
    pattern: str
    rules: tuple[Rule, ...]


def reachable(starts: Iterable[str], successors: Mapping[str, Iterable[str]]) -> set[str]:
    found, pending = set(), list(starts)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += successors[name]
    return found


def references(rule: Rule) -> list[Reference]:
    return [atom for atom in map(positive, rule.conditions) if isinstance(atom, Reference)]


def consulted(rule: Rule) -> list[str]:
    """The patterns whose instances a rule reads, beside its parent's."""
    in_values = [part.pattern for part in parts_of(rule.extraction) if isinstance(part, Instances)]
    return [atom.pattern for atom in references(rule)] + in_values


class Patterns:
    def __init__(self, program: Program):
        self.rules: dict[str, list[Rule]] = {DOCUMENT: []}
        for rule in program.rules:
            if rule.pattern != DOCUMENT:  # further pages of the input are the crawler's business
                self.rules.setdefault(rule.pattern, []).append(rule)
        self.linked = {rule.pattern for rule in program.rules if isinstance(rule.extraction, GetDocument)}
        self.parents: dict[str, list[str]] = {DOCUMENT: []}
        self._bases_first = self._order_specialisations()
        for name in self._bases_first:
            self.parents[name] = list(dict.fromkeys(p for rule in self.rules[name] for p in self.parents_of(rule)))
        self.children: dict[str, list[str]] = {name: [] for name in self.rules}
        for name in self.rules:
            for parent in self.parents[name]:
                self.children[parent].append(name)
        self.below = {name: reachable(children, self.children) for name, children in self.children.items()}
        for name in self.rules:
            if name != DOCUMENT and name not in self.below[DOCUMENT]:
                raise Mistake(f"{name} can have no instances, because no chain of parents leads to document", name)
        self.kinds = self._infer_kinds()

    def parents_of(self, rule: Rule) -> list[str]:
        return self.parents[rule.parent] if isinstance(rule.extraction, Specialise) else [rule.parent]

    def is_recursive(self, parent: str, pattern: str) -> bool:
        return parent in self.below[pattern]

    def way_down(self, top: str, pattern: str) -> list[tuple[str, str]]:
        """The pairs of parent and child that lead from one pattern to another that an expression names."""
        way: list[tuple[str, str]] = []
        name = pattern
        while not way or name != top:
            parents = [parent for parent in self.parents[name] if parent == top or parent in self.below[top]]
            if len(parents) != 1 or name in self.below[name]:
                why = "by one chain of patterns, with no recursion" if parents else "to be used here"
                raise Mistake(f"{pattern} must lie below {top} {why}", pattern)
            way.insert(0, (parents[0], name))
            name = parents[0]
        return way

    def _order_specialisations(self) -> list[str]:
        bases = {
            name: [rule.parent for rule in rules if isinstance(rule.extraction, Specialise)]
            for name, rules in self.rules.items()
        }
        try:
            return list(TopologicalSorter(bases).static_order())
        except CycleError as cycle:
            name = cycle.args[1][0]
            raise Mistake(f"{name} is a specialisation of itself", name) from None

    def _kind_of(self, rule: Rule, parent: Kind) -> Kind:
        match rule.extraction:
            case Specialise() | SubElem(Path(())):
                return parent
            case SubText():
                return "string" if parent == "string" else "text"
        return "string" if gives_values(rule.extraction) else "tree"

    def _infer_kinds(self) -> dict[str, Kind]:
        kinds: dict[str, Kind] = {DOCUMENT: "tree"}
        pending = [DOCUMENT]
        users: dict[str, list[Rule]] = {name: [] for name in self.rules}
        for rules in self.rules.values():
            for rule in rules:
                users[rule.parent].append(rule)
        while pending:
            parent = pending.pop()
            for rule in users[parent]:
                kind, known = self._kind_of(rule, kinds[parent]), kinds.get(rule.pattern)
                if known and (known == "tree") != (kind == "tree"):
                    message = f"the rules of {rule.pattern} must all give nodes or all give strings"
                    raise Mistake(f"{message}; subatt(S, elementtext, X) gives a node as a string", rule.pattern)
                if known is None or (known, kind) == ("text", "string"):
                    kinds[rule.pattern] = kind
                    pending.append(rule.pattern)
        return kinds

    def strata(self) -> list[list[Edge]]:
        """The edges in the order of evaluation. Patterns that are each other's parents share a stratum."""
        needs = {
            name: {rule.parent for rule in rules} | {other for rule in rules for other in consulted(rule)}
            for name, rules in self.rules.items()
        }
        all_needs = {name: reachable([name], needs) for name in needs}
        for name, rules in self.rules.items():
            for other in (other for rule in rules for other in consulted(rule)):
                if name in all_needs[other]:
                    message = f"{name} depends on itself through this condition; only a parent may be recursive"
                    raise Mistake(message, other)
        strata: dict[frozenset[str], list[Edge]] = {}
        for name in self._bases_first:
            for parent in self.parents[name]:
                rules_here = tuple(rule for rule in self.rules[name] if parent in self.parents_of(rule))
                strata.setdefault(frozenset(all_needs[name]), []).append(Edge(parent, name, rules_here))
        return [strata[needed] for needed in sorted(strata, key=len)]
