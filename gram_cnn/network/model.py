"""GRAM-CNN, as the steps of Zhu et al. (2018) in order.

Lines marked * are in the authors' code but not in their paper. Lines marked + are what this
project's fast models add. `assembly` makes only the layers that a model's settings ask for.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.core.errors import GramCnnError
from gram_cnn.models.model_folder import Model
from gram_cnn.network.assembly import Assembly
from gram_cnn.network.dropout import NO_DROPOUT, Dropout
from gram_cnn.network.encoders import SentenceEncoder
from gram_cnn.network.features import Features


class GramCnn(keras.Model):
    """A model's network, with its weights if it has any. `summary()` lists the layers.

    Steps 1 and 2 and GramConv's products need no context, so they run once for each distinct
    word. The later steps run for each token.
    """

    def __init__(self, model: Model) -> None:
        super().__init__(name="gram_cnn")
        self.config = model.network
        assembly = Assembly(model)
        layers = assembly.layers
        self.word_vector = layers.get("word_vector", _nothing)
        self.char_conv = layers.get("char_conv", _nothing)
        self.word_classes = layers.get("word_classes", _nothing)
        self.hashed_words = layers.get("hashed_words", _nothing)
        self.highway = layers.get("highway", _unchanged)
        self.pos_embedding = layers.get("pos_embedding", _nothing)
        self.lexicon_marks = layers.get("lexicon_marks", _nothing)
        self.projection = layers.get("projection", _unchanged)
        self.encoder = layers.get("gram_conv") or layers["encoder"]
        self.hidden = layers["hidden"]
        self.context = [layers[name] for name in layers if name.startswith(("topic", "neighbours"))]
        self.scores = layers["scores"]
        self.crf = layers["crf"]
        self.inner = [layers[name] for name in layers if name.startswith("inner")]
        self.word_size, self.late_size = assembly.word_size, assembly.late_size
        self.word_width = self.word_size + self.late_size
        self.built = True
        if model.weights:
            self.assign(model.weights)

    def call(
        self,
        features: Features,
        rows: tf.Tensor,
        sentences: tf.Tensor,
        seed: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """Returns each tag's score at each token. Shape (tokens, depths * tags).

        Args:
            features: A row for each distinct word, from `Featuriser`.
            rows: Each token's row in `features`. Shape (tokens,).
            sentences: Each token's sentence number, from 1. Shape (tokens,).
            seed: Two integers that choose the dropout, or None for no dropout.
        """
        dropout = Dropout(seed)
        words = self.read_words(features, dropout)
        return self.score(self.project(words), rows, sentences, dropout)

    def read_words(self, features: Features, dropout: Dropout = NO_DROPOUT) -> tf.Tensor:
        """Returns what is known of each word by itself. Shape (words, word_width)."""
        # 1. A word is its pretrained vector, its CharConv features and its POS tag's embedding.
        words = _join(
            self.word_vector(features, dropout=dropout),
            features.get("long_forms"),  # +
            self.char_conv(features["characters"]),
            self.word_classes(features, dropout=dropout),  # +
            self.hashed_words(features, dropout=dropout),  # +
        )
        words = self.highway(words)  # *
        pos = self.pos_embedding(features.get("pos"))
        pos, late_pos = (None, pos) if self.config.late_pos else (pos, None)  # *
        marks = self.lexicon_marks(features, dropout=dropout)  # +
        words = _join(words, pos, marks)

        # 2. Dropout.
        words = dropout(words, self.config.dropout)
        words = self.projection(words, dropout=dropout)  # +
        return _join(words, late_pos)

    def project(self, words: tf.Tensor) -> dict[str, tf.Tensor]:
        """Spreads the result of `read_words` into the much larger table that `score` reads."""
        # 3. GramConv multiplies each word by its filters.
        if not self.late_size:
            return {"products": self.encoder.project(words)}
        words, late_pos = tf.split(words, [self.word_size, self.late_size], -1)  # *
        return {"products": self.encoder.project(words), "late_pos": late_pos}

    def score(
        self,
        table: dict[str, tf.Tensor],
        rows: tf.Tensor,
        sentences: tf.Tensor,
        dropout: Dropout = NO_DROPOUT,
    ) -> tf.Tensor:
        """Finishes `call`, from the result of `project`."""
        # 4. GramConv sums each n-gram, and gives a token the maximum over those that hold it.
        shown = dropout.hide(rows + 1, self.config.token_dropout) - 1  # + Row -1 is all zeros.
        grams = self.encoder.pool(table["products"], shown[None], sentences[None], dropout.training)
        grams = tf.squeeze(grams, 0)
        if self.late_size:
            grams = _join(grams, tf.gather(table["late_pos"], rows))  # *

        # 5. Two dense layers give a score for each tag.
        hidden = dropout(self.hidden(grams), self.config.hidden_dropout)
        for layer in self.context:  # +
            hidden = layer(hidden, sentences, dropout=dropout)

        # 6. From these scores, `self.crf` gives the likelihood of the gold tags in training, and
        # the best tags in tagging. `self.inner` (+) does so again within each mention.
        return self.scores(hidden)

    def named_weights(self) -> dict[str, keras.Variable]:
        """Returns the weights under the names that they have in a model folder."""
        named = {}
        for layer in self.layers:
            for number, weight in enumerate(layer.weights):
                # The weights of a user's layer need not have distinct names.
                name = number if isinstance(layer, SentenceEncoder) else weight.name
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


def _nothing(*_: Any, **__: Any) -> None:
    """Stands in for a feature that the model lacks."""


def _unchanged(values: tf.Tensor, **_: Any) -> tf.Tensor:
    """Stands in for a layer that the model lacks."""
    return values


def _join(*parts: tf.Tensor | None) -> tf.Tensor:
    return tf.concat([part for part in parts if part is not None], -1)
