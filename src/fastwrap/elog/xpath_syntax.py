"""Reads XPath 1.0 as a tree, and knows what kind of value each part has."""

from typing import Literal, NamedTuple

from fastwrap._core import is_html_tag
from fastwrap.base.errors import did_you_mean
from fastwrap.elog.selectors import ANY_NODE, MOST_STEPS, SelectorReader
from fastwrap.elog.source import fold, within
from fastwrap.elog.xpath_tree import Located, Number, Operation, Source, Step, Text, Top, XPath

Kind = Literal["nodes", "string", "number", "boolean"]
COMMENT = "comment()"
AXES = """self child descendant descendant-or-self parent ancestor ancestor-or-self following-sibling preceding-sibling
    following preceding attribute namespace""".split()


ANY_DEPTH = Step("descendant-or-self", ANY_NODE)


class Signature(NamedTuple):
    result: Kind
    # A letter for each argument: Nodes, String, Figure, Boolean or Any. After ? they are optional, and * repeats
    # the last. With a . the context stands in for an argument that is left out.
    arguments: str


FUNCTIONS = {
    name: Signature(result, arguments)  # type: ignore[arg-type]
    for result, functions in {
        "number": "last: position: count:N string-length:.S number:.F sum:N floor:F ceiling:F round:F",
        "nodes": "id:A",
        "string": """local-name:.N namespace-uri:.N name:.N string:.S concat:SS* substring-before:SS substring-after:SS
            substring:SF?F normalize-space:.S translate:SSS""",
        "boolean": """starts-with:SS ends-with:SS contains:SS boolean:B not:B true: false: lang:S has-class:S*
            re:test:SS?S""",
    }.items()
    for name, _, arguments in (word.rpartition(":") for word in functions.split())
}
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "div", "mod")
_OPERATORS = (r"or(?![\w-])", r"and(?![\w-])", "!?=", "[<>]=?", "[+-]", r"\*|(?:div|mod)(?![^\W\d]|-)")
_NAME = r"[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?"
_NODE_TYPES = "text|node|comment|processing-instruction"
_MOST_OPERATORS = 100


def kind_of(expression: XPath) -> Kind:
    match expression:
        case Text():
            return "string"
        case Number():
            return "number"
        case Operation(name, _) if name != "|":
            return FUNCTIONS[name].result if name in FUNCTIONS else "number" if name in ARITHMETIC else "boolean"
    return "nodes"


def counts_positions(predicate: XPath) -> bool:
    def asks(part: XPath) -> bool:
        if isinstance(part, Located):
            return asks(part.start)
        return isinstance(part, Operation) and (part.name in ("position", "last") or any(map(asks, part.arguments)))

    return kind_of(predicate) == "number" or asks(predicate)


class _Reader(SelectorReader):
    language = "XPath expression"
    _operators = 0

    def _operation(self, name: str, *arguments: XPath) -> Operation:
        self._operators += name in (*COMPARISONS, *ARITHMETIC) and isinstance(arguments[0], Operation)
        if self._operators > _MOST_OPERATORS:
            raise self.refuse(f"it chains more than {_MOST_OPERATORS} operators")
        return Operation(name, arguments)

    def _nested(self, closer: str) -> XPath:
        self.enter()
        inner = self.expression()
        self.leave(closer)
        return inner

    def _predicates(self) -> tuple[XPath, ...]:
        predicates = []
        while self.take(r"\s*\["):
            predicates.append(self._nested("]"))
            if len(predicates) > MOST_STEPS:
                raise self.refuse(f"a step has more than {MOST_STEPS} predicates")
        return tuple(predicates)

    def _step(self) -> Step:
        if dots := self.take(r"\s*(\.\.?)"):
            return Step("self" if dots[1] == "." else "parent", ANY_NODE, self._predicates())
        written = self.take(r"\s*(?:@|([a-z-]+)\s*::)")
        axis = "child" if not written else written[1] or "attribute"
        if written and axis not in AXES:
            raise self.refuse(f"there is no {axis} axis{did_you_mean(axis, AXES)}", written.start(1))
        if kind := self.take(rf"""\s*({_NODE_TYPES})\s*\(\s*(?:(?:"[^"]*"|'[^']*')\s*)?\)"""):
            return Step(axis, f"{kind[1]}()", self._predicates())
        name = self.need(rf"\s*(\*|{_NAME})", "an element, *, text() or @attribute")
        if self.sees(r"\s*\("):
            raise self.refuse(f"{name[1]}() is no step in XPath 1.0; put it round the path", name.start(1))
        return Step(axis, fold(name[1]), self._predicates())

    def _path(self, start: XPath, steps: list[Step], slashes: str) -> Located:
        while slashes:
            at, step = self.at, self._step()
            is_at_top = isinstance(start, Top) and not steps and slashes == "/"
            if is_at_top and step.axis == "child" and step.name != "html" and is_html_tag(step.name):
                raise self.refuse(f"only html is at the top; write //{step.name} for any depth", at)
            steps += [ANY_DEPTH, step] if slashes == "//" else [step]
            if sum(step is not ANY_DEPTH for step in steps) > MOST_STEPS:
                raise self.refuse(f"it has more than {MOST_STEPS} steps")
            slashes = self._slashes()
        return Located(start, tuple(steps))

    def _slashes(self) -> str:
        return found[1] if (found := self.take(r"\s*(//?)")) else ""

    def _call(self, name: str, at: int) -> XPath:
        if name not in FUNCTIONS:
            raise self.refuse(f"XPath 1.0 has no function {name}(){did_you_mean(name, FUNCTIONS)}", at)
        self.enter()
        arguments = [] if self.sees(r"\s*\)") else [self.expression()]
        while arguments and self.take(r"\s*,"):
            arguments.append(self.expression())
        self.leave(")")
        wanted = FUNCTIONS[name].arguments
        arguments = arguments or ([Source()] if wanted.startswith(".") else [])
        least = len(wanted.partition("?")[0].strip(".*"))
        most = len(arguments) if "*" in wanted else len(wanted.strip(".").replace("?", ""))
        if not least <= len(arguments) <= most:
            raise self.refuse(f"{name}() cannot take {len(arguments)} arguments", at)
        if "N" in wanted and kind_of(arguments[0]) != "nodes":
            raise self.refuse(f"{name}() needs a path", at)
        literals = {"has-class": arguments, "re:test": arguments[1:]}.get(name, [])
        if not all(isinstance(literal, Text) for literal in literals):
            raise self.refuse(f"{name}() needs a text in quotes there", at)
        return self._operation(name, *arguments)

    def _primary(self) -> XPath | None:
        if text := self.take(r"""\s*("[^"]*"|'[^']*')"""):
            return Text(within(self.text, text.start(1) + 1, text[1][1:-1]))
        if number := self.take(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)"):
            return Number(float(number[1]))
        if self.sees(r"\s*\$"):
            raise self.refuse("it can have no variables; put the value in")
        if call := self.take(rf"\s*(?!(?:{_NODE_TYPES})\s*\()({_NAME})\s*\("):
            return self._call(call[1], call.start(1))
        return self._nested(")") if self.take(r"\s*\(") else None

    def _operand(self) -> XPath:
        if slashes := self._slashes():
            return self._path(Top(), [], slashes) if slashes == "//" or self.sees(r"\s*[\w.*@]") else Top()
        if (primary := self._primary()) is None:
            return self._path(Source(), [], "/")
        if not self.sees(r"\s*[\[/]"):
            return primary
        if kind_of(primary) != "nodes":
            raise self.refuse(f"a {kind_of(primary)} has no nodes to choose from")
        predicates = self._predicates()
        return self._path(primary, ([Step("set", ANY_NODE, predicates)] if predicates else []), self._slashes())

    def _signed(self) -> XPath:
        signs = self.need(r"[\s-]*", "")[0].count("-")
        parts = [self._operand()]
        while self.take(r"\s*\|"):
            parts.append(self._operand())
        if len(parts) > 1 and any(kind_of(part) != "nodes" for part in parts):
            raise self.refuse("| joins paths, and nothing else")
        union = Operation("|", tuple(parts)) if len(parts) > 1 else parts[0]
        return self._operation("*", Number((-1.0) ** signs), union) if signs else union

    def expression(self, level: int = 0) -> XPath:
        if level == len(_OPERATORS):
            return self._signed()
        left = self.expression(level + 1)
        while operator := self.take(rf"\s*({_OPERATORS[level]})"):
            goes_on = operator[1] in ("or", "and") and isinstance(left, Operation) and left.name == operator[1]
            earlier = left.arguments if isinstance(left, Operation) and goes_on else (left,)
            left = self._operation(operator[1], *earlier, self.expression(level + 1))
        return left


def parse_xpath(text: str) -> XPath:
    reader = _Reader(text)
    expression = reader.expression()
    reader.need(r"\s*\Z", "the end of the selector")
    return expression
