"""Rows that hold several sentences end to end.

`sentences`, of shape (batch, length), numbers them: neighbours with the same number share a
sentence, and 0 is padding. An ordinary padded batch is the case of one sentence a row.
"""

import numpy as np
import tensorflow as tf

# Arrays are padded to one of these multiples of a unit: all to 16, then four to each doubling.
# oneDNN takes a millisecond to plan for each new shape, and keeps every plan in memory.
_ROUND_SIZES = np.array([*range(16), *(k << shift for shift in range(2, 24) for k in range(4, 8))])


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


def extents(sentences: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns the first and the last position of each position's sentence, in the flattened rows.

    A position of padding is a sentence by itself.
    """
    opens = tf.reshape(~reaches(sentences, -1), [-1])
    owners, here = tf.cumsum(tf.cast(opens, tf.int32)) - 1, tf.range(tf.size(opens))
    firsts = tf.math.unsorted_segment_min(here, owners, tf.size(here))
    lasts = tf.math.unsorted_segment_max(here, owners, tf.size(here))
    return tf.gather(firsts, owners), tf.gather(lasts, owners)


def rounded(size: tf.Tensor, unit: int) -> tf.Tensor:
    """Returns the least round multiple of `unit` that is at least `size`."""
    sizes = tf.constant(unit * _ROUND_SIZES, tf.int32)
    return sizes[tf.searchsorted(sizes, [size])[0]]


def rounded_up(values: tf.Tensor) -> tf.Tensor:
    """Pads a vector with zeros to a round length."""
    return tf.pad(values, [[0, rounded(tf.size(values), 32) - tf.size(values)]])


def lanes_of(sentences: tf.Tensor) -> tf.Tensor:
    """Fills rows in order with whole sentences, each row as wide as the longest.

    Args:
        sentences: Each token's sentence number. Shape (tokens,).

    Returns:
        The token at each place, or -1 for padding. Shape (rows, width).
    """
    changes = tf.pad(sentences, [[1, 0]]) != tf.pad(sentences, [[0, 1]])
    edges = tf.cast(tf.where(changes)[:, 0], tf.int32)
    width = rounded(tf.reduce_max(edges[1:] - edges[:-1]), 8)
    end = tf.size(edges) - 1

    # `openers` are the sentences that open a row. `jumps` leads from any sentence to the one that
    # would open the next row, then to the one two rows on, then four.
    def double(openers: tf.Tensor, jumps: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.concat([openers, tf.gather(jumps, openers)], 0), tf.gather(jumps, jumps)

    state = tf.zeros([1], tf.int32), tf.searchsorted(edges, edges + width, "right") - 1
    vectors = tf.TensorShape([None]), tf.TensorShape([None])
    openers, _ = tf.while_loop(lambda openers, _: openers[-1] < end, double, state, vectors)
    filled_rows = tf.argmax(openers, output_type=tf.int32)
    rows = tf.minimum(tf.range(rounded(filled_rows, 2) + 1), filled_rows)
    bounds = tf.gather(edges, tf.gather(openers, rows))
    lanes = bounds[:-1, None] + tf.range(width)
    return tf.where(lanes < bounds[1:, None], lanes, -1)


def in_lanes(values: tf.Tensor, lanes: tf.Tensor) -> tf.Tensor:
    """Rearranges a value for each token into rows, with zeros for padding."""
    return tf.gather(tf.pad(values, [[1, 0]] + [[0, 0]] * (values.shape.rank - 1)), lanes + 1)
