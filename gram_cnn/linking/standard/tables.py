"""Reads MeSH, Mondo and Cellosaurus as the concepts of diseases, chemicals, species and cells."""

import collections
import csv
import io
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import orjson

from gram_cnn.core.errors import InputError
from gram_cnn.files.compression import opened
from gram_cnn.linking.concept import Concept
from gram_cnn.linking.names import words_of

Files = Mapping[str, Path]
# The names that corpora give each canonical id.
Annotated = Mapping[str, collections.Counter[str]]

_DISEASE_TREES = ("C", "F03")
_OF_ONE_SPECIES = re.compile(r"(?:protein|RNA), [A-Za-z]|, (?:human|mouse|rat)$")
_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{3,})")
_SALT = re.compile(
    r"(?i)(\w{6,}) (?:(?:di)?hydrochloride|mesylate|besylate|maleate|tartrate|sodium|calcium"
    r"|potassium|bromide|succinate|fumarate|citrate|sulfate|phosphate|acetate|tosylate)"
)
_CODE = re.compile(r"(\w[\w -]*\d\w*) (?:compound|peptide)|[a-z]+side ([A-Z]\w+\d)")
_LONGEST_NAME = 100  # Characters. No text uses the systematic names that are longer.
_OTHER_NAME = re.compile(r"([\w-]+) \(([a-z]{6,})\)|([A-Z][A-Z\d]{2,}) - (.+)")


class Heading(NamedTuple):
    """A MeSH descriptor or supplementary record.

    Attributes:
        trees: Its places in MeSH's hierarchy, or those of the descriptors that it is filed under.
    """

    id: str
    name: str
    synonyms: tuple[str, ...]
    trees: list[str]
    taxa: list[str]

    def under(self, *branches: str) -> bool:
        """Whether it lies in one of these branches."""
        return any(tree.startswith(branches) for tree in self.trees)


def rows(path: Path, width: int, separator: str = "\t") -> Iterator[list[str]]:
    """Yields the rows of a table, which must have at least `width` cells."""
    with opened(path) as stream:
        lines = io.TextIOWrapper(stream, "utf-8-sig", errors="replace")
        split = (line.rstrip("\n").split("\t") for line in lines)
        for number, row in enumerate(split if separator == "\t" else csv.reader(lines), 1):
            if len(row) >= width:
                yield row
            elif any(row):
                raise InputError(str(path), number, f"expected {width} cells, not {len(row)}.")


def listed(cell: str, separator: str = "|") -> list[str]:
    """Returns the items of a cell."""
    return cell.split(separator) if cell else []


def mesh(files: Files) -> Iterator[Heading]:
    """Yields MeSH's descriptors, then its supplementary records."""
    trees_of = {}
    for code, name, synonyms, trees, taxa, *_ in rows(files["mesh"], 5):
        trees_of[code] = listed(trees)
        yield Heading(code, name, tuple(listed(synonyms)), trees_of[code], listed(taxa))
    for code, name, synonyms, parents, *_ in rows(files["mesh_supplement"], 4):
        inherited = [tree for parent in parents.split(",") for tree in trees_of.get(parent, ())]
        yield Heading(code, name, tuple(listed(synonyms)), inherited, [])


def _concept(heading: Heading) -> Concept:
    traits = {"supplementary": 1.0} if heading.id[0] == "C" else {}
    return Concept(f"MESH:{heading.id}", heading.name, heading.synonyms, traits=traits)


def diseases(files: Files, annotated: Annotated) -> list[Concept]:
    """Returns MeSH's diseases, with Mondo's names for them and for their narrower kinds."""
    concepts = {
        heading.id: _concept(heading)
        for heading in mesh(files)
        if heading.under(*_DISEASE_TREES) or heading.id in annotated
    }
    try:
        terms = {term["id"]: term for term in orjson.loads(files["mondo"].read_bytes())}
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(str(files["mondo"]), None, f"expected Mondo's terms: {error}") from None

    def references(term: dict, namespace: str) -> list[str]:
        return [x["id"] for x in term.get("xrefs", ()) if x["namespace"] == namespace]

    for concept in concepts.values():  # MeSH's own "Cervical Cancer" is not in these tables.
        names = [name for name, _ in concept.names() if name.endswith(" Neoplasms")]
        concept.looser["cancer"] = [name.replace("Neoplasms", "Cancer") for name in names]
    by_words = {words_of(name): c for c in concepts.values() for name in (*c.synonyms, c.name)}

    def equals(term: dict) -> list[Concept]:
        stated = [concepts[code] for code in references(term, "MESH") if code in concepts]
        alike = by_words.get(words_of(term.get("name", "")))
        return stated or ([alike] if alike else [])

    children: collections.Counter[str] = collections.Counter()
    for term in terms.values():
        for concept in equals(term):
            concept.looser.setdefault("mondo name", []).append(term["name"])
            concept.looser.setdefault("mondo synonym", []).extend(term.get("synonyms", ()))
            concept.other_ids += tuple(f"OMIM:{code}" for code in references(term, "OMIM"))
        if not equals(term):
            names = [term.get("name", ""), *term.get("synonyms", ())]
            for parent in term.get("relations", {}).get("is_a", ()):
                for concept in equals(terms.get(parent, {})):
                    concept.looser.setdefault("narrower", []).extend(names)
                    children[concept.id] += 1
            # MeSH may have the term under one of its synonyms. An acronym is too little to go by.
            alike = (by_words.get(words) for words in map(words_of, names) if len(words) > 1)
            if len(owners := {concept.id: concept for concept in alike if concept}) == 1:
                owners.popitem()[1].looser.setdefault("mondo alike", []).extend(names)
    for concept in concepts.values():  # "Mpox (monkeypox)" and "T2DM - type 2 diabetes" are two.
        pairs = filter(None, (_OTHER_NAME.fullmatch(name) for name, _ in concept.names()))
        concept.looser["half"] = [half for pair in pairs for half in pair.groups() if half]
        if children[concept.id]:  # A parent of many says little of any one.
            concept.traits["narrower kinds"] = round(math.log(children[concept.id]), 1)
    return list(concepts.values())


def chemicals(files: Files, annotated: Annotated) -> Iterator[Concept]:
    """Yields MeSH's chemicals and drugs, without its records for single genes' products."""
    taken = {name.lower() for row in rows(files["mesh"], 5) for name in (row[1], *listed(row[2]))}
    for heading in mesh(files):
        if heading.id in annotated or (
            heading.under("D") and not _OF_ONE_SPECIES.search(heading.name)
        ):
            concept = _concept(heading)
            concept.synonyms = tuple(n for n in concept.synonyms if len(n) <= _LONGEST_NAME)
            # MeSH files imatinib as Imatinib Mesylate.
            if (base := _SALT.fullmatch(heading.name)) and base[1].lower() not in taken:
                concept.looser["base"] = [base[1]]
            elif code := _CODE.fullmatch(heading.name):
                concept.looser["code"] = [code[1] or code[2]]
            yield concept


def species(files: Files, annotated: Annotated) -> list[Concept]:
    """Returns the taxa that MeSH has an id for, and then those that only the corpora have.

    The table sometimes gives a species the id of one strain, or those of several relatives. So the
    corpora's id for its name comes first, and of several ids only one that they confirm is taken.
    """
    usual = {
        taxon: max(given, key=lambda n: (bool(_BINOMIAL.fullmatch(n)), len(n) > 4, given[n], n))
        for taxon, given in sorted(annotated.items(), key=lambda pair: pair[1].total())
        if taxon.isdigit()
    }
    by_name = {name.lower(): taxon for taxon, name in usual.items()}
    names: dict[str, list[str]] = collections.defaultdict(list)
    for _, name, synonyms, _, cell, *_ in rows(files["mesh"], 5):
        if taxa := listed(cell):
            used = sorted(usual.keys() & taxa, key=lambda taxon: (-annotated[taxon].total(), taxon))
            choices = [*used, by_name.get(name.lower()), taxa[0] if len(taxa) == 1 else None]
            if taxon := next(filter(None, choices), None):
                names[taxon] += [name, *listed(synonyms)]
    taken = {name.lower() for each in names.values() for name in [*each, *_with_initial(each)]}
    names |= {
        t: [name] for t, name in usual.items() if t not in names and name.lower() not in taken
    }
    return [
        Concept(f"NCBITaxon:{t}", each[0], tuple(each[1:]), looser={"initial": _with_initial(each)})
        for t, each in names.items()
    ]


def _with_initial(names: list[str]) -> list[str]:
    """Shortens the genus: `E. coli`."""
    binomials = filter(None, map(_BINOMIAL.fullmatch, names))
    return [f"{parts[1]}. {parts[2]}" for parts in binomials if parts[2] != "virus"]


def cell_lines(files: Files, _: Annotated) -> list[Concept]:
    """Returns Cellosaurus's cell lines, each with a measure of the papers that it cites."""
    concepts: dict[str, Concept] = {}
    for text, curie, name, _predicate, _type, papers, *_rest in rows(files["cellosaurus"], 6):
        prefix, _colon, code = curie.partition(":")
        if prefix == "cellosaurus":
            concept = concepts.setdefault(code, Concept(f"CVCL:{code}", name))
            if text != name:
                concept.synonyms += (text,)
            if papers:
                concept.traits["papers"] = round(math.log(2 + papers.count(",")), 1)
    return list(concepts.values())
