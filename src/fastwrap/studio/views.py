"""The state of the work, as the browser shows it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastwrap._core import Instance
from fastwrap.base.errors import PageError
from fastwrap.elog import program as elog
from fastwrap.elog.parser import CONCEPTS
from fastwrap.elog.printer import serialise_extraction, serialise_landmark
from fastwrap.elog.program import DOCUMENT, Rule
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio import fields, words
from fastwrap.studio.anatomy import converted_field, locator_of, sources_of
from fastwrap.studio.drafts import Draft, History
from fastwrap.studio.edits import can_test_attributes
from fastwrap.studio.results import Results
from fastwrap.studio.samples import Samples

_MOST_HIGHLIGHTS = 5000
_MOST_OFFERED = 8


def _conditions(rule: Rule) -> Iterator[dict[str, Any]]:
    """Elog says where the landmark is, and the studio says where the match is."""
    for number, condition in enumerate(rule.conditions):
        inner, negation = elog.positive(condition), ("not " if isinstance(condition, elog.Not) else "")
        if isinstance(inner, elog.Context) and inner.subject == rule.target:
            side = "after" if inner.side == "before" else "before"
            yield {
                "number": number,
                "text": f"{negation}{side} {words.landmark(inner.landmark)}",
                "distance": inner.high.millionths // 1_000_000,
                "unit": " characters" if inner.high.in_characters else "%",
            }
        elif isinstance(inner, elog.Contains) and inner.subject == rule.target:
            if not re.fullmatch(r'"\\var\[\w+\]"', serialise_landmark(inner.landmark)):
                yield {
                    "number": number,
                    "text": f"{'lacks' if negation else 'contains'} {words.landmark(inner.landmark)}",
                }
        else:
            is_needed = isinstance(inner, elog.ConceptTest) and rf"\var[{inner.subject}]" in serialise_extraction(rule)
            yield {"number": number, "text": f"{negation}{words.condition(inner)}", "isNeeded": is_needed}


def _rule(number: int, rule: Rule) -> dict[str, Any]:
    return {
        "number": number,
        "text": words.extraction(rule),
        "conditions": [*_conditions(rule)],
        "range": rule.range or (1, -1),
        "testsAttributes": can_test_attributes(rule),
    }


def _place(instance: Instance, *, is_spare: bool) -> dict[str, Any]:
    if instance.kind == "text":
        return {"isSpare": is_spare, "start": instance.start, "end": instance.end}
    if instance.nodes:
        return {"isSpare": is_spare, "node": instance.nodes[0], "last": instance.nodes[-1]}
    return {"isSpare": is_spare}


def _attributes(sample: SamplePage, matches: Sequence[Instance]) -> dict[str, Any]:
    """The matches' attributes, and the values that only some of them share."""
    written = [sample.attributes[match.nodes[0]] for match in matches if match.kind == "node"]
    pairs = Counter(
        (name, value)
        for each in written
        for name, whole in each.items()
        for value in (dict.fromkeys(whole.split()) if name == "class" else [whole])
        if re.fullmatch(r"[a-z][a-z-]*", name) and re.fullmatch(r"""[^'"\\\n]{1,40}""", value)
    )
    telling = [(*pair, count) for pair, count in pairs.most_common() if count < len(written)]
    return {
        "names": [name for name, _ in Counter(name for each in written for name in each).most_common(_MOST_OFFERED)],
        "telling": [each for each in telling if each[2] > 1 or each[0] == "class"][:_MOST_OFFERED],
    }


def _label(draft: Draft, name: str) -> str:
    """A followed link is called after its element, since the pattern for its address is only a step on the way."""
    if name == DOCUMENT:
        return "page"
    is_followed = any(
        rule.parent == name and isinstance(rule.extraction, elog.GetDocument) for rule in draft.program.rules
    )
    if is_followed and name in draft.program.marked("aux"):
        return draft.places[name]
    return draft.program.marked("rename").get(name, (name,))[0]


def _pattern(results: Results, name: str, page: int, found: Mapping[str, Sequence[Instance]]) -> dict[str, Any]:
    draft = results.draft
    program, place = draft.program, draft.places.get(name, name)
    is_here = place in found and draft.root_of(name) != name
    places = list(results.places_of(name, page)) if is_here else []
    highlighted = places[:_MOST_HIGHLIGHTS] if draft.keeps_node_numbers else []
    finders = {place, *sources_of(program, place)}
    return {
        "name": name,
        "label": _label(draft, name),
        "parent": None if name == DOCUMENT else draft.shown_parent(name),
        "isPage": draft.root_of(name) == name,
        "isLinked": draft.root_of(name) != DOCUMENT,
        "root": draft.root_of(name),
        "isPointable": locator_of(program, converted_field(program, name)) is not None,
        "count": sum(not is_spare for _, is_spare in places) if is_here else None,
        "places": [_place(instance, is_spare=is_spare) for instance, is_spare in highlighted],
        "rules": [_rule(number, rule) for number, rule in enumerate(program.rules) if rule.pattern in finders],
        "value": fields.described(program, name),
        "directives": {kind: program.marked(kind).get(name) for kind in ("one", "aux", "rename", "type", "attr")},
    }


def view(history: History, samples: Samples, results: Results, page: int, pattern: str) -> dict[str, Any]:
    """While the text has a mistake, the `results` are those of the last draft that had none."""
    draft = results.draft
    pattern = pattern if pattern in draft.places else DOCUMENT
    root, error = draft.root_of(pattern), history.current.error
    pages = results.pages_of(root)
    if pages and page not in pages:
        page = pages[0]
    found: dict[str, list[Instance]] = {}
    try:
        found = results.instances(page, root) if pages else {}
    except PageError as refusal:
        error = error or str(refusal)
    names = dict.fromkeys([DOCUMENT, *(rule.pattern for rule in draft.program.rules if rule.pattern in draft.places)])
    matches = found.get(draft.places.get(pattern, pattern), []) if draft.keeps_node_numbers else []
    concepts = [*CONCEPTS, *(directive.values[0] for directive in draft.program.each("concept"))]
    return {
        "version": history.version,
        "file": history.name,
        "downloads": history.file is None,
        "text": history.current.text,
        "error": error or ("" if pages else f"None of the pages that {root} leads to is among the samples."),
        "isSaved": history.current.text == history.saved,
        "hasRecovered": history.recovery.offered() is not None,
        "isFileNewerThanRecovered": history.is_file_newer_than_offered,
        "wouldReplaceNewerFile": history.would_replace_newer_file,
        "canUndo": len(history.done) > 1,
        "canRedo": bool(history.undone),
        "page": page,
        "pages": [{"number": each, "name": samples.name(each)} for each in pages or [page]],
        "pattern": pattern,
        "isLinked": root != DOCUMENT,
        "patterns": [_pattern(results, name, page, found) for name in names],
        "attributes": _attributes(samples.sample(page), matches),
        "concepts": {name: words.concept(name) for name in concepts},
        "locale": next((directive.values[0] for directive in draft.program.each("locale")), ""),
    }
