"""Gives mentions the ids of concepts, from the standard vocabularies or from the user's own.

>>> linker = gram_cnn.linking.load("standard", "mine.obo")
>>> for document in linker.link(tagger.tag(texts)):
...     [(mention.text, mention.concept_id) for mention in document.entities]

`linker` hands the mentions of each kind to a `link.KindLinker`. Genes and variants have their own.
For the rest, `matching` works in three steps: `candidates`, `evidence` and `choice`.
"""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from gram_cnn.core.document import Document
from gram_cnn.linking.settings import STANDARD, Files, Settings

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker

__all__ = ["STANDARD", "Settings", "load"]


def load(
    *vocabularies: Files,
    terms: Files | None = None,
    organism: str | int | None = None,
    annotated: Iterable[Document] | None = None,
    threshold: float | None = None,
    types: str | Collection[str] | None = None,
) -> "Linker":
    """Builds a `Linker`. `Settings` explains the other arguments.

    Args:
        vocabularies: Each is `standard`, the path of a table, an OBO file, MEDIC or one of NCBI's
            gene_info files, or `TYPE=PATH` for a file that holds one type.
        annotated: Documents whose mentions become synonyms of the concepts that they are given.
    """
    settings = Settings.of(
        vocabularies, terms=terms, organism=organism, threshold=threshold, types=types
    )
    return settings.load(annotated=None if annotated is None else list(annotated))
