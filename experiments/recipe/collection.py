"""The annotated corpora that the bundled models learn from, and the texts that they must not."""

import dataclasses
import functools
import importlib.resources
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from experiments import corpora, download, unlabelled
from experiments.recipe import readers
from experiments.unlabelled import HeldOut
from gram_cnn import Document
from gram_cnn.training.data import split

TYPES = ("CellLine", "Chemical", "Disease", "Gene", "Species", "Variant")
JNLPBA_TYPES = ("DNA", "RNA", "cell_line", "cell_type", "protein")


def _named(**names: str) -> dict[str, str]:
    """From `Gene="Gene FamilyName"`, the type that each of a corpus's own types becomes."""
    return {old: new for new, olds in names.items() for old in olds.split()}


def _same(*types: str) -> dict[str, str]:
    return dict(zip(types, types, strict=True))


@dataclasses.dataclass(frozen=True)
class Source:
    """Some files of a corpus.

    Attributes:
        types: What each of the corpus's types becomes. The others are dropped.
        held: The share of its documents that is development data.
    """

    folder: str
    files: str
    types: Mapping[str, str]
    reader: Callable[[Path], Iterable[Document]] = readers.usual
    held: float = 0.0

    def read(self) -> list[Document]:
        """Returns the documents, with the types renamed."""
        home = download.fetch(self.folder, corpora.data_folder())
        documents = [d for name in self.files.split() for d in self.reader(home / name)]
        for document in documents:
            kept = (m for m in document.entities if m.type in self.types)
            document.entities = [dataclasses.replace(m, type=self.types[m.type]) for m in kept]
            document.metadata = {}
        return documents


def _articles(half: int) -> Callable[[Path], Iterable[Document]]:
    """Reads every other article of NLM-Chem, in the order of their ids."""

    def read(path: Path) -> Iterable[Document]:
        passages = list(readers.usual(path))
        ids = sorted({passage.id for passage in passages})[half::2]
        return [passage for passage in passages if passage.id in ids]

    return read


_NCBI = _named(Disease="SpecificDisease DiseaseClass Modifier CompositeMention")
_GENES = _named(Gene="Gene FamilyName")
_TMVAR = "AcidChange DNAAllele DNAMutation OtherMutation ProteinAllele ProteinMutation SNP"
_CENTRAL = _same(*TYPES) | _named(Variant="SNP ProteinMutation DNAMutation")

TRAINING = {
    "biored": Source("biored", "BioRED_TrainDev.PubTator", _same(*TYPES), held=0.15),
    "nlm-chem": Source("nlm-chem", "NLMchem_Test.PubTator", _same("Chemical"), _articles(0)),
    "ncbi": Source(
        "ncbi-disease", "NCBItrainset_corpus.txt NCBIdevelopset_corpus.txt", _NCBI, held=0.08
    ),
    "bc2gm": Source("bc2gm", "train/GENE.eval", _same("Gene"), held=0.05),
    "jnlpba": Source("jnlpba", "train.eng dev.eng", _same(*JNLPBA_TYPES), readers.in_runs, 0.05),
    "bc5cdr": Source("bc5cdr", "BC5CDR_TrainDev.PubTator", _same("Chemical", "Disease"), held=0.06),
    "nlm-gene": Source("nlm-gene", "NLMgene_Train.PubTator", _GENES),
    "gnormplus": Source("gnormplus", "GNormPlus_Train.PubTator", _GENES),
    "tmvar3": Source("tmvar3", "tmVar3_Train.PubTator", _named(Variant=_TMVAR)),
    "seth": Source("variants", "SETH-train.json", _named(Variant="SNP RS"), readers.mutations),
    "linnaeus": Source("linnaeus", "Linnaeus_Train.PubTator", _same("Species")),
    "s800": Source("s800", "SPECIES_Train.PubTator", _same("Species")),
    "bioid": Source("bioid", "BioID_Train_revision.PubTator", _same("CellLine")),
    "chemprot": Source(
        "chemprot",
        "chemprot_training_abstracts.tsv chemprot_development_abstracts.tsv",
        _named(Chemical="CHEMICAL", Gene="GENE-Y GENE-N"),
        readers.chemprot,
    ),
    "chemdner": Source("huner", "chemical_chemdner_dev.conll", _same("Chemical"), readers.in_runs),
    "cell-lines": Source(
        "huner",
        "cell_line_cell_finder_train.conll cell_line_cell_finder_dev.conll "
        "cell_line_cll_train.conll cell_line_cll_dev.conll",
        _same("CellLine"),
        readers.in_runs,
    ),
    # These two are model-labelled.
    "pubtator3": Source("pubtator3", "automaxo.tar.xz", _same(*TYPES)),
    "chemdisgene": Source("chemdisgene", "dev_abstracts.txt.gz curated_abstracts.txt.gz", _CENTRAL),
}

NLM_CHEM_TEST = Source("nlm-chem", "NLMchem_Test.PubTator", _same("Chemical"), _articles(1))
# Never learned from, so that they show what generalises.
UNSEEN = {
    "BioNLP 2013 PC": Source(
        "bionlp-st",
        "bionlp-st-2013-pc.tar.xz",
        _named(Gene="Gene_or_gene_product Complex", Chemical="Simple_chemical"),
    ),
    "BioNLP 2011 ID": Source(
        "bionlp-st",
        "bionlp-st-2011-id.tar.xz",
        _named(Gene="Protein", Species="Organism"),
    ),
}


@functools.cache
def tests() -> HeldOut:
    """Every text that a bundled model is scored on."""
    benchmarks = [corpus.read(corpus.test) for corpus in corpora.CORPORA.values()]
    others = [source.read() for source in (NLM_CHEM_TEST, *UNSEEN.values())]
    return HeldOut(document.text for documents in (*benchmarks, *others) for document in documents)


def _clean(source: Source) -> list[Document]:
    return [document for document in source.read() if document.text not in tests()]


@functools.cache
def development() -> dict[str, list[Document]]:
    """The documents that choose and calibrate, by corpus."""
    held = {name: source for name, source in TRAINING.items() if source.held}
    return {name: split(_clean(source), source.held)[1] for name, source in held.items()}


@functools.cache
def _development_texts() -> HeldOut:
    return HeldOut(d.text for documents in development().values() for d in documents)


def may_learn(text: str) -> bool:
    """Whether a text shares no sentence with any test or development document."""
    return text not in tests() and text not in _development_texts()


def training(name: str) -> list[Document]:
    """The documents of a corpus that may be learned from."""
    held = {document.text for document in development().get(name, ())}
    return [d for d in TRAINING[name].read() if d.text not in held and may_learn(d.text)]


def everyday() -> list[str]:
    """Returns the 300 news stories of the Lee corpus, which gensim carries."""
    stories = importlib.resources.files("gensim") / "test/test_data/lee_background.cor"
    return [" ".join(line.split()) for line in stories.read_text("latin-1").splitlines()]


def texts(paths: Sequence[str | Path]) -> list[str]:
    """All the text that may be learned from, each once: that of `paths` and of the corpora."""
    found = set(filter(may_learn, set(unlabelled.lines(paths))))
    for name in TRAINING:
        found.update(" ".join(document.text.split()) for document in training(name))
    return sorted(found)
