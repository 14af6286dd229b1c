"""What a field's values were like on the old pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from statistics import fmean

from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.induction.sample_pages import Match
from fastwrap.repairing.metadata import MetadataSource
from fastwrap.repairing.views import MainShare, PageView, Placement, Values, overlap, spelling_of, stems_in


def placed(view: PageView, found: Sequence[Match]) -> Values:
    """A value that came from a script or a meta tag stands where the page also shows it."""
    sample, first = view.sample, found[0]
    if first.start is None and (not first.first or sample.names[first.first] in ("script", "meta")):
        locations = (
            location for location in sample.in_text(without_spaces(first.text), sample.whole) if location.is_whole
        )
        shown = next((location.node for location in locations if "head" not in sample.path_of(location.node)), 0)
        first = first._replace(first=shown)
    return Values(view, [first, *found[1:]])


def has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


class FieldProfile:
    """Of the `values` on each page that had any."""

    def __init__(self, name: str, values: Sequence[Values], *, is_many: bool):
        self.stems, self.values, self.is_many = stems_in(name), values, is_many
        self.spelling = spelling_of([text for each in values for text in each.texts])
        self.count = fmean([log(len(each.texts)) for each in values])
        self.main_share = MainShare(*map(fmean, zip(*(each.main_share for each in values), strict=True)))
        self.placements: list[Placement] = [each.placement for each in values if each.placement]
        self.names = frozenset().union(*(placement.names for placement in self.placements))
        self.labels = {letters_and_digits(placement.label) for placement in self.placements} - {""}
        self.varies = len({each.keys for each in values}) > 1
        texts = [text for each in values for text in each.texts]
        self.has_figures = len(texts) >= 3 and all(map(has_figure, texts))
        self.trust: dict[MetadataSource, float] = defaultdict(float)  # how well each agreed with them
        for each in values:
            for source, texts in each.view.said.items():
                if agreement := overlap(Counter(map(without_spaces, texts if is_many else texts[:1])), each.bag):
                    self.trust[source] += agreement / len(values)
