"""Finds the evidence for which species' gene a mention means."""

import collections
import math
import re
import string
from collections.abc import Mapping

from gram_cnn.core.document import Document, Mention

Cues = tuple[str, ...]

SPECIES = ("human", "mouse", "rat", "other")

_WORDS = {
    "human": "human humans patient patients women men children people subjects participants "
    "volunteers hela hek293 hek293t 293t hepg2 mcf huvec huvecs jurkat a549 mda sy5y thp hct116 "
    "k562 lncap caco hacat u937 u2os u87 huh7",
    "mouse": "mouse mice murine musculus c57bl balb 3t3 mefs raw264",
    "rat": "rat rats wistar sprague pc12 h9c2",
    "other": "drosophila fly flies zebrafish danio xenopus elegans yeast yeasts cerevisiae pombe "
    "candida arabidopsis rice maize wheat tomato soybean plant plants chick chicken chickens "
    "bovine cattle cows porcine pig pigs piglets sheep ovine goat goats canine dogs rabbit rabbits "
    "fish insect insects plasmodium dictyostelium escherichia subtilis",
}
# Kinds of study. Mice that bear a human tumour or transgene are studied for human genes.
_STUDIES = {
    "xenograft": "xenograft xenografts xenografted nude scid athymic",
    "transgene": "transgenic transgene humanized",
    "knockout": "knockout knockouts ko null cre littermates conditional ablation lacking deficient",
    "cancer": "cancer cancers carcinoma carcinomas tumors tumours metastasis",
    "clinic": "cohort prognosis prognostic biopsies specimens samples individuals cases",
    "genetics": "variants polymorphism polymorphisms missense families proband sequencing",
    "culture": "transfected transfection lines sirna knockdown",
    "animals": "animals injected injection administered administration fed diet embryos",
}
_SPECIES_OF = {word.encode(): species for species, row in _WORDS.items() for word in row.split()}
_GROUP_OF = _SPECIES_OF | {
    w.encode(): study for study, row in _STUDIES.items() for w in row.split()
}
_KEPT = (string.ascii_letters + string.digits).encode()
_TO_WORDS = bytes(code if code in _KEPT else 32 for code in range(256)).lower()
_TITLE = 200  # Characters, where the source marks no title.
_CAPITALISED = re.compile(r"[A-Z][a-z][a-z\d]+")
_PREFIXED = re.compile(r"r?(h|m|r)u?[A-Z][A-Za-z]")
_PREFIXES = {"h": "human", "m": "mouse", "r": "rat"}
_SPECIES_AFTER = re.compile(r"(?:[-+/() ]{3,7}| knockout| null|-deficient| in)? ?(mice|rats)\b")


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_TO_WORDS).split()


def count(text: str) -> collections.Counter[str]:
    """Counts the words that point to each species."""
    return collections.Counter(filter(None, map(_SPECIES_OF.get, _words(text))))


def in_document(document: Document) -> dict[str, float]:
    """Describes the species that a document names, and its kind of study."""
    counts = collections.Counter(filter(None, map(_GROUP_OF.get, _words(document.text))))
    title = document.passages[0].end if len(document.passages) > 1 else _TITLE
    features = {"always": 1.0}
    for species in filter(None, map(_SPECIES_OF.get, _words(document.text[:title]))):
        features[f"title {species}"] = 1
    total = sum([counts.get(species, 0) for species in SPECIES])
    for group, number in counts.items():
        features[f"count {group}"] = math.log(1 + min(number, 20))
        if group in _WORDS:
            features[f"has {group}"] = 1
            features[f"share {group}"] = number / total
    return features if total else features | {"none": 1}


def in_name(name: str, forms: Mapping[str, tuple[str, str]]) -> Cues:
    """Describes what a gene's name shows, given its id and symbol in each species.

    `hTERT` is human, `Brca1` is spelled as a rodent's, and only the mouse has a `Trp53`.
    """
    if not name.isalnum() and (named := count(name)):
        return tuple(f"beside {species}" for species in named)
    symbols = {symbol.lower() for species, (_, symbol) in forms.items() if species != "human"}
    human = forms.get("human", ("", ""))[1]
    if name.lower() in symbols and name.lower() != human.lower() and not name.isupper():
        return ("rodent symbol", "capitalised")
    if name == human:
        return ("human symbol", "capitals")
    if name.upper() != human and (prefix := _PREFIXED.match(name)):
        return (f"prefix {_PREFIXES[prefix[1]]}",)
    if _CAPITALISED.fullmatch(name):
        return ("capitalised", "rodent spelling") if name.lower() in symbols else ("capitalised",)
    return ("capitals",) if name.isupper() else ()


def beside(text: str, mention: Mention) -> Cues:
    """Describes the species that is named right before a mention, or right after it."""
    before = text[max(0, mention.start - 12) : mention.start].lower().rsplit(None, 1)
    if before and (species := _SPECIES_OF.get(before[-1].encode("ascii", "replace"))):
        return (f"beside {species}",)
    if after := _SPECIES_AFTER.match(text, mention.end):
        return (f"before {after[1]}",)
    return ()
