"""Rows that hold several sentences end to end.

`sentences`, of shape (batch, length), numbers them: neighbours with the same number share a
sentence, and 0 is padding. An ordinary padded batch is the case of one sentence a row.
"""

import tensorflow as tf


def sentence_numbers(
    inputs: tf.Tensor, mask: tf.Tensor | None, sentences: tf.Tensor | None
) -> tf.Tensor:
    """Returns `sentences` if given, else one sentence a row, less what `mask` hides."""
    if sentences is not None:
        return tf.cast(sentences, tf.int32)
    return tf.ones(tf.shape(inputs)[:2], tf.int32) if mask is None else tf.cast(mask, tf.int32)


def shift(values: tf.Tensor, steps: int) -> tf.Tensor:
    """Gives each position the value `steps` later in its row (earlier if negative), or zero."""
    if steps == 0:
        return values
    padding = [[0, 0], [max(-steps, 0), max(steps, 0)]] + [[0, 0]] * (len(values.shape) - 2)
    padded = tf.pad(values, padding)
    return padded[:, steps:] if steps > 0 else padded[:, :steps]


def reaches(sentences: tf.Tensor, steps: int) -> tf.Tensor:
    """Whether the position `steps` away lies in the same sentence."""
    return tf.logical_and(tf.equal(shift(sentences, steps), sentences), sentences > 0)
