"""Teachers with MEDIC as their lexicon label text for a student, which then needs no lexicon."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from experiments import download, teaching
from experiments.corpora import CORPORA, data_folder
from experiments.recipes import stages
from gram_cnn import Document

_REPLACED = 0.25  # The share of model-labelled abstracts that get other disease names.


def _medic() -> Path:
    return download.fetch("medic", data_folder()) / "medic_06Jul2012.txt"


def _teachers(gold: str, dev: Path) -> Iterator[Path]:
    """Trains a BiLSTM on NCBI, and both encoders on BC5CDR's diseases too and then on NCBI."""

    def teacher(name: str, *arguments: str) -> Path:
        common = f"--dev={dev}", f"--lexicon={_medic()}"
        return stages.stage(f"disease-teacher-{name}", "disease-teacher", *arguments, *common)

    cdr = dataclasses.replace(CORPORA["bc5cdr"], keep="Disease")
    other = stages.saved("cdr-diseases", lambda: stages.clean(cdr.read(cdr.train)))
    yield teacher("ncbi", f"--train={gold}", *stages.BILSTM)
    for name, shape in (("gram", ()), ("bilstm", stages.BILSTM)):
        first = teacher(f"{name}-both", f"--train={gold},{other}", "--epochs=3", "--seed=2", *shape)
        yield teacher(name, f"--train={gold}", f"--init_from={first}", "--epochs=8")


def _model_labelled(paths: Sequence[str], teachers: Sequence[Path]) -> Iterator[Document]:
    texts, generator = stages.shuffled_texts(paths), random.Random(0)
    names = teaching.medic_names(_medic(), texts)
    for document in stages.enough(teaching.vote(teachers, texts), 7_000_000):
        replaced = generator.random() < _REPLACED
        yield teaching.replace_mentions(document, names, generator) if replaced else document


def flags(paths: Sequence[str]) -> list[str]:
    ncbi = CORPORA["ncbi"]
    train = stages.saved("ncbi-train", lambda: stages.clean(ncbi.read(ncbi.train)))
    more, dev = stages.saved_split(stages.saved("ncbi-dev", lambda: ncbi.read(ncbi.dev)), 1 / 3)
    gold = f"{train},{more}"
    teachers = list(_teachers(gold, dev))
    labelled = stages.saved("disease-model-labelled", lambda: _model_labelled(paths, teachers))
    both = f"--train={labelled},{gold}", f"--dev={dev}"
    student = stages.stage("disease-student", "disease-student", *both)
    return [f"--train={gold}", f"--dev={dev}", f"--init_from={student}"]
