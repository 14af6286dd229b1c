"""Chooses a template's fields from its schema.org items, its other fields and its main list."""

from collections import Counter
from collections.abc import Sequence

from fastwrap.induction.discover.column_finder import ColumnFinder
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.discover.field_drafts import DraftField, draft_fields
from fastwrap.induction.discover.item_fields import item_fields
from fastwrap.induction.discover.main_list import RecordList, lists_on, some_records
from fastwrap.induction.discover.naming import UNNAMED
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.proposals import css, selecting
from fastwrap.induction.sample_pages import SamplePage

# These count columns of the output. A price or a date has two: its text and its value.
_WIDTH, _WIDTH_OF_MAIN_LIST, _WIDTH_OF_OTHER_LIST, _WIDTH_FROM_ITEMS = 15, 9, 4, 8
_WIDTH_BESIDE_MAIN_LIST = 5
_RUNNERS_UP = 3
_LIST_PAGE_SHARE = 0.5  # of its data that a page of listings has in the list
_LIST_SHARE_ON_A_PRODUCT_PAGE = 0.8  # the page model takes some listings for product pages
_LEAST_LIST_SHARE = 0.15  # of its data; a list with less is a runner-up
_LEAST_FIELDS_OF_A_TRUE_LIST = 3  # with fewer, the records may be rows of a label and a value
_MOST_MENTIONS_OF_A_LABEL = 2


def _is_field_of_page(column: Column, samples: Sequence[SamplePage], main_list: RecordList) -> bool:
    """Return whether a column stands outside the list. A row of the list that has a label of its own counts too."""
    page, value = column.first
    has_label_of_its_own = (
        len(column.values) > len(samples) / 2
        and column.label
        and samples[page].text.count(column.label) <= _MOST_MENTIONS_OF_A_LABEL
    )
    return bool(has_label_of_its_own) or value.first not in main_list.record_of_node[samples[page]]


def _page_fields(
    pages: Evaluator, from_items: Sequence[DraftField], columns: Sequence[Column], width: int
) -> list[DraftField]:
    """Return the fields from the pages' items, and then those from their text."""
    samples = pages.samples
    fields = list(from_items[: min(_WIDTH_FROM_ITEMS, width)])
    fields += draft_fields(pages, columns, width - len(fields), _RUNNERS_UP, beside=fields)
    headlines = [sample.text_of(sample.names.index("h1")) for sample in samples if "h1" in sample.names]
    if len(set(headlines)) == len(samples) and all(
        field.name != "title" and field.sample != headlines[0] for field in fields
    ):
        fields.insert(0, DraftField("title", selecting(css("h1")), is_one=True, sample=headlines[0]))
    return fields


def _list_field(found: RecordList, width: int, runners_up: int) -> DraftField:
    fields = draft_fields(some_records(found.records), found.columns, width, runners_up)
    return DraftField(found.name, found.rule, is_one=False, fields=tuple(fields))


def _is_worth_keeping(side_list: DraftField, found: RecordList) -> bool:
    """Comments and reviews are, and so is a list in the page's content. Teasers of other pages are not."""
    names = {field.name for field in side_list.fields if not field.is_runner_up} - {UNNAMED}
    return {"author", "text"} <= names or (len(names) >= _LEAST_FIELDS_OF_A_TRUE_LIST and not found.is_boilerplate)


def _is_about_one_thing(from_items: Sequence[DraftField]) -> bool:
    return any(field.name in ("price", "sku", "ingredients") for field in from_items)


def _is_list_page(samples: Sequence[SamplePage], from_items: Sequence[DraftField], found: RecordList) -> bool:
    """The comments may be longer than a recipe, so the page's items and its kind say what the page is about."""
    [(kind, count)] = Counter(sample.page_data["kind"] for sample in samples).most_common(1)
    is_agreed = 2 * count > len(samples)
    if is_agreed and kind == "forum":
        return found.field_count >= _LEAST_FIELDS_OF_A_TRUE_LIST or found.share_of_data > _LIST_PAGE_SHARE
    if _is_about_one_thing(from_items) or (kind in ("article", "documentation") and found.is_boilerplate):
        return False
    return found.share_of_data > (
        _LIST_SHARE_ON_A_PRODUCT_PAGE if is_agreed and kind == "product" else _LIST_PAGE_SHARE
    )


def fields_of(samples: Sequence[SamplePage]) -> list[DraftField]:
    """Return the fields for some pages of one template, the most telling first."""
    pages = Evaluator(samples)
    from_items, columns = item_fields(samples), ColumnFinder(pages.parents).columns()
    lists = lists_on(pages, most_tried=1) if _is_about_one_thing(from_items) else lists_on(pages)
    if not lists:
        return _page_fields(pages, from_items, columns, _WIDTH)
    main_list, share = lists[0], lists[0].share_of_data
    is_list_page = _is_list_page(samples, from_items, main_list)
    if is_list_page or main_list.field_count >= _LEAST_FIELDS_OF_A_TRUE_LIST:
        columns = [column for column in columns if _is_field_of_page(column, samples, main_list)]
    if not is_list_page:
        listed = _list_field(main_list, _WIDTH_OF_OTHER_LIST, runners_up=0)
        listed = listed._replace(is_runner_up=share < _LEAST_LIST_SHARE or not _is_worth_keeping(listed, main_list))
        of_page = _page_fields(pages, from_items, columns, _WIDTH - listed.width)
        if sum(field.width for field in of_page) > 1 or share < _LEAST_LIST_SHARE:  # otherwise the list is all there is
            return [*of_page, listed] if listed.fields else of_page
    listed = _list_field(main_list, _WIDTH_OF_MAIN_LIST, _RUNNERS_UP)
    if not listed.fields:
        return _page_fields(pages, from_items, columns, _WIDTH)
    return [listed, *_page_fields(pages, from_items, columns, _WIDTH_BESIDE_MAIN_LIST)]
