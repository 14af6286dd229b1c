"""What looks like an instance and is none: the headline of an error page, related items, and a basket."""

from collections.abc import Iterable
from functools import cache

from fastwrap._core import ElementNames
from fastwrap.engine.wrapper import Wrapper, build
from fastwrap.infer.built_in import ERROR_SIGN
from fastwrap.infer.document import Document
from fastwrap.infer.findings import spellings_of
from fastwrap.model.description import Model
from fastwrap.model.sources import sign_field

_BESIDE = ("related", "recommend", "similar", "upsell", "cross sell", "also bought", "recently viewed", "mini cart")


@cache
def _error_finder() -> Wrapper:
    return build({"error": sign_field(*ERROR_SIGN)})


def is_error_page(document: Document) -> bool:
    return not document.is_plain and _error_finder().extract(document.page)["error"] is not None


def words_of_bystanders(model: Model) -> list[str]:
    """In a class or an id. A model that speaks of one of them wants what is there."""
    own = [text for each in model.attributes() for text in (*each.field, *(m for e in each.evidence for m in e.match))]
    said = " ".join(own).lower()
    return [each for forms in map(spellings_of, _BESIDE) if not any(form in said for form in forms) for each in forms]


def side_boxes(document: Document, words: Iterable[str]) -> bytearray:
    """For each token, whether it is in one. An element around the headline is none."""
    inside, reached = bytearray(len(document.flags)), 0
    h1 = document.page.tag_names.index("h1") if "h1" in document.page.tag_names else -1
    headline = next((document.node_start[node] for node, tag in enumerate(document.tag) if tag == h1), -1)
    for start, end in ElementNames(document.page.flat).holding(words):
        first, stop = document.span_of(start, end)
        if stop > reached and not start <= headline < end:
            inside[first:stop], reached = b"\1" * (stop - first), stop
    return inside
