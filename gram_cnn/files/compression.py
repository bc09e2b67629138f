"""Reads and writes gzip, xz, bzip2 and Zstandard streams."""

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO, Any, TypeVar

from xopen import xopen

from gram_cnn.core.errors import GramCnnError, InputError

SUFFIXES = (".gz", ".xz", ".bz2", ".zst")
_Path = TypeVar("_Path", bound=PurePath)


def is_compressed(path: PurePath) -> bool:
    """Whether the name says that the file is compressed."""
    return path.suffix.lower() in SUFFIXES


def unzipped(path: _Path) -> _Path:
    """The path without a final .gz, .xz, .bz2 or .zst."""
    return path.with_suffix("") if is_compressed(path) else path


def extension(path: PurePath) -> str:
    """The extension in lower case, looking past that of the compression."""
    return unzipped(path).suffix.lower()


def damaged(name: str, cause: object) -> InputError:
    """The error for bytes that cannot be unpacked."""
    return InputError(name, None, f"the file is cut short or damaged: {cause}")


class _Checked(io.RawIOBase):
    """A stream whose faults in reading, and whose going past a limit, are InputErrors."""

    def __init__(self, stream: Any, name: str, max_bytes: int | None = None) -> None:
        self._stream, self._name, self._max_bytes = stream, name, max_bytes
        self._bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto1(buffer)
        except GramCnnError:
            raise
        except Exception as error:  # Each library that unpacks has errors of its own.
            raise damaged(self._name, error) from None
        self._bytes += count
        if self._max_bytes and self._bytes > self._max_bytes:
            limit = f"{self._max_bytes / 10**6:,g} MB"
            raise InputError(self._name, None, f"unpacked, it is larger than the limit of {limit}.")
        return count


def decompressed(stream: IO[bytes], name: str, max_bytes: int | None = None) -> io.BufferedReader:
    """A buffered stream's bytes, decompressed if the first of them show that they need it."""
    # xopen would go by a name if it saw one, and a browser may unpack a file and keep the name.
    nameless = io.BufferedReader(_Checked(stream, name))
    return io.BufferedReader(_Checked(xopen(nameless, "rb", threads=0), name, max_bytes), 1 << 16)


@contextlib.contextmanager
def opened(
    path: str | os.PathLike[str], max_bytes: int | None = None
) -> Iterator[io.BufferedReader]:
    """Yields a file's bytes, decompressed. Failing to open or to read it is an InputError."""
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(os.fspath(path), None, error.strerror or str(error)) from None
        yield decompressed(file, os.fspath(path), max_bytes)


def compressing(stream: IO[bytes], path: PurePath) -> IO[bytes]:
    """Compresses into a stream as the path's last suffix says. Closing leaves `stream` open."""
    kind = path.suffix.lower().removeprefix(".")
    return xopen(stream, "wb", compresslevel=2, threads=0, format=kind)
