"""Opens the members of a tar or zip archive as input files."""

import contextlib
import functools
import re
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from gram_cnn.core.errors import InputError
from gram_cnn.files import archives, compression
from gram_cnn.formats.machinery import companions, folders, foreign
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import MAX_BYTES, Source, opened, printable, too_large

Opening = contextlib.AbstractContextManager[Source]
_MAX_COPY = 2_000_000_000
_PMC_PACKAGE = re.compile(r"PMC\d+")


def is_archive(source: Source) -> bool:
    """Whether the file is a tar or zip archive, and not a document that is packed like one."""
    start = source.start
    return archives.is_tar(start) or (archives.is_zip(start) and not foreign.is_office(source))


def _copy(stream: IO[bytes], file: IO[bytes], limit: int) -> bool:
    """Copies a stream, and says whether it ended within the limit."""
    while file.tell() <= limit and (block := stream.read(1 << 20)):
        file.write(block)
    return file.tell() <= limit


@contextlib.contextmanager
def seekable(source: Source) -> Iterator[IO[bytes]]:
    """The file itself or, if it comes from a pipe or has to be unpacked, a copy."""
    if source.on_disk:
        with source.path.open("rb") as file:
            if file.peek(8)[:8] == source.start[:8]:
                yield file
                return
    with tempfile.TemporaryFile() as copy:
        if not _copy(source.binary(), copy, _MAX_COPY):
            raise source.error(None, "it is over 2 GB, so it must be a file of its own on disk.")
        copy.seek(0)
        yield copy


def _members(source: Source) -> Iterator[archives.Member]:
    if archives.is_tar(source.start):
        yield from archives.tar_members(source.binary(), source.name)
    else:
        with seekable(source) as file:
            yield from archives.zip_members(file, source.name)


def _may_hold_annotation_files(source: Source) -> bool:
    """Looks ahead through the names. A pipe allows no second look."""
    if not source.on_disk:
        return True
    with contextlib.suppress(InputError), source.beside(source.path) as again:
        return any(compression.extension(m.path) in companions.FORMAT_OF for m in _members(again))
    return False  # It is damaged, which the reading will come to.


def _is_input(member: archives.Member, report: Report) -> bool:
    path = member.path
    if not path.name or any(part.startswith((".", "__MACOSX")) for part in path.parts):
        return False
    if member.open is None:
        report.add("links in archives passed over")
        return False
    suffix = compression.extension(path)
    if _PMC_PACKAGE.fullmatch(path.parent.name) and suffix not in (
        *(".nxml", ".xml", ".json"),
        *companions.EXTENSIONS,
    ):
        report.add("figures, PDFs and supplements of PMC packages passed over")
        return False
    return folders.is_input(path, report)


def sources(
    source: Source, format: str | None
) -> Generator[tuple[PurePosixPath, Opening], None, None]:
    """Yields the path of each input file in an archive, and a way to open it.

    A text and its annotations may lie far apart. If annotations are wanted, such files are set
    aside in a temporary folder, and come last. All others are read straight from the archive.
    """
    passed, found = Report(), False
    wanted = source.options.annotations and format not in ("text", "lines")
    paired = functools.cache(lambda: _may_hold_annotation_files(source))
    # The folders are numbered, so that no name in the archive decides where a file is put.
    numbers: dict[PurePosixPath, int] = {}

    def named(path: PurePosixPath) -> str:
        return f"{source.name}/{printable(str(path))}"

    with tempfile.TemporaryDirectory() as aside:
        for member in _members(source):
            path = member.path
            if not _is_input(member, passed) or member.open is None:
                continue
            suffix = compression.extension(path)
            if not wanted and suffix in companions.FORMAT_OF:
                passed.add("files of annotations in archives passed over")
                continue
            found = True
            if not wanted or suffix not in companions.EXTENSIONS or not paired():
                yield path, opened(Path(path), source.options, named(path), member.open)
                continue
            folder = Path(aside, f"{numbers.setdefault(path.parent, len(numbers)):09}")
            folder.mkdir(exist_ok=True)
            with member.open() as stream, (folder / path.name.replace(":", "_")).open("wb") as file:
                if not _copy(compression.decompressed(stream, named(path)), file, MAX_BYTES):
                    raise too_large(named(path))
        parents = list(numbers)
        for copy in folders.files_in(Path(aside), format, passed):
            path = parents[int(copy.parent.name)] / copy.name
            yield path, opened(copy, source.options, named(path))
    if not found:
        raise folders.nothing_to_read(source.name, "archive", passed)
    source.report.update(passed)
