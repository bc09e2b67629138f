"""The state of an unfinished run, in one file that a kill cannot damage."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files import hdf5
from gram_cnn.models.config import TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.training.corpora import Corpus

NAME = "checkpoint.h5"
_KIND, _VERSION = "checkpoint", 1


@dataclasses.dataclass
class Progress:
    """How far a run has come.

    Attributes:
        recipe: The settings and the data's fingerprint. Only the same recipe may resume.
        seen: Sentences learned from, over all epochs.
        loss: The sum since the last check, over `tokens` tokens.
        checks: One row of metrics for each check on the development data.
    """

    recipe: dict[str, Any]
    seen: int = 0
    loss: float = 0.0
    tokens: int = 0
    checks: list[dict[str, float]] = dataclasses.field(default_factory=list)


def recipe_of(
    model: Model, config: TrainingConfig, base: Model | None, *sets: Sequence[Corpus]
) -> dict[str, Any]:
    """Describes a run. Its keys are the words in which `can_resume` names what differs."""
    digest = hashlib.sha256(ascii(model.lexicon).encode())
    if model.vectors:
        digest.update(model.vectors.codes.tobytes())
    for array in (base or model).weights.values():
        digest.update(array.tobytes())
    return {
        **dataclasses.asdict(model.text),
        **dataclasses.asdict(model.network),
        **dataclasses.asdict(config),
        "the documents": [_fingerprint(corpora) for corpora in sets],
        "the types": model.types,
        # Keras numbers the layers that a process makes: gru, gru_1 and so on.
        "the encoder": re.sub(r"_\d+\b", "", json.dumps(model.encoder)),
        "the vectors, lexicon or initial model": digest.hexdigest(),
    }


def _fingerprint(corpora: Sequence[Corpus]) -> str:
    digest = hashlib.sha256()
    for corpus in corpora:
        digest.update(ascii(sorted(corpus.types)).encode())
        for document in corpus.documents:
            spans = [(mention.start, mention.end, mention.type) for mention in document.entities]
            digest.update(ascii((document.text, spans)).encode())
    return digest.hexdigest()


def save(
    folder: Path, progress: Progress, state: Sequence[Any], kept: dict[str, np.ndarray]
) -> None:
    """Saves the variables in `state` and the weights `kept` for the final model."""
    with hdf5.writing(folder / NAME, _KIND, _VERSION) as file:
        file["progress"] = json.dumps(dataclasses.asdict(progress))
        file.create_group("state").update({str(n): value.numpy() for n, value in enumerate(state)})
        file.create_group("kept").update(kept)


def can_resume(folder: Path, recipe: dict[str, Any], overwrite: bool) -> bool:
    """Whether `folder` holds an unfinished run of this recipe. Refuses that of another."""
    if not (folder / NAME).exists():
        return False
    with hdf5.reading(folder / NAME, _KIND, _VERSION, "Delete it to start again.") as file:
        saved = json.loads(file["progress"][()])["recipe"]
    recipe = json.loads(json.dumps(recipe))  # Its tuples become lists, like those saved.
    changed = [name for name in recipe if saved.get(name) != recipe[name]]
    if changed and not overwrite:
        raise GramCnnError(
            f"{folder} holds an unfinished run that differs in {', '.join(changed)}. "
            f"Repeat it as it was to resume it, or give {option('overwrite', True)} to start again."
        )
    return not changed


def restore(folder: Path, state: Sequence[Any]) -> tuple[Progress, dict[str, np.ndarray]]:
    """Sets the variables in `state`, and returns the progress and the kept weights."""
    with hdf5.reading(folder / NAME, _KIND, _VERSION) as file:
        for number, variable in enumerate(state):
            variable.assign(file["state"][str(number)][()])
        kept = {name: np.array(values) for name, values in file["kept"].items()}
        return Progress(**json.loads(file["progress"][()])), kept
