"""Genes and their names, as the rows of a `Lookup`.

A name's row holds its key, then a `Name`. A gene's row holds `#` and its id, then a `Gene`.
Each organism has a row of `@` and its taxon id.
"""

import collections
import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.lookup import Lookup, Row
from gram_cnn.linking.names import keys_of, plain

FAMILY = ""  # The taxon of a family, complex or peptide, which all organisms share.
USED, LABELLED = "used", "labelled"  # The sources of names that annotators, or a model, gave.
_HUMAN = "9606"
_LENDERS = (_HUMAN, "10090", "10116")  # Papers on other animals use the names of their genes.
_GREEK = re.compile("alpha|beta|gamma|delta|epsilon|zeta", re.IGNORECASE)


class Name(NamedTuple):
    """One name of a gene.

    Attributes:
        source: Such as `symbol`, `alias` or `used`.
        detail: The spelling of a one-word name, or the number of documents that used the name.
    """

    taxon: str
    gene: str
    source: str
    detail: str


class Gene(NamedTuple):
    """A gene, or a family.

    Attributes:
        id: NCBI's number, or another id with its prefix.
        papers: How many papers are about it or its human orthologue.
        orthologues: As `taxon=id`, apart by spaces. A gene that is not human lists only the human.
    """

    id: str
    taxon: str
    symbol: str
    other_id: str = ""
    papers: str = "0"
    orthologues: str = ""


def keys(name: str) -> list[str]:
    """Returns the keys of a plain name, the strictest first.

    A Greek letter may be written as a Latin one, but eIF2alpha is not the gene EIF2A.

    >>> keys("eIF2alpha"), keys("EIF2A")
    (['eif2a~', 'eif2a'], ['eif2a'])
    """
    in_order, in_any_order = keys_of(name)
    greek = [in_order + "~"] if _GREEK.search(name) else []
    has_words = " " in name and in_any_order != in_order
    return [*greek, in_order, *[in_any_order] * has_words] if in_order else []


def name_rows(gene: Gene, source: str, names: Iterable[str]) -> Iterator[Row]:
    """Yields the rows by which a gene is found under these names."""
    for name in map(plain, names):
        spelling = "" if " " in name else name
        for key in keys(name):
            yield key, gene.taxon, gene.id, source, spelling


def gene_row(gene: Gene) -> Row:
    """Returns the row by which a gene is found under its id."""
    return "#" + gene.id.upper(), *gene[1:]


class GeneTable:
    """Reads several tables as one. The first that has a gene describes it."""

    def __init__(self, lookups: Iterable[Lookup]) -> None:
        self.lookups = list(lookups)
        self.names = functools.lru_cache(maxsize=1 << 9)(self._read_names)
        self.gene = functools.lru_cache(maxsize=1 << 13)(self._read_gene)

    def has(self, taxon: str) -> bool:
        """Says whether it has the genes of an organism."""
        return any(lookup.get("@" + taxon) for lookup in self.lookups)

    def gene_in(self, taxon: str, name: Name) -> Gene | None:
        """Returns the gene that has a name, or else that gene's orthologue in this organism."""
        if name.taxon in (taxon, FAMILY):
            return self.gene(name.gene)
        gene = self.gene(name.gene) if name.taxon in _LENDERS else None
        if gene and gene.taxon != _HUMAN:
            gene = self._orthologue(gene, _HUMAN)
        return gene if gene is None or taxon == _HUMAN else self._orthologue(gene, taxon)

    def usage_rows(self, documents: Iterable[Document], source: str = USED) -> Iterator[Row]:
        """Yields rows that count the documents in which a name was annotated as a gene."""
        counts: collections.Counter[tuple[str, str]] = collections.Counter()
        for document in documents:
            uses: set[tuple[str, str]] = set()
            for mention in document.entities:
                ids = concept_ids.split(mention.concept_id)
                if kind_of(mention.type) == "gene" and len(ids) == 1:
                    uses.update((key, ids[0]) for key in keys(plain(mention.text))[:1])
            counts.update(uses)
        for (key, gene_id), count in sorted(counts.items()):
            if gene := self.gene(gene_id):
                yield key, gene.taxon, gene.id, source, str(count)

    def _orthologue(self, gene: Gene, taxon: str) -> Gene | None:
        listed = dict(pair.split("=") for pair in gene.orthologues.split())
        return self.gene(listed[taxon]) if taxon in listed else None

    def _read_names(self, key: str) -> list[Name]:
        return [Name(*row) for lookup in self.lookups for row in lookup.get(key)]

    def _read_gene(self, gene_id: str) -> Gene | None:
        rows = (row for lookup in self.lookups for row in lookup.get("#" + gene_id.upper()))
        return next((Gene(gene_id, *row) for row in rows), None)
