"""A concept, and the broad kind of thing that a concept or a mention type stands for."""

import collections
import dataclasses
import functools
import re
from collections.abc import Sequence

_KIND_OF_TYPE = {
    "disease": re.compile(r"disease|disorder|^(modifier|compositemention)$"),
    "gene": re.compile(r"gene(?!ral|ric|tic)|protein|^[dr]na$"),
    "chemical": re.compile(r"chem|drug"),
    "cell": re.compile(r"^cell(.?line|.?type)?$"),
}
_KIND_OF_PREFIX = {
    **dict.fromkeys(["doid", "mondo", "orpha", "orphanet", "hp", "icd10", "icd10cm"], "disease"),
    **dict.fromkeys(["hgnc", "ncbigene", "entrez", "uniprot", "uniprotkb", "pr"], "gene"),
    **dict.fromkeys(["chebi", "drugbank", "pubchem", "chembl"], "chemical"),
    **dict.fromkeys(["cl", "clo", "cellosaurus"], "cell"),
}
# The last word of a name, or of its first part where it is inverted: "Anemia, Sickle Cell".
_DISEASE_NAME = re.compile(
    r"[^,]*(disease|syndrome|disorder|cancer|neoplasm|tumou?r|deficiency|infection|diabetes"
    r"|mellitus|failure|itis|osis|emia|oma|pathy|trophy|plasia|uria|ataxia|ectasia|philia)s?"
    r"( type)?( \d+\w?| [ivx]+| \w)?(,|$)",
    re.IGNORECASE,
)


@dataclasses.dataclass(slots=True)
class Concept:
    """An entry of a vocabulary.

    Attributes:
        other_ids: Ids that mean the same concept.
        type: The type of mention that names it, such as Disease, if the vocabulary says.
    """

    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()
    type: str = ""

    def names(self) -> tuple[str, ...]:
        """Returns the name and the synonyms."""
        return (self.name, *self.synonyms)

    def kind(self) -> str | None:
        """Says whether it is a disease, gene, chemical or cell, where its entry shows that."""
        stated = kind_of(self.type) or _KIND_OF_PREFIX.get(self.id.partition(":")[0].lower())
        return stated or ("disease" if _DISEASE_NAME.match(self.name) else None)


@functools.lru_cache(maxsize=1024)
def kind_of(type_name: str) -> str | None:
    """Returns the broad kind of an entity type: `protein` and `Gene` are both `gene`."""
    lowered = type_name.lower()
    return next((kind for kind, names in _KIND_OF_TYPE.items() if names.search(lowered)), None)


def common_kind(concepts: Sequence[Concept]) -> str | None:
    """Returns the kind of a vocabulary: the only one that it shows, if many concepts show it.

    A list of fewer than 50 concepts is too short to tell.
    """
    sample = concepts[:: max(1, len(concepts) // 1000)]
    counts = collections.Counter(filter(None, map(Concept.kind, sample)))
    if len(sample) >= 50 and len(counts) == 1 and counts.total() > 0.4 * len(sample):
        return next(iter(counts))
    return None
