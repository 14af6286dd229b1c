"""The default method: from the examples' shape to a program, one key at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly
from fastwrap.learning.alignment import align
from fastwrap.learning.examples import COUNTER_EXAMPLES, MORE, Node, Span
from fastwrap.learning.fields import FieldLearner, Fit, Lesson
from fastwrap.learning.json_paths import by_json
from fastwrap.learning.proposals import ITSELF
from fastwrap.learning.record_rules import RecordLearner, RecordLesson
from fastwrap.learning.sample_pages import SamplePage, Wanted
from fastwrap.learning.trials import Bench, ParentInstance, Proposal, selecting

Values = Mapping[str, Any]


class Task(NamedTuple):
    examples: Sequence[tuple[SamplePage, Values]]
    unlabelled: Sequence[SamplePage]


class Itself(dict[str, Any]):
    """In place of a record: values that are written as an object, but are found in its parent."""


class Induced(NamedTuple):
    program: elog.Program
    doubts: Mapping[SamplePage, Sequence[str]] = {}  # for an unlabelled page, the fields that are unsure there


Method = Callable[[Task], Induced]


def as_list(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [
        item
        for item in items
        if item is not None and item is not ... and item != MORE and not (isinstance(item, str) and not item.strip())
    ]


def is_open_ended(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and (value[-1] is ... or value[-1] == MORE)


def texts_of(value: Any) -> Iterator[str | Node | Span]:
    for item in as_list(value):
        if isinstance(item, Mapping):
            yield from (text for key, member in item.items() if key != COUNTER_EXAMPLES for text in texts_of(member))
        else:
            yield item


def _gives_nodes(candidate: Proposal) -> bool:
    extraction = candidate.stages[-1].extraction
    return not isinstance(extraction, elog.SubText) and not elog.gives_values(extraction)


class Induction:
    def __init__(self) -> None:
        self.assembly = Assembly()
        self.doubts: dict[SamplePage, list[str]] = {}

    def _write(self, key: str, candidates: Sequence[Proposal], parent: str, *, is_one: bool) -> str:
        name = self.assembly.name_for(key, is_one=is_one)
        if len({_gives_nodes(each) for each in candidates}) > 1:  # a pattern's rules must be of one kind
            candidates = [
                each.then(elog.SubAtt("elementtext"), 0) if _gives_nodes(each) else each for each in candidates
            ]
        for candidate in candidates:
            self.assembly.add_stages(candidate.stages, name, parent)
        if is_one and len(candidates) > 1 and all(len(each.stages) == 1 for each in candidates):
            self.assembly.marks["first"].append(name)
        return name

    def _note_doubts(self, bench: Bench, key: str, chosen: Sequence[Fit], rivals: Sequence[Fit]) -> None:
        unsure: Counter[SamplePage] = Counter()
        for at, (sheet, _) in enumerate(bench.sites):
            answers = {tuple(each.text for each in fit.results[at]) for fit in rivals}
            unsure[sheet] += len(answers) > 1 or not any(fit.results[at] for fit in chosen)
        for sheet in +unsure:
            self.doubts.setdefault(sheet, []).append(key)

    def _field(self, bench: Bench, key: str, given: Mapping[int, Values], parent: str) -> None:
        lessons, bench = [], bench.around(given)
        for site, values in enumerate(given.values()):
            sheet = bench.sites[site].sheet
            unwanted = tuple(map(sheet.wanted, as_list(values.get(COUNTER_EXAMPLES, {}).get(key))))
            wanted = tuple(map(sheet.wanted, as_list(values.get(key))))
            lessons.append(Lesson(site, wanted, unwanted, key in values and not is_open_ended(values[key])))
        is_one = not any(isinstance(values.get(key), list) and values[key] for values in given.values())
        chosen, rivals = FieldLearner(bench, key, _without_typos(bench, lessons), is_one=is_one).learn()
        if chosen:
            self._write(key, [fit.candidate for fit in chosen], parent, is_one=is_one)
            self._note_doubts(bench, key, chosen, rivals)

    def _records(self, bench: Bench, key: str, given: Mapping[int, Values], parent: str) -> None:
        lessons, shown = [], []
        for at, values in given.items():
            site, records = bench.sites[at], as_list(values.get(key))
            windows = align(site, [[*map(site.sheet.wanted, texts_of(record))] for record in records])
            unwanted = tuple(map(site.sheet.wanted, texts_of(values.get(COUNTER_EXAMPLES, {}).get(key))))
            if any(windows) or (key in values and not records):
                lessons.append(RecordLesson(at, tuple(filter(None, windows)), unwanted))
                shown.append([record for record, window in zip(records, windows, strict=True) if window])
        if not any(shown) or not (fits := RecordLearner(bench, key, lessons).learn()):
            return
        fit = fits[0]
        firsts = [sum(map(len, fit.results[: lesson.site])) for lesson in lessons]
        inner = {
            first + at: record
            for first, own, records in zip(firsts, fit.positions, shown, strict=True)
            for at, record in zip(own, records, strict=True)
        }
        is_one = not any(isinstance(values.get(key), list) for values in given.values())
        self.learn_object(bench.below(fit.candidate), inner, self._write(key, [fit.candidate], parent, is_one=is_one))

    def learn_object(self, bench: Bench, given: Mapping[int, Values], parent: str) -> None:
        """`given` has the example's values for some of the bench's sites."""
        for key in dict.fromkeys(key for values in given.values() for key in values if key != COUNTER_EXAMPLES):
            has_records = any(
                isinstance(item, Mapping) for values in given.values() for item in as_list(values.get(key))
            )
            own = {
                at: item for at, each in given.items() for item in as_list(each.get(key)) if isinstance(item, Itself)
            }
            if own:
                name = self.assembly.name_for(key, is_one=not any(isinstance(e.get(key), list) for e in given.values()))
                self.assembly.add_stages(selecting(ITSELF, 0).stages, name, parent)
                self.learn_object(bench, own, name)
            else:
                (self._records if has_records else self._field)(bench, key, given, parent)


def is_present(site: ParentInstance, wanted: Wanted) -> bool:
    sheet, scope = site
    return bool(sheet.places(wanted, scope)) or any(by_json(sheet, wanted.key))


def _without_typos(bench: Bench, lessons: list[Lesson]) -> list[Lesson]:
    """A value that is not on its page is reported, and must not spoil the rule for the others."""
    kept = [tuple(each for each in lesson.wanted if is_present(bench.sites[lesson.site], each)) for lesson in lessons]
    return [
        lesson._replace(wanted=wanted, is_complete=lesson.is_complete and wanted == lesson.wanted)
        for lesson, wanted in zip(lessons, kept, strict=True)
    ]


def generalise(task: Task) -> Induced:
    induction = Induction()
    for sheet, values in task.examples:
        sheet.example_texts = {text for value in texts_of(values) if len(text := sheet.wanted(value).text) > 3}
    bench = Bench([*(sheet for sheet, _ in task.examples), *task.unlabelled])
    induction.learn_object(bench, {at: values for at, (_, values) in enumerate(task.examples)}, elog.DOCUMENT)
    return Induced(induction.assembly.program(), induction.doubts)
