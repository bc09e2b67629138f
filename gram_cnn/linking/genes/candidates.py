"""Finds the genes of one organism that a name could mean, and describes the evidence for each."""

import math
import re

from gram_cnn.linking.genes.organisms import Organism
from gram_cnn.linking.genes.readings import readings
from gram_cnn.linking.genes.table import FAMILY, LABELLED, USED, Gene, GeneTable, Name, keys
from gram_cnn.linking.genes.weights import Features

Candidates = dict[Gene, Features]

_COUNTED = (USED, LABELLED)  # Sources whose rows count documents.
_OFFICIAL = ("symbol", "name")
_LENDERS = ("9606", "10090", "10116")  # Papers on other animals use the names of their genes.
_PHOSPHO = re.compile(r"p-?[A-Z][A-Za-z]|p-[a-z]")


def candidates(table: GeneTable, written: str, spelled_out: str, organism: Organism) -> Candidates:
    """Returns the genes or the family that a mention may mean.

    Args:
        written: The mention, in plain letters.
        spelled_out: The same, with the document's long forms in place of their short forms.
    """
    found = _by_readings(table, spelled_out, organism)
    if written != spelled_out:
        found = _join(found, _by_readings(table, written, organism), written)
    for gene, features in found.items():
        features["papers"] = math.log1p(int(gene.papers))
        features["vertebrate" if organism.group == "vertebrate" else "no vertebrate"] = 1
    return found


def is_family(found: Candidates) -> bool:
    """Whether the name is that of a family, which then is the only candidate."""
    return any(gene.taxon == FAMILY for gene in found)


def _join(by_long: Candidates, by_short: Candidates, short: str) -> Candidates:
    """Joins the candidates of a long form and of its short form."""
    if is_family(by_long):
        names_member = by_short and not is_family(by_short) and short[-1].isdigit()
        return by_short if names_member else by_long
    if is_family(by_short):
        return by_long or by_short
    for gene, features in by_short.items():
        if gene in by_long:
            by_long[gene]["long and short form"] = 1
        elif len(short) > 2:  # Two letters mean whatever the document says that they do.
            features["short form against long" if by_long else "short form alone"] = 1
    return {gene: f for gene, f in by_short.items() if len(short) > 2} | by_long


def _by_readings(table: GeneTable, name: str, organism: Organism) -> Candidates:
    """Returns the candidates of the first reading that has any."""
    for step, reading in readings(name):
        for key in keys(reading):
            rows = table.names(key)
            if _PHOSPHO.match(reading):  # pERK is phosphorylated ERK, and not PERK.
                rows = [row for row in rows if row.detail == reading or " " in key]
            if found := _by_rows(table, rows, reading, organism):
                for features in found.values():
                    features[f"step {step}"] = 1
                    features[f"{min(len(key), 6)} letters"] = 1
                return found
    return {}


def _by_rows(table: GeneTable, rows: list[Name], name: str, organism: Organism) -> Candidates:
    found: Candidates = {}
    for row in rows:
        gene = _gene_in(table, row, organism)
        if gene is None:
            continue
        features = found.setdefault(gene, {})
        if row.source in _COUNTED:
            features[row.source] = features.get(row.source, 0) + int(row.detail)
            continue
        # A vertebrate's names are mostly kept with the human gene alone.
        is_own = row.taxon == organism.taxon or organism.group == "vertebrate"
        features[row.source if is_own else "name in mammals"] = 1
        if row.taxon == organism.taxon:
            features["own name"] = 1
        if row.detail == name:
            features["same spelling"] = 1
    for source in _COUNTED:
        total = sum([features.get(source, 0) for features in found.values()])
        for features in found.values():
            if count := features.get(source):
                features[source] = math.log1p(count)
                features[f"share {source}"] = count / total
    if not is_family(found):
        return found
    # A fly has one Akt, and Hsp70 is no gene's symbol.
    official = {g: f for g, f in found.items() if any(source in f for source in _OFFICIAL)}
    family = next(gene for gene in found if gene.taxon == FAMILY)
    return official or {family: found[family]}


def _gene_in(table: GeneTable, row: Name, organism: Organism) -> Gene | None:
    """Returns the gene of this organism that a name leads to, by itself or as an orthologue."""
    if row.taxon in (organism.taxon, FAMILY):
        return table.gene(row.gene)
    lender = table.gene(row.gene) if row.taxon in _LENDERS else None
    return lender and table.orthologue(lender, organism.taxon)
