"""Gives each mention its best link among several vocabularies."""

import collections
import dataclasses
import functools
import operator
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document, Mention
from gram_cnn.core.errors import GramCnnError
from gram_cnn.linking import standard
from gram_cnn.linking.concept import Concept, kind_of
from gram_cnn.linking.expansion import long_forms
from gram_cnn.linking.index import Index
from gram_cnn.linking.matcher import GeneMatcher, Link, Matcher
from gram_cnn.linking.settings import Settings, Vocabulary
from gram_cnn.linking.usage import Usage, uses_in
from gram_cnn.linking.vocabulary import read_vocabulary

_RS_NUMBER = re.compile(r"(?:snp ?)?rs[ #-]?\s*([1-9]\d{0,11})", re.IGNORECASE)
_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Mention)))


@dataclasses.dataclass
class _Part:
    """The concepts of one kind in one vocabulary, and the type that the user kept them to."""

    index: Index
    usage: Usage
    kind: str | None
    standard: bool
    type: str

    def matcher(self) -> Matcher:
        if self.standard and self.kind == "gene":
            return GeneMatcher(self.index, self.usage)
        return Matcher(self.index, self.usage, self.kind, standard=self.standard)


class _RsNumbers:
    """Links a variant that is written as its dbSNP number."""

    kind, standard = "variant", True

    def link(self, _: Document, mentions: list[Mention], *__: object) -> list[Link | None]:
        numbers = (_RS_NUMBER.fullmatch(mention.text) for mention in mentions)
        return [n and Link(f"rs{n[1]}", f"rs{n[1]}", 1.0, True, True, True) for n in numbers]


class Linker:
    """Gives mentions a concept id, name and score. One linker can serve many threads.

    Make one with `linking.load`. It says on standard error what it read of each vocabulary.

    Args:
        annotated: Documents whose mentions become synonyms of the concepts that they are given.
        threshold: A less probable link is not made. 1 accepts only a name of a single concept.
            By default a link is made if it is likely, and no rival ties with it.
        types: The mention types to link; others are left as they are. They may then get a concept
            of any kind from the user's own vocabularies.
    """

    def __init__(self, settings: Settings, annotated: Iterable[Document] | None = None) -> None:
        from gram_cnn import formats

        choices, threshold, types = (
            settings.vocabularies,
            settings.threshold,
            settings.types or None,
        )
        annotated = None if annotated is None else list(annotated)
        self._settings = (settings.with_paths(os.path.abspath), annotated)
        if settings.synonyms:
            annotated = [document for path in settings.synonyms for document in formats.read(path)]
        self.added_types: set[str] = set()
        self._threshold = threshold
        self._types = None if types is None else {name.casefold() for name in types}
        # The user's own files are read first, as they are the ones that may be refused.
        ordered = sorted(choices, key=lambda choice: choice.path is None)
        parts = [part for choice in ordered for part in self._read(choice)]
        if annotated is not None:
            _learn(parts, annotated)
        self._indexes = [part.index for part in parts]
        self._matchers: list[tuple[Matcher | _RsNumbers, str]] = [
            (part.matcher(), part.type) for part in parts
        ]
        self._matchers += [(_RsNumbers(), only) for path, only in choices if path is None]
        self._matchers_for = functools.lru_cache(maxsize=1024)(self._find_matchers)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the settings alone: the other process reads the vocabularies itself."""
        return Linker, self._settings

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yields copies of the documents with their mentions linked, lazily and in order.

        A mention keeps the concept that it has, unless it is a name in these vocabularies or
        they hold a more probable one.
        """
        return map(self._link, [documents] if isinstance(documents, Document) else documents)

    def covers(self, type_name: str) -> bool:
        """Says whether a mention of this type can get a concept."""
        return bool(self._matchers_for(type_name))

    def aliases(self, concept_id: str) -> list[str]:
        """Returns every canonical id of the concept that has this id."""
        found = (index.find(concept_ids.canonical(concept_id)) for index in self._indexes)
        return list(dict.fromkeys(alias for entry in found if entry for alias in entry[1]))

    def _read(self, choice: Vocabulary) -> Iterator[_Part]:
        if choice.path is None:
            for name, (index, usage) in standard.load().items():
                yield _Part(index, usage, name, True, choice.type)
            print(standard.CREDIT, file=sys.stderr)
            return
        concepts, note = read_vocabulary(choice.path)
        by_kind: dict[str | None, list[Concept]] = collections.defaultdict(list)
        for concept in concepts:
            by_kind[kind_of(choice.type) if choice.type else concept.kind()].append(concept)
        kinds = choice.type or ", ".join(kind or "any type" for kind in by_kind)
        count = f"{len(concepts):,} concept" + "s" * (len(concepts) > 1)
        print(f"{choice.path}: {count}, for {kinds}{note}.", file=sys.stderr)
        for kind, members in by_kind.items():
            index = Index.create(members, None, kind)
            yield _Part(index, Usage(), kind, False, choice.type)

    def _find_matchers(self, type_name: str) -> list[Matcher | _RsNumbers]:
        """Returns those that suit a type of mention, in the order in which they win a tie."""
        name, kind = type_name.casefold(), kind_of(type_name)
        if self._types is not None and name not in self._types:
            return []
        suitable = []
        for matcher, only in self._matchers:
            if only and name != only.casefold() and not (kind and kind == kind_of(only)):
                continue
            if matcher.standard:  # Cellosaurus has no cell types.
                suits = matcher.kind == kind and not (kind == "cell" and "type" in name)
            else:
                suits = self._types is not None or not kind or matcher.kind in (kind, None)
            if suits:
                suitable.append(matcher)
        return sorted(suitable, key=lambda matcher: (matcher.standard, matcher.kind != kind))

    def _link(self, document: Document) -> Document:
        entities = [Mention(*_FIELDS(mention)) for mention in document.entities]
        by_type: dict[str, list[Mention]] = collections.defaultdict(list)
        for mention in entities:
            by_type[mention.type].append(mention)
        longs = long_forms(document) if entities else {}
        for type_name, mentions in by_type.items():
            kind = kind_of(type_name)
            found = [m.link(document, mentions, longs, kind) for m in self._matchers_for(type_name)]
            links = found[0] if len(found) == 1 else map(self._best, *found) if found else ()
            for mention, link in zip(mentions, links, strict=False):
                if (
                    link
                    and self._accepts(link)
                    and (link.exact or link.score > (mention.concept_score or 0))
                ):
                    mention.concept_id, mention.concept_name, mention.concept_score = link[:3]
        return dataclasses.replace(document, entities=entities)

    def _accepts(self, link: Link) -> bool:
        if self._threshold is None:
            return link.clear
        return link.score >= self._threshold or (self._threshold == 1 and link.alone)

    def _best(self, *links: Link | None) -> Link | None:
        """Returns the first link by an exact name, or else the most probable."""
        made = [link for link in links if link and self._accepts(link)]
        return max(made, key=lambda link: link.exact + link.score * (not link.exact), default=None)


def _learn(parts: list[_Part], annotated: list[Document]) -> None:
    learned = False
    for part in parts:
        for document in annotated:
            uses = uses_in(document, part.index, part.kind if part.standard else None)
            part.usage.add(uses)
            learned = learned or bool(uses)
    if not learned:
        raise GramCnnError(
            "no mention in the annotated corpus has a concept id that is in the vocabulary, "
            "so it gives no synonyms."
        )
