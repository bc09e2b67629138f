"""Hands each mention to the linkers that suit its type, and keeps the best link."""

import collections
import dataclasses
import functools
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.expansion import long_forms
from gram_cnn.linking.link import NO_CONCEPT, Context, KindLinker, Link
from gram_cnn.linking.matching.choice import Matcher
from gram_cnn.linking.parts import Part
from gram_cnn.linking.terms import Terms

_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Mention)))
# Genes depend on the species that a document names, and variants on its genes.
_TURN_OF_KIND: dict[str | None, int] = {"gene": 1, "variant": 2}


class Linker:
    """Gives mentions a concept id, name and score. One linker can serve many threads.

    Make one with `linking.load` or `Settings.load`, which explain the arguments.

    Args:
        load_again: Makes an equal linker. It is pickled in this one's place.
    """

    def __init__(
        self,
        parts: list[Part],
        terms: Terms | None,
        threshold: float | None,
        types: Collection[str],
        load_again: Callable[[], "Linker"],
    ) -> None:
        self._parts, self._terms, self._threshold = parts, terms, threshold
        self._types = {name.casefold() for name in types}
        self._load_again = load_again
        self._linkers_for = functools.lru_cache(maxsize=1024)(self._find_linkers)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._load_again, ()

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yields copies of the documents with their mentions linked, lazily and in order.

        A concept that came without a score is never replaced. One with a score is, by a more
        probable concept or one that has the mention as a name.
        """
        return map(self._link, [documents] if isinstance(documents, Document) else documents)

    def covers(self, type_name: str) -> bool:
        """Says whether a mention of this type can get a concept."""
        return bool(self._linkers_for(type_name))

    def aliases(self, concept_id: str) -> list[str]:
        """Returns every canonical id of the concept that has this id."""
        canonical = concept_ids.canonical(concept_id)
        found = (alias for part in self._parts for alias in part.linker.aliases(canonical))
        return list(dict.fromkeys(found))

    def name_of(self, concept_id: str, type_name: str | None = None) -> str | None:
        """Returns the name of the concept that has this id.

        Args:
            type_name: That of its mention. A bare number may be both a gene's and a taxon's.
        """
        kind = Concept(concept_id, "", type=type_name or "").kind()
        canonical = concept_ids.canonical(concept_id)
        fitting = (part for part in self._parts if kind is None or part.kind in (kind, None))
        return next(filter(None, (part.linker.name_of(canonical) for part in fitting)), None)

    def _find_linkers(self, type_name: str) -> list[KindLinker]:
        """Returns those that suit a type of mention, in the order in which they win a tie."""
        name, kind = type_name.casefold(), kind_of(type_name)
        if self._types and name not in self._types:
            return []
        linkers = []
        for part in sorted(self._parts, key=lambda part: (not part.own, part.kind != kind)):
            is_kept_to_this = name == part.type.casefold() or (kind and kind == kind_of(part.type))
            if part.type and not is_kept_to_this:
                continue
            if part.own is None:
                is_cell_type = kind == "cell" and "type" in name  # Cellosaurus has only lines.
                if part.kind == kind and not is_cell_type:
                    linkers.append(part.linker)
            elif self._types or kind is None or part.kind in (kind, None):
                linkers.append(Matcher(*part.own, part.kind or kind, standard=False))
        return linkers

    def _link(self, document: Document) -> Document:
        copies = [Mention(*_FIELDS(mention)) for mention in document.entities]
        document = dataclasses.replace(document, entities=copies)
        if self._terms:
            document = self._terms.apply(document)
        by_type = collections.defaultdict(list)
        for mention in document.entities:
            by_type[mention.type].append(mention)
        context = Context(document, long_forms(document))
        for type_name in sorted(by_type, key=lambda name: _TURN_OF_KIND.get(kind_of(name), 0)):
            mentions = by_type[type_name]
            for mention, link in zip(mentions, self._links(mentions, context), strict=True):
                if mention.concept_id:
                    self._revise(mention, link)
                elif link and link.id != NO_CONCEPT:
                    mention.concept_id, mention.concept_name, mention.concept_score = link[:3]
        return document

    def _links(self, mentions: list[Mention], context: Context) -> Sequence[Link | None]:
        """Returns each mention's first link by an exact name, or else its most probable."""
        best: list[Link | None] = [None] * len(mentions)
        for linker in self._linkers_for(mentions[0].type):
            for place, link in enumerate(linker.link(mentions, context)):
                if link and self._accepts(link):
                    earlier = best[place]
                    if earlier is None or (not earlier.exact and _beats(link, earlier.score)):
                        best[place] = link
        return best

    def _accepts(self, link: Link) -> bool:
        if self._threshold is None:
            return link.likely
        return link.score >= self._threshold or (self._threshold == 1 and link.unique)

    def _revise(self, mention: Mention, link: Link | None) -> None:
        """Changes what may be changed of a mention that came with a concept id."""
        if mention.concept_id == NO_CONCEPT:
            mention.concept_id = None
        elif mention.concept_score is None:
            name = mention.concept_name or self.name_of(str(mention.concept_id), mention.type)
            mention.concept_name = name
        elif link and link.id == NO_CONCEPT:
            mention.concept_id = mention.concept_name = mention.concept_score = None
        elif link and _beats(link, mention.concept_score):
            mention.concept_id, mention.concept_name, mention.concept_score = link[:3]


def _beats(link: Link, score: float) -> bool:
    return link.exact or link.score > score
