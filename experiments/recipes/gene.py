"""A first model labels text, and then relearns those labels under dropout."""

from collections.abc import Sequence

from experiments import teaching
from experiments.corpora import CORPORA
from experiments.recipes import stages


def flags(paths: Sequence[str]) -> list[str]:
    corpus = CORPORA["bc2gm"]
    gold = stages.saved("gene", lambda: stages.clean(corpus.read(corpus.train)))
    train, dev = stages.saved_split(gold, 0.04)
    first = stages.stage("gene-first", "gene-first", f"--train={train}", f"--dev={dev}")
    labelled = stages.saved(
        "gene-model-labelled",
        lambda: stages.enough(teaching.vote([first], stages.shuffled_texts(paths)), 3_000_000),
    )
    both = f"--train={labelled},{train}", f"--dev={dev}", f"--init_from={first}"
    student = stages.stage("gene-student", "gene-student", *both)
    return [f"--train={train}", f"--dev={dev}", f"--init_from={student}"]
