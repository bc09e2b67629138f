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
# What development data decides. A model that keeps old types keeps these too.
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


def require_shape(base: Model, settings: Mapping[str, Any], other_vectors: bool) -> None:
    """Refuses settings that the weights of `base` would not fit."""
    pairs = (
        (base.text, applied(base.text, settings)),
        (base.network.without_dropout(), applied(base.network, settings).without_dropout()),
    )
    changed = [
        name
        for old, new in pairs
        for name, value in dataclasses.asdict(old).items()
        if value != getattr(new, name)
    ] + ["vectors"] * other_vectors
    if changed:
        names = ", ".join(map(option, changed))
        raise UsageError(f"{option('init_from')} keeps the model's shape; leave out {names}.")


def inherited(base: Model, taught: list[str], settings: Mapping[str, Any], keep: bool) -> Model:
    """Returns an untrained model in the shape of `base`.

    Args:
        keep: Whether it has the types of `base` as well as those `taught`. It is then wider.
    """
    model = dataclasses.replace(
        base, network=applied(base.network, settings), types=taught, weights={}, training={}
    )
    if keep and set(base.types).difference(taught):
        types = list(dict.fromkeys([*base.types, *taught]))
        return dataclasses.replace(model, types=types, network=widened(model.network))
    fields = (field for field in dataclasses.fields(Model) if field.name in _DECIDED)
    return dataclasses.replace(model, **{field.name: field.default for field in fields})  # type: ignore[arg-type]
