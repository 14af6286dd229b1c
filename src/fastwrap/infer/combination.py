"""From the evidence that a phrase has, and lacks, to the log odds that it is the attribute."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log

from fastwrap._infer import Odds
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
        # What speaks against is weighed apart from what speaks for, or the stronger would hide it.
        numbers: dict[tuple[str, bool], int] = {}
        groups = [numbers.setdefault((each.group, each.is_against), len(numbers)) for each in evidence]
        absent = [(-1, 0.0)] * len(numbers)
        for number, each in sorted(enumerate(evidence), key=lambda pair: pair[1].recall):
            if each.recall and not each.is_against:
                absent[groups[number]] = number, each.weight * (logit(precision_if_absent(each)) - logit(PRIOR))
        pulls = [each.weight * (logit(each.precision) - logit(PRIOR)) for each in evidence]
        mean = None if method == "odds" else lru_cache(4096)(self._mean)  # many phrases have the same evidence
        self.odds = Odds(logit(PRIOR), pulls, groups, absent, mean)
        self.log_odds, self.effects = self.odds.log_odds, self.odds.effects

    def votes(self, hits: Hits) -> list[tuple[int, float]]:
        """For the means: the probability that each piece of evidence gives."""
        votes = {number: PRIOR + strength * (self._evidence[number].precision - PRIOR) for number, strength in hits}
        if self._method == "full mean":
            votes = {number: precision_if_absent(evidence) for number, evidence in enumerate(self._evidence)} | votes
        return [*votes.items()]

    def _mean(self, hits: Hits) -> float:
        votes = self.votes(hits)
        total = sum(self._evidence[number].weight for number, _ in votes)
        mean = sum(self._evidence[number].weight * vote for number, vote in votes) / total if total else PRIOR
        return 4 * (logit(mean) - logit(_EVEN_MEAN[self._method]))
