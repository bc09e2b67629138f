"""Rows of text, looked up by their first cell.

A table is its sorted lines as one string of bytes, and is saved as compressed TSV. So a million
rows open in a moment, need no cache on disk, and are shared by forked workers.
"""

import bisect
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from xopen import xopen

BUNDLED = Path(__file__).parents[1] / "bundled" / "vocabularies"

Row = Sequence[str]

_BLOCK_BYTES = 2000  # Bisection leads to a block of about this size, which is then searched.
_KEY = re.compile(rb"\n([^\t\n]*)")


class Lookup:
    """A table of rows with one key each. Cells hold no tab or line end. Threads can share it.

    Args:
        lines: The rows in the order of their keys, each after a line end, and one more line end.
    """

    def __init__(self, lines: bytes) -> None:
        self._lines = lines
        self._block_starts, self._first_keys = [], []
        start = 0
        while key := _KEY.search(lines, start, len(lines) - 1):
            self._block_starts.append(key.start())
            self._first_keys.append(key[1])
            start = key.end() + _BLOCK_BYTES
        self._block_starts.append(len(lines))

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Lookup":
        """Makes a table in memory. Rows that have the same key keep their order."""
        in_order = sorted(rows, key=lambda row: row[0])
        return cls("\n".join(["", *map("\t".join, in_order), ""]).encode())

    @classmethod
    def open(cls, path: Path) -> "Lookup":
        """Opens a table that `save` wrote."""
        with xopen(path, "rb", threads=0) as file:
            return cls(file.read())

    def save(self, path: Path) -> None:
        """Writes the table, compressed as its name says."""
        with xopen(path, "wb", compresslevel=19, threads=0) as file:
            file.write(self._lines)

    def get(self, key: str) -> list[list[str]]:
        """Returns the other cells of each row that has this key."""
        return [row[1:] for row in self._rows(key, "\t")]

    def starting_with(self, prefix: str) -> list[list[str]]:
        """Returns the whole rows whose keys start with `prefix`, in the order of their keys."""
        return self._rows(prefix, "")

    def _rows(self, prefix: str, separator: str) -> list[list[str]]:
        encoded = prefix.encode(errors="replace")
        wanted = b"\n" + encoded + separator.encode()
        # The first such row opens this block, or lies in the one before.
        block = bisect.bisect_left(self._first_keys, encoded)
        low, high = self._block_starts[max(block - 1, 0)], self._block_starts[block]
        lines, rows = self._lines, []
        start = lines.find(wanted, low, high + len(wanted))
        while 0 <= start < len(lines) - 1 and lines.startswith(wanted, start):
            end = lines.index(b"\n", start + 1)
            rows.append(lines[start + 1 : end].decode().split("\t"))
            start = end
        return rows
