"""The evidence that holds in every domain, and what follows from an attribute's name, type, units and examples."""

import re
from collections.abc import Iterator

from fastwrap.model.description import CONTENT, KINDS, NEVER, Attribute, Entity, Evidence, Model
from fastwrap.model.token_patterns import Marks, Phrases, measure

BUILT_IN = "built in"

# Of a phrase's shape and place, whatever it says.
WHOLE, OPENS_MID, CLOSES_MID = "fills its element or line", "starts inside a phrase", "ends inside a phrase"
SPLITS, IS_LABEL, LINES, IN_TITLE = "splits a word", "is a label", "has several lines", "is in the page's title"
PART, REPEATED = "is part of a longer match", "is mentioned again"
SEVERAL = "holds several items"
TEMPLATE, BASE_RATE = "is on most pages of the site", "the base rate"
_FORMS = {WHOLE: 0.04, OPENS_MID: 0.007, CLOSES_MID: 0.007, SPLITS: 0.0004, IS_LABEL: 0.001, LINES: 0.005}
_FORMS |= {IN_TITLE: 0.008, TEMPLATE: 0.001, PART: 0.009, REPEATED: 0.03, SEVERAL: 0.005}

# Of a value of what a page is about.
FIRST, NEAR, BEFORE = "is the first likely one after the headline", "is near the headline", "is before the headline"
HEADLINE = "h1"
ONLY_STATED = "is not in the text"
_OF_A_SUBJECT = {FIRST: 0.05, NEAR: 0.05, BEFORE: 0.01, ONLY_STATED: 0.012}
ITEMS, PARAGRAPHS, LONE, LONG = "are list items", "are paragraphs", "is one item", "are many items"
FILLS, OPENS, SCRAPS, LINKS = "fill their section", "open their section", "are a word or two", "are links"
HOLDS_LISTS, HOLDS_HEADINGS = "hold lists themselves", "hold headings"
_OF_A_LIST = {ITEMS: 0.08, PARAGRAPHS: 0.04, LONE: 0.005, LONG: 0.04, FILLS: 0.08, OPENS: 0.06, SCRAPS: 0.005}
_OF_A_LIST |= {LINKS: 0.004, HOLDS_LISTS: 0.003, HOLDS_HEADINGS: 0.01}
# Of a page.
OWN_ITEM, LONE_ITEM = "has an item that agrees with its headline", "has one item of the type"
OTHERS_ITEMS, ERROR_PAGE = "has only items of other things", "is an error page"
ERROR_SIGN = (
    "title, h1",
    r"(?i)^\W*(?:(?:error|fehler|erreur|erro|http)\W+)?(?:40[0134]|410|50[023])"
    r"\W*(?:$|error|not found|forbidden|page not|service unavailable|bad (?:request|gateway))"
    r"|^\W*(?:page not found|access denied|seite nicht gefunden|page introuvable|p.gina n.?o encontrada)"
    r"\s*(?:$|[|!.:-])",
)
_SIGNS = {OWN_ITEM: 0.95, LONE_ITEM: 0.5, OTHERS_ITEMS: 0.005, ERROR_PAGE: NEVER}

_ASIDE = "nav, footer, select, button, [role=navigation]"
STRUCK = "del, s, strike, [style*=line-through]"
HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'
# Steps of the mapping from a distance to a probability: the distances, and the precision there.
_LIKENESS = {(0.0, 0.15): 0.3, (0.15, 0.3): 0.12, (0.3, 0.45): 0.04}
_DEVIATIONS = {(0.0, 1.0): 0.06, (1.0, 2.0): 0.04, (2.0, 3.5): 0.015, (3.5, float("inf")): 0.002}


def likeness(examples: tuple[str, ...], origin: str) -> Iterator[Evidence]:
    for band, precision in _LIKENESS.items():
        yield Evidence("like", examples, precision, 0, "likeness", origin=origin, band=band)


def typicality(mean: float, deviation: float, origin: str) -> Iterator[Evidence]:
    for band, precision in _DEVIATIONS.items():
        yield Evidence("near", (f"{mean:.6g}", f"{deviation:.6g}"), precision, 0, "number", origin=origin, band=band)


def _of_content(attribute: Attribute) -> Iterator[Evidence]:
    if attribute.units:
        yield Evidence("units", tuple(attribute.units), 0.6, 0.5, CONTENT, pattern=measure(attribute.units))
    is_described = attribute.units or any(
        evidence.group == CONTENT and not evidence.is_against for evidence in attribute.evidence
    )
    if (attribute.type in ("integer", "number", "date") or attribute.distribution) and not is_described:
        concept, precision = ("date", 0.3) if attribute.type == "date" else ("number", 0.05)
        yield Evidence("pattern", (f"<{concept}>",), precision, 0, CONTENT, pattern=Marks(concept))
    if attribute.distribution:
        yield from typicality(*attribute.distribution, "")
    if examples := tuple(
        each for evidence in attribute.evidence if evidence.kind == "examples" for each in evidence.match
    ):
        yield from likeness(examples, "")


def _implied(attribute: Attribute, entity: Entity) -> Iterator[Evidence]:
    words = re.sub(r"[_ -]+", " ", attribute.name).lower()
    labels = {each.lower() for evidence in attribute.evidence if evidence.kind == "label" for each in evidence.match}
    if words not in labels:
        forms = (
            words,
            attribute.name.lower().replace("_", "-"),
            *([f"{words}s", f"{words}(s)"] if attribute.is_list else []),
        )
        yield Evidence("label", (words,), 0.55, *KINDS["label"][1:], pattern=Phrases(forms))
    if not any(evidence.kind == "markup" for evidence in attribute.evidence):
        yield Evidence("markup", (words,), *KINDS["markup"])
    yield from _of_content(attribute)
    is_name = attribute is entity.attributes[0] or attribute.name in ("name", "title")
    if (
        is_name
        and attribute.is_required
        and attribute.type == "text"
        and not any(e.group == CONTENT for e in attribute.evidence)
    ):
        yield Evidence("in", ("h1, h2, h3, h4, h5, h6",), 0.2, 0, KINDS["in"].group)
        if entity.per_page > 1:
            yield Evidence("in", ("a, b, strong, dt, th",), 0.07, 0, KINDS["in"].group)
    for selector, precision in ((_ASIDE, 0.003), (STRUCK, 0.001), (HIDDEN, 0.008)):  # a closed tab is hidden too
        yield Evidence("in", (selector,), precision, 0, "aside")
    shapes = dict(_FORMS)
    if entity.subject:
        shapes |= _OF_A_SUBJECT | (_OF_A_LIST if attribute.is_list else {})
    yield from (Evidence(form, (), precision, 0, form) for form, precision in shapes.items())


def _with_built_in(attribute: Attribute, entity: Entity) -> list[Evidence]:
    return [*attribute.evidence, *(evidence._replace(origin=BUILT_IN) for evidence in _implied(attribute, entity))]


def has_built_in(model: Model) -> bool:
    return any(evidence.origin == BUILT_IN for attribute in model.attributes() for evidence in attribute.evidence)


def with_built_in(model: Model) -> Model:
    """A trained model has it already."""
    if has_built_in(model):
        return model
    model = model.with_evidence(_with_built_in)
    if not (subject := model.roots[0].subject):
        return model
    signs = (Evidence(form, (), precision, 0, form, origin=BUILT_IN) for form, precision in _SIGNS.items())
    return model._replace(roots=(model.roots[0]._replace(subject=subject._replace(signs=(*subject.signs, *signs))),))
