"""Turns a click into lessons for the learner: what a pattern must give from now on, and what it must not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.assembly import Stage
from fastwrap.learning.fields import FieldLearner
from fastwrap.learning.judging import Lesson
from fastwrap.learning.kinship import build_of
from fastwrap.learning.trials import Bench, Proposal
from fastwrap.learning.wanted import plainly
from fastwrap.studio.marks import Mark, node_mark

Verdicts = Mapping[Mark, bool]  # what the user has said of single matches

_KEPT_COST = 1.0  # of a rule as it stands


class Teacher:
    def __init__(self, bench: Bench, pages: Sequence[int], name: str, stages: Sequence[Stage], *, is_one: bool):
        """`pages` numbers the bench's sheets, and `stages` are the pattern's rules so far."""
        self._bench, self._name, self._is_one = bench, name, is_one
        self._sheets = dict(zip(pages, bench.sheets, strict=True))
        self._pages = [pages[bench.sheets.index(site.sheet)] for site in bench.sites]
        self._known = [Proposal((stage,), _KEPT_COST) for stage in stages]
        self._sites: dict[Mark, int] = {}  # of each match
        self._written: dict[int, Mark] = {}  # the first at each site
        for site, mark in self._found_by(self._known):
            self._sites[mark] = site
            self._written.setdefault(site, mark)

    def _found_by(self, rules: Sequence[Proposal]) -> list[tuple[int, Mark]]:
        tried = (pair for results in self._bench.try_all(rules) for pair in enumerate(results))
        return [(site, Mark.of(self._pages[site], each)) for site, found in tried for each in found]

    def _site(self, mark: Mark) -> int | None:
        if mark in self._sites:
            return self._sites[mark]
        sheet = self._sheets.get(mark.page)
        holders = (at for at, site in enumerate(self._bench.sites) if site.sheet is sheet and mark.lies_in(*site[::-1]))
        return max(holders, default=None)

    def _learn(
        self, right: Iterable[Mark], wrong: Iterable[Mark], more: Iterable[Proposal], *, is_complete: bool
    ) -> list[Stage] | None:
        """None unless the rules give all that is right."""
        sides: dict[int, tuple[list[Mark], list[Mark]]] = defaultdict(lambda: ([], []))
        for side, marks in enumerate((right, wrong)):
            for mark in dict.fromkeys(marks):
                if (site := self._site(mark)) is not None:
                    sides[site][side].append(mark)
        lessons = []
        for site, (wanted, unwanted) in sides.items():
            sheet = self._bench.sites[site].sheet
            own = (tuple(plainly(sheet, each.found_on(sheet)) for each in marks) for marks in (wanted, unwanted))
            lessons.append(Lesson(site, next(own)[: 1 if self._is_one else None], next(own), is_complete))
        known = [*self._known, *more]
        chosen, _ = FieldLearner(
            self._bench, self._name, lessons, is_one=self._is_one, known=known, most_stages=1
        ).learn()
        covered = frozenset().union(*(fit.covered for fit in chosen))
        if not chosen or len(covered) < sum(len(each.wanted) for each in lessons):
            return None
        stages, before = [fit.candidate.stages[0] for fit in chosen], [each.stages[0] for each in self._known]
        return sorted(
            stages, key=lambda each: before.index(each) if each in before and not self._is_one else len(before)
        )

    def _held_back(self) -> set[Mark]:
        """What the rules' conditions leave out. A wider rule must not bring it back."""
        bare = [Proposal((Stage(each.stages[0].extraction),), 0) for each in self._known if each.stages[0].conditions]
        return {mark for _, mark in self._found_by(bare)} - self._sites.keys()

    def with_example(self, mark: Mark, verdicts: Verdicts, more: Iterable[Proposal] = ()) -> list[Stage]:
        if (site := self._site(mark)) is None:
            raise FastwrapError(f"{self._name} lies inside {self._bench.parent}, so point inside a match of that.")
        kept = [each for each, is_right in verdicts.items() if is_right and each in self._sites]
        if not self._is_one:
            kept += self._sites
        elif site not in self._written:  # otherwise this corrects the value, and the others may be as wrong
            kept += self._written.values()
        wrong = {each for each, is_right in verdicts.items() if not is_right} | self._held_back()
        wrong -= {mark, *kept}
        if not (stages := self._learn([mark, *kept], sorted(wrong), more, is_complete=False)):
            raise FastwrapError("No rule gives exactly this. Try its parent, or a smaller part.")
        return stages

    def _build(self, mark: Mark) -> Hashable:
        return None if mark.kind == SpanKind.TEXT else build_of(self._sheets[mark.page], mark.first)

    def without(self, wrong: Mark, verdicts: Verdicts) -> list[Stage]:
        """Others go with it only if they are built like it, and unlike most matches and every example."""
        matches = [*self._written.values()] if self._is_one else [*self._sites]
        if not (others := [each for each in matches if each != wrong]):
            raise FastwrapError(f"That is the only match of {self._name}. Click the right one, or press Delete.")
        usual = {self._build(each) for each in others if verdicts.get(each)}
        usual |= {Counter(map(self._build, others)).most_common(1)[0][0]}
        alike = {each for each in others if self._build(each) == self._build(wrong) and self._build(each) not in usual}
        for dropped in dict.fromkeys((frozenset(alike), frozenset())):
            kept = sorted((each for each in others if each not in dropped), key=lambda each: not verdicts.get(each))
            if stages := self._learn(kept, [wrong, *dropped], (), is_complete=not self._is_one):
                return stages
        raise FastwrapError("No rule tells this one from the others. Add a condition.")

    def meant_by(self, mark: Mark) -> Mark:
        """A click lands on the innermost element. It means the match around it, or what is built like the matches."""
        if mark.kind != SpanKind.NODE:
            return mark
        sheet = self._sheets[mark.page]
        nodes = [each for each in self._sites if each.kind != SpanKind.TEXT]
        if around := [each for each in nodes if each.page == mark.page and each.first <= mark.first <= each.last]:
            return max(around, key=lambda each: each.first)
        names = {self._sheets[each.page].names[each.first] for each in nodes if each.kind == SpanKind.NODE}
        for node in (mark.first, *sheet.ancestors(mark.first)):
            if any(each.page == mark.page and node < each.first <= sheet.last[node] for each in nodes):
                break
            if sheet.names[node] in names:
                return node_mark(mark.page, sheet, node)
        return mark

    def is_written(self, mark: Mark) -> bool:
        """Of a pattern with one value, only the first match is."""
        return mark in self._sites and (not self._is_one or self._written[self._sites[mark]] == mark)
