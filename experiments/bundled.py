"""Builds the bundled models and prints their scores. With --install, puts them in the package.

python -m experiments.bundled --teacher=PYTHON [--models=disease,gene] [--data=DIR] TEXT...

TEXT is unlabelled text, a paragraph a line. docs/rebuilding.md describes the steps.
"""

from pathlib import Path

from absl import flags

from experiments import cards, running
from experiments.recipe import teaching
from experiments.recipe.installing import install
from experiments.recipe.stages import Recipe

MODELS = flags.DEFINE_list("models", list(teaching.STUDENTS), "What to train.")
SEED = flags.DEFINE_integer("seed", 1, "The seed of each model's corpus and training.")
TEACHER = flags.DEFINE_string("teacher", None, "The Python that has PyTorch.", required=True)
INSTALL = flags.DEFINE_bool("install", False, "Replace the models in gram_cnn/bundled.")
flags.register_validator(
    MODELS, set(teaching.STUDENTS).issuperset, f"expected some of {list(teaching.STUDENTS)}."
)


def main(paths: list[str]) -> None:
    recipe = Recipe(list(map(Path, paths)), TEACHER.value, SEED.value)
    folders = {name: recipe.model(name) for name in MODELS.value}
    cards.print_scores(folders)
    for name, folder in folders.items() if INSTALL.value else ():
        install(folder, name)


if __name__ == "__main__":
    running.start(main)
