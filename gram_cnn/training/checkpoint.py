"""The state of an unfinished run, in one file that a kill cannot damage."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import hdf5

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


def save(
    folder: Path, progress: Progress, state: Sequence[Any], kept: dict[str, np.ndarray]
) -> None:
    """Saves the variables in `state` and the weights `kept` for the final model."""
    with hdf5.writing(folder / NAME, _KIND, _VERSION) as file:
        file["progress"] = json.dumps(dataclasses.asdict(progress))
        file.create_group("state").update({str(n): value.numpy() for n, value in enumerate(state)})
        file.create_group("kept").update(kept)


def differences(folder: Path, recipe: dict[str, Any]) -> list[str]:
    """Names the settings in which the saved run differs from `recipe`."""
    with hdf5.reading(folder / NAME, _KIND, _VERSION, "Delete it to start again.") as file:
        saved = json.loads(file["progress"][()])["recipe"]
    return [
        name for name, value in json.loads(json.dumps(recipe)).items() if saved.get(name) != value
    ]


def restore(folder: Path, state: Sequence[Any]) -> tuple[Progress, dict[str, np.ndarray]]:
    """Sets the variables in `state`, and returns the progress and the kept weights."""
    with hdf5.reading(folder / NAME, _KIND, _VERSION) as file:
        if len(file["state"]) != len(state):
            raise GramCnnError(f"{folder / NAME} does not fit this network. Delete it to restart.")
        for number, variable in enumerate(state):
            variable.assign(file["state"][str(number)][()])
        kept = {name: values[:] for name, values in file["kept"].items()}
        return Progress(**json.loads(file["progress"][()])), kept
