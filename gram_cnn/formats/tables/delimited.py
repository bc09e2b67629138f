"""Cuts a text file into rows and cells, and tells a table from prose."""

import collections
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gram_cnn.formats.machinery.fields import names_text, role_of
from gram_cnn.formats.machinery.source import MAX_BYTES, BadRecord, Source

Row = tuple[int, list[str]]
_DELIMITERS = "\t,;|"
HEADER_ROWS = 30  # How far down a header may stand.


def split(
    lines: Iterable[str], delimiter: str, on_fault: Callable[[BadRecord, int], object]
) -> Iterator[Row]:
    """Yields the cells of each row that holds anything, with its first line.

    Tab-separated files are as often written without quoting as with it. So a line in which the
    quotes make no sense as quoting is cut at its tabs, and the quotes are text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    numbered = enumerate(lines, 1)
    returned: collections.deque[tuple[int, str]] = collections.deque()
    taken: list[tuple[int, str]] = []

    def feed() -> str | None:
        row = returned.popleft() if returned else next(numbered, None)
        if row is None:
            return None
        taken.append(row)
        return row[1].removeprefix("\ufeff")

    while True:
        reader = csv.reader(iter(feed, None), delimiter=delimiter, strict=True)
        try:
            for cells in reader:
                if delimiter == "\t" and len(taken) > 1 and any("\t" in cell for cell in cells):
                    raise csv.Error
                number = taken[0][0]
                taken.clear()
                if any(map(str.strip, cells)):
                    yield number, cells
            return
        except csv.Error as error:
            number, line = taken[0]
            if delimiter == "\t":
                returned.extendleft(reversed(taken[1:]))
                yield number, line.rstrip("\r\n").split("\t")
            else:
                cut = "the file is cut short, or " if "end of data" in str(error) else ""
                problem = f"{cut}a quoted cell in the row from here to line {taken[-1][0]}"
                on_fault(BadRecord(f"{problem} does not end as it should."), number)
            taken.clear()


def _samples(source: Source) -> dict[str, list[list[str]]]:
    """The first rows under each delimiter that occurs."""
    lines = [f"{line}\n" for line in source.first_lines[:100] if not line.startswith("sep=")]
    return {
        delimiter: [cells for _, cells in split(lines, delimiter, lambda *_: None)]
        for delimiter in _DELIMITERS
        if delimiter in source.head
    }


def header_index(rows: list[list[str]], text_columns: Sequence[str] | None) -> int | None:
    """Finds the widest row that names a text column and has only narrower rows above it."""
    found, widest = None, 0
    for index, cells in enumerate(rows[:HEADER_ROWS]):
        filled = sum(map(bool, map(str.strip, cells)))
        if filled > widest and any(names_text(cell, text_columns) for cell in cells):
            found = index
        widest = max(widest, filled)
    return found


def _header_width(rows: list[list[str]], source: Source) -> int:
    index = header_index(rows, source.options.text_columns)
    return 0 if index is None else len(rows[index])


def _even_width(rows: list[list[str]]) -> int:
    """The number of cells that nearly every row has, or 0."""
    width, count = (collections.Counter(map(len, rows)).most_common(1) or [(0, 0)])[0]
    return width if count >= 0.9 * len(rows) else 0


def delimiter_of(source: Source, usual: str) -> str:
    """The delimiter of a file that is known to be a table."""
    samples = _samples(source)
    for measure in (lambda rows: _header_width(rows, source), _even_width):
        widths = {delimiter: measure(rows) for delimiter, rows in samples.items()}
        if (widest := max(widths.values(), default=0)) > 1:
            if widths.get("\t", 0) > 1:
                return "\t"
            return usual if widths.get(usual) == widest else max(widths, key=widths.__getitem__)
        if widest:
            break
    return usual


def delimiter_of_table(source: Source) -> str | None:
    """The delimiter, if a file whose name says nothing is a table and not prose."""
    for delimiter, rows in _samples(source).items():
        index = header_index(rows, source.options.text_columns)
        header, body = (rows[index or 0], rows[index or 0 :]) if rows else ([], [])
        if len(body) < 2 or len(header) < 2:
            continue
        even = _even_width(body) == len(header)
        if delimiter == "\t":
            # Prose may have tabs too, before its paragraphs or after their numbers.
            indented = all(not re.search(r"\w", cells[0]) for cells in body)
            if (even and not indented) or (index is not None and len(body[1]) > 1):
                return delimiter
        elif index is not None:
            # "Title, abstract, and text were read." is no header.
            spaced = any(cell.startswith(" ") for cell in header)
            named = sum(map(bool, map(role_of, header))) > 1 and not header[-1].endswith(".")
            if (even and named) if spaced else (even or len(body[1]) == len(header)):
                return delimiter
        elif even and not any(cell.startswith(" ") for cells in body for cell in cells):
            # Nor is a list of names such as 1,25-dihydroxyvitamin D a table.
            digits = re.compile(rf"\d{re.escape(delimiter)}\d")
            if not digits.search(delimiter.join(header[:2])):
                return delimiter
    return None


def rows(source: Source, usual: str) -> Iterator[Row]:
    """Yields the rows of a file. `usual` is the delimiter to expect."""
    return split(source.text(), delimiter_of(source, usual), source.skip)
