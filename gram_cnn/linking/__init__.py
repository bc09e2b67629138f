"""Gives mentions the ids of concepts in a vocabulary.

>>> linker = gram_cnn.linking.load("diseases.obo")
>>> for document in linker.link(tagger.tag(texts)):
...     [(mention.text, mention.concept_id) for mention in document.entities]
"""

import os
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from gram_cnn.document import Document

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker

THRESHOLD = 0.5


def load(
    vocabulary: str | os.PathLike[str],
    *,
    annotated: Iterable[Document] | None = None,
    threshold: float = THRESHOLD,
    types: Collection[str] | None = None,
) -> "Linker":
    """Builds a `Linker`, which explains the arguments, from a table, an OBO file or MEDIC."""
    from gram_cnn.linking.linker import Linker
    from gram_cnn.linking.vocabulary import read_vocabulary

    return Linker(
        read_vocabulary(vocabulary), annotated=annotated, threshold=threshold, types=types
    )
