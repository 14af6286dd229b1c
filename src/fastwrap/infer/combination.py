"""From the evidence that a phrase has, and lacks, to the log odds that it is the attribute."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log

from fastwrap.model.description import PRIOR, Evidence

Hits = Sequence[tuple[int, float]]  # which evidence matched, and how fully, up to 1

# A mean of precisions never comes near certainty, so the point that counts as even odds lies lower.
_EVEN_MEAN = {"matched mean": 0.1, "full mean": 0.04}


def logit(probability: float) -> float:
    return log(probability / (1 - probability))


def probability_of(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -700)))


def precision_if_absent(evidence: Evidence) -> float:
    matched = evidence.recall * PRIOR / evidence.precision  # the share of all phrases that match
    return min(PRIOR, (1 - evidence.recall) * PRIOR / (1 - matched)) if matched < 1 else PRIOR


class Combiner:
    def __init__(self, evidence: Sequence[Evidence], method: str):
        self._evidence, self._method = evidence, method
        self._pulls = [each.weight * (logit(each.precision) - logit(PRIOR)) for each in evidence]
        # What speaks against is weighed apart from what speaks for, or the stronger would hide it.
        self._groups = [(each.group, each.is_against) for each in evidence]
        self._remembered = lru_cache(4096)(self._combined)  # many phrases have the same evidence
        self._absent: dict[tuple[str, bool], tuple[int, float]] = {}
        for number, each in sorted(enumerate(evidence), key=lambda pair: pair[1].recall):
            if each.recall and not each.is_against:
                pull = each.weight * (logit(precision_if_absent(each)) - logit(PRIOR))
                self._absent[self._groups[number]] = number, pull

    def effects(self, hits: Hits) -> list[tuple[int, float]]:
        """What the strongest match of each group adds to the log odds, or else what the lack of one does."""
        best: dict[tuple[str, bool], tuple[int, float]] = {}
        for number, strength in hits:
            group, effect = self._groups[number], strength * self._pulls[number]
            if group not in best or abs(effect) > abs(best[group][1]):
                best[group] = number, effect
        return [*(self._absent | best).values()]

    def votes(self, hits: Hits) -> list[tuple[int, float]]:
        """For the means: the probability that each piece of evidence gives."""
        votes = {number: PRIOR + strength * (self._evidence[number].precision - PRIOR) for number, strength in hits}
        if self._method == "full mean":
            votes = {number: precision_if_absent(each) for number, each in enumerate(self._evidence)} | votes
        return [*votes.items()]

    def log_odds(self, hits: Hits) -> float:
        return self._remembered(tuple(hits))

    def _combined(self, hits: Hits) -> float:
        if self._method == "odds":
            return logit(PRIOR) + sum(effect for _, effect in self.effects(hits))
        votes = self.votes(hits)
        total = sum(self._evidence[number].weight for number, _ in votes)
        mean = sum(self._evidence[number].weight * vote for number, vote in votes) / total if total else PRIOR
        return 4 * (logit(mean) - logit(_EVEN_MEAN[self._method]))
