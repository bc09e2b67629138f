"""From corpora and settings to a model folder: all that `gram-cnn train` does."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.models import model_folder
from gram_cnn.models.config import TrainingConfig
from gram_cnn.text import types
from gram_cnn.training import building, claims, corpora, lexicons, trainer
from gram_cnn.training import settings as configs
from gram_cnn.training.corpora import Corpus, Source
from gram_cnn.vectors import store

MAX_TYPES = 500
_READING = ("encoding", "id_column", "text_columns", "sections", "tag_names")

_Path = str | os.PathLike[str]


def train(
    sources: Source | Iterable[Source],
    model_dir: _Path,
    *,
    dev: Source | Iterable[Source] | None = None,
    init_from: _Path | None = None,
    keep_old_types: bool = True,
    keep_types: str | Collection[str] | None = None,
    merge_types: str | None = None,
    preset: str | None = None,
    vectors: _Path | None = None,
    lexicon: _Path | None = None,
    input_format: str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> None:
    """Trains a model and saves it. Each argument is the flag of its name."""
    reading = {name: settings.pop(name) for name in _READING if name in settings}
    layer = _take_layer(settings)
    settings, folder = configs.resolve(preset, settings), Path(model_dir)
    sources, dev = corpora.listed(sources), [] if dev is None else corpora.listed(dev)

    # Whatever can be refused without the corpora is refused before they are read.
    if not sources:
        raise UsageError("There is no corpus to learn from.")
    retrains = (folder / model_folder.MANIFEST).exists()  # It may then read its own vectors.
    claims.spare(folder, [*sources, *dev, lexicon, None if retrains else vectors])
    claims.require_room(folder, overwrite)
    base = model_folder.load(init_from) if init_from else None
    if base:
        building.require_shape(base, settings, bool(vectors))
    terms = lexicons.read(Path(lexicon), reading.get("encoding", "utf-8")) if lexicon else []

    reader = corpora.Reader(
        format=input_format,
        options=reading,
        keep=types.named(keep_types),
        merge_into=merge_types,
        exclude=folder,
    )
    training, development = _read(
        reader, sources, dev, base.types if base and keep_old_types else []
    )
    taught = sorted(corpora.types_of(training))
    if base:
        model = building.inherited(base, taught, settings, keep_old_types)
    else:
        documents = corpora.documents_in([*training, *development])
        model = building.new(taught, settings, documents, Path(vectors or store.BUNDLED))
    if layer is not None:
        building.give_encoder(model, layer)
    keeps_types = len(model.types) > len(taught)
    if keeps_types and terms and model.lexicon and terms != model.lexicon:
        raise UsageError(
            f"The types of {option('init_from')} depend on its own lexicon. Leave out "
            f"{option('lexicon')}, or give {option('keep_old_types', False)}."
        )
    model.lexicon = terms or model.lexicon
    config = configs.applied(TrainingConfig(confidence_floor=model.confidence_floor), settings)
    nested_shape = (
        None if base else configs.applied(model.network, configs.NESTED_DEFAULTS | settings)
    )
    trainer.train(
        model,
        config,
        training,
        development,
        folder,
        base=base,
        nested_shape=nested_shape,
        overwrite=overwrite,
    )


def _take_layer(settings: dict[str, Any]) -> Any:
    """Returns the Keras layer given as `encoder`, if any, and leaves "custom" in its place."""
    encoder = settings.get("encoder", "gram")
    if encoder == "custom":
        raise UsageError("A custom encoder is given in Python: gram_cnn.train(..., encoder=layer).")
    if isinstance(encoder, str):
        return None
    if not callable(encoder):
        raise UsageError(f"encoder is {encoder!r}; expected a Keras layer, 'gram' or 'bilstm'.")
    settings["encoder"] = "custom"
    return encoder


def _read(
    reader: corpora.Reader, sources: list[Source], dev: list[Source], old_types: list[str]
) -> tuple[list[Corpus], list[Corpus]]:
    """Returns the corpora for training and for development, with each type spelled one way."""
    training = list(corpora.spell_alike(reader.read(sources), old_types))
    taught = sorted(corpora.types_of(training))
    if len(taught) > MAX_TYPES:
        raise GramCnnError(f"There are {len(taught):,} entity types; the limit is {MAX_TYPES}.")
    development = list(corpora.spell_alike(reader.read(dev, all_kept=False), [*old_types, *taught]))
    if types.type_conflict(taught, corpora.types_of(development)):
        raise GramCnnError(
            f"{option('dev')} has none of the types to be learned: {types.list_types(taught)}."
        )
    return training, development
