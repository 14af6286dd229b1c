"""Plans a whole program."""

import json

from fastwrap._core import Extraction, FieldKind, GoalKind
from fastwrap.elog import program as elog
from fastwrap.elog.patterns import Edge as PatternEdge
from fastwrap.elog.patterns import Patterns
from fastwrap.elog.shape import Key, Layout, Shape
from fastwrap.plan.constraints import RuleConstraints
from fastwrap.plan.goals import GoalPlanner
from fastwrap.plan.paths import plan_attribute, plan_path
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import NONE, Edge, Field, Pattern, Rule, Tables, add

_FIELD_KINDS = {"instances": FieldKind.INSTANCES, "text": FieldKind.OWN_VALUE, "attribute": FieldKind.OWN_ATTRIBUTE}


class Plan:
    """The tables for a program and one layout of its rows, with the names that their rows stand for."""

    def __init__(self, program: elog.Program, patterns: Patterns, shape: Shape, layout: Layout):
        self.tables = Tables()
        self.layout = layout
        self.pattern_numbers = {name: number for number, name in enumerate(patterns.rules)}
        self.field_keys: list[Key] = []
        self._patterns, self._shape = patterns, shape
        self._nested, self._fallbacks = program.marked("nested"), program.marked("first")
        strata = patterns.strata()
        self.edges = [edge for stratum in strata for edge in stratum]
        self._edge_numbers = {(edge.parent, edge.pattern): number for number, edge in enumerate(self.edges)}
        for stratum in strata:
            for edge in stratum:
                self._add_edge(edge, ends_stratum=edge is stratum[-1])
        for name in patterns.rules:
            fields = self._add_fields([(key, 0) for key in shape.keys.get(name, ()) if name != elog.DOCUMENT])
            self.tables.patterns.append(Pattern(fields.start, len(fields), self.tables.new_slot()))
        self.tables.levels = self._add_fields([(key, 0) for key in layout.levels])
        self.tables.columns = self._add_fields(list(layout.columns))
        self.tables.whole_text = self._compares_offsets()

    def _add_edge(self, edge: PatternEdge, ends_stratum: bool) -> None:
        rules = [self._plan_rule(rule, edge.parent) for rule in edge.rules]
        gives_values = self._gives_values(edge.pattern)
        row = Edge(
            parent=self.pattern_numbers[edge.parent],
            pattern=self.pattern_numbers[edge.pattern],
            first_rule=len(self.tables.rules),
            rule_count=len(rules),
            fallbacks=edge.pattern in self._fallbacks,
            minimal=edge.pattern not in self._nested and not gives_values,
            in_rule_order=gives_values,
            recursive=self._patterns.is_recursive(edge.parent, edge.pattern),
            ends_stratum=ends_stratum,
            slot=self.tables.new_slot(),
        )
        self.tables.rules += rules
        self.tables.edges.append(row)

    def _gives_values(self, pattern: str) -> bool:
        """Whether its instances have no place in their parent's text, and so no order but that of the rules."""
        return any(
            isinstance(rule.extraction, elog.SubAtt)
            or (isinstance(rule.extraction, elog.Specialise) and self._gives_values(rule.parent))
            for rule in self._patterns.rules[pattern]
        )

    def _plan_extraction(self, rule: elog.Rule, parent: str, matched: dict[str, int]) -> Rule:
        tables = self.tables
        match rule.extraction:
            case elog.SubElem(path):
                return Rule(Extraction.SUBELEM, plan_path(tables, path))
            case elog.SubSq(path, first, last):
                return Rule(
                    Extraction.SUBSQ, plan_path(tables, path), plan_path(tables, first), plan_path(tables, last)
                )
            case elog.SubSplit(path, first):
                return Rule(Extraction.SUBSPLIT, plan_path(tables, path), plan_path(tables, first))
            case elog.SubText(regex):
                return Rule(
                    Extraction.SUBTEXT, regex=plan_regex(tables, regex.text, target=rule.target, variables=matched)
                )
            case elog.SubAtt(name):
                return Rule(Extraction.SUBATT, attribute=plan_attribute(tables, name))
            case elog.Specialise():
                return Rule(Extraction.SPECIALISE, base=self._edge_numbers[parent, rule.parent])

    def _plan_rule(self, rule: elog.Rule, parent: str) -> Rule:
        def resolve(reference: elog.Reference) -> tuple[int, int]:
            edge = self._edge_numbers[parent, reference.pattern] if reference.same_parent else NONE
            return self.pattern_numbers[reference.pattern], edge

        body = RuleConstraints(rule)
        matched = {name: self.tables.new_variable() for name in body.matched}
        conditions = GoalPlanner(self.tables, rule, resolve).conditions(body.constraints, matched)
        low, high = rule.range or (1, -1)
        self.tables.conditions += conditions
        return self._plan_extraction(rule, parent, matched)._replace(
            first_condition=len(self.tables.conditions) - len(conditions),
            condition_count=len(conditions),
            low=low,
            high=high,
            slot=self.tables.new_slot(),
        )

    def _add_fields(self, keys: list[tuple[Key, int]]) -> range:
        tables = self.tables
        for key, level in keys:
            routes = self._shape.routes(key) if key.holds == "instances" else []
            tables.json_keys.append(json.dumps(key.name, ensure_ascii=False).encode() + b": ")
            field = Field(
                kind=_FIELD_KINDS[key.holds],
                key=add(tables.keys, str(key.name)),
                pattern=self.pattern_numbers[key.pattern],
                attribute=plan_attribute(tables, key.attribute) if key.attribute else NONE,
                one=key.one,
                first_route=tables.add_numbers(self._edge_numbers[route] for route in routes),
                route_count=len(routes),
                needs_sorting=len(routes) > len({parent for parent, _ in routes}),
                level=level,
            )
            tables.fields.append(field)
            self.field_keys.append(key)
        return range(len(tables.fields) - len(keys), len(tables.fields))

    def _compares_offsets(self) -> bool:
        """Texts that are laid out one by one have offsets that mean nothing to each other."""
        tables, kinds = self.tables, self._patterns.kinds
        goals_on_nodes = all(
            not goal.measured and (goal.regex == NONE or goal.kind == GoalKind.CONTAINS and goal.inner == NONE)
            for goal in tables.goals
        )
        strings_are_plain = all(
            len(edge.rules) == 1 and not edge.rules[0].conditions
            for edge in self.edges
            if kinds[edge.pattern] != "tree" or kinds[edge.parent] != "tree"
        )
        return (
            not goals_on_nodes
            or not strings_are_plain
            or any(kinds[edge.parent] == "text" for edge in self.edges)
            or any(
                kinds[name] != "tree"
                for name, number in self.pattern_numbers.items()
                if any(goal.pattern == number for goal in tables.goals)
            )
            or any(field.needs_sorting for field in tables.fields)
        )
