"""Trains and scores the bundled models. With --install, puts them in the package.

python -m experiments.bundled [--models=disease,gene] [--seed=N] [--data=DIR] [TEXT...]

All but `chemical` need TEXT, which is unlabelled abstracts, one a line.
"""

import dataclasses
import functools
import random
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from absl import flags

from experiments import download, running, teaching, unlabelled
from experiments.corpora import CORPORA, data_folder
from gram_cnn import Document, formats, model_folder
from gram_cnn.document import Sentence, moved
from gram_cnn.training.data import split

MODELS = flags.DEFINE_list("models", ["disease", "gene", "jnlpba", "chemical"], "What to train.")
SEED = flags.DEFINE_integer("seed", 1, "The seed of each model's last stage.")
INSTALL = flags.DEFINE_bool("install", False, "Replace the models in gram_cnn/bundled.")

HOME = running.RUNS / "bundled"
_CORPUS = {"disease": "ncbi", "gene": "bc2gm", "jnlpba": "jnlpba", "chemical": "bc5cdr"}
_TEACHERS = 3
_HELD = 0.04  # As in the flag files of the first models.
_REPLACED = 0.25  # The share of model-labelled abstracts that get other disease names.

_held_out = functools.cache(unlabelled.HeldOut.benchmarks)


def _clean(documents: Iterable[Document]) -> list[Document]:
    """Leaves out training documents that share a sentence with any test set."""
    return [document for document in documents if document.text not in _held_out()]


def _saved(name: str, make: Callable[[], Iterable[Document]]) -> Path:
    path = HOME / f"{name}.jsonl"
    if not path.exists():
        formats.write(make(), path, "jsonl")
    return path


def _stage(name: str, recipe: str, *arguments: str) -> Path:
    recipe_file = Path(__file__).with_name("flags") / f"{recipe}.flags"
    return running.train(HOME / name, f"--flagfile={recipe_file}", *arguments)


def _medic() -> Path:
    return download.fetch("medic", data_folder()) / "medic_06Jul2012.txt"


def _disease_files() -> tuple[Path, Path, Path]:
    """Returns NCBI's training set, its development set, and BC5CDR's diseases."""
    ncbi, cdr = CORPORA["ncbi"], dataclasses.replace(CORPORA["bc5cdr"], keep="Disease")
    return (
        _saved("ncbi-train", lambda: _clean(ncbi.read(ncbi.train))),
        _saved("ncbi-dev", lambda: ncbi.read(ncbi.dev)),
        _saved("cdr-diseases", lambda: _clean(cdr.read(cdr.train))),
    )


def teacher(seed: int) -> Path:
    """Learns from both disease corpora and then from NCBI alone, with MEDIC as its lexicon."""
    ncbi, dev, cdr = _disease_files()
    common = f"--dev={dev}", f"--seed={seed}"
    both = f"--train={ncbi},{cdr}", f"--lexicon={_medic()}", "--epochs=4"
    first = _stage(f"teacher{seed}-both", "disease-teacher", *both, *common)
    return _stage(
        f"teacher{seed}", "disease-teacher", f"--train={ncbi}", f"--init_from={first}", *common
    )


def _model_labelled(
    paths: Sequence[str], teachers: Sequence[Path], words: int, medic: bool = False
) -> Iterator[Document]:
    """Labels about `words` words. With `medic`, some abstracts get other disease names."""
    texts = sorted({text for text in unlabelled.lines(paths) if text not in _held_out()})
    generator = random.Random(0)
    generator.shuffle(texts)
    names = teaching.medic_names(_medic(), texts) if medic else []
    for document in teaching.vote(teachers, texts):
        if 100 * len(document.entities) < document.text.count(" "):
            continue  # Under one mention in 100 words teaches little for its cost.
        if names and generator.random() < _REPLACED:
            document = teaching.replace_mentions(document, names, generator)
        yield document
        if (words := words - document.text.count(" ") - 1) <= 0:
            return


def student(paths: Sequence[str]) -> Path:
    """Learns without a lexicon from what the teachers label, and so needs none to tag."""
    teachers = [teacher(seed) for seed in range(1, _TEACHERS + 1)]
    labelled = _saved("model-labelled", lambda: _model_labelled(paths, teachers, 5_000_000, True))
    ncbi, dev, _ = _disease_files()
    return _stage("student", "disease-student", f"--train={labelled},{ncbi}", f"--dev={dev}")


def _disease_flags(paths: Sequence[str]) -> list[str]:
    ncbi, dev, _ = _disease_files()
    most, rest = split(list(formats.read(dev)), 1 / 3)
    return [
        f"--train={ncbi},{_saved('ncbi-dev-learned', lambda: most)}",
        f"--dev={_saved('ncbi-dev-held', lambda: rest)}",
        f"--init_from={student(paths)}",
    ]


def _in_runs(sentences: Sequence[Document], size: int = 9) -> Iterator[Document]:
    """Joins consecutive sentences into stand-ins for the abstracts, which the files do not mark."""
    for at in range(0, len(sentences), size):
        joined = Document(str(at), "")
        for part in sentences[at : at + size]:
            start = len(joined.text)
            joined.text += part.text + "\n"
            joined.sentences.append(Sentence(start, start + len(part.text)))
            joined.entities += [moved(mention, start) for mention in part.entities]
        yield joined


def _gold(name: str) -> Iterable[Document]:
    corpus = CORPORA[_CORPUS[name]]
    documents = _clean(corpus.read(corpus.train, corpus.dev))
    return _in_runs(documents) if name == "jnlpba" else documents


def _self_trained_flags(name: str, paths: Sequence[str]) -> list[str]:
    """A first model labels text, and then relearns those labels under dropout."""
    gold = _saved(name, lambda: _gold(name))
    first = _stage(f"{name}-first", f"{name}-first", f"--train={gold}")
    train, dev = split(list(formats.read(gold)), _HELD)
    train_file, dev_file = (
        _saved(f"{name}-train", lambda: train),
        _saved(f"{name}-dev", lambda: dev),
    )
    labelled = _saved(f"{name}-model-labelled", lambda: _model_labelled(paths, [first], 3_000_000))
    both = f"--train={labelled},{train_file}", f"--dev={dev_file}", f"--init_from={first}"
    second = _stage(f"{name}-student", "self-training", *both)
    return [f"--train={train_file}", f"--dev={dev_file}", f"--init_from={second}"]


def build(name: str, paths: Sequence[str], seed: int) -> Path:
    """Trains one model and returns its folder."""
    if name == "disease":
        arguments = _disease_flags(paths)
    elif name == "chemical":
        arguments = [f"--train={_saved(name, lambda: _gold(name))}"]
    else:
        arguments = _self_trained_flags(name, paths)
    return _stage(f"{name}-seed{seed}", name, *arguments, f"--seed={seed}")


def main(paths: list[str]) -> None:
    rows = []
    for name in MODELS.value:
        folder, corpus = build(name, paths, SEED.value), CORPORA[_CORPUS[name]]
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
