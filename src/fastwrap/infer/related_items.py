"""What looks like an instance and is none: the headline of an error page, related items, and a basket."""

from collections.abc import Iterable

from fastwrap.base.limits import Limits
from fastwrap.engine.wrapper import Wrapper, build
from fastwrap.infer.built_in import ERROR_SIGN, HEADLINE
from fastwrap.infer.findings import Finder, spellings_of
from fastwrap.model.description import Model
from fastwrap.model.sources import sign_field

_BESIDE = ("related", "recommend", "similar", "upsell", "cross sell", "also bought", "recently viewed", "mini cart")


def error_finder(limits: Limits) -> Wrapper:
    return build({"error": sign_field(*ERROR_SIGN)}, limits=limits)


def related_item_words(model: Model) -> list[str]:
    """In a class or an id. A model that speaks of one of them wants what is there."""
    own = [
        text
        for attribute in model.attributes()
        for text in (*attribute.field, *(m for e in attribute.evidence for m in e.match))
    ]
    said = " ".join(own).lower()
    return [each for forms in map(spellings_of, _BESIDE) if not any(form in said for form in forms) for each in forms]


def side_boxes(finder: Finder, words: Iterable[str]) -> bytearray:
    """For each token, whether it is in one. An element around the headline is none."""
    document = finder.document
    inside, reached = bytearray(len(document.flags)), 0
    headline = next((document.start[first] for first, _ in finder.spans_of(HEADLINE)), -1)
    for start, end in finder.names.holding(words):
        first, stop = document.span_of(start, end)
        if stop > reached and not start <= headline < end:
            inside[first:stop], reached = b"\1" * (stop - first), stop
    return inside
