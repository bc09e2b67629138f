"""The network's small layers: the word vector, the highway, and what the fast models add.

Each maps a row for each word or token to another. `rate` is its dropout.
"""

import keras
import tensorflow as tf

from gram_cnn.layers.char_conv import embedding_initializer
from gram_cnn.layers.packing import reaches, rounded
from gram_cnn.network.dropout import Dropout
from gram_cnn.network.features import Features
from gram_cnn.network.lexicon import MARKS

_TOPIC_UNITS = 32


class _Part(keras.layers.Layer):
    """A layer that gives `size` values for each row."""

    def __init__(self, name: str, size: int, rate: float = 0.0) -> None:
        super().__init__(name=name)
        self.size, self.rate = size, rate

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return None, self.size


class WordVector(_Part):
    """A word's frozen, pretrained vector. All unknown words share one, which is learned."""

    def build(self, input_shape: tuple) -> None:
        initializer = embedding_initializer(self.size)
        self.unknown = self.add_weight((1, self.size), initializer, name="unknown")

    def call(self, features: Features, dropout: Dropout) -> tf.Tensor:
        known = dropout.hide(tf.cast(features["known"][:, None], tf.float32), self.rate)
        return features["vectors"] * known + (1 - known) @ self.unknown


class Highway(_Part):
    """Mixes its input with a dense layer's result, through a gate that starts nearly closed."""

    def build(self, input_shape: tuple) -> None:
        square, closed = (self.size, self.size), keras.initializers.Constant(-2)
        self.kernel = self.add_weight(square, "glorot_uniform", name="kernel")
        self.bias = self.add_weight((self.size,), "zeros", name="bias")
        self.gate_kernel = self.add_weight(square, "glorot_uniform", name="gate_kernel")
        self.gate_bias = self.add_weight((self.size,), closed, name="gate_bias")

    def call(self, words: tf.Tensor) -> tf.Tensor:
        gate = tf.sigmoid(tf.nn.bias_add(words @ self.gate_kernel, self.gate_bias))
        transformed = tf.nn.relu(tf.nn.bias_add(words @ self.kernel, self.bias))
        return words + gate * (transformed - words)


class WordClasses(_Part):
    """A bit for each way in which the vocabularies' names use a word."""

    def call(self, features: Features, dropout: Dropout) -> tf.Tensor:
        return dropout.hide_rows(features["classes"], self.rate)


class HashedWords(_Part):
    """The sum of learned embeddings for the hashes of a word and of its first and last letters."""

    def __init__(self, name: str, size: int, rate: float, rows: int) -> None:
        super().__init__(name, size, rate)
        small = keras.initializers.RandomUniform(-0.02, 0.02)
        self.embeddings = self.add_weight((rows, size), small, name="embeddings")

    def call(self, features: Features, dropout: Dropout) -> tf.Tensor:
        sums = tf.reduce_sum(tf.gather(self.embeddings, features["hashed"]), 1)
        return dropout.hide_rows(sums, self.rate)


class LexiconMarks(_Part):
    """An embedding of where a token stands among the matches of the user's terms."""

    def build(self, input_shape: tuple) -> None:
        initializer = embedding_initializer(self.size)
        self.embeddings = self.add_weight((MARKS, self.size), initializer, name="embeddings")

    def call(self, features: Features, dropout: Dropout) -> tf.Tensor:
        return tf.gather(self.embeddings, dropout.hide(features["marks"], self.rate))


class Projection(_Part):
    """Narrows a word's features, which makes GramConv cheaper."""

    def build(self, input_shape: tuple) -> None:
        self.dense = keras.layers.Dense(self.size, "tanh")
        self.dense.build(input_shape)

    def call(self, words: tf.Tensor, dropout: Dropout) -> tf.Tensor:
        return dropout(self.dense(words), self.rate)


class Topic(_Part):
    """Adds to each token a summary of its sentence: the maxima there of the first few units."""

    def build(self, input_shape: tuple) -> None:
        self.dense = keras.layers.Dense(self.size, kernel_initializer="zeros")
        self.dense.build((None, min(_TOPIC_UNITS, self.size)))

    def call(self, hidden: tf.Tensor, sentences: tf.Tensor, dropout: Dropout) -> tf.Tensor:
        opens_sentence = ~reaches(sentences[None], -1)[0]
        owners = tf.cumsum(tf.cast(opens_sentence, tf.int32)) - 1
        maxima = tf.math.segment_max(hidden[:, :_TOPIC_UNITS], owners)
        count = tf.shape(maxima)[0]
        maxima = tf.pad(maxima, [[0, rounded(count, 32) - count], [0, 0]])
        return hidden + tf.gather(self.dense(tf.maximum(maxima, 0)), owners)


class Neighbours(_Part):
    """A residual layer over a token and the two that are `reach` away.

    GramConv's maximum hides which side of a token the evidence was on, and this restores it.
    `activation` is the name of one, or "glu" for gated linear units.
    """

    def __init__(self, name: str, size: int, rate: float, reach: int, activation: str) -> None:
        super().__init__(name, size, rate)
        self.reach = reach
        self.dense = keras.layers.Dense(2 * size if activation == "glu" else size, activation)
        self.dense.build((None, 3 * size))

    def call(self, hidden: tf.Tensor, sentences: tf.Tensor, dropout: Dropout) -> tf.Tensor:
        # Where a neighbour would lie outside the sentence, the token itself stands in.
        moves = [
            steps * tf.cast(reaches(sentences[None], steps)[0], tf.int32)
            for steps in (-self.reach, 0, self.reach)
        ]
        places = tf.range(tf.size(sentences))[:, None] + tf.stack(moves, 1)
        windows = tf.reshape(tf.gather(hidden, places), [-1, 3 * self.size])
        return hidden + dropout(self.dense(windows), self.rate)
