"""Where the value that a label names is: after it, beside it in its row, or below it in its column."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from fastwrap.infer.document import Document
from fastwrap.infer.grids import Cell
from fastwrap.model.tokens import BREAK, DIGITS, EDGE, LINE, SEPARATED, SEPARATOR, SIGN, SPACE, Span

_LONGEST_LABEL = 8  # tokens
_LONGEST_ZONE = 80
# How much a label counts if it has other words too, lacks a colon inside running text, or is a link.
_PARTIAL, _INLINE, _LINKED = 0.6, 0.6, 0.6


class Zone(NamedTuple):
    first: int
    stop: int
    strength: float


def _divides(document: Document, token: int) -> bool:
    return bool(document.flags[token] & SEPARATOR) and document.word(token) not in "()[]/"


def _whole_label(document: Document, first: int, stop: int) -> Span | None:
    """The piece around a match, unless that is too long to be a label."""
    cut, limit = document.cut, _LONGEST_LABEL
    start, end = first, stop
    while cut[end] < EDGE and not _divides(document, end) and end - stop <= limit:
        end += 1
    while cut[start] < EDGE and not _divides(document, start - 1) and first - start <= limit:
        start -= 1
    if document.is_colon(end) and cut[start] < EDGE and document.is_colon(start - 1):
        start = first  # what comes before is the value of another label on this line
    is_closed = document.is_colon(end) or (cut[end] >= EDGE and cut[start] >= EDGE)
    return (start, end) if is_closed and end - start <= max(limit, stop - first) else None


def _is_in_a_form(document: Document, label: int, value: int) -> bool:
    """Then what follows the label is a field to fill in, and not a value."""
    between = range(document.leaf[label], min(document.leaf[value], document.leaf[label] + 12))
    return any(document.name(node) in ("input", "textarea") and not _is_hidden(document, node) for node in between)


def _is_hidden(document: Document, node: int) -> bool:
    return document.page.attributes(node).get("type", "").lower() == "hidden"


def _zone_after(document: Document, label: int, first: int, labels: Container[int]) -> Span | None:
    """To the end of the line, or of the value's own element if that is longer, but not into the next label."""
    flags, last_token = document.flags, len(document.flags) - 1
    while first < last_token and flags[first] & (BREAK | SEPARATOR) and document.word(first) != "(":
        first += 1
    if first >= last_token or first in labels or _is_in_a_form(document, label, first):
        return None
    line_end = document.cut_after(first, LINE)
    if document.cut_after(label, LINE) < first and any(
        document.is_colon(at) for at in range(first, min(first + 3, line_end))
    ):
        return None  # the label has no value, and this is the next one
    is_inline = document.cut[label] < SEPARATED
    stop, node = line_end, document.leaf[first]
    if node != document.leaf[label]:
        while document.parent[node] > document.leaf[label]:
            node = document.parent[node]
        if (end := document.span_of_node(node)[1]) - first <= _LONGEST_ZONE:
            stop = max(stop, end)
    for token in range(first + 1, min(stop, first + _LONGEST_ZONE)):
        if token in labels:
            return first, token
        if flags[token] & SEPARATOR and document.is_colon(token) and document.cut_before(token - 1, EDGE) > first:
            return first, document.cut_before(token - 1, EDGE)
        if is_inline and token > first + 1 and document.is_colon(token):
            return first, token - 1
    return first, stop


def _heads_a_column(document: Document, cell: Cell, labels: Container[int]) -> bool:
    rows = document.tables.grid(cell.table).rows
    if len(rows[cell.row]) < 2 or cell.row == len(rows) - 1:
        return False
    others = [each.node for each in rows[cell.row][:12] if each != cell]
    others = [node for node in others if not _is_empty(document, node)]
    heads = [document.name(node) == "th" or document.span_of_node(node)[0] in labels for node in others]
    below = next((each.node for each in rows[cell.row + 1] if each.column == cell.column), None)
    if below is not None and (document.name(below) == "th" or document.span_of_node(below)[0] in labels):
        return False
    texts = [document.text[document.node_start[node] : document.node_end[node]] for node in others]
    is_plain_header = not cell.row and len(rows) > 2 and not any(re.search(r"[\d:]", each) for each in texts)
    return 2 * sum(heads) >= len(heads) > 0 or (any(heads) and is_plain_header)


def _is_empty(document: Document, node: int) -> bool:
    return document.node_end[node] == document.node_start[node]


def _cells_named(document: Document, label: Span, labels: Container[int]) -> list[Span] | None:
    """None unless the label is all of a table's cell."""
    cell = document.tables.cell_around(document.leaf[label[0]])
    if not cell or document.trimmed(*document.span_of_node(cell.node)) != document.trimmed(*label):
        return None
    grid = document.tables.grid(cell.table)
    if _heads_a_column(document, cell, labels):
        column = grid.columns[cell.column]
        cells = column[next(at for at, each in enumerate(column) if each == cell) + 1 :]
    else:
        cells = [each for each in grid.rows[cell.row] if each.column > cell.column]
    spans = []
    for each in cells:
        first, stop = document.span_of_node(each.node)
        if span := document.trimmed(first, stop):
            if span[0] in labels or document.is_colon(stop - 1):
                break
            spans.append(span)
    return spans if spans or any(_is_empty(document, each.node) for each in cells) else None


def is_whole_label(document: Document, first: int, stop: int) -> bool:
    return document.is_colon(stop) or (document.cut[first] >= EDGE and document.cut[stop] >= EDGE)


def zones(document: Document, first: int, stop: int, labels: Container[int]) -> Iterator[Zone]:
    """For one match of a label. `labels` are the tokens at which any label of the model starts."""
    if document.cut[first] < SPACE and not document.flags[first - 1] & SIGN:
        return
    if not (label := _whole_label(document, first, stop)):
        follows_a_number = document.flags[first - 1] & DIGITS and document.word(first)[0].isupper()
        starts_a_piece = document.cut[first] >= EDGE or _divides(document, first - 1) or follows_a_number
        if starts_a_piece and document.cut[stop] >= SPACE and (span := _zone_after(document, first, stop, labels)):
            yield Zone(*span, _INLINE)
        return
    is_exact = all(document.flags[at] & SIGN for at in (*range(label[0], first), *range(stop, label[1])))
    strength = 1.0 if is_exact else _PARTIAL
    if not document.is_colon(label[1]):
        strength *= _LINKED if document.name(document.holder(*label)) == "a" else 1.0
        if not is_exact and label[0] == first and document.cut[stop] >= SPACE:
            yield Zone(stop, label[1], _INLINE)
            strength *= _PARTIAL
    if (spans := _cells_named(document, label, labels)) is None:
        spans = [*filter(None, [_zone_after(document, first, label[1], labels)])]
    yield from (Zone(*span, strength) for span in spans)
