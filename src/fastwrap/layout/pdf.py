"""Gives `layout` the words of a PDF's pages, with their boxes and styles."""

from collections.abc import Container, Iterator
from functools import lru_cache, partial

from fastwrap.base.errors import PageError
from fastwrap.layout.boxes import RenderedPage, Style, Word
from fastwrap.pdf.reading import OpenPage, no_text, read_pages

_PIXELS_PER_POINT_OF_A_PICTURE = 2.0

_style_of = lru_cache(1024)(Style._make)


def _rendered_page(page: OpenPage, *, with_image: bool) -> tuple[RenderedPage, bool]:
    """Return the page, and whether it has an image."""
    words = []
    for word in page.visible_words(needs_exact_colours=True):  # the colour behind a word is a part of its style
        text, box, style, angle, is_spaced = word.described()
        words.append(Word(text, box, _style_of(style), angle, is_spaced))
    image = None
    if with_image and min(page.width, page.height) >= 1:
        image = page.rendered(_PIXELS_PER_POINT_OF_A_PICTURE)[0].to_pil().convert("RGB")
    rendered = RenderedPage(page.number, page.width, page.height, words, page.drawings.rules, image)
    return rendered, page.drawings.picture_area > 0


def pdf_pages(data: bytes, pages: Container[int] | None, *, with_images: bool = False) -> Iterator[RenderedPage]:
    """Yield the pages whose numbers are in `pages`, or all. Raises PageError at the end if none had text."""
    has_text = has_image = False
    for page, is_pictured in read_pages(data, pages, partial(_rendered_page, with_image=with_images)):
        has_text, has_image = has_text or bool(page.words), has_image or is_pictured
        yield page
    if not has_text:
        raise PageError(f"the PDF{'' if pages is None else ', in the chosen pages,'} {no_text(has_image)}")
