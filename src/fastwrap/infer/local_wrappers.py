"""Learns a site's wrapper from the values that `infer` found there, and finds where a wrapper's values stand on a page.

A parse is what `infer` found on one page (nesting.py), and a field is an attribute's entity and name. A value's slot is
its place in the site's template. The values that stand in their field's usual slot are most likely right, so they
become the examples for the learner in induction/.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from fastwrap._core import Instance
from fastwrap._infer import Candidate
from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.elog import program as elog
from fastwrap.elog.printer import serialise_program
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.examples import Span as Pointed
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Itself, Task, generalise
from fastwrap.infer.document import Document
from fastwrap.infer.nesting import Nested, PageInstances
from fastwrap.infer.typed_wrappers import with_types
from fastwrap.model.description import Attribute, Field, Model
from fastwrap.model.records import path_of
from fastwrap.model.tokens import EDGE, Span

# The signature of the element around a value. Except in a list, also whether the value starts, and ends, at an edge.
_Slot = tuple[object, ...]
Slots = dict[Field, _Slot]
# The values in each attribute's usual slot; those only where the pages disagree; or every value that was found.
Teaching = Literal["usual", "unsettled", "all values"]

_EXAMPLE_PAGES = 2  # for each attribute
_UNLABELLED_PAGES = 3
_EXAMPLE_RECORDS = 6  # of an entity, on one page or in one parent
_LEAST_SHARE = 0.4  # of an attribute's values that must stand in one slot for the site to have a place for it
_LEAST_VOTES = 2  # for a usual slot, unless there is only one page
# An instance's vote for a slot is 1 and at most a fifth more, so that the evidence decides between equal counts.
_MOST_COUNTED_LOG_ODDS, _LOG_ODDS_PER_VOTE = 10, 50
# A page is worth 1 for each field that it shows, and a little more for each value, since long lists show more.
_MOST_COUNTED_VALUES, _VALUES_PER_FIELD = 4, 10


def _slot(document: Document, value: Candidate, attribute: Attribute) -> _Slot:
    if not value.stop:  # only the page's metadata states it
        return ()
    edges = () if attribute.is_list else (document.cut[value.start] >= EDGE, document.cut[value.stop] >= EDGE)
    return document.slot(value.start, value.stop), *edges


def _is_settled(field: Field, parses: Sequence[PageInstances]) -> bool:
    """Return whether every instance on every page has the attribute, in one and the same slot."""
    slots = set()
    for parse in parses:
        found = [(attribute, values) for attribute, values in parse.values() if attribute.field == field]
        if not found or not all(values for _, values in found):
            return False
        slots |= {_slot(parse.document, value, attribute) for attribute, values in found for value in values}
    return len(slots) == 1


def _votes(document: Document, attribute: Attribute, values: Sequence[Candidate]) -> dict[_Slot, float]:
    """Return one instance's vote for each slot in which it has a value. The best value in a slot counts."""
    votes = {}
    for value in sorted(values, key=lambda value: value.log_odds):
        counted_log_odds = min(max(value.log_odds, 0), _MOST_COUNTED_LOG_ODDS)
        votes[_slot(document, value, attribute)] = 1 + counted_log_odds / _LOG_ODDS_PER_VOTE
    return votes


def _usual_slots(parses: Sequence[PageInstances]) -> Slots:
    """Return the slot with the most votes for each field that has enough of its values in one slot."""
    votes_by_field: dict[Field, dict[_Slot, float]] = defaultdict(lambda: defaultdict(float))
    instance_counts: Counter[Field] = Counter()
    for parse in parses:
        for attribute, values in parse.values():
            for slot, vote in _votes(parse.document, attribute, values).items():
                votes_by_field[attribute.field][slot] += vote
            if values:
                instance_counts[attribute.field] += 1
    least_votes = min(_LEAST_VOTES, len(parses))
    usual = {}
    for field, votes in votes_by_field.items():
        best = max(votes, key=votes.__getitem__)
        if votes[best] >= max(least_votes, _LEAST_SHARE * instance_counts[field]):
            usual[field] = best
    return usual


class _Examples:
    """Turns the instances that `infer` found into examples for the learner."""

    def __init__(self, parses: Sequence[PageInstances], slots: Slots | None):
        """Take the values in these `slots` as examples, or every value if that is None."""
        self._slots = slots
        self._one_per_page = {name for name in parses[0].roots if all(len(parse.roots[name]) < 2 for parse in parses)}

    def values_of(self, document: Document, node: Nested) -> Iterator[tuple[Attribute, list[Candidate]]]:
        """Yield each attribute of an instance that has values which serve as examples, with those values."""
        for attribute, values in node.values():
            if self._slots is not None:
                usual_slot = self._slots.get(attribute.field)
                values = [value for value in values if _slot(document, value, attribute) == usual_slot]
            if values:
                yield attribute, values

    def _of_node(self, document: Document, node: Nested, shown: set[tuple[str, int]]) -> dict[str, Any]:
        """Return the example for one instance, and add the name and first token of each value to `shown`.

        A value that instances share is shown only with the first, since it lies outside the others' rows.
        """
        example: dict[str, Any] = {}
        for attribute, values in self.values_of(document, node):
            if (attribute.name, values[0].start) in shown:
                continue
            shown.add((attribute.name, values[0].start))
            owner = example
            for part in path_of(node.entity, attribute)[:-1]:
                owner = owner.setdefault(part, Itself())
            pointed = [Pointed(*document.characters(*value.span)) if value.stop else value.text for value in values]
            owner[attribute.name] = pointed if attribute.is_list else pointed[0]
        return example | self.of_nodes(document, node.children)

    def of_nodes(self, document: Document, nodes_by_entity: Mapping[str, Sequence[Nested]]) -> dict[str, Any]:
        """Return the examples for the first few instances of each entity, by the entity's name."""
        examples = {}
        for name, nodes in nodes_by_entity.items():
            shown = set[tuple[str, int]]()
            if records := [*filter(None, (self._of_node(document, node, shown) for node in nodes[:_EXAMPLE_RECORDS]))]:
                examples[name] = [Itself(records[0])] if name in self._one_per_page else records
        return examples


def _example_pages(parses: Sequence[PageInstances], examples: _Examples) -> list[PageInstances]:
    """Return a few pages that together show every attribute in its usual slot."""
    value_counts: dict[PageInstances, dict[Field, int]] = {parse: {} for parse in parses}
    for parse in parses:
        for node in parse.nodes():
            for attribute, values in examples.values_of(parse.document, node):
                value_counts[parse][attribute.field] = len(values)
    page_counts: Counter[Field] = Counter()  # how many of the chosen pages show each field

    def worth(parse: PageInstances) -> float:
        needed = (count for field, count in value_counts[parse].items() if page_counts[field] < _EXAMPLE_PAGES)
        return sum(1 + min(count, _MOST_COUNTED_VALUES) / _VALUES_PER_FIELD for count in needed)

    chosen: list[PageInstances] = []
    while others := [parse for parse in parses if parse not in chosen]:
        best = max(others, key=worth)
        if not worth(best):
            break
        chosen.append(best)
        page_counts.update(value_counts[best].keys())
    return chosen


def learn_wrapper(
    model: Model, parses: Sequence[PageInstances], limits: Limits, examples_are: Teaching
) -> Wrapper | None:
    """Return a typed wrapper for the values of these pages, or None if there are no examples or no rules for them."""
    slots = None if examples_are == "all values" else _usual_slots(parses)
    if slots and examples_are == "unsettled" and all(parse.instance_count() < 2 for parse in parses):
        slots = {field: slot for field, slot in slots.items() if not _is_settled(field, parses)}
    examples = _Examples(parses, slots)
    chosen = parses if slots is None else _example_pages(parses, examples)
    labelled = [(parse, values) for parse in chosen if (values := examples.of_nodes(parse.document, parse.roots))]
    if not labelled:
        return None
    unlabelled = [parse for parse in parses if parse not in chosen][:_UNLABELLED_PAGES]
    task = Task(
        [(SamplePage(parse.document.page, ""), values) for parse, values in labelled],
        [SamplePage(parse.document.page, "") for parse in unlabelled],
    )
    try:
        program = generalise(task).program
        return with_types(Wrapper(serialise_program(program), limits=limits), model) if program.rules else None
    except FastwrapError:  # its rules would be too costly on these pages
        return None


def wrapped_spans(wrapper: Wrapper, document: Document) -> dict[Field, set[Span]]:
    """Return the token spans of the values that the wrapper writes, by the name of their record and of their key."""
    keys_by_pattern = wrapper.compiled.shape.keys  # an auxiliary pattern, which is not written, is not in it
    spans: dict[Field, set[Span]] = defaultdict(set)

    def written_children(instance: Instance) -> Iterator[tuple[Instance, Instance]]:
        """Yield each written child and the instance that has its place. A computed value stands at its source."""
        for child in instance.children:
            if child.pattern not in keys_by_pattern:
                yield from written_children(child)
            elif child.start is None and instance.pattern not in keys_by_pattern:
                yield child, instance
            else:
                yield child, child

    def visit(instance: Instance, owner: str) -> None:
        children = list(written_children(instance))
        for key in keys_by_pattern[instance.pattern]:
            if key.holds != "instances":
                continue
            of_key = [(child, place) for child, place in children if child.pattern == key.pattern]
            for child, place in of_key[:1] if key.one else of_key:
                if keys_by_pattern[key.pattern]:  # the child is a record
                    visit(child, key.name)
                elif place.start is not None and place.end is not None:
                    span = document.exact_span(place.start, place.end)
                    spans[owner, key.name].update([span] if span else [])

    visit(wrapper.instances(document.page)[elog.DOCUMENT][0], "")
    return {field: found for field, found in spans.items() if found}
