"""What annotated corpora say: which concept each name was given, and how often each is named."""

import dataclasses
from collections.abc import Iterable

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.expansion import expand, long_forms
from gram_cnn.linking.index import Index
from gram_cnn.linking.names import keys_of, plain, words_of

# A key, or the empty one for the concept as such, and the concepts' ids joined by `|`.
Use = tuple[str, str]


@dataclasses.dataclass
class Usage:
    """Counts documents.

    Attributes:
        counts: For each key of a name, the documents that gave it each target. The empty key
            counts the documents that name a concept in any way.
    """

    counts: dict[str, dict[str, int]] = dataclasses.field(default_factory=dict)

    def add(self, uses: Iterable[Use]) -> None:
        """Counts the distinct uses of one document."""
        for key, target in sorted(set(uses)):
            targets = self.counts.setdefault(key, {})
            targets[target] = targets.get(target, 0) + 1


def target_of(concept_id: str | None, index: Index) -> str | None:
    """Returns the concepts of an annotation, joined by `|`, if the index has them all."""
    found = [index.find(part) for part in concept_ids.split(concept_id)]
    concepts = sorted({entry[0] for entry in found if entry})
    return "|".join(concepts) if found and all(found) else None


def uses_in(document: Document, index: Index, kind: str | None) -> list[Use]:
    """Returns the uses of an annotated document's mentions. A `kind` passes over other kinds."""
    longs = long_forms(document)
    uses = []
    for text, type_name, given in {(m.text, m.type, m.concept_id) for m in document.entities}:
        if (kind is None or kind_of(type_name) == kind) and (target := target_of(given, index)):
            uses += [("", concept) for concept in target.split("|")]
            for name in {plain(text), plain(expand(text, longs))}:
                # A space at the end marks the key that the search for like names reads.
                keys = [*keys_of(name), " ".join(words_of(name)) + " "]
                uses += [(key, target) for key in keys if key.strip()]
    return uses
