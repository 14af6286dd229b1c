"""The weights of an attribute's evidence, by expectation maximisation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastwrap.infer.combination import Combiner, Hits, logit
from fastwrap.model.description import PRIOR, Evidence

_ROUNDS = 40
# How far the samples may move things: the deviation of a weight, in log odds, and of the base rate.
_EFFECT_DEVIATION, _BASE_DEVIATION = 1.0, 0.7
_PRIOR_COUNT = 5.0


class Observation(NamedTuple):
    hits: Hits
    is_right: bool
    weight: float


def _matrix(rows: Sequence[Sequence[tuple[int, float]]], width: int) -> "np.ndarray":
    matrix = np.zeros((len(rows), width))
    for at, row in enumerate(rows):
        for column, value in row:
            matrix[at, column] = value
    return matrix


def for_odds(evidence: Sequence[Evidence], observations: Sequence[Observation]) -> tuple[list[float], float]:
    """The weights, and a shift of the base rate.

    Multiplying odds is a logistic model, whose EM (Polson, Scott and Windle's, with Pólya-Gamma variables) alternates
    between a variance for each observation and a least-squares fit. The model's own weights are the prior.
    """
    combiner = Combiner(evidence, "odds")
    effects = _matrix(
        [[*combiner.effects(each.hits), (len(evidence), 1.0)] for each in observations], len(evidence) + 1
    )
    counts = np.array([each.weight for each in observations])
    targets = np.array([each.is_right - 0.5 for each in observations]) * counts
    prior = np.array([1.0] * len(evidence) + [0.0])
    sizes = [max(abs(each.weight * (logit(each.precision) - logit(PRIOR))), 1.5) for each in evidence]
    firmness = np.array([*((size / _EFFECT_DEVIATION) ** 2 for size in sizes), _BASE_DEVIATION**-2])
    factors = prior
    for _ in range(_ROUNDS):
        odds = np.maximum(np.abs(effects @ factors + logit(PRIOR)), 1e-6)
        precisions = counts * np.tanh(odds / 2) / (2 * odds)
        normal = effects.T @ (effects * precisions[:, None]) + np.diag(firmness)
        factors = np.linalg.solve(normal, effects.T @ (targets - precisions * logit(PRIOR)) + firmness * prior)
    return [each.weight * max(float(factor), 0) for each, factor in zip(evidence, factors, strict=False)], float(
        factors[-1]
    )


def for_mean(evidence: Sequence[Evidence], observations: Sequence[Observation], method: str) -> list[float]:
    """Each piece of evidence gains the share that it has in the probability of the right answers."""
    combiner = Combiner(evidence, method)
    votes = _matrix([combiner.votes(each.hits) for each in observations], len(evidence))
    is_right = np.array([[each.is_right] for each in observations])
    counts = np.array([[each.weight] for each in observations])
    counts = counts * np.where(is_right, 1, (counts * is_right).sum() / max((counts * ~is_right).sum(), 1))
    voters = votes > 0
    support = np.where(is_right, votes, 1 - votes) * voters
    weights = prior = np.array([each.weight for each in evidence]) + 1e-9
    for _ in range(_ROUNDS):
        gained = counts * support * weights / np.maximum(support @ weights, 1e-12)[:, None]
        offered = counts * voters / np.maximum(voters @ weights, 1e-12)[:, None]
        weights = (gained.sum(0) + _PRIOR_COUNT * prior) / (offered.sum(0) + _PRIOR_COUNT)
    return [*map(float, weights)]
