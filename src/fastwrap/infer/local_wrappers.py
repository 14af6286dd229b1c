"""A site's wrapper: learned from the values that `infer` found there, and read back as places on a page."""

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
from fastwrap.infer.pages import Nested, Parse
from fastwrap.infer.typed_wrappers import with_types
from fastwrap.model.description import Attribute, Field, Model
from fastwrap.model.records import path_of
from fastwrap.model.tokens import EDGE, Span

Slots = dict[Field, tuple[object, ...]]
# The values in each attribute's usual slot; those only where the pages disagree; or every value that was found.
Teaching = Literal["usual", "unsettled", "all values"]

_EXAMPLE_PAGES = 2  # for each attribute
_UNLABELLED_PAGES = 3
_EXAMPLE_RECORDS = 6
_LEAST_SHARE = 0.4  # of an attribute's values that must stand in one slot for the site to have a place for it


def _slot(document: Document, value: Candidate, attribute: Attribute) -> tuple[object, ...]:
    edges = () if attribute.is_list else (document.cut[value.start] >= EDGE, document.cut[value.stop] >= EDGE)
    return document.slot(value.start, value.stop), *edges


def _is_settled(field: Field, parses: Sequence[Parse]) -> bool:
    """Whether every instance on every page has the attribute, in one and the same slot."""
    slots = set()
    for parse in parses:
        found = [(a, own) for node in parse.nodes() for a, own in node.values() if a.field == field]
        if not found or not all(own for _, own in found):
            return False
        slots |= {_slot(parse.document, value, attribute) for attribute, own in found for value in own}
    return len(slots) == 1


def _usual_slots(parses: Sequence[Parse]) -> Slots:
    counts: dict[Field, dict[tuple[object, ...], float]] = defaultdict(lambda: defaultdict(float))
    totals: Counter[Field] = Counter()
    for parse in parses:
        for attribute, own in (each for node in parse.nodes() for each in node.values()):
            weakest_first = sorted(own, key=lambda value: value.log_odds)
            # A count comes first, and the evidence decides between slots that are used as often.
            votes = {_slot(parse.document, v, attribute): 1 + min(max(v.log_odds, 0), 10) / 50 for v in weakest_first}
            for slot, vote in votes.items():
                counts[attribute.field][slot] += vote
            totals[attribute.field] += bool(own)
    best = {field: max(own.items(), key=lambda pair: pair[1]) for field, own in counts.items() if own}
    least = min(2, len(parses))
    return {field: slot for field, (slot, count) in best.items() if count >= max(least, _LEAST_SHARE * totals[field])}


class _Examples:
    def __init__(self, parses: Sequence[Parse], slots: Slots | None):
        """Without `slots`, every value is an example."""
        self._slots = slots
        self._single = {name for name in parses[0].roots if all(len(parse.roots[name]) < 2 for parse in parses)}

    def usual(self, document: Document, node: Nested) -> Iterator[tuple[Attribute, list[Candidate]]]:
        for attribute, own in node.values():
            if self._slots is not None:
                own = [v for v in own if _slot(document, v, attribute) == self._slots.get(attribute.field)]
            if own:
                yield attribute, own

    def _of_node(self, document: Document, node: Nested, shown: set[tuple[str, int]]) -> dict[str, Any]:
        """A value that instances share is `shown` with the first, since it lies outside the others' rows."""
        values: dict[str, Any] = {}
        for attribute, own in self.usual(document, node):
            if (attribute.name, own[0].start) in shown:
                continue
            shown.add((attribute.name, own[0].start))
            holder, pointed = values, [Pointed(*document.characters(*value.span)) for value in own]
            for part in path_of(node.entity, attribute)[:-1]:
                holder = holder.setdefault(part, Itself())
            holder[attribute.name] = pointed if attribute.is_list else pointed[0]
        return values | self.of_nodes(document, node.children)

    def of_nodes(self, document: Document, nodes: Mapping[str, Sequence[Nested]]) -> dict[str, Any]:
        found = {}
        for name, own in nodes.items():
            shown = set[tuple[str, int]]()
            if records := [*filter(None, (self._of_node(document, node, shown) for node in own[:_EXAMPLE_RECORDS]))]:
                found[name] = [Itself(records[0])] if name in self._single else records
        return found


def _teachers(parses: Sequence[Parse], examples: _Examples) -> list[Parse]:
    """A few pages that together show every attribute in its usual slot; long lists show more."""
    shown = {
        parse: Counter({a.field: len(own) for node in parse.nodes() for a, own in examples.usual(parse.document, node)})
        for parse in parses
    }
    chosen: list[Parse] = []
    taught: Counter[Field] = Counter()

    def news(parse: Parse) -> float:
        return sum(1 + min(count, 4) / 10 for field, count in shown[parse].items() if taught[field] < _EXAMPLE_PAGES)

    while (best := max((parse for parse in parses if parse not in chosen), key=news, default=None)) and news(best):
        chosen.append(best)
        taught.update(shown[best].keys())
    return chosen


def learn_wrapper(model: Model, parses: Sequence[Parse], limits: Limits, examples_are: Teaching) -> Wrapper | None:
    slots = None if examples_are == "all values" else _usual_slots(parses)
    if slots and examples_are == "unsettled" and all(sum(1 for _ in parse.nodes()) < 2 for parse in parses):
        slots = {field: slot for field, slot in slots.items() if not _is_settled(field, parses)}
    examples = _Examples(parses, slots)
    teachers = parses if slots is None else _teachers(parses, examples)
    labelled = [(parse, values) for parse in teachers if (values := examples.of_nodes(parse.document, parse.roots))]
    if not labelled:
        return None
    others = [parse for parse in parses if parse not in teachers][:_UNLABELLED_PAGES]
    task = Task(
        [(SamplePage(p.document.page, ""), values) for p, values in labelled],
        [SamplePage(p.document.page, "") for p in others],
    )
    try:
        program = generalise(task).program
        return with_types(Wrapper(serialise_program(program), limits=limits), model) if program.rules else None
    except FastwrapError:  # its rules would be too costly on these pages
        return None


def wrapped_spans(wrapper: Wrapper, document: Document) -> dict[Field, set[Span]]:
    """The tokens of what the wrapper writes, by the names of its keys."""
    shape, found = wrapper.compiled.shape, defaultdict[Field, set[Span]](set)

    def written(instance: Instance) -> Iterator[tuple[Instance, Instance]]:
        """Each with where it is: a value that is computed stands where its source does."""
        for child in instance.children:
            if child.pattern not in shape.keys:
                yield from written(child)
            else:
                yield child, instance if child.start is None and instance.pattern not in shape.keys else child

    def visit(instance: Instance, owner: str) -> None:
        children = list(written(instance))
        for key in (key for key in shape.keys[instance.pattern] if key.holds == "instances"):
            for child, place in [child for child in children if child[0].pattern == key.pattern][
                : 1 if key.one else None
            ]:
                if shape.keys[key.pattern]:
                    visit(child, key.name)
                elif place.start is not None and place.end is not None:
                    span = document.exact_span(place.start, place.end)
                    found[owner, key.name].update(filter(None, [span]))

    visit(wrapper.instances(document.page)[elog.DOCUMENT][0], "")
    return {field: spans for field, spans in found.items() if spans}
