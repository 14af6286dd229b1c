"""Writes a program as Elog text, which reads back as the same program."""

import json
import re

from fastwrap.elog import program as elog
from fastwrap.elog.program import ANONYMOUS
from fastwrap.elog.syntax import CONTROL_ESCAPE

_WIDTH = 110
_CONTROLS = r"\x00-\x1f\x7f-\x9f"


def _escape(character: str) -> str:
    return '\\"' if character == '"' else f"\\u{ord(character):04x}"


def quoted(text: str) -> str:
    """Return a string that reads back as the text, and that has no control character to steer a terminal with."""
    special = rf'\\\\|(?P<escaped>["{_CONTROLS}]|(?={CONTROL_ESCAPE})\\|\\(?=["{_CONTROLS}]|\Z))'
    return '"' + re.sub(special, lambda found: _escape(found[0]) if found["escaped"] else found[0], text) + '"'


def _quoted_code(code: str) -> str:
    """The same for a regular expression or a JMESPath, which has escapes of its own and reads \\u001b itself."""
    special = rf'\\?(?P<control>[{_CONTROLS}])|\\.|(?P<quote>")'
    return '"' + re.sub(special, lambda found: _escape(found[0][-1]) if found.lastgroup else found[0], code) + '"'


def _json_path(expression: str) -> str:
    """JMESPath's raw strings have no escapes, so one with a control character becomes a JSON literal."""

    def respelled(found: re.Match[str]) -> str:
        if found[0].isspace():
            return " "
        if not found[0].startswith("'") or not re.search(f"[{_CONTROLS}]", found[0]):
            return found[0]
        return "`" + json.dumps(found[0][1:-1].replace("\\'", "'"), ensure_ascii=False).replace("`", "\\`") + "`"

    return _quoted_code(re.sub(r"""(?s)(['"`])(?:\\.|(?!\1)[^\\])*\1|\s""", respelled, expression))


def _word(text: str) -> str:
    return text if re.fullmatch(r"\w[\w:.-]*", text) else quoted(text)


def serialise_landmark(landmark: elog.Landmark) -> str:
    if isinstance(landmark, elog.Regex):
        return f"label({quoted(landmark.label)})" if landmark.label else _quoted_code(landmark.text)
    if isinstance(landmark, elog.Selector):
        return f"{landmark.language}({quoted(landmark.text)})"
    path = ("" if landmark.steps[:1] == ("*",) else ".") + ".".join(landmark.steps)
    conditions = ", ".join(
        f"({_word(name)}, {_quoted_code(value) if mode == 'regvar' else _word(value)}, {mode})"
        for name, value, mode in landmark.conditions
    )
    return f"({path}, [{conditions}])" if conditions else path


def _distance(distance: elog.Distance) -> str:
    whole, fraction = divmod(distance.millionths, 1_000_000)
    return f"{whole}.{fraction:06}".rstrip("0").rstrip(".") + ("ch" if distance.in_characters else "")


def _atom(name: str, *arguments: str) -> str:
    while len(arguments) > 2 and arguments[-1] == ANONYMOUS:
        arguments = arguments[:-1]
    return f"{name}({', '.join(arguments)})"


def _operand(operand: str | elog.Constant) -> str:
    return operand if isinstance(operand, str) else quoted(operand.text) if operand.is_quoted else operand.text


def serialise_condition(condition: elog.Condition, source: str) -> str:
    match condition:
        case elog.Not(elog.Context(side, subject, landmark, elog.Distance(0, False), high, "_", "_")):
            return _atom(f"not{side}", source, subject, serialise_landmark(landmark), _distance(high))
        case elog.Not(inner):
            return f"not {serialise_condition(inner, source)}"
        case elog.Context(side, subject, landmark, low, high, found, distance):
            return _atom(
                side, source, subject, serialise_landmark(landmark), _distance(low), _distance(high), found, distance
            )
        case elog.Contains(subject, landmark, found):
            return _atom("contains", subject, serialise_landmark(landmark), found)
        case elog.Child(which, subject, found):
            return _atom(which, subject, found)
        case elog.Reference(pattern, subject, same_parent):
            return _atom(pattern, source if same_parent else ANONYMOUS, subject)
        case elog.ConceptTest(concept, subject, value):
            return _atom(concept, subject, *([value] if value != ANONYMOUS else []))
        case elog.Comparison(subject, operator, other):
            return f"{subject} {operator} {_operand(other)}"
    raise AssertionError(condition)


def _text(text: str) -> str:
    """Inside an expression, a text has escapes."""
    escaped = re.sub(r'"|\\(?![0-9a-mo-qsv-zA-Z])', r"\\\g<0>", text)
    named = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}
    unseen = "[\x00-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\ufeff]"
    return '"' + re.sub(unseen, lambda found: named.get(found[0], f"\\u{ord(found[0]):04x}"), escaped) + '"'


def _type_arguments(kind: elog.Type) -> list[str]:
    options = [f"{name}({_text(value)})" for name, value in (("format", kind.format), ("zone", kind.zone)) if value]
    return ([quoted(kind.locale)] if kind.locale else []) + options


def serialise_expression(expression: elog.Expression, source: str) -> str:
    match expression:
        case elog.Text(value):
            return _text(value)
        case elog.Source():
            return source
        case elog.Instances(pattern):
            return pattern
        case elog.Regex(text):
            return f"regex({_quoted_code(text)})"
        case elog.Call(function, arguments):
            return f"{function}({', '.join(serialise_expression(argument, source) for argument in arguments)})"
        case elog.Typed(subject, kind):
            return f"{kind.kind}({', '.join([serialise_expression(subject, source), *_type_arguments(kind)])})"
    return serialise_landmark(expression)


def serialise_extraction(rule: elog.Rule) -> str:
    extraction = rule.extraction
    middle: list[str] = []
    match extraction:
        case elog.Specialise():
            return _atom(rule.parent, rule.source, rule.target)
        case elog.GetDocument():
            return _atom("getDocument", rule.source, rule.target)
        case elog.SubAtt(name):
            middle = [_word(name)]
        case elog.SubItem(name):
            middle = [ANONYMOUS if name is None else quoted(name)]
        case elog.SubJson(expression):
            middle = [_json_path(expression)]
        case elog.SubCell(str() as text):
            middle = [quoted(text)]
        case elog.SubValue(value):
            middle = [serialise_expression(value, rule.source)]
        case elog.SubCell(column):
            middle = [str(column)]
        case _:
            middle = [*map(serialise_landmark, extraction)]
    return _atom(type(extraction).__name__.lower(), rule.source, *middle, rule.target)


def serialise_head(rule: elog.Rule) -> str:
    return f"{rule.pattern}({rule.source}, {rule.target})"


def serialise_rule(rule: elog.Rule, head_width: int = 0) -> str:
    atoms = [] if isinstance(rule.extraction, elog.Specialise) else [_atom(rule.parent, ANONYMOUS, rule.source)]
    atoms += [
        serialise_extraction(rule),
        *(serialise_condition(condition, rule.source) for condition in rule.conditions),
    ]
    head_width = head_width or len(serialise_head(rule))
    lines = [f"{serialise_head(rule):{head_width}} <- {atoms[0]}"]
    for atom in atoms[1:]:
        lines[-1] += ","
        if len(lines[-1]) + len(atom) > _WIDTH:
            lines.append(" " * (head_width + 3))
        lines[-1] += f" {atom}"
    return "\n".join(lines) + (f" {list(rule.range)}." if rule.range else ".")


def serialise_directive(directive: elog.Directive) -> str:
    name, patterns, values, path = directive
    match name:
        case "attr":
            rest = [", ".join(map(_word, values))]
        case "type":
            rest = [values[0], *_type_arguments(elog.Type(*values))]
        case "apply":
            rest = [quoted(values[0]), values[1]]
        case "match":
            quote = _quoted_code if values[:1] == ("url",) else quoted
            rest = [*values[:1], serialise_landmark(path) if path is not None else ", ".join(map(quote, values[1:]))]
        case "concept":
            quote = _quoted_code if values[1] == "regex" else quoted
            rest = [*values[:2], (", " if values[1] == "words" else " ").join(map(quote, values[2:]))]
        case _:
            rest = [serialise_landmark(path)] if path is not None else [*map(quoted, values)]
    return " ".join(filter(None, [f"@{name}", ", ".join(patterns), *rest]))


def serialise_program(program: elog.Program) -> str:
    width = max((len(serialise_head(rule)) for rule in program.rules), default=0)
    blocks = [map(serialise_directive, program.directives), (serialise_rule(rule, width) for rule in program.rules)]
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"
