"""Makes the layers that a model's settings ask for, each in the size that the last one gives."""

import keras

from gram_cnn.core.errors import GramCnnError
from gram_cnn.layers import CRF, CharConv, GramConv
from gram_cnn.layers.char_conv import embedding_initializer
from gram_cnn.models.model_folder import Model
from gram_cnn.network import encoders, parts
from gram_cnn.network.inner import InnerMentions
from gram_cnn.vectors.word_classes import BITS

_BYTE_VALUES = 256
_HASHED_SIZE = 32
_MARK_SIZE = 16


class Assembly:
    """The built layers of one network.

    Attributes:
        layers: By name, in the order in which they run.
        word_size: The values of each word that the encoder reads.
        late_size: Those that join its result instead: the POS embedding, under `late_pos`.
    """

    def __init__(self, model: Model) -> None:
        self._model, self._config = model, model.network
        self.layers: dict[str, keras.layers.Layer] = {}
        self.late_size = model.network.pos_size if model.text.pos and model.network.late_pos else 0
        self.word_size = self._add_word_layers()
        self._add_scoring_layers(self._add_encoder() + self.late_size)

    def _add(self, layer: keras.layers.Layer, *shape: int | None) -> int:
        """Builds a layer for rows of `shape`, and returns the size of its result."""
        layer.build((None, *shape))
        self.layers[layer.name] = layer
        return layer.compute_output_shape((None, *shape))[-1]

    def _add_word_layers(self) -> int:
        model, config, rate = self._model, self._config, self._config.word_dropout
        size = 0
        if model.vectors:
            size += self._add(parts.WordVector("word_vector", model.vectors.codes.shape[1], rate))
            if model.text.long_forms:
                size *= 2  # A long form has a vector too.
        if config.char_filters:
            shape = config.char_size, config.char_widths, config.char_filters
            size += self._add(CharConv(_BYTE_VALUES, *shape, name="char_conv"), None)
        if model.word_classes:
            size += self._add(parts.WordClasses("word_classes", BITS, rate))
        if rows := config.hashed_rows:
            size += self._add(parts.HashedWords("hashed_words", _HASHED_SIZE, 2 * rate, rows))
        if not size:
            raise GramCnnError("The network needs word vectors, characters or both.")
        if config.highway:
            self._add(parts.Highway("highway", size))
        if model.text.pos:
            tags, initializer = len(model.pos_tags) + 1, embedding_initializer(config.pos_size)
            pos = keras.layers.Embedding(tags, config.pos_size, initializer, name="pos_embedding")
            size += self._add(pos) - self.late_size
        if model.lexicon:  # Last of the features, so that fine-tuning can add it.
            size += self._add(parts.LexiconMarks("lexicon_marks", _MARK_SIZE, rate))
        if config.word_size:
            projection = parts.Projection("projection", config.word_size, config.hidden_dropout)
            size = self._add(projection, size)
        return size

    def _add_encoder(self) -> int:
        config = self._config
        if self._model.encoder:  # The user's own layer.
            encoder = encoders.SentenceEncoder(encoders.restored(self._model.encoder))
        elif config.encoder == "bilstm":
            encoder = encoders.SentenceEncoder(encoders.bilstm(config.lstm_size))
        else:
            encoder = GramConv(range(1, config.max_width + 1), config.filters, name="gram_conv")
        return self._add(encoder, None, self.word_size)

    def _add_scoring_layers(self, size: int) -> None:
        config, tags, depths = self._config, self._model.tagset.names, self._model.depths
        hidden = keras.layers.Dense(config.hidden_size, config.activation, name="hidden")
        size = self._add(hidden, size)
        if config.wide_context:
            self._add(parts.Topic("topic", size))
        activation, rate = "glu" if config.gated else config.activation, config.hidden_dropout
        for number in range(config.neighbour_layers):
            reach = 2 if config.wide_context and number % 2 else 1
            self._add(parts.Neighbours(f"neighbours_{number}", size, rate, reach, activation))
        self._add(keras.layers.Dense(depths * len(tags), name="scores"), size)
        self.layers["crf"] = CRF(tags, name="crf")
        for depth in range(1, depths):
            self._add(InnerMentions(tags, depth), len(tags))
