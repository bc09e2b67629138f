"""The GRAM-CNN network: the layers, and the order in which they run."""

import itertools
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.core.errors import GramCnnError
from gram_cnn.layers import CRF, CharConv, GramConv
from gram_cnn.layers.char_conv import embedding_initializer
from gram_cnn.layers.packing import reaches, rounded
from gram_cnn.models.model_folder import Model
from gram_cnn.network.bilstm import BiLstm
from gram_cnn.network.features import Features
from gram_cnn.network.lexicon import MARKS
from gram_cnn.vectors.word_classes import BITS

_MARK_SIZE = 16
_HASHED_SIZE = 32
_TOPIC_SIZE = 32  # Hidden units whose maxima over a sentence reach all its tokens.


class Dropout:
    """Dropout that follows from a seed alone, so a resumed run repeats an unbroken one.

    Args:
        seed: Two integers, or None when not training.
    """

    def __init__(self, seed: tf.Tensor | None = None) -> None:
        self._seed, self._uses = seed, itertools.count()

    def hide(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Sets each value to zero with probability `rate`."""
        if self._seed is None or rate == 0:
            return values
        seed = self._seed * 64 + next(self._uses)
        kept = tf.random.stateless_uniform(tf.shape(values), seed, alg="philox") >= rate
        return values * tf.cast(kept, values.dtype)

    def __call__(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Hides values, and scales the rest to keep their expectation."""
        if self._seed is None or rate == 0:
            return values
        return values * (self.hide(tf.ones_like(values), rate) * (1 / (1 - rate)))


def _dense(name: str, inputs: int, units: int, **kwargs: Any) -> keras.layers.Dense:
    layer = keras.layers.Dense(units, name=name, **kwargs)
    layer.build((None, inputs))
    return layer


def _gated(values: tf.Tensor) -> tf.Tensor:
    linear, gates = tf.split(values, 2, -1)
    return linear * tf.sigmoid(gates)


def _windows(sentences: tf.Tensor, reach: int) -> tf.Tensor:
    """Returns each token between those `reach` away. Past its sentence's edge, it is itself."""
    steps = (-reach, 0, reach)
    moves = [step * tf.cast(reaches(sentences[None], step)[0], tf.int32) for step in steps]
    return tf.range(tf.size(sentences))[:, None] + tf.stack(moves, 1)


class GramCnn(keras.layers.Layer):
    """Scores tags in steps: `read_words` and `project` need no context; `score` does the rest."""

    def __init__(self, model: Model) -> None:
        super().__init__(name="network")
        self.config = config = model.network
        size = 0
        if model.vectors:
            size = model.vectors.codes.shape[1]
            self.unknown = self._embedding("unknown", 1, size)
            size *= 1 + model.text.long_forms
        if config.char_filters:
            self.char_conv = CharConv(
                256, config.char_size, config.char_widths, config.char_filters, name="char_conv"
            )
            self.char_conv.build(None)
            size += self.char_conv.bias.shape[0]
        size += BITS * bool(model.word_classes)
        if config.hashed_rows:
            small = keras.initializers.RandomUniform(-0.02, 0.02)
            self.hashed = self.add_weight((config.hashed_rows, _HASHED_SIZE), small, name="hashed")
            size += _HASHED_SIZE
        if not size:
            raise GramCnnError("The network needs word vectors, characters or both.")
        if config.highway:
            self.transform = _dense("transform", size, size, activation="relu")
            closed = keras.initializers.Constant(-2)
            self.gate = _dense("gate", size, size, activation="sigmoid", bias_initializer=closed)
        if model.lexicon:
            self.marks = self._embedding("marks", MARKS, _MARK_SIZE)
            size += _MARK_SIZE
        if model.text.pos:
            self.pos = self._embedding("pos", len(model.pos_tags) + 1, config.pos_size)
        late = config.pos_size * (model.text.pos and config.late_pos)
        size += config.pos_size * model.text.pos - late
        if config.word_size:
            self.word = _dense("word", size, config.word_size, activation="tanh")
            size = config.word_size
        if config.encoder == "gram":
            self.encoder = GramConv(range(1, config.max_width + 1), config.filters, name="encoder")
            context = config.max_width * config.filters
        else:
            self.encoder = BiLstm(config.lstm_size, name="encoder")
            context = 2 * config.lstm_size
        self.encoder.build((None, None, size))
        self.word_size, self.late_size = size, late
        size = config.hidden_size
        self.hidden = _dense("hidden", context + late, size, activation=config.activation)
        units, activation = (2 * size, _gated) if config.gated else (size, config.activation)
        self.neighbours = [
            _dense(f"neighbours_{number}", 3 * size, units, activation=activation)
            for number in range(config.neighbour_layers)
        ]
        if config.wide_context:
            self.topic = _dense("topic", min(_TOPIC_SIZE, size), size, kernel_initializer="zeros")
        self.scores = _dense("scores", size, len(model.tagset.names))
        self.crf = CRF(model.tagset.names, name="crf")
        self.built = True

    def _embedding(self, name: str, rows: int, size: int) -> keras.Variable:
        return self.add_weight((rows, size), embedding_initializer(size), name=name)

    def read_words(self, features: Features, dropout: Dropout) -> tf.Tensor:
        """Computes what follows from each row of `features` alone."""
        config, parts, late = self.config, [], list[tf.Tensor]()
        if "vectors" in features:
            known = tf.cast(features["known"][:, None], tf.float32)
            known = dropout.hide(known, config.word_dropout)
            parts.append(features["vectors"] * known + (1 - known) @ self.unknown)
        if "long_forms" in features:
            parts.append(features["long_forms"])
        if config.char_filters:
            parts.append(self.char_conv.call(features["characters"]))
        if "classes" in features:
            seen = dropout.hide(tf.ones_like(features["classes"][:, :1]), config.word_dropout)
            parts.append(features["classes"] * seen)
        if "hashed" in features:
            rows = tf.gather(self.hashed, features["hashed"])
            seen = dropout.hide(tf.ones_like(rows[:, :1, 0]), 2 * config.word_dropout)
            parts.append(tf.reduce_sum(rows, 1) * seen)
        if config.highway:
            words = tf.concat(parts, -1)
            parts = [words + self.gate.call(words) * (self.transform.call(words) - words)]
        if "pos" in features:
            (late if config.late_pos else parts).append(tf.gather(self.pos, features["pos"]))
        if "marks" in features:  # Last, so that fine-tuning can add them.
            marks = dropout.hide(features["marks"], config.word_dropout)
            parts.append(tf.gather(self.marks, marks))
        words = dropout(tf.concat(parts, -1), config.dropout)
        if config.word_size:
            words = dropout(self.word.call(words), config.hidden_dropout)
        return tf.concat([words, *late], -1) if late else words

    def project(self, words: tf.Tensor) -> dict[str, tf.Tensor]:
        """Spreads the result of `read_words` into the much larger table that `score` reads."""
        if not self.late_size:
            return {"projections": self.encoder.project(words)}
        words, pos = tf.split(words, [self.word_size, self.late_size], -1)
        return {"projections": self.encoder.project(words), "pos": pos}

    def score(
        self, table: dict[str, tf.Tensor], rows: tf.Tensor, sentences: tf.Tensor, dropout: Dropout
    ) -> tf.Tensor:
        """Returns each tag's score at each token. Shape (tokens, tags).

        Args:
            table: The result of `project`.
            rows: Each token's row in the table. Shape (tokens,), as is `sentences`.
        """
        config = self.config
        # Row -1 is the encoder's word of zeros.
        seen = dropout.hide(rows + 1, config.token_dropout) - 1
        context = tf.squeeze(
            self.encoder.pool(table["projections"], seen[None], sentences[None]), 0
        )
        if "pos" in table:
            context = tf.concat([context, tf.gather(table["pos"], rows)], -1)
        hidden = dropout(self.hidden.call(context), config.hidden_dropout)
        reach = [1 + number % 2 * config.wide_context for number in range(len(self.neighbours))]
        windows = {steps: _windows(sentences, steps) for steps in set(reach)}
        if config.wide_context:
            owners = tf.cumsum(1 - tf.cast(reaches(sentences[None], -1)[0], tf.int32)) - 1
            count = rounded(owners[-1] + 1, 32)
            topics = tf.math.unsorted_segment_max(hidden[:, :_TOPIC_SIZE], owners, count)
            hidden += tf.gather(self.topic.call(tf.maximum(topics, 0)), owners)
        for layer, steps in zip(self.neighbours, reach, strict=True):
            change = layer.call(
                tf.reshape(tf.gather(hidden, windows[steps]), [-1, 3 * config.hidden_size])
            )
            hidden += dropout(change, config.hidden_dropout)
        return self.scores.call(hidden)

    def call(
        self,
        features: Features,
        rows: tf.Tensor,
        sentences: tf.Tensor,
        seed: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """Runs all the steps, with dropout if given a seed."""
        dropout = Dropout(seed)
        table = self.project(self.read_words(features, dropout))
        return self.score(table, rows, sentences, dropout)

    def named_weights(self) -> dict[str, keras.Variable]:
        """Returns the weights under the names that they have in a model folder."""
        named = {weight.name: weight for weight in self._trainable_variables}
        for layer in self._layers:
            for number, weight in enumerate(layer.weights):
                name = number if isinstance(layer, BiLstm) else weight.name
                named[f"{layer.name}.{name}"] = weight
        return named

    def arrays(self) -> dict[str, np.ndarray]:
        """Returns a copy of the weights."""
        return {name: weight.numpy() for name, weight in self.named_weights().items()}

    def assign(self, arrays: dict[str, np.ndarray]) -> None:
        """Sets every weight."""
        for name, weight in self.named_weights().items():
            found = arrays[name].shape if name in arrays else "nothing"
            if found != tuple(weight.shape):
                raise GramCnnError(
                    f"The model's weights do not fit its settings: for {name}, "
                    f"expected shape {tuple(weight.shape)} and found {found}."
                )
            weight.assign(arrays[name])
