"""Carries out a click that adds a field or corrects one, and checks its outcome before the user sees it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastwrap._core import Instance, SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.program import DOCUMENT
from fastwrap.studio import edits, fields
from fastwrap.studio.anatomy import converted_field
from fastwrap.studio.drafts import Draft
from fastwrap.studio.effects import unreadable
from fastwrap.studio.marks import Mark, node_mark
from fastwrap.studio.pointing import Pointer
from fastwrap.studio.records import is_one_of_many, record_around
from fastwrap.studio.results import Results
from fastwrap.studio.samples import Samples

Request = Mapping[str, Any]


class Outcome(NamedTuple):
    draft: Draft
    pattern: str  # the field to select
    mark: Mark | None = None  # what a click was taken to mean


def with_key(draft: Draft, pattern: str, key: str) -> Draft:
    """Return the draft in which the pattern is written under the name that the user has typed."""
    key = key.strip()
    keys, parent = draft.program.marked("rename"), draft.shown_parent(pattern)
    siblings = (other for other in draft.places if other != pattern and draft.shown_parent(other) == parent)
    if any(keys.get(other, (other,))[0] == key for other in siblings):
        raise FastwrapError(f"There is a field {key} already. Choose another name.")
    return draft.changed(edits.with_directive(draft.program, "rename", pattern, None if key == pattern else (key,)))


def with_kind(draft: Draft, pattern: str, kind: str, samples: Samples, page: int) -> Draft:
    sample = samples.sample(page)
    images = [attributes for name, attributes in zip(sample.names, sample.attributes, strict=True) if name == "img"]
    return draft.changed(fields.with_kind(draft.program, pattern, kind, images))


def _instance_at(results: Results, samples: Samples, pattern: str, mark: Mark) -> Instance | None:
    """Return the field's place at a mark, if the engine writes it."""
    wanted = mark.found_on(samples.sample(mark.page))
    for instance, is_spare in results.places_of(pattern, mark.page):
        is_same_node = (
            instance.kind == "text"
            or mark.kind == SpanKind.TEXT
            or (instance.nodes and instance.nodes[0] == mark.first)
        )
        if not is_spare and (instance.start, instance.end) == (wanted.start, wanted.end) and is_same_node:
            return instance
    return None


def _check_value(results: Results, pattern: str, page: int, place: Instance) -> None:
    """Refuse a clicked place that lacks the field's attribute, or whose text is not of the field's type."""
    draft = results.draft
    if draft.places[pattern] != pattern and not place.children:
        value = fields.value_of(draft.program, pattern)
        kind = value.kind.replace("@", "attribute ") if value and value.kind else "value"
        raise FastwrapError(f"Nothing was changed, since there is no {kind} at that place.")
    value_type = draft.program.types().get(pattern)
    if value_type and results.value_at(pattern, page, place) is None:
        raise FastwrapError(f"That gives no value, since {unreadable(place.text, value_type.kind)}.")


def _checked(outcome: Outcome, before: Draft, samples: Samples) -> Outcome:
    """Run the changed wrapper. Refuse the change unless it does what the click said, and what earlier clicks said."""
    draft, pattern, clicked = outcome
    now, earlier = Results(draft, samples), Results(before, samples)
    for mark, is_right in reversed([*draft.memory.verdicts[pattern].items()]):
        instance = _instance_at(now, samples, pattern, mark)
        if mark == clicked and bool(instance) != is_right:
            raise FastwrapError(
                "Nothing was changed, since no rule gives that result. Try its parent, or a smaller part."
            )
        if mark == clicked and instance:
            _check_value(now, pattern, mark.page, instance)
        # An earlier example that a condition or the Elog tab has since undone does not count.
        if bool(instance) != is_right and bool(_instance_at(earlier, samples, pattern, mark)) == is_right:
            raise FastwrapError(f"Nothing was changed, since that would undo your click on page {mark.page + 1}.")
    return outcome


def corrected(draft: Draft, samples: Samples, pattern: str, mark: Mark, *, is_exact: bool, is_against: bool) -> Outcome:
    """Take a click as a further example of a field, or as a match that is wrong."""
    pattern = converted_field(draft.program, pattern)
    is_one = pattern in draft.program.marked("one")
    taught = Pointer(draft, samples, mark).teach(
        pattern, DOCUMENT, is_one=is_one, is_exact=is_exact, is_against=is_against
    )
    return _checked(Outcome(taught.draft, pattern, taught.mark), draft, samples)


def _takes_fields(draft: Draft, pattern: str, instance: Instance) -> bool:
    """A field that has parts is a record. So is a list of elements that hold several nodes."""
    if any(rule.parent == pattern for rule in draft.program.rules):
        return True
    is_plain_list = draft.places[pattern] == pattern and pattern not in draft.program.marked("one")
    return is_plain_list and pattern not in draft.program.types() and len(instance.nodes) > 2


def _record_holding(draft: Draft, samples: Samples, mark: Mark, root: str) -> str:
    """Return the innermost of the wrapper's records that holds the mark, or else the pattern of its page."""
    clicked, results, holders = mark.found_on(samples.sample(mark.page)), Results(draft, samples), []
    for pattern in draft.places:
        if pattern == root or draft.root_of(pattern) != root or draft.places[pattern] != pattern:
            continue
        for instance, _ in results.places_of(pattern, mark.page):
            is_in_text = (instance.start or 0) <= (clicked.start or 0) and (clicked.end or 0) <= (instance.end or 0)
            is_inside = is_in_text if mark.kind == SpanKind.TEXT else mark.first in instance.nodes[1:]
            if is_inside and instance.kind != "string" and _takes_fields(draft, pattern, instance):
                holders.append((len(instance.nodes), pattern))
    return min(holders, default=(0, root))[1]


def _node_of(samples: Samples, mark: Mark) -> int:
    return samples.sample(mark.page).leaf_at(mark.first) if mark.kind == SpanKind.TEXT else mark.first


def _with_record_around(draft: Draft, samples: Samples, mark: Mark, parent: str) -> tuple[Draft, str]:
    sample = samples.sample(mark.page)
    if not (record := record_around(sample, _node_of(samples, mark))):
        raise FastwrapError("That is in no repeated record.")
    pattern = edits.free_name(draft.program, "record")
    pointer = Pointer(draft, samples, node_mark(mark.page, sample, record.node))
    return pointer.teach(pattern, parent, is_one=False, is_exact=True).draft, pattern


def added(draft: Draft, samples: Samples, request: Request, mark: Mark) -> Outcome:
    """Add the field that the request describes as `new`. Where the user has not chosen, the click decides."""
    new, parent, before = request["new"], request["pattern"], draft
    if new.get("choosesParent"):
        parent = _record_holding(draft, samples, mark, draft.root_of(parent))
    if new.get("inRecord"):
        draft, parent = _with_record_around(draft, samples, mark, parent)
    is_one = new["one"]
    if is_one is None:
        is_at_top = draft.root_of(parent) == parent
        like_pages = [samples.sample(page) for page in samples.built_like(mark.page)[:1]]
        is_one = not (is_at_top and is_one_of_many(samples.sample(mark.page), _node_of(samples, mark), like_pages))
    pattern, pointer = edits.free_name(draft.program, new["name"]), Pointer(draft, samples, mark)
    draft, meant = pointer.teach(pattern, parent, is_one=is_one, is_exact=request.get("exact", False))
    kind = "image" if new["kind"] == "text" and pointer.is_on_an_image else new["kind"]
    draft = with_kind(with_key(draft, pattern, new["name"]), pattern, kind, samples, mark.page)
    return _checked(Outcome(draft, pattern, meant), before, samples)


def offered_record(outcome: Outcome, samples: Samples) -> dict[str, int] | None:
    """Return the repeated record around the click that made a new field of the page, if there is one."""
    draft, pattern, mark = outcome
    if not mark or mark.kind == SpanKind.RUN or draft.shown_parent(pattern) != draft.root_of(pattern):
        return None
    record = record_around(samples.sample(mark.page), _node_of(samples, mark))
    is_more_than_the_click = record and (mark.kind == SpanKind.TEXT or record.node < mark.first)
    return {"node": record.node, "count": record.peers} if record and is_more_than_the_click else None
