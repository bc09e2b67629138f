"""What annotated corpora say: which concept each name was given, and how often each is named."""

import collections
from collections.abc import Iterable, Iterator

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.linking.concept import kind_of
from gram_cnn.linking.expansion import expand, long_forms
from gram_cnn.linking.lookup import Row
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.names import Words, plain, squeezed, words_of

Use = tuple[str, str]  # A name, and the id of the concept that it was given.

_ANY_NAME = "*"


class Usage:
    """Counts the documents that gave a name each concept. Its keys are those of an `Index`."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._counts: dict[str, dict[str, int]] = collections.defaultdict(dict)
        for key, concept_id, count in rows:
            self._counts[key][concept_id] = int(count)

    def __bool__(self) -> bool:
        return bool(self._counts)

    def rows(self) -> Iterator[Row]:
        """Yields the rows that make an equal `Usage`."""
        for key, counts in self._counts.items():
            yield from ((key, concept_id, str(count)) for concept_id, count in counts.items())

    def add(self, uses: Iterable[Use]) -> None:
        """Counts the uses of one document."""
        keyed = {
            (key, concept_id)
            for name, concept_id in uses
            for key in (_ANY_NAME, squeezed(name), " ".join(words_of(name)) + " ")
            if key.strip()
        }
        for key, concept_id in sorted(keyed):
            self._counts[key][concept_id] = self._counts[key].get(concept_id, 0) + 1

    def named(self, key: str) -> dict[str, int]:
        """Returns the counts for the names whose letters, in order, are `key`."""
        return self._counts.get(key, {})

    def worded(self, words: str) -> dict[str, int]:
        """Returns the counts for the names that have these sorted words."""
        return self._counts.get(words + " ", {})

    def documents(self, concept_id: str) -> int:
        """Returns how many documents name a concept in any way."""
        return self.named(_ANY_NAME).get(concept_id, 0)

    def names(self) -> list[Words]:
        """Returns the sorted words of every name."""
        return [tuple(key.split()) for key in self._counts if key.endswith(" ")]


def uses_in(document: Document, index: Index, kind: str | None) -> set[Use]:
    """Returns the uses of one concept of the index. A `kind` passes over mentions of others."""
    longs = long_forms(document)
    uses = set()
    for text, type_name, given in {(m.text, m.type, m.concept_id) for m in document.entities}:
        if kind is not None and kind_of(type_name) != kind:
            continue
        ids = concept_ids.split(given)
        if len(ids) == 1 and (entry := index.entry(ids[0])):
            uses |= {(plain(text), entry.id), (plain(expand(text, longs)), entry.id)}
    return uses
