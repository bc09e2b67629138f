"""Finds an organism in the bundled part of NCBI Taxonomy."""

from typing import NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.linking import standard
from gram_cnn.linking.concept import OFFICIAL
from gram_cnn.linking.names import plain, squeezed


class Taxon(NamedTuple):
    """An organism.

    Attributes:
        id: Its number, such as 10090.
        name: Its scientific name.
        division: Such as Rodents, Plants or Viruses. A few strains have none.
    """

    id: str
    name: str
    division: str


def find(name_or_id: str) -> Taxon | None:
    """Returns the one taxon that has this id, scientific name or common name."""
    index = standard.index("species")
    entry = index.entry(name_or_id)
    if entry is None and (key := squeezed(plain(name_or_id))):
        names = index.named(key)
        official = [name for name in names if name.source in OFFICIAL]
        owners = {name.concept_id for name in official or names}
        entry = index.entry(owners.pop()) if len(owners) == 1 else None
    return entry and Taxon(concept_ids.canonical(entry.id), entry.name, entry.traits.group)
