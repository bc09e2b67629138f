"""The names that correct the model's labels, and finding them in text."""

import collections
import enum
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments.recipe.names import rows
from experiments.vocabularies import sources
from gram_cnn import Document
from gram_cnn.text.folding import fold

Key = tuple[str, ...]


class Group(enum.Enum):
    """What a name is. A name in several groups belongs to the first."""

    DRUG_CLASS = enum.auto()
    DISEASE = enum.auto()
    SUBSTANCE = enum.auto()
    SYMPTOM = enum.auto()  # No vocabulary has it, but text lists it among diseases.
    PROCESS = enum.auto()  # Physiology and procedures, which are no disease.
    BRAND = enum.auto()
    SPECIES = enum.auto()


# Branches of MeSH that correct nothing: proteins and amino acids, nucleic acids, diseases of
# animals, attributes of disease, chromosomes, and stress.
_LEFT_ALONE = (
    *("D05", "D08", "D12", "D13", "D23"),
    *("C22", "C23.550.291", "C23.550.210", "F01.145.126.990"),
)
_BRANCHES = {
    Group.DRUG_CLASS: ("D27.505",),
    Group.DISEASE: ("C", "F03", "F01.145.126"),
    Group.SUBSTANCE: ("D02", "D03", "D04", "D06", "D10"),
    Group.PROCESS: ("G03", "G04", "G07", "G08", "G09", "G10", "G11", "G12", "G13", "G14", "E03"),
}
_WORD = re.compile(r"(?:(?:[Aa]nti|[Nn]on|[Pp]ost|[Ss]ide)[- ])*[^\W_]+")
_JOINS = frozenset({" ", "-", "'", "’", "\u2010", "\u2011", "\u2013"})
_SAME_WORDS = {
    "drug": "agent",
    "medication": "agent",
    "blocker": "antagonist",
    "blockader": "antagonist",
    "sideeffect": "symptom",
}
_OPTIONAL_WORD = "receptor"
_QUALIFIER = re.compile(r"^(?:Adrenergic|Histamine|Serotonin) (?=\S*(?:\d|alpha|beta))")
_ADJECTIVE_AGENT = re.compile(r"([\w-]+(?:ic|ive|ant|al|oid|ory)) Agents")
_BINOMIAL = re.compile(r"[A-Z][a-z]{2,} [a-z]{4,}")
_LIST_ITEM = re.compile(r", ([a-z]{4,}(?: [a-z]{3,}){0,2})(?:,|,? and|,? or) ")
_LEAST_LISTINGS = 2
_LONGEST_NAME = 8  # Words.


@functools.cache
def _stem(word: str) -> str:
    """Spells a word without case, plural or British vowels: `Anti-Emetics` is `antiemetic`."""
    stem = re.sub("[ao]e", "e", re.sub("[- ]", "", fold(word).lower()))
    stem = re.sub(r"(?<=\w{3}[^siu])s$", "", stem)
    return _SAME_WORDS.get(stem, stem)


def key_of(name: str) -> Key:
    """Returns what the spellings of a name have in common."""
    stems = [_stem(word) for word in _WORD.findall(name)]
    return (*(stem for stem in stems[:-1] if stem != _OPTIONAL_WORD), *stems[-1:])


def _as_in_prose(name: str) -> str:
    """Drops the capital that MeSH gives each word."""
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), name)


def _class_names(name: str) -> Iterator[str]:
    """Yields a class's name, and the shorter ones that authors use."""
    if name.endswith(("Effect", "Effects", "Action", "Actions")):
        return
    yield name
    yield _QUALIFIER.sub("", name)
    if (adjective := _ADJECTIVE_AGENT.fullmatch(name)) and name.startswith("Anti"):
        yield adjective[1] + "s"


def _mesh(folder: Path) -> Iterator[tuple[Group, str]]:
    for _id, heading, synonyms, places, *_ in rows(folder / "mesh_id_label_mappings.tsv"):
        trees = places.split("|")
        groups = [g for g, tops in _BRANCHES.items() if any(t.startswith(tops) for t in trees)]
        if not groups or any(tree.startswith(_LEFT_ALONE) for tree in trees):
            continue
        for name in (heading, *synonyms.split("|")):
            # "Analgesics, Opioid" is also "opioid analgesics".
            name = " ".join(reversed(name.split(", "))) if name == heading else name
            is_acronym = name.isupper() and groups[0] is not Group.DRUG_CLASS
            if len(name) >= 5 and "," not in name and not is_acronym:
                names = _class_names(name) if groups[0] is Group.DRUG_CLASS else [name]
                yield from ((groups[0], _as_in_prose(each)) for each in names)


def _everyday_classes() -> Iterator[str]:
    """Yields such plurals as "opioids", which MeSH's table lacks as they are no strict synonyms."""
    headings = [h.name for h in sources.descriptors() if h.under(*_BRANCHES[Group.DRUG_CLASS])]
    classes, listed = set(map(str.lower, headings)), sources.everyday_names("chemical")
    for heading in headings:
        yield from (name for name in listed.get(heading, ()) if name.endswith("s"))
    for name, generic in sources.table("drug_names.tsv.xz"):
        if generic in classes and re.fullmatch("[a-z]{5,}s", name):
            yield name


def _brands(folder: Path, words: collections.Counter[str]) -> Iterator[tuple[str, str]]:
    """Yields brands with their generic names, but no foreign spellings or ordinary words."""
    for name, generic, *_ in rows(folder / "drug_names.tsv.xz"):
        is_drug = re.fullmatch(r"[a-z]{6,}( [a-z]+){0,2}", generic) and not generic.endswith("s")
        is_own_word = re.fullmatch("[a-z]{5,11}", name) and name[:4] != generic[:4]
        if is_drug and is_own_word and words[name] <= words[name.capitalize()] / 2:
            yield name.capitalize(), generic


def _species(folder: Path) -> Iterator[str]:
    for _id, _rank, _division, name, *_ in rows(folder / "taxa.tsv.xz"):
        if _BINOMIAL.fullmatch(name):
            yield name


def _symptoms(documents: Iterable[Document]) -> Iterator[str]:
    """Yields what lists hold between two diseases, and diseases that are called symptoms."""
    listings = collections.Counter[str]()
    for document in documents:
        diseases = [mention for mention in document.entities if mention.type == "Disease"]
        for first, second in itertools.pairwise(diseases):
            if item := _LIST_ITEM.fullmatch(document.text, first.end, second.start):
                listings[item[1]] += 1
        listings.update(m.text for m in diseases if re.fullmatch("[a-z]+ symptoms", m.text))
    return (name for name, count in listings.items() if count >= _LEAST_LISTINGS)


def _ordinary() -> set[Key]:
    lines = Path(__file__).with_name("ordinary.txt").read_text("utf-8").splitlines()
    return {key_of(name) for line in lines if line[:1] != "#" for name in line.split(", ")}


class Vocabulary:
    """Names by group.

    Attributes:
        names: Each group's names, as prose would spell them.
        generic_names: Those of the drugs that have a brand.
    """

    def __init__(self, folder: Path, labelled: list[Document]) -> None:
        words = collections.Counter(word for d in labelled for word in d.text.split())
        found = collections.defaultdict[Group, set[str]](set)
        for group, name in _mesh(folder):
            found[group].add(name)
        found[Group.DRUG_CLASS].update(_everyday_classes())
        found[Group.SYMPTOM].update(_symptoms(labelled))
        brands = dict(_brands(folder, words))
        found[Group.BRAND].update(brands)
        self.generic_names = set(brands.values())
        self._species = set(_species(folder))
        self._groups: dict[Key, Group] = {}
        self.names: dict[Group, list[str]] = {group: [] for group in Group}
        ordinary = _ordinary()
        for group in Group:
            for name in sorted(found[group]):
                key = key_of(name)
                if key not in ordinary and self._groups.setdefault(key, group) is group:
                    self.names[group].append(name)
        self.names[Group.SPECIES] = sorted(self._species)
        self._openings = {key[:size] for key in self._groups for size in range(1, len(key) + 1)}

    def group_of(self, name: str) -> Group | None:
        """Returns the group of a whole name."""
        return Group.SPECIES if name in self._species else self._groups.get(key_of(name))

    def find(self, text: str) -> Iterator[tuple[int, int, Group]]:
        """Yields the start, end and group of the longest name at each place."""
        for binomial in _BINOMIAL.finditer(text):
            if binomial[0] in self._species:
                yield *binomial.span(), Group.SPECIES
        words, reached = list(_WORD.finditer(text)), 0
        for number, word in enumerate(words):
            if (_stem(word[0]),) not in self._openings or word.start() < reached:
                continue
            if names := list(self._opening(text, words[number : number + _LONGEST_NAME])):
                reached, group = names[-1]
                yield word.start(), reached, group

    def _opening(self, text: str, words: list[re.Match[str]]) -> Iterator[tuple[int, Group]]:
        """Yields the end and group of each name that `words` begin with, shortest first."""
        key: Key = ()
        for before, word in zip([None, *words], words, strict=False):
            if before and text[before.end() : word.start()] not in _JOINS:
                return
            stem = _stem(word[0])
            if group := self._groups.get((*key, stem)):
                yield word.end(), group
            if stem != _OPTIONAL_WORD:
                key = (*key, stem)
            if key not in self._openings:
                return
