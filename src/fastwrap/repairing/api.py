"""Holds `fastwrap.repair`, which repairs a wrapper's fields and then its @match lines."""

from collections.abc import Iterable
from difflib import unified_diff
from itertools import islice
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Html
from fastwrap.elog import program as elog
from fastwrap.engine.page import Given, Page, as_page
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.repairing.grafting import marker_of, rewritten
from fastwrap.repairing.repairer import FieldRepair, Repairer
from fastwrap.repairing.site_pages import SitePages

MOST_PAGES = 20  # old ones, and new ones


class Repaired(NamedTuple):
    """The result of `repair`: the new wrapper, and what happened to each field.

    Attributes:
        wrapper: The wrapper with the added rules.
        fields: An entry for each field, with a `name`, a `state`, a `confidence` and a `remark`. The state is
            `"works"`, `"repaired"` or `"broken"`. The confidence is the share of the field's values on the new pages
            that is expected to be right, or `None` if there is no estimate. The remark is a value from a new page, a
            count of records, or the reason why the field is broken. If a new page fails the wrapper's `@match` lines,
            there can also be an entry named `@match`.
        change: A unified diff from the old wrapper to the new one. It is empty if nothing changed.
    """

    wrapper: Wrapper
    fields: list[FieldRepair]
    change: str  # as a unified diff

    @property
    def broken(self) -> list[str]:
        """The names of the fields that could not be repaired."""
        return [field.name for field in self.fields if field.state == "broken"]


def _samples(pages: Iterable[Given], age: str, wrapper: Wrapper) -> list[SamplePage]:
    given = [pages] if isinstance(pages, Html | Page | Capture) else islice(pages, MOST_PAGES)
    if not (samples := [SamplePage(as_page(page, None, None, wrapper.limits), age) for page in given]):
        raise FastwrapError(f"there is no {age} page")
    return samples


def _as_parents(samples: list[SamplePage]) -> list[ParentInstance]:
    return [ParentInstance(sample, sample.whole) for sample in samples]


def _matching(wrapper: Wrapper, old: list[SamplePage], new: list[SamplePage]) -> tuple[Wrapper, list[FieldRepair]]:
    """Give each @match that the new pages fail an alternative. Return the wrapper, and a note if any page failed."""
    if not (lost := [sample for sample in new if not wrapper.matches(sample.page)]):
        return wrapper, []
    marker = marker_of(_as_parents(lost), _as_parents(old))

    def widened(line: elog.Directive) -> elog.Directive:
        path = line.path if line.name == "match" and not line.values else None
        if (
            marker
            and isinstance(path, elog.Selector)
            and path.language == "css"
            and not all(sample.page.css(path.text) for sample in lost)
        ):
            return line._replace(path=path._replace(text=f"{path.text}, {marker}"))
        return line

    program = wrapper.compiled.program
    changed = rewritten(wrapper, program._replace(directives=tuple(map(widened, program.directives))))
    if all(changed.matches(sample.page) for sample in lost):
        return changed, [FieldRepair("@match", "repaired", None, f"also takes pages with {marker}")]
    return wrapper, [FieldRepair("@match", "broken", None, f"it does not take {len(lost)} of the new pages")]


def repair(wrapper: Wrapper, old: Iterable[Given], new: Iterable[Given]) -> Repaired:
    """Add rules to a wrapper so that it also works on a site's pages after a redesign.

    The pages need no labels, and the new pages need not show the same things as the old ones. The repaired wrapper
    gives the same records on the old pages as before.

    Args:
        wrapper: The wrapper to repair. This object is not changed.
        old: Pages on which the wrapper works. Only the first 20 are read.
        new: Pages from after the redesign. Only the first 20 are read.

    Returns:
        The new wrapper and the state of each field. A field that cannot be repaired raises no error, so look at
        `broken`.

    Raises:
        FastwrapError: The wrapper follows links or finds nothing on the old pages, or `old` or `new` is empty.

    Examples:
        >>> wrapper = fastwrap.learn("examples/redesign/lumen.jsonl").wrapper
        >>> old, new = fastwrap.read("examples/sites/lumen"), fastwrap.read("examples/redesign/pages")
        >>> fastwrap.repair(wrapper, old, new).broken
        []
    """
    if not isinstance(wrapper, Wrapper):
        raise TypeError(f"expected a Wrapper, not {type(wrapper).__name__}; fastwrap.load reads one from a file")
    if wrapper.compiled.follows_links:
        raise FastwrapError("this wrapper follows links, and only one for a single kind of page can be repaired")
    old_samples, new_samples = _samples(old, "old", wrapper), _samples(new, "new", wrapper)
    pages = SitePages(wrapper, old_samples, new_samples)
    if not pages.has_old_values:
        raise FastwrapError("the wrapper finds nothing on the old pages, so they cannot show what to look for")
    repairer = Repairer(pages)
    fields = repairer.repair()
    changed, notes = repairer.wrapper, list[FieldRepair]()
    if any(field.state != "broken" for field in fields):
        changed, notes = _matching(changed, old_samples, new_samples)
    lines = unified_diff(wrapper.text.splitlines(), changed.text.splitlines(), "old", "new", n=1, lineterm="")
    return Repaired(changed, fields + notes, "".join(f"{line}\n" for line in lines))
