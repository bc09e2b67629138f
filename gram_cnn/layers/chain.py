"""Dynamic programmes over a linear chain of tags, for packed rows.

Throughout, `scores` has shape (batch, length, tags) and includes start and end scores;
`transitions[i, j]` scores tag i then tag j; and `linked`, of shape (batch, length), is 1 where a
position continues the sentence of the one before it and 0 elsewhere.
"""

from collections.abc import Callable

import tensorflow as tf

from gram_cnn.layers.packing import shift

_TINY = 1e-30  # Keeps logarithms finite where no path leads.

Step = Callable[[tf.Tensor, tf.Tensor, tf.Tensor], tf.Tensor]


def _scan(step: Step, state: tf.Tensor, values: tf.Tensor, linked: tf.Tensor) -> tf.Tensor:
    """Returns the states from `step(state, value, link)` along axis 0."""
    return tf.scan(lambda last, now: step(last, *now), (values, linked), state, 1)


def _time_major(scores: tf.Tensor, linked: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Reorders to (length, tags, batch): tags are few, so rows make the better vectors."""
    return tf.transpose(scores, [1, 2, 0]), tf.transpose(linked)[:, None]


def _normalised(scores: tf.Tensor, axis: int) -> tf.Tensor:
    return scores - tf.reduce_max(scores, axis, keepdims=True)


def _flat(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1, values.shape[-1] or tf.shape(values)[-1]])


def through(values: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """Returns `values @ matrix` for a square matrix, as one product rather than one a row."""
    return tf.ensure_shape(tf.reshape(_flat(values) @ matrix, tf.shape(values)), values.shape)


def viterbi(scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor) -> tf.Tensor:
    """Returns the best tags, of shape (batch, length)."""

    def extend(best: tf.Tensor, score: tf.Tensor, link: tf.Tensor) -> tf.Tensor:
        arriving = tf.reduce_max(best[:, None] + transitions[:, :, None], 0)
        return _normalised(score + link * arriving, 0)

    def retrace(tag: tf.Tensor, best: tf.Tensor, link: tf.Tensor) -> tf.Tensor:
        return tf.argmax(best + link * tf.gather(transitions, tag, axis=1), 0, tf.int32)

    values, links = _time_major(scores, linked)
    best = _scan(extend, tf.zeros_like(values[0]), values, links)
    onward = tf.transpose(shift(linked, 1))[::-1]
    tags = _scan(retrace, tf.zeros_like(onward[0], tf.int32), best[::-1], onward)
    return tf.transpose(tags[::-1])


def sweep(scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor) -> tf.Tensor:
    """Returns the log-sum of all paths from the sentence's start to each tag, less the greatest."""
    weights = tf.exp(tf.transpose(transitions))

    def extend(total: tf.Tensor, score: tf.Tensor, link: tf.Tensor) -> tf.Tensor:
        return _normalised(score + link * tf.math.log(weights @ tf.exp(total) + _TINY), 0)

    values, links = _time_major(scores, linked)
    return tf.transpose(_scan(extend, tf.zeros_like(values[0]), values, links), [2, 0, 1])


def sweep_back(scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor) -> tf.Tensor:
    """As `sweep`, over the paths from each tag to the sentence's end."""
    return sweep(scores[:, ::-1], tf.transpose(transitions), shift(linked, 1)[:, ::-1])[:, ::-1]


def arriving(totals: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor) -> tf.Tensor:
    """Returns what the result of `sweep` at the position before adds to each tag."""
    carried = through(tf.exp(shift(totals, -1)), tf.exp(transitions))
    return linked[:, :, None] * tf.math.log(carried + _TINY)


def log_partition(
    scores: tf.Tensor, transitions: tf.Tensor, linked: tf.Tensor, present: tf.Tensor
) -> tf.Tensor:
    """Returns, for each row, the sum over its sentences of the log-sum of all paths.

    The gradient is the expected count of each tag and transition. Computing that directly is
    much faster than differentiating through the loop.
    """

    @tf.custom_gradient
    def compute(scores: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        forward = sweep(scores, transitions, linked)
        incoming = arriving(forward, transitions, linked)
        last = present - shift(linked, 1)
        removed = tf.reduce_max(scores + incoming, -1)
        total = tf.reduce_sum(present * removed + last * tf.reduce_logsumexp(forward, -1), 1)

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            marginals = tf.nn.softmax(incoming + sweep_back(scores, transitions, linked))
            marginals *= (upstream[:, None] * present)[:, :, None]
            onward = marginals * tf.exp(-incoming) * linked[:, :, None]
            pairs = tf.matmul(_flat(tf.exp(shift(forward, -1))), _flat(onward), transpose_a=True)
            return marginals, pairs * tf.exp(transitions)

        return total, gradient

    return compute(scores, transitions)
