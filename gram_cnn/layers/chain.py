"""Dynamic programmes over a linear chain of tags, for packed rows.

Throughout, `scores` has shape (length, tags, batch), since tags are few and rows make the better
vectors, and includes start and end scores; `transitions[i, j]` scores tag i then tag j; and
`linked`, of shape (length, 1, batch), is 1 where a position continues the sentence of the one
before it and 0 elsewhere.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

# Keeps logarithms and quotients finite where no path leads.
_TINY = {tf.float32: 1e-30, tf.float64: 1e-280}


def _scan(
    step: Callable[..., tf.Tensor], state: tf.Tensor, *values: tf.Tensor, reverse: bool = False
) -> tf.Tensor:
    """Returns the states from `step(state, *values)` along axis 0."""
    return tf.scan(
        lambda last, now: step(last, *now), values, state, parallel_iterations=1, reverse=reverse
    )


def earlier(values: tf.Tensor) -> tf.Tensor:
    """Gives each position the value before it. The first takes the last."""
    return tf.concat([values[-1:], values[:-1]], 0)


def later(values: tf.Tensor) -> tf.Tensor:
    """Gives each position the value after it. The last takes the first."""
    return tf.concat([values[1:], values[:1]], 0)


def at(values: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
    """Picks one tag's value at each position. `tags` has the shape of `linked`."""
    length, size, batch = tf.unstack(tf.shape(values), 3)
    places = (tf.range(length)[:, None, None] * size + tags) * batch + tf.range(batch)
    return tf.gather(tf.reshape(values, [-1]), places)


def between(matrix: tf.Tensor, first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """Returns `matrix[first, second]`."""
    return tf.gather(tf.reshape(matrix, [-1]), first * matrix.shape[0] + second)


def _best_arrivals(transitions: tf.Tensor, allowed: np.ndarray, batch: tf.Tensor) -> Callable:
    """Returns a function from each tag's score to the best with which each tag can follow.

    Only allowed transitions are tried. A tag inside a mention has two, and under IOBES only half
    of the tags lead to any other. Tags with equally many are tried together.
    """
    counts, groups = allowed.sum(0), []
    order: list[int] = []
    for count in np.unique(counts):
        tags = np.flatnonzero(counts == count)
        sources = np.stack([np.flatnonzero(allowed[:, tag]) for tag in tags], 1).astype(np.int32)
        # Repeating these once costs less than broadcasting them at each position.
        steps = tf.tile(between(transitions, sources, tags)[:, :, None], [1, 1, batch])
        groups.append((sources, steps))
        order.extend(tags)

    def arrivals(best: tf.Tensor) -> tf.Tensor:
        maxima = [tf.reduce_max(tf.gather(best, sources) + steps, 0) for sources, steps in groups]
        return tf.gather(tf.concat(maxima, 0), np.argsort(order))

    return arrivals


def viterbi(
    scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor, allowed: np.ndarray
) -> tf.Tensor:
    """Returns the best tags, in the shape of `linked`."""
    arrivals = _best_arrivals(transitions, allowed, tf.shape(scores)[2])
    # Row j + 1 scores the steps into tag j. Row 0, of zeros, is for the end of a sentence.
    steps_into = tf.pad(tf.transpose(transitions), [[1, 0], [0, 0]])

    def extend(best: tf.Tensor, score: tf.Tensor, link: tf.Tensor) -> tf.Tensor:
        return score + link * arrivals(best)

    def retrace(next_tag: tf.Tensor, best: tf.Tensor, link: tf.Tensor) -> tf.Tensor:
        steps = tf.gather(steps_into, (next_tag + 1) * link)
        return tf.argmax(tf.transpose(best) + steps, 1, tf.int32)

    # Relative to the first tag, `O`, totals stay small and so keep their precision.
    best = _scan(extend, tf.zeros_like(scores[0]), scores - scores[:, :1], linked)
    links = tf.cast(later(linked)[:, 0], tf.int32)
    return _scan(retrace, tf.zeros_like(links[0]), best, links, reverse=True)[:, None]


def _sweep(
    potentials: tf.Tensor, weights: tf.Tensor, linked: tf.Tensor, reverse: bool = False
) -> tf.Tensor:
    """Returns the weight of all paths that reach each tag, given that those so far sum to 1.

    Args:
        potentials: At each position, those of the position that the sweep comes from.
        weights: `weights[j, i]` is for the step from tag i, at that position, to tag j.
        linked: Whether that position is in the same sentence.
    """

    def extend(
        last: tf.Tensor, potential: tf.Tensor, link: tf.Tensor, fresh: tf.Tensor
    ) -> tf.Tensor:
        ending = last * potential
        return weights @ ending * (link / tf.reduce_sum(ending, 0, keepdims=True)) + fresh

    # 1 where a sentence begins. Were it a sum, the graph optimiser would lose _TINY in the 1.
    fresh = tf.maximum(1 - linked, _TINY[linked.dtype])
    return _scan(extend, tf.ones_like(potentials[0]), potentials, linked, fresh, reverse=reverse)


class Paths(NamedTuple):
    """The forward and backward sums, as probabilities: those need no logarithm at each step.

    Attributes:
        greatest: Each position's greatest score.
        potentials: The exponential of the scores, relative to `greatest`.
        weights: The exponential of the transitions.
        arriving: The weight of the paths that lead to each tag; `leaving`, of those from it.
    """

    greatest: tf.Tensor
    potentials: tf.Tensor
    weights: tf.Tensor
    arriving: tf.Tensor
    leaving: tf.Tensor

    @classmethod
    def of(cls, scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor) -> "Paths":
        """Sweeps in both directions."""
        greatest = tf.reduce_max(scores, 1, keepdims=True)
        potentials, weights = tf.exp(scores - greatest), tf.exp(transitions)
        arriving = _sweep(earlier(potentials), tf.transpose(weights), linked)
        leaving = _sweep(later(potentials), weights, later(linked), reverse=True)
        return cls(greatest, potentials, weights, arriving, leaving)


def total(values: tf.Tensor) -> tf.Tensor:
    """Sums over the tags."""
    return tf.reduce_sum(values, 1, keepdims=True)


def log_partition(
    scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor, present: tf.Tensor
) -> tf.Tensor:
    """Returns, for each row, the sum over its sentences of the log-sum of all paths.

    The gradient is the expected count of each tag and transition. Computing that directly is
    much faster than differentiating through the loop. It is done in float64: in float32, a tag
    that scores 87 below another vanishes, though its transitions may make up for that.
    """
    scores, transitions, linked, present = (
        tf.cast(values, tf.float64) for values in (scores, transitions, linked, present)
    )

    @tf.custom_gradient
    def compute(scores: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        paths = Paths.of(scores, transitions, linked)
        ending = paths.arriving * paths.potentials
        sums = total(ending)

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            forward = ending / sums
            joint = forward * paths.leaving
            marginals = joint / total(joint) * (upstream * present)
            pairs = tf.einsum("lib,ljb->ij", earlier(forward), marginals / paths.arriving * linked)
            return marginals, pairs * paths.weights

        return tf.reduce_sum(present * (tf.math.log(sums) + paths.greatest), [0, 1]), gradient

    return tf.cast(compute(scores, transitions), tf.float32)
