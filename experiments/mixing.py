"""Measures mixing corpora, and how well fine-tuning keeps old types. It reads no test set.

python -m experiments.mixing [--parts=corpora,disease,biomedical]
"""

import random
import tempfile
from collections.abc import Iterator
from typing import Any

from absl import flags

import gram_cnn
from experiments import download, running
from experiments.recipe import collection
from gram_cnn import formats, scoring
from gram_cnn.core.document import Document
from gram_cnn.tagging.tagger import Tagger
from gram_cnn.text.types import only_types, select_types, types_in

_PARTS = flags.DEFINE_list("parts", ["corpora", "disease", "biomedical"], "What to measure.")
_FEW = 40


def _read(corpus: str, name: str, *keep: str, merge: str | None = None) -> list[Document]:
    """Returns a file's sound records, shuffled."""
    path = download.fetch(corpus) / name
    documents = select_types(formats.read(path, on_error=lambda error: None), keep, merge)
    return random.Random(0).sample(documents, len(documents))


def _ncbi(part: str) -> list[Document]:
    return _read("ncbi-disease", f"NCBI{part}set_corpus.txt", merge="Disease")


def _trained(corpora: Any, **settings: Any) -> Tagger:
    with tempfile.TemporaryDirectory() as folder:
        return gram_cnn.train(corpora, folder, **settings)


def _row(name: str, tagger: Tagger, *golds: list[Document]) -> list[str]:
    """Scores each gold set on the types that it marks."""
    scores = (scoring.score(gold, only_types(tagger.tag(gold), types_in(gold))) for gold in golds)
    return [name, *(f"{100 * each.f1:.1f}" for each in scores)]


def _corpora() -> Iterator[list[str]]:
    genes, diseases = _read("nlm-gene", "NLMgene_Train.PubTator", "Gene"), _ncbi("train")
    genes, diseases, golds = genes[:100], diseases[:100], (genes[-100:], _ncbi("develop"))
    ways = {"Genes": genes, "Diseases": diseases, "Both": [genes, diseases]}
    for name, corpora in (ways | {"Both in one file": genes + diseases}).items():
        yield _row(name, _trained(corpora, epochs=15), *golds)


def _tuning(model: str, old: list[Document], new: list[Document]) -> Iterator[list[str]]:
    golds = only_types(old, types_in(old) - types_in(new)), new[_FEW : 6 * _FEW]
    yield _row("Before", gram_cnn.load(model), *golds)
    yield _row("After", _trained(new[:_FEW], init_from=model), *golds)


def main(_: list[str]) -> None:
    """Prints a table of exact-match F1 for each part."""
    held = collection.development()
    if "corpora" in _PARTS.value:
        running.print_table(["Trained on", "NLM-Gene", "NCBI disease"], _corpora())
    if "disease" in _PARTS.value:
        rows = _tuning("disease", held["ncbi"], _read("s800", "SPECIES_Train.PubTator"))
        running.print_table(["Learning Species", "NCBI disease", "S800"], rows)
    if "biomedical" in _PARTS.value:
        for name, new in {
            "DomainMotif": _read("gnormplus", "GNormPlus_Train.PubTator", "DomainMotif"),
            "Disease": _ncbi("train"),
        }.items():
            rows = _tuning("biomedical", held["biored"], new)
            running.print_table([f"Learning {name}", "BioRED's other types", name], rows)


if __name__ == "__main__":
    running.start(main)
