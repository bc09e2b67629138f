"""Steps through the files in a tar or zip archive, without unpacking it."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from gram_cnn.core.errors import InputError
from gram_cnn.files.compression import damaged


class Member(NamedTuple):
    """A file in an archive. Its stream is open until the next is asked for. A link has none."""

    path: PurePosixPath
    stream: IO[bytes] | None


def is_tar(start: bytes) -> bool:
    """Whether a file's first bytes are those of a tar archive."""
    return start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]


def is_zip(start: bytes) -> bool:
    """Whether a file's first bytes are those of a zip archive."""
    return start.startswith((b"PK\3\4", b"PK\5\6"))


def _path(name: str) -> PurePosixPath:
    parts = name.replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or broken header for the end of the archive, and says nothing."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(error) from None


def tar_members(stream: IO[bytes], name: str) -> Iterator[Member]:
    """Yields the files of a tar archive, reading it once from start to end."""
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # Or it would keep them all.
                if not entry.isdir():
                    content = archive.extractfile(entry) if entry.isfile() else None
                    yield Member(_path(entry.name), content)
    except tarfile.TarError as error:
        raise damaged(name, error) from None
    while stream.read(1 << 20):  # The compression's checksum comes last.
        pass


def zip_members(file: IO[bytes], name: str) -> Iterator[Member]:
    """Yields the files of a zip archive, which must allow seeking."""
    try:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as stream:
                        yield Member(_path(entry.filename), stream)
    except RuntimeError as error:  # A password, or a rare kind of compression.
        cause = "it needs a password" if "encrypted" in str(error) else error
        raise InputError(name, None, f"unpack the archive first: {cause}.") from None
    except (zipfile.BadZipFile, OSError, ValueError) as error:
        raise damaged(name, error) from None
