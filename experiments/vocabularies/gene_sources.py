"""Gathers each organism's genes, their names and their orthologues from the published tables."""

import collections
import dataclasses
import re
from collections.abc import Iterator

from experiments.vocabularies import sources
from gram_cnn.files import plain_text
from gram_cnn.linking.genes import gene_info
from gram_cnn.linking.genes.table import FAMILY

HUMAN, MOUSE, RAT, ZEBRAFISH = "9606", "10090", "10116", "7955"
FLY, YEAST, WORM, ARABIDOPSIS, FISSION_YEAST = "7227", "4932", "6239", "3702", "4896"
WITH_OWN_SPELLINGS = (MOUSE, RAT, ZEBRAFISH)
# Chicken, cattle, dog, rhesus macaque and Xenopus tropicalis have only their orthologues.
VERTEBRATES = (HUMAN, *WITH_OWN_SPELLINGS, "9031", "9913", "9615", "9544", "8364")
_TAXA = (*VERTEBRATES, FLY, YEAST, WORM, ARABIDOPSIS, FISSION_YEAST)
_GENE_INFO = {
    "Homo_sapiens": HUMAN,
    "Mus_musculus": MOUSE,
    "Danio_rerio": ZEBRAFISH,
    "Drosophila_melanogaster": FLY,
    "Saccharomyces_cerevisiae": YEAST,
}
_YEAST_STRAIN = "559292"
_IN_MESH = {
    "human": HUMAN,
    "mouse": MOUSE,
    "rat": RAT,
    "zebrafish": ZEBRAFISH,
    "Drosophila": FLY,
    "S cerevisiae": YEAST,
    "C elegans": WORM,
    "Arabidopsis": ARABIDOPSIS,
    "S pombe": FISSION_YEAST,
}
_IN_MIRBASE = {"rno": RAT, "cel": WORM, "bta": "9913", "gga": "9031"}
_PRODUCT = re.compile(rf"(.+?)(?: protein| microRNA)?, ({'|'.join(_IN_MESH)})")
_PLACEHOLDER = re.compile(r"^(?:Gm|LOC|ENSRNOG|RGD|CR)\d{4}|Rik$|[(:]\w{5}|^NEWENTRY")
# Clones, accessions, transcripts and alleles, by which no paper calls a gene.
_UNUSED_NAME = re.compile(
    r"^(?!CG)[A-Za-z]{1,4}\d{5,}|Rik$|[:\\]|-P[A-Z]$|^(?:DKFZ|anon|Dmel|etID|l\(\d\)\w{5})"
    r"|^f[a-z]\d\d[a-h]\d\d|^(?:epididymis|testi\w+) (?:secretory|luminal|tissue)|^.{70}|^\d*$"
    r"|^(?:LOW QUALITY|novel|putative|similar to|predicted gene|RIKEN|cDNA|expressed sequence)"
)
_LOCUS_TAG = re.compile(r"AT[1-5CM]G\d+|SP[A-Z]{2}\w+\.\d+c?|[A-Z\d]+\.\d+")
_ASIDE = re.compile(r" \([^()]*\)")
_FEWEST_AGREEING = 4  # Databases, for the orthologue of an invertebrate.


@dataclasses.dataclass
class Entry:
    """A gene, with its names by their source, and its orthologue in each taxon."""

    id: str
    taxon: str
    symbol: str
    other_id: str = ""
    names: dict[str, list[str]] = dataclasses.field(
        default_factory=lambda: collections.defaultdict(list)
    )
    orthologues: dict[str, str] = dataclasses.field(default_factory=dict)

    def add(self, source: str, *names: str) -> None:
        """Adds names, and those of a gene also without their words in brackets."""
        for name in names:
            if name and (source == "symbol" or not _UNUSED_NAME.search(name)):
                bare = name if self.taxon == FAMILY else _ASIDE.sub("", name)
                self.names[source] += dict.fromkeys([name, bare])


Genes = dict[str, Entry]


def table(name: str) -> Iterator[list[str]]:
    """Yields the rows of a file in `genes`."""
    return (
        line.rstrip("\n").split("\t") for line in plain_text.lines(sources.path(f"genes/{name}"))
    )


def by_symbol(genes: Genes) -> dict[tuple[str, str], Entry]:
    """Finds each gene by its taxon and its symbol in capitals, or else by a former symbol."""
    found: dict[tuple[str, str], Entry] = {}
    for source in ("symbol", "previous"):
        for entry in genes.values():
            for name in entry.names[source]:
                found.setdefault((entry.taxon, name.upper()), entry)
    return found


def read() -> Genes:
    """Returns the genes of all organisms by their ids."""
    genes: Genes = {}
    _add_ncbi(genes)
    _add_hgnc(genes)
    _add_orthologues(genes)
    _add_homologene(genes)
    _add_mirbase(genes)
    _add_rgd(genes)
    _pair_namesakes(genes)
    for entry in genes.values():  # Papers leave out which copy of a microRNA's gene they mean.
        if first_copy := re.fullmatch(r"(?i)(mir\w+?)(?:-1|a|a-1)", entry.symbol):
            entry.add("curated", first_copy[1])
    _add_mesh_products(genes)
    return genes


def _entry(genes: Genes, gene_id: str, taxon: str, symbol: str) -> Entry:
    if gene_id not in genes:
        genes[gene_id] = Entry(gene_id, taxon, symbol)
        if not _PLACEHOLDER.search(symbol):
            genes[gene_id].add("symbol", symbol)
    return genes[gene_id]


def _pair(human: Entry, other: Entry) -> None:
    """Makes two genes orthologues, on each side that has none yet."""
    human.orthologues.setdefault(other.taxon, other.id)
    other.orthologues.setdefault(HUMAN, human.id)


def _add_ncbi(genes: Genes) -> None:
    studied = {gene for gene, papers in list(table("human_papers.tsv.xz"))[1:] if int(papers) > 9}
    for name, taxon in _GENE_INFO.items():
        for record in gene_info.records(sources.path(f"genes/{name}.gene_info.gz")):
            kind, symbol = record["type_of_gene"], record["symbol"]
            official = record["symbol_from_nomenclature_authority"]
            if official not in ("-", symbol):  # NCBI calls the mitochondrial MT-CO2 COX2.
                record["synonyms"] += f"|{symbol}"
                record["symbol"] = symbol = official
            is_gene = kind in ("protein-coding", "ncRNA") or (
                record["geneid"] in studied and kind not in ("unknown", "biological-region")
            )
            is_named = taxon == FLY or not _PLACEHOLDER.search(symbol)
            if record["tax_id"] in (taxon, _YEAST_STRAIN) and is_gene and is_named:
                entry = _entry(genes, record["geneid"], taxon, symbol)
                for source, other_name in gene_info.names_of(record):
                    entry.add(source, other_name)
                if mgi := re.search(r"MGI:\d+", record["dbxrefs"]):
                    entry.other_id = mgi[0]


def _add_hgnc(genes: Genes) -> None:
    """HGNC's table is newer than NCBI's, so its symbols stand."""
    for row in sources.table("hgnc_entries.tsv"):
        hgnc, symbol, name, _, aliases, ncbi, _, _, _, previous, _, locus, *_ = [*row, *[""] * 12]
        if ncbi in genes or (ncbi.isdigit() and "protein product" in locus):
            entry = _entry(genes, ncbi, HUMAN, symbol)
            entry.add("previous", *entry.names.pop("symbol", ()), *previous.split(", "))
            entry.symbol, entry.other_id = symbol, hgnc
            entry.add("symbol", symbol)
            entry.add("name", name)
            entry.add("alias", *aliases.split(", "))


def _add_orthologues(genes: Genes) -> None:
    """Pairs the genes on which most databases agree."""
    _, *rows = table("orthologues.tsv.xz")
    for taxon, gene_id, symbol, human_id, agreeing in sorted(rows, key=lambda row: -int(row[4])):
        if gene_id.isdigit() and (gene_id in genes or taxon in (RAT, WORM)):
            entry = _entry(genes, gene_id, taxon, symbol)
            if human_id in genes and (taxon in VERTEBRATES or int(agreeing) >= _FEWEST_AGREEING):
                _pair(genes[human_id], entry)


def _add_homologene(genes: Genes) -> None:
    """Adds the organisms that no other table has. A symbol that a newer table has is left to it."""
    groups = collections.defaultdict(list)
    for group, *member in table("homologene.tsv.xz"):
        groups[group].append(member)
    newer = by_symbol(genes)
    for members in groups.values():
        humans = [genes[i] for _, taxon, i in members if taxon == HUMAN and i in genes]
        for symbol, taxon, gene_id in members:
            if taxon not in _TAXA or taxon in _GENE_INFO.values():
                continue
            if gene_id in genes:
                genes[gene_id].add("previous", symbol)
            elif (taxon, symbol.upper()) not in newer and not _PLACEHOLDER.search(symbol):
                entry = _entry(genes, gene_id, taxon, symbol)
                if taxon in VERTEBRATES and len(humans) == 1:
                    _pair(humans[0], entry)


def _add_mirbase(genes: Genes) -> None:
    for _, name, database, gene_id, symbol in sources.table("mirbase.tsv"):
        prefix, _, bare = name.partition("-")
        if database == "ENTREZGENE" and prefix in _IN_MIRBASE:
            _entry(genes, gene_id, _IN_MIRBASE[prefix], symbol or bare).add("alias", bare)


def _add_rgd(genes: Genes) -> None:
    """Gives rat genes their synonyms. One whose NCBI id is unknown goes by RGD's."""
    known = by_symbol(genes)
    for code, symbol, synonyms, *_ in sources.table("rgd_entries.tsv"):
        entry = known.get((RAT, symbol.upper()))
        is_gene = (HUMAN, symbol.upper()) in known or (MOUSE, symbol.upper()) in known or synonyms
        if entry is None and code.isdigit() and is_gene and not _PLACEHOLDER.search(symbol):
            # The gene may have been renamed since the table of orthologues was made.
            former = [known.get((RAT, name.upper())) for name in synonyms.split(";")]
            renamed = [
                each for each in former if each and (HUMAN, each.symbol.upper()) not in known
            ]
            is_renamed = renamed and (HUMAN, symbol.upper()) in known
            entry = renamed[0] if is_renamed else _entry(genes, f"RGD:{code}", RAT, symbol)
        if entry:
            entry.other_id = entry.other_id or f"RGD:{code}"
            entry.add("alias", symbol, *synonyms.split(";"))


def _pair_namesakes(genes: Genes) -> None:
    """A vertebrate's gene that has a human gene's symbol is its orthologue."""
    human = {entry.symbol.upper(): entry for entry in genes.values() if entry.taxon == HUMAN}
    for entry in genes.values():
        if entry.taxon in VERTEBRATES[1:] and (namesake := human.get(entry.symbol.upper())):
            namesake.orthologues[entry.taxon] = entry.id
            entry.orthologues[HUMAN] = namesake.id


def _add_mesh_products(genes: Genes) -> None:
    """Gives genes the names of records such as `EIN3 protein, Arabidopsis`.

    HomoloGene lacks many genes of the worm, Arabidopsis and fission yeast. These go by MeSH's id.
    """
    known = by_symbol(genes)
    for heading in sources.headings():
        product = _PRODUCT.fullmatch(heading.name)
        if not product or not re.search(" protein,| microRNA,", heading.name):
            continue
        taxon, symbol = _IN_MESH[product[2]], product[1].replace("MIRN", "MIR")
        names = [part[1] for name in heading.synonyms if (part := _PRODUCT.fullmatch(name))]
        has_few_names = taxon in (WORM, ARABIDOPSIS, FISSION_YEAST)
        tried = [symbol, *names] if has_few_names else [symbol]
        entry = next(filter(None, (known.get((taxon, name.upper())) for name in tried)), None)
        if entry is None and has_few_names:
            entry = _entry(genes, heading.id, taxon, symbol.lower() if taxon == WORM else symbol)
        if entry:
            if has_few_names and _LOCUS_TAG.fullmatch(entry.symbol) and " " not in symbol:
                entry.symbol = symbol.lower() if taxon == WORM else symbol
            entry.add("alias", symbol)
            entry.add("mesh", *names)
