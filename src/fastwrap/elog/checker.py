"""Refuses what can never work."""

from collections.abc import Iterator
from itertools import pairwise

from fastwrap.base.errors import did_you_mean
from fastwrap.elog.patterns import Patterns, references
from fastwrap.elog.program import (
    DOCUMENT,
    Contains,
    Context,
    Epd,
    Extraction,
    GetDocument,
    Path,
    Program,
    Regex,
    Rule,
    Selector,
    Specialise,
    SubAtt,
    SubCell,
    SubElem,
    SubSplit,
    SubSq,
    gives_values,
    parts_of,
    positive,
    type_of,
)
from fastwrap.elog.source import Mistake, Word

# What a browser puts between two elements that authors write directly inside each other.
_IMPLIED = {("table", "tr"): "tbody", ("table", "col"): "colgroup"} | {
    (outer, cell): "tbody.tr" if outer == "table" else "tr"
    for outer in ("table", "tbody", "thead", "tfoot")
    for cell in ("td", "th")
}


def _check_steps(steps: tuple[str, ...]) -> None:
    for outer, inner in pairwise(steps):
        if between := _IMPLIED.get((outer, inner)):
            message = f"browsers put {between} between {outer} and {inner}; write {outer}.*.{inner}"
            raise Mistake(message, inner)
        if outer in ("script", "style") and inner == "content":
            raise Mistake(f"a {outer} has no leaves; its content is its own elementtext", inner)
        if outer == "html" and inner not in ("*", "head", "body", "frameset", "noframes", "html"):
            raise Mistake(f"the children of the document are head and body; write *.{inner} for any depth", inner)
    if "html" in steps[1:3] and steps[0] == "html" and set(steps[1 : steps.index("html", 1)]) <= {"*"}:
        inner = steps[steps.index("html", 1)]
        raise Mistake("the document is the html element itself; start from .body or *, or write . for it", inner)


def _last_names(extraction: Extraction) -> list[str]:
    if not isinstance(extraction, SubElem) or gives_values(extraction):
        return ["*"]
    if isinstance(extraction.path, Path):
        return [*extraction.path.steps[-1:]] or ["*"]
    return [branch.moves[-1].name.replace("node()", "*") for branch in extraction.path.branches()]


def _element_name(pattern: str, patterns: Patterns) -> str:
    """The name that all instances of a pattern have, or * if the rules do not say."""
    if pattern == DOCUMENT or pattern in patterns.linked:
        return "html"
    names = {name for rule in patterns.rules[pattern] for name in _last_names(rule.extraction)}
    return names.pop() if len(names) == 1 else "*"


def _landmark_paths(rule: Rule) -> Iterator[tuple[str, Epd]]:
    """Each with the variable that it is looked for in."""
    for atom in map(positive, rule.conditions):
        if isinstance(atom, Context | Contains) and not isinstance(atom.landmark, Regex):
            yield atom.subject if isinstance(atom, Contains) else rule.source, atom.landmark


def _check_paths(rule: Rule, patterns: Patterns) -> None:
    extraction = rule.extraction
    if isinstance(extraction, SubElem | SubSq | SubSplit) and isinstance(extraction.path, Path):
        steps = (_element_name(rule.parent, patterns), *extraction.path.steps)
        _check_steps(steps)
        for bound in extraction[1:]:
            if isinstance(bound, Path):
                _check_steps((steps[-1], *bound.steps[:1]))
    for _, path in _landmark_paths(rule):
        if isinstance(path, Path):
            _check_steps(path.steps)


def _check_kinds(rule: Rule, patterns: Patterns) -> None:
    extraction = rule.extraction
    for parent in patterns.parents_of(rule):
        kind = patterns.kinds[parent]
        if kind == "string" and (
            isinstance(extraction, SubSq | SubSplit)
            or (isinstance(extraction, SubElem) and (isinstance(extraction.path, Selector) or extraction.path.steps))
            or any(isinstance(part, Selector) for part in parts_of(extraction))
            or any(holder == rule.source for holder, _ in _landmark_paths(rule))
        ):
            message = f"{parent} is a string outside the page's text, so it has no elements"
            raise Mistake(f"{message}; use subtext, subjson or subhtml", rule.parent)
        if isinstance(extraction, SubAtt) and extraction.name != "elementtext" and kind != "tree":
            raise Mistake(f"{parent} is a string, so it has no attribute {extraction.name}", extraction.name)
        if isinstance(extraction, SubCell) and (kind != "tree" or _element_name(parent, patterns) not in ("tr", "*")):
            raise Mistake(f"subcell needs a table row as its parent, and {parent} is none", rule.parent)
        for atom in references(rule):
            if atom.same_parent and parent not in patterns.parents[atom.pattern]:
                message = f"{atom.pattern} is not a child of {parent}; write {atom.pattern}(_, {atom.subject})"
                raise Mistake(message, atom.pattern)
    if gives_values(extraction) and not (isinstance(extraction, SubAtt) and extraction.name == "elementtext"):
        for context in map(positive, rule.conditions):
            if isinstance(context, Context) and context.subject == rule.target:
                message = f"this value has no place in the text; put {context.side} in a rule that gives its element"
                raise Mistake(message, context.subject)


def _check_gives_nodes(path: Epd | None) -> None:
    if isinstance(path, Selector) and path.gives_strings():
        raise Mistake(
            "this selector must give elements; only in subelem can one end in an attribute or give a string", path.text
        )


def _check_selectors(rule: Rule) -> None:
    for _, path in _landmark_paths(rule):
        _check_gives_nodes(path)
    if isinstance(rule.extraction, SubSq | SubSplit):
        for path in rule.extraction:
            _check_gives_nodes(path)
        for bound in rule.extraction[1:]:
            if isinstance(bound, Path) and len(bound.steps) != 1:
                where = bound.steps[0] if bound.steps else rule.pattern
                raise Mistake("the bound of a run is a single child, such as .dt, or * for any", where)
            if isinstance(bound, Selector):
                moves = [branch.moves for branch in bound.branches()]
                if any(
                    len(move) > 1 or move[0].filters or move[0].axis not in ("query", "child", "self") for move in moves
                ):
                    raise Mistake(
                        "the bound of a run or a section is a test of one element, such as the CSS selector h2.title",
                        bound.text,
                    )


def _check_links(rule: Rule, patterns: Patterns) -> None:
    if isinstance(rule.extraction, GetDocument):
        if rule.conditions or rule.range:
            raise Mistake(f"getDocument takes no conditions and no range; put them on {rule.parent}", rule.pattern)
        if _element_name(rule.parent, patterns) in ("a", "link", "html"):
            message = f"getDocument needs a URL, and {rule.parent} is an element; take its href first"
            raise Mistake(message, rule.parent)
    elif rule.pattern in patterns.linked:
        raise Mistake(f"{rule.pattern} is a page, so all its rules must use getDocument", rule.pattern)
    elif isinstance(rule.extraction, Specialise) and rule.parent in patterns.linked:
        raise Mistake(
            f"{rule.parent} is a page, and cannot be specialised; put the conditions on its children", rule.parent
        )


def _check_directives(program: Program, patterns: Patterns) -> None:
    auxiliary = program.marked("aux")
    for directive in program.directives:
        for name in directive.patterns:
            if name == DOCUMENT or name not in patterns.rules:
                hint = did_you_mean(name, [known for known in patterns.rules if known != DOCUMENT])
                raise Mistake(f"@{directive.name} names {name}, but no rule defines it{hint}", name)
            if name in auxiliary and directive.name not in ("aux", "nested", "first"):
                message = f"{name} is @aux and so is not written; put @{directive.name} on a pattern that is"
                raise Mistake(message, name)
            if (
                directive.values[:1] == ("url",)
                and directive.name == "type"
                and _element_name(name, patterns) in ("a", "img", "link")
            ):
                raise Mistake(f"{name} is an element, whose text is no URL; take its href or src first", name)
            if directive.name == "attr" and patterns.kinds[name] != "tree":
                raise Mistake(f"{name} is a string, so it has no attributes", name)
        _check_gives_nodes(directive.path)
    types = program.types()
    for rule in program.rules:
        if (own := type_of(rule.extraction)) and own.kind != types[rule.pattern].kind:
            raise Mistake(f"the values of {rule.pattern} must all have one type", own.kind)
    for kind in ("rename", "type", "locale"):
        seen: dict[str, tuple[str, ...]] = {}
        for directive in program.each(kind):
            for name in directive.patterns or ("the wrapper",):
                if seen.setdefault(name, directive.values) != directive.values:
                    raise Mistake(f"{name} has another @{kind} already", directive.values[0])


def check(program: Program) -> Patterns:
    if all(rule.pattern == DOCUMENT for rule in program.rules):
        raise Mistake("the wrapper has no rules", Word("", 0))
    for rule in program.rules:
        if rule.pattern == DOCUMENT and not isinstance(rule.extraction, GetDocument):
            raise Mistake("document is the page itself; give the pattern another name", rule.pattern)
        if rule.parent == DOCUMENT and isinstance(rule.extraction, Specialise):
            raise Mistake(f"document has no parent; write document(_, {rule.source}) and extract from it", rule.parent)
    patterns = Patterns(program)
    for rule in program.rules:
        _check_kinds(rule, patterns)
        _check_paths(rule, patterns)
        _check_selectors(rule)
        _check_links(rule, patterns)
    _check_directives(program, patterns)
    return patterns
