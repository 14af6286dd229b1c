"""Writes a template's wrapper. What varies on its sample pages serves the learner as examples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, unused_name
from fastwrap.elog.directives import type_directive
from fastwrap.induction.discover.columns import Column, Table
from fastwrap.induction.discover.naming import as_name, name_of, name_of_class, type_of, worth_of
from fastwrap.induction.discover.records import ListFinder, Listing
from fastwrap.induction.evaluator import Evaluator, ParentInstance, Proposal, selecting
from fastwrap.induction.examples import Span
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import FieldLearner
from fastwrap.induction.json_rules import OF_THE_SITE, from_item, type_of_item, values_in
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.search import fit_records
from fastwrap.induction.selectors import css
from fastwrap.induction.wanted_values import Wanted, plainly

_MOST_FIELDS, _MOST_BESIDE_A_LIST, _MOST_OF_A_RECORD, _MOST_OF_ITEMS = 30, 16, 16, 12
_MOST_TRIED_LISTS = 4
_LONGEST_COUNTED = 1000  # characters of a record
_MOST_RECORDS, _MOST_TAUGHT = 40, 4
_DEAREST_RULE = 9.0
_TELLING = 4.0  # the worth from which a part of a long text is a field too
_FIRST_PROPERTIES = """
    name headline title offers.price offers.priceCurrency sku brand.name offers.availability author.name author
    datePublished startDate recipeIngredient recipeInstructions.text recipeInstructions address.streetAddress telephone
    description image image.url""".split()


class DraftField(NamedTuple):
    name: str
    rule: Proposal
    is_one: bool
    type: elog.Type | None = None
    keeps_text: bool = False  # beside the typed value, which says less
    fields: tuple["DraftField", ...] = ()  # of a record
    sample: str = ""


def _wanted(sample: SamplePage, found: Match) -> Wanted:
    return plainly(sample, found.text if found.start is None else Span(found.start, found.end or 0))


def _spread(numbers: Sequence[int], most: int) -> Sequence[int]:
    return numbers[:: len(numbers) // most + 1] if len(numbers) > most else numbers


def _agree(given: set[tuple[int, str]], wanted: set[tuple[int, str]]) -> bool:
    return len(given & wanted) >= 0.6 * len(wanted)


def _is_prose(column: Column, parents: Sequence[ParentInstance]) -> bool:
    """Its words are marked up here and there, so its parts are no fields."""
    sizes = [own[0].last - own[0].first for own in column.values.values() if own[0].kind == SpanKind.NODE]
    is_whole = any(own[0].text == parents[at].scope.text for at, own in column.values.items())
    return (
        bool(sizes) and not column.is_list and not is_whole and Counter(sizes).most_common(1)[0][1] < 0.8 * len(sizes)
    )


class _Drafter:
    """For the fields below one pattern."""

    def __init__(self, evaluator: Evaluator):
        self._evaluator, self._given = evaluator, list[set[tuple[int, str]]]()
        self._prose: list[tuple[int, Match]] = []

    def _is_new(self, values: set[tuple[int, str]]) -> bool:
        return not any(len(values & each) > 0.75 * len(values | each) for each in self._given)

    def _is_in_prose(self, column: Column) -> bool:
        inside = sum(
            at == parent and match.first < own[0].first <= match.last
            for at, own in column.values.items()
            for parent, match in self._prose
        )
        return not column.label.endswith(":") and 2 * inside > len(column.values)

    def _rule(self, column: Column, name: str) -> tuple[Proposal, set[tuple[int, str]]] | None:
        taught = _spread([*column.values], _MOST_TAUGHT)
        evaluator, order = (
            self._evaluator.around(taught),
            [*taught, *(index for index in range(len(self._evaluator.parents)) if index not in taught)],
        )
        expectations = [
            Expectation(
                index, tuple(_wanted(evaluator.parents[index].sample, match) for match in column.values[parent])
            )
            for index, parent in enumerate(taught)
        ]
        chosen, _ = FieldLearner(
            evaluator, name, expectations, is_one=not column.is_list, most_stages=1 + column.is_part
        ).learn()
        if (
            not chosen
            or chosen[0].cost > _DEAREST_RULE
            or 2 * len(chosen[0].covered) < sum(len(expectation.wanted) for expectation in expectations)
        ):
            return None
        results = zip(order, chosen[0].results, strict=True)
        return chosen[0].candidate, {
            (at, without_spaces(match.text)) for at, own in results for match in own[: None if column.is_list else 1]
        }

    def fields(self, columns: Sequence[Column], most: int) -> Iterator[DraftField]:
        parents = self._evaluator.parents
        ranked = sorted(((worth_of(column, parents), column) for column in columns), key=lambda pair: -pair[0])
        long = [column for _, column in ranked if _is_prose(column, parents)]
        self._prose = [(at, own[0]) for column in long for at, own in column.values.items()]
        tries = 2 * most
        for worth, column in ranked:
            values = {(at, without_spaces(match.text)) for at, own in column.values.items() for match in own}
            if (
                worth < 0
                or not tries
                or not most
                or not self._is_new(values)
                or (worth < _TELLING and column not in long and self._is_in_prose(column))
            ):
                continue
            tries -= 1
            if (
                (found := self._rule(column, name := name_of(column, parents)))
                and self._is_new(found[1])
                and _agree(found[1], values)
            ):
                self._given.append(found[1])
                kind, says_all = type_of(column, parents) or (None, True)
                most -= 1
                yield DraftField(name, found[0], not column.is_list, kind, not says_all, sample=column.texts[0])


def _rank_of_property(path: str) -> int:
    return _FIRST_PROPERTIES.index(path) if path in _FIRST_PROPERTIES else len(_FIRST_PROPERTIES) + path.count(".")


def item_fields(samples: Sequence[SamplePage]) -> list[DraftField]:
    """The plain properties of what the pages are about."""
    columns: dict[tuple[str, str], dict[int, list[str]]] = {}
    for index, sample in enumerate(samples):
        counts = Counter(map(type_of_item, sample.items))
        for item in sample.items:
            if (
                (kind := type_of_item(item))
                and kind not in OF_THE_SITE
                and not kind.endswith("Action")
                and counts[kind] == 1
            ):
                for path, text in values_in(item):
                    if text.strip() and path.count(".") < 2 and not re.search("@|Action|OfPage|PartOf", path):
                        columns.setdefault((kind, path), {}).setdefault(index, []).append(text)
    fields, seen = [], set[str]()
    constant = {key for key, values in columns.items() if len({*map(tuple, values.values())}) == 1}
    for kind, path in sorted(columns, key=lambda key: (_rank_of_property(key[1]), key in constant)):
        values = columns[kind, path]
        is_telling = (kind, path) not in constant or _rank_of_property(path) < len(_FIRST_PROPERTIES)
        if is_telling and 2 * len(values) > len(samples) and repr(values) not in seen:
            seen.add(repr(values))
            name = (
                as_name(path.removesuffix(".name").removesuffix(".text").removesuffix(".url").rpartition(".")[2])
                or "value"
            )
            is_one = all(len(own) == 1 for own in values.values())
            fields.append(DraftField(name, from_item(kind, path, name), is_one, sample=next(iter(values.values()))[0]))
    return fields


class _List(NamedTuple):
    field: DraftField
    nodes: dict[SamplePage, dict[int, int]]  # for each node in a record, that one's number
    worth: float

    def divides(self, sample: SamplePage, records: Sequence[dict[str, Match]]) -> bool:
        """Whether each of these records is one of its own."""
        numbers = [self.nodes[sample].get(record["0"].first) for record in records]
        return None not in numbers and len({*numbers}) == len(numbers)


def _list_by(evaluator: Evaluator, listing: Listing) -> _List | None:
    pointed = [
        {key: Span(match.start or 0, match.end or 0) for key, match in record.items()} for record in listing.records
    ]
    if not (found := fit_records(evaluator, "record", {listing.page: {"record": pointed}})):
        return None
    every = evaluator.below(rule := found[0].candidate)
    sample, (sample_page, first) = every.only(_spread(range(len(every.parents)), _MOST_RECORDS)), every.parents[0]
    fields = (
        (*_Drafter(sample).fields(Table(sample.parents).columns(), _MOST_OF_A_RECORD),)
        if len(sample.parents) > 1
        else ()
    )
    if len(fields) < 1 + (first.kind == SpanKind.TEXT):  # lines with one field are prose
        return None
    nodes: dict[SamplePage, dict[int, int]] = {sample: {} for sample in evaluator.samples}
    for number, (own, scope) in enumerate(every.parents):
        nodes[own] |= {node: number for node in range(scope.first, scope.last + 1) if own.holds(scope, node)}
    name = name_of_class(sample_page, first.first) if first.kind == SpanKind.NODE else ""
    worth = sum(min(len(parent.scope.text), _LONGEST_COUNTED) ** 0.6 for parent in every.parents) * min(len(fields), 4)
    worth *= min(2 * listing.variety, 1) * (0.05 if sample_page.is_boilerplate[first.first] else 1)
    return _List(DraftField(name or "record", rule, False, fields=fields), nodes, worth)


def _main_list(evaluator: Evaluator) -> _List | None:
    found: list[_List] = []
    listings, tries = ListFinder(evaluator.samples).listings(), _MOST_TRIED_LISTS
    for listing in listings:
        is_known = any(each.divides(evaluator.samples[listing.page], listing.records) for each in found)
        if tries and not is_known and listing.worth >= listings[0].worth / 10:
            tries -= 1
            found += filter(None, [_list_by(evaluator, listing)])
    return max(found, key=lambda each: each.worth, default=None)


def _listed_share(samples: Sequence[SamplePage], records: _List) -> float:
    """Of the text that is not the template's."""
    counts = Counter(text for sample in samples for text in sample.lines)
    sizes = [
        (sample.end[leaf] - sample.start[leaf], leaf in records.nodes[sample])
        for sample in samples
        for leaf in sample.leaves
        if counts[sample.text_of(leaf)] < max(2, 0.8 * len(samples))
    ]
    return sum(size for size, is_listed in sizes if is_listed) / (sum(size for size, _ in sizes) + 1)


def _is_beside(column: Column, samples: Sequence[SamplePage], records: _List) -> bool:
    """Rows with a label each are a list too, and each is a field of the page."""
    at, found = next(iter(column.values.items()))
    has_own_label = column.label and samples[at].text.count(column.label) <= 2
    return bool(has_own_label) or found[0].first not in records.nodes[samples[at]]


def fields_of(sample_pages: Sequence[SamplePage]) -> list[DraftField]:
    """The most telling first."""
    evaluator = Evaluator(sample_pages)
    records, columns = _main_list(evaluator), Table(evaluator.parents).columns()
    is_list_page = records is not None and _listed_share(sample_pages, records) > 0.5
    if records and (is_list_page or len(records.field.fields) > 2):
        columns = [column for column in columns if _is_beside(column, sample_pages, records)]
    most = _MOST_BESIDE_A_LIST if is_list_page else _MOST_FIELDS
    plain = [*_Drafter(evaluator).fields(columns, most)]
    if len(sample_pages) == 1 and "h1" in sample_pages[0].names:
        plain.insert(
            0,
            DraftField(
                "title",
                selecting(css("h1"), 0),
                True,
                sample=sample_pages[0].text_of(sample_pages[0].names.index("h1")),
            ),
        )
    stated = item_fields(sample_pages)[:_MOST_OF_ITEMS]
    samples = {without_spaces(draft_field.sample) for draft_field in stated}
    plain = [*stated, *(draft_field for draft_field in plain if without_spaces(draft_field.sample) not in samples)][
        :most
    ]
    listed = [records.field] if records else []
    return listed + plain if is_list_page else plain + listed


def add_fields(assembly: Assembly, fields: Sequence[DraftField], parent: str) -> None:
    keys: set[str] = set()
    for field in fields:
        keys.add(key := unused_name(field.name, keys))
        name = assembly.name_for(f"{key}_text" if field.keeps_text else key, is_one=field.is_one)
        assembly.add_stages(field.rule.stages, name, parent)
        if field.type and field.keeps_text:
            keys.add(f"{key}_text")
            typed = elog.SubValue(elog.Typed(elog.Instances(name), field.type))
            assembly.rules.append(elog.Rule(assembly.name_for(key, is_one=field.is_one), parent, typed))
        elif field.type:
            assembly.directives.append(type_directive((name,), field.type))
        add_fields(assembly, field.fields, name)


def program_of(samples: Sequence[SamplePage]) -> elog.Program:
    """It has no rule if nothing varies."""
    add_fields(assembly := Assembly(), fields_of(samples), elog.DOCUMENT)
    return assembly.program()
