"""Offers gram_cnn.display.terminal as an output format."""

from collections.abc import Iterable
from typing import TextIO

from gram_cnn.core.document import Document
from gram_cnn.display import terminal
from gram_cnn.formats.machinery.report import Report


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Shows the texts with their mentions highlighted."""
    terminal.write(documents, stream)
