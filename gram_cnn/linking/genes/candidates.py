"""Finds the genes of one organism that a name could mean, and describes the evidence for each."""

import math
import re

from gram_cnn.linking.genes.organisms import HUMAN, Organism
from gram_cnn.linking.genes.readings import AMYLOID, readings
from gram_cnn.linking.genes.table import FAMILY, LABELLED, USED, Gene, GeneTable, Name, keys
from gram_cnn.linking.genes.weights import Features
from gram_cnn.linking.link import NO_CONCEPT

Candidates = dict[Gene, Features]

_PREFIXED = re.compile(r"(?:[ph]-?[A-Z][A-Za-z]|p-[a-z])\S*")


def candidates(table: GeneTable, written: str, spelled_out: str, organism: Organism) -> Candidates:
    """Returns the genes, or the one family, that a mention may mean.

    Args:
        spelled_out: The mention with the document's long forms in place of their short forms.
    """
    by_short = _by_readings(table, written, organism)
    if written == spelled_out or AMYLOID.fullmatch(written):
        return by_short
    by_long = _by_readings(table, spelled_out, organism)
    if is_family(by_long):
        is_symbol = len(written) > 3 and any(gene.symbol == written for gene in by_short)
        is_member = by_short and not is_family(by_short) and (is_symbol or written[-1].isdigit())
        return by_short if is_member else by_long
    if is_family(by_short):
        return by_long or by_short
    for gene, features in by_short.items():
        if gene in by_long:
            by_long[gene]["long and short form"] = 1
        features["short form against long" if by_long else "short form alone"] = 1
    return by_short | by_long


def is_family(found: Candidates) -> bool:
    """Whether the name is that of a family, a complex or a peptide."""
    return any(gene.taxon == FAMILY for gene in found)


def _by_readings(table: GeneTable, name: str, organism: Organism) -> Candidates:
    """Returns the candidates of the first reading that has any."""
    for step, reading in readings(name):
        in_any_order = keys(reading.replace("-", " "))[-1:]
        for key in keys(reading):
            rows = table.names(key)
            if " " not in key and " " in "".join(in_any_order):  # ACTB is `actin beta`.
                rows = rows + table.names(*in_any_order)
            if _PREFIXED.fullmatch(reading):  # pERK is not PERK, and hAPP is not HAPP.
                rows = [row for row in rows if row.detail == reading]
            found = _gene_or_family(_by_rows(table, rows, reading, organism), reading, organism)
            for gene, features in found.items():
                features[f"step {step}"] = 1
                features[f"{min(len(key), 5)} letters in {organism.group}"] = 1
                features["papers"] = math.log1p(int(gene.papers))
                features["only candidate"] = len(found) == 1
                features["spelled as symbol"] = reading == gene.symbol
            if found:
                return found
    return {}


def _by_rows(table: GeneTable, rows: list[Name], name: str, organism: Organism) -> Candidates:
    found: Candidates = {}
    for row in rows:
        if gene := table.gene_in(organism.taxon, row):
            features = found.setdefault(gene, {})
            if row.source in (USED, LABELLED):
                features[row.source] = features.get(row.source, 0) + int(row.detail)
            elif row.taxon in (organism.taxon, FAMILY):
                features[row.source] = 1
            elif row.taxon == HUMAN.taxon and organism.group == "vertebrate":
                features[row.source] = features["name in human"] = 1
            else:
                features[f"borrowed by {organism.group}"] = 1
            if row.detail == name:
                features["same spelling"] = 1
    for source in (USED, LABELLED):
        total = sum([features.get(source, 0) for features in found.values()])
        for features in found.values():
            if count := features.get(source):
                features[source] = math.log1p(count)
                features[f"share {source}"] = count / total
    return found


def _gene_or_family(found: Candidates, name: str, organism: Organism) -> Candidates:
    """A family's name means a gene only if it is official, or an invertebrate's one JNK has it."""
    if not is_family(found):
        return found
    family = next(gene for gene in found if gene.taxon == FAMILY)
    sources = {"symbol", "name", "everyday"}
    if organism.group != "vertebrate":
        sources.add("alias")
    genes = {gene: features for gene, features in found.items() if features.keys() & sources}
    if family.id == NO_CONCEPT and "same spelling" in found[family]:  # HIV's Tat is not TAT.
        genes = {gene: features for gene, features in genes.items() if gene.symbol == name}
    return genes if len(genes) == 1 else {family: found[family]}
