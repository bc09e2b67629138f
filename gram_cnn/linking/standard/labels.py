"""Adds model-labelled names to the concepts: those of a labelled corpus, and of names.tsv."""

import collections
import math
from collections.abc import Iterable, Iterator, Mapping

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.names import plain

_SHORTEST = 5  # Characters. A shorter name is often mislabelled, as PBS is as lead.
_NO_CONCEPT = "-"
_BARRED = {"family": 1.0, "barred": 1.0}  # Even where it once was a gene's approved symbol.


def with_labelled_names(
    concepts: Iterable[Concept], labelled: Iterable[Document], kind: str
) -> Iterator[Concept]:
    """Adds the names that a model gave each concept, and a measure of how often it did."""
    names: dict[str, dict[str, None]] = collections.defaultdict(dict)
    documents: collections.Counter[str] = collections.Counter()
    for document in labelled:
        uses = [
            (ids[0], plain(mention.text))
            for mention in document.entities
            if kind_of(mention.type) == kind
            and len(mention.text) >= _SHORTEST
            and len(ids := concept_ids.split(mention.concept_id)) == 1
        ]
        documents.update({given for given, _ in uses})
        for given, name in uses:
            names[given][name] = None
    for concept in concepts:
        given = concept.id.removeprefix("MESH:")
        # The model gives a vague phrase some rare syndrome whose name is like it.
        if given in names and not (kind == "disease" and "supplementary" in concept.traits):
            concept.traits["labelled documents"] = round(math.log1p(documents[given]), 1)
            concept.looser["labelled"] = list(names[given])
        yield concept


def with_common_names(
    concepts: Iterable[Concept], common: Mapping[str, list[str]]
) -> Iterator[Concept]:
    """Adds everyday names, given for each concept's own name, or for `-` if none suits them."""
    for concept in concepts:
        if concept.name in common and "family" not in concept.traits:
            concept.looser["common"] = common[concept.name]
        yield concept
    yield Concept(_NO_CONCEPT, "", tuple(common.get(_NO_CONCEPT, ())), traits=_BARRED)
