"""A Keras model that fits a CRF together with the layers below it."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.layers.crf import CRF


@keras.saving.register_keras_serializable(package="gram_cnn")
class CRFModel(keras.Model):
    """`fit` maximises the likelihood of each sentence's tag ids, and `predict` gives the best.

    Compile it without a loss. Metrics are given the best tags, one-hot.

    Args:
        scorer: A Keras model whose result has shape (sentences, tokens, tags). Its mask, such as
            that of `CharConv` or of `Embedding(mask_zero=True)`, marks the padding.
        tags: As for `CRF`. With names, the gold tags must be valid: no `I-` after `O`.

    >>> model = CRFModel(keras.Sequential([keras.layers.Dense(3)]), ["O", "B-Gene", "I-Gene"])
    >>> model.compile(optimizer="sgd")
    >>> history = model.fit(np.ones((1, 4, 8)), np.array([[0, 1, 2, 0]]), verbose=0)
    """

    def __init__(self, scorer: keras.Model, tags: int | Sequence[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scorer, self.crf = scorer, CRF(tags, name="crf")
        self.built = True  # The scorer builds itself when it is first called.

    def call(self, inputs: Any, training: bool = False) -> tf.Tensor:
        return self.crf(self.scorer(inputs, training=training), training=False)

    def train_step(self, data: Any) -> dict[str, tf.Tensor]:
        replicas = tf.distribute.get_strategy().num_replicas_in_sync
        with tf.GradientTape() as tape:
            loss, logs = self._measure(data, training=True)
            loss = self.optimizer.scale_loss(loss) / replicas
        self.optimizer.apply(tape.gradient(loss, self.trainable_weights), self.trainable_weights)
        return logs

    def test_step(self, data: Any) -> dict[str, tf.Tensor]:
        return self._measure(data, training=False)[1]

    def _measure(self, data: Any, training: bool) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        """Returns the mean loss of a batch's sentences, and the metrics so far."""
        if self.loss is not None:
            raise ValueError("A CRFModel's loss is the CRF's own. Compile it without a loss.")
        inputs, tags, weights = keras.utils.unpack_x_y_sample_weight(data)
        scores = self.scorer(inputs, training=training)
        mask, size = getattr(scores, "_keras_mask", None), scores.shape[-1]
        tags = tf.cast(tags, tf.int32) * (1 if mask is None else tf.cast(mask, tf.int32))
        in_range = tf.reduce_all((tags >= 0) & (tags < size))
        tf.debugging.Assert(in_range, [f"Tag ids must be from 0 to {size - 1}, or be masked."])
        losses = -self.crf.log_likelihood(scores, tags, mask)
        if weights is not None:
            losses *= tf.reshape(tf.cast(weights, tf.float32), tf.shape(losses))
        loss = tf.reduce_mean(losses) + sum(self.scorer.losses)
        for metric in self.metrics:
            if metric.name == "loss":
                metric.update_state(loss, tf.size(losses))
        best = tf.one_hot(self.crf(scores), size)
        best._keras_mask = mask
        return loss, self.compute_metrics(inputs, tags, best)

    def get_config(self) -> dict[str, Any]:
        scorer = keras.saving.serialize_keras_object(self.scorer)
        return {"name": self.name, "scorer": scorer, "tags": self.crf.tags}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CRFModel":
        return cls(**config | {"scorer": keras.saving.deserialize_keras_object(config["scorer"])})
