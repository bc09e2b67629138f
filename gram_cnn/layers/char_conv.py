"""The character-level features of a word."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf


def embedding_initializer(size: int) -> keras.Initializer:
    """Uniform in ±√(3/size), as in the paper."""
    return keras.initializers.RandomUniform(-math.sqrt(3 / size), math.sqrt(3 / size))


@keras.saving.register_keras_serializable(package="gram_cnn")
class CharConv(keras.layers.Layer):
    """Embeds characters, convolves them at several widths, and takes each filter's maximum.

    Input is character ids of shape (..., characters), padded on the right with 0; output has
    shape (..., len(widths) * filters). Padding never changes the result: a word shorter than a
    width has one window, filled with zeros. A word of no characters is masked for later layers.

    >>> CharConv(characters=128)(np.array([[[112, 53, 51, 0]]])).shape
    TensorShape([1, 1, 120])
    """

    def __init__(
        self,
        characters: int,
        embedding_size: int = 25,
        widths: Sequence[int] = (2, 3, 4),
        filters: int = 40,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.characters, self.embedding_size = characters, embedding_size
        self.widths, self.filters = tuple(widths), filters
        self.supports_jit = False  # Its shapes depend on the words, which suits XLA badly.

    def build(self, input_shape: Any) -> None:
        size = self.embedding_size
        self.embeddings = self.add_weight(
            (self.characters, size), embedding_initializer(size), name="embeddings"
        )
        self.kernels = [
            self.add_weight((width, size, self.filters), "glorot_uniform", name=f"kernel_{number}")
            for number, width in enumerate(self.widths)
        ]
        self.bias = self.add_weight((len(self.widths) * self.filters,), "zeros", name="bias")

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        shape = tf.shape(inputs)
        ids = tf.reshape(tf.cast(inputs, tf.int32), [-1, shape[-1]])
        size = shape[-1] + max(self.widths)
        ids = tf.pad(ids, [[0, 0], [0, max(self.widths)]])
        lengths = tf.reduce_sum(tf.cast(ids > 0, tf.int32), 1)
        embeddings = tf.pad(self.embeddings[1:], [[1, 0], [0, 0]])
        maxima = []
        for width, kernel in zip(self.widths, self.kernels, strict=True):
            # Only real windows are computed: most words are far shorter than the longest.
            real = tf.sequence_mask(tf.maximum(lengths - width + 1, 1), size)
            starts = tf.cast(tf.where(tf.reshape(real, [-1]))[:, 0], tf.int32)
            windows = tf.gather(tf.reshape(ids, [-1]), starts[:, None] + tf.range(width))
            embedded = tf.reshape(tf.gather(embeddings, windows), [-1, width * self.embedding_size])
            maps = embedded @ tf.reshape(kernel, [-1, self.filters])
            maxima.append(tf.math.unsorted_segment_max(maps, starts // size, tf.shape(ids)[0]))
        features = tf.tanh(tf.concat(maxima, -1) + self.bias)
        return tf.reshape(features, tf.concat([shape[:-1], [self.bias.shape[0]]], 0))

    def compute_mask(self, inputs: tf.Tensor, previous_mask: tf.Tensor | None = None) -> tf.Tensor:
        return keras.ops.not_equal(inputs[..., 0], 0)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[:-1], len(self.widths) * self.filters)

    def get_config(self) -> dict[str, Any]:
        names = ("characters", "embedding_size", "widths", "filters")
        return super().get_config() | {name: getattr(self, name) for name in names}
