"""Excel and OpenDocument spreadsheets. Read only."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import python_calamine as calamine

from gram_cnn.core.document import Document
from gram_cnn.files.archives import is_zip
from gram_cnn.files.delimited import Row
from gram_cnn.formats.machinery import archive
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.tables import fields
from gram_cnn.formats.tables.reading import Table

# A workbook keeps its strings apart from its rows, so it cannot be read a row at a time.
_MAX_UNPACKED = 500_000_000
# calamine takes 32 bytes for each cell up to the last, empty or not.
_MAX_EMPTY_CELLS = 2_000_000
_HIDDEN = "it is hidden."
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_LONG_GAP = re.compile(rb'rows-repeated="\d{5,}"(?:(?!</table:table>).)*?<text:p', re.DOTALL)


def _has_stray_cell(xml: bytes) -> bool:
    """Whether a sheet is nearly all empty, up to a cell that lies far from the rest."""
    filled = height = width = 0
    for cell in _FILLED_CELL.finditer(xml):
        column = 0
        for letter in cell[1]:
            column = 26 * column + letter - ord("A") + 1
        filled, height, width = filled + 1, max(height, int(cell[2])), max(width, column)
    return height * width > _MAX_EMPTY_CELLS + 20 * filled or bool(_LONG_GAP.search(xml))


def _require_small(file: IO[bytes], source: Source) -> None:
    parts = zipfile.ZipFile(file)
    if sum(part.file_size for part in parts.infolist()) > _MAX_UNPACKED:
        limit = f"the limit of {_MAX_UNPACKED // 10**6} MB"
        raise source.error(None, f"the workbook unpacks to over {limit}. Save it as CSV.")
    for name in parts.namelist():
        if name.endswith(".xml") and _has_stray_cell(parts.read(name)):
            problem = "a sheet has a stray cell far from the rest, which Ctrl+End finds."
            raise source.error(None, f"{problem} Delete it, or save the table as CSV.")
    file.seek(0)


def _sheets(file: IO[bytes], source: Source) -> tuple[list[Any], list[str]]:
    """The sheets that hold anything, and the names of the hidden ones."""
    try:
        if is_zip(source.start):
            _require_small(file, source)
        workbook = calamine.CalamineWorkbook.from_filelike(file)
        entries = [e for e in workbook.sheets_metadata if e.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets = [workbook.get_sheet_by_name(e.name, load_merged_cells=False) for e in entries]
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
    ) as error:
        problem = f"the workbook is damaged, protected or too large ({error}). Save it as CSV."
        raise source.error(None, problem) from None
    hidden = [e.name for e in entries if e.visible != calamine.SheetVisibleEnum.Visible]
    return [sheet for sheet in sheets if sheet.start is not None], hidden


def _cell(value: object) -> str:
    """A cell as it is shown: a PMID is stored as the number 123.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _rows(sheet: Any) -> Iterator[Row]:
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_cell, values))
        if any(map(str.strip, cells)):
            yield number, cells


def _prose_in(sheet: Any) -> int:
    return sum(fields.prose_in(cell) for _, cells in _rows(sheet) for cell in cells)


def _certainty(table: Table) -> tuple[bool, ...]:
    """How sure it is that a sheet holds documents. A "Read me" may have a column of notes too."""
    texts, roles = table.choice.texts, table.choice.roles
    has_prose = any(table.prose[name] for name in texts)
    return bool(table.header), has_prose, any(roles[name] != "note" for name in texts)


def _tables(sheets: list[Any], source: Source, reasons: dict[str, str]) -> dict[str, Table]:
    """The sheets whose columns are surest, by name. Adds to `reasons` why others are not read."""
    tables, user_chose = {}, bool(source.options.text_columns)
    for sheet in [sheet for sheet in sheets if sheet.name not in reasons]:
        try:
            table = Table(_rows(sheet), source, f" of the sheet {sheet.name!r}")
            if not (table.header or user_chose or len(sheets) == 1):
                raise BadRecord("it has no header that names a column of text.")
            tables[sheet.name] = table
        except BadRecord as fault:
            reasons[sheet.name] = fault.problem
    surest = max(map(_certainty, tables.values()), default=None)
    for name in [name for name in tables if not user_chose and _certainty(tables[name]) != surest]:
        reasons[name] = "another sheet's columns have more usual names for text."
        del tables[name]
    return tables


def _account_for(sheets: list[Any], reasons: dict[str, str], source: Source) -> None:
    """Refuses the workbook if a sheet that is not read has more prose than those that are."""
    prose = {sheet.name: _prose_in(sheet) for sheet in sheets}
    read = [words for name, words in prose.items() if name not in reasons]
    unread = [sheet for sheet in sheets if sheet.name in reasons]
    for sheet in sorted(unread, key=lambda sheet: -prose[sheet.name]):
        name = sheet.name
        problem = f"the sheet {name!r} may hold documents, but is not read: {reasons[name]}"
        has_more = prose[name] > sum(read) + fields.PARAGRAPH
        if not read or (has_more and not source.options.text_columns):
            raise source.error(None, f"{problem} The sheets are: {fields.listed([*prose])}.")
        # Notes about the data have a column or two, or only a few words to a row.
        if sheet.width > 2 and prose[name] > 5 * sheet.height and reasons[name] != _HIDDEN:
            source.skip(problem, None)
        else:
            source.report.add(f"sheets named {name!r} passed over")


def read(source: Source) -> Iterator[Document]:
    """Yields a document for each row of each sheet that holds documents."""
    with archive.seekable(source) as file:
        sheets, hidden = _sheets(file, source)
    reasons = dict.fromkeys(hidden, _HIDDEN)
    tables = _tables(sheets, source, reasons)
    if reasons:
        _account_for(sheets, reasons, source)
    for index, (name, table) in enumerate(tables.items()):
        try:
            yield from table.documents(f"{source.id_prefix}{name}-" if index else source.id_prefix)
        except BadRecord as fault:
            raise source.error(fault.line, f"in the sheet {name!r}, {fault.problem}") from None
