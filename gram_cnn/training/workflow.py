"""From corpora and settings to a model folder: all that `gram-cnn train` does."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.models import model_folder
from gram_cnn.models.config import NetworkConfig, TextConfig, TrainingConfig
from gram_cnn.text import types
from gram_cnn.training import building, claims, corpora, lexicons, trainer
from gram_cnn.training import settings as configs
from gram_cnn.training.corpora import Source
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
    settings, folder = configs.resolve(preset, settings), Path(model_dir)
    # Whatever can be refused without the corpora is refused before they are read.
    config = configs.applied(TrainingConfig(), settings)
    configs.applied(TextConfig(), settings), configs.applied(NetworkConfig(), settings)
    if not (sources := corpora.listed(sources)):
        raise UsageError("There is no corpus to learn from.")
    dev = [] if dev is None else corpora.listed(dev)
    # A model may be trained again on its own vectors.
    own_vectors = (folder / model_folder.MANIFEST).exists()
    claims.spare(folder, [*sources, *dev, lexicon, None if own_vectors else vectors])
    claims.require_room(folder, overwrite)
    if base := model_folder.load(init_from) if init_from else None:
        building.require_shape(base, settings, bool(vectors))
    terms = lexicons.read(Path(lexicon), reading.get("encoding", "utf-8")) if lexicon else None

    reader = corpora.Reader(
        format=input_format,
        options=reading,
        keep=types.named(keep_types),
        merge_into=merge_types,
        exclude=folder,
    )
    old = base.types if base and keep_old_types else []
    learned = list(corpora.spell_alike(reader.read(sources), old))
    taught = sorted(corpora.types_of(learned))
    if len(taught) > MAX_TYPES:
        raise GramCnnError(f"There are {len(taught):,} entity types; the limit is {MAX_TYPES}.")
    held = list(corpora.spell_alike(reader.read(dev, all_kept=False), [*old, *taught]))
    if types.type_conflict(taught, corpora.types_of(held)):
        raise GramCnnError(
            f"{option('dev')} has none of the types to be learned: {types.list_types(taught)}."
        )

    if base:
        model = building.inherited(base, taught, settings, keep_old_types)
    else:
        documents = corpora.documents_in([*learned, *held])
        model = building.new(taught, settings, documents, Path(vectors or store.BUNDLED))
    if terms and model.lexicon not in ([], terms) and len(model.types) > len(taught):
        raise UsageError(
            f"The types of {option('init_from')} depend on its own lexicon. Leave out "
            f"{option('lexicon')}, or give {option('keep_old_types', False)}."
        )
    model.lexicon = terms or model.lexicon
    if "confidence_floor" not in settings:
        config = configs.applied(config, {"confidence_floor": model.confidence_floor})
    trainer.train(model, config, learned, held, folder, base=base, overwrite=overwrite)
