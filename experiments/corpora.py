"""The benchmark corpora: their files and their scorers."""

import dataclasses
from pathlib import Path
from typing import Any

from absl import flags

from experiments import download
from gram_cnn import formats
from gram_cnn.core.document import Document
from gram_cnn.text.types import select_types

_DATA = flags.DEFINE_string("data", None, "A local folder of corpora. By default, download them.")


def data_folder() -> Path | None:
    """Returns the folder that --data names."""
    return Path(_DATA.value) if _DATA.value else None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Corpus:
    """File names are relative to `folder`, its name in sources.tsv.

    Attributes:
        keep: The one type to keep, if not all.
        merge: The type that all mentions get, if they do not keep their own.
    """

    folder: str
    train: str
    test: str
    dev: str | None = None
    keep: str | None = None
    merge: str | None = None
    scorer: str = "exact"
    alternatives: str | None = None

    def path(self, name: str) -> Path:
        """Finds or downloads a file."""
        return download.fetch(self.folder, data_folder()) / name

    def read(self, *names: str | None) -> list[Document]:
        """Returns the documents of some files, with the types that models learn."""
        documents = [d for name in names if name for d in formats.read(self.path(name))]
        return select_types(documents, [self.keep] if self.keep else None, self.merge)

    def train_flags(self) -> list[str]:
        """Returns the flags of `gram-cnn train`."""
        given = {
            "train": self.path(self.train),
            "dev": self.dev and self.path(self.dev),
            "keep_types": self.keep,
            "merge_types": self.merge,
        }
        return [f"--{name}={value}" for name, value in given.items() if value]

    def test_options(self) -> dict[str, Any]:
        """Returns the keywords of `gram_cnn.evaluate` for the official score."""
        given = {
            "scorer": self.scorer,
            "alternatives": self.alternatives and self.path(self.alternatives),
            "keep_types": self.keep,
            "ignore_types": bool(self.merge),
        }
        return {name: value for name, value in given.items() if value}

    def test_flags(self) -> list[str]:
        """Returns the same as flags, with the gold file."""
        given = {"gold": self.path(self.test)} | self.test_options()
        return [f"--{name}={value}" for name, value in given.items()]


CORPORA = {
    "ncbi": Corpus(
        folder="ncbi-disease",
        train="NCBItrainset_corpus.txt",
        dev="NCBIdevelopset_corpus.txt",
        test="NCBItestset_corpus.txt",
        merge="Disease",
    ),
    "bc2gm": Corpus(
        folder="bc2gm",
        train="train/GENE.eval",
        test="test/GENE.eval",
        scorer="bc2gm",
        alternatives="test/ALTGENE.eval",
    ),
    "jnlpba": Corpus(
        folder="jnlpba",
        train="train.eng",
        dev="dev.eng",
        test="Genia4EReval2.iob2",
        scorer="jnlpba",
    ),
    "bc5cdr": Corpus(
        folder="bc5cdr",
        train="BC5CDR_TrainDev.PubTator",
        test="BC5CDR_Test.PubTator",
        keep="Chemical",
    ),
    "biored": Corpus(
        folder="biored", train="BioRED_TrainDev.PubTator", test="BioRED_Test.PubTator"
    ),
}
# NCBI disease as the GRAM-CNN authors tokenised it.
AUTHORS_NCBI = Corpus(
    folder="gram-cnn-ncbi",
    train="train.eng",
    dev="dev.eng",
    test="test.eng",
    merge="Disease",
)
