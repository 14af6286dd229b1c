"""The loss of each network of the page model. Each takes the network's outputs and a batch (network.py)."""

import jax
import jax.numpy as jnp
import optax

from .network import PAGES_OF_A_STEP

ROLES = 4  # content, headline, byline and date, as in regions.pyx
_FIRST_SCORES, _SCORE_SCALE = 32, 4  # where the context network's measures have the first scores, and their scale
_WORTH_WEIGHT, _MISSED_WORTH_WEIGHT = 2e-4, 8  # of a region; to pass over a needed one is that many times worse
_ROLE_WEIGHT = 0.1
_F1_WEIGHT = 0.5


def _by_page(values, batch):
    return jax.ops.segment_sum(values, batch["page"], PAGES_OF_A_STEP, indices_are_sorted=True)


def _choice(scores, is_right, weights, batch):
    """Return the loss of picking a right row on each page, or of picking no row where none is right.

    Each column is a choice of its own. `weights` is the same for all rows of a page.
    """
    odds = jnp.exp(jnp.clip(scores, -30, 30))
    has_right = _by_page(is_right, batch) > 0
    right_odds = jnp.where(has_right, _by_page(odds * is_right, batch), 1)
    page_weights = _by_page(weights, batch) / jnp.maximum(_by_page(jnp.ones_like(weights), batch), 1)
    return (page_weights * (jnp.log1p(_by_page(odds, batch)) - jnp.log(right_odds))).sum()


def _of_roles(scores, batch):
    content = scores[:, 0]
    loss = (batch["weight"] * optax.sigmoid_binary_cross_entropy(content, batch["content"])).sum()
    words = jax.nn.sigmoid(content) * batch["share of words"]  # as a share of the words of the known text
    loss -= _F1_WEIGHT * (2 * _by_page(words * batch["content"], batch) / (1 + _by_page(words, batch))).sum()
    role_scores = jnp.where(batch["is block"][:, None] > 0, scores[:, 1:ROLES], -30)
    return loss + _ROLE_WEIGHT * _choice(role_scores, batch["has role"], batch["role weight"], batch)


def _sums_above(values, sizes):
    """Return for each region of a tree in preorder the sum over itself and the regions around it."""
    stops = jnp.arange(len(sizes)) + jnp.maximum(sizes, 1)
    return jnp.cumsum(values - jax.ops.segment_sum(values, stops, len(sizes)), axis=0)


def of_regions(outputs, batch):
    scores = outputs[:, : ROLES + 1] + _sums_above(outputs[:, ROLES + 1 : 2 * ROLES + 2], batch["size"])
    # A region is worth a look if it holds a block that has a role, or that the network itself takes seriously.
    odds = jnp.exp(jnp.clip(scores[:, 1:ROLES], -30, 30)) * batch["is block"][:, None]
    best_chance = (odds / (1 + _by_page(odds, batch))[batch["page"]]).max(1)
    is_wanted = (
        (scores[:, 0] > -1.5)
        | (best_chance > 0.06)
        | (batch["content"] > 0.5)
        | (batch["has role"].max(1) > 0) & (best_chance > 0.005)
    )
    running = jnp.concatenate([jnp.zeros(1), jnp.cumsum(is_wanted * batch["is block"])])
    is_worth = running[jnp.arange(len(scores)) + batch["size"]] > running[:-1]
    weights = _WORTH_WEIGHT * jnp.where(is_worth, _MISSED_WORTH_WEIGHT, 1) * (batch["size"] > 0)
    worth_loss = (weights * optax.sigmoid_binary_cross_entropy(scores[:, ROLES], is_worth)).sum()
    return (_of_roles(scores, batch) + worth_loss) / 16


def of_context(outputs, batch):
    first_scores = _SCORE_SCALE * batch["measures"][:, _FIRST_SCORES : _FIRST_SCORES + ROLES]
    return _of_roles(first_scores + outputs[:, :ROLES], batch) / 16


def of_mentions(outputs, batch):
    return _choice(outputs[:, 0], batch["is right"], batch["weight"], batch) / 32


def of_kinds(outputs, batch):
    kinds = batch["kind"]
    return (optax.softmax_cross_entropy(outputs[:, : kinds.shape[1]], kinds) * batch["weight"]).mean()
