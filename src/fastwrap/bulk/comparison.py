"""What has gone wrong that no single rate shows: a host unlike the others, and a run unlike an earlier one."""

import json
import os
from collections.abc import Iterator, Mapping
from math import sqrt
from statistics import NormalDist

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.bulk.report import KINDS, NO_WRAPPER, Report, Share

_LEAST_DEVIATIONS = 3.0  # so that chance alone seldom moves a rate that far
_LEAST_SHIFT = 0.1
_LEAST_SHIFT_OF_A_KIND = 0.3  # a title may well be long or short
_LEAST_PAGES = 3
_LEAST_PAGES_WITH_LISTS, _SHARE_OF_RECORDS_LEFT = 10, 0.25  # the length of a list varies much from page to page
_FALSE_ALARMS = 0.01  # the share of unchanged runs in which chance may move some fill rate too far
_MOST_COUNTED_PER_PAGE = 3  # records; those of one page tend to be filled or empty together

Rate = tuple[float, float]  # of how many, and how many


def _share(rate: Rate) -> float:
    return rate[1] / rate[0] if rate[0] else 0.0


def _differ(first: Rate, second: Rate, least: float, deviations: float = _LEAST_DEVIATIONS) -> bool:
    """Return whether two rates differ by at least that much, and by more than chance explains."""
    if not first[0] or not second[0]:
        return False
    pooled = min(_share((first[0] + second[0], first[1] + second[1])), 1)
    gap = abs(_share(first) - _share(second))
    return gap >= least and gap >= deviations * sqrt(pooled * (1 - pooled) * (1 / first[0] + 1 / second[0]))


def outliers(report: Report) -> list[str]:
    """Find the hosts of a run that give far less data than the other hosts.

    A host is reported if it fills a field less than half as often as the other hosts together, and the gap is at least
    40 percentage points and three standard deviations. A host is also reported if it gives no row from three or more
    pages, while the other hosts give at least one row for every two pages.

    Args:
        report: The report of a run.

    Returns:
        A sentence for each finding, starting with the host that has the most pages.
    """
    found = []
    for host, share in sorted(report.hosts.items(), key=lambda pair: -pair[1].pages):
        if not share.rows and share.pages >= _LEAST_PAGES and 2 * report.rows >= report.pages - share.pages > 0:
            found.append(f"{host} gives no row from {share.pages:,} pages")
        lows = []
        for name, own in share.fields.items():
            rest = report.fields[name].seen - own[0], report.fields[name].filled - own[1]
            if 2 * _share(own) < _share(rest) and _differ(own, rest, 0.4):
                lows.append(f"{name} in {own[1]:,} of {own[0]:,}, against {_share(rest):.0%} elsewhere")
        if lows:
            found.append(f"{host} has {'; '.join(lows)}")
    return found


def read_report(path: str | os.PathLike[str]) -> Report:
    try:
        with open(path, "rb") as file:
            report = Report.from_json(json.loads(text_of(file.read())))
        if not all(isinstance(count, int) for field in report.fields.values() for count in (*field, report.pages)):
            raise ValueError
    except OSError as error:
        raise FastwrapError(f"{os.fspath(path)}: cannot read the report: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FastwrapError(f"{os.fspath(path)}: this is not a report that --report wrote") from None
    return report


def _deviations_for(comparisons: int) -> float:
    """Among many comparisons, some reach three standard deviations by chance. This is Bonferroni's correction."""
    return max(_LEAST_DEVIATIONS, NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(comparisons, 1)))


def _as_independent(rate: Rate, pages: int) -> Rate:
    counted = min(rate[0], _MOST_COUNTED_PER_PAGE * pages)
    return counted, counted * _share(rate)


def _moved_mix(before: Report, now: Report, name: str) -> float:
    """Return how far a field's rates can move just because the wrappers that have it got other shares of the pages."""
    shares = []
    for report in (before, now):
        seen = {wrapper: share.fields[name][0] for wrapper, share in report.wrappers.items() if name in share.fields}
        total = max(sum(seen.values()), 1)
        shares.append({wrapper: count / total for wrapper, count in seen.items()})
    earlier, later = shares
    return sum(abs(earlier.get(wrapper, 0) - later.get(wrapper, 0)) for wrapper in earlier | later) / 2


def _lost_records(before: Share, now: Share, where: str) -> Iterator[str]:
    """Yield a sentence if a page's list of records has become far shorter. A field is counted once in each record."""
    for name in now.fields if min(before.pages, now.pages) >= _LEAST_PAGES_WITH_LISTS else ():
        earlier, later = before.fields.get(name, (0, 0))[0] / before.pages, now.fields[name][0] / now.pages
        if earlier > 1 and later < _SHARE_OF_RECORDS_LEFT * earlier:
            yield f"a page{where} has {later:.3g} records with the field {name}, and had {earlier:.3g}"
            return


def _fill_has_moved(before: Share, now: Share, name: str, deviations: float, moved_mix: float) -> bool:
    earlier, later = before.fields.get(name, (0, 0)), now.fields[name]
    if not later[1] and _share(earlier) > 1 - _LEAST_SHIFT:  # a lost field is worth an alarm even on one page
        return _differ(earlier, later, _LEAST_SHIFT)
    rates = _as_independent(earlier, before.pages), _as_independent(later, now.pages)
    return _differ(*rates, _LEAST_SHIFT + moved_mix, deviations)


def _shifts_of_share(
    before: Share, now: Share, where: str, deviations: float, moved_mix: Mapping[str, float]
) -> Iterator[str]:
    if min(before.pages, now.pages) >= _LEAST_PAGES:
        rates = before.rows / before.pages, now.rows / now.pages
        if max(rates) > 2 * min(rates) and max(rates) * min(before.pages, now.pages) >= _LEAST_PAGES:
            yield f"a page{where} gives {rates[1]:.3g} rows, and gave {rates[0]:.3g}"
        elif not any(moved_mix.values()):
            yield from _lost_records(before, now, where)
    for name, own in now.fields.items():
        if _fill_has_moved(before, now, name, deviations, moved_mix.get(name, 0)):
            yield f"{name} is filled in {_share(own):.0%}{where}, and was in {_share(before.fields[name]):.0%}"


def _parts_in_both(before: Report, now: Report) -> Iterator[tuple[Share, Share, str]]:
    """Yield the shares of each host and each wrapper that both runs have, with words that name it."""
    for word, earlier, later in (("on", before.hosts, now.hosts), ("with", before.wrappers, now.wrappers)):
        if len(earlier | later) > 1:
            yield from ((earlier[name], later[name], f" {word} {name}") for name in later if name in earlier)


def _shifts_of_values(name: str, before: Report, now: Report, moved_mix: float) -> Iterator[str]:
    earlier, own = (
        (field_report.filled + field_report.mistyped, field_report.mistyped)
        for field_report in (before.fields[name], now.fields[name])
    )
    if _differ(earlier, own, _LEAST_SHIFT + moved_mix) and _share(own) > _share(earlier):
        yield f"{name} fails its type in {_share(own):.0%}, and did in {_share(earlier):.0%}"
    if name in before.kinds and name in now.kinds:
        rates = [[(sum(report.kinds[name]), count) for count in report.kinds[name]] for report in (before, now)]
        kind, earlier, own = max(zip(KINDS, *rates, strict=True), key=lambda each: _share(each[2]) - _share(each[1]))
        if _differ(earlier, own, _LEAST_SHIFT_OF_A_KIND + moved_mix):
            yield f"{name} holds {kind} in {_share(own):.0%}, and did in {_share(earlier):.0%}"


def _silences(before: Report, now: Report) -> Iterator[str]:
    """Yield a sentence for each wrapper and host that gave rows, still has pages, and gives none."""
    for wrapper, pages in now.silent_wrappers().items():
        if wrapper in before.wrappers and (rows := before.wrappers[wrapper].rows):
            yield f"the wrapper {wrapper} gives no row from the {pages:,} pages that it could be for, and gave {rows:,}"
    for host, pages in now.silent_hosts().items():
        if host not in before.hosts or not (rows := before.hosts[host].rows):
            continue
        # One or two pages of a small host may well be others than last time.
        expected_rows = pages * rows / (before.hosts[host].pages + before.missed_by_host[host])
        if min(pages, expected_rows) >= _LEAST_PAGES or rows >= _LEAST_SHIFT * before.rows:
            yield f"{host} gives no row from {pages:,} pages, and gave {rows:,}"


def _skipped_share(report: Report, reason_start: str) -> tuple[int, int]:
    skipped = sum(count for reason, count in report.skipped.items() if reason.startswith(reason_start))
    return report.pages + skipped, skipped


def _shifts_of_skipped(before: Report, now: Report) -> Iterator[str]:
    """Yield a sentence if more pages are lost to a failed @match, or to a status such as 403."""
    for reason_start, words in ((NO_WRAPPER, "have no wrapper"), ("status ", "are skipped for their status")):
        earlier, later = _skipped_share(before, reason_start), _skipped_share(now, reason_start)
        if _differ(earlier, later, _LEAST_SHIFT) and _share(later) > _share(earlier):
            yield f"{_share(later):.0%} of the pages {words}, up from {_share(earlier):.0%}"


def shifts(baseline: Report | str | os.PathLike[str], now: Report) -> list[str]:
    """Compare a run's report with an earlier one, and describe what has changed, as `--baseline` does.

    The comparison covers missing fields, fill rates, rows per page, values that fail their type, the kinds of values
    in each field, wrappers and hosts that no longer give rows, and skipped pages.

    Args:
        baseline: The earlier report, or the path of a file that `--report` wrote.
        now: The report of the current run.

    Returns:
        A sentence for each change. The list is empty if nothing has changed enough to count.

    Raises:
        FastwrapError: The baseline's file cannot be read, or is not a report.

    Examples:
        >>> archive = "examples/shop/shop.warc.gz"
        >>> before = fastwrap.run(fastwrap.build({"name": "h1"}), archive, "before.jsonl", jobs=1)
        >>> now = fastwrap.run(fastwrap.build({"name": "h6"}), archive, "now.jsonl", jobs=1)
        >>> fastwrap.shifts(before, now)
        ['name is filled in 0%, and was in 100%']
    """
    before = baseline if isinstance(baseline, Report) else read_report(baseline)
    found = [
        f"the baseline has the field {name}, and this run does not" for name in before.fields if name not in now.fields
    ]
    if before.pages > 0 == now.pages:
        found.append(f"no page was read, and the baseline has {before.pages:,}")
    found += _silences(before, now)
    found += _shifts_of_skipped(before, now)
    moved_mix = {name: _moved_mix(before, now, name) for name in now.fields if name in before.fields}
    parts = list(_parts_in_both(before, now))
    deviations = _deviations_for(len(now.fields) + sum(len(later.fields) for _, later, _ in parts))
    found += _shifts_of_share(before.whole, now.whole, "", deviations, moved_mix)
    found += (shift for name, moved in moved_mix.items() for shift in _shifts_of_values(name, before, now, moved))
    found += (
        shift for earlier, later, where in parts for shift in _shifts_of_share(earlier, later, where, deviations, {})
    )
    return found
