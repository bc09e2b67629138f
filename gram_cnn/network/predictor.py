"""Runs the network's own layers over a large batch, in the order that is fastest."""

from typing import Any

import tensorflow as tf

from gram_cnn.model_folder import Model
from gram_cnn.network.features import Featuriser, batch_spec
from gram_cnn.network.model import Dropout, GramCnn, in_lanes

_BLOCK = 1024  # Tokens scored at a time, so that the layers work within the processor's cache.


class Predictor:
    """A model as a function of a batch, traced once for every size.

    Attributes:
        predict: Maps `text.batches.Batch.inputs` to each token's tag, of shape (tokens,), and
            `PathTerms`, of shape (tokens, 3).
    """

    def __init__(self, model: Model) -> None:
        self.featuriser, self.network = Featuriser(model), GramCnn(model)
        if model.weights:
            self.network.assign(model.weights)
        self.predict = tf.function(self._predict, [batch_spec(model)], autograph=False)

    def scores(self, batch: dict[str, Any]) -> tf.Tensor:
        """Returns the tag scores, in the CRF's rows."""
        features, rows = self.featuriser(batch)
        table, sentences = self.network.read_words(features, Dropout()), batch["sentences"]
        firsts, _ = tf.unique(tf.searchsorted(sentences, sentences[::_BLOCK]))
        edges = tf.concat([firsts, tf.shape(sentences)], 0)

        def block(number: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            part = slice(edges[number], edges[number + 1])
            scores = self.network.score(table, rows[part], sentences[part], Dropout())
            return number + 1, done.write(number, scores)

        shape = [None, self.network.scores.units]
        done = tf.TensorArray(tf.float32, tf.size(firsts), infer_shape=False, element_shape=shape)
        _, done = tf.while_loop(
            lambda number, _: number < tf.size(firsts), block, (0, done), parallel_iterations=1
        )
        return in_lanes(tf.ensure_shape(done.concat(), shape), batch["lanes"])

    def _predict(self, batch: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor]:
        scores, sentences = self.scores(batch), in_lanes(batch["sentences"], batch["lanes"])
        tags = self.network.crf.decode(scores, sentences)
        terms = tf.stack(self.network.crf.path_terms(scores, tags, sentences), -1)
        real = tf.where(sentences > 0)
        return tf.gather_nd(tags, real), tf.gather_nd(terms, real)
