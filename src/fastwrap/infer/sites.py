"""Learns what the pages of one site share, so that `infer` can use it as evidence on each of them.

A first pass parses some sample pages, each by itself. Texts that are on most of them are the site's template, and count
against a value. A wrapper is then learned from the values that were found. In the second pass, a value that this
wrapper also gives has more evidence. A field is an attribute's entity and name.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fastwrap._infer import fingerprint
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.media import PLAIN_TEXT
from fastwrap.elog.printer import serialise_directive
from fastwrap.elog.program import Directive
from fastwrap.engine.routing import host_of
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.discover.matches import Rivals, Signs, signs_of
from fastwrap.induction.examples import as_list
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.infer.candidates import SiteEvidence
from fastwrap.infer.document import Document
from fastwrap.infer.local_wrappers import Teaching, learn_wrapper, wrapped_spans
from fastwrap.infer.nesting import PageInstances
from fastwrap.infer.typed_wrappers import with_types
from fastwrap.model.description import Field, Model, attributes_of
from fastwrap.model.tokens import EDGE, SEPARATED
from fastwrap.sources.kinds import media_type

_LEAST_FOR_TEMPLATE = 3  # pages
_TEMPLATE_SHARE = 0.7  # of the pages that a text must be on to be part of the template
_MOST_TEMPLATE = 2000  # texts
_LEAST_AGREEMENT = 0.5  # the share of a field's values on which a wrapper and the first pass must agree
_LEAST_REPEATS = 3  # instances that a site's only page needs for its wrapper to be trusted
_LONGEST_FILE_NAME = 200  # characters, without the suffix


class Site(NamedTuple):
    """The result of `Inferrer.study`, which holds what the pages of one site have in common.

    Pass it as `site` to `Inferrer.extract`, `Inferrer.extract_arrow` or `Inferrer.explain`. Fields that are not listed
    here are internal.

    Attributes:
        wrapper: A wrapper for the site that applies the model's types. It is None if no wrapper could be learned, or if
            the study had `with_wrapper=False`.
        values: How many values the inferrer found on the studied pages. It is 0 if there is no `wrapper`.
        reproduced: How many of these values `wrapper` also extracts.
        host: The site's host name without "www.". It is empty if the first page has no URL or there is no `wrapper`.
    """

    wrapper: Wrapper | None = None
    reproduced: int = 0
    values: int = 0
    template: frozenset[int] = frozenset()  # the hashes of the texts that are on most pages
    evidence_wrapper: Wrapper | None = None  # learned from the first pass; its matches are evidence in the second
    trusted: frozenset[Field] = frozenset()  # the attributes on which that wrapper agrees with the first pass
    host: str = ""
    signs: Signs | None = None  # what a folder of wrappers can know its pages by, if it has a wrapper and no host


def site_evidence_on(site: Site, document: Document) -> SiteEvidence:
    """Return the site's template, and the phrases that its wrapper finds on this page for the trusted fields."""
    spans = wrapped_spans(site.evidence_wrapper, document) if site.evidence_wrapper and site.trusted else {}
    wrapped = {field: found for field, found in spans.items() if field in site.trusted}
    # On another kind of page, such as "About us", the few matches are accidents.
    has_most_fields = 2 * len(wrapped) > len(site.trusted)
    fits_wrapper = len(wrapped) == len(site.trusted) > 1
    return SiteEvidence(site.template, wrapped if has_most_fields else {}, fits_wrapper)


def site_of(page: Capture) -> str | None:
    """Return the page's host, or else its folder. Return None for plain text, which has no template."""
    if media_type(page) == PLAIN_TEXT:
        return None
    host = host_of(page.url)
    return host.removeprefix("www.") if host else os.path.normpath(os.path.dirname(page.source))


def file_name_of(site: str) -> str:
    """Return the name under which a site's wrapper is saved in a folder."""
    return (re.sub(r"[^\w.-]+", "_", site).strip("._")[-_LONGEST_FILE_NAME:] or "site") + ".elog"


def texts_to_save(sites: Mapping[str, Site]) -> dict[str, str]:
    """Return the text of each site's wrapper, with the @match lines that a folder of wrappers needs."""
    signs = {name: site.signs for name, site in sites.items() if site.signs}
    rivals = Rivals([*signs.values()])
    lines = {name: rivals.lines_for(number) for number, name in enumerate(signs) if len(sites) > 1}
    lines |= {name: [Directive("match", values=("host", site.host))] for name, site in sites.items() if site.host}
    texts = {}
    for name, site in sites.items():
        if site.wrapper:
            added = [] if site.wrapper.compiled.match else lines.get(name, [])
            texts[name] = "".join(f"{serialise_directive(directive)}\n" for directive in added) + site.wrapper.text
    return texts


def _text_hashes(document: Document) -> set[int]:
    """Return the hashes of the texts between the edges of elements, and of the parts of the page's title."""
    spans = {*document.pieces(EDGE), *document.pieces(SEPARATED, *document.title)}
    return {fingerprint(document.text_of(first, stop)) for first, stop in spans if first < stop}


def _template(documents: Sequence[Document]) -> frozenset[int]:
    if len(documents) < _LEAST_FOR_TEMPLATE:
        return frozenset()
    page_counts = Counter(text_hash for document in documents for text_hash in _text_hashes(document))
    frequent = [text_hash for text_hash, count in page_counts.items() if count >= _TEMPLATE_SHARE * len(documents)]
    return frozenset(sorted(frequent)[:_MOST_TEMPLATE])


def _compared(wrapper: Wrapper, parses: Sequence[PageInstances]) -> Iterator[tuple[Field, set[str], set[str]]]:
    """Yield for each page each field with values: the field, the texts that `infer` found, and the wrapper's texts."""
    for parse in parses:
        document = parse.document
        found: dict[Field, set[str]] = {}
        for attribute, values in parse.values():
            found.setdefault(attribute.field, set()).update(value.text for value in values if value.stop)
        spans = wrapped_spans(wrapper, document)
        for field, texts in found.items():
            if texts:
                yield field, texts, {" ".join(document.text_of(*span).split()) for span in spans.get(field, ())}


def _trusted(wrapper: Wrapper, parses: Sequence[PageInstances]) -> frozenset[Field]:
    """Return the fields on which the wrapper mostly agrees with what `infer` found."""
    agreed, sizes = Counter[Field](), Counter[Field]()
    for field, found, wrapped in _compared(wrapper, parses):
        agreed[field] += len(found & wrapped)
        sizes[field] += max(len(found), len(wrapped))
    return frozenset(field for field, size in sizes.items() if agreed[field] >= _LEAST_AGREEMENT * size)


def _stated_reproduced(wrapper: Wrapper, parses: Sequence[PageInstances]) -> Iterator[bool]:
    """Yield for each value that only a page's metadata states whether the wrapper gives it too."""
    for parse in parses:
        stated = [(attribute, value) for attribute, values in parse.values() for value in values if not value.stop]
        record = wrapper.extract(parse.document.page) if stated else {}
        for attribute, value in stated:
            instances = as_list(record.get(attribute.owner))
            yield any(value.value in as_list(instance.get(attribute.name)) for instance in instances)


def _with_scored_wrapper(site: Site, wrapper: Wrapper, parses: Sequence[PageInstances]) -> Site:
    """Return the site with this wrapper to save, and with the count of the values that the wrapper gives too."""
    of_stated = [*_stated_reproduced(wrapper, parses)]
    reproduced, values = sum(of_stated), len(of_stated)
    for _, found, wrapped in _compared(wrapper, parses):
        reproduced += len(found & wrapped)
        values += len(found)
    return site._replace(wrapper=wrapper, reproduced=reproduced, values=values)


class SiteLearner(NamedTuple):
    model: Model
    limits: Limits
    parse: Callable[[Document, SiteEvidence], PageInstances]

    def study(self, pages: Sequence[Document], saved: Wrapper | None, *, are_all: bool) -> Site:
        """Make the first pass over a site. A `saved` wrapper is trusted, and a learned one must agree with that pass.

        If the pages `are_all` that the site has, rules are learned only for the attributes that are still unsettled:
        missing on some page, or not always in the same place.
        """
        documents = list({document.text: document for document in pages}.values())
        template = _template(documents)
        if saved:
            names = {key.name for keys in saved.compiled.shape.keys.values() for key in keys}
            fields = frozenset(attribute.field for attribute in attributes_of(self.model) if attribute.name in names)
            return Site(template=template, evidence_wrapper=saved, trusted=fields)
        parses = [self.parse(document, SiteEvidence(template)) for document in documents]
        examples_are: Teaching = "unsettled" if are_all else "usual"
        evidence_wrapper = learn_wrapper(self.model, parses, self.limits, examples_are) if parses else None
        if not evidence_wrapper:
            return Site(template=template)
        has_repeats = len(parses) > 1 or parses[0].instance_count() >= _LEAST_REPEATS
        # Beside a cell that spans rows, the others shift, and a rule that counts cells would overrule good values.
        is_trusted = has_repeats and not any(parse.shares_values() for parse in parses)
        return Site(
            template=template,
            evidence_wrapper=evidence_wrapper,
            trusted=_trusted(evidence_wrapper, parses) if is_trusted else frozenset(),
        )

    def with_wrapper(self, site: Site, pages: Sequence[Document]) -> Site:
        """Add the wrapper to save. If it misses values of the second pass, learn a better one from those values."""
        parses = [self.parse(document, site_evidence_on(site, document)) for document in pages]
        if site.evidence_wrapper:
            site = _with_scored_wrapper(site, with_types(site.evidence_wrapper, self.model), parses)
        attempts: tuple[Teaching, ...] = ("usual", "all values")
        for examples_are in attempts:
            misses_values = parses and (not site.wrapper or site.reproduced < site.values)
            if misses_values and (other := learn_wrapper(self.model, parses, self.limits, examples_are)):
                site = max(site, _with_scored_wrapper(site, other, parses), key=lambda site: site.reproduced)
        if not site.wrapper or not pages:
            return site
        if host := host_of(pages[0].page.url):
            return site._replace(host=host.removeprefix("www."))
        return site._replace(signs=signs_of([SamplePage(page.page, "") for page in pages]))
