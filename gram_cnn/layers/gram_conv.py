"""The n-gram convolutions that give GRAM-CNN its name."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.layers.packing import extents, sentence_numbers, shift


@keras.saving.register_keras_serializable(package="gram_cnn")
class GramConv(keras.layers.Layer):
    """Convolves a sentence at several widths; each word takes the maximum of its windows.

    Input has shape (batch, length, features) and output (batch, length, len(widths) * filters).
    Windows never leave their sentence, and one shorter than a width has a single window, filled
    with zeros on the right. Sentences are given by a Keras mask or as in `layers.packing`.

    In the paper, a filter of width k has a matrix W[t] for each offset t in its window. The window
    that starts at word j gives the feature map

        f[j] = tanh(b + x[j] W[0] + x[j + 1] W[1] + ... + x[j + k - 1] W[k - 1])

    and word i takes the maximum of its correlated maps, f[i - k + 1] to f[i], of those that exist.

    This layer gives the same values in another order. A product x W[t] depends on the word and not
    on where it stands, so `project` makes a table with a row for each word and offset, b included
    at offset 0. The sum inside f[j] is then a sum of k rows, which `pool` gathers. It takes the
    maximum of those sums and applies tanh last, which changes nothing, since tanh only rises. So a
    word that recurs in a batch is multiplied only once.

    `kernel` has shape (features, sum(widths) * filters): W[0] to W[k - 1] side by side, for each
    width in turn.

    >>> GramConv(widths=range(1, 11), filters=50)(np.ones((2, 7, 335))).shape
    TensorShape([2, 7, 500])
    """

    def __init__(
        self, widths: Sequence[int] = range(1, 11), filters: int = 50, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.widths, self.filters = tuple(widths), filters
        self.supports_masking = True

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        def xavier(shape: tuple[int, int], dtype: str) -> tf.Tensor:
            limits = [math.sqrt(6 / (k * (shape[0] + self.filters))) for k in self.widths]
            scales = tf.repeat(tf.constant(limits, dtype), [k * self.filters for k in self.widths])
            return keras.initializers.RandomUniform(-1, 1)(shape, dtype) * scales

        columns = sum(self.widths) * self.filters
        self.kernel = self.add_weight((input_shape[-1], columns), xavier, name="kernel")
        self.bias = self.add_weight((len(self.widths) * self.filters,), "zeros", name="bias")

    def call(
        self, inputs: tf.Tensor, mask: tf.Tensor | None = None, sentences: tf.Tensor | None = None
    ) -> tf.Tensor:
        sentences = sentence_numbers(inputs, mask, sentences)
        rows = tf.reshape(tf.range(tf.size(sentences)), tf.shape(sentences))
        return self.pool(self.project(tf.reshape(inputs, [-1, inputs.shape[-1]])), rows, sentences)

    def project(self, words: tf.Tensor) -> tf.Tensor:
        """Returns what each word adds to a window at each offset, which needs no context.

        Args:
            words: Shape (words, features).
        """
        # A first word of zeros stands for whatever lies beyond the end of a short sentence.
        products = tf.pad(words, [[1, 0], [0, 0]]) @ self.kernel
        # Each width's bias goes with its first offset, so that no token has to add it.
        firsts = [
            tf.pad(b, [[0, (k - 1) * self.filters]])
            for k, b in zip(self.widths, tf.split(self.bias, len(self.widths)), strict=True)
        ]
        return tf.reshape(tf.nn.bias_add(products, tf.concat(firsts, 0)), [-1, self.filters])

    def pool(
        self, projections: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Sums the windows and gives each word the maximum over those that hold it.

        Args:
            projections: The result of `project`.
            rows: Which projected word stands at each position. Shape (batch, length).
            sentences: Shape (batch, length).
            training: Makes no difference here, but may to a layer in this one's place.
        """
        firsts, lasts = extents(sentences)
        here = tf.range(tf.size(rows))
        # For each offset, the first table row of the word there, or else of the word of zeros.
        table_rows = (tf.reshape(rows, [1, -1]) + 1) * sum(self.widths)
        words_at = [
            tf.where(here + offset <= lasts, shift(table_rows, offset)[0], 0)
            for offset in range(max(self.widths))
        ]
        maxima, block = [], 0
        for width in self.widths:
            # A word too near the end to start a window repeats the last one, which holds it.
            starts = tf.maximum(tf.minimum(here, lasts - (width - 1)), firsts)
            terms = [tf.gather(words_at[t], starts) + (block + t) for t in range(width)]
            best = tf.add_n([tf.gather(projections, term) for term in terms])
            covered = 1
            while covered < width:  # Each round up to doubles the windows that `best` covers.
                steps = min(covered, width - covered)
                best = tf.maximum(best, tf.gather(best, tf.maximum(here - steps, firsts)))
                covered += steps
            maxima.append(best)
            block += width
        # tanh is monotonic, so it can follow the maximum.
        pooled = tf.tanh(tf.concat(maxima, -1))
        return tf.reshape(pooled, [tf.shape(sentences)[0], tf.shape(sentences)[1], pooled.shape[1]])

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[:-1], len(self.widths) * self.filters)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"widths": self.widths, "filters": self.filters}
