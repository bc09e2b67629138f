"""What a user asks of linking, in one object that can be hashed and pickled."""

import dataclasses
import functools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gram_cnn.core import concept_ids
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.text.types import list_types, named

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker

STANDARD = "standard"

FilePath = str | os.PathLike[str]
Files = FilePath | Iterable["Files"]
"""A path or a list of them, which a string may write with commas."""

_TYPED = re.compile(r"([\w-]+)=(.+)")


class Vocabulary(NamedTuple):
    """A vocabulary as the user named it.

    Attributes:
        path: Its file, or None for the standard vocabularies.
        type: The type of mention that the user kept it to, as in `Gene=genes.csv`.
    """

    path: str | None
    type: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that a `Linker` is built from. Make one with `Settings.of`.

    Attributes:
        terms: Tables of names that are always, or never, mentions.
        organism: Whose genes they are, by name or taxon id. By default each document decides.
        threshold: A less probable link is not made. 1 accepts only a name of a single concept.
            By default a link is made if it is likely, and no rival ties with it.
        synonyms: Annotated files, whose mentions become synonyms of their concepts.
        types: The only mention types to link. They may then get a concept of any kind from the
            user's own vocabularies.
    """

    vocabularies: tuple[Vocabulary, ...] = ()
    terms: tuple[str, ...] = ()
    organism: str | None = None
    threshold: float | None = None
    synonyms: tuple[str, ...] = ()
    types: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        link: Files | None = None,
        *,
        terms: Files | None = None,
        organism: str | int | None = None,
        threshold: float | None = None,
        synonyms: Files | None = None,
        types: str | Collection[str] | None = None,
    ) -> "Settings":
        """Reads settings as a user writes them.

        Args:
            link: Each is `standard`, a path, or `TYPE=PATH` for a file that holds one type.
        """
        vocabularies = tuple(dict.fromkeys(map(_vocabulary, _listed(link))))
        if threshold is not None and not 0 <= threshold <= 1:
            raise GramCnnError(f"the threshold for linking is {threshold}; expected from 0 to 1.")
        return cls(
            vocabularies=vocabularies,
            terms=tuple(os.fspath(path) for path in _listed(terms)),
            organism=None if organism is None else str(organism),
            threshold=threshold,
            synonyms=tuple(os.fspath(path) for path in _listed(synonyms)),
            types=tuple(named(types)),
        )

    def __post_init__(self) -> None:
        dependent = {
            "organism": self.organism is not None,
            "link_threshold": self.threshold is not None,
            "link_synonyms": bool(self.synonyms),
            "link_types": bool(self.types),
        }
        for name, is_given in dependent.items():
            if is_given and not self.vocabularies:
                raise UsageError(f"{option(name)} needs {option('link')} with a vocabulary.")

    def __bool__(self) -> bool:
        """Whether there is anything to do."""
        return bool(self.vocabularies or self.terms)

    def files(self) -> list[Path]:
        """Returns the user's files and folders that `load` reads."""
        own = [path for path, _ in self.vocabularies if path is not None]
        return [Path(path) for path in (*own, *self.terms, *self.synonyms)]

    def with_paths(self, change: Callable[[str], FilePath]) -> "Settings":
        """Returns these settings with every path changed, as from a remote file to its copy."""

        def changed(path: str) -> str:
            return os.fspath(change(path))

        return dataclasses.replace(
            self,
            vocabularies=tuple(
                Vocabulary(path and changed(path), type_name)
                for path, type_name in self.vocabularies
            ),
            terms=tuple(map(changed, self.terms)),
            synonyms=tuple(map(changed, self.synonyms)),
        )

    def load(
        self, offered_types: Collection[str] | None = None, annotated: list[Document] | None = None
    ) -> "Linker":
        """Builds the linker, and says on standard error what it read of each vocabulary.

        Args:
            offered_types: The mention types that can occur, to catch a misspelling in `types`.
            annotated: Documents to use as those of `synonyms` are.
        """
        from gram_cnn import formats
        from gram_cnn.linking import parts
        from gram_cnn.linking.linker import Linker
        from gram_cnn.linking.terms import Terms

        if not self:
            raise GramCnnError(f"{option('link')} needs `standard` or the path of a vocabulary.")
        terms = Terms(list(map(Path, self.terms)), offered_types or ()) if self.terms else None
        if offered_types is not None:
            self._require_types({*offered_types, *(terms.types if terms else ())})
        corpus = [document for path in self.synonyms for document in formats.read(path)]
        corpus += annotated or []
        again = functools.partial(self.with_paths(os.path.abspath).load, offered_types, annotated)
        read = list(parts.read(self.vocabularies, self.organism, corpus))
        linker = Linker(read, terms, self.threshold, self.types, again)
        if self.synonyms or annotated is not None:
            _require_known_concept(linker, corpus)
        return linker

    def _require_types(self, possible: set[str]) -> None:
        known = {name.casefold() for name in possible}
        if absent := {name for name in self.types if name.casefold() not in known}:
            raise UsageError(
                f"{option('link_types')} names {list_types(absent)}, but the types are "
                f"{list_types(possible)}."
            )


def _require_known_concept(linker: "Linker", corpus: list[Document]) -> None:
    given = {mention.concept_id for document in corpus for mention in document.entities}
    if not any(linker.aliases(part) for ids in given for part in concept_ids.split(ids)):
        raise GramCnnError(
            "no mention in the annotated corpus has a concept id that is in the vocabulary, "
            "so it gives no synonyms."
        )


def _listed(files: Files | None) -> Iterator[FilePath]:
    if isinstance(files, str) and not os.path.exists(files):
        yield from filter(None, map(str.strip, files.split(",")))
    elif isinstance(files, str | os.PathLike):
        yield files
    else:
        for item in files or ():
            yield from _listed(item)


def _vocabulary(given: FilePath) -> Vocabulary:
    if given == STANDARD:
        return Vocabulary(None)
    if isinstance(given, str) and not os.path.exists(given) and (typed := _TYPED.fullmatch(given)):
        return Vocabulary(_vocabulary(typed[2]).path, typed[1])
    return Vocabulary(os.fspath(given))
