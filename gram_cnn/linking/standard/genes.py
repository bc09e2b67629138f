"""Joins HGNC, MGI and RGD into one concept for each gene and its counterparts in mouse and rat."""

import collections
import math
import re
from collections.abc import Iterable, Iterator

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.core.errors import InputError
from gram_cnn.linking import organisms
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.names import keys_of, plain, squeezed
from gram_cnn.linking.standard.tables import Files, Heading, listed, mesh, rows

_HGNC_COLUMNS = (
    "HGNC ID",
    "Approved symbol",
    "Approved name",
    "Alias symbols",
    "Previous symbols",
    "NCBI Gene ID(supplied by NCBI)",
    "UniProt ID(supplied by UniProt)",
    "Mouse genome database ID(supplied by MGI)",
    "Rat genome database ID(supplied by RGD)",
    "Locus type",
)
_RODENTS = {"mouse": ("mgi", "MGI", "|"), "rat": ("rgd", "RGD", ";")}
_PLACEHOLDER = re.compile(r"^(?:Gm|LOC|ENSRNOG)\d{4}|\(")  # A predicted gene, or a transgene.
_PRODUCT = re.compile(r"(.+?)(?: protein| microRNA)?, (human|mouse|rat)")
_ASIDE = re.compile(r" \([^()]*\)")
_PROTEIN_TREES = ("D12.776", "D12.644", "D08.811", "D06.472", "D23")
# Cut from a larger protein: oligopeptides, opioid peptides and glucagon-like peptides.
_PEPTIDE_TREES = ("D12.644.456", "D12.644.400.575", "D06.472.317.680.500")
_EARLY_ID = 12_000  # NCBI numbered the best-studied human genes first.


def genes(files: Files, corpora: list[Document], labelled: list[Document]) -> list[Concept]:
    """Returns the genes, and then the families and peptides, whose names are no gene's."""
    by_id = _human(files)
    concepts = list({concept.id: concept for concept in by_id.values()}.values())
    concepts += _add_rodents(files, by_id, concepts)
    families = _add_famplex_names(files, by_id)
    groups = list(_add_mesh_names(mesh(files), concepts, families))
    _add_ncbi_ids(concepts, [*corpora, *labelled])
    return [*concepts, *groups, *families, _annotated_families(corpora)]


def _add(concept: Concept, source: str, names: Iterable[str]) -> None:
    concept.looser.setdefault(source, []).extend(names)


def _human(files: Files) -> dict[str, Concept]:
    """Maps the symbol, protein ids and rodent ids of each human gene to it."""
    table = rows(files["hgnc"], len(_HGNC_COLUMNS))
    header = next(table, [])
    if absent := [name for name in _HGNC_COLUMNS if name not in header]:
        raise InputError(str(files["hgnc"]), 1, f"expected the column {absent[0]!r}.")
    columns = [header.index(name) for name in _HGNC_COLUMNS]
    by_id: dict[str, Concept] = {}
    for row in table:
        row += [""] * (len(header) - len(row))
        hgnc, symbol, name, aliases, previous, ncbi, *others, locus = (row[i] for i in columns)
        if not ncbi.isdigit():
            continue
        gene = Concept(f"NCBIGene:{ncbi}", symbol, tuple({name: 0, _ASIDE.sub("", name): 0}))
        gene.forms["human"] = Concept(gene.id, symbol, other_ids=(hgnc,))
        gene.looser = {"alias": listed(aliases, ", "), "previous": listed(previous, ", ")}
        gene.traits = {"aliases": round(math.log1p(len(gene.looser["alias"])), 1)}
        if int(ncbi) < _EARLY_ID:
            gene.traits["early"] = 1
        if "protein product" not in locus and "micro" not in locus:
            gene.traits["not coding"] = 1
        by_id[symbol] = gene
        for other in listed(", ".join(filter(None, others)), ", "):
            by_id.setdefault(other, gene)
    return by_id


def _add_rodents(files: Files, by_id: dict[str, Concept], human: list[Concept]) -> list[Concept]:
    """Gives human genes their rodent forms, and returns the genes that only rodents have."""
    by_symbol = {gene.name.upper(): gene for gene in human}
    own = []
    for species, (table, prefix, separator) in _RODENTS.items():
        entries = [row for row in rows(files[table], 3) if row[0].isdigit()]
        # Of several counterparts, the one with the human gene's symbol comes first.
        for code, symbol, synonyms, *_ in sorted(entries, key=lambda r: r[1].upper() not in by_id):
            form = Concept(f"{prefix}:{code}", symbol)
            gene = by_id.get(form.id) or by_symbol.get(symbol.upper())
            if gene is None and _PLACEHOLDER.search(symbol):
                continue
            if gene is None or species in gene.forms:
                gene = Concept(form.id, symbol, traits={"not human": 1})
                by_symbol.setdefault(symbol.upper(), gene)
                own.append(gene)
            gene.forms[species] = form
            _add(gene, "rodent symbol", [symbol])
            _add(gene, "rodent alias", listed(synonyms, separator))
    return own


def _add_mesh_names(
    headings: Iterable[Heading], concepts: list[Concept], families: list[Concept]
) -> Iterator[Concept]:
    """Gives genes MeSH's names for their products, and yields its peptides and known families."""
    by_symbol: dict[tuple[str, str], Concept] = {}
    by_name: dict[str, list[Concept]] = collections.defaultdict(list)
    for gene in concepts:
        for species, form in gene.forms.items():
            by_symbol[species, form.name.upper()] = gene
        for name in gene.looser.get("previous", ()):
            by_symbol.setdefault(("human", name.upper()), gene)
        for key in {key for name in gene.synonyms for key in keys_of(plain(name))}:
            by_name[key].append(gene)
    descriptors = []
    for heading in headings:
        names = [heading.name, *heading.synonyms]
        if product := _PRODUCT.fullmatch(heading.name):
            if owner := by_symbol.get((product[2], product[1].upper())):
                bare = [part[1] if (part := _PRODUCT.fullmatch(n)) else n for n in names[1:]]
                bare += [_ASIDE.sub("", name) for name in bare]
                _add(owner, "mesh" if product[2] == "human" else "rodent mesh", bare)
                owner.traits[f"mesh {product[2]}"] = 1
        elif heading.id[0] == "D" and heading.under(*_PEPTIDE_TREES):
            yield _family(heading)
        elif heading.under(*_PROTEIN_TREES):
            descriptors.append(heading)
    # A heading for all species belongs to a gene if no other has one of its names or symbols.
    known = {squeezed(plain(name)) for family in families for name in family.synonyms}
    for heading in descriptors:
        names = [heading.name, *heading.synonyms]
        owners = [gene for n in names for key in keys_of(plain(n)) for gene in by_name.get(key, ())]
        symbols = (n.removesuffix(" Protein") for n in names if n.endswith(" Protein"))
        owners += filter(None, (by_symbol.get(("human", symbol)) for symbol in symbols))
        if len({gene.id for gene in owners}) == 1:
            _add(owners[0], "mesh heading", names)
        elif squeezed(plain(heading.name)) in known:
            yield _family(heading)


def _family(heading: Heading) -> Concept:
    return Concept(f"MESH:{heading.id}", heading.name, heading.synonyms, traits={"family": 1})


def _add_famplex_names(files: Files, by_id: dict[str, Concept]) -> list[Concept]:
    """Gives genes the names that FamPlex's curators assigned, and returns its families."""
    families: dict[str, Concept] = {}
    for text, namespace, code, *others in rows(files["famplex"], 3, ","):
        if namespace == "FPLX":
            family = Concept(f"FPLX:{code}", text, traits={"family": 1})
            families.setdefault(code, family).synonyms += (text,)
        elif namespace in ("UP", "HGNC") and code in by_id and "CHEBI" not in others:
            _add(by_id[code], "curated", [text])
    return list(families.values())


def _annotated_families(corpora: list[Document]) -> Concept:
    """Gathers the names that annotators, where they had the choice, marked as a family's."""
    names: dict[str, str] = {}
    lead: collections.Counter[str] = collections.Counter()
    for document in corpora:
        uses = {(m.type, squeezed(plain(m.text))): m.text for m in document.entities}
        if any(type_name == "FamilyName" for type_name, _ in uses):
            for (type_name, key), text in uses.items():
                names.setdefault(key, text)
                lead[key] += (type_name == "FamilyName") - 2 * (type_name == "Gene")
    chosen = tuple(names[key] for key, count in lead.items() if count >= 2)
    return Concept("FPLX:other", "", chosen, traits={"family": 1})


def _add_ncbi_ids(concepts: list[Concept], corpora: Iterable[Document]) -> None:
    """Gives rodent genes the NCBI ids that annotators gave them in papers on that rodent alone."""
    human = {concept_ids.canonical(gene.id) for gene in concepts if "human" in gene.forms}
    official: dict[str, set[int]] = collections.defaultdict(set)
    other: dict[str, set[int]] = collections.defaultdict(set)
    for number, gene in enumerate(concepts):
        if "not human" not in gene.traits:
            for name, source in gene.names():
                sure = source in ("name", "synonym", "rodent symbol", "curated")
                (official if sure else other)[squeezed(plain(name))].add(number)
        else:
            other[squeezed(gene.name)].add(number)
    votes: collections.Counter[tuple[str, int, str]] = collections.Counter()
    for document in corpora:
        named = organisms.count(document.text).keys() - {"human"}
        if len(named) != 1 or (species := named.pop()) not in _RODENTS:
            continue
        mentions = [m for m in document.entities if kind_of(m.type) == "gene"]
        for text, given in {(m.text, m.concept_id or "") for m in mentions}:
            key = squeezed(plain(text))
            owners = official.get(key) or other.get(key, set())
            if given.isdigit() and given not in human and len(owners) == 1:
                votes[given, min(owners), species] += 1 + (key in official)
    taken = set()
    for (ncbi, number, species), _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0])):
        form = concepts[number].forms.get(species)
        if form and not form.other_ids and ncbi not in taken:
            form.id, form.other_ids = f"NCBIGene:{ncbi}", (form.id,)
        taken.add(ncbi)
