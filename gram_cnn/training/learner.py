"""One optimisation step, on one device or several."""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.layers.packing import in_lanes, lanes_of
from gram_cnn.models.config import TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.network.features import Features, batch_spec
from gram_cnn.network.model import Dropout, GramCnn
from gram_cnn.network.predictor import Predictor
from gram_cnn.training.devices import default_strategy

_RULED_OUT = -1e4  # Added to the score of a tag that the gold data excludes.


def _optimizer(config: TrainingConfig, decay: float | None) -> keras.optimizers.Optimizer:
    if config.optimizer == "sgd":
        return keras.optimizers.SGD(config.learning_rate, config.momentum, weight_decay=decay)
    return keras.optimizers.Adam(config.learning_rate, config.momentum, 0.99, weight_decay=decay)


def _noisy(features: Features, rows: tf.Tensor, rare: tf.Tensor, dropout: Dropout) -> Features:
    """Hides a tenth of the words that occur once, and about one character in a sentence."""
    characters = features["characters"]
    noisy = {"characters": tf.maximum(dropout.hide(characters, 0.006), tf.sign(characters))}
    if "known" in features:
        once = tf.math.unsorted_segment_sum(tf.cast(rare, tf.int32), rows, tf.shape(characters)[0])
        noisy["known"] = features["known"] & (dropout.hide(once, 0.1) == once)
    return features | noisy


class Learner:
    """A network under training, and a `predictor` that follows it, averaged or exactly.

    It starts from the model's weights, if it has any.

    Args:
        partial: Whether batches leave tags open, as `data.Examples.epoch` describes.
        free: For each weight, which of its values may change. By default all may.
    """

    def __init__(
        self,
        model: Model,
        config: TrainingConfig,
        strategy: tf.distribute.Strategy | None = None,
        *,
        partial: bool = False,
        free: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.config, self.strategy = config, strategy or default_strategy()
        self.replicas = self.strategy.num_replicas_in_sync
        keras.utils.set_random_seed(config.seed)
        self.predictor = Predictor(model)
        with self.strategy.scope():
            self.network = GramCnn(model)
            self.network.assign(self.predictor.network.arrays())
            learning = {
                name: weight
                for name, weight in self.network.named_weights().items()
                if weight.trainable
                and not (config.crf == "none" and name.startswith("crf."))
                and (free is None or free[name].any())
            }
            self.weights = list(learning.values())
            self._masks = [free[name].astype(np.float32) for name in learning] if free else None
            # Decay would move the values that must stay.
            self.optimizer = _optimizer(config, None if free else config.weight_decay or None)
            self.optimizer.build(self.weights)
        spec = batch_spec(model) | {"tags": tf.TensorSpec([None], tf.int32)}
        if config.rare_noise:
            spec["rare"] = tf.TensorSpec([None], tf.bool)
        if partial:
            spec["open"] = tf.TensorSpec([None, len(model.tagset.names)], tf.bool)
        signature = [[spec] * self.replicas, tf.TensorSpec([], tf.int32), tf.TensorSpec([])]
        self._step = tf.function(self._traced_step, signature, autograph=False)

    def step(self, batches: Sequence[dict[str, Any]], rate: float) -> float:
        """Learns from a batch for each replica, or from fewer, and returns their summed loss."""
        filled = [*batches, *[batches[0]] * (self.replicas - len(batches))]
        return float(self._step(filled, np.int32(len(batches)), np.float32(rate)))

    def _loss(
        self, features: Features, rows: tf.Tensor, batch: dict[str, Any], seed: tf.Tensor
    ) -> tf.Tensor:
        """Sums over sentences, so that each moves SGD as far as it would in a step of its own."""
        if "rare" in batch:
            features = _noisy(features, rows, batch["rare"], Dropout(-seed))
        scores = self.network.call(features, rows, batch["sentences"], seed)
        if "open" in batch:
            return self._partial_loss(scores, batch)
        if self.config.crf == "none":
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(batch["tags"], scores)
            return tf.reduce_sum(losses)
        scores, tags, sentences = (
            in_lanes(values, batch["lanes"])
            for values in (scores, batch["tags"], batch["sentences"])
        )
        addons = self.config.crf == "addons"
        return -tf.reduce_sum(
            self.network.crf.log_likelihood(scores, tags, None, sentences, addons)
        )

    def _partial_loss(self, scores: tf.Tensor, batch: dict[str, Any]) -> tf.Tensor:
        """Sums the likelihood over every path that agrees with what the corpus marks."""
        gold = tf.one_hot(batch["tags"], scores.shape[-1], True, False)
        agreeing = scores + tf.where(gold | batch["open"], 0.0, _RULED_OUT)
        if self.config.crf == "none":
            return tf.reduce_sum(tf.reduce_logsumexp(scores, 1) - tf.reduce_logsumexp(agreeing, 1))
        # Both sums in one pass over the rows, which costs little more than either.
        both = tf.concat([in_lanes(values, batch["lanes"]) for values in (scores, agreeing)], 0)
        sentences = tf.tile(in_lanes(batch["sentences"], batch["lanes"]), [2, 1])
        every, agreed = tf.split(self.network.crf.log_partition(both, sentences), 2)
        return tf.reduce_sum(every - agreed)

    def _update(self, gradients: list[tf.Tensor], limit: tf.Tensor) -> None:
        if self._masks:
            gradients = list(map(tf.multiply, gradients, self._masks))
        if self.config.global_clip:
            clipped, _ = tf.clip_by_global_norm(gradients, limit)
        else:
            clipped = [tf.clip_by_norm(gradient, limit) for gradient in gradients]
        self.optimizer.apply(clipped, self.weights)

    def _follow(self) -> None:
        steps = tf.cast(self.optimizer.iterations, tf.float32)
        share = 1 / (1 + self.config.average_span * steps)
        for follower, weight in zip(
            self.predictor.network.weights, self.network.weights, strict=True
        ):
            followed = follower + share * (weight - follower) if self.config.averaging else weight
            follower.assign(followed)

    def _traced_step(
        self, batches: list[dict[str, Any]], used: tf.Tensor, rate: tf.Tensor
    ) -> tf.Tensor:
        def compiled(function: Any) -> Any:
            # XLA suits these fixed shapes, but cannot span devices.
            if self.replicas > 1:
                return function
            return tf.function(function, jit_compile=True, autograph=False)

        def inputs(context: tf.distribute.experimental.ValueContext) -> tuple[Any, ...]:
            number = context.replica_id_in_sync_group
            batch = batches[number]
            features, rows = self.predictor.featuriser(batch, self.config.shared_dropout)
            step = tf.cast(self.optimizer.iterations, tf.int64) * self.replicas + number
            numbers = {name: batch[name] for name in batch if name != "columns"}
            numbers["lanes"] = lanes_of(batch["sentences"])
            seed = tf.stack([self.config.seed, step])
            return features, rows, numbers, seed, tf.cast(number < used, tf.float32)

        def learn(values: tuple[Any, ...]) -> tf.Tensor:
            features, rows, batch, seed, weight = values
            with tf.GradientTape() as tape:
                loss = weight * self._loss(features, rows, batch, seed)
            gradients = [tf.convert_to_tensor(each) for each in tape.gradient(loss, self.weights)]
            # The norm of a sum of unrelated gradients grows as the root of their number.
            limit = self.config.clip_norm * tf.sqrt(tf.cast(batch["sentences"][-1], tf.float32))
            compiled(self._update)(gradients, limit)
            return loss

        self.optimizer.learning_rate = rate
        values = self.strategy.experimental_distribute_values_from_function(inputs)
        losses = self.strategy.run(tf.autograph.experimental.do_not_convert(learn), (values,))
        compiled(self._follow)()
        return self.strategy.reduce("SUM", losses, axis=None)

    def state(self) -> list[keras.Variable]:
        """Returns every variable that a resumed run needs."""
        return [*self.network.weights, *self.predictor.network.weights, *self.optimizer.variables]
