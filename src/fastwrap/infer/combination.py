"""Turns the evidence that a phrase has, and lacks, into the log odds that it is an attribute's value.

Every phrase starts at the probability `PRIOR`. A match of a piece of `Evidence` (model/description.py) moves it towards
that piece's precision. With the method "odds", these moves add up in log odds, and in a group of evidence only the
strongest counts. The two other methods take a weighted mean of the precisions.
"""

from collections.abc import Sequence
from functools import lru_cache

from fastwrap._infer import Odds
from fastwrap.base.scorer import logit
from fastwrap.model.description import PRIOR, Evidence

Hits = Sequence[tuple[int, float]]  # the index of each piece of evidence that matched, and how fully, up to 1

# A mean of precisions never comes near certainty, so the point that counts as even odds lies lower.
_EVEN_MEAN = {"matched mean": 0.1, "full mean": 0.04}
_MEAN_SCALE = 4  # stretches a mean's log odds around that point
_CACHED_MEANS = 4096  # many phrases have the same hits


def precision_if_absent(evidence: Evidence) -> float:
    """Return the probability that a phrase is the attribute although this evidence does not match it."""
    matched = evidence.recall * PRIOR / evidence.precision  # the share of all phrases that match
    return min(PRIOR, (1 - evidence.recall) * PRIOR / (1 - matched)) if matched < 1 else PRIOR


def _effect(evidence: Evidence, precision: float) -> float:
    """Return what the evidence adds to the log odds in a case where it has this precision."""
    return evidence.weight * (logit(precision) - logit(PRIOR))


class Combiner:
    """Weighs hits of a list of evidence. `log_odds(hits)` gives the result, and `effects(hits)` each group's part."""

    def __init__(self, evidence: Sequence[Evidence], method: str):
        self._evidence, self._method = evidence, method
        # What speaks against is weighed apart from what speaks for, or the stronger would hide it.
        group_numbers: dict[tuple[str, bool], int] = {}
        groups = [group_numbers.setdefault((piece.group, piece.is_against), len(group_numbers)) for piece in evidence]
        # If nothing in a group matches, the absence of its piece with the highest recall counts.
        if_absent = [(-1, 0.0)] * len(group_numbers)
        for number in sorted(range(len(evidence)), key=lambda number: evidence[number].recall):
            piece = evidence[number]
            if piece.recall and not piece.is_against:
                if_absent[groups[number]] = number, _effect(piece, precision_if_absent(piece))
        if_matched = [_effect(piece, piece.precision) for piece in evidence]
        mean = None if method == "odds" else lru_cache(_CACHED_MEANS)(self._mean)
        self.odds = Odds(logit(PRIOR), if_matched, groups, if_absent, mean)
        self.log_odds, self.effects = self.odds.log_odds, self.odds.effects

    def votes(self, hits: Hits) -> list[tuple[int, float]]:
        """Return the number of each piece of evidence that the mean is taken over, and the probability it gives."""
        votes = {number: PRIOR + strength * (self._evidence[number].precision - PRIOR) for number, strength in hits}
        if self._method == "full mean":
            votes = {number: precision_if_absent(evidence) for number, evidence in enumerate(self._evidence)} | votes
        return [*votes.items()]

    def _mean(self, hits: Hits) -> float:
        """Return the log odds that the weighted mean of the votes stands for."""
        votes = self.votes(hits)
        total = sum(self._evidence[number].weight for number, _ in votes)
        mean = sum(self._evidence[number].weight * vote for number, vote in votes) / total if total else PRIOR
        return _MEAN_SCALE * (logit(mean) - logit(_EVEN_MEAN[self._method]))
