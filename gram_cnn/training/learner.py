"""One optimisation step, on one device or several."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.models.config import TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.network.dropout import Dropout
from gram_cnn.network.features import Features, batch_spec
from gram_cnn.network.model import GramCnn
from gram_cnn.network.predictor import Predictor
from gram_cnn.training.devices import default_strategy
from gram_cnn.training.loss import batch_loss


def _optimizer(config: TrainingConfig, decay: float | None) -> keras.optimizers.Optimizer:
    if config.optimizer == "sgd":
        return keras.optimizers.SGD(config.learning_rate, config.momentum, weight_decay=decay)
    return keras.optimizers.Adam(config.learning_rate, config.momentum, 0.99, weight_decay=decay)


def _noisy(features: Features, rows: tf.Tensor, rare: tf.Tensor, dropout: Dropout) -> Features:
    """Hides a tenth of the words that occur once, and about one character in a sentence."""
    characters = features["characters"]
    # A hidden character becomes 1, since 0 would end its word.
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
            if config.crf == "none":
                for holder in (self.network, *self.network.inner):
                    holder.crf.trainable = False
            learning = {
                name: weight
                for name, weight in self.network.named_weights().items()
                if weight.trainable and (free is None or free[name].any())
            }
            self.weights = list(learning.values())
            self._masks = [free[name].astype(np.float32) for name in learning] if free else None
            # Decay would move the values that must stay.
            self.optimizer = _optimizer(config, None if free else config.weight_decay or None)
            self.optimizer.build(self.weights)
        spec = batch_spec(model) | {"tags": tf.TensorSpec([None, model.depths], tf.int32)}
        if config.rare_noise:
            spec["rare"] = tf.TensorSpec([None], tf.bool)
        if partial:
            spec["open"] = tf.TensorSpec([None, model.depths, len(model.tagset.names)], tf.bool)
        signature = [[spec] * self.replicas, tf.TensorSpec([], tf.int32), tf.TensorSpec([])]
        self._step = tf.function(self._traced_step, signature, autograph=False)

    def step(self, batches: Sequence[dict[str, Any]], rate: float) -> float:
        """Learns from a batch for each replica, or from fewer, and returns their summed loss."""
        spare = [batches[0]] * (self.replicas - len(batches))  # These count for nothing.
        return float(self._step([*batches, *spare], np.int32(len(batches)), np.float32(rate)))

    def state(self) -> list[keras.Variable]:
        """Returns every variable that a resumed run needs."""
        return [*self.network.variables, *self.predictor.network.weights, *self.optimizer.variables]

    def _traced_step(
        self, batches: list[dict[str, Any]], used: tf.Tensor, rate: tf.Tensor
    ) -> tf.Tensor:
        def inputs(context: tf.distribute.experimental.ValueContext) -> tuple[Any, ...]:
            replica = context.replica_id_in_sync_group
            batch = tf.nest.map_structure(tf.convert_to_tensor, batches[replica])
            features, rows = self.predictor.featuriser(batch, self.config.shared_dropout)
            del batch["columns"]  # Strings stay on the CPU.
            step = tf.cast(self.optimizer.iterations, tf.int64) * self.replicas + replica
            seed = tf.stack([self.config.seed, step])
            return features, rows, batch, seed, tf.cast(replica < used, tf.float32)

        self.optimizer.learning_rate = rate
        values = self.strategy.experimental_distribute_values_from_function(inputs)
        losses = self.strategy.run(tf.autograph.experimental.do_not_convert(self._learn), values)
        self._compiled(self._follow)()
        return self.strategy.reduce("SUM", losses, axis=None)

    def _learn(
        self,
        features: Features,
        rows: tf.Tensor,
        batch: dict[str, tf.Tensor],
        seed: tf.Tensor,
        counts: tf.Tensor,
    ) -> tf.Tensor:
        """One replica's part of a step. `counts` is 1, or 0 for a spare batch."""
        if "rare" in batch:
            features = _noisy(features, rows, batch["rare"], Dropout(-seed))
        sentence_count = tf.cast(batch["sentences"][-1], tf.float32)
        with tf.GradientTape() as tape:
            scores = self.network(features, rows, batch["sentences"], seed)
            loss = batch_loss(self.network, scores, batch, self.config.crf)
            for penalty in self.network.losses:  # The regularisers of a user's encoder.
                loss += sentence_count * penalty
            loss *= counts
        gradients = [tf.convert_to_tensor(each) for each in tape.gradient(loss, self.weights)]
        # The norm of a sum of unrelated gradients grows as the root of their number.
        self._compiled(self._update)(gradients, self.config.clip_norm * tf.sqrt(sentence_count))
        return loss

    def _update(self, gradients: list[tf.Tensor], limit: tf.Tensor) -> None:
        if self._masks:
            gradients = list(map(tf.multiply, gradients, self._masks))
        if self.config.global_clip:
            clipped, _ = tf.clip_by_global_norm(gradients, limit)
        else:
            clipped = [tf.clip_by_norm(gradient, limit) for gradient in gradients]
        self.optimizer.apply(clipped, self.weights)

    def _follow(self) -> None:
        """Moves the predictor's weights towards the network's."""
        steps = tf.cast(self.optimizer.iterations, tf.float32)
        share = 1 / (1 + self.config.average_span * steps)
        for mean, weight in zip(self.predictor.network.weights, self.network.weights, strict=True):
            mean.assign(mean + share * (weight - mean) if self.config.averaging else weight)

    def _compiled(self, method: Callable) -> Callable:
        """XLA suits the fixed shapes of weights, but cannot span devices."""
        if self.replicas > 1:
            return method
        return tf.function(method, jit_compile=True, autograph=False)
