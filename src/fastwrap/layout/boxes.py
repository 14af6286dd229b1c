"""What a renderer gives: each page's visible words, with their place and style. Lengths are in points, y downward."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_WORDS = 500_000
NO_BLOCK = -1

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool
    colour: int  # 0xRRGGBB
    background: int


class Word(NamedTuple):
    text: str
    box: Box  # one em high; for turned text, the upright box around it
    style: Style
    angle: int = 0  # degrees counterclockwise
    is_spaced: bool = True  # from the word before it, if that is on its line
    block: int = NO_BLOCK  # the element that holds it, where a document has such things
    line: int = NO_BLOCK  # its line in the source, which the renderer may have wrapped
    is_in_cell: bool = True  # of a table; only HTML can tell that it is not


class RenderedPage(NamedTuple):
    number: int  # from 1
    width: float
    height: float
    words: Sequence[Word]
    rules: Sequence[Box] = ()  # the lines that are drawn on it
    image: "Image | None" = None  # of the whole page, if it was asked for


def around(boxes: Sequence[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
