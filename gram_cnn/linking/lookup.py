"""Rows of text, looked up by their first cell.

The rows are sorted and cut into blocks. A saved table is a zip file of its blocks, and is read in
place, a block at a time. So a table of a million rows opens at once, and needs no cache.
"""

import bisect
import functools
import io
import itertools
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

BUNDLED = Path(__file__).parents[1] / "bundled" / "vocabularies"

Row = Sequence[str]

_BLOCK_BYTES = 16_000  # Larger blocks compress better, and take longer to unpack and to search.
_KEPT_BLOCKS = 512  # 8 MB.
_HEADER_BYTES = 30  # Before each member's name, in a zip file.
_FIRST_KEYS = "first_keys"  # The member of the zip file that lists each block's first key.


class Lookup:
    """A table of rows with one key each. Cells hold no tab or line end. Threads can share it."""

    def __init__(self, first_keys: list[str], block: Callable[[int], bytes]) -> None:
        self._first_keys = first_keys
        self._block = block

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Lookup":
        """Makes a table in memory. Rows that have the same key keep their order."""
        first_keys, blocks = [""], [bytearray(b"\n")]
        for key, same_key in itertools.groupby(sorted(rows, key=_key), _key):
            if len(blocks[-1]) > _BLOCK_BYTES:
                first_keys.append(key)
                blocks.append(bytearray(b"\n"))
            for row in same_key:
                blocks[-1] += ("\t".join(row) + "\n").encode()
        return cls(first_keys, list(map(bytes, blocks)).__getitem__)

    @classmethod
    def open(cls, path: Path) -> "Lookup":
        """Opens a table that `save` wrote."""
        # Forked processes would share an open file's position, so the packed bytes are held.
        packed = path.read_bytes()
        archive = zipfile.ZipFile(io.BytesIO(packed))

        @functools.lru_cache(maxsize=_KEPT_BLOCKS)
        def block(number: int) -> bytes:
            member = archive.getinfo(str(number))  # `archive.read` would take twice as long.
            start = member.header_offset + _HEADER_BYTES + len(member.filename)
            return zlib.decompress(packed[start : start + member.compress_size], -zlib.MAX_WBITS)

        return cls(archive.read(_FIRST_KEYS).decode().split("\n"), block)

    def save(self, path: Path) -> None:
        """Writes the table as a zip file. The same rows always give the same bytes."""
        members = {str(number): self._block(number) for number in range(len(self._first_keys))}
        members[_FIRST_KEYS] = "\n".join(self._first_keys).encode()
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)

    def get(self, key: str) -> list[list[str]]:
        """Returns the other cells of each row that has this key."""
        block = self._block(self._block_of(key))
        return [row[1:] for row in _rows_in(block, key + "\t")]

    def starting_with(self, prefix: str) -> Iterator[list[str]]:
        """Yields the whole rows whose keys start with `prefix`, in the order of their keys."""
        for number in range(self._block_of(prefix), self._block_of(prefix + "\U0010ffff") + 1):
            yield from _rows_in(self._block(number), prefix)

    def _block_of(self, key: str) -> int:
        return bisect.bisect_right(self._first_keys, key) - 1


def _key(row: Row) -> str:
    return row[0]


def _rows_in(block: bytes, prefix: str) -> list[list[str]]:
    """Returns the rows whose lines start with `prefix`, which follow one another."""
    wanted = b"\n" + prefix.encode(errors="replace")
    rows = []
    start = block.find(wanted)
    while 0 <= start < len(block) - 1 and block.startswith(wanted, start):
        end = block.index(b"\n", start + 1)
        rows.append(block[start + 1 : end].decode().split("\t"))
        start = end
    return rows
