"""Writes a table with a row for each mention, for spreadsheets."""

import csv
import tempfile
from collections.abc import Iterable
from typing import TextIO

import orjson

from gram_cnn.core.document import Document, Mention
from gram_cnn.formats.literature import sections
from gram_cnn.formats.machinery.report import Report, is_field, one_cell

_HEADER = "id start end text type confidence concept_id concept_name concept_score"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def safe_cell(value: object, report: Report) -> str:
    """A value as one line of text that no spreadsheet will run as a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    cell = one_cell(value)
    if cell.lstrip().startswith(_FORMULA_STARTS):
        report.add("cells given a leading apostrophe, so as not to be formulas")
        return f"'{cell}"
    return cell


def _mention_cells(m: Mention, section: str, report: Report) -> list[str]:
    values = [m.start, m.end, m.text, m.type, m.confidence and round(m.confidence, 4)]
    values += [m.concept_id, m.concept_name, m.concept_score and round(m.concept_score, 4), section]
    return [safe_cell(value, report) for value in values]


def write(documents: Iterable[Document], stream: TextIO, report: Report, separator: str) -> None:
    """Writes a header and the mentions, each with its section, if any, and its document's metadata.

    The last document may still add a column, so the rows wait in a temporary file.
    """
    names = _HEADER.split()
    extra: dict[str, None] = {}  # The keys of the documents' metadata, in order.
    with tempfile.TemporaryFile() as waiting:
        for document in documents:
            own = {key: value for key, value in document.metadata.items() if is_field(value)}
            extra.update(dict.fromkeys(own))
            if not document.entities:
                report.add("documents with no mention, and so no row")
                continue
            places = zip(document.entities, sections.of_mentions(document), strict=True)
            rows = [_mention_cells(mention, section, report) for mention, section in places]
            if "section" not in names and any(row[-1] for row in rows):
                names.append("section")
            shared = [safe_cell(value, report) for value in (document.id, *map(own.get, extra))]
            waiting.write(orjson.dumps([shared, rows], option=orjson.OPT_APPEND_NEWLINE))
        table = csv.writer(stream, delimiter=separator, lineterminator="\n")
        added = [f"document_{key}" if key in names else safe_cell(key, report) for key in extra]
        table.writerow(names + added)
        waiting.seek(0)
        for (identifier, *rest), rows in map(orjson.loads, waiting):
            rest += [""] * (len(extra) - len(rest))
            table.writerows([identifier, *row[: len(names) - 1], *rest] for row in rows)
