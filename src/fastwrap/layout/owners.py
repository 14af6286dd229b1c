"""Holds the owners whose values stand beside their labels, such as the invoices in a document, and finds their totals.

An owner is an entity that has the records as children. A level is a place in a chain: 0 is the records' entity, and 1
is its owner. A single is a value beside its own label (see singles.py), and a chunk is a value with its place.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import inf

from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents
from fastwrap.layout.lines import VIEWS
from fastwrap.layout.mappings import Chain, full_name
from fastwrap.layout.singles import Single, instances_of
from fastwrap.layout.totals import Addition, addition_of, has_cents

# Whether a surcharge is added to some amounts, their sum, and how many they are. The greatest rating is the best.
Rating = tuple[bool, float, int]


class Owners:
    """`total` is the owner's attribute that adds up an attribute of the records, if the model has one."""

    def __init__(self, contents: Contents, chain: Chain):
        self._contents = contents
        self._instances: dict[int, list[dict[str, Chunk]]] = {}  # by level
        self._starts: dict[int, list[int]] = {}  # where each of those starts in reading order
        self._surest: list[Chunk] = []  # the totals that stand beside the model's most precise label for them
        fields = {attribute.field for attribute in chain[0].attributes}
        totals = (attribute for owner in chain[1:2] for attribute in owner.attributes if attribute.sum_of in fields)
        self.total = next(totals, None)
        self.total_name = full_name(self.total) if self.total else None

    @property
    def summed(self) -> str | None:
        """The name of the records' attribute that the total adds up."""
        return self.total.sum_of[1] if self.total and self.total.sum_of else None

    def add(self, level: int, singles: Sequence[Single]) -> None:
        self._instances[level] = instances_of(singles)
        self._starts[level] = [min(chunk.start for chunk in owner.values()) for owner in self._instances[level]]
        if self.total and level == 1:
            highest = max((label.precision for label in self.total.evidence if label.kind == "label"), default=0)
            self._surest = [single.chunk for single in singles if single.precision >= highest]

    def _index_of(self, level: int, chunk: Chunk, first: Chunk) -> int:
        """Return the index of the owner of the record that starts with `chunk`.

        That is the last owner before it. If the document's `first` record precedes every owner, the labels stand under
        their records, as totals do, and it is the next owner after it.
        """
        starts = self._starts.get(level, [0])
        index = bisect_right(starts, chunk.start) - (first.start > starts[0])
        return min(max(index, 0), len(starts) - 1)

    def chunks_for(self, level: int, chunk: Chunk, first: Chunk) -> dict[str, Chunk]:
        """Return the chunks of the owner, at this level, of the record that starts with `chunk`."""
        return self._instances[level][self._index_of(level, chunk, first)] if level in self._instances else {}

    @cached_property
    def _figures(self) -> list[Chunk]:
        """Return everything in the document that could be the total, in reading order."""
        assert self.total
        chunks = self._contents.chunks(self.total)
        # A chunk is found once for each way of grouping words into lines (see lines.py), so one way is chosen.
        in_whole_lines = chunks.only(chunks.table["views"] >> VIEWS.index("lines") & 1 == 1)
        return sorted(in_whole_lines.each, key=lambda chunk: chunk.start)

    def additions(self, amounts: Sequence[Chunk]) -> dict[int, Addition]:
        """Check each owner's amounts against the figures that follow them. The result is by the owner's index."""
        amounts = sorted(amounts, key=lambda chunk: chunk.start)
        by_owner = defaultdict[int, list[Chunk]](list)
        for amount in amounts:
            by_owner[self._index_of(1, amount, amounts[0])].append(amount)
        ends = [*(group[0].start for group in by_owner.values()), inf][1:]
        additions = {}
        for (index, group), end in zip(by_owner.items(), ends, strict=True):
            first = bisect_right(self._figures, group[-1].start, key=lambda chunk: chunk.start)
            stop = bisect_right(self._figures, end, key=lambda chunk: chunk.start)
            figures = [chunk for chunk in self._figures[first:stop] if chunk.is_below(group[-1])]
            if len(by_owner) == 1 and not any(map(has_cents, figures)):  # the totals may come first
                figures = figures + [chunk for chunk in self._figures if group[0].is_below(chunk)]
            additions[index] = addition_of(group, figures)
        return additions

    def confirm(self, amounts: Sequence[Chunk]) -> bool | None:
        """Return whether the document's own figures confirm every owner's amounts, or None if there are none."""
        verdicts = {addition.is_confirmed for addition in self.additions(amounts).values()} - {None}
        return all(verdicts) if verdicts else None

    def rating(self, amounts: Sequence[Chunk], *, may_be_a_report: bool) -> Rating | None:
        """Return how good a column with no label is for the amounts, or None if nothing confirms it.

        Net, tax and gross columns may all be confirmed. The net one is the largest that a surcharge is added to.
        One amount, or whole numbers, need that surcharge, since such figures are often just printed again. A report has
        many figures that may add up by chance, so there the amounts need both cents and a surcharge.
        """
        if not self.confirm(amounts):
            return None
        additions = self.additions(amounts).values()
        has_surcharge = all(addition.has_surcharge for addition in additions)
        have_cents = any(map(has_cents, amounts))
        if may_be_a_report and not (have_cents and has_surcharge):
            return None
        if not has_surcharge and not (have_cents and len(amounts) > 1):
            return None
        return has_surcharge, sum(addition.amount_sum for addition in additions), len(amounts)

    def take_totals(self, amounts: Sequence[Chunk]) -> None:
        """Give each owner the total that its amounts lead to, unless a label gives a surer one."""
        assert self.total
        for index, addition in self.additions(amounts).items():
            if addition.total is None:
                continue
            owner = self._instances.setdefault(1, [{}])[index]
            labelled = owner.get(self.total.name)
            if labelled is None or (labelled not in self._surest and addition.overrules(labelled)):
                owner[self.total.name] = addition.total
