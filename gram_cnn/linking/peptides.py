"""Gives a peptide one id, whether it was tagged as a chemical or as a gene."""

import functools
from collections.abc import Sequence

from gram_cnn.core.document import Mention
from gram_cnn.linking import standard
from gram_cnn.linking.genes import GeneLinker
from gram_cnn.linking.link import Context, KindLinker, Link


class PeptideLinker:
    """Links chemicals, but leaves peptides and proteins to the genes. It is a `KindLinker`."""

    def __init__(self, chemicals: KindLinker, genes: GeneLinker) -> None:
        self._chemicals, self._genes = chemicals, genes
        self.aliases, self.name_of = chemicals.aliases, chemicals.name_of

    def link(self, mentions: Sequence[Mention], context: Context) -> list[Link | None]:
        """Returns the best link for each chemical mention."""
        links = list(self._chemicals.link(mentions, context))
        places = [
            place
            for place, (mention, link) in enumerate(zip(mentions, links, strict=True))
            if (
                _is_peptide(link.id)
                if link and link.likely
                else self._genes.is_family(mention.text)
            )
        ]
        if places:
            as_genes = self._genes.link([mentions[place] for place in places], context)
            for place, link in zip(places, as_genes, strict=True):
                if link and link.likely and (link.exact or not links[place]):
                    links[place] = link
        return links


@functools.lru_cache(maxsize=1 << 14)
def _is_peptide(concept_id: str) -> bool:
    entry = standard.index("chemical").entry(concept_id)
    return entry is not None and entry.traits.group == standard.PEPTIDE
