"""Checks annotated documents that a caller made, and so no reader has seen."""

from collections.abc import Iterable

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, UsageError


def checked(name: str, source: Iterable[Document]) -> list[Document]:
    """Returns the documents, unless a mention's offsets do not lead to its text."""
    documents = list(source)
    for document in documents:
        if not isinstance(document, Document):
            raise UsageError(f"{name} holds a {type(document).__name__}; expected Documents.")
        for m in document.entities:
            found = document.text[m.start : m.end]
            if not m.fragments and m.text and found.split() != m.text.split():
                raise GramCnnError(
                    f"{name}, document {document.id!r}: mention {m.text!r} is given at "
                    f"{m.start}-{m.end}, where the text has {found!r}."
                )
    return documents
