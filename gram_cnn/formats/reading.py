"""Reads a file, a folder, an archive or standard input as a stream of documents."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gram_cnn.core.document import Document
from gram_cnn.core.errors import InputError
from gram_cnn.files.compression import unzipped
from gram_cnn.formats.detect import detect
from gram_cnn.formats.literature import sections
from gram_cnn.formats.machinery import archive, folders, foreign
from gram_cnn.formats.machinery.registry import READABLE, require
from gram_cnn.formats.machinery.report import UNANNOTATED, Report
from gram_cnn.formats.machinery.source import Options, Source, opened, printable

_MAX_NESTING = 3


def _stem(name: PurePath) -> str:
    return printable(unzipped(name).with_suffix("").as_posix())


class InputFile(NamedTuple):
    """A file to read, and its name: its path within the folder that was asked for."""

    path: Path
    name: Path

    @property
    def stem(self) -> str:
        """The name without its extension."""
        return _stem(self.name)


def list_files(
    path: Path, format: str | None, report: Report, exclude: Path | None = None
) -> list[InputFile]:
    """The input files in a folder, or else the path itself. An archive is one file."""
    if str(path) == "-":
        return [InputFile(path, Path("stdin"))]
    if not path.is_dir():
        return [InputFile(path, Path(path.name))]
    passed = Report()
    files = list(folders.files_in(path, format, passed, exclude))
    if not files:
        raise folders.nothing_to_read(str(path), "folder", passed)
    report.update(passed)
    return [InputFile(file, file.relative_to(path)) for file in files]


def _in_archive(source: Source, format: str | None, depth: int) -> Iterator[Document]:
    if depth == _MAX_NESTING:
        raise source.error(None, f"archives lie more than {_MAX_NESTING} deep in one another.")
    for path, opening in archive.sources(source, format):
        try:
            with opening as member:
                member.stem = (f"{source.stem}/" if source.id_prefix else "") + _stem(path)
                member.id_prefix = f"{member.stem}-"
                yield from _documents(member, format, depth + 1)
        except InputError as error:
            if not error.path.startswith(f"{source.name}/"):
                raise  # The fault is the archive's own.
            source.options.fail(error)


def _documents(source: Source, format: str | None, depth: int = 0) -> Iterator[Document]:
    if archive.is_archive(source):
        yield from _in_archive(source, format, depth)
        return
    foreign.refuse_binary(source)
    entry, options = require(format or detect(source), READABLE, "read"), source.options
    for document in entry.function(entry.reader)(source):
        if options.annotated_only and not entry.holds:
            source.pass_over(UNANNOTATED)
            continue
        source.next_document()
        if options.sections:
            sections.choose(document, options.sections, source.report)
        yield document


def read_file(
    file: InputFile, format: str | None, options: Options, one_of_many: bool = False
) -> Iterator[Document]:
    """Reads one file. A bad record goes to `options`; a fault that ends the file is raised.

    Args:
        one_of_many: Whether documents that have only a number get the file's name before it.
    """
    with opened(file.path, options) as source:
        source.stem = file.stem
        source.id_prefix = f"{file.stem}-" if one_of_many else ""
        yield from _documents(source, format)


def _format_of(source: Source, depth: int = 0) -> str:
    if archive.is_archive(source) and depth < _MAX_NESTING:
        for _, opening in archive.sources(source, None):
            with opening as member:
                return _format_of(member, depth + 1)
    foreign.refuse_binary(source)
    return detect(source)


def format_of(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> str:
    """The format that `read` would take a file, or the first in a folder or archive, to be in.

    This uses up the start of a pipe, so do not ask it of standard input.
    """
    first = list_files(Path(path), None, Report())[0]
    with opened(first.path, Options(encoding=encoding)) as source:
        return _format_of(source)


def read(
    path: str | os.PathLike[str], format: str | None = None, **options: Any
) -> Iterator[Document]:
    """Yields the documents of a file, a folder, an archive or "-", lazily and in order.

    Args:
        format: One of READABLE. By default each file's name and first lines decide.

    Keyword Args:
        encoding: That of a file with no byte-order mark; by default UTF-8.
        id_column, text_columns: The columns of a table, or the keys of JSON records, to read.
            By default their usual names decide. A table with no header takes numbers, from 1.
        sections: The sections of articles to read, such as ["title", "results"], or "all".
        tag_names: What the numbers in `ner_tags` stand for, from 0.
        on_error: Called for each bad record or unreadable file, after which reading goes on.
            Without it the InputError is raised. That of a single record is a RecordError.
        report: Gains the counts of what was read by a rule, such as which columns of a table.
        annotations: False leaves the mentions unread, so that faults in them do not matter and
            a column file needs no tags.
        annotated_only: Passes over, and counts, the texts that nobody annotated: a .txt file with
            no .ann file, or any document of a format that cannot hold mentions.
        strict_types: A faulty mention of another type is dropped and counted, and its document is
            read. By default any faulty mention makes a bad record.
    """
    settings = Options(**{name: value for name, value in options.items() if value is not None})
    files = list_files(Path(path), format, settings.report)
    for file in files:
        try:
            yield from read_file(file, format, settings, one_of_many=len(files) > 1)
        except InputError as error:
            settings.fail(error)
