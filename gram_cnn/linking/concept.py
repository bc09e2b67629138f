"""A concept, and the broad kind of thing that a concept or a mention type stands for."""

import dataclasses
import enum
import functools
import re
from typing import NamedTuple

_KIND_OF_TYPE = {
    "disease": re.compile(r"disease|disorder|^(modifier|compositemention)$"),
    "variant": re.compile(r"variant|mutation|allele|^snps?$"),
    "gene": re.compile(r"gene(?!ral|ric|tic)|protein|^[dr]na$"),
    "chemical": re.compile(r"chem|drug"),
    "cell": re.compile(r"^cell(.?line|.?type)?s?$"),
    "species": re.compile(r"species|organism|taxon"),
}
_PREFIXES = {
    "disease": "doid mondo orpha orphanet hp icd9 icd9cm icd10 icd10cm icd11",
    "gene": "hgnc ncbigene entrez uniprot uniprotkb pr mgi rgd ensg",
    "chemical": "chebi drugbank pubchem chembl rxnorm rxcui atc",
    "cell": "cl clo cellosaurus cvcl",
    "species": "ncbitaxon",
    "variant": "rs dbsnp clinvar",
}
_KIND_OF_PREFIX = {prefix: kind for kind, row in _PREFIXES.items() for prefix in row.split()}
_PREFIX = re.compile(r"([^:_]+)[:_]|(rs|ensg|chembl)\d")


class Source(enum.StrEnum):
    """Where a concept's name comes from, which says how far it can be trusted."""

    NAME = "name"
    SYNONYM = "synonym"
    RELATED = "related"  # Another vocabulary's name for it, or one that is not quite a synonym.
    NARROWER = "narrower"  # The name of a subtype that has no concept of its own.
    LABELLED = "labelled"  # A mention that another linker gave it.


OFFICIAL = (Source.NAME, Source.SYNONYM)


class Traits(NamedTuple):
    """What the standard vocabularies say of a concept, besides its names.

    Attributes:
        group: `peptide` for a chemical that is one, and NCBI's division for a taxon.
        papers: How many are known to name it.
        subtypes: How many of its subtypes have no concept of their own.
        minor: Whether it is one of a vocabulary's many obscure entries.
    """

    group: str = ""
    papers: int = 0
    subtypes: int = 0
    minor: bool = False


@dataclasses.dataclass(slots=True)
class Concept:
    """An entry of a vocabulary.

    Attributes:
        other_ids: Ids that mean the same concept.
        type: The type of mention that names it, such as Disease, if the vocabulary says.
        looser: Names that are less sure than synonyms.
    """

    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()
    type: str = ""
    looser: dict[Source, list[str]] = dataclasses.field(default_factory=dict)
    traits: Traits = dataclasses.field(default_factory=Traits)

    def names(self) -> list[tuple[str, Source]]:
        """Returns each of its names with that name's source."""
        sources = {Source.NAME: [self.name], Source.SYNONYM: self.synonyms, **self.looser}
        return [(name, source) for source, names in sources.items() for name in names]

    def kind(self) -> str | None:
        """Returns the kind that its type or the prefix of its id states."""
        prefix = _PREFIX.match(self.id.lower())
        return kind_of(self.type) or (prefix and _KIND_OF_PREFIX.get(prefix[1] or prefix[2]))


@functools.lru_cache(maxsize=1024)
def kind_of(type_name: str) -> str | None:
    """Returns the broad kind of an entity type: `protein` and `Gene` are both `gene`."""
    lowered = type_name.lower()
    return next((kind for kind, names in _KIND_OF_TYPE.items() if names.search(lowered)), None)
