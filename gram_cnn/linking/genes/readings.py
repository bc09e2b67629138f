"""Other ways to read a gene mention that is no name as it stands."""

import re
from collections.abc import Iterator

from gram_cnn.linking.names import squeezed

# Each step works on the result of those before it.
_TRIMMINGS = {
    "words": re.compile(
        r"(?i)^(?:(?:human|mouse|murine|rat|recombinant|wild.type|mutant|soluble|serum|total|the|mammalian|pro|anti"
        r"|phospho(?:rylated)?|cleaved|activated|(?:proto.)?oncogene|hsa|mmu|rno|dre|ath)[ -])+"
        r"|(?:[ -](?:genes?|proteins?|[mc][rd]nas?|transcripts?|promoter|locus|alleles?|antigen"
        r"|s[ih]rnas?|rnai|(?:proto.)?oncogenes?|wt|ko|null|[35]p))+$"
        r"| ?\(?(?:[-+]|fl(?:ox)?)/(?:[-+]|fl(?:ox)?)\)?$| ?\([^()]*\)$|\+$"
    ),
    "tag": re.compile(
        r"(?i)^(?:e?[gycr]fp|mcherry|gst|flag|ha|his6?|uas|gal1?|cup1?)(?:-|::?)"
        r"|(?:-|::?)?(?:e?[gycr]fp|mcherry|lacz|gal4|cre(?:ert?2?)?)$|(?:-|::?)(?:flag|ha|gus|luc)$"
    ),
    "prefix": re.compile(
        r"^(?:[Rr]?h|[Hh]um?|mu?|wt|[rpctvdz]|s[ih]?|At|Ce|Dm|Sc|Os|MZ)-?(?=[A-Z][A-Za-z\d-]{2})"
        r"|^[cptv]-|(?<=\d)p$|^MZ(?=[a-z])"
    ),
    "allele": re.compile(
        r"^Delta(?=[a-z]{3}\d)|(?<=\w{3})-?Delta\w*$|(?<=[a-z]{3}\d)-\d+\w?$|(?<=[a-z]{3}\d\d)-\d+$"
        r"|(?<=\w{3})[ -]?(?:[A-Z]\d{2,4}[A-Z]|DN|WT|c?KO|KD|RNAi)$|^[Pp](?=[a-z]{3}-\d)"
        r"|(?<=[A-Z]{3})(?!ase)[a-z]{2,4}$|(?<=^[a-z]{3})-?\d{3}$"
    ),
    "isoform": re.compile(
        r"(?<=\d)[ -]?(?:alpha|beta|gamma|[A-KM-QS-Za-z]|\.\d)$|(?<=[A-Z\d])[vV]\d+$"
        r"|(?<=[A-Z]{2})[ -]?(?:alpha|beta)$"
        r"| (?:(?:receptor )?(?:tyrosine |protein )?kinase|subunit|enzyme|isoform|channel|complex)$"
        r"|^(?:transcription factor|protein|kinase|chemokine|tumou?r suppressor) "
    ),
    "last word": re.compile(r"^(?!.* (?:and|or) ).* (?=[A-Z][A-Za-z]+-?\d\w*$)"),
    "plural": re.compile(r"(?<=[A-Z]{2})s$|(?<=[a-z]{2}in)s$|(?<=ase)s$| family$"),
}
_RECEPTOR = re.compile(r"(?<=[A-Z\da])(?:[ -]receptor(?: type| subunit)?(?= |-|$)|-?R(?=I+$))")
_MICRO_RNA = re.compile(r"(?i)^mi(?:cro)?-?RNA(?=[ -]?\d)")
# Amyloid beta is written in too many ways to list, with the residues that it spans.
AMYLOID = re.compile(
    r"(?i)(?:(?:soluble|oligomeric|fibrillar) |[ofs])?"
    r"(?:a[ -]?\(?beta|amyloid[ -]+(?:beta|b\b)|(?:beta|b)[ -]*(?:amyloid|A4))"
    r"(?:[\d ()x/,-]|a[ -]?beta|peptides?|proteins?|oligomers?|fibrils?|(?<=beta)o?s?$)*"
)


def readings(name: str) -> Iterator[tuple[str, str]]:
    """Yields a plain name and ever shorter forms of it, each after the step that made it.

    >>> list(readings("hBRCA1 gene"))
    [('whole', 'hBRCA1 gene'), ('words', 'hBRCA1'), ('prefix', 'BRCA1')]
    """
    name = _MICRO_RNA.sub("miR", name)
    yield "whole", "amyloid beta" if AMYLOID.fullmatch(name) else name
    for step, pattern in _TRIMMINGS.items():
        shorter = pattern.sub("", name)
        if shorter != name and len(squeezed(shorter)) > 1:
            name = shorter
            yield step, name
        # `VEGF receptor 1` is VEGFR1, and `TGF-betaRII` is TGF-betaR2.
        if step == "words" and (symbol := _RECEPTOR.sub("R ", name)) != name:
            yield "receptor", " ".join(symbol.split())
