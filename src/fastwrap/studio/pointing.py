"""Changes that come from pointing at a page: examples, landmarks and links."""

from collections.abc import Iterable, Sequence

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.elog.program import DOCUMENT, Rule
from fastwrap.induction import landmarks
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.proposals import Proposal, selecting
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio import edits
from fastwrap.studio.drafts import Draft
from fastwrap.studio.marks import Mark, node_mark
from fastwrap.studio.samples import Samples
from fastwrap.studio.teaching import Teacher

_MOST_PAGES = 4
_DISTANCES = (0, 5, 10, 20, 35, 50, 75, 100)


class Pointer:
    def __init__(self, draft: Draft, samples: Samples, mark: Mark):
        if not draft.keeps_node_numbers:
            raise FastwrapError("Pointing does not work with @drop, which changes the page. Add that line last.")
        self._draft, self._samples, self._mark = draft, samples, mark
        self._sample = samples.sample(mark.page)

    def _evaluator(self, parent: str, pages: Sequence[int]) -> Evaluator:
        compiled = self._draft.on_page(self._draft.root_of(parent))
        return Evaluator([*map(self._samples.sample, pages)], base=compiled, parent=parent)

    def teach(self, name: str, parent: str, *, is_one: bool, is_exact: bool, more: Iterable[Proposal] = ()) -> Draft:
        """The mark is a new example for that pattern, or a match that is wrong."""
        program, place = self._draft.program, self._draft.places.get(name, name)
        numbers = [index for index, rule in enumerate(program.rules) if (rule.pattern, rule.parent) == (place, parent)]
        rules = [program.rules[at] for at in numbers]
        if name in self._draft.parents and not (rules and all(map(is_pointable, rules))):
            raise FastwrapError(f"{name} is not found by pointing, so it can only be changed in the Elog tab.")
        verdicts = self._draft.verdicts.get(name, {}) if rules else {}
        pages = [*dict.fromkeys([self._mark.page, *(mark.page for mark in reversed([*verdicts]))])][:_MOST_PAGES]
        stages = [Stage(rule.extraction, rule.conditions, rule.range) for rule in rules]
        teacher = Teacher(self._evaluator(parent, pages), pages, name, stages, is_one=is_one)
        mark = self._mark if is_exact else teacher.meant_by(self._mark)
        is_wrong = teacher.is_written(mark)
        taught = teacher.without(mark, verdicts) if is_wrong else teacher.with_example(mark, verdicts, more)
        first = numbers[0] if numbers else len(program.rules)
        others = [rule for index, rule in enumerate(program.rules) if index not in numbers]
        program = program._replace(
            rules=(*others[:first], *(stage.as_rule(place, parent) for stage in taught), *others[first:])
        )
        if is_one:
            program = edits.with_directive(program, "first", place, () if len(taught) > 1 else None)
        if is_one and not rules:
            program = edits.with_directive(program, "one", name, ())
        return self._draft.changed(program, {name: {**verdicts, mark: not is_wrong}})

    @property
    def is_on_an_image(self) -> bool:
        first, last = self._mark.first, self._mark.last
        is_wordless = self._mark.kind == SpanKind.NODE and not self._sample.text_of(first).strip()
        return is_wordless and "img" in self._sample.names[first : last + 1]

    def _landmark(self, *, by_text: bool) -> elog.Landmark:
        if self._mark.kind == SpanKind.TEXT:
            words = elog.label_landmark(self._sample.text[self._mark.first : self._mark.last])
            return elog.Regex(words.text)  # a selection may be a part of a word
        own_text = landmarks.by_text(self._sample, self._mark.first) if by_text else None
        return own_text or landmarks.by_kind(self._sample, self._mark.first)

    def add_condition(self, number: int, kind: str, *, by_text: bool) -> Draft:
        """`kind` is before, after or contains, perhaps after "not"."""
        rule, landmark = self._draft.program.rules[number], self._landmark(by_text=by_text)
        condition: elog.Positive = elog.Contains(rule.target, landmark)
        if not kind.endswith("contains"):
            options = [
                elog.Context(
                    "before" if kind.endswith("before") else "after",
                    rule.target,
                    landmark,
                    elog.Distance(0),
                    elog.Distance(distance * 1_000_000),
                )
                for distance in _DISTANCES
            ]
            condition = options[-1] if kind.startswith("not") else self._nearest(rule, options)
        added = elog.Not(condition) if kind.startswith("not") else condition
        changed = rule._replace(conditions=(*rule.conditions, added))
        return self._draft.changed(edits.with_rule(self._draft.program, number, changed))

    def _nearest(self, rule: Rule, options: Sequence[elog.Context]) -> elog.Context:
        """The shortest distance that leaves a match under as many parents as any does."""
        tried = [Proposal((Stage(rule.extraction, (*rule.conditions, option)),)) for option in options]
        filled = [sum(map(bool, each)) for each in self._evaluator(rule.parent, [self._mark.page]).try_all(tried)]
        if not max(filled, default=0):
            raise FastwrapError(
                f"That would leave no {rule.pattern}. Choose a landmark beside it, inside {rule.parent}."
            )
        return options[filled.index(max(filled))]

    def follow(self, parent: str, *, is_next: bool) -> tuple[Draft, str]:
        """Also returns the pattern for the pages that the link leads to."""
        sample, program = self._sample, self._draft.program
        node = sample.leaf_at(self._mark.first) if self._mark.kind == SpanKind.TEXT else self._mark.first
        links = [each for each in (node, *sample.ancestors(node)) if "href" in sample.attributes[each]]
        if not links:
            raise FastwrapError("Click a link.")
        if parent != DOCUMENT and not any(rule.parent == parent for rule in program.rules):  # it must keep its value
            if parent in program.marked("one") or self._draft.places[parent] != parent:
                parent = self._draft.shown_parent(parent)
            elif self._draft.root_of(parent) != parent:
                self._draft = self._draft.changed(edits.with_directive(program, "text", parent, ()))
        link = edits.free_name(program, "next_link" if is_next else "link")
        url, page = (
            edits.free_name(program, f"{link}_url"),
            DOCUMENT if is_next else edits.free_name(program, "details"),
        )
        more = _by_link_text(sample, links[0]) if is_next else ()
        pointer = Pointer(self._draft, self._samples, node_mark(self._mark.page, sample, links[0]))
        draft = pointer.teach(link, parent, is_one=True, is_exact=True, more=more)
        onward = Rule(url, link, elog.SubAtt("href")), Rule(page, url, elog.GetDocument())
        program = draft.program._replace(rules=(*draft.program.rules, *onward))
        for mark, pattern in [("aux", link), ("aux", url), *([("one", page)] if not is_next else [])]:
            program = edits.with_directive(program, mark, pattern, ())
        return draft.changed(edits.with_directive(program, "one", link, None)), page


def _by_link_text(sample: SamplePage, node: int) -> list[Proposal]:
    """A next link moves about among the page numbers, and keeps its words."""
    landmark = None if sample.text_of(node).isdigit() else landmarks.by_text(sample, node)
    return [selecting(landmark._replace(steps=("*", *landmark.steps)), rule_cost(by_link_text=1))] if landmark else []


def is_pointable(rule: Rule) -> bool:
    is_placed = not isinstance(rule.extraction, elog.GetDocument) and not elog.gives_values(rule.extraction)
    return is_placed and (rule.source, rule.target) == ("S", "X")
