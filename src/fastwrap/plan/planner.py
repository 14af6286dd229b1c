"""Plans a whole program."""

from collections.abc import Callable, Mapping

from fastwrap._core import AttributeKind, Extraction, FieldKind, GoalKind, Operator, TestKind, as_page_text
from fastwrap.base.schema import Key, Schema
from fastwrap.elog import program as elog
from fastwrap.elog.patterns import Edge as PatternEdge
from fastwrap.elog.patterns import Patterns, consulted
from fastwrap.elog.shape import Shape
from fastwrap.plan.concepts import ConceptPlanner, WordLists
from fastwrap.plan.goals import GoalPlanner
from fastwrap.plan.index_keys import add_index_keys
from fastwrap.plan.paths import plan_bound, plan_path
from fastwrap.plan.prefilter import plan_prefilter
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import NONE, UNBOUNDED, Edge, Field, Obstacle, Pattern, Rule, Tables, Test, add
from fastwrap.plan.text_tags import plan_text_tags
from fastwrap.plan.watches import plan_watches

_FIELD_KINDS = {"instances": FieldKind.INSTANCES, "text": FieldKind.OWN_VALUE, "attribute": FieldKind.OWN_ATTRIBUTE}


def _uses_selector(extraction: elog.Extraction) -> bool:
    return isinstance(extraction, elog.SubElem) and isinstance(extraction.path, elog.Selector)


class Plan:
    """The tables for a program and one schema of its rows, with the names that their rows stand for."""

    def __init__(self, program: elog.Program, patterns: Patterns, shape: Shape, schema: Schema, word_lists: WordLists):
        self.tables = Tables()
        self.schema = schema
        self.pattern_numbers = {name: number for number, name in enumerate(patterns.rules)}
        self.condition_origins: list[set[int]] = []
        self.transforms: dict[int, dict[elog.Expression, int]] = {}  # the parts of each expression, by its row
        self._concepts = ConceptPlanner(self.tables, program, word_lists)
        self._patterns, self._shape = patterns, shape
        self._nested, self._fallbacks = program.marked("nested"), program.marked("first")
        self._singles = program.marked("one")
        self._consulted = {other for rule in program.rules for other in consulted(rule)}
        self._consulted |= {rule.parent for rule in program.rules if isinstance(rule.extraction, elog.Specialise)}
        strata = patterns.strata()
        self.edges = [edge for stratum in strata for edge in stratum]
        self._edge_numbers = {(edge.parent, edge.pattern): number for number, edge in enumerate(self.edges)}
        for stratum in strata:
            for edge in stratum:
                self._add_edge(edge, ends_stratum=edge is stratum[-1])
        for name in patterns.rules:
            self.tables.patterns.append(Pattern(self._concepts.reader_of(name), self.tables.new_slot()))
        self.tables.fields += map(self._plan_field, schema.keys)
        dropped = [plan_path(self.tables, line.path, {}, any_depth=True) for line in program.each("drop") if line.path]
        self.tables.dropped = range(self.tables.add_numbers(dropped), len(self.tables.numbers))
        self.tables.whole_text = self._compares_offsets()
        add_index_keys(self.tables)
        singles = {
            self.pattern_numbers[name]
            for name in self._singles
            if len(patterns.rules[name]) == 1 and name in shape.keys and name not in self._consulted
        }
        watches, prefilter = plan_watches(self.tables, singles), plan_prefilter(self.tables)
        self.tables.watches = [] if isinstance(watches, Obstacle) else watches
        self.tables.prefilter = None if isinstance(prefilter, Obstacle) else prefilter
        text_tags = plan_text_tags(self.tables)
        self.tables.text_tags = None if isinstance(text_tags, Obstacle) else text_tags
        shortcuts = {"parsing": prefilter, "scanning": watches, "text": text_tags}
        self.obstacles = {stage: found for stage, found in shortcuts.items() if isinstance(found, Obstacle)}

    def add_functions(self, by_pattern: Mapping[str, Callable[[object], object]]) -> None:
        """Give each key that holds the values of one of those patterns the pattern's function."""
        self.tables.keys = self.schema.keys
        for number, key in enumerate(self.schema.keys):
            if key.member.origin and key.member.origin.pattern in by_pattern:
                self.tables.functions[number] = by_pattern[key.member.origin.pattern]

    def _add_edge(self, edge: PatternEdge, ends_stratum: bool) -> None:
        rules = [self._plan_rule(rule, edge.parent) for rule in edge.rules]
        gives_values = self._any_rule(edge.pattern, elog.gives_values)
        row = Edge(
            parent=self.pattern_numbers[edge.parent],
            pattern=self.pattern_numbers[edge.pattern],
            first_rule=len(self.tables.rules),
            rule_count=len(rules),
            fallbacks=edge.pattern in self._fallbacks,
            skips_empty=self._shape.keys.get(edge.pattern) == (),
            minimal=edge.pattern not in self._nested
            and not gives_values
            and not self._any_rule(edge.pattern, _uses_selector),
            in_rule_order=gives_values,
            recursive=self._patterns.is_recursive(edge.parent, edge.pattern),
            ends_stratum=ends_stratum,
            slot=self.tables.new_slot(),
        )
        self.tables.rules += rules
        self.tables.edges.append(row)

    def _any_rule(self, pattern: str, has_trait: Callable[[elog.Extraction], bool]) -> bool:
        """A specialisation has the traits of what it specialises."""
        return any(
            self._any_rule(rule.parent, has_trait)
            if isinstance(rule.extraction, elog.Specialise)
            else has_trait(rule.extraction)
            for rule in self._patterns.rules[pattern]
        )

    def _plan_cell(self, column: str | int) -> Rule:
        tables = self.tables
        row = Rule(
            Extraction.SUBCELL,
        )
        if isinstance(column, int):
            return row._replace(column=column - 1)
        text = tables.derived_attribute(AttributeKind.NORMALISED, tables.attribute("elementtext"))
        header = Test(
            TestKind.EQUALS, attribute=text, value=tables.string(as_page_text(" ".join(column.split())).encode())
        )
        return row._replace(header=add(tables.tests, header))

    def _needs_only_first(self, rule: elog.Rule) -> bool:
        """A selector that leaves its source can find the whole page from each, and @one would then drop nearly all."""
        assert isinstance(rule.extraction, elog.SubElem)
        path, name = rule.extraction.path, rule.pattern
        if (
            not isinstance(path, elog.Selector)
            or rule.parent == elog.DOCUMENT
            or rule.range
            or not path.leaves_source()
        ):
            return False
        family = {name, *self._patterns.below[name]}
        return name in self._singles and name not in self._fallbacks and family.isdisjoint(self._consulted)

    def _gives_one(self, pattern: str) -> bool:
        """Return whether a pattern is @one, or is auxiliary and leads only to @one patterns."""
        if pattern in self._shape.keys:
            return pattern in self._singles
        below = self._patterns.below[pattern]
        written = [name for name in below if name in self._shape.keys]
        return bool(written) and all(name in self._singles for name in written) and self._consulted.isdisjoint(below)

    def _key_fed_by(self, pattern: str) -> int:
        """Its own key, or else the first of a pattern below it."""
        holding = [
            (number, key.member.origin.pattern) for number, key in enumerate(self.schema.keys) if key.member.origin
        ]
        family = self._patterns.below[pattern]
        own = (number for number, name in holding if name == pattern)
        return next(own, next((number for number, name in holding if name in family), NONE))

    def _is_read_only_as_json(self, pattern: str) -> bool:
        rules = [
            rule for own in self._patterns.rules.values() for rule in own if pattern in (rule.pattern, rule.parent)
        ]
        keys = self._shape.keys.get(pattern)
        is_written = keys is not None and (not keys or any(key.holds != "instances" for key in keys))
        return (
            not is_written
            and len(self._patterns.rules[pattern]) == 1
            and pattern not in self._consulted
            and all(isinstance(rule.extraction, elog.SubJson) and not rule.conditions for rule in rules)
        )

    def _plan_value(self, expression: elog.Expression, parent: str) -> int:
        from fastwrap.plan.transforms import TransformPlanner

        def way_to(pattern: str) -> list[int]:
            return [self._edge_numbers[pair] for pair in self._patterns.way_down(parent, pattern)]

        planner = TransformPlanner(self.tables, self._concepts.reader, way_to)
        row = planner.plan(expression)
        self.transforms[row] = planner.rows
        return row

    def _plan_extraction(self, rule: elog.Rule, parent: str, goals: GoalPlanner) -> Rule:
        tables, concepts = self.tables, goals.var_concepts
        match rule.extraction:
            case elog.SubValue(expression):
                return Rule(Extraction.SUBVALUE, expression=self._plan_value(expression, parent))
            case elog.SubElem(elog.Selector() as path) if path.branches()[0].is_computed_text:
                return Rule(Extraction.SUBVALUE, expression=self._plan_value(path, parent))
            case elog.SubHtml():
                return Rule(Extraction.SUBHTML)
            case elog.SubElem(path):
                is_lazy = self._needs_only_first(rule)
                planned = plan_path(tables, path, concepts, is_lazy=is_lazy)
                # The second shows the report that there were more.
                return Rule(Extraction.SUBELEM, planned, most=2 if is_lazy else UNBOUNDED)
            case elog.SubSq(path, first, last):
                bounds = plan_bound(tables, first, concepts), plan_bound(tables, last, concepts)
                return Rule(Extraction.SUBSQ, plan_path(tables, path, concepts), *bounds)
            case elog.SubSplit(path, first):
                return Rule(Extraction.SUBSPLIT, plan_path(tables, path, concepts), plan_bound(tables, first, concepts))
            case elog.SubText(elog.Regex(text)):
                regex = plan_regex(tables, text, concepts, target=rule.target, variables=goals.matched)
                return Rule(Extraction.SUBTEXT, regex=regex)
            case elog.SubAtt(name):
                return Rule(Extraction.SUBATT, attribute=tables.attribute(name))
            case elog.SubJson(expression):
                from fastwrap.plan.json_queries import plan_query

                row = Rule(Extraction.SUBJSON, query=plan_query(tables, expression), key=self._key_fed_by(rule.pattern))
                scripts = self.pattern_numbers[parent] if self._patterns.parents[parent] == [elog.DOCUMENT] else NONE
                return row._replace(scripts=scripts, keeps_source=self._is_read_only_as_json(rule.pattern))
            case elog.SubItem(name):
                from fastwrap.plan.items import plan_item_types

                types = plan_item_types(tables, name)
                return Rule(Extraction.SUBITEM, item_types=types, key=self._key_fed_by(rule.pattern))
            case elog.SubCell(column):
                return self._plan_cell(column)
        assert isinstance(rule.extraction, elog.Specialise), "a crawl is split into its pages before it is planned"
        return Rule(Extraction.SPECIALISE, base=self._edge_numbers[parent, rule.parent])

    def _plan_rule(self, rule: elog.Rule, parent: str) -> Rule:
        def resolve(reference: elog.Reference) -> tuple[int, int]:
            edge = self._edge_numbers[parent, reference.pattern] if reference.same_parent else NONE
            return self.pattern_numbers[reference.pattern], edge

        goals = GoalPlanner(self.tables, rule, self._concepts, resolve, gives_one=self._gives_one(rule.pattern))
        first = len(self.tables.conditions)
        for condition, origins in goals.conditions():
            self.tables.conditions.append(condition)
            self.condition_origins.append(origins)
        low, high = rule.range or (1, -1)
        return self._plan_extraction(rule, parent, goals)._replace(
            first_condition=first,
            condition_count=len(self.tables.conditions) - first,
            prefers_exact_labels=goals.prefers_exact_labels,
            low=low,
            high=high,
            rank=self._patterns.rules[rule.pattern].index(rule),
            slot=self.tables.new_slot(),
        )

    def _plan_field(self, key: Key) -> Field:
        field, own = Field(first_member=key.members.start, member_count=len(key.members)), key.member.origin
        if own is None:
            return field
        routes = self._shape.routes(own) if key.member.role == "instances" else []
        is_price = bool(key.members) and self.schema.keys[key.members.start].member.origin is None
        return field._replace(
            member_count=0 if is_price else field.member_count,
            is_map=key.member.type == "map",
            kind=_FIELD_KINDS[key.member.role],
            pattern=self.pattern_numbers[own.pattern],
            attribute=self.tables.attribute(own.attribute) if own.attribute else NONE,
            one=not key.member.many,
            first_route=self.tables.add_numbers(self._edge_numbers[route] for route in routes),
            route_count=len(routes),
            needs_sorting=len(routes) > len({parent for parent, _ in routes}),
            has_rivals=own.pattern in self._fallbacks and sum(child == own.pattern for _, child in routes) > 1,
        )

    def _compares_offsets(self) -> bool:
        """Texts that are laid out one by one have offsets that mean nothing to each other."""
        tables, kinds = self.tables, self._patterns.kinds
        goals_on_nodes = all(
            not goal.measured and (goal.regex == NONE or (goal.kind == GoalKind.CONTAINS and goal.inner == NONE))
            for goal in tables.goals
        )
        strings_are_plain = all(
            len(edge.rules) == 1 and not edge.rules[0].conditions
            for edge in self.edges
            if kinds[edge.pattern] != "tree" or kinds[edge.parent] != "tree"
        )
        return (
            not goals_on_nodes
            or any(expression.operator == Operator.TEXT_WITHOUT for expression in tables.expressions)
            or not strings_are_plain
            or any(kinds[edge.parent] == "text" for edge in self.edges)
            or any(
                kinds[name] != "tree"
                for name, number in self.pattern_numbers.items()
                if any(goal.pattern == number for goal in tables.goals)
            )
            or any(field.needs_sorting for field in tables.fields)
        )
