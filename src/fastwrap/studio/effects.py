"""Says what a change did to a field on all the sample pages, since the user sees only one of them."""

from fastwrap.analysis.text import shortened
from fastwrap.elog.program import DOCUMENT
from fastwrap.studio.results import Results, is_filled

_LONGEST_QUOTED = 40  # characters
_TYPES = {
    "integer": "a whole number",
    "datetime": "a date and time with a time zone",
    "boolean": "yes or no",
    "url": "a web address",
}


def unreadable(text: str, kind: str) -> str:
    """Return the clause that says that a text is not of a type."""
    return f"“{shortened(text, _LONGEST_QUOTED)}” cannot be read as {_TYPES.get(kind, f'a {kind}')}"


def _why_empty(before: Results, after: Results, pattern: str, lost_value: object) -> str:
    """Return the reason, if it is that the field's type or the wrapper's language has changed."""
    old, new = before.draft.program, after.draft.program
    locales = [[directive.values[0] for directive in program.each("locale")] for program in (old, new)]
    value_type = new.types().get(pattern)
    if not value_type or (value_type == old.types().get(pattern) and locales[0] == locales[1]):
        return ""
    example = lost_value[0] if isinstance(lost_value, list) else lost_value
    language = f" in the language {locales[1][0]}" if locales[1] and value_type.kind not in ("boolean", "url") else ""
    return f" For example, {unreadable(str(example), value_type.kind)}{language}."


def effect_on(pattern: str, before: Results, after: Results) -> str:
    """Return a sentence or two, or an empty string if there is nothing to add to what the shown page tells."""
    old, new = before.values.get(pattern), after.values.get(pattern)
    if not new or pattern not in after.draft.places:
        return ""
    parent = after.draft.shown_parent(pattern)
    unit = "pages" if parent == DOCUMENT or after.draft.root_of(parent) == parent else "records"
    if old is None or old.keys() != new.keys():
        return f"{sum(map(is_filled, new.values())):,} of {len(new):,} {unit} have it." if len(new) > 1 else ""
    emptied = [owner for owner in new if is_filled(old[owner]) and not is_filled(new[owner])]
    filled = sum(is_filled(new[owner]) and not is_filled(old[owner]) for owner in new)
    changed = sum(old[owner] != new[owner] and is_filled(old[owner]) and is_filled(new[owner]) for owner in new)
    reason = _why_empty(before, after, pattern, old[emptied[0]]) if emptied else ""
    if len(new) == 1:
        return f"It is now empty.{reason}" if emptied else ""
    counts = {"now empty": len(emptied), "now filled": filled, "changed": changed}
    parts = [
        f"{count:,} of {len(new):,} {unit} {'is' if count == 1 else 'are'} {what}."
        for what, count in counts.items()
        if count
    ]
    return " ".join([*(f"{part}{reason}" for part in parts[:1]), *parts[1:]])
