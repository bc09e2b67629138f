"""Hands each mention to the linkers that suit its type, and keeps the best link."""

import collections
import dataclasses
import functools
import operator
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.linking import standard
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.expansion import long_forms
from gram_cnn.linking.genes import GeneLinker, is_gene_info
from gram_cnn.linking.link import NO_CONCEPT, Context, KindLinker, Link
from gram_cnn.linking.matching.choice import Matcher
from gram_cnn.linking.matching.index import Index
from gram_cnn.linking.matching.usage import Usage, uses_in
from gram_cnn.linking.peptides import PeptideLinker
from gram_cnn.linking.settings import Settings
from gram_cnn.linking.terms import Terms
from gram_cnn.linking.variants import VariantLinker
from gram_cnn.linking.vocabulary import read_vocabulary
from gram_cnn.text.types import list_types

_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Mention)))
# Genes depend on the species that a document names, and variants on its genes.
_TURN_OF_KIND: dict[str | None, int] = {"gene": 1, "variant": 2}


class _Part(NamedTuple):
    """A linker for the concepts of one kind in one vocabulary.

    Attributes:
        type: The type of mention that the user kept the vocabulary to, if any.
        own: The index and usage of a user's vocabulary, which may serve other kinds too.
    """

    linker: KindLinker
    kind: str | None
    type: str
    own: tuple[Index, Usage] | None = None


class Linker:
    """Gives mentions a concept id, name and score. One linker can serve many threads.

    Make one with `linking.load`. It says on standard error what it read of each vocabulary.

    Args:
        annotated: Documents whose mentions become synonyms of the concepts that they are given.
        offered_types: The mention types that can occur, to catch a misspelt one in the settings.
    """

    def __init__(
        self,
        settings: Settings,
        annotated: Iterable[Document] | None = None,
        offered_types: Collection[str] | None = None,
    ) -> None:
        if not settings:
            raise GramCnnError(f"{option('link')} needs `standard` or the path of a vocabulary.")
        given = None if annotated is None else list(annotated)
        self._arguments = settings.with_paths(os.path.abspath), given, offered_types
        self._threshold = settings.threshold
        self._types = {name.casefold() for name in settings.types}
        term_files = list(map(Path, settings.terms))
        self._terms = Terms(term_files, offered_types or ()) if term_files else None
        if offered_types is not None:
            _require_types(settings, {*offered_types, *(self._terms.types if self._terms else ())})
        corpus = [*(given or ()), *_read_corpora(settings.synonyms)]
        self._parts = list(_parts(settings, corpus))
        self._linkers_for = functools.lru_cache(maxsize=1024)(self._find_linkers)
        if given is not None or settings.synonyms:
            self._require_known_concept(corpus)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the settings alone: the other process reads the vocabularies itself."""
        return Linker, self._arguments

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

    def _require_known_concept(self, corpus: list[Document]) -> None:
        given = {mention.concept_id for document in corpus for mention in document.entities}
        if not any(self.aliases(part) for ids in given for part in concept_ids.split(ids)):
            raise GramCnnError(
                "no mention in the annotated corpus has a concept id that is in the vocabulary, "
                "so it gives no synonyms."
            )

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


def _require_types(settings: Settings, possible: set[str]) -> None:
    known = {name.casefold() for name in possible}
    if absent := {name for name in settings.types if name.casefold() not in known}:
        raise UsageError(
            f"{option('link_types')} names {list_types(absent)}, but the types are "
            f"{list_types(possible)}."
        )


def _read_corpora(paths: Sequence[str]) -> Iterator[Document]:
    for path in paths:
        from gram_cnn import formats

        yield from formats.read(path)


def _parts(settings: Settings, corpus: list[Document]) -> Iterator[_Part]:
    """Reads the vocabularies. The user's own come first, as they are those that may be refused."""
    gene_info = []
    for path, type_name in settings.vocabularies:
        if path is not None and is_gene_info(Path(path)):
            gene_info.append(Path(path))
        elif path is not None:
            yield from _own_parts(path, type_name, corpus)

    standard_types = [type_name for path, type_name in settings.vocabularies if path is None]
    if not (standard_types or gene_info):
        if settings.organism is not None:
            raise UsageError(f"{option('organism')} needs {option('link', 'standard')}.")
        return
    genes = GeneLinker(settings.organism, gene_info, corpus, bundled=bool(standard_types))
    if not standard_types:
        yield _Part(genes, "gene", "")
        return
    linkers: dict[str, KindLinker] = {"gene": genes, "variant": VariantLinker()}
    for kind in standard.KINDS:
        index = standard.index(kind)
        usage = _with_uses(standard.usage(kind), corpus, index, kind)
        linkers[kind] = Matcher(index, usage, kind, standard=True)
    linkers["chemical"] = PeptideLinker(linkers["chemical"], genes)
    for type_name in standard_types:
        yield from (_Part(linker, kind, type_name) for kind, linker in linkers.items())
    print(standard.CREDIT, file=sys.stderr)


def _own_parts(path: str, type_name: str, corpus: list[Document]) -> Iterator[_Part]:
    concepts, note = read_vocabulary(path)
    by_kind = collections.defaultdict(list)
    for concept in concepts:
        by_kind[kind_of(type_name) if type_name else concept.kind()].append(concept)
    kinds = type_name or ", ".join(kind or "any type" for kind in by_kind)
    count = sum(concept.id != NO_CONCEPT for concept in concepts)
    noun = "concept" if count == 1 else "concepts"
    print(f"{path}: {count:,} {noun}, for {kinds}{note}.", file=sys.stderr)
    for kind, members in by_kind.items():
        index = Index.of(members, kind)
        usage = _with_uses(Usage(), corpus, index, None)
        yield _Part(Matcher(index, usage, kind, standard=False), kind, type_name, (index, usage))


def _with_uses(usage: Usage, corpus: list[Document], index: Index, kind: str | None) -> Usage:
    for document in corpus:
        usage.add(uses_in(document, index, kind))
    return usage
