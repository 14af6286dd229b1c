"""What looks like an instance and is none: the headline of an error page, related items, and a basket."""

from collections.abc import Iterable

from fastwrap._core import ElementNames
from fastwrap.engine.wrapper import build
from fastwrap.infer.built_in import ERROR_SIGN
from fastwrap.infer.document import Document
from fastwrap.model.description import Model
from fastwrap.model.sources import sign_field

_ERROR = build({"error": sign_field(*ERROR_SIGN)})
_BESIDE = ("related", "recommend", "similar", "upsell", "cross sell", "also bought", "recently viewed", "mini cart")


def is_error_page(document: Document) -> bool:
    return not document.is_plain and _ERROR.extract(document.page)["error"] is not None


def words_of_bystanders(model: Model) -> list[str]:
    """In a class or an id. A model that speaks of one of them wants what is there."""
    own = [text for each in model.attributes() for text in (*each.field, *(m for e in each.evidence for m in e.match))]
    said = " ".join(own).lower()
    spellings = ([word.replace(" ", joint) for joint in ("", "-", "_")] for word in _BESIDE)
    return [each for forms in spellings if not any(form in said for form in forms) for each in dict.fromkeys(forms)]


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
