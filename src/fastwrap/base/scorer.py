"""Scores an option as a weighted sum of named features.

Each kind of decision has a `Scorer`, which lists its features. `python -m training.scorers` fits their weights on real
pages, and writes them to `weights/`. A feature's prior is where that fit starts, and the weight keeps the prior's sign.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from math import exp, log
from pathlib import Path

# The sizes of a prior, in log odds. A feature whose prior is EITHER_WAY may get either sign.
EITHER_WAY, TINY, SMALL, MEDIUM, LARGE = 0.0, 0.15, 0.5, 1.5, 4.5

_LEAST_LOG_ODDS = -700  # a little below this, `exp` overflows

Features = Mapping[str, float]


def logit(probability: float) -> float:
    """Return the log odds of a probability."""
    return log(probability / (1 - probability))


def probability_of(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, _LEAST_LOG_ODDS)))


class Score:
    """A sum of weighted features. It remembers them, so that training can see what a decision was based on."""

    __slots__ = ("_terms", "total")

    def __init__(self, total: float = 0.0, terms: tuple[tuple[float, Features], ...] = ()):
        self.total, self._terms = total, terms  # each term is a factor, and the features that it applies to

    def __add__(self, other: "Score") -> "Score":
        return Score(self.total + other.total, self._terms + other._terms)

    def __mul__(self, factor: float) -> "Score":
        return Score(self.total * factor, tuple((share * factor, features) for share, features in self._terms))

    def features(self) -> dict[str, float]:
        values: dict[str, float] = defaultdict(float)
        for factor, features in self._terms:
            for name, value in features.items():
                values[name] += factor * value
        return {name: value for name, value in values.items() if value}


ZERO = Score()


class Scorer:
    """Call it with features as keywords, as in `rule_cost(by_class=1, name_is_short=True)`."""

    def __init__(self, name: str, priors: Features, *, is_cost: bool = False):
        """If the score `is_cost`, the lowest wins. Otherwise the highest does."""
        self.priors, self.is_cost = priors, is_cost
        self.file = Path(__file__).with_name("weights") / f"{name}.json"

    @cached_property
    def weights(self) -> Features:
        fitted: Features = json.loads(self.file.read_text("utf-8"))
        return fitted

    def __call__(self, **features: float) -> Score:
        weights, total = self.weights, 0.0
        for name, value in features.items():
            total += weights[name] * value
        return Score(total, ((1.0, features),))
