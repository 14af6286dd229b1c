"""Reads a wrapper's text as a program."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from fastwrap.base.errors import did_you_mean
from fastwrap.elog import terms
from fastwrap.elog.directives import read_directive
from fastwrap.elog.expressions import read_expression
from fastwrap.elog.program import (
    ANONYMOUS,
    DOCUMENT,
    Child,
    Comparison,
    ConceptTest,
    Condition,
    Constant,
    Contains,
    Context,
    Directive,
    Distance,
    Extraction,
    GetDocument,
    Not,
    Program,
    Reference,
    Rule,
    Specialise,
    SubAtt,
    SubCell,
    SubElem,
    SubHtml,
    SubItem,
    SubJson,
    SubSplit,
    SubSq,
    SubText,
    SubValue,
    positive,
)
from fastwrap.elog.source import Mistake, Word
from fastwrap.elog.syntax import Clause, DirectiveLine, Group, Literal, Quoted, Term, placed_statements

# Arguments after a bar are optional.
EXTRACTIONS = {
    "subelem": "S, path, X",
    "subsq": "S, path, first, last, X",
    "subsplit": "S, path, start, X",
    "subtext": "S, regex, X",
    "subatt": "S, name, X",
    "subjson": "S, expression, X",
    "subitem": "S, type, X",
    "subcell": "S, column, X",
    "subvalue": "S, expression, X",
    "subhtml": "S, X",
    "getDocument": "S, X",
}
CONDITIONS = {
    "before": "S, X, landmark, from, to|, Y, P",
    "after": "S, X, landmark, from, to|, Y, P",
    "notbefore": "S, X, landmark, distance",
    "notafter": "S, X, landmark, distance",
    "contains": "X, landmark|, Y",
    "notcontains": "X, landmark",
    "firstsubtree": "X, Y",
    "lastsubtree": "X, Y",
}
CONCEPTS = {"isCurrency": "Y", "isCountry": "Y", "isNumber": "Y|, N", "isDate": "Y|, D"}
BUILT_IN = EXTRACTIONS | CONDITIONS | CONCEPTS

_OPERATORS = {"==": "=", "<>": "!=", "=<": "<="} | {
    operator: operator for operator in ("<", "<=", ">", ">=", "=", "!=")
}


class _Vocabulary(NamedTuple):
    patterns: Collection[str]
    concepts: Mapping[str, str]  # with their arguments


def _arguments(atom: Group, signature: str) -> tuple[Term, ...]:
    """The atom's arguments, with _ for the optional ones that it leaves out."""
    required, _, optional = signature.partition("|")
    most = signature.count(",") + 1
    if not required.count(",") < len(atom.items) <= most:
        usage = required + (f" [{optional}]" if optional else "")
        raise Mistake(f"{atom.name} is written {atom.name}({usage})", atom.name)
    return atom.items + (Word(ANONYMOUS),) * (most - len(atom.items))


def _require(term: Term, name: str, role: str) -> None:
    if terms.variable(term) != name:
        raise Mistake(f"expected {name} here, the {role} that the head of the rule names", terms.spelling(term))


def _column(term: Term) -> str | int:
    written = terms.text(term, "a header's text or a column's number")
    if isinstance(term, Quoted) or not re.fullmatch("-?[0-9]+", written):
        return written
    if not re.fullmatch("[1-9][0-9]{0,5}", written):
        raise Mistake("columns count from 1", written)
    return int(written)


def _operand(term: Term) -> str | Constant:
    if terms.is_variable(term):
        return terms.variable(term)
    if not isinstance(term, Quoted) and not re.fullmatch(r"[+-]?[0-9]+(\.[0-9]+)?", terms.text(term)):
        raise Mistake("a text or a date is written in double quotes", terms.spelling(term))
    return Constant(terms.text(term), isinstance(term, Quoted))


def _comparison(atom: Group) -> Comparison:
    left, right = map(_operand, atom.items)
    if isinstance(left, str):
        return Comparison(left, _OPERATORS[atom.name], right)
    if not isinstance(right, str):
        raise Mistake("a comparison needs a variable on one side", atom.name)
    return Comparison(right, _OPERATORS[atom.name].translate(str.maketrans("<>", "><")), left)


def _extraction(atom: Group, source: str, target: str, known: _Vocabulary) -> Extraction:
    first, *middle, last = _arguments(atom, EXTRACTIONS[atom.name])
    _require(first, source, "parent")
    _require(last, target, "target")
    match atom.name:
        case "subelem":
            return SubElem(terms.epd(middle[0]))
        case "subsq":
            return SubSq(*map(terms.epd, middle))
        case "subsplit":
            return SubSplit(*map(terms.epd, middle))
        case "subtext":
            return SubText(terms.regex(middle[0]))
        case "subjson":
            return SubJson(terms.json_path(middle[0]))
        case "subitem":
            is_any = middle[0] == ANONYMOUS and not isinstance(middle[0], Quoted)
            return SubItem(None if is_any else terms.text(middle[0], "a type in double quotes, or _ for any"))
        case "subcell":
            return SubCell(_column(middle[0]))
        case "subvalue":
            return SubValue(read_expression(middle[0], source, known.patterns))
        case "subhtml":
            return SubHtml()
        case "getDocument":
            return GetDocument()
    return SubAtt(terms.attribute_name(middle[0]))


def _context(atom: Group, source: str) -> Condition:
    scope, subject, landmark, *rest = _arguments(atom, CONDITIONS[atom.name])
    _require(scope, source, "parent")
    negated = atom.name.startswith("not")
    low, high = (Distance(0), terms.distance(rest[0])) if negated else map(terms.distance, rest[:2])
    if low.in_characters == high.in_characters and low.millionths > high.millionths:
        raise Mistake("the smaller distance comes first", terms.spelling(rest[0]))
    context = Context(
        "before" if atom.name.endswith("before") else "after",
        terms.variable(subject),
        terms.landmark(landmark),
        low,
        high,
        *map(terms.variable, rest[2:]),
    )
    return Not(context) if negated else context


def _reference(atom: Group, source: str) -> Reference:
    scope, subject = _arguments(atom, "_, Y")
    if atom.name != DOCUMENT or not isinstance(scope, Quoted):
        if terms.variable(scope) not in (ANONYMOUS, source):
            raise Mistake(f"expected _ for any parent, or {source} for this rule's", terms.spelling(scope))
        return Reference(atom.name, terms.variable(subject), same_parent=scope == source)
    return Reference(atom.name, terms.variable(subject))


def _condition(atom: Group, source: str, known: _Vocabulary) -> Condition:
    if atom.name in _OPERATORS:
        return _comparison(atom)
    if _is_own(atom, known):
        if atom.name in known.patterns:
            return _reference(atom, source)
        return ConceptTest(atom.name, *map(terms.variable, _arguments(atom, known.concepts[atom.name])))
    if atom.name not in CONDITIONS:
        hint = did_you_mean(atom.name, [*known.patterns, *known.concepts, *BUILT_IN])
        raise Mistake(f"there is no pattern or predicate named {atom.name}{hint}", atom.name)
    if atom.name.endswith(("before", "after")):
        return _context(atom, source)
    subject, second, *found = _arguments(atom, CONDITIONS[atom.name])
    if atom.name.endswith("subtree"):
        first = atom.name == "firstsubtree"
        return Child("firstsubtree" if first else "lastsubtree", terms.variable(subject), terms.variable(second))
    contains = Contains(terms.variable(subject), terms.landmark(second), *map(terms.variable, found))
    return Not(contains) if atom.name == "notcontains" else contains


def _is_own(atom: Group, known: _Vocabulary) -> bool:
    """A wrapper's own pattern or concept shadows a built-in of its name, so that a new built-in breaks no wrapper.

    Neither takes more than two arguments, so an atom with more is still the built-in.
    """
    is_named = atom.name in known.patterns or atom.name in known.concepts
    return is_named and (len(atom.items) <= 2 or atom.name not in EXTRACTIONS | CONDITIONS)


def _extracts(atom: Group, known: _Vocabulary) -> bool:
    return atom.name in EXTRACTIONS and not _is_own(atom, known)


def _literal(literal: Literal, source: str, known: _Vocabulary) -> Condition:
    if _extracts(literal.atom, known):
        raise Mistake("an extraction atom cannot be negated", literal.atom.name)
    condition = _condition(literal.atom, source, known)
    if literal.negated and isinstance(condition, Not):
        raise Mistake(f"two negations cancel; write {literal.atom.name.removeprefix('not')}", literal.atom.name)
    return Not(positive(condition)) if literal.negated else condition


def _head(head: Group) -> tuple[str, str]:
    if head.name == "not":
        raise Mistake("not is a keyword; give the pattern another name", head.name)
    if not head.name.replace("-", "_").isidentifier():
        raise Mistake("a pattern's name is made of letters, digits, _ and -; @rename gives it any key", head.name)
    source, target = map(terms.variable, _arguments(head, "S, X"))
    if ANONYMOUS in (source, target) or source == target:
        raise Mistake(f"the head names two variables, as in {head.name}(S, X)", head.name)
    return source, target


def _range(group: Group) -> tuple[int, int]:
    if len(group.items) != 2:
        raise Mistake("a range is written [first, last], as in [1, 1] or [2, -1]", group.name)
    low, high = map(terms.position, group.items)
    if low > high and (low > 0) == (high > 0):
        raise Mistake("this range is empty; the earlier position comes first", group.name)
    return low, high


def _rule(clause: Clause, known: _Vocabulary) -> Rule:
    name = clause.head.name
    source, target = _head(clause.head)
    atoms = [literal.atom for literal in clause.body if _extracts(literal.atom, known) and not literal.negated]
    conditions = [
        _literal(literal, source, known) for literal in clause.body if literal.negated or literal.atom not in atoms
    ]
    if len(atoms) > 1:
        raise Mistake("a rule has one extraction atom; make this one a pattern of its own", atoms[1].name)
    extraction = _extraction(atoms[0], source, target, known) if atoms else Specialise()
    wanted = (source, False) if atoms else (target, True)
    parent = next((c for c in conditions if isinstance(c, Reference) and (c.subject, c.same_parent) == wanted), None)
    if parent is None and atoms:
        raise Mistake(f"this rule names no parent; begin it with document(_, {source}) or another pattern", name)
    if parent is None:
        raise Mistake(
            f"this rule extracts nothing; it needs an atom such as subelem({source}, *.td, {target}), "
            f"or pattern({source}, {target}) to specialise a pattern",
            name,
        )
    others = tuple(condition for condition in conditions if condition is not parent)
    return Rule(name, parent.pattern, extraction, others, clause.range and _range(clause.range), source, target)


def means_the_input(clause: Clause) -> bool:
    """The paper opens a crawl with document(S, X) <- getDocument($1, X)."""
    match clause:
        case Clause(Group("document"), (Literal(Group("getDocument", ("$1", _)), False),)):
            return True
    return False


def _vocabulary(patterns: Collection[str], directives: Iterable[Directive]) -> _Vocabulary:
    known = _Vocabulary({DOCUMENT, *patterns}, concepts := dict(CONCEPTS))
    for name in (directive.values[0] for directive in directives if directive.name == "concept"):
        if name in concepts or name in known.patterns:
            raise Mistake(f"the name {name} is taken", name)
        concepts[name] = "Y"
    return known


def parse(text: str) -> Program:
    statements = [statement for statement, _ in placed_statements(text)]
    clauses = [
        statement for statement in statements if isinstance(statement, Clause) and not means_the_input(statement)
    ]
    directives = tuple(read_directive(line) for line in statements if isinstance(line, DirectiveLine))
    known = _vocabulary({clause.head.name for clause in clauses}, directives)
    return Program(tuple(_rule(clause, known) for clause in clauses), directives)


def parse_conditions(text: str, patterns: Collection[str], directives: Iterable[Directive]) -> list[Condition]:
    """Read the conditions of one rule, whose parent is S and whose target is X."""
    (clause, _), *others = placed_statements(f"rule(S, X) <- {text}")
    assert isinstance(clause, Clause)
    if others or clause.range or any(literal.atom.name in EXTRACTIONS.keys() - patterns for literal in clause.body):
        raise Mistake(f"expected only conditions, with commas between them, and not {text}")
    return [_literal(literal, "S", _vocabulary(patterns, directives)) for literal in clause.body]
