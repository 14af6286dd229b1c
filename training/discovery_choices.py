"""Lets `discover` look at a site's pages, and finds the merit of its columns, lists and signs from their labels."""

import random
from statistics import fmean

from fastwrap.induction.discover.column_finder import ColumnFinder
from fastwrap.induction.discover.column_worth import worth_of
from fastwrap.induction.discover.main_list import lists_on, some_records
from fastwrap.induction.discover.matches import signs_on
from fastwrap.induction.discover.tasks import DRAFTED_FROM
from fastwrap.induction.evaluator import Evaluator
from testbed.metrics import without_spaces

from .fitting import Choice, Option
from .learning_choices import records_f1, sample_of

_LEAST_MERIT = 0.6  # from which a column is a labelled field


def _samples(site):
    return {sample_of(page.html()): page for page in site.pages[:DRAFTED_FROM]}


def _list_merit(found, pages):
    records = found.records.parents
    return fmean(
        records_f1([record.scope for record in records if record.sample is sample], page.records)
        for sample, page in pages.items()
    )


def of_lists(site, sites):  # noqa: ARG001
    if site.collection not in ("listings", "forums"):
        return []
    pages = _samples(site)
    merits = [(found, _list_merit(found, pages)) for found in lists_on(Evaluator(list(pages)), 5, stops_early=False)]
    options = [Option(found.worth.features(), merit, merit) for found, merit in merits]
    return [Choice(site.name, options)] if len(options) > 1 else []


def _column_merit(column, parents, wanted_by_sample):
    """Return the share of the parent instances in which the column's first value is a labelled one."""
    values = ((parents[number].sample, matches[0].text) for number, matches in column.values.items())
    return sum(without_spaces(text) in wanted_by_sample[sample] for sample, text in values) / len(parents)


def of_columns(site, sites):  # noqa: ARG001
    """Each labelled field should rank above the columns that have no label."""
    if site.collection == "redesigns":
        return []
    pages = _samples(site)
    evaluator = Evaluator(list(pages))
    if site.collection in ("listings", "forums"):
        if not (lists := lists_on(evaluator)):
            return []
        evaluator = some_records(max(lists, key=lambda found: _list_merit(found, pages)).records)
    columns = ColumnFinder(evaluator.parents).columns()
    features = [worth_of(column, evaluator.parents).features() for column in columns]
    right_by_field = []
    for field in dict.fromkeys(field for page in pages.values() for field in page.columns()):
        wanted = {sample: set(map(without_spaces, page.columns().get(field, ()))) for sample, page in pages.items()}
        merits = [_column_merit(column, evaluator.parents, wanted) for column in columns]
        right_by_field.append([index for index, merit in enumerate(merits) if merit >= _LEAST_MERIT])
    labelled = {index for right in right_by_field for index in right}
    others = [Option(features[index], 0, index) for index in range(len(columns)) if index not in labelled]
    weight = 0.3 if site.collection == "recipes" else 1  # those sites are many, and have only two pages
    return [
        Choice(site.name, [*(Option(features[index], 1, "right") for index in right), *others], weight)
        for right in right_by_field
        if right
    ]


def of_signs(site, sites):
    """A sign of one page is right if the site's other pages have it, and pages of other sites do not."""
    if site.collection == "redesigns":
        return []
    first, *others = (signs_on(sample) for sample in _samples(site))
    strangers = random.Random(site.name).sample([other for other in sites if other.name != site.name], 3)
    foreign = set().union(*(signs_on(sample_of(stranger.pages[0].html())) for stranger in strangers))
    options = []
    for sign, cost in first.items():
        merit = 0 if sign in foreign else fmean(sign in signs for signs in others)
        options.append(Option(cost.features(), merit, merit))
    return [Choice(site.name, options)]
