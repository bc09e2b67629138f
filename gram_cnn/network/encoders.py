"""Other layers in GramConv's place: the paper's BiLSTM baseline, or a user's own."""

import copy
import json
import warnings
from collections.abc import Iterator
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.core.errors import GramCnnError

# Convolutions ignore masks. With this much padding after even the longest sentence, those that
# reach no farther give a sentence the same result in any batch.
_MARGIN = 16
# What a saved encoder may name, besides what the running program has registered.
_KERAS_MODULES = {
    "keras",
    "keras.constraints",
    "keras.initializers",
    "keras.layers",
    "keras.regularizers",
    "keras.src.models.functional",
    "keras.src.ops.nn",
    "keras.src.ops.numpy",
}
_PLAIN_VALUES = {"__ellipsis__", "__keras_tensor__", "__numpy__", "__slice__", "__tuple__"}
_RUN_CODE = {"Lambda", "FlaxLayer", "JaxLayer", "TFSMLayer", "TorchModuleWrapper", "__lambda__"}
_READ_FILES = {"IntegerLookup", "StringLookup", "TextVectorization"}


class SentenceEncoder(keras.layers.Layer):
    """Gives the `project` and `pool` of `GramConv` to any layer that reads padded sentences."""

    def __init__(self, layer: keras.layers.Layer) -> None:
        super().__init__(name="encoder")
        self.layer = layer
        recurrent = isinstance(layer, keras.layers.RNN | keras.layers.Bidirectional)
        self._margin = 0 if recurrent else _MARGIN

    def build(self, input_shape: tuple) -> None:
        size = input_shape[-1]
        expected = (
            f"The encoder must map the shape (sentences, words, {size}) to (sentences, words, N)"
        )
        try:
            states = self._encode(tf.zeros((2, 7, size)), tf.ones((2, 7), tf.bool), False)
        except (TypeError, ValueError) as error:
            raise GramCnnError(f"{expected}, but it failed: {error}") from error
        shape = tuple(states.shape) if tf.is_tensor(states) else "several tensors"
        if shape[:-1] != (2, 7):
            raise GramCnnError(
                f"{expected}; for 2 sentences of 7 words it gave {shape}. A recurrent layer needs "
                'return_sequences=True, and a convolution padding="same".'
            )
        self.size = shape[-1]

    def _encode(self, words: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor:
        words._keras_mask = mask  # Keras hands it to each layer that takes a mask.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*does not support masking")
            return self.layer(words, training=training)

    def project(self, words: tf.Tensor) -> tf.Tensor:
        """Returns the words after one of zeros, which row -1 stands for."""
        return tf.pad(words, [[1, 0], [0, 0]])

    def pool(
        self, words: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Returns the layer's result at each token. `rows` and `sentences` are (1, tokens)."""
        # Ragged tensors would count with an operation that has no deterministic form on a GPU.
        owners = tf.unique(sentences[0]).idx
        edges = tf.searchsorted(owners, tf.range(owners[-1] + 2))
        lengths = edges[1:] - edges[:-1]
        steps = tf.range(tf.reduce_max(lengths) + self._margin)
        mask = steps < lengths[:, None]
        places = tf.where(mask, edges[:-1, None] + steps, 0)
        padded = tf.gather(words, tf.where(mask, tf.gather(rows[0] + 1, places), 0))
        states = tf.boolean_mask(self._encode(padded, mask, training), mask)
        return tf.ensure_shape(states, [None, self.size])[None]

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return (*input_shape[:-1], self.size)


def bilstm(units: int) -> keras.layers.Layer:
    """Returns the paper's baseline."""
    lstm = keras.layers.LSTM(units, return_sequences=True, use_cudnn=False)
    return keras.layers.Bidirectional(lstm)


def described(layer: Any) -> dict[str, Any]:
    """Returns the JSON from which `restored` makes a layer like this one, or refuses it."""
    if not isinstance(layer, keras.layers.Layer):
        raise GramCnnError(f"encoder is {layer!r}; expected a Keras layer, 'gram' or 'bilstm'.")
    try:
        description = json.loads(json.dumps(keras.saving.serialize_keras_object(layer)))
    except (NotImplementedError, TypeError, ValueError) as error:
        raise GramCnnError(f"The encoder cannot be saved as JSON: {error}") from error
    restored(description)
    return description


def restored(description: dict[str, Any]) -> keras.layers.Layer:
    """Makes a layer from Keras's own classes and those that this program has registered."""
    try:
        for part in _objects_in(description):
            _require_known(part)
        # Keras takes keys out of the config that it is given.
        return keras.saving.deserialize_keras_object(copy.deepcopy(description), safe_mode=True)
    except (KeyError, TypeError, ValueError) as error:
        raise GramCnnError(f"The encoder cannot be made from its config: {error}") from error


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if "class_name" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects_in(item)


def _require_known(part: dict[str, Any]) -> None:
    name = part["class_name"]
    if name in _RUN_CODE | _READ_FILES:
        raise GramCnnError(
            f"The encoder holds a {name.strip('_')}, but loading a model never runs code or reads "
            "other files. Use a layer class with @keras.saving.register_keras_serializable()."
        )
    if name == "function":
        name = part["config"]
    elif name in _PLAIN_VALUES or part["module"] in _KERAS_MODULES:
        return
    else:
        name = part["registered_name"]
    if name not in keras.saving.get_custom_objects():
        raise GramCnnError(
            f"The encoder uses {name}, which this program has not registered. Decorate it with "
            "@keras.saving.register_keras_serializable(), and import it before you train or load."
        )
