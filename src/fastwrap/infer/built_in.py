"""Adds to a model the evidence that holds in every domain, or that follows from an attribute's name, type and units.

A piece of `Evidence` (model/description.py) has a precision: how often a phrase that it matches is the attribute. Any
phrase starts at 0.02, so a lower precision speaks against it. Recall is how often the attribute has a match. A subject
is an entity that a whole page is about, and a sign is evidence that a page is about one.
Trained models store these strings and numbers in this order, so none of them may change.
"""

import re
from collections.abc import Iterator

from fastwrap.model.description import CONTENT, KINDS, NEVER, Attribute, Entity, Evidence, Model, attributes_of
from fastwrap.model.token_patterns import Marks, Phrases, measure

BUILT_IN = "built in"  # an origin of evidence
BASE_RATE = "the base rate"  # evidence that matches every phrase; training adds it to shift all the odds

# Evidence from a phrase's shape and place, whatever it says.
WHOLE = "fills its element or line"
OPENS_MID = "starts inside a phrase"
CLOSES_MID = "ends inside a phrase"
SPLITS = "splits a word"
IS_LABEL = "is a label"
LINES = "has several lines"
IN_TITLE = "is in the page's title"
TEMPLATE = "is on most pages of the site"
PART = "is part of a longer match"
REPEATED = "is mentioned again"
SEVERAL = "holds several items"
_PHRASE_PRECISIONS = {
    WHOLE: 0.04,
    OPENS_MID: 0.007,
    CLOSES_MID: 0.007,
    SPLITS: 0.0004,
    IS_LABEL: 0.001,
    LINES: 0.005,
    IN_TITLE: 0.008,
    TEMPLATE: 0.001,
    PART: 0.009,
    REPEATED: 0.03,
    SEVERAL: 0.005,
}

# For a value with a fixed form, such as a date. It carries a site whose labels the model does not know.
IN_A_FIELD = "has some label"
_FIELD_PRECISION = 0.1  # well below that of any known label
_FIXED_FORM_RECALL = 0.95  # from which a pattern says that every value has its form

# Evidence for the values of a subject.
FIRST = "is the first one after the headline that nothing speaks against"
FIRST_LIKELY = "is the first likely one after the headline"  # in its place, in models from an earlier release
NEAR = "is near the headline"
BEFORE = "is before the headline"
ONLY_STATED = "is not in the text"
_SUBJECT_PRECISIONS = {FIRST: 0.05, NEAR: 0.05, BEFORE: 0.01, ONLY_STATED: 0.012}
IN_A_CARD = "is in the card of another instance"  # for a subject with `cards`
_CARD_PRECISIONS = {IN_A_CARD: 0.002}

# Evidence for the items of a subject's list, taken together.
ITEMS = "are list items"
PARAGRAPHS = "are paragraphs"
LONE = "is one item"
LONG = "are many items"
FILLS = "fill their section"
OPENS = "open their section"
SCRAPS = "are a word or two"
LINKS = "are links"
HOLDS_LISTS = "hold lists themselves"
HOLDS_HEADINGS = "hold headings"
_LIST_PRECISIONS = {
    ITEMS: 0.08,
    PARAGRAPHS: 0.04,
    LONE: 0.005,
    LONG: 0.04,
    FILLS: 0.08,
    OPENS: 0.06,
    SCRAPS: 0.005,
    LINKS: 0.004,
    HOLDS_LISTS: 0.003,
    HOLDS_HEADINGS: 0.01,
}

# Signs of whether a page is about a subject. An item here is a schema.org item.
OWN_ITEM = "has an item that agrees with its headline"
LONE_ITEM = "has one item of the type"
OTHERS_ITEMS = "has only items of other things"
ERROR_PAGE = "is an error page"
_SIGN_PRECISIONS = {OWN_ITEM: 0.95, LONE_ITEM: 0.5, OTHERS_ITEMS: 0.005, ERROR_PAGE: NEVER}
# For a subject with `cards`. The value is that of the attribute which every card has, such as the price.
VALUE_FIRST = "shows a value of its own first after the headline"
CARD_FIRST = "shows a card first after the headline"
MANY_CARDS = "has many cards"
_CARD_SIGN_PRECISIONS = {VALUE_FIRST: 0.06, CARD_FIRST: 0.001, MANY_CARDS: 0.006}
# A selector, and a regex that its text fits on an error page.
ERROR_SIGN = (
    "title, h1",
    r"(?i)^\W*(?:(?:error|fehler|erreur|erro|http)\W+)?(?:40[0134]|410|50[023])"
    r"\W*(?:$|error|not found|forbidden|page not|service unavailable|bad (?:request|gateway))"
    r"|^\W*(?:page not found|access denied|seite nicht gefunden|page introuvable|p.gina n.?o encontrada)"
    r"\s*(?:$|[|!.:-])",
)

HEADLINE = "h1"
# The page's analysis finds these three (findings.py). The selectors are only the names that trained models store.
BOILERPLATE = "nav, footer, select, button, [role=navigation]"
STRUCK = "del, s, strike, [style*=line-through]"
HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'
_ASIDE_PRECISIONS = {BOILERPLATE: 0.003, STRUCK: 0.001, HIDDEN: 0.008}  # a closed tab is hidden too

_UNITS_PRECISION, _UNITS_RECALL = 0.6, 0.5  # of a number with one of the attribute's units
_ANY_DATE_PRECISION, _ANY_NUMBER_PRECISION = 0.3, 0.05  # for a typed attribute that nothing else describes
_NAME_AS_LABEL_PRECISION = 0.55  # lower than that of a label which the model states
_HEADING_PRECISION, _EMPHASIS_PRECISION = 0.2, 0.07  # for an entity's name that nothing else describes

# The precision for each band of distances: from the nearest example, and from the mean in standard deviations.
_LIKENESS = {(0.0, 0.15): 0.3, (0.15, 0.3): 0.12, (0.3, 0.45): 0.04}
_DEVIATIONS = {(0.0, 1.0): 0.06, (1.0, 2.0): 0.04, (2.0, 3.5): 0.015, (3.5, float("inf")): 0.002}


def likeness(examples: tuple[str, ...], origin: str) -> Iterator[Evidence]:
    """Yield evidence for a text that is spelled like one of the examples, one piece for each band of distances."""
    for band, precision in _LIKENESS.items():
        yield Evidence("like", examples, precision, 0, "likeness", origin=origin, band=band)


def typicality(mean: float, deviation: float, origin: str) -> Iterator[Evidence]:
    """Yield evidence for a number near the mean and against one far from it, one piece for each band of distances."""
    for band, precision in _DEVIATIONS.items():
        yield Evidence("near", (f"{mean:.6g}", f"{deviation:.6g}"), precision, 0, "number", origin=origin, band=band)


def _matches_of(attribute: Attribute, kind: str) -> tuple[str, ...]:
    """Return all that the model lists for one kind of the attribute's evidence, such as all its labels."""
    return tuple(text for evidence in attribute.evidence if evidence.kind == kind for text in evidence.match)


def _from_name(attribute: Attribute) -> Iterator[Evidence]:
    """Yield the attribute's name as a label, and as a word of a class or an id."""
    words = re.sub(r"[_ -]+", " ", attribute.name).lower()
    if words not in map(str.lower, _matches_of(attribute, "label")):
        spellings = [words, attribute.name.lower().replace("_", "-")]
        if attribute.is_list:
            spellings += [f"{words}s", f"{words}(s)"]
        label, pattern = KINDS["label"], Phrases(tuple(spellings))
        yield Evidence("label", (words,), _NAME_AS_LABEL_PRECISION, label.recall, label.group, pattern=pattern)
    if not any(evidence.kind == "markup" for evidence in attribute.evidence):
        yield Evidence("markup", (words,), *KINDS["markup"])


def _from_content(attribute: Attribute) -> Iterator[Evidence]:
    """Yield the evidence that follows from the attribute's units, type, distribution and examples."""
    if units := attribute.units:
        yield Evidence("units", tuple(units), _UNITS_PRECISION, _UNITS_RECALL, CONTENT, pattern=measure(units))
    is_described = units or any(
        evidence.group == CONTENT and not evidence.is_against for evidence in attribute.evidence
    )
    if not is_described:
        if attribute.type == "date":
            yield Evidence("pattern", ("<date>",), _ANY_DATE_PRECISION, 0, CONTENT, pattern=Marks("date"))
        elif attribute.type in ("integer", "number") or attribute.distribution:
            yield Evidence("pattern", ("<number>",), _ANY_NUMBER_PRECISION, 0, CONTENT, pattern=Marks("number"))
    if attribute.distribution:
        yield from typicality(*attribute.distribution, "")
    if examples := _matches_of(attribute, "examples"):
        yield from likeness(examples, "")


def _form_of(attribute: Attribute) -> tuple[str, set[tuple[str, ...]]]:
    fixed = (evidence for evidence in attribute.evidence if evidence.recall >= _FIXED_FORM_RECALL)
    return attribute.type, {evidence.match for evidence in fixed if evidence.group == CONTENT}


def _from_form(attribute: Attribute, entity: Entity) -> Iterator[Evidence]:
    """Yield the evidence for a page's one value of a fixed form. It is in the labels' group, as the weakest of them."""
    recalls = [evidence.recall for evidence in attribute.evidence if evidence.group == CONTENT]
    has_fixed_form = attribute.type == "date" or max(recalls, default=0) >= _FIXED_FORM_RECALL
    # Of two values with one form, such as a start and an end, an unknown label could be either's.
    is_only_of_its_form = sum(_form_of(other) == _form_of(attribute) for other in entity.attributes) == 1
    if has_fixed_form and is_only_of_its_form and entity.per_page == 1 and not attribute.is_list:
        yield Evidence(IN_A_FIELD, (), _FIELD_PRECISION, 0, KINDS["label"].group)


def _from_elements(attribute: Attribute, entity: Entity) -> Iterator[Evidence]:
    """Yield the elements in which an entity's name is likely, and those in which any value is unlikely."""
    is_name = attribute is entity.attributes[0] or attribute.name in ("name", "title")
    has_content = any(evidence.group == CONTENT for evidence in attribute.evidence)
    if is_name and attribute.is_required and attribute.type == "text" and not has_content:
        yield Evidence("in", ("h1, h2, h3, h4, h5, h6",), _HEADING_PRECISION, 0, KINDS["in"].group)
        if entity.per_page > 1:
            yield Evidence("in", ("a, b, strong, dt, th",), _EMPHASIS_PRECISION, 0, KINDS["in"].group)
    for selector, precision in _ASIDE_PRECISIONS.items():
        yield Evidence("in", (selector,), precision, 0, "aside")


def _features(precisions: dict[str, float]) -> Iterator[Evidence]:
    """Yield evidence that code computes, so that it has nothing to match. Each piece is a group of its own."""
    for kind, precision in precisions.items():
        yield Evidence(kind, (), precision, 0, kind, origin=BUILT_IN)


def _with_built_in(attribute: Attribute, entity: Entity) -> list[Evidence]:
    added = [*_from_name(attribute), *_from_content(attribute), *_from_elements(attribute, entity)]
    added += _from_form(attribute, entity)
    added = [evidence._replace(origin=BUILT_IN) for evidence in added]
    added += _features(_PHRASE_PRECISIONS)
    if entity.subject:
        added += _features(_SUBJECT_PRECISIONS)
        if attribute.name in entity.subject.card_attributes:
            added += _features(_CARD_PRECISIONS)
        if attribute.is_list:
            added += _features(_LIST_PRECISIONS)
    return [*attribute.evidence, *added]


def has_built_in(model: Model) -> bool:
    return any(evidence.origin == BUILT_IN for attribute in attributes_of(model) for evidence in attribute.evidence)


def with_built_in(model: Model) -> Model:
    """Return the model with the built-in evidence. A trained model has it already, and stays as it is."""
    if has_built_in(model):
        return model
    model = model.with_evidence(_with_built_in)
    entity = model.roots[0]
    if not entity.subject:
        return model
    precisions = _SIGN_PRECISIONS | (_CARD_SIGN_PRECISIONS if entity.subject.card_attributes else {})
    subject = entity.subject._replace(signs=(*entity.subject.signs, *_features(precisions)))
    return model._replace(roots=(entity._replace(subject=subject),))
