"""Plain text: a line is a document."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core.document import Document
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import BadRecord, Source


def read(source: Source) -> Iterator[Document]:
    """Yields every line, blank ones too, with its number as its id."""
    for number, line in source.lines():
        try:
            yield Document(f"{source.id_prefix}{number}", source.decoded(line, number))
        except BadRecord as fault:
            source.skip(fault, number)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes each text as one line."""
    for number, document in enumerate(documents, 1):
        report.add("document ids not written", document.id != str(number))
        stream.write(report.one_line(document.text) + "\n")
