"""Adds the families, complexes and peptides of MeSH and FamPlex, and their names for genes."""

import collections
import re
from collections.abc import Container, Iterable

from experiments.vocabularies import gene_sources, sources
from experiments.vocabularies.gene_sources import HUMAN, Entry, Genes
from experiments.vocabularies.sources import Heading
from gram_cnn import Document
from gram_cnn.files import delimited
from gram_cnn.linking.expansion import long_forms
from gram_cnn.linking.genes.table import FAMILY, keys
from gram_cnn.linking.link import NO_CONCEPT
from gram_cnn.linking.names import plain, squeezed, words_in

_PROTEIN_TREES = (
    "D12.776",
    "D12.644",
    "D08.811",
    "D06.472.699",
    "D06.472.317",
    "D05.500",
    "D23.050.301",
    "D23.529",
)
# Cut from a larger protein: amyloid beta, oligopeptides, opioid and glucagon-like peptides.
_PEPTIDE_TREES = ("D12.644.024", "D12.644.456", "D12.644.400.575", "D06.472.317.680.500")
_COMPLEXES = "D05.500"
# Such a heading is named after one member, as in "c-akt", so the family keeps FamPlex's id.
_OF_ONE_ONCOGENE = "Proto-Oncogene Proteins c-"
_PRODUCT_WORDS = re.compile(r"^Proto-Oncogene Proteins? |[ ,]+(?:Protein|Antigen)s?$")


def add(
    genes: Genes, corpora: list[Document], labelled: list[Document], everyday: dict[str, list[str]]
) -> None:
    """Adds the families to `genes`.

    Args:
        corpora, labelled: Documents that annotators labelled, and that a model did.
        everyday: Further names, under a human gene's symbol, a MeSH heading, or `-` for nothing.
    """
    symbols = gene_sources.by_symbol(genes)
    famplex = _read_famplex(genes)
    _add_long_forms(famplex, [*corpora, *labelled])
    families = _read_mesh(genes, famplex, _uses(genes, [*corpora, *labelled]), everyday)
    families += famplex.values()
    nothing = Entry(NO_CONCEPT, FAMILY, "")
    by_name = {name: family for family in families for name in family.names["curated"]}
    by_name[NO_CONCEPT] = nothing
    # A name belongs to one family, or to none if it is, or once was, the symbol of a gene.
    taken = {_key(name) for names in everyday.values() for name in names}
    former_symbols = {name for taxon, name in symbols if taxon == HUMAN}
    nothing.add(
        "curated", *(name for name in _annotated_families(corpora) if not name[-1].isdigit())
    )
    for family in [*families, nothing]:
        names = [n for n in family.names["curated"] if n not in former_symbols]
        family.names["curated"] = [name for name in names if _key(name) not in taken]
        taken.update(map(_key, names))
        genes[family.id] = family
    for concept, names in everyday.items():
        owner = symbols.get((HUMAN, concept)) or by_name[concept]
        owner.add("everyday", *names)


def _key(name: str) -> str:
    return "".join(keys(plain(name))[:1])


def _loose_keys(names: Iterable[str]) -> set[str]:
    return {key for name in names for key in keys(plain(name))[-1:]}


def _read_famplex(genes: Genes) -> dict[str, Entry]:
    """Gives genes the names that FamPlex's curators assigned, and returns its families."""
    by_other_id: dict[str, Entry] = {}
    for row in sources.table("hgnc_entries.tsv"):
        if len(row) > 6 and row[5] in genes:
            by_other_id |= dict.fromkeys([row[1], *row[6].split(", ")], genes[row[5]])
    families: dict[str, Entry] = {}
    path = sources.path("vocabularies/famplex_grounding_map.csv")
    for _, (name, namespace, code, *others) in delimited.read(path, separator=","):
        if namespace == "FPLX":
            label = code.replace("_", " ")
            family = families.setdefault(code, Entry(f"FPLX:{code}", FAMILY, label))
            family.add("curated", name, label if len(label) > 3 else "")  # SP is many things.
        elif namespace in ("UP", "HGNC") and code in by_other_id and "CHEBI" not in others:
            by_other_id[code].add("curated", name)
    return families


def _add_long_forms(famplex: dict[str, Entry], documents: list[Document]) -> None:
    """Adds what several documents say that a family's short name stands for."""
    family_of = {family.symbol.upper(): family for family in famplex.values()}
    counts = collections.Counter(
        (short.upper(), long.lower())
        for document in documents
        if any(mention.text.upper() in family_of for mention in document.entities)
        for short, long in long_forms(document).items()
    )
    for (short, long), count in counts.items():
        if count > 1 and short in family_of:
            # FamPlex's COX is cytochrome c oxidase, whatever the documents mean by it.
            spelled = [name for name in family_of[short].names["curated"] if len(name) > 12]
            if not spelled or set(words_in(long)) & set(words_in(" ".join(spelled))):
                family_of[short].add("curated", long)


def _uses(genes: Genes, documents: list[Document]) -> dict[str, collections.Counter[str]]:
    """Counts the documents that give each key a gene, as its human orthologue, or a family."""
    uses: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for document in documents:
        for text, type_name, given in {(m.text, m.type, m.concept_id) for m in document.entities}:
            gene = genes.get(given or "") if type_name == "Gene" else None
            if gene or type_name == "FamilyName":
                for key in _loose_keys([text]):
                    uses[key][gene.orthologues.get(HUMAN, gene.id) if gene else FAMILY] += 1
    return uses


def _owners(genes: Genes, *kinds: str) -> dict[str, set[str]]:
    """Returns the human genes that have each key among their names from these sources."""
    owners = collections.defaultdict(set)
    for entry in genes.values():
        if entry.taxon == HUMAN:
            for key in _loose_keys(name for kind in kinds for name in entry.names[kind]):
                owners[key].add(entry.id)
    return owners


def _read_mesh(
    genes: Genes,
    famplex: dict[str, Entry],
    uses: dict[str, collections.Counter[str]],
    kept: Container[str],
) -> list[Entry]:
    """Gives each protein's heading to its gene, unless it is in `kept`. Returns the others."""
    official = _owners(genes, "symbol", "name")
    unofficial = _owners(genes, "alias", "previous", "curated", "designation", "mesh")
    famplex_of = {
        key: code
        for code, family in famplex.items()
        for key in _loose_keys(family.names["curated"])
    }
    headings = [heading for heading in sources.descriptors() if heading.under(*_PROTEIN_TREES)]
    parents = {tree.rpartition(".")[0] for heading in headings for tree in heading.trees}
    families = []
    for heading in headings:
        names = [heading.name, *heading.synonyms]
        names = [name for name in names if name == heading.name or ", " not in name]
        bare = _loose_keys([*names, *(_PRODUCT_WORDS.sub("", name) for name in names)])
        codes = {famplex_of[key] for key in bare if famplex_of.get(key) in famplex}
        is_leaf = parents.isdisjoint(heading.trees)
        owner = _sole_owner(_loose_keys([heading.name]), official) or _sole_owner(bare, official)
        if owner is None and is_leaf and not codes and not heading.under(_COMPLEXES):
            owner = _usual_gene(bare, unofficial, uses) or _sole_owner(bare, unofficial)
        is_named_as_family = _loose_keys([heading.name]) <= famplex_of.keys()
        is_group = is_named_as_family or heading.name in kept or heading.under(*_PEPTIDE_TREES)
        if owner and not is_group:
            genes[owner].add("mesh", *names)
        elif len(codes) == 1 and heading.name.startswith(_OF_ONE_ONCOGENE):
            same = famplex[codes.pop()]
            same.add("curated", *names)
            same.other_id = heading.id
        else:
            families.append(_family(heading, names, codes, famplex))
    return families


def _sole_owner(name_keys: set[str], owners: dict[str, set[str]]) -> str | None:
    """Returns the gene that has far more of these names than any other."""
    votes = collections.Counter(gene for key in name_keys for gene in owners.get(key, ()))
    (first, most), (_, next_most) = [*votes.most_common(2), (None, 0), (None, 0)][:2]
    return first if most > 2 * next_most else None


def _usual_gene(
    name_keys: set[str], owners: dict[str, set[str]], uses: dict[str, collections.Counter[str]]
) -> str | None:
    """Returns the gene that nearly all documents mean by these names, unless they are generic."""
    counts: collections.Counter[str] = collections.Counter()
    for key in sorted(name_keys):
        counts.update(uses.get(key, {}))
    for gene, count in counts.most_common(1):
        is_listed = any(gene in owners[key] for key in name_keys)
        is_numbered = all(re.search(r"\d", key) for key in name_keys)
        if gene and count >= max(2, 0.8 * counts.total()) and (is_listed or is_numbered):
            return gene
    return None


def _family(
    heading: Heading, names: list[str], codes: set[str], famplex: dict[str, Entry]
) -> Entry:
    """Returns a heading's entry, which replaces that of the same family in FamPlex."""
    family = Entry(heading.id, FAMILY, heading.name)
    family.add("curated", *names)
    for code in sorted(codes):
        if len(codes) == 1 or squeezed(famplex[code].symbol) in map(squeezed, names):
            same = famplex.pop(code)
            family.add("curated", *same.names["curated"])
            family.other_id = same.id.upper()
    return family


def _annotated_families(corpora: list[Document]) -> list[str]:
    """Returns the names that annotators, where they had the choice, marked as a family's."""
    names: dict[str, str] = {}
    lead: collections.Counter[str] = collections.Counter()
    for document in corpora:
        uses = {(mention.type, _key(mention.text)): mention.text for mention in document.entities}
        if any(type_name == "FamilyName" for type_name, _ in uses):
            for (type_name, key), text in uses.items():
                names.setdefault(key, text)
                lead[key] += (type_name == "FamilyName") - 2 * (type_name == "Gene")
    return [names[key] for key, count in lead.items() if count >= 2]
