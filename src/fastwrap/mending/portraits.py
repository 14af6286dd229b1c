"""What a field's values were like on the old pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from statistics import fmean

from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.learning.sample_pages import Found
from fastwrap.mending.views import PageView, Setting, Standing, Values, overlap, spelling_of, stems_in
from fastwrap.mending.witnesses import Witness


def placed(view: PageView, found: Sequence[Found]) -> Values:
    """A value that came from a script or a meta tag stands where the page also shows it."""
    sheet, first = view.sheet, found[0]
    if first.start is None and (not first.first or sheet.names[first.first] in ("script", "meta")):
        spots = (each for each in sheet.in_text(without_spaces(first.text), sheet.whole) if each.is_whole)
        shown = next((each.node for each in spots if "head" not in sheet.path_of(each.node)), 0)
        first = first._replace(first=shown)
    return Values(view, [first, *found[1:]])


def has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


class Portrait:
    """Of the `values` on each page that had any."""

    def __init__(self, name: str, values: Sequence[Values], *, is_many: bool):
        self.stems, self.values, self.is_many = stems_in(name), values, is_many
        self.spelling = spelling_of([text for each in values for text in each.texts])
        self.count = fmean([log(len(each.texts)) for each in values])
        self.standing = Standing(*map(fmean, zip(*(each.standing for each in values), strict=True)))
        self.settings: list[Setting] = [each.setting for each in values if each.setting]
        self.names = frozenset().union(*(each.names for each in self.settings))
        self.labels = {letters_and_digits(each.label) for each in self.settings} - {""}
        self.varies = len({each.keys for each in values}) > 1
        texts = [text for each in values for text in each.texts]
        self.has_figures = len(texts) >= 3 and all(map(has_figure, texts))
        self.trust: dict[Witness, float] = defaultdict(float)  # how well each agreed with them
        for each in values:
            for witness, texts in each.view.said.items():
                if agreement := overlap(Counter(map(without_spaces, texts if is_many else texts[:1])), each.bag):
                    self.trust[witness] += agreement / len(values)
