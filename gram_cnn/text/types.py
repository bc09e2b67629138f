"""Keeps, merges and compares the entity types of documents."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError


def types_in(documents: Iterable[Document]) -> set[str]:
    """The types of the documents' mentions."""
    return {mention.type for document in documents for mention in document.entities}


def named(types: str | Collection[str] | None) -> list[str]:
    """Reads a caller's choice of types: a collection, or a string with commas as in a flag."""
    if isinstance(types, str):
        return [name.strip() for name in types.split(",")]
    return list(types or ())


def list_types(types: Iterable[str]) -> str:
    """Names types in a message."""
    return ", ".join(name or "(untyped)" for name in sorted(types)) or "none"


def require_types(wanted: Collection[str], present: Collection[str]) -> None:
    """Refuses a wanted type that is not present, as it is most likely misspelt."""
    if absent := set(wanted).difference(present):
        raise GramCnnError(
            f"cannot keep {list_types(absent)}: no mention has such a type. "
            f"The types present are: {list_types(present)}."
        )


def select_types(
    documents: Iterable[Document],
    keep: Collection[str] | None = None,
    merge_into: str | None = None,
) -> list[Document]:
    """Returns the documents with only some types, or with one type for all. Changes no input.

    Args:
        keep: The types to keep, each of which must occur. By default all are kept.
        merge_into: The type that every kept mention then gets.
    """
    documents = list(documents)
    if keep:
        require_types(keep, types_in(documents))
        documents = only_types(documents, keep)
    if merge_into is None:
        return documents
    return renamed(documents, dict.fromkeys(types_in(documents), merge_into))


def renamed(documents: Iterable[Document], names: Mapping[str, str]) -> list[Document]:
    """Returns the documents with the types in `names` replaced."""
    replace = dataclasses.replace
    return [
        replace(d, entities=[replace(m, type=names.get(m.type, m.type)) for m in d.entities])
        for d in documents
    ]


def only_types(documents: Iterable[Document], keep: Collection[str]) -> list[Document]:
    """Returns the documents with only some types, which need not occur."""
    return [
        dataclasses.replace(d, entities=[m for m in d.entities if m.type in keep])
        for d in documents
    ]


def type_conflict(gold: Collection[str], predicted: Collection[str]) -> str | None:
    """Describes two sets of types that have nothing in common, if neither is empty."""
    if gold and predicted and set(gold).isdisjoint(predicted):
        return (
            f"gold and predictions share no entity type: gold has {list_types(gold)}; "
            f"the predictions have {list_types(predicted)}."
        )
    return None
