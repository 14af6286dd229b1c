"""What each step of each rule kept and dropped on one page."""

import re
from collections import Counter
from collections.abc import Iterator

from fastwrap._core import Axis, Encoding, RowBuffers, Side
from fastwrap.base.errors import did_you_mean
from fastwrap.elog import program as elog
from fastwrap.elog.printer import serialise_condition, serialise_expression, serialise_extraction, serialise_head
from fastwrap.engine.page import Page
from fastwrap.plan import tables as rows
from fastwrap.plan.compiled import Compiled

_SAMPLE_LENGTH = 40
_AXES = {
    Axis.SELF_AXIS: "itself",
    Axis.CHILD_AXIS: "child",
    Axis.ROOT_AXIS: "root",
    Axis.PARENT_AXIS: "parent",
    Axis.ANCESTOR_AXIS: "ancestor",
    Axis.ANCESTOR_OR_SELF_AXIS: "ancestor or self",
    Axis.LATER_SIBLING_AXIS: "following sibling",
    Axis.EARLIER_SIBLING_AXIS: "preceding sibling",
    Axis.COMPUTED_AXIS: "computed",
}
_SIDES = {Side.RUN_START: " (possible starts)", Side.RUN_END: " (possible ends)"}


def _shown(sample: str | None) -> str:
    return (
        "nothing" if sample is None else repr(sample[:_SAMPLE_LENGTH] + ("..." if len(sample) > _SAMPLE_LENGTH else ""))
    )


def _line(kept: int, label: str, tried: int | None = None, sample: str | None = None) -> str:
    dropped = f"  -- dropped {tried - kept:,}" if tried is not None and tried > kept else ""
    if dropped and sample is not None:
        dropped += f", first {_shown(sample)}"
    return f"  {kept:7,}  {label}{dropped}"


class Explanation:
    def __init__(self, compiled: Compiled, page: Page):
        self._plan, self._engine = compiled.planned()
        self._page = page
        self._tables, self._program = self._plan.tables, compiled.program
        slots = [condition.slot for condition in self._tables.conditions] + [
            expression.slot for expression in self._tables.expressions
        ]
        self._counts, self._samples = self._engine.explain(page.flat, slots)

    def _step_name(self, step: rows.Step) -> str:
        named = self._tables.strings[self._tables.tags[step.tag]].decode() if step.tag >= 0 else None
        name = named or ("text" if step.tag == rows.NO_ELEMENT else "*")
        return f"{_AXES.get(Axis(step.axis), 'descendant')} {name}"

    def _path_lines(self, path: int) -> Iterator[str]:
        while path != rows.NONE:
            for step in self._tables.steps[path:]:
                named, kept = self._counts[step.slot]["tried"], self._counts[step.slot]["passed"]
                yield _line(named, f"  {self._step_name(step)}")
                if step.test != rows.NONE or step.filter_count:
                    yield _line(kept, "  its conditions", named)
                if step.is_last:
                    break
            path = self._tables.steps[path].alternative

    def _value_lines(self, rule: elog.Rule, row: rows.Rule) -> Iterator[str]:
        """Each part of an expression, from the inside out, with the first value that went in and that came out."""
        parts = self._plan.transforms.get(row.expression, {}) if isinstance(rule.extraction, elog.SubValue) else {}
        slots = {part: self._tables.expressions[number].slot for part, number in parts.items()}
        for part, slot in slots.items():
            result = _shown(self._samples.get(slot))
            if isinstance(part, elog.Call) and part.arguments:
                inputs = part.arguments if part.function in ("either", "combine") else part.arguments[:1]
                given = ", ".join(_shown(self._samples.get(slots[each])) for each in inputs)
                yield _line(self._counts[slot]["passed"], f"  {part.function}: {given} -> {result}")
            elif not isinstance(part, elog.Text | elog.Typed):
                yield _line(self._counts[slot]["passed"], f"  {serialise_expression(part, rule.source)}: {result}")

    def _hints(self, rule: elog.Rule) -> Iterator[str]:
        """Causes of an empty rule that the counts do not show."""
        if re.search(r"table\s*[>/]\s*t[rdh]\b", serialise_extraction(rule)):
            yield "browsers put tbody between a table and its rows"
        if isinstance(rule.extraction, elog.SubCell) and isinstance(rule.extraction.column, str):
            cells = [" ".join(text.split()) for text in self._page.css("th, td")]
            yield f"no row lies under that header{did_you_mean(rule.extraction.column, cells[:2000])}"

    def _mistyped(self) -> Counter[str]:
        buffers = RowBuffers(self._plan.schema, Encoding.AS_OBJECTS)
        self._engine.add_numbered(self._page.flat, self._page.url, None, 0, buffers)
        patterns = {
            index: key.member.origin.pattern for index, key in enumerate(self._plan.schema.keys) if key.member.origin
        }
        _, _, counts, _ = buffers.tally(lambda _: patterns)[""]
        return +Counter({pattern: mistyped for pattern, (_, _, _, mistyped, *_) in counts.items()})

    def _unreadable(self, pattern: str) -> int:
        keys = self._plan.schema.keys
        rules = (rule for rule in self._tables.rules if rule.key != rows.NONE)
        return sum(
            self._counts[rule.slot]["unreadable"] for rule in rules if keys[rule.key].member.origin.pattern == pattern
        )

    def _rule_lines(self, rule: elog.Rule, row: rows.Rule) -> Iterator[str]:
        counts = self._counts[row.slot]
        proposed, minimal, unreadable = counts["tried"], counts["minimal"], counts["unreadable"]
        numbers = range(row.first_condition, row.first_condition + row.condition_count)
        yield from self._path_lines(row.path)
        yield from self._value_lines(rule, row)
        for bound, label in ((row.first, "can start a run"), (row.last, "can end a run")):
            if isinstance(rule.extraction, elog.SubSq | elog.SubSplit) and bound != rows.NONE:
                yield _line(self._counts[self._tables.steps[bound].slot]["passed"], f"  children that {label}")
        for sides in (set(_SIDES), {Side.WHOLE_RUN}):
            if Side.WHOLE_RUN in sides:
                yield _line(proposed, serialise_extraction(rule))
            for number in (number for number in numbers if self._tables.conditions[number].side in sides):
                _, side, slot = self._tables.conditions[number]
                atoms = (
                    serialise_condition(rule.conditions[at], rule.source)
                    for at in sorted(self._plan.condition_origins[number])
                )
                label = ", ".join(atoms) + _SIDES.get(Side(side), "")
                yield _line(self._counts[slot]["passed"], label, self._counts[slot]["tried"], self._samples.get(slot))
        if isinstance(rule.extraction, elog.SubJson | elog.SubItem) and unreadable:
            yield f"           in {unreadable:,} of {rule.parent} there is no JSON that can be read"
        if not proposed:
            yield from (f"           {hint}" for hint in self._hints(rule))
        if isinstance(rule.extraction, elog.SubSq):
            yield _line(minimal, "runs that contain no other", counts["passed"])
        if rule.range:
            yield _line(counts["in_range"], f"range {list(rule.range)}", minimal)

    def lines(self) -> Iterator[str]:
        mistyped = self._mistyped()
        order = {id(rule): index for index, rule in enumerate(self._program.rules)}
        for edge, row in sorted(
            zip(self._plan.edges, self._tables.edges, strict=True), key=lambda pair: order[id(pair[0].rules[0])]
        ):
            if " " in edge.pattern:  # made up for crawling
                continue
            counts = self._counts[row.slot]
            parents, merged, instances = counts["tried"], counts["passed"], counts["minimal"]
            yield f"{serialise_head(edge.rules[0])}: {instances:,} under {parents:,} of {edge.parent}"
            if not parents:
                yield f"           no rule ran, because {edge.parent} has no instances"
                continue
            planned = self._tables.rules[row.first_rule : row.first_rule + row.rule_count]
            for number, (rule, rule_row) in enumerate(zip(edge.rules, planned, strict=True), 1):
                if len(planned) > 1:
                    yield f"  rule {number}"
                yield from self._rule_lines(rule, rule_row)
            if len(planned) > 1:
                label = "the first rule that has targets" if row.fallbacks else "all rules, each target once"
                yield _line(merged, label, sum(self._counts[rule.slot]["in_range"] for rule in planned))
            if row.minimal:
                hint = f" that contain another; @nested {edge.pattern} keeps them" if merged > instances else ""
                yield _line(instances, "minimality", merged) + hint
            if edge.pattern in self._program.types() and (
                failed := mistyped.pop(edge.pattern, 0) - self._unreadable(edge.pattern)
            ):
                yield _line(instances - failed, f"read as {self._program.types()[edge.pattern].kind}", instances)
