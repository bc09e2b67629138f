"""Opens the members of a tar or zip archive as input files."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from gram_cnn.files import archives, compression
from gram_cnn.formats.machinery import companions, folders, foreign
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import MAX_BYTES, Source, opened, printable

_MAX_COPY = 2_000_000_000
_PMC_PACKAGE = re.compile(r"PMC\d+")
_READ_IN_PACKAGE = {".nxml", ".xml", ".json", *companions.EXTENSIONS}


def is_archive(source: Source) -> bool:
    """Whether the file is a tar or zip archive, and not a document that is packed like one."""
    start = source.start
    return archives.is_tar(start) or (archives.is_zip(start) and not foreign.is_office(source))


@contextlib.contextmanager
def seekable(source: Source) -> Iterator[IO[bytes]]:
    """The file itself or, if it comes from a pipe or has to be unpacked, a copy."""
    if source.on_disk:
        with source.path.open("rb") as file:
            if file.peek(8)[:8] == source.start[:8]:
                yield file
                return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(compression.decompressed(source.binary(), source.name, _MAX_COPY), copy)
        copy.seek(0)
        yield copy


def _members(source: Source) -> Iterator[archives.Member]:
    if archives.is_tar(source.start):
        yield from archives.tar_members(source.binary(), source.name)
    else:
        with seekable(source) as file:
            yield from archives.zip_members(file, source.name)


def _inputs(source: Source, annotations: bool) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Yields the members that are to be read, and counts the others."""
    passed, found = Report(), False
    for path, stream in _members(source):
        suffix = compression.extension(path)
        if not path.name or any(part.startswith((".", "__MACOSX")) for part in path.parts):
            continue
        if stream is None:
            passed.add("links in archives passed over")
        elif _PMC_PACKAGE.fullmatch(path.parent.name) and suffix not in _READ_IN_PACKAGE:
            passed.add("figures, PDFs and supplements of PMC packages passed over")
        elif suffix in companions.FORMAT_OF and not annotations:
            passed.add("files of annotations in archives passed over")
        elif folders.is_input(path, passed):
            found = True
            yield path, stream
    if not found:
        raise folders.nothing_to_read(source.name, "archive", passed)
    source.report.update(passed)


def sources(
    source: Source, format: str | None
) -> Iterator[tuple[PurePosixPath, contextlib.AbstractContextManager[Source]]]:
    """Yields the path of each input file in an archive, and a way to open it.

    A text and its annotations may lie far apart. If annotations are wanted, such files are set
    aside in a temporary folder, and come last. All others are read straight from the archive.
    """
    annotations = source.options.annotations and format not in ("text", "lines")
    # The folders are numbered, so that no name in the archive decides where a file is put.
    numbers: dict[PurePosixPath, int] = {}

    def named(path: PurePosixPath) -> str:
        return f"{source.name}/{printable(str(path))}"

    with tempfile.TemporaryDirectory() as aside:
        for path, stream in _inputs(source, annotations):
            if annotations and compression.extension(path) in companions.EXTENSIONS:
                folder = Path(aside, f"{numbers.setdefault(path.parent, len(numbers)):09}")
                folder.mkdir(exist_ok=True)
                content = compression.decompressed(stream, named(path), MAX_BYTES).read()
                (folder / path.name.replace(":", "_")).write_bytes(content)
            else:
                yield path, opened(Path(path), source.options, named(path), stream)
        parents = list(numbers)
        for copy in folders.files_in(Path(aside), format, source.report):
            path = parents[int(copy.parent.name)] / copy.name
            yield path, opened(copy, source.options, named(path))
