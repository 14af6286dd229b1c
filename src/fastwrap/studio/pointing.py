"""Changes that come from pointing at a page: examples, landmarks and links."""

from collections.abc import Sequence
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.prices import whole_price
from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.elog.program import DOCUMENT, Rule
from fastwrap.induction import landmarks
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.proposals import Proposal, selecting
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio import edits, fields
from fastwrap.studio.anatomy import Locator, locator_of, with_chains
from fastwrap.studio.drafts import Draft
from fastwrap.studio.marks import Mark, node_mark
from fastwrap.studio.samples import Samples
from fastwrap.studio.teaching import Teacher, Verdicts

_MOST_PAGES_WITH_EXAMPLES, _MOST_OTHER_PAGES = 5, 3
_DISTANCES = (0, 5, 10, 20, 35, 50, 75, 100)  # in per cent of the parent's text


class Taught(NamedTuple):
    draft: Draft
    mark: Mark  # what the click was taken to mean


class Pointer:
    def __init__(self, draft: Draft, samples: Samples, mark: Mark):
        if not draft.keeps_node_numbers:
            raise FastwrapError("Pointing does not work with @drop, which changes the page. Add that line last.")
        self._draft, self._samples, self._mark = draft, samples, mark
        self._sample = samples.sample(mark.page)

    def _evaluator(self, parent: str, pages: Sequence[int]) -> Evaluator:
        compiled = self._draft.on_page(self._draft.root_of(parent))
        return Evaluator([*map(self._samples.sample, pages)], base=compiled, parent=parent)

    def _pages_for(self, verdicts: Verdicts) -> list[int]:
        """Return this page, the pages of the earlier examples, and a few more on which the rules should work too."""
        with_examples = list(dict.fromkeys([self._mark.page, *(mark.page for mark in reversed([*verdicts]))]))
        others = [page for page in self._samples.built_like(self._mark.page) if page not in with_examples]
        return [*with_examples[:_MOST_PAGES_WITH_EXAMPLES], *others[:_MOST_OTHER_PAGES]]

    def teach(
        self,
        name: str,
        parent: str,
        *,
        is_one: bool,
        is_exact: bool,
        is_against: bool = False,
        more: Sequence[Proposal] = (),
    ) -> Taught:
        """Take the mark as an example for a field, or as a match that is wrong. A new field goes below `parent`.

        A click on a list's match drops it. A field with one value loses that value only if the click `is_against` it.
        `more` are rules to prefer to those of the learner.
        """
        program, is_new = self._draft.program, name not in self._draft.parents
        if not (locator := Locator(name, parent, []) if is_new else locator_of(program, name)):
            raise FastwrapError(f"{name} is not found by pointing, so it can only be changed in the Elog tab.")
        verdicts = {} if is_new else dict(self._draft.memory.verdicts.get(name, {}))
        pages = self._pages_for(verdicts)
        teacher = Teacher(self._evaluator(locator.parent, pages), pages, name, locator.chains, is_one=is_one)
        has_fields = any(rule.parent == name for rule in program.rules)
        mark = (
            self._mark
            if is_exact
            else self._whole_value(
                teacher.meant_by(self._mark, may_narrow=is_one and not is_against and not has_fields), teacher
            )
        )
        is_written = teacher.is_written(mark)
        if is_against and not is_written and not is_new:
            raise FastwrapError(f"That is no match of {name}.")
        if is_wrong := is_written and (is_against or not is_one):
            chains = teacher.without(mark, verdicts)
        elif is_written:  # it is confirmed, and the rules stay as they are
            return Taught(self._remembering(program, name, {**verdicts, mark: True}), mark)
        else:
            if is_one:  # the click replaces an earlier example in the same page or record
                replaced = [
                    old for old in verdicts if verdicts[old] and teacher.parent_of(old) == teacher.parent_of(mark)
                ]
                verdicts = {old: is_right for old, is_right in verdicts.items() if old not in replaced}
            chains = teacher.with_example(mark, verdicts, more)
        program = with_chains(program, locator, chains)
        are_fallbacks = is_one and len(chains) > 1  # each rule of a list adds to it
        program = edits.with_directive(program, "first", locator.pattern, () if are_fallbacks else None)
        if is_one and is_new:
            program = edits.with_directive(program, "one", name, ())
        if locator.attribute:
            program = fields.with_kind(program, name, f"@{locator.attribute}", ())
        verdicts.pop(mark, None)
        return Taught(self._remembering(program, name, {**verdicts, mark: not is_wrong}), mark)

    def _remembering(self, program: elog.Program, name: str, verdicts: Verdicts) -> Draft:
        memory = self._draft.memory
        return self._draft.changed(program, memory._replace(verdicts={**memory.verdicts, name: verdicts}))

    def _whole_value(self, mark: Mark, teacher: Teacher) -> Mark:
        if mark.kind != SpanKind.NODE or teacher.is_written(mark):
            return mark
        return node_mark(mark.page, self._sample, whole_price(self._sample, mark.first))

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
                    elog.Distance(millionths=distance * 1_000_000),
                )
                for distance in _DISTANCES
            ]
            condition = options[-1] if kind.startswith("not") else self._nearest(rule, options)
        added = elog.Not(condition) if kind.startswith("not") else condition
        changed = rule._replace(conditions=(*rule.conditions, added))
        return self._draft.changed(edits.with_rule(self._draft.program, number, changed))

    def _nearest(self, rule: Rule, options: Sequence[elog.Context]) -> elog.Context:
        """The shortest distance that leaves a match under as many parents as any does."""
        # A proposal's variables are S and X, so conditions that use other names are left out of the trial.
        conditions = rule.conditions if (rule.source, rule.target) == ("S", "X") else ()
        tried = [Proposal((Stage(rule.extraction, (*conditions, option._replace(subject="X"))),)) for option in options]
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
        draft = self._draft
        is_a_value = draft.root_of(parent) != parent and not any(rule.parent == parent for rule in program.rules)
        if is_a_value and (parent in program.marked("one") or draft.places[parent] != parent):
            parent = draft.shown_parent(parent)
        elif is_a_value:  # it becomes a record, and must keep its text
            draft = draft.changed(edits.with_directive(program, "text", parent, ()))
        link = edits.free_name(program, "next_link" if is_next else "link")
        url, page = (
            edits.free_name(program, f"{link}_url"),
            DOCUMENT if is_next else edits.free_name(program, "details"),
        )
        more = _by_link_text(sample, links[0]) if is_next else ()
        pointer = Pointer(draft, self._samples, node_mark(self._mark.page, sample, links[0]))
        draft, _ = pointer.teach(link, parent, is_one=True, is_exact=True, more=more)
        onward = Rule(url, link, elog.SubAtt("href")), Rule(page, url, elog.GetDocument())
        program = draft.program._replace(rules=(*draft.program.rules, *onward))
        for mark, pattern in [("aux", link), ("aux", url), *([("one", page)] if not is_next else [])]:
            program = edits.with_directive(program, mark, pattern, ())
        return draft.changed(edits.with_directive(program, "one", link, None)), page


def _by_link_text(sample: SamplePage, node: int) -> list[Proposal]:
    """A next link moves about among the page numbers, and keeps its words."""
    landmark = None if sample.text_of(node).isdigit() else landmarks.by_text(sample, node)
    return [selecting(landmark._replace(steps=("*", *landmark.steps)), rule_cost(by_link_text=1))] if landmark else []
