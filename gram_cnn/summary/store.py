"""Temporary storage, so that memory does not grow with the input."""

import array
import contextlib
import itertools
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import IO, Any

import duckdb
import numpy as np
import orjson

from gram_cnn.core.errors import GramCnnError
from gram_cnn.process import runtime

_MEMORY_LIMIT = "500MB"
_MOST_THREADS = 2  # Each needs memory of its own, and reading takes longer than counting.
_BLOCK = 1024  # Characters.


def _no_room(error: Exception) -> GramCnnError:
    return GramCnnError(
        f"cannot keep the counts in temporary files: {str(error).splitlines()[0]} They can need "
        "the size of the input. Set TMPDIR (TMP on Windows) to a folder with room."
    )


class Records:
    """A list of JSON values in a file. All are added before any is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts = array.array("q", [0])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> Any:
        self._file.seek(self._starts[index])
        return orjson.loads(self._file.read(self._starts[index + 1] - self._starts[index]))

    def append(self, value: Any) -> None:
        """Adds a value at the end."""
        try:
            self._starts.append(self._starts[-1] + self._file.write(orjson.dumps(value)))
        except OSError as error:
            raise _no_room(error) from None


class Store:
    """Texts and citations in files, and tables in DuckDB, which go to disk if memory is full."""

    def __init__(self) -> None:
        held = contextlib.ExitStack()
        weakref.finalize(self, held.close)
        held.enter_context(contextlib.suppress(OSError))  # A full disk fails again on closing.
        self.papers = Records(held.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
        self._blocks = Records(held.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY_LIMIT,
            "threads": min(runtime.cores(), _MOST_THREADS),
            "temp_directory": held.enter_context(tempfile.TemporaryDirectory(prefix="gram-cnn-")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        self._database = held.enter_context(duckdb.connect(config=settings))
        self._database.execute("ATTACH ':memory:' AS counts (COMPRESS)")
        self._database.execute("SET enable_external_access = false")

    def add_texts(self, texts: list[str]) -> list[int]:
        """Keeps texts, a line break apart, and returns the offset at which each starts."""
        steps = (len(text) + 1 for text in texts[:-1])
        offsets = list(itertools.accumulate(steps, initial=len(self._blocks) * _BLOCK))
        joined = "\n".join(texts)
        for start in range(0, len(joined) + 1, _BLOCK):
            self._blocks.append(joined[start : start + _BLOCK])
        return offsets

    def text(self, start: int, end: int) -> str:
        """A part of one of the texts that were kept."""
        blocks = range(start // _BLOCK, (end - 1) // _BLOCK + 1)
        return "".join(self._blocks[block] for block in blocks)[start % _BLOCK :][: end - start]

    def run(self, script: str, batch: dict[str, np.ndarray] | None = None, **values: Any) -> None:
        """Runs a file of sql/, with `batch` as a table and `values` as variables."""
        with self._cursor() as cursor:
            if batch:
                cursor.register("batch", batch)
            for name, value in values.items():
                cursor.execute(f'SET VARIABLE "{name}" = ?', [value])
            cursor.execute((resources.files(__package__) / "sql" / script).read_text("utf-8"))

    def insert(self, table: str, rows: Sequence[Sequence[int]]) -> None:
        """Adds rows of integers to a table."""
        if rows:
            with self._cursor() as cursor:
                cursor.register("new", np.array(rows, np.int64).T.copy())
                cursor.execute(f"INSERT INTO {table} FROM new")

    def rows(self, query: str) -> Iterator[Any]:
        """Yields the rows of a query."""
        with self._cursor() as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(10_000):
                yield from rows

    def compress(self) -> None:
        """Packs the rows so far into about a third of their room."""
        list(self.rows("CHECKPOINT"))

    def count(self, table: str) -> int:
        """The number of rows in a table."""
        return next(self.rows(f"SELECT count(*) FROM {table}"))[0]

    @contextlib.contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._database.cursor() as cursor:
                yield cursor.execute("USE counts; SET enable_progress_bar = false")
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise _no_room(error) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # How DuckDB reports Ctrl-C.
                raise KeyboardInterrupt from None
            raise
