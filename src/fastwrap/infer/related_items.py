"""Recognises what looks like an instance and is none: the headline of an error page, related items, and a basket."""

from collections.abc import Iterable

from fastwrap.base.limits import Limits
from fastwrap.engine.building import build
from fastwrap.engine.wrapper import Wrapper
from fastwrap.infer.built_in import ERROR_SIGN, HEADLINE
from fastwrap.infer.findings import Finder, spellings_of
from fastwrap.model.description import Model, attributes_of
from fastwrap.model.sources import sign_field

_BOX_NAMES = (
    "related",
    "recommend",
    "similar",
    "upsell",
    "cross sell",
    "also bought",
    "recently viewed",
    "mini cart",
)


def error_finder(limits: Limits) -> Wrapper:
    """Return a wrapper whose key "error" has a value on an error page."""
    return build({"error": sign_field(*ERROR_SIGN)}, limits=limits)


def related_item_words(model: Model) -> list[str]:
    """Return the words that mark a box of related items or a basket in a class or an id.

    A word that occurs in the model's names or evidence is left out, since that model wants what is in such a box.
    """
    texts: list[str] = []
    for attribute in attributes_of(model):
        texts += attribute.field
        for evidence in attribute.evidence:
            texts += evidence.match
    model_text = " ".join(texts).lower()
    words: list[str] = []
    for spellings in map(spellings_of, _BOX_NAMES):
        if not any(spelling in model_text for spelling in spellings):
            words += spellings
    return words


def side_boxes(finder: Finder, words: Iterable[str]) -> bytearray:
    """Return for each token whether it is in an element that one of the `words` names, unless that has the headline."""
    document = finder.document
    is_inside = bytearray(len(document.flags))
    marked_stop = 0
    headline = next((document.start[first] for first, _ in finder.spans_of(HEADLINE)), -1)
    for start, end in finder.names.holding(words):
        first, stop = document.span_of(start, end)
        if stop > marked_stop and not start <= headline < end:
            is_inside[first:stop] = b"\1" * (stop - first)
            marked_stop = stop
    return is_inside
