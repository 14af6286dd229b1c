"""Makes samples from pages that label themselves, so that a model can be trained with no labelling by hand.

A page labels itself if it has a schema.org item about its own subject, and also shows the item's values in its text.
The sample is that page with all its metadata removed, so the model has to learn to find the values in the text. A page
with no item and no other sign of a subject is a sample of a page that has none. Training counts the samples of one
site together, as one unit.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from fastwrap.analysis.text import letters_and_digits
from fastwrap.base.errors import PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page, parsed
from fastwrap.infer.candidates import AttributeReader
from fastwrap.infer.document import Document
from fastwrap.infer.locating import places_of
from fastwrap.infer.samples import Sample
from fastwrap.infer.sites import site_of
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.model.description import Field

MOST_PAGES = 300  # with a subject, which end the search; and at most as many without
MOST_PAGES_OF_A_SITE = 10  # likewise

_LEAST_SHOWN = 0.8  # the share of a list's items that the text must have
_REST_OF_TAG = rb"""(?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*>?"""  # a value may hold ">". This never fails or backtracks.
_SCRIPT_OR_META = re.compile(rb"(?is)<script\b.*?(?:</script\s*>|\Z)|<meta\b" + _REST_OF_TAG)
_START_TAG = re.compile(rb"<[a-zA-Z]" + _REST_OF_TAG)
_ATTRIBUTE = re.compile(rb"""(?P<name>[^\s"'<>/=]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?""")
_OF_MICRODATA_OR_RDFA = re.compile(rb"(?i)itemprop|itemtype|itemscope|typeof|property")


def _without_item_attributes(tag: re.Match[bytes]) -> bytes:
    if not _OF_MICRODATA_OR_RDFA.search(tag[0]):
        return tag[0]
    return _ATTRIBUTE.sub(lambda found: b"" if _OF_MICRODATA_OR_RDFA.fullmatch(found["name"]) else found[0], tag[0])


def without_metadata(page: Page, limits: Limits) -> Page:
    """Return the page without its scripts, `meta` elements, microdata and RDFa."""
    html = _START_TAG.sub(_without_item_attributes, _SCRIPT_OR_META.sub(b"", page.flat.utf8()))
    return Page(html, page.url, "text/html; charset=utf-8", limits=limits)


def _is_shown(reader: AttributeReader, value: Any, document: Document) -> bool:
    if not isinstance(value, list):
        return bool(places_of(reader, value, document))
    text = letters_and_digits(document.text)
    return sum(letters_and_digits(str(item)) in text for item in value) >= _LEAST_SHOWN * len(value)


def _shown_values(parse: SubjectParse, reader: SubjectReader, document: Document) -> dict[Field, list[str]]:
    """Return the texts of the values that the page's own item states and that the document shows."""
    values = {}
    for index, attribute_reader in enumerate(reader.readers):
        stated = parse.stated_by_item(index)
        if stated and _is_shown(attribute_reader, stated.value, document):
            texts = [*map(str, stated.value)] if isinstance(stated.value, list) else [stated.text]
            values[attribute_reader.attribute.field] = texts
    return values


def _samples_of(capture: Capture, reader: SubjectReader, limits: Limits, is_wanted: dict[bool, bool]) -> list[Sample]:
    """Return a page's samples, if any. `is_wanted` says whether more pages with a subject, and without, are wanted."""
    page = parsed(capture, limits)
    parse = SubjectParse(reader, page)
    has_subject = parse.has_own_item
    if not is_wanted[has_subject] or parse.is_about_one != has_subject:
        return []
    document = Document(without_metadata(page, limits))
    place = capture.url or capture.source
    sample = Sample({}, document, unit=site_of(capture) or place, place=place, row={}, page=None)
    if not has_subject:
        return [sample._replace(values={attribute.field: [] for attribute in reader.entity.attributes})]
    if not (values := _shown_values(parse, reader, document)):
        return []
    # The page as it is gives a circular sample, whose metadata holds the answers. It keeps the fit from losing its
    # trust in metadata.
    whole = sample._replace(values=values, document=Document(page), is_circular=True)
    return [sample._replace(values=values), whole]


def self_labelled(pages: Iterable[Capture], reader: SubjectReader, limits: Limits) -> Iterator[Sample]:
    """Yield samples from the first pages of each site, until there are enough. Unreadable pages are passed over."""
    totals, by_site = Counter[bool](), Counter[tuple[str | None, bool]]()  # by whether a page has a subject
    for capture in pages:
        site = site_of(capture)
        is_wanted = {
            has_subject: totals[has_subject] < MOST_PAGES and by_site[site, has_subject] < MOST_PAGES_OF_A_SITE
            for has_subject in (True, False)
        }
        try:
            samples = _samples_of(capture, reader, limits, is_wanted) if any(is_wanted.values()) else []
        except PageError:
            continue
        if samples:
            totals[samples[0].has_values] += 1
            by_site[site, samples[0].has_values] += 1
        yield from samples
        if totals[True] == MOST_PAGES:
            return
