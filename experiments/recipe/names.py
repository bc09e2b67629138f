"""The names in the public vocabularies, sorted into classes, and what they say of each word."""

import collections
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gram_cnn.files import delimited
from gram_cnn.text.folding import fold

# MeSH's proteins lie between genes and chemicals, and its other headings are none of the types.
CLASSES = ("CellLine", "Chemical", "Disease", "Gene", "Species", "protein", "other")
_BRANCHES = {
    "protein": ("D08.811", "D12.776", "D12.644.276", "D12.644.360", "D23.050", "D23.529"),
    "Chemical": ("D0", "D1", "D26", "D27"),
    "Disease": ("C", "F03"),
    "Species": ("B",),
}
_WORD = re.compile(r"[^\W_]+")
_COMMON = 20  # A word in this many names of a class is typical of it.


def words(name: str) -> list[str]:
    """Returns a name's tokens in lower case, without punctuation."""
    return _WORD.findall(fold(name).lower())


def rows(path: Path, separator: str = "\t") -> Iterator[list[str]]:
    """Yields the rows of a table in the vocabularies' folder."""
    return (cells for _, cells in delimited.read(path, separator=separator))


def _mesh(folder: Path) -> Iterator[tuple[str, list[str]]]:
    kinds = {}
    for concept, name, synonyms, branches, *_ in rows(folder / "mesh_id_label_mappings.tsv"):
        trees = branches.split("|")
        fitting = (k for k, tops in _BRANCHES.items() if any(t.startswith(tops) for t in trees))
        kinds[concept] = next(fitting, "other")
        yield kinds[concept], [name, *synonyms.split("|")]
    for _id, name, synonyms, headings, *_ in rows(folder / "mesh_supp_id_label_mappings.tsv"):
        yield kinds.get(re.split("[,|]", headings)[0], "other"), [name, *synonyms.split("|")]


def _entries(folder: Path) -> Iterator[tuple[str, list[str]]]:
    yield from _mesh(folder)
    for row in rows(folder / "hgnc_entries.tsv"):
        if row[3] == "Approved":
            yield "Gene", [row[1], row[2], *row[4].split(", "), *row[9].split(", ")]
    for table in ("mgi_entries.tsv", "rgd_entries.tsv"):
        for row in itertools.islice(rows(folder / table), 1, None):
            if not re.fullmatch(r"(Gm|LOC|RGD)\d+|\w+Rik\d?", row[1]):  # Placeholders.
                yield "Gene", [row[1], *re.split("[|;]", row[2])]
    for row in rows(folder / "famplex_grounding_map.csv", ","):
        if {"FPLX", "HGNC", "UP"}.intersection(row[1::2]):
            yield "Gene", row[:1]
    for entry in json.loads((folder / "mondo.json").read_bytes()):
        yield "Disease", [entry["name"], *entry.get("synonyms", ())]
    for row in rows(folder / "cell.ssslm.tsv.gz"):
        if row[1].startswith("cellosaurus:"):
            yield "CellLine", row[:1]


def read(folder: Path) -> dict[str, list[str]]:
    """Returns each class's names, but not the inverted ones, such as `Carcinoma, Renal`."""
    found: dict[str, set[str]] = {kind: set() for kind in CLASSES}
    for kind, names in _entries(folder):
        found[kind].update(name for name in names if 1 < len(name) < 80 and ", " not in name)
    return {kind: sorted(names) for kind, names in found.items()}


def word_classes(names: Mapping[str, Iterable[str]]) -> dict[str, int]:
    """Returns four bits a class: a whole name, part of one, the end of one, and part of many."""
    bits: dict[str, int] = collections.defaultdict(int)
    for number, kind in enumerate(CLASSES):
        whole, last, parts = set(), set(), collections.Counter[str]()
        for tokens in filter(None, map(words, names[kind])):
            # `IL-2` is also written `IL2`.
            if len(tokens) == 1 or (len(tokens) <= 3 and sum(map(len, tokens)) <= 8):
                whole.add("".join(tokens))
            if len(tokens) > 1:
                parts.update(tokens)
                last.add(tokens[-1])
        common = (word for word, count in parts.items() if count >= _COMMON)
        for place, members in enumerate((whole, parts, last, common), 4 * number):
            for word in members:
                bits[word] |= 1 << place
    return bits
