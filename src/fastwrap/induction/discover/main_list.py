"""Finds the main list of a template's pages. It learns a rule for a few suggested lists, and scores each.

A template is a group of pages that are built alike. list_finder.py makes the suggestions. A suggestion's anchors are
one node in each of its first records, such as the titles. Its promise is a rough score that decides whether it is
tried. Its variety is the share of the list's anchor texts that are distinct.

An `Evaluator` runs rules inside its `parents`, which are whole pages in `pages` and single records in `records`.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.structure import template_texts
from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, Score, Scorer
from fastwrap.induction.discover.column_finder import ColumnFinder
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.discover.field_drafts import count_fields, spread_out
from fastwrap.induction.discover.list_finder import ListFinder, Suggestion
from fastwrap.induction.discover.naming import record_name
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import Span
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.record_search import learn_records
from fastwrap.induction.sample_pages import SamplePage

list_worth = Scorer(
    "list_worth",
    {
        "log_amount_of_text": MEDIUM,
        "log_share_of_data": SMALL,
        "log_fields": MEDIUM,
        "log_variety": MEDIUM,
        "is_boilerplate": -LARGE,
    },
)

_MOST_TRIED = 3  # lists
_LEAST_PROMISE = 0.3  # as a share of the promise of the best list so far
_MOST_RECORDS = 24  # that are looked at
_ENOUGH_FIELDS, _ENOUGH_VARIETY = 4, 0.5
_LEAST_COUNTED_SHARE, _MOST_OF_THE_DATA = 0.02, 0.6
_LONGEST_COUNTED = 1000  # characters of a record
_LENGTH_EXPONENT = 0.6  # below 1, so that many short records count for more than a few long ones


class RecordList(NamedTuple):
    name: str
    rule: Proposal
    columns: list[Column]  # of `some_records`
    field_count: int  # up to `_ENOUGH_FIELDS`
    records: Evaluator  # its parent instances are the records on all pages
    record_of_node: dict[SamplePage, dict[int, int]]  # for each node inside a record, that record's number
    share_of_data: float  # of the pages' text, apart from the template's
    worth: Score

    @property
    def is_boilerplate(self) -> bool:
        """Whether the page model takes most of the records for boilerplate."""
        records = self.records.parents
        return 2 * sum(sample.is_boilerplate[scope.first] for sample, scope in records) > len(records)

    def has_as_records(self, sample: SamplePage, nodes: Sequence[int]) -> bool:
        """Return whether each of the nodes lies in a different record."""
        records = [self.record_of_node[sample].get(node) for node in nodes]
        return None not in records and len(set(records)) == len(records)


def _share_of_data(record_of_node: dict[SamplePage, dict[int, int]]) -> float:
    """Return the share of the pages' text that is in the records, apart from the template's text."""
    template = template_texts([sample.leaf_texts for sample in record_of_node])
    listed = total = 0
    for sample, listed_nodes in record_of_node.items():
        for leaf in sample.leaves:
            if (text := sample.text_of(leaf)) not in template:
                total += len(text)
                listed += len(text) if leaf in listed_nodes else 0
    return listed / max(total, 1)


def some_records(records: Evaluator) -> Evaluator:
    return records.only(spread_out(range(len(records.parents)), _MOST_RECORDS))


def _try_list(pages: Evaluator, suggestion: Suggestion) -> RecordList | None:
    """Learn a rule with the suggested records as examples, and find its columns. Return None if it gives no list."""
    examples = [
        {str(key): Span(value.start or 0, value.end or 0) for key, value in enumerate(record) if value}
        for record in suggestion.records
    ]
    given = {suggestion.page: {"record": examples}}
    if not (learned := learn_records(pages, "record", given, is_quick=True)):
        return None
    records = pages.below(learned.rule)
    if len(records.parents) <= len({record.sample for record in records.parents}):  # one on a page is no list
        return None
    some = some_records(records)
    columns = ColumnFinder(some.parents).columns()
    field_count = count_fields(some.parents, columns, _ENOUGH_FIELDS)
    first_page, first_record = records.parents[0]
    if field_count < (2 if first_record.kind == SpanKind.TEXT else 1):  # lines with one field are prose
        return None

    record_of_node: dict[SamplePage, dict[int, int]] = {sample: {} for sample in pages.samples}
    for number, record in enumerate(records.parents):
        nodes = filter(record.holds, range(record.scope.first, record.scope.last + 1))
        record_of_node[record.sample].update(dict.fromkeys(nodes, number))
    amount = sum(min(len(scope.text), _LONGEST_COUNTED) ** _LENGTH_EXPONENT for _, scope in records.parents)
    share_of_data = _share_of_data(record_of_node)
    worth = list_worth(
        log_share_of_data=log(share_of_data + _LEAST_COUNTED_SHARE),
        log_amount_of_text=log(1 + amount),
        log_fields=log(field_count),
        log_variety=log(min(suggestion.variety, _ENOUGH_VARIETY)),
        is_boilerplate=first_page.is_boilerplate[first_record.first],
    )
    name = record_name(first_page, first_record.first) if first_record.kind == SpanKind.NODE else "record"
    return RecordList(name, learned.rule, columns, field_count, records, record_of_node, share_of_data, worth)


def lists_on(pages: Evaluator, most_tried: int = _MOST_TRIED, *, stops_early: bool = True) -> list[RecordList]:
    """Return the lists that were tried and have fields, the best first. Training needs to see poor lists too."""
    suggestions, lists, tries = ListFinder(pages.samples).suggestions(), list[RecordList](), 0
    least_promise = 0.0
    for suggestion in suggestions:
        if tries == most_tried or suggestion.promise < least_promise:
            break
        if not any(known.has_as_records(pages.samples[suggestion.page], suggestion.anchors) for known in lists):
            tries += 1
            if found := _try_list(pages, suggestion):
                lists.append(found)
                if stops_early and found.share_of_data > _MOST_OF_THE_DATA and found.field_count == _ENOUGH_FIELDS:
                    break
                if stops_early:
                    least_promise = least_promise or _LEAST_PROMISE * suggestion.promise
    return sorted(lists, key=lambda found: found.worth.total, reverse=True)
