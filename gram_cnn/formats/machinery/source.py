"""One input file: its text, its name for messages, and where its bad records go."""

import contextlib
import dataclasses
import functools
import io
import os
import re
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from gram_cnn.core.errors import GramCnnError, InputError, RecordError, option
from gram_cnn.files import compression, plain_text
from gram_cnn.formats.literature import sections
from gram_cnn.formats.machinery.report import Report

# What one document may take up in its file, once decompressed.
MAX_BYTES, MAX_LINES = 100_000_000, 2_000_000
_HEAD_BYTES = 1 << 16
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")


class BadRecord(Exception):
    """A fault in one record, raised by code that need not know which file it is reading.

    Attributes:
        mention_type: The type of the mention at fault, if it is a mention.
    """

    def __init__(self, problem: str, line: int | None = None, mention_type: str | None = None):
        super().__init__(problem)
        self.problem, self.line, self.mention_type = problem, line, mention_type


@dataclasses.dataclass(kw_only=True)
class Options:
    """How to read. `gram_cnn.formats.read` says what each means."""

    encoding: str = "utf-8"
    on_error: Callable[[InputError], object] | None = None
    report: Report = dataclasses.field(default_factory=Report)
    annotations: bool = True
    annotated_only: bool = False
    strict_types: Container[str] | None = None
    id_column: str | None = None
    text_columns: Sequence[str] | None = None
    sections: Sequence[str] | None = None
    tag_names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        self.id_column = None if self.id_column is None else str(self.id_column)
        self.text_columns = _names(self.text_columns)
        self.tag_names = _names(self.tag_names)
        self.sections = sections.checked(_names(self.sections))

    def fail(self, error: InputError) -> None:
        """Hands an error to `on_error`, or raises it if there is none."""
        if self.on_error is None:
            raise error from None
        self.on_error(error)


def _names(given: Sequence[str] | None) -> tuple[str, ...] | None:
    names = given.split(",") if isinstance(given, str) else given or ()
    return tuple(str(name).strip() for name in names if name != "") or None


class _Metered(io.RawIOBase):
    """A file's bytes, starting again with those of the first look. Limits a document's size."""

    def __init__(self, start: bytes, rest: Any, name: str) -> None:
        self._start, self._rest, self._name = io.BytesIO(start), rest, name
        self.limited = True
        self.bytes = self.lines = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        self.bytes += len(data)
        self.lines += data.count(b"\n") or data.count(b"\r")
        if self.limited and (self.bytes > MAX_BYTES or self.lines > MAX_LINES):
            limit = f"{MAX_BYTES // 10**6} MB or {MAX_LINES:,} lines"
            advice = f"if each line is a document, give {option('input_format', 'lines')}"
            problem = f"a document is larger than the limit of {limit}. Split it or, {advice}."
            raise InputError(self._name, None, problem)
        return len(data)


class Source:
    """An open file, to be read once.

    Attributes:
        on_disk: Whether `path` leads to it, as it does not for a pipe or in an archive.
        start, head: The first 64 KB as bytes and as text, for telling the format and its dialect.
        stem: The id of a document that is the whole file.
        id_prefix: Goes before the number of a document that has no id.
    """

    def __init__(self, path: Path, name: str, stream: IO[bytes], options: Options, on_disk: bool):
        self.path, self.name, self.on_disk = path, name, on_disk
        self.options, self.report = options, options.report
        self.stem = printable(compression.unzipped(path).stem)
        self.id_prefix = ""
        self.start = stream.read(_HEAD_BYTES)
        self._raw = _Metered(self.start, stream, name)
        self._stream = io.BufferedReader(self._raw, _HEAD_BYTES)
        declared = _XML_ENCODING.match(self.start) if options.encoding == "utf-8" else None
        unmarked = declared[1].decode() if declared else options.encoding
        self.encoding = plain_text.encoding_of(self.start, unmarked)
        try:
            self.head = self.start.decode(self.encoding, "replace")
        except LookupError:
            problem = f"there is no text encoding {self.encoding!r}; name one with"
            raise GramCnnError(f"{name}: {problem} {option('encoding')}.") from None

    @functools.cached_property
    def first_lines(self) -> list[str]:
        """Up to 300 lines of `head`, without one that it cuts off."""
        lines = re.split("\r\n?|\n", self.head, maxsplit=300)
        is_cut = len(self.start) == _HEAD_BYTES and len(lines) > 1
        return lines[:-1] if is_cut else lines[:300]

    def binary(self) -> IO[bytes]:
        """The bytes of a file that holds other files, and so is no document to be limited."""
        self._raw.limited = False
        return self._stream

    def require_text(self) -> None:
        """Refuses unmarked UTF-16 and binary files, which are full of zero bytes."""
        if self.head.count("\0") * 8 > len(self.head):
            raise self.error(None, _undecodable(self.encoding))

    def text(self, newline: str | None = "") -> IO[str]:
        """The file as text, by default with its line ends as they are.

        Bytes that cannot be decoded spoil only their record: see `decoded`.
        """
        self.require_text()
        return io.TextIOWrapper(self._stream, self.encoding, "surrogateescape", newline)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, and the line without its end."""
        for number, line in enumerate(self.text(None), 1):
            # Files that were joined with `cat` have byte-order marks in the middle.
            yield number, line.rstrip("\n").removeprefix("\ufeff")

    def whole(self) -> str:
        """All of the text."""
        try:
            return self.decoded(self.text().read(), 1)
        except BadRecord as fault:
            raise self.error(fault.line, fault.problem) from None

    def decoded(self, text: str, line: int) -> str:
        """Returns text that starts at `line`, after checking that all its bytes were decoded."""
        if not text.isascii() and (found := plain_text.UNDECODED.search(text)):
            raise BadRecord(_undecodable(self.encoding), line + text.count("\n", 0, found.start()))
        return text

    def beside(self, path: Path) -> contextlib.AbstractContextManager["Source"]:
        """Opens another file of the same folder."""
        return opened(path, self.options, self.name.removesuffix(self.path.name) + path.name)

    def next_document(self) -> None:
        """Says that a record is done with, so that the limit on size counts from here."""
        self._raw.bytes = self._raw.lines = 0

    def error(self, line: int | None, problem: str) -> InputError:
        """An error in this file. Raising it ends the reading of the file."""
        return InputError(self.name, line, problem)

    def skip(self, problem: str, line: int | None) -> None:
        """Reports a bad record."""
        self.next_document()
        self.options.fail(RecordError(self.name, line, problem))

    @contextlib.contextmanager
    def record(self, line: int | None = None) -> Iterator[None]:
        """Encloses the reading of one record. A BadRecord is reported, and reading goes on."""
        try:
            yield
        except BadRecord as fault:
            self.skip(fault.problem, fault.line or line)

    def pass_over(self, description: str) -> None:
        """Counts a sound record that gives no document."""
        self.next_document()
        self.report.add(description)


def printable(name: str) -> str:
    """A file name without the lone surrogates that stand for its undecodable bytes."""
    return os.fsencode(name).decode(errors="replace")


def quoted(text: str) -> str:
    """Text for a message: in quotes, short, and with control characters escaped."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def _undecodable(encoding: str) -> str:
    example = option("encoding", "cp1252")
    return f"this is not {encoding.removesuffix('-sig')} text. Name its encoding, as in {example}."


@contextlib.contextmanager
def opened(
    path: Path, options: Options, name: str | None = None, stream: IO[bytes] | None = None
) -> Iterator[Source]:
    """Opens a file, "-", or the stream of an archive's member. Any fault is an InputError."""
    if stream is None and str(path) == "-":
        name, stream = "<stdin>", sys.stdin.buffer
    name = name or str(path)
    try:
        with path.open("rb") if stream is None else contextlib.nullcontext(stream) as file:
            on_disk = stream is None and path.is_file()
            yield Source(path, name, compression.decompressed(file, name), options, on_disk)
    except UnicodeError:
        raise InputError(name, None, _undecodable(options.encoding)) from None
    except OSError as error:
        raise InputError(name, None, error.strerror or str(error)) from None
