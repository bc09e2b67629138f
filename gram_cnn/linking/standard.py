"""Opens the standard vocabularies, which experiments/vocabularies derives and the package ships."""

import functools

from gram_cnn.linking.lookup import BUNDLED, Lookup
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage

KINDS = ("disease", "chemical", "species", "cell")  # Genes and variants have their own linkers.
PEPTIDE = "peptide"  # The group of the chemicals that are peptides or proteins.

CREDIT = (
    "Standard ids come from MeSH, Gene and Taxonomy (U.S. National Library of Medicine), "
    "Cellosaurus, and the other sources in NOTICE."
)


@functools.cache
def index(kind: str) -> Index:
    """Returns the concepts of a kind."""
    return Index(Lookup.open(BUNDLED / f"{kind}.tsv.zst"))


def usage(kind: str) -> Usage:
    """Returns how the training corpora use the names of a kind. The caller may add to it."""
    return Usage(Lookup.open(BUNDLED / f"{kind}_usage.tsv.zst").starting_with(""))
