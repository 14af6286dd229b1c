"""Says why an input gave no page. That is no fault, as nothing was lost, but it is hardly what its user meant."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from fastwrap._core import PageBatch
from fastwrap.base.events import NOT_HTML, OTHER_URL, Fault
from fastwrap.sources.inputs import Input

ALL_INPUTS = "the inputs"


def no_page_in(name: str, skipped: Counter[str]) -> Fault:
    commonest = sorted(skipped, key=lambda reason: (-skipped[reason], reason))[:5]
    reasons = ", ".join(f"{skipped[reason]:,} {reason}" for reason in commonest)
    if NOT_HTML.reason in skipped:
        reasons += " (--type chooses among html, xml, json and pdf)"
    return Fault(name, None, f"no page was found; skipped: {reasons}" if reasons else "no page was found")


def is_worth_telling(source: Input, skipped: Counter[str]) -> bool:
    """Other files in a folder are to be expected, and so is an input that a URL filter leaves nothing of."""
    return source.is_named and OTHER_URL.reason not in skipped


def watched(batches: Iterable[PageBatch], source: Input, tell: Callable[[Fault], object]) -> Iterator[PageBatch]:
    """The batches of one whole input."""
    rest, skipped = iter(batches), Counter[str]()
    for pages in rest:
        yield pages
        if pages or pages.faults:
            yield from rest
            return
        skipped.update(pages.skipped)
    if is_worth_telling(source, skipped):
        tell(no_page_in(source.name, skipped))
