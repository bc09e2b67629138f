"""Finds the organisms that a document names, and what speaks for each as the one it studies."""

import bisect
import collections
import functools
import math
import re
import string
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.document import Document, Mention
from gram_cnn.files import delimited
from gram_cnn.linking import taxa
from gram_cnn.linking.genes.weights import Features


class Organism(NamedTuple):
    """A species. Its group is `vertebrate`, `bacterium`, `virus` or `other`."""

    taxon: str
    name: str
    group: str


class Cue(NamedTuple):
    """A word that points to an organism: as its `name`, or as other evidence in organisms.tsv."""

    start: int
    end: int
    organism: Organism
    evidence: str


HUMAN = Organism("9606", "human", "vertebrate")
MOUSE = Organism("10090", "mouse", "vertebrate")
_GROUPS = dict.fromkeys(["Mammals", "Primates", "Rodents", "Vertebrates"], "vertebrate")
_GROUPS |= dict.fromkeys(["Viruses", "Phages"], "virus") | {"Bacteria": "bacterium"}
_NAMING = ("name", "vague", "people", "cells")  # The other evidence only hints at a kind of study.
_TITLE, _OPENING, _ABSTRACT = 150, 1500, 2000  # Characters.

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_TO_WORDS = bytes(code if code in _ALPHANUMERIC else 32 for code in range(256)).lower()
_SENTENCE_END = re.compile(r"\. (?=[A-Z])|\n")
_REAGENT_AFTER = re.compile(
    r"[ -](?:anti(?:-|bod|ser| )|α-|(?:mono|poly)clonal|[mp]?Abs?\b|Ig[AGM]|ser(?:um|a)\b|extract"
    r"|(?:two|one|2).hybrid|tRNA|red blood|reticulocyte|(?:strain )?(?:BL21|DH5|OP50|HT115|Rosetta)"
    r"|double minute|leu[ck]ocyte antigen|epidermal growth)"
)
_HOST_BEFORE = re.compile(
    r"(?:expressed|expression|produced|purified|transformed|raised) (?:in|into|from) (?:\w+\.? )?$"
)
_HOSTS = ("562", "4932", "4922", "8355", "9986", "9925", "7108")  # 4922 is Pichia, and 7108 Sf9.
_HUMAN_PREFIX = re.compile(r"r?hu?-?[A-Z][A-Za-z]")
_BEFORE_ITS_GENE = re.compile(r" (?:(?:gene|protein|enzyme|(?:homo|ortho)log(?:ue)?)s?,? \(?)?")


@functools.cache
def _listed() -> list[list[str]]:
    _, *rows = delimited.read(Path(__file__).with_name("organisms.tsv"), separator="\t")
    return [cells for _, cells in rows]


@functools.lru_cache(maxsize=1 << 12)
def find_organism(name: str) -> Organism | None:
    """Returns the organism that has this common name, scientific name or taxon id."""
    common = {taxon: common_name for taxon, common_name, _, _ in _listed()}
    for taxon, common_name, evidence, words in _listed():
        is_word = evidence == "name" and name.lower() in words.split()
        if is_word or name.lower() == common_name.lower():
            name = taxon
    found = taxa.find(name)
    if found is None:
        return None
    group = _GROUPS.get(found.division, "other")
    return Organism(found.id, common.get(found.id, found.name), group)


@functools.cache
def _meanings() -> dict[bytes, list[tuple[bytes, Organism, str]]]:
    """Lists the phrases of organisms.tsv under their last word, with spaces around them."""
    meanings = collections.defaultdict(list)
    for taxon, _, evidence, words in _listed():
        organism = find_organism(taxon)
        assert organism
        for phrase in words.encode().split():
            phrase = b" " + phrase.replace(b"_", b" ") + b" "
            meanings[phrase.split()[-1]].append((phrase, organism, evidence))
    return dict(meanings)


def _words_in(text: str) -> list[Cue]:
    """Finds the phrases of organisms.tsv."""
    words = b" " + text.encode("ascii", "replace").translate(_TO_WORDS) + b" "
    cues = []
    for word in sorted(_meanings().keys() & words.split()):
        for phrase, organism, evidence in _meanings()[word]:
            start = words.find(phrase)
            while start >= 0:
                cues.append(Cue(start, start + len(phrase) - 2, organism, evidence))
                start = words.find(phrase, start + 1)
    return cues


def _cues_in(document: Document) -> list[Cue]:
    """Returns the cues in order. The longest wins: `mouse hepatitis virus` is no mouse."""
    cues = _words_in(document.text)
    for mention in document.entities:
        prefix, _, taxon = (mention.concept_id or "").partition(":")
        if prefix == "NCBITaxon" and (organism := find_organism(taxon)):
            cues.append(Cue(mention.start, mention.end, organism, "name"))
    named = collections.Counter(cue.organism for cue in cues if cue.evidence == "name")
    # `Yeast` is whichever yeast the document names most.
    cues.sort(key=lambda c: (c.start, -c.end, c.evidence == "vague" and -named[c.organism]))
    kept: list[Cue] = []
    for cue in cues:
        if not kept or cue.start >= kept[-1].end:
            kept.append(cue)
    return kept


def _is_reagent(text: str, cue: Cue) -> bool:
    """Whether the organism only supplies an antibody or a serum, or makes a protein."""
    if _REAGENT_AFTER.match(text, cue.end) or text.endswith(("anti-", "anti "), 0, cue.start):
        return True
    before = text[max(0, cue.start - 32) : cue.start]
    return cue.organism.taxon in _HOSTS and bool(_HOST_BEFORE.search(before))


class Setting:
    """The organisms in one document."""

    def __init__(self, document: Document) -> None:
        self._text = text = document.text
        self._title_end = document.passages[0].end if len(document.passages) > 1 else _TITLE
        self._cues = [c for c in _cues_in(document) if not _is_reagent(text, c)]
        self._names = [cue for cue in self._cues if cue.evidence in ("name", "vague")]
        self._name_starts = [cue.start for cue in self._names]
        self._in_sentence = collections.defaultdict(set)
        self._sentence_ends = []
        if any(cue.organism != HUMAN for cue in self._names):
            self._sentence_ends = [end.end() for end in _SENTENCE_END.finditer(text)]
            for cue in self._cues:
                if cue.evidence in _NAMING:
                    self._in_sentence[self._sentence_of(cue.start)].add(cue.organism)

    def stated(self, mention: Mention) -> tuple[str, Organism | None]:
        """Returns a gene's bare name, and its organism in `rat Bdnf`, `fly gene dpp`, `hTERT`."""
        if place := bisect.bisect_right(self._name_starts, mention.start):
            cue = self._names[place - 1]
            if cue.start == mention.start and cue.end + 1 < mention.end:
                return mention.text[cue.end + 1 - mention.start :], cue.organism
            if _BEFORE_ITS_GENE.fullmatch(self._text, cue.end, mention.start):
                return mention.text, cue.organism
        return mention.text, HUMAN if _HUMAN_PREFIX.match(mention.text) else None

    def in_sentence(self, mention: Mention) -> frozenset[Organism]:
        """Returns the organisms that a mention's sentence names."""
        return frozenset(self._in_sentence.get(self._sentence_of(mention.start), ()))

    def evidence(self, added: Collection[Organism]) -> dict[Organism, Features]:
        """Describes each organism that is named, and those that papers take for granted.

        The features are shares and rates, so that they mean the same in a document of any length.

        Args:
            added: The organisms whose files the user gave. They are as expected as the human.
        """
        found: dict[Organism, Features] = {MOUSE: {"is mouse": 1}}
        found |= {organism: {"is expected": 1} for organism in (HUMAN, *added)}
        length = max(1.0, len(self._text) / _ABSTRACT)
        cues = [cue for cue in self._cues if cue.organism.group != "virus"]  # Mostly, its host's.
        counts = collections.Counter((cue.organism, cue.evidence) for cue in cues)
        for (organism, evidence), count in counts.items():
            features = found.setdefault(organism, {f"is {organism.group}": 1})
            features[f"rate of {evidence}"] = math.log1p(count / length)
        naming = [cue for cue in cues if cue.evidence in _NAMING]
        for part, end in (("opening", _OPENING), ("title", self._title_end)):
            named = collections.Counter(cue.organism for cue in naming if cue.start < end)
            for organism, count in named.items():
                found[organism][f"share of {part}"] = count / named.total()
        named = collections.Counter(cue.organism for cue in naming)
        longness = min(math.log(length), 4)
        for organism, features in found.items():
            features["named"] = min(1, named[organism] / length)
            # Papers on human genes often never say so.
            unspoken = longness if "is expected" in features else 0
            features["share"] = (named[organism] + unspoken) / (len(naming) + longness + 1)
            features["share in a long text"] = features["share"] * longness
        for organism in (HUMAN, *added):
            found[organism]["few are named"] = 1 / (1 + len(naming))
        return found

    def _sentence_of(self, offset: int) -> int:
        return bisect.bisect_right(self._sentence_ends, offset)
