"""Plain text: a file is a document."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from gram_cnn.core.document import Document
from gram_cnn.formats.machinery.names import UniqueNames
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import Source


def read(source: Source) -> Iterator[Document]:
    """Yields the file as one passage, with its line ends as they are."""
    yield Document(source.stem, source.whole())


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes the texts with a blank line between them."""
    for index, document in enumerate(documents):
        if index:
            report.add("document boundaries written as blank lines")
            stream.write("\n\n")
        stream.write(document.text)


def write_files(
    documents: Iterable[Document], folder: Path, report: Report
) -> Iterator[tuple[Document, Path]]:
    """Writes each text to a file named after its id, and yields the document with that file."""
    names = UniqueNames(report)
    for document in documents:
        path = folder / f"{names.take(document.id)}.txt"
        # A reader takes the first U+FEFF for a byte-order mark, so such a text needs one more.
        encoding = "utf-8-sig" if document.text.startswith("\ufeff") else "utf-8"
        path.write_bytes(document.text.encode(encoding))
        yield document, path


def write_folder(documents: Iterable[Document], folder: Path, report: Report) -> None:
    """Writes a file for each document."""
    for _ in write_files(documents, folder, report):
        pass
