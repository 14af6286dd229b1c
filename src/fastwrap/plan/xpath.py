"""Plans XPath as an expression. Each part that steps and tests can say is still left to those."""

from collections.abc import Callable, Sequence
from typing import Literal

from fastwrap._core import NodeTest, Operator
from fastwrap.elog.selectors import ANY_NODE, LEAF, Branch, Move
from fastwrap.elog.source import Mistake, within
from fastwrap.elog.xpath import gives_elements, plain_branch, plain_test
from fastwrap.elog.xpath_syntax import (
    ANY_DEPTH,
    COMMENT,
    COMPARISONS,
    FUNCTIONS,
    Kind,
    counts_positions,
    kind_of,
    parse_xpath,
)
from fastwrap.elog.xpath_tree import Located, Number, Operation, Source, Step, Text, Top, XPath
from fastwrap.plan.axes import AXES
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.tables import Tables

# What an expression starts from: a rule's source, an element or a leaf, or anything, such as an attribute.
Context = Literal["source", "node", "any"]

_OPERATORS = {
    "or": Operator.ANY_TRUE, "and": Operator.ALL_TRUE, "not": Operator.NOT_TRUE, "|": Operator.UNION,
    "+": Operator.ADD, "-": Operator.SUBTRACT, "*": Operator.MULTIPLY, "div": Operator.DIVIDE,
    "last": Operator.SIZE, "position": Operator.POSITION, "count": Operator.COUNT, "concat": Operator.COMBINE,
    "floor": Operator.FLOOR, "ceiling": Operator.CEILING, "round": Operator.ROUND, "name": Operator.NAME,
    "string-length": Operator.LENGTH, "normalize-space": Operator.NORMALISE, "translate": Operator.TRANSLATE,
    "substring": Operator.SUBSTRING, "substring-before": Operator.TEXT_BEFORE, "substring-after": Operator.TEXT_AFTER,
    "contains": Operator.HAS_TEXT, "starts-with": Operator.HAS_START, "ends-with": Operator.HAS_END,
    "local-name": Operator.LOCAL_NAME, "mod": Operator.REMAINDER,
}  # fmt: skip
_KINDS: dict[str, Kind] = {"N": "nodes", "S": "string", "F": "number", "B": "boolean"}
_CONVERSIONS = {
    ("nodes", "string"): Operator.FIRST_TEXT,
    ("number", "string"): Operator.NUMBER_TEXT,
    ("boolean", "string"): Operator.TRUTH_TEXT,
    ("string", "number"): Operator.FIGURES,
    ("nodes", "boolean"): Operator.EXISTS,
    ("string", "boolean"): Operator.IS_TRUE,
    ("number", "boolean"): Operator.IS_TRUE,
}
_ORDERS = {"<": 1, "=": 2, ">": 4, "<=": 3, ">=": 6, "!=": 13}  # a bit for less, equal, greater, and no number
_NODE_TESTS = {
    "*": NodeTest.ANY_NAME,
    ANY_NODE: NodeTest.ANY_KIND,
    LEAF: NodeTest.ONLY_LEAVES,
    COMMENT: NodeTest.ONLY_COMMENTS,
}


def _joined(steps: Sequence[Step]) -> list[Step]:
    """//a is descendant::a, unless it counts positions."""
    joined: list[Step] = []
    for step in steps:
        if joined[-1:] == [ANY_DEPTH] and step.axis == "child" and not any(map(counts_positions, step.predicates)):
            joined[-1] = step._replace(axis="descendant")
        else:
            joined.append(step)
    return joined


class XPathPlanner:
    def __init__(self, tables: Tables, plan_branch: Callable[[Branch], int]):
        self._tables, self._plan_branch = tables, plan_branch
        self._add = tables.expression

    def _selected(self, branch: Branch) -> int:
        return (
            self._add(Operator.SELECTED, table_row=self._plan_branch(branch))
            if branch.moves
            else self._add(Operator.CONTEXT)
        )

    def _predicate(self, predicate: XPath, context: Context) -> int:
        is_position = kind_of(predicate) == "number"
        return self.plan(
            Operation("=", (Operation("position", ()), predicate)) if is_position else predicate, "boolean", context
        )

    def _step(self, subject: int, step: Step, context: Context) -> int:
        if step.axis == "namespace" or step.name == "processing-instruction()":
            return self._add(Operator.UNION)
        test = _NODE_TESTS.get(step.name, NodeTest.ONE_NAME)
        tables, first = self._tables, next(iter(step.predicates), None)
        name = tables.string(step.name.encode()) if step.axis == "attribute" else tables.tag(step.name)
        # How many nodes along the axis can matter; below 0 if none is counted at all.
        farthest = (
            first.value if isinstance(first, Number) else 0 if any(map(counts_positions, step.predicates)) else -1
        )
        predicates = [self._predicate(predicate, context) for predicate in step.predicates]
        return self._add(Operator.STEP, subject, *predicates, items=[AXES[step.axis], test], name=name, number=farthest)

    def _path(self, path: Located, context: Context) -> int:
        start, steps = path
        for count in range(len(steps), 0, -1) if context != "any" or isinstance(start, Top) else ():
            head = Located(start, steps[:count])
            if steps[count - 1] != ANY_DEPTH and (branch := plain_branch(head)) and branch.attribute is None:
                row = self._selected(branch)
                break
        else:
            count, row = 0, self._own(start, context)
        rest = _joined(steps[count:])
        for index, step in enumerate(rest, 1):
            is_plain = gives_elements(Located(start, (*steps[:count], *rest[:index])))
            row = self._step(row, step, "node" if is_plain and (context != "any" or step.name != ANY_NODE) else "any")
        return row

    def _comparison(self, operator: str, operands: Sequence[XPath], context: Context) -> int:
        kinds = [*map(kind_of, operands)]
        is_ordered = operator not in ("=", "!=")

        def compared(operand: XPath) -> int:
            is_set = kind_of(operand) == "nodes"
            if "boolean" in kinds and (is_set or not is_ordered):
                return self.plan(operand, "boolean", context)
            if not is_ordered and "number" not in kinds:
                return self._own(operand, context)
            return (
                self._add(Operator.FIGURES, self._own(operand, context))
                if is_set
                else self.plan(operand, "number", context)
            )

        return self._add(Operator.COMPARED, *map(compared, operands), table_row=_ORDERS[operator])

    def _regex_test(self, subject: XPath, pattern: str, flags: str, context: Context) -> int:
        if set(flags) - set("ig"):
            raise Mistake("the flags of re:test are i and g", flags)
        # As a match of the whole text, since a part that is empty counts here.
        opening = f"(?s:.*?)(?{'i' * ('i' in flags)}-s:"
        regex = plan_regex(self._tables, within(pattern, -len(opening), f"{opening}{pattern})(?s:.*)"), whole=True)
        return self._add(Operator.HAS_MATCH, self.plan(subject, "string", context), table_row=regex)

    def _operation(self, name: str, arguments: tuple[XPath, ...], context: Context) -> int:
        match name, arguments:
            case "string" | "number" | "boolean", (argument,):
                return self.plan(argument, FUNCTIONS[name].result, context)
            case "true" | "false", _:
                return self._own(Number(name == "true"), context)
            case "namespace-uri", _:
                return self._own(Text(""), context)
            case "sum", (nodes,):
                return self._add(Operator.SUM, self._add(Operator.FIGURES, self._own(nodes, context)))
            case "id", (names,):
                given = self._own(names, context) if kind_of(names) == "nodes" else self.plan(names, "string", context)
                holders = self._own(parse_xpath("//*[@id]"), context)
                return self._add(
                    Operator.WITH_ID, given, holders, table_row=self._tables.attribute("id", may_be_computed=False)
                )
            case "lang", (language,):
                own = parse_xpath("ancestor-or-self::*[@lang][1]/@lang")
                ended = (
                    self.plan(Operation("concat", (each, Text("-"))), "string", context) for each in (own, language)
                )
                return self._add(Operator.HAS_START, *(self._add(Operator.LOWER, each) for each in ended))
            case "has-class", _:
                return self.plan(
                    Located(Source(), (Step("self", "*", (Operation(name, arguments),)),)), "boolean", context
                )
            case "re:test", (subject, Text(pattern), *flags):
                return self._regex_test(
                    subject, pattern, next((flag.value for flag in flags if isinstance(flag, Text)), ""), context
                )
        if name in COMPARISONS:
            return self._comparison(name, arguments, context)
        usual = "N" if name == "|" else "B" if name in ("or", "and") else "F"
        letters = [each for each in (FUNCTIONS[name].arguments if name in FUNCTIONS else usual) if each in _KINDS]
        wanted = (_KINDS[letters[min(index, len(letters) - 1)]] for index in range(len(arguments)))
        return self._add(_OPERATORS[name], *(self.plan(*each, context) for each in zip(arguments, wanted, strict=True)))

    def _own(self, expression: XPath, context: Context) -> int:
        """As the kind that it is."""
        match expression:
            case Text(value):
                return self._add(Operator.CONSTANT_TEXT, name=self._tables.string(value.encode()))
            case Number(value):
                return self._add(Operator.CONSTANT_NUMBER, number=value)
            case Located():
                return self._path(expression, context)
            case Operation(name, arguments):
                if context == "node" and kind_of(expression) == "boolean" and (test := plain_test(expression)):
                    return self._add(Operator.EXISTS, self._selected(Branch((Move("self", ANY_NODE, (test,)),))))
                return self._operation(name, arguments, context)
        return self._add(Operator.TOP if isinstance(expression, Top) else Operator.CONTEXT)

    def plan(self, expression: XPath, wanted: Kind, context: Context) -> int:
        """A truth value is the number 0 or 1."""
        row, kind = self._own(expression, context), kind_of(expression)
        if (kind, wanted) == ("nodes", "number"):
            row, kind = self._add(Operator.FIRST_TEXT, row), "string"
        return self._add(_CONVERSIONS[kind, wanted], row) if (kind, wanted) in _CONVERSIONS else row

    def plan_whole(self, expression: XPath) -> int:
        return self.plan(expression, "nodes" if kind_of(expression) == "nodes" else "string", "source")
