"""Describes what a field's values were like on the old pages."""

from collections import defaultdict
from collections.abc import Sequence
from math import log
from statistics import fmean

from fastwrap.analysis.text import has_digit, label_key, without_spaces
from fastwrap.analysis.text_style import style_of
from fastwrap.induction.sample_pages import Match
from fastwrap.repairing.metadata import MetadataSource
from fastwrap.repairing.page_views import Bag, FieldValues, MainShare, PageView, overlap, stems_in

_LEAST_TO_SHOW_FIGURES = 3  # values


def placed(view: PageView, matches: Sequence[Match]) -> FieldValues:
    """Return a wrapper's matches as values. One from a script or a meta tag is placed where the page also shows it."""
    sample, first = view.sample, matches[0]
    if first.start is None and (not first.first or sample.names[first.first] in ("script", "meta")):
        locations = sample.index.find(without_spaces(first.text), 0, len(sample.text))
        nodes = (location.node for location in locations if location.is_whole)
        first = first._replace(first=next((node for node in nodes if "head" not in sample.path_of(node)), 0))
    return FieldValues(view, [first, *matches[1:]])


class FieldProfile:
    def __init__(self, name: str, pages: Sequence[FieldValues], *, is_many: bool):
        """`pages` has the field's values on each old page that had any. If it `is_many`, a page may have several."""
        texts = [text for values in pages for text in values.texts]
        self.stems, self.pages, self.is_many = stems_in(name), pages, is_many
        self.style = style_of(texts)
        self.log_count = fmean([log(len(values.texts)) for values in pages])
        self.main_share = MainShare(*map(fmean, zip(*(values.main_share for values in pages), strict=True)))
        self.placements = [values.placement for values in pages if values.placement]
        self.name_stems = frozenset().union(*(placement.name_stems for placement in self.placements))
        self.labels = {label_key(placement.label) for placement in self.placements} - {""}
        self.varies = len({values.keys for values in pages}) > 1
        self.has_figures = len(texts) >= _LEAST_TO_SHOW_FIGURES and all(map(has_digit, texts))
        # How well each source of metadata agreed with the values, from 0 to 1.
        self.trust: dict[MetadataSource, float] = defaultdict(float)
        for values in pages:
            for source, stated in values.view.metadata.items():
                if agreement := overlap(Bag(map(without_spaces, stated if is_many else stated[:1])), values.bag):
                    self.trust[source] += agreement / len(pages)
