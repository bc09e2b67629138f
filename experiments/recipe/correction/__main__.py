"""Trains `biomedical` from the weights that it had before this step, on a CPU.

python -m experiments.recipe.correction [--scored=FILE,...] [--install] [--data=DIR] TEXT...

TEXT is unlabelled text, a paragraph a line. docs/rebuilding.md describes the step.
"""

import subprocess
from pathlib import Path

from absl import flags

from experiments import running
from experiments.recipe import installing
from experiments.recipe.correction import stages

_RELEASE = "e58f88c"

_START = flags.DEFINE_string("start", None, f"The model to go on from. By default {_RELEASE}'s.")
_SCORED = flags.DEFINE_list("scored", [], "Files of documents that must not be learned from.")
_SEED = flags.DEFINE_integer("seed", 1, "The seed of the corpus and of training.")
_INSTALL = flags.DEFINE_bool("install", False, "Replace the model in gram_cnn/bundled.")


def _released_model() -> Path:
    """Takes the model out of the repository's history."""
    folder = stages.HOME / _RELEASE
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("model.json", "weights.h5"):
        show = ["git", "show", f"{_RELEASE}:gram_cnn/bundled/biomedical/{name}"]
        (folder / name).write_bytes(subprocess.check_output(show, cwd=Path(__file__).parent))
    return folder


def main(paths: list[str]) -> None:
    start = Path(_START.value) if _START.value else _released_model()
    scored = list(map(Path, _SCORED.value))
    folder = stages.corrected(start, list(map(Path, paths)), scored, _SEED.value)
    print(f"The model is in {folder}.")
    if _INSTALL.value:
        installing.install(folder, "biomedical")


if __name__ == "__main__":
    running.start(main)
