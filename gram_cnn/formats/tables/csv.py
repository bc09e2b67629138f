"""Comma-separated tables. Semicolons, tabs and bars are read too."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from gram_cnn.core.document import Document
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import Source
from gram_cnn.formats.tables import delimited, reading, writing


def read(source: Source) -> Iterator[Document]:
    """Yields a document for each row."""
    return reading.read(delimited.rows(source, ","), source)


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes a row for each mention."""
    writing.write(documents, stream, report, ",")
