"""A first model labels text, and then relearns from those labels under dropout."""

from collections.abc import Sequence

from experiments import teaching
from experiments.corpora import CORPORA, Corpus
from experiments.recipes import stages


def _flags(name: str, corpus: Corpus, held: float, bilstm: bool, paths: Sequence[str]) -> list[str]:
    """Holds out the share `held` of the training set. With `bilstm`, one votes on the labels."""
    gold = stages.saved(name, lambda: stages.clean(corpus.read(corpus.train)))
    train, dev = stages.saved_split(gold, held)
    files = f"--train={train}", f"--dev={dev}"
    teachers = [stages.stage(f"{name}-first", f"{name}-first", *files)]
    if bilstm:
        teachers.append(stages.stage(f"{name}-teacher", f"{name}-teacher", *files, *stages.BILSTM))
    labelled = stages.saved(
        f"{name}-model-labelled",
        lambda: stages.enough(teaching.vote(teachers, stages.shuffled_texts(paths)), 3_000_000),
    )
    both = f"--train={labelled},{train}", f"--dev={dev}", f"--init_from={teachers[0]}"
    student = stages.stage(f"{name}-student", f"{name}-student", *both)
    return [*files, f"--init_from={student}"]


def gene(paths: Sequence[str]) -> list[str]:
    return _flags("gene", CORPORA["bc2gm"], 0.04, False, paths)


def chemical(paths: Sequence[str]) -> list[str]:
    return _flags("chemical", CORPORA["bc5cdr"], 0.05, True, paths)
