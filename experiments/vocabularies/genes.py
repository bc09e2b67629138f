"""Derives the bundled table of genes, families and peptides.

python -m experiments.vocabularies.genes [--data=FOLDER]

Then fit the weights that go with it: python -m experiments.genes_weights
"""

import collections
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments import running
from experiments.vocabularies import gene_families, gene_sources, sources
from experiments.vocabularies.gene_sources import HUMAN, VERTEBRATES, Entry, Genes
from gram_cnn import Document, formats
from gram_cnn.files import delimited
from gram_cnn.linking.genes import linker
from gram_cnn.linking.genes.table import (
    FAMILY,
    LABELLED,
    Gene,
    GeneTable,
    gene_row,
    name_rows,
)
from gram_cnn.linking.lookup import Lookup, Row

CORPORA = (
    "biored/BioRED_TrainDev.PubTator",
    "nlm-gene/NLMgene_Train.PubTator",
    "gnormplus/GNormPlus_Train.PubTator",
)
_EVERYDAY_NAMES = Path(__file__).with_name("gene_names.tsv")
_SOURCES = ("symbol", "everyday", "name", "previous", "curated", "alias", "mesh", "designation")
_CAPITALS = re.compile(r"\b[A-Z]{2,5}\b")


def genes_only(documents: Iterable[Document]) -> Iterator[Document]:
    """Leaves out the mentions that are no single gene, such as the corpora's `FamilyName`."""
    for document in documents:
        yield Document(document.id, "", [m for m in document.entities if m.type == "Gene"])


def _labelled() -> list[Document]:
    """Returns the abstracts that PubTator labelled."""
    documents = sources.training_documents(sources.MODEL_LABELLED)
    recent = formats.read(sources.path("pubtator3/automaxo.tar.xz"), on_error=lambda _: None)
    return documents + [document for document in recent if document.id not in sources._tested()]


def _other_meanings(documents: list[Document]) -> set[str]:
    """Returns the short forms, such as ANA, that abstracts mostly use for what is not a gene."""
    seen: collections.Counter[str] = collections.Counter()
    as_gene: collections.Counter[str] = collections.Counter()
    for document in documents:
        seen.update(set(_CAPITALS.findall(document.text)))
        genes = [m for m in document.entities if m.type in ("Gene", "FamilyName")]
        as_gene.update({word for m in genes for word in _CAPITALS.findall(m.text)})
    return {word for word, count in seen.items() if count >= 3 and as_gene[word] < count / 3}


def _name_rows(entry: Entry, gene: Gene) -> dict[str, list[Row]]:
    """Returns the rows under each key: one for the surest source, and one for each spelling."""
    rows: dict[str, list[Row]] = collections.defaultdict(list)
    for source in _SOURCES:
        for row in name_rows(gene, source, entry.names[source]):
            key, spelling = row[0], row[-1]
            if not rows[key] or (spelling and all(spelling != other[-1] for other in rows[key])):
                rows[key].append(row)
    return rows


def _rows(genes: Genes, other_meanings: set[str]) -> Iterator[Row]:
    papers = dict(list(gene_sources.table("human_papers.tsv.xz"))[1:])
    human_keys: dict[str, set[str]] = {}
    for entry in sorted(genes.values(), key=lambda entry: entry.taxon != HUMAN):
        human = entry.orthologues.get(HUMAN, entry.id)
        orthologues = " ".join(f"{taxon}={other}" for taxon, other in entry.orthologues.items())
        gene = Gene(
            entry.id, entry.taxon, entry.symbol, entry.other_id, papers.get(human, "0"), orthologues
        )
        yield gene_row(gene)
        if entry.taxon in VERTEBRATES:
            for source in ("previous", "alias", "mesh", "designation"):
                entry.names[source] = [n for n in entry.names[source] if n not in other_meanings]
        rows = _name_rows(entry, gene)
        if entry.taxon == HUMAN:
            human_keys[entry.id] = set(rows)
        # A vertebrate's gene is found under the names of its human orthologue.
        is_reached = human in human_keys and genes[human].orthologues.get(entry.taxon) == entry.id
        shared = human_keys[human] if is_reached and entry.taxon in VERTEBRATES else set()
        for key, same_key in rows.items():
            if key not in shared:
                yield from same_key
            elif entry.taxon in gene_sources.WITH_OWN_SPELLINGS:
                yield from (row for row in same_key if row[3] == "symbol")


def without_corpora() -> Lookup:
    """Returns the table, but for the counts from the corpora that the weights are fitted on."""
    corpora = sources.training_documents(CORPORA)
    labelled = _labelled()
    genes = gene_sources.read()
    _, *everyday = (cells for _, cells in delimited.read(_EVERYDAY_NAMES, separator="\t"))
    names = {concept: listed.split("|") for concept, listed in everyday}
    gene_families.add(genes, corpora, labelled, names)
    rows = list(_rows(genes, _other_meanings([*corpora, *labelled])))
    taxa = sorted({entry.taxon for entry in genes.values()} - {FAMILY})
    annotated = {document.id for document in corpora}
    unseen = genes_only(document for document in labelled if document.id not in annotated)
    table = GeneTable([Lookup.of(rows)])
    # A model's labels only choose among the genes that have a name. They give no gene a new one.
    for key, taxon, gene_id, *count in table.usage_rows(unseen, LABELLED):
        if table.gene(gene_id) in (table.gene_in(taxon, name) for name in table.names(key)):
            rows.append((key, taxon, gene_id, *count))
    return Lookup.of([*rows, *(("@" + taxon, "") for taxon in taxa)])


def main(_: list[str]) -> None:
    """Writes the table."""
    linker.TABLE.parent.mkdir(exist_ok=True)
    lookup = without_corpora()
    documents = {d.id: d for d in sources.training_documents(CORPORA)}.values()
    used = GeneTable([lookup]).usage_rows(genes_only(documents))
    Lookup.of([*lookup.starting_with(""), *used]).save(linker.TABLE)
    print(f"{linker.TABLE}: {linker.TABLE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    running.start(main)
