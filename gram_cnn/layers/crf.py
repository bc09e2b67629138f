"""A linear-chain conditional random field."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.core.errors import GramCnnError
from gram_cnn.layers import chain
from gram_cnn.layers.packing import reaches, sentence_numbers
from gram_cnn.text.tagset import allowed_transitions, continuations

_FORBIDDEN = -1e4  # Finite, because Addons masks by multiplying.


def _time_major(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """From shape (batch, length) to (length, 1, batch)."""
    return tf.transpose(tf.cast(values, dtype))[:, None]


def _by_row(values: tf.Tensor) -> tf.Tensor:
    """From shape (length, 1, batch) to one row after another."""
    return tf.reshape(tf.transpose(values), [-1])


def addons_log_likelihood() -> Callable:
    """Imports `tfa.text.crf_log_likelihood`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # It announces its end of life.
            import tensorflow_addons as tfa
    except ImportError as error:
        raise GramCnnError(
            f"TensorFlow Addons cannot be imported ({error}). Install the `addons` extra, "
            "which needs Python 3.11, or use --crf=builtin."
        ) from None
    return tfa.text.crf_log_likelihood


@keras.saving.register_keras_serializable(package="gram_cnn")
class CRF(keras.layers.Layer):
    """Decodes tag scores of shape (batch, length, tags) into the best tags, (batch, length).

    The weights are those of `tfa.layers.CRF`: `chain_kernel[i, j]` scores tag i then tag j, and
    `left_boundary` and `right_boundary` score a sentence's first and last tag. Sentences are
    given by a Keras mask or as in `layers.packing`. Padding decodes as 0.

    Args:
        tags: The number of tags, or their IOB2 or IOBES names. With names, only valid sequences
            have any probability.
        use_boundary: Whether to learn the start and end scores.

    `CRFModel` fits it with Keras's `fit`. In a loop of your own:

    >>> crf = CRF(["O", "B-Gene", "I-Gene"])
    >>> tags = crf(scores)
    >>> loss = -crf.log_likelihood(scores, gold_tags)
    """

    def __init__(self, tags: int | Sequence[str], use_boundary: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tags = tags if isinstance(tags, int) else tuple(tags)
        self.use_boundary = use_boundary
        self.supports_masking = True
        names = ["O"] * tags if isinstance(tags, int) else list(tags)
        self._allowed = allowed_transitions(names)
        self._continuations = continuations(names)
        self.chain_kernel = self.add_weight((len(names),) * 2, "zeros", name="chain_kernel")
        self.left_boundary, self.right_boundary = (
            self.add_weight((len(names),), "zeros", trainable=use_boundary, name=name)
            for name in ("left_boundary", "right_boundary")
        )
        self.build((None, None, len(names)))

    def _chain(
        self, scores: tf.Tensor, sentences: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor]:
        """Returns the scores, transitions, links and presence that `layers.chain` takes."""
        if scores.shape[-1] not in (None, size := self.chain_kernel.shape[0]):
            raise ValueError(f"Expected a score for each of {size} tags; found {scores.shape[-1]}.")
        first, between, last = (tf.constant(_FORBIDDEN * ~a, tf.float32) for a in self._allowed)
        linked = _time_major(reaches(sentences, -1), tf.float32)
        present = _time_major(sentences > 0, tf.float32)
        # A product costs less than broadcasting each of the two.
        edges = tf.concat([present - linked, present - chain.later(linked)], 1)
        boundaries = tf.stack([first + self.left_boundary, last + self.right_boundary], 1)
        edges = tf.reshape(tf.transpose(edges, [2, 0, 1]), [-1, 2])
        scores = tf.cast(scores, tf.float32)
        scores += tf.reshape(tf.matmul(edges, boundaries, transpose_b=True), tf.shape(scores))
        return tf.transpose(scores, [1, 2, 0]), between + self.chain_kernel, linked, present

    def call(
        self,
        inputs: tf.Tensor,
        mask: tf.Tensor | None = None,
        sentences: tf.Tensor | None = None,
        training: bool = False,
    ) -> tf.Tensor:
        if training:
            warnings.warn(
                "The best tags have no gradient, so fit leaves this CRF as it is. "
                "Use gram_cnn.layers.CRFModel.",
                stacklevel=2,
            )
        return self.decode(inputs, sentence_numbers(inputs, mask, sentences))

    def decode(self, scores: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns the Viterbi tags of packed rows."""
        scores, transitions, linked, present = self._chain(scores, sentences)
        tags = chain.viterbi(scores, transitions, linked, self._allowed[1])
        return tf.transpose((tags * tf.cast(present, tf.int32))[:, 0])

    def log_likelihood(
        self,
        scores: tf.Tensor,
        tags: tf.Tensor,
        mask: tf.Tensor | None = None,
        sentences: tf.Tensor | None = None,
        addons: bool = False,
    ) -> tf.Tensor:
        """Returns the log-probability of each row's tags, of shape (batch,).

        Args:
            tags: Shape (batch, length).
            addons: Compute it with TensorFlow Addons, which XLA cannot compile.
        """
        sentences = sentence_numbers(scores, mask, sentences)
        scores, transitions, linked, present = self._chain(scores, sentences)
        tags = _time_major(tf.where(sentences > 0, tf.cast(tags, tf.int32), 0), tf.int32)
        if addons:
            return _through_addons(scores, tags, transitions, linked, present)
        chosen = tf.one_hot(tags[:, 0], transitions.shape[0], axis=1)
        pairs = tf.einsum("lib,ij->ljb", chain.earlier(chosen), transitions) * linked
        path = tf.reduce_sum(chosen * (scores + pairs) * present, [0, 1])
        return path - chain.log_partition(scores, transitions, linked, present)

    def log_partition(self, scores: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns, for each row, the sum over its sentences of the log-sum of all paths."""
        return chain.log_partition(*self._chain(scores, sentences))

    def mention_log_probabilities(
        self, scores: tf.Tensor, tags: tf.Tensor, sentences: tf.Tensor
    ) -> tf.Tensor:
        """Gives each position the log-probability of the whole mention that `tags` put it in."""
        scores, transitions, linked, _ = self._chain(scores, sentences)
        paths, shape = chain.Paths.of(scores, transitions, linked), tf.shape(tags)
        tags = _time_major(tags, tf.int32)
        previous, onward = chain.earlier(tags), paths.potentials * paths.leaving
        onward /= chain.total(onward)

        def given_previous(tag: tf.Tensor) -> tf.Tensor:
            step = chain.between(paths.weights, previous, tag) * chain.at(onward, tag)
            return step / chain.earlier(chain.at(paths.leaving, tags))

        # A mention's probability is a product: that of its first tag, that of each later tag given
        # the one before, and the chance that the next token does not continue it.
        joint = paths.arriving * onward
        marginal = chain.at(joint, tags) / chain.total(joint)
        continuing = tf.constant(self._continuations, tf.float32)
        continues = linked * chain.between(continuing, previous, tags)
        terms = tf.where(continues > 0, given_previous(tags), marginal)
        # At most one tag can continue a mention that might have ended.
        follower = tf.gather(tf.argmax(continuing, 1, tf.int32), previous)
        going_on = chain.between(continuing, previous, follower) * given_previous(follower)
        terms *= 1 - chain.later(tf.where(linked > continues, going_on, 0))
        terms = tf.math.log(tf.clip_by_value(terms, 1e-30, 1))
        owners = tf.cumsum(1 - tf.cast(_by_row(continues), tf.int32)) - 1
        return tf.reshape(tf.gather(tf.math.segment_sum(_by_row(terms), owners), owners), shape)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[:-1]

    def compute_output_spec(self, inputs: keras.KerasTensor, **kwargs: Any) -> keras.KerasTensor:
        return keras.KerasTensor(inputs.shape[:-1], "int32")

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"tags": self.tags, "use_boundary": self.use_boundary}


def _through_addons(
    scores: tf.Tensor,
    tags: tf.Tensor,
    transitions: tf.Tensor,
    linked: tf.Tensor,
    present: tf.Tensor,
) -> tf.Tensor:
    """Unpacks the rows into one padded sentence each, as Addons wants them."""
    firsts = tf.cast(tf.where(_by_row(present - linked) > 0)[:, 0], tf.int32)
    lasts = tf.cast(tf.where(_by_row(present - chain.later(linked)) > 0)[:, 0], tf.int32)
    lengths = lasts - firsts + 1
    steps = tf.range(tf.maximum(tf.reduce_max(lengths), 2))
    places = tf.minimum(firsts[:, None] + steps, lasts[:, None])
    likelihoods, _ = addons_log_likelihood()(
        tf.gather(tf.reshape(tf.transpose(scores, [2, 0, 1]), [-1, transitions.shape[0]]), places),
        tf.gather(_by_row(tags), places),
        lengths,
        transitions,
    )
    return tf.math.unsorted_segment_sum(likelihoods, firsts // tf.shape(tags)[0], tf.shape(tags)[2])
