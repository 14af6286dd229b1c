"""The weights of an attribute's evidence, by expectation maximisation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastwrap.infer.combination import Combiner, Hits, logit
from fastwrap.infer.pattern_proposals import SAMPLES
from fastwrap.model.description import PRIOR, Evidence

_ROUNDS = 40
# How far the samples are expected to move, in log odds, the model's evidence, their own, and the base rate.
_EFFECT_DEVIATION, _INDUCED_DEVIATION, _BASE_DEVIATION = 0.6, 2.0, 0.5
_PRIOR_COUNT = 5.0


class Contest(NamedTuple):
    """Of two candidates, the first should win. None stands for taking no value."""

    winner: Hits | None
    loser: Hits | None
    weight: float


def _matrix(rows: Sequence[Sequence[tuple[int, float]]], width: int) -> NDArray[np.float64]:
    matrix = np.zeros((len(rows), width))
    for index, row in enumerate(rows):
        for column, value in row:
            matrix[index, column] = value
    return matrix


def for_odds(
    evidence: Sequence[Evidence], contests: Sequence[Contest], freedom: float = 1
) -> tuple[list[float], float]:
    """The weights, and a shift of the base rate. With more `freedom`, they follow the contests further.

    Multiplying odds is a logistic model. Its EM has a Pólya-Gamma variable for each contest, and alternates between
    their expectations and a least-squares fit. The weights that the evidence came with are the prior.
    """
    combiner, base = Combiner(evidence, "odds"), len(evidence)

    def effects(hits: Hits | None) -> list[tuple[int, float]]:
        return [] if hits is None else [*combiner.effects(hits), (base, 1)]

    winners = _matrix([effects(contest.winner) for contest in contests], base + 1)
    losers = _matrix([effects(contest.loser) for contest in contests], base + 1)
    leads = winners - losers
    offsets, counts = leads[:, base] * logit(PRIOR), np.array([contest.weight for contest in contests])
    sizes = np.maximum(np.maximum(abs(winners), abs(losers)).max(0)[:base], 1)
    deviations = np.array([_INDUCED_DEVIATION if each.origin == SAMPLES else _EFFECT_DEVIATION for each in evidence])
    firmness = np.array([*(sizes / deviations) ** 2, _BASE_DEVIATION**-2]) / freedom**2
    factors = prior = np.array([1.0] * base + [0.0])
    for _ in range(_ROUNDS):
        odds = np.maximum(np.abs(leads @ factors + offsets), 1e-6)
        expected = counts * np.tanh(odds / 2) / (2 * odds)
        normal = leads.T @ (leads * expected[:, None]) + np.diag(firmness)
        factors = np.linalg.solve(normal, leads.T @ (counts / 2 - expected * offsets) + firmness * prior)
    return [each.weight * max(float(factors[index]), 0) for index, each in enumerate(evidence)], float(factors[base])


def for_mean(evidence: Sequence[Evidence], contests: Sequence[Contest], method: str) -> list[float]:
    """Each piece of evidence gains the share that it has in the probability of the right answers."""
    combiner = Combiner(evidence, method)
    sides = [
        (hits, hits is winner, weight)
        for winner, loser, weight in contests
        for hits in (winner, loser)
        if hits is not None
    ]
    votes = _matrix([combiner.votes(hits) for hits, *_ in sides], len(evidence))
    is_right, counts = np.array([[side[1]] for side in sides]), np.array([[side[2]] for side in sides])
    voters = votes > 0
    support = np.where(is_right, votes, 1 - votes) * voters
    weights = prior = np.array([each.weight for each in evidence]) + 1e-9
    for _ in range(_ROUNDS):
        gained = counts * support * weights / np.maximum(support @ weights, 1e-12)[:, None]
        offered = counts * voters / np.maximum(voters @ weights, 1e-12)[:, None]
        weights = (gained.sum(0) + _PRIOR_COUNT * prior) / (offered.sum(0) + _PRIOR_COUNT)
    return [*map(float, weights)]
