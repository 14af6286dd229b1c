"""The default method: from the examples' shape to a program, one key at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, Stage
from fastwrap.elog.directives import type_directive
from fastwrap.induction.alignment import Window, align
from fastwrap.induction.evaluator import Evaluator, ParentInstance, Proposal, selecting
from fastwrap.induction.examples import COUNTER_EXAMPLES, MORE
from fastwrap.induction.field_judge import Expectation, Fit
from fastwrap.induction.field_search import FieldLearner
from fastwrap.induction.json_rules import by_json
from fastwrap.induction.node_rules import as_list_items
from fastwrap.induction.record_rules import RecordExpectation, RecordFit, RecordLearner
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.selectors import ITSELF
from fastwrap.induction.wanted_values import Value, Wanted, plainly, types_for, wanted_as

_MOST_LOOKED_FOR = 6  # values of a field, to decide its type
_MOST_ALIGNED = 10  # records of a parent; the rule for them finds the others
_MOST_LEFT_OUT = 12  # fields, one at a time

Values = Mapping[str, Any]


class Task(NamedTuple):
    examples: Sequence[tuple[SamplePage, Values]]
    unlabelled: Sequence[SamplePage]


class Itself(dict[str, Any]):
    """In place of a record: values that are written as an object, but are found in its parent."""


class Induced(NamedTuple):
    program: elog.Program
    unsure_fields: Mapping[SamplePage, Sequence[str]] = {}  # for an unlabelled page, the fields that are unsure there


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


def texts_of(value: Any) -> Iterator[Value]:
    for item in as_list(value):
        if isinstance(item, Mapping):
            yield from (text for key, member in item.items() if key != COUNTER_EXAMPLES for text in texts_of(member))
        else:
            yield item


def is_present(parent: ParentInstance, wanted: Wanted, *, only_well: bool = False) -> bool:
    sample, scope = parent
    if not scope.first and wanted.way == "key" and wanted.key in sample.leaf_keys:
        return True
    return bool((wanted.good_places if only_well else wanted.places)(sample, scope)) or any(by_json(sample, wanted))


def type_of_field(values: Sequence[tuple[ParentInstance, Value]]) -> elog.Type | None:
    """The first way to understand them in which the pages have most."""
    if len(kinds := types_for([value for _, value in values])) == 1:
        return kinds[0]
    sample, best, most = values[:_MOST_LOOKED_FOR], None, 0
    for kind in kinds:
        count = sum(
            is_present(parent, wanted_as(parent.sample, value, kind), only_well=True) for parent, value in sample
        )
        best, most = (kind, count) if count > most else (best, most)
        if most == len(sample):
            break
    return best


def understood(parent: ParentInstance, value: Value) -> Wanted:
    return wanted_as(parent.sample, value, type_of_field([(parent, value)]))


def gives_nodes(candidate: Proposal) -> bool:
    extraction = candidate.stages[-1].extraction
    return not isinstance(extraction, elog.SubText) and not elog.gives_values(extraction)


def as_strings(candidate: Proposal) -> Proposal:
    """A pattern's rules must be of one kind."""
    *above, last = candidate.stages
    match last:
        case _ if not gives_nodes(candidate):
            return candidate
        case Stage(elog.SubElem(elog.Selector() as selector), (), None):
            return candidate._replace(stages=(*above, Stage(elog.SubValue(selector))))
    return candidate.then(elog.SubAtt("elementtext"), 0)


def _without_typos(evaluator: Evaluator, expectation: Expectation) -> Expectation:
    """A value that is not on its page is reported, and must not spoil the rule for the others."""
    kept = tuple(wanted for wanted in expectation.wanted if is_present(evaluator.parents[expectation.parent], wanted))
    return expectation._replace(wanted=kept, is_complete=expectation.is_complete and kept == expectation.wanted)


def _windows(parent: ParentInstance, records: Sequence[Values]) -> list[Window | None]:
    """A field that would pull the records out of place is left out here. It is learned inside them, if it can be."""
    fields = [
        {key: [understood(parent, text) for text in islice(texts_of(value), 4)] for key, value in record.items()}
        for record in ({key: it for key, it in record.items() if key != COUNTER_EXAMPLES} for record in records)
    ]
    keys = [*dict.fromkeys(key for field in fields for key in field)]
    best: list[Window | None] = [None] * len(records)
    for left_out in (None, *keys[: _MOST_LEFT_OUT * (len(keys) > 1)]):
        windows = align(
            parent, [[wanted for key, own in field.items() if key != left_out for wanted in own] for field in fields]
        )
        best = min(best, windows, key=lambda own: own.count(None))
        if None not in best:
            break
    return best


def fit_records(
    evaluator: Evaluator, key: str, given: Mapping[int, Values]
) -> tuple[RecordFit, dict[int, Values]] | None:
    """The rule, and each example by the number of its instance."""
    expectations, shown = [], []
    for at, values in given.items():
        parent, records = evaluator.parents[at], as_list(values.get(key))[:_MOST_ALIGNED]
        windows = _windows(parent, records)
        unwanted = tuple(plainly(parent.sample, text) for text in texts_of(values.get(COUNTER_EXAMPLES, {}).get(key)))
        if any(windows) or (key in values and not records):
            expectations.append(RecordExpectation(at, tuple(filter(None, windows)), unwanted))
            shown.append([record for record, window in zip(records, windows, strict=True) if window])
    if not any(shown) or not (fits := RecordLearner(evaluator, key, expectations).learn()):
        return None
    firsts = [sum(map(len, fits[0].results[: expectation.parent])) for expectation in expectations]
    return fits[0], {
        first + at: record
        for first, position, records in zip(firsts, fits[0].positions, shown, strict=True)
        for at, record in zip(position, records, strict=True)
        if at is not None
    }


class Induction:
    def __init__(self) -> None:
        self.assembly = Assembly()
        self.unsure_fields: dict[SamplePage, list[str]] = {}

    def _write(self, key: str, candidates: Sequence[Proposal], parent: str, *, is_one: bool) -> str:
        name = self.assembly.name_for(key, is_one=is_one)
        fallbacks = [] if is_one or len(candidates) > 1 else [*as_list_items(candidates[0])]
        candidates = [*candidates, *fallbacks]
        if len({*map(gives_nodes, candidates)}) > 1:
            candidates = [*map(as_strings, candidates)]
        for candidate in candidates:
            self.assembly.add_stages(candidate.stages, name, parent)
        if fallbacks or (is_one and len(candidates) > 1):
            self.assembly.marks["first"].append(name)
        return name

    def _note_unsure_fields(self, evaluator: Evaluator, key: str, chosen: Sequence[Fit], rivals: Sequence[Fit]) -> None:
        unsure: Counter[SamplePage] = Counter()
        for index, (sample, _) in enumerate(evaluator.parents):
            answers = {tuple(match.text for match in fit.results[index]) for fit in rivals}
            unsure[sample] += len(answers) > 1 or not any(fit.results[index] for fit in chosen)
        for sample in +unsure:
            self.unsure_fields.setdefault(sample, []).append(key)

    def _field(self, evaluator: Evaluator, key: str, given: Mapping[int, Values], parent: str) -> None:
        expectations, evaluator = [], evaluator.around(given)
        kind = type_of_field(
            [
                (parent_instance, it)
                for parent_instance, own in zip(evaluator.parents, given.values(), strict=False)
                for it in as_list(own.get(key))
            ]
        )
        for parent_instance, values in enumerate(given.values()):
            wanted, unwanted = (
                tuple(
                    wanted_as(evaluator.parents[parent_instance].sample, each, kind) for each in as_list(own.get(key))
                )
                for own in (values, values.get(COUNTER_EXAMPLES, {}))
            )
            is_complete = key in values and not is_open_ended(values[key])
            expectations.append(_without_typos(evaluator, Expectation(parent_instance, wanted, unwanted, is_complete)))
        is_one = not any(isinstance(values.get(key), list) and values[key] for values in given.values())
        chosen, rivals = FieldLearner(evaluator, key, expectations, is_one=is_one).learn()
        if chosen:
            name = self._write(key, [fit.candidate for fit in chosen], parent, is_one=is_one)
            self.assembly.directives += [type_directive((name,), kind)] if kind else []
            self._note_unsure_fields(evaluator, key, chosen, rivals)

    def _records(self, evaluator: Evaluator, key: str, given: Mapping[int, Values], parent: str) -> None:
        if found := fit_records(evaluator, key, given):
            rule, inner = found[0].candidate, found[1]
            is_one = not any(isinstance(values.get(key), list) for values in given.values())
            self.learn_object(evaluator.below(rule), inner, self._write(key, [rule], parent, is_one=is_one))

    def learn_object(self, evaluator: Evaluator, given: Mapping[int, Values], parent: str) -> None:
        """`given` has the example's values for some of the evaluator's parent instances."""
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
                self.learn_object(evaluator, own, name)
            else:
                (self._records if has_records else self._field)(evaluator, key, given, parent)


def generalise(task: Task) -> Induced:
    induction = Induction()
    for sample, values in task.examples:
        sample.example_texts = {text for value in texts_of(values) if len(text := plainly(sample, value).text) > 3}
    evaluator = Evaluator([*(sample for sample, _ in task.examples), *task.unlabelled])
    induction.learn_object(evaluator, {index: values for index, (_, values) in enumerate(task.examples)}, elog.DOCUMENT)
    return Induced(induction.assembly.program(), induction.unsure_fields)
