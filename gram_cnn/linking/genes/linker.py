"""Chooses an organism for each gene mention, and then a gene of that organism."""

import functools
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import UsageError, option
from gram_cnn.linking import lookup
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.genes.candidates import candidates, is_family
from gram_cnn.linking.genes.gene_info import read_gene_info
from gram_cnn.linking.genes.organisms import (
    HUMAN,
    MOUSE,
    Organism,
    Setting,
    find_organism,
    leading_organism,
)
from gram_cnn.linking.genes.other_meanings import names_of_other_things
from gram_cnn.linking.genes.table import FAMILY, USED, Gene, GeneTable
from gram_cnn.linking.genes.weights import Features, log_odds
from gram_cnn.linking.link import NO_CONCEPT, Context, Link
from gram_cnn.linking.lookup import Lookup
from gram_cnn.linking.names import plain
from gram_cnn.linking.readings import coordinated

TABLE = lookup.BUNDLED / "genes.zip"
TAXA_KEY = "#taxa"  # The row that lists the organisms that have genes in the table.
_LONGEST_NAME = 200  # Characters.
_LIKELY = 0.5
_RIGHT_FAMILY = 0.9  # The corpora give families no ids of their own, so this is not fitted.
_HUMAN_PREFIX = re.compile(r"r?hu?-?[A-Z][A-Za-z]")


class Wording(NamedTuple):
    """A mention in plain letters, as written and with its short forms spelled out."""

    written: str
    spelled_out: str


class Choice(NamedTuple):
    """The best link for a wording in one organism.

    Attributes:
        fit: What the wording says for this organism.
        is_alias: Whether it is only a gene's alias, which no corpus has used.
    """

    link: Link | None
    fit: Features
    is_alias: bool = False


class GeneLinker:
    """Links genes, families and peptides.

    Args:
        organism: The one whose genes are meant, in place of what each document says.
        gene_info: NCBI's files for further organisms.
        annotated: Documents whose mentions become names of the genes that they are given.
        bundled: Whether to use the standard table too.
    """

    def __init__(
        self,
        organism: str | None = None,
        gene_info: Sequence[Path] = (),
        annotated: Sequence[Document] = (),
        *,
        bundled: bool = True,
    ) -> None:
        files = [read_gene_info(path) for path in gene_info]
        self._added = [file.organism for file in files]
        self.taxa = {added.taxon for added in self._added}
        lookups = [Lookup.of(file.rows) for file in files]
        if bundled:
            lookups.append(Lookup.open(TABLE))
            self.taxa.update(*lookups[-1].get(TAXA_KEY))
        self.table = GeneTable(lookups)
        if annotated:
            self.table = GeneTable([*lookups, Lookup.of(self.table.usage_rows(annotated))])
        self._organism = None
        if organism is not None:
            by_strain = {strain: file.organism for file in files for strain in file.strains}
            self._organism = self._required_organism(str(organism).strip(), by_strain)
        self.choice = functools.lru_cache(maxsize=1 << 15)(self._choose_gene)

    def link(self, mentions: Sequence[Mention], context: Context) -> list[Link | None]:
        """Returns the best link for each of a document's gene mentions."""
        setting = Setting(context.document)
        priors = {each: log_odds(f) for each, f in self.evidence(setting).items()}
        wordings = {text: wording_of(text, context) for text in {m.text for m in mentions}}

        @functools.cache
        def choose(text: str, beside: Organism | None, near: frozenset[Organism]) -> Choice:
            return self._choose(wordings[text], priors, beside, near)

        choices = [choose(m.text, setting.beside(m), setting.in_sentence(m)) for m in mentions]
        pairs = list(zip(mentions, choices, strict=True))
        # A short form that the document defines means what its long form does.
        doubtful = [m for m, choice in pairs if choice.link and m.text not in context.long_forms]
        aliases = {mention.text for mention, choice in pairs if choice.is_alias}
        others = names_of_other_things(context.document.text, doubtful, aliases)
        return [
            choice.link if mention.text not in others and _suits(mention, choice.link) else None
            for mention, choice in pairs
        ]

    def is_family(self, name: str) -> bool:
        """Says whether a name is that of a family, a complex or a peptide."""
        link = self.choice(Wording(plain(name), plain(name)), HUMAN).link
        return link is not None and link.id.startswith(("MESH", "FPLX"))

    def aliases(self, canonical_id: str) -> list[str]:
        """Returns a gene's NCBI id and that of HGNC, MGI or RGD."""
        gene = self.table.gene(canonical_id)
        return [canonical_id, *gene.other_id.split()] if gene else []

    def name_of(self, canonical_id: str) -> str | None:
        """Returns the name that links to this gene carry."""
        gene = self.table.gene(canonical_id)
        return gene and self._name(gene)

    def evidence(self, setting: Setting) -> dict[Organism, Features]:
        """Describes the organisms whose genes a document may mean."""
        if self._organism:
            return {self._organism: {}}
        found = setting.evidence()
        for organism in self._added:
            found.setdefault(organism, {})
        for organism, features in found.items():
            # The user who adds an organism's file has papers that take it for granted.
            if organism == HUMAN or organism in self._added:
                features["is human"] = 1
            elif organism == MOUSE:
                features["is mouse"] = 1
            else:
                features[
                    f"is {organism.group}{'' if organism.taxon in self.taxa else ' stranger'}"
                ] = 1
        return found

    def _choose(
        self,
        wording: Wording,
        priors: dict[Organism, float],
        beside: Organism | None,
        near: frozenset[Organism],
    ) -> Choice:
        """Chooses the organism. The link's score is that of the gene times that of the organism."""
        own, wording = self.without_organism(wording)
        if stated := own or beside:
            return self.choice(wording, stated)
        odds = {}
        for organism, prior in priors.items():
            fit = self.choice(wording, organism).fit
            odds[organism] = math.exp(prior + log_odds({**fit, "in sentence": organism in near}))
        best = max(odds, key=odds.__getitem__)
        choice = self.choice(wording, best)
        if choice.link is None or not choice.link.id.startswith(("NCBIGene", "RGD")):
            return choice
        score = round(choice.link.score * odds[best] / sum(odds.values()), 3)
        return choice._replace(link=choice.link._replace(score=score))

    def without_organism(self, wording: Wording) -> tuple[Organism | None, Wording]:
        """Returns the organism that a name itself states, as `rat Bdnf` and `hTERT` do."""
        written, spelled_out = wording
        if organism := leading_organism(spelled_out):
            whole = self.choice(Wording(spelled_out, spelled_out), HUMAN).link
            if whole and whole.exact:  # As `murine double minute 2` is.
                return None, wording
            rest = spelled_out.partition(" ")[2]
            return organism, Wording(rest if written == spelled_out else written, rest)
        return HUMAN if _HUMAN_PREFIX.match(written) else None, wording

    def _choose_gene(self, wording: Wording, organism: Organism) -> Choice:
        if max(map(len, wording)) > _LONGEST_NAME:
            return Choice(None, {})
        found = candidates(self.table, *wording, organism)
        if not found or is_family(found):
            if joined := self._link_parts(wording.spelled_out, organism):
                return Choice(joined, {})
        if is_family(found):
            [(family, features)] = found.items()
            if family.id == NO_CONCEPT:
                return Choice(None, {})
            return Choice(self._link(family, _RIGHT_FAMILY, "step whole" in features, True), {})
        if organism.taxon not in self.taxa:
            # The genes in a paper on a parasite or a herb are often a mammal's.
            in_human = self.choice(wording, HUMAN).fit if HUMAN.taxon in self.taxa else {}
            fame = in_human.get("papers of gene", 0)
            return Choice(None, {f"human gene in {organism.group} stranger": fame})
        if not found:
            return Choice(None, {"no gene": 1})
        odds = {gene: math.exp(log_odds(features)) for gene, features in found.items()}
        gene = max(odds, key=odds.__getitem__)
        features = found[gene]
        score = odds[gene] / (1 + sum(odds.values()))
        is_defined = any(name.startswith("short form") for name in features)
        link = self._link(gene, score, "step whole" in features and not is_defined, len(found) == 1)
        fit: Features = {
            "chance of gene": score,
            "papers of gene": score * features["papers"],
            "own name of gene": "own name" in features,
            "spelled as symbol": wording.written == gene.symbol and not gene.symbol.isupper(),
        }
        del fit["papers of gene" if organism != HUMAN else "spelled as symbol"]
        return Choice(link, fit, "symbol" not in features and USED not in features)

    def _link_parts(self, name: str, organism: Organism) -> Link | None:
        """Links a coordination such as ERK1/2, if each of its parts is likely a gene."""
        for parts in coordinated(name):
            links = [self.choice(Wording(part, part), organism).link for part in parts]
            likely = {link.id: link for link in links if link and link.likely}
            if len(likely) == len(parts):
                ids = "|".join(sorted(likely))
                names = "|".join(likely[each].name for each in sorted(likely))
                return Link(ids, names, min(link.score for link in likely.values()))
        return None

    def _link(self, gene: Gene, score: float, exact: bool, alone: bool) -> Link:
        concept_id = gene.id
        if ":" not in concept_id:
            concept_id = ("NCBIGene:" if gene.id.isdigit() else "MESH:") + gene.id
        score = min(round(score, 3), 0.999)
        return Link(concept_id, self._name(gene), score, score >= _LIKELY, exact, exact and alone)

    def _name(self, gene: Gene) -> str:
        """Names a gene so that the mouse's App and the rat's differ."""
        if gene.taxon in (FAMILY, HUMAN.taxon):
            return gene.symbol
        organism = find_organism(gene.taxon)
        return f"{gene.symbol} ({organism.name if organism else f'taxon {gene.taxon}'})"

    def _required_organism(self, name: str, by_strain: dict[str, Organism]) -> Organism:
        organism = by_strain.get(name) or find_organism(name)
        if organism is None:
            raise UsageError(
                f"{option('organism', name)} is no organism that is known here. Give a common name "
                "such as mouse, a scientific name such as Danio rerio, or an NCBI taxon id."
            )
        if organism.taxon not in self.taxa:
            advice = f"To link them, add NCBI's gene_info file for it to {option('link')}."
            print(f"The genes of {organism.name} will get no ids. {advice}", file=sys.stderr)
        return organism


def wording_of(text: str, context: Context) -> Wording:
    """Returns what is looked up for a mention."""
    return Wording(plain(text), plain(context.spelled_out(text)))


def _suits(mention: Mention, link: Link | None) -> bool:
    """A hormone may be tagged as a chemical, but a chemical's short form is no gene's symbol."""
    is_word = len(mention.text) > 5 and mention.text[1:].islower()
    return link is not None and (
        kind_of(mention.type) == "gene" or is_word or link.id[:4] == "MESH"
    )
