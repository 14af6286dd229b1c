"""Fits one network of the page model (kernels/content/network.pyx) by gradient descent."""

from base64 import b64encode
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from fastwrap._core import WEIGHT_SCALE, WordGroup

from .examples import vocabulary_of

NEURONS, OUTPUTS = 32, 16  # as in page_model.pxd
PAGES_OF_A_STEP = 64  # at most; the last number stands for the rows that only fill up a batch


class Recipe(NamedTuple):
    loss: Callable  # of the outputs and the batch
    rows_of_a_step: int
    steps: int
    least_sites: int  # for a word to be used
    noise: float  # on each measure. With the words that are withheld, it keeps a network from learning sites by heart
    withheld: float  # the share of the words
    decay: float
    word_rank: int = 12  # each word's weights are a mix of so many rows, which lets words learn from one another
    rate: float = 0.01


class _NumberedPage(NamedTuple):
    measures: np.ndarray
    words: np.ndarray
    word_rows: np.ndarray
    page_words: np.ndarray
    targets: dict


def _padded(parts, size, filler=0):
    joined = np.concatenate(parts)[:size]
    padded = np.full((size, *joined.shape[1:]), filler, joined.dtype)
    padded[: len(joined)] = joined
    return padded


def _batch_of(pages, recipe, word_room, unknown, rng):
    """Join pages into arrays of fixed sizes, since JAX compiles its code for those."""
    size = recipe.rows_of_a_step
    sizes = [len(page.measures) for page in pages]
    starts = np.cumsum([0, *sizes], dtype=np.int32)
    words = _padded([page.words for page in pages], word_room, unknown)
    words[rng.random(word_room, np.float32) < recipe.withheld] = unknown
    page_words = np.full((PAGES_OF_A_STEP, 32), unknown, np.int32)
    for number, page in enumerate(pages):
        page_words[number, : len(page.page_words)] = page.page_words
    page_words[rng.random(page_words.shape) < 2 * recipe.withheld] = unknown
    return {
        "measures": _padded([page.measures for page in pages], size),
        "words": words,
        "word_rows": _padded(
            [page.word_rows + start for page, start in zip(pages, starts, strict=False)], word_room, size - 1
        ),
        "page_words": page_words,
        "page": _padded([np.repeat(np.arange(len(pages), dtype=np.int32), sizes)], size, PAGES_OF_A_STEP - 1),
    } | {name: _padded([page.targets[name] for page in pages], size) for name in pages[0].targets}


def _batches(pages, recipe, unknown, rng):
    word_room = int(
        1.2 * recipe.rows_of_a_step * sum(len(p.words) for p in pages) / sum(len(p.measures) for p in pages)
    )
    chosen, rows, words = [], 0, 0
    while True:
        for number in rng.permutation(len(pages)):
            page = pages[number]
            rows, words = rows + len(page.measures), words + len(page.words)
            if chosen and (rows > recipe.rows_of_a_step or words > word_room or len(chosen) == PAGES_OF_A_STEP - 1):
                yield _batch_of(chosen, recipe, word_room, unknown, rng)
                chosen, rows, words = [], len(page.measures), len(page.words)
            chosen.append(page)


def _outputs(weights, batch, noise):
    word_vectors = weights["words"].at[-1].set(0)  # the last stands for unknown words
    rows = len(batch["measures"])
    mixes = jax.ops.segment_sum(word_vectors[batch["words"]], batch["word_rows"], rows, indices_are_sorted=True)
    mixes += word_vectors[batch["page_words"]].sum(1)[batch["page"]]
    neurons = (batch["measures"] + noise) @ weights["measures"] + mixes @ weights["mixing"] + weights["bias"]
    return jax.nn.relu(neurons) @ weights["outputs"] + weights["output bias"]


def _stored(weights, vocabulary):
    """Return a network in the form that concepts/page_model.py loads."""
    order = sorted(range(len(vocabulary.words)), key=vocabulary.words.__getitem__)
    word_rows = (weights["words"] @ weights["mixing"])[order]
    parts = weights["output bias"], weights["outputs"], weights["bias"], weights["measures"], word_rows
    words = {}
    for number in order:
        group, spelling = vocabulary.words[number]
        words.setdefault(WordGroup(group).name, []).append(spelling.decode("latin-1"))
    scaled = np.round(np.concatenate([part.ravel() for part in parts]) * WEIGHT_SCALE)
    packed = scaled.clip(-32767, 32767).astype("<i2")
    return {
        "words": {group: "\n".join(listed) for group, listed in words.items()},
        "weights": b64encode(packed).decode(),
    }


def fit(pages, recipe, seed=0):
    """Fit a network on the Examples of some pages, and return it as it is stored."""
    rng = np.random.default_rng(seed)
    vocabulary = vocabulary_of(pages, recipe.least_sites)
    numbered = [
        _NumberedPage(
            page.measures, *vocabulary.numbered(page.words), vocabulary.numbered(page.page_words)[0], page.targets
        )
        for page in pages
        if len(page.measures) <= recipe.rows_of_a_step
    ]
    measure_count = pages[0].measures.shape[1]
    shapes = {
        "measures": ((measure_count, NEURONS), 0.15),
        "words": ((len(vocabulary.words) + 1, recipe.word_rank), 0.01),
        "mixing": ((recipe.word_rank, NEURONS), 0.2),
        "bias": (NEURONS, 0.1),
        "outputs": ((NEURONS, OUTPUTS), 0.03),
        "output bias": (OUTPUTS, 0),
    }
    weights = {name: jnp.asarray(rng.normal(0, spread, shape), "f") for name, (shape, spread) in shapes.items()}
    schedule = optax.cosine_onecycle_schedule(recipe.steps, recipe.rate, pct_start=0.15)
    # A large epsilon keeps Adam from giving a rare word steps as long as a common word's.
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, eps=1e-4, weight_decay=recipe.decay))

    @jax.jit
    def step(weights, state, batch, noise):
        gradient = jax.grad(lambda weights: recipe.loss(_outputs(weights, batch, noise), batch))(weights)
        changes, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, changes), state

    noise = rng.normal(0, recipe.noise, (4 * recipe.rows_of_a_step, measure_count)).astype("f")
    state, batches = optimiser.init(weights), _batches(numbered, recipe, len(vocabulary.words), rng)
    for _ in range(recipe.steps):
        start = rng.integers(3 * recipe.rows_of_a_step)
        weights, state = step(weights, state, next(batches), noise[start : start + recipe.rows_of_a_step])
    return _stored(jax.tree.map(np.asarray, weights), vocabulary)
