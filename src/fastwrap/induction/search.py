"""Turns the examples into a program, one key at a time. This is the default `method` of `fastwrap.learn`.

The rule for a list of records is chosen first. Its fields are then learned inside those records, so they stay aligned.

For example, `{"book": [{"title": "Emma"}]}` becomes two patterns, which are named sets of rules. The pattern `book`
looks in the page, and `title` looks in each `book`. The page or the record that a rule looks in is its parent instance,
and an `Evaluator` runs proposed rules on all of them. A proposed rule may have several stages, such as a selector and
then a regex. Of the rules that fit a field's examples, the cheapest are chosen (field_search.py).
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastwrap.base.scorer import Score
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly
from fastwrap.elog.directives import type_directive
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import COUNTER_EXAMPLES, Values, as_list, is_open_ended, texts_of
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import LearnedField, learn_field
from fastwrap.induction.node_rules import list_item_fallback
from fastwrap.induction.proposals import ITSELF, Proposal, selecting
from fastwrap.induction.record_search import learn_records
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.value_types import is_present, likeliest_type
from fastwrap.induction.wanted_values import wanted_as

_SHORTEST_TELLING_VALUE = 4  # characters; a shorter value is in many labels by chance


class Task(NamedTuple):
    examples: Sequence[tuple[SamplePage, Values]]
    unlabelled: Sequence[SamplePage]


class Induced(NamedTuple):
    program: elog.Program
    doubts: Mapping[SamplePage, Sequence[str]] = {}  # for each page, the fields that are unsure there


Method = Callable[[Task], Induced]


class Itself(dict[str, Any]):
    """In an example, an object with no element of its own, such as `{"seller": {"name": ..., "phone": ...}}`.

    Its values are sought anywhere in its parent instance, so its rule is ITSELF, which selects that parent.
    """


class Decision(NamedTuple):
    """The rules that competed for one key. Training reads these."""

    key: str
    evaluator: Evaluator
    is_one: bool
    is_record: bool
    options: list[tuple[Proposal, Score]]


def _expectation(
    number: int, parent: ParentInstance, values: Values, key: str, value_type: elog.Type | None
) -> Expectation:
    """A value that is not on its page is left out. It is reported later, and must not spoil the rule for the others."""
    wanted = [wanted_as(parent.sample, value, value_type) for value in as_list(values.get(key))]
    counter_examples = as_list(values.get(COUNTER_EXAMPLES, {}).get(key))
    unwanted = tuple(wanted_as(parent.sample, value, value_type) for value in counter_examples)
    present = tuple(value for value in wanted if is_present(parent, value))
    is_complete = key in values and not is_open_ended(values[key]) and len(present) == len(wanted)
    return Expectation(number, present, unwanted, is_complete)


class Induction:
    """In its methods, `given` has the example's values for some of the evaluator's parent instances, by their numbers.

    `parent` is the name of the pattern that the new rules go below.
    """

    def __init__(self, task: Task, *, is_thorough: bool = False):
        """If it `is_thorough`, it also tries rules that cannot win, and keeps its `decisions`."""
        self._assembly, self._is_thorough = Assembly(), is_thorough
        self._doubts: dict[SamplePage, list[str]] = {}
        self.decisions: list[Decision] = []
        for sample, values in task.examples:
            texts = (wanted_as(sample, value).text for value in texts_of(values))
            sample.example_texts = {text for text in texts if len(text) >= _SHORTEST_TELLING_VALUE}
        evaluator = Evaluator([*(sample for sample, _ in task.examples), *task.unlabelled])
        self._learn_object(evaluator, dict(enumerate(values for _, values in task.examples)), elog.DOCUMENT)
        self.result = Induced(self._assembly.program(), self._doubts)

    def _write(self, key: str, rules: list[Proposal], parent: str, *, is_one: bool) -> str:
        """Add a pattern with these rules to the program, and return its name."""
        name = self._assembly.name_for(key, is_one=is_one)
        are_fallbacks = is_one and len(rules) > 1
        if not is_one and len(rules) == 1 and (fallback := list_item_fallback(rules[0])):
            rules, are_fallbacks = [*rules, fallback], True
        if not all(rule.gives_nodes for rule in rules):
            rules = [rule.as_strings() for rule in rules]
        for rule in rules:
            self._assembly.add_stages(rule.stages, name, parent)
        if are_fallbacks:
            self._assembly.marks["first"].append(name)  # @first: a later rule is tried only if the others find nothing
        return name

    def _note_doubts(self, evaluator: Evaluator, key: str, learned: LearnedField) -> None:
        """Note the pages on which the field is empty, or on which equally good rules disagree."""
        rivals, doubtful_pages = learned.rivals, set()
        for number, (sample, _) in enumerate(evaluator.parents):
            answers = {tuple(match.text for match in fit.results[number]) for fit in rivals}
            if len(answers) > 1 or not any(fit.results[number] for fit in learned.chosen):
                doubtful_pages.add(sample)
        for sample in doubtful_pages:
            self._doubts.setdefault(sample, []).append(key)

    def _learn_field(self, evaluator: Evaluator, key: str, given: Mapping[int, Values], parent: str) -> None:
        evaluator = evaluator.only(evaluator.labelled_first(given))
        labelled = list(zip(evaluator.parents, given.values(), strict=False))  # the unlabelled ones are left over
        value_type = likeliest_type(
            [(scope, value) for scope, values in labelled for value in as_list(values.get(key))]
        )
        expectations = [_expectation(number, *pair, key, value_type) for number, pair in enumerate(labelled)]
        # An empty list only says that the page has no value.
        is_one = not any(isinstance(values.get(key), list) and values[key] for values in given.values())
        learned = learn_field(FieldExamples(evaluator, key, expectations, is_one=is_one), is_thorough=self._is_thorough)
        if not learned.chosen:
            return
        name = self._write(key, [fit.proposal for fit in learned.chosen], parent, is_one=is_one)
        if value_type:
            self._assembly.directives.append(type_directive((name,), value_type))
        self._note_doubts(evaluator, key, learned)
        if self._is_thorough:
            options = [(fit.proposal, fit.cost) for fit in learned.fits if fit.covered == learned.chosen[0].covered]
            self.decisions.append(Decision(key, evaluator, is_one, False, options))

    def _learn_records(self, evaluator: Evaluator, key: str, given: Mapping[int, Values], parent: str) -> None:
        if not (learned := learn_records(evaluator, key, given)):
            return
        is_one = not any(isinstance(values.get(key), list) for values in given.values())
        name = self._write(key, [learned.rule], parent, is_one=is_one)
        if self._is_thorough:
            self.decisions.append(Decision(key, evaluator, is_one, True, learned.options))
        self._learn_object(evaluator.below(learned.rule), learned.examples, name)

    def _learn_object(self, evaluator: Evaluator, given: Mapping[int, Values], parent: str) -> None:
        for key in dict.fromkeys(key for values in given.values() for key in values if key != COUNTER_EXAMPLES):
            members = [(number, member) for number, values in given.items() for member in as_list(values.get(key))]
            if inline_objects := {number: member for number, member in members if isinstance(member, Itself)}:
                is_one = not any(isinstance(values.get(key), list) for values in given.values())
                self._learn_object(
                    evaluator, inline_objects, self._write(key, [selecting(ITSELF)], parent, is_one=is_one)
                )
            elif any(isinstance(member, Mapping) for _, member in members):
                self._learn_records(evaluator, key, given, parent)
            else:
                self._learn_field(evaluator, key, given, parent)


def generalise(task: Task) -> Induced:
    return Induction(task).result
