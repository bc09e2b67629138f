"""A table with a row for each mention, for spreadsheets. Write only."""

import csv
from collections.abc import Iterable
from typing import TextIO

from gram_cnn.document import Document
from gram_cnn.formats.report import Report, one_cell

_HEADER = "id start end text type confidence concept_id concept_name concept_score"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _cell(value: str | float | None, report: Report) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(round(value, 4))
    cell = one_cell(value)
    if cell.lstrip().startswith(_FORMULA_STARTS):
        report.add("cells given a leading apostrophe, so as not to be formulas")
        return f"'{cell}"
    return cell


def write(documents: Iterable[Document], stream: TextIO, report: Report) -> None:
    """Writes a header and the mentions. A cell that holds a double quote is quoted."""
    table = csv.writer(stream, delimiter="\t", lineterminator="\n")
    names = _HEADER.split()
    table.writerow(names)
    for document in documents:
        report.add("documents with no mention, and so no row", not document.entities)
        for mention in document.entities:
            values = [document.id, *(getattr(mention, name) for name in names[1:])]
            table.writerow([_cell(value, report) for value in values])
