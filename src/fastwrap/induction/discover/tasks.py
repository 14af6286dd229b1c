"""The two tasks that workers do for a template: finding its signs, and drafting and checking its wrapper.

Each task returns the template's `number` with its result.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.elog.program import Directive
from fastwrap.engine.page import parsed
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.discover.draft_text import text_of_draft, with_distinct_names
from fastwrap.induction.discover.drafting import fields_of
from fastwrap.induction.discover.matches import Signs, signs_of
from fastwrap.induction.discover.stability import stable_fields
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.sources.locations import without_secrets

DRAFTED_FROM = 4  # sample pages; the draft is checked on the others

_SHOWN_ROWS = 5


class Draft(NamedTuple):
    text: str = ""  # empty if the template has no field
    rows: tuple[dict[str, Any], ...] = ()
    failure: str = ""


def find_signs(limits: Limits, number: int, captures: Sequence[Capture]) -> tuple[int, Signs]:
    return number, signs_of([SamplePage(parsed(capture, limits)) for capture in captures])


def _draft(captures: Sequence[Capture], match_lines: Sequence[Directive], limits: Limits) -> Draft:
    pages = [parsed(capture, limits) for capture in captures]
    own, further = pages[:DRAFTED_FROM], pages[DRAFTED_FROM:]
    fields = list(with_distinct_names(fields_of([SamplePage(page) for page in own])))
    fields = stable_fields(fields, own, further, limits) if fields else []
    if all(field.is_runner_up for field in fields):
        return Draft()
    wrapper = Wrapper(text_of_draft(fields, match_lines), "a draft", limits)
    if not all(map(wrapper.matches, pages)):
        return Draft(failure="its @match lines reject one of its own pages")
    rows = []
    for capture, page in list(zip(captures, pages, strict=True))[-_SHOWN_ROWS:]:
        name = {"_url": without_secrets(capture.url)} if capture.url else {"_source": without_secrets(capture.source)}
        rows.append(name | wrapper.extract(page))
    return Draft(wrapper.text, tuple(rows))


def draft_wrapper(
    limits: Limits, number: int, captures: Sequence[Capture], match_lines: Sequence[Directive]
) -> tuple[int, Draft]:
    try:
        return number, _draft(captures, match_lines, limits)
    except Exception as error:  # whatever one template's pages cause, the other templates still get their wrappers
        return number, Draft(failure=str(error).partition("\n")[0] or type(error).__name__)
