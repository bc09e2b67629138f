"""Measures the linking of genes: whose gene it is in full articles, and its id in two corpora.

python -m experiments.genes [--split=development] [--data=FOLDER]

The development split has every other article, and the corpora's training sets. These gave the
table its counts, so their figures are too high: experiments.genes_weights cross-validates them.
"""

import collections
import dataclasses
import statistics
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from absl import flags

import gram_cnn
from experiments import running
from experiments.vocabularies import sources
from gram_cnn import Document, Mention, formats, linking
from gram_cnn.core import concept_ids
from gram_cnn.linking.genes import GeneLinker
from gram_cnn.linking.genes.organisms import HUMAN, find_organism
from gram_cnn.linking.genes.table import GeneTable
from gram_cnn.scoring.calibration import expected_calibration_error

_SPLIT = flags.DEFINE_enum("split", "test", ["development", "test"], "What to score.")
_TAGGED = flags.DEFINE_string("tagged", "runs/genes", "Where the tagged texts are kept.")

_CORPORA = {
    "nlm-gene-development": "nlm-gene/NLMgene_Train.PubTator",
    "nlm-gene-test": "nlm-gene/NLMgene_Test.PubTator",
    "biored-development": "biored/BioRED_TrainDev.PubTator",
    "biored-test": "biored/BioRED_Test.PubTator",
}
_WITHOUT_TABLE = "562"

Table = Iterator[Sequence[object]]


def gold(name: str) -> list[Document]:
    """Returns a corpus. NLM-Gene's test set loses the abstracts that BioRED trains on."""
    if name.endswith("development"):
        return sources.training_documents((_CORPORA[name],))
    documents = formats.read(sources.path(_CORPORA[name]), on_error=lambda _: None)
    learned = formats.read(sources.path(_CORPORA["biored-development"]), on_error=lambda _: None)
    learned_ids = {document.id for document in learned}
    return [document for document in documents if document.id not in learned_ids]


def _articles(split: str) -> Iterator[Document]:
    """Yields half of each organism's articles, with ids such as `10090/elife00011.xml`."""
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(sources.path("organisms/elife.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        for organism in sorted(Path(folder).iterdir()):
            for path in sorted(organism.iterdir())[split == "test" :: 2]:
                for document in formats.read(path):
                    yield dataclasses.replace(document, id=f"{organism.name}/{path.name}")


def tagged(name: str) -> list[Document]:
    """Returns a corpus, or `articles-SPLIT`, as the default model tags it. It is tagged once."""
    path = Path(_TAGGED.value, f"{name}.jsonl")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        documents = gold(name) if name in _CORPORA else _articles(name.partition("-")[2])
        formats.write(gram_cnn.load().tag(documents), path)
    return list(formats.read(path))


def genes_in(document: Document) -> list[Mention]:
    """Returns a document's gene mentions."""
    return [mention for mention in document.entities if mention.type == "Gene"]


def with_gold_genes(truth: Document, found: Document) -> Document:
    """Returns a tagged document with the annotated genes, unlinked, in place of its own."""
    genes = [Mention(m.start, m.end, m.text, m.type) for m in genes_in(truth)]
    others = [mention for mention in found.entities if mention.type != "Gene"]
    return dataclasses.replace(found, entities=[*genes, *others])


def taxon_of(concept_id: str | None, table: GeneTable) -> str | None:
    """Returns the taxon of a gene that has an NCBI id, or of the first of several."""
    ids = concept_ids.split(concept_id)
    gene = table.gene(ids[0]) if ids and ids[0].isdigit() else None
    return gene and gene.taxon


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}"


def score_articles(linked: Iterable[Document], table: GeneTable) -> Table:
    """Yields the shares of gene mentions that get the NCBI id of their article's organism."""
    outcomes: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for document in linked:
        own = document.id.partition("/")[0]
        for mention in genes_in(document):
            if taxon := taxon_of(mention.concept_id, table):
                outcomes[own]["own" if taxon == own else "other"] += 1
            else:
                outcomes[own]["further id" if mention.concept_id else "none"] += 1
    columns = ("own", "other", "further id")
    shares = {
        taxon: [100 * counts[column] / counts.total() for column in columns]
        for taxon, counts in outcomes.items()
    }
    for taxon, row in shares.items():
        name = (find_organism(taxon) or HUMAN).name
        yield [name, outcomes[taxon].total(), *(f"{share:.1f}" for share in row)]
    eight = [row for taxon, row in shares.items() if taxon != _WITHOUT_TABLE]
    yield [
        "Mean of eight",
        "",
        *(f"{statistics.mean(each):.1f}" for each in zip(*eight, strict=True)),
    ]


def score_raw_text(truth: list[Document], linked: list[Document], name: str) -> Table:
    """Yields precision, recall and F1, where a gene is right if its span and id are."""
    for label, prefix in [("NCBI ids", "NCBIGene"), ("any id", "")]:
        right = given = wanted = 0
        for document, guesses in zip(truth, linked, strict=True):
            ids = {(m.start, m.end): m.concept_id for m in genes_in(document)}
            wanted += sum(bool(concept_ids.split(each)) for each in ids.values())
            for guess in genes_in(guesses):
                if guess.concept_id and guess.concept_id.startswith(prefix):
                    given += 1
                    right += concept_ids.matches(
                        guess.concept_id, ids.get((guess.start, guess.end))
                    )
        scores = (
            _percent(right, given),
            _percent(right, wanted),
            _percent(2 * right, given + wanted),
        )
        yield [f"{name}, {label}", *scores]


def score_gold_mentions(truth: list[Document], linked: list[Document], table: GeneTable) -> Table:
    """Yields how the annotated mentions of human genes, and of others in the table, are linked."""
    groups = collections.defaultdict(list)
    for document, guesses in zip(truth, linked, strict=True):
        for wanted, guess in zip(genes_in(document), genes_in(guesses), strict=True):
            if taxon := taxon_of(wanted.concept_id, table):
                groups["Human" if taxon == HUMAN.taxon else "Other"].append((wanted, guess))
    for group, pairs in sorted(groups.items()):
        scored = [
            (guess.concept_score or 0, concept_ids.matches(guess.concept_id, wanted.concept_id))
            for wanted, guess in pairs
            if taxon_of(guess.concept_id, table)
        ]
        right = sum(is_right for _, is_right in scored)
        linked_count = sum(bool(guess.concept_id) for _, guess in pairs)
        counts = right, len(scored) - right, linked_count - len(scored), len(pairs) - linked_count
        error = f"{expected_calibration_error(scored):.3f}"
        yield [group, len(pairs), *(_percent(count, len(pairs)) for count in counts), error]


ARTICLES_HEADER = ["Articles on", "Mentions", "Own NCBI id", "Another's", "Family or other id"]
RAW_TEXT_HEADER = ["Raw text", "Precision", "Recall", "F1"]
GOLD_HEADER = ["Gold mentions", "Mentions", "Right", "Wrong", "Family", "None", "Calibration error"]


def main(_: list[str]) -> None:
    """Prints the tables."""
    linker, table = linking.load(linking.STANDARD), GeneLinker().table
    articles = linker.link(tagged(f"articles-{_SPLIT.value}"))
    running.print_table(ARTICLES_HEADER, score_articles(articles, table))
    for corpus in ("nlm-gene", "biored"):
        truth, found = gold(f"{corpus}-{_SPLIT.value}"), tagged(f"{corpus}-{_SPLIT.value}")
        linked = list(linker.link(found))
        running.print_table(RAW_TEXT_HEADER, score_raw_text(truth, linked, corpus))
        linked = list(linker.link(map(with_gold_genes, truth, found)))
        running.print_table(GOLD_HEADER, score_gold_mentions(truth, linked, table))


if __name__ == "__main__":
    running.start(main)
