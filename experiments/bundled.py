"""Builds the bundled models and prints their scores. With --install, puts them in the package.

python -m experiments.bundled --teacher=PYTHON [--models=disease,gene] [--data=DIR] TEXT...

TEXT is unlabelled text, a paragraph a line. docs/rebuilding.md describes the steps.
"""

import shutil
import tempfile
from pathlib import Path

from absl import flags

from experiments import cards, running
from experiments.recipe import teaching
from experiments.recipe.stages import Recipe
from gram_cnn.models import model_folder

MODELS = flags.DEFINE_list("models", list(teaching.STUDENTS), "What to train.")
SEED = flags.DEFINE_integer("seed", 1, "The seed of each model's corpus and training.")
TEACHER = flags.DEFINE_string("teacher", None, "The Python that has PyTorch.", required=True)
INSTALL = flags.DEFINE_bool("install", False, "Replace the models in gram_cnn/bundled.")
flags.register_validator(
    MODELS, set(teaching.STUDENTS).issuperset, f"expected some of {list(teaching.STUDENTS)}."
)


def install(folder: Path, name: str) -> None:
    """Copies a model into the package, less the files that all the bundled models share."""
    with tempfile.TemporaryDirectory() as scratch:
        model_folder.save(model_folder.load(folder), Path(scratch))
        (model_folder.BUNDLED / name).mkdir(exist_ok=True)
        for file in ("weights.h5", model_folder.MANIFEST):
            shutil.copy(Path(scratch, file), model_folder.BUNDLED / name)
        for file in ("vectors.h5", "word_classes.h5"):
            shutil.copy(Path(scratch, file), model_folder.BUNDLED)


def main(paths: list[str]) -> None:
    recipe = Recipe(list(map(Path, paths)), TEACHER.value, SEED.value)
    folders = {name: recipe.model(name) for name in MODELS.value}
    cards.print_scores(folders)
    for name, folder in folders.items() if INSTALL.value else ():
        install(folder, name)


if __name__ == "__main__":
    running.start(main)
