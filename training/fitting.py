"""Fits a scorer's weights so that it chooses right options.

The chance of an option is a softmax over the scores. Any right option will do, so the fit raises the summed chance of
the right ones. A Gaussian prior keeps a weight near its start unless the choices give a reason to move it.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from fastwrap.base.scorer import MEDIUM

_SHARPNESS = 30  # an option whose merit is lower by 1/30 is less right by a factor of e
_ROUNDS = 40


class Option(NamedTuple):
    features: dict
    merit: float  # from 0 for wrong to 1 for right
    outcome: Hashable  # of the options that have one outcome, only the best competes


class Choice(NamedTuple):
    site: str
    options: list
    weight: float = 1.0


def yes_or_no(site, features, answer, weight=1.0):
    """Return the choice of a scorer whose total is the log odds of yes. So no has no features."""
    return Choice(site, [Option(features, float(answer), True), Option({}, float(not answer), False)], weight)


def _softmax(scores):
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


class _Table:
    """A choice as arrays. A higher score is better here, so the features of a cost are negated."""

    def __init__(self, choice, scorer):
        rows = [[option.features.get(name, 0) for name in scorer.priors] for option in choice.options]
        self.features = np.array(rows, float) * (-1 if scorer.is_cost else 1)
        self.merits = np.array([option.merit for option in choice.options])
        numbers = {}
        self.outcomes = np.array([numbers.setdefault(option.outcome, len(numbers)) for option in choice.options])
        self.weight = choice.weight

    def competitors(self, weights):
        best_first = np.argsort(-self.features @ weights, kind="stable")
        _, firsts = np.unique(self.outcomes[best_first], return_index=True)
        return self.features[best_first[firsts]], self.merits[best_first[firsts]]


def fit(scorer, choices, freedom):
    """Return the weights by name. A prior's variance is `freedom` times its size."""
    tables = [_Table(choice, scorer) for choice in choices]
    priors = np.array(list(scorer.priors.values()))
    precision = 1 / (freedom * np.where(priors == 0, MEDIUM, abs(priors)))
    weights, signs = priors.copy(), np.sign(priors)
    for _ in range(_ROUNDS):  # Newton's method
        gradient, hessian = precision * (weights - priors), np.diag(precision)
        for table in tables:
            features, merits = table.competitors(weights)
            scores = features @ weights
            chances, chances_if_right = _softmax(scores), _softmax(scores + _SHARPNESS * merits)
            mean = chances @ features
            gradient += table.weight * (mean - chances_if_right @ features)
            hessian += table.weight * ((features.T * chances) @ features - np.outer(mean, mean))
        may_move = (weights != 0) | (signs * gradient <= 0)  # a weight stops at zero, and does not change its sign
        step = np.linalg.solve(hessian[may_move][:, may_move], gradient[may_move])
        weights[may_move] -= step / max(1, abs(step).max())
        weights[signs * weights < 0] = 0
    return dict(zip(scorer.priors, weights.round(2).tolist(), strict=True))


def mean_merit(scorer, choices, weights):
    """Return how good the options are that these weights choose."""
    vector, tables = np.array([weights[name] for name in scorer.priors]), [_Table(each, scorer) for each in choices]
    merits = [table.merits[np.argmax(table.features @ vector)] for table in tables]
    return float(np.average(merits, weights=[table.weight for table in tables]))
