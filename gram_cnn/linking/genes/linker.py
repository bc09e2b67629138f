"""Chooses an organism for each gene mention, and then a gene of that organism."""

import collections
import functools
import math
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import UsageError, option
from gram_cnn.linking import lookup
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.genes.choice import Choice, Chooser, Wording, label_of
from gram_cnn.linking.genes.gene_info import read_gene_info
from gram_cnn.linking.genes.organisms import HUMAN, Organism, Setting, find_organism
from gram_cnn.linking.genes.other_meanings import names_of_other_things
from gram_cnn.linking.genes.table import GeneTable
from gram_cnn.linking.genes.weights import Features, log_odds
from gram_cnn.linking.link import Context, Link
from gram_cnn.linking.lookup import Lookup
from gram_cnn.linking.names import plain

TABLE = lookup.BUNDLED / "genes.tsv.zst"
# In log odds. Names are not looked up for an organism that the words leave this far behind. Most
# names suit the human, so few can overturn its lead.
_REACH, _REACH_BEHIND_HUMAN = 6, 3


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
        self._added = {file.strain: file.organism for file in files}
        lookups = [Lookup.of(file.rows) for file in files]
        if bundled:
            lookups.append(Lookup.open(TABLE))
        lookups.append(Lookup.of(GeneTable(lookups).usage_rows(annotated)))
        self.table = GeneTable(lookups)
        self.choose = Chooser(self.table).choose
        self._organism = None if organism is None else self._required(organism.strip())

    def link(self, mentions: Sequence[Mention], context: Context) -> list[Link | None]:
        """Returns the best link for each of a document's gene mentions."""
        setting = Setting(context.document)
        stated = [setting.stated(mention) for mention in mentions]
        wordings = {name: wording_of(name, context) for name, _ in set(stated)}
        priors = self._priors(setting, wordings.values())

        @functools.cache
        def choose(name: str, organism: Organism | None, near: frozenset[Organism]) -> Choice:
            if organism:
                return self.choose(wordings[name], organism)
            return self._choose_organism(wordings[name], priors, near)

        choices = []
        for mention, (name, organism) in zip(mentions, stated, strict=True):
            near = setting.in_sentence(mention)
            choice = choose(name, organism, near)
            if choice.is_unknown and (stem := _stem(name, wordings)):
                choice = choose(stem, organism, near).as_guess()
            choices.append(choice)
        others = names_of_other_things(context.document.text, mentions, choices)
        others -= context.long_forms.keys()  # These mean what the document says that they do.
        return [
            choice.link if mention.text not in others and _suits(mention, choice) else None
            for mention, choice in zip(mentions, choices, strict=True)
        ]

    def is_family(self, name: str) -> bool:
        """Says whether a name is that of a family, a complex or a peptide."""
        return self.choose(Wording(plain(name), plain(name)), HUMAN).is_family

    def aliases(self, canonical_id: str) -> list[str]:
        """Returns a gene's NCBI id and that of HGNC, MGI or RGD."""
        gene = self.table.gene(canonical_id)
        return [canonical_id, *gene.other_id.split()] if gene else []

    def name_of(self, canonical_id: str) -> str | None:
        """Returns the name that links to this gene carry."""
        gene = self.table.gene(canonical_id)
        return gene and label_of(gene)

    def evidence_in_words(self, setting: Setting) -> dict[Organism, Features]:
        """Describes what a document's words say for each organism whose genes it may mean."""
        return setting.evidence(self._added.values())

    def evidence_in_names(self, wordings: Collection[Wording], organism: Organism) -> Features:
        """Describes how well a document's gene names suit an organism."""
        choices = [self.choose(wording, organism) for wording in wordings]
        means: Features = collections.defaultdict(float)
        for choice in choices:
            for name, value in choice.fit.items():
                means[f"mean {name}"] += value / (len(choices) + 1)
        return means

    def _priors(self, setting: Setting, wordings: Collection[Wording]) -> dict[Organism, float]:
        """Returns the log odds of the organisms that the whole document leaves in question."""
        if self._organism:
            return {self._organism: 0}
        by_words = {each: log_odds(f) for each, f in self.evidence_in_words(setting).items()}
        least = max(max(by_words.values()) - _REACH, by_words[HUMAN] - _REACH_BEHIND_HUMAN)
        return {
            organism: prior + log_odds(self.evidence_in_names(wordings, organism))
            for organism, prior in by_words.items()
            if prior > least
        }

    def _choose_organism(
        self, wording: Wording, priors: dict[Organism, float], near: frozenset[Organism]
    ) -> Choice:
        odds = {}
        for organism, prior in priors.items():
            features = {**self.choose(wording, organism).fit, "in sentence": organism in near}
            odds[organism] = math.exp(prior + log_odds(features))
        best = max(odds, key=odds.__getitem__)
        choice = self.choose(wording, best)
        return choice if choice.is_family else choice.times(odds[best] / sum(odds.values()))

    def _required(self, name: str) -> Organism:
        organism = self._added.get(name) or find_organism(name)
        if organism is None:
            raise UsageError(
                f"{option('organism', name)} is no organism that is known here. Give a common name "
                "such as mouse, a scientific name such as Danio rerio, or an NCBI taxon id."
            )
        if not self.table.has(organism.taxon):
            advice = f"To link them, add NCBI's gene_info file for it to {option('link')}."
            print(f"The genes of {organism.name} will get no ids. {advice}", file=sys.stderr)
        return organism


def wording_of(name: str, context: Context) -> Wording:
    """Returns what is looked up for a mention."""
    return Wording(plain(name), plain(context.spelled_out(name)))


def _stem(name: str, others: dict[str, Wording]) -> str | None:
    """Returns the other mention that an allele or construct is named after: ybx1 for ybx1sa42."""
    if " " not in name:
        for end in range(min(len(name), 16), 3, -1):
            goes_on = name[end - 1].isdigit() and name[end : end + 1].isdigit()
            for stem in (name[:end], name[1:end]):
                if len(stem) > 3 and stem != name and stem in others and not goes_on:
                    return stem
    return None


def _suits(mention: Mention, choice: Choice) -> bool:
    """A hormone may be tagged as a chemical, but a chemical's short form is no gene's symbol."""
    is_word = len(mention.text) > 5 and mention.text[1:].islower()
    return kind_of(mention.type) == "gene" or is_word or choice.is_family
