"""Reads annotated corpora, and decides which entity types each of them teaches."""

import collections
import dataclasses
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gram_cnn import formats
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, InputError, RecordError
from gram_cnn.formats.reading import list_files
from gram_cnn.text import types
from gram_cnn.text.checking import checked
from gram_cnn.training.messages import say

Source = str | os.PathLike[str] | Iterable[Document]

BAD_SHARE = 0.02
_SHOWN = 5  # Bad records of a corpus.
_BEYOND_CHANCE = 10  # Documents expected to hold a type. To find none has a chance of e^-10.


@dataclasses.dataclass
class Corpus:
    """Documents in which every mention of `types` is marked. Of other types they say nothing."""

    name: str
    documents: list[Document]
    types: set[str]

    @classmethod
    def of(cls, name: str, documents: list[Document]) -> "Corpus":
        """Makes a corpus that marks the types that occur in it."""
        return cls(name, documents, types.types_in(documents))


def documents_in(corpora: Iterable[Corpus]) -> list[Document]:
    """Returns the documents of all the corpora, in order."""
    return [document for corpus in corpora for document in corpus.documents]


def types_of(corpora: Iterable[Corpus]) -> set[str]:
    """Returns the types that any of the corpora marks."""
    return set().union(*(corpus.types for corpus in corpora))


def listed(sources: Source | Iterable[Source]) -> list[Source]:
    """Tells one corpus, be it a path or documents, from several."""
    if isinstance(sources, str | os.PathLike):
        return [sources]
    items: list = [sources] if isinstance(sources, Document) else list(sources)
    return [items] if any(isinstance(item, Document) for item in items) else items


def _by_types(name: str, parts: dict[str, list[Document]]) -> Iterator[Corpus]:
    """Yields a folder as one corpus, but for the parts that lack a type beyond chance."""
    documents = [document for part in parts.values() for document in part]
    documents_with = collections.Counter(t for d in documents for t in types.types_in([d]))
    rest = []
    for place, part in parts.items():
        share = len(part) / max(len(documents) - len(part), 1)
        absent = documents_with.keys() - types.types_in(part)
        if unmarked := {t for t in absent if documents_with[t] * share >= _BEYOND_CHANCE}:
            yield Corpus(place, part, documents_with.keys() - unmarked)
        else:
            rest += part
    if rest or not documents:
        yield Corpus(name, rest, set(documents_with))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Reader:
    """How corpora are read.

    Attributes:
        options: Keywords of `formats.read`.
        keep: The types to keep, or None for all.
        merge_into: The type that every kept mention gets.
        exclude: A folder that holds no input, wherever it lies.
    """

    format: str | None = None
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    keep: Collection[str] | None = None
    merge_into: str | None = None
    exclude: Path | None = None

    def read(self, sources: Sequence[Source], all_kept: bool = True) -> list[Corpus]:
        """Reads a corpus from each source, and refuses one that has no mentions.

        Args:
            all_kept: Whether each type in `keep` must occur in some corpus.
        """
        corpora: list[Corpus] = []
        for number, source in enumerate(sources, 1):
            if isinstance(source, str | os.PathLike):
                corpora += _by_types(os.fspath(source), self._parts(source))
            else:
                name = f"corpus {number}"
                corpora.append(Corpus.of(name, checked(name, source)))
        if self.keep and all_kept and (present := types_of(corpora)):
            types.require_types(self.keep, present)
        return [self._selected(corpus) for corpus in corpora]

    def _selected(self, corpus: Corpus) -> Corpus:
        if self.keep:
            kept = types.only_types(corpus.documents, self.keep)
            corpus = Corpus(corpus.name, kept, corpus.types & set(self.keep))
        if not corpus.types or not any(document.entities for document in corpus.documents):
            wanted = f" of {types.list_types(self.keep)}" if self.keep else ""
            raise GramCnnError(f"There are no mentions{wanted} in {corpus.name}. Leave it out.")
        if self.merge_into is None:
            return corpus
        return Corpus.of(corpus.name, types.select_types(corpus.documents, None, self.merge_into))

    def _parts(self, path: str | os.PathLike[str]) -> dict[str, list[Document]]:
        """Reads a path, by file. Files of one document are taken together, by folder."""
        report, bad = formats.Report(), []

        def skip(error: InputError) -> None:
            if not isinstance(error, RecordError):
                raise error
            bad.append(error)

        options = {**self.options, "annotated_only": True, "strict_types": self.keep or None}
        parts = collections.defaultdict[str, list[Document]](list)
        for file in list_files(Path(path), self.format, report, self.exclude):
            found = list(
                formats.read(file.path, self.format, on_error=skip, report=report, **options)
            )
            parts[str(file.path if len(found) > 1 else file.path.parent)] += found
        for line in report.lines():
            say(f"{path}: {line}")
        if bad:
            _judge(os.fspath(path), bad, len(bad) + sum(map(len, parts.values())))
        return parts


def _judge(name: str, bad: list[RecordError], records: int) -> None:
    """Reports bad records, and refuses a corpus in which they are more than slips."""
    shown = "".join(f"\n  {error}" for error in bad[:_SHOWN])
    if len(bad) > _SHOWN:
        shown += "\n  ..."
    if len(bad) >= BAD_SHARE * records:
        raise GramCnnError(
            f"{name} has too many bad records to learn from: {len(bad):,} of {records:,}, where "
            f"the limit is under {BAD_SHARE:.0%}.{shown}"
        )
    say(f"{name}: bad records left out: {len(bad):,} of {records:,}{shown}")


def spell_alike(corpora: Iterable[Corpus], known: Iterable[str]) -> Iterator[Corpus]:
    """Gives types that differ only in letter case the spelling that came first."""
    seen = set(known)
    for corpus in corpora:
        earlier = {name.casefold(): name for name in sorted(seen - corpus.types)}
        new_types = sorted(corpus.types - seen)
        changes = {
            name: earlier[name.casefold()] for name in new_types if name.casefold() in earlier
        }
        for name, spelling in changes.items():
            say(f"{corpus.name}: the type {name} is read as {spelling}.")
        if changes:
            marked = {changes.get(name, name) for name in corpus.types}
            corpus = Corpus(corpus.name, types.renamed(corpus.documents, changes), marked)
        seen |= corpus.types
        yield corpus
