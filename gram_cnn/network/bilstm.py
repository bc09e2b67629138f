"""The paper's baseline encoder, with the two-step interface of `GramConv`."""

from typing import Any

import keras
import tensorflow as tf


class BiLstm(keras.layers.Layer):
    """A bidirectional LSTM over one row of sentences laid end to end."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.lstm = keras.layers.Bidirectional(
            keras.layers.LSTM(units, return_sequences=True, use_cudnn=False, name="lstm")
        )

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        self.lstm.build((None, None, input_shape[-1]))

    def project(self, words: tf.Tensor) -> tf.Tensor:
        """Returns the words as they are."""
        return words

    def pool(self, projections: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns the states at each token. `rows` and `sentences` have shape (1, tokens)."""
        owners = sentences[0] - sentences[0, 0]
        padded = tf.RaggedTensor.from_value_rowids(rows[0], owners, validate=False).to_tensor(-1)
        states = self.lstm(tf.gather(projections, tf.maximum(padded, 0)), mask=padded >= 0)
        return tf.boolean_mask(states, padded >= 0)[None]
