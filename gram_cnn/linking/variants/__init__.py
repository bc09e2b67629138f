"""Gives a variant its dbSNP number, or else an id made of its gene and its change."""

import bisect
import collections
import itertools
import re
from collections.abc import Sequence

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.link import Context, Link
from gram_cnn.linking.variants.notation import normal_form

_RS_NUMBER = re.compile(r"(?i)rs[ #:-]?(\d+)")
_GENOTYPES = re.compile(r"polymorphism|SNP|genotyp|nucleotide|mtDNA")
_NOUN = r"(?:genes?|protein|variants?|mutations?|mutants?|polymorphisms?|alleles?|substitutions?)"
_AFTER_GENE = re.compile(rf"\)?(?: {_NOUN}){{0,2}}[\s:(\[_-]{{0,3}}")
_BEFORE_GENE = re.compile(
    rf"[)\]]?(?:(?: \w+)? {_NOUN})?(?: (?:in|of)(?: the)?(?: human)?)?[ -]\(?"
)
_IN_LIST = re.compile(r"[\s,;/()\[\]]{0,4}(?:(?:and|or) )?")
_SENTENCE_END = re.compile(r"[.?!];?\s+(?=[A-Z])|\n\n")
_NEARBY = 1500  # Characters on each side of a variant in which its gene is sought.
_MOST_MENTIONS = 0.7  # The share of the gene mentions there that makes one gene the subject.
# How often each kind of evidence was right on SETH's training set.
_BESIDE, _INFERRED = 0.97, 0.9


def _symbol(gene: Mention) -> str | None:
    """Returns the symbol of a mention that is linked to one gene, and to no family."""
    symbol = (gene.concept_name or "").partition(" (")[0]
    is_one_gene = re.fullmatch(r"(?:NCBIGene|MGI|RGD):\d+", gene.concept_id or "")
    return symbol if is_one_gene and re.fullmatch(r"[^\s:|]+", symbol) else None


class _Genes:
    """The gene mentions of a document, in order."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        genes = (mention for mention in document.entities if kind_of(mention.type) == "gene")
        self._mentions = sorted(genes, key=lambda mention: mention.start)
        self._starts = [mention.start for mention in self._mentions]
        self._sentence_starts = [0, *(end.end() for end in _SENTENCE_END.finditer(self._text))]

    def _between(self, start: int, end: int) -> list[Mention]:
        first, stop = bisect.bisect_left(self._starts, start), bisect.bisect_left(self._starts, end)
        return self._mentions[first:stop]

    def beside(self, variant: Mention) -> Mention | None:
        """Returns the gene in such as `BRAF V600E` or `the V600E mutation of BRAF`."""
        place = bisect.bisect_left(self._starts, variant.start)
        for gene in self._mentions[max(place - 1, 0) : place]:
            if _AFTER_GENE.fullmatch(self._text, gene.end, variant.start):
                return gene
        for gene in self._mentions[place : place + 1]:
            if _BEFORE_GENE.fullmatch(self._text, variant.end, gene.start):
                return gene
        return None

    def subject(self, variant: Mention) -> str | None:
        """Returns the symbol of the one gene that the variant's sentence or surroundings name."""
        sentence = bisect.bisect_right(self._sentence_starts, variant.start)
        start, end, *_ = *self._sentence_starts[sentence - 1 : sentence + 1], len(self._text)
        low, high = variant.start - _NEARBY, variant.end + _NEARBY
        in_sentence = {_symbol(gene) for gene in self._between(max(start, low), min(end, high))}
        if len(in_sentence - {None}) == 1:
            return (in_sentence - {None}).pop()
        counts = collections.Counter(filter(None, map(_symbol, self._between(low, high))))
        for symbol, count in counts.most_common(1):
            if count >= _MOST_MENTIONS * counts.total():
                return symbol
        return None


def _stated_genes(variants: Sequence[Mention], genes: _Genes, text: str) -> dict[int, Mention]:
    """Returns the gene beside each variant, or beside its list, by the variant's start."""
    stated = {v.start: gene for v in variants if (gene := genes.beside(v))}
    ordered = sorted(variants, key=lambda variant: variant.start)
    pairs = itertools.pairwise(ordered)
    listed = [(a, b) for a, b in pairs if _IN_LIST.fullmatch(text, a.end, b.start)]
    for known, other in [*listed, *((b, a) for a, b in reversed(listed))]:
        if known.start in stated:
            stated.setdefault(other.start, stated[known.start])
    return stated


class VariantLinker:
    """Links variants, after the document's genes. One whose gene is unclear gets no id."""

    def link(self, mentions: Sequence[Mention], context: Context) -> list[Link | None]:
        """Returns a link for each mention that has an rs number, or a change and a gene."""
        text, genes = context.document.text, _Genes(context.document)
        of_genotypes = bool(_GENOTYPES.search(text))
        changes = [normal_form(mention.text, of_genotypes=of_genotypes) for mention in mentions]
        stated = _stated_genes(mentions, genes, text)
        stated_for = collections.defaultdict(set)
        for mention, change in zip(mentions, changes, strict=True):
            if mention.start in stated:
                stated_for[change].add(_symbol(stated[mention.start]))

        def link(mention: Mention, change: str | None) -> Link | None:
            if number := _RS_NUMBER.fullmatch(mention.text):
                return Link(f"rs{number[1]}", f"rs{number[1]}", 1.0, exact=True, unique=True)
            if mention.start in stated:
                symbol, score = _symbol(stated[mention.start]), _BESIDE
            elif len(stated_for[change]) == 1:
                symbol, score = next(iter(stated_for[change])), _BESIDE
            else:
                symbol, score = genes.subject(mention), _INFERRED
            if symbol and change:
                return Link(f"HGVS:{symbol}:{change}", f"{symbol} {change}", score)
            return None

        return list(map(link, mentions, changes))

    def aliases(self, canonical_id: str) -> list[str]:
        """Returns no other ids, as no table of variants is at hand."""
        return []

    def name_of(self, canonical_id: str) -> None:
        """Returns no name, for the same reason."""
