"""Fits the weights of an attribute's evidence to contests between candidates, by expectation maximisation (EM).

A candidate is a possible value, and its hits are the evidence that matches it. Training makes a `Contest` for each
thing that should hold, such as that the right price beats a wrong one. There is one fit for each way of combining
evidence (combination.py): `fit_log_odds` and `for_mean`. The base rate is a shift of every candidate's log odds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastwrap.base.scorer import logit
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.pattern_proposals import SAMPLES
from fastwrap.model.description import PRIOR, Evidence

_ROUNDS = 40
# How far the samples are expected to move, in log odds, the model's evidence, their own, and the base rate.
_EFFECT_DEVIATION, _INDUCED_DEVIATION, _BASE_DEVIATION = 0.6, 2.0, 0.5
_PRIOR_COUNT = 5.0  # in a mean, how firmly a weight holds to the value that it came with
_LEAST_LEAD, _LEAST_WEIGHT, _LEAST_SUM = 1e-6, 1e-9, 1e-12  # against dividing by zero, or a weight that stays there


class Contest(NamedTuple):
    """The hits of two candidates, of which the first should win. None stands for taking no value."""

    winner: Hits | None
    loser: Hits | None
    weight: float  # how much the contest counts


class _Side(NamedTuple):
    """One candidate of a contest."""

    hits: Hits
    is_winner: bool
    weight: float


def _matrix(rows: Sequence[Sequence[tuple[int, float]]], width: int) -> NDArray[np.float64]:
    """Return a dense matrix for rows that are given as pairs of a column and a value."""
    matrix = np.zeros((len(rows), width))
    for index, row in enumerate(rows):
        for column, value in row:
            matrix[index, column] = value
    return matrix


def fit_log_odds(
    evidence: Sequence[Evidence], contests: Sequence[Contest], freedom: float = 1
) -> tuple[list[float], float]:
    """Return the weights, and a shift of the base rate. With more `freedom`, they follow the contests further.

    Multiplying odds is a logistic model. Its EM has a Pólya-Gamma variable for each contest, and alternates between
    their expectations and a least-squares fit. The weights that the evidence came with are the prior.
    """
    combiner = Combiner(evidence, "odds")
    base = len(evidence)  # the matrices have a column for each piece of evidence, and then this one for the base rate

    def effects(hits: Hits | None) -> list[tuple[int, float]]:
        return [] if hits is None else [*combiner.effects(hits), (base, 1)]

    winners = _matrix([effects(contest.winner) for contest in contests], base + 1)
    losers = _matrix([effects(contest.loser) for contest in contests], base + 1)
    differences = winners - losers
    offsets = differences[:, base] * logit(PRIOR)  # the prior counts only in a contest with taking no value
    counts = np.array([contest.weight for contest in contests])

    # What is fitted is a factor for each weight, whose prior is 1, and the shift, whose prior is 0.
    factors = prior = np.array([1.0] * base + [0.0])
    largest_effects = np.maximum(np.maximum(abs(winners), abs(losers)).max(0)[:base], 1)
    deviations = np.array([_INDUCED_DEVIATION if piece.origin == SAMPLES else _EFFECT_DEVIATION for piece in evidence])
    l2_penalties = np.array([*(largest_effects / deviations) ** 2, _BASE_DEVIATION**-2]) / freedom**2
    for _ in range(_ROUNDS):
        leads = np.maximum(np.abs(differences @ factors + offsets), _LEAST_LEAD)  # in log odds, of either side
        expected = counts * np.tanh(leads / 2) / (2 * leads)  # the means of the Pólya-Gamma variables
        normal_matrix = differences.T @ (differences * expected[:, None]) + np.diag(l2_penalties)
        targets = differences.T @ (counts / 2 - expected * offsets) + l2_penalties * prior
        factors = np.linalg.solve(normal_matrix, targets)
    weights = [piece.weight * max(float(factors[number]), 0) for number, piece in enumerate(evidence)]
    return weights, float(factors[base])


def for_mean(evidence: Sequence[Evidence], contests: Sequence[Contest], method: str) -> list[float]:
    """Return the weights for a mean. Each piece of evidence gains its share in the probability of the right answers."""
    combiner = Combiner(evidence, method)
    sides = []
    for contest in contests:
        for hits in (contest.winner, contest.loser):
            if hits is not None:
                sides.append(_Side(hits, hits is contest.winner, contest.weight))
    # The matrices have a row for each side, and a column for each piece of evidence.
    votes = _matrix([combiner.votes(side.hits) for side in sides], len(evidence))
    is_winner = np.array([[side.is_winner] for side in sides])
    counts = np.array([[side.weight] for side in sides])
    has_vote = votes > 0
    support = np.where(is_winner, votes, 1 - votes) * has_vote  # the probability that a piece gives the right answer
    weights = prior = np.array([piece.weight for piece in evidence]) + _LEAST_WEIGHT
    for _ in range(_ROUNDS):
        gained = counts * support * weights / np.maximum(support @ weights, _LEAST_SUM)[:, None]
        offered = counts * has_vote / np.maximum(has_vote @ weights, _LEAST_SUM)[:, None]
        weights = (gained.sum(0) + _PRIOR_COUNT * prior) / (offered.sum(0) + _PRIOR_COUNT)
    return [*map(float, weights)]
