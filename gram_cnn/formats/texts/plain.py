"""Plain text, in which a file is a document, or else each line is."""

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


def read_lines(source: Source) -> Iterator[Document]:
    """Yields every line, blank ones too, with its number as its id."""
    for number, line in source.lines():
        with source.record(number):
            yield Document(f"{source.id_prefix}{number}", source.decoded(line, number))


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes the texts with a blank line between them."""
    for index, document in enumerate(documents):
        if index:
            report.add("document boundaries written as blank lines")
            stream.write("\n\n")
        stream.write(document.text)


def write_lines(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes each text as one line."""
    for number, document in enumerate(documents, 1):
        report.add("document ids not written", document.id != str(number))
        stream.write(report.one_line(document.text) + "\n")


def save_text(text: str, path: Path) -> None:
    """Writes a text so that it is read back with the same offsets."""
    # A reader takes the first U+FEFF for a byte-order mark, so such a text needs one more.
    path.write_bytes(text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"))


def write_folder(documents: Iterable[Document], folder: Path, report: Report) -> None:
    """Writes each text to a file named after its id."""
    names = UniqueNames(report)
    for document in documents:
        save_text(document.text, folder / f"{names.take(document.id)}.txt")
