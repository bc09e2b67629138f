"""What becomes of an earlier result when a new one may hold less."""

import collections
import filecmp
import itertools
import os
from pathlib import Path

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files.compression import unzipped
from gram_cnn.formats.machinery.registry import READABLE
from gram_cnn.formats.reading import read


def _documents(path: Path, format: str) -> collections.Counter[int]:
    return collections.Counter(hash((d.id, d.text)) for d in read(path, format, annotations=False))


def would_lose(earlier: Path, draft: Path, format: str) -> bool:
    """Whether `earlier` may hold a document that `draft` lacks."""
    if not earlier.is_file() or not earlier.stat().st_size:
        return False
    if filecmp.cmp(earlier, draft, shallow=False):
        return False
    if format not in READABLE:
        return True
    try:
        return bool(_documents(earlier, format) - _documents(draft, format))
    except GramCnnError:
        return True


def place_beside(earlier: Path, draft: Path) -> Path:
    """A name such as out.incomplete.jsonl that is free, or that already holds the same bytes."""
    stem = unzipped(earlier).stem
    paths = (
        earlier.with_name(f"{stem}.incomplete{f'-{n}' * (n > 1)}{earlier.name[len(stem) :]}")
        for n in itertools.count(1)
    )
    return next(p for p in paths if not p.exists() or filecmp.cmp(p, draft, shallow=False))


class ShardMark:
    """A hidden file beside an output that says which shard wrote it, so that no other does."""

    def __init__(self, output: Path, shard: tuple[int, int]) -> None:
        self._output, self._path = output, output.with_name(f".{output.name}.shard")
        self._shard = "" if shard[1] == 1 else f"{shard[0]}/{shard[1]}"

    def check(self) -> None:
        """Refuses to let a shard replace anything but its own earlier result."""
        if not (self._shard and self._output.is_file() and self._output.stat().st_size):
            return
        if not self._path.is_file() or self._path.read_bytes() != self._shard.encode():
            raise GramCnnError(
                f"{self._output} exists and is not the result of {option('shard', self._shard)}. "
                "Give each shard a file of its own, or all of them one folder, ending in /."
            )

    def set(self) -> None:
        """Records that this run is writing the output."""
        if self._shard:
            self._path.write_bytes(self._shard.encode())
        elif os.path.isfile(self._path):  # Path.is_file raises if the name is too long.
            self._path.unlink()
