"""Gives mentions the ids of concepts, from the standard vocabularies or from the user's own.

>>> linker = gram_cnn.linking.load("standard", "mine.obo")
>>> for document in linker.link(tagger.tag(texts)):
...     [(mention.text, mention.concept_id) for mention in document.entities]
"""

import itertools
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, UsageError, option
from gram_cnn.text.types import list_types, named

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker

STANDARD = "standard"

Vocabularies = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_TYPED = re.compile(r"([\w-]+)=(.+)")


class Choice(NamedTuple):
    """A vocabulary as the user named it.

    Attributes:
        path: Its file, or None for the standard vocabularies.
        type: The type of mention that the user said it is for, as in `Gene=genes.csv`.
    """

    path: Path | None
    type: str = ""


def load(
    *vocabularies: Vocabularies,
    annotated: Iterable[Document] | None = None,
    threshold: float | None = None,
    types: Collection[str] | None = None,
) -> "Linker":
    """Builds a `Linker`, which explains the other arguments.

    Args:
        vocabularies: Each is `standard`, the path of a table, an OBO file or MEDIC, `TYPE=PATH`
            for a file that holds one type, or a list of these, which may be written with commas.
    """
    from gram_cnn.linking.linker import Linker

    return Linker(_choices(vocabularies), annotated, threshold, types)


def from_settings(
    vocabularies: Vocabularies,
    synonyms: Iterable[str | os.PathLike[str]],
    threshold: float | None,
    types: str | Collection[str] | None,
    offered: Collection[str] | None = None,
) -> "Linker":
    """Builds the linker that the `--link` flags describe, where `synonyms` are files.

    Args:
        offered: The mention types that can occur, to catch a misspelling in `types`.
    """
    from gram_cnn import formats

    wanted = named(types)
    known = {name.casefold() for name in (wanted if offered is None else offered)}
    if absent := {name for name in wanted if name.casefold() not in known}:
        raise UsageError(
            f"{option('link_types')} names {list_types(absent)}, but the types are "
            f"{list_types(offered or ())}."
        )
    corpora = list(synonyms)
    annotated = itertools.chain.from_iterable(map(formats.read, corpora)) if corpora else None
    return load(vocabularies, annotated=annotated, threshold=threshold, types=wanted or None)


def files(*vocabularies: Vocabularies) -> list[Path]:
    """Returns the user's files that `load` would read, those in GRAM_CNN_DATA among them."""
    paths = []
    for path, _ in _choices(vocabularies):
        if path:
            paths.append(path)
        else:
            from gram_cnn.linking import standard

            paths += standard.local_files()
    return paths


def _choices(vocabularies: Iterable[Vocabularies]) -> list[Choice]:
    choices = []
    for given in vocabularies:
        if not isinstance(given, str | os.PathLike):
            choices += _choices(given)
        elif given == STANDARD:
            choices.append(Choice(None))
        elif not isinstance(given, str) or os.path.exists(given):
            choices.append(Choice(Path(given)))
        elif "," in given:
            choices += _choices(filter(None, map(str.strip, given.split(","))))
        elif typed := _TYPED.fullmatch(given):
            choices.append(_choices([typed[2]])[0]._replace(type=typed[1]))
        elif given:
            choices.append(Choice(Path(given)))
    if not choices:
        raise GramCnnError(f"{option('link')} needs `{STANDARD}` or the path of a vocabulary.")
    return list(dict.fromkeys(choices))
