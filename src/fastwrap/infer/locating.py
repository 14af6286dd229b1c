"""Finds where a page's text shows a value that is known, such as the price in its schema.org item.

The text may spell the value differently: 1299.5 may be shown as "1.299,50 €". A span is a first token and a stop, which
is the token after the last.
"""

from collections.abc import Iterator
from typing import Any

from fastwrap.analysis.text import has_digit
from fastwrap.infer.candidates import AttributeReader
from fastwrap.infer.document import Document
from fastwrap.infer.subject_values import key_of
from fastwrap.model.tokens import EDGE, LINE, SEPARATED, SPACED, Span

_LONGEST_TYPED_VALUE = 16  # tokens


def _after_label(document: Document, first: int, stop: int) -> int:
    """Return the token after a piece's label, or `first` if it has none. The colon of 19:30 ends no label."""
    for token in range(first, stop - 1):
        if document.is_colon(token) and document.flags[token + 1] & SPACED:
            return token + 1
    return first


def _typed_places(reader: AttributeReader, value: Any, document: Document) -> Iterator[Span]:
    """Yield the short pieces of text that the attribute reads as this value."""
    # A piece is the text between two cuts of at least this strength: a separator, an element's edge, or a line break.
    pieces = {*document.pieces(SEPARATED), *document.pieces(EDGE), *document.pieces(LINE)}
    spans = {(_after_label(document, *span), span[1]) for span in pieces if span[1] - span[0] <= _LONGEST_TYPED_VALUE}
    previous_stop = 0
    for first, stop in sorted(spans, key=lambda span: (span[1], -span[0])):  # so the innermost piece is found first
        text = document.text_of(first, stop)
        if first >= previous_stop and (reader.attribute.map or has_digit(text)):
            found = reader.value_of(document, first, stop, text)
            if found is not None and key_of(found) == key_of(value):
                previous_stop = stop
                yield first, stop


def _fills_an_element(document: Document, first: int, stop: int) -> bool:
    return min(document.cut[first], document.cut[stop]) >= EDGE  # `cut` rates how clearly the text is divided there


def places_of(reader: AttributeReader, value: Any, document: Document) -> list[Span]:
    """Return the spans after the `title` element that show one value. Those that fill an element come first."""
    attribute = reader.attribute
    if attribute.type == "url":
        return []
    is_spelled_alike = attribute.type == "text" and not attribute.map  # a `map` gives a value other spellings
    spans = document.mentions_of(value) if is_spelled_alike else _typed_places(reader, value, document)
    _, title_stop = document.title
    after_title = [span for span in spans if span[0] >= title_stop]
    return sorted(after_title, key=lambda span: not _fills_an_element(document, *span))
