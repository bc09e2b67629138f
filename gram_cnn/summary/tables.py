"""The rows of the tables of concepts and of pairs, and the files that hold them."""

import csv
import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from gram_cnn.core import references
from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.display import layout
from gram_cnn.formats import Report
from gram_cnn.formats.tables.writing import safe_cell
from gram_cnn.summary import sentences
from gram_cnn.summary.repeats import Papers
from gram_cnn.summary.store import Store

MOST_EXCEL_ROWS = 1_048_575  # Below the header.
_SPELLINGS = 6
_WIDE_COLUMNS = ("name", "spellings", "url", "example", "note")

_CONCEPTS = """
    SELECT rank, type, id, name, mentions, documents, sentences, text
    FROM concepts JOIN texts USING (concept) ORDER BY rank, uses DESC, text
"""
_PAIRS = """
    SELECT a.type, a.id, a.name, b.type, b.id, b.name, pairs.sentences, pairs.documents,
        round(npmi, 4), round(strength, 4), document, sentence, start, stop
    FROM pairs JOIN concepts AS a ON a.rank = first JOIN concepts AS b ON b.rank = second
    JOIN sentences ON sentence = example ORDER BY pairs.rank
"""


class Concept(NamedTuple):
    """A concept, or a name that has no id, and how often it is named.

    Attributes:
        name: The vocabulary's name for it, or else its commonest spelling.
        spellings: The commonest ways in which the texts write it, with " | " between them.
        url: Its public page, or "".
    """

    type: str
    concept_id: str
    name: str
    mentions: int
    documents: int
    sentences: int
    spellings: str
    url: str


class Pair(NamedTuple):
    """Two concepts, and the sentences that name both.

    Attributes:
        documents: Those that have such a sentence.
        npmi: From -1 to 1. It is 0 if they meet as often as chance would have it.
        strength: The base-2 logarithm of `documents`, times (1 + `npmi`) / 2.
        example: The first of those sentences with the fewest other concepts.
    """

    type_1: str
    concept_id_1: str
    name_1: str
    type_2: str
    concept_id_2: str
    name_2: str
    sentences: int
    documents: int
    npmi: float
    strength: float
    example: str
    example_document: str


def concepts(store: Store) -> Iterator[Concept]:
    """Yields the concepts in order of rank."""
    for _, group in itertools.groupby(store.rows(_CONCEPTS), operator.itemgetter(0)):
        rows = list(itertools.islice(group, _SPELLINGS))
        _, type, id, name, *counts, _ = rows[0]
        spellings = " | ".join(row[-1] for row in rows)
        yield Concept._make((type, id, name, *counts, spellings, references.concept_url(id)))


def pairs(store: Store, papers: Papers) -> Iterator[Pair]:
    """Yields the pairs in order of rank."""
    for *row, document, sentence, start, stop in store.rows(_PAIRS):
        example, _ = sentences.excerpt(store, sentence, start, stop)
        yield Pair._make((*row, " ".join(example.split()), papers[document].id))


def write_delimited(rows: Iterable[Any], stream: TextIO, delimiter: str, report: Report) -> None:
    """Writes CSV or TSV in which no cell is a formula."""
    table = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        cells = (safe_cell(value, report) for value in row)
        table.writerow([cell if cell.isprintable() else layout.visible(cell) for cell in cells])


def require_room_in_excel(store: Store) -> None:
    """Refuses more rows than a sheet can hold."""
    for table in ("concepts", "pairs"):
        if (size := store.count(table)) > MOST_EXCEL_ROWS:
            raise GramCnnError(
                f"there are {size:,} {table}, and a sheet holds {MOST_EXCEL_ROWS:,}. "
                f"Give {option('min_documents', 2)} or more, or write a .csv file."
            )


def write_workbook(sheets: Mapping[str, Iterator[Any]], path: Path) -> None:
    """Writes sheets whose first rows are headers. A text is stored as text, whatever it says."""
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for name, rows in sheets.items():
            sheet, header = book.add_worksheet(name), next(rows)
            sheet.write_row(0, 0, header, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(header):
                sheet.set_column(column, column, 40 if title.startswith(_WIDE_COLUMNS) else 18)
            for number, row in enumerate(rows, 1):
                for column, value in enumerate(row):
                    if not isinstance(value, str):
                        sheet.write_number(number, column, value)
                    elif value:
                        sheet.write_string(number, column, layout.visible(value))
