"""Puts a template's wrapper together from its schema.org items, its other fields and its main list."""

from collections.abc import Sequence

from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, unused_name
from fastwrap.elog.directives import type_directive
from fastwrap.induction.discover.column_finder import ColumnFinder
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.discover.field_drafts import DraftField, draft_fields
from fastwrap.induction.discover.item_fields import item_fields
from fastwrap.induction.discover.main_list import RecordList, lists_on
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.proposals import css, selecting
from fastwrap.induction.sample_pages import SamplePage

_MOST_FIELDS, _MOST_BESIDE_A_LIST, _MOST_FROM_ITEMS = 30, 16, 12
_LIST_PAGE_SHARE = 0.5  # of its data that a page of listings has in the list
_LEAST_FIELDS_OF_A_TRUE_LIST = 3  # with fewer, the records may be rows of a label and a value
_MOST_MENTIONS_OF_A_LABEL = 2


def _is_field_of_page(column: Column, samples: Sequence[SamplePage], main_list: RecordList) -> bool:
    """Return whether a column stands outside the list. A row of the list that has a label of its own counts too."""
    page, value = column.first
    has_label_of_its_own = column.label and samples[page].text.count(column.label) <= _MOST_MENTIONS_OF_A_LABEL
    return bool(has_label_of_its_own) or value.first not in main_list.record_of_node[samples[page]]


def _plain_fields(pages: Evaluator, columns: Sequence[Column], most: int) -> list[DraftField]:
    samples = pages.samples
    visible = list(draft_fields(pages, columns, most))
    if len(samples) == 1 and "h1" in samples[0].names:  # one page cannot show that its headline varies
        headline = samples[0].text_of(samples[0].names.index("h1"))
        visible.insert(0, DraftField("title", selecting(css("h1")), is_one=True, sample=headline))
    stated = item_fields(samples)[:_MOST_FROM_ITEMS]
    stated_values = {without_spaces(field.sample) for field in stated}
    return [*stated, *(field for field in visible if without_spaces(field.sample) not in stated_values)][:most]


def fields_of(samples: Sequence[SamplePage]) -> list[DraftField]:
    """Return the fields for some pages of one template, the most telling first."""
    pages = Evaluator(samples)
    columns = ColumnFinder(pages.parents).columns()
    if not (lists := lists_on(pages)):
        return _plain_fields(pages, columns, _MOST_FIELDS)
    main_list = lists[0]
    is_list_page = main_list.share_of_data() > _LIST_PAGE_SHARE
    if is_list_page or len(main_list.field.fields) >= _LEAST_FIELDS_OF_A_TRUE_LIST:
        columns = [column for column in columns if _is_field_of_page(column, samples, main_list)]
    if is_list_page:
        return [main_list.field, *_plain_fields(pages, columns, _MOST_BESIDE_A_LIST)]
    return [*_plain_fields(pages, columns, _MOST_FIELDS), main_list.field]


def add_fields(assembly: Assembly, fields: Sequence[DraftField], parent: str) -> None:
    """Add the fields' rules below the pattern `parent`. A field that keeps its text gives `price` and `price_text`."""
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
    """Return the program for some pages of one template. It has no rule if nothing varies among them."""
    assembly = Assembly()
    add_fields(assembly, fields_of(samples), elog.DOCUMENT)
    return assembly.program()
