"""Cuts delimited text, such as CSV and TSV, into rows and cells."""

import collections
import csv
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gram_cnn.core.errors import InputError, RecordError
from gram_cnn.files import plain_text

Row = tuple[int, list[str]]
"""The number of the line on which a row starts, and its cells."""

SEPARATORS = "\t,;|"
SAMPLE_LINES = 200  # How far into a file its separator is looked for.
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*')  # A first line that Excel understands.
_MAX_CELL = 100_000_000


class _Lines(Iterator[str]):
    """Feeds csv.reader, and remembers the lines of the row that it is reading."""

    def __init__(self, lines: Iterable[str], strip: bool) -> None:
        self._numbered, self._strip = enumerate(lines, 1), strip
        self._again: collections.deque[tuple[int, str]] = collections.deque()
        self.taken: list[tuple[int, str]] = []

    def __next__(self) -> str:
        number, line = self._again.popleft() if self._again else next(self._numbered)
        line = line.removeprefix("\ufeff")  # Files joined with `cat` have marks in the middle.
        self.taken.append((number, line))
        return line.rstrip(" \r\n") + "\n" if self._strip else line

    def keep_first_only(self) -> str:
        """Returns the row's first line. Its other lines will be read again."""
        self._again.extendleft(reversed(self.taken[1:]))
        return self.taken[0][1].rstrip("\r\n")


def rows(
    lines: Iterable[str],
    separator: str,
    name: str,
    *,
    strip: bool = True,
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[Row]:
    """Yields the rows that hold anything.

    Tab-separated files are as often written without quoting as with it. So where the quotes of
    such a line make no sense as quoting, they are text.

    Args:
        name: The file's name, for messages.
        strip: Whether to take the spaces from around each cell.
        on_error: Called for a row with a broken quote. Without it the error is raised.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    feed = _Lines(lines, strip)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=strip, strict=True)
    while True:
        feed.taken.clear()
        try:
            cells = next(reader)
            if separator == "\t" and len(feed.taken) > 1 and any("\t" in cell for cell in cells):
                cells = feed.keep_first_only().split("\t")  # Two stray quotes swallowed rows.
        except StopIteration:
            return
        except csv.Error as fault:
            if separator != "\t":
                error = _broken_quote(name, feed.taken[0][0], feed.taken[-1][0], fault)
                if on_error is None:
                    raise error from None
                on_error(error)
                continue
            cells = feed.keep_first_only().split("\t")
        number, first_line = feed.taken[0]
        if number == 1 and _STATED_SEPARATOR.fullmatch(first_line):
            continue
        if any(map(str.strip, cells)):
            yield number, [cell.strip() for cell in cells] if strip else cells


def _broken_quote(name: str, first: int, last: int, fault: csv.Error) -> RecordError:
    problem = f"a quoted cell in the row from here to line {last} does not end as it should."
    if "end of data" in str(fault):
        problem = f"the file is cut short, or {problem}"
    return RecordError(name, first, problem)


def sample_rows(sample: Sequence[str], separator: str, strip: bool = True) -> list[list[str]]:
    """The cells of a file's first lines, less any row that is broken or cut off."""
    found = rows(sample, separator, "", strip=strip, on_error=lambda _: None)
    return [cells for _, cells in found]


def separator_of(
    sample: Sequence[str], is_header: Callable[[list[str]], object] | None = None
) -> str:
    """The one of SEPARATORS that best cuts a file's first lines, or a comma if none cuts any.

    Args:
        is_header: Recognises the cells of the header. The widest header then decides.
    """
    if sample and (stated := _STATED_SEPARATOR.fullmatch(sample[0])):
        return stated[1]

    def fit(separator: str) -> tuple[int, ...]:
        cut = [cells for cells in sample_rows(sample, separator) if len(cells) > 1]
        if not cut:
            return (0, 0, separator == ",")
        header_width = max((len(row) for row in cut if is_header and is_header(row)), default=0)
        rows_of_one_width = max(collections.Counter(map(len, cut)).values())
        first_cells = sum(len(cells[0]) for cells in cut)  # Ids are short.
        return (header_width, len(cut), separator == "\t", rows_of_one_width, -first_cells)

    return max(SEPARATORS, key=fit)


def read(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    is_header: Callable[[list[str]], object] | None = None,
    encoding: str = "utf-8",
    max_bytes: int | None = None,
) -> Iterator[Row]:
    """Yields the rows of a file, its header among them. Any fault in it is an InputError.

    For the arguments see `separator_of` and `plain_text.lines`.
    """
    lines = plain_text.lines(path, encoding, max_bytes)
    sample = list(itertools.islice(lines, SAMPLE_LINES))
    separator = separator or separator_of(sample, is_header)
    return rows(itertools.chain(sample, lines), separator, os.fspath(path))
