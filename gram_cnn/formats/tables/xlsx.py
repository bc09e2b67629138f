"""Excel and OpenDocument spreadsheets. Read only."""

import zipfile
from collections.abc import Iterator
from typing import IO, Any

import python_calamine as calamine

from gram_cnn.core.document import Document
from gram_cnn.files.archives import is_zip
from gram_cnn.formats.machinery import archive
from gram_cnn.formats.machinery.source import BadRecord, Source
from gram_cnn.formats.tables import reading
from gram_cnn.formats.tables.delimited import Row

# A workbook keeps its strings apart from its rows, so it cannot be read a row at a time.
_MAX_UNPACKED = 500_000_000


def _cell(value: object) -> str:
    """A cell as it is shown: a PMID is stored as the number 123.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _rows(sheet: Any) -> Iterator[Row]:
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_cell, values))
        if any(map(str.strip, cells)):
            yield number, cells


def _sheets(file: IO[bytes], source: Source) -> Iterator[Any]:
    """Yields the sheets that are shown and hold anything."""
    try:
        if is_zip(source.start):
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if size > _MAX_UNPACKED:
                limit = f"the limit of {_MAX_UNPACKED // 10**6} MB"
                raise source.error(None, f"the workbook unpacks to over {limit}. Save it as CSV.")
            file.seek(0)
        workbook = calamine.CalamineWorkbook.from_filelike(file)
        for entry in workbook.sheets_metadata:
            if entry.visible != calamine.SheetVisibleEnum.Visible:
                source.report.add("hidden sheets passed over")
            elif entry.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
                if sheet.start is not None:
                    yield sheet
    except (calamine.CalamineError, zipfile.BadZipFile, MemoryError) as error:
        problem = f"the workbook is damaged, protected or too large ({error}). Save it as CSV."
        raise source.error(None, problem) from None


def read(source: Source) -> Iterator[Document]:
    """Yields a document for each row of each sheet whose columns are clear."""
    faults, read = [], 0
    with archive.seekable(source) as file:
        for sheet in _sheets(file, source):
            prefix = f"{source.id_prefix}{sheet.name}-" if read else source.id_prefix
            try:
                yield from reading.documents(_rows(sheet), source, prefix)
                read += 1
            except BadRecord as fault:
                faults.append(f"in the sheet {sheet.name!r}, {fault.problem}")
    if faults and not read:
        raise source.error(None, faults[0])
    source.report.add("sheets passed over, as no column is clearly their text", len(faults))
