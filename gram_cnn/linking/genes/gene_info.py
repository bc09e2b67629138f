"""Reads the gene_info file that NCBI publishes for an organism."""

import collections
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.errors import InputError
from gram_cnn.files import delimited, plain_text
from gram_cnn.linking import taxa
from gram_cnn.linking.genes.organisms import Organism, find_organism
from gram_cnn.linking.genes.table import Gene, gene_row, name_rows
from gram_cnn.linking.lookup import Row

MAX_BYTES = 100_000_000  # Unpacked. The human file, among the largest, has about half as much.
_COLUMNS = ("tax_id", "geneid", "symbol", "synonyms", "description")
_SOURCES = {
    "symbol": "symbol",
    "symbol_from_nomenclature_authority": "symbol",
    "description": "name",
    "synonyms": "alias",
    "locustag": "alias",
    "other_designations": "designation",
}
_NO_NAMES = ("uncharacterized", "hypothetical protein", "Record to support")

Record = dict[str, str]
"""A line's cells, under their headings in lower case."""


class GeneInfo(NamedTuple):
    """An organism, the taxon id of its strain, and the table rows of its genes."""

    organism: Organism
    strain: str
    rows: list[Row]


def is_gene_info(path: Path) -> bool:
    """Says whether a file is named as a gene_info file is, or has the header of one."""
    first_lines = itertools.islice(plain_text.lines(path), 5)
    return ".gene_info" in path.name or any(_is_header(line) for line in first_lines)


def records(path: Path) -> Iterator[Record]:
    """Yields the genes of a file."""
    header: list[str] = []
    for line, cells in delimited.read(path, max_bytes=MAX_BYTES):
        if _is_header(cells[0] + "".join(cells[1:2])):
            header = [cell.lower().lstrip("#") for cell in cells]
            if absent := [name for name in _COLUMNS if name not in header]:
                raise InputError(str(path), line, f"the header has no column {absent[0]}.")
        elif not cells[0].startswith("#"):
            if not header:
                raise InputError(str(path), line, "expected NCBI's header, #tax_id GeneID Symbol…")
            record = dict(zip(header, cells, strict=False))
            if len(cells) < len(header) or not (record["tax_id"] + record["geneid"]).isdigit():
                problem = f"expected {len(header)} cells, starting with a taxon id and a gene id."
                raise InputError(str(path), line, problem)
            yield record


def names_of(record: Record) -> Iterator[tuple[str, str]]:
    """Yields each name of a gene, after its source."""
    for column, source in _SOURCES.items():
        for name in record.get(column, "-").split("|"):
            if name != "-" and not name.startswith(_NO_NAMES):
                yield source, name


def read_gene_info(path: Path) -> GeneInfo:
    """Reads a file. NCBI files most of a microbe's or a crop's genes under one strain."""
    genes = list(records(path))
    counts = collections.Counter(record["tax_id"] for record in genes)
    if not counts:
        raise InputError(str(path), None, "the file has no genes.")
    strain = max(counts, key=counts.__getitem__)
    if 2 * counts[strain] <= len(genes):
        problem = f"it has the genes of {len(counts):,} taxa. Give a file for each organism."
        raise InputError(str(path), None, problem)
    # The file may have a line for the species. Otherwise its name starts with the species.
    species_name = " ".join(path.name.partition(".")[0].split("_")[:2])
    species = next(filter(None, map(taxa.find, [strain, species_name, *counts])), None)
    organism = find_organism(species.id) if species else None
    organism = organism or Organism(strain, f"taxon {strain}", "other")
    rows: list[Row] = [("@" + organism.taxon, "")]
    for record in genes:
        if record["tax_id"] == strain and record["symbol"] != "NEWENTRY":
            gene = Gene(record["geneid"], organism.taxon, record["symbol"])
            rows.append(gene_row(gene))
            for source, name in names_of(record):
                rows += name_rows(gene, source, [name])
    return GeneInfo(organism, strain, rows)


def _is_header(line: str) -> bool:
    return line.lower().lstrip('"#').startswith("tax_id") and "geneid" in line.lower()
