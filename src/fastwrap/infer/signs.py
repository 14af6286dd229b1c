"""Finds the signs that a page is about one subject, such as a button that says "Add to cart".

A subject is an entity that a whole page may be about. A sign is a piece of `Evidence` (model/description.py), and a
page's signs are given as hits: pairs of a sign's number and a strength. Three kinds of sign come from the model. A
"sign" has a selector, "markup" has words of classes and ids, and "page" has kinds of page. The others are built in.
"""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_

from fastwrap.base.limits import Limits
from fastwrap.base.scorer import probability_of
from fastwrap.elog.builder.field import Field, one
from fastwrap.engine.building import build
from fastwrap.engine.page import Page
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.findings import element_names, elements_of
from fastwrap.model.description import Evidence, Subject
from fastwrap.model.sources import sign_field

# Every subject has this sign too. It applies on a site for which a wrapper was learned (sites.py).
FITS_WRAPPER = Evidence("has all that the site's wrapper asks for", (), 0.7, recall=0, group="wrapper", origin="site")


class SignReader:
    """Looks for a subject's signs, and weighs them."""

    def __init__(self, subject: Subject, limits: Limits):
        self.signs = (*subject.signs, FITS_WRAPPER)
        self.combiner = Combiner(self.signs, "odds")
        numbered = list(enumerate(self.signs))
        self._words = {number: elements_of(sign) for number, sign in numbered if sign.kind == "markup"}
        # The wrapper of statements.py runs these, so that the page's attributes are indexed only once.
        self.fields: dict[str, Field] = {
            f"s{number}": sign_field(*sign.match) for number, sign in numbered if sign.kind == "sign"
        }
        self._needs = None
        if subject.needs:
            needed = [sign_field(*match) for match in subject.needs]
            needed.append(one().items(subject.item_type).json('"@type"'))
            self._needs = build({"found": reduce(or_, needed)}, limits=limits)

    def has_what_is_needed(self, page: Page) -> bool:
        """Return whether the page has one of the subject's `needs`, or an item. Most pages are ruled out here."""
        return self._needs is None or self._needs.extract(page)["found"] is not None

    def in_markup(self, page: Page, record: dict[str, object]) -> Iterator[tuple[int, float]]:
        """Yield the hits of the signs that have a selector or words. `record` holds what `fields` found."""
        for number in range(len(self.signs)):
            if record.get(f"s{number}"):
                yield number, 1.0
        if self._words:
            names = element_names(page)
            yield from ((number, 1.0) for number, words in self._words.items() if names.holding(words))

    def of_page_kind(self, page_kind: str | None) -> list[tuple[int, float]]:
        numbered = enumerate(self.signs)
        return [(number, 1.0) for number, sign in numbered if sign.kind == "page" and page_kind in sign.match]

    def built_in(self, kinds: Collection[str | None]) -> list[tuple[int, float]]:
        return [(number, 1.0) for number, sign in enumerate(self.signs) if sign.kind in kinds]

    def chance(self, hits: Hits) -> float:
        """Return the probability that a page with these signs is about one subject."""
        return probability_of(self.combiner.log_odds(hits))
