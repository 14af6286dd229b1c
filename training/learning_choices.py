"""Lets the learner learn from some pages of a site, and finds each rule's merit on the site's other pages."""

from statistics import fmean

from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap.induction.alignment import succession_cost, windows_for
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import MORE
from fastwrap.induction.record_judge import holds_window
from fastwrap.induction.record_search import learn_records
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Induction, Task
from fastwrap.induction.wanted_values import wanted_as
from testbed.corpus import as_example, without_scripts
from testbed.metrics import values_f1, without_spaces, word_f1
from testbed.redesign import redesigned

from .fitting import Choice, Option

_EXAMPLE_RECORDS = 3
_MOST_TEST_PAGES = 6
_SHARE_OF_REDESIGN = 0.15  # of a rule's merit; the rest is for the site's other pages as they are
_COMPARED_START = 30  # characters of a value that a record must hold


def sample_of(html):
    return SamplePage(fastwrap.Page(html))


def first_records(page, count=_EXAMPLE_RECORDS):
    return [{name: next(iter(values), None) for name, values in record.items()} for record in page.records[:count]]


def records_f1(matches, records):
    """A match is right if it holds the values of a labelled record that no earlier match has taken."""
    waiting = [
        [without_spaces(values[0])[:_COMPARED_START] for values in record.values() if values] for record in records
    ]
    for match in matches:
        text = without_spaces(match.text)
        if held := next((keys for keys in waiting if all(key in text for key in keys)), None):
            waiting.remove(held)
    return 2 * (len(records) - len(waiting)) / (len(matches) + len(records)) if matches or records else 1.0


def _merit_on_page(decision, matches_by_parent, page):
    if decision.is_record:
        return records_f1([match for matches in matches_by_parent for match in matches], page.records)
    written = (matches[:1] if decision.is_one else matches for matches in matches_by_parent)
    texts = [match.text for matches in written for match in matches if match.text.strip()]
    wanted = page.columns().get(decision.key, [])
    if decision.key == "text":
        return word_f1(" ".join(texts), " ".join(wanted))
    if decision.is_one and not page.records and wanted:  # a page may have several right values
        return max(values_f1(texts, [value]) for value in wanted)
    return values_f1(texts, wanted)


def _merits(decision, tests):
    """`tests` are pairs of a labelled page and a sample of it. Return each option's mean merit on them."""
    evaluator, merits = Evaluator([sample for _, sample in tests], decision.evaluator.rules), []
    for results in evaluator.try_all([rule for rule, _ in decision.options]):
        by_sample = {sample: [] for _, sample in tests}
        for parent, matches in zip(evaluator.parents, results, strict=True):
            by_sample[parent.sample].append(matches)
        merits.append(fmean(_merit_on_page(decision, by_sample[sample], page) for page, sample in tests))
    return merits


def _choices(site, shown, examples, *, prepare=bytes, has_unlabelled=False, weight=1.0):
    """Learn from the `shown` pages, whose values are the `examples`."""
    others = [page for page in site.pages if page not in shown and (page.fields or page.records)]
    tests = [(page, sample_of(prepare(page.html()))) for page in others[:_MOST_TEST_PAGES]]
    unlabelled = [sample_of(prepare(page.html())) for page in others[-3:]] if has_unlabelled else []
    task = Task(
        [(sample_of(prepare(page.html())), values) for page, values in zip(shown, examples, strict=True)], unlabelled
    )
    _, html = html_to_unicode(None, prepare(others[0].html()))
    redesign = [(others[0], sample_of(redesigned(html)))]
    for decision in Induction(task, is_thorough=True).decisions:
        options = []
        for (_, cost), today, later in zip(
            decision.options, _merits(decision, tests), _merits(decision, redesign), strict=True
        ):
            merit = round((1 - _SHARE_OF_REDESIGN) * today + _SHARE_OF_REDESIGN * later, 2)
            options.append(Option(cost.features(), merit, merit))
        if len({option.merit for option in options}) > 1:
            yield Choice(site.name, options, weight)


def _open_ended(example):
    return {name: [*value[:2], MORE] if isinstance(value, list) else value for name, value in example.items()}


def _of_details(site):
    for first, count in ((0, 1), (1, 1), (2, 2), (4, 3)):
        shown = site.pages[first : first + count]
        examples = [as_example(page.fields, prefers_single=True) for page in shown]
        if any(isinstance(value, list) and value for example in examples for value in example.values()):
            examples = [page.fields for page in shown]
        yield from _choices(site, shown, examples, has_unlabelled=first % 2 == 1 or count == 2, weight=0.5)


def _of_two_pages(site):
    first, second = site.pages
    weight = 0.2 if site.collection == "redesigns" else 0.5  # few rules outlast a real redesign
    yield from _choices(site, [first], [as_example(first.columns())], weight=weight)
    if site.collection == "recipes":
        yield from _choices(site, [second], [as_example(second.columns())], weight=weight)
        yield from _choices(site, [first], [as_example(first.columns())], prepare=without_scripts, weight=weight)
        yield from _choices(
            site, [second], [_open_ended(as_example(second.columns()))], prepare=without_scripts, weight=weight
        )


def _pages_with_lists(site):
    return [page for page in site.pages if len(page.records) >= _EXAMPLE_RECORDS][:2]


def of_rules(site, sites):  # noqa: ARG001
    if site.collection == "swde":
        return list(_of_details(site))
    if site.collection in ("recipes", "redesigns"):
        return list(_of_two_pages(site))
    return [
        choice
        for page in _pages_with_lists(site)
        for count in (2, _EXAMPLE_RECORDS)
        for choice in _choices(site, [page], [{"record": first_records(page, count)}])
    ]


def _window_choices(site, page):
    """Where the learner's rule finds all of a page's records, it also tells which window is right for each."""
    pages = Evaluator([sample := sample_of(page.html())])
    learned = learn_records(pages, "record", {0: {"record": first_records(page)}})
    [[matches]] = pages.try_all([learned.rule]) if learned else [[[]]]
    if records_f1(matches, page.records) < 1:
        return
    previous = None
    for match, record in zip(matches, first_records(page, 10), strict=False):
        windows = windows_for(pages.parents[0], [wanted_as(sample, text) for text in record.values() if text])
        later = [window for window in windows if not previous or previous.closing <= window.opening]
        costs = [
            window.cost + succession_cost(sample, previous, window) if previous else window.cost for window in later
        ]
        are_right = [holds_window(sample, match, window) for window in later]
        if not any(are_right):
            return
        if not all(are_right):
            options = [
                Option(cost.features(), is_right, is_right) for cost, is_right in zip(costs, are_right, strict=True)
            ]
            yield Choice(site.name, options, 0.3)
        right = (index for index, is_right in enumerate(are_right) if is_right)
        previous = later[min(right, key=lambda index: costs[index].total)]


def of_windows(site, sites):  # noqa: ARG001
    return [choice for page in _pages_with_lists(site) for choice in _window_choices(site, page)]
