"""Trains and scores the bundled models. With --install, puts them in the package.

python -m experiments.bundled [--models=disease,gene] [--seed=N] [--data=DIR] [TEXT...]

TEXT is unlabelled abstracts, one a line.
"""

import dataclasses
import shutil

from absl import flags

from experiments import running
from experiments.corpora import CORPORA
from experiments.recipes import disease, jnlpba, self_taught, stages
from gram_cnn import model_folder

_RECIPES = {
    "disease": (disease.flags, CORPORA["ncbi"]),
    "gene": (self_taught.gene, CORPORA["bc2gm"]),
    "jnlpba": (jnlpba.flags, CORPORA["jnlpba"]),
    "chemical": (self_taught.chemical, CORPORA["bc5cdr"]),
}

MODELS = flags.DEFINE_list("models", list(_RECIPES), "What to train.")
SEED = flags.DEFINE_integer("seed", 1, "The seed of each model's last stage.")
INSTALL = flags.DEFINE_bool("install", False, "Replace the models in gram_cnn/bundled.")
flags.register_validator(MODELS, set(_RECIPES).issuperset, f"expected some of {list(_RECIPES)}.")


def main(paths: list[str]) -> None:
    rows = []
    for name in MODELS.value:
        recipe, corpus = _RECIPES[name]
        seed = SEED.value
        folder = stages.stage(f"{name}-seed{seed}", name, *recipe(paths), f"--seed={seed}")
        tests = {name: corpus}
        if corpus.alternatives:
            tests[f"{name}, strict"] = dataclasses.replace(corpus, alternatives=None)
        for label, test in tests.items():
            results = running.evaluate(folder, *test.test_flags())
            rows.append(
                [label, *running.percentages(results), f"{results['calibration_error']:.3f}"]
            )
        if INSTALL.value:
            (model_folder.BUNDLED / name).mkdir(exist_ok=True)
            for file in ("weights.h5", model_folder.MANIFEST):  # The vectors are shared.
                shutil.copy(folder / file, model_folder.BUNDLED / name)
    running.print_table(["Test set", "P", "R", "F1", "95% interval", "Calibration error"], rows)


if __name__ == "__main__":
    running.start(main)
