"""Gold data alone."""

from collections.abc import Sequence

from experiments.corpora import CORPORA
from experiments.recipes import stages


def flags(_: Sequence[str]) -> list[str]:
    corpus = CORPORA["bc5cdr"]
    gold = stages.saved("chemical", lambda: stages.clean(corpus.read(corpus.train)))
    return [f"--train={gold}"]
