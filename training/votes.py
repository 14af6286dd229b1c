"""Fits the network of kernels/content/votes.pyx by gradient descent."""

from typing import NamedTuple

import numpy as np

from fastwrap._core import Measure

NEURONS = 32

_STEPS, _PAGES_OF_A_STEP = 1500, 48
_RATE, _DECAY = 0.01, 0.3
_NOISE = 0.35  # on each measure; with the hints that are withheld, it keeps the network from learning sites by heart
_WITHHELD = 0.2


class Regions(NamedTuple):
    """Of one page or of several, in preorder."""

    inputs: np.ndarray  # the measures, and then the hints
    sizes: np.ndarray  # how many regions each subtree has
    targets: np.ndarray
    weights: np.ndarray


def sums_below(values, sizes):
    running = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return running[np.arange(len(sizes)) + sizes] - running[:-1]


def _sums_above(values, sizes):
    ends = np.bincount(np.arange(len(sizes)) + sizes, values, len(sizes) + 1)
    return np.cumsum(values - ends[:-1])


def _gradient(weights, regions, inputs):
    """Of the cross entropy. The rows of `weights` are the bias, the two votes, and one for each input."""
    neurons = np.maximum(inputs @ weights[3:] + weights[0], 0)
    handed_down, own = weights[1:3] @ neurons.T
    votes = np.clip(_sums_above(handed_down, regions.sizes) + own, -30, 30)
    error = regions.weights * (1 / (1 + np.exp(-votes)) - regions.targets)
    by_vote = np.stack([sums_below(error, regions.sizes), error]).astype("f")
    by_neuron = (by_vote.T @ weights[1:3]) * (neurons > 0)
    return np.vstack([by_neuron.sum(0), by_vote @ neurons, inputs.T @ by_neuron])


def fit(pages, seed=0):
    """With Adam, and a rate that rises and falls."""
    rng, width = np.random.default_rng(seed), pages[0].inputs.shape[1]
    weights = rng.uniform(-0.15, 0.15, (3 + width, NEURONS)).astype("f")
    mean, spread = np.zeros_like(weights), np.zeros_like(weights)
    noise = rng.normal(0, _NOISE, (1 << 20, len(Measure))).astype("f")
    for step in range(1, _STEPS + 1):
        chosen = [pages[at] for at in rng.choice(len(pages), _PAGES_OF_A_STEP, replace=False)]
        regions = Regions(*map(np.concatenate, zip(*chosen, strict=True)))
        inputs, count = regions.inputs, len(regions.sizes)
        inputs[:, : len(Measure)] += noise[rng.integers(len(noise) - count) :][:count]
        inputs[rng.random(count) < _WITHHELD, len(Measure) :] = 0
        gradient = _gradient(weights, regions, inputs) / _PAGES_OF_A_STEP
        gradient /= max(1, np.linalg.norm(gradient))
        mean, spread = 0.9 * mean + 0.1 * gradient, 0.999 * spread + 0.001 * gradient**2
        rate = _RATE * np.sin(np.pi * (step / _STEPS) ** 0.6) ** 2
        change = mean / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.999**step)) + 1e-8) + _DECAY * weights
        weights = (weights - rate * change).astype("f")
    return weights
