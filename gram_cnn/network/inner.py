"""Mentions inside mentions: a further CRF for each depth, over the same features."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.layers.crf import CRF

RULED_OUT = -1e4  # Added to the score of a tag that cannot be.


class InnerMentions(keras.layers.Layer):
    """The CRF of one depth. It takes each mention of the depth above for a sentence.

    So it reads few tokens, and its mentions never cross an outer one's edge. One that fills its
    outer mention gives that span a second type. Training shows it the gold outer mentions.

    Args:
        depth: 1 for the mentions directly inside the outermost, 2 for those inside them.
    """

    def __init__(self, tags: Sequence[str], depth: int) -> None:
        super().__init__(name=f"inner_{depth}")
        size = len(tags)
        self.crf = CRF(tags)
        # What a token's outer tag adds to the score of each inner tag.
        self.outer_kernel = self.add_weight((size, size), "zeros", name="outer_kernel")
        self._columns = slice(depth * size, (depth + 1) * size)
        self._continues = np.array([tag[0] in "IE" for tag in tags])
        self._outside = np.zeros((size, size), np.float32)
        self._outside[0, 1:] = RULED_OUT  # Under `O`, only `O`.

    def within(self, scores: tf.Tensor, outer: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Picks the tokens inside mentions, and the first token, so that there always is one.

        Args:
            scores: The network's result. Shape (tokens, depths * tags).
            outer: The tags of the depth above. Shape (tokens,).

        Returns:
            Each picked token's index, its scores for `crf`, and its mention's number, from 1.
        """
        picked = (outer > 0) | (tf.range(tf.size(outer)) == 0)
        places = tf.cast(tf.where(picked)[:, 0], tf.int32)
        outer = tf.gather(outer, places)
        scores = tf.gather(scores, places)[:, self._columns]
        scores += tf.gather(self.outer_kernel + self._outside, outer)
        opens_mention = ~tf.gather(self._continues, outer)
        return places, scores, tf.cumsum(tf.cast(opens_mention, tf.int32))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[:-1]
