"""Elog by brute force: every pair of children, every binding of every variable, and Python's own `re`."""

import operator
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from fastwrap.elog import program as elog
from fastwrap.elog.parser import parse

from .tree import BLANK, BLOCKS, Tree


@dataclass(frozen=True)
class Nodes:
    """One node, or a run of siblings. Either way it is known by the nodes it covers."""

    tops: tuple
    is_run: bool = False

    @property
    def extent(self):
        return "nodes", self.tops[0].number, self.tops[-1].last


@dataclass(frozen=True)
class Chars:
    home: object  # "page", or the attribute or script that the characters are in
    whole: str
    start: int
    end: int
    scope: tuple = ()  # the nodes that may be its children

    @property
    def extent(self):
        return self.home, self.start, self.end


@dataclass(frozen=True)
class Value:
    extent: Fraction


COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def grid_of(section):
    """The cell at each row and column."""
    grid = {}
    for number, row in enumerate(section.children):
        column = 0
        for cell in row.children:
            while (number, column) in grid:
                column += 1
            height, width = (int(cell.attributes.get(name, 1)) for name in ("rowspan", "colspan"))
            grid |= {(number + down, column + across): cell for down in range(height) for across in range(width)}
            column += width
    return grid


def contains(outer, inner):
    (home, start, end), (other, inner_start, inner_end) = outer.extent, inner.extent
    return outer.extent != inner.extent and home == other and start <= inner_start and inner_end <= end


def minimal(targets):
    return [target for target in targets if not any(contains(target, other) for other in targets)]


def first_of_each(targets):
    found = {}
    for target in targets:
        found.setdefault(target.extent, target)
    return list(found.values())


def in_order(targets):
    return sorted(first_of_each(targets), key=lambda target: (target.extent[1], -target.extent[2]))


def unify(bindings, name, value):
    if bindings is None or name == "_":
        return bindings
    if name in bindings:
        return bindings if bindings[name].extent == value.extent else None
    return bindings | {name: value}


class Evaluator:
    def __init__(self, wrapper, html):
        self.program, self.tree = parse(wrapper), Tree(html)
        self.root = Nodes((self.tree.nodes[0],))
        self.names = list(dict.fromkeys(rule.pattern for rule in self.program.rules))
        self.marked = self.program.marked
        self._everywhere = {}

    def children(self, source):
        if isinstance(source, Nodes):
            return list(source.tops if source.is_run else source.tops[0].children)
        inside = [node for node in source.scope if source.start <= node.start < node.end <= source.end]
        return [node for node in inside if node.parent not in inside]

    def below(self, source):
        return tuple(node for child in self.children(source) for node in (child, *child.descendants()))

    def place(self, source):
        return (source.tops[0].start, source.tops[-1].end) if isinstance(source, Nodes) else (source.start, source.end)

    def chars(self, source):
        if isinstance(source, Chars):
            return source
        node = source.tops[0]
        if not source.is_run and node.name in ("script", "style"):
            return Chars(node, self.tree.elementtext(node), 0, len(self.tree.elementtext(node)))
        start, end = self.place(source)
        start = end - len(self.tree.text[start:end].lstrip(BLANK))
        end = start + len(self.tree.text[start:end].rstrip(BLANK))
        return Chars("page", self.tree.text, start, end, self.below(source))

    def text(self, source):
        chars = self.chars(source)
        return chars.whole[chars.start : chars.end]

    def attribute(self, source, name):
        node = source.tops[0] if isinstance(source, Nodes) and not source.is_run else None
        if name == "elementtext" or (name == "owntext" and node and (node.is_leaf or node.name in ("script", "style"))):
            chars = self.chars(source)
            return Chars(chars.home, chars.whole, chars.start, chars.end)
        value = None
        if name == "owntext":
            value = " ".join(self.tree.elementtext(child) for child in self.children(source) if child.is_leaf)
        elif node and name == "tagname":
            value = node.name
        elif node and node.is_leaf:
            while value is None and (node := node.parent).name not in BLOCKS:
                value = node.attributes.get(name, "" if node.name == name else None)
        elif node:
            value = node.attributes.get(name)
        return None if value is None else Chars((node or source, name), value, 0, len(value))

    def meets(self, source, conditions, bindings):
        for name, wanted, mode in conditions:
            value = self.attribute(source, name)
            if value is None:
                return None
            text = self.text(value)
            if mode == "regvar":
                found = re.fullmatch(wanted, text, re.DOTALL)
                bindings = found and self.groups(found, value, bindings)
            elif not {"exact": text == wanted, "substr": wanted in text, "word": wanted in text.split()}[mode]:
                return None
        return bindings

    def groups(self, found, chars, bindings):
        for name in found.re.groupindex:
            start, end = found.span(name)
            group = Chars(chars.home, chars.whole, chars.start + start, chars.start + end, chars.scope)
            bindings = unify(bindings, name, group) if start >= 0 else None
        return bindings

    def reach(self, children, steps):
        if not steps:
            return set()
        step, *rest = steps
        found = set()
        for child in children:
            if step == "*":
                found |= self.reach(child.children, steps) | (set() if rest or child.is_leaf else {child})
            elif child.name == step:
                found |= self.reach(child.children, rest) if rest else {child}
        return found | (self.reach(children, rest) if step == "*" else set())

    def select(self, source, path, bindings, any_depth=False):
        if isinstance(path, elog.Selector):
            found = self.tree.css(path.text) if path.language == "css" else self.tree.xpath(path.text)
            reachable = self.tree.nodes if source == self.root else self.below(source)
            yield from ((Nodes((node,)), bindings) for node in reachable if node in found)
            return
        steps = ("*", *path.steps) if any_depth else path.steps
        nodes = sorted(self.reach(self.children(source), steps), key=lambda node: node.number)
        for target in [Nodes((node,)) for node in nodes] if path.steps else [source]:
            if (extended := self.meets(target, path.conditions, bindings)) is not None:
                yield target, extended

    def matches(self, source, regex, name, bindings):
        chars = self.chars(source)
        compiled, text, at = re.compile(re.sub(r"\$$", "$" if "(?m)" in regex else r"\\Z", regex)), self.text(source), 0
        while at <= len(text) and (found := compiled.search(text, at)):
            at = max(found.end(), found.start() + 1)
            if found[0]:
                start, end = found.span(name if name in compiled.groupindex else 0)
                target = Chars(chars.home, chars.whole, chars.start + start, chars.start + end, chars.scope)
                if start >= 0 and (extended := self.groups(found, chars, bindings)) is not None:
                    yield target, extended

    def landmarks(self, source, atom, bindings):
        if isinstance(atom.landmark, elog.Regex):
            found = self.matches(source, atom.landmark.text, atom.found, bindings)
        else:
            found = self.select(source, atom.landmark, bindings, any_depth=True)
        return [(landmark, both) for landmark, each in found if (both := unify(each, atom.found, landmark)) is not None]

    def beside(self, source, atom, target, landmark):
        text = self.chars(source)
        if isinstance(target, Chars) and not (
            target.home == text.home and text.start <= target.start <= target.end <= text.end
        ):
            return False
        left, right = (landmark, target) if atom.side == "before" else (target, landmark)
        if isinstance(left, Nodes) and isinstance(right, Nodes):
            if left.extent[2] >= right.extent[1]:
                return False
        elif self.place(left)[1] > self.place(right)[0]:
            return False
        gap = len(text.whole[self.place(left)[1] : self.place(right)[0]].strip(BLANK))
        percent = Fraction(100 * gap, text.end - text.start) if text.end > text.start else 0
        low, high = (Fraction(bound.millionths, 10**6) for bound in (atom.low, atom.high))
        return (
            low <= (gap if atom.low.in_characters else percent)
            and (gap if atom.high.in_characters else percent) <= high
        )

    def concept_solutions(self, atom, subject, bindings):
        """The random pages' numbers are digits, perhaps with a k. Those that an element's edge divides are none."""
        text, chars = self.text(subject).strip(BLANK), self.chars(subject)
        if atom.concept == "isNumber":
            edges = {edge for node in self.tree.nodes if node.is_leaf for edge in (node.start, node.end)}
            start = chars.whole.index(text, chars.start)
            is_divided = chars.home == "page" and any(start < edge < start + len(text.rstrip("k")) for edge in edges)
            is_number = re.fullmatch("[0-9]+k?", text) and not is_divided
            return [unify(bindings, atom.value, Value(Fraction(text.replace("k", "000"))))] if is_number else []
        [(kind, *values)] = [each.values[1:] for each in self.program.each("concept") if each.values[0] == atom.concept]
        return [bindings] if (text in values if kind == "words" else re.fullmatch(values[0], text)) else []

    def compares(self, atom, subject, bindings):
        if isinstance(subject, Value):
            return COMPARISONS[atom.operator](subject.extent, Fraction(atom.other.text))
        other = atom.other.text if isinstance(atom.other, elog.Constant) else self.text(bindings[atom.other])
        return COMPARISONS[atom.operator](self.text(subject), other)

    def cells(self, source, column):
        """The random pages have their header rows in a `thead`."""
        row = source.tops[0] if isinstance(source, Nodes) and not source.is_run else None
        if not row or row.name != "tr":
            return []
        if isinstance(column, int):
            wanted = {column - 1}
        elif row.parent.name == "thead":
            return []
        else:
            head = row.parent.parent.children[0]
            wanted = {at for (_, at), cell in grid_of(head).items() if self.tree.elementtext(cell) == column}
        place = row.parent.children.index(row)
        return [Nodes((cell,)) for (down, at), cell in grid_of(row.parent).items() if down == place and at in wanted]

    def solutions(self, atom, parent, source, bindings):
        if isinstance(atom, elog.Not):
            return [] if self.solutions(atom.condition, parent, source, bindings) else [bindings]
        if isinstance(atom, elog.Reference):
            pool = self.instances(atom.pattern, parent, source) if atom.same_parent else self.everywhere(atom.pattern)
            return [both for each in pool if (both := unify(bindings, atom.subject, each)) is not None]
        subject = bindings[atom.subject]
        if isinstance(atom, elog.ConceptTest):
            return self.concept_solutions(atom, subject, bindings)
        if isinstance(atom, elog.Comparison):
            return [bindings] if self.compares(atom, subject, bindings) else []
        if isinstance(atom, elog.Child):
            ends = self.children(subject)[:1] if atom.which == "firstsubtree" else self.children(subject)[-1:]
            return [both for node in ends if (both := unify(bindings, atom.found, Nodes((node,)))) is not None]
        if isinstance(atom, elog.Contains):
            return [each for _, each in self.landmarks(subject, atom, bindings)]
        return [
            each for found, each in self.landmarks(source, atom, bindings) if self.beside(source, atom, subject, found)
        ]

    def holds(self, rule, parent, source, bindings):
        """The conditions must be written in an order in which they can be solved."""
        states = [bindings]
        for atom in rule.conditions:
            states = [solution for state in states for solution in self.solutions(atom, parent, source, state)]
        return bool(states)

    def runs(self, source, extraction):
        def fits(node, path):
            named = node.name == path.steps[0] or (path.steps[0] == "*" and not node.is_leaf)
            return named and self.meets(Nodes((node,)), path.conditions, {}) is not None

        for holder, _ in self.select(source, extraction.path, {}):
            for _, group in groupby(self.children(holder), lambda node: node.parent):
                children = tuple(group)
                starts = [index for index, child in enumerate(children) if fits(child, extraction.first)]
                if isinstance(extraction, elog.SubSplit):
                    pairs = zip(starts, [*starts[1:], len(children)], strict=False)
                else:
                    ends = [index + 1 for index, child in enumerate(children) if fits(child, extraction.last)]
                    pairs = [(start, end) for start in starts for end in ends if start < end]
                yield from (Nodes(children[start:end], is_run=True) for start, end in pairs)

    def candidates(self, rule, parent, source):
        bindings = {rule.source: source}
        match rule.extraction:
            case elog.SubElem(path):
                return list(self.select(source, path, bindings))
            case elog.SubText(regex):
                return list(self.matches(source, regex.text, rule.target, bindings))
            case elog.SubAtt(name):
                return [(value, bindings)] if (value := self.attribute(source, name)) else []
            case elog.SubCell(column):
                return [(cell, bindings) for cell in self.cells(source, column)]
            case elog.Specialise():
                return [(instance, bindings) for instance in self.instances(rule.parent, parent, source)]
        return [(run, bindings) for run in self.runs(source, rule.extraction)]

    def parents(self, rule):
        if not isinstance(rule.extraction, elog.Specialise):
            return {rule.parent}
        return {name for base in self.program.rules if base.pattern == rule.parent for name in self.parents(base)}

    def gives_values(self, pattern):
        return any(
            isinstance(rule.extraction, elog.SubAtt)
            or (isinstance(rule.extraction, elog.Specialise) and self.gives_values(rule.parent))
            for rule in self.program.rules
            if rule.pattern == pattern
        )

    def uses_selector(self, pattern):
        return any(
            (isinstance(rule.extraction, elog.SubElem) and isinstance(rule.extraction.path, elog.Selector))
            or (isinstance(rule.extraction, elog.Specialise) and self.uses_selector(rule.parent))
            for rule in self.program.rules
            if rule.pattern == pattern
        )

    def targets(self, rule, parent, source):
        targets = [
            target
            for target, bindings in self.candidates(rule, parent, source)
            if (rule.pattern != parent or self.shrinks(source, target))
            and self.holds(rule, parent, source, bindings | {rule.target: target})
        ]
        targets = targets if self.gives_values(rule.pattern) else in_order(targets)
        targets = minimal(targets) if isinstance(rule.extraction, elog.SubSq) else targets
        low, high = (bound if bound > 0 else len(targets) + 1 + bound for bound in rule.range or (1, -1))
        return [target for number, target in enumerate(targets, 1) if low <= number <= high]

    def fallback(self, pattern, parent, source):
        """The rank of the rule that counts, and its targets."""
        rules = [rule for rule in self.program.rules if rule.pattern == pattern]
        tried = [
            (rank, self.targets(rule, parent, source))
            for rank, rule in enumerate(rules)
            if parent in self.parents(rule)
        ]
        is_text = not self.keys(pattern) and pattern not in self.marked("aux")
        for rank, targets in tried:
            if any(not is_text or self.text(target).strip(BLANK) for target in targets):
                return rank, targets
        return len(rules), next((targets for _, targets in tried if targets), [])

    def instances(self, pattern, parent, source):
        if pattern in self.marked("first"):
            found = self.fallback(pattern, parent, source)[1]
        else:
            rules = [rule for rule in self.program.rules if rule.pattern == pattern and parent in self.parents(rule)]
            found = [target for rule in rules for target in self.targets(rule, parent, source)]
        if self.gives_values(pattern):
            return first_of_each(found)
        return (
            in_order(found)
            if pattern in self.marked("nested") or self.uses_selector(pattern)
            else minimal(in_order(found))
        )

    def shrinks(self, source, target):
        if isinstance(source, Chars):
            return len(self.text(target)) < len(self.text(source))
        return contains(source, target) or (source.is_run and not target.is_run)

    def descend(self, pattern, source):
        for name in self.names:
            for instance in self.instances(name, pattern, source):
                yield name, instance

    def everywhere(self, pattern):
        if pattern == "document":
            return [self.root]
        if pattern not in self._everywhere:
            parents = {name for rule in self.program.rules if rule.pattern == pattern for name in self.parents(rule)}
            found = [
                x
                for name in parents - {pattern}
                for s in self.everywhere(name)
                for x in self.instances(pattern, name, s)
            ]
            for source in found:
                found += self.instances(pattern, pattern, source)
            self._everywhere[pattern] = found
        return self._everywhere[pattern]

    def keys(self, pattern):
        children = {rule.pattern for rule in self.program.rules if pattern in self.parents(rule)}
        auxiliary = children & self.marked("aux").keys()
        return (children - auxiliary).union(*(self.keys(name) for name in auxiliary - {pattern}))

    def written(self, pattern, source):
        for name, instance in self.descend(pattern, source):
            yield from self.written(name, instance) if name in self.marked("aux") else [(name, instance)]

    def value(self, pattern, source):
        if not self.keys(pattern):
            return self.text(source)
        record = {"_text": self.text(source)} if pattern in self.marked("text") else {}
        written = list(self.written(pattern, source))
        for name in self.names:
            if name in self.keys(pattern):
                values = [self.value(name, instance) for each, instance in written if each == name]
                record[name] = next(iter(values), None) if name in self.marked("one") else values
        return record

    def extract(self):
        return self.value("document", self.root)
