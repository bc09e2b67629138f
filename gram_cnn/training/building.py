"""Describes the model that a run will fit: a new one, or one in the shape of another."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gram_cnn.core.document import Document
from gram_cnn.core.errors import UsageError, option
from gram_cnn.models.config import NetworkConfig, TextConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.text.tokens import tokenize
from gram_cnn.training.settings import applied
from gram_cnn.training.warm_start import widened
from gram_cnn.vectors import store, word_classes

_COMMON_WORDS = 500_000  # Of a larger file of vectors, a model keeps these and those of its corpus.
# What development data decides. These return to their defaults, unless old types are kept.
_DECIDED = ("calibration", "confidence_floor", "repair_brackets", "whole_tokens", "agreement")


def new(
    types: list[str], settings: Mapping[str, Any], documents: Sequence[Document], vectors: Path
) -> Model:
    """Returns an untrained model, with the vectors of common words and of those in `documents`."""
    text, network = applied(TextConfig(), settings), applied(NetworkConfig(), settings)
    model = Model(text=text, network=network, types=types)
    if network.word_vectors:
        plain = TextConfig(keep_tokens=text.keep_tokens)

        def words() -> set[str]:
            return {word.lower() for word in tokenize(documents, plain).columns["words"].names}

        model.vectors = store.read(vectors, _COMMON_WORDS, words)
    if network.word_classes:
        model.word_classes = word_classes.read()
    return model


def give_encoder(model: Model, layer: Any) -> None:
    """Puts a copy of a Keras layer in GramConv's place, with the layer's weights if it has any."""
    from gram_cnn.network import encoders

    model.encoder = encoders.described(layer)
    model.weights = {f"encoder.{n}": values for n, values in enumerate(layer.get_weights())}


def require_shape(base: Model, settings: Mapping[str, Any], other_vectors: bool) -> None:
    """Refuses settings that the weights of `base` would not fit."""
    old, new = _shape(base, {}), _shape(base, settings)
    changed = [name for name in old if old[name] != new[name]]
    if other_vectors:
        changed.append("vectors")
    if old["encoder"] == settings.get("encoder") == "custom":
        changed.append("encoder")
    if changed:
        names = ", ".join(map(option, changed))
        raise UsageError(f"{option('init_from')} keeps the model's shape; leave out {names}.")


def _shape(base: Model, settings: Mapping[str, Any]) -> dict[str, Any]:
    text, network = applied(base.text, settings), applied(base.network, settings)
    return dataclasses.asdict(text) | dataclasses.asdict(network.without_dropout())


def inherited(base: Model, taught: list[str], settings: Mapping[str, Any], keep: bool) -> Model:
    """Returns an untrained model in the shape of `base`.

    Args:
        keep: Whether it has the types of `base` as well as those `taught`. It is then wider.
    """
    model = dataclasses.replace(
        base, network=applied(base.network, settings), types=taught, weights={}, training={}
    )
    if keep and set(base.types).difference(taught):
        if base.depths > 1 or base.encoder:
            trait = "a custom encoder" if base.encoder else "mentions inside mentions"
            raise UsageError(
                f"A model with {trait} cannot keep the types that the corpus lacks. Add a corpus "
                f"that marks them, or give {option('keep_old_types', False)}."
            )
        types = list(dict.fromkeys([*base.types, *taught]))
        return dataclasses.replace(model, types=types, network=widened(model.network))
    return dataclasses.replace(model, **{name: getattr(Model, name) for name in _DECIDED})
