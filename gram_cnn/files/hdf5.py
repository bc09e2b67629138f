"""Opens this project's HDF5 files, each of which names its format and version."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import h5py

from gram_cnn.core.errors import InputError
from gram_cnn.files import atomic


class _Unfailing:
    """A file that goes on in memory once the disk fails, as a failed write can crash HDF5."""

    def __init__(self, disk: IO[bytes]) -> None:
        self._stream = disk
        self.fault: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: self._call(name, *arguments)

    def _call(self, name: str, *arguments: Any) -> Any:
        try:
            return getattr(self._stream, name)(*arguments)
        except OSError as fault:
            if self.fault:
                raise
            self.fault, position = fault, self._stream.tell()
            self._stream.seek(0)
            self._stream = io.BytesIO(self._stream.read())
            self._stream.seek(position)
            return self._call(name, *arguments)

    def write(self, data: Any) -> None:
        rest = memoryview(data)
        while rest:  # A nearly full disk takes a part, and h5py would not notice.
            rest = rest[self._call("write", rest) :]


@contextlib.contextmanager
def writing(path: Path, kind: str, version: int) -> Iterator[h5py.File]:
    """Yields a new file that takes the place of `path` once it is complete."""
    with atomic.replacing(path) as draft, draft.open("wb+", buffering=0) as disk:
        stream = _Unfailing(disk)
        with h5py.File(stream, "w") as file:
            file.attrs.update(format=f"gram-cnn {kind}", format_version=version)
            yield file
        if stream.fault:
            raise stream.fault


@contextlib.contextmanager
def reading(path: Path, kind: str, version: int, advice: str = "") -> Iterator[h5py.File]:
    """Yields an existing file, and reports any damage met while reading it as bad input."""
    path.stat()  # Says plainly when the file is missing.
    try:
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs["format"] != f"gram-cnn {kind}":
                raise KeyError("format")
            if file.attrs["format_version"] > version:
                raise InputError(str(path), None, "saved by a newer gram-cnn. Upgrade to read it.")
            yield file
    except (OSError, KeyError):
        problem = f"not a gram-cnn {kind} file, or damaged. {advice}"
        raise InputError(str(path), None, problem.strip()) from None
