"""Chooses the gene that a name means in a given organism."""

import functools
import math
import re
from typing import NamedTuple

from gram_cnn.linking.genes.candidates import candidates, is_family
from gram_cnn.linking.genes.organisms import HUMAN, Organism, find_organism
from gram_cnn.linking.genes.table import FAMILY, USED, Gene, GeneTable
from gram_cnn.linking.genes.weights import Features, log_odds
from gram_cnn.linking.link import NO_CONCEPT, Link
from gram_cnn.linking.readings import coordinated

_LONGEST_NAME = 200  # Characters.
_LIKELY = 0.45
# The corpora give families no ids of their own and have few alleles, so these are not fitted.
_RIGHT_FAMILY, _RIGHT_GUESS = 0.9, 0.75
_FAMOUS = 200  # Papers.
_INVERTEBRATE = re.compile(r"\b(?:7227|6239|4932)=")  # An orthologue in fly, worm or yeast.
_BACTERIAL = re.compile(r"[A-Za-z][a-z]{2}[A-Z]\d?")


class Wording(NamedTuple):
    """A mention in plain letters, as written and with its short forms spelled out."""

    written: str
    spelled_out: str


class Choice(NamedTuple):
    """The best link for a wording in one organism.

    Attributes:
        fit: What the wording says for this organism.
        is_alias: Whether it is only a gene's alias, which no corpus has used.
        is_famous: Whether it is the usual name of a much studied gene.
        is_unknown: Whether the organism has a table, and that lacks the name.
    """

    link: Link | None
    fit: Features
    is_family: bool = False
    is_alias: bool = False
    is_famous: bool = False
    is_unknown: bool = False

    def times(self, chance: float) -> "Choice":
        """Returns it with a lower score."""
        link = self.link and self.link._replace(score=round(self.link.score * chance, 3))
        return self._replace(link=link)

    def as_guess(self) -> "Choice":
        """Returns it for a mention that only holds this name."""
        link = self.link and self.link._replace(exact=False, unique=False)
        return self._replace(link=link).times(_RIGHT_GUESS)


class Chooser:
    """Chooses once for each distinct wording and organism."""

    def __init__(self, table: GeneTable) -> None:
        self._table = table
        self.choose = functools.lru_cache(maxsize=1 << 14)(self._choose)

    def _choose(self, wording: Wording, organism: Organism) -> Choice:
        if max(map(len, wording)) > _LONGEST_NAME:
            return Choice(None, {})
        found = candidates(self._table, *wording, organism)
        if (not found or is_family(found)) and (parts := self._parts(wording, organism)):
            return Choice(parts, {})
        if is_family(found):
            [(family, features)] = found.items()
            link = _link(family, _RIGHT_FAMILY, features)
            return Choice(
                None if family.id == NO_CONCEPT else link, {"known name": 1}, is_family=True
            )
        fit: Features = (
            {f"bacterial spelling in {organism.group}": 1}
            if _BACTERIAL.fullmatch(wording.written)
            else {}
        )
        if not self._table.has(organism.taxon) and organism != HUMAN:
            return Choice(None, fit or self._fit_without_table(wording, organism))
        if not found:
            return Choice(None, fit, is_unknown=True)
        odds = {gene: math.exp(log_odds(features)) for gene, features in found.items()}
        gene = max(odds, key=odds.__getitem__)
        score = odds[gene] / (1 + sum(odds.values()))
        fit["known name"] = score
        if wording.written == gene.symbol:
            fit["symbol in capitals" if gene.symbol.isupper() else "symbol in small letters"] = 1
        is_alias = "symbol" not in found[gene] and USED not in found[gene]
        is_famous = not is_alias and int(gene.papers) >= _FAMOUS
        return Choice(_link(gene, score, found[gene]), fit, is_alias=is_alias, is_famous=is_famous)

    def _fit_without_table(self, wording: Wording, organism: Organism) -> Features:
        """The genes in a paper on a germ or a herb are often those of the people it acts on."""
        in_human = self.choose(wording, HUMAN)
        fit = {f"human name in {organism.group}": in_human.fit.get("known name", 0)}
        if in_human.link and in_human.is_famous and organism.group != "vertebrate":
            gene = self._table.gene(in_human.link.id.partition(":")[2])
            is_ancient = gene and _INVERTEBRATE.search(gene.orthologues)
            fit["gene of a host"] = organism.group == "bacterium" or not is_ancient
        return fit

    def _parts(self, wording: Wording, organism: Organism) -> Link | None:
        """Links a coordination such as ERK1/2, if each of its parts is likely."""
        for parts in coordinated(wording.spelled_out):
            links = [self.choose(Wording(part, part), organism).link for part in parts]
            likely = sorted({link.id: link for link in links if link and link.likely}.values())
            if len(likely) == len(parts):
                ids, names, scores, *_ = zip(*likely, strict=True)
                return Link("|".join(ids), "|".join(names), min(scores))
        return None


def label_of(gene: Gene) -> str:
    """Names a gene so that the mouse's App and the rat's differ."""
    if gene.taxon in (FAMILY, HUMAN.taxon):
        return gene.symbol
    organism = find_organism(gene.taxon)
    return f"{gene.symbol} ({organism.name if organism else 'taxon ' + gene.taxon})"


def _link(gene: Gene, score: float, features: Features) -> Link:
    prefix = "NCBIGene:" if gene.id.isdigit() else "" if ":" in gene.id else "MESH:"
    exact = "step whole" in features and not any("short form a" in name for name in features)
    unique = exact and bool(features["only candidate"])
    return Link(
        prefix + gene.id,
        label_of(gene),
        min(round(score, 3), 0.999),
        score >= _LIKELY,
        exact,
        unique,
    )
