"""Draws a page with each record's values outlined, lines between those that belong together, and a legend.

A chunk is a value with its box (see chunks.py), and a placement is an instance with its children (see analysis.py).
"""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

from fastwrap.layout.boxes import Box, RenderedPage
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.mappings import full_name
from fastwrap.layout.placements import Placement, in_order
from fastwrap.model.description import Model, attributes_of

# Okabe and Ito's colours, which stay apart for most kinds of colour vision.
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_FILL_ALPHA = "22"  # hexadecimal, appended to a colour
_LEGEND_HEIGHT, _LEGEND_FONT_SIZE = 36, 18  # pixels, as are the next
_LEGEND_LEFT, _LEGEND_TOP, _LEGEND_GAP = 10.0, 8, 24


def _fields(nodes: Sequence[Placement], owner: Chunk | None = None) -> Iterator[tuple[str, Chunk, Chunk | None]]:
    """Yield each chunk with its attribute's name, and the chunk to draw a line to.

    A chunk is joined to the first chunk of its instance. That first chunk is joined to the nearest chunk of the
    previous sibling, or else to `owner`, the first chunk of the parent. With no owner it is joined to nothing.
    """
    earlier = [owner] if owner else []
    for node in nodes:
        first = next(iter(node.chunks.values()), None)
        for attribute in node.entity.attributes:
            if chunk := node.chunks.get(attribute.name):
                nearest = min(earlier, key=lambda other: math.dist(*_ends(other.outline, chunk.outline)), default=None)
                yield full_name(attribute), chunk, nearest if chunk is first else first
        earlier = [*node.chunks.values()] if owner else []
        for children in node.children.values():
            yield from _fields(in_order(children), first)


def _nearest_point(box: Box, other: Box) -> tuple[float, float]:
    """Return the point of `box` that is nearest to the centre of `other`."""
    x, y = (other[0] + other[2]) / 2, (other[1] + other[3]) / 2
    return min(max(x, box[0]), box[2]), min(max(y, box[1]), box[3])


def _ends(box: Box, other: Box) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return the ends of a line between two boxes. It runs under a line of text, so as not to strike that out."""
    start, end = _nearest_point(box, other), _nearest_point(other, box)
    is_level = box[1] < (other[1] + other[3]) / 2 < box[3]
    return ((start[0], box[3]), (end[0], other[3])) if is_level else (start, end)


def draw(page: RenderedPage, index: int, nodes: Sequence[Placement], model: Model) -> Image.Image:
    """Return the picture of one page. `index` counts pages from 0, and `nodes` are the document's top instances."""
    assert page.image
    colours = dict(zip(map(full_name, attributes_of(model)), cycle(_COLOURS), strict=False))
    picture = Image.new("RGB", (page.image.width, page.image.height + _LEGEND_HEIGHT), "white")
    picture.paste(page.image)
    pen, scale = ImageDraw.Draw(picture, "RGBA"), page.image.width / page.width

    def scaled(chunk: Chunk) -> Box:
        left, top, right, bottom = chunk.outline
        return left * scale, top * scale, right * scale, bottom * scale

    for name, chunk, linked in _fields(nodes):
        if chunk.page == index and chunk.outline[3] * scale < page.image.height:
            pen.rectangle(box := scaled(chunk), fill=colours[name] + _FILL_ALPHA, outline=colours[name])
            if linked and linked.page == index:
                pen.line(_ends(box, scaled(linked)), fill=colours[name], width=2)
    left, font = _LEGEND_LEFT, ImageFont.load_default(_LEGEND_FONT_SIZE)
    for name, colour in colours.items():
        pen.text((left, page.image.height + _LEGEND_TOP), name, fill=colour, font=font)
        left += pen.textlength(name, font) + _LEGEND_GAP
    return picture
