"""Runs the network's own layers over a large batch, in the order that is fastest."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.model_folder import Model
from gram_cnn.network.features import Featuriser, batch_spec, rounded_up
from gram_cnn.network.model import Dropout, GramCnn, in_lanes

_BLOCK = 1024  # Tokens scored at a time, so that the layers work within the processor's cache.


class Predictor:
    """A model as a function of a batch, traced once for every size."""

    def __init__(self, model: Model) -> None:
        self.featuriser, self.network = Featuriser(model), GramCnn(model)
        if model.weights:
            self.network.assign(model.weights)
        self._spec = batch_spec(model)

    def scores(self, batch: dict[str, Any]) -> tf.Tensor:
        """Returns the tag scores, in the CRF's rows."""
        features, rows = self.featuriser(batch)
        table = self.network.read_words(features, Dropout())
        sentences = batch["sentences"]
        ending = tf.concat([sentences, [tf.int32.max]], 0)

        def block(first: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            # The sentence that a block cuts short is scored again in the next.
            whole = tf.searchsorted(ending, ending[first, None], "right")[0]
            stop = tf.minimum(tf.maximum(first + _BLOCK, whole), tf.size(rows))
            kept = tf.searchsorted(ending, ending[stop, None])[0]
            part = rounded_up(rows[first:stop]), rounded_up(sentences[first:stop])
            scores = self.network.score(table, *part, Dropout())
            return kept, done.write(done.size(), scores[: kept - first])

        shape = [None, self.network.scores.units]
        done = tf.TensorArray(tf.float32, 0, True, infer_shape=False, element_shape=shape)
        _, done = tf.while_loop(
            lambda first, _: first < tf.size(rows), block, (0, done), parallel_iterations=1
        )
        return in_lanes(tf.ensure_shape(done.concat(), shape), batch["lanes"])

    def _predict(self, weights: list[tf.Tensor], batch: dict[str, Any]) -> tuple[tf.Tensor, ...]:
        with keras.StatelessScope(zip(self.network.weights, weights, strict=True)):
            scores, sentences = self.scores(batch), in_lanes(batch["sentences"], batch["lanes"])
            tags = self.network.crf.decode(scores, sentences)
            logs = self.network.crf.mention_log_probabilities(scores, tags, sentences)
        real = tf.where(sentences > 0)
        return tf.gather_nd(tags, real), tf.gather_nd(logs, real)

    @functools.cached_property
    def _traced(self) -> Callable:
        weights = [tf.TensorSpec(weight.shape) for weight in self.network.weights]
        return tf.function(self._predict, [weights, self._spec], autograph=False)

    def function(self) -> Callable:
        """Returns a function that predicts with the network's weights as they now are.

        It maps `text.batches.Batch.inputs` to each token's tag and the log-probability of its
        mention, both of shape (tokens,).
        """
        weights = [tf.convert_to_tensor(weight) for weight in self.network.weights]
        return functools.partial(self._traced, weights)


def functions(models: Sequence[Model]) -> Iterator[Callable]:
    """Yields each model's `Predictor.function`. Models of one shape share a graph, traced once."""
    predictors: dict[tuple[Any, ...], Predictor] = {}
    for model in models:
        vocabularies = model.vectors, tuple(model.pos_tags), tuple(model.lexicon)
        shape = model.text, model.network.without_dropout(), len(model.types), *vocabularies
        if shape in predictors:
            predictors[shape].network.assign(model.weights)
        else:
            predictors[shape] = Predictor(model)
        yield predictors[shape].function()
