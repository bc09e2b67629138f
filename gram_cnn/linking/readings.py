"""Other ways to read a mention that is no name as it stands: trimmed, or as several names."""

import re
from collections.abc import Iterator

_ASIDE = r" ?\([^()]*\)$"
_ION = re.compile(r"([A-Z][a-z]?) ?\(?(?:\d?[-+]+|I{2,3}\))\)?")
_PLURAL_OF_SYMBOL = r"(?-i:(?<=[A-Z]{2})s$)"
# What may be taken off a mention of each kind. Each step works on the result of those before it.
_TRIMMINGS = {
    "disease": [
        r"(?i)^(?:(?:acute|chronic|mild|moderate|severe|early|advanced|recurrent|persistent"
        r"|transient|idiopathic|sporadic|symptomatic|clinical|human|dsm\S*) )+"
        r"| (?:symptom|episode|attack|feature|illness|condition|(?:side|adverse).effect)e?s?$|"
        + _PLURAL_OF_SYMBOL,
    ],
    "gene": [
        r"(?i)^(?:(?:human|mouse|murine|rat|recombinant|wild.type|mutant|soluble|serum|total"
        r"|phospho(?:rylated)?|cleaved|activated|anti)[ -])+"
        r"|(?:[ -](?:genes?|proteins?|[mc][rd]nas?|promoter|locus|alleles?|s[ih]rnas?))+$"
        r"| ?\(?[-+]/[-+]\)?$|" + _ASIDE,
        r"^(?:r?h|m|wt|[rpc]|s[ih]?)-?(?=[A-Z][A-Za-z\d-]{2})|^[cpv]-",  # As in hTERT and p-Akt.
    ],
    "chemical": [
        r"(?i) (?:(?:di)?hydrochloride|hcl|hydrobromide|mesylate|besylate|maleate|tartrate|sodium"
        r"|(?:mono|di|tri)?hydrate|(?:ion|drug|compound|agent|medication|medicine)s?"
        r"|(?:syrup|tablet|capsule|cream|gel|spray|injection)s?|(?-i:[CEISX]R|XL|LA|GITS))$"
        r"|\(?\d?[-+]+\)?$|(?<=\d),(?=\d{3}$)|" + _ASIDE + "|" + _PLURAL_OF_SYMBOL,
        r"^[(\[]*\d+\)?[CFHI][)\]]*-?(?=[\w-]{3})"  # An isotope.
        r"|(?i:^(?:\((?:[-+]|\+/?-|[rs]+)\)|d,?l|[ldrs]|cis|trans)-(?=[\da-z-]{5})"  # An isomer.
        r"|^(?:(?:recombinant|human|oral|serum|sodium|topical|inhaled|intra(?:venous|nasal)|systemic"
        r"|a?typical|conventional|classic(?:al)?|novel|selective|\w+.(?:generation|acting)) )+)",
        r"(?i)(?<=[a-z]{7}) (?:sul(?:f|ph)ate|acetate|citrate|phosphate|chloride|bromide|succinate"
        r"|fumarate|potassium|calcium)$",
        r"(?i)^(?:[\d,']+|alpha|beta|gamma)[- ](?=[a-z]{10})",  # MeSH omits the usual place.
    ],
    "species": [
        r"^(?:Wistar|Sprague|Lewis|\S*[A-Z\d][A-Z\d/]).* (?=(?:mice|mouse|rats?|rabbits?)$)",
        r"(?i) (?:strain|str\.|subsp\.|serovar|serotype|var\.|isolate) .*| spp?\.?$|" + _ASIDE,
        r"(?<=[a-z]{3}) [A-Z\d][^a-z]*$| L\.$",  # A strain's code, or Linnaeus as its author.
    ],
    "cell": [r"(?i)(?:[ -](?:cells?|lines?|cultures?))+$|^(?:human|murine|mouse) |" + _ASIDE],
}
_PATTERNS = {kind: list(map(re.compile, steps)) for kind, steps in _TRIMMINGS.items()}

_CONJUNCTION = re.compile(r" and | or | & |/", re.IGNORECASE)
_COORDINATOR = re.compile(r",? (?:and ?/ ?or|and|or|&) |, | ?/ ?", re.IGNORECASE)
_SUFFIX = r"(?:\d{1,2}[a-zA-Z]?|alpha|beta|gamma|delta|[A-Za-z]|[IVX]+)"
_ENDING = re.compile(rf"-?((?:alpha|beta|gamma)\d|{_SUFFIX})|-([A-Z]\d)")
_MOST_PARTS = 8


def trimmed(name: str, kind: str | None) -> Iterator[str]:
    """Yields a name, and then ever shorter forms of it.

    >>> list(trimmed("hBRCA1 gene", "gene"))
    ['hBRCA1 gene', 'hBRCA1', 'BRCA1']
    """
    if kind == "chemical" and (ion := _ION.fullmatch(name)):
        name = ion[1]  # Look-ups ignore signs, and Ca2+ is not the antibody cA2.
    yield name
    for pattern in _PATTERNS.get(kind or "", ()):
        shorter = pattern.sub("", name)
        if shorter and shorter != name:
            name = shorter
            yield name


def coordinated(name: str) -> list[list[str]]:
    """Returns the ways to read a coordination as several names, the likeliest first.

    >>> ["breast cancer", "ovarian cancer"] in coordinated("breast and ovarian cancer")
    True
    >>> coordinated("ERK1/2")
    [['ERK1', 'ERK2']]
    """
    if not _CONJUNCTION.search(name):
        return []
    pieces = [piece for piece in _COORDINATOR.split(name) if piece.strip()]
    if not 2 <= len(pieces) <= _MOST_PARTS:
        return []
    endings = [match[1] or match[2] for match in map(_ENDING.fullmatch, pieces[1:]) if match]
    if len(endings) == len(pieces) - 1:  # Each replaces the first name's own ending.
        own_ending = r"\d+[a-zA-Z]?$" if endings[0][0].isdigit() else rf"(?!\d){_SUFFIX}\d?$"
        stem = re.sub(own_ending, "", pieces[0])
        return [[pieces[0], *(stem + ending for ending in endings)]]
    parts = [piece.split() for piece in pieces]
    first, last = parts[0], parts[-1]
    ways = []
    for shared in range(1, min(len(last), 4)):
        ways.append([*(part + last[-shared:] for part in parts[:-1]), last])
    ways.append(parts)
    for shared in range(1, min(len(first), 4)):
        ways.append([first, *(first[:shared] + part for part in parts[1:])])
    return [[" ".join(part) for part in way] for way in ways]
