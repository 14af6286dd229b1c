"""Learns what the pages of one site share, so that `infer` can use it as evidence on each of them.

A first pass parses some sample pages, each by itself. Texts that are on most of them are the site's template, and count
against a value. A wrapper is then learned from the values that were found. In the second pass, a value that this
wrapper also gives has more evidence.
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
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.infer.candidates import Local
from fastwrap.infer.document import Document
from fastwrap.infer.local_wrappers import Teaching, learn_wrapper, wrapped_spans
from fastwrap.infer.pages import Parse
from fastwrap.infer.typed_wrappers import with_types
from fastwrap.model.description import Field, Model
from fastwrap.model.tokens import EDGE, SEPARATED
from fastwrap.sources.kinds import media_type

_LEAST_FOR_TEMPLATE = 3  # pages
_TEMPLATE_SHARE = 0.7
_MOST_TEMPLATE = 2000
_LEAST_AGREEMENT = 0.5


class Site(NamedTuple):
    """What was learned of a site."""

    wrapper: Wrapper | None = None  # the one that users can save, with types
    reproduced: int = 0  # how many of the `values` it gives too
    values: int = 0  # how many `infer` finds on the sample pages
    template: frozenset[int] = frozenset()  # the hashes of the texts that are on most pages
    evidence_wrapper: Wrapper | None = None  # learned from the first pass; its matches are evidence in the second
    trusted: frozenset[Field] = frozenset()  # the attributes on which that wrapper agrees with the first pass
    host: str = ""
    signs: Signs | None = None  # of a site with a wrapper and no host

    def local(self, document: Document) -> Local:
        spans = wrapped_spans(self.evidence_wrapper, document) if self.evidence_wrapper and self.trusted else {}
        wrapped = {field: own for field, own in spans.items() if field in self.trusted}
        # On another kind of page, such as "About us", the few matches are accidents.
        return Local(self.template, wrapped if 2 * len(wrapped) > len(self.trusted) else {})


def site_of(page: Capture) -> str | None:
    """Return the page's host, or else its folder. Return None for plain text, which has no template."""
    if media_type(page) == PLAIN_TEXT:
        return None
    host = host_of(page.url)
    return host.removeprefix("www.") if host else os.path.normpath(os.path.dirname(page.source))


def file_name_of(site: str) -> str:
    return (re.sub(r"[^\w.-]+", "_", site).strip("._")[-200:] or "site") + ".elog"


def texts_to_save(sites: Mapping[str, Site]) -> dict[str, str]:
    """Return the text of each site's wrapper, with the @match lines that a folder of wrappers needs."""
    signs = {name: site.signs for name, site in sites.items() if site.signs}
    rivals = Rivals([*signs.values()])
    lines = {name: rivals.lines_for(number) for number, name in enumerate(signs) if len(sites) > 1}
    lines |= {name: [Directive("match", values=("host", site.host))] for name, site in sites.items() if site.host}
    return {
        name: "".join(
            f"{serialise_directive(directive)}\n" for directive in lines.get(name, ()) if not wrapper.compiled.match
        )
        + wrapper.text
        for name, site in sites.items()
        if (wrapper := site.wrapper)
    }


def _texts(document: Document) -> set[int]:
    spans = {*document.pieces(EDGE), *document.pieces(SEPARATED, *document.title)}
    return {fingerprint(document.text_of(first, stop)) for first, stop in spans if first < stop}


def _template(documents: Sequence[Document]) -> frozenset[int]:
    if len(documents) < _LEAST_FOR_TEMPLATE:
        return frozenset()
    counts = Counter(text for document in documents for text in _texts(document))
    return frozenset(
        sorted(t for t, count in counts.items() if count >= _TEMPLATE_SHARE * len(documents))[:_MOST_TEMPLATE]
    )


def _compared(wrapper: Wrapper, parses: Sequence[Parse]) -> Iterator[tuple[Field, set[str], set[str]]]:
    """For each page and attribute: the texts that `infer` found, and those that the wrapper does."""
    for parse in parses:
        document, found = parse.document, dict[Field, set[str]]()
        for attribute, own in (each for node in parse.nodes() for each in node.values()):
            found.setdefault(attribute.field, set()).update(value.text for value in own)
        spans = wrapped_spans(wrapper, document)
        for field, texts in found.items():
            if texts:
                yield field, texts, {" ".join(document.text_of(*span).split()) for span in spans.get(field, ())}


def _trusted(wrapper: Wrapper, parses: Sequence[Parse]) -> frozenset[Field]:
    agreed, sizes = Counter[Field](), Counter[Field]()
    for field, found, wrapped in _compared(wrapper, parses):
        agreed[field] += len(found & wrapped)
        sizes[field] += max(len(found), len(wrapped))
    return frozenset(field for field, size in sizes.items() if agreed[field] >= _LEAST_AGREEMENT * size)


def _keeping(site: Site, wrapper: Wrapper, parses: Sequence[Parse]) -> Site:
    pairs = [(len(found & wrapped), len(found)) for _, found, wrapped in _compared(wrapper, parses)]
    return site._replace(wrapper=wrapper, reproduced=sum(p[0] for p in pairs), values=sum(p[1] for p in pairs))


class Studier(NamedTuple):
    model: Model
    limits: Limits
    parse: Callable[[Document, Local], Parse]

    def study(self, pages: Sequence[Document], saved: Wrapper | None, *, are_all: bool) -> Site:
        """Make the first pass over a site. A `saved` wrapper is trusted, and a learned one must agree with that pass.

        If the pages `are_all` that the site has, rules are learned only for the attributes that are still unsettled.
        """
        documents = list({document.text: document for document in pages}.values())
        template = _template(documents)
        if saved:
            keys = {key.name for own in saved.compiled.shape.keys.values() for key in own}
            fields = frozenset(attribute.field for attribute in self.model.attributes() if attribute.name in keys)
            return Site(template=template, evidence_wrapper=saved, trusted=fields)
        parses = [self.parse(document, Local(template)) for document in documents]
        evidence_wrapper = parses and learn_wrapper(
            self.model, parses, self.limits, "unsettled" if are_all else "usual"
        )
        if not evidence_wrapper:
            return Site(template=template)
        has_repeats = len(parses) > 1 or sum(1 for _ in parses[0].nodes()) > 2
        # Beside a cell that spans rows, the others shift, and a rule that counts cells would overrule good values.
        is_trusted = has_repeats and not any(parse.shares_values() for parse in parses)
        return Site(
            template=template,
            evidence_wrapper=evidence_wrapper,
            trusted=_trusted(evidence_wrapper, parses) if is_trusted else frozenset(),
        )

    def with_wrapper(self, site: Site, pages: Sequence[Document]) -> Site:
        """Add the wrapper to save. If it misses values of the second pass, learn a better one from those."""
        parses = [self.parse(document, site.local(document)) for document in pages]
        site = _keeping(site, with_types(site.evidence_wrapper, self.model), parses) if site.evidence_wrapper else site
        lessons: tuple[Teaching, ...] = ("usual", "all values")
        for examples in lessons:
            is_short = parses and (not site.wrapper or site.reproduced < site.values)
            if is_short and (other := learn_wrapper(self.model, parses, self.limits, examples)):
                site = max(site, _keeping(site, other, parses), key=lambda site: site.reproduced)
        if not site.wrapper or not pages:
            return site
        if host := host_of(pages[0].page.url):
            return site._replace(host=host.removeprefix("www."))
        return site._replace(signs=signs_of([SamplePage(page.page, "") for page in pages]))
