"""Puts the tables and paragraphs of a page in reading order: from top to bottom, and one column after another."""

from collections.abc import Sequence
from typing import NamedTuple

from fastwrap._pdf import Paragraph, Table

_DEEPEST = 8  # columns inside columns


class Block(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    content: Paragraph | Table


def _columns_of(blocks: Sequence[Block]) -> list[list[Block]]:
    """Divide the blocks at each gap that runs from the top to the bottom of all of them."""
    columns: list[list[Block]] = []
    right = float("-inf")
    for block in sorted(blocks, key=lambda block: block.left):
        if block.left >= right or not columns:
            columns.append([])
        columns[-1].append(block)
        right = max(right, block.right)
    return columns


def _bands_of(blocks: Sequence[Block]) -> list[list[Block]]:
    """Divide the blocks at each gap that runs from the left to the right of all of them."""
    bands: list[list[Block]] = []
    bottom = float("-inf")
    for block in sorted(blocks, key=lambda block: block.top):
        if block.top >= bottom - 1 or not bands:
            bands.append([])
        bands[-1].append(block)
        bottom = max(bottom, block.bottom)
    return bands


def _outline(column: Sequence[Block]) -> Block:
    return column[0]._replace(right=max(block.right for block in column))


def _sections_of(blocks: Sequence[Block]) -> list[list[Block]]:
    """Join the bands that share a gap between columns, since a gap across two columns of prose is mere chance."""
    sections: list[list[Block]] = []
    outlines: list[Block] = []  # of the last section's columns
    for band in _bands_of(blocks):
        joined = _columns_of([*outlines, *band]) if len(outlines) > 1 or len(band) > 1 else []
        if len(joined) > 1 and sections:
            sections[-1] += band
        else:
            sections.append(band)
            joined = _columns_of(band) if len(band) > 1 else [band]
        outlines = [_outline(column) for column in joined]
    return sections


def in_reading_order(blocks: Sequence[Block], depth: int = 0) -> list[Block]:
    ordered: list[Block] = []
    for section in _sections_of(blocks):
        columns = _columns_of(section) if len(section) > 1 and depth < _DEEPEST else []
        if len(columns) > 1:
            ordered += (block for column in columns for block in in_reading_order(column, depth + 1))
        else:
            ordered += sorted(section, key=lambda block: (block.top, block.left))
    return ordered
